//! One step of undo.

use std::path::PathBuf;
use std::sync::Arc;

use indexmap::IndexMap;

use super::change::Change;
use crate::format::changed_bytes;
use crate::format::syntax::Span;
use crate::source::hash;

/// Changes that are undone as one, by file.
pub type UndoStep = IndexMap<PathBuf, FileStep>;

#[derive(Default)]
pub struct FileStep {
    pub changes: Vec<Change>,
    /// How many of them date from before an editor's save, so that later ones cannot be folded into them.
    pub sealed: usize,
    /// The text before them, while the step is open and the editor has not saved.
    pub text_before: Option<Arc<str>>,
    /// Takes them back to the byte, for as long as nothing else has changed.
    pub patch: Option<Patch>,
}

/// Turns one text into another.
pub struct Patch {
    expected_hash: u64,
    span: Span,
    replacement: Vec<u8>,
}

impl Patch {
    pub fn between(old: &str, new: &str) -> Self {
        let span = changed_bytes(old.as_bytes(), new.as_bytes());
        let replacement = new.as_bytes()[span.start..span.end + new.len() - old.len()].to_vec();
        Self { expected_hash: hash(old), span, replacement }
    }

    pub fn apply(&self, text: &str) -> Option<Arc<str>> {
        let bytes = (hash(text) == self.expected_hash).then_some(text.as_bytes())?;
        let patched = [&bytes[..self.span.start], &self.replacement, &bytes[self.span.end..]].concat();
        String::from_utf8(patched).ok().map(Arc::from)
    }
}
