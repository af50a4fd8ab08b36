//! Picking, handles and the panel, and what they write into the files.

use std::os::unix::fs::PermissionsExt;

use glam::{IVec2, ivec2};

use super::{ERROR, LIME, MAGENTA, RED, SIZE, WARNING, Window, pixel, scene};
use crate::support::{Display, Project, eventually};

/// The X arrow's colour, which shows that a node is selected.
const ARROW: [u8; 3] = [0xf2, 0x55, 0x5a];
const Y_ARROW: [u8; 3] = [0x6f, 0xcf, 0x4f];
/// For a node whose position and box a script sets: the link that unlocks the first, and then the width of the second.
const UNLOCK_LINK: IVec2 = ivec2(880, 200);
const SCRIPTED_SIZE_FIELD: IVec2 = ivec2(986, 309);
/// The width of a prefab's box in the inspector.
const SIZE_FIELD: IVec2 = ivec2(986, 327);
/// A column through the first button of a conflict.
const KEEP_MINE_X: i32 = 480;
/// From a node to a point on its X arrow.
const ON_ARROW: IVec2 = ivec2(60, 0);

const CUBES: &str = r#"nodes: [
        // Comments, spacing and the spelling of numbers all stay.
        (name: "cube", shape: Box(size: (2, 2, 2)),  position: (-4.0, 1.50, 0e0), material: Unlit(color: "red")),
        (name: "plain", shape: Box(), material: Unlit(color: "lime")), /* à droite */
    ],"#;

impl Window {
    /// Clicks a node a little below and left of its middle, and waits for its handles.
    #[track_caller]
    fn select(&self, centre: IVec2) {
        self.click(centre + ivec2(-15, 15));
        self.wait_for(centre + ON_ARROW, ARROW);
    }

    fn drag_along_x(&self, centre: IVec2, units: f32) {
        self.drag(1, centre + ON_ARROW, centre + ON_ARROW + pixel(units, 0.0) - pixel(0.0, 0.0));
    }

    /// Moves the red cube of `CUBES` one unit to the right.
    fn with_moved_cube(project: Project) -> Self {
        let window = Self::open(project, &[]);
        window.select(pixel(-4.0, 1.5));
        window.drag_along_x(pixel(-4.0, 1.5), 1.0);
        window.wait_for_thing(RED, pixel(-3.0, 1.5));
        window.wait_for_title("*scene.ron - pinwheel");
        window
    }
}

#[test]
fn a_drag_shows_at_once_and_saving_changes_one_number() {
    let original = format!("\u{feff}{}", scene(CUBES).replace('\n', "\r\n"));
    let window = Window::with_moved_cube(Project::with_scene(&original));
    assert_eq!(window.project.read("scene.ron"), original);
    let moved = original.replace("-4.0", "-3");
    window.save_expecting("scene.ron", &moved);
    window.wait_for_title("scene.ron - pinwheel");

    window.key("ctrl+z");
    window.wait_for_thing(RED, pixel(-4.0, 1.5));
    window.save_expecting("scene.ron", &original);
    window.key("ctrl+shift+z");
    window.wait_for_thing(RED, pixel(-3.0, 1.5));
    window.save_expecting("scene.ron", &moved);
}

#[test]
fn handles_turn_and_scale_and_add_the_missing_fields() {
    let original = scene(CUBES);
    let window = Window::open(Project::with_scene(&original), &[]);
    let centre = pixel(0.0, 0.0);
    window.select(centre);
    window.key("3");
    window.drag(1, centre + ivec2(40, 0), centre + ivec2(80, 0));
    window.wait_for_size(LIME, ivec2(100, 50));
    window.key("2");
    window.drag(1, centre + ivec2(59, -59), centre + ivec2(-59, -59));
    window.key("Escape");
    window.wait_for_size(LIME, ivec2(50, 100));
    let added = r#"Unlit(color: "lime"), scale: (2, 1, 1), rotation: (0, 0, 90))"#;
    window.save_expecting("scene.ron", &original.replace(r#"Unlit(color: "lime"))"#, added));
}

#[test]
fn the_inspector_writes_into_the_prefab_in_its_own_file() {
    let parts = "Scene(prefabs: {\"block\": (shape: Box(size: (1, 1, 1)), material: Unlit(color: \"red\"))})";
    let uses = r#"include: ["parts.ron"], nodes: [
        (prefab: "block", position: (-4, 2, 0)),
        (prefab: "block", position: (-4, -2, 0), material: Unlit(color: "lime")),
    ],"#;
    let window = Window::open(Project::new(&[("scene.ron", &scene(uses)), ("parts.ron", parts)]), &[]);
    window.select(pixel(-4.0, 2.0));
    // The remark that this changes every copy.
    window.wait_until_shown(WARNING, true);
    window.fill(SIZE_FIELD, "3");
    window.wait_for_size(LIME, ivec2(150, 50));
    window.save_expecting("parts.ron", &parts.replace("(1, 1, 1)", "(3, 1, 1)"));
    assert_eq!(window.project.read("scene.ron"), scene(uses));
}

#[test]
fn moving_a_part_of_a_model_writes_an_override() {
    let original = scene(r#"nodes: [(name: "toy", model: "toy.glb")],"#);
    let project = Project::new(&[("scene.ron", &original), ("toy.ron", &scene(CUBES))]);
    project.run(&["export", "toy.ron", "-o", "toy.glb"]).succeeded();
    let window = Window::open(project, &[]);
    // The first click takes the whole model, whose handles are at its origin.
    window.click(pixel(-4.0, 1.5));
    window.wait_for(pixel(0.0, 0.0) + ON_ARROW, ARROW);
    window.select(pixel(-4.0, 1.5));
    window.drag_along_x(pixel(-4.0, 1.5), 1.0);
    let overrides = r#""toy.glb", overrides: {"/cube": (position: (-3, 1.5, 0))}"#;
    window.save_expecting("scene.ron", &original.replace("\"toy.glb\"", overrides));
}

/// A point in the control of the parameter in this row, from 0 at its left to 168.
fn param(row: i32, x: i32) -> IVec2 {
    ivec2(959 + x, 87 + 24 * row)
}

#[test]
fn each_kind_of_parameter_gets_a_control_that_writes_its_value() {
    let fields = r#"params: {
        "x": Number(value: -5, min: -6, max: -1), // Left of the panel.
        "tall": Toggle(),
        "side": Choice(options: ["up", "down"]),
        "tint": Color(value: "red"),
        "size": Vector(value: (1.0, 1.0, 1.0)),
    },
    nodes: [(name: "cube", shape: Box(), material: Unlit())], scripts: ["a.rhai"],"#;
    let script = r#"fn tick(t, dt) {
        let cube = scene["cube"];
        cube.position = vec3(params.x, if params.side == "up" { 1 } else { -1 }, 0);
        cube.scale = vec3(params.size.x, if params.tall { 3 } else { 1 }, 1);
        cube.color = params.tint;
    }"#;
    let original = scene(fields);
    let window = Window::open(Project::new(&[("scene.ron", &original), ("a.rhai", script)]), &[]);
    window.wait_for_thing(RED, pixel(-5.0, 1.0));
    window.drag(1, param(0, 30), param(0, 160));
    window.wait_for_thing(RED, pixel(-1.0, 1.0));
    window.click(param(1, 8));
    window.wait_for_size(RED, ivec2(50, 150));
    window.click(param(2, 40));
    window.click(param(4, 40) + ivec2(0, 4));
    window.wait_for_thing(RED, pixel(-1.0, -1.0));
    // The picker's bottom edge is black.
    window.click(param(3, 18));
    window.drag(1, param(6, 0), param(14, 0));
    window.wait_for(pixel(-1.0, -1.0), [0, 0, 0]);
    window.key("Escape");
    window.fill(param(3, 120), "magenta");
    window.fill(param(4, 20), "2");
    window.wait_for_size(MAGENTA, ivec2(100, 150));

    let changes = [
        ("value: -5", "value: -1"),
        ("Toggle()", "Toggle(value: true)"),
        ("Choice(", "Choice(value: \"down\", "),
        ("\"red\"", "\"#ff00ff\""),
        ("(1.0, 1.0, 1.0)", "(2, 1.0, 1.0)"),
    ];
    window.save_expecting("scene.ron", &changes.iter().fold(original, |text, (old, new)| text.replace(old, new)));
    // The file's value wins again as soon as it is edited, even over a change that is not saved yet.
    window.fill(param(0, 140), "-2");
    window.wait_for_thing(MAGENTA, pixel(-2.0, -1.0));
    window.project.edit("scene.ron", "value: -1", "value: -4");
    window.wait_for_thing(MAGENTA, pixel(-4.0, -1.0));
}

#[test]
fn a_kept_view_becomes_the_camera() {
    let original = scene(CUBES);
    let window = Window::open(Project::with_scene(&original), &[]);
    window.drag(3, pixel(0.0, 3.0), pixel(1.0, 1.0));
    window.key("k");
    let camera = "position: (-1, 2, 20), look_at: (-1, 2, 0)";
    window.save_expecting("scene.ron", &original.replace("position: (0, 0, 20), look_at: (0, 0, 0)", camera));
    window.project.edit("scene.ron", "lime", "magenta");
    window.wait_for_thing(MAGENTA, pixel(1.0, -2.0));
}

#[test]
fn an_editors_save_is_merged_and_a_clash_waits_for_a_choice() {
    let window = Window::with_moved_cube(Project::with_scene(&scene(CUBES)));
    window.project.edit("scene.ron", "nodes: [", "nodes: [(name: \"first\"),");
    window.project.edit("scene.ron", "\"red\"", "\"magenta\"");
    window.wait_for_thing(MAGENTA, pixel(-3.0, 1.5));

    window.project.edit("scene.ron", "-4.0", "-6");
    let theirs = window.project.read("scene.ron");
    window.wait_for_thing(MAGENTA, pixel(-6.0, 1.5));
    window.wait_for_strip(WARNING);
    window.key("ctrl+s");
    window.player.wait_for_stderr("your editor has changed `nodes[1].position[0]` too");
    assert_eq!(window.project.read("scene.ron"), theirs);

    window.click(ivec2(KEEP_MINE_X, window.wait_for_strip(ERROR) + 20));
    window.save_expecting("scene.ron", &theirs.replace("-6", "-3"));
}

#[test]
fn quitting_asks_first_and_a_failed_save_keeps_the_change() {
    let original = scene(CUBES);
    let window = Window::with_moved_cube(Project::with_scene(&original));
    let set_mode = |mode| std::fs::set_permissions(window.project.path("scene.ron"), PermissionsExt::from_mode(mode));
    window.key("q");
    // The question dims the picture.
    window.wait_until_shown(RED, false);
    window.key("Escape");
    window.wait_for_thing(RED, pixel(-3.0, 1.5));

    set_mode(0o444).unwrap();
    window.key("q Return");
    window.player.wait_for_stderr("it is read-only");
    window.wait_for_thing(RED, pixel(-3.0, 1.5));
    assert_eq!(window.project.read("scene.ron"), original);

    set_mode(0o640).unwrap();
    window.key("q Return");
    window.player.finish().succeeded();
    assert_eq!(window.project.read("scene.ron"), original.replace("-4.0", "-3"));
    assert_eq!(window.project.path("scene.ron").metadata().unwrap().permissions().mode() & 0o777, 0o640);
}

#[test]
fn a_change_outlives_a_crash_until_it_is_discarded() {
    let Window { player, display, project, .. } = Window::with_moved_cube(Project::with_scene(&scene(CUBES)));
    let records = display.state_folder().join("unsaved");
    eventually(|| {
        let mut records = records.read_dir().into_iter().flatten().flatten();
        let read = |record: std::fs::DirEntry| std::fs::read_to_string(record.path().join("changes.json")).ok();
        records.find_map(read).filter(|record| record.contains("\"-3\"")).ok_or("a record of the drag".to_owned())
    });
    player.signal("KILL");
    player.finish();
    project.edit("scene.ron", "\"red\"", "\"magenta\"");
    let theirs = project.read("scene.ron");

    let window = Window::of(display.play(&project, &["scene.ron", "--samples", "1"]), display, project);
    window.wait_for_thing(MAGENTA, pixel(-3.0, 1.5));
    window.player.wait_for_stderr("Restored your unsaved changes");
    window.key("q d");
    window.player.finish().succeeded();
    assert_eq!((window.project.read("scene.ron"), window.project.list("")), (theirs, vec!["scene.ron".to_owned()]));
    assert_eq!(records.read_dir().unwrap().count(), 0);
}

#[test]
fn what_top_level_code_sets_is_locked_until_the_user_asks() {
    let original =
        scene(r#"nodes: [(name: "a", position: (-5, 0, 0), material: Unlit(color: "red"))], scripts: ["a.rhai"],"#);
    let script = r#"scene["a"].shape = #{ Box: #{} }; scene["a"].position.x += 1;"#;
    let window = Window::open(Project::new(&[("scene.ron", &original), ("a.rhai", script)]), &[]);
    let centre = pixel(-4.0, 0.0);
    window.click(centre + ivec2(-15, 15));
    window.wait_for(centre + ivec2(0, -60), Y_ARROW);
    window.wait_for(centre + ON_ARROW, super::BACKGROUND);
    window.click(UNLOCK_LINK);
    window.wait_for(centre + ON_ARROW, ARROW);
    window.drag(1, SCRIPTED_SIZE_FIELD, SCRIPTED_SIZE_FIELD + ivec2(30, 0));
    window.drag_along_x(centre, 1.0);
    window.wait_for_thing(RED, pixel(-3.0, 0.0));
    window.save_expecting("scene.ron", &original.replace("-5", "-4"));
    assert!(!window.player.stderr().contains("no value"));
}

#[test]
fn a_captions_handles_move_and_size_it() {
    let original = scene(r#"nodes: [(name: "title", shape: Caption(text: "Hi", at: (0.40, 0.5)))],"#);
    let (window, anchor) = (Window::open(Project::with_scene(&original), &[]), pixel(-1.6, 0.0));
    // A handle under the pointer has another colour.
    window.does("mousemove 2 400");
    window.display.xdotool(&["type", "/title"]);
    window.key("Return n");
    window.wait_for(anchor + ON_ARROW, ARROW);
    window.drag(1, anchor, anchor + ivec2(0, -100));
    let anchor = anchor + ivec2(0, -100);
    window.wait_for(anchor + ON_ARROW, ARROW);
    window.key("3");
    window.drag(1, anchor + ivec2(40, 0), anchor + ivec2(80, 0));
    window.save_expecting("scene.ron", &original.replace("0.5))", "0.3), size: 0.1)"));
}

#[test]
fn search_finds_one_node_of_many_and_keys_frame_it_and_open_its_line() {
    let nodes = r#"nodes: [
        (name: "hay", repeat: Grid(count: (100, 10, 100))),
        (name: "quiet needle", shape: Box(), position: (90, 40, 0), material: Unlit(color: "red")),
    ],"#;
    let project = Project::new(&[("scene.ron", &scene(nodes)), ("my editor", "#!/bin/sh\necho \"$@\" > opened")]);
    std::fs::set_permissions(project.path("my editor"), PermissionsExt::from_mode(0o755)).unwrap();
    let display = Display::start(SIZE.x as u32, SIZE.y as u32);
    let mut command = project.command(&["scene.ron", "--size", &format!("{}x{}", SIZE.x, SIZE.y)]);
    let player = display.start_program(command.env("PINWHEEL_EDITOR", project.path("my editor")));
    let window = Window::of(player, display, project);
    // Typed into the search, Q does not quit.
    window.display.xdotool(&["type", "/QUIET n"]);
    window.key("Return n f e");
    window.wait_for(pixel(-1.0, -1.0), RED);
    let expected = format!("+6 {}\n", window.project.path("scene.ron").display());
    eventually(|| match std::fs::read_to_string(window.project.path("opened")) {
        Ok(arguments) if arguments == expected => Ok(()),
        other => Err(format!("the editor to get {expected}, but: {other:?}")),
    });
}
