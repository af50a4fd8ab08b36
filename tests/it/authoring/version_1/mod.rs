//! The scenes that shipped with format version 1, kept as they were. Never edit them: what users saved must keep opening.
//!
//! Each line of `pictures.txt` names a picture, its scene and the options that drew it. That release drew the pictures,
//! which are stored at a fifth of their size.

use image::imageops::thumbnail;
use rayon::prelude::*;

use super::render;
use crate::support::{pinwheel, read_picture, repository, run};

#[test]
fn its_scenes_open_cleanly_and_draw_what_they_drew() {
    let folder = repository("tests/it/authoring/version_1");
    let list = std::fs::read_to_string(folder.join("pictures.txt")).unwrap();
    let entries = Vec::from_iter(list.lines().map(|line| Vec::from_iter(line.split(' '))));
    assert_eq!(entries.len(), 39);
    let scenes = entries.iter().map(|words| folder.join(words[1]));
    let problems = run(pinwheel(&["check", "--json"]).args(scenes)).succeeded().json();
    assert_eq!(problems["diagnostics"], serde_json::json!([]));

    let complaint = |words: &Vec<&str>| {
        let expected = read_picture(folder.join(format!("pictures/{}.png", words[0])));
        let drawn = thumbnail(&render(&folder.join(words[1]), &[&words[2..], &["--size=400x250"]].concat()), 80, 50);
        let apart = drawn.iter().zip(expected.iter()).filter(|(one, other)| one.abs_diff(**other) > 12).count();
        let allowed = match words[0] {
            // A flock takes another course when the last bits of maths change.
            "ocean" | "neighbors" => 1500,
            // Captions' see-through panels blend as in CSS, and so are darker.
            "gears" | "text" => 500,
            _ => 60,
        };
        (apart > allowed).then(|| format!("{}: {apart} channels differ", words[0]))
    };
    let complaints: Vec<_> = entries.par_iter().filter_map(complaint).collect();
    assert!(complaints.is_empty(), "{complaints:#?}");
}
