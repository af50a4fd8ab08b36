//! The clock of a scene that has sound.
//!
//! Sound is handed to a device well before it is heard, and a picture is asked for well before it is seen. So ticks run
//! ahead of both, whether or not frames are drawn, and each gets the instant at which it is to be heard and seen. The
//! speaker steers to those instants, and each frame takes the picture that is due when it will be on the screen.

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::Duration;

use super::clock::Clock;
use crate::audio::Soundtrack;
use crate::player::Player;
use crate::player::seek::{tick_of, time_of};
use crate::speaker::{Order, Speaker, State, Stretch};
use crate::world::{TICKS_PER_SECOND, World};

const TICK: f64 = 1.0 / TICKS_PER_SECOND;
/// The longest rest between looks at the clock.
const REST: f64 = 0.01;
/// Ticks run this much earlier than the speaker needs their cues, which leaves time for a rest and for the ticks.
const MARGIN: f64 = 0.025;
/// A device that is being opened may hold up the clock's start for this long, so that the first sound is not lost.
const LONGEST_OPENING: f64 = 0.3;
/// No device or frame makes ticks run further ahead than this.
const MOST_LEAD: f64 = 1.0;
/// How far the sound may run on beyond the last tick, if this thread is held up or is loading a save.
const GRACE: f64 = 0.25;
const LOADING_GRACE: f64 = 2.0;
/// How long ticks run between looks at the inbox.
const SLICE: f64 = 0.03;
/// Ticks that are late by more than this must halve that in `CATCHING_UP` seconds, or the sound gives way.
const LATE: f64 = 0.03;
const CATCHING_UP: f64 = 0.1;
/// It comes back once ticks have kept up for this long, or for the longer time if they were too slow again.
const SHORT_TRIAL: f64 = 0.1;
const LONG_TRIAL: f64 = 1.5;
/// The clock rests if a picture goes unanswered for this long, as not every system says that a window is hidden.
const LONGEST_FRAME: f64 = 2.0;
/// The share of the way by which each frame's timing moves the average.
const PACE_SMOOTHING: f64 = 0.15;

/// How a front end is drawing.
#[derive(Clone, Copy, Debug, Default)]
pub struct Pace {
    /// The time from the start of a frame until it is on the screen.
    pub drawing: Duration,
    /// The least time from one frame's start to the next.
    pub interval: Duration,
}

/// What the worker is to do after the clock has been looked at.
pub(super) enum Next {
    Rest(Duration),
    /// Replay to the loop's start.
    Wrap(f64),
    Pause,
}

struct Picture {
    instant: f64,
    time: f64,
    world: World,
}

pub(super) struct Sounding {
    pub speaker: Speaker,
    soundtrack: Arc<Soundtrack>,
    /// `None` while the clock stands.
    stretch: Option<Stretch>,
    /// The instant up to which the speaker may play it.
    until: f64,
    /// Whether the next stretch follows the last with no seek between.
    goes_on: bool,
    /// The time of the last cue since a seek. A save while paused plays that tick again.
    cued_until: f64,
    /// When the loop's start is due, if the clock is on its way back there.
    wraps_at: Option<f64>,
    /// The ticks that have run and may yet be shown, oldest first.
    pictures: VecDeque<Picture>,
    /// The time and the world to show, where they are not the player's own.
    pub shown: Option<(f64, World)>,
    /// The averages of `Pace`, in seconds.
    drawing: f64,
    interval: f64,
    asked_at: f64,
    unanswered_since: Option<f64>,
    opening_since: Option<f64>,
    /// When ticks were first seen to be late, and by how much.
    late: Option<(f64, f64)>,
    /// While ticks cannot keep up: when the sound may come back.
    gives_way_until: Option<f64>,
    gave_way_at: f64,
}

impl Sounding {
    /// Unless `is_drawn`, the clock starts with the first frame that is asked for.
    pub fn new(speaker: Speaker, soundtrack: Arc<Soundtrack>, is_drawn: bool) -> Self {
        Self {
            speaker,
            soundtrack,
            stretch: None,
            until: 0.0,
            goes_on: false,
            cued_until: f64::MIN,
            wraps_at: None,
            pictures: VecDeque::new(),
            shown: None,
            drawing: 0.0,
            interval: TICK,
            asked_at: 0.0,
            unanswered_since: (!is_drawn).then_some(f64::MIN),
            opening_since: None,
            late: None,
            gives_way_until: None,
            gave_way_at: f64::MIN,
        }
    }

    pub fn follow(&mut self, soundtrack: &Arc<Soundtrack>) {
        if !Arc::ptr_eq(&self.soundtrack, soundtrack) {
            self.soundtrack = soundtrack.clone();
            self.speaker.send(Order::Soundtrack(soundtrack.clone()));
        }
    }

    pub fn note_pace(&mut self, pace: Pace) {
        let drawing = pace.drawing.as_secs_f64().min(MOST_LEAD / 2.0);
        // One slow frame, as when pipelines are built, says little about the next.
        self.drawing += (drawing.min(2.0 * self.drawing + 2.0 * TICK) - self.drawing) * PACE_SMOOTHING;
        self.interval = pace.interval.as_secs_f64().max(self.drawing);
    }

    pub fn note_frame_asked_for(&mut self) {
        (self.asked_at, self.unanswered_since) = (self.speaker.now(), None);
    }

    /// Stops the clock. What has been played through is still heard to its end.
    pub fn stop(&mut self, player: &Player) {
        if let Some(stretch) = self.stretch.take() {
            self.allow_until(self.until.min(stretch.instant_of(player.time)).min(self.speaker.now() + self.lead()));
        }
        (self.shown, self.late, self.wraps_at, self.opening_since) = (None, None, None, None);
        self.pictures.clear();
    }

    /// Stops the clock and the sound, for a seek.
    pub fn leave(&mut self, player: &Player) {
        self.stop(player);
        self.allow_until(self.until.min(self.speaker.now() + self.sound_lead()));
        self.goes_on = false;
    }

    /// Whether the clock is going back to the loop's start, and has pictures left to show meanwhile.
    pub fn is_wrapping(&self) -> bool {
        self.shown.is_some() && self.wraps_at.is_some_and(|instant| self.speaker.now() < instant)
    }

    /// Lets the sound play on while this thread loads a save, which the ticks then catch up with.
    pub fn expect_loading(&mut self, player: &Player, clock: &Clock) {
        self.allow_beyond(player, clock, LOADING_GRACE);
    }

    /// Has the next frame show the player's own picture, so that a save shows at once.
    pub fn skip_to_present(&mut self, player: &Player) {
        self.pictures.clear();
        self.shown = None;
        self.keep_picture(player);
    }

    /// Runs the ticks that are due, and if a frame is wanted chooses its picture.
    pub fn advance(&mut self, player: &mut Player, clock: &mut Clock, is_frame_wanted: bool) -> Next {
        let now = self.speaker.now();
        self.unanswered_since = (!is_frame_wanted).then(|| self.unanswered_since.unwrap_or(now));
        if self.unanswered_since.is_some_and(|since| now > since + LONGEST_FRAME) {
            self.stop(player);
            return Next::Rest(Duration::MAX);
        }
        if self.gives_way_until.take_if(|until| *until < now).is_some() {
            self.stop(player);
        }
        let Some(stretch) = self.running_stretch(player, clock.pace(), now) else {
            return Next::Rest(Duration::from_secs_f64(REST));
        };
        let (due, end) = (stretch.time_at(now + self.lead()), clock.end().map(|end| end.max(player.time)));
        clock.set(due);
        let goal = time_of(tick_of(due).0).min(end.unwrap_or(f64::MAX));
        let mut is_interrupted = false;
        while player.time < goal && !is_interrupted && self.speaker.now() < now + SLICE {
            let (tick, fraction) = tick_of(player.time);
            is_interrupted = !player.play_while(time_of(tick + u64::from(fraction.is_none())).min(goal), || true);
            self.keep_picture(player);
        }
        let cued_until = self.cued_until;
        for cue in player.take_cues().into_iter().filter(|cue| cue.time > cued_until) {
            self.cued_until = cue.time;
            self.speaker.send(Order::Cue(cue));
        }
        self.allow_beyond(player, clock, GRACE);
        let is_behind = player.time < goal;
        self.judge_lateness(player, is_behind);
        let seen_at = self.seen_at();
        if is_frame_wanted {
            self.shown = self.picture_at(seen_at);
        }
        self.drop_pictures_before(now);
        let reached_at = stretch.instant_of(player.time);
        match (end.filter(|&end| player.time >= end), clock.loop_range) {
            (Some(_), _) if clock.stop_at.is_some() && reached_at <= seen_at => Next::Pause,
            (Some(_), Some((start, _))) if clock.stop_at.is_none() && reached_at <= now + self.lead() + TICK => {
                (self.stretch, self.goes_on, self.wraps_at) = (None, false, Some(reached_at));
                Next::Wrap(start)
            }
            _ if is_behind => Next::Rest(Duration::ZERO),
            _ => Next::Rest(Duration::from_secs_f64(REST)),
        }
    }

    /// The stretch that runs at this speed, started if need be. `None` while the device is waited for.
    fn running_stretch(&mut self, player: &Player, speed: f64, now: f64) -> Option<Stretch> {
        let (from, time) = match self.stretch {
            Some(stretch) if stretch.speed == speed => return self.stretch,
            Some(stretch) => {
                // It changes after the ticks that have run. In slow motion the last of those may lie far ahead.
                let from = (now + self.lead()).max(stretch.from);
                let from = from.max(stretch.instant_of(player.time - TICK));
                (from, stretch.time_at(from))
            }
            None => {
                if self.is_waiting_for_device(now) {
                    return None;
                }
                // A loop goes round with no gap, unless its replay has taken too long.
                let wraps_at = self.wraps_at.take().filter(|&instant| instant > now + self.sound_lead() - 2.0 * MARGIN);
                (wraps_at.unwrap_or(now + self.sound_lead()), player.time)
            }
        };
        if !self.goes_on {
            self.cued_until = f64::MIN;
        }
        let stretch = Stretch { from, time, speed, goes_on: std::mem::replace(&mut self.goes_on, true) };
        self.speaker.send(Order::Play(stretch));
        self.pictures.pop_back_if(|last| last.time == player.time);
        (self.stretch, self.until) = (Some(stretch), from);
        self.keep_picture(player);
        self.stretch
    }

    fn is_waiting_for_device(&mut self, now: f64) -> bool {
        if self.speaker.state() != State::Closed {
            return false;
        }
        self.speaker.send(Order::Wake);
        now < *self.opening_since.get_or_insert(now) + LONGEST_OPENING
    }

    /// How long before it is heard the speaker must know of a cue or a change.
    fn sound_lead(&self) -> f64 {
        match self.speaker.state() {
            State::Open { latency } if self.gives_way_until.is_none() => (latency + MARGIN).min(MOST_LEAD),
            _ => 0.0,
        }
    }

    /// How far ticks run ahead.
    fn lead(&self) -> f64 {
        if self.gives_way_until.is_some() { 0.0 } else { self.sound_lead().max(self.picture_lead()) }
    }

    /// A picture that is asked for as one frame starts is drawn in the next, and then stays for a third.
    fn picture_lead(&self) -> f64 {
        (1.5 * self.interval + self.drawing).min(MOST_LEAD)
    }

    /// The middle of the time for which a picture that goes out now will be on the screen.
    fn seen_at(&self) -> f64 {
        match self.gives_way_until {
            Some(_) => self.speaker.now(),
            None => (self.asked_at + self.picture_lead()).max(self.speaker.now() + self.drawing + REST / 2.0),
        }
    }

    fn allow_until(&mut self, instant: f64) {
        self.until = instant;
        self.speaker.send(Order::Until(instant));
    }

    fn allow_beyond(&mut self, player: &Player, clock: &Clock, grace: f64) {
        if let Some(stretch) = self.stretch.filter(|_| self.gives_way_until.is_none()) {
            let end = clock.end().map_or(f64::MAX, |end| stretch.instant_of(end.max(player.time)));
            self.allow_until(end.min(stretch.instant_of(player.time) + grace));
        }
    }

    /// No tick may be skipped, so where they are too slow the clock is put back, and the sound stops until they keep up.
    fn judge_lateness(&mut self, player: &Player, is_behind: bool) {
        let (now, Some(stretch)) = (self.speaker.now(), self.stretch.filter(|_| is_behind)) else {
            return self.late = None;
        };
        let lateness = now - stretch.instant_of(player.time);
        if self.gives_way_until.is_none() {
            if lateness < LATE {
                return self.late = None;
            }
            let (since, at_first) = *self.late.get_or_insert((now, lateness));
            if lateness < at_first / 2.0 {
                return self.late = Some((now, lateness));
            }
            if now < since + CATCHING_UP {
                return;
            }
            self.allow_until(now);
        }
        let trial = if now < self.gave_way_at + 2.0 * LONG_TRIAL { LONG_TRIAL } else { SHORT_TRIAL };
        (self.gives_way_until, self.gave_way_at) = (Some(now + trial), now);
        self.stretch = Some(Stretch { from: now, time: player.time, ..stretch });
        self.skip_to_present(player);
    }

    fn keep_picture(&mut self, player: &Player) {
        if let Some(stretch) = self.stretch {
            let (instant, time) = (stretch.instant_of(player.time), player.time);
            self.pictures.push_back(Picture { instant, time, world: player.world().clone() });
        }
    }

    fn drop_pictures_before(&mut self, instant: f64) {
        while self.pictures.get(1).is_some_and(|second| second.instant <= instant) {
            self.pictures.pop_front();
        }
    }

    /// Between two ticks it is blended, as the player's own would be. It never goes back behind the last one shown.
    fn picture_at(&mut self, instant: f64) -> Option<(f64, World)> {
        self.drop_pictures_before(instant);
        let first = self.pictures.front()?;
        let next = self.pictures.get(1).filter(|next| next.time > first.time && instant > first.instant);
        let Some(next) = next else { return Some((first.time, first.world.clone())) };
        let fraction = (instant - first.instant) / (next.instant - first.instant);
        let time = first.time + (next.time - first.time) * fraction;
        let is_back = self.shown.as_ref().is_some_and(|(shown, _)| (time..=next.time).contains(shown));
        if is_back { self.shown.clone() } else { Some((time, first.world.blend(&next.world, fraction))) }
    }
}
