//! Changing users' files: write-back from the panel, and the formatter.

mod formatting;
mod one_value;
mod rewriting;
mod session;

use pinwheel::format::Step;

/// Steps from `nodes.0.shape`.
fn steps(path: &str) -> Vec<Step> {
    path.split('.').map(|step| step.parse().map_or_else(|_| step.into(), Step::Index)).collect()
}
