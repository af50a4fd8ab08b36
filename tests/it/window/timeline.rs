//! The open timeline: its gestures, and what they write.

use glam::{IVec2, ivec2};

use super::{RED, Window, bare_pixel, pixel, scene};
use crate::support::{Project, eventually};

/// The heights of the ruler, the rows and the bar at the bottom.
const RULER: i32 = 485;
const MARKERS: i32 = 505;
const SUMMARY: i32 = 527;
const FIRST_TRACK: i32 = 549;
const SECOND_TRACK: i32 = 571;
const FOOTER: i32 = 693;
/// Of the lanes' background.
const WELL: [u8; 3] = [0x10, 0x12, 0x16];

const NODES: &str = r#"duration: 8,
    markers: {"landing": 6},
    nodes: [
        (name: "cube", shape: Box(), material: Unlit(color: "red"), keys: {
            "position.x": [
                (at: 0, value: 0),
                (at: 2, value: 4), // The top.
                (at: 4, value: 2),
            ],
            "scale": [(at: 2, value: 1), (at: 5, value: 1)],
        }),
        (name: "ball", position: (-4, 0, 0), shape: Sphere(), material: Unlit(color: "lime")),
    ],"#;

/// Where a time is, while all 8 seconds show.
fn at(seconds: f32, y: i32) -> IVec2 {
    ivec2(213 + (seconds * 100.5).round() as i32, y)
}

/// The cube is selected, and the timeline open.
fn open() -> Window {
    let window = Window::open(Project::with_scene(&scene(NODES)), &["--paused"]);
    window.click(pixel(0.0, 0.0));
    window.key("a");
    window.wait_for(at(7.5, 650), WELL);
    window
}

/// Saves, expecting the scene with these replacements.
#[track_caller]
fn expect(window: &Window, changes: &[(&str, &str)]) {
    let changed = changes.iter().fold(NODES.to_owned(), |text, (old, new)| text.replace(old, new));
    window.save_expecting("scene.ron", &scene(&changed));
}

#[test]
fn a_dragged_key_lands_on_a_round_time_or_is_tied_to_a_marker_which_then_takes_it_along() {
    let window = open();
    window.drag(1, at(2.0, FIRST_TRACK), at(1.51, FIRST_TRACK));
    expect(&window, &[("at: 2, value: 4", "at: 1.5, value: 4")]);
    window.key("ctrl+z");
    window.drag(1, at(4.0, FIRST_TRACK), at(5.96, FIRST_TRACK));
    expect(&window, &[("at: 4,", "at: \"landing\",")]);

    window.drag(1, at(6.2, MARKERS), at(1.2, MARKERS));
    let [top, last] = ["(at: 2, value: 4), // The top.", "(at: 4, value: 2),"];
    let tied_first = format!("(at: \"landing\", value: 2),\n                {top}");
    expect(&window, &[(&format!("{top}\n                {last}"), &tied_first), ("\": 6", "\": 1")]);
    window.click(at(1.0, RULER));
    window.wait_for_thing(RED, window.pixel(2.0, 0.0));
    window.key("ctrl+z ctrl+z");
    expect(&window, &[]);
}

#[test]
fn boxed_keys_move_together_and_ctrl_turns_snapping_off() {
    let window = open();
    window.drag(1, at(5.5, SECOND_TRACK + 30), at(3.5, FIRST_TRACK - 5));
    let (from, to) = (at(5.0, SECOND_TRACK), at(5.0, SECOND_TRACK) + ivec2(97, 0));
    window.does(&format!("mousemove {} {} mousedown 1 keydown ctrl mousemove {} {}", from.x, from.y, to.x, to.y));
    window.does("mouseup 1 keyup ctrl");
    expect(&window, &[("at: 4,", "at: 4.965,"), ("at: 5,", "at: 5.965,")]);
}

#[test]
fn keys_are_deleted_and_pasted_onto_another_node_at_the_playhead() {
    let window = open();
    window.click(at(2.0, SUMMARY));
    // The second press must not go on to the node.
    window.key("ctrl+c Delete Delete Up");
    window.click(window.pixel(-4.0, 0.0));
    window.key("ctrl+v");
    window.key("ctrl+s");
    eventually(|| {
        let text = window.project.read("scene.ron");
        let (cube, ball) = text.split_once("ball").unwrap_or_default();
        let is_moved = ["[(at: 4, value: 4)]", "[(at: 4, value: 1)]"].iter().all(|track| ball.contains(track));
        (is_moved && cube.contains("at: 0,") && !cube.contains("at: 2,")).then_some(()).ok_or(text.clone())
    });
}

#[test]
fn a_keys_time_value_and_ease_and_a_tracks_loop_are_set_from_their_controls() {
    let window = open();
    window.click(at(4.0, FIRST_TRACK));
    window.fill(ivec2(250, FOOTER), "3.25");
    window.fill(ivec2(393, FOOTER), "-12");
    window.click(ivec2(535, FOOTER));
    window.wait_for(ivec2(488, 397), [0x27, 0x4a, 0x73]);
    window.click(ivec2(598, 397));
    window.click(ivec2(1091, SECOND_TRACK));
    let scale = "[(at: 2, value: 1), (at: 5, value: 1)]";
    let key = ("(at: 4, value: 2)", "(at: 3.25, value: -12, ease: \"linear\")");
    expect(&window, &[key, (scale, &format!("(keys: {scale}, looped: true)"))]);
    window.key("ctrl+z ctrl+z ctrl+z ctrl+z");
    expect(&window, &[]);
}

#[test]
fn a_menu_takes_the_keyboard_for_just_as_long_as_it_is_open_however_slow_the_frames() {
    let window = open();
    let behind_a_slow_frame = |click: IVec2, keys: &str| {
        window.player.signal("STOP");
        window.click(click);
        window.key(keys);
        window.player.signal("CONT");
    };
    window.click(at(4.0, FIRST_TRACK));
    behind_a_slow_frame(ivec2(535, FOOTER), "Delete");
    window.wait_for(ivec2(488, 397), [0x27, 0x4a, 0x73]);
    behind_a_slow_frame(ivec2(598, 397), "Delete");
    expect(&window, &[("                (at: 4, value: 2),\n", "")]);
    window.key("ctrl+z");
    expect(&window, &[("value: 2)", "value: 2, ease: \"linear\")")]);
}

#[test]
fn a_key_on_a_curve_is_dragged_in_time_and_value() {
    let window = open();
    window.key("g");
    // The values from 0 to 4 lie between the heights 668 and 526.
    window.drag(1, at(4.0, 597), at(3.0, 633));
    expect(&window, &[("(at: 4, value: 2)", "(at: 3, value: 1)")]);
}

#[test]
fn the_wheel_zooms_about_the_pointer_and_a_right_drag_pans() {
    let window = open();
    let pointer = at(4.0, 650);
    window.does(&format!("mousemove {} {} click --repeat 4 --delay 1 4", pointer.x, pointer.y));
    window.drag(3, pointer, pointer - ivec2(200, 0));
    // The key at 4 s has gone along with the pointer.
    window.click(ivec2(pointer.x - 200, FIRST_TRACK));
    window.key("Delete z");
    window.click(at(5.0, SECOND_TRACK));
    window.key("Delete");
    expect(&window, &[("                (at: 4, value: 2),\n", ""), (", (at: 5, value: 1)", "")]);
}

#[test]
fn a_still_scene_gets_its_first_key_its_duration_and_a_named_marker() {
    let cube = r#"nodes: [(shape: Box(), material: Unlit(color: "red"))],"#;
    let window = Window::open(Project::with_scene(&scene(cube)), &["--paused", "--no-ui"]);
    window.wait_for_thing(RED, bare_pixel(0.0, 0.0));
    window.key("a");
    window.wait_for(at(7.5, 650), WELL);
    window.click(ivec2(189, SUMMARY));
    window.does("type exposure");
    window.key("Return");
    window.fill(ivec2(1082, FOOTER), "8");
    window.key("shift+m");
    window.fill(ivec2(300, FOOTER), "the start");
    window.key("ctrl+s");
    eventually(|| {
        let text = window.project.read("scene.ron");
        let wanted = [r#"keys: {"exposure": [(at: 0, value: 1)]}"#, "duration: 8", r#"markers: {"the start": 0}"#];
        wanted.iter().all(|part| text.contains(part)).then_some(()).ok_or(text)
    });
}
