//! Numbers that pass through keys, as a function of time alone.

use std::sync::Arc;

use super::easing::Easing;
use super::sampler::{Span, between};

/// Keys that are closer than this are at one time, and a key this near after a moment has been reached.
pub(super) const SLACK_SECONDS: f64 = 1e-9;

/// Cheap to clone. All that sampling usually reads is in one allocation.
#[derive(Clone, Debug)]
pub struct Curve {
    /// The keys' times, and then for each key its numbers and their slopes.
    data: Arc<[f64]>,
    /// The way to each key. `None` if no key has an easing.
    eases: Option<Arc<[Option<Easing>]>>,
    /// The times at which the value changes at once, if there are any.
    jumps: Option<Arc<[f64]>>,
    len: u32,
    width: u32,
    /// 0 unless it loops.
    laps_per_second: f64,
}

/// What a curve is made from. There is at least one key, and times rise.
pub(super) struct Points<'a> {
    pub times: &'a [f64],
    pub eases: &'a [Option<Easing>],
    /// The same count of numbers for each key.
    pub numbers: &'a [f64],
    pub looped: bool,
    /// Whether a loop's ends agree when they are whole turns apart.
    pub are_degrees: bool,
}

impl Points<'_> {
    fn width(&self) -> usize {
        self.numbers.len() / self.times.len()
    }

    fn of_key(&self, key: usize) -> &[f64] {
        &self.numbers[key * self.width()..][..self.width()]
    }

    fn ends_agree(&self) -> bool {
        let mut pairs = self.of_key(0).iter().zip(self.of_key(self.times.len() - 1));
        pairs.all(|(first, last)| first == last || (self.are_degrees && (last - first) % 360.0 == 0.0))
    }

    /// The slope at a key between the moves that end at the keys `before` and `after`. It follows M. Steffen, "A simple
    /// method for monotonic interpolation in one dimension" (1990), except that it joins an eased move at its speed.
    fn slope(&self, before: usize, after: usize, index: usize) -> f64 {
        let [(first_seconds, first), (second_seconds, second)] = [before, after].map(|key| {
            let seconds = self.times[key] - self.times[key - 1];
            (seconds, (self.of_key(key)[index] - self.of_key(key - 1)[index]) / seconds)
        });
        let held_to = |slope: f64, mean: f64| slope.clamp((2.0 * mean).min(0.0), (2.0 * mean).max(0.0));
        match (self.eases[before], self.eases[after]) {
            (Some(ease), _) => held_to(first * ease.end_slopes()[1], second),
            (_, Some(ease)) => held_to(second * ease.end_slopes()[0], first),
            _ => {
                let parabola = (first * second_seconds + second * first_seconds) / (first_seconds + second_seconds);
                held_to(held_to(parabola, first), second)
            }
        }
    }
}

impl Curve {
    pub(super) fn new(points: &Points) -> Self {
        let (len, width, last) = (points.times.len(), points.width(), points.times.len() - 1);
        let looped = points.looped && len > 1;
        let is_closed = looped && points.ends_agree();
        let mut data = Vec::with_capacity(len * (1 + 2 * width));
        data.extend(points.times);
        for key in 0..len {
            data.extend(points.of_key(key));
            data.extend((0..width).map(|index| match key {
                _ if key > 0 && key < last => points.slope(key, key + 1, index),
                _ if is_closed => points.slope(last, 1, index),
                _ => 0.0,
            }));
        }
        let jumps = (1..len).filter(|&key| {
            (points.eases[key] == Some(Easing::Step) && points.of_key(key) != points.of_key(key - 1))
                || (key == last && looped && !is_closed)
        });
        let jumps = Vec::from_iter(jumps.map(|key| points.times[key]));
        Self {
            data: data.into(),
            eases: points.eases.iter().any(Option::is_some).then(|| points.eases.into()),
            jumps: (!jumps.is_empty()).then(|| jumps.into()),
            len: len as u32,
            width: width as u32,
            laps_per_second: if looped { 1.0 / (points.times[last] - points.times[0]) } else { 0.0 },
        }
    }

    /// The time of each key.
    #[inline]
    pub fn times(&self) -> &[f64] {
        &self.data[..self.len as usize]
    }

    /// How many numbers a value has.
    #[inline]
    pub fn width(&self) -> usize {
        self.width as usize
    }

    /// How many times a loop has started again, and the time among the keys. A loop from time 0 has always been
    /// running, so that copies which lag are in motion from the first frame.
    #[inline(always)]
    fn lap(&self, time: f64) -> (f64, f64) {
        if self.laps_per_second == 0.0 {
            return (0.0, time);
        }
        let (first, last) = (self.data[0], self.data[self.len as usize - 1]);
        let share = (time - first + SLACK_SECONDS) * self.laps_per_second;
        // Without newer instructions than every processor has, `floor` is a call that costs as much as all the rest.
        let whole = share as i64 as f64;
        let laps = whole - f64::from(u8::from(whole > share));
        if laps < 0.0 && first > 0.0 { (0.0, time) } else { (laps, time - laps * (last - first)) }
    }

    #[inline(always)]
    pub fn span(&self, time: f64) -> Span {
        self.span_in_lap(self.lap(time).1)
    }

    #[inline(always)]
    fn span_in_lap(&self, time: f64) -> Span {
        Span::find(self.times(), |&time| time, time, SLACK_SECONDS)
    }

    /// Gives `spans` the `span` of each curve at its time. Each stage is done for all before the next, since a processor
    /// overlaps short chains of work far better than long ones.
    #[inline(always)]
    pub fn find_spans<'a, const N: usize>(
        curves: impl Iterator<Item = (&'a Self, f64)> + Clone,
        spans: &mut [Span; N],
    ) {
        let mut times = [0.0; N];
        times.iter_mut().zip(curves.clone()).for_each(|(own, (curve, time))| *own = curve.lap(time).1);
        spans.iter_mut().zip(curves).zip(times).for_each(|((span, (curve, _)), time)| *span = curve.span_in_lap(time));
    }

    /// Gives `put` each of the numbers in a span, with its index. Returns the key that has just those numbers, if the
    /// curve rests on one.
    #[inline(always)]
    pub fn sample(&self, span: Span, put: impl FnMut(usize, f64)) -> Option<usize> {
        // Each of the usual widths gets code of its own, with no loops.
        match self.width {
            1 => self.sample_of_width(1, span, put),
            3 => self.sample_of_width(3, span, put),
            4 => self.sample_of_width(4, span, put),
            _ => self.sample_of_width(self.width(), span, put),
        }
    }

    #[inline(always)]
    fn sample_of_width(&self, width: usize, span: Span, mut put: impl FnMut(usize, f64)) -> Option<usize> {
        let of_key = |key: usize| self.data[self.len as usize + 2 * width * key..][..2 * width].split_at(width);
        let ((from, leaving), (to, arriving)) = (of_key(span.from), of_key(span.to));
        let ease = self.eases.as_ref().and_then(|eases| eases[span.to].as_ref());
        // These are plain loops, as the compiler does not inline `for_each` here.
        if span.progress == 0.0 || matches!(ease, Some(Easing::Step)) || from == to {
            for (index, &number) in from.iter().enumerate() {
                put(index, number);
            }
            return Some(span.from);
        }
        let amount = ease.map(|ease| ease.apply(span.progress));
        for index in 0..width {
            let number = match amount {
                Some(amount) => between([from[index], to[index], amount]),
                None => span.cubic([from[index], to[index]], [leaving[index], arriving[index]]),
            };
            put(index, number);
        }
        None
    }

    /// Whether the value changes at once, by a step or at the end of a loop, after `earlier` and up to `later`.
    #[inline(always)]
    pub fn jumps_between(&self, earlier: f64, later: f64) -> bool {
        self.jumps.as_ref().is_some_and(|jumps| self.jumps_until(jumps, earlier) != self.jumps_until(jumps, later))
    }

    fn jumps_until(&self, jumps: &[f64], time: f64) -> f64 {
        let (laps, time) = self.lap(time);
        laps * jumps.len() as f64 + jumps.partition_point(|&jump| jump <= time + SLACK_SECONDS) as f64
    }
}
