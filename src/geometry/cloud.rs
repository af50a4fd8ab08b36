//! Points that are drawn as sprites, at 16 bytes each.

use std::sync::Arc;

use bytemuck::{Pod, Zeroable};
use glam::{Vec3, Vec4};

use super::Bounds;
use crate::format::{Color, Points};

/// One texel of four floats, as vertex.wgsl reads it.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
pub struct Point {
    pub position: Vec3,
    /// sRGB in the sign and the mantissa, and alpha in the exponent. That is never 0 or 255, so no driver alters the bits.
    color: u32,
}

impl Point {
    pub fn new(position: Vec3, Color([red, green, blue, alpha]): Color) -> Self {
        let level = |channel: f32, most: f32| (channel.clamp(0.0, 1.0) * most + 0.5) as u32;
        let rgb = level(red, 255.0) << 16 | level(green, 255.0) << 8 | level(blue, 255.0);
        Self { position, color: rgb >> 23 << 31 | (1 + level(alpha, 253.0)) << 23 | rgb & 0x7f_ffff }
    }

    pub fn color(self) -> Color {
        let [red, green, blue] =
            [self.color >> 31 << 7 | self.color >> 16 & 127, self.color >> 8 & 255, self.color & 255];
        Color(Vec4::new(red as f32 / 255.0, green as f32 / 255.0, blue as f32 / 255.0, self.alpha()).into())
    }

    fn alpha(self) -> f32 {
        ((self.color >> 23 & 255) - 1) as f32 / 253.0
    }
}

/// How sprites look, whatever their size.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct SpriteStyle {
    pub softness: f32,
    pub is_lit: bool,
}

#[derive(Debug)]
pub struct Cloud {
    pub points: Vec<Point>,
    /// Around their centres.
    pub bounds: Bounds,
    /// The least and the greatest.
    pub alphas: [f32; 2],
    /// Whether any point is not plain white.
    pub has_colors: bool,
    /// The shape that it was built from, if any.
    written: Option<Points>,
}

impl Cloud {
    pub fn new(points: Vec<Point>) -> Self {
        let bounds = Bounds::around(points.iter().map(|point| point.position));
        let widen = |[least, most]: [f32; 2], alpha: f32| [least.min(alpha), most.max(alpha)];
        let alphas = points.iter().map(|point| point.alpha()).fold([1.0, 0.0], widen);
        let white = Point::new(Vec3::ZERO, Color::WHITE).color;
        let has_colors = points.iter().any(|point| point.color != white);
        Self { points, bounds, alphas, has_colors, written: None }
    }

    /// Gives `earlier` again if only the size or the node's colour has changed.
    pub(super) fn of_shape(shape: &Points, earlier: Option<&Arc<Self>>) -> Arc<Self> {
        let is_same =
            |old: &Points| (old.count, &old.positions, &old.colors) == (shape.count, &shape.positions, &shape.colors);
        if let Some(earlier) = earlier.filter(|earlier| earlier.written.as_ref().is_some_and(is_same)) {
            return earlier.clone();
        }
        let colors = if shape.colors.is_empty() { [Color::WHITE].iter() } else { shape.colors.iter() }.cycle();
        let point = |(position, color): (Vec3, &Color)| Point::new(position, *color);
        let points = match shape.positions.is_empty() {
            true => scattered().take(shape.count.0 as usize).zip(colors).map(point).collect(),
            false => shape.positions.iter().map(|position| position.vec3()).zip(colors).map(point).collect(),
        };
        Arc::new(Self { written: Some(shape.clone()), ..Self::new(points) })
    }

    /// This with each point `fraction` of the way to its place in `next`, if they are as many.
    pub(super) fn blend(&self, next: &Self, fraction: f32) -> Option<Self> {
        let between =
            |(own, theirs): (&Point, &Point)| Point { position: own.position.lerp(theirs.position, fraction), ..*own };
        (self.points.len() == next.points.len())
            .then(|| Self::new(self.points.iter().zip(&next.points).map(between).collect()))
    }

    /// The width in pixels where no size is given: a few points stand out, and many merge into a surface.
    pub(super) fn usual_pixels(&self) -> f32 {
        (1200.0 / (self.points.len() as f32).sqrt()).round().clamp(2.0, 5.0)
    }
}

/// Places spread evenly through a ball 1 across, which are the same on every machine.
fn scattered() -> impl Iterator<Item = Vec3> {
    let mut state = 0_u64;
    let mut number = move || {
        // Knuth's linear congruential generator, whose high bits are the good ones.
        state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        (state >> 40) as f32 / (1 << 24) as f32 - 0.5
    };
    std::iter::repeat_with(move || Vec3::new(number(), number(), number())).filter(|at| at.length_squared() <= 0.25)
}
