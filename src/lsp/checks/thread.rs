//! Checking on a thread of its own, with the files that are not open watched.

use std::path::PathBuf;
use std::sync::mpsc::{Receiver, Sender, channel};

use indexmap::IndexSet;
use lsp_server::Notification;

use super::Checker;
use crate::diagnostic::Diagnostic;
use crate::format::STACK_BYTES;
use crate::lsp::workspace::Workspace;
use crate::watch::Watcher;

/// The thread ends when this is dropped.
pub struct Checks {
    events: Sender<Event>,
}

enum Event {
    InEditor(Workspace, PathBuf),
    OnDisk(Vec<PathBuf>),
    Stop,
}

impl Checks {
    pub fn start(workspace: &Workspace, send: impl Fn(Notification) + Send + 'static) -> Result<Self, Diagnostic> {
        let (events, receiver) = channel();
        let (workspace, from_disk) = (workspace.clone(), events.clone());
        let watcher = Watcher::new(move |change| drop(from_disk.send(Event::OnDisk(change.paths))));
        let thread = std::thread::Builder::new().name("checks".into()).stack_size(STACK_BYTES);
        let started = thread.spawn(move || run(Checker::new(send), workspace, &watcher, &receiver));
        started.map(|_| Self { events }).map_err(|error| Diagnostic::error(format!("cannot start a thread: {error}")))
    }

    pub fn request(&self, workspace: &Workspace, changed: PathBuf) {
        self.events.send(Event::InEditor(workspace.clone(), changed)).ok();
    }
}

impl Drop for Checks {
    fn drop(&mut self) {
        self.events.send(Event::Stop).ok();
    }
}

fn run(mut checker: Checker, mut workspace: Workspace, watcher: &Watcher, events: &Receiver<Event>) {
    let (mut waiting, mut watched) = (None, Vec::new());
    while let Some(first) = waiting.take().or_else(|| events.recv().ok()) {
        // Merge all the edits made during the last check, so that only the newest text is checked.
        let mut changed = IndexSet::new();
        for event in std::iter::once(first).chain(events.try_iter()) {
            match event {
                Event::InEditor(newer, path) => {
                    workspace = newer;
                    checker.expect(path.clone());
                    changed.insert(path);
                }
                Event::OnDisk(paths) => changed.extend(paths),
                Event::Stop => return,
            }
        }
        checker.load(&workspace, &changed);
        let closed = Vec::from_iter(checker.files().filter(|path| !workspace.documents.contains_key(*path)).cloned());
        if closed != watched {
            watcher.watch(&closed);
            watched = closed;
        }
        checker.play(&workspace, || {
            waiting = waiting.take().or_else(|| events.try_recv().ok());
            waiting.is_none()
        });
    }
}
