//! Completion in scenes, mostly on text that does not parse.

use serde_json::Value;

use super::client::{Editor, edited};
use crate::support::UNTIDY_SCENE;

const FILES: &[(&str, &str)] = &[
    (
        "parts.ron",
        r#"Scene(materials: {"oak": Phong()}, prefabs: {"cart": (args: {"load": 1}, children: [(name: "axle")])})"#,
    ),
    ("scripts/spin.rhai", "fn tick(t, dt) { print(params.speed + params.lift); }"),
    ("scripts/notes.txt", ""),
    ("wood.PNG", ""),
];

#[test]
fn a_font_is_one_of_the_scenes_or_a_file() {
    let mut editor =
        Editor::start(&[("parts.ron", r#"Scene(fonts: {"serif": "a.ttc"})"#), ("a.ttc", ""), ("a.png", "")]);
    let mut labels = |marked: &str| {
        let menu = editor.ask("completion", "scene.ron", marked);
        Vec::from_iter(menu.as_array().unwrap().iter().map(|item| item["label"].as_str().unwrap().to_owned()))
    };
    assert_eq!(labels(r#"Scene(include: ["parts.ron"], nodes: [(shape: Label(font: "|"))])"#), ["serif", "a.ttc"]);
    assert_eq!(labels(r#"Scene(fonts: {"title": "|"})"#), ["a.ttc"]);
}

#[test]
fn a_joint_and_a_pin_lead_to_a_node() {
    assert_eq!(labels(r#"Scene(nodes: [(name: "post"), (joint: Hinge(to: "|"))])"#), ["post"]);
    assert_eq!(labels(r#"Scene(nodes: [(name: "post"), (body: Rope(pins: [(to: "|")]))])"#), ["post"]);
}

fn menu(marked: &str) -> Vec<Value> {
    Editor::start(FILES).ask("completion", "scene.ron", marked).as_array().cloned().unwrap_or_default()
}

fn labels(marked: &str) -> Vec<String> {
    menu(marked).iter().map(|item| item["label"].as_str().unwrap().to_owned()).collect()
}

/// Choosing `label` puts `inserted` in place of `typed`, which holds the cursor.
#[track_caller]
fn assert_completes(marked: &str, label: &str, typed: &str, inserted: &str) {
    let menu = menu(marked);
    let item = menu.iter().find(|item| item["label"] == label).unwrap_or_else(|| panic!("{:?}", labels(marked)));
    assert_eq!(edited(&marked.replace('|', ""), &item["textEdit"]), marked.replace(typed, inserted));
}

#[test]
fn fields_are_those_of_the_struct_at_the_cursor_that_are_not_there_yet() {
    assert_eq!(labels("Scene(nodes: [(repeat: Ring(|"), ["count", "axis"]);
    assert_eq!(labels("Scene(nodes: [(repeat: Ring(count: 3, |))])"), ["axis"]);
    assert_eq!(labels("Scene(prefabs: {\"a\": (repeat: Ring(a| count: 3))})"), ["axis"]);
    assert_completes("Scene(nodes: [(name: \"🌬\", pos|)])", "position", "pos|", "position: ");
    assert_completes("Scene(nodes: [(ro|tate: (0, 0, 0))])", "rotation", "ro|tate", "rotation");
    assert_completes("Scene(\n    amb|\n    nodes: [],\n)", "ambient", "amb|", "ambient: ");
    assert_completes(
        "Scene(nodes: [\n    (material: Pbr(ro|\n    (name: \"b\"),\n])",
        "roughness",
        "ro|",
        "roughness: ",
    );
}

#[test]
fn variants_come_with_their_brackets() {
    assert_eq!(labels("Scene(nodes: [(repeat: Ring(axis: |"), ["X", "Y", "Z"]);
    assert_eq!(labels("Scene(nodes: [(visible: |, name: \"a\")])"), ["true", "false"]);
    assert_completes("Scene(nodes: [(shape: Sp|)])", "Sphere", "Sp|", "Sphere()");
    assert_completes("Scene(nodes: [(shape: |\n    name: \"a\")])", "Sphere", "|", "Sphere()");
    assert_completes("Scene(nodes: [(light: P|(color: \"red\"))])", "Point", "P|", "Point");
    assert_completes("|", "Scene", "|", "Scene()");
}

#[test]
fn names_come_from_the_scene_and_its_includes() {
    let scene = |node: &str| {
        format!(
            "Scene(\n  include: [\"parts.ron\"],\n  materials: {{\"tin\": Pbr()}},\n  nodes: [\n    {node}\n  ],\n)"
        )
    };
    assert_eq!(labels(&scene("(material: \"|\")")), ["tin", "oak"]);
    assert_eq!(labels(&scene("(prefab: \"cart\", args: {|})")), ["load"]);
    assert_eq!(labels(&scene("(prefab: \"cart\", overrides: {\"|")), ["axle"]);
    assert_completes(&scene("(material: |)"), "oak", "|", "\"oak\"");
    assert_completes(&scene("(prefab: \"c|)"), "cart", "c|", "cart\"");
    assert_eq!(
        labels("Scene(camera: \"|\", nodes: [(name: \"a\", children: [(name: \"eye\", camera: ())])])"),
        ["eye"]
    );
    assert_eq!(labels("Scene(prefabs: {\"a\": (args: {\"size\": 1}, scale: Arg(\"|\"))})"), ["size"]);
    assert_eq!(labels("Scene(scripts: [\"scripts/spin.rhai\"], params: {\"lift\": Number(), |})"), ["speed"]);
    assert_completes("Scene(background: \"sky|\")", "skyblue", "sky|", "skyblue");
}

#[test]
fn paths_are_folders_and_files_of_the_right_kind() {
    assert_eq!(labels("Scene(scripts: [\"|\"])"), ["scripts/"]);
    assert_eq!(labels("Scene(scripts: [\"scripts/|"), ["spin.rhai"]);
    assert_eq!(labels("Scene(materials: {\"a\": Unlit(texture: \"|\")})"), ["scripts/", "wood.PNG"]);
    assert_completes("Scene(scripts: [\"scripts/s|x\"])", "spin.rhai", "s|x", "spin.rhai");
}

#[test]
fn a_comment_offers_nothing() {
    assert!(labels("Scene(\n    // the amb|\n)").is_empty());
}

#[test]
fn every_stage_of_typing_a_scene_gets_answers() {
    let mut editor = Editor::start(&[]);
    for (cut, _) in UNTIDY_SCENE.char_indices() {
        let (typed, rest) = UNTIDY_SCENE.split_at(cut);
        let after_this_line = rest.split_once('\n').map_or("", |(_, after)| after);
        let what = ["completion", "hover", "completion", "definition", "documentSymbol", "documentColor"][cut % 6];
        let answer = editor.ask(what, "scene.ron", &format!("{typed}|\n{after_this_line}"));
        assert!(answer.is_null() || answer.is_array() || answer["range"].is_object(), "{answer}");
    }
}

#[test]
fn sounds_are_offered_as_files_in_a_scene_and_by_name_in_a_script() {
    let scene = r#"Scene(sounds: {"tap": "a.wav"}, nodes: [], scripts: ["a.rhai"])"#;
    let mut editor = Editor::start(&[("scene.ron", scene), ("a.rhai", ""), ("a.wav", ""), ("a.png", "")]);
    let mut labels = |file: &str, marked: &str| {
        let menu = editor.ask("completion", file, marked);
        Vec::from_iter(menu.as_array().unwrap().iter().map(|item| item["label"].as_str().unwrap().to_owned()))
    };
    assert_eq!(labels("a.rhai", r#"scene.play_sound("|");"#), ["tap"]);
    assert!(labels("a.rhai", "scene.audio.|").starts_with(&["level".into()]));
    assert_eq!(labels("scene.ron", r#"Scene(audio: [(file: "|")])"#), ["a.wav"]);
    assert_eq!(labels("scene.ron", r#"Scene(sounds: {"tap": "|"})"#), ["a.wav"]);
}
