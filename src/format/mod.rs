//! The scene format: its serde types, and finding and rewriting a value in the text.
//!
//! The doc comments on these types are the reference pages, the editor's hover text and the
//! inspector's tooltips.

mod access;
mod declare;
mod explain;
mod late_value;
mod parse;
mod path;
mod prefab;
mod reparse;
pub mod rewrite;
pub mod schema;
pub mod syntax;
mod tidy;
mod types;

pub use access::{Access, FieldPath, FieldValue, Fit, Reading, Record, Tail};
use declare::{choice, record};
pub use explain::{Doubts, Lack, mend_scene};
pub use parse::*;
pub use path::*;
pub use reparse::{Outline, changed_bytes, reparse_scene};
pub use tidy::tidy;
pub use types::audio::*;
pub use types::body::*;
pub use types::buffer::*;
pub use types::color::*;
pub use types::keys::*;
pub use types::light::*;
pub use types::list::List;
pub use types::material::*;
pub use types::node::*;
pub use types::number::*;
pub use types::param::*;
pub use types::scene::*;
pub use types::shape::*;
pub use types::sky::*;
pub use types::table::*;
