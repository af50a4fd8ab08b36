//! What `start` and `advance` are given, and what comes of it.

use std::f64::consts::TAU;

use glam::{Vec4, vec4};
use image::RgbaImage;
use pinwheel::{Gpu, Offscreen, Options, Player, Quality, Sources};

use super::{ADDER, COUNTER, Lab, assert_near};
use crate::support::{Project, repository};

#[test]
fn a_cell_knows_its_place() {
    let shader = "fn start(in: Cell) -> vec4f {
        return vec4f(f32(in.at.x + 100 * in.at.y), f32(in.index) + f32(in.size.x * in.size.y) / 64, in.uv);
    }";
    let mut lab = Lab::of_shader("size: (4, 2)", shader);
    let expected = Vec::from_iter((0..8u8).map(|index| {
        let (x, y) = (f32::from(index % 4), f32::from(index / 4));
        vec4(x + 100.0 * y, f32::from(index) + 0.125, (x + 0.5) / 4.0, (y + 0.5) / 2.0)
    }));
    assert_eq!(lab.cells("a"), expected);
    // With no `advance`, it stays as it is, and takes no time to.
    assert_eq!(lab.at(100_000).cells("a"), expected);
    assert!(lab.ticks_run() <= 2, "{}", lab.ticks_run());
}

#[test]
fn each_later_tick_runs_its_steps() {
    let shader = "fn advance(in: Cell) -> vec4f {
        return vec4f(in.value.xyz + vec3f(1, f32(in.step), in.dt), frame.time);
    }";
    let mut lab = Lab::of_shader("size: (1, 1), steps: 5", shader);
    assert_eq!(lab.cells("a"), [Vec4::ZERO]);
    let cell = lab.at(30).cells("a")[0];
    assert_eq!((cell.x, cell.y, cell.w), (150.0, 30.0 * (1.0 + 2.0 + 3.0 + 4.0), 0.5));
    assert_near(cell.z, 0.5, 1e-5);
    assert_eq!(Lab::of_shader("size: (1, 1), steps: 0", COUNTER).at(30).first(), 0.0);
    assert_eq!(Lab::of_shader("size: (1, 1), steps: 1000", COUNTER).at(2).first(), 2000.0);
}

#[test]
fn cells_keep_all_32_bits_of_any_sign_and_size() {
    let shader = "fn start(in: Cell) -> vec4f { return vec4f(16777215.0, -1e30, 1e-30, -0.1); }
        fn advance(in: Cell) -> vec4f { return in.value; }";
    assert_eq!(Lab::of_shader("size: (1, 1)", shader).at(3).cells("a"), [vec4(16_777_215.0, -1e30, 1e-30, -0.1)]);
}

#[test]
fn a_wave_of_heat_decays_as_the_heat_equation_says() {
    let shader = "fn start(in: Cell) -> vec4f { return vec4f(sin(2 * PI * in.uv.x) * cos(4 * PI * in.uv.y)); }
        fn advance(in: Cell) -> vec4f {
            let around = cell_own(in.at + vec2i(1, 0)) + cell_own(in.at - vec2i(1, 0))
                + cell_own(in.at + vec2i(0, 1)) + cell_own(in.at - vec2i(0, 1));
            return in.value + 0.1 * (around - 4 * in.value);
        }";
    let mut lab = Lab::of_shader("size: (24, 20), steps: 2", shader);
    let (start, end) = (lab.cells("a"), lab.at(10).cells("a"));
    // The wave is an eigenvector of a step.
    let factor = 1.0 + 0.1 * (2.0 * (TAU / 24.0).cos() + 2.0 * (2.0 * TAU / 20.0).cos() - 4.0);
    assert!(start.iter().any(|cell| cell.x > 0.9));
    for (start, end) in start.iter().zip(end) {
        assert_near(end.x, f64::from(start.x) * factor.powi(20), 1e-4);
    }
}

#[test]
fn a_glider_crosses_the_edges_and_comes_home() {
    let shader = "fn start(in: Cell) -> vec4f {
            let i = in.index;
            return vec4f(f32(i == 1 || i == 9 || i == 14 || i == 15 || i == 16));
        }
        fn advance(in: Cell) -> vec4f {
            var count = 0.0;
            for (var i = 0; i < 9; i++) { count += cell_own(in.at + vec2i(i % 3, i / 3) - 1).x; }
            return vec4f(f32(count == 3 || (count == 4 && in.value.x == 1)));
        }";
    let mut lab = Lab::of_shader("size: (7, 7)", shader);
    for moved in [0, 1, 5, 7] {
        let cells = lab.at(4 * moved).cells("a");
        let mut glider = [(1, 0), (2, 1), (0, 2), (1, 2), (2, 2)].map(|(x, y)| (x + moved) % 7 + (y + moved) % 7 * 7);
        glider.sort_unstable();
        assert_eq!(Vec::from_iter((0..49).filter(|&index| cells[index as usize].x == 1.0)), glider);
    }
}

#[test]
fn beyond_the_edges_cells_repeat_mirror_or_stay() {
    let shader = "fn start(in: Cell) -> vec4f { return vec4f(f32(in.index)); }
        fn advance(in: Cell) -> vec4f {
            let far = 7 * in.at.x - 70;
            return vec4f(cell_own(vec2i(far, 0)).x, cell_own(vec2i(0, far)).x, item_own(9 * in.index).x, 0);
        }";
    let mirror = |at: i32, size: i32| at.rem_euclid(2 * size).min(2 * size - 1 - at.rem_euclid(2 * size));
    type Wrap = fn(i32, i32) -> i32;
    let wraps: [(&str, Wrap); 3] =
        [("Repeat", i32::rem_euclid), ("Mirror", mirror), ("Clamp", |at, size| at.clamp(0, size - 1))];
    for (name, wrap) in wraps {
        let cells = Lab::of_shader(&format!("size: (23, 3), wrap: {name}"), shader).at(1).cells("a");
        for (x, cell) in (0..23).zip(cells) {
            let expected = [wrap(7 * x - 70, 23), 23 * wrap(7 * x - 70, 3), (9 * x).min(68), 0];
            assert_eq!(cell.to_array(), expected.map(|number| number as f32), "{name} {x}");
        }
    }
}

#[test]
fn buffers_advance_in_the_order_written() {
    let mut lab = Lab::new(
        r#"buffers: {
            "z": (path: "copy.wgsl", size: (1, 1), textures: {"other": "m"}),
            "m": (path: "count.wgsl", size: (1, 1), steps: 2),
            "a": (path: "copy.wgsl", size: (1, 1), textures: {"other": "m"}),
        }"#,
        &[("count.wgsl", COUNTER), ("copy.wgsl", "fn advance(in: Cell) -> vec4f { return cell_other(in.at); }")],
    );
    assert_eq!(["z", "m", "a"].map(|name| lab.at(10).cells(name)[0].x), [18.0, 20.0, 20.0]);
}

#[test]
fn a_buffer_reads_itself_by_name_and_a_picture_too() {
    let project = Project::new(&[
        (
            "scene.ron",
            r#"Scene(buffers: {"a": (path: "a.wgsl", size: (2, 1), steps: 3, textures: {"me": "a", "map": "map.png"})})"#,
        ),
        ("a.wgsl", "fn advance(in: Cell) -> vec4f { return sample_me(in.uv) + cell_map(in.at); }"),
    ]);
    RgbaImage::from_fn(2, 1, |x, _| [255 * x as u8, 255, 0, 255].into()).save(project.path("map.png")).unwrap();
    let mut lab = Lab::open(Sources::default(), &project.path("scene.ron"));
    assert_eq!(lab.at(4).cells("a"), [vec4(0.0, 12.0, 0.0, 12.0), vec4(12.0, 12.0, 0.0, 12.0)]);

    // A saved picture counts as a saved shader does.
    RgbaImage::from_pixel(1, 1, [0, 0, 255, 255].into()).save(project.path("map.png")).unwrap();
    lab.player.reload(&[project.path("map.png")]);
    lab.player.replay();
    assert_eq!(lab.cells("a"), [vec4(0.0, 0.0, 12.0, 12.0); 2]);
}

#[test]
fn each_tick_has_the_uniforms_of_its_own_moment() {
    let buffers = r#"buffers: {"a": (path: "a.wgsl", size: (1, 1), uniforms: {"rate": 0})}"#;
    let keys = r#"keys: {"TRACK": [(at: 0, value: 0), (at: 1, value: 60, ease: "linear")]}"#;
    let script = "fn tick(t, dt) { scene.buffers.a.uniforms.rate = VALUE; }";
    let keyed_param = keys.replace("TRACK", "params.rate");
    let cases = [
        (keys.replace("TRACK", "buffers.a.uniforms.rate"), String::new()),
        (r#"scripts: ["a.rhai"]"#.to_owned(), script.replace("VALUE", "60 * t")),
        (
            format!(r#"scripts: ["a.rhai"], params: {{"rate": Number(max: 60)}}, {keyed_param}"#),
            script.replace("VALUE", "params.rate"),
        ),
    ];
    for (fields, script) in cases {
        let mut lab = Lab::new(&format!("{buffers}, {fields}"), &[("a.wgsl", ADDER), ("a.rhai", &script)]);
        // One frame, far from the start, and then an earlier one.
        for tick in [50, 20] {
            assert_near(lab.at(tick).first(), f64::from(tick * (tick + 1) / 2), 1e-2);
        }
    }
}

#[test]
fn each_tick_hears_the_sound_of_its_own_moment() {
    let tune = repository("scenes/features/sound-tune.opus");
    let shader = "fn advance(in: Cell) -> vec4f { return in.value + vec4f(frame.audio_level, material.level, 0, 0); }";
    let mut lab = Lab::new(
        &format!(
            r#"audio: [(file: {tune:?})], scripts: ["a.rhai"],
            buffers: {{"a": (path: "a.wgsl", size: (1, 1), uniforms: {{"level": 0}})}}"#
        ),
        &[("a.wgsl", shader), ("a.rhai", "fn tick(t) { scene.buffers.a.uniforms.level = scene.audio.level; }")],
    );
    let sums = lab.at(90).cells("a")[0];
    assert!(sums.y > 1.0, "{sums}");
    assert_near(sums.x, sums.y.into(), 1e-3);
}

#[test]
fn a_script_changes_the_steps_and_a_new_size_starts_again() {
    let script = "fn tick(t) {
        if t > 0.09 { scene.buffers.a.steps = 10; }
        if t > 0.49 { scene.buffers.a.size = [2, 1]; }
    }";
    let fields = r#"buffers: {"a": (path: "a.wgsl", size: (1, 1))}, scripts: ["a.rhai"]"#;
    let mut lab = Lab::new(fields, &[("a.wgsl", COUNTER), ("a.rhai", script)]);
    assert_eq!(lab.at(8).first(), 5.0 + 3.0 * 10.0);
    assert_eq!(lab.at(32).cells("a"), [20.0 * Vec4::X; 2]);
}

#[test]
fn a_script_cannot_take_a_buffer_past_the_limits() {
    let script = "fn tick(t) { if t > 0.04 { scene.buffers.a.steps = 1000; scene.buffers.a.size = [4096, 4096]; } }";
    let fields = r#"buffers: {"a": (path: "a.wgsl", size: (1, 1))}, scripts: ["a.rhai"]"#;
    let mut lab = Lab::new(fields, &[("a.wgsl", COUNTER), ("a.rhai", script)]);
    assert_eq!(lab.at(8).cells_despite_problems("a"), [8.0 * Vec4::X]);
    assert!(lab.problems().contains("the limit is 268435456"), "{}", lab.problems());
}

#[test]
fn a_loop_that_never_ends_is_cut_short() {
    let shader = "fn advance(in: Cell) -> vec4f {
        var x = 0.0;
        while x < 1.0 { x += material.rate; }
        return vec4f(x);
    }";
    let mut lab = Lab::of_shader(r#"size: (2, 2), uniforms: {"rate": 0}"#, shader);
    assert_eq!(lab.at(1).cells("a"), [vec4(1.0, 0.0, 1.0, 1.0); 4]);
}

#[test]
fn curl_noise_has_no_sources_or_sinks() {
    let shader = r#"#include "noise.wgsl"
        fn start(in: Cell) -> vec4f {
            let p = 8 * random3(vec3f(vec2f(in.at), 0)) - 4;
            let e = vec2f(1.0 / 256, 0);
            let slopes = vec3f(
                curl(p + e.xyy).x - curl(p - e.xyy).x, curl(p + e.yxy).y - curl(p - e.yxy).y, curl(p + e.yyx).z - curl(p - e.yyx).z,
            ) * 128;
            return vec4f(slopes, length(curl(p)));
        }"#;
    let cells = Lab::of_shader("size: (32, 32)", shader).cells("a");
    let mean = |of: fn(&Vec4) -> f32| cells.iter().map(of).sum::<f32>() / 1024.0;
    assert!(mean(|cell| cell.x.abs()) > 0.3, "the flow hardly changes");
    assert_near(mean(|cell| cell.truncate().element_sum().abs()), 0.0, 2e-3);
    assert_near(mean(|cell| cell.w), 1.0, 0.3);
}

#[test]
fn a_program_reads_cells_through_the_public_names() {
    let mut sources = Sources::default();
    sources.overlay("scene.ron", r#"Scene(buffers: {"count": (path: "a.wgsl", size: (3, 2))})"#);
    sources.overlay("a.wgsl", "fn advance(in: Cell) -> vec4f { return in.value + vec4f(vec2f(in.at), 0, 1); }");
    let mut player = Player::open(sources, "scene.ron".as_ref(), &Options::default());
    let mut canvas = Offscreen::new(&Gpu::headless().unwrap(), Quality::default());
    // Frames are whole in themselves, so they can be drawn in any order.
    let [early, late] = [0.5, 1.0].map(|time| (player.seek(time), player.frame()).1);
    drop(player);
    assert_eq!(canvas.buffer(&late, "count").unwrap()[(2, 1)].0, [120.0, 60.0, 0.0, 60.0]);
    assert_eq!(canvas.buffer(&early, "count").unwrap()[(1, 0)].0, [30.0, 0.0, 0.0, 30.0]);
    assert!(canvas.buffer(&late, "cuont").unwrap_err().to_string().contains("did you mean `count`?"));
}
