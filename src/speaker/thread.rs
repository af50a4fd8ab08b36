//! Feeding a device from a thread of its own.

use std::time::{Duration, Instant};

use super::device::{Device, Stream};
use super::feed::{Feed, State};

const RETRY: Duration = Duration::from_secs(2);
/// After this long with nothing to do the device is closed, so that the system can put it to sleep.
const IDLE: Duration = Duration::from_secs(5);

pub type Outlet = std::sync::Arc<dyn Device>;

pub(super) fn connect(feed: Feed, device: Outlet) -> Result<(), String> {
    let spawned = std::thread::Builder::new().name("speaker".into()).spawn(move || feed.run(&*device));
    spawned.map(drop).map_err(|error| error.to_string())
}

impl Feed {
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
        let (mut frames, mut ordered_at) = (Vec::new(), Instant::now());
        self.latency = 0.0;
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
                self.fill(heard_at, stream.rate(), &mut frames);
            }
            stream.write(&frames)?;
        }
    }
}
