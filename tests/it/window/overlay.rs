//! The overlay and the picture's fixed shape, in the window.

use glam::{IVec2, ivec2};

use super::{BACKGROUND, CORNER, LIME, PICTURE, RED, SIZE, Window, scene};
use crate::support::Project;

/// Of the box around what is selected.
const SELECTED: [u8; 3] = [255, 160, 39];

fn at(x: i32, y: i32) -> IVec2 {
    CORNER + PICTURE * ivec2(x, y) / 100
}

#[test]
fn a_node_of_the_overlay_is_clicked_dragged_and_turned_and_orbiting_leaves_it() {
    let original = scene(
        r#"nodes: [(shape: Box(), material: Unlit(color: "lime"), position: (2, -2, 0))],
    overlay: [(name: "panel", shape: Rectangle(size: (0.4, 0.4), color: "red"), position: (0.3, 0.3, 0))],"#,
    );
    let window = Window::open(Project::with_scene(&original), &[]);
    window.wait_for_thing(RED, at(30, 30));
    let ball = window.extent_of(LIME);
    window.drag(1, at(20, 40), at(26, 40));
    crate::support::eventually(|| (window.extent_of(LIME) != ball).then_some(()).ok_or("an orbit".to_owned()));
    window.wait_for_thing(RED, at(30, 30));

    window.click(at(20, 40));
    window.wait_for_thing(SELECTED, at(30, 30));
    window.drag(1, at(20, 40), at(40, 60));
    window.wait_for_thing(RED, at(50, 50));
    let moved = original.replace("(0.3, 0.3, 0)", "(0.5, 0.5, 0)");
    window.save_expecting("scene.ron", &moved);

    window.key("2");
    window.drag(1, at(50, 50) + ivec2(84, 0), at(50, 50) - ivec2(0, 84));
    window.wait_for_size(RED, ivec2(200, 320));
    window.key("ctrl+z ctrl+z");
    window.save_expecting("scene.ron", &original);
}

#[test]
fn a_drag_changes_the_key_of_the_moment() {
    let original = scene(
        r#"overlay: [(shape: Circle(radius: 0.2, color: "red"), keys: {"position": [
        (at: 0, value: (0.3, 0.3, 0)),
        (at: 9, value: (0.8, 0.3, 0)),
    ]})],"#,
    );
    let window = Window::open(Project::with_scene(&original), &["--paused"]);
    window.click(at(25, 40));
    window.wait_for_thing(SELECTED, at(30, 30));
    window.drag(1, at(25, 40), at(25, 60));
    window.wait_for_thing(RED, at(30, 50));
    window.drag(1, at(80, 30), at(70, 70));
    window.save_expecting(
        "scene.ron",
        &original.replace("(0.3, 0.3, 0)", "(0.3, 0.5, 0)").replace("0.8, 0.3", "0.7, 0.7"),
    );
}

#[test]
fn a_window_of_another_shape_gets_black_bars_and_the_pointer_allows_for_them() {
    let fields = r#"aspect: (1, 1), scripts: ["main.rhai"],
    overlay: [(name: "button", shape: Circle(radius: 0.1, color: "red"), position: (0.2, 0.8, 0))],"#;
    let script = r#"fn tick(t) { if input.hovered != () { input.hovered.color = "lime"; } }"#;
    let window = Window::open(Project::new(&[("scene.ron", &scene(fields)), ("main.rhai", script)]), &["--no-ui"]);
    let corner = window.wait_for_picture(IVec2::splat(SIZE.y));
    assert_eq!(corner, ivec2((SIZE.x - SIZE.y) / 2, 0));
    window.wait_for(corner + ivec2(-1, 9), [0; 3]);
    window.wait_for(corner + ivec2(0, 9), BACKGROUND);
    let button = corner + ivec2(2, 8) * SIZE.y / 10;
    window.wait_for_thing(RED, button);
    window.does(&format!("mousemove {} {}", button.x + 60, button.y));
    window.wait_for_thing(LIME, button);
}
