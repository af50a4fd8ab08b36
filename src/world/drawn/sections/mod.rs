//! What sections leave of the shapes below them. The meshes themselves are cut, so all that reads a frame agrees.

mod cutting;
mod overlaps;

use std::sync::Arc;

use foldhash::{HashMap, HashSet};
use glam::{DVec3, DVec4, Vec3};
use indexmap::IndexMap;

use crate::format::{Color, Material, Phong};
use crate::geometry::Geometry;
use crate::world::{Batch, Frame, NodeId, Skin, World};
use cutting::{Cutter, Instance};

/// One geometry that is drawn in place of a cut one, with the same matrix.
#[derive(Clone, Debug)]
pub struct Piece {
    pub geometry: Arc<Geometry>,
    /// As in `Variation`.
    pub size: Vec3,
    /// Set if it is a cap in its section's colour.
    pub color: Option<Color>,
}

impl Piece {
    /// The material of a cap in its section's colour.
    pub fn material(&self) -> Option<Arc<Material>> {
        self.color.map(|color| Arc::new(Material::Phong(Phong { color, ..Phong::default() })))
    }
}

impl PartialEq for Piece {
    fn eq(&self, other: &Self) -> bool {
        (self.geometry.id, self.size, self.color) == (other.geometry.id, other.size, other.color)
    }
}

/// By slot, what is left of each node that a section takes anything from.
pub type Pieces = HashMap<u32, Vec<Piece>>;

#[derive(Debug, Default)]
pub(crate) struct Sections {
    cutter: Cutter,
    /// The last frame's lists of slots. The renderer caches its work by a list's address.
    lists: HashSet<Arc<[u32]>>,
}

impl World {
    /// The planes that cut at a node, in the world as measured from `origin`.
    pub(crate) fn planes_at(&self, node: NodeId, origin: DVec3) -> Vec<DVec4> {
        self.lineage(node).filter_map(|above| cutting::world_plane(self, above, origin)).collect()
    }

    /// `frame` must be this world's, before it is cut.
    fn cut_instances(&self, frame: &Frame, origin: DVec3) -> Vec<(Instance, Vec<Piece>)> {
        let derived = &mut *self.derived();
        derived.batches.update(self);
        if derived.batches.sections.is_empty() {
            derived.sections = Sections::default();
            return Vec::new();
        }
        let cuts = derived.sections.cutter.cut(self, &derived.batches.sections, frame, origin);
        let pieces = cuts.into_iter().map(|(instance, remains)| {
            let size = frame.variations[instance.slot(frame) as usize].size;
            (instance, remains.into_iter().map(|(geometry, color)| Piece { geometry, size, color }).collect())
        });
        pieces.collect()
    }

    /// `frame` is measured from the world's origin.
    pub(super) fn pieces_in(&self, frame: &Frame) -> Pieces {
        let mut all = Pieces::default();
        for (instance, pieces) in self.cut_instances(frame, DVec3::ZERO) {
            all.entry(instance.slot(frame)).or_default().extend(pieces);
        }
        all
    }

    /// Replaces each instance that a section cuts with what is left of it.
    pub(super) fn apply_sections(&self, frame: &mut Frame) {
        let mut cuts = self.cut_instances(frame, frame.view.origin);
        if cuts.is_empty() {
            return;
        }
        cuts.sort_by_key(|(instance, _)| *instance);
        let (earlier, mut lists) =
            (std::mem::take(&mut self.derived().sections.lists), HashSet::<Arc<[u32]>>::default());
        let mut list = |slots: Vec<u32>| {
            let list = earlier.get(&slots[..]).or(lists.get(&slots[..])).cloned().unwrap_or_else(|| slots.into());
            lists.insert(list.clone());
            list
        };
        let mut by_batch = cuts.chunk_by(|one, next| one.0.batch == next.0.batch).peekable();
        for (number, batch) in std::mem::take(&mut frame.batches).into_iter().enumerate() {
            let Some(cuts) = by_batch.next_if(|cuts| cuts[0].0.batch == number) else {
                frame.batches.push(batch);
                continue;
            };
            let mut cut = cuts.iter().map(|(instance, _)| instance.index).peekable();
            let whole: Vec<_> = (0..batch.slots.len()).filter(|index| cut.next_if_eq(index).is_none()).collect();
            if !whole.is_empty() {
                let skin = batch.skin.as_ref().map(|Skin { bending, poses }| Skin {
                    bending: bending.clone(),
                    poses: whole.iter().map(|&index| poses[index]).collect(),
                });
                let slots = list(whole.iter().map(|&index| batch.slots[index]).collect());
                frame.batches.push(Batch { slots, skin, ..batch.clone() });
            }
            let mut alike = IndexMap::<_, (&Piece, Vec<u32>), foldhash::fast::RandomState>::default();
            for (instance, pieces) in cuts {
                for piece in pieces {
                    let (_, slots) = alike.entry((piece.geometry.id, piece.color)).or_insert((piece, Vec::new()));
                    slots.push(batch.slots[instance.index]);
                }
            }
            frame.batches.extend(alike.into_values().map(|(piece, slots)| Batch {
                geometry: piece.geometry.clone(),
                material: piece.material().unwrap_or_else(|| batch.material.clone()),
                slots: list(slots),
                skin: None,
                ..batch.clone()
            }));
        }
        self.derived().sections.lists = lists;
    }
}
