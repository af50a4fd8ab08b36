//! `pinwheel new`, and opening a folder or a model.

use super::kit::Kind;
use crate::support::{Project, center_color, repository};

#[test]
fn a_new_project_is_clean_and_tidy_and_its_film_loops() {
    let project = Project::new(&[]);
    let made = project.run(&["new", "my garden"]).succeeded();
    assert!(made.stderr.contains("pinwheel 'my garden/scene.ron'"), "{}", made.stderr);
    assert_eq!(project.list("my garden"), ["motion.rhai", "scene.ron", "stripes.wgsl"]);
    assert_eq!(project.run(&["check", "my garden", "--json"]).succeeded().json()["diagnostics"], serde_json::json!([]));
    project.run(&["fmt", "--check", "my garden/scene.ron"]).succeeded();

    let [start, later, end] = ["0", "0.3", "4"].map(|time| {
        project.run(&["render", "my garden", "-o", "out.png", "--size=96x54", "--time", time]).succeeded();
        project.picture("out.png")
    });
    let changed =
        |other: &image::RgbaImage| start.iter().zip(other.iter()).filter(|(a, b)| a.abs_diff(**b) > 8).count();
    assert!(changed(&later) > 200 && changed(&end) < 20, "{} and {}", changed(&later), changed(&end));
}

#[test]
fn new_never_overwrites_and_writes_all_or_nothing() {
    let project = Project::new(&[("taken/stripes.wgsl", "mine"), ("shared/notes.txt", "mine")]);
    project.run(&["new", "taken"]).failed(1, "already exists");
    assert_eq!(
        (project.list("taken"), project.read("taken/stripes.wgsl")),
        (vec!["stripes.wgsl".into()], "mine".into())
    );
    project.run(&["new", "shared"]).succeeded();
    assert_eq!(project.read("shared/notes.txt"), "mine");
    project.run(&["new", "shared/notes.txt"]).failed(1, "cannot write");
}

#[test]
fn every_example_is_copied_with_all_that_it_uses() {
    let project = Project::new(&[]);
    let refusal = project.run(&["new", "copy", "--example", "?"]).failed(2, "windmill").stderr;
    let names = refusal.split_once("possible values: ").unwrap().1.split_once(']').unwrap().0;
    for name in names.split(", ") {
        let made = project.run(&["new", name, "--example", name]).succeeded();
        for file in made.stdout.lines() {
            let original = repository(file.strip_prefix(&format!("{name}/")).unwrap());
            assert!(std::fs::read(project.path(file)).unwrap() == std::fs::read(original).unwrap(), "{file}");
        }
        project.run(&["inspect", made.stderr.split_whitespace().last().unwrap()]).succeeded();
    }
}

#[test]
fn a_model_named_on_the_command_line_is_framed_and_lit() {
    let project = Project::new(&[]);
    project.write("My Square.PLY", Kind::Mesh.content(0));
    project.run(&["render", "My Square.PLY", "-o", "out.png", "--size=32x32"]).succeeded();
    let [red, green, blue] = center_color(&project.picture("out.png"));
    assert!(red > 120 && green < 100 && blue < 100, "{:?}", [red, green, blue]);
    assert_eq!(project.list(""), ["My Square.PLY", "out.png"]);
}
