//! What can be told of web pages with no browser. `tests/web/pages` has the rest.

use std::path::Path;

use pinwheel::Options;
use pinwheel::internals::export::page::{Bundle, ProjectFolder, player};

use crate::support::{Project, on_deep_stack, repository};

fn bundle_of(scene: &Path) -> Bundle {
    on_deep_stack(|| {
        let project = ProjectFolder::of(scene, None).unwrap();
        let player = project.open(&Options::default());
        assert_eq!(project.problems(&player), []);
        project.bundle(&player)
    })
}

#[test]
fn a_binary_without_the_player_says_which_command_gets_it() {
    let project = Project::with_scene("Scene()");
    let exported = project.run(&["export", "scene.ron", "-o", "page.html"]);
    if player::files().is_ok() {
        exported.succeeded();
        assert!(project.read("page.html").contains("<pinwheel-player"));
    } else {
        exported.failed(1, "scripts/web.sh");
        project.run(&["serve", "scene.ron"]).failed(1, "scripts/web.sh");
        assert_eq!(project.list(""), ["scene.ron"]);
    }
}

#[test]
fn options_of_the_other_kind_of_export_are_refused() {
    let project = Project::with_scene("Scene()");
    project.run(&["export", "scene.ron", "-o", "a.glb", "--editor"]).failed(2, "for web pages");
    project.run(&["export", "scene.ron", "-o", "a.html", "--fps", "30"]).failed(2, "for glTF");
}

#[test]
fn the_windmill_brings_its_script_and_no_copy_of_a_built_in_shader() {
    let bundle = bundle_of(&repository("scenes/windmill.ron"));
    assert_eq!(Vec::from_iter(bundle.files.keys()), ["scenes/windmill.ron", "scripts/windmill.rhai"]);
    assert!(bundle.parts().is_empty());
}

#[test]
fn what_only_a_script_makes_brings_its_part_too() {
    let parts = |script: &str| {
        let scene = r#"Scene(nodes: [(name: "a", shape: Box())], scripts: ["a.rhai"])"#;
        bundle_of(&Project::new(&[("scene.ron", scene), ("a.rhai", script)]).path("scene.ron")).parts()
    };
    assert_eq!(parts(r#"fn tick(t, dt) { if t > 9.0 { scene["a"].body = #{Dynamic: #{}}; } }"#), ["physics"]);
    assert_eq!(parts(r#"fn tick(t, dt) { scene["a"].shape = #{Label: #{text: `$x^${t}$`}}; }"#), ["formulas", "text"]);
    assert!(parts("fn tick(t, dt) { print(`${t}`); }").is_empty());
}
