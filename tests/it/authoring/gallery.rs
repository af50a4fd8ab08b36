//! Scenes, their pictures and docs/gallery.md go one to one. `PINWHEEL_BLESS=1` draws the pictures again.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use image::RgbaImage;
use rayon::prelude::*;

use super::render;
use crate::support::{Project, files_under, pinwheel, repository, run, shipped_scenes, stale_picture};

/// `[![what](PICTURE "--time T")](SCENE)`
struct Entry {
    picture: PathBuf,
    arguments: String,
    scene: PathBuf,
}

fn entries() -> Vec<Entry> {
    let entry = |text: &str| {
        let (picture, rest) = text.split_once("](")?.1.split_once(" \"")?;
        let (arguments, rest) = rest.split_once("\")](../")?;
        let scene = repository(rest.split_once(')')?.0);
        Some(Entry { picture: repository("docs").join(picture), arguments: arguments.to_owned(), scene })
    };
    let page = std::fs::read_to_string(repository("docs/gallery.md")).unwrap();
    page.split("[![").skip(1).map(|text| entry(text).unwrap_or_else(|| panic!("not an entry: {text}"))).collect()
}

fn scenes() -> BTreeSet<PathBuf> {
    shipped_scenes().into_iter().collect()
}

#[track_caller]
fn assert_lists_each_once(listed: Vec<PathBuf>, files: BTreeSet<PathBuf>) {
    let distinct = BTreeSet::from_iter(listed.iter().cloned());
    let unmatched: Vec<_> = distinct.symmetric_difference(&files).collect();
    assert!(unmatched.is_empty(), "either in docs/gallery.md or on disk, but not both: {unmatched:#?}");
    assert_eq!(listed.len(), files.len(), "docs/gallery.md lists a file twice");
}

#[test]
fn every_scene_and_every_picture_is_in_the_gallery_once() {
    let (listed_scenes, listed_pictures) = entries().into_iter().map(|entry| (entry.scene, entry.picture)).unzip();
    assert_lists_each_once(listed_scenes, scenes());
    assert_lists_each_once(listed_pictures, files_under(&repository("docs/images/gallery")));
}

#[test]
fn the_name_of_each_picture_is_that_of_an_example() {
    let project = Project::new(&[]);
    let refusal = project.run(&["new", "copy", "--example", "?"]).stderr;
    let offered = refusal.split_once("possible values: ").unwrap().1.split_once(']').unwrap().0;
    let mut shown = Vec::from_iter(entries().iter().map(|it| it.picture.file_stem().unwrap().display().to_string()));
    shown.sort();
    assert_eq!(offered, shown.join(", "));

    project.run(&["new", "copy", "--example", "windmill"]).succeeded();
    assert_eq!(project.list("copy/scenes"), ["windmill.ron"]);
}

#[test]
fn every_scene_is_clean_and_formatted() {
    let problems = run(pinwheel(&["check", "--json"]).args(scenes())).succeeded().json();
    assert_eq!(problems["diagnostics"], serde_json::json!([]));
    run(pinwheel(&["fmt", "--check"]).args(scenes())).succeeded();
}

pub fn draw(scene: &Path, arguments: &str) -> RgbaImage {
    render(scene, &Vec::from_iter(arguments.split(' ').chain(["--size=400x250"])))
}

#[test]
fn every_scene_draws_its_picture() {
    let complaint = |entry: &Entry| stale_picture(&entry.picture, &draw(&entry.scene, &entry.arguments));
    let complaints: Vec<_> = entries().par_iter().filter_map(complaint).collect();
    assert!(complaints.is_empty(), "{}", complaints.join("\n"));
}
