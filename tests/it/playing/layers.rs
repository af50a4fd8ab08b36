//! The architecture's rules on who may use what.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use crate::support::repository;

/// A module may use those in its own row and the rows above it.
const LAYERS: [&[&str]; 10] = [
    &["diagnostic", "source", "atomic", "simd"],
    &["format"],
    &["geometry", "asset", "shader"],
    &["plan", "animation", "audio"],
    &["world"],
    &["script", "physics", "speaker", "watch"],
    &["project", "player", "edit"],
    &["render"],
    &["viewing", "window", "web", "export", "serve", "lsp", "cli", "threads"],
    &["embedding"],
];

/// Each library, and the only modules that may name it.
const CONFINED: [(&str, &[&str]); 8] = [
    ("rhai", &["script"]),
    ("cranelift_codegen", &["script"]),
    ("rapier3d", &["physics"]),
    ("wgpu", &["render", "viewing", "window", "web", "cli"]),
    ("winit", &["window"]),
    ("notify", &["watch"]),
    ("pulseaudio", &["speaker"]),
    ("cpal", &["speaker"]),
];

fn rust_files(path: &Path) -> Vec<PathBuf> {
    match path.read_dir() {
        Ok(entries) => entries.flat_map(|entry| rust_files(&entry.unwrap().path())).collect(),
        Err(_) => vec![path.to_owned()],
    }
}

fn code_of(file: &Path) -> String {
    let text = std::fs::read_to_string(file).unwrap();
    Vec::from_iter(text.lines().filter(|line| !line.trim_start().starts_with("//"))).join("\n")
}

/// The file that each step of a `super::` or `crate::` path in `file` would name, whether or not it exists.
fn imports(file: &Path) -> BTreeSet<PathBuf> {
    let ends_path = |c: char| !c.is_alphanumeric() && !"_:".contains(c);
    let (mut found, mut open_braces) = (BTreeSet::new(), Vec::<PathBuf>::new());
    for piece in code_of(file).split_inclusive(ends_path) {
        if open_braces.is_empty() && !piece.starts_with("super::") && !piece.starts_with("crate::") {
            continue;
        }
        let mut path = open_braces.last().cloned().unwrap_or_else(|| file.with_extension(""));
        for step in piece.trim_end_matches(ends_path).split("::").filter(|step| !step.is_empty()) {
            match step {
                "crate" => path = repository("src"),
                "super" => _ = path.pop(),
                name => path.push(name),
            }
            found.insert(path.with_extension("rs"));
        }
        if piece.ends_with("::{") {
            open_braces.push(path);
        } else if piece.ends_with('}') {
            open_braces.pop();
        }
    }
    found.remove(file);
    found
}

/// Whether `code` has a path that starts with `name`.
fn names(code: &str, name: &str) -> bool {
    code.match_indices(&format!("{name}::"))
        .any(|(at, _)| !code[..at].ends_with(|c: char| c.is_alphanumeric() || "_:".contains(c)))
}

#[test]
fn modules_use_only_the_layers_above_them() {
    let source = repository("src");
    let mut faults = Vec::new();
    for file in rust_files(&source) {
        let module = Path::new(file.strip_prefix(&source).unwrap().iter().next().unwrap())
            .file_stem()
            .unwrap()
            .to_str()
            .unwrap();
        if ["lib", "main", "process"].contains(&module) {
            continue;
        }
        let row =
            LAYERS.iter().position(|row| row.contains(&module)).unwrap_or_else(|| panic!("{module} is in no layer"));
        let code = code_of(&file);
        let grouped: String = code.split("use crate::{").skip(1).map(|list| list.split(';').next().unwrap()).collect();
        let uses = |other: &str| {
            code.contains(&format!("crate::{other}")) || grouped.split([',', ' ', '}', ':']).any(|name| name == other)
        };
        let below = LAYERS[row + 1..]
            .iter()
            .flat_map(|row| row.iter())
            .chain(["script", "player", "plan"].iter().filter(|_| module == "render"));
        faults.extend(below.filter(|other| uses(other)).map(|other| format!("{} uses {other}", file.display())));
        let foreign = CONFINED.iter().filter(|(library, owners)| !owners.contains(&module) && names(&code, library));
        faults.extend(foreign.map(|(library, _)| format!("{} uses {library}", file.display())));
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

#[test]
fn no_files_import_each_other_in_a_circle() {
    let files = rust_files(&repository("src")).into_iter().filter(|file| !file.ends_with("mod.rs"));
    let mut left = BTreeMap::from_iter(files.map(|file| (file.clone(), imports(&file))));
    // A file is in no circle if it imports none of those that are left, or if none of them imports it.
    loop {
        let files = BTreeSet::from_iter(left.keys().cloned());
        let imported = BTreeSet::from_iter(left.values().flatten().cloned());
        left.retain(|file, own| imported.contains(file) && !own.is_disjoint(&files));
        if left.len() == files.len() {
            break;
        }
    }
    assert!(left.is_empty(), "there is a circle of imports among {:#?}", left.keys());
}

#[test]
fn no_folder_has_more_than_sixteen_files() {
    let mut counts = BTreeMap::<PathBuf, usize>::new();
    for file in rust_files(&repository("src")).iter().filter(|file| file.extension().is_some_and(|end| end == "rs")) {
        *counts.entry(file.parent().unwrap().to_owned()).or_default() += 1;
    }
    counts.retain(|_, count| *count > 16);
    assert!(counts.is_empty(), "group the files of these folders by concept: {counts:#?}");
}

#[test]
fn the_core_and_the_renderer_leave_the_disk_and_the_process_alone() {
    let outer = ["atomic", "cli", "edit", "export", "lsp", "serve", "speaker", "watch", "window", "player/live"]
        .map(|it| format!("{it}/"));
    // The disk's own implementation, the binary, and the search for a graphics card's device file.
    let allowed =
        ["source/file_system.rs", "source/open_file.rs", "threads.rs", "process.rs", "render/device/adapter.rs"];
    let calls =
        ["fs::", ".canonicalize(", ".read_dir(", ".metadata(", ".exists()", ".is_symlink(", "thread::", "set_var"];
    let source = repository("src");
    for file in rust_files(&source) {
        let name = file.strip_prefix(&source).unwrap().to_string_lossy().replace('\\', "/");
        if !allowed.contains(&name.as_str()) && !outer.iter().any(|folder| name.starts_with(folder)) {
            let code = std::fs::read_to_string(&file).unwrap();
            assert_eq!(calls.iter().find(|call| code.contains(*call)), None, "in {name}");
        }
    }
}

/// A mesh can be a collider, and a page's numbers are to be the command's, so all these must come from `libm`.
#[test]
fn nothing_that_scripts_can_see_uses_the_systems_maths() {
    let calls = ["sin", "cos", "tan", "sin_cos", "asin", "acos", "atan", "atan2", "exp", "ln", "powf", "cbrt", "hypot"];
    for module in ["animation", "audio", "asset", "format", "geometry", "physics", "plan", "script", "world"] {
        for file in rust_files(&repository("src").join(module)) {
            let code = code_of(&file);
            assert_eq!(calls.iter().find(|call| code.contains(&format!(".{call}("))), None, "in {}", file.display());
        }
    }
}
