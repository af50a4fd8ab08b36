//! What the speaker needs of a sound device.

use std::fmt::Debug;
use std::time::{Duration, Instant};

use crate::audio::Stereo;

/// A device that says nothing for this long has hung.
pub const PATIENCE: Duration = Duration::from_secs(2);

/// A way to play sound. Its errors say why not, in words that can follow a colon.
pub trait Device: Debug + Send + Sync {
    /// It is called on the speaker's thread, and may block.
    fn open(&self) -> Result<Box<dyn Stream>, String>;
}

/// An open device, which takes stereo frames.
pub trait Stream {
    /// Frames a second.
    fn rate(&self) -> u32;

    /// Waits until the device has room.
    fn wait(&mut self) -> Result<Room, String>;

    fn write(&mut self, frames: &[Stereo]) -> Result<(), String>;
}

pub struct Room {
    pub frames: usize,
    /// When the next frame that is written will be heard. It is unknown until the device has started.
    pub heard_at: Option<Instant>,
}
