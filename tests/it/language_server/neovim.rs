//! The binary, driven by a real editor.

use std::process::Command;

use serde_json::json;

use crate::support::{BINARY, Project, run};

#[test]
fn neovim_shows_a_problem_completes_jumps_and_formats() {
    let scene = "Scene(\nmaterials:{\"oak\":Phong()},\nnodes:[(name:\"🌬\",material:\"oak\",shape:Shpere())])\n";
    let project = Project::new(&[("my scene.ron", scene), ("session.lua", include_str!("session.lua"))]);
    let mut neovim = Command::new("nvim");
    neovim.args(["--headless", "--clean", "-n", "-c", "luafile session.lua", "my scene.ron"]);
    neovim.current_dir(project.root()).env("PINWHEEL", BINARY);
    neovim.env("XDG_CACHE_HOME", project.root()).env("XDG_STATE_HOME", project.root());
    let seen = run(&mut neovim).succeeded().json();
    assert_eq!(seen, json!({"underlined": "Shpere", "offers_sphere": true, "definition_line": 1, "exit_status": 0}));
    let mended = "Scene(\n    materials: {\"oak\": Phong()},\n    nodes: [(name: \"🌬\", material: \"oak\", shape: Sphere())],\n)\n";
    assert_eq!(project.read("my scene.ron"), mended);
}
