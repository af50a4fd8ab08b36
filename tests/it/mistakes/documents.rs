//! The manual is true: its examples pass `check`, and its scene reference is today's.
//!
//! - A `ron` block is a scene, some of a scene's fields, or some nodes.
//! - A `rhai` block runs as the only scene script of the nearest scene above it.
//! - A `wgsl` block is a material with no uniforms.
//! - A block tagged as in `rhai name=spin.rhai` is a file beside the page, which a scene on the page must use.
//!   A later block of that name is its next version.

use std::path::{Path, PathBuf};

use pinwheel::format::rewrite;
use pinwheel::format::syntax::meaning;
use pinwheel::player::{CHECKED_SECONDS, Options, Player};
use pinwheel::source::{Sources, extension};

use super::rendered;
use crate::support::{Project, assert_is_current, on_deep_stack, repository};

#[test]
fn the_scene_reference_is_current() {
    let page = pinwheel::format::reference();
    assert_is_current("docs/scene-reference.md", &page);
    assert!(!page.contains("|  |\n"), "a field or a variant has no doc comment");
}

struct Block<'p> {
    line: usize,
    language: &'p str,
    name: Option<&'p str>,
    text: String,
}

fn blocks(page: &str) -> Vec<Block<'_>> {
    let mut lines = page.lines().enumerate();
    let mut blocks = Vec::new();
    while let Some((index, tag)) = lines.find_map(|(index, line)| Some((index, line.trim().strip_prefix("```")?))) {
        let body = lines.by_ref().map(|(_, line)| line).take_while(|line| line.trim() != "```");
        let (language, name) = tag.split_once(" name=").map_or((tag, None), |(language, name)| (language, Some(name)));
        blocks.push(Block { line: index + 1, language, name, text: body.map(|line| format!("{line}\n")).collect() });
    }
    blocks
}

impl Block<'_> {
    fn scene(&self) -> Option<String> {
        match meaning(&self.text).next().filter(|_| self.language == "ron")? {
            "Scene" => Some(self.text.clone()),
            _ if self.name.is_some() => None,
            "(" => Some(format!("Scene(nodes: [{}])", self.text)),
            _ => Some(format!("Scene({})", self.text)),
        }
    }

    fn file_name(&self) -> String {
        self.name.map_or_else(|| format!("example-{}.{}", self.line, self.language), str::to_owned)
    }
}

/// The name and the text of the scene that tries out the last of `so_far`, if that is not left to a later one.
fn trial(so_far: &[Block], later: &[Block]) -> Option<(String, String)> {
    let (block, earlier) = so_far.split_last()?;
    let nearest = so_far.iter().rev().find_map(|block| Some((block.file_name(), block.scene()?)));
    let name = block.file_name();
    match (block.language, block.name) {
        _ if block.scene().is_some() => nearest,
        ("rhai", None) => {
            let (scene_name, scene) = nearest.unwrap_or(("empty.ron".into(), "Scene()".into()));
            let with_script = rewrite::set(&scene.as_str().into(), &["scripts".into()], &format!("[{name:?}]"));
            Some((scene_name, with_script.map_or(scene, |text| text.to_string())))
        }
        ("wgsl", None) => {
            Some(("shaded.ron".into(), format!("Scene(nodes: [(shape: Box(), material: Shader(path: {name:?}))])")))
        }
        (_, Some(_)) => {
            // A new version that needs the next version of the scene is checked with that.
            let next = later.iter().find(|next| next.name.is_some() || next.scene().is_some());
            let is_new_version = earlier.iter().any(|other| other.name == block.name);
            nearest.filter(|_| is_new_version && next.is_none_or(|next| next.scene().is_none()))
        }
        _ => None,
    }
}

fn failures(page: &Path) -> Vec<String> {
    let text = std::fs::read_to_string(page).unwrap();
    let blocks = blocks(&text);
    let (mut failures, mut used) = (Vec::new(), Vec::new());
    for (index, block) in blocks.iter().enumerate() {
        let (so_far, later) = blocks.split_at(index + 1);
        let Some((name, scene)) = trial(so_far, later) else { continue };
        let (mut sources, path) = (Sources::default(), page.with_file_name(name));
        // A file that the page gives only later is there from the start.
        for file in later.iter().rev().chain(so_far) {
            sources.overlay(page.with_file_name(file.file_name()), file.text.as_str());
        }
        sources.overlay(&path, scene);
        let mut player = Player::open(sources, &path, &Options::default());
        player.seek(CHECKED_SECONDS);
        used.extend_from_slice(player.files());
        if !player.problems().is_empty() {
            failures.push(format!("{}:{}\n{}", page.display(), block.line, rendered(&player.problems())));
        }
    }
    let unused =
        blocks.iter().filter(|block| block.name.is_some_and(|name| !used.contains(&page.with_file_name(name))));
    failures.extend(unused.map(|block| format!("{}:{}: no scene uses this file", page.display(), block.line)));
    failures
}

#[test]
fn every_example_in_the_manual_passes_check() {
    let folders = [repository(""), repository("docs")];
    let files = folders.iter().flat_map(|folder| folder.read_dir().unwrap()).map(|entry| entry.unwrap().path());
    let pages: Vec<PathBuf> = files.filter(|path| extension(path) == "md").collect();
    assert!(!pages.is_empty());
    let failures: Vec<_> = on_deep_stack(|| pages.iter().flat_map(|page| failures(page)).collect());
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
        assert_eq!(on_deep_stack(|| failures(&project.path("page.md"))).len(), 1, "{example}");
    }
}
