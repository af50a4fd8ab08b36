//! The models in the world that have clips, skins or morph targets.

use std::sync::{Arc, LazyLock};

use rayon::prelude::*;

use super::{Column, Matrix, NodeId, TICKS_PER_SECOND, Transform, World, affine};
use crate::animation;
use crate::asset::Model;
use crate::format::Animation;
use crate::geometry::Geometry;
use crate::plan::euler_degrees;

/// One copy of such a model.
#[derive(Clone, Copy)]
pub struct Rigged<'a> {
    pub model: &'a Model,
    pub animation: &'a Animation,
    /// One for each of the model's nodes. A script may have removed some.
    pub nodes: &'a [NodeId],
}

impl World {
    pub fn rigged(&self) -> impl Iterator<Item = Rigged<'_>> {
        self.rigs.keys().filter_map(|&slot| self.rigged_at(slot))
    }

    fn rigged_at(&self, slot: u32) -> Option<Rigged<'_>> {
        static FIRST_CLIP: LazyLock<Animation> = LazyLock::new(Animation::default);
        let content = &self.contents[slot as usize];
        let animation = content.animation.as_deref().unwrap_or(&FIRST_CLIP);
        Some(Rigged { model: content.model.as_ref()?, animation, nodes: self.rigs.get(&slot)? })
    }

    pub(super) fn play_clips(&mut self) {
        self.rigs.clone().keys().for_each(|&slot| self.play_clip(slot));
    }

    /// Poses the model that a slot places, as its clips have it in this tick.
    pub(super) fn play_clip(&mut self, slot: u32) {
        let Some((rigged, tick)) = self.rigged_at(slot).zip(self.tick) else { return };
        let poses = animation::sample(rigged.model, rigged.animation, tick as f64 / TICKS_PER_SECOND);
        let nodes = self.rigs[&slot].clone();
        for pose in poses {
            let node = Some(nodes[pose.node]).filter(|&node| self.contains(node));
            let values = [pose.position, pose.rotation.map(euler_degrees), pose.scale];
            for (transform, value) in Transform::ALL.into_iter().zip(values) {
                let Some((node, value)) = node.zip(value) else { continue };
                for (channel, number) in transform.channels().into_iter().zip(value.to_array()) {
                    self.channels[channel.index()].set(node.index(), number);
                }
            }
        }
    }

    /// The slots that skins and morph targets bend, each with its geometry at `time`.
    pub(super) fn deformed(&self, time: f64, matrices: &Column<Matrix>) -> Vec<(u32, Geometry)> {
        let deform = |(&slot, _): (&u32, &Arc<[NodeId]>)| {
            let Rigged { model, animation, nodes } =
                self.rigged_at(slot).filter(|_| self.is_shown(self.tree.id(slot)))?;
            let bent = animation::deform(model, animation, time, &|index| affine(&matrices[nodes[index].index()]));
            let living = bent.into_iter().filter(|(index, _)| self.contains(nodes[*index]));
            Some(living.map(|(index, geometry)| (nodes[index].slot(), geometry)).collect::<Vec<_>>())
        };
        // Starting the thread pool costs more than one model does.
        if self.rigs.len() > 4 {
            self.rigs.par_iter().filter_map(deform).flatten().collect()
        } else {
            self.rigs.iter().filter_map(deform).flatten().collect()
        }
    }
}
