//! Files load however an editor, a keyboard or an operating system has saved them.

use crate::support::{Project, encodings};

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
