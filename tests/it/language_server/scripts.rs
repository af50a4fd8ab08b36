//! Completion, hover and definitions in scripts, most of them half typed.

use serde_json::Value;

use super::client::{Editor, edited, range_of};

const SCENE: &str = r#"Scene(
    include: ["parts.ron"],
    params: {"speed": Number(value: 120), "pace": Choice(options: ["slow", "fast"])},
    nodes: [
        (name: "pump", children: [(name: "rotor", scale: 2)]),
        (name: "mill", script: "a.rhai", children: [(name: "rotor", scale: 3)]),
    ],
)"#;
const PARTS: &str = r#"Scene(
    materials: {"water": Shader(path: "water.wgsl", uniforms: {"swell": 1})},
    prefabs: {"ship": (children: [(name: "mast")])},
)"#;
const TOOLS: &str = "export const GAP = 2;\n// Two of it.\nfn twice(x) { 2 * x }\nprivate fn hidden() {}\n";

fn editor() -> Editor {
    Editor::start(&[("scene.ron", SCENE), ("parts.ron", PARTS), ("tools.rhai", TOOLS), ("a.rhai", "")])
}

fn labels(menu: &Value) -> Vec<&str> {
    menu.as_array().into_iter().flatten().map(|item| item["label"].as_str().unwrap()).collect()
}

#[test]
fn completion_offers_what_fits_and_not_the_rest() {
    let cases: &[(&str, &[&str], &[&str])] = &[
        ("fn tick(t, dt) { let a = smo|", &["smoothstep", "t", "dt", "scene", "PI", "print"], &["look_at"]),
        ("let top = 1; const K = 2; fn f(x) { { let gone = 1; } |", &["x", "K", "f"], &["top", "gone"]),
        ("let top = 1; fn f(x) {} fn tick(t) { for (a, i) in [] { | } }", &["top", "a", "i"], &["x"]),
        ("[1].map(|item, place| 2 * |", &["item", "place"], &[]),
        ("[1].map(|item| item); |", &[], &["item"]),
        ("try { } catch (problem) { pri|", &["problem"], &[]),
        ("fn f(x) { let a = 1\n let b = ; if x > | \n}\nconst LATE = 1;", &["x", "a", "LATE"], &[]),
        ("fn f(x) { switch x { 1 => 2, | } }", &["x"], &[]),
        ("fn f(x) { let m = #{ a: 1, b: |", &["x"], &["m"]),
        ("fn f(x) { print(`${|}`); }", &["x"], &[]),
        ("import \"missing\" as gone; fn f(x) { gone::g(|", &["x", "gone"], &[]),
        ("fn tick(t) { cubes.| }\nlet cubes = scene.all(\"c\");", &["len"], &["exists"]),
        ("scene.|", &["all", "add", "background", "camera"], &["position", "sin"]),
        (
            "fn tick(t) {\n scene[\"rotor\"].ro|\n node.x = 1; }",
            &["rotation", "rotate", "light"],
            &["background", "len"],
        ),
        ("let cubes = scene.all(\"c\"); fn tick(t) { cubes.|", &["len", "position", "look_at"], &["exists"]),
        ("for cube in scene.all(\"c\") { cube.|", &["exists", "position"], &["len"]),
        ("node.position.|", &["x", "y", "normalize"], &["rotation"]),
        ("print(`at ${node.parent.position.|}`);", &["x", "y"], &["rotation"]),
        ("node.light.|", &["intensity", "range"], &["shininess"]),
        ("scene.materials.water.|", &["shininess", "uniforms"], &["intensity"]),
        ("sequence(0).to(1, 2).|", &["wait", "looped", "duration"], &["position"]),
        ("fn lift(thing) { thing.|", &["position", "x"], &[]),
        ("import \"tools\" as tools; tools::|", &["twice", "GAP"], &["hidden", "sin"]),
    ];
    let mut editor = editor();
    for (text, wanted, unwanted) in cases {
        let menu = editor.ask("completion", "a.rhai", text);
        let offered = labels(&menu);
        assert!(wanted.iter().all(|label| offered.contains(label)), "{text} offers {offered:?}");
        assert!(!unwanted.iter().any(|label| offered.contains(label)), "{text} offers {offered:?}");
    }
}

#[test]
fn completion_offers_the_names_in_the_scene() {
    let nodes = ["pump", "rotor", "mill", "mast"].as_slice();
    let cases: &[(&str, &[&str])] = &[
        ("scene[\"|", nodes),
        ("node[\"ro|\"].visible", nodes),
        ("let all = scene.all(\"mill/|", nodes),
        ("let a = 2 * params.|", &["speed", "pace"]),
        ("if params.pace == \"|\" {", &["slow", "fast"]),
        ("scene.add(\"|\")", &["ship"]),
        ("node.material = \"|", &["water"]),
        ("node.material.uniforms.|", &["swell"]),
        ("print(\"scene.|\")", &[]),
        ("// scene.|", &[]),
        ("let a = 1.|", &[]),
    ];
    let mut editor = editor();
    for (text, expected) in cases {
        assert_eq!(labels(&editor.ask("completion", "a.rhai", text)), *expected, "{text}");
    }
    assert!(labels(&editor.ask("completion", "a.rhai", "ease(f(1, 2), \"|")).contains(&"bounce_out"));
    assert!(labels(&editor.ask("completion", "a.rhai", "input.axis(\"left\", \"|")).contains(&"right"));
}

#[test]
fn completion_replaces_one_segment_and_follows_a_broken_unsaved_scene() {
    let mut editor = editor();
    editor.open("scene.ron", r#"Scene(scripts: ["a.rhai"], nodes: [(name: "façade", shape: "#);
    let menu = editor.ask("completion", "a.rhai", "/* é */ scene[\"house/fa|x/door\"]");
    let text = edited("/* é */ scene[\"house/fax/door\"]", &menu[0]["textEdit"]);
    assert_eq!(text, "/* é */ scene[\"house/façade/door\"]");
}

#[test]
fn hover_describes_functions_properties_and_names() {
    let cases = [
        ("let a = le|rp(", "lerp(from, to, amount)"),
        ("scene.all(\"a\").look_|at(", "node.look_at("),
        ("[1].pu|sh(2)", "end of the array"),
        ("scene.all(\"a\").world_pos|ition", "Where it is in the world, after this tick's writes so far. Read-only."),
        ("scene.back|ground", "The colour behind everything."),
        ("node.material.shini|ness = ", "highlight"),
        ("par|ams", "The values of the scene's `params`."),
        ("params.spe|ed *", "Number(value: 120)"),
        ("scene[\"pu|mp\"]", "(name: \"pump\", children:"),
        ("let a = wa|ve(1);\n// Rises and falls.\nfn wave(x) {", "// Rises and falls.\nfn wave(x)"),
        ("import \"tools\" as tools; tools::tw|ice(", "// Two of it."),
    ];
    let mut editor = editor();
    for (text, expected) in cases {
        let hover = editor.ask("hover", "a.rhai", text);
        assert!(
            hover["contents"]["value"].as_str().is_some_and(|docs| docs.contains(expected)),
            "{text} gives {hover}"
        );
    }
    assert_eq!(editor.ask("hover", "a.rhai", "// le|rp(1)"), Value::Null);
}

#[test]
fn definitions_lead_to_the_scene_and_to_declarations() {
    let mut editor = editor();
    let line_of = |text, piece| range_of(text, piece)["start"]["line"].clone();
    let cases = [
        ("scene[\"pump/ro|tor\"]", "scene.ron", line_of(SCENE, "scale: 2")),
        ("scene[\"mill/ro|tor\"].rotation.", "scene.ron", line_of(SCENE, "scale: 3")),
        ("node[\"ro|tor\"]", "scene.ron", line_of(SCENE, "scale: 3")),
        ("scene.all(\"mi|ll[2]/rotor", "scene.ron", line_of(SCENE, "\"mill\"")),
        ("params.spe|ed", "scene.ron", line_of(SCENE, "speed")),
        ("scene[\"ma|st\"]", "parts.ron", line_of(PARTS, "mast")),
        ("import \"tools\" as tools; tools::twi|ce", "tools.rhai", line_of(TOOLS, "twice")),
        ("import \"too|ls\"", "tools.rhai", 0.into()),
        ("let x = 1;\n[1].map(|x|\n sin(x) + x|);", "a.rhai", 1.into()),
        ("let e = 1;\ntry { }\ncatch (e) {\n print(e|", "a.rhai", 2.into()),
        ("let a = 1;\nlet a = 2;\nfn tick() { { let a = 3; }\n a| += 1;", "a.rhai", 1.into()),
    ];
    for (text, file, line) in cases {
        let found = editor.ask("definition", "a.rhai", text);
        assert_eq!((&found["uri"], &found["range"]["start"]["line"]), (&editor.uri(file).into(), &line), "{text}");
    }
}

#[test]
fn every_stage_of_typing_gets_an_answer() {
    let script = "let é = node[\"a/b[0]\"]; /* ü */ fn f(x) { for (a, i) in x { é?.light.color = `${f(a).x}ß`; } ]) }";
    let mut editor = editor();
    for (offset, _) in script.char_indices() {
        for text in [format!("{}|", &script[..offset]), format!("{}|{}", &script[..offset], &script[offset..])] {
            assert!(!editor.ask("hover", "a.rhai", &text).is_array());
            assert!(!editor.ask("completion", "a.rhai", &text).is_object());
        }
    }
}
