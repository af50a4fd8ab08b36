//! Much text as instances of shared glyphs.
//!
//! A few texts are drawn quickest as a mesh each. Thousands would take a draw and some 100 KiB each.

use std::sync::Arc;

use foldhash::{HashMap, HashSet};
use glam::{Mat3A, Vec3A};
use indexmap::IndexMap;

use crate::format::{Alpha, Color, Material};
use crate::geometry::{Geometry, Lettering, Piece, Placement};
use crate::render::store::cache::Cache;
use crate::render::{Overlays, ViewMode};
use crate::source::hash;
use crate::world::{Batch, Frame, Matrix, Variation, View, affine};

/// With more glyphs than this in a frame's meshes, texts share them.
const MAX_UNSHARED_GLYPHS: usize = 2000;
/// A text with more copies than this takes less memory as one mesh.
const MAX_COPIES: usize = 16;

#[derive(Default)]
pub struct Texts {
    /// By `Piece::key`.
    pieces: Cache<u64, Arc<Geometry>>,
    split: Option<Split>,
}

/// A frame with its texts split into pieces, which have slots after those of the nodes.
struct Split {
    given: Frame,
    /// The camera's axes, if there are labels to face it.
    axes: Option<Mat3A>,
    result: Frame,
    /// For each added slot, that of its node.
    owners: Vec<u32>,
}

impl Texts {
    /// What to draw in place of a frame and its overlays, if anything.
    pub fn arrange(&mut self, frame: &Frame, view: &View, overlays: &Overlays) -> Option<(Frame, Overlays)> {
        let texts = || frame.batches.iter().filter_map(|batch| batch.geometry.lettering.as_deref());
        // Shared glyphs do not have the UVs of their place in the text.
        let is_split =
            overlays.mode != ViewMode::Uvs && texts().map(Lettering::glyph_count).sum::<usize>() > MAX_UNSHARED_GLYPHS;
        if !is_split {
            (self.split, self.pieces) = Default::default();
            return None;
        }
        let (split, mut overlays) = (self.split(frame, view.world_from_camera.matrix3), overlays.clone());
        if !overlays.outlined.is_empty() {
            let outlined = HashSet::from_iter(overlays.outlined.iter());
            let added = (frame.matrices.len() as u32..).zip(&split.owners);
            let added = added.filter(|(_, owner)| outlined.contains(owner)).map(|(slot, _)| slot);
            overlays.outlined = overlays.outlined.iter().copied().chain(added).collect();
        }
        let Frame { batches, matrices, variations, .. } = split.result.clone();
        Some((Frame { batches, matrices, variations, ..frame.clone() }, overlays))
    }

    fn split(&mut self, frame: &Frame, axes: Mat3A) -> &Split {
        self.split.take_if(|split| !draws_alike(&split.given, frame) || split.axes.is_some_and(|old| old != axes));
        self.split.get_or_insert_with(|| {
            let split = Split::new(frame, axes, &mut self.pieces);
            self.pieces.drop_idle();
            split
        })
    }
}

impl Split {
    fn new(frame: &Frame, axes: Mat3A, geometries: &mut Cache<u64, Arc<Geometry>>) -> Self {
        let mut result = Frame { batches: Vec::new(), ..frame.clone() };
        let mut materials = HashMap::default();
        // By piece and material: the batch, and its instances.
        let mut groups = IndexMap::<_, (Batch, Vec<(Piece, u32, Color)>), foldhash::fast::RandomState>::default();
        for batch in &frame.batches {
            let color = |slot: u32| frame.variations[slot as usize].color.unwrap_or_else(|| batch.material.color());
            // See-through text stays whole: it must be drawn in order, which would take a draw for each glyph.
            let text = batch.geometry.lettering.as_deref().filter(|text| {
                text.drawn == 1.0
                    && batch.slots.len() <= MAX_COPIES
                    && batch.slots.iter().all(|&slot| color(slot).alpha() * frame.fade(slot).opacity >= 1.0)
            });
            let shared = text.and_then(|_| {
                materials.entry(Arc::as_ptr(&batch.material)).or_insert_with(|| plain(&batch.material)).as_ref()
            });
            let Some((text, (family, material))) = text.zip(shared) else {
                result.batches.push(batch.clone());
                continue;
            };
            for &slot in batch.slots.iter() {
                for piece in text.pieces() {
                    let (_, instances) = groups.entry((piece.key(), *family)).or_insert_with(|| {
                        let geometry = geometries.get_or_make(piece.key(), |_| Arc::new(piece.geometry())).clone();
                        (Batch { geometry, material: material.clone(), ..batch.clone() }, Vec::new())
                    });
                    instances.push((piece, slot, color(slot)));
                }
            }
        }
        let (mut owners, mut has_labels) = (Vec::new(), false);
        for (batch, instances) in groups.into_values() {
            let (first, is_label) = (result.matrices.len() as u32, batch.geometry.placement == Placement::Label);
            let matrix = |(piece, slot, _): &(Piece, u32, Color)| {
                moved_to(piece, frame.matrices[*slot as usize], is_label.then_some(axes))
            };
            result.matrices.extend(instances.iter().map(matrix));
            let variations =
                instances.iter().map(|(piece, _, color)| Variation { size: piece.size(), color: Some(*color) });
            result.variations.extend(variations);
            owners.extend(instances.iter().map(|(_, slot, _)| slot));
            result.batches.push(Batch { slots: (first..result.matrices.len() as u32).collect(), ..batch });
            has_labels |= is_label;
        }
        Self { given: frame.clone(), axes: has_labels.then_some(axes), result, owners }
    }
}

/// A text's matrix with its origin at a piece. A label lies along the camera's axes, at its node's scale.
fn moved_to(piece: &Piece, mut rows: Matrix, camera_axes: Option<Mat3A>) -> Matrix {
    let (own_axes, offset) = (affine(&rows).matrix3, Vec3A::from(piece.offset().extend(0.0)));
    let shift = match camera_axes {
        Some(axes) => axes * (offset * Vec3A::new(own_axes.x_axis.length(), own_axes.y_axis.length(), 0.0)),
        None => own_axes * offset,
    };
    rows.iter_mut().zip(shift.to_array()).for_each(|(row, shift)| row[3] += shift);
    rows
}

/// A white copy of a material, and its hash, unless the material's look depends on a glyph's place in the text.
fn plain(material: &Material) -> Option<(u64, Arc<Material>)> {
    let mut white = material.clone();
    *white.color_mut() = Color::WHITE;
    let is_plain = !matches!(white, Material::Shader(_))
        && !matches!(white.alpha(), Alpha::Blend | Alpha::Add)
        && white.textures_mut().is_empty();
    is_plain.then(|| (hash(&white), Arc::new(white)))
}

fn draws_alike(one: &Frame, other: &Frame) -> bool {
    let identity = |batch: &Batch| {
        let poses = batch.skin.as_ref().map(|skin| skin.poses.as_ptr());
        (batch.geometry.id, Arc::as_ptr(&batch.material), batch.slots.as_ptr(), poses)
    };
    one.matrices.is_same(&other.matrices)
        && (one.fades.is_same(&other.fades) || one.fades.is_empty() && other.fades.is_empty())
        && one.variations.is_same(&other.variations)
        && one.batches.iter().map(identity).eq(other.batches.iter().map(identity))
}
