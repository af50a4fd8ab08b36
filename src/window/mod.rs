//! The window that plays a scene: its picture, its mouse and keys, and the interface over it.
//!
//! It never waits for the player, and draws only when the picture or the interface would look different.

mod changes;
mod desktop;
mod display;
mod input;
mod selection;
mod session;
mod timeline;
mod ui;
mod viewer;

use std::path::PathBuf;

pub use desktop::system::{Desktop, Unavailable};
use display::screen::Screen;
#[cfg(feature = "internals")]
pub use {changes::nodes, input::keys, session::Session};

#[cfg(feature = "internals")]
pub mod animating {
    pub use super::changes::{editing::Editing, keys::set_key};
    pub use super::timeline::{axis::*, chosen::*, clips::*, commands::*, drag::*, snap::*, state::*};
}

use crate::diagnostic::Diagnostic;
use crate::viewing::canvas::{Manner, PictureKey};

#[derive(Clone, Copy, Debug)]
pub struct Settings {
    /// In pixels. Left out, a size that suits the screen and its scale.
    pub size: Option<glam::UVec2>,
    /// Whether it starts with nothing but the picture.
    pub is_bare: bool,
    /// Whether the scene is served from memory, and so has no file to save changes in.
    pub is_built_in: bool,
    pub manner: Manner,
}

/// What the window has to tell the terminal.
pub enum News<'a> {
    /// All that is wrong now.
    Problems(&'a [Diagnostic]),
    /// The files that now replace built-in shaders.
    Replacements(&'a [PathBuf]),
    /// What a script printed, or a file that was written.
    Line(&'a str),
}
