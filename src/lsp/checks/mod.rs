//! Checks the scenes behind the open files, and publishes their problems.

mod board;
mod subject;
#[cfg(feature = "lsp")]
mod thread;

use std::path::PathBuf;

use indexmap::{IndexMap, IndexSet};
use lsp_server::Notification;

use self::board::PublishedProblems;
use self::subject::{Subject, subjects_for};
#[cfg(feature = "lsp")]
pub use self::thread::Checks;
use super::usage::Usage;
use super::workspace::Workspace;

pub struct Checker {
    subjects: IndexMap<PathBuf, Subject>,
    board: PublishedProblems,
}

impl Checker {
    pub fn new(send: impl Fn(Notification) + Send + 'static) -> Self {
        Self { subjects: IndexMap::new(), board: PublishedProblems::new(send) }
    }

    /// Has a file's problems published next time, even if they are the same.
    pub fn expect(&mut self, path: PathBuf) {
        self.board.awaited.insert(path);
    }

    pub fn load(&mut self, workspace: &Workspace, changed: &IndexSet<PathBuf>) {
        let mut usage = Usage::new(workspace);
        let wanted: IndexSet<_> =
            workspace.documents.keys().flat_map(|path| subjects_for(workspace, &mut usage, path)).collect();
        self.subjects.retain(|path, _| wanted.contains(path));
        for path in wanted {
            let known = self.subjects.entry(path).and_modify(|subject| subject.follow(workspace, changed));
            known.or_insert_with_key(|path| Subject::open(workspace, path));
        }
    }

    /// All that the checked scenes name.
    pub fn files(&self) -> impl Iterator<Item = &PathBuf> {
        self.subjects.values().flat_map(Subject::files)
    }

    /// Runs the scripts for as long as `is_newest` says that their text is, and publishes what is wrong.
    pub fn play(&mut self, workspace: &Workspace, mut is_newest: impl FnMut() -> bool) {
        // Publish errors in the text at once, without waiting for the scripts to run.
        if self.subjects.values().flat_map(Subject::problems).any(|problem| problem.is_error()) {
            self.publish(workspace);
        }
        if self.subjects.values_mut().all(|subject| subject.play(&mut is_newest)) {
            self.publish(workspace);
        }
    }

    fn publish(&mut self, workspace: &Workspace) {
        let found = self.subjects.iter().map(|(path, subject)| (path.as_path(), subject.problems()));
        self.board.show(workspace, found);
    }
}
