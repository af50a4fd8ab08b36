//! Any shader, and any material's texture, can name a buffer.

use super::Lab;
use crate::rendering::{FLAT_CAMERA, GPU, WALL, assert_color, encode};
use crate::support::color_at;

const BUFFERS: &str = r#"buffers: {"a": (path: "a.wgsl", size: (2, 1), wrap: Clamp)}"#;
/// Red rises by a hundredth in each tick, and green is 0 on the left and 1 on the right.
const RISING: &str = "fn advance(in: Cell) -> vec4f { return vec4f(in.value.x + 0.01, f32(in.at.x), 0, 1); }";

fn lab(fields: &str, reader: &str) -> Lab {
    Lab::new(&format!("{FLAT_CAMERA}, {BUFFERS}, {fields}"), &[("a.wgsl", RISING), ("read.wgsl", reader)])
}

#[test]
fn materials_skies_and_passes_show_the_cells_of_the_frames_tick() {
    let shader = r#"(path: "read.wgsl", textures: {"map": "a"})"#;
    let wall = |material: &str| format!("nodes: [({WALL}, material: {material})]");
    let cases = [
        (wall(&format!("Shader{shader}")), "fn shade(in: Fragment) -> vec4f { return cell_map(vec2i(1, 0)); }"),
        (wall(&format!("Shader{shader}")), "fn shade(in: Fragment) -> vec4f { return sample_map(vec2f(0.9)); }"),
        (
            wall(&format!("Shader{shader}")),
            "fn displace(in: Vertex) -> Vertex { var out = in; out.color = item_map(1); return out; }
            fn shade(in: Fragment) -> vec4f { return in.color; }",
        ),
        (wall(r#"Unlit(texture: (file: "a", offset: (1, 0), wrap: Clamp))"#), ""),
        (format!("sky: Shader{shader}"), "fn shade(in: Pixel) -> vec4f { return item_map(1); }"),
        (format!("passes: [{shader}]"), "fn shade(in: Pixel) -> vec4f { return item_map(1); }"),
    ];
    for (fields, reader) in cases {
        let mut lab = lab(&fields, reader);
        for tick in [50, 20] {
            assert_color(&lab.at(tick).picture(), (80, 60), [encode(f64::from(tick) / 100.0), 255, 0], 1);
        }
    }
}

#[test]
fn samples_mix_neighbouring_cells_where_the_device_can() {
    let fields = r#"passes: [(path: "read.wgsl", textures: {"map": "a"})]"#;
    let reader = "fn shade(in: Pixel) -> vec4f { return sample_map(in.uv); }";
    let mut plain = GPU.clone();
    plain.filters_floats = false;
    for gpu in [&GPU, &plain] {
        let picture = lab(fields, reader).on(gpu).at(1).picture();
        for x in [10, 60, 100, 150] {
            let mixed = (2.0 * (f64::from(x) + 0.5) / 160.0 - 0.5).clamp(0.0, 1.0);
            let expected = encode(if gpu.filters_floats { mixed } else { mixed.round() });
            assert!(color_at(&picture, x, 60)[1].abs_diff(expected) <= 2, "{x}: {:?}", color_at(&picture, x, 60));
        }
    }
}

#[test]
fn a_script_gives_a_material_a_buffer() {
    let mut lab = Lab::new(
        &format!(r#"{FLAT_CAMERA}, {BUFFERS}, nodes: [({WALL}, material: Unlit(), script: "a.rhai")]"#),
        &[("a.wgsl", RISING), ("a.rhai", r#"fn tick(t) { if t > 0.5 { node.material.texture = "a"; } }"#)],
    );
    assert_color(&lab.at(20).picture(), (150, 60), [255; 3], 1);
    assert_color(&lab.at(40).picture(), (150, 60), [encode(0.4), 255, 0], 1);
}

#[test]
fn a_vertex_has_its_number_in_the_mesh() {
    let shader = "fn displace(in: Vertex) -> Vertex {
            var out = in;
            out.color = vec4f(f32(in.index == 0), f32(in.index == 1), f32(in.index == 2), 1);
            return out;
        }
        fn shade(in: Fragment) -> vec4f { return step(vec4f(0.5), in.color); }";
    let mesh = "Mesh(positions: [(-1, -1, 0), (1, -1, 0), (0, 1, 0)], indices: [0, 1, 2])";
    let picture = lab(&format!(r#"nodes: [(shape: {mesh}, material: Shader(path: "read.wgsl"))]"#), shader).picture();
    for (place, color) in [((35, 112), [255, 0, 0]), ((125, 112), [0, 255, 0]), ((80, 15), [0, 0, 255])] {
        assert_color(&picture, place, color, 1);
    }
}
