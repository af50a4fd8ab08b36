//! `pinwheel lsp`: the language server, on standard input and output.

use lsp_server::Connection;

use super::Outcome;
use crate::diagnostic::Diagnostic;

#[derive(clap::Args)]
#[command(after_help = "An editor starts this. docs/editors.md has the set-up for Neovim, Helix and VS Code.")]
pub struct LspArgs {
    /// Accepted because some editors always pass it
    #[arg(long, hide = true)]
    stdio: bool,
}

pub fn run() -> Outcome {
    let (connection, threads) = Connection::stdio();
    crate::lsp::serve(connection)?;
    threads.join().map_err(|error| Diagnostic::error(format!("cannot talk to the editor: {error}")).into())
}
