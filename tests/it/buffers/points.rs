//! Sprites: where they are put, and how much light they give.

use glam::{DVec2, dvec2, dvec3};
use image::RgbaImage;

use super::Lab;
use crate::rendering::{FLAT_CAMERA, assert_color, decode, encode};
use crate::support::color_at;

const PLACE: &str = "fn displace(in: Vertex) -> Vertex {
    var out = in;
    out.position = item_places(in.index).xyz;
    out.size = item_places(in.index).w;
    return out;
}";

fn lab(fields: &str, files: &[(&str, &str)]) -> Lab {
    Lab::new(&format!(r#"{FLAT_CAMERA}, background: "black", {fields}"#), files)
}

/// Each pixel's place in the scene, and its red light.
fn lights(picture: &RgbaImage) -> impl Iterator<Item = (DVec2, f64)> {
    let place = |x, y| dvec2(f64::from(x) + 0.5 - 80.0, 60.0 - f64::from(y) - 0.5) / 60.0;
    picture.enumerate_pixels().map(move |(x, y, pixel)| (place(x, y), decode(pixel[0])))
}

#[test]
fn a_shader_or_a_script_places_and_sizes_each_point() {
    let nodes = r#"nodes: [(shape: Points(count: 3, size: 0.2), material: Shader(path: "place.wgsl", textures: {"places": "places"}))]"#;
    let shader =
        "fn advance(in: Cell) -> vec4f { return vec4f(f32(in.index) - 1, in.value.y + in.dt, 0, f32(in.index)); }";
    let script = r#"let i = column([0, 1, 2]); fn tick(t) { scene.write_buffer("places", vec3(i - 1, t, 0), i); }"#;
    for source in [r#"(path: "a.wgsl", size: (2, 2))}"#, r#"(size: (2, 2))}, scripts: ["a.rhai"]"#] {
        let files = [("place.wgsl", PLACE), ("a.wgsl", shader), ("a.rhai", script)];
        let picture = lab(&format!(r#"{nodes}, buffers: {{"places": {source}"#), &files).at(30).picture();
        for (place, light) in lights(&picture) {
            let outside = (place.distance(dvec2(0.0, 0.5)) - 0.1).min(place.distance(dvec2(1.0, 0.5)) - 0.2);
            assert!(outside.abs() < 0.01 || light == f64::from(outside < 0.0), "{light} at {place}");
        }
    }
}

#[test]
fn a_column_places_points_with_no_buffer() {
    let script = "fn tick(t) { node.shape.positions = vec3(column([-1, 0, 1]), t, 0); }";
    let nodes = r#"nodes: [(shape: Points(size: 0.2, softness: 0.5), material: Unlit(alpha: Add), script: "a.rhai")]"#;
    let picture = lab(nodes, &[("a.rhai", script)]).at(30).picture();
    assert_eq!([20, 50, 80, 110, 140].map(|x| color_at(&picture, x, 30)[0]), [255, 0, 255, 0, 255]);
}

#[test]
fn a_soft_point_fades_over_its_share_of_the_radius() {
    for softness in [1.0, 0.4] {
        let points = format!("Points(positions: [(0, 0, 0)], size: 1.6, softness: {softness})");
        for (place, light) in lights(&lab(&format!("nodes: [(shape: {points})]"), &[]).picture()) {
            let share = ((1.0 - place.length() / 0.8) / softness).clamp(0.0, 1.0);
            assert!((light - share * share * (3.0 - 2.0 * share)).abs() < 0.02, "{light} at {place}");
        }
    }
}

#[test]
fn added_points_sum_their_light() {
    let points = "Points(positions: [(-0.2, 0, 0), (0.2, 0, 1), (0.2, 0, -1)], size: 1)";
    let nodes = format!(r#"nodes: [(shape: {points}, material: Unlit(color: "gray", alpha: Add))]"#);
    let picture = lab(&nodes, &[]).picture();
    for (x, count) in [(50, 1.0), (110, 2.0), (80, 3.0), (5, 0.0)] {
        assert_color(&picture, (x, 60), [encode(count * decode(128)); 3], 2);
    }
}

#[test]
fn soft_points_smaller_than_a_pixel_give_light_by_their_area() {
    let total = |size: f64| {
        let points = format!("Points(count: 400, size: {size}, softness: 1)");
        let scatter = r#"#include "noise.wgsl"
            fn displace(in: Vertex) -> Vertex {
                var out = in;
                out.position = 1.6 * random3(vec3f(f32(in.index))) - 0.8;
                return out;
            }"#;
        let nodes = format!(r#"nodes: [(shape: {points}, material: Shader(path: "a.wgsl", alpha: Add))]"#);
        lights(&lab(&nodes, &[("a.wgsl", scatter)]).picture()).map(|(_, light)| light).sum::<f64>()
    };
    for size in [0.008, 0.016, 0.04] {
        // The integral of the fade over a disc is 0.3 of its area.
        let expected = 400.0 * 0.3 * std::f64::consts::PI * (30.0 * size) * (30.0 * size);
        assert!((total(size) / expected - 1.0).abs() < 0.15, "{} at size {size}, expected {expected}", total(size));
    }
}

#[test]
fn a_lit_point_is_shaded_as_a_ball() {
    let nodes = "ambient: 0, nodes: [
        (light: Directional(intensity: 1), position: (1, 2, 2), look_at: (0, 0, 0)),
        (shape: Points(positions: [(0, 0, 0)], size: 1.6, lit: true), material: Phong(specular: 0)),
    ]";
    let picture = lab(nodes, &[]).picture();
    for (place, light) in lights(&picture).filter(|(place, _)| place.length() < 0.75) {
        let normal = (place / 0.8).extend((1.0 - (place / 0.8).length_squared()).sqrt());
        assert!((light - normal.dot(dvec3(1.0, 2.0, 2.0) / 3.0).max(0.0)).abs() < 0.02, "{light} at {place}");
    }
}

#[test]
fn each_of_a_million_points_finds_its_own_cell() {
    // Only a cell whose number is one of these three puts its point in view.
    let shader = "fn start(in: Cell) -> vec4f {
        let which = f32(in.index == 0) + 2 * f32(in.index == 524287) + 3 * f32(in.index == 999999);
        return vec4f(which - 2, 0, 0, min(which, 1));
    }";
    let fields = r#"buffers: {"places": (path: "a.wgsl", size: (1000, 1000))},
        nodes: [(shape: Points(count: 1000000, size: 0.2), material: Shader(path: "place.wgsl", textures: {"places": "places"}))]"#;
    let picture = lab(fields, &[("a.wgsl", shader), ("place.wgsl", PLACE)]).picture();
    assert_eq!([20, 50, 80, 110, 140].map(|x| color_at(&picture, x, 60)[0]), [255, 0, 255, 0, 255]);
}
