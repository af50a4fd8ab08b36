//! The live player on a thread of its own, with the disk watched.

use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};

use super::keeper::Keeper;
use super::publish::Outbox;
use super::worker::{FileFollower, Worker};
use super::{InboxSender, Mailbox, Message, Start};
use crate::diagnostic::Diagnostic;
use crate::format::STACK_BYTES;
use crate::script::budget;
use crate::watch::{Change, Watcher};

/// Plays until it is dropped.
pub struct Live {
    pub(super) messages: InboxSender,
    pub(super) mailbox: Mailbox,
}

impl Live {
    /// `on_update` is called from the player's thread whenever `latest` has something new.
    pub fn spawn(start: Start, on_update: impl Fn() + Send + 'static) -> Result<Self, Diagnostic> {
        let (messages, inbox) = mpsc::channel();
        let messages = InboxSender { messages, has_urgent: Arc::default() };
        let live = Self { messages: messages.clone(), mailbox: Mailbox::default() };
        let mailbox = live.mailbox.clone();
        let thread = std::thread::Builder::new().name("player".into()).stack_size(STACK_BYTES);
        let spawned = thread.spawn(move || run(start, &messages, &inbox, Outbox::new(mailbox, Box::new(on_update))));
        spawned.map_err(|error| Diagnostic::error(format!("cannot start a thread: {error}")))?;
        Ok(live)
    }
}

impl Drop for Live {
    fn drop(&mut self) {
        self.messages.send(Message::Stop);
    }
}

fn run(start: Start, messages: &InboxSender, inbox: &Receiver<Message>, outbox: Outbox) {
    budget::interrupt_on(messages.has_urgent.clone());
    let (mut worker, mut interrupting) = (Worker::new(start, messages.clone(), outbox, follow_disk(messages)), None);
    loop {
        let rest = worker.work(&mut || {
            interrupting = interrupting.take().or_else(|| inbox.try_recv().ok());
            interrupting.is_none()
        });
        messages.has_urgent.store(false, Ordering::Relaxed);
        let first = match interrupting.take().map_or_else(|| inbox.recv_timeout(rest), Ok) {
            Ok(message) => message,
            Err(RecvTimeoutError::Timeout) => continue,
            Err(RecvTimeoutError::Disconnected) => return,
        };
        if !worker.receive(std::iter::once(first).chain(inbox.try_iter())) {
            return;
        }
    }
}

fn follow_disk(messages: &InboxSender) -> FileFollower {
    let (changes, damage) = (messages.clone(), messages.clone());
    let watcher = Watcher::new(move |change| changes.send(Message::Changed(change)));
    let changed = |path: &Path| Message::Changed(Change { paths: vec![path.into()], complete: true });
    let mut keeper = Keeper::new(move |path| damage.send(changed(path)));
    Box::new(move |soundtrack, files| {
        keeper.follow(soundtrack);
        files.inspect(|files| watcher.watch(files));
    })
}
