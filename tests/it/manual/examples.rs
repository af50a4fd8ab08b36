//! The manual's examples pass `check`, and its scene reference is today's.

use pinwheel::internals::player::CHECKED_SECONDS;
use pinwheel::{Options, Player, Sources};

use super::page::{Block, Page};
pub use super::trials::{Example, examples};
use crate::support::{Project, assert_is_current, on_deep_stack};

#[test]
fn the_scene_reference_is_current() {
    let page = super::scene_reference::reference();
    assert_is_current("docs/scene-reference.md", &page);
    assert!(!page.contains("|  |\n"), "a field or a variant has no doc comment");
}

fn failures(page: &Page) -> Vec<String> {
    let beside = |name: &str| page.path.with_file_name(name);
    let (mut failures, mut used) = (Vec::new(), Vec::new());
    for example in examples(page) {
        let mut sources = Sources::default();
        example.files.iter().for_each(|(name, text)| sources.overlay(beside(name), text.as_str()));
        let mut player = Player::open(sources, &beside(&example.scene), &Options::default());
        player.seek(CHECKED_SECONDS);
        used.extend_from_slice(player.files());
        let problems = String::from_iter(player.problems().iter().map(|problem| format!("\n{problem}")));
        if !problems.is_empty() {
            failures.push(format!("{}{problems}", page.place(example.line)));
        }
    }
    let is_unused = |block: &&Block| block.name.as_ref().is_some_and(|name| !used.contains(&beside(name)));
    let unused = page.blocks.iter().filter(is_unused);
    failures.extend(unused.map(|block| format!("{}: no scene uses this file", page.place(block.line))));
    failures
}

#[test]
fn every_example_in_the_manual_passes_check() {
    let failures: Vec<_> = on_deep_stack(|| Page::all().iter().flat_map(failures).collect());
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}

#[test]
fn a_wrong_example_is_caught() {
    let examples = [
        "```ron\n(shape: Shpere())\n```",
        "```ron\nnodes: [(material: \"none\")],\n```",
        "```ron\n(name: \"a\")\n```\n```rhai\nscene[\"b\"].visible = false;\n```",
        "```wgsl\nfn shade(in: Fragment) -> vec4f { return 1; }\n```",
        "```rhai name=unused.rhai\n```",
    ];
    for example in examples {
        let project = Project::new(&[("page.md", example)]);
        assert_eq!(on_deep_stack(|| failures(&Page::read(project.path("page.md")))).len(), 1, "{example}");
    }
}
