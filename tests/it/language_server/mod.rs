//! `pinwheel lsp`, through the protocol and through Neovim.

mod buffers;
pub mod client;
mod completion;
mod diagnostics;
mod keys;
mod navigation;
mod neovim;
mod protocol;
mod scripts;
