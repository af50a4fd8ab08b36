//! A film at any rate, a shard, a still, tiles and motion blur all show the same cells.

use super::{CHAOS, COUNTER, Lab};
use crate::rendering::{FLAT_CAMERA, assert_color, encode};
use crate::support::{Project, greatest_difference};

const SHOW: &str = "fn shade(in: Pixel) -> vec4f { return cell_map(vec2i(in.pixel) / 4); }";
const FIELDS: &str = r#"
    buffers: {"a": (path: "a.wgsl", size: (8, 6), steps: 2, uniforms: {"rate": 0})},
    keys: {"buffers.a.uniforms.rate": [(at: 0, value: 3.8), (at: 2, value: 4)]},
    sky: Shader(path: "show.wgsl", textures: {"map": "a"}),
"#;

fn project() -> Project {
    Project::new(&[("scene.ron", &format!("Scene({FIELDS})")), ("a.wgsl", CHAOS), ("show.wgsl", SHOW)])
}

fn render(project: &Project, arguments: &str) {
    let arguments = format!("render scene.ron --size 32x24 --samples 1 {arguments}");
    project.run(&Vec::from_iter(arguments.split(' '))).succeeded();
}

#[test]
fn films_at_any_rate_shards_and_stills_agree_with_playing() {
    let project = project();
    render(&project, "-o slow/%02d.png --fps 7 --duration 1.2");
    render(&project, "-o fast/%02d.png --fps 90 --duration 1.1");
    render(&project, "-o shard/%02d.png --fps 24 --duration 2 --frames 23..25");
    render(&project, "-o still.png --time 1");
    let still = project.picture("still.png");
    for name in ["slow/07.png", "fast/90.png", "fast/91.png", "shard/24.png"] {
        assert!(project.picture(name) == still, "{name}");
    }
    assert!(project.picture("fast/92.png") != still);

    let mut lab = Lab::new(FIELDS, &[("a.wgsl", CHAOS), ("show.wgsl", SHOW)]);
    for time in [0.013, 0.4, 0.41, 0.97, 1.0] {
        lab.player.play_to(time);
        lab.cells("a");
    }
    for (index, cell) in (0..).zip(lab.cells("a")) {
        let color = cell.truncate().to_array().map(|light| encode(light.into()));
        assert_color(&still, (index % 8 * 4 + 1, index / 8 * 4 + 1), color, 1);
    }
}

#[test]
fn tiles_show_the_same_cells_and_run_no_tick_twice() {
    let mut lab = Lab::new(FIELDS, &[("a.wgsl", CHAOS), ("show.wgsl", SHOW)]);
    lab.offscreen.max_texture_side = 64;
    let tiled = lab.at(70).picture();
    assert_eq!(lab.ticks_run(), 71);
    lab.offscreen.max_texture_side = 1024;
    assert!(greatest_difference(&tiled, &lab.picture()) <= 1);
}

#[test]
fn motion_blur_averages_the_ticks_within_the_shutter() {
    // White in one tick of every four.
    let show = "fn shade(in: Pixel) -> vec4f { return vec4f(vec3f(f32(item_map(0).x % 4 == 1)), 1); }";
    let scene = format!(
        r#"Scene({FLAT_CAMERA}, buffers: {{"a": (path: "a.wgsl", size: (1, 1))}},
            sky: Shader(path: "show.wgsl", textures: {{"map": "a"}}))"#
    );
    let project = Project::new(&[("scene.ron", &scene), ("a.wgsl", COUNTER), ("show.wgsl", show)]);
    render(&project, "-o %d.png --fps 15 --duration 0.3 --motion-blur 8 --shutter 1");
    for name in ["2.png", "3.png"] {
        assert_color(&project.picture(name), (16, 12), [encode(0.25); 3], 2);
    }
}

#[test]
fn a_still_is_right_after_more_writes_than_the_tape_keeps() {
    // 16 MiB in each tick.
    let scene = r#"Scene(
        buffers: {"given": (size: (1024, 1024)), "a": (path: "a.wgsl", size: (1, 1), textures: {"given": "given"})},
        sky: Shader(path: "show.wgsl", textures: {"map": "a"}), scripts: ["a.rhai"],
    )"#;
    let project = Project::new(&[
        ("scene.ron", scene),
        ("a.rhai", r#"fn tick(t) { scene.write_buffer("given", round(60 * t)); }"#),
        ("a.wgsl", "fn advance(in: Cell) -> vec4f { return in.value + item_given(0); }"),
        ("show.wgsl", "fn shade(in: Pixel) -> vec4f { return vec4f(0, f32(item_map(0).x == 18 * 19 / 2), 0, 1); }"),
    ]);
    render(&project, "-o still.png --time 0.3");
    assert_color(&project.picture("still.png"), (16, 12), [0, 255, 0], 1);
}

#[test]
fn a_gltf_export_says_that_it_lacks_the_buffers() {
    let scene = r#"Scene(buffers: {"a": (path: "a.wgsl")}, nodes: [(shape: Box(), material: Unlit(texture: "a"))])"#;
    let project = Project::new(&[("scene.ron", scene), ("a.wgsl", COUNTER)]);
    let warnings = project.run(&["export", "scene.ron", "-o", "a.glb"]).succeeded().stderr;
    assert!(warnings.contains("the scene's `buffers`"), "{warnings}");
}

#[cfg(target_os = "linux")]
#[test]
fn a_film_is_the_same_bytes_after_a_lost_device() {
    use crate::support::{FakeGpu, run};

    let (gpu, project) = (FakeGpu::new(), project());
    let film = || {
        let arguments = "render scene.ron --size 32x24 --time 1 --duration 0.5 --fps 12 -o a.apng".split(' ');
        run(gpu.drive(&mut project.command(&Vec::from_iter(arguments)))).succeeded();
        std::fs::read(project.path("a.apng")).unwrap()
    };
    let whole = film();
    for (place, call) in [("wait", 2), ("submit", 3), ("submit", 12), ("buffer", 40)] {
        gpu.lose(place, call, 1);
        assert!(film() == whole, "{place} {call}");
    }
    assert_eq!(gpu.count("lost"), 4);
}
