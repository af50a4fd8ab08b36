//! Colliders, a body's path, and moving its start while paused.

use glam::ivec2;

use super::{RED, Window, pixel, scene};
use crate::support::{Project, Rgb, color_at, eventually, is_near};

/// Of a path that is still to come, and of a collider that physics moves.
const FUTURE: Rgb = [0x3d, 0xe0, 0xd0];

impl Window {
    /// Waits for a line of `FUTURE` to pass, or not to pass, by a point of the scene.
    #[track_caller]
    fn wait_for_line(&self, (x, y): (f32, f32), is_there: bool) {
        eventually(|| {
            let screen = self.display.screenshot();
            let mut around = (-3..=3).flat_map(|down| (-3..=3).map(move |across| pixel(x, y) + ivec2(across, down)));
            let is_line = around.any(|at| is_near(color_at(&screen, at.x as u32, at.y as u32), FUTURE, 24));
            (is_line == is_there).then_some(()).ok_or(format!("a line at {x}, {y} to be {is_there}"))
        });
    }
}

#[test]
fn a_paused_body_shows_its_path_and_its_handle_moves_its_start() {
    let text = scene(
        r#"gravity: (0, -2, 0), nodes: [
        (shape: Box(), position: (-5, 4, 0), material: Unlit(color: "red"), body: Dynamic(velocity: (3, 0, 0))),
    ],"#,
    );
    let window = Window::open(Project::with_scene(&text), &["--paused", "--time", "1"]);
    window.wait_for_thing(RED, pixel(-2.0, 3.0));
    window.click(pixel(-2.3, 2.7));
    window.wait_for_line((1.0, 0.0), true);
    window.drag(1, pixel(-2.0, 3.0), pixel(-1.0, 2.0));
    window.wait_for_line((2.0, -1.0), true);
    window.save_expecting("scene.ron", &text.replace("(-5, 4, 0)", "(-4, 3, 0)"));
}

#[test]
fn colliders_are_drawn_on_request_even_if_hidden() {
    let text = scene("nodes: [(shape: Box(size: (4, 2, 2)), visible: false, body: Dynamic())],");
    let window = Window::open(Project::with_scene(&text), &["--paused"]);
    for is_shown in [true, false] {
        window.key("shift+b");
        window.wait_for_line((2.0, 0.0), is_shown);
        window.wait_for_line((0.0, -1.0), is_shown);
    }
}
