//! The `Points` shape, and the points of models.

use std::f64::consts::PI;

use glam::{UVec2, dvec2};
use image::RgbaImage;
use pinwheel::internals::render::Quality;
use serde_json::Value;

use crate::rendering::{Easel, FLAT_CAMERA, UNSMOOTHED, WALL, assert_color, assert_picture, decode, draw, png};
use crate::support::{Project, greatest_difference};

fn on_black(camera: &str, nodes: &str) -> String {
    format!(r#"{camera}, background: "black", nodes: [{nodes}]"#)
}

/// The width of a circle that gives as much red light as the picture.
fn width(picture: &RgbaImage) -> f64 {
    (4.0 * picture.pixels().map(|pixel| decode(pixel[0])).sum::<f64>() / PI).sqrt()
}

#[test]
fn a_point_is_a_disc_of_exactly_its_colour() {
    let shape =
        r##"Points(positions: [(-0.7, 0, 0), (0, 0.4, 0), (0.7, 0, 0)], size: 0.25, colors: ["#ee6352", "#0190ff"])"##;
    let picture = draw(&on_black(FLAT_CAMERA, &format!("(shape: {shape}, scale: (1, 1, 2))")));
    let discs = [(38.0, 60.0, [0xee, 0x63, 0x52]), (80.0, 36.0, [1, 0x90, 255]), (122.0, 60.0, [0xee, 0x63, 0x52])];
    assert_picture(&picture, 0, |x, y| {
        let beyond =
            discs.map(|(left, top, color)| (dvec2(x.into(), y.into()).distance(dvec2(left, top) - 0.5) - 15.0, color));
        let (beyond, color) = beyond.into_iter().min_by(|one, other| one.0.total_cmp(&other.0))?;
        (beyond.abs() > 0.05).then_some(if beyond < 0.0 { color } else { [0; 3] })
    });
}

#[test]
fn a_size_shrinks_with_distance_and_pixels_do_not() {
    let mut easel = Easel::new("", &[]).with_quality(Quality { samples: 4, ..UNSMOOTHED });
    // At a distance of 1, the 120 pixels of the picture's height span 2.
    for (fields, distance, pixels) in [
        ("size: 1", 2, 30.0),
        ("size: 1", 6, 10.0),
        ("pixels: 72", 2, 12.0),
        ("pixels: 72", 600, 12.0),
        ("size: 1, pixels: 72", 2, 30.0),
        ("size: 1, pixels: 72", 60, 12.0),
    ] {
        let camera = format!("camera: (position: (0, 0, {distance}), fov: 90)");
        let node = format!("(shape: Points(positions: [(0, 0, 0), (0, 0, 900)], {fields}))");
        let found = width(&easel.picture_of(&on_black(&camera, &node)));
        assert!((found - pixels).abs() < 0.4, "{fields} from {distance}: {found}");
    }
}

#[test]
fn a_count_fills_a_ball_and_a_script_moves_points_at_any_moment() {
    let ball = draw(&on_black(FLAT_CAMERA, "(shape: Points(count: 70000))"));
    assert!((width(&ball) - 60.0).abs() < 2.0, "{}", width(&ball));

    let script =
        br#"fn tick(t, dt) { node.shape.positions = [vec3(t, 0, 0)]; node.shape.size = 0.2; node.color = "red"; }"#;
    let scene = on_black(FLAT_CAMERA, r#"(shape: Points(count: 50), script: "a.rhai")"#);
    let mut easel = Easel::new(&scene, &[("a.rhai", script)]);
    for (time, x) in [(1.0, 140), (0.5, 110)] {
        easel.player.seek(time);
        let picture = easel.picture();
        assert_color(&picture, (x, 60), [255, 0, 0], 0);
        assert!((width(&picture) - 12.0).abs() < 0.5);
    }
}

#[test]
fn points_lie_on_surfaces_and_take_alpha_textures_and_shaders() {
    let wall = format!(r#"({WALL}, material: Unlit(color: "blue"))"#);
    let shader = b"fn displace(in: Vertex) -> Vertex { var out = in; out.position.x += 1.0; return out; }
        fn shade(in: Fragment) -> vec4f { return vec4f(0.0, step(in.uv.y, 0.5), 0.0, 1.0); }";
    let halves = png(8, 8, |x, _| if x < 4 { [255, 0, 0, 255] } else { [0; 4] });
    let mut easel = Easel::new("", &[("a.wgsl", shader), ("a.png", &halves)]);
    for (fields, material, at, color) in [
        ("", "Unlit()", (80, 60), [255; 3]),
        (r#"colors: ["rgb(255 0 0 / 50%)"]"#, "Unlit()", (80, 60), [188, 0, 188]),
        ("", r#"Pbr(color: "red", alpha: Add)"#, (80, 60), [255, 0, 255]),
        ("", r#"Unlit(texture: "a.png")"#, (72, 60), [255, 0, 0]),
        ("", r#"Unlit(texture: "a.png", alpha: Cutout)"#, (88, 60), [0, 0, 255]),
        ("", r#"Shader(path: "a.wgsl")"#, (140, 52), [0, 255, 0]),
    ] {
        let point = format!("(shape: Points(positions: [(0, 0, 0)], size: 0.5, {fields}), material: {material})");
        assert_color(&easel.picture_of(&on_black(FLAT_CAMERA, &format!("{wall}, {point}"))), at, color, 1);
    }
}

/// Points along X, each in its own colour, with a property that is not read between those that are.
fn binary_ply(places: &[f64], order: &str) -> Vec<u8> {
    let header = format!(
        "ply\nformat binary_{order}_endian 1.0\nelement vertex {}\nproperty double x\nproperty short unused\n\
         property float y\nproperty float z\nproperty uchar red\nproperty uchar green\nproperty uchar blue\nend_header\n",
        places.len()
    );
    let row = |(index, x): (usize, &f64)| {
        let x = if order == "big" { x.to_be_bytes() } else { x.to_le_bytes() };
        [&x[..], &[7; 2], &[0; 8], &[255, index as u8, 9]].concat()
    };
    header.into_bytes().into_iter().chain(places.iter().enumerate().flat_map(row)).collect()
}

#[test]
fn the_points_of_a_model_are_seen_at_any_size_of_model() {
    for (step, start, order) in [(1e-4, 0.0, "little"), (1.0, 0.0, "big"), (1e5, 0.0, "little"), (0.01, 4e6, "little")]
    {
        let cloud = binary_ply(&[0.0, 1.0, 2.0, 3.0, 4.0, 5.0, 6.0].map(|index| start + index * step), order);
        let mut easel = Easel::new(r#"background: "black", nodes: [(model: "a.ply")]"#, &[("a.ply", &cloud)]);
        easel.size = UVec2::new(320, 240);
        let picture = easel.picture();
        assert!((0..7).all(|index| picture.pixels().any(|pixel| pixel.0 == [255, index, 9, 255])), "steps of {step}");
    }
}

#[test]
fn each_placing_of_a_model_sizes_its_points_and_a_save_or_a_script_changes_that() {
    let scene = |fields: &str| {
        let other =
            r#"(model: "a.ply", position: (1, 0, 0), model_points: (pixels: 30), material: Unlit(color: "blue"))"#;
        on_black(FLAT_CAMERA, &format!(r#"{other}, (model: "a.ply", {fields})"#))
    };
    let script = b"fn tick(t, dt) { node.model_points.size = 0.1 + t; }";
    let mut easel = Easel::new(
        &scene("model_points: (size: 0.5)"),
        &[("a.ply", &binary_ply(&[0.0], "little")), ("a.rhai", script)],
    );
    assert!((width(&easel.picture()) - 30.0).abs() < 0.5);
    assert!((width(&easel.picture_of(&scene("model_points: (pixels: 120)"))) - 20.0).abs() < 0.5);
    easel.save_scene(&scene(r#"script: "a.rhai""#));
    easel.player.seek(0.5);
    assert!((width(&easel.picture()) - 36.0).abs() < 0.5);
    easel.save_scene("nodes: [(shape: Points(), model_points: (size: 1))]");
    assert!(easel.problems().contains("`model_points` needs a `model`"));
}

#[test]
fn points_are_counted_and_exported_as_points() {
    let shape = r##"Points(count: 300, size: 0.1, colors: ["#ee6352", "teal", "gold"])"##;
    let scene = |node: &str| format!("Scene({})", on_black(FLAT_CAMERA, node));
    let project = Project::new(&[("scene.ron", &*scene(&format!("(shape: {shape})")))]);
    let state: Value = serde_json::from_str(&project.run(&["inspect", "scene.ron"]).stdout).unwrap();
    assert_eq!((state["points"].as_u64(), state["triangles"].as_u64()), (Some(300), Some(0)));
    project.run(&["export", "scene.ron", "-o", "a.gltf"]);
    let file = std::fs::read(project.path("a.gltf")).unwrap();
    assert_eq!(serde_json::from_slice::<Value>(&file).unwrap()["meshes"][0]["primitives"][0]["mode"], 0);
    let back = on_black(FLAT_CAMERA, r#"(model: "a.gltf", model_points: (size: 0.1))"#);
    let direct = draw(&on_black(FLAT_CAMERA, &format!("(shape: {shape})")));
    assert_eq!(greatest_difference(&Easel::new(&back, &[("a.gltf", &file)]).picture(), &direct), 0);
}
