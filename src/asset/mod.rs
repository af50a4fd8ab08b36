//! Images, models, drawings, tables and subtitles from files. Never touches wgpu, and no message quotes the content of a file.
//!
//! If a problem has no location, the caller points it at the text that named the file.

mod image;
mod model;
mod subtitles;
mod svg;
mod table;
mod text;

use std::path::Path;
use std::sync::Arc;

use crate::diagnostic::Diagnostic;
use crate::source::Sources;

pub use self::image::{Blocks, Image, Pixels, load_image};
pub use model::*;
pub use subtitles::{Subtitles, load_subtitles};
pub use svg::load_svg;
pub use table::{load_table, ron_as_data};

/// A file's content, unless it is the stand-in that a checkout without Git LFS has in its place.
fn read_file(sources: &mut Sources, path: &Path) -> Result<Arc<Vec<u8>>, Diagnostic> {
    let bytes = sources.bytes(path)?;
    if bytes.starts_with(b"version https://git-lfs") {
        let problem = Diagnostic::error("this file only points to its content, which is kept in Git LFS");
        return Err(problem.hint("fetch it with `git lfs pull`").in_file(path, None));
    }
    Ok(bytes)
}
