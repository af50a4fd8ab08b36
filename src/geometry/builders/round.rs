//! The outlines of the round shapes that a few numbers describe.

use std::f32::consts::{FRAC_PI_2, PI, TAU};

use glam::{Quat, Vec2, Vec3, vec2};

use super::bevel::quarter_circle;
use crate::format::{Amount, Arrow, Capsule, Cone, Cylinder, Disk, Hemisphere, Positive, Shape, Sphere, Torus};
use crate::geometry::detail::{self, DELIBERATE_SEGMENTS, Deviation};
use crate::geometry::sweep::{Body, Ring, RingSource, Rings, Sweep};
use crate::geometry::{Geometry, Mesh, ShapeError};

fn convex_if(capped: bool) -> Body {
    if capped { Body::Convex } else { Body::Open }
}

/// The two rings of a straight stretch of outline, whose front is on its right.
fn wall([from, to]: [Vec2; 2], v: impl Fn(Vec2) -> f32) -> [Ring; 2] {
    let normal = -(to - from).normalize_or(Vec2::Y).perp();
    [from, to].map(|point| Ring::upright(point, normal, v(point)))
}

/// Checks the numbers of a round shape against each other.
pub(crate) fn check_proportions(shape: &Shape) -> Result<(), ShapeError> {
    match shape {
        Shape::Disk(disk) => check_disk(disk),
        Shape::Cone(cone) => check_cone(cone),
        Shape::Capsule(capsule) => half_shaft(capsule).map(drop),
        Shape::Torus(torus) => tube_radius(torus).map(drop),
        _ => Ok(()),
    }
}

fn check_disk(disk: &Disk) -> Result<(), ShapeError> {
    if disk.inner_radius.0 >= disk.radius.0 {
        return Err(ShapeError::new("inner_radius", "the hole is as large as the disk", "make it less than `radius`"));
    }
    Ok(())
}

pub(crate) fn disk(disk: &Disk) -> Result<Geometry, ShapeError> {
    check_disk(disk)?;
    let [rim, hole] = wall([disk.radius.f32(), disk.inner_radius.f32()].map(|radius| vec2(radius, 0.0)), |_| 0.0);
    let whole = disk.inner_radius.0 == 0.0;
    let rings = if whole { vec![rim] } else { vec![rim, hole] };
    let rings = Rings { rings, caps: [false, whole], flat: true, stray: Deviation::default() };
    Ok(Sweep::new(RingSource::Fixed(rings), disk.segments, disk.faceted).geometry(Body::Open))
}

pub(crate) fn cylinder(
    &Cylinder { radius, height, capped, bevel, segments, faceted }: &Cylinder,
) -> Result<Geometry, ShapeError> {
    if bevel.0 == 0.0 || !capped {
        return cone(&Cone {
            radius: Amount(radius.0),
            top_radius: Amount(radius.0),
            height,
            capped,
            segments,
            faceted,
        });
    }
    let corner = vec2(radius.f32(), height.f32() / 2.0);
    let bevel = bevel.f32().min(corner.min_element());
    let ring = |normal: Vec2, side: Vec2| {
        let point = (corner - bevel + normal * bevel) * side;
        Ring::upright(point, normal * side, 0.5 - point.y / height.f32())
    };
    let bottom = quarter_circle().rev().map(|normal| ring(normal, vec2(1.0, -1.0)));
    let rings = Rings::new(bottom.chain(quarter_circle().map(|normal| ring(normal, Vec2::ONE))).collect(), true);
    Ok(Sweep::new(RingSource::Fixed(rings), segments, faceted).geometry(Body::Convex))
}

fn check_cone(cone: &Cone) -> Result<(), ShapeError> {
    if cone.radius.f32().max(cone.top_radius.f32()) < 1e-15 {
        return Err(ShapeError::new("radius", "the cone has no width", "make `radius` or `top_radius` more than 0"));
    }
    Ok(())
}

pub(crate) fn cone(cone: &Cone) -> Result<Geometry, ShapeError> {
    check_cone(cone)?;
    let height = cone.height.f32();
    let ends = [vec2(cone.radius.f32(), -height / 2.0), vec2(cone.top_radius.f32(), height / 2.0)];
    let rings = Rings::new(wall(ends, |point| 0.5 - point.y / height).to_vec(), cone.capped);
    Ok(Sweep::new(RingSource::Fixed(rings), cone.segments, cone.faceted).geometry(convex_if(cone.capped)))
}

/// A ball at one level of detail, to take whole or in halves.
struct Ball {
    radius: f32,
    /// Steps from pole to pole.
    stacks: u32,
    stray: Deviation,
}

impl Ball {
    fn new(radius: f32, segments: u32, full: u32, stacks: fn(u32) -> u32) -> Self {
        let swell = detail::ball_swell(segments, full, stacks);
        let stacks = stacks(segments);
        Self { radius: radius * swell, stacks, stray: Deviation::of_polygon(radius, 2 * stacks, swell) }
    }

    /// One that has a ring at its equator.
    fn halvable(radius: f32, segments: u32, full: u32) -> Self {
        Self::new(radius, segments, full, |segments| 2 * segments.div_ceil(4))
    }

    /// The ring that is `stack` steps above the south pole. `v` is given its latitude in radians.
    fn ring(&self, stack: u32, center_y: f32, v: impl Fn(f32) -> f32) -> Ring {
        let latitude = PI * (stack as f32 / self.stacks as f32 - 0.5);
        let is_pole = stack.is_multiple_of(self.stacks);
        let normal = if is_pole { Vec2::Y * latitude.signum() } else { Vec2::from_angle(latitude) };
        Ring::upright(normal * self.radius + Vec2::Y * center_y, normal, v(latitude))
    }
}

pub(crate) fn sphere(&Sphere { radius, segments: full, faceted }: &Sphere) -> Geometry {
    let rings = move |segments| {
        let ball = Ball::new(radius.f32(), segments, full.0, |segments| segments.div_ceil(2));
        let rings = (0..=ball.stacks).map(|stack| ball.ring(stack, 0.0, |latitude| 0.5 - latitude / PI));
        Rings { stray: ball.stray, ..Rings::new(rings.collect(), false) }
    };
    Sweep::new(RingSource::Curved(Box::new(rings)), full, faceted).geometry(Body::Convex)
}

pub(crate) fn hemisphere(&Hemisphere { radius, capped, segments: full, faceted }: &Hemisphere) -> Geometry {
    let rings = move |segments| {
        let ball = Ball::halvable(radius.f32(), segments, full.0);
        let rings =
            (ball.stacks / 2..=ball.stacks).map(|stack| ball.ring(stack, 0.0, |latitude| 1.0 - latitude / FRAC_PI_2));
        Rings { stray: ball.stray, ..Rings::new(rings.collect(), capped) }
    };
    Sweep::new(RingSource::Curved(Box::new(rings)), full, faceted).geometry(convex_if(capped))
}

fn half_shaft(&Capsule { radius, height, .. }: &Capsule) -> Result<f32, ShapeError> {
    let half_shaft = (height.map_or(2.0 * radius.0, |height| height.0 / 2.0) - radius.0) as f32;
    if half_shaft < 0.0 {
        let hint = "`height` runs from tip to tip, so make it at least twice `radius`";
        return Err(ShapeError::new("height", "the capsule is shorter than its round ends", hint));
    }
    Ok(half_shaft)
}

pub(crate) fn capsule(capsule: &Capsule) -> Result<Geometry, ShapeError> {
    let (radius, half_shaft, full) = (capsule.radius.f32(), half_shaft(capsule)?, capsule.segments);
    let rings = move |segments| {
        let ball = Ball::halvable(radius, segments, full.0);
        let ring = |stack, y: f32| {
            ball.ring(stack, y, |latitude| 0.5 - (latitude * radius + y) / (PI * radius + 2.0 * half_shaft))
        };
        let lower = (0..=ball.stacks / 2).map(|stack| ring(stack, -half_shaft));
        let upper = (ball.stacks / 2..=ball.stacks).map(|stack| ring(stack, half_shaft));
        Rings { stray: ball.stray, ..Rings::new(lower.chain(upper).collect(), false) }
    };
    Ok(Sweep::new(RingSource::Curved(Box::new(rings)), full, capsule.faceted).geometry(Body::Convex))
}

fn tube_radius(torus: &Torus) -> Result<f32, ShapeError> {
    let radius = torus.radius.f32();
    let tube_radius = torus.tube_radius.map_or(radius / 4.0, Positive::f32);
    if tube_radius > radius {
        return Err(ShapeError::new("tube_radius", "the tube is too thick for the ring", "make it at most `radius`"));
    }
    Ok(tube_radius)
}

pub(crate) fn torus(torus: &Torus) -> Result<Geometry, ShapeError> {
    let (radius, tube_radius) = (torus.radius.f32(), tube_radius(torus)?);
    let (full, full_steps) = (torus.segments.0, torus.tube_segments.0);
    let rings = move |segments| {
        // A chord's error is proportional to radius over steps squared, so these steps match the segments' error.
        let matching = (segments as f32 * (tube_radius / (radius + tube_radius)).sqrt()).ceil() as u32;
        let keeps_steps = segments == full || full_steps <= DELIBERATE_SEGMENTS;
        let steps = if keeps_steps { full_steps } else { matching.clamp(4, full_steps) };
        let swell = detail::width_swell(steps, full_steps);
        let rings = (0..=steps).map(|step| {
            let normal = Vec2::from_angle(TAU * (step % steps) as f32 / steps as f32 - PI);
            let point = normal * tube_radius * swell + Vec2::X * radius;
            Ring::upright(point.with_x(point.x.max(0.0)), normal, 1.0 - step as f32 / steps as f32)
        });
        Rings { stray: Deviation::of_polygon(tube_radius, steps, swell), ..Rings::new(rings.collect(), false) }
    };
    Ok(Sweep::new(RingSource::Curved(Box::new(rings)), torus.segments, torus.faceted).geometry(Body::Closed))
}

pub(crate) fn arrow(arrow: &Arrow) -> Geometry {
    let reach = arrow.to.map_or(Vec3::Y * arrow.length.f32(), |tip| tip.vec3());
    let length = reach.length();
    if length < 1e-15 {
        return Geometry::from_mesh(Mesh::default());
    }
    let radius = arrow.radius.f32();
    let head = vec2(
        arrow.head_radius.map_or(2.5 * radius, Positive::f32),
        arrow.head_length.map_or(7.0 * radius, Positive::f32),
    );
    let shrink = (length / head.y).min(1.0);
    let tip = if arrow.to.is_some() { length } else { length / 2.0 };
    let neck = (tip - head.y).max(tip - length);
    let outline =
        [(radius, tip - length), (radius, neck), (head.x, neck), (0.0, tip)].map(|(x, y)| vec2(x * shrink, y));
    let turn = Quat::from_rotation_arc(Vec3::Y, reach / length);
    let walls = outline.array_windows().flat_map(|&ends| wall(ends, |point| (tip - point.y) / length));
    let rings = Rings::new(walls.map(|ring| ring.turned(turn)).collect(), true);
    Sweep::new(RingSource::Fixed(rings), arrow.segments, arrow.faceted).geometry(Body::Closed)
}
