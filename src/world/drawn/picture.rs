//! The world as a picture: the `Frame` to draw, and its extent.

use std::sync::{Arc, MutexGuard, PoisonError};

use glam::{DVec3, Vec3A};

use super::appearance::UNLIT_MATERIAL;
use crate::format::Sky;
use crate::world::placement::origin::WorldBounds;
use crate::world::{
    Batch, CHUNK, ChunkedVec, Derived, Frame, Library, Matrix, NodeId, Pieces, PlacedLight, Variation, World, affine,
};

const IDENTITY: Matrix = [[1.0, 0.0, 0.0, 0.0], [0.0, 1.0, 0.0, 0.0], [0.0, 0.0, 1.0, 0.0]];

/// Outlines have colours of their own, and so slots of their own, after those of the nodes.
fn add_outlines(frame: &mut Frame) {
    for index in 0..frame.batches.len() {
        let Some((geometry, color)) = frame.batches[index].geometry.outline.clone() else { continue };
        let (filled, first) = (frame.batches[index].clone(), frame.matrices.len() as u32);
        for slot in filled.slots.iter().map(|&slot| slot as usize) {
            let (matrix, variation) = (frame.matrices[slot], frame.variations[slot]);
            frame.add_slot(matrix, Variation { color: Some(color), ..variation }, frame.fade(slot as u32));
        }
        let slots = (first..frame.matrices.len() as u32).collect();
        frame.batches.push(Batch { geometry, material: UNLIT_MATERIAL.clone(), slots, mirror: None, ..filled });
    }
}

impl World {
    pub(in crate::world) fn derived(&self) -> MutexGuard<'_, Derived> {
        self.derived.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Every node's world matrix by slot, in the precision that is drawn.
    pub fn matrices(&self) -> ChunkedVec<Matrix> {
        let matrices = &mut self.derived().matrices;
        matrices.update(self);
        matrices.world_from_node.clone()
    }

    /// The nodes as they stand, before skins bend them and without trails.
    fn rigid_frame(&self, origin: DVec3) -> Frame {
        let Derived { matrices, recentred, batches, .. } = &mut *self.derived();
        matrices.update(self);
        batches.update(self);
        let matrices = recentred.update(self, &matrices.world_from_node, origin);
        let lights = batches.lights.iter().filter_map(|&slot| {
            let matrix = affine(&matrices[slot as usize]);
            let direction = (-matrix.z_axis).normalize_or(Vec3A::NEG_Z).into();
            let mut light = self.light(self.tree.id(slot))?;
            if let Some(fade) = batches.fades.by_slot.get(slot as usize).filter(|fade| fade.opacity < 1.0) {
                Arc::make_mut(&mut light).intensity_mut().0 *= f64::from(fade.opacity);
            }
            Some(PlacedLight { light, position: matrix.translation.into(), direction })
        });
        let has_sun_in_sky = matches!(self.settings.sky, Some(Sky::Daylight(_)));
        Frame {
            settings: self.settings.clone(),
            lights: lights.collect(),
            default_lighting: !batches.has_lights && (has_sun_in_sky || !self.settings.sky_gives_light()),
            batches: batches.list(self),
            variations: batches.variations.clone(),
            fades: batches.fades.by_slot.clone(),
            matrices,
            ..Frame::default()
        }
    }

    fn bent_frame(&self, time: f64, origin: DVec3) -> Frame {
        let mut frame = self.rigid_frame(origin);
        self.bend(&mut frame, time, &mut self.derived().morphs);
        for batch in frame.batches.iter().filter(|batch| batch.geometry.origin != DVec3::ZERO) {
            for &slot in batch.slots.iter() {
                frame.matrices.set(slot as usize, self.exact_mesh_matrix(self.tree.id(slot), &batch.geometry, origin));
            }
        }
        frame
    }

    /// `time` is the moment that this world stands for.
    pub fn frame(&self, time: f64, library: &Arc<Library>) -> Frame {
        let buffers = self.buffer_moment(time);
        if let Some(combined) = self.combined() {
            return Frame { buffers, ..combined.frame(time, library) };
        }
        let view = self.view();
        let audio = library.audio.as_ref().map(|audio| audio.at(time));
        let mut frame =
            Frame { time, view, library: library.clone(), audio, buffers, ..self.bent_frame(time, view.origin) };
        self.add_overlay(&mut frame);
        self.apply_sections(&mut frame);
        self.find_mirrors(&mut frame);
        add_outlines(&mut frame);
        let mut trails = self.trail_lines(&frame).into_iter().peekable();
        while let Some(&(fade, _)) = trails.peek() {
            // Trails are in world space, so those that are faded alike share one more slot that does not move them.
            let slots: Arc<[u32]> = [frame.add_slot(IDENTITY, Variation::default(), fade)].into();
            let batch = |geometry| Batch {
                geometry: Arc::new(geometry),
                material: UNLIT_MATERIAL.clone(),
                slots: slots.clone(),
                skin: None,
                mirror: None,
            };
            let alike = std::iter::from_fn(|| trails.next_if(|(own, _)| *own == fade));
            frame.batches.extend(alike.map(|(_, geometry)| batch(geometry)));
        }
        frame
    }

    /// What sections leave of the nodes that they cut.
    pub fn pieces(&self) -> Pieces {
        self.pieces_in(&self.bent_frame(self.tick_time(), DVec3::ZERO))
    }

    /// Whether nothing that is drawn has been changed since one was cloned from the other.
    pub fn looks_like(&self, other: &Self) -> bool {
        self.is_same_but_for_poses(other)
            && self.has_buffers_of(other)
            && self.channels.iter().zip(&other.channels).all(|(own, theirs)| own.is_same(theirs))
            && !self.has_clips_or_moving_trails()
            && !other.has_clips_or_moving_trails()
    }

    /// The nodes that may have moved since `earlier`, or `None` if anything else that is drawn has changed.
    pub fn moved_since(&self, earlier: &Self) -> Option<impl Iterator<Item = NodeId>> {
        let has_moved = move |&chunk: &usize| {
            self.channels.iter().zip(&earlier.channels).any(|(own, theirs)| !own.is_same_chunk(theirs, chunk))
        };
        let chunks = (0..self.visible.chunk_count()).filter(has_moved);
        let slots =
            chunks.flat_map(|chunk| (chunk * CHUNK..).take(self.visible.chunk(chunk).len()).map(|slot| slot as u32));
        let nodes = slots.filter(|&slot| self.tree.is_alive(slot)).map(|slot| self.tree.id(slot));
        self.is_same_but_for_poses(earlier).then_some(nodes)
    }

    fn is_same_but_for_poses(&self, other: &Self) -> bool {
        self.tree.stamp == other.tree.stamp
            && Arc::ptr_eq(&self.catalog, &other.catalog)
            && self.column_pairs(other).skip(self.channels.len()).all(|pair| pair.is_same())
            && Arc::ptr_eq(&self.materials, &other.materials)
            && Arc::ptr_eq(&self.settings, &other.settings)
            && self.camera() == other.camera()
    }

    pub(crate) fn tick_time(&self) -> f64 {
        self.tick.unwrap_or(0) as f64 / crate::world::TICKS_PER_SECOND
    }

    /// The box around what a node and its descendants show, or around all that is shown.
    pub fn bounds(&self, top: Option<NodeId>) -> WorldBounds {
        if let Some(combined) = self.combined() {
            return combined.bounds(top);
        }
        WorldBounds::of(|origin| match top {
            Some(top) if self.in_overlay(top) => {
                let from_origin = glam::Affine3A::from_translation(-origin.as_vec3());
                self.overlay_bounds(top, self.aspect() as f32).transformed(&from_origin)
            }
            Some(top) => self.bounds_of(top, origin),
            None => self.bent_frame(self.tick_time(), origin).bounds(|_| true),
        })
    }
}
