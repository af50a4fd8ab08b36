//! Turns what the player has planned into frames for a device, keeping in step with both.
//!
//! It reads no clock and knows no device. An instant is a number of seconds of real time, and a time is the scene's.

use std::collections::VecDeque;
use std::sync::Arc;

use super::voice::{FADE, Reader, Voice};
use crate::audio::{Cue, SAMPLE_RATE, Soundtrack, Stereo};

/// Frames are made this many at a time, at most. Steering gains or loses one sample in each such block.
const BLOCK: usize = 240;
/// A device's reports of its timing are noisy, so they are averaged over about this many seconds.
const SMOOTHING: f64 = 0.5;
/// A report that is this far from the average is no noise: the device has run dry, or has been changed.
const DEVICE_JUMP: f64 = 0.025;
/// Sound that is out of step by more than the first is steered, and by more than the second starts afresh.
const STEERED: f64 = 0.0005;
const TOO_FAR: f64 = 0.012;
const GRAIN: f64 = 0.08;

/// Scene time running evenly: `time` is heard at the instant `from`.
#[derive(Clone, Copy, Debug)]
pub struct Stretch {
    pub from: f64,
    pub time: f64,
    pub speed: f64,
    /// Whether it goes on from the last, with no seek between. Cues then ring on, and nothing is heard twice.
    pub goes_on: bool,
}

impl Stretch {
    pub fn time_at(&self, instant: f64) -> f64 {
        self.time + (instant - self.from) * self.speed
    }

    pub fn instant_of(&self, time: f64) -> f64 {
        self.from + (time - self.time) / self.speed
    }
}

#[derive(Clone, Debug)]
pub enum Order {
    Soundtrack(Arc<Soundtrack>),
    /// Takes over from the stretch before it, at its own instant.
    Play(Stretch),
    /// The newest stretch may be heard up to this instant.
    Until(f64),
    /// A cue of the newest stretch.
    Cue(Cue),
    /// A moment's worth of the mix from this time, as soon as possible.
    Grain(f64),
    Mute(bool),
    /// Has a device that has been closed for want of use opened again.
    Wake,
}

struct Planned {
    stretch: Stretch,
    until: f64,
    cues: Vec<Cue>,
}

pub struct Follower {
    reader: Reader,
    waiting: VecDeque<Planned>,
    current: Option<Planned>,
    voice: Option<Voice>,
    /// The time up to which this run has been heard.
    heard_until: f64,
    /// What is added to the next frames: the fading ends of voices, and grains.
    extra: VecDeque<Stereo>,
    grain: Option<f64>,
    is_muted: bool,
    /// The instant at which the next frame is heard.
    next_heard: f64,
    rate: u32,
}

impl Follower {
    pub fn new(soundtrack: Arc<Soundtrack>) -> Self {
        Self {
            reader: Reader::new(soundtrack),
            waiting: VecDeque::new(),
            current: None,
            voice: None,
            heard_until: f64::MIN,
            extra: VecDeque::new(),
            grain: None,
            is_muted: false,
            next_heard: f64::MIN,
            rate: SAMPLE_RATE,
        }
    }

    pub fn obey(&mut self, order: Order) {
        match order {
            Order::Soundtrack(soundtrack) => {
                let next = self.voice.map(Voice::restarted);
                self.fade_out();
                self.reader.change_soundtrack(soundtrack);
                self.voice = next;
            }
            Order::Play(stretch) => self.waiting.push_back(Planned { stretch, until: stretch.from, cues: Vec::new() }),
            Order::Until(instant) => {
                self.waiting.back_mut().or(self.current.as_mut()).into_iter().for_each(|newest| newest.until = instant);
            }
            Order::Cue(cue) => match self.waiting.back_mut() {
                Some(newest) => newest.cues.push(cue),
                None => self.reader.add_cue(cue, self.voice.is_some()),
            },
            Order::Grain(time) => self.grain = Some(time),
            Order::Mute(is_muted) => self.is_muted = is_muted,
            Order::Wake => {}
        }
    }

    /// Lets go of all that was due before an instant, while there is no device to play it.
    pub fn pass(&mut self, instant: f64) {
        (self.voice, self.grain) = (None, None);
        self.extra.clear();
        self.start_what_is_due(instant);
    }

    /// Makes the frames that a device of this rate says will be heard from `heard_at` on.
    pub fn fill(&mut self, heard_at: f64, rate: u32, frames: &mut [Stereo]) {
        self.rate = rate;
        let (surprise, seconds) = (heard_at - self.next_heard, frames.len() as f64 * self.frame_seconds());
        self.next_heard = match surprise.abs() < DEVICE_JUMP {
            true => self.next_heard + surprise * (seconds / SMOOTHING).min(1.0),
            false => heard_at,
        };
        frames.fill([0.0; 2]);
        let mut rest = &mut *frames;
        while !rest.is_empty() {
            let count = self.fill_block(rest);
            self.next_heard += count as f64 * self.frame_seconds();
            rest = &mut rest[count..];
        }
        frames.as_flattened_mut().iter_mut().for_each(|sample| *sample = sample.clamp(-1.0, 1.0));
    }

    /// Fills the first frames, up to the next change at most, and returns how many.
    fn fill_block(&mut self, frames: &mut [Stereo]) -> usize {
        // A fade ends at the instant of its change, so a stretch is heard whole from its start and not beyond its end.
        let ahead = self.next_heard + FADE + self.frame_seconds() / 2.0;
        self.start_what_is_due(ahead);
        let span = self.current.as_ref().map(|Planned { stretch, until, .. }| {
            (*stretch, if self.voice.is_some() { f64::MIN } else { stretch.instant_of(self.heard_until) }..*until)
        });
        let changes = span.iter().flat_map(|(_, span)| [span.start, span.end]);
        let changes = changes.chain(self.waiting.front().map(|next| next.stretch.from));
        let to_change = changes.filter(|&change| change > ahead).fold(f64::MAX, f64::min) - ahead;
        let count = frames.len().min(BLOCK).min((to_change / self.frame_seconds()).ceil() as usize);
        match span.filter(|(_, span)| span.contains(&ahead) && !self.is_muted) {
            Some((stretch, _)) => self.play(stretch, &mut frames[..count]),
            None => self.fade_out(),
        }
        if self.extra.len() <= self.frames_in(FADE)
            && let Some(time) = self.grain.take().filter(|_| !self.is_muted && self.voice.is_none())
        {
            self.add_grain(time);
        }
        for (frame, extra) in frames.iter_mut().zip(self.extra.drain(..count.min(self.extra.len()))) {
            *frame = [frame[0] + extra[0], frame[1] + extra[1]];
        }
        count
    }

    fn start_what_is_due(&mut self, instant: f64) {
        while let Some(mut next) = self.waiting.pop_front_if(|next| next.stretch.from <= instant) {
            self.fade_out();
            if !next.stretch.goes_on {
                self.heard_until = f64::MIN;
                self.reader.forget_cues();
            }
            next.cues.drain(..).for_each(|cue| self.reader.add_cue(cue, false));
            self.current = Some(next);
        }
    }

    fn play(&mut self, stretch: Stretch, frames: &mut [Stereo]) {
        let time = stretch.time_at(self.next_heard);
        let lateness = |voice: &Voice| (time - voice.time()) / stretch.speed;
        if self.voice.as_ref().is_some_and(|voice| lateness(voice).abs() > TOO_FAR) {
            self.fade_out();
        }
        let voice = self.voice.get_or_insert_with(|| Voice::new(time, stretch.speed, self.rate));
        // Whole samples are gained or lost, so that between corrections the mix is passed on untouched.
        let is_steered = lateness(voice).abs() > STEERED && frames.len() >= BLOCK / 2;
        let gained = if is_steered { lateness(voice).signum() * stretch.speed } else { 0.0 };
        voice.add_to(frames, &mut self.reader, gained);
    }

    fn frame_seconds(&self) -> f64 {
        1.0 / f64::from(self.rate)
    }

    fn frames_in(&self, seconds: f64) -> usize {
        (seconds / self.frame_seconds()).round() as usize
    }

    fn fade_out(&mut self) {
        if let Some(voice) = self.voice.take() {
            self.heard_until = voice.time();
            self.add_extra(voice, 0);
        }
    }

    fn add_grain(&mut self, time: f64) {
        self.reader.forget_cues();
        self.add_extra(Voice::new(time - FADE, 1.0, self.rate), self.frames_in(GRAIN));
    }

    /// Lets a voice go on for some frames, and then fade.
    fn add_extra(&mut self, mut voice: Voice, frames: usize) {
        let with_fade = frames + self.frames_in(FADE);
        self.extra.resize(self.extra.len().max(with_fade), [0.0; 2]);
        let (steady, fading) = self.extra.make_contiguous()[..with_fade].split_at_mut(frames);
        voice.add_to(steady, &mut self.reader, 0.0);
        voice.is_ending = true;
        voice.add_to(fading, &mut self.reader, 0.0);
    }
}
