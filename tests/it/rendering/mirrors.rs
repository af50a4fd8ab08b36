//! Mirrors, held to the geometry of reflection.

use glam::{DVec3, dvec3};
use image::RgbaImage;
use pinwheel::internals::render::Quality;

use super::{Easel, SIZE, UNSMOOTHED, assert_picture, decode, draw, hit_ball, png, share_apart};
use crate::support::{color_at, greatest_difference};

const CHROME: &str = r#"mirror: true, material: Pbr(color: "white", metallic: 1, roughness: 0)"#;
const RED_BALL: &str = r#"(shape: Sphere(), position: (0.4, 1, 0), material: Unlit(color: "red"))"#;
/// With no light, so that a mirror shows nothing but its reflection.
const DARK: &str = r#"background: "blue", ambient: 0"#;
const NO_LIGHT: &str = "(light: Point(intensity: 0))";

#[test]
fn a_reflection_is_where_the_reflected_ray_meets_the_thing_and_nothing_behind_shows() {
    for camera in ["position: (0.5, 3, 5)", "position: (1, 3, 5), orthographic: 4", "position: (0, 1.2, 4), fov: 70"] {
        for (tilt, height) in [(0.0_f64, 0.0), (14.0, -0.2), (180.0, 0.7)] {
            let fields = format!(
                r#"camera: ({camera}), {DARK}, nodes: [{NO_LIGHT}, {RED_BALL},
                (shape: Plane(size: (60, 60)), position: (0, {height}, 0), rotation: (0, 0, {tilt}), {CHROME}),
                (shape: Box(size: (2, 1, 2)), position: (0, -1.2, 0), material: Unlit(color: "lime"))]"#
            );
            let mut easel = Easel::new(&fields, &[]);
            let (ray_at, ball, point) = (easel.rays(), dvec3(0.4, 1.0, 0.0), DVec3::Y * height);
            let normal = dvec3(-tilt.to_radians().sin(), tilt.to_radians().cos(), 0.0);
            let reflected = std::cell::Cell::new(0);
            assert_picture(&easel.picture(), 3, |x, y| {
                let (origin, way) = ray_at(x, y);
                let hit =
                    origin + way * Some((point - origin).dot(normal) / way.dot(normal)).filter(|&far| far > 0.0)?;
                let (surface, miss) = hit_ball((hit, way.reflect(normal)), ball, 0.5);
                if hit_ball((origin, way), ball, 0.5).1 < 1.1 || (0.9..1.1).contains(&miss) {
                    return None;
                }
                let is_seen = miss < 1.0 && (surface - hit).dot(way.reflect(normal)) > 0.0;
                reflected.set(reflected.get() + usize::from(is_seen));
                Some(if is_seen { [255, 0, 0] } else { [0, 0, 255] })
            });
            assert!(reflected.get() > 15, "{camera}, tilted by {tilt}: {}", reflected.get());
        }
    }
}

#[test]
fn a_mirror_shows_what_a_camera_behind_it_would_with_its_lamps_shadows_and_glass() {
    let things = r#"(shape: Plane(size: (9, 5)), position: (0, -1, 2.5), material: Pbr()),
        (shape: Torus(), position: (1, 0, 2), rotation: (40, 0, 0), material: Pbr(color: "gold")),
        (shape: Box(), position: (-1, -0.4, 2), material: Phong(color: "rgb(0 200 255 / 50%)")),
        (shape: Sphere(radius: 0.3), position: (0, 0.6, 2), material: Pbr(color: "lime", transmission: 1, roughness: 0)),
        (light: Directional(shadows: true), position: (1, 3, -1), look_at: (0, 0, 0)),
        (light: Point(color: "red", range: 2, shadows: true), position: (1, 1, 3))"#;
    let sky = r#"sky: Gradient(), tone_mapping: Neutral"#;
    let direct =
        draw(&format!("camera: (position: (0, 0, -0.5), look_at: (0, 0, 1), fov: 80), {sky}, nodes: [{things}]"));
    // It is small, and the things are all behind this camera.
    let mirror = format!("(shape: Plane(size: (1.2, 0.9)), rotation: (90, 0, 0), {CHROME})");
    let seen = draw(&format!("camera: (position: (0, 0, 0.5), fov: 80), {sky}, nodes: [{things}, {mirror}]"));
    let apart = share_apart(&image::imageops::flip_horizontal(&seen), &direct, 12);
    assert!(apart < 0.06, "{apart}");
}

/// A floor of this material under a white wall that covers x below 0, and a black sky.
fn floor_of(material: &str, files: &[(&str, &[u8])]) -> RgbaImage {
    let fields = format!(
        r#"camera: (position: (0, 2, 2)), background: "black", ambient: 0, nodes: [{NO_LIGHT},
        (shape: Plane(size: (9, 9)), mirror: true, material: {material}),
        (shape: Plane(size: (20, 20)), position: (-10, 10, -1), rotation: (90, 0, 0), material: Unlit(color: "white"))]"#
    );
    Easel::new(&fields, files).picture()
}

#[test]
fn a_reflection_is_blurred_by_roughness_and_by_distance_from_the_mirror() {
    let width = |roughness: f64, row: u32| {
        let picture = floor_of(&format!(r#"Pbr(color: "white", metallic: 1, roughness: {roughness})"#), &[]);
        (0..SIZE.x).filter(|&x| (0.1..0.8).contains(&decode(picture.get_pixel(x, row)[0]))).count()
    };
    // The wall meets the floor in row 31.
    let [sharp, glossy, rough, at_foot] = [width(0.0, 100), width(0.2, 100), width(0.35, 100), width(0.35, 34)];
    assert!(
        sharp == 0 && glossy >= 3 && rough >= 2 * glossy && at_foot * 2 < rough,
        "{sharp} {glossy} {rough} {at_foot}"
    );
}

#[test]
fn a_reflection_follows_fresnel() {
    for (material, head_on) in [
        (r#"Pbr(color: "black", roughness: 0)"#, 0.04),
        (r#"Phong(color: "black", specular: 0.3, shininess: 1e6)"#, 0.3),
    ] {
        let [steep, grazing] = ["(0, 9, 0.1)", "(0, 0.5, 9)"].map(|position| {
            let floor = format!("(shape: Plane(size: (9, 9)), mirror: true, material: {material})");
            let fields = format!(
                r#"camera: (position: {position}), background: "white", ambient: 0, nodes: [{NO_LIGHT}, {floor}]"#
            );
            decode(color_at(&draw(&fields), 80, 60)[0])
        });
        assert!((steep - head_on).abs() < 0.01 && grazing > 0.65, "{material}: {steep}, {grazing}");
    }
}

#[test]
fn a_normal_map_or_a_shaders_normal_moves_the_reflection() {
    let edge = |picture: RgbaImage| (0..SIZE.x).filter(|&x| picture.get_pixel(x, 100)[0] > 188).count() as f64;
    assert_eq!(edge(floor_of(r#"Pbr(color: "white", metallic: 1, roughness: 0)"#, &[])), 80.0);
    let shader = b"fn surface(in: Fragment, base: Surface) -> Surface {
        var look = base; look.metallic = 1.0; look.roughness = 0.0; look.normal = vec3f(0.1, 1.0, 0.0); return look; }";
    let map = png(2, 2, |_, _| [140, 128, 255, 255]);
    // Row 100 sees the floor 2.29 away, 60.6 degrees down. The normal turns its ray by 0.172 along X, for 3.81 to the wall.
    let expected = 80.0 - 0.172 * 3.81 / (2.29 + 3.81) * 150.0;
    for found in [
        floor_of(r#"Shader(path: "a.wgsl", color: "white")"#, &[("a.wgsl", shader)]),
        floor_of(r#"Pbr(color: "white", metallic: 1, roughness: 0, normal_texture: "a.png")"#, &[("a.png", &map)]),
    ]
    .map(edge)
    {
        assert!((found - expected).abs() < 4.0, "{found}, expected {expected}");
    }
}

#[test]
fn ripples_show_no_sky_through_the_foot_of_a_hill_in_the_water() {
    let shader = b"fn surface(in: Fragment, base: Surface) -> Surface {
        var look = base; look.metallic = 1.0; look.roughness = 0.0; look.normal = vec3f(0.0, 1.0, 0.04); return look; }";
    let fields = format!(
        r#"camera: (position: (0, 2, 5)), {DARK}, nodes: [{NO_LIGHT},
        (shape: Plane(size: (9, 9)), mirror: true, material: Shader(path: "a.wgsl", color: "white")),
        (shape: Box(size: (9, 8, 2)), position: (0, 0, -1), material: Unlit(color: "red"))]"#
    );
    for normal in ["0.04", "-0.04"] {
        let shader = String::from_utf8_lossy(shader).replace("0.04", normal);
        let picture = Easel::new(&fields, &[("a.wgsl", shader.as_bytes())]).picture();
        assert!((40..80).all(|y| color_at(&picture, 80, y)[2] < 40), "{normal}");
    }
}

#[test]
fn mirrors_in_one_plane_share_a_drawing_and_one_out_of_view_takes_none() {
    let draws = |mirrors: &str| {
        let mut easel = Easel::new(&format!("camera: (position: (0, 3, 6)), nodes: [{RED_BALL}, {mirrors}]"), &[]);
        easel.picture_despite_problems();
        (easel.stats().draw_calls, easel.problems())
    };
    assert_eq!(draws("(shape: Plane(), position: (0, 0, 20), mirror: true)"), (1, String::new()));
    let tiles = "(shape: Plane(), mirror: true, rotation: (0, 20, 0), repeat: Grid(count: (5, 1, 5)))";
    assert_eq!(draws(tiles), (3, String::new()));
    let (_, problems) = draws("(shape: Plane(), mirror: true, repeat: Line(count: 5, step: (0.2, -0.2, 0)))");
    assert!(problems.contains("largest 4 planes"), "{problems}");
}

#[test]
fn a_mirror_must_be_flat_and_scripts_can_switch_it() {
    for (node, message) in [
        ("shape: Sphere(),\nmirror: true", "must be flat"),
        ("shape: Line(),\nmirror: true", "must be flat"),
        ("name: \"a\",\nmirror: true", "needs a flat `shape`"),
    ] {
        let problems = Easel::new(&format!("nodes: [({node})]"), &[]).problems();
        assert!(problems.contains(message) && problems.contains("scene.ron:2:"), "{problems}");
    }
    let slope = "Mesh(positions: [(-2, 0, 2), (2, 0.4, 2), (0, 0.3, -2)])";
    let fields = |mirror: bool| {
        format!(r#"camera: (position: (0, 3, 6)), nodes: [{RED_BALL}, (name: "a", shape: {slope}, mirror: {mirror})]"#)
    };
    let script = br#"fn tick(t, dt) { if t > 0.5 && !scene["a"].mirror { scene["a"].mirror = true; } }"#;
    let mut easel = Easel::new(&format!(r#"{}, scripts: ["a.rhai"]"#, fields(false)), &[("a.rhai", script)]);
    let [plain, mirrored] = [false, true].map(|mirror| draw(&fields(mirror)));
    assert!(greatest_difference(&plain, &mirrored) > 100);
    for (time, expected) in [(1.0, &mirrored), (0.0, &plain)] {
        easel.player.seek(time);
        assert_eq!(greatest_difference(&easel.picture(), expected), 0);
    }
}

#[test]
fn a_mirror_is_the_same_in_tiles_and_stays_opaque_with_no_background() {
    for roughness in [0.0, 0.1, 0.3] {
        let floor =
            format!("(shape: Disk(radius: 2), mirror: true, material: Pbr(metallic: 1, roughness: {roughness}))");
        let fields = format!("camera: (position: (0, 3, 5)), sky: Gradient(), nodes: [{RED_BALL}, {floor}]");
        let mut easel = Easel::new(&fields, &[]).with_quality(Quality { transparent_background: true, ..UNSMOOTHED });
        let whole = easel.picture();
        assert_eq!([whole.get_pixel(50, 60)[3], whole.get_pixel(0, 0)[3]], [255, 0]);
        assert_eq!(color_at(&whole, 50, 60), color_at(&draw(&fields), 50, 60));
        easel.offscreen.max_texture_side = 128;
        assert!(share_apart(&easel.picture(), &whole, 2) < 0.002, "{roughness}");
    }
}
