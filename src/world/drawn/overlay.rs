//! What lies over the finished picture, in drawing order: the overlay's nodes, and then the scene's captions.

use std::sync::Arc;

use foldhash::HashMap;
use glam::{Vec2, Vec3};

use super::appearance::UNLIT_MATERIAL;
use super::call_outs::{Home, PlacedCallOut};
use super::flat::{Flat, Units};
use crate::format::{Color, Material, Unlit};
use crate::geometry::{Bounds, Placement};
use crate::world::placement::overlay::FlatPlace;
use crate::world::storage::effort;
use crate::world::{Frame, NodeId, World};

const STEPS_PER_NODE: usize = 60;

/// The overlay's top nodes, and the stamp of the tree that they were found in.
#[derive(Debug, Default)]
pub(crate) struct OverlayTops(u64, Arc<[NodeId]>);

/// Gathers what nodes draw.
struct Gatherer<'a> {
    world: &'a World,
    flats: Vec<Flat>,
    /// Those of `flats` that have a leader.
    call_outs: Vec<PlacedCallOut>,
    /// The unlit likeness of each lit material, by its address.
    unlit: HashMap<*const Material, Arc<Material>>,
}

impl<'a> Gatherer<'a> {
    fn new(world: &'a World) -> Self {
        Self { world, flats: Vec::new(), call_outs: Vec::new(), unlit: HashMap::default() }
    }

    fn add_subtree(&mut self, top: NodeId) {
        let world = self.world;
        let Some(first) = world.is_shown(top).then(|| world.flat_place(Some(top))) else { return };
        self.add(top, first);
        // For each level above the node at hand, its place if it is shown.
        let mut above = vec![Some(first)];
        for (node, depth) in world.descendants(Some(top)) {
            let place = above[depth].filter(|_| !world.hides_itself(node)).map(|parent| parent.of_child(world, node));
            above.truncate(depth + 1);
            above.push(place);
            place.into_iter().for_each(|place| self.add(node, place));
        }
    }

    fn add(&mut self, node: NodeId, place: FlatPlace) {
        effort::add(STEPS_PER_NODE);
        let (world, opacity) = (self.world, self.world.total_opacity(node) as f32);
        let content = world.content(node);
        if let Some(trail) = world.overlay_trail(node) {
            self.flats.push(Flat {
                node,
                geometry: Arc::new(trail),
                material: UNLIT_MATERIAL.clone(),
                color: Color::WHITE,
                opacity,
                place: FlatPlace::default(),
                size: Vec3::ONE,
                units: Units::Positions,
            });
        }
        let Some((geometry, size)) = world.drawn_as(node) else { return };
        let units = content.drawing.as_deref().map_or(Units::Heights, Units::of_drawing);
        let material = self.unlit(world.material(node));
        let place = if geometry.keeps_size() { place.unscaled() } else { place };
        let mut flat = Flat { node, geometry, material, color: world.color(node), opacity, place, size, units };
        if let Some(name) = flat.geometry.call_out.as_ref().and_then(|call_out| call_out.points_at.as_ref()) {
            let Some((target, spot)) = world.aim(node, name) else { return };
            flat.opacity = opacity.min(world.total_opacity(target) as f32);
            let home = Home::Overlay(self.flats.len());
            self.call_outs.push(PlacedCallOut { label: flat.clone(), home, target: Some(spot) });
        }
        self.flats.push(flat);
    }

    fn unlit(&mut self, material: &Arc<Material>) -> Arc<Material> {
        let likeness = || {
            let (texture, alpha, two_sided) = (material.texture().cloned(), material.alpha(), material.two_sided());
            let cutoff = crate::format::Fraction(material.cutoff().into());
            Arc::new(Material::Unlit(Unlit { color: Color::WHITE, texture, alpha, cutoff, two_sided }))
        };
        match **material {
            Material::Unlit(_) | Material::Shader(_) => material.clone(),
            _ => self.unlit.entry(Arc::as_ptr(material)).or_insert_with(likeness).clone(),
        }
    }
}

impl World {
    fn gather_overlay(&self) -> Gatherer<'_> {
        let mut gatherer = Gatherer::new(self);
        if self.has_overlay() {
            self.overlay_tops().iter().for_each(|&top| gatherer.add_subtree(top));
        }
        gatherer
    }

    fn overlay_tops(&self) -> Arc<[NodeId]> {
        let tops = &mut self.derived().overlay_tops;
        if tops.0 != self.tree.stamp {
            let found = self.children(None).filter(|&top| self.blueprint(top).in_overlay);
            *tops = OverlayTops(self.tree.stamp, found.collect());
        }
        tops.1.clone()
    }

    /// Gives a frame its overlay and its call-outs, and moves its captions to the overlay.
    pub(super) fn add_overlay(&self, frame: &mut Frame) {
        let mut gatherer = self.gather_overlay();
        let captions =
            frame.batches.extract_if(.., |batch| matches!(batch.geometry.placement, Placement::Caption { .. }));
        let mut slots = Vec::from_iter(captions.flat_map(|batch| batch.slots.to_vec()));
        slots.sort_unstable();
        slots.into_iter().for_each(|slot| gatherer.add(self.tree.id(slot), FlatPlace::default()));
        if !gatherer.flats.is_empty() {
            frame.overlay = gatherer.flats.into();
        }
        gatherer.call_outs.extend(self.take_call_outs(frame));
        if !gatherer.call_outs.is_empty() {
            frame.call_outs = gatherer.call_outs.into();
        }
    }

    /// The frontmost node of the overlay at a position, in shares of a picture with this width over height.
    pub fn pick_in_overlay(&self, position: Vec2, aspect: f32) -> Option<NodeId> {
        self.gather_overlay().flats.iter().rfind(|flat| flat.covers(position, aspect)).map(|flat| flat.node)
    }

    /// The box around what a node of the overlay and its descendants show, in shares of the picture.
    pub fn overlay_bounds(&self, top: NodeId, aspect: f32) -> Bounds {
        let mut gatherer = Gatherer::new(self);
        gatherer.add_subtree(top);
        gatherer.flats.iter().map(|flat| flat.bounds(aspect)).fold(Bounds::EMPTY, Bounds::union)
    }
}
