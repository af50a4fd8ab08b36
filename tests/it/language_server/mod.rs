//! `pinwheel lsp`, through the protocol and through Neovim.

pub mod client;
mod completion;
mod diagnostics;
mod keys;
mod navigation;
mod neovim;
mod protocol;
mod scripts;
