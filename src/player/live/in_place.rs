//! The live player for a page, which has no threads and gives it its turns.

use std::cell::{Ref, RefCell};
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::mpsc::{self, Receiver};
use std::time::Duration;

use super::publish::Outbox;
use super::worker::Worker;
use super::{InboxSender, Mailbox, Message, Start};
use crate::player::Player;
use crate::source::Change;

pub struct Live {
    pub(super) messages: InboxSender,
    pub(super) mailbox: Mailbox,
    inbox: Receiver<Message>,
    worker: RefCell<Worker>,
}

impl Live {
    pub fn open(start: Start) -> Self {
        let (messages, inbox) = mpsc::channel();
        let (messages, mailbox) = (InboxSender { messages, has_urgent: Arc::default() }, Mailbox::default());
        let outbox = Outbox::new(mailbox.clone(), Box::new(|| ()));
        let worker = Worker::new(start, messages.clone(), outbox, Box::new(|_, _| ())).into();
        Self { messages, mailbox, inbox, worker }
    }

    /// Has files that were saved together read again.
    pub fn note_saved(&self, paths: Vec<PathBuf>) {
        self.messages.send(Message::Changed(Change { paths, complete: true }));
    }

    /// Obeys what has been sent, does what is due, and says how long it can then rest.
    pub fn take_turn(&self) -> Duration {
        let mut worker = self.worker.borrow_mut();
        worker.receive(self.inbox.try_iter());
        worker.work(&mut || true)
    }

    /// Whether the last snapshot shows all that had been sent before the last turn, with its problems.
    pub fn has_caught_up(&self) -> bool {
        let worker = self.worker.borrow();
        worker.replay.is_none() && !worker.player.outdated && worker.outbox.quiet_until.is_none()
    }

    pub fn player(&self) -> Ref<'_, Player> {
        Ref::map(self.worker.borrow(), |worker| &worker.player)
    }
}
