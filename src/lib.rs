//! A 3D scene player that follows every save of RON scenes, Rhai scripts and WGSL shaders.

pub mod animation;
pub mod asset;
pub mod atomic;
pub mod cli;
pub mod diagnostic;
pub mod edit;
pub mod export;
pub mod format;
pub mod geometry;
pub mod lsp;
pub mod plan;
pub mod player;
pub mod project;
pub mod render;
pub mod script;
pub mod shader;
pub mod simd;
pub mod source;
pub mod watch;
pub mod window;
pub mod world;
