//! With its address space capped at 2 GiB, the binary takes large scenes and refuses outrageous ones.

use std::process::Command;

use super::kit::{Kind, Kit};
use super::viewers::{Viewer, Window};
use crate::support::{BINARY, Project, plain_png, run};

fn capped(project: &Project) -> Command {
    let mut command = Command::new("sh");
    command.args(["-c", r#"ulimit -v 2097152; exec "$0" "$@""#, BINARY]).current_dir(project.root());
    // Every thread reserves address space that it never uses, and there is one for each core.
    command.envs([("LP_NUM_THREADS", "2"), ("RAYON_NUM_THREADS", "2")]).env_remove("WAYLAND_DISPLAY");
    command
}

/// Scenes past a limit, each with words from its refusal. Their files are written to `work`.
fn outrageous_scenes(project: &Project) -> Vec<(String, &'static str)> {
    project.write("work/enormous.png", png_that_claims(60_000));
    project.write("work/enormous.stl", [&[0; 80][..], &u32::MAX.to_le_bytes(), &[0; 50]].concat());
    std::fs::File::create(project.path("work/sparse.glb")).unwrap().set_len(8 << 30).unwrap();
    project.tool("mkfifo", &["work/pipe.png", "work/pipe.rhai"]);
    std::os::unix::fs::symlink("/dev/zero", project.path("work/zero.obj")).unwrap();

    let node = |fields: &str| format!("Scene(nodes: [({fields})])");
    let textured = |file: &str| node(&format!("shape: Box(), material: Unlit(texture: {file:?})"));
    let doubled = |level| format!(r#""p{level}": (children: [(prefab: "p{0}"), (prefab: "p{0}")]),"#, level + 1);
    let prefabs: String = (0..60).map(doubled).collect();
    vec![
        (node("shape: Box(), repeat: Grid(count: (100000, 100000, 100000))"), "scene.ron:1"),
        (node("repeat: Ring(count: 3000), children: [(repeat: Ring(count: 3000))]"), "limit"),
        (node("shape: Sphere(segments: 2000000000)"), "scene.ron:1"),
        (format!(r#"Scene(prefabs: {{{prefabs} "p60": ()}}, nodes: [(prefab: "p0")])"#), "limit"),
        (format!("Scene(nodes: [{}", "(".repeat(100_000)), "nested too deeply"),
        (textured("enormous.png"), "too large"),
        (textured("pipe.png"), "not an ordinary file"),
        (node(r#"script: "pipe.rhai""#), "not an ordinary file"),
        (node(r#"model: "zero.obj""#), "not an ordinary file"),
        (node(r#"model: "enormous.stl""#), "enormous.stl"),
        (node(r#"model: "sparse.glb""#), "larger than the limit"),
    ]
}

fn png_that_claims(side: u32) -> Vec<u8> {
    const SIGNATURE_AND_HEADER_BYTES: usize = 33;
    let mut header = Vec::new();
    drop(png::Encoder::new(&mut header, side, side).write_header().unwrap());
    [&header[..SIGNATURE_AND_HEADER_BYTES], &plain_png([0; 3])[SIGNATURE_AND_HEADER_BYTES..]].concat()
}

#[test]
fn outrageous_scenes_are_refused_in_a_few_lines() {
    let project = Project::new(&[]);
    for (scene, refusal) in outrageous_scenes(&project) {
        project.write("work/scene.ron", scene);
        let refused = run(capped(&project).args(["check", "work"])).failed(1, refusal);
        assert!(refused.stderr.len() < 5000, "{}", refused.stderr);
    }
}

#[test]
fn a_million_nodes_and_256_levels_are_drawn() {
    let deep = format!("{}(shape: Box()){}", "(children: [".repeat(256), "])".repeat(256));
    let many = "(repeat: Grid(count: (100, 100, 100)))";
    let project = Project::with_scene(&format!("Scene(nodes: [{deep}, {many}])"));
    run(capped(&project).args(["render", "scene.ron", "-o", "out.png", "--size=32x32"])).succeeded();
    let picture = project.picture("out.png");
    assert_ne!(picture.get_pixel(16, 16), picture.get_pixel(0, 0));
}

#[test]
fn a_window_outlasts_outrageous_scenes_and_runaway_scripts() {
    let kit = Kit::new();
    let mut window = Window::open_with(capped(&kit.project));
    let scenes = outrageous_scenes(&kit.project).into_iter().map(|(scene, refusal)| (Kind::Scene, scene, refusal));
    let runaways = ["loop {}", "tick(t, dt)", "let text = \"x\"; loop { text += text; }"];
    let scripts = runaways.map(|body| (Kind::Script, format!("fn tick(t, dt) {{\n{body} }}"), "main.rhai:2"));
    let mut versions = [0; _];
    for (kind, text, refusal) in scenes.chain(scripts) {
        let printed = window.player.stderr().len();
        kit.project.write(kind.file(), text);
        window.player.wait_for_stderr_after(printed, refusal);
        versions[kind as usize] += 1;
        kit.write(kind, versions[kind as usize]);
        window.wait_for(versions);
    }
}
