//! The live player's turns: take in commands and saves, do the most urgent work, and say how long to rest.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use glam::DVec3;
use web_time::Instant;

use super::clock::Clock;
use super::followed::FollowedNode;
use super::publish::Outbox;
use super::sounding::{Next, Sounding};
use super::{CHECKPOINT_BUDGET_BYTES, Command, InboxSender, Message, Start};
use crate::audio::Soundtrack;
use crate::player::seek::time_of;
use crate::player::{Options, Player, Snapshot, Timings};
use crate::script::Input;
use crate::source::{Change, Sources};
use crate::speaker::{Order, Outlet, Speaker, State};
use crate::world::{TICKS_PER_SECOND, World};

/// How long a replay runs between looks at the inbox and reports of its progress.
const REPLAY_SLICE: Duration = Duration::from_millis(40);
/// Ticks may take at least this long in each frame before scene time is slowed to let them keep up.
const LEAST_TICK_TIME: Duration = Duration::from_millis(20);
/// How often a scene that plays but does not change reports its clock.
const STILL_REPORT: Duration = Duration::from_millis(250);
/// With sound, the playhead is watched as it crosses the waveform.
const SOUND_REPORT: Duration = Duration::from_millis(50);
/// How far before and after the paused moment the selected node is traced, in seconds.
const TRACE_REACH: f64 = 2.0;

/// Is given the soundtrack and, if the list has changed, the files, after each load. It is to report their saves.
pub(super) type FileFollower = Box<dyn FnMut(&Arc<Soundtrack>, Option<&[PathBuf]>)>;

pub(super) struct Worker {
    pub player: Player,
    pub clock: Clock,
    pub outbox: Outbox,
    /// The time that a seek is on its way to.
    pub replay: Option<f64>,
    pub selection: Option<FollowedNode>,
    pub inspecting: bool,
    /// `None` while it is out of date.
    pub trace: Option<Arc<[(f64, DVec3)]>>,
    pub reloads: u64,
    pub disk_changes: u64,
    overlays: u64,
    files: FileFollower,
    messages: InboxSender,
    device: Option<Outlet>,
    /// It takes over the clock while there is a device and the scene has sound.
    sounding: Option<Sounding>,
    is_muted: bool,
    is_in_sight: bool,
    /// Whether any frame has been asked for.
    is_drawn: bool,
    input: Input,
    frame_wanted: bool,
    /// How often the clock is reported while the picture is still.
    still_report: Duration,
    /// Whether something other than the picture has changed since the last snapshot.
    has_news: bool,
}

impl Worker {
    pub fn new(start: Start, messages: InboxSender, outbox: Outbox, files: FileFollower) -> Self {
        let mut worker = Self {
            player: Player::open(start.sources, &start.scene, &start.options),
            clock: Clock::new(start.time, start.paused),
            outbox,
            replay: Some(start.time),
            selection: None,
            inspecting: false,
            trace: None,
            reloads: 0,
            disk_changes: 0,
            overlays: 0,
            files,
            messages,
            device: None,
            sounding: None,
            is_muted: false,
            is_in_sight: true,
            is_drawn: false,
            input: Input::default(),
            frame_wanted: false,
            still_report: STILL_REPORT,
            has_news: true,
        };
        worker.player.keep_checkpoints(CHECKPOINT_BUDGET_BYTES);
        worker.watch_files();
        worker
    }

    /// Takes in all that is waiting, and says whether to go on. Files that were saved together are loaded together.
    pub fn receive(&mut self, messages: impl Iterator<Item = Message>) -> bool {
        let mut saved = Change { paths: Vec::new(), complete: true };
        for message in messages {
            match message {
                Message::Stop => return false,
                Message::Command(command) => self.obey(command, &mut saved.paths),
                Message::DeviceChanged => self.has_news = true,
                Message::Changed(change) => {
                    saved = saved.merge(change);
                    self.disk_changes += 1;
                    self.has_news = true;
                }
            }
        }
        self.take_in(&saved);
        true
    }

    fn obey(&mut self, command: Command, saved: &mut Vec<PathBuf>) {
        self.has_news |=
            !matches!(command, Command::NextFrame | Command::Input(_) | Command::Pace(_) | Command::BufferCost(_));
        let was_silent = self.is_silent();
        match command {
            Command::NextFrame => {
                (self.frame_wanted, self.is_drawn) = (true, true);
                self.sounding.iter_mut().for_each(Sounding::note_frame_asked_for);
            }
            Command::Play => self.play(None),
            Command::PlayUntil(time) => self.play(Some(time)),
            Command::Pause => (self.clock.paused, self.trace) = (true, None),
            Command::Seek(time) => self.seek(time.max(0.0)),
            Command::Step(ticks) => {
                let now = self.replay.unwrap_or(self.player.time) * TICKS_PER_SECOND;
                // From between two ticks, the first step goes to the nearer one in its direction.
                let from = if ticks < 0 { (now - 1e-6).ceil() } else { (now + 1e-6).floor() };
                self.clock.paused = true;
                self.seek(time_of((from as u64).saturating_add_signed(ticks)));
            }
            Command::Speed(speed) => self.clock.speed = speed.clamp(1e-3, 1e3),
            Command::Loop(range) => self.clock.loop_range = range.filter(|(start, end)| start < end),
            // The panel may be a moment behind a save that removed the parameter.
            Command::SetParam(name, value) => drop(self.player.set_param(&name, value)),
            Command::Input(input) => {
                if !self.clock.paused && self.replay.is_none() && input != self.input {
                    self.player.set_input(input.clone());
                }
                self.input = input;
            }
            Command::Select(node) => {
                let world = self.player.world();
                let node = node.filter(|&node| world.contains(node));
                self.selection = node.map(|node| FollowedNode::new(world, node));
                self.trace = None;
            }
            Command::Inspect(inspecting) => self.inspecting = inspecting,
            Command::WatchClock(false) => self.still_report = STILL_REPORT,
            Command::WatchClock(true) => self.still_report = Duration::from_secs_f64(1.0 / TICKS_PER_SECOND),
            Command::Overlay(files) => {
                self.overlays += 1;
                for (path, text) in files {
                    match text {
                        Some(text) => self.player.sources_mut().overlay(&path, text),
                        None => self.player.sources_mut().remove_overlay(&path),
                    }
                    saved.push(path);
                }
            }
            Command::Speaker(device) => self.device = Some(device),
            Command::Mute(is_muted) => self.is_muted = is_muted,
            Command::BufferCost(seconds) => self.clock.buffer_load = seconds * TICKS_PER_SECOND,
            Command::Pace(pace) => self.sounding.iter_mut().for_each(|sounding| sounding.note_pace(pace)),
            Command::InSight(is_in_sight) => self.is_in_sight = is_in_sight,
            Command::Open(path) => {
                self.sounding.iter_mut().for_each(|sounding| sounding.leave(&self.player));
                self.player = Player::open(Sources::default(), &path, &Options::default());
                self.player.keep_checkpoints(CHECKPOINT_BUDGET_BYTES);
                (self.replay, self.selection, self.clock.loop_range) = (Some(0.0), None, None);
                self.reloads += 1;
                self.watch_files();
            }
        }
        if let Some(sounding) = self.sounding.as_ref().filter(|_| self.is_silent() != was_silent) {
            sounding.speaker.send(Order::Mute(!was_silent));
        }
    }

    /// A clock that buffers have slowed would lower the pitch.
    fn is_silent(&self) -> bool {
        self.is_muted || self.clock.is_slowed()
    }

    fn seek(&mut self, time: f64) {
        if let Some(sounding) = &mut self.sounding {
            sounding.leave(&self.player);
            if self.clock.paused && time != self.replay.unwrap_or(self.player.time) {
                sounding.speaker.send(Order::Grain(time));
            }
        }
        self.replay = Some(time);
    }

    fn play(&mut self, stop_at: Option<f64>) {
        if std::mem::take(&mut self.clock.paused) {
            self.clock.set(self.player.time);
        }
        (self.clock.stop_at, self.frame_wanted, self.trace) = (stop_at, true, None);
        if !self.player.history.has_input_after(self.player.moment.tick) {
            self.player.set_input(self.input.clone());
        }
    }

    fn take_in(&mut self, saved: &Change) {
        let was_loaded = self.player.project.is_loaded;
        if let Some(sounding) = self.sounding.as_mut().filter(|_| !saved.paths.is_empty() && !self.clock.paused) {
            sounding.expect_loading(&self.player, &self.clock);
        }
        if self.player.reload(&saved.paths) {
            self.outbox.quiet_until = Some(Instant::now() + saved.grace());
            self.reloads += 1;
            self.has_news = true;
            self.watch_files();
        }
        let must_replay = self.player.outdated && (self.clock.paused || !was_loaded);
        if must_replay && self.replay.is_none() {
            self.replay = Some(self.player.time);
        }
    }

    fn watch_files(&mut self) {
        let is_new = *self.outbox.files != *self.player.files();
        if is_new {
            self.outbox.files = self.player.files().into();
        }
        (self.files)(&self.player.info.soundtrack, is_new.then(|| self.player.files()));
    }

    /// Does what is due, and says how long it can then rest. `undisturbed` says whether the inbox is empty.
    pub fn work(&mut self, undisturbed: &mut dyn FnMut() -> bool) -> Duration {
        self.follow_soundtrack();
        let (mut rest, is_running) = (Duration::MAX, !self.clock.paused && self.player.project.is_loaded);
        if let Some(sounding) = self.sounding.as_mut().filter(|_| !is_running || !self.is_in_sight) {
            sounding.stop(&self.player);
        }
        if let Some(goal) = self.replay {
            self.go_on_replaying(goal);
        } else if self.player.outdated {
            rest = self.resume();
        } else if is_running && self.sounding.is_some() {
            rest = self.advance_with_sound();
        } else if is_running && self.frame_wanted {
            rest = self.advance();
        }
        let is_due = |until: Instant| until <= Instant::now();
        if !self.player.outdated && (std::mem::take(&mut self.has_news) || self.outbox.quiet_until.is_some_and(is_due))
        {
            self.frame_wanted &= !self.has_new_picture();
            self.publish();
        }
        if self.replay.is_some() {
            return Duration::ZERO;
        }
        if self.clock.paused && self.trace.is_none() && self.selection.is_some() {
            self.trace_selection(undisturbed);
        }
        if self.frame_wanted && !self.clock.paused && self.player.project.is_loaded {
            rest = rest.min(self.still_report);
        }
        self.outbox.quiet_until.map_or(rest, |until| rest.min(until.saturating_duration_since(Instant::now())))
    }

    fn go_on_replaying(&mut self, goal: f64) {
        let started = Instant::now();
        if self.player.seek_while(goal, || started.elapsed() < REPLAY_SLICE) {
            (self.replay, self.trace) = (None, None);
            self.clock.set(goal);
        }
        self.watch_files();
        self.has_news = true;
    }

    /// Each `Player::resume` runs a tick ahead of the clock, so rapid changes wait here for the clock to catch up.
    fn resume(&mut self) -> Duration {
        let early = self.clock.until(self.player.time - 2.0 / TICKS_PER_SECOND);
        if early.is_zero() {
            self.player.resume();
            self.sounding.iter_mut().for_each(|sounding| sounding.skip_to_present(&self.player));
            self.watch_files();
            self.has_news = true;
        }
        early
    }

    fn advance(&mut self) -> Duration {
        let idle = self.outbox.sent_at.elapsed();
        let due = self.clock.read();
        if due <= self.player.time {
            return self.clock.until(self.player.time);
        }
        let loop_end = self.clock.loop_range.map(|(_, end)| end).filter(|_| self.clock.stop_at.is_none());
        let end = self.clock.stop_at.or(loop_end).filter(|&end| end <= due);
        let started = Instant::now();
        let goal = end.unwrap_or(due).max(self.player.time);
        if !self.player.play_while(goal, || started.elapsed() < idle.max(LEAST_TICK_TIME)) {
            self.clock.set(self.player.time);
        } else if end.is_some() && self.clock.stop_at.take().is_some() {
            (self.clock.paused, self.has_news) = (true, true);
        } else if let Some((end, (start, _))) = end.zip(self.clock.loop_range) {
            self.replay = Some(start + if due - end < end - start { due - end } else { 0.0 });
            return Duration::ZERO;
        }
        self.has_news |= self.has_new_picture() || self.outbox.sent_at.elapsed() >= self.still_report;
        if self.player.moment.is_still() {
            self.still_report
        } else {
            self.clock.until(time_of(self.player.moment.tick) + 1e-4)
        }
    }

    /// Starts the speaker, stops it or gives it the sound that is now playing.
    fn follow_soundtrack(&mut self) {
        let (soundtrack, is_silent) = (&self.player.info.soundtrack, self.is_silent());
        match (&mut self.sounding, &self.device) {
            (Some(_), _) if soundtrack.is_empty() => {
                self.sounding = None;
                self.clock.set(self.player.time);
            }
            (Some(sounding), _) => sounding.follow(soundtrack),
            (None, Some(device)) if !soundtrack.is_empty() => {
                let messages = self.messages.clone();
                let on_change = move || messages.send(Message::DeviceChanged);
                let speaker = Speaker::spawn(device.clone(), soundtrack.clone(), on_change);
                speaker.send(Order::Mute(is_silent));
                self.sounding = Some(Sounding::new(speaker, soundtrack.clone(), self.is_drawn));
            }
            (None, _) => {}
        }
    }

    fn advance_with_sound(&mut self) -> Duration {
        let Some(sounding) = self.sounding.as_mut().filter(|_| self.is_in_sight) else { return Duration::MAX };
        let rest = match sounding.advance(&mut self.player, &mut self.clock, self.frame_wanted) {
            Next::Rest(rest) => rest,
            Next::Wrap(start) => {
                self.replay = Some(start);
                Duration::ZERO
            }
            Next::Pause => {
                sounding.stop(&self.player);
                (self.clock.paused, self.clock.stop_at, self.has_news) = (true, None, true);
                Duration::MAX
            }
        };
        self.has_news |= self.frame_wanted && (self.has_new_picture() || self.outbox.sent_at.elapsed() >= SOUND_REPORT);
        rest
    }

    fn has_new_picture(&self) -> bool {
        self.outbox.has_new_picture(&self.player, picture(&self.player, self.sounding.as_ref()))
    }

    fn trace_selection(&mut self, undisturbed: &mut dyn FnMut() -> bool) {
        let node = self.selection.as_ref().and_then(|selection| selection.node_in(self.player.world()));
        let span = self.player.time - TRACE_REACH..=self.player.time + TRACE_REACH;
        self.trace = node.map_or(Some(Vec::new()), |node| self.player.trace(node, span, undisturbed)).map(Arc::from);
        if self.trace.is_some() {
            self.publish();
        }
    }

    fn publish(&mut self) {
        let picture @ (time, _) = picture(&self.player, self.sounding.as_ref());
        // On the way back to a loop's start, the last pictures before its end are still to be shown.
        let replay = self.replay.filter(|_| self.sounding.as_ref().is_none_or(|sounding| !sounding.is_wrapping()));
        self.outbox.update(&self.player, picture, replay.is_none());
        if self.outbox.quiet_until.is_none() {
            self.outbox.overlays = self.overlays;
        }
        let prints = self.player.take_prints();
        let (player, outbox) = (&self.player, &self.outbox);
        let (frame, world) = outbox.shown.clone().expect("a picture goes out first");
        let runtime = &player.moment.runtime;
        let scripts = runtime.timings();
        let selected = self.selection.as_ref().and_then(|selection| selection.node_in(&world));
        let mut variables = Vec::new();
        if self.inspecting && self.replay.is_none() {
            variables = selected
                .map(|node| runtime.variables(Some(node)))
                .filter(|own| !own.is_empty())
                .unwrap_or_else(|| runtime.variables(None));
        }
        let snapshot = Snapshot {
            frame,
            world,
            start: player.setup.start.clone(),
            picture: outbox.picture,
            time: replay.unwrap_or(time),
            paused: self.clock.paused,
            speed: self.clock.speed,
            loop_range: self.clock.loop_range,
            replay_progress: replay.map(|goal| if goal > 0.0 { (player.time / goal).min(1.0) } else { 0.0 }),
            may_differ: player.may_differ,
            is_loaded: player.project.is_loaded,
            problems: outbox.problems.clone(),
            scene: player.info.clone(),
            params: player.params(),
            files: outbox.files.clone(),
            reloads: self.reloads,
            disk_changes: self.disk_changes,
            sound_failure: self.sounding.as_ref().and_then(|sounding| match sounding.speaker.state() {
                State::Failed(why) => Some(why),
                _ => None,
            }),
            overlays: outbox.overlays,
            reads_input: runtime.reads_input(),
            inputs_asked: runtime.inputs_asked(),
            prints,
            timings: Timings { tick: scripts.iter().map(|(_, time)| *time).sum(), frame: outbox.frame_time, scripts },
            selected,
            trace: self.trace.clone().unwrap_or_default(),
            variables,
        };
        self.outbox.send(snapshot);
    }
}

/// The time and the world to show. With sound, the player is a little ahead of them.
fn picture<'a>(player: &'a Player, sounding: Option<&'a Sounding>) -> (f64, &'a World) {
    let shown = sounding.and_then(|sounding| sounding.shown.as_ref());
    shown.map_or((player.time, player.world()), |(time, world)| (*time, world))
}
