//! Levels of detail for circles.
//!
//! A polygon inside a circle is thinner than the circle, so coarse levels are scaled up (the "swell") until they cover
//! as much of the screen as full detail does. That also halves their greatest error.

use std::f32::consts::PI;

/// A shape with this many segments or fewer is meant to look angular, like a hexagonal prism, and is never coarsened.
pub const DELIBERATE_SEGMENTS: u32 = 8;

const LADDER: [u32; 23] =
    [768, 512, 384, 256, 192, 128, 96, 80, 64, 48, 40, 32, 28, 24, 20, 16, 14, 12, 10, 8, 6, 4, 3];

/// The segments of each level, from `full` down.
pub(super) fn levels(full: u32) -> impl Iterator<Item = u32> {
    let coarser = LADDER.into_iter().filter(move |&segments| segments < full && full > DELIBERATE_SEGMENTS);
    std::iter::once(full).chain(coarser)
}

/// The sine and cosine of half of one step around a circle.
fn half_step(segments: u32) -> (f32, f32) {
    libm::sincosf(PI / segments as f32)
}

/// The growth that keeps a polygon's perimeter, and so (by Cauchy's formula) its mean width.
pub(super) fn width_swell(segments: u32, full: u32) -> f32 {
    let perimeter = |segments| segments as f32 * half_step(segments).0;
    perimeter(full) / perimeter(segments)
}

/// The growth that keeps a polygon's area.
pub(super) fn area_swell(segments: u32, full: u32) -> f32 {
    (width_swell(segments, full) * half_step(full).1 / half_step(segments).1).sqrt()
}

/// The growth, on top of `width_swell`, that keeps a ball's surface, and so the mean area of its outline.
/// `stacks` gives the steps from pole to pole for a number of segments.
pub(super) fn ball_swell(segments: u32, full: u32, stacks: fn(u32) -> u32) -> f32 {
    let surface = |segments: u32| {
        let (swell, (sine, cosine)) = (width_swell(segments, full), half_step(segments));
        let bands = (0..stacks(segments)).map(|stack| {
            let [(r0, y0), (r1, y1)] =
                [stack, stack + 1].map(|at| libm::sincosf(PI * at as f32 / stacks(segments) as f32));
            swell * (r0 + r1) * sine * libm::hypotf(y1 - y0, swell * (r1 - r0) * cosine)
        });
        segments as f32 * bands.sum::<f32>()
    };
    if segments == full { 1.0 } else { (surface(full) / surface(segments)).sqrt() }
}

/// How far a mesh lies inside and outside the ideal surface.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Deviation {
    inside: f32,
    outside: f32,
}

impl Deviation {
    /// How far a polygon, scaled by `swell`, strays from its circle.
    pub fn of_polygon(radius: f32, segments: u32, swell: f32) -> Self {
        Self {
            inside: radius * (1.0 - swell * half_step(segments).1).max(0.0),
            outside: radius * (swell - 1.0).max(0.0),
        }
    }

    pub fn plus(self, other: Self) -> Self {
        Self { inside: self.inside + other.inside, outside: self.outside + other.outside }
    }

    /// The farthest that two meshes of one surface can be apart.
    pub fn distance(self, other: Self) -> f32 {
        (self.inside + other.outside).max(self.outside + other.inside)
    }
}
