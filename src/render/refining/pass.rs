//! Where each pass stands among the points of a lens, a light or a pixel. It depends on nothing but its number.

use std::f32::consts::{PI, TAU};

use glam::{Vec2, Vec3, vec2};

pub const GOLDEN_ANGLE: f32 = 2.399_963_2;
/// From this many passes on, they smooth edges better than multisampling does, which is then turned off.
const LEAST_SMOOTHING_PASSES: u32 = 16;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Pass {
    pub index: u32,
    pub count: u32,
}

/// What is sampled. Time runs in the order of the passes, and each of these in an unrelated order of its own.
#[derive(Clone, Copy)]
pub enum Aspect {
    Lens,
    Light,
    Sky,
    PixelX,
    PixelY,
}

impl Pass {
    /// A picture in one pass, which stands at the centre of everything.
    pub const ONLY: Self = Self { index: 0, count: 1 };

    /// Every number below `count` is the rank of one pass, and neighbouring passes have distant ranks.
    pub fn rank(self, aspect: Aspect) -> u32 {
        let step = [2.0_f64, 3.0, 7.0, 11.0, 19.0][aspect as usize].sqrt();
        let key = |index: u32| (f64::from(index) * step + 0.5).fract();
        (0..self.count).filter(|&other| key(other) < key(self.index)).count() as u32
    }

    /// The middle of one of `count` equal parts of the range from 0 to 1.
    pub fn share(self, aspect: Aspect) -> f32 {
        (self.rank(aspect) as f32 + 0.5) / self.count as f32
    }

    /// One of `count` points that cover the unit disc evenly (Vogel's spiral), moved so that their mean is its centre.
    pub fn on_disc(self, aspect: Aspect) -> Vec2 {
        let count = self.count as f32;
        let point = |rank: u32| Vec2::from_angle(GOLDEN_ANGLE * rank as f32) * ((rank as f32 + 0.5) / count).sqrt();
        point(self.rank(aspect)) - (0..self.count).map(point).sum::<Vec2>() / count
    }

    /// One of `count` points on rings that cover the unit disc evenly. Unlike the spiral, they have a round outline.
    pub fn on_rings(self, aspect: Aspect) -> Vec2 {
        let (count, rank) = (self.count as f32, self.rank(aspect) as f32);
        let rings = (count / PI).sqrt().round().max(1.0);
        let within = |ring: u32| (count * (ring as f32 / rings).powi(2)).round();
        let ring = (0..).find(|&ring| rank < within(ring + 1)).unwrap_or(0);
        let (first, end) = (within(ring), within(ring + 1));
        let radius = if self.count == 1 { 0.0 } else { ((first + end) / 2.0 / count).sqrt() };
        Vec2::from_angle(TAU * (rank - first) / (end - first) + GOLDEN_ANGLE * (ring + 1) as f32) * radius
    }

    /// One of `count` points of the unit ball that cover its outline evenly from any side, and best along Z. They are
    /// even points of a sphere in four dimensions, less one coordinate (Alexa, "Super-Fibonacci Spirals", 2022).
    pub fn in_ball(self, aspect: Aspect) -> Vec3 {
        let across = self.on_disc(aspect);
        let turn = PI / 2.0 + TAU * self.rank(aspect) as f32 * std::f32::consts::SQRT_2;
        across.extend((1.0 - across.length_squared()).max(0.0).sqrt() * turn.cos())
    }

    pub fn smooths_edges(self) -> bool {
        self.count >= LEAST_SMOOTHING_PASSES
    }

    /// From a pixel's centre, in pixels.
    pub fn in_pixel(self) -> Vec2 {
        vec2(self.share(Aspect::PixelX), self.share(Aspect::PixelY)) - 0.5
    }
}
