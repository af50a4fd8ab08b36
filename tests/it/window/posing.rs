//! Keying from handles, fields and the view, looking through cameras, and the points of a path.

use std::process::Command;

use glam::{IVec2, ivec2};

use super::{LIME, MAGENTA, RED, Window, pixel, scene};
use crate::support::{Project, eventually, run};

const ARROW: [u8; 3] = [0xf2, 0x55, 0x5a];
/// Of keys on a path, and of the button of a field that has a key here.
const KEY: [u8; 3] = [0xff, 0x9f, 0x43];
const ON_ARROW: IVec2 = ivec2(60, 0);
/// The columns of the panel's key buttons, and of the second of three numbers.
const BUTTON_X: i32 = 948;
const SECOND_X: i32 = 1042;
/// For a plain box: the rows of its position and of its material's colour. Parameters start at the last.
const POSITION_Y: i32 = 111;
const COLOR_Y: i32 = 439;
const PARAM_Y: i32 = 87;

fn cube(fields: &str) -> String {
    format!(r#"(name: "cube", shape: Box(), material: Unlit(color: "red"), {fields})"#)
}

impl Window {
    fn paused_at(time: &str, fields: &str) -> Self {
        Self::open(Project::with_scene(&scene(&format!("duration: 8, {fields}"))), &["--paused", "--time", time])
    }

    #[track_caller]
    fn pick(&self, centre: IVec2) {
        self.click(centre + ivec2(-15, 15));
        self.wait_for(centre + ivec2(0, -60), [0x6f, 0xcf, 0x4f]);
    }

    /// Drags the X arrow of a node that is at (`from`, 0).
    #[track_caller]
    fn move_along_x(&self, from: f32, to: f32) {
        self.wait_for(pixel(from, 0.0) + ON_ARROW, ARROW);
        self.drag(1, pixel(from, 0.0) + ON_ARROW, pixel(to, 0.0) + ON_ARROW);
        self.wait_for_thing(RED, pixel(to, 0.0));
    }

    /// Clicks the timeline of a scene of 8 seconds, and waits for the playhead.
    #[track_caller]
    fn go_to(&self, seconds: i32) {
        let place = ivec2(213 + (1017 - 213) * seconds / 8, 695);
        self.click(place);
        self.wait_for(place, [255; 3]);
    }

    /// Saves, and waits for the file to hold these pieces, whatever its layout.
    #[track_caller]
    fn save_holding(&self, pieces: &[&str]) {
        let squeezed = |text: &str| text.split_whitespace().collect::<String>().replace(",]", "]").replace(",}", "}");
        self.key("ctrl+s");
        eventually(|| {
            let text = self.project.read("scene.ron");
            let missing = pieces.iter().find(|piece| !squeezed(&text).contains(&squeezed(piece)));
            missing.map_or(Ok(()), |piece| Err(format!("{piece} in\n{text}\nafter\n{}", self.player.stderr())))
        });
    }
}

#[test]
fn one_press_keys_a_pose_and_from_then_on_a_drag_keys_it_in_one_undo_step() {
    let window = Window::paused_at("1", &format!("nodes: [{}]", cube("position: (-4, 0, 0)")));
    window.pick(pixel(-4.0, 0.0));
    window.key("s");
    window.wait_for(ivec2(BUTTON_X, POSITION_Y), KEY);
    window.go_to(3);
    window.wait_for(ivec2(BUTTON_X, POSITION_Y), super::CARD);
    window.move_along_x(-4.0, 2.0);
    let both = r#"keys: {"position": [(at: 1, value: (-4, 0, 0)), (at: 3, value: (2, 0, 0))]}"#;
    window.save_holding(&[both, "position: (-4, 0, 0)"]);
    window.go_to(2);
    window.wait_for_thing(RED, pixel(-1.0, 0.0));
    window.key("ctrl+z");
    window.wait_for_thing(RED, pixel(-4.0, 0.0));
    window.save_holding(&[r#"[(at: 1, value: (-4, 0, 0))]"#]);
}

#[test]
fn a_track_that_a_later_pose_starts_leaves_the_earlier_pose_alone() {
    let node = cube(r#"keys: {"position": [(at: 0, value: (0, 0, 0))]}"#);
    let (window, centre) = (Window::paused_at("2", &format!("nodes: [{node}]")), pixel(0.0, 0.0));
    window.pick(centre);
    window.key("3");
    window.drag(1, centre + ivec2(40, 0), centre + ivec2(80, 0));
    window.wait_for_size(RED, ivec2(100, 50));
    window.key("s");
    window.save_holding(&[r#""scale": [(at: 0, value: 1), (at: 2, value: (2, 1, 1))]"#, "(at: 2, value: (0, 0, 0))"]);
}

#[test]
fn a_turn_of_one_keyed_axis_counts_on_past_a_whole_circle() {
    let node = cube(r#"keys: {"rotation.z": [(at: 0, value: 0), (at: 2, value: 360)]}"#);
    let (window, centre) = (Window::paused_at("2", &format!("nodes: [{node}]")), pixel(0.0, 0.0));
    window.pick(centre);
    window.key("2");
    window.drag(1, centre + ivec2(59, -59), centre + ivec2(-59, -59));
    window.save_holding(&[r#"{"rotation.z": [(at: 0, value: 0), (at: 2, value: 450)]})"#]);
}

#[test]
fn a_lagging_copy_of_a_looped_prefab_changes_the_key_that_it_is_playing() {
    let keys = "[(at: 0, value: 0), (at: 1, value: 1), (at: 2, value: 0)]";
    let prefab = cube(&format!(r#"keys: {{"position.y": (keys: {keys}, looped: true, stagger: 0.5)}}"#));
    let copies = r#"(prefab: "hop", position: (-4, 0, 0), repeat: Line(count: 2, step: (4, 0, 0)))"#;
    // The second copy is at the start of its third lap.
    let window = Window::paused_at("4.5", &format!(r#"prefabs: {{"hop": {prefab}}}, nodes: [{copies}]"#));
    window.pick(pixel(0.0, 0.0));
    window.drag(1, pixel(0.0, 1.5), pixel(0.0, -0.5));
    window.save_holding(&["[(at: 0, value: -2), (at: 1, value: 1), (at: 2, value: -2)]", "position: (-4, 0, 0)"]);
}

#[test]
fn fields_have_key_buttons_and_a_keyed_field_changes_its_key() {
    let original = format!("nodes: [{}]", cube("position: (0, 0, 0)"));
    let window = Window::paused_at("0", &original);
    window.pick(pixel(0.0, 0.0));
    for y in [POSITION_Y, COLOR_Y] {
        window.click(ivec2(BUTTON_X, y));
        window.wait_for(ivec2(BUTTON_X, y), KEY);
    }
    window.go_to(1);
    window.fill(ivec2(SECOND_X, POSITION_Y), "2");
    window.fill(ivec2(SECOND_X, COLOR_Y), "lime");
    window.wait_for_thing(LIME, pixel(0.0, 2.0));
    let colors = r##""material.color": [(at: 0, value: "#ff0000"), (at: 1, value: "#00ff00")]"##;
    window.save_holding(&[colors, "(at: 1, value: (0, 2, 0))", r#"Unlit(color: "red"), position: (0, 0, 0)"#]);

    // A track goes with its last key.
    for _ in 0..2 {
        for y in [POSITION_Y, COLOR_Y] {
            window.wait_for(ivec2(BUTTON_X, y), KEY);
            window.click(ivec2(BUTTON_X, y));
            window.wait_for(ivec2(BUTTON_X, y), super::CARD);
        }
        window.go_to(0);
    }
    window.save_holding(&[&original]);
}

#[test]
fn a_keyed_parameter_gets_keys_and_no_value_by_hand_hides_them() {
    let fields = format!(
        r#"duration: 8, params: {{"x": Number(value: -2)}}, scripts: ["a.rhai"], nodes: [{}]"#,
        cube("visible: true")
    );
    let script = r#"fn tick(t, dt) { scene["cube"].position.x = params.x; }"#;
    let project = Project::new(&[("scene.ron", &scene(&fields)), ("a.rhai", script)]);
    let window = Window::open(project, &["--paused", "--set", "x=-4"]);
    window.click(ivec2(BUTTON_X, PARAM_Y));
    window.wait_for(ivec2(BUTTON_X, PARAM_Y), KEY);
    window.go_to(2);
    window.fill(ivec2(SECOND_X, PARAM_Y), "4");
    window.wait_for_thing(RED, pixel(4.0, 0.0));
    window.go_to(1);
    window.wait_for_thing(RED, pixel(0.0, 0.0));
    window.save_holding(&[r#""params.x": [(at: 0, value: -4), (at: 2, value: 4)]"#, "Number(value: -2)"]);
}

#[test]
fn a_point_of_a_path_is_dragged_or_clicked() {
    let keys = "[(at: 0, value: (-4, 0, 0)), (at: 3, value: (0, 3, 0)), (at: 7, value: (4, 0, 0))]";
    let window = Window::paused_at("0", &format!("nodes: [{}]", cube(&format!(r#"keys: {{"position": {keys}}}"#))));
    window.pick(pixel(-4.0, 0.0));
    window.wait_for(pixel(4.0, 0.0), KEY);
    window.drag(1, pixel(4.0, 0.0), pixel(5.0, -2.0));
    window.save_holding(&[&keys.replace("(4, 0, 0)", "(5, -2, 0)")]);
    window.wait_for_thing(RED, pixel(-4.0, 0.0));
    window.click(pixel(0.0, 3.0));
    window.wait_for_thing(RED, pixel(0.0, 3.0));
}

#[test]
fn the_view_is_keyed_and_the_window_then_equals_the_export() {
    let window = Window::paused_at("0", &format!("nodes: [{}]", cube("position: (0, 0, 0)")));
    window.key("s");
    window.wait_for(ivec2(BUTTON_X, POSITION_Y), KEY);
    window.go_to(2);
    window.drag(3, pixel(0.0, 3.0), pixel(4.0, 3.0));
    window.key("k");
    window.save_holding(&[
        r#""camera.position": [(at: 0, value: (0, 0, 20)), (at: 2, value: (-4, 0, 20))]"#,
        r#""camera.look_at": [(at: 0, value: (0, 0, 0)), (at: 2, value: (-4, 0, 0))]"#,
    ]);
    window.go_to(1);
    window.wait_for_thing(RED, pixel(2.0, 0.0));
    let exported = window.project.render(&["--time", "1", "--size", "800x500", "--samples", "1"]);
    assert_eq!(crate::support::color_at(&exported, 500, 250), RED);

    // A zoom starts a track, and the shots on either side keep their height. The click counts as two notches.
    window.does("mousemove 100 100 click 4 key k");
    window.save_holding(&[r#""camera.orthographic": [(at: 0, value: 10), (at: 1, value: 7.744), (at: 2, value: 10)]"#]);
}

#[test]
fn another_camera_is_looked_through_and_its_turn_is_keyed_near_its_neighbours() {
    let keys = r#"keys: {"rotation": [(at: 0, value: (0, 450, 0))]}"#;
    let side = format!(r#"(name: "side", camera: (orthographic: 10), position: (9, 0, 0), {keys})"#);
    let far = r#"(shape: Box(), position: (0, 0, -3), material: Unlit(color: "magenta"))"#;
    let window = Window::paused_at("2", &format!("nodes: [{}, {far}, {side}]", cube("position: (0, 0, 0)")));
    window.key("c");
    window.wait_for_thing(MAGENTA, pixel(3.0, 0.0));
    window.project.edit("scene.ron", "nodes: [", "nodes: [(name: \"first\"), ");
    window.project.edit("scene.ron", "(0, 0, -3)", "(0, 1, -3)");
    window.wait_for_thing(MAGENTA, pixel(3.0, 1.0));
    // This is 0.6 radians.
    window.drag(1, pixel(0.0, 3.0), pixel(-2.0, 3.0));
    window.key("k");
    window.save_holding(&["(at: 2, value: (0, 484.38, 0))", r#""position": [(at: 0, value: (9, 0, 0)), (at: 2"#]);
    window.key("c");
    window.wait_for_thing(MAGENTA, pixel(0.0, 1.0));
}

#[test]
fn the_view_of_a_scripted_camera_is_copied_as_lines_that_give_it() {
    let fields = format!(r#"scripts: ["a.rhai"], nodes: [{}]"#, cube("position: (0, 0, 0)"));
    let script = "fn tick(t, dt) { scene.camera.position.x = t; }";
    let window = Window::open(Project::new(&[("scene.ron", &scene(&fields)), ("a.rhai", script)]), &["--paused"]);
    window.drag(3, pixel(0.0, 3.0), pixel(2.0, 2.0));
    window.key("k");
    window.player.wait_for_stderr("on the clipboard");
    let copied = eventually(|| {
        let mut paste = Command::new("xclip");
        let text = run(paste.args(["-o", "-selection", "clipboard"]).env("DISPLAY", &window.display.name)).stdout;
        Some(text).filter(|text| !text.is_empty()).ok_or("the clipboard".to_owned())
    });
    assert_eq!(copied, "scene.camera.position = vec3(-2, 1, 20);\nscene.camera.look_at(vec3(-2, 1, 0));\n");
    window.key("v");
    window.wait_for_thing(RED, pixel(0.0, 0.0));
    window.project.write("a.rhai", format!("fn tick(t, dt) {{ {copied} }}"));
    window.wait_for_thing(RED, pixel(2.0, -1.0));
    window.wait_for_title("scene.ron - pinwheel");
}

#[test]
fn a_drag_while_playing_pauses_and_shows_what_it_has_keyed() {
    let node = cube(r#"keys: {"position.x": [(at: 0, value: 0)]}"#);
    let window = Window::open(Project::with_scene(&scene(&format!("duration: 8, nodes: [{node}]"))), &["--time", "1"]);
    window.pick(pixel(0.0, 0.0));
    window.move_along_x(0.0, 3.0);
    window.wait_for(ivec2(BUTTON_X, POSITION_Y), KEY);
    // An axis with no track is written as before.
    window.drag(1, pixel(3.0, 1.5), pixel(3.0, 2.5));
    window.save_holding(&["position: (0, 1, 0)", "value: 3)]"]);
    assert_eq!(window.project.read("scene.ron").matches("(at:").count(), 2);
}

#[test]
fn a_key_of_a_models_part_is_written_in_an_override() {
    let toy = scene(&format!("nodes: [{}]", cube("position: (-4, 0, 0)")));
    let project =
        Project::new(&[("scene.ron", &scene(r#"nodes: [(name: "toy", model: "toy.glb")]"#)), ("toy.ron", &toy)]);
    project.run(&["export", "toy.ron", "-o", "toy.glb"]).succeeded();
    let window = Window::open(project, &["--paused"]);
    window.click(pixel(-4.0, 0.0));
    window.wait_for(pixel(0.0, 0.0) + ON_ARROW, ARROW);
    window.pick(pixel(-4.0, 0.0));
    window.key("s");
    window.wait_until_shown(KEY, true);
    window.save_holding(&[r#"overrides: {"/cube": (keys: {"position": [(at: 0, value: (-4, 0, 0))]})}"#]);
}

#[test]
fn turning_a_camera_that_aims_as_it_moves_changes_its_look_at() {
    let keys = r#"keys: {"position": [(at: 0, value: (0, 0, 0))], "look_at": [(at: 0, value: (0, 0, -3))]}"#;
    let window = Window::paused_at("0", &format!(r#"nodes: [(name: "side", camera: (), {keys})]"#));
    window.does("type /side");
    window.key("Return n 2");
    // Seen edge on, the ring about Y is a line, on which 84 pixels are a radian.
    window.wait_for(pixel(0.0, 0.0) + ON_ARROW, [0x6f, 0xcf, 0x4f]);
    window.drag(1, pixel(0.0, 0.0) + ON_ARROW, pixel(0.0, 0.0) + ON_ARROW + ivec2(132, 0));
    window.save_holding(&[&keys.replace("(0, 0, -3)", "(-3, 0, 0)")]);
    window.wait_for(pixel(-3.0, 0.0) + ivec2(-6, 0), KEY);
    window.drag(1, pixel(-3.0, 0.0), pixel(-3.0, 2.0));
    window.save_holding(&[&keys.replace("(0, 0, -3)", "(-3, 2, 0)")]);
}
