//! An outline whose edges all move inwards at one speed. An edge that shrinks to nothing is dropped, as in a straight
//! skeleton (Aichholzer and others, 1995). Walls that meet from opposite sides are left to the caller to find.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use glam::Vec2;

/// At an inner corner that turns by more than the angle of this cosine, a mitre would be a long spike, so it is cut off.
const SHARPEST_MITRE: f32 = -0.2;

/// One loop, with the inside on its left. Edge `i` runs from corner `i` to the next.
pub(super) struct Inset {
    /// Each edge's unit normal, which points inwards.
    pub normals: Vec<Vec2>,
    corners: Vec<Corner>,
    /// The distance at which an edge will be gone, as its bits, with the edge and that edge's version.
    endings: BinaryHeap<Reverse<(u32, usize, u32)>>,
}

#[derive(Clone, Copy)]
struct Corner {
    /// Where it would be at a distance of 0.
    start: Vec2,
    velocity: Vec2,
    before: usize,
    after: usize,
    /// Goes up when the edge that starts here changes, and is `None` once that is gone.
    version: Option<u32>,
}

impl Corner {
    fn at(&self, distance: f32) -> Vec2 {
        self.start + self.velocity * distance
    }
}

fn velocity(before: Vec2, after: Vec2) -> Vec2 {
    (before + after) / (1.0 + before.dot(after)).max(1e-4)
}

impl Inset {
    /// `rim` ends where it starts.
    pub fn new(rim: &[Vec2]) -> Self {
        let edges =
            Vec::from_iter(rim.array_windows().map(|&[from, to]| (from, (to - from).normalize_or_zero().perp())));
        let (mut starts, mut normals) = (Vec::new(), Vec::new());
        for (&(start, normal), &(_, before)) in edges.iter().zip(edges.last().into_iter().chain(&edges)) {
            if before.perp_dot(normal) < 0.0 && before.dot(normal) < SHARPEST_MITRE {
                starts.push(start);
                normals.push((before + normal).normalize_or(-before.perp()));
            }
            starts.push(start);
            normals.push(normal);
        }
        let count = starts.len();
        let corner = |index: usize| {
            let (before, after) = ((index + count - 1) % count, (index + 1) % count);
            let velocity = velocity(normals[before], normals[index]);
            Corner { start: starts[index], velocity, before, after, version: Some(0) }
        };
        let mut inset = Self { corners: (0..count).map(corner).collect(), normals, endings: BinaryHeap::new() };
        (0..count).for_each(|edge| inset.foresee_ending(edge));
        inset
    }

    fn foresee_ending(&mut self, edge: usize) {
        let (from, along) = (self.corners[edge], -self.normals[edge].perp());
        let to = self.corners[from.after];
        let shrinking = (from.velocity - to.velocity).dot(along);
        let version = from.version.map(|version| version + 1);
        self.corners[edge].version = version;
        if let Some(version) = version.filter(|_| shrinking > 1e-6) {
            // Floats that are not negative sort as their bits do.
            let distance = ((to.start - from.start).dot(along) / shrinking).max(0.0).abs();
            self.endings.push(Reverse((distance.to_bits(), edge, version)));
        }
    }

    /// The place of each corner at a distance, which must not be less than the last one. Both ends of an edge that is
    /// gone are in one place. `None` if the whole loop is gone.
    pub fn advance(&mut self, distance: f32) -> Option<Vec<Vec2>> {
        while let Some(&Reverse((bits, edge, version))) = self.endings.peek()
            && f32::from_bits(bits) < distance
        {
            self.endings.pop();
            let Corner { before, after, version: current, .. } = self.corners[edge];
            if current != Some(version) {
                continue;
            }
            if self.corners[after].after == before {
                return None;
            }
            let (when, velocity) = (f32::from_bits(bits), velocity(self.normals[before], self.normals[after]));
            let start = self.corners[after].at(when) - velocity * when;
            self.corners[after] = Corner { start, velocity, before, ..self.corners[after] };
            (self.corners[before].after, self.corners[edge].version) = (after, None);
            self.foresee_ending(before);
            self.foresee_ending(after);
        }
        let mut place = self.corners.iter().find(|corner| corner.version.is_some())?.at(distance);
        let backwards = self.corners.iter().rev().map(|corner| {
            place = corner.version.map_or(place, |_| corner.at(distance));
            place
        });
        let mut places = Vec::from_iter(backwards);
        places.reverse();
        Some(places)
    }
}
