//! The scene format: its serde types, and finding and rewriting a value in the text.
//!
//! The doc comments on these types are the reference pages, the editor's hover text and the
//! inspector's tooltips.

mod color;
mod explain;
mod light;
mod material;
mod node;
mod number;
mod param;
mod parse;
mod path;
mod prefab;
mod reference;
mod reparse;
pub mod rewrite;
mod scene;
pub mod schema;
mod shape;
mod sky;
pub mod syntax;
mod table;
mod tidy;

pub use color::*;
pub use light::*;
pub use material::*;
pub use node::*;
pub use number::*;
pub use param::*;
pub use parse::*;
pub use path::*;
pub use reference::reference;
pub use reparse::reparse_scene;
pub use scene::*;
pub use shape::*;
pub use sky::*;
pub use table::*;
pub use tidy::tidy;

/// Declares a struct of the format, with each field's default beside its type.
macro_rules! record {
    ($(#[$meta:meta])* $name:ident { $($(#[$field_meta:meta])* $field:ident: $type:ty = $default:expr),* $(,)? }) => {
        $(#[$meta])*
        #[derive(Clone, Debug, PartialEq, Eq, Hash, serde::Serialize, serde::Deserialize, schemars::JsonSchema)]
        #[serde(default, deny_unknown_fields)]
        pub struct $name {
            $($(#[$field_meta])* pub $field: $type),*
        }

        impl Default for $name {
            fn default() -> Self {
                Self { $($field: $default),* }
            }
        }
    };
}
use record;

/// Declares an enum of the format.
macro_rules! choice {
    ($(#[$meta:meta])* $name:ident { $($variants:tt)* }) => {
        $(#[$meta])*
        #[derive(Clone, Debug, PartialEq, Eq, Hash, serde::Serialize, serde::Deserialize, schemars::JsonSchema)]
        pub enum $name { $($variants)* }
    };
}
use choice;
