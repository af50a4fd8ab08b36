//! When snapshots go out, and what they hold.

use std::path::PathBuf;
use std::sync::{Arc, PoisonError};
use std::time::Duration;

use web_time::Instant;

use super::Mailbox;
use crate::diagnostic::Diagnostic;
use crate::player::{Player, Snapshot};
use crate::world::{Frame, World};

/// The most printed lines that are kept while the front end takes no snapshots.
const MAX_UNREAD_PRINTS: usize = 1000;

pub(super) struct Outbox {
    mailbox: Mailbox,
    on_update: Box<dyn Fn() + Send>,
    /// The last picture that went out.
    pub shown: Option<(Frame, World)>,
    pub picture: u64,
    pub problems: Arc<Vec<Diagnostic>>,
    /// New problems are held back until this time, in case their file is only half written.
    pub quiet_until: Option<Instant>,
    /// How many overlays `problems` allows for.
    pub overlays: u64,
    pub files: Arc<[PathBuf]>,
    pub sent_at: Instant,
    pub frame_time: Duration,
}

impl Outbox {
    pub fn new(mailbox: Mailbox, on_update: Box<dyn Fn() + Send>) -> Self {
        Self {
            mailbox,
            on_update,
            shown: None,
            picture: 0,
            problems: Arc::default(),
            quiet_until: None,
            overlays: 0,
            files: Arc::default(),
            sent_at: Instant::now(),
            frame_time: Duration::ZERO,
        }
    }

    /// Whether the picture of a time and its world may differ from the last one that went out.
    pub fn has_new_picture(&self, player: &Player, (time, now): (f64, &World)) -> bool {
        let library = &player.project.library;
        self.shown.as_ref().is_none_or(|(frame, world)| {
            !world.looks_like(now)
                || !Arc::ptr_eq(&frame.library, library)
                || (library.reads_time() && frame.time != time)
        })
    }

    /// Takes the picture if it is the first, or if it `may_change` and has. Also takes its problems.
    pub fn update(&mut self, player: &Player, (time, world): (f64, &World), may_change: bool) {
        if self.shown.is_none() || (may_change && self.has_new_picture(player, (time, world))) {
            let started = Instant::now();
            self.shown = Some((world.frame(time, &player.project.library), world.clone()));
            self.frame_time = started.elapsed();
            self.picture += 1;
        }
        let problems = player.problems();
        let has_new = problems.iter().any(|problem| !self.problems.contains(problem));
        self.quiet_until.take_if(|until| !has_new || *until <= Instant::now());
        if self.quiet_until.is_none() && *self.problems != problems {
            self.problems = Arc::new(problems);
        }
    }

    pub fn send(&mut self, mut snapshot: Snapshot) {
        let mut mailbox = self.mailbox.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(unread) = mailbox.take() {
            snapshot.prints.splice(..0, unread.prints);
            snapshot.prints.drain(..snapshot.prints.len().saturating_sub(MAX_UNREAD_PRINTS));
        }
        *mailbox = Some(snapshot);
        drop(mailbox);
        self.sent_at = Instant::now();
        (self.on_update)();
    }
}
