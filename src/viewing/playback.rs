//! The player as the window sees it: its newest snapshot, its clock and the timeline.

use std::path::PathBuf;
use std::rc::Rc;

use crate::audio::Clip;
use crate::player::{Command, Live, Snapshot};
use crate::world::TICKS_PER_SECOND;

/// Two times that are nearer than this are one moment.
const SAME_MOMENT: f64 = 1e-6;
/// The length of the timeline of a scene with no `duration`, in seconds.
const USUAL_LENGTH: f64 = 10.0;

/// The player's clock with the commands sent since, so that a second key builds on the first before it has answered.
#[derive(Clone, Copy)]
pub struct ExpectedClock {
    pub time: f64,
    pub paused: bool,
    pub speed: f64,
    pub loop_range: Option<(f64, f64)>,
}

impl ExpectedClock {
    fn of(&Snapshot { time, paused, speed, loop_range, .. }: &Snapshot) -> Self {
        Self { time, paused, speed, loop_range }
    }
}

pub struct Playback {
    live: Rc<Live>,
    snapshot: Snapshot,
    clock: ExpectedClock,
    /// The time that the timeline shows. Over a still picture it moves once a second, to spare frames.
    pub shown_time: f64,
    is_clock_watched: bool,
    /// The latest time that has been shown since a restart.
    farthest_time: f64,
    /// The range to go back to when the loop is turned on again.
    last_loop: Option<(f64, f64)>,
    is_muted: bool,
    is_in_sight: bool,
    /// What the player was last told that a tick's buffers cost.
    buffer_cost: f64,
    buffer_replay: Option<f64>,
}

impl Playback {
    pub fn new(live: Rc<Live>, snapshot: Snapshot) -> Self {
        let clock = ExpectedClock::of(&snapshot);
        Self {
            live,
            snapshot,
            clock,
            shown_time: clock.time,
            is_clock_watched: false,
            farthest_time: clock.time,
            last_loop: None,
            is_muted: false,
            is_in_sight: true,
            buffer_cost: 0.0,
            buffer_replay: None,
        }
    }

    pub fn snapshot(&self) -> &Snapshot {
        &self.snapshot
    }

    pub fn clock(&self) -> ExpectedClock {
        self.clock
    }

    pub fn send(&self, command: Command) {
        self.live.send(command);
    }

    /// Takes the player's newest snapshot if there is one, and returns the one that it replaces.
    pub fn follow(&mut self) -> Option<Snapshot> {
        let earlier = std::mem::replace(&mut self.snapshot, self.live.latest()?);
        self.clock = ExpectedClock::of(&self.snapshot);
        let Snapshot { time, paused, picture, .. } = self.snapshot;
        if paused
            || picture != earlier.picture
            || self.has_sound()
            || self.is_clock_watched
            || time < self.shown_time
            || time.floor() != self.shown_time.floor()
        {
            self.shown_time = time;
        }
        self.farthest_time = if time > 0.0 || paused { self.farthest_time.max(time) } else { 0.0 };
        Some(earlier)
    }

    pub fn open(&mut self, path: PathBuf) {
        (self.last_loop, self.farthest_time) = (None, 0.0);
        self.send(Command::Open(path));
    }

    pub fn restart(&mut self) {
        self.farthest_time = 0.0;
        self.seek(0.0);
    }

    pub fn step(&mut self, ticks: i64) {
        self.clock.paused = true;
        self.clock.time = (nearest_tick(self.clock.time) + ticks as f64 / TICKS_PER_SECOND).max(0.0);
        self.send(Command::Step(ticks));
    }

    pub fn play_to_next_marker(&self) {
        let next = self.stops().find(|&stop| stop > self.clock.time + SAME_MOMENT);
        self.send(next.map_or(Command::Play, Command::PlayUntil));
    }

    pub fn go_to_previous_marker(&mut self) {
        let previous = self.stops().filter(|&stop| stop < self.clock.time - SAME_MOMENT).last();
        self.pause_at(previous.unwrap_or(0.0));
    }

    pub fn set_paused(&mut self, paused: bool) {
        self.clock.paused = paused;
        self.send(if paused { Command::Pause } else { Command::Play });
    }

    pub fn seek(&mut self, time: f64) {
        (self.clock.time, self.shown_time) = (time, time);
        self.send(Command::Seek(time));
    }

    /// While the clock is watched, the playhead moves smoothly even over a still picture.
    pub fn watch_clock(&mut self, is_watched: bool) {
        if std::mem::replace(&mut self.is_clock_watched, is_watched) != is_watched {
            self.send(Command::WatchClock(is_watched));
        }
    }

    pub fn pause_at(&mut self, time: f64) {
        self.set_paused(true);
        self.seek(time);
    }

    pub fn set_speed(&mut self, speed: Option<f64>) {
        self.clock.speed = speed.unwrap_or(self.clock.speed);
        self.send(Command::Speed(self.clock.speed));
    }

    pub fn has_sound(&self) -> bool {
        !self.snapshot.scene.soundtrack.is_empty()
    }

    pub fn is_muted(&self) -> bool {
        self.is_muted
    }

    pub fn toggle_mute(&mut self) {
        self.is_muted ^= true;
        self.send(Command::Mute(self.is_muted));
    }

    pub fn set_in_sight(&mut self, is_in_sight: bool) {
        if std::mem::replace(&mut self.is_in_sight, is_in_sight) != is_in_sight {
            self.send(Command::InSight(is_in_sight));
        }
    }

    /// Keeps the clock to a pace that the buffers can follow, and holds it while they replay. Says whether the timeline
    /// has changed.
    pub fn follow_buffers(&mut self, tick_seconds: f64, replay: Option<f64>) -> bool {
        const HOLDING_COST: f64 = 1000.0;
        let cost = if replay.is_some() { HOLDING_COST } else { tick_seconds };
        if (cost - self.buffer_cost).abs() > 0.25 * self.buffer_cost {
            self.buffer_cost = cost;
            self.send(Command::BufferCost(cost));
        }
        std::mem::replace(&mut self.buffer_replay, replay) != replay
    }

    /// How far a long replay of the scripts, or then of the buffers, has got.
    pub fn replay_progress(&self) -> Option<f64> {
        self.snapshot.replay_progress.or(self.buffer_replay)
    }

    pub fn set_loop(&mut self, range: Option<(f64, f64)>) {
        self.clock.loop_range = range.filter(|(start, end)| start < end);
        self.last_loop = self.clock.loop_range.or(self.last_loop);
        self.send(Command::Loop(self.clock.loop_range));
    }

    pub fn toggle_loop(&mut self) {
        let range = self.last_loop.unwrap_or_else(|| self.whole_loop());
        self.set_loop(self.clock.loop_range.is_none().then_some(range));
    }

    pub fn move_loop_end(&mut self, is_start: bool) {
        let (start, end) = self.clock.loop_range.unwrap_or_else(|| self.whole_loop());
        let now = nearest_tick(self.clock.time);
        self.set_loop(Some(match is_start {
            true => (now, if now < end { end } else { self.timeline_length().max(now + 1.0) }),
            false => (if start < now { start } else { 0.0 }, now),
        }));
    }

    fn whole_loop(&self) -> (f64, f64) {
        (0.0, self.snapshot.scene.duration.unwrap_or_else(|| self.timeline_length()))
    }

    /// The markers' times in order, and then the scene's end if that is later.
    fn stops(&self) -> impl Iterator<Item = f64> {
        let scene = &self.snapshot.scene;
        let end = scene.duration.filter(|&end| scene.markers.last().is_none_or(|(_, last)| *last < end));
        scene.markers.iter().map(|(_, time)| *time).chain(end)
    }

    /// The scene's length, doubled as often as it takes to hold all that has been played.
    pub fn timeline_length(&self) -> f64 {
        let length = self.snapshot.scene.duration.unwrap_or(USUAL_LENGTH);
        let loop_end = self.clock.loop_range.map(|(_, end)| end);
        // Music that runs on past the scene's end does not lengthen it. Nor is a file gone through here to measure it.
        let scene = &self.snapshot.scene;
        let end = |clip: &Clip| (scene.duration.is_none() && clip.sound.is_measured()).then(|| clip.end()).flatten();
        let clips = scene.soundtrack.clips.iter().map(|clip| end(clip).unwrap_or(clip.start));
        let needed = self.stops().chain(loop_end).chain(clips).fold(self.farthest_time, f64::max) - SAME_MOMENT;
        length * (needed / length).max(1.0).log2().ceil().exp2()
    }

    /// Whether time means anything in this scene.
    pub fn has_timeline(&self) -> bool {
        let Snapshot { scene, world, frame, .. } = &self.snapshot;
        scene.duration.is_some()
            || !scene.markers.is_empty()
            || self.has_sound()
            || !world.catalog().needs.scripts.is_empty()
            || world.moves_by_itself()
            || frame.library.reads_time()
    }
}

pub fn nearest_tick(time: f64) -> f64 {
    (time * TICKS_PER_SECOND).round() / TICKS_PER_SECOND
}
