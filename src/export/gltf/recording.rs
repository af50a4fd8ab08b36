//! Watching a scene play, and keeping only what changes from frame to frame.

use std::sync::Arc;

use foldhash::HashMap;
use glam::{Affine3A, DQuat, DVec3, Vec3};

use super::looks::{Looks, SPARE_BYTES};
use super::losses::{Losses, changed_fields};
use super::{MAX_GLTF_BYTES, too_large};
use crate::animation;
use crate::asset::Bending;
use crate::diagnostic::Diagnostic;
use crate::format::{Lens, Light};
use crate::plan::{Part, Pose, quaternion};
use crate::world::{NodeId, Pieces, World};

/// Rounding is reported once a position is off by this fraction of its node's size, or of 1 if that is more.
const POSITION_TOLERANCE: f64 = 0.002;

pub(super) struct Recording {
    /// Parents come before their children.
    pub nodes: Vec<Recorded>,
    /// The node that the first frame is seen through.
    pub camera: Option<usize>,
    pub losses: Losses,
    /// For each slot, the index in `nodes` of the latest node to have had it.
    latest: HashMap<u32, usize>,
    /// Those of `nodes` that the last frame showed, and that frame's world.
    shown: Vec<usize>,
    world: Option<World>,
    /// What sections leave in the frame at hand, once one has been met.
    pieces: Option<Pieces>,
    /// The times of the frame before, and of the frame at hand.
    times: [f64; 2],
    bytes: usize,
    spare_look_bytes: usize,
}

/// A node for as long as it has one parent. Moved to another, it is recorded anew.
pub(super) struct Recorded {
    id: NodeId,
    pose: Option<Pose>,
    pub name: String,
    pub parent: Option<usize>,
    /// Translation, rotation and scale.
    pub transform: [Keys; 3],
    pub looks: Looks,
    /// The greatest that it has had while shown, with that of the nodes above it multiplied in.
    pub opacity: Option<f64>,
    /// The light and its position, as they were when first shown.
    pub light: Option<(Arc<Light>, DVec3)>,
    pub lens: Option<Arc<Lens>>,
    pub bend: Option<Box<Bend>>,
    pub drapes: Vec<Drape>,
}

/// A frame, and where the knots of a cloth or a rope are in it.
pub(super) type Drape = (u32, Arc<[Vec3]>);

pub(super) struct Bend {
    pub bending: Arc<Bending>,
    /// Each joint's recorded node and inverse bind matrix. Empty with no skin.
    pub joints: Vec<(usize, Affine3A)>,
    pub weights: Keys,
}

/// A value over time, with no keys inside a stretch where it stays the same.
#[derive(Clone, Default)]
pub(super) struct Keys {
    /// A frame that is there twice has a jump, from its first value to its second.
    pub frames: Vec<u32>,
    /// The same count of numbers for each frame.
    pub numbers: Vec<f32>,
}

impl Keys {
    pub fn width(&self) -> usize {
        self.numbers.len() / self.frames.len().max(1)
    }

    pub fn first(&self) -> &[f32] {
        &self.numbers[..self.width()]
    }

    fn last(&self) -> &[f32] {
        &self.numbers[self.numbers.len() - self.width()..]
    }

    /// Keeps the last value until `frame`.
    pub fn hold_until(&mut self, frame: u32) {
        if self.frames.last().is_some_and(|&last| last < frame) {
            self.numbers.extend_from_within(self.numbers.len() - self.width()..);
            self.frames.push(frame);
        }
    }

    /// Gives the number of bytes that it added.
    fn add(&mut self, frame: u32, value: &[f32], jumps: bool) -> usize {
        if self.last() == value {
            return 0;
        }
        self.hold_until(if jumps { frame } else { frame.saturating_sub(1) });
        self.frames.push(frame);
        self.numbers.extend(value);
        size_of_val(value) + size_of::<u32>()
    }
}

impl Recording {
    pub fn new() -> Self {
        let (nodes, camera, losses, latest, shown, world, times, bytes) = Default::default();
        Self { nodes, camera, losses, latest, shown, world, pieces: None, times, bytes, spare_look_bytes: SPARE_BYTES }
    }

    pub fn add_frame(&mut self, world: &World, frame: u32, time: f64) -> Result<(), Diagnostic> {
        self.times = [self.times[1], time];
        let earlier = self.world.replace(world.clone());
        // A node that moves against a section is cut anew.
        match earlier.as_ref().filter(|_| self.pieces.is_none()).and_then(|earlier| world.moved_since(earlier)) {
            Some(moved) => self.add_poses(world, frame, moved),
            None => self.add_everything(world, frame)?,
        }
        self.add_bends(world, frame, time);
        if earlier.is_none_or(|earlier| earlier.settings() != world.settings()) {
            self.losses.note_settings(world.settings());
        }
        if self.bytes > MAX_GLTF_BYTES { Err(too_large()) } else { Ok(()) }
    }

    fn add_poses(&mut self, world: &World, frame: u32, nodes: impl Iterator<Item = NodeId>) {
        for index in nodes.filter(|&node| !world.in_overlay(node)).filter_map(|node| self.latest.get(&node.slot())) {
            self.bytes += self.nodes[*index].add_pose(world, frame, self.times, &mut self.losses, *index);
        }
    }

    fn add_everything(&mut self, world: &World, frame: u32) -> Result<(), Diagnostic> {
        // End each shown node's range of frames here. The loop below reopens it if the node is still shown.
        for index in std::mem::take(&mut self.shown) {
            self.nodes[index].looks.hide(frame);
        }
        // For each level above the node at hand: its record, whether it is shown, and its opacity.
        let mut above = vec![(None, true, 1.0)];
        self.pieces = None;
        let own_camera = (world.camera() == world.own_camera()).then_some((world.own_camera(), 0));
        if world.has_overlay() {
            self.losses.note("the scene's `overlay`", None);
        }
        for (node, depth) in world.descendants(None).filter(|&(node, _)| !world.in_overlay(node)).chain(own_camera) {
            above.truncate(depth + 1);
            let (index, is_shown) =
                (self.record_of(world, node, above[depth].0), above[depth].1 && !world.hides_itself(node));
            let opacity = above[depth].2 * world.content(node).opacity();
            above.push((Some(index), is_shown, opacity));
            if is_shown && world.content(node).drawing.is_some() {
                let greatest = self.nodes[index].opacity.get_or_insert(opacity);
                if std::mem::replace(greatest, greatest.max(opacity)) != opacity {
                    self.losses.note("changes of `opacity`, other than to and from 0", index);
                }
            }
            if is_shown && world.content(node).section.is_some() {
                self.pieces.get_or_insert_with(|| world.pieces());
            }
            self.bytes += self.nodes[index].add_pose(world, frame, self.times, &mut self.losses, index);
            self.add_parts(world, frame, index, is_shown);
            self.shown.extend(is_shown.then_some(index));
            if self.bytes > MAX_GLTF_BYTES {
                return Err(too_large());
            }
        }

        let camera = self.latest[&world.camera().slot()];
        if *self.camera.get_or_insert(camera) != camera {
            self.losses.note("cuts to another camera, or to one with a new parent", camera);
        }
        Ok(())
    }

    fn add_parts(&mut self, world: &World, frame: u32, index: usize, is_shown: bool) {
        let (node, losses) = (&mut self.nodes[index], &mut self.losses);
        let content = world.content(node.id);
        if is_shown && node.looks.were_never_shown() {
            node.light = world.light(node.id).map(|light| (light, world.world_position(node.id)));
        }
        // A camera works even while its node is hidden.
        for part in Part::ALL.into_iter().filter(|&part| is_shown || part == Part::Lens) {
            match part {
                Part::Shape => {
                    let pieces = self.pieces.as_ref().and_then(|pieces| pieces.get(&node.id.slot()));
                    let look = (!pieces.is_some_and(Vec::is_empty)).then(|| {
                        node.looks.choose(world, (node.id, pieces), &mut self.spare_look_bytes, losses, index)
                    });
                    node.looks.show(look.flatten(), frame);
                    let drawing = content.drawing.as_ref().filter(|_| look == Some(Some(0)));
                    if let Some((_, places)) =
                        drawing.filter(|it| it.has_shape_of(&node.looks.all[0].drawing)).and_then(|it| it.drape())
                        && node.drapes.last().is_none_or(|(_, last)| !Arc::ptr_eq(last, places))
                    {
                        node.drapes.push((frame, places.clone()));
                        self.bytes += size_of_val(&**places);
                    }
                }
                Part::Light => {
                    let (written, now) = (node.light.as_ref().map(|(light, _)| light), world.light(node.id));
                    if written != now.as_ref() {
                        losses.note_all(&changed_fields(part.name(), &written, &now), index);
                    }
                }
                Part::Lens if content.lens != node.lens => {
                    losses.note_all(&changed_fields(part.name(), &node.lens, &content.lens), index);
                }
                Part::Mirror if content.mirror != Some(true) => {}
                // The world that is recorded has its booleans done.
                Part::Combine => {}
                // A material is part of a look, as a morph is, and what clips do is baked.
                Part::Lens | Part::Morph | Part::Material | Part::Variant | Part::Animation | Part::ModelPoints => {}
                Part::Opacity | Part::Section => {}
                // What physics does is baked.
                Part::Body | Part::Joint => {}
                _ if content.part(part).is_some() => losses.note(&format!("`{}`", part.name()), index),
                _ => {}
            }
        }
    }

    fn record_of(&mut self, world: &World, id: NodeId, parent: Option<usize>) -> usize {
        let is_same = |&index: &usize| (self.nodes[index].id, self.nodes[index].parent) == (id, parent);
        if let Some(index) = self.latest.get(&id.slot()).copied().filter(is_same) {
            return index;
        }
        let (name, lens) = (world.label(id).to_string(), world.content(id).lens.clone());
        let (pose, transform, looks, light, bend, drapes) = Default::default();
        self.nodes.push(Recorded {
            id,
            pose,
            name,
            parent,
            transform,
            looks,
            opacity: None,
            light,
            lens,
            bend,
            drapes,
        });
        self.latest.insert(id.slot(), self.nodes.len() - 1);
        self.bytes += 2 * size_of::<Recorded>();
        self.nodes.len() - 1
    }

    fn add_bends(&mut self, world: &World, frame: u32, time: f64) {
        for rigged in world.rigged() {
            let record = |node: usize| {
                let id = Some(rigged.nodes[node]).filter(|&id| world.contains(id))?;
                self.latest.get(&id.slot()).copied()
            };
            for bent in &rigged.model.rig.bent {
                let Some(index) = record(bent.node) else { continue };
                let joints = || bent.skin.iter().flat_map(|&skin| &rigged.model.rig.skins[skin].joints);
                let bend = self.nodes[index].bend.get_or_insert_with(|| {
                    let joints: Option<_> = joints().map(|&(node, matrix)| Some((record(node)?, matrix))).collect();
                    let bending = bent.bending.clone();
                    Box::new(Bend { bending, joints: joints.unwrap_or_default(), weights: Keys::default() })
                });
                if !joints().map(|&(node, _)| record(node)).eq(bend.joints.iter().map(|&(joint, _)| Some(joint))) {
                    self.losses.note("the bending of a skin whose joints are removed or given new parents", index);
                }
                let weights = animation::morph_weights(rigged.model, rigged.animation, time, bent);
                self.bytes += bend.weights.add(frame, &weights, false);
            }
        }
    }
}

impl Recorded {
    /// Gives the number of bytes that it added.
    fn add_pose(
        &mut self,
        world: &World,
        frame: u32,
        [since, time]: [f64; 2],
        losses: &mut Losses,
        index: usize,
    ) -> usize {
        let pose = world.pose(self.id);
        if self.pose.replace(pose) == Some(pose) {
            return 0;
        }
        let turn = world.ring_turn(self.id).unwrap_or(DQuat::IDENTITY);
        let finite = |vector: DVec3| vector.as_vec3().clamp(glam::Vec3::MIN, glam::Vec3::MAX).to_array();
        let [translation, rotation, scale] = &mut self.transform;
        // Of a rotation's two quaternions, use the one nearer the last key, so that players turn the short way.
        let turned = (turn * quaternion(pose.rotation)).as_quat();
        let nearness: f32 = rotation.last().iter().zip(turned.to_array()).map(|(last, new)| last * new).sum();
        let (position, jumps) =
            (turn * pose.position, world.has_jumped(self.id) || world.jumps_by_keys(self.id, since, time));
        let error = position.distance(position.as_vec3().as_dvec3());
        let size = || {
            let drawing = world.content(self.id).drawing.as_ref();
            let extent =
                drawing.map_or(0.0, |drawing| (drawing.geometry().bounds.half_size() * drawing.size()).length());
            f64::from(extent) * pose.scale.abs().max_element()
        };
        if error > POSITION_TOLERANCE && error > POSITION_TOLERANCE * size() {
            losses.note("the last digits of a `position` this far out", index);
        }
        translation.add(frame, &finite(position), jumps)
            + rotation.add(frame, &if nearness < 0.0 { -turned } else { turned }.to_array(), jumps)
            + scale.add(frame, &finite(pose.scale), jumps)
    }
}
