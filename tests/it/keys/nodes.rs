//! Keys in repeats, prefabs and cameras, and beside scripts.

use glam::{DVec3, dvec3};
use pinwheel::internals::world::Transform;

use super::{assert_close, keyed, line, scene};
use crate::playing::{Studio, assert_near};
use crate::support::{Project, greatest_difference};

#[test]
fn a_keyed_repeat_is_laid_out_as_one_written_at_those_values() {
    let land = "shape: HeightField(heights: [[0, 1, 0], [2, 5, 1], [0, 3, 0]], size: (20, 20), lifts_children: true)";
    let repeats = [
        "Line(count: 3, step: (1, 2, 0))",
        "Grid(count: (2, 2, 2))",
        "Ring(count: 3)",
        "Scatter(count: 4, rotation: (0, 90, 0), scale: (1, 2))",
    ];
    for (parent, repeat) in ["name: \"p\"", land].into_iter().flat_map(|parent| repeats.map(|repeat| (parent, repeat)))
    {
        let nodes = |fields: &str| Studio::of_nodes(&format!("({parent}, children: [(repeat: {repeat}, {fields})])"));
        let mut keyed = nodes(&format!(
            r#"position: (0, 1, 0), keys: {{"position.x": {}, "rotation": {}, "scale": {}}}"#,
            line("0", "4"),
            line("(0, 0, 0)", "(0, 60, 20)"),
            line("1", "3"),
        ));
        let written = nodes("position: (2, 1, 0), rotation: (0, 30, 10), scale: 2");
        keyed.at(0.5);
        for ((path, own), (_, theirs)) in keyed.at(1.0).state().into_iter().zip(written.state()) {
            assert!(own.abs_diff_eq(theirs, 1e-9), "{path} of {repeat} below {parent}");
        }
    }
}

#[test]
fn each_copy_lags_by_the_stagger_and_so_do_its_children() {
    let track = format!(r#"keys: {{"position.y": (keys: {}, stagger: 0.25)}}"#, line("0", "2"));
    let mut studio =
        Studio::of_nodes(&format!(r#"(name: "a", repeat: Line(count: 6), {track}, children: [(name: "b", {track})])"#));
    for copy in 0..6 {
        let height = (1.0 - 0.25 * f64::from(copy)).max(0.0);
        assert_near(studio.at(1.0).position(&format!("a[{copy}]/b")), [copy.into(), 2.0 * height, 0.0]);
    }
}

#[test]
fn prefabs_take_arguments_and_their_tracks_can_be_replaced_or_removed() {
    let mut studio = scene(&format!(
        r#"markers: {{"late": 4}},
        prefabs: {{"lift": (args: {{"top": 2, "when": 2}}, children: [(name: "cab", keys: {{
            "position.y": [(at: 0, value: 0), (at: Arg("when"), value: Arg("top"), ease: "linear")], "position.z": {0},
        }})])}},
        nodes: [
            (name: "a", prefab: "lift"),
            (name: "b", prefab: "lift", args: {{"top": 12, "when": "late"}}),
            (name: "c", prefab: "lift", overrides: {{"cab": (keys: {{"position.y": [], "position.x": {0}}})}}),
            (name: "d", prefab: "lift", overrides: {{"cab": (keys: {{"position": {1}}})}}),
        ]"#,
        line("0", "10"),
        line("(0, 0, 0)", "(2, 0, 0)"),
    ));
    for (path, expected) in
        [("a", [0.0, 1.0, 5.0]), ("b", [0.0, 3.0, 5.0]), ("c", [5.0, 0.0, 5.0]), ("d", [1.0, 0.0, 0.0])]
    {
        assert_near(studio.at(1.0).position(&format!("{path}/cab")), expected);
    }
}

#[test]
fn nodes_that_scripts_add_play_their_keys_at_once_and_leave_none_behind() {
    let fields = format!(r#"prefabs: {{"p": (keys: {{"position.y": {}}})}}, nodes: [(name: "seen")]"#, line("0", "2"));
    let script = r#"fn tick(t, dt) {
        if t == 0.5 { scene["seen"].position.x = scene.add("p", #{name: "a"}).position.y; }
        if t == 1.5 { scene["a"].remove(); scene.add(#{name: "b"}); }
    }"#;
    let mut studio = Studio::scripted(&fields, script);
    assert_near(studio.at(1.0).position("a"), [0.0, 1.0, 0.0]);
    assert_near(studio.position("seen"), [0.5, 0.0, 0.0]);
    assert_near(studio.at(2.0).position("b"), [0.0; 3]);
    assert!(!studio.player.world().has_keys());
}

#[test]
fn scripts_read_keyed_values_and_their_writes_win() {
    let fields =
        format!(r#"nodes: [(name: "a", keys: {{"position": {}}}), (name: "first")]"#, line("(3, 0, 0)", "(5, 2, 2)"));
    let script = r#"scene["first"].position = scene["a"].position;
        fn tick(t, dt) { scene["a"].position.y += 10; if t < 1.5 { scene["a"].position.z = -1; } }"#;
    let mut studio = Studio::scripted(&fields, script);
    assert_near(studio.position("first"), [3.0, 0.0, 0.0]);
    assert_near(studio.at(1.0).position("a"), [4.0, 11.0, -1.0]);
    assert_near(studio.at(1.005).position("a"), [4.005, 11.005, -1.0]);
    assert_near(studio.at(5.0).position("a"), [5.0, 12.0, 2.0]);
    assert_eq!(studio.player.world().driven_fields(studio.node("a")).len(), 1, "keys are not a script's writes");
}

#[track_caller]
fn assert_aims(studio: &Studio, from: DVec3, at: DVec3) {
    let matrix = studio.player.world().world_matrix(studio.player.world().camera());
    assert_near(matrix.translation, from.into());
    assert_near(-matrix.z_axis, (at - from).normalize().into());
    assert_close(studio.player.world().view().focus_distance.into(), at.distance(from), 1e-5);
}

#[test]
fn a_camera_keeps_aiming_while_it_moves() {
    let (moves, aims) = (line("(0, 2, 9)", "(8, 2, 1)"), line("(0, 0, 0)", "(0, 4, 0)"));
    let cases = [
        (format!(r#"keys: {{"camera.position": {moves}}}"#), 0.0),
        (format!(r#"camera: (position: (1, 1, 1), look_at: (0, 1, 0)), keys: {{"camera.position": {moves}}}"#), 1.0),
        (format!(r#"keys: {{"camera.look_at": {aims}, "camera.position": {moves}}}"#), 2.0),
        (format!(r#"nodes: [(camera: (), look_at: (0, 3, 0), keys: {{"position": {moves}}})]"#), 3.0),
        (format!(r#"nodes: [(camera: (), keys: {{"look_at": {aims}}})], keys: {{"camera.position": {moves}}}"#), 2.0),
    ];
    for (fields, height) in cases {
        assert_aims(scene(&fields).at(1.0), dvec3(4.0, 2.0, 5.0), dvec3(0.0, height, 0.0));
    }
    let tracks = format!(r#""rotation.z": {}, "position": {moves}"#, line("0", "40"));
    let mut rolled = keyed("camera: (), look_at: (0, 0, 0)", &tracks);
    assert_aims(rolled.at(1.0), dvec3(4.0, 2.0, 5.0), DVec3::ZERO);
    assert_eq!(rolled.own("a", Transform::Rotation).z, 20.0);
}

#[test]
fn keys_cut_from_one_camera_to_another() {
    let mut studio = scene(&format!(
        r#"keys: {{"camera": {}}}, nodes: [(name: "wide", camera: ()), (name: "near", camera: ())]"#,
        line("\"near\"", "\"wide\"")
    ));
    for (time, name) in [(0.0, "near"), (1.999, "near"), (2.0, "wide")] {
        assert_eq!(studio.at(time).player.world().camera(), studio.node(name));
    }
}

#[test]
fn automatic_framing_holds_the_whole_move_and_stays_still() {
    let mut studio = keyed("shape: Box()", &format!(r#""position.x": {}"#, line("0", "20")));
    let first = studio.player.world().view();
    for end in [0.0, 20.0] {
        let seen = first.world_from_camera.inverse().transform_point3(glam::vec3(end, 0.0, 0.0));
        assert!(seen.truncate().length() / -seen.z < 22.5_f32.to_radians().tan(), "{end} is out of sight");
    }
    assert_eq!(studio.at(2.0).player.world().view(), first);
}

#[test]
fn motion_blur_does_not_smear_a_cut_wherever_in_the_frame_it_falls() {
    let project = Project::with_scene(
        r#"Scene(nodes: [(shape: Box())], keys: {"camera.position": [
            (at: 0, value: (0, 0, 3)), (at: 1.01, value: (5, 5, 5), ease: "step"),
        ]})"#,
    );
    let draw = |options: &[&str]| project.render(&[&["--size", "48x32", "--time", "1"], options].concat());
    assert!(greatest_difference(&draw(&["--motion-blur", "8", "--shutter", "1"]), &draw(&[])) <= 1);
}
