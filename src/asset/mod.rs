//! Images, models and tables from files. Never touches wgpu, and no problem quotes a file.
//!
//! A problem with no place of its own is pointed by the caller at the text that named the file.

mod image;
mod model;
mod table;
mod text;

pub use self::image::{Image, MAX_IMAGE_BYTES, MAX_IMAGE_SIDE, Pixels, load_image};
pub use model::*;
pub use table::{MAX_TABLE_VALUES, load_table};
