//! Grouping the shown nodes by what they draw, again only when that changes.

use std::sync::Arc;

use glam::Vec3;
use indexmap::IndexMap;

use super::appearance::default_paint;
use super::tree::NONE;
use super::{Batch, Column, Variation, World};
use crate::format::{Color, Material};
use crate::geometry::Geometry;
use crate::plan::{Content, Paint};

#[derive(Debug, Default)]
pub(super) struct Batches {
    groups: Vec<(Arc<Geometry>, Paint, Arc<[u32]>)>,
    /// The slots of the shown lights.
    pub lights: Vec<u32>,
    /// Whether the scene has a light, even a hidden one.
    pub has_lights: bool,
    /// The variations that come from the files, before scripts' colours.
    written: Column<Variation>,
    pub variations: Column<Variation>,

    // What all that was worked out from.
    tree: u64,
    visible: Column<bool>,
    contents: Column<Arc<Content>>,
    shaded: Vec<bool>,
    colors: Column<Option<Color>>,
}

fn is_shader(material: &Material) -> bool {
    matches!(material, Material::Shader(_))
}

impl Batches {
    pub fn update(&mut self, world: &World) {
        let shaded: Vec<_> = world.materials.iter().map(|material| is_shader(material)).collect();
        let same_groups = self.tree == world.tree.stamp
            && self.visible.is_same(&world.visible)
            && self.shaded == shaded
            && world
                .contents
                .slots_apart_from(&self.contents)
                .all(|slot| draws_alike(&self.contents[slot], &world.contents[slot]));
        self.contents = world.contents.clone();
        if !same_groups {
            self.regroup(world);
            (self.tree, self.visible, self.shaded) = (world.tree.stamp, world.visible.clone(), shaded);
            (self.variations, self.colors) = (self.written.clone(), Column::default());
        }
        for chunk in (0..world.colors.chunk_count()).filter(|&chunk| !world.colors.is_same_chunk(&self.colors, chunk)) {
            let colors = world.colors.chunk(chunk);
            if same_groups || colors.iter().any(Option::is_some) {
                let pairs = self.written.chunk(chunk).iter().zip(colors);
                let colored = pairs.map(|(written, color)| Variation { color: color.or(written.color), ..*written });
                self.variations.replace_chunk(chunk, colored.collect());
            }
        }
        self.colors = world.colors.clone();
    }

    pub fn list(&self, world: &World) -> Vec<Batch> {
        let batch = |(geometry, paint, slots): &(Arc<Geometry>, Paint, Arc<[u32]>)| Batch {
            geometry: geometry.clone(),
            material: world.material_of(paint).clone(),
            slots: slots.clone(),
            skin: None,
        };
        self.groups.iter().map(batch).collect()
    }

    fn regroup(&mut self, world: &World) {
        let mut groups = IndexMap::<_, (&Arc<Geometry>, &Paint, Vec<u32>), foldhash::fast::RandomState>::default();
        self.written = Column::filled(Variation::default(), world.contents.len());
        (self.lights, self.has_lights) = (Vec::new(), false);
        // For each level above the node at hand: whether it is shown, and the material that passes down.
        let mut above: Vec<(bool, Option<&Paint>)> = vec![(true, None)];
        for (slot, depth) in world.tree.walk(NONE) {
            let content = &*world.contents[slot as usize];
            let (shown, paint) =
                (above[depth].0 && world.visible[slot as usize], content.paint.as_ref().or(above[depth].1));
            above.truncate(depth + 1);
            above.push((shown, paint));
            self.has_lights |= content.light.is_some();
            self.lights.extend((shown && content.light.is_some()).then_some(slot));
            let Some(drawing) = content.drawing.as_deref().filter(|_| shown) else { continue };

            let paint = paint.filter(|_| content.paint.is_some() || content.takes_paint_from_above());
            let paint = paint.unwrap_or_else(|| default_paint(Some(drawing)));
            let material = world.material_of(paint);
            let (geometry, size) = if is_shader(material) {
                (drawing.true_to_size(), Vec3::ONE)
            } else {
                (&drawing.geometry, drawing.size)
            };
            let family = match paint {
                Paint::Named(index) => (true, *index as u64),
                Paint::Own { family, .. } => (false, *family),
            };
            let (_, first_paint, slots) =
                groups.entry((geometry.id, family)).or_insert_with(|| (geometry, paint, Vec::new()));
            slots.push(slot);
            let color = Some(material.color()).filter(|&color| color != world.material_of(first_paint).color());
            self.written.set(slot as usize, Variation { size, color });
        }
        self.written.share_equal_chunks();
        let earlier: foldhash::HashMap<_, _> = self.groups.drain(..).map(|(.., slots)| (slots[0], slots)).collect();
        self.groups = groups
            .into_values()
            .map(|(geometry, paint, mut slots)| {
                slots.sort_unstable();
                // The renderer keeps its work on a list for as long as it is the same allocation.
                let kept = earlier.get(&slots[0]).filter(|kept| ***kept == *slots).cloned();
                (geometry.clone(), paint.clone(), kept.unwrap_or_else(|| slots.into()))
            })
            .collect();
    }
}

fn draws_alike(old: &Arc<Content>, new: &Arc<Content>) -> bool {
    Arc::ptr_eq(old, new)
        || (old.drawing.as_ref().map(Arc::as_ptr) == new.drawing.as_ref().map(Arc::as_ptr)
            && old.paint == new.paint
            && old.light.is_some() == new.light.is_some())
}
