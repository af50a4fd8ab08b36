//! Which times the timeline shows, and where.

use crate::window::input::rounding::{power_of_ten_below, round_to};

/// The ruler's numbers are at least this many points apart.
const LABEL_SPACING: f64 = 70.0;
/// The shortest span that can be shown, in seconds.
const LEAST_SPAN: f64 = 0.25;
/// The longest span that can be shown, as a multiple of all that there is.
const MOST_SPAN: f64 = 4.0;
/// When the view turns to follow the playhead, this share of it lies before the playhead.
const LEAD: f64 = 0.1;

/// The times from `start` to `end`, laid from `left` to `right` in points.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Axis {
    pub left: f32,
    pub right: f32,
    pub start: f64,
    pub end: f64,
}

impl Axis {
    pub fn seconds_per_point(&self) -> f64 {
        (self.end - self.start) / f64::from(self.right - self.left).max(1.0)
    }

    /// A time that is far out of sight is brought nearer, so that shapes which reach it are still drawn exactly.
    pub fn x(&self, time: f64) -> f32 {
        self.left + ((time - self.start) / self.seconds_per_point()).clamp(-1e5, 1e5) as f32
    }

    /// It is below 0 to the left of the scene's start.
    pub fn time(&self, x: f32) -> f64 {
        self.start + f64::from(x - self.left) * self.seconds_per_point()
    }

    /// The stretch between two places.
    pub fn part(&self, left: f32, right: f32) -> Self {
        Self { left, right, start: self.time(left), end: self.time(right) }
    }

    /// The ruler's times, each with whether it has a number.
    pub fn ticks(&self) -> impl Iterator<Item = (f64, bool)> + use<> {
        let (step, parts) = round_step(LABEL_SPACING * self.seconds_per_point());
        let small = step / parts as f64;
        let indexes = (self.start / small - 1e-6).ceil() as u64..=(self.end / small + 1e-6) as u64;
        indexes.map(move |index| (round_to(index as f64 * small, small), index % parts == 0))
    }
}

/// The smallest of 1, 2 or 5 times a power of ten that is at least `least`, and how many round parts it has.
pub fn round_step(least: f64) -> (f64, u64) {
    let decade = power_of_ten_below(least);
    let steps = [(1.0, 10), (2.0, 4), (5.0, 5)].map(|(factor, parts)| (factor * decade, parts));
    steps.into_iter().find(|&(step, _)| step >= least).unwrap_or((10.0 * decade, 10))
}

/// The span that the user has zoomed to. Until then the timeline shows all that there is, however that grows.
#[derive(Clone, Copy, Debug, Default)]
pub struct Zoom {
    span: Option<(f64, f64)>,
    /// The playhead's time and whether it was playing, when last seen.
    playhead: (f64, bool),
}

impl Zoom {
    /// `length` is the time that holds all that there is.
    pub fn axis(&self, left: f32, right: f32, length: f64) -> Axis {
        let (start, end) = self.span.unwrap_or((0.0, length));
        Axis { left, right, start, end }
    }

    pub fn is_fitted(&self) -> bool {
        self.span.is_none()
    }

    pub fn fit(&mut self) {
        self.span = None;
    }

    /// Magnifies by `factor`, and keeps `time` where it is.
    pub fn magnify(&mut self, factor: f64, time: f64, length: f64) {
        let (start, end) = self.span.unwrap_or((0.0, length));
        let span = ((end - start) / factor).min(MOST_SPAN * length).max(LEAST_SPAN.min(length));
        self.show(time - (time - start) * span / (end - start), span, length);
    }

    pub fn pan(&mut self, seconds: f64, length: f64) {
        let (start, end) = self.span.unwrap_or((0.0, length));
        self.show(start + seconds, end - start, length);
    }

    fn show(&mut self, start: f64, span: f64, length: f64) {
        let start = start.min(length.max(self.playhead.0)).max(0.0);
        let is_all = start < 1e-9 * length && (span / length - 1.0).abs() < 1e-6;
        self.span = (!is_all).then_some((start, start + span));
    }

    /// Turns the view when the playhead leaves it, jumps or starts to play. A view that the user has taken away from a
    /// running playhead stays where it is.
    pub fn follow(&mut self, time: f64, is_playing: bool) {
        let (earlier, was_playing) = std::mem::replace(&mut self.playhead, (time, is_playing));
        let Some((start, end)) = self.span.filter(|(start, end)| !(start..=end).contains(&&time)) else { return };
        let has_jumped = time < earlier || (time > earlier && !is_playing);
        if (start..=end).contains(&earlier) || has_jumped || (is_playing && !was_playing) {
            let first = (time - LEAD * (end - start)).max(0.0);
            self.span = Some((first, first + end - start));
        }
    }
}
