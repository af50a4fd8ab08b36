//! Finding sound files near a scene, and naming a file from one.

use std::collections::VecDeque;
use std::path::{Component, Path, PathBuf};

use crate::audio::EXTENSIONS;
use crate::source;

/// The search goes this many folders down, and stops after looking at so many names.
const DEPTH: usize = 2;
const MOST_NAMES: usize = 5000;

pub fn is_sound(path: &Path) -> bool {
    EXTENSIONS.contains(&source::extension(path).as_str())
}

fn folder_of(scene: &Path) -> &Path {
    scene.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

/// The sound files in a scene's folder and in those below it, each with its name from there. The nearest come first.
pub fn sounds_near(scene: &Path) -> Vec<(String, PathBuf)> {
    let (mut folders, mut found) = (VecDeque::from([(folder_of(scene).to_owned(), String::new())]), Vec::new());
    let mut names_left = MOST_NAMES;
    while let Some((folder, prefix)) = folders.pop_front().filter(|_| names_left > 0) {
        let mut paths =
            Vec::from_iter(folder.read_dir().into_iter().flatten().flatten().take(names_left).map(|it| it.path()));
        names_left -= paths.len();
        paths.sort_by_cached_key(|path| source::file_name(path).to_lowercase());
        for path in paths.into_iter().filter(|path| !source::file_name(path).starts_with('.')) {
            let name = format!("{prefix}{}", source::file_name(&path));
            if is_sound(&path) && path.is_file() {
                found.push((name, path));
            } else if prefix.matches('/').count() < DEPTH && path.is_dir() {
                folders.push_back((path, name + "/"));
            }
        }
    }
    found
}

/// A file's path as a scene would name it: from the scene's folder, unless the two share no more than a root.
pub fn as_written(file: &Path, scene: &Path) -> String {
    let spell = |path: &Path| path.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/");
    let [whole, folder] = [file, folder_of(scene)].map(|path| std::path::absolute(path).unwrap_or(path.to_owned()));
    if let Ok(inside) = whole.strip_prefix(&folder) {
        return spell(inside);
    }
    // Above a linked folder is its target's parent, so going up needs the real paths.
    let real = |path: &Path| path.canonicalize().unwrap_or(path.to_owned());
    let (target, folder) = (real(folder_of(&whole)).join(whole.file_name().unwrap_or_default()), real(&folder));
    let shared = folder.ancestors().enumerate().find(|(_, above)| target.starts_with(above));
    match shared.filter(|(_, above)| above.components().any(|it| matches!(it, Component::Normal(_)))) {
        Some((steps, above)) => {
            format!("{}{}", "../".repeat(steps), spell(target.strip_prefix(above).unwrap_or(&target)))
        }
        None => spell(&whole),
    }
}
