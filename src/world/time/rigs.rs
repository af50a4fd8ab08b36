//! The models in the world that have clips, skins, morph targets or variants.

use std::sync::LazyLock;

use glam::DVec3;
use rayon::prelude::*;

use crate::animation;
use crate::asset::Model;
use crate::format::Animation;
use crate::plan::{Content, euler_degrees};
use crate::world::{NodeId, TICKS_PER_SECOND, Transform, World};

/// With fewer models than this, threads cost more than they save.
const PARALLEL_MODELS: usize = 64;

/// A node, and its position, rotation and scale where a clip sets them.
type Posed = (NodeId, [Option<DVec3>; 3]);

/// One placed copy of a model that has clips, skins or morph targets.
#[derive(Clone, Copy)]
pub struct Rigged<'a> {
    pub model: &'a Model,
    pub animation: &'a Animation,
    /// One for each of the model's nodes. A script may have removed some.
    pub nodes: &'a [NodeId],
}

impl<'a> Rigged<'a> {
    pub(super) fn of(content: &'a Content, nodes: &'a [NodeId]) -> Option<Self> {
        static FIRST_CLIP: LazyLock<Animation> = LazyLock::new(Animation::default);
        Some(Self {
            model: content.model.as_ref()?,
            animation: content.animation.as_deref().unwrap_or(&FIRST_CLIP),
            nodes,
        })
    }
}

impl World {
    pub fn rigged(&self) -> impl Iterator<Item = Rigged<'_>> {
        self.rigs.keys().filter_map(|&slot| self.rigged_at(slot))
    }

    fn rigged_at(&self, slot: u32) -> Option<Rigged<'_>> {
        Rigged::of(&self.contents[slot as usize], self.rigs.get(&slot)?)
    }

    pub(crate) fn play_clips(&mut self) {
        let slots = Vec::from_iter(self.rigs.keys().copied());
        let poses: Vec<_> = if slots.len() < PARALLEL_MODELS {
            slots.iter().map(|&slot| self.sample(slot)).collect()
        } else {
            slots.par_iter().map(|&slot| self.sample(slot)).collect()
        };
        poses.into_iter().for_each(|poses| self.take_poses(poses));
        slots.into_iter().for_each(|slot| self.update_looks(slot));
    }

    /// Poses the model that a slot places, as its clips have it in this tick.
    pub(crate) fn play_clip(&mut self, slot: u32) {
        self.take_poses(self.sample(slot));
        self.update_looks(slot);
    }

    /// Puts a model's parts back as the files have them if no clip plays. Keys that stop a clip would otherwise leave the
    /// pose of whichever tick ran last, which differs after a seek.
    pub(crate) fn rest_unless_clip_plays(&mut self, slot: u32) {
        let Some(rigged) = self.rigged_at(slot).filter(|it| it.animation.clip.as_deref() == Some("")) else { return };
        let moved = rigged.model.rig.moved.iter().map(|&(node, _)| rigged.nodes[node]);
        for node in Vec::from_iter(moved.filter(|&node| self.contains(node))) {
            self.put_pose(node.index(), self.identities[node.index()].first_pose());
        }
        self.play_clip(slot);
    }

    /// Whether a clip of the model that `placer` places sets the position, rotation or scale of one of its parts.
    pub fn is_set_by_clip(&self, placer: NodeId, part: NodeId, transform: Transform) -> bool {
        let mut poses = self.sample(placer.slot()).into_iter().filter(|(node, _)| *node == part);
        poses.any(|(_, values)| {
            Transform::ALL.into_iter().zip(values).any(|(own, set)| own == transform && set.is_some())
        })
    }

    fn sample(&self, slot: u32) -> Vec<Posed> {
        let Some((Rigged { model, animation, nodes }, tick)) = self.rigged_at(slot).zip(self.tick) else {
            return Vec::new();
        };
        let poses = animation::sample(model, animation, tick as f64 / TICKS_PER_SECOND).into_iter();
        poses.map(|pose| (nodes[pose.node], [pose.position, pose.rotation.map(euler_degrees), pose.scale])).collect()
    }

    fn take_poses(&mut self, poses: Vec<Posed>) {
        for (node, values) in poses {
            for (transform, value) in Transform::ALL.into_iter().zip(values) {
                let Some(value) = value.filter(|_| self.contains(node)) else { continue };
                for (channel, number) in transform.channels().into_iter().zip(value.to_array()) {
                    self.channels[channel.index()].set(node.index(), number);
                }
            }
        }
    }
}
