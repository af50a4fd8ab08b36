//! The way that keys take a node and its `look_at`, with a point for each key that can be clicked and dragged.
//!
//! It lies in the space of the node's parent as that is now, so it always passes through the node.

use glam::{DAffine3, DVec3, Vec2, Vec3};

use super::handles::{Drag, Handle, Handles, Tool};
use crate::window::changes::keyed::Keyed;
use crate::window::changes::written::Written;
use crate::window::session::Session;
use crate::world::{NodeId, Transform, World};

/// How near a point the pointer must be, in points.
const GRAB_DISTANCE: f32 = 8.0;
/// Of a longer track, this many keys around the playhead are drawn.
const MAX_POINTS: usize = 1000;
/// How many straight pieces a whole path is drawn with, and the most that go from one key to the next.
const PIECES: (usize, usize) = (1000, 32);

pub struct KeyedPath<'a> {
    world: &'a World,
    node: NodeId,
    /// As `Session::space_of` gives it.
    parent: DAffine3,
    /// The node's position or its `look_at`.
    written: Written,
    /// When each key is reached.
    times: Vec<f64>,
}

/// One key of a path, for the pointer.
pub struct PathPoint {
    pub node: NodeId,
    pub time: f64,
    pub is_aim: bool,
    /// Its value at `time`.
    pub written: Written,
    handles: Handles,
}

impl PathPoint {
    pub fn drag(&self, pointer: Vec2) -> Drag {
        let handle = match self.written.keyed.axes(&self.written.path) {
            [true, false, false] => Handle::Axis(0),
            [false, true, false] => Handle::Axis(1),
            [false, false, true] => Handle::Axis(2),
            _ => Handle::Centre,
        };
        Drag::new(self.handles, handle, pointer, self.written.value)
    }
}

fn written(world: &World, node: NodeId, keyed: &Keyed, is_aim: bool) -> Option<Written> {
    if is_aim { Written::look_at(world, node, keyed) } else { Written::find(world, node, keyed, Transform::Position) }
}

impl KeyedPath<'_> {
    pub fn is_aim(&self) -> bool {
        self.written.path == ["look_at"]
    }

    /// In the parent's space.
    fn place(&self, time: f64) -> DVec3 {
        let keyed = self.written.keyed.vector_before(&self.written.path, self.written.value, time);
        // A `repeat` shifts a position, and the land then lifts it, so undoing both takes two steps.
        let step = |place: DVec3| place + keyed - self.world.vector_to_key(self.node, Transform::Position, place);
        if self.is_aim() { keyed } else { step(step(keyed)) }
    }

    fn in_world(&self, times: impl Iterator<Item = f64>) -> Vec<(f64, DVec3)> {
        times.map(|time| (time, self.parent.transform_point3(self.place(time)))).collect()
    }

    /// Each key's time and place in the world.
    pub fn points(&self) -> Vec<(f64, DVec3)> {
        // A loop starts with its first key, and has its last just before that.
        let is_first = |time: f64| time == self.times[0];
        let mut points = self.in_world(self.times.iter().map(|&time| if is_first(time) { time + 2e-7 } else { time }));
        points[0].0 = self.times[0];
        points
    }

    /// Times and places in the world from the first key to the last, with `now` among them if it falls within.
    pub fn line(&self, now: f64) -> Vec<(f64, DVec3)> {
        let pieces = (PIECES.0 / self.times.len()).clamp(1, PIECES.1);
        let between = |ends: &[f64]| {
            let (start, end) = (ends[0], ends[1]);
            (1..=pieces).map(move |piece| start + (end - start) * piece as f64 / pieces as f64)
        };
        let mut times = Vec::from_iter(self.times.windows(2).flat_map(between));
        if times.last().is_some_and(|&last| self.times[0] + 1e-6 < now && now < last) {
            times.insert(times.partition_point(|&time| time < now), now);
        }
        [self.points()[0]].into_iter().chain(self.in_world(times.into_iter())).collect()
    }
}

impl Session {
    pub fn keyed_paths(&self) -> Vec<KeyedPath<'_>> {
        let world = self.world();
        let Some(node) = self.subject().filter(|&node| !world.is_reparented(node)) else { return Vec::new() };
        let (keyed, now) = (self.keyed(Some(node)), self.playback.clock().time);
        let is_in_view = |is_aim: &bool| !is_aim || !self.is_looked_through(node);
        let paths = [false, true].into_iter().filter(is_in_view).filter_map(|is_aim| {
            let written = written(world, node, &keyed, is_aim)?;
            let mut times = keyed.times(&written.path);
            times.drain(
                ..times
                    .partition_point(|&time| time < now)
                    .saturating_sub(MAX_POINTS / 2)
                    .min(times.len().saturating_sub(MAX_POINTS)),
            );
            times.truncate(MAX_POINTS);
            (!times.is_empty()).then_some(KeyedPath { world, node, parent: self.space_of(node).1, written, times })
        });
        paths.collect()
    }

    /// Of keys that lie on one spot, it is the one nearest the playhead.
    pub fn path_point_at(&self, pointer: Vec2) -> Option<PathPoint> {
        let (viewport, parent) = self.space_of(self.subject()?);
        let (paths, now) = (self.keyed_paths(), self.playback.clock().time);
        let near = paths.iter().flat_map(|path| {
            path.points().into_iter().filter_map(move |(time, place)| {
                let distance = viewport.project(viewport.view.measure(place))?.distance(pointer);
                (distance <= GRAB_DISTANCE).then_some(((distance.round(), (time - now).abs()), path, time, place))
            })
        });
        let (_, path, time, place) = near.min_by(|a, b| a.0.partial_cmp(&b.0).unwrap_or(std::cmp::Ordering::Equal))?;
        let (world, node, is_aim) = (path.world, path.node, path.is_aim());
        let handles = Handles::new(Tool::Move, viewport, parent, parent.inverse().transform_point3(place), Vec3::ZERO)?;
        let written = written(world, node, &path.written.keyed.at(time), is_aim)?;
        Some(PathPoint { node, time, is_aim, written, handles })
    }
}
