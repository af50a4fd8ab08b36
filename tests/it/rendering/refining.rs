//! Soft shadows, the sky's shadows, depth of field and dithering, held to geometry.

use std::f64::consts::PI;

use glam::{DVec2, dvec2};
use image::{ImageFormat, Rgb32FImage, RgbaImage};
use pinwheel::internals::render::Quality;

use super::{Easel, FLAT_CAMERA, SIZE, UNSMOOTHED, WALL, decode, draw, file, share_apart};
use crate::support::{color_at, greatest_difference};

/// Sees the floor as `FLAT_CAMERA` sees a wall, and nothing above a height of 0.5.
const FROM_ABOVE: &str = "camera: (position: (0, 0.5, 0), rotation: (-90, 0, 0), orthographic: 2, near: 0.01)";
const FLOOR: &str = r#"(shape: Plane(size: (40, 40)), material: Phong(color: "white", specular: 0))"#;

fn light_at(picture: &RgbaImage, x: u32, y: u32) -> f64 {
    decode(picture.get_pixel(x, y)[1])
}

fn unit_x(column: u32) -> f64 {
    (f64::from(column) + 0.5 - 80.0) / 60.0
}

/// The share of a unit disc that lies left of `x`.
fn share_of_disc(x: f64) -> f64 {
    let x = x.clamp(-1.0, 1.0);
    0.5 + (x * (1.0 - x * x).sqrt() + x.asin()) / PI
}

#[test]
fn a_penumbra_is_as_wide_as_the_light_looks_from_the_edge_that_casts_it() {
    let roof = "(shape: Plane(size: (4, 8)), position: (-2, 2, 0))";
    // The roof is 2 high, and the lamps 4 above it.
    for (light, half_width) in [
        ("Directional(size: 30", 2.0 * 15_f64.to_radians().tan()),
        ("Directional(size: 10", 2.0 * 5_f64.to_radians().tan()),
        ("Point(size: 1", 0.5),
        ("Spot(angle: 60, size: 0.6", 0.3),
    ] {
        let with = |roof: &str| {
            let lamp =
                format!("(light: {light}, intensity: 1, shadows: true), position: (0, 6, 0), rotation: (-90, 0, 0))");
            draw(&format!("{FROM_ABOVE}, ambient: 0, nodes: [{FLOOR}, {lamp}, {roof}]"))
        };
        let (shaded, open) = (with(roof), with(""));
        for x in 0..SIZE.x {
            let (found, expected) =
                (light_at(&shaded, x, 60) / light_at(&open, x, 60), share_of_disc(unit_x(x) / half_width));
            assert!((found - expected).abs() < 0.07, "{light} at column {x}: {found}, expected {expected}");
        }
    }
}

#[test]
fn a_wall_hides_its_share_of_an_even_sky() {
    let wall = "(shape: Box(size: (0.1, 1, 24)), position: (-1.45, 0.5, 0))";
    let sky = r#"sky: Gradient(top: "white", horizon: "white", light: 1, shadows: true)"#;
    let picture = draw(&format!("{FROM_ABOVE}, {sky}, nodes: [{FLOOR}, {wall}]"));
    for x in (4..SIZE.x).step_by(4) {
        // The view factor from a level point to the sky, beside a long wall of height 1.
        let distance = unit_x(x) + 1.4;
        let (found, expected) = (light_at(&picture, x, 60), (1.0 + distance / distance.hypot(1.0)) / 2.0);
        assert!((found - expected).abs() < 0.035, "{distance} from the wall: {found}, expected {expected}");
    }
    let open = draw(&format!("{FROM_ABOVE}, {sky}, nodes: [{FLOOR}]"));
    assert!(open.pixels().all(|pixel| pixel.0 == [255; 4]));
    let room = "(shape: Box(size: (4, 0.2, 4)), position: (0, 1.1, 0)), \
        (shape: Box(size: (4, 1.2, 0.2)), position: (0, 0.5, 1.9), repeat: Ring(count: 4))";
    let closed = draw(&format!("{FROM_ABOVE}, {sky}, nodes: [{FLOOR}, {room}]"));
    assert_eq!(color_at(&closed, 80, 60), [0; 3]);
}

#[test]
fn a_panoramas_sun_casts_its_shadow_where_it_shines() {
    // A dim sky with a small sun 45 degrees above +X, which a quarter turn takes to -Z.
    let sky = Rgb32FImage::from_fn(256, 128, |x, y| [if x / 2 == 64 && y / 2 == 16 { 1500.0 } else { 0.1 }; 3].into());
    let sky = file(sky, ImageFormat::OpenExr);
    for (rotation, shadow, lit) in [(0, (20, 60), (80, 115)), (90, (80, 115), (20, 60))] {
        let fields = format!(
            r#"{FROM_ABOVE}, sky: Panorama(file: "sky.exr", rotation: {rotation}, shadows: true),
            nodes: [{FLOOR}, (shape: Sphere(radius: 0.25), position: (0, 1, 0))]"#
        );
        let picture = Easel::new(&fields, &[("sky.exr", &sky)]).picture();
        let share = light_at(&picture, shadow.0, shadow.1) / light_at(&picture, lit.0, lit.1);
        // The sun gives 1500 times its solid angle of 0.0017, at 45 degrees. The rest gives 0.1 times pi.
        assert!((share - 0.314 / (0.314 + 1.82)).abs() < 0.08, "turned by {rotation}: {share}");
    }
}

/// All the light in a picture, its centre, and the radius of the even disc that is spread as far.
fn spot(picture: &RgbaImage) -> (f64, DVec2, f64) {
    let points =
        || picture.enumerate_pixels().map(|(x, y, _)| (dvec2(x.into(), y.into()) + 0.5, light_at(picture, x, y)));
    let total: f64 = points().map(|(_, light)| light).sum();
    let center = points().map(|(at, light)| at * light).sum::<DVec2>() / total;
    let spread = points().map(|(at, light)| at.distance_squared(center) * light).sum::<f64>() / total;
    (total, center, (2.0 * spread).sqrt())
}

#[test]
fn a_bright_point_spreads_over_its_circle_of_confusion() {
    // Either camera has 120 pixels to the unit: at a distance of 1, or everywhere.
    let perspective = "fov: 53.1301";
    for (lens, distance, radius) in [
        (perspective, 8.0, 120.0 * 0.8 * (1.0 / 4.0 - 1.0 / 8.0)),
        (perspective, 2.0, 120.0 * 0.8 * (1.0 / 2.0 - 1.0 / 4.0)),
        ("orthographic: 1", 4.75, 120.0 * 0.8 * 0.75 / 4.0),
    ] {
        // The ball's radius is 2 pixels.
        let ball = if lens == perspective { distance / 60.0 } else { 1.0 / 60.0 };
        let fields = format!(
            r#"camera: (position: (0, 0, 0), look_at: (0, 0, -1), {lens}, focus: 4, aperture: 0.8), background: "black",
            nodes: [(shape: Sphere(radius: {ball}), position: (0, 0, -{distance}), material: Phong(color: "black", specular: 0, emissive: 10))]"#
        );
        let (total, center, found) = spot(&Easel::new(&fields, &[]).with_quality(Quality::default()).picture());
        assert!((found / radius - 1.0).abs() < 0.05, "{lens} at {distance}: {found}, expected {radius}");
        assert!(center.distance(dvec2(80.0, 60.0)) < 0.5, "{center}");
        // Light is averaged before it is cut off at white.
        assert!((total / (10.0 * PI * 4.0) - 1.0).abs() < 0.1, "{lens} at {distance}: {total}");
    }
}

const TWO_CARDS: &str = r##"background: "#123456", nodes: [
    (name: "near", shape: Box(size: (1, 1, 0.001)), position: (-0.8, 0, 0), material: Unlit(color: "#ff8800")),
    (name: "far", shape: Box(size: (3, 3, 0.001)), position: (2.4, 0, -8), material: Unlit(color: "#2080c1")),
    (shape: Caption(text: "Sharp", size: 0.15)),
]"##;

#[test]
fn what_is_in_focus_and_captions_stay_sharp_and_flat_colours_exact() {
    let with = |lens: &str| draw(&format!("camera: (position: (0, 0, 4), {lens}), {TWO_CARDS}"));
    let (sharp, on_near, on_far) =
        (with(""), with(r#"aperture: 0.2, focus: "near""#), with(r#"aperture: 0.2, focus: "far""#));
    let differs = |picture: &RgbaImage, columns: std::ops::Range<u32>, rows: std::ops::Range<u32>| {
        rows.into_iter().any(|y| columns.clone().any(|x| picture.get_pixel(x, y) != sharp.get_pixel(x, y)))
    };
    assert_eq!([0..80, 80..160].map(|half| differs(&on_near, half, 50..70)), [false, true]);
    assert_eq!([0..80, 80..160].map(|half| differs(&on_far, half, 50..70)), [true, false]);
    assert!(sharp.pixels().any(|pixel| pixel.0 == [255; 4]) && !differs(&on_near, 0..160, 90..120));
    assert_eq!([(109, 60), (2, 2)].map(|(x, y)| color_at(&on_near, x, y)), [[0x20, 0x80, 0xc1], [0x12, 0x34, 0x56]]);
    // A distance, a name and the point that is looked at are three ways to say the same.
    assert_eq!(
        [with("aperture: 0.2, focus: 4"), with("aperture: 0.2")].map(|it| greatest_difference(&it, &on_near)),
        [0, 0]
    );
}

#[test]
fn the_focus_follows_its_node_and_scripts_and_a_wrong_name_is_an_error() {
    let fields =
        format!(r#"camera: (position: (0, 0, 4), aperture: 0.2, focus: "far"), scripts: ["a.rhai"], {TWO_CARDS}"#);
    let script =
        br#"fn tick(t, dt) { scene["far"].position.z = -8 - t; if t > 1.5 { scene.camera.camera.focus = 3; } }"#;
    let mut easel = Easel::new(&fields, &[("a.rhai", script)]);
    for (time, distance) in [(1.0, 13.0), (2.0, 3.0), (0.0, 12.0)] {
        easel.player.seek(time);
        assert_eq!(easel.player.frame().view.sharp_distance(), distance, "{}", easel.problems());
    }
    easel.save_scene(&fields.replace(r#"focus: "far""#, r#"focus: "neat""#));
    let problems = easel.problems();
    assert!(problems.contains("no node `neat` to focus on") && problems.contains("`near`"), "{problems}");
}

const SOFT: &str = r##"camera: (position: (0, 2, 5), look_at: (0, 0.5, 0), aperture: 0.1),
    sky: Daylight(shadows: true), tone_mapping: Neutral, nodes: [
    (shape: Plane(size: (20, 20)), material: Pbr()),
    (shape: Box(), position: (0, 0.5, -2), material: Pbr(color: "tomato"), repeat: Line(count: 3, step: (0.6, 0, 2))),
    (light: Directional(size: 8, shadows: true), position: (-3, 4, 1), look_at: (0, 0, 0)),
    (light: Point(size: 0.3, intensity: 0.3, shadows: true), position: (2, 2, 0)),
]"##;

#[test]
fn a_refined_picture_is_the_same_every_time_and_in_tiles() {
    let quality = Quality { passes: Some(16), ..Quality::default() };
    let fields = SOFT;
    let mut easel = Easel::new(fields, &[]).with_quality(quality);
    let whole = easel.picture();
    easel.picture_of(&fields.replace("size: 8", "size: 2"));
    assert_eq!(greatest_difference(&easel.picture_of(fields), &whole), 0);
    easel.offscreen.max_texture_side = 128;
    let apart = share_apart(&easel.picture(), &whole, 2);
    assert!(apart < 0.003, "{apart}");
}

#[test]
fn a_scene_with_nothing_soft_takes_one_pass_however_many_are_allowed() {
    let fields = format!("{FROM_ABOVE}, nodes: [{FLOOR}, (light: Point(size: 1), position: (0, 1, 0))]");
    let [usual, many] = [None, Some(500)].map(|passes| {
        let mut easel = Easel::new(&fields, &[]).with_quality(Quality { passes, ..UNSMOOTHED });
        (easel.picture(), easel.stats().draw_calls, easel.stats().pipelines)
    });
    assert!(usual == many && (usual.1, usual.2) == (1, 1));
}

#[test]
fn a_gradient_is_dithered_to_its_true_level_and_a_flat_colour_is_not() {
    // Four levels across the picture, and to its right a colour that lies between two levels.
    let ramp = b"fn shade(in: Fragment) -> vec4f { return vec4f(to_scene_space(to_linear(vec3f((30.0 + in.pixel.x / 32.0) / 255.0))), 1.0); }";
    let nodes = format!(
        r#"nodes: [({WALL}, material: Shader(path: "a.wgsl")),
        (shape: Box(size: (0.5, 4, 1)), position: (1.1, 0, 0), material: Unlit(color: (0.503, 0.503, 0.503)))]"#
    );
    let unchanged = b"fn shade(in: Pixel) -> vec4f { return in.color; }";
    for more in ["", "color_space: Display", "bloom: ()", r#"passes: [(path: "b.wgsl")]"#] {
        let picture =
            Easel::new(&format!("{FLAT_CAMERA}, {nodes}, {more}"), &[("a.wgsl", ramp), ("b.wgsl", unchanged)])
                .picture();
        for left in (0..112).step_by(4) {
            let block = (0..64).map(|index| f64::from(picture.get_pixel(left + index % 4, 32 + index / 4)[1]));
            let (found, expected) = (block.sum::<f64>() / 64.0, 30.0 + f64::from(left + 2) / 32.0);
            assert!((found - expected).abs() < 0.3, "{more} at column {left}: {found}, expected {expected}");
        }
        assert!((132..160).all(|x| (0..120).all(|y| color_at(&picture, x, y) == [128; 3])), "{more}");
    }
}
