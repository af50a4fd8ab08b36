//! A scene's files as a page gets them.

use std::collections::BTreeMap;
use std::path::Path;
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

    /// Modelling programs write the paths of their pictures into a model, and files are published as they are.
    pub fn warnings_of_home(&self) -> Vec<(&str, Diagnostic)> {
        let Some(home) = std::env::home_dir().filter(|home| home.parent().is_some()) else { return Vec::new() };
        let home = home.join("").to_string_lossy().into_owned();
        let naming =
            self.files.iter().filter(|(_, file)| memchr::memmem::find(file.bytes(), home.as_bytes()).is_some());
        let warning = Diagnostic::warning(format!("this file holds the path `{home}`, and is published as it is"));
        naming.map(|(path, _)| (&**path, warning.clone().hint("take the path out, and export again"))).collect()
    }
}
