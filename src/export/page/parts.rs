//! Which parts of the player a scene may need. `web/build/parts.js` says what each holds.
//!
//! Scripts can make bodies and formulas at any time, so this goes by the words in the files, and errs towards more.

use std::path::{Path, PathBuf};

use crate::asset::{IMAGE_EXTENSIONS, MODEL_EXTENSIONS};
use crate::audio;
use crate::source::{extension, library};

type Words = &'static [&'static str];

/// Each part, the extensions of the files that need it, and the words that may.
const NEEDS: [(&str, &[Words], Words); 8] = [
    ("text", &[&["ttf", "otf", "ttc", "otc"]], &["text", "Text", "Label", "Caption", "subtitles"]),
    ("formulas", &[], &["$", "math", "\\x24", "\\u{24}", "\\u0024"]),
    ("physics", &[], &["body", "joint"]),
    ("sound", &[audio::EXTENSIONS], &[]),
    ("models", &[&MODEL_EXTENSIONS], &[]),
    ("pictures", &[IMAGE_EXTENSIONS, &["glb", "gltf"]], &[]),
    ("solids", &[&["svg"]], &["combine"]),
    ("tables", &[&MODEL_EXTENSIONS, &["csv", "tsv", "srt", "vtt", "mtl", "svg"]], &["data"]),
];
/// The parts for files that may have any name.
const KNOWN_BY_CONTENT: [&str; 3] = ["text", "sound", "pictures"];
/// The files whose words can reach a node.
const WORDY: [&str; 7] = ["ron", "rhai", "csv", "tsv", "json", "srt", "vtt"];

pub fn all() -> impl Iterator<Item = &'static str> {
    NEEDS.iter().map(|(part, ..)| *part)
}

pub(super) fn needed_by(path: &Path, content: &[u8]) -> Vec<&'static str> {
    let extension = &*extension(path);
    let text = encoding_rs::UTF_8.decode(if WORDY.contains(&extension) { content } else { &[] }).0;
    // In a script, this only puts a value into a string.
    let text = if extension == "rhai" { text.replace("${", "").into() } else { text };
    let is_known =
        |it: &str| it == "wgsl" || WORDY.contains(&it) || NEEDS.iter().any(|need| need.1.concat().contains(&it));
    let needs = NEEDS.iter().filter(|(part, extensions, words)| {
        extensions.concat().contains(&extension)
            || words.iter().any(|word| text.contains(word))
            || (!is_known(extension) && KNOWN_BY_CONTENT.contains(part))
    });
    let mut parts = Vec::from_iter(needs.map(|(part, ..)| *part));
    if text.contains(library::PREFIX) && !library::holds(path) {
        let in_library = |name| PathBuf::from(format!("{}{name}", library::PREFIX));
        parts.extend(library::FILES.iter().flat_map(|(name, text)| needed_by(&in_library(name), text.as_bytes())));
    }
    parts
}
