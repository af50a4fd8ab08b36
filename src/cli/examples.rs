//! The shipped scenes and the files that they use, carried in the binary.

use std::path::{Path, PathBuf};

use include_dir::{Dir, DirEntry, include_dir};

use crate::source::{Sources, extension};

/// The virtual folder that the examples are served from when they play from memory.
const ROOT: &str = "built-in";

static SCENES: Dir = include_dir!("$CARGO_MANIFEST_DIR/scenes");
static SCRIPTS: Dir = include_dir!("$CARGO_MANIFEST_DIR/scripts");

/// A path in the repository, and that file's content.
pub type ExampleFile = (PathBuf, &'static [u8]);

fn files() -> Vec<ExampleFile> {
    let mut files = Vec::new();
    for (name, folder) in [("scenes", &SCENES), ("scripts", &SCRIPTS)] {
        collect(Path::new(name), folder, &mut files);
    }
    files
}

fn collect(root: &Path, folder: &'static Dir, files: &mut Vec<ExampleFile>) {
    for entry in folder.entries() {
        match entry {
            DirEntry::Dir(inner) => collect(root, inner, files),
            DirEntry::File(file) => files.push((root.join(file.path()), file.contents())),
        }
    }
}

/// Each example's name, and its scene file in the repository. Folders named `parts` and `library` hold only includes.
fn scenes() -> impl Iterator<Item = (String, PathBuf)> {
    let is_scene = |path: &PathBuf| {
        extension(path) == "ron" && !path.iter().any(|folder| folder == "parts" || folder == "library")
    };
    let scenes = files().into_iter().map(|(path, _)| path).filter(is_scene);
    scenes.filter_map(|path| {
        // The prefix keeps names unique, since `windmill` is also one of the classics.
        let prefix = if path.starts_with("scenes/classics") { "classic-" } else { "" };
        Some((format!("{prefix}{}", path.file_stem()?.to_str()?), path))
    })
}

pub fn names() -> Vec<String> {
    let mut names: Vec<_> = scenes().map(|(name, _)| name).collect();
    names.sort();
    names
}

/// `name` must be one of [`names`].
pub fn scene_file(name: &str) -> PathBuf {
    scenes().find(|(known, _)| known == name).expect("the example is shipped").1
}

/// Sources that serve the examples, and the path of one of them there.
pub fn open(name: &str) -> (Sources, PathBuf) {
    let mut sources = Sources::default();
    for (path, content) in files() {
        sources.overlay(Path::new(ROOT).join(path), content);
    }
    (sources, Path::new(ROOT).join(scene_file(name)))
}

pub fn files_of(name: &str) -> Vec<ExampleFile> {
    let (sources, scene) = open(name);
    let player = crate::player::Player::open(sources, &scene, &Default::default());
    files().into_iter().filter(|(path, _)| player.files().contains(&Path::new(ROOT).join(path))).collect()
}
