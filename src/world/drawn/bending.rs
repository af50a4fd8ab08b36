//! Skins and morph targets in a frame. Morphed meshes are built here; skins only get their joints' matrices.

use std::sync::Arc;

use foldhash::HashMap;
use indexmap::IndexMap;

use crate::animation;
use crate::asset::Bending;
use crate::geometry::Geometry;
use crate::world::{Batch, ChunkedVec, Frame, Matrix, Rigged, Skin, SkinPose, Variation, World, affine};

/// The morphed meshes of the last frame, so that copies and frames with the same weights share one.
#[derive(Debug, Default)]
pub(crate) struct Morphs {
    /// By the id of the plain geometry and the bits of the weights.
    used: HashMap<(u64, Vec<u32>), Shaped>,
    earlier: HashMap<(u64, Vec<u32>), Shaped>,
}

/// A geometry, and the farthest that morph targets have moved any of its vertices along an axis.
type Shaped = (Arc<Geometry>, f32);

impl Morphs {
    fn shape(&mut self, plain: &Arc<Geometry>, bending: &Bending, weights: &[f32]) -> Shaped {
        if weights.iter().all(|&weight| weight == 0.0) {
            return (plain.clone(), 0.0);
        }
        let build = || {
            let mesh = animation::morphed(plain.mesh(0), bending, weights);
            let moves = mesh.positions.iter().zip(&plain.mesh(0).positions);
            let slack = moves.map(|(&to, &from)| (to - from).abs().max_element()).fold(0.0, f32::max);
            (Arc::new(Geometry::from_mesh(mesh)), slack)
        };
        let key = (plain.id, weights.iter().map(|weight| weight.to_bits()).collect());
        self.used.entry(key).or_insert_with_key(|key| self.earlier.remove(key).unwrap_or_else(build)).clone()
    }
}

/// How one slot is drawn in place of the plain geometry.
struct Bent<'a> {
    plain: u64,
    geometry: Arc<Geometry>,
    skin: Option<(&'a Arc<Bending>, SkinPose)>,
}

impl World {
    /// Splits the frame's batches by how their instances are bent at `time`.
    pub(super) fn bend(&self, frame: &mut Frame, time: f64, morphs: &mut Morphs) {
        let mut bent = HashMap::default();
        self.rigged().for_each(|rigged| self.bend_model(rigged, frame, time, morphs, &mut bent));
        morphs.earlier = std::mem::take(&mut morphs.used);
        let plain: foldhash::HashSet<_> = bent.values().map(|bent| bent.plain).collect();
        if !plain.is_empty() {
            let batches = std::mem::take(&mut frame.batches).into_iter();
            let parts =
                |batch: Batch| if plain.contains(&batch.geometry.id) { split(&batch, &bent) } else { vec![batch] };
            frame.batches = batches.flat_map(parts).collect();
        }
    }

    /// A frame of only the parts that are bent at `time`, with a batch for each.
    pub(super) fn bent_parts(&self, matrices: &ChunkedVec<Matrix>, time: f64, morphs: &mut Morphs) -> Frame {
        let variations = ChunkedVec::filled(Variation::default(), matrices.len());
        let (mut frame, mut bent) =
            (Frame { matrices: matrices.clone(), variations, ..Frame::default() }, HashMap::default());
        self.rigged().for_each(|rigged| self.bend_model(rigged, &mut frame, time, morphs, &mut bent));
        bent.retain(|&slot, _| !self.in_overlay(self.tree.id(slot)));
        morphs.earlier = std::mem::take(&mut morphs.used);
        for &slot in bent.keys() {
            let node = self.tree.id(slot);
            if let Some((geometry, _)) = self.drawn_as(node).filter(|drawn| drawn.0.id == bent[&slot].plain) {
                let plain = Batch {
                    geometry,
                    material: self.material(node).clone(),
                    slots: [slot].into(),
                    skin: None,
                    mirror: None,
                };
                frame.batches.extend(split(&plain, &bent));
            }
        }
        frame.batches.sort_by_key(|batch| batch.slots[0]);
        frame
    }

    fn bend_model<'a>(
        &self,
        Rigged { model, animation, nodes }: Rigged<'a>,
        frame: &mut Frame,
        time: f64,
        morphs: &mut Morphs,
        bent: &mut HashMap<u32, Bent<'a>>,
    ) {
        let (joints, mut first_joints) = (Arc::make_mut(&mut frame.joints), vec![None; model.rig.skins.len()]);
        for part in &model.rig.bent {
            let node = Some(nodes[part.node]).filter(|&node| self.contains(node) && self.is_shown(node));
            let Some((node, primitive)) = node.zip(model.nodes[part.node].primitive.as_ref()) else { continue };
            let weights = animation::morph_weights(model, animation, time, part);
            let (geometry, slack) = morphs.shape(&primitive.geometry, &part.bending, &weights);
            let skin = part.skin.map(|skin| {
                let first = *first_joints[skin].get_or_insert_with(|| {
                    let own = &model.rig.skins[skin].joints;
                    joints
                        .extend(own.iter().map(|&(joint, bind)| affine(&frame.matrices[nodes[joint].index()]) * bind));
                    joints.len() - own.len()
                });
                let bounds = animation::skinned_bounds(&part.bending, &joints[first..], slack);
                (&part.bending, SkinPose { first_joint: first as u32, bounds })
            });
            bent.insert(node.slot(), Bent { plain: primitive.geometry.id, geometry, skin });
        }
    }
}

fn split(batch: &Batch, bent: &HashMap<u32, Bent>) -> Vec<Batch> {
    let mut parts = IndexMap::<_, (_, _, Vec<u32>, Vec<SkinPose>), foldhash::fast::RandomState>::default();
    for &slot in batch.slots.iter() {
        // A script may have given the node another shape.
        let own = bent.get(&slot).filter(|bent| bent.plain == batch.geometry.id);
        let (geometry, skin) = own.map_or((&batch.geometry, None), |bent| (&bent.geometry, bent.skin));
        let part = parts.entry((geometry.id, skin.is_some()));
        let (.., slots, poses) = part.or_insert_with(|| (geometry, skin.map(|skin| skin.0), Vec::new(), Vec::new()));
        slots.push(slot);
        poses.extend(skin.map(|skin| skin.1));
    }
    let parts = parts.into_values().map(|(geometry, bending, slots, poses)| Batch {
        mirror: None,
        geometry: geometry.clone(),
        material: batch.material.clone(),
        slots: if slots.len() == batch.slots.len() { batch.slots.clone() } else { slots.into() },
        skin: bending.map(|bending| Skin { bending: bending.clone(), poses: poses.into() }),
    });
    parts.collect()
}
