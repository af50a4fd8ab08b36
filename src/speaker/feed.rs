//! The device's end of a speaker: it takes the player's orders, and makes the frames to play.

use std::sync::mpsc::{Receiver, TryRecvError};
use std::sync::{Arc, Mutex, PoisonError};

use web_time::Instant;

use super::follower::{Follower, Order};
use crate::audio::Stereo;

/// How fast the reported latency falls back after a peak, in seconds a second.
const LATENCY_DECAY: f64 = 0.005;

#[derive(Clone, Debug, PartialEq)]
pub enum State {
    Closed,
    /// Frames are made up to this many seconds before they are heard.
    Open {
        latency: f64,
    },
    /// Why there is no sound. The device is tried again and again.
    Failed(String),
}

pub struct Feed {
    pub(super) inbox: Receiver<Order>,
    pub(super) follower: Follower,
    pub(super) state: Arc<Mutex<State>>,
    pub(super) started: Instant,
    pub(super) latency: f64,
    pub(super) on_change: Box<dyn Fn() + Send>,
}

impl Feed {
    /// Makes the frames that will be heard from `heard_at` on.
    pub fn fill(&mut self, heard_at: Instant, rate: u32, frames: &mut [Stereo]) {
        let seconds = frames.len() as f64 / f64::from(rate);
        let lead = heard_at.saturating_duration_since(Instant::now()).as_secs_f64() + seconds;
        self.latency = lead.max(self.latency - LATENCY_DECAY * seconds);
        self.report(State::Open { latency: self.latency });
        self.follower.fill(heard_at.duration_since(self.started).as_secs_f64(), rate, frames);
    }

    /// Returns how many there were, or `None` once the speaker has been dropped.
    pub fn take_orders(&mut self) -> Option<usize> {
        for count in 0.. {
            match self.inbox.try_recv() {
                Ok(order) => self.follower.obey(order),
                Err(TryRecvError::Empty) => return Some(count),
                Err(TryRecvError::Disconnected) => break,
            }
        }
        None
    }

    pub(super) fn report(&self, state: State) {
        let has_failed = |state: &State| matches!(state, State::Failed(_));
        let is_failing = has_failed(&state);
        let earlier = std::mem::replace(&mut *self.state.lock().unwrap_or_else(PoisonError::into_inner), state);
        if has_failed(&earlier) != is_failing {
            (self.on_change)();
        }
    }
}
