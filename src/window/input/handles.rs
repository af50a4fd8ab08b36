//! The handles that move, turn and scale a node: where they lie, and what dragging one does.
//!
//! Each axis handle changes exactly one number of the node. So arrows follow the parent's axes, rings
//! nest as the three rotations do, and scale handles follow the node's own axes.

use std::f32::consts::{PI, TAU};

use glam::{DAffine3, DVec3, Mat3, Vec2, Vec3};

use super::rounding::{power_of_ten_below, round_to};
use crate::plan::Pose;
use crate::viewing::viewport::Viewport;
use crate::world::{Transform, distance_to_segment, picture_from_shares};

/// The length of an arrow and the radius of a ring, in points.
const REACH: f32 = 84.0;
/// How near a handle the pointer must be, in points.
const GRAB_DISTANCE: f32 = 9.0;
/// Arrows start this far out, as a share of their length, leaving room for the centre handle.
const ARROW_START: f32 = 0.18;
const RING_STEPS: usize = 64;
/// A ring seen nearly edge on is dragged like a slider. This is the sine of the angle below which that happens.
const EDGE_ON: f32 = 0.2;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Tool {
    #[default]
    Move,
    Turn,
    Scale,
}

impl Tool {
    pub fn transform(self) -> Transform {
        match self {
            Self::Move => Transform::Position,
            Self::Turn => Transform::Rotation,
            Self::Scale => Transform::Scale,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Handle {
    /// 0 for X, 1 for Y, 2 for Z.
    Axis(usize),
    /// Moves across the picture, or scales all axes alike.
    Centre,
}

/// One tool's handles on one node, in one view.
#[derive(Clone, Copy, Debug)]
pub struct Handles {
    pub tool: Tool,
    viewport: Viewport,
    origin: Vec3,
    world_from_parent: Mat3,
    rotation_radians: Vec3,
    /// The axes whose numbers cannot be changed.
    locked: [bool; 3],
}

impl Handles {
    /// `None` where the node is behind the camera, or its parent is squashed flat.
    pub fn new(
        tool: Tool,
        viewport: Viewport,
        world_from_parent: DAffine3,
        position: DVec3,
        rotation_degrees: Vec3,
    ) -> Option<Self> {
        let origin = viewport.view.measure(world_from_parent.transform_point3(position));
        let world_from_parent = world_from_parent.matrix3.as_mat3();
        let usable = viewport.project(origin).is_some() && world_from_parent.inverse().is_finite();
        let rotation_radians = rotation_degrees.map(f32::to_radians);
        usable.then_some(Self { tool, viewport, origin, world_from_parent, rotation_radians, locked: [false; 3] })
    }

    /// Handles for a caption or a node of the overlay. Its position is in shares of the picture.
    pub fn on_picture(tool: Tool, picture: Viewport, picture_from_parent: DAffine3, pose: Pose) -> Option<Self> {
        let stretch = picture_from_shares(picture.aspect().into());
        let (parent, position) = match tool {
            Tool::Move => (picture_from_parent * stretch, pose.position),
            Tool::Turn | Tool::Scale => (picture_from_parent, stretch.transform_point3(pose.position)),
        };
        let handles = Self::new(tool, picture.of_overlay(), parent, position, pose.rotation.as_vec3())?;
        // The other two rings would be seen edge on.
        Some(handles.without([tool == Tool::Turn, tool == Tool::Turn, false]))
    }

    pub fn without(self, locked: [bool; 3]) -> Self {
        Self { locked: [0, 1, 2].map(|axis| locked[axis] || self.locked[axis]), ..self }
    }

    /// Whether there is a centre handle. It changes all three numbers, so none may be locked.
    pub fn has_centre(&self) -> bool {
        self.tool != Tool::Turn && self.locked == [false; 3]
    }

    /// Where the node is in the window.
    pub fn centre(&self) -> Vec2 {
        self.viewport.project(self.origin).unwrap_or_default()
    }

    /// The line of an axis handle in the window. Empty for an arrow that points at the viewer, or a locked axis.
    pub fn outline(&self, axis: usize) -> Vec<Vec2> {
        if self.locked[axis] {
            return Vec::new();
        }
        if self.tool == Tool::Turn {
            let angles = (0..=RING_STEPS).map(|step| step as f32 / RING_STEPS as f32 * TAU);
            return angles.filter_map(|angle| self.viewport.project(self.ring_point(axis, angle))).collect();
        }
        let arrow = self.direction(axis, axis) * self.reach();
        let ends = self.viewport.project_segment([self.origin + arrow * ARROW_START, self.origin + arrow]);
        ends.filter(|[start, tip]| start.distance(*tip) > GRAB_DISTANCE).map_or_else(Vec::new, Vec::from)
    }

    pub fn at(&self, pointer: Vec2) -> Option<Handle> {
        if self.has_centre() && pointer.distance(self.centre()) <= GRAB_DISTANCE {
            return Some(Handle::Centre);
        }
        let distance = |axis| {
            let outline = self.outline(axis);
            outline.windows(2).map(|ends| distance_to_segment(pointer, ends[0], ends[1])).fold(f32::MAX, f32::min)
        };
        let (axis, nearest) = (0..3).map(|axis| (axis, distance(axis))).min_by(|a, b| a.1.total_cmp(&b.1))?;
        (nearest <= GRAB_DISTANCE).then_some(Handle::Axis(axis))
    }

    fn reach(&self) -> f32 {
        REACH * self.viewport.units_per_point(self.origin)
    }

    /// The world direction of `axis`, in the space that the handle for `handle_axis` works in.
    fn direction(&self, handle_axis: usize, axis: usize) -> Vec3 {
        let Vec3 { x, y, z } = self.rotation_radians;
        let turn = match (self.tool, handle_axis) {
            (Tool::Move, _) | (Tool::Turn, 1) => Mat3::IDENTITY,
            (Tool::Turn, 0) => Mat3::from_rotation_y(y),
            (Tool::Turn, _) => Mat3::from_rotation_y(y) * Mat3::from_rotation_x(x),
            (Tool::Scale, _) => Mat3::from_rotation_y(y) * Mat3::from_rotation_x(x) * Mat3::from_rotation_z(z),
        };
        (self.world_from_parent * turn.col(axis)).normalize()
    }

    /// Where a ring is at 0 and at 90 degrees.
    fn ring_basis(&self, axis: usize) -> [Vec3; 2] {
        [1, 2].map(|next| self.direction(axis, (axis + next) % 3))
    }

    fn ring_point(&self, axis: usize, radians: f32) -> Vec3 {
        let [first, second] = self.ring_basis(axis);
        self.origin + (first * radians.cos() + second * radians.sin()) * self.reach()
    }

    /// The angle round a ring at which the pointer is, unless the ring is seen edge on.
    fn ring_angle(&self, axis: usize, pointer: Vec2) -> Option<f32> {
        let [first, second] = self.ring_basis(axis);
        if first.cross(second).normalize().dot(self.viewport.ray(self.centre()).1).abs() < EDGE_ON {
            return None;
        }
        let (eye, sight) = self.viewport.ray(pointer);
        let along = Mat3::from_cols(first, second, sight).inverse() * (eye - self.origin);
        along.is_finite().then(|| along.y.atan2(along.x))
    }

    /// The way across the window that the near side of a ring goes as its angle grows.
    fn ring_heading(&self, axis: usize) -> Vec2 {
        let [first, second] = self.ring_basis(axis);
        let heading = first.cross(second).cross(-self.viewport.ray(self.centre()).1) * self.reach();
        let ends = self.viewport.project_segment([self.origin, self.origin + heading]);
        ends.map_or(Vec2::ZERO, |[from, to]| (to - from).normalize_or_zero())
    }

    /// The world distance along an arrow's line to where the pointer's ray passes nearest.
    fn distance_along(&self, axis: usize, pointer: Vec2) -> Option<f32> {
        let (direction, (eye, sight)) = (self.direction(axis, axis), self.viewport.ray(pointer));
        let across = direction - sight * direction.dot(sight);
        let distance = (eye - self.origin).dot(across) / direction.dot(across);
        // Past the line's vanishing point, the nearest place is behind the camera.
        (distance.is_finite() && self.viewport.project(self.origin + direction * distance).is_some())
            .then_some(distance)
    }
}

/// A handle being dragged.
#[derive(Clone, Copy, Debug)]
pub struct Drag {
    pub handle: Handle,
    handles: Handles,
    start: Vec2,
    /// The value when the drag began.
    initial: DVec3,
    /// The turn so far, which may pass a whole circle.
    turned_radians: f32,
}

impl Drag {
    /// `initial` is the position, rotation or scale that the drag changes.
    pub fn new(handles: Handles, handle: Handle, pointer: Vec2, initial: DVec3) -> Self {
        Self { handle, handles, start: pointer, initial, turned_radians: 0.0 }
    }

    /// The value with the pointer here. Numbers that change are rounded to what a point of movement
    /// can tell apart, or with `snap` to round steps.
    pub fn value(&mut self, pointer: Vec2, snap: bool) -> Option<DVec3> {
        let (value, step) = match self.handles.tool {
            Tool::Move => {
                let step = self.move_step();
                (self.initial + self.offset(pointer)?.as_dvec3(), if snap { step * 100.0 } else { step })
            }
            Tool::Turn => (self.initial + self.turn_degrees(pointer).as_dvec3(), if snap { 15.0 } else { 0.1 }),
            Tool::Scale => {
                let scale = self.initial * self.factors(pointer)?.as_dvec3();
                let step = power_of_ten_below(scale.abs().min_element().max(1e-6)) / 100.0;
                (scale, if snap { step * 25.0 } else { step })
            }
        };
        let untouched = value.cmpeq(self.initial);
        Some(DVec3::select(untouched, self.initial, value.map(|number| round_to(number, step))))
    }

    fn move_step(&self) -> f64 {
        let Handles { viewport, origin, world_from_parent, .. } = self.handles;
        let parent_scale = world_from_parent.determinant().abs().cbrt();
        power_of_ten_below(f64::from(viewport.units_per_point(origin) / parent_scale))
    }

    /// In the parent's space.
    fn offset(&self, pointer: Vec2) -> Option<Vec3> {
        let handles = &self.handles;
        Some(match self.handle {
            Handle::Axis(axis) => {
                let distance = handles.distance_along(axis, pointer)? - handles.distance_along(axis, self.start)?;
                Vec3::AXES[axis] * distance / handles.world_from_parent.col(axis).length()
            }
            Handle::Centre => {
                handles.world_from_parent.inverse()
                    * handles.viewport.world_offset(handles.origin, pointer - self.start)
            }
        })
    }

    fn turn_degrees(&mut self, pointer: Vec2) -> Vec3 {
        let Handle::Axis(axis) = self.handle else { return Vec3::ZERO };
        let handles = &self.handles;
        self.turned_radians = match handles.ring_angle(axis, self.start).zip(handles.ring_angle(axis, pointer)) {
            Some((from, to)) => self.turned_radians + (to - from - self.turned_radians + PI).rem_euclid(TAU) - PI,
            None => (pointer - self.start).dot(handles.ring_heading(axis)) / REACH,
        };
        Vec3::AXES[axis] * self.turned_radians.to_degrees()
    }

    fn factors(&self, pointer: Vec2) -> Option<Vec3> {
        const SMALLEST_FACTOR: f32 = 0.01;
        let mut factors = Vec3::ONE;
        match self.handle {
            Handle::Axis(axis) => {
                let distance = |pointer| self.handles.distance_along(axis, pointer);
                factors[axis] = distance(pointer)? / distance(self.start)?;
            }
            // To the right or up is larger.
            Handle::Centre => factors *= ((pointer.x - self.start.x + self.start.y - pointer.y) / REACH).exp2(),
        }
        factors.is_finite().then(|| factors.max(Vec3::splat(SMALLEST_FACTOR)))
    }
}
