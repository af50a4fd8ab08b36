//! Which checkpoint to drop, when there are too many.

/// Of rising ticks, the one whose loss leaves the smallest gap for its distance from `now`.
pub fn least_missed(ticks: impl Iterator<Item = u64>, now: u64) -> Option<u64> {
    let ticks: Vec<u64> = [0].into_iter().chain(ticks).chain([u64::MAX]).collect();
    let cost = |around: &[u64]| (around[2] - around[0]) as f64 / around[1].abs_diff(now) as f64;
    ticks.windows(3).min_by(|a, b| cost(a).total_cmp(&cost(b))).map(|around| around[1])
}
