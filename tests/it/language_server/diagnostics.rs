//! Problems appear and go as one types, in the file that has them, with nothing saved.

use serde_json::json;

use super::client::{Editor, range_of};

#[test]
fn a_problem_follows_the_unsaved_text() {
    let mut editor = Editor::start(&[]);
    let text = "Scene(\r\n    nodes: [(name: \"🌬\", shape: Shpere())],\r\n)";
    editor.open("my é/scene.ron", text);
    let problem = editor.problems("my é/scene.ron", 1).remove(0);
    assert_eq!((&problem["range"], &problem["severity"]), (&range_of(text, "Shpere"), &json!(1)));
    assert!(problem["message"].as_str().unwrap().ends_with("hint: did you mean `Sphere`?"));
    editor.change("my é/scene.ron", range_of(text, "hp"), "ph");
    editor.problems("my é/scene.ron", 0);
}

#[test]
fn editing_an_included_file_checks_the_scene_that_uses_it() {
    let scene = "Scene(include: [\"parts.ron\"], nodes: [(shape: Sphere(), material: \"oak\")])";
    let parts = "Scene(materials: {\"oak\": Phong()})";
    let mut editor = Editor::start(&[("scene.ron", scene), ("parts.ron", parts)]);
    editor.open("parts.ron", &parts.replace("oak", "ash"));
    assert_eq!(editor.problems("scene.ron", 1)[0]["range"], range_of(scene, "\"oak\""));
    editor.notify("textDocument/didClose", json!({"textDocument": {"uri": editor.uri("parts.ron")}}));
    editor.problems("scene.ron", 0);
}

#[test]
fn a_data_file_is_not_taken_for_a_scene() {
    let mut editor = Editor::start(&[("scene.ron", "Scene(data: {\"moons\": \"moons.ron\"})"), ("moons.ron", "[]")]);
    editor.open("moons.ron", "[(name: \"Io\", days: 1.77)]");
    editor.problems("moons.ron", 0);
}

#[test]
fn a_file_that_changes_outside_the_editor_is_noticed() {
    let mut editor = Editor::start(&[]);
    editor.open("scene.ron", "Scene(include: [\"parts/new.ron\"], nodes: [])");
    editor.problems("scene.ron", 1);
    editor.project.write("parts/new.ron", "Scene()");
    editor.problems("scene.ron", 0);
}

#[test]
fn data_that_no_scene_uses_has_only_its_syntax_checked() {
    let (mut editor, text) = (Editor::start(&[]), "[(name: \"Io\" days: 1.77)]");
    editor.open("moons.ron", text);
    assert!(editor.problems("moons.ron", 1)[0]["message"].as_str().unwrap().contains("a comma is missing"));
    editor.change("moons.ron", range_of(text, " days"), ", days");
    editor.problems("moons.ron", 0);
}
