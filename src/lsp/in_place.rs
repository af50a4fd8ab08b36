//! The server for a page, which has no threads and hands it each message.

use std::path::PathBuf;
use std::sync::Arc;

use indexmap::IndexSet;
use lsp_server::{Message, Notification, Response};

use super::checks::Checker;
use super::workspace::Workspace;
use crate::source::FileSystem;

pub struct Server {
    workspace: Workspace,
    checker: Checker,
    changed: IndexSet<PathBuf>,
}

impl Server {
    /// `client` is what an editor would send with `initialize`.
    pub fn new(
        client: &serde_json::Value,
        system: Arc<dyn FileSystem>,
        send: impl Fn(Notification) + Send + 'static,
    ) -> Self {
        Self { workspace: Workspace::new(client, system), checker: Checker::new(send), changed: IndexSet::new() }
    }

    pub fn receive(&mut self, message: &Message) -> Option<Response> {
        match message {
            Message::Request(request) => return Some(self.workspace.answer(request)),
            Message::Notification(notification) => self.changed.extend(self.workspace.take_note(notification)),
            Message::Response(_) => {}
        }
        None
    }

    /// Sends the problems of what has changed since the last call.
    pub fn check(&mut self) {
        let changed = std::mem::take(&mut self.changed);
        changed.iter().for_each(|path| self.checker.expect(path.clone()));
        self.checker.load(&self.workspace, &changed);
        self.checker.play(&self.workspace, || true);
    }
}
