//! Changing users' files: write-back from the panel, and the formatter.

mod formatting;
mod identity;
mod interleaving;
mod interleaving_items;
mod items;
mod layout;
mod nodes;
mod one_value;
mod recovery;
mod rewriting;
mod session;
#[cfg(unix)]
mod writing;

use pinwheel::Diagnostic;
use pinwheel::internals::edit::Edits;
use pinwheel::internals::format::{Origin, Step};

/// Steps from `nodes.0.shape`.
fn steps(path: &str) -> Vec<Step> {
    path.split('.').map(|step| step.parse().map_or_else(|_| step.into(), Step::Index)).collect()
}

trait Change {
    fn set(&mut self, origin: &Origin, ron: &str) -> Result<(), Diagnostic>;
}

impl Change for Edits {
    fn set(&mut self, origin: &Origin, ron: &str) -> Result<(), Diagnostic> {
        self.change(origin, Some(ron.to_owned()))
    }
}
