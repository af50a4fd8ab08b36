//! Images, models and tables from files. Never touches wgpu.
//!
//! A problem with no place of its own is pointed by the caller at the text that named the file.

mod image;
mod model;

use std::path::Path;

pub use self::image::{Image, Pixels};
pub use model::{Model, ModelNode, Primitive};

use crate::diagnostic::Diagnostic;
use crate::source::Sources;

pub fn load_image(_sources: &mut Sources, path: &Path) -> Result<Image, Diagnostic> {
    Err(Diagnostic::error("images are not supported").in_file(path, None))
}

pub fn load_model(_sources: &mut Sources, path: &Path) -> Result<Model, Diagnostic> {
    Err(Diagnostic::error("models are not supported").in_file(path, None))
}

/// A CSV file gives an array with one object for each row; JSON and RON give what they hold.
pub fn load_table(_sources: &mut Sources, path: &Path) -> Result<serde_json::Value, Diagnostic> {
    Err(Diagnostic::error("tables are not supported").in_file(path, None))
}
