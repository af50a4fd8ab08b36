//! When a picture that stands still takes its next pass.

use std::time::Duration;

use web_time::Instant;

/// How long a picture must be unchanged, so that passes do not come between the steps of a drag.
const REST_WHILE_PAUSED: Duration = Duration::from_millis(100);
/// This is longer, so that a scene that moves in fits does not flicker between the likeness and the true picture.
const REST_WHILE_PLAYING: Duration = Duration::from_millis(1500);
/// The mean of fewer passes looks worse than the likeness does.
const LEAST_SHOWN: u32 = 8;

pub struct Settling {
    since: Instant,
    done: u32,
    count: u32,
}

impl Settling {
    /// `None` if the picture that has just been drawn is the finished one.
    pub fn start(count: u32) -> Option<Self> {
        (count > 1).then(|| Self { since: Instant::now(), done: 0, count })
    }

    /// `None` once it has settled.
    pub fn due(&self, is_paused: bool) -> Option<Instant> {
        (self.done < self.count).then(|| self.since + if is_paused { REST_WHILE_PAUSED } else { REST_WHILE_PLAYING })
    }

    /// The next pass's number, and whether the picture is to show it.
    pub fn next_pass(&self) -> (u32, bool) {
        (self.done, self.done + 1 >= LEAST_SHOWN.min(self.count))
    }

    /// A pass that lacked pipelines is tried again after a rest.
    pub fn note(&mut self, is_drawn: bool) {
        match is_drawn {
            true => self.done += 1,
            false => self.since = Instant::now(),
        }
    }
}
