//! Groups the shown nodes by what they draw, and redoes only the groups that change.

use std::ptr;
use std::sync::Arc;

use glam::Vec3;
use indexmap::IndexMap;

use super::appearance::default_paint;
use super::fades::Fades;
use crate::format::{Color, Material};
use crate::geometry::Geometry;
use crate::plan::{Content, Drawing, Family, Paint};
use crate::world::storage::tree::NONE;
use crate::world::{Batch, ChunkedVec, NodeId, Variation, World};

/// A geometry's id and a material's family.
type Key = (u64, Family);
/// The colours of named materials, by their index.
type NamedColors = foldhash::HashMap<usize, Color>;
type ByKey<T> = IndexMap<Key, T, foldhash::fast::RandomState>;

/// The nodes that are drawn together.
#[derive(Debug)]
struct Members<S> {
    geometry: Arc<Geometry>,
    /// The material of the node in `first`. The other nodes' materials may differ from it in colour.
    paint: Paint,
    /// The slot that comes first in the document.
    first: u32,
    slots: S,
}

/// How one node is drawn.
struct Look<'a> {
    geometry: Arc<Geometry>,
    size: Vec3,
    paint: &'a Paint,
    /// The colour of a line or a text, which multiplies the material's.
    color: Color,
}

impl<'a> Look<'a> {
    fn new(world: &World, slot: u32, drawing: &Drawing, paint: &'a Paint) -> Self {
        let color = drawing.color();
        if let Some(cloud) = drawing.model_cloud()
            && let Some(sized) =
                world.tree.lineage(slot).find_map(|it| world.contents[it as usize].model_points.as_ref())
        {
            let geometry = Arc::new(Geometry::from_cloud(cloud.clone(), sized.size, sized.pixels));
            Self { geometry, size: Vec3::ONE, paint, color }
        } else if needs_true_size(world.material_of(paint)) {
            Self { geometry: drawing.true_to_size(), size: Vec3::ONE, paint, color }
        } else {
            Self { geometry: drawing.geometry(), size: drawing.size(), paint, color }
        }
    }

    fn key(&self) -> Key {
        (self.geometry.id, self.paint.family())
    }

    fn variation(&self, world: &World, shared: &Paint, multiplied: &mut NamedColors) -> Variation {
        let color = world.material_of(self.paint).color();
        if let (&Paint::Named(index), false) = (self.paint, self.color == Color::WHITE) {
            multiplied.insert(index, color);
            return Variation { size: self.size, color: Some(color.times(self.color)) };
        }
        let color = color.times(self.color);
        Variation { size: self.size, color: (color != world.material_of(shared).color()).then_some(color) }
    }
}

#[derive(Debug, Default)]
pub(crate) struct Batches {
    groups: ByKey<Members<Arc<[u32]>>>,
    /// For each slot, its index in `groups`, or `NONE` if it is not drawn.
    group_of: Vec<u32>,
    /// The slots of the shown lights.
    pub lights: Vec<u32>,
    /// The slots of the shown mirrors.
    pub mirrors: Vec<u32>,
    /// The slots of the shown nodes that have a section, in the document's order.
    pub sections: Vec<u32>,
    pub fades: Fades,
    /// Whether the scene has a light, even a hidden one.
    pub has_lights: bool,
    /// The shown slots that have children, and would pass a script's colour down to them.
    passing: Vec<u32>,
    /// The variations that come from the files, before scripts' colours.
    written: ChunkedVec<Variation>,
    pub variations: ChunkedVec<Variation>,

    // The inputs that the fields above were worked out from, kept to detect changes.
    tree: u64,
    visible: ChunkedVec<bool>,
    contents: ChunkedVec<Arc<Content>>,
    shaded: Vec<bool>,
    /// The named materials' colours that have been multiplied into `written`.
    multiplied: NamedColors,
    colors: ChunkedVec<Option<Color>>,
}

/// Whether a material measures in its node's own units, so that a shape's size cannot be left to the matrix.
fn needs_true_size(material: &Material) -> bool {
    match material {
        Material::Shader(_) => true,
        Material::Pbr(pbr) => pbr.thickness.is_some_and(|thickness| thickness.0 > 0.0),
        _ => false,
    }
}

impl World {
    fn look(&self, node: NodeId) -> Option<Look<'_>> {
        Some(Look::new(self, node.slot(), self.content(node).drawing.as_deref()?, self.paint(node)))
    }

    /// A node's geometry, and the size that it is drawn at.
    pub(super) fn drawn_as(&self, node: NodeId) -> Option<(Arc<Geometry>, Vec3)> {
        self.look(node).map(|look| (look.geometry, look.size))
    }

    pub(super) fn are_drawn_together(&self, one: NodeId, other: NodeId) -> bool {
        one == other || self.look(one).map(|look| look.key()) == self.look(other).map(|look| look.key())
    }
}

impl Batches {
    /// The number of a node's batch.
    pub fn place_of(&self, node: NodeId) -> u32 {
        self.group_of[node.index()]
    }

    pub fn update(&mut self, world: &World) {
        let shaded: Vec<_> = world.materials.iter().map(|material| needs_true_size(material)).collect();
        let earlier = std::mem::replace(&mut self.contents, world.contents.clone());
        let same_groups = self.tree == world.tree.stamp
            && self.visible.is_same(&world.visible)
            && self.shaded == shaded
            && self
                .multiplied
                .iter()
                .all(|(&index, &color)| world.materials.get(index).is_some_and(|it| it.color() == color))
            && world.contents.slots_apart_from(&earlier).all(|slot| {
                let (old, new) = (&earlier[slot], &world.contents[slot]);
                Arc::ptr_eq(old, new)
                    || self.patch_subtree(slot, old, new) && (draws_alike(old, new) || self.patch(world, slot, old))
            });
        if !same_groups {
            self.regroup(world);
            (self.tree, self.visible, self.shaded) = (world.tree.stamp, world.visible.clone(), shaded);
            (self.variations, self.colors) = (self.written.clone(), ChunkedVec::default());
        }
        for chunk in (0..world.colors.chunk_count()).filter(|&chunk| !world.colors.is_same_chunk(&self.colors, chunk)) {
            let colors = world.colors.chunk(chunk);
            if same_groups || colors.iter().any(Option::is_some) {
                let pairs = self.written.chunk(chunk).iter().zip(colors);
                let colored = pairs.map(|(written, color)| Variation { color: color.or(written.color), ..*written });
                self.variations.replace_chunk(chunk, colored.collect());
            }
        }
        if !world.colors.is_same(&self.colors) {
            self.pass_colors_down(world);
        }
        self.colors = world.colors.clone();
        self.fades.update(world);
    }

    /// Follows a change to what a node does to all below it. Returns false if the batches must be made again.
    fn patch_subtree(&mut self, slot: usize, old: &Content, new: &Content) -> bool {
        if old.opacity != new.opacity {
            self.fades.note(slot as u32, new);
        }
        (old.opacity() == 0.0, old.section.is_some()) == (new.opacity() == 0.0, new.section.is_some())
    }

    fn pass_colors_down(&mut self, world: &World) {
        let has_color =
            |colors: &ChunkedVec<Option<Color>>, slot: u32| colors.get(slot as usize).is_some_and(Option::is_some);
        for &top in self.passing.iter().filter(|&&top| has_color(&world.colors, top) || has_color(&self.colors, top)) {
            for node in world.subtree(world.tree.id(top)).filter(|node| self.group_of[node.index()] != NONE) {
                let written = self.written[node.index()];
                self.variations
                    .set(node.index(), Variation { color: world.given_color(node).or(written.color), ..written });
            }
        }
    }

    pub fn list(&self, world: &World) -> Vec<Batch> {
        let batch = |members: &Members<Arc<[u32]>>| Batch {
            geometry: members.geometry.clone(),
            material: world.material_of(&members.paint).clone(),
            slots: members.slots.clone(),
            skin: None,
            mirror: None,
        };
        self.groups.values().map(batch).collect()
    }

    /// Updates the batches for a change to one node's content. Returns false if other nodes are affected too.
    fn patch(&mut self, world: &World, slot: usize, old: &Content) -> bool {
        let (new, is_repainted) = (&*world.contents[slot], old.paint != world.contents[slot].paint);
        if old.light.is_some() != new.light.is_some()
            || old.mirror != new.mirror
            || old.drawing.is_some() != new.drawing.is_some()
            || old.model_points != new.model_points
            || (is_repainted && world.tree.children(slot as u32).next().is_some())
        {
            return false;
        }
        let Some(drawing) = new.drawing.as_deref().filter(|_| self.group_of[slot] != NONE) else { return true };
        let look = Look::new(world, slot as u32, drawing, world.paint(world.tree.id(slot as u32)));
        let index = self.group_of[slot] as usize;
        let Some((&key, members)) = self.groups.get_index_mut(index) else { return false };
        if members.slots.len() == 1 {
            (members.geometry, members.paint) = (look.geometry.clone(), look.paint.clone());
            if self.groups.replace_index(index, look.key()).is_err() {
                return false;
            }
        } else if key != look.key() || (members.first as usize == slot && members.paint != *look.paint) {
            return false;
        }
        let written = look.variation(world, &self.groups[index].paint, &mut self.multiplied);
        self.written.set(slot, written);
        let color = world.given_color(world.tree.id(slot as u32)).or(written.color);
        self.variations.set(slot, Variation { color, ..written });
        true
    }

    fn regroup(&mut self, world: &World) {
        crate::world::storage::effort::add(6 * world.contents.len());
        let mut groups = ByKey::<Members<Vec<u32>>>::default();
        self.group_of.clear();
        self.group_of.resize(world.contents.len(), NONE);
        self.written = ChunkedVec::filled(Variation::default(), world.contents.len());
        (self.lights, self.mirrors, self.has_lights, self.passing, self.multiplied) = Default::default();
        self.sections.clear();
        self.fades.forget_nodes();
        // For each level above the node at hand: whether it is shown, and the material that passes down.
        let mut above: Vec<(bool, Option<&Paint>)> = vec![(true, None)];
        // Copies of a node are adjacent, so the batch found for the last node usually fits the next.
        let mut last: Option<(&Drawing, &Paint, (u32, Variation))> = None;
        for (slot, depth) in world.walk_scene() {
            let content = &*world.contents[slot as usize];
            let shown = above[depth].0 && world.visible[slot as usize] && content.opacity() > 0.0;
            let paint = content.paint.as_ref().or(above[depth].1);
            if shown && content.opacity.is_some() {
                self.fades.note(slot, content);
            }
            self.sections.extend((shown && content.section.is_some()).then_some(slot));
            above.truncate(depth + 1);
            above.push((shown, paint));
            self.has_lights |= content.light.is_some();
            self.lights.extend((shown && content.light.is_some()).then_some(slot));
            let is_passing = shown && content.passes_color_down() && world.tree.children(slot).next().is_some();
            self.passing.extend(is_passing.then_some(slot));
            let Some(drawing) = content.drawing.as_deref().filter(|_| shown) else { continue };
            self.mirrors.extend((content.mirror == Some(true)).then_some(slot));

            let paint = paint.filter(|_| content.paint.is_some() || content.takes_paint_from_above());
            let paint = paint.unwrap_or_else(|| default_paint(Some(drawing)));
            let (index, variation) = match last {
                Some((same_drawing, same_paint, found))
                    if ptr::eq(drawing, same_drawing)
                        && ptr::eq(paint, same_paint)
                        && drawing.model_cloud().is_none() =>
                {
                    found
                }
                _ => {
                    let look = Look::new(world, slot, drawing, paint);
                    let entry = groups.entry(look.key());
                    let index = entry.index() as u32;
                    let members = entry.or_insert_with(|| Members {
                        geometry: look.geometry.clone(),
                        paint: look.paint.clone(),
                        first: slot,
                        slots: Vec::new(),
                    });
                    last.insert((drawing, paint, (index, look.variation(world, &members.paint, &mut self.multiplied))))
                        .2
                }
            };
            self.group_of[slot as usize] = index;
            self.written.set(slot as usize, variation);
        }
        for (slot, &index) in (0..).zip(&self.group_of).filter(|&(_, &index)| index != NONE) {
            groups[index as usize].slots.push(slot);
        }
        self.written.share_equal_chunks();
        let earlier: foldhash::HashMap<_, _> =
            self.groups.drain(..).map(|(_, members)| (members.slots[0], members.slots)).collect();
        self.groups.extend(groups.into_iter().map(|(key, Members { geometry, paint, first, slots })| {
            // Reuse an unchanged list, because the renderer caches its work by the list's address.
            let kept = earlier.get(&slots[0]).filter(|kept| ***kept == *slots).cloned();
            (key, Members { geometry, paint, first, slots: kept.unwrap_or_else(|| slots.into()) })
        }));
    }
}

fn draws_alike(old: &Content, new: &Content) -> bool {
    old.drawing.as_ref().map(Arc::as_ptr) == new.drawing.as_ref().map(Arc::as_ptr)
        && old.paint == new.paint
        && old.model_points == new.model_points
        && old.mirror == new.mirror
        && old.light.is_some() == new.light.is_some()
}
