//! Mistakes that people make, files as people save them, and text that no person would write.

mod documents;
mod limits;
mod mutation;
mod ordinary_files;
mod prefab_arguments;
mod right_scripts;
mod suite;

use std::path::Path;

use pinwheel::diagnostic::{Diagnostic, SourceText};
use pinwheel::format::{Scene, parse_scene};
use pinwheel::player::{self, Options};
use pinwheel::source::Sources;

use crate::support::on_deep_stack;

/// Checks `scene` among files that exist only in memory.
fn check<'f>(files: impl IntoIterator<Item = (&'f str, &'f str)>, scene: &str) -> Vec<Diagnostic> {
    let mut sources = Sources::default();
    files.into_iter().for_each(|(name, text)| sources.overlay(name, text));
    on_deep_stack(|| player::check(sources, Path::new(scene), &Options::default()))
}

fn parse(text: &str) -> Result<Scene, Vec<Diagnostic>> {
    on_deep_stack(|| parse_scene(&SourceText::new("scene.ron", text)))
}

fn rendered(problems: &[Diagnostic]) -> String {
    problems.iter().map(|problem| format!("{problem}\n")).collect()
}
