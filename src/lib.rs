//! A 3D scene player that follows every save of RON scenes, Rhai scripts and WGSL shaders.
//!
#![doc = include_str!("../docs/embedding.md")]
#![cfg_attr(not(feature = "internals"), warn(missing_docs))]
// What only a front end uses is found by the build that has them all.
#![cfg_attr(not(all(feature = "cli", feature = "native")), allow(dead_code, unused_imports))]

pub use diagnostic::{Diagnostic, Place, Severity, SourceText};
pub use embedding::{Frame, Gpu, Offscreen, Player, World};
pub use format::{Color, ParamValue, STACK_BYTES};
pub use player::Options;
pub use render::Quality;
pub use script::Native;
pub use source::{Disk, FileSystem, OpenFile, Sources};
pub use world::NodeId;
pub use {glam, image};

mod animation;
mod asset;
#[cfg(any(feature = "export", feature = "window"))]
mod atomic;
mod audio;
#[cfg(feature = "cli")]
mod cli;
mod diagnostic;
#[cfg(feature = "window")]
mod edit;
mod embedding;
#[cfg(feature = "export")]
mod export;
mod format;
mod geometry;
#[cfg(any(feature = "lsp", feature = "web"))]
mod lsp;
mod physics;
mod plan;
mod player;
mod project;
mod render;
mod script;
#[cfg(feature = "cli")]
mod serve;
mod shader;
mod simd;
mod source;
#[cfg(any(feature = "watch", feature = "web"))]
mod speaker;
#[cfg(feature = "window")]
mod threads;
#[cfg(any(feature = "window", feature = "web"))]
mod viewing;
#[cfg(feature = "watch")]
mod watch;
#[cfg(all(feature = "web", target_family = "wasm"))]
mod web;
#[cfg(feature = "window")]
mod window;
mod world;

/// The `pinwheel` command, and what a program needs in order to set up its process for it.
#[cfg(feature = "cli")]
pub mod command {
    pub use crate::audio::is_decoder_panic;
    pub use crate::cli::main;
    pub use crate::cli::terminal::note;
    pub use crate::render::{is_device_panic, when_drawing_in_software};
}

/// The one door for pinwheel's own tests. All that is behind it changes freely.
#[cfg(feature = "internals")]
#[doc(hidden)]
pub mod internals {
    macro_rules! open {
        ($($name:ident)*) => { $(pub mod $name { pub use crate::$name::*; })* };
    }
    open!(animation asset atomic audio diagnostic edit export format geometry lsp physics plan player render script shader simd source speaker threads viewing watch window world);
}
