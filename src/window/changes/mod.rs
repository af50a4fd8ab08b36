//! Changes that the user makes in the window, and where they are written.

pub mod editing;
pub mod key_list;
pub mod keyed;
pub mod keys;
pub mod locks;
pub mod many;
pub mod markers;
pub mod mentions;
pub mod nodes;
pub mod place;
pub mod view;
pub mod volume;
pub mod written;
