//! The timeline, presenting, and scripts' input.

use glam::{IVec2, ivec2};

use super::{CARD, LIME, RED, WARNING, Window, bare_pixel, pixel, scene};
use crate::support::{Project, eventually, pause};

/// Where the timeline's track starts and ends.
const TRACK: [IVec2; 2] = [ivec2(213, 695), ivec2(1017, 695)];
const FUTURE: [u8; 3] = [0x3d, 0xe0, 0xd0];

/// A cube that remembers where it is, and moves a unit a second from x = -6.
fn runner(fields: &str) -> Project {
    let nodes = r#"nodes: [(name: "cube", shape: Box(), material: Unlit(color: "red"))], scripts: ["run.rhai"],"#;
    let script = r#"let x = -6.0; fn tick(t, dt) { x += 1.0 * dt; scene["cube"].position.x = x; }"#;
    Project::new(&[("scene.ron", &scene(&format!("{fields} {nodes}"))), ("run.rhai", script)])
}

fn on_track(share: f32) -> IVec2 {
    TRACK[0].as_vec2().lerp(TRACK[1].as_vec2(), share).round().as_ivec2()
}

#[test]
fn scrubbing_and_stepping_reach_each_moment_and_a_paused_save_recomputes_it() {
    let window = Window::open(runner("duration: 8,"), &["--paused"]);
    window.wait_for_thing(RED, pixel(-6.0, 0.0));
    window.drag(1, on_track(0.0), on_track(0.75));
    window.wait_for_thing(RED, pixel(0.0, 0.0));
    window.drag(1, on_track(0.75), on_track(0.25));
    window.wait_for_thing(RED, pixel(-4.0, 0.0));

    // At 30 units a second, a tick is half a unit.
    window.project.edit("run.rhai", "-6.0", "-61.0");
    window.project.edit("run.rhai", "1.0 * dt", "30.0 * dt");
    window.wait_for_thing(RED, pixel(-1.0, 0.0));
    window.key("Right Right Right Left");
    window.wait_for_thing(RED, pixel(0.0, 0.0));
}

#[test]
fn a_long_replay_shows_its_progress_leaves_the_mouse_working_and_gives_way() {
    let project = runner("duration: 1000000,");
    project.edit("run.rhai", "x += ", "for i in 0..1000 { x += 0.0 * i; } x += ");
    let window = Window::open(project, &["--paused"]);
    window.click(on_track(1.0));
    window.wait_until_shown(WARNING, true);
    window.drag(3, pixel(0.0, 0.0), pixel(1.0, 1.0));
    window.wait_for_thing(RED, pixel(-5.0, 1.0));
    window.key("r");
    window.wait_until_shown(WARNING, false);
}

#[test]
fn a_talk_stops_at_each_marker() {
    let window = Window::open(runner(r#"markers: {"one": 0.5, "two": 2}, duration: 4,"#), &["--paused"]);
    window.key("F11 plus plus plus");
    window.wait_until_shown(CARD, false);
    for (key, seconds) in [("Return", 0.5), ("Next", 2.0), ("Return", 4.0), ("Prior", 2.0), ("r", 0.0)] {
        window.key(key);
        window.wait_for_thing(RED, bare_pixel(seconds - 6.0, 0.0));
        // Had it not stopped there, it would have gone by.
        pause(100);
        window.wait_for_thing(RED, bare_pixel(seconds - 6.0, 0.0));
    }
    window.key("Escape");
    window.wait_until_shown(CARD, true);
}

#[test]
fn playing_stays_inside_the_loop() {
    let window = Window::open(runner("duration: 8,"), &["--paused", "--time", "2"]);
    window.does("keydown shift");
    window.drag(1, on_track(0.25), on_track(0.3125));
    window.does("keyup shift key space");
    let (mut last, mut laps) = (0, 0);
    eventually(|| {
        let left = window.extent_of(RED).ok_or("the cube")?.0.x;
        assert!((pixel(-4.5, 0.0).x - 2..=pixel(-4.0, 0.0).x + 2).contains(&left), "the cube is at {left}");
        laps += u32::from(left < std::mem::replace(&mut last, left));
        (laps >= 2).then_some(()).ok_or("two laps".to_owned())
    });
}

#[test]
fn the_selected_nodes_future_follows_an_edit_while_paused() {
    let window = Window::open(runner(""), &["--paused"]);
    window.click(pixel(-6.0, 0.3));
    // The X arrow would cover the path.
    window.key("2");
    let reaches = |x: f32| {
        eventually(|| match window.extent_of(FUTURE) {
            Some((_, max)) if (max.x - pixel(x, 0.0).x).abs() <= 4 => Ok(()),
            extent => Err(format!("a path to x = {x}, where it covers {extent:?}")),
        })
    };
    reaches(-4.0);
    window.project.edit("run.rhai", "1.0 * dt", "3.0 * dt");
    reaches(0.0);
}

#[test]
fn scripts_get_the_keys_that_they_ask_for_and_a_seek_repeats_them() {
    let project = runner("");
    let script = r#"let taps = 0;
        fn tick(t, dt) {
            if input.pressed("space") { taps += 1; }
            scene["cube"].position.x = taps - 4;
            if t > 0.1 { scene["cube"].color = "lime"; }
        }"#;
    project.write("run.rhai", script);
    let window = Window::open(project, &[]);
    window.wait_for_thing(LIME, pixel(-4.0, 0.0));
    for taps in 1..=3 {
        window.does("key --delay 0 space");
        window.wait_for_thing(LIME, pixel(taps as f32 - 4.0, 0.0));
    }
    window.key("ctrl+space");
    window.project.edit("run.rhai", "taps - 4", "taps - 3");
    window.wait_for_thing(LIME, pixel(0.0, 0.0));
    window.click(on_track(0.0));
    window.wait_for_thing(RED, pixel(-3.0, 0.0));
    window.click(on_track(1.0));
    window.wait_for_thing(LIME, pixel(0.0, 0.0));
}

#[test]
fn scripts_see_the_pointer_where_it_is_in_the_picture() {
    let project = runner("");
    project.write(
        "run.rhai",
        r#"fn tick(t, dt) { let at = input.pointer ?? vec3(0, 0, 0); scene["cube"].position = vec3(8 * at.x, 5 * at.y, 0); }"#,
    );
    let window = Window::open(project, &[]);
    let at = pixel(3.0, -2.0);
    window.does(&format!("mousemove {} {}", at.x, at.y));
    window.wait_for_thing(RED, at);
}
