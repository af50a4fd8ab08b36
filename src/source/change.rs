//! News that files may have changed.

use std::path::PathBuf;
use std::time::Duration;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Change {
    /// Spelt as they were asked for. Their content may turn out to be the same.
    pub paths: Vec<PathBuf>,
    /// Whether the write is known to be finished, so that a load error is a real mistake and not half a save.
    pub complete: bool,
}

impl Change {
    pub fn merge(mut self, later: Self) -> Self {
        self.paths.extend(later.paths);
        Self { complete: self.complete && later.complete, ..self }
    }

    /// How long to hold back a failure to load these files, in case more of the save is on its way.
    pub fn grace(&self) -> Duration {
        Duration::from_millis(if self.complete { 100 } else { 600 })
    }
}
