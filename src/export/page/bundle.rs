//! A scene's files as a page gets them.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde_json::json;

use super::parts;
use crate::diagnostic::Diagnostic;
use crate::source::hash;

/// Cheap to clone.
#[derive(Clone, Debug)]
pub struct BundledFile {
    content: Arc<Vec<u8>>,
    version: u64,
    parts: Vec<&'static str>,
}

impl BundledFile {
    pub fn new(path: &Path, content: Vec<u8>) -> Self {
        Self { version: hash(&content), parts: parts::needed_by(path, &content), content: content.into() }
    }

    pub fn bytes(&self) -> &[u8] {
        &self.content
    }
}

pub fn with_slashes(path: &Path) -> String {
    Vec::from_iter(path.iter().map(|step| step.to_string_lossy())).join("/")
}

/// Paths are from the project's folder, with forward slashes.
#[derive(Clone, Debug)]
pub struct Bundle {
    pub scene: String,
    pub files: BTreeMap<String, BundledFile>,
}

impl Bundle {
    pub fn parts(&self) -> Vec<&'static str> {
        let mut parts = Vec::from_iter(self.files.values().flat_map(|file| file.parts.iter().copied()));
        parts.sort();
        parts.dedup();
        parts
    }

    /// What lets the player fetch everything at once. `Manifest` in `web/src/protocol.d.ts` is its twin.
    pub fn manifest(&self) -> serde_json::Value {
        let versions = self.files.iter().map(|(path, file)| (path.clone(), format!("{:x}", file.version).into()));
        json!({"scene": self.scene, "files": serde_json::Map::from_iter(versions), "parts": self.parts()})
    }

    /// An error for each file that would give the user's name away, as drawing programs write paths into what they save.
    pub fn naming_home(&self, shown: impl Fn(&Path) -> PathBuf) -> Vec<Diagnostic> {
        // A home such as `/root` names nobody, and reads like the path of a node.
        let Some(home) = std::env::home_dir().filter(|home| home.ancestors().count() > 2) else { return Vec::new() };
        let home = home.join("").to_string_lossy().into_owned();
        let spellings = BTreeSet::from(["\\", "\\\\", "/"].map(|separator| home.replace('\\', separator)));
        let refusal = |(path, file): (&String, &BundledFile)| {
            let at = spellings.iter().filter_map(|it| memchr::memmem::find(file.bytes(), it.as_bytes())).min()?;
            let line = str::from_utf8(&file.bytes()[..at]).ok().map(|before| before.matches('\n').count() + 1);
            let problem =
                Diagnostic::error(format!("this file holds the path `{home}`, which a page must not give away"));
            let problem = problem.hint("take the path out, or save a picture or a sound again without its metadata");
            Some(problem.in_file(shown(Path::new(path)), line))
        };
        self.files.iter().filter_map(refusal).collect()
    }
}
