//! The SVG files that shapes name.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use foldhash::HashMap;

use crate::diagnostic::Diagnostic;
use crate::geometry::{Artwork, Geometry};

#[derive(Debug, Default)]
pub(in crate::plan) struct Artworks {
    by_path: HashMap<PathBuf, Result<Arc<Artwork>, Diagnostic>>,
    /// By their path as written, which is all that a script gives.
    by_name: HashMap<String, Arc<Artwork>>,
}

impl Artworks {
    pub fn get_or_read(
        &mut self,
        written: &str,
        path: &Path,
        read: impl FnOnce() -> Result<Arc<Artwork>, Diagnostic>,
    ) -> Result<Arc<Artwork>, Diagnostic> {
        if written.is_empty() {
            return Err(Diagnostic::error("this names no SVG file").hint("name one, as in `file: \"logo.svg\"`"));
        }
        let artwork = self.by_path.entry(path.to_owned()).or_insert_with(read).clone()?;
        self.by_name.insert(written.to_owned(), artwork.clone());
        Ok(artwork)
    }

    /// For a shape that a script or a key has written. Files in two folders can have one name, so the node's
    /// `earlier` geometry is asked first.
    pub fn find(&self, written: &str, earlier: Option<&Geometry>) -> Result<Arc<Artwork>, Diagnostic> {
        let own = earlier.and_then(|earlier| earlier.artwork.as_ref()).filter(|(name, _)| name == written);
        own.map(|(_, artwork)| artwork).or_else(|| self.by_name.get(written)).cloned().ok_or_else(|| {
            Diagnostic::error(format!("no shape in the scene names the SVG `{written}`"))
                .hint("a script cannot read files: name it in a node or a prefab")
                .suggest(written, self.by_name.keys())
        })
    }
}
