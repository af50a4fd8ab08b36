//! Markers, and all that is tied to them.

use pinwheel::internals::window::animating::{Chosen, Edit};

use super::Desk;
use crate::support::Project;

const SCENE: &str = r#"Scene(
    include: ["parts.ron"],
    markers: {"landing": 3 /* Touch down. */, "end": 6},
    keys: {"exposure": [(at: "landing", value: 1), (at: 4, value: 2)]},
    audio: [(file: "a.wav", at: "landing", until: 8, keys: {"volume": [(at: 1, value: 0), (at: "landing", value: 1)]})],
    nodes: [
        (name: "landing", shape: Text(text: "landing"), keys: {"position.x": [(at: 0, value: 0), (at: 1, value: 1)]}),
        (shape: Caption(file: "a.srt", start: "landing")),
        (name: "a", prefab: "hopper"),
        (name: "b", prefab: "timed", args: {"when": "landing", "label": "landing"}),
    ],
)"#;
const PARTS: &str = r#"Scene(prefabs: {
    "hopper": (keys: {"position.y": [
        (at: 2, value: 0),
        (at: "landing", value: 1), // Tied.
        (at: 5, value: 2),
    ]}),
    "unused": (keys: {"position.y": (keys: [(at: "landing", value: 0), (at: 4.5, value: 1)], looped: true)}),
    "timed": (args: {"when": 7, "label": ""}, shape: Text(text: Arg("label")),
        keys: {"scale": [(at: 0.5, value: 1), (at: Arg("when"), value: 2)]}),
})"#;

fn desk() -> Desk {
    let project = Project::new(&[
        ("scene.ron", SCENE),
        ("parts.ron", PARTS),
        ("a.srt", "1\n00:00:00,000 --> 00:00:01,000\nHello\n"),
    ]);
    project.tool("ffmpeg", &["-f", "lavfi", "-i", "sine=d=0.1", "a.wav"]);
    let mut desk = Desk::open(project, Some("landing"));
    desk.timeline.chosen = Chosen::marker("landing");
    desk
}

#[test]
fn a_key_dropped_on_a_marker_follows_it_until_it_is_dragged_off() {
    let mut desk = desk();
    desk.choose("position.x", &[1.0]);
    desk.drag(&[3.0]);
    desk.assert_has(r#"(at: 0, value: 0), (at: "landing", value: 1)"#);
    desk.timeline.chosen.markers.insert("landing".into());
    desk.drag(&[3.5]);
    desk.assert_has(r#"(at: 0, value: 0), (at: "landing", value: 1)"#);
    assert_eq!(desk.played_times("landing", "position.x"), [0.0, 3.5]);
    desk.choose("position.x", &[3.5]);
    desk.drag(&[3.25]);
    desk.assert_has("(at: 3.25, value: 1)");
}

#[test]
fn a_marker_dragged_past_keys_reorders_every_track_in_every_file() {
    let mut desk = desk();
    desk.drag(&[0.75, 4.25, 5.5]);
    desk.assert_has(r#""landing": 5.5 /* Touch down. */"#);
    desk.assert_has(r#"[(at: 4, value: 2), (at: "landing", value: 1)]"#);
    let parts = desk.text_of("parts.ron");
    assert!(parts.contains("(at: 5, value: 2),\n        (at: \"landing\", value: 1), // Tied.\n"), "{parts}");
    assert!(parts.contains(r#"[(at: 4.5, value: 1), (at: "landing", value: 0)]"#), "{parts}");
    assert_eq!(desk.played_times("b", "scale"), [0.5, 5.5]);
    desk.assert_undoes();
}

#[test]
fn a_marker_never_lands_where_it_would_break_a_track_or_a_clip() {
    let mut desk = desk();
    for time in [0.25, 0.5, 1.0, 2.0, 4.0, 4.5, 5.0, 8.0, 9.0] {
        assert!(desk.try_drag(&[time], None).is_err() && !desk.editing.edits().is_dirty(), "{time}");
    }
}

#[test]
fn renaming_or_deleting_a_marker_changes_the_moments_that_name_it_and_no_other_text() {
    let replaced = |text: &str, ron: &str| {
        let in_field = |text: String, field| text.replace(&format!("{field}: \"landing\""), &format!("{field}: {ron}"));
        ["at", "start", "\"when\""].into_iter().fold(text.to_owned(), in_field)
    };
    let mut desk = desk();
    for name in ["end", " ", "2.5"] {
        assert!(desk.try_edit(Edit::RenameMarker(name.into())).is_err() && !desk.editing.edits().is_dirty());
    }
    desk.edit(Edit::RenameMarker("l'été \"2\"".into()));
    let quoted = r#""l'été \"2\"""#;
    assert_eq!(desk.text(), replaced(SCENE, quoted).replace("{\"landing\":", &format!("{{{quoted}:")));
    assert_eq!(desk.text_of("parts.ron"), replaced(PARTS, quoted));
    desk.assert_undoes();

    desk.timeline.chosen = Chosen::marker("landing");
    desk.edit(Edit::Delete);
    assert_eq!(desk.text_of("parts.ron"), replaced(PARTS, "3"));
    assert_eq!((desk.played_times("b", "scale"), desk.timeline.markers.len()), (vec![0.5, 3.0], 1));
    desk.assert_undoes();
}

#[test]
fn a_marker_that_hundreds_of_nodes_name_is_renamed_in_a_few_changes() {
    let node = "(keys: {\"scale\": [(at: \"m\", value: 2)]}), // One.\n";
    let scene = format!("Scene(markers: {{\"m\": 1}}, nodes: [\n{}])", node.repeat(300));
    let mut desk = Desk::open(Project::with_scene(&scene), None);
    desk.timeline.chosen = Chosen::marker("m");
    desk.drag(&[2.0, 1.0]);
    desk.edit(Edit::RenameMarker("n".into()));
    assert!(desk.text() == scene.replace("\"m\"", "\"n\"") && desk.editing.edits().revision() < 10);
}

#[test]
fn new_and_pasted_markers_get_free_names() {
    let mut desk = Desk::open(Project::with_scene("Scene()"), None);
    desk.try_edit(Edit::AddMarker(1.0)).unwrap();
    desk.try_edit(Edit::AddMarker(2.5)).unwrap();
    desk.try_edit(Edit::Copy).unwrap();
    desk.playhead = 4.0;
    desk.edit(Edit::Paste);
    assert_eq!(desk.text(), r#"Scene(markers: {"marker": 1, "marker 2": 2.5, "marker 3": 4})"#);
}

#[test]
fn a_marker_that_a_script_reads_keeps_its_name() {
    let scene = r#"Scene(markers: {"a": 1, "b c": 2, "d": 3}, scripts: ["s.rhai"])"#;
    let script = r#"print(scene.markers.a + scene.markers["b c"]); print("markers.done");"#;
    let mut desk = Desk::open(Project::new(&[("scene.ron", scene), ("s.rhai", script)]), None);
    for (name, edit) in [("a", Edit::Delete), ("b c", Edit::RenameMarker("e".into()))] {
        desk.timeline.chosen = Chosen::marker(name);
        assert!(desk.try_edit(edit).unwrap_err().message.contains("`s.rhai` reads"));
    }
    desk.timeline.chosen = Chosen::marker("d");
    desk.edit(Edit::Delete);
    desk.assert_has(r#"{"a": 1, "b c": 2}"#);
}
