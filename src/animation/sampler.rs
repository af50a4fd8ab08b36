//! Finding a moment among keys, and the value between two of them. Keys, clips and scripts' sequences all use it.

use super::easing::smooth;

/// The keys on either side of a moment. Outside the keys, both are the nearest one.
#[derive(Clone, Copy, Debug, Default)]
pub struct Span {
    pub from: usize,
    pub to: usize,
    /// From the one key to the other.
    pub seconds: f64,
    /// From 0 at the first key to 1 at the second.
    pub progress: f64,
}

impl Span {
    /// `keys` is not empty, and in order. A key up to `slack` seconds after `time` counts as reached, since rounding
    /// can put there one that was meant for this very moment.
    #[inline(always)]
    pub fn find<T>(keys: &[T], time_of: impl Fn(&T) -> f64, time: f64, slack: f64) -> Self {
        let reached = keys.partition_point(|key| time_of(key) <= time + slack);
        let (from, to) = (reached.saturating_sub(1), reached.min(keys.len() - 1));
        let start = time_of(&keys[from]);
        let seconds = time_of(&keys[to]) - start;
        let progress = if seconds > 0.0 { ((time - start) / seconds).clamp(0.0, 1.0) } else { 0.0 };
        Self { from, to, seconds, progress }
    }

    /// The cubic Hermite curve between two values. The slopes are changes per second.
    #[inline(always)]
    pub fn cubic(&self, [start, end]: [f64; 2], [leaving, arriving]: [f64; 2]) -> f64 {
        // The weights depend on the span alone, so they are worked out once for all the numbers of a value.
        let (t, rest) = (self.progress, 1.0 - self.progress);
        let bulge = self.seconds * t * rest;
        start + (end - start) * smooth(t) + (leaving * (bulge * rest) - arriving * (bulge * t))
    }
}

#[inline(always)]
pub fn between([from, to, amount]: [f64; 3]) -> f64 {
    // The plain formula can miss `to` by a rounding error.
    if amount == 1.0 { to } else { from + (to - from) * amount }
}
