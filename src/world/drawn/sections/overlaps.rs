//! Keeping the caps of solids that overlap out of each other's plane.
//!
//! The larger solid is cut a little deeper, so a shaft that is sunk into a block shows in the block's cap.

use crate::geometry::Bounds;

/// How much deeper, as a share of the geometric mean of the two solids' sizes. It is too little to see, and more than
/// a rasteriser's rounding.
const STEP: f32 = 3e-4;
/// A solid makes way for at most this many others.
const MAX_COMPARED: usize = 256;

pub(super) struct Solid {
    pub bounds: Bounds,
    /// The side of a cube as large as its own box, so that a long shaft counts as small.
    pub size: f32,
    /// Whether it only lies against the plane, and so stays as it is.
    pub is_whole: bool,
}

/// How far below their plane to cut each solid.
pub(super) fn depths(solids: &[Solid]) -> Vec<f32> {
    // Sizes are rounded, so that nearly equal solids take turns between a few depths, and do not form a staircase.
    let classes: Vec<_> = solids.iter().map(|it| (!it.is_whole, (4.0 * it.size.log2()).round() as i32)).collect();
    let earlier = overlaps(solids, |one, other| (classes[one], one) < (classes[other], other));
    let mut order = Vec::from_iter(0..solids.len());
    order.sort_by_key(|&index| classes[index]);
    let mut depths = vec![0.0_f32; solids.len()];
    for index in order.into_iter().filter(|&index| !solids[index].is_whole) {
        let step = |other: usize| STEP * ((classes[index].1 as f32 + classes[other].1 as f32) / 8.0).exp2();
        let mut others = earlier[index].clone();
        others.sort_by(|&one, &other| depths[one].total_cmp(&depths[other]));
        let smaller = others.iter().filter(|&&other| classes[other] != classes[index]);
        let mut depth = smaller.map(|&other| depths[other] + step(other)).fold(0.0, f32::max);
        for &other in &others {
            if (depth - depths[other]).abs() < 0.99 * step(other) {
                depth = depths[other] + step(other);
            }
        }
        depths[index] = depth;
    }
    depths
}

/// For each solid, those that come before it and whose boxes do more than touch its own.
fn overlaps(solids: &[Solid], comes_before: impl Fn(usize, usize) -> bool) -> Vec<Vec<usize>> {
    let axis = Bounds::around(solids.iter().map(|solid| solid.bounds.center())).half_size().max_position();
    let mut swept = Vec::from_iter(0..solids.len());
    swept.sort_by(|&one, &other| solids[one].bounds.min[axis].total_cmp(&solids[other].bounds.min[axis]));
    let mut earlier = vec![Vec::new(); solids.len()];
    for (at, &one) in swept.iter().enumerate() {
        let own = solids[one].bounds;
        let within_reach = swept[at + 1..].iter().take_while(|&&other| solids[other].bounds.min[axis] < own.max[axis]);
        let does_overlap = |&&other: &&usize| {
            let (theirs, slack) = (solids[other].bounds, 0.1 * STEP * solids[one].size.min(solids[other].size));
            (own.min + slack).cmplt(theirs.max).all() && (theirs.min + slack).cmplt(own.max).all()
        };
        for &other in within_reach.filter(does_overlap).take(MAX_COMPARED) {
            let (first, second) = if comes_before(one, other) { (one, other) } else { (other, one) };
            earlier[second].push(first);
        }
    }
    earlier
}
