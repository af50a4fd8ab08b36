//! Turns file-system events into "these files may have changed". It knows nothing of what is in them.
//!
//! A write that is known to be finished is reported at once, and any other once the file has gone
//! quiet. Every file is also polled, because some mounts accept a watch and then send nothing.

mod file;
mod folders;
mod stamp;
mod worker;

use std::path::PathBuf;
use std::sync::mpsc::{self, Sender};

pub use crate::source::Change;
use worker::{Message, Worker};

/// Watches on a thread of its own until it is dropped.
pub struct Watcher {
    worker: Sender<Message>,
}

impl Watcher {
    pub fn new(on_change: impl Fn(Change) + Send + 'static) -> Self {
        let (worker, messages) = mpsc::channel();
        let events = worker.clone();
        std::thread::Builder::new()
            .name("watch".into())
            .spawn(move || Worker::new(events).run(&messages, on_change))
            .expect("the system can start a thread");
        Self { worker }
    }

    /// Replaces the list of files, which need not exist. A file that is new to the list is reported
    /// once, as it may have been saved between being read and being watched.
    pub fn watch(&self, paths: &[PathBuf]) {
        self.worker.send(Message::Watch(paths.to_vec())).ok();
    }
}

impl Drop for Watcher {
    fn drop(&mut self) {
        self.worker.send(Message::Stop).ok();
    }
}
