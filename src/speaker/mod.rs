//! Playing sound on a device. The sound follows the player's clock, which never waits for it.

#[cfg(feature = "watch")]
mod device;
mod feed;
mod follower;
#[cfg(all(feature = "window", any(windows, target_os = "macos")))]
mod native;
#[cfg(all(feature = "window", target_os = "linux"))]
mod pulse;
#[cfg(feature = "watch")]
mod thread;
mod voice;

use std::sync::mpsc::{self, Sender};
use std::sync::{Arc, Mutex, PoisonError};

use web_time::Instant;

#[cfg(feature = "watch")]
pub use device::*;
pub use feed::{Feed, State};
pub use follower::{Follower, Order, Stretch};
#[cfg(all(feature = "window", any(windows, target_os = "macos")))]
pub use native::SystemDevice;
#[cfg(all(feature = "window", target_os = "linux"))]
pub use pulse::SystemDevice;
#[cfg(feature = "watch")]
pub use thread::Outlet;
#[cfg(feature = "watch")]
use thread::connect;

use crate::audio::Soundtrack;

/// A page has no threads, so it is handed the feed, and asks that for frames itself.
#[cfg(not(feature = "watch"))]
pub type Outlet = Sender<Feed>;

#[cfg(not(feature = "watch"))]
fn connect(feed: Feed, page: Outlet) -> Result<(), String> {
    page.send(feed).map_err(|error| error.to_string())
}

/// The system's device, where pinwheel knows how to play on one.
#[cfg(feature = "window")]
pub fn system_device() -> Option<Arc<dyn Device>> {
    cfg_select! {
        any(windows, target_os = "macos", target_os = "linux") => { Some(Arc::new(SystemDevice::default())) }
        _ => { None }
    }
}

/// Plays until it is dropped.
pub struct Speaker {
    orders: Sender<Order>,
    state: Arc<Mutex<State>>,
    started: Instant,
}

impl Speaker {
    /// `on_change` is called from the speaker's thread when the device fails or comes back.
    pub fn spawn(outlet: Outlet, soundtrack: Arc<Soundtrack>, on_change: impl Fn() + Send + 'static) -> Self {
        let (orders, inbox) = mpsc::channel();
        let speaker = Self { orders, state: Arc::new(Mutex::new(State::Closed)), started: Instant::now() };
        let (state, started) = (speaker.state.clone(), speaker.started);
        let (follower, on_change) = (Follower::new(soundtrack), Box::new(on_change));
        if let Err(why) = connect(Feed { inbox, follower, state, started, latency: 0.0, on_change }, outlet) {
            *speaker.state.lock().unwrap_or_else(PoisonError::into_inner) = State::Failed(why);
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
