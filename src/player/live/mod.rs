//! The player as a front end drives it: with a clock, following every save. On the desktop it has a thread of its own,
//! so that nothing it does can freeze a window.

mod clock;
mod followed;
#[cfg(not(feature = "watch"))]
mod in_place;
#[cfg(feature = "watch")]
mod keeper;
mod publish;
mod sounding;
#[cfg(feature = "watch")]
mod thread;
mod worker;

use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::Sender;
use std::sync::{Arc, Mutex, PoisonError};

use super::{Options, Snapshot};
use crate::format::ParamValue;
use crate::script::Input;
use crate::source::{Change, Sources};
use crate::speaker::Outlet;
use crate::world::NodeId;
#[cfg(not(feature = "watch"))]
pub use in_place::Live;
pub use sounding::Pace;
#[cfg(feature = "watch")]
pub use thread::Live;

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
    Speaker(Outlet),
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

impl Live {
    pub fn send(&self, command: Command) {
        self.messages.send(Message::Command(command));
    }

    /// The newest snapshot, if there has been one since the last call.
    pub fn latest(&self) -> Option<Snapshot> {
        self.mailbox.lock().unwrap_or_else(PoisonError::into_inner).take()
    }
}
