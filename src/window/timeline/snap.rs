//! Where a dragged time lands: on a marker, on a key or the playhead, or else on a round number.

use super::axis::Axis;
use crate::window::input::rounding::{power_of_ten_below, round_to};

/// A time is drawn to what lies within this many points.
const REACH: f64 = 6.0;
/// Round times are at least this many points apart.
const ROUND_SPACING: f64 = 4.0;
/// No dragged time has more decimals than this step.
const FINEST: f64 = 1e-3;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Landing<'a> {
    pub time: f64,
    /// The marker that it is on.
    pub marker: Option<&'a str>,
    /// Whether it is on a marker or one of the other times, and not merely round.
    pub is_on_target: bool,
}

pub struct Snap<'a> {
    pub axis: Axis,
    pub markers: &'a [(String, f64)],
    /// Such as keys and the playhead.
    pub others: &'a [f64],
    /// When it is off, a time only loses the decimals that the pointer cannot tell apart.
    pub is_on: bool,
}

impl<'a> Snap<'a> {
    /// Never before 0.
    pub fn land(&self, time: f64) -> Landing<'a> {
        let (time, per_point) = (time.max(0.0), self.axis.seconds_per_point());
        let round = |step: f64| Landing { time: round_to(time, step.max(FINEST)), marker: None, is_on_target: false };
        if !self.is_on {
            return round(power_of_ten_below(per_point));
        }
        // Markers come first, so that one wins over a key at the same time.
        let markers = self.markers.iter().map(|(name, time)| (*time, Some(name.as_str())));
        let targets = markers.chain(self.others.iter().map(|time| (*time, None)));
        let near = targets.filter(|(target, _)| (target - time).abs() <= REACH * per_point);
        if let Some((time, marker)) = near.min_by(|a, b| (a.0 - time).abs().total_cmp(&(b.0 - time).abs())) {
            return Landing { time, marker, is_on_target: true };
        }
        let least = ROUND_SPACING * per_point;
        let decade = power_of_ten_below(least);
        round([decade, 5.0 * decade].into_iter().find(|&step| step >= least).unwrap_or(10.0 * decade))
    }
}
