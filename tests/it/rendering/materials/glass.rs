//! Glass: Snell's and Beer's laws, what it shows, and its shadow.

use glam::dvec3;
use pinwheel::internals::render::{Overlays, Patience, Renderer};
use wgpu::TextureUsages;

use super::*;
use crate::support::greatest_difference;

/// Glass that reflects nothing, so that only what comes through is seen.
const CLEAR: &str = "transmission: 1, roughness: 0, specular: 0";
/// White to the right of x = 0.
const EDGE: &str = "(shape: Plane(size: (4, 4)), rotation: (90, 0, 0), position: (2, 0, -3), material: Unlit())";
const WHITE_WALL: &str = "(shape: Plane(size: (9, 9)), rotation: (90, 0, 0), position: (0, 0, -3), material: Unlit())";

/// Where the middle row turns from black to white, in each channel, measured from the light in it.
fn edge_position(picture: &RgbaImage) -> DVec3 {
    (DVec3::splat(45.0) - (35..125).map(|x| light_at(picture, x, 60)).sum::<DVec3>()) / 60.0
}

fn snell_offset(thickness: f64, degrees: f64, ior: f64) -> f64 {
    let (incident, refracted) = (degrees.to_radians(), (degrees.to_radians().sin() / ior).asin());
    thickness * (incident - refracted).sin() / refracted.cos()
}

#[test]
fn a_slab_moves_what_is_behind_it_by_snells_offset() {
    let mut easel = Easel::new("", &[]);
    let slabs = [
        "shape: Box(size: (5, 3, 0.8)), material: Pbr(GLASS)",
        "shape: Box(size: (5, 3, 0.8)), material: Pbr(GLASS, two_sided: true)",
        "shape: Box(size: (5, 3, 0.1)), material: Pbr(GLASS, thickness: 0.8)",
        "shape: Box(size: (2.5, 1.5, 0.4)), scale: 2, material: Pbr(GLASS, thickness: 0.4)",
        "shape: Box(), scale: (-5, 3, 0.8), material: Pbr(GLASS)",
    ];
    for (degrees, ior) in [(45.0, 1.5), (-30.0, 2.42), (50.0, 1.0)] {
        for slab in slabs.map(|slab| slab.replace("GLASS", &format!("{CLEAR}, ior: {ior}"))) {
            let picture = easel.picture_of(&in_the_dark(&format!("{EDGE}, (rotation: (0, {degrees}, 0), {slab})")));
            assert_light(edge_position(&picture), DVec3::splat(snell_offset(0.8, degrees, ior)), 0.004);
        }
    }
}

#[test]
fn glass_does_not_show_what_is_in_front_of_it() {
    let glasses = [
        "shape: Sphere(radius: 0.8), material: Pbr(GLASS)",
        "shape: Box(size: (1.6, 1.6, 0.6)), rotation: (0, 30, 0), material: Pbr(GLASS)",
        "shape: Box(size: (1.6, 1.6, 0.6)), material: Pbr(transmission: 1, roughness: 0.5, specular: 0)",
    ];
    let label = r#"(shape: Box(size: (0.4, 0.4, 0.01)), position: (0.2, 0.2, 0.9), material: Unlit(color: "red"))"#;
    for samples in [1, 4] {
        let mut easel = Easel::new("", &[]).with_quality(Quality { samples, ..UNSMOOTHED });
        for glass in glasses.map(|glass| glass.replace("GLASS", CLEAR)) {
            let without = easel.picture_of(&in_the_dark(&format!("{EDGE}, ({glass})")));
            let with = easel.picture_of(&in_the_dark(&format!("{EDGE}, ({glass}), {label}")));
            let is_label = |x, y| (80..104).contains(&x) && (36..60).contains(&y);
            assert_picture(&with, 2, |x, y| Some(if is_label(x, y) { [255, 0, 0] } else { color_at(&without, x, y) }));
        }
    }
}

#[test]
fn dispersion_bends_blue_more_than_red() {
    let slab = format!("(shape: Box(size: (5, 3, 0.8)), rotation: (0, 45, 0), material: Pbr({CLEAR}, dispersion: 10))");
    // The indices of red and blue light differ by (ior - 1) over the Abbe number, which is 2 here.
    let expected = dvec3(1.375, 1.5, 1.625).map(|ior| snell_offset(0.8, 45.0, ior));
    assert_light(edge_position(&draw(&in_the_dark(&format!("{EDGE}, {slab}")))), expected, 0.004);
}

#[test]
fn a_solid_ball_shows_what_is_behind_it_turned_over() {
    let mut easel = Easel::new("", &[]);
    for (thickness, is_turned) in [("", true), ("thickness: 0", false)] {
        let ball = format!("(shape: Sphere(radius: 0.8), material: Pbr({CLEAR}, {thickness}))");
        let picture = easel.picture_of(&in_the_dark(&format!("{EDGE}, {ball}")));
        assert_color(&picture, (60, 60), [255 * u8::from(is_turned); 3], 1);
        assert_color(&picture, (100, 60), [255 * u8::from(!is_turned); 3], 1);
    }
}

#[test]
fn glass_absorbs_by_beers_law() {
    let mut easel = Easel::new("", &[]);
    let tint = dvec3(51.0, 153.0, 230.0).map(|level| decode(level as u8));
    let slanted = 0.5 / (45_f64.to_radians().sin() / 1.5).asin().cos();
    let cases = [
        ("shape: Box(size: (2, 2, 0.5))", 0.5),
        ("shape: Box(size: (2, 2, 0.5)), rotation: (0, 90, 0)", 2.0),
        ("shape: Box(size: (2, 2, 0.5)), rotation: (0, 45, 0)", slanted),
        ("shape: Sphere(radius: 0.7)", 1.4),
        ("shape: Torus(radius: 1, tube_radius: 0.3), rotation: (90, 0, 0), position: (1, 0, 0)", 0.6),
        (WALL, 0.0),
    ];
    for (shape, distance) in cases {
        let material = format!("Pbr({CLEAR}, attenuation_color: \"rgb(51 153 230)\", attenuation_distance: 2)");
        let picture = easel.picture_of(&in_the_dark(&format!("{WHITE_WALL}, ({shape}, material: {material})")));
        assert_light(light_at(&picture, 80, 60), tint.powf(distance / 2.0), 0.012);
    }
}

#[test]
fn glass_shows_other_glass_and_see_through_things_in_any_order() {
    let pane = |z: f64, material: &str| format!("({WALL}, position: (0, 0, {z}), material: {material})");
    let mut nodes = [
        WHITE_WALL.to_owned(),
        pane(-2.0, "Unlit(color: (1, 0, 0, 0.5))"),
        pane(-1.0, &format!("Pbr({CLEAR}, color: (1, 1, 0.5))")),
        pane(0.0, &format!("Pbr({CLEAR}, color: (0.5, 1, 1))")),
        format!(
            "(shape: Sphere(), position: (0, 0, 1), material: Pbr({CLEAR}, color: (1, 0.8, 1), thickness: 0, two_sided: true))"
        ),
        pane(2.0, "Unlit(color: (0, 0, 1, 0.25))"),
    ];
    let [half, most] = [0.5, 0.8].map(|level: f64| ((level + 0.055) / 1.055).powf(2.4));
    let expected = (dvec3(1.0, 0.5, 0.5) * dvec3(half, most * most, half)).lerp(DVec3::Z, 0.25);
    let mut rng = fastrand::Rng::with_seed(2);
    for quality in [UNSMOOTHED, Quality::default()] {
        let mut easel = Easel::new("", &[]).with_quality(quality);
        let pictures = [(); 3].map(|()| {
            rng.shuffle(&mut nodes);
            easel.picture_of(&in_the_dark(&nodes.join(", ")))
        });
        assert_light(light_at(&pictures[0], 80, 60), expected, 0.01);
        assert!(pictures.iter().all(|picture| greatest_difference(picture, &pictures[0]) == 0));
    }
}

#[test]
fn tinted_glass_looks_like_less_light_behind_it_with_any_finish() {
    let mut easel = Easel::new("", &[]);
    let finishes =
        ["tone_mapping: Neutral", "tone_mapping: Aces", "tone_mapping: AgX", "exposure: 0.5", "bloom: (threshold: 9)"];
    for finish in finishes.into_iter().chain(["exposure: 0.4, fog: (start: 0, end: 20, color: \"blue\")"]) {
        let wall = |strength: f64| {
            let material = format!("Phong(color: \"black\", emissive: {strength})");
            format!("({WALL}, position: (0, 0, -0.01), material: {material})")
        };
        let pane = format!("({WALL}, material: Pbr({CLEAR}, color: \"rgb(188 188 188)\"))");
        let through = easel.picture_of(&format!("{finish}, {}", in_the_dark(&format!("{}, {pane}", wall(1.6)))));
        let dimmer = easel.picture_of(&format!("{finish}, {}", in_the_dark(&wall(1.6 * decode(188)))));
        assert!(greatest_difference(&through, &dimmer) <= 3, "{finish}");
    }
}

#[test]
fn rough_glass_blurs_alike_at_any_size_and_keeps_the_light() {
    let mut easel = Easel::new("", &[]);
    let mut blur = |material: &str, scale: u32| {
        easel.size = SIZE * scale;
        let picture = easel.picture_of(&in_the_dark(&format!(
            "{EDGE}, ({WALL}, material: Pbr(transmission: 1, specular: 0, {material}))"
        )));
        let row = Vec::from_iter((0..picture.width()).map(|x| light_at(&picture, x, 60 * scale).x));
        let (left, right) = row.split_at(row.len() / 2);
        let (gained, lost) =
            (left.iter().sum::<f64>(), right.iter().map(|light| row[row.len() - 1] - light).sum::<f64>());
        assert!((gained - lost).abs() < 0.25 * f64::from(scale), "{material}: {gained} {lost}");
        gained / f64::from(scale)
    };
    let [smooth, frosted, rough] = [0.0, 0.4, 0.6].map(|roughness| blur(&format!("roughness: {roughness}"), 1));
    assert!(smooth == 0.0 && frosted > 0.3 && rough > 2.0 * frosted, "{smooth} {frosted} {rough}");
    assert!((blur("roughness: 0.6", 3) / rough - 1.0).abs() < 0.15);
    assert_eq!(blur("roughness: 0.6, ior: 1", 1), 0.0);
}

#[test]
fn glass_and_see_through_colours_keep_their_highlights() {
    let mut easel = Easel::new("", &[("faint.png", &png(1, 1, |_, _| [255, 255, 255, 51]))]);
    let mut highlight = |material: &str| {
        let wall = format!("{}, ({WALL}, material: Pbr(roughness: 0.4, {material}))", light_from(DVec3::Z));
        light_at(&easel.picture_of(&in_the_dark(&wall)), 80, 60)
    };
    let full = highlight("color: \"black\"");
    let cases = [
        ("transmission: 1", 1.0),
        ("color: (0, 0, 0, 0.08)", 1.0),
        ("color: (0, 0, 0, 0)", 0.0),
        ("color: (0, 0, 0, 0.2), alpha: Blend", 0.2),
        ("color: \"black\", texture: \"faint.png\"", 0.2),
    ];
    assert!(full.x > 0.3);
    cases.into_iter().for_each(|(material, share)| assert_light(highlight(material), full * share, 0.01));
}

#[test]
fn a_base_that_lies_on_a_floor_is_drawn_evenly() {
    for material in [
        "Unlit(color: (0, 0, 0, 0.5), two_sided: true)",
        "Pbr(GLASS, color: \"silver\", thickness: 0, two_sided: true)",
    ] {
        let nodes = format!(
            "(shape: Plane(size: (40, 27)), material: Unlit()),
             (shape: Box(size: (9, 1, 9)), position: (0, 0.5, 0), rotation: (0, 20, 0), material: {})",
            material.replace("GLASS", CLEAR)
        );
        let picture = draw(&format!("camera: (position: (1, 5, 2), fov: 30), nodes: [{nodes}]"));
        let expected = if material.starts_with("Unlit") { 0.25 } else { decode(192) * decode(192) };
        assert_picture(&picture, 2, |_, _| Some([encode(expected); 3]));
    }
}

#[test]
fn glass_tints_the_light_that_has_passed_through_it() {
    let mut easel = Easel::new("", &[]);
    let lights = ["Directional(LIGHT)", "Spot(LIGHT, angle: 90)", "Point(LIGHT)"];
    for (light, sun) in lights.iter().flat_map(|light| [(light, ""), (light, "(light: Directional(intensity: 0)),")]) {
        let light = light.replace("LIGHT", "intensity: 1, shadows: true");
        let mut floor_with = |more: &str| {
            let nodes = format!(
                "{sun} (light: {light}, position: (-6, 0, 6), look_at: (0, 0, 0)), ({WALL}, material: Phong(specular: 0)), {more}"
            );
            light_at(&easel.picture_of(&format!("{FLAT_CAMERA}, ambient: 0, nodes: [{nodes}]")), 80, 60)
        };
        let pane = |x: f64, color: &str| {
            format!(
                "(shape: Box(size: (1, 1, 0.02)), position: ({x}, 0, {}), material: Pbr({CLEAR}, color: {color:?})),",
                -x
            )
        };
        let (bare, silver) = (floor_with(""), decode(192));
        assert_light(floor_with(&pane(-2.0, "yellow")), bare * dvec3(1.0, 1.0, 0.0), 0.01);
        assert_light(floor_with(&pane(-2.0, "cyan")), bare * dvec3(0.0, 1.0, 1.0), 0.01);
        assert_light(
            floor_with(&[pane(-2.0, "yellow"), pane(-3.0, "silver")].concat()),
            bare * dvec3(silver, silver, 0.0),
            0.01,
        );
        assert_light(floor_with(&pane(1.0, "red")), bare, 0.01);
    }
}

#[test]
fn glass_lets_a_transparent_background_through() {
    let mut easel = Easel::new("", &[]).with_quality(Quality { transparent_background: true, ..Quality::default() });
    let picture = easel
        .picture_of(&in_the_dark(&format!("{EDGE}, ({WALL}, material: Pbr({CLEAR}, color: \"rgb(188 188 188)\"))")));
    assert!(picture[(40, 60)][3].abs_diff(127) <= 1 && picture[(120, 60)][3] == 255, "{:?}", picture[(40, 60)]);
    assert_color(&picture, (120, 60), [188; 3], 1);
}

/// Smooth and frosted glass that moves, overlaps and casts shadows.
const STILL_LIFE: &str = r#"camera: (position: (0, 2, 7)), sky: Gradient(light: 1), tone_mapping: Neutral, scripts: ["a.rhai"], nodes: [
    (light: Directional(shadows: true), position: (1, 3, 2), look_at: (0, 0, 0)), (shape: Plane(size: (9, 9)), position: (0, -0.5, 0)),
    (shape: Cone(), position: (0, 0, -2), repeat: Line(count: 5), material: Pbr(color: "red")),
    (name: "ball", shape: Sphere(), material: Pbr(transmission: 1, roughness: 0, color: "gold")),
    (shape: Box(size: (2, 1, 0.1)), position: (0.6, 0, 1), material: Pbr(transmission: 1, roughness: 0.35))]"#;
const ROLL: (&str, &[u8]) = ("a.rhai", br#"fn tick(t, dt) { scene["ball"].position.x = t; }"#);

#[test]
fn glass_is_the_same_in_tiles_and_whatever_was_drawn_before() {
    let mut easel = Easel::new(STILL_LIFE, &[ROLL]);
    let first = easel.picture();
    easel.player.seek(1.0);
    let later = easel.picture();
    assert!(share_apart(&first, &later, 8) > 0.01);
    let mut fresh = Easel::new(STILL_LIFE, &[ROLL]);
    fresh.player.seek(1.0);
    assert_eq!(greatest_difference(&fresh.picture(), &later), 0);

    easel.offscreen.max_texture_side = 128;
    let apart = share_apart(&easel.picture(), &later, 2);
    assert!(apart < 0.003, "{apart}");
}

#[test]
fn glass_is_the_same_in_a_texture_that_shaders_cannot_read() {
    let size = wgpu::Extent3d { width: 128, height: 96, depth_or_array_layers: 1 };
    let target = GPU.device.create_texture(&wgpu::TextureDescriptor {
        label: None,
        size,
        mip_level_count: 1,
        sample_count: 1,
        dimension: wgpu::TextureDimension::D2,
        format: wgpu::TextureFormat::Rgba8UnormSrgb,
        usage: TextureUsages::RENDER_ATTACHMENT | TextureUsages::COPY_SRC,
        view_formats: &[],
    });
    for quality in [UNSMOOTHED, Quality::default()] {
        let mut easel = Easel { size: UVec2::new(128, 96), ..Easel::new(STILL_LIFE, &[ROLL]).with_quality(quality) };
        let frame = easel.player.frame();
        Renderer::new(&GPU, quality)
            .draw(&frame, &frame.view, &target, &Overlays::default(), Patience::Endless)
            .unwrap();
        let usage = wgpu::BufferUsages::COPY_DST | wgpu::BufferUsages::MAP_READ;
        let buffer = GPU.device.create_buffer(&wgpu::BufferDescriptor {
            label: None,
            size: 512 * 96,
            usage,
            mapped_at_creation: false,
        });
        let layout = wgpu::TexelCopyBufferLayout { bytes_per_row: Some(512), ..Default::default() };
        let mut encoder = GPU.device.create_command_encoder(&Default::default());
        encoder.copy_texture_to_buffer(
            target.as_image_copy(),
            wgpu::TexelCopyBufferInfo { buffer: &buffer, layout },
            size,
        );
        GPU.queue.submit([encoder.finish()]);
        let (sender, mapped) = std::sync::mpsc::channel();
        buffer.map_async(wgpu::MapMode::Read, .., move |result| sender.send(result).unwrap());
        GPU.device.poll(wgpu::PollType::wait_indefinitely()).unwrap();
        mapped.recv().unwrap().unwrap();
        let drawn = RgbaImage::from_raw(128, 96, buffer.get_mapped_range(..).unwrap().to_vec()).unwrap();
        assert!(greatest_difference(&drawn, &easel.picture()) <= 1);
    }
}

#[test]
fn glass_draws_the_scene_once_and_blurs_only_if_it_is_rough() {
    let mut easel = Easel::new("", &[]);
    let mut draws = |material: &str| {
        let balls = format!("(shape: Sphere(radius: 0.2), repeat: Line(count: 3), material: Pbr({material}))");
        easel.picture_of(&in_the_dark(&format!("{WHITE_WALL}, {balls}")));
        easel.stats().draw_calls
    };
    let [opaque, smooth, rough] = ["", CLEAR, "transmission: 1"].map(&mut draws);
    assert!(smooth == opaque + 1 && rough > smooth, "{opaque} {smooth} {rough}");
}
