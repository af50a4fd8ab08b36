//! Files load however an editor, a keyboard or an operating system has saved them.

use image::RgbaImage;

use crate::support::{Project, encodings};

const SCENE: &str = "\
// Ветряк, 風車, 🌬
Scene(
\tinclude: [\"Teile für alle.RON\"],
\tnodes: [(name: \"羽根\", shape: Sphere(), material: \"glänzend\", position: (1, 2, 3))],
\tscripts: [\"my scripts\\turn.RHAI\"],
)
";
const PARTS: &str = "Scene(materials: {
    \"glänzend\": Shader(path: \"shaders\\\\new look.WGSL\", texture: \"textures\\tree.PNG\"),
})
";
const SCRIPT: &str = "// Поворот\nlet höhe = 5;\nfn tick(t, dt) {\n\tscene[\"羽根\"].position.y = höhe;\n}\n";
const SHADER: &str = "// 色\n#include \"..\\common.wgsl\"\nfn shade(in: Fragment) -> vec4f {\n\treturn RED;\n}\n";

#[test]
fn a_project_plays_the_same_in_every_encoding() {
    for (name, encode) in encodings() {
        let project = Project::new(&[]);
        project.write("my scene.RON", encode(SCENE));
        project.write("Teile für alle.RON", encode(PARTS));
        project.write("my scripts/turn.RHAI", encode(SCRIPT));
        project.write("shaders/new look.WGSL", encode(SHADER));
        project.write("common.wgsl", encode("const RED = vec4f(1, 0, 0, 1);\n"));
        std::fs::create_dir(project.path("textures")).unwrap();
        RgbaImage::new(2, 2).save(project.path("textures/tree.PNG")).unwrap();

        let checked = project.run(&["check", "my scene.RON", "--json"]);
        assert_eq!(checked.json()["diagnostics"], serde_json::json!([]), "{name}");
        let node = project.run(&["inspect", "my scene.RON"]).succeeded().json()["nodes"][0].clone();
        assert_eq!((&node["path"], &node["position"]), (&"羽根".into(), &[1.0, 5.0, 3.0].into()), "{name}");
    }
}

#[test]
fn a_mistake_has_the_same_line_and_column_in_every_encoding() {
    for (name, encode) in encodings() {
        let project = Project::new(&[]);
        project.write("scene.ron", encode("Scene(\n\tnodes: [(name: \"🌬é\", shape: Sphere)],\n)\n"));
        let problem = project.run(&["check", "scene.ron", "--json"]).json()["diagnostics"][0].clone();
        assert_eq!((&problem["line"], &problem["column"]), (&2.into(), &30.into()), "{name}");
    }
}

#[test]
fn a_file_in_an_old_code_page_says_how_to_save_it() {
    let project = Project::new(&[]);
    project.write("scene.ron", b"Scene(\n    nodes: [(name: \"caf\xe9\")],\n)");
    project.run(&["check", "scene.ron"]).failed(1, "save it with the encoding UTF-8").failed(1, "scene.ron:2");
}

#[test]
fn a_name_in_the_wrong_case_is_suggested() {
    let project = Project::new(&[("scene.ron", "Scene(scripts: [\"spinn.rhai\"])"), ("Spin.rhai", "")]);
    project.run(&["check", "scene.ron"]).failed(1, "did you mean `Spin.rhai`?");
}

#[test]
fn escapes_outside_paths_keep_their_meaning() {
    let scene =
        super::parse(r#"Scene(nodes: [(name: "a\tb", model: "caf\u{e9}.glb", script: "new\turn.rhai")])"#).unwrap();
    let node = &scene.nodes[0];
    let strings = [&node.name, &node.model, &node.script].map(|string| string.as_deref().unwrap());
    assert_eq!(strings, ["a\tb", "café.glb", "new/turn.rhai"]);
}

#[test]
fn a_string_of_several_lines_is_the_same_with_either_line_end() {
    let text = "Scene(nodes: [(shape: Label(text: \"one\ntwo\")), (shape: Label(text: r\"one\ntwo\"))])";
    assert_eq!(super::parse(&text.replace('\n', "\r\n")), super::parse(text));
}
