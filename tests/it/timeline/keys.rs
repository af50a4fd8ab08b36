//! Adding, moving, changing, copying and deleting keys.

use pinwheel::internals::format::schema::Kind;
use pinwheel::internals::window::animating::{Edit, Lift, set_key};
use pinwheel::internals::world::KeyValue;

use super::{Desk, ball};
use crate::support::Project;

const COMMENTED: &str = r#""position": [
    // The start.
    (at: 0, value: (0.0, 0, 0)),
    (at: 1.0, value: (1, 2.50, 0)), // The top.
    // Slowly.
    (at: 2, value: (2, 0, 0), ease: "linear"),
]"#;

fn set(desk: &mut Desk, name: &str, playhead: f64, number: f64) -> f64 {
    let (owner, value) = (desk.timeline.owner, KeyValue { json: number.into(), kind: Kind::REAL });
    set_key(&mut desk.editing, &desk.snapshot, owner, name, playhead, &value).unwrap()
}

#[test]
fn a_key_dragged_past_another_takes_its_comment_along_in_one_step() {
    let mut desk = Desk::with_ball("", COMMENTED);
    desk.choose("position", &[1.0]);
    desk.drag(&[1.5, 2.0, 2.5, 0.5, 3.1]);
    let top = "    (at: 1.0, value: (1, 2.50, 0)), // The top.\n";
    let moved = COMMENTED.replace(top, "").replace("\n]", &format!("\n{}]", top.replace("1.0", "3.1")));
    assert_eq!(desk.text(), ball("", &moved));
    assert!(desk.timeline.chosen.has_key(&"position".into(), 3.1));
    desk.assert_undoes();
}

#[test]
fn a_drag_stops_short_of_another_key_and_of_time_0_and_one_that_returns_changes_nothing() {
    let mut desk = Desk::with_ball("", COMMENTED);
    desk.choose("position", &[1.0]);
    desk.drag(&[2.5, 1.0]);
    assert_eq!(desk.text().replace("at: 1,", "at: 1.0,"), ball("", COMMENTED));
    assert!(desk.try_drag(&[1.9, 2.0], None).unwrap_err().message.contains("would be at 2 s"));
    desk.load();
    assert_eq!(desk.played_times("ball", "position"), [0.0, 1.9, 2.0]);
    desk.timeline.choose_all();
    desk.drag(&[0.3]);
    desk.assert_has("at: 2.2,");
    desk.drag(&[-5.0]);
    assert_eq!(desk.played_times("ball", "position"), [0.0, 1.9, 2.0]);
}

#[test]
fn a_lift_changes_one_number_within_its_limits() {
    let tracks = r#""material.roughness": [(at: 0, value: 0.5)], "scale": [(at: 0, value: 2)], "color": [(at: 0, value: "red")], "#;
    let mut desk = Desk::with_ball("", &format!("{tracks}\n{COMMENTED}"));
    for (track, time, channel, by, wanted) in [
        ("position", 1.0, 0, 0.3333, "(at: 1.0, value: (1.3, 2.50, 0))"),
        ("material.roughness", 0.0, 0, 7.0, "[(at: 0, value: 1)]"),
        ("scale", 0.0, 0, 1.0, "[(at: 0, value: 3)]"),
        ("color", 0.0, 2, 1.0, "\"#ff00ff\""),
    ] {
        desk.choose(track, &[time]);
        desk.try_drag(&[time, time], Some(Lift { track, channel, by, step: 0.1 })).unwrap();
        desk.load();
        desk.assert_has(wanted);
        desk.assert_undoes();
    }
}

#[test]
fn keying_again_before_the_player_has_loaded_changes_the_same_key() {
    let mut desk = Desk::open(Project::with_scene(r#"Scene(markers: {"m": 2}, nodes: [(name: "a")])"#), Some("a"));
    for (playhead, number) in [(89.0 / 60.0, 1.0), (89.0 / 60.0, 0.1 + 0.2), (2.0, 5.0), (0.0, 7.0)] {
        set(&mut desk, "rotation.y", playhead, number);
    }
    desk.load();
    for key in ["(at: 0, value: 7)", "(at: 1.48, value: 0.3)", "(at: \"m\", value: 5)"] {
        desk.assert_has(key);
    }
    assert_eq!(desk.played_times("a", "rotation.y"), [0.0, 1.48, 2.0]);
    desk.assert_undoes();
}

#[test]
fn a_key_for_a_loop_or_a_lagging_copy_goes_where_that_copy_plays_it() {
    let track = r#"(keys: [(at: 0, value: 0), (at: 2, value: 0)], looped: true, stagger: 0.25)"#;
    let scene = format!(r#"Scene(nodes: [(name: "a", repeat: Line(count: 3), keys: {{"position.y": {track}}})])"#);
    let mut desk = Desk::open(Project::with_scene(&scene), Some("a[2]"));
    assert_eq!(set(&mut desk, "position.y", 5.0, 3.0), 0.5);
    desk.load();
    assert_eq!(desk.snapshot.world.tracks(desk.timeline.owner)[0].numbers_at(5.0), [3.0]);
    assert_eq!(desk.timeline.key_beside(0.5, true), Some(1.0));
}

#[test]
fn an_added_key_lies_on_the_curve_and_the_last_one_takes_its_track_away() {
    let mut desk = Desk::with_ball("", r#""position.x": [(at: 0, value: 0), (at: 4, value: 2, ease: "linear")]"#);
    desk.edit(Edit::AddKey("position.x".into(), 1.0));
    desk.assert_has("(at: 1, value: 0.5)");
    desk.edit(Edit::Delete);
    assert_eq!(desk.played_times("ball", "position.x"), [0.0, 4.0]);
    desk.timeline.choose_all();
    desk.edit(Edit::Delete);
    assert!(!desk.text().contains("position.x") && desk.timeline.tracks.is_empty());
}

#[test]
fn eases_times_and_values_are_typed_and_wrong_ones_change_nothing() {
    let mut desk = Desk::with_ball(r#"markers: {"end": 5}, "#, COMMENTED);
    desk.choose("position", &[1.0, 2.0]);
    desk.edit(Edit::SetEase(Some("back_out".into())));
    assert_eq!(desk.text().matches(r#", ease: "back_out")"#).count(), 2);
    desk.edit(Edit::SetEase(None));
    assert!(!desk.text().contains("ease"));
    desk.choose("position", &[1.0]);
    for (typed, written) in [("0,25 s", "0.25"), ("end", "\"end\""), ("5", "5")] {
        desk.edit(Edit::SetTime(typed.into()));
        desk.assert_has(&format!("(at: {written}, value: (1, 2.50, 0))"));
    }
    let before = desk.text();
    let times = ["2", "-1", "inf", "NaN", "1e300", "edn", ""].map(|typed| Edit::SetTime(typed.into()));
    let values = ["(1, 2)", "\"red\"", "(1, 2, 3), ease: 4", ""].map(|typed| Edit::SetValue(typed.into()));
    for edit in times.into_iter().chain(values).chain([Edit::SetEase(Some("cubic-bezier(9)".into()))]) {
        assert!(desk.try_edit(edit.clone()).is_err() && desk.text() == before, "{edit:?}");
    }
}

#[test]
fn keys_are_pasted_at_the_playhead_onto_any_node_that_can_have_them() {
    let keys = format!("{COMMENTED}, \"shape.radius\": [(at: 1.5, value: 2)]");
    let scene = ball("", &keys).replace("})])", "}), (name: \"box\", shape: Box())])");
    let mut desk = Desk::open(Project::with_scene(&scene), Some("ball"));
    desk.choose("position", &[1.0, 2.0]);
    desk.timeline.chosen.add_keys(&"shape.radius".into(), [1.5]);
    desk.edit(Edit::Copy);
    desk.playhead = 2.0;
    desk.edit(Edit::Paste);
    desk.assert_has("// Slowly.\n    (at: 2, value: (1, 2.50, 0)),\n    (at: 3, value: (2, 0, 0), ease: \"linear\"),");
    assert_eq!(desk.played_times("ball", "shape.radius"), [1.5, 2.5]);
    desk.assert_undoes();

    desk.select(Some("box"));
    assert!(desk.try_edit(Edit::Paste).unwrap_err().message.contains("no `radius`"));
    desk.load();
    assert_eq!((desk.played_times("box", "position"), desk.timeline.chosen.key_count()), (vec![2.0, 3.0], 2));
}

#[test]
fn a_track_that_would_clash_with_another_is_refused() {
    let mut desk = Desk::with_ball("", r#""look_at": [(at: 0, value: (1, 0, 0))]"#);
    assert!(desk.try_edit(Edit::KeyNow("rotation".into())).unwrap_err().message.contains("both turn"));
    assert!(!desk.editing.edits().is_dirty());
}

#[test]
fn looping_and_staggering_are_written_and_taken_back_with_the_comments_kept() {
    let (mut desk, name) = (Desk::with_ball("", COMMENTED), || "position".to_owned());
    desk.edit(Edit::SetLooped(name(), true));
    desk.edit(Edit::SetStagger(name(), 0.1 + 0.2));
    desk.assert_has("], looped: true, stagger: 0.3)");
    desk.choose("position", &[1.0]);
    desk.drag(&[2.5]);
    desk.edit(Edit::SetLooped(name(), false));
    desk.edit(Edit::SetStagger(name(), 0.0));
    desk.drag(&[1.0]);
    assert_eq!(desk.text().replace("at: 1.0", "at: 1"), ball("", COMMENTED).replace("at: 1.0", "at: 1"));
    desk.edit(Edit::DeleteTrack(name()));
    assert!(desk.snapshot.world.all_tracks().next().is_none());
}

#[test]
fn an_editors_change_to_another_key_is_merged() {
    let mut desk = Desk::with_ball("", COMMENTED);
    desk.choose("position", &[1.0]);
    desk.drag(&[3.0]);
    desk.project.edit("scene.ron", "(2, 0, 0)", "(9, 0, 0)");
    desk.editing.follow_disk();
    desk.load();
    desk.assert_has("(9, 0, 0)");
    assert_eq!((desk.played_times("ball", "position"), desk.editing.conflicts()), (vec![0.0, 2.0, 3.0], &[][..]));
}

#[test]
fn what_a_prefabs_arguments_give_is_left_alone() {
    let keys = r#"{"position.x": [(at: 0, value: Arg("x")), (at: Arg("end"), value: 1)]}"#;
    let scene = format!(
        r#"Scene(prefabs: {{"p": (args: {{"x": 0, "end": 4}}, keys: {keys})}},
            nodes: [(name: "a", prefab: "p"), (name: "b", prefab: "p", args: {{"end": 2}})])"#
    );
    let mut desk = Desk::open(Project::with_scene(&scene), Some("a"));
    desk.choose("position.x", &[4.0]);
    assert!(desk.try_drag(&[5.0], None).unwrap_err().message.contains("`end`"));
    desk.choose("position.x", &[0.0]);
    assert!(desk.try_edit(Edit::SetValue("3".into())).unwrap_err().message.contains("`x`"));
    assert!(desk.try_drag(&[1.0, 3.0], None).unwrap_err().message.contains("another copy"));
    desk.load();
    assert_eq!(desk.played_times("b", "position.x"), [1.0, 2.0]);
    desk.edit(Edit::SetLooped("position.x".into(), true));
    desk.assert_has("looped: true");
}

#[test]
fn the_scene_has_the_tracks_of_its_camera_its_parameters_and_its_clips() {
    let project =
        Project::with_scene(r#"Scene(params: {"n": Number(value: 3)}, audio: [(file: "a.wav", volume: 0.5)])"#);
    project.tool("ffmpeg", &["-f", "lavfi", "-i", "sine=d=0.1", "a.wav"]);
    let mut desk = Desk::open(project, None);
    let names = ["camera.fov", "params.n", "audio[0].volume"];
    names.iter().for_each(|name| desk.edit(Edit::KeyNow((*name).into())));
    assert_eq!(Vec::from_iter(desk.timeline.tracks.iter().map(|track| &*track.name)), names);
    assert!(desk.try_edit(Edit::SetValue("-1".into())).is_err());
    desk.drag(&[2.0]);
    desk.assert_has(r#""volume": [(at: 2, value: 0.5)]"#);
}

#[test]
fn thousands_of_keys_are_moved_eased_and_deleted_in_a_few_changes() {
    let key = |index: u32| format!("    (at: {index}, value: {}), // Key {index}.\n", index % 7);
    let mut desk = Desk::with_ball("", &format!("\"position.x\": [\n{}]", String::from_iter((0..3000).map(key))));
    desk.choose("position.x", &Vec::from_iter((0..1500).map(f64::from)));
    desk.drag(&[0.5, 1000.5]);
    desk.assert_has("(at: 1500, value: 2), // Key 1500.\n    (at: 1500.5, value: 3), // Key 500.\n");
    desk.edit(Edit::SetEase(Some("step".into())));
    desk.assert_has("(at: 1500.5, value: 3, ease: \"step\"), // Key 500.\n");
    desk.edit(Edit::Delete);
    assert_eq!(desk.text(), ball("", &format!("\"position.x\": [\n{}]", String::from_iter((1500..3000).map(key)))));
    assert!(desk.editing.edits().revision() < 10);
    (0..2).for_each(|_| desk.editing.undo());
    desk.assert_undoes();
}

#[test]
fn a_part_of_a_model_is_keyed_in_an_override() {
    let model = "o lid\nv 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\no base\nv 0 0 1\nf 1 2 4\n";
    let project = Project::new(&[("scene.ron", r#"Scene(nodes: [(name: "a", model: "a.obj")])"#), ("a.obj", model)]);
    let mut desk = Desk::open(project, Some("a/lid"));
    desk.edit(Edit::KeyNow("rotation.x".into()));
    desk.assert_has("overrides");
    desk.playhead = 2.0;
    desk.edit(Edit::KeyNow("rotation.x".into()));
    desk.drag(&[3.0]);
    assert_eq!(desk.played_times("a/lid", "rotation.x"), [0.0, 3.0]);
}
