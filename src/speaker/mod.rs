//! Playing sound on a device, on a thread of its own. The sound follows the player's clock, which never waits for it.

mod device;
mod follower;
#[cfg(all(feature = "window", any(windows, target_os = "macos")))]
mod native;
#[cfg(all(feature = "window", target_os = "linux"))]
mod pulse;
mod voice;

use std::sync::mpsc::{self, Receiver, Sender, TryRecvError};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant};

pub use device::*;
pub use follower::{Follower, Order, Stretch};
#[cfg(all(feature = "window", any(windows, target_os = "macos")))]
pub use native::SystemDevice;
#[cfg(all(feature = "window", target_os = "linux"))]
pub use pulse::SystemDevice;

use crate::audio::Soundtrack;

const RETRY: Duration = Duration::from_secs(2);
/// After this long with nothing to do the device is closed, so that the system can put it to sleep.
const IDLE: Duration = Duration::from_secs(5);
/// How fast the reported latency falls back after a peak, in seconds a second.
const LATENCY_DECAY: f64 = 0.005;

/// The system's device, where pinwheel knows how to play on one.
#[cfg(feature = "window")]
pub fn system_device() -> Option<Arc<dyn Device>> {
    cfg_select! {
        any(windows, target_os = "macos", target_os = "linux") => { Some(Arc::new(SystemDevice::default())) }
        _ => { None }
    }
}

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

/// Plays until it is dropped.
pub struct Speaker {
    orders: Sender<Order>,
    state: Arc<Mutex<State>>,
    started: Instant,
}

impl Speaker {
    /// `on_change` is called from the speaker's thread when the device fails or comes back.
    pub fn spawn(device: Arc<dyn Device>, soundtrack: Arc<Soundtrack>, on_change: impl Fn() + Send + 'static) -> Self {
        let (orders, inbox) = mpsc::channel();
        let speaker = Self { orders, state: Arc::new(Mutex::new(State::Closed)), started: Instant::now() };
        let (state, started) = (speaker.state.clone(), speaker.started);
        let run = move || {
            let follower = Follower::new(soundtrack);
            Worker { inbox, follower, state, started, on_change: Box::new(on_change) }.run(&*device);
        };
        if let Err(error) = std::thread::Builder::new().name("speaker".into()).spawn(run) {
            *speaker.state.lock().unwrap_or_else(PoisonError::into_inner) = State::Failed(error.to_string());
        }
        speaker
    }

    pub fn send(&self, order: Order) {
        self.orders.send(order).ok();
    }

    pub fn state(&self) -> State {
        self.state.lock().unwrap_or_else(PoisonError::into_inner).clone()
    }

    /// The present instant, as orders count them.
    pub fn now(&self) -> f64 {
        self.started.elapsed().as_secs_f64()
    }
}

struct Worker {
    inbox: Receiver<Order>,
    follower: Follower,
    state: Arc<Mutex<State>>,
    started: Instant,
    on_change: Box<dyn Fn()>,
}

impl Worker {
    fn run(mut self, device: &dyn Device) {
        loop {
            match device.open().and_then(|stream| self.play(stream)) {
                Ok(()) => {
                    self.report(State::Closed);
                    let Ok(order) = self.inbox.recv() else { return };
                    self.follower.obey(order);
                }
                Err(why) => {
                    self.report(State::Failed(why));
                    std::thread::sleep(RETRY);
                    if self.take_orders().is_none() {
                        return;
                    }
                    self.follower.pass(self.started.elapsed().as_secs_f64());
                }
            }
        }
    }

    /// Plays until there is nothing to do.
    fn play(&mut self, mut stream: Box<dyn Stream>) -> Result<(), String> {
        let (mut frames, mut latency, mut ordered_at) = (Vec::new(), 0.0_f64, Instant::now());
        loop {
            let room = stream.wait()?;
            match self.take_orders() {
                Some(0) if ordered_at.elapsed() < IDLE => {}
                Some(0) | None => return Ok(()),
                Some(_) => ordered_at = Instant::now(),
            }
            frames.clear();
            frames.resize(room.frames, [0.0; 2]);
            if let Some(heard_at) = room.heard_at {
                let seconds = room.frames as f64 / f64::from(stream.rate());
                let lead = heard_at.saturating_duration_since(Instant::now()).as_secs_f64() + seconds;
                latency = lead.max(latency - LATENCY_DECAY * seconds);
                self.report(State::Open { latency });
                self.follower.fill(heard_at.duration_since(self.started).as_secs_f64(), stream.rate(), &mut frames);
            }
            stream.write(&frames)?;
        }
    }

    /// Returns how many there were, or `None` once the speaker has been dropped.
    fn take_orders(&mut self) -> Option<usize> {
        for count in 0.. {
            match self.inbox.try_recv() {
                Ok(order) => self.follower.obey(order),
                Err(TryRecvError::Empty) => return Some(count),
                Err(TryRecvError::Disconnected) => break,
            }
        }
        None
    }

    fn report(&self, state: State) {
        let has_failed = |state: &State| matches!(state, State::Failed(_));
        let is_failing = has_failed(&state);
        let earlier = std::mem::replace(&mut *self.state.lock().unwrap_or_else(PoisonError::into_inner), state);
        if has_failed(&earlier) != is_failing {
            (self.on_change)();
        }
    }
}
