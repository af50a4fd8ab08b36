//! The player on a thread of its own, following every save, so that nothing it does can freeze a window.

mod clock;
mod followed;
mod keeper;
mod publish;
mod sounding;
mod worker;

use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, Sender};
use std::sync::{Arc, Mutex, PoisonError};

use super::{Options, Snapshot};
use crate::diagnostic::Diagnostic;
use crate::format::{ParamValue, STACK_BYTES};
use crate::script::Input;
use crate::source::Sources;
use crate::speaker::Device;
use crate::watch::Change;
use crate::world::NodeId;
pub use sounding::Pace;
use worker::Worker;

/// The memory that checkpoints may take before older ones are thinned.
pub const CHECKPOINT_BUDGET_BYTES: usize = 256 << 20;

/// What to play, and from when.
pub struct Start {
    pub sources: Sources,
    pub scene: PathBuf,
    pub options: Options,
    pub time: f64,
    pub paused: bool,
}

#[derive(Clone, Debug)]
pub enum Command {
    /// Asks for the next frame. Send it just before drawing, so the two overlap. Time advances only on this command,
    /// or in a scene with sound for as long as it keeps coming.
    NextFrame,
    Play,
    Pause,
    /// Plays, and pauses at exactly this time.
    PlayUntil(f64),
    /// Goes to the state that playing from time 0 reaches at this time. `Seek(0.0)` restarts.
    Seek(f64),
    /// Pauses, and moves by whole ticks.
    Step(i64),
    /// Scene seconds for each real one.
    Speed(f64),
    Loop(Option<(f64, f64)>),
    /// Sets a parameter. `None` returns it to the file's value.
    SetParam(String, Option<ParamValue>),
    /// What the keyboard and mouse are doing from now on.
    Input(Input),
    Select(Option<NodeId>),
    /// Whether snapshots carry scripts' variables.
    Inspect(bool),
    /// Whether snapshots come at every tick even while the picture is still, for a playhead that is being watched.
    WatchClock(bool),
    /// Serves files from memory, or with `None` from disk again, as one save.
    Overlay(Vec<(PathBuf, Option<String>)>),
    /// Plays another scene or model, from time 0.
    Open(PathBuf),
    /// Plays sound on this device, which is opened only once a scene has some.
    Speaker(Arc<dyn Device>),
    Mute(bool),
    /// How the last frame was drawn, by which pictures are kept in step with sound.
    Pace(Pace),
    /// The seconds that the device takes over the buffers of one tick. Scene time slows if it could not keep up.
    BufferCost(f64),
    /// Out of sight, a scene with sound rests.
    InSight(bool),
}

enum Message {
    Command(Command),
    Changed(Change),
    /// The sound device has failed, or has come back.
    DeviceChanged,
    Stop,
}

/// The way into the player thread's inbox.
#[derive(Clone)]
struct InboxSender {
    messages: Sender<Message>,
    /// Set while a message waits that is worth interrupting a script for.
    has_urgent: Arc<AtomicBool>,
}

impl InboxSender {
    fn send(&self, message: Message) {
        if matches!(message, Message::Stop | Message::Changed(_) | Message::Command(Command::Overlay(_))) {
            self.has_urgent.store(true, Ordering::Relaxed);
        }
        self.messages.send(message).ok();
    }
}

type Mailbox = Arc<Mutex<Option<Snapshot>>>;

/// Plays until it is dropped.
pub struct Live {
    messages: InboxSender,
    mailbox: Mailbox,
}

impl Live {
    /// `on_update` is called from the player's thread whenever `latest` has something new.
    pub fn spawn(start: Start, on_update: impl Fn() + Send + 'static) -> Result<Self, Diagnostic> {
        let (messages, inbox) = mpsc::channel();
        let messages = InboxSender { messages, has_urgent: Arc::default() };
        let live = Self { messages: messages.clone(), mailbox: Mailbox::default() };
        let mailbox = live.mailbox.clone();
        let thread = std::thread::Builder::new().name("player".into()).stack_size(STACK_BYTES);
        let spawned = thread.spawn(move || Worker::new(start, messages, mailbox, Box::new(on_update)).run(&inbox));
        spawned.map_err(|error| Diagnostic::error(format!("cannot start a thread: {error}")))?;
        Ok(live)
    }

    pub fn send(&self, command: Command) {
        self.messages.send(Message::Command(command));
    }

    /// The newest snapshot, if there has been one since the last call.
    pub fn latest(&self) -> Option<Snapshot> {
        self.mailbox.lock().unwrap_or_else(PoisonError::into_inner).take()
    }
}

impl Drop for Live {
    fn drop(&mut self) {
        self.messages.send(Message::Stop);
    }
}
