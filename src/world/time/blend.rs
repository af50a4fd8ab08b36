//! Moments between two ticks.

use std::mem::discriminant;
use std::sync::Arc;

use crate::plan::{Drawing, euler_degrees, quaternion};
use crate::world::{CHUNK, Channel, NodeId, Transform, World};

impl World {
    /// Whether a node jumped to its pose in this tick, so that nothing is drawn on the way there.
    pub fn has_jumped(&self, node: NodeId) -> bool {
        self.teleported.contains(&node.slot())
    }

    /// This world with its transforms `fraction` of the way to those of the next tick's.
    /// Rotations take the shortest arc. Nodes that jump, come or go stay as they are here. Keyed values are exact.
    pub fn blend(&self, next: &Self, fraction: f64) -> Self {
        let mut blended = self.clone();
        for chunk in 0..self.tree.links.chunk_count() {
            let moved = |channel: Channel| !self.column(channel).is_same_chunk(next.column(channel), chunk);
            let turned = Transform::Rotation.channels().into_iter().filter(|&channel| moved(channel)).count();
            for transform in Transform::ALL {
                for channel in transform.channels().into_iter().filter(|&channel| moved(channel)) {
                    let pairs = self.column(channel).chunk(chunk).iter().zip(next.column(channel).chunk(chunk));
                    let values = match transform {
                        Transform::Rotation => {
                            pairs.map(|(from, to)| from + shortest_turn(to - from) * fraction).collect()
                        }
                        _ => pairs.map(|(from, to)| from + (to - from) * fraction).collect(),
                    };
                    blended.channels[channel.index()].replace_chunk(chunk, values);
                }
            }
            // About one axis alone, the shorter way round is already the shortest arc.
            if turned > 1 {
                blended.take_shortest_arcs(self, next, chunk, fraction);
            }
        }
        let replaced = self.tree.generations.slots_that_differ(&next.tree.generations).map(|slot| slot as u32);
        for slot in
            replaced.chain(next.teleported.iter().copied()).filter(|&slot| (slot as usize) < self.tree.links.len())
        {
            blended.put_pose(slot as usize, self.pose(self.tree.id(slot)));
        }
        blended.blend_drapes(next, fraction as f32);
        blended.play_keys_between([self, next], fraction);
        blended.take_tape_of(next);
        blended
    }

    /// Moves the vertices of shapes `fraction` of the way to the next tick's, where both have as many triangles.
    /// Only motion blur does this, since it builds two meshes for each and a third between them.
    pub fn blend_shapes(&mut self, next: &Self, fraction: f32) {
        let changed: Vec<_> =
            self.contents.slots_apart_from(&next.contents).filter(|&slot| slot < self.contents.len()).collect();
        for slot in changed {
            let node = self.tree.id(slot as u32);
            if !next.contains(node) || next.has_jumped(node) || self.has_keyed_shape(node) {
                continue;
            }
            let drawings = self.content(node).drawing.as_ref().zip(next.content(node).drawing.as_ref());
            if let Some(between) = drawings.and_then(|(from, to)| drawing_between(from, to, fraction)) {
                Arc::make_mut(self.contents.get_mut(slot)).drawing = Some(Arc::new(between));
            }
        }
    }

    fn take_shortest_arcs(&mut self, from: &Self, to: &Self, chunk: usize, fraction: f64) {
        for slot in chunk * CHUNK..chunk * CHUNK + from.tree.links.chunk(chunk).len() {
            let node = from.tree.id(slot as u32);
            let (start, end) = (from.vector(node, Transform::Rotation), to.vector(node, Transform::Rotation));
            if start.cmpne(end).bitmask().count_ones() > 1 {
                let rotation = euler_degrees(quaternion(start).slerp(quaternion(end), fraction));
                for (channel, degrees) in Transform::Rotation.channels().into_iter().zip(rotation.to_array()) {
                    self.channels[channel.index()].set(slot, degrees);
                }
            }
        }
    }
}

fn drawing_between(from: &Drawing, to: &Drawing, fraction: f32) -> Option<Drawing> {
    let (shape, next_shape) = from.shape.as_ref().zip(to.shape.as_ref())?;
    let is_plain = from.fallback.is_none() && from.morph().is_none() && from.drape().is_none();
    if std::ptr::eq(from, to) || !is_plain || discriminant(&**shape) != discriminant(&**next_shape) {
        return None;
    }
    let (own, next) = (from.geometry(), to.geometry());
    let geometry = if own.id == next.id { own } else { Arc::new(own.blend(&next, fraction)?) };
    Some(Drawing::planned(Some(shape.clone()), geometry, from.size().lerp(to.size(), fraction)))
}

fn shortest_turn(degrees: f64) -> f64 {
    if degrees.abs() <= 180.0 { degrees } else { degrees - 360.0 * (degrees / 360.0).round() }
}
