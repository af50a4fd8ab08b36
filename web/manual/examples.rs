//! The scene that tries out each of the manual's examples.
//!
//! - A `ron` block is a scene, some of a scene's fields, or some nodes.
//! - A `rhai` block runs as the only scene script of the nearest scene above it.
//! - A `wgsl` block is a material with no uniforms.
//! - A block tagged as in `rhai name=spin.rhai` is a file beside the page, which a scene on the page must use.
//!   A later block of that name is its next version.

use std::collections::BTreeMap;

use pinwheel::internals::format::rewrite::Document;
use pinwheel::internals::format::syntax::meaning;

use super::page::{Block, Page};

impl Block {
    fn scene(&self) -> Option<String> {
        match meaning(&self.text).next().filter(|_| self.language == "ron")? {
            "Scene" => Some(self.text.clone()),
            _ if self.name.is_some() => None,
            "(" => Some(format!("Scene(nodes: [{}])", self.text)),
            _ => Some(format!("Scene({})", self.text)),
        }
    }

    fn file_name(&self) -> String {
        self.name.clone().unwrap_or_else(|| format!("example-{}.{}", self.line, self.language))
    }
}

/// The name and the text of the scene that tries out the last of `so_far`, if that is not left to a later one.
fn trial(so_far: &[Block], later: &[Block]) -> Option<(String, String)> {
    let (block, earlier) = so_far.split_last()?;
    let nearest = so_far.iter().rev().find_map(|block| Some((block.file_name(), block.scene()?)));
    let name = block.file_name();
    match (&*block.language, &block.name) {
        _ if block.scene().is_some() => nearest,
        ("rhai", None) => {
            let (scene_name, scene) = nearest.unwrap_or(("empty.ron".into(), "Scene()".into()));
            let mut document = Document::new(&scene.as_str().into());
            let with_script = document.put(&["scripts".into()], Some(&format!("[{name:?}]")));
            Some((scene_name, with_script.map_or(scene, |()| document.text().to_string())))
        }
        ("wgsl", None) => {
            Some(("shaded.ron".into(), format!("Scene(nodes: [(shape: Box(), material: Shader(path: {name:?}))])")))
        }
        (_, Some(_)) => {
            // A new version that needs the next version of the scene is checked with that.
            let next = later.iter().find(|next| next.name.is_some() || next.scene().is_some());
            let is_new_version = earlier.iter().any(|other| other.name == block.name);
            nearest.filter(|_| is_new_version && next.is_none_or(|next| next.scene().is_none()))
        }
        _ => None,
    }
}

/// A scene that tries out one block, with the page's files as they stand there.
pub struct Example {
    pub line: usize,
    /// Its name among the files.
    pub scene: String,
    pub files: BTreeMap<String, String>,
}

pub fn examples(page: &Page) -> impl Iterator<Item = Example> {
    page.blocks.iter().enumerate().filter_map(|(index, block)| {
        let (so_far, later) = page.blocks.split_at(index + 1);
        let (scene, text) = trial(so_far, later)?;
        let mut files = BTreeMap::new();
        // A file that the page gives only later is there from the start.
        files.extend(later.iter().rev().chain(so_far).map(|file| (file.file_name(), file.text.clone())));
        files.insert(scene.clone(), text);
        Some(Example { line: block.line, scene, files })
    })
}
