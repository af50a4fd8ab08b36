//! Takes in the player for web pages, if it has been built, and gives the main thread on macOS a deep stack.

use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};
use std::{env, fs};

/// As `STACK_BYTES` in the library.
const STACK_BYTES: usize = 256 << 20;
const PLAYER: &str = "web/dist";
const PLAYER_SOURCES: [&str; 3] = ["src", "shaders", "web/src"];
/// Unpacking or copying the source gives its files times that are up to this far apart.
const SAME_TIME: Duration = Duration::from_secs(30);

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    // Only there must the window stay on the main thread.
    if env::var("CARGO_CFG_TARGET_OS").is_ok_and(|system| system == "macos") {
        println!("cargo::rustc-link-arg-bins=-Wl,-stack_size,{STACK_BYTES:#x}");
    }
    if env::var_os("CARGO_FEATURE_EXPORT").is_some() {
        list_player();
    }
}

fn list_player() {
    let mut files = files_under(Path::new(PLAYER));
    files.retain(|file| file.file_name().is_some_and(|name| name.to_string_lossy().starts_with("pinwheel")));
    files.sort();
    let sources = PLAYER_SOURCES.iter().filter(|folder| !files.is_empty() && Path::new(folder).exists());
    sources.clone().chain([&PLAYER]).for_each(|folder| println!("cargo::rerun-if-changed={folder}"));
    let edited = last_change(&Vec::from_iter(sources.flat_map(|folder| files_under(Path::new(folder)))));
    let is_outdated = edited.zip(last_change(&files)).is_some_and(|(edited, built)| edited > built + SAME_TIME);
    // The checkout may be moved before this runs again, so no absolute path is written.
    let entry = |file: &PathBuf| {
        let name = file.file_name().unwrap_or_default();
        format!(r#"({name:?}, include_bytes!(concat!(env!("CARGO_MANIFEST_DIR"), "/{PLAYER}/", {name:?}))),"#)
    };
    let entries = String::from_iter(files.iter().map(entry));
    let code = format!("static FILES: &[PlayerFile] = &[{entries}];\nconst IS_OUTDATED: bool = {is_outdated};\n");
    let out = PathBuf::from(env::var_os("OUT_DIR").expect("cargo sets it"));
    fs::write(out.join("web_player.rs"), code).expect("the build's folder can be written to");
}

fn files_under(path: &Path) -> Vec<PathBuf> {
    match path.read_dir() {
        Ok(entries) => entries.flatten().flat_map(|entry| files_under(&entry.path())).collect(),
        Err(_) => vec![path.to_owned()],
    }
}

fn last_change(files: &[PathBuf]) -> Option<SystemTime> {
    files.iter().filter_map(|file| file.metadata().and_then(|metadata| metadata.modified()).ok()).max()
}
