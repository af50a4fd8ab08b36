//! Answers about scene files, from their syntax tree and the schema.

mod colors;
mod complete;
mod cursor;
mod hover;
pub mod names;
mod outline;
mod tracks;

use gen_lsp_types::{Location, TextEdit};

pub use self::colors::{color_spellings, colors};
pub use self::complete::complete;
use self::cursor::Cursor;
pub use self::hover::hover;
pub use self::outline::outline;
use super::document::Document;
use super::workspace::Workspace;
use crate::format::syntax::Tree;
use crate::format::tidy;
use crate::source::{Disk, resolve};

/// The most nodes in an outline, and the most swatches. Editors ask for both after every keystroke.
const MAX_LISTED: usize = 5_000;

/// Where the name under the cursor is defined, or the file that it names.
pub fn definition(workspace: &Workspace, document: &Document, offset: usize) -> Option<Location> {
    let tree = Tree::shared(&document.source.text);
    let cursor = Cursor::at(document.text(), &tree, offset)?;
    let name = cursor.string()?;
    if let Some(defined) = names::defined(workspace, document, &cursor).into_iter().find(|other| other.name == name) {
        return Some(workspace.document_for(&defined.source).location(defined.name_span));
    }
    let path = resolve(&Disk, &document.source.path, &name);
    let is_there = path.is_file() || workspace.documents.contains_key(&path);
    let is_file = is_there && !names::file_extensions(&cursor).is_empty();
    is_file.then(|| Location { uri: workspace.uri(&path), range: Default::default() })
}

/// Nothing for a text that does not parse.
pub fn format(document: &Document) -> Option<Vec<TextEdit>> {
    let new_text = tidy(&document.source).ok()?;
    let range = document.range(0..document.text().len());
    Some(if new_text == document.text() { Vec::new() } else { vec![TextEdit { range, new_text }] })
}
