//! `pinwheel lsp`, through the protocol and through Neovim.

mod client;
mod completion;
mod diagnostics;
mod navigation;
mod neovim;
mod scripts;
