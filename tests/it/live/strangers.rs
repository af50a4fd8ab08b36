//! A scene from a stranger can write nothing, start nothing, and have no private file quoted.

use std::os::unix::fs::symlink;

use crate::support::{Project, run};

const SECRET: &str = "swordfish";

#[test]
fn no_diagnostic_quotes_a_file_that_is_not_a_scene_script_or_shader() {
    let project = Project::new(&[]);
    let private = ["key", "key.txt", "key.json", "key.csv", "key.obj", "key.ply", "key.stl", "key.gltf", "key.ttf"];
    for name in private {
        project.write(name, format!("{SECRET} = \"{SECRET}\n{{{SECRET}: ,,\nv {SECRET}\nKd {SECRET}\n"));
    }
    let links = ["link.ron", "link.rhai", "link.wgsl", "link.png", "link.glb"];
    links.iter().for_each(|name| symlink("key", project.path(name)).unwrap());

    for (number, name) in private.iter().chain(&links).enumerate() {
        project.write(&format!("{number}.rhai"), format!("import {name:?} as key;"));
        project.write(&format!("{number}.wgsl"), format!("#include {name:?}"));
        project.write(&format!("{number}.obj"), format!("mtllib {name}\nusemtl a\nv 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3"));
        let nodes = format!(
            r#"(script: {name:?}), (script: "{number}.rhai"), (model: {name:?}), (model: "{number}.obj"),
            (shape: Box(), material: Shader(path: {name:?})), (shape: Box(), material: Shader(path: "{number}.wgsl")),
            (shape: Box(), material: Unlit(texture: {name:?})), (shape: Text(font: {name:?}))"#
        );
        project
            .write("scene.ron", format!("Scene(include: [{name:?}], data: {{\"table\": {name:?}}}, nodes: [{nodes}])"));
        let refused = project.run(&["check", "scene.ron"]).failed(1, &format!("{number}.wgsl"));
        assert!(!format!("{refused:?}").contains(SECRET), "{}", refused.stderr);
    }
}

#[test]
fn a_script_has_no_way_to_write_start_or_wait() {
    let project = Project::with_scene(r#"Scene(scripts: ["main.rhai"])"#);
    for call in ["open_file", "write", "create_dir", "system", "cmd", "env", "eval", "sleep", "timestamp"] {
        let argument = match call {
            "sleep" => "1",
            "timestamp" => "",
            _ => "\"made\"",
        };
        project.write("main.rhai", format!("{call}({argument});"));
        project.run(&["check", "scene.ron"]).failed(1, "main.rhai:1");
    }
    assert_eq!(project.list(""), ["main.rhai", "scene.ron"]);
}

#[test]
fn a_scene_cannot_send_commands_to_the_terminal() {
    // This would set the window's title.
    let command = "\u{1b}]0;title\u{7}";
    let project = Project::new(&[
        ("printing.ron", r#"Scene(scripts: ["main.rhai"])"#),
        ("main.rhai", &format!("print(\"{command}\");")),
        (
            "broken.ron",
            &format!(r#"Scene(materials: {{"{command}": Unlit()}}, nodes: [(material: "x", model: "{command}")])"#),
        ),
    ]);
    for scene in ["printing.ron", "broken.ron"] {
        let mut render = project.command(&["render", scene, "-o", "out.png", "--size=8x8"]);
        let stderr = run(render.env("CLICOLOR_FORCE", "1").env_remove("NO_COLOR")).stderr;
        assert!(stderr.contains("title") && !stderr.contains("\u{1b}]") && !stderr.contains('\u{7}'), "{stderr:?}");
    }
}
