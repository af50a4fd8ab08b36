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
fn a_script_is_checked_against_the_scene_that_uses_it() {
    let scene = "Scene(nodes: [(name: \"rotor\")], scripts: [\"../scripts/spin.rhai\"])";
    let mut editor = Editor::start(&[("scenes/mill.ron", scene)]);
    let script = "fn tick(t, dt) {\n    scene[\"rotr\"].rotation.z = t;\n}";
    editor.open("scripts/spin.rhai", script);
    let problem = editor.problems("scripts/spin.rhai", 1).remove(0);
    assert_eq!(problem["range"]["start"]["line"], 1);
    assert!(problem["message"].as_str().unwrap().contains("`rotor`"), "{problem}");
    editor.change("scripts/spin.rhai", range_of(script, "rotr"), "rotor");
    editor.problems("scripts/spin.rhai", 0);
}

#[test]
fn a_shader_is_checked_with_its_includes_and_uniforms() {
    let scene = "Scene(nodes: [(shape: Sphere(), material: Shader(path: \"glow.wgsl\", uniforms: {\"gain\": 2}))])";
    let glow =
        "#include \"noise.wgsl\"\nfn shade(in: Fragment) -> vec4f { return vec4f(grain(in.uv) * material.gain); }";
    let mut editor = Editor::start(&[("scene.ron", scene), ("glow.wgsl", glow)]);
    let noise = "fn grain(p: vec2f) -> f32 {\n    return frakt(p.x + frame.time);\n}";
    editor.open("noise.wgsl", noise);
    assert_eq!(editor.problems("noise.wgsl", 1)[0]["range"], range_of(noise, "frakt"));
    editor.change("noise.wgsl", range_of(noise, "frakt"), "fract");
    editor.problems("noise.wgsl", 0);
}

#[test]
fn a_file_that_no_scene_uses_is_judged_only_by_itself() {
    let mut editor = Editor::start(&[]);
    let script = "let a = ;\nfn tick(t, dt) { scene[\"rotor\"].rotation.z = params.speed; }";
    editor.open("lone.rhai", script);
    editor.problems("lone.rhai", 1);
    editor.change("lone.rhai", range_of(script, ";"), "1;");
    editor.problems("lone.rhai", 0);
    let shader = "fn shade(in: Fragment) -> vec4f { return vec4f(nothing); }";
    editor.open("lone.wgsl", shader);
    assert_eq!(editor.problems("lone.wgsl", 1)[0]["range"], range_of(shader, "nothing"));
    editor.change("lone.wgsl", range_of(shader, "nothing"), "material.gain");
    editor.problems("lone.wgsl", 0);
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

#[test]
fn a_failure_in_the_first_second_shows_and_goes() {
    let mut editor = Editor::start(&[("scene.ron", "Scene(nodes: [], scripts: [\"late.rhai\"])")]);
    let script = "let list = [1];\nfn tick(t, dt) {\n    if t > 0.5 { print(list[5]); }\n}";
    editor.open("late.rhai", script);
    assert_eq!(editor.problems("late.rhai", 1)[0]["range"]["start"]["line"], 2);
    editor.change("late.rhai", range_of(script, "[5]"), "[0]");
    editor.problems("late.rhai", 0);
}
