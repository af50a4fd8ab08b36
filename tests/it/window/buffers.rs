//! Buffers in the window: saves, a long replay, a lost device and the inspector.

use glam::ivec2;

use super::{LIME, RED, SIDE_LEFT, SIZE, WARNING, Window, pixel, scene};
use crate::support::{Display, FakeGpu, Project, color_at, eventually, wait_until};

/// A red dot that a buffer moves a unit a second from x = -6.
fn runner(buffer: &str) -> Project {
    let fields = format!(
        r#"duration: 600, buffers: {{"place": (path: "move.wgsl", {buffer})}}, nodes: [(
            shape: Points(count: 1, size: 1, color: "red"), material: Shader(path: "show.wgsl", textures: {{"at": "place"}}),
        )],"#
    );
    let moves = "fn start(in: Cell) -> vec4f { return vec4f(-6, 0, 0, 0); }
        fn advance(in: Cell) -> vec4f { return in.value + vec4f(1.0 * in.dt, 0, 0, 0); }";
    let show = "fn displace(in: Vertex) -> Vertex { var out = in; out.position = item_at(0).xyz; return out; }";
    Project::new(&[("scene.ron", &scene(&fields)), ("move.wgsl", moves), ("show.wgsl", show)])
}

#[test]
fn a_paused_save_replays_and_a_playing_save_keeps_the_cells() {
    let window = Window::open(runner("size: (1, 1)"), &["--paused", "--time", "4"]);
    window.wait_for_thing(RED, pixel(-2.0, 0.0));
    window.project.edit("move.wgsl", "1.0 * in.dt", "2.0 * in.dt");
    window.wait_for_thing(RED, pixel(2.0, 0.0));
    // It stops at x = 3, and only cells that are kept stay there when the shader no longer moves them along.
    window.project.edit(
        "move.wgsl",
        "in.value + vec4f(2.0 * in.dt, 0, 0, 0)",
        "min(in.value + vec4f(2.0 * in.dt, 0, 0, 0), vec4f(3))",
    );
    window.key("space");
    window.wait_for_thing(RED, pixel(3.0, 0.0));
    window.project.write("move.wgsl", "fn advance(in: Cell) -> vec4f { return vec4f(in.value.x, 2, 0, 0); }");
    window.wait_for_thing(RED, pixel(3.0, 2.0));
}

#[test]
fn the_window_answers_during_a_replay_that_would_take_hours() {
    let window = Window::open(runner("size: (512, 512), steps: 1000"), &["--paused"]);
    window.wait_for_thing(RED, pixel(-6.0, 0.0));
    window.click(ivec2(1000, 695));
    window.wait_until_shown(WARNING, true);
    window.key("Home");
    window.project.edit("scene.ron", "\"red\"", "\"lime\"");
    window.wait_for_thing(LIME, pixel(-6.0, 0.0));
}

/// Paused at 4 seconds.
fn runner_on(gpu: &FakeGpu, buffer: &str) -> Window {
    let (project, display) = (runner(buffer), Display::start(SIZE.x as u32, SIZE.y as u32));
    let size = format!("{}x{}", SIZE.x, SIZE.y);
    let mut command = project.command(&["scene.ron", "--samples", "1", "--size", &size, "--paused", "--time", "4"]);
    Window::of(display.start_program(gpu.drive(&mut command)), display, project)
}

#[test]
fn a_device_with_no_room_for_checkpoints_does_without() {
    let gpu = FakeGpu::new();
    // Each checkpoint takes 16 MiB.
    gpu.set("memory", 80);
    let window = runner_on(&gpu, "size: (1024, 1024)");
    window.wait_for_thing(RED, pixel(-2.0, 0.0));
    assert_eq!(gpu.count("device"), 2);
}

#[test]
fn a_lost_device_replays() {
    let gpu = FakeGpu::new();
    let window = runner_on(&gpu, "size: (1, 1)");
    window.wait_for_thing(RED, pixel(-2.0, 0.0));
    gpu.lose("submit", 1, 1);
    window.project.edit("scene.ron", "\"red\"", "\"lime\"");
    gpu.wait_for("device", 2);
    window.wait_for_thing(LIME, pixel(-2.0, 0.0));
}

#[test]
fn the_side_panel_shows_a_buffer_and_the_cell_under_the_pointer() {
    let shader = "fn start(in: Cell) -> vec4f { return vec4f(7 - 9 * f32(in.at.x), 100 * f32(in.at.x), 0, 0); }";
    let fields = r#"buffers: {"pair": (path: "a.wgsl", size: (2, 1))},"#;
    let window = Window::open(Project::new(&[("scene.ron", &scene(fields)), ("a.wgsl", shader)]), &["--paused"]);
    // Each number is shown from its least to its most.
    let [left, right] = [RED, LIME].map(|color| {
        eventually(|| {
            let screen = window.display.screenshot();
            let side = (0..SIZE.y).flat_map(|y| (SIDE_LEFT..SIZE.x).map(move |x| ivec2(x, y)));
            side.rev().find(|at| color_at(&screen, at.x as u32, at.y as u32) == color).ok_or(format!("{color:?}"))
        })
    });
    assert!(left.x < right.x && left.y == right.y, "{left} and {right}");
    let numbers_below = || {
        let screen = window.display.screenshot();
        image::imageops::crop_imm(&screen, SIDE_LEFT as u32 + 90, left.y as u32 + 4, 220, 80).to_image()
    };
    for cell in [left, right] {
        let before = numbers_below();
        window.does(&format!("mousemove {} {}", cell.x - 30, cell.y - 60));
        wait_until("the cell's numbers", || numbers_below() != before);
    }
}
