//! What a ray hits, and the box around a node, at a cost that follows what has moved and not the size of the scene.

use std::sync::Arc;

use foldhash::HashMap;
use glam::{Affine3A, DVec3, Vec3};

use super::bending::Morphs;
use super::extents::Extents;
use super::frame::sized;
use crate::geometry::{Bounds, Geometry, Placement, Ray};
use crate::plan::Content;
use crate::world::placement::origin::{Recentred, origin_near};
use crate::world::storage::effort;
use crate::world::{CHUNK, ChunkedVec, Derived, Frame, Matrix, NodeId, Pieces, World, affine};

/// The steps charged for checking whether a chunk has changed, and for working out a changed chunk's matrices.
const STEPS_PER_CHUNK: [usize; 2] = [12, 3 * CHUNK];
const STEPS_PER_BOX: usize = 12;
const STEPS_PER_MESH: usize = 150;
const STEPS_PER_BENT_PART: usize = 200;

/// The boxes of the solid shapes, less those that are hidden by their own switch.
#[derive(Debug, Default)]
pub(crate) struct Solids {
    /// Matrices measured from the world's origin, precise even for a nearby child of a distant parent.
    recentred: Recentred,
    extents: Extents,
    seen: Seen,
    /// The cached bent meshes, with the tick and the state that they were made for.
    bent: Option<(Option<u64>, Seen, Arc<Bent>)>,
    /// Whether any node has been seen with a section.
    has_met_section: bool,
    /// What sections have left, with the tick, the tree's stamp and the state that it was found for.
    pieces: Option<(TickAndStamp, Seen, Arc<Pieces>)>,
}

type TickAndStamp = (Option<u64>, u64);

/// All that decides what is drawn where.
#[derive(Debug, Default)]
struct Seen {
    matrices: ChunkedVec<Matrix>,
    generations: ChunkedVec<u32>,
    visible: ChunkedVec<bool>,
    contents: ChunkedVec<Arc<Content>>,
}

/// The parts of models that skins and morph targets bend.
#[derive(Debug)]
struct Bent {
    /// A frame with one batch for each bent mesh.
    frame: Frame,
    /// For each slot, its index in the frame's batches.
    batches: HashMap<u32, usize>,
}

impl Solids {
    fn update(&mut self, now: Seen) {
        if now.is_same(&self.seen) {
            return;
        }
        if now.matrices.len() < self.seen.matrices.len() {
            (self.extents, self.seen) = Default::default();
        }
        let old = &self.seen;
        effort::add(STEPS_PER_CHUNK[0] * now.matrices.chunk_count());
        for chunk in 0..now.matrices.chunk_count() {
            let has_same_nodes = now.generations.is_same_chunk(&old.generations, chunk)
                && now.visible.is_same_chunk(&old.visible, chunk)
                && now.contents.is_same_chunk(&old.contents, chunk);
            if has_same_nodes && now.matrices.is_same_chunk(&old.matrices, chunk) {
                continue;
            }
            effort::add(STEPS_PER_CHUNK[1]);
            for (slot, matrix) in (chunk * CHUNK..).zip(now.matrices.chunk(chunk)) {
                let is_same_node = || {
                    now.generations[slot] == old.generations[slot]
                        && now.visible[slot] == old.visible[slot]
                        && Arc::ptr_eq(&now.contents[slot], &old.contents[slot])
                };
                if old.matrices.get(slot) != Some(matrix) || !(has_same_nodes || is_same_node()) {
                    effort::add(STEPS_PER_BOX);
                    self.has_met_section |= now.contents[slot].section.is_some();
                    self.extents.set(slot as u32, now.extent(slot).unwrap_or(Bounds::EMPTY));
                }
            }
        }
        self.seen = now;
    }

    fn bent(&mut self, world: &World, matrices: &ChunkedVec<Matrix>, morphs: &mut Morphs) -> Option<Arc<Bent>> {
        if world.rigs.is_empty() {
            return None;
        }
        let now = Seen::of(world, matrices);
        if !self.bent.as_ref().is_some_and(|(tick, seen, _)| *tick == world.tick && seen.is_same(&now)) {
            let frame = world.bent_parts(matrices, world.tick_time(), morphs);
            effort::add(world.rigs.len() + STEPS_PER_BENT_PART * frame.batches.len());
            let batches = frame.batches.iter().map(|batch| batch.slots[0]).zip(0..).collect();
            self.bent = Some((world.tick, now, Arc::new(Bent { frame, batches })));
        }
        self.bent.as_ref().map(|(.., bent)| bent.clone())
    }
}

impl Seen {
    fn of(world: &World, matrices: &ChunkedVec<Matrix>) -> Self {
        Self {
            matrices: matrices.clone(),
            generations: world.tree.generations.clone(),
            visible: world.visible.clone(),
            contents: world.contents.clone(),
        }
    }

    fn is_same(&self, other: &Self) -> bool {
        self.matrices.is_same(&other.matrices)
            && self.generations.is_same(&other.generations)
            && self.visible.is_same(&other.visible)
            && self.contents.is_same(&other.contents)
    }

    /// A slot's box, with a margin: rays hit the mesh in its local space, where rounding differs.
    fn extent(&self, slot: usize) -> Option<Bounds> {
        let is_there = self.generations[slot].is_multiple_of(2) && self.visible[slot];
        let drawing = self.contents[slot].drawing.as_ref().filter(|drawing| is_there && drawing.is_solid())?;
        let (geometry, matrix) = (drawing.geometry(), affine(&sized(&self.matrices[slot], drawing.size())));
        let bounds = geometry.bounds.transformed(&(matrix * Affine3A::from_translation(geometry.origin.as_vec3())));
        let farthest = bounds.center().abs().max(matrix.translation.abs().into()).max_element();
        let margin = 1e-4 * bounds.half_size().max_element() + 1e-6 * farthest;
        margin.is_finite().then_some(Bounds { min: bounds.min - margin, max: bounds.max + margin })
    }
}

impl World {
    /// What a node draws if nothing bends it, and the matrix to draw it with, measured from `origin`.
    fn rigid_instance(
        &self,
        node: NodeId,
        matrices: &ChunkedVec<Matrix>,
        origin: DVec3,
    ) -> Option<(Arc<Geometry>, Affine3A)> {
        let (geometry, size) = self.drawn_as(node)?;
        let is_near = origin == DVec3::ZERO && geometry.origin == DVec3::ZERO;
        let matrix = if is_near { matrices[node.index()] } else { self.exact_mesh_matrix(node, &geometry, origin) };
        Some((geometry, affine(&sized(&matrix, size))))
    }

    /// The box around what a node and its descendants show, less any captions, and any call-outs below it.
    pub(super) fn bounds_of(&self, top: NodeId, origin: DVec3) -> Bounds {
        let Derived { matrices, morphs, solids, .. } = &mut *self.derived();
        effort::add(STEPS_PER_CHUNK[1] * matrices.update(self));
        let matrices = &solids.recentred.update(self, &matrices.world_from_node, DVec3::ZERO);
        let bent = solids.bent(self, matrices, morphs);
        let from_origin = Affine3A::from_translation(-origin.as_vec3());
        let bounds = |node: NodeId| {
            effort::add(2 * STEPS_PER_BOX);
            if let Some((frame, batch)) = bent.as_ref().and_then(|it| Some((&it.frame, *it.batches.get(&node.slot())?)))
            {
                return Some(frame.instance_bounds(&frame.batches[batch], 0).transformed(&from_origin));
            }
            let (geometry, world_from_mesh) =
                self.is_shown(node).then(|| self.rigid_instance(node, matrices, origin))??;
            let is_caption = matches!(geometry.placement, Placement::Caption { .. });
            let is_apart = is_caption || (geometry.call_out.is_some() && node != top);
            (!is_apart).then(|| geometry.bounds_in_scene().transformed(&world_from_mesh))
        };
        self.subtree(top).filter_map(bounds).fold(Bounds::EMPTY, Bounds::union)
    }

    /// The shown solid that a world ray hits first, and how far along `direction` it does.
    pub fn pick(&self, start: DVec3, direction: Vec3) -> Option<(NodeId, f32)> {
        self.cast(start, direction, true).first().copied()
    }

    /// Every shown solid that a world ray hits, nearest first.
    pub fn hits(&self, start: DVec3, direction: Vec3) -> Vec<(NodeId, f32)> {
        self.cast(start, direction, false)
    }

    /// Brings the boxes up to date, and gives what sections have left of the nodes that they cut.
    fn prepare_for_rays(&self) -> Option<Arc<Pieces>> {
        let moment = (self.tick, self.tree.stamp);
        let now = {
            let Derived { matrices, solids, .. } = &mut *self.derived();
            matrices.update(self);
            let matrices = &solids.recentred.update(self, &matrices.world_from_node, DVec3::ZERO);
            solids.update(Seen::of(self, matrices));
            let now = solids.has_met_section.then(|| Seen::of(self, matrices))?;
            if let Some((.., pieces)) = solids.pieces.as_ref().filter(|old| old.0 == moment && old.1.is_same(&now)) {
                return Some(pieces.clone());
            }
            now
        };
        let pieces = Arc::new(self.pieces());
        self.derived().solids.pieces = Some((moment, now, pieces.clone()));
        Some(pieces)
    }

    /// Of hits at one distance, the one that is drawn first comes first.
    fn cast(&self, start: DVec3, direction: Vec3, stops_at_first: bool) -> Vec<(NodeId, f32)> {
        if let Some(combined) = self.combined() {
            return self.as_own_hits(&combined, combined.cast(start, direction, stops_at_first));
        }
        // Boxes are tried roughly, and meshes from an origin near the ray's start.
        let (ray, origin) = (Ray { origin: start.as_vec3(), direction }, origin_near(start));
        let pieces = self.prepare_for_rays();
        let Derived { matrices, batches, morphs, solids, .. } = &mut *self.derived();
        matrices.update(self);
        let matrices = &solids.recentred.update(self, &matrices.world_from_node, DVec3::ZERO);
        solids.update(Seen::of(self, matrices));
        let bent = solids.bent(self, matrices, morphs);

        let (mut hits, mut reach) = (Vec::new(), f32::INFINITY);
        let mut try_mesh = |slot: u32, (geometry, world_from_mesh): (Arc<Geometry>, Affine3A), reach: &mut f32| {
            effort::add(STEPS_PER_MESH);
            let hit = |geometry: &Geometry, world_from_mesh: Affine3A| {
                let mesh_from_world = world_from_mesh.inverse();
                geometry.hit(
                    mesh_from_world.transform_point3((start - origin).as_vec3()),
                    mesh_from_world.transform_vector3(ray.direction),
                )
            };
            let hit = match pieces.as_ref().and_then(|pieces| pieces.get(&slot)) {
                None => hit(&geometry, world_from_mesh),
                // A skin's pieces are in its node's space, as any others are.
                Some(pieces) => self.rigid_instance(self.tree.id(slot), matrices, origin).and_then(|(_, matrix)| {
                    pieces.iter().filter_map(|piece| hit(&piece.geometry, matrix)).min_by(f32::total_cmp)
                }),
            };
            if let Some(distance) = hit.filter(|distance| distance.is_finite()) {
                hits.push((self.tree.id(slot), distance));
                *reach = if stops_at_first { reach.min(Ray::just_past(distance)) } else { *reach };
            }
        };
        solids.extents.along(ray, &mut reach, |slot, reach| {
            let node = self.tree.id(slot);
            effort::add(STEPS_PER_BOX);
            if self.is_shown(node)
                && !self.in_overlay(node)
                && bent.as_ref().is_none_or(|bent| !bent.batches.contains_key(&slot))
            {
                self.rigid_instance(node, matrices, origin)
                    .into_iter()
                    .for_each(|instance| try_mesh(slot, instance, reach));
            }
        });
        for (frame, batch) in bent.iter().flat_map(|it| it.frame.batches.iter().map(|batch| (&it.frame, batch))) {
            effort::add(4);
            let is_near = ray.entry(frame.instance_bounds(batch, 0)).is_some_and(|entry| entry <= reach);
            if is_near && batch.geometry.placement == Placement::Solid {
                effort::add(batch.skin.as_ref().map_or(0, |_| 4 * batch.geometry.triangle_count()));
                let (geometry, matrix) = frame.posed(batch, 0);
                try_mesh(
                    batch.slots[0],
                    (geometry, Affine3A::from_translation(-origin.as_vec3()) * matrix),
                    &mut reach,
                );
            }
        }

        hits.retain(|hit| hit.1 <= reach);
        hits.sort_by(|a, b| a.1.total_cmp(&b.1).then(a.0.cmp(&b.0)));
        for tied in hits.chunk_by_mut(|a, b| a.1 == b.1) {
            if !tied.iter().all(|hit| self.are_drawn_together(hit.0, tied[0].0)) {
                batches.update(self);
                tied.sort_by_key(|hit| batches.place_of(hit.0));
            }
        }
        hits
    }
}
