//! Carrying what scripts have done over a save, so that nothing that was not edited jumps.
//!
//! Three worlds are compared: the old one as it started, the old one now, and the new one as it starts.
//! A value carries on if scripts changed it and the save did not.

mod hierarchy;
mod release;

use std::sync::Arc;

use serde_json::Value;

use super::property::part_of;
use super::{Channel, NodeId, Part, Row, Target, World};
use crate::format::Color;
use crate::plan::Paint;

/// For each node of the old world, the node that it became.
pub struct NodeMap {
    /// By the old slot: the old id and the new one.
    pairs: Vec<Option<(NodeId, NodeId)>>,
    /// Set in place of `pairs` when every node keeps its id: the world that holds those nodes.
    unchanged: Option<World>,
}

impl NodeMap {
    pub fn get(&self, old: NodeId) -> Option<NodeId> {
        if let Some(world) = &self.unchanged {
            return world.contains(old).then_some(old);
        }
        self.pairs.get(old.index()).copied().flatten().filter(|(from, _)| *from == old).map(|(_, to)| to)
    }
}

/// A world, and what it was once top-level code had run.
#[derive(Clone, Copy)]
struct Run<'a> {
    start: &'a World,
    now: &'a World,
}

impl Run<'_> {
    /// A node's values before any tick changed them.
    fn baseline(self, node: NodeId) -> Row {
        if self.start.contains(node) {
            self.start.row(node.index())
        } else {
            Row::first(&self.now.identities[node.index()])
        }
    }

    /// The paint that reached a node, its own or from above, before any tick changed it.
    fn baseline_paint(self, node: NodeId) -> Option<Paint> {
        self.now.painters(node).find_map(|above| self.baseline(above).contents.paint.clone())
    }

    /// The whole of a property before any tick changed it.
    fn baseline_value(self, target: Target) -> Value {
        match target {
            Target::Node(node, Part::Material) => {
                let (paint, content) = (self.baseline_paint(node), self.baseline(node).contents);
                let paint =
                    paint.as_ref().unwrap_or(super::drawn::appearance::default_paint(content.drawing.as_deref()));
                serde_json::to_value(self.start.material_of(paint)).unwrap_or_default()
            }
            Target::Node(node, part) => part_of(&self.baseline(node).contents, part),
            _ => self.start.whole(target),
        }
    }
}

impl World {
    /// Returns this newly started world with the changes that ticks made to the old one applied to it.
    pub fn carrying(&self, old_start: &Self, old_now: &Self) -> (Self, NodeMap) {
        if self.starts_like(old_start) {
            return (old_now.clone(), NodeMap { pairs: Vec::new(), unchanged: Some(old_now.clone()) });
        }
        let old_now = &old_now.without_keyed_values(old_start);
        let old = Run { start: old_start, now: old_now };
        let mut world = self.clone();
        world.tick = old_now.tick;
        let map = world.carry_hierarchy(old);
        let fresh = world.clone();
        let new = Run { start: self, now: &fresh };

        let is_written = old_now.written_since(old_start);
        let may_have_changed = |from: NodeId| is_written(from.index()) || !old_start.contains(from);
        for &(from, to) in map.pairs.iter().flatten().filter(|(from, _)| may_have_changed(*from)) {
            world.carry_node(old, new, from, to);
        }

        world.carry_property(old, new, Target::Settings, Target::Settings);
        for index in
            (0..old_now.materials.len()).filter(|&index| old_now.materials[index] != old_start.materials[index])
        {
            let target = Target::Material(index);
            map_target(target, old_now, &fresh, &map)
                .into_iter()
                .for_each(|to| world.carry_property(old, new, target, to));
        }
        for (&slot, track) in old_now.trails.iter() {
            if let Some(node) = map.get(old_now.tree.id(slot)).filter(|node| world.trails.contains_key(&node.slot())) {
                Arc::make_mut(&mut world.trails).insert(node.slot(), track.clone());
            }
        }
        world.carry_camera(old, &map);
        (world, map)
    }

    /// Whether both worlds start the same, as after most saves of a script. The running world is then kept whole.
    fn starts_like(&self, other: &Self) -> bool {
        self.tree.stamp == other.tree.stamp
            && Arc::ptr_eq(&self.catalog, &other.catalog)
            && self.column_pairs(other).all(|pair| pair.has_same_values())
            && (&self.materials, &self.settings, self.camera()) == (&other.materials, &other.settings, other.camera())
    }

    fn carry_node(&mut self, old: Run, new: Run, from: NodeId, to: NodeId) {
        let (before, after) = (old.baseline(from), new.baseline(to));
        // With no `..`, so that a new column must be given its rule here.
        let Row { pose, visible, colors: color, contents: content } = old.now.row(from.index());
        for channel in Channel::ALL.into_iter().filter(|channel| channel.of(&before.pose) == channel.of(&after.pose)) {
            self.channels[channel.index()].set(to.index(), channel.of(&pose));
        }
        if before.visible == after.visible {
            self.visible.set(to.index(), visible);
        }
        if color != before.colors && before.colors == after.colors && file_color(old, from) == file_color(new, to) {
            self.colors.set(to.index(), color);
        }
        if Arc::ptr_eq(&content, &before.contents) {
            return;
        }
        for part in Part::ALL.into_iter().filter(|&part| part != Part::Material) {
            self.carry_property(old, new, Target::Node(from, part), Target::Node(to, part));
        }
        let (old_material, new_material) = (Target::Node(from, Part::Material), Target::Node(to, Part::Material));
        match &content.paint {
            paint if *paint == before.contents.paint => {}
            Some(Paint::Own { .. }) => self.carry_property(old, new, old_material, new_material),
            paint if paint_value(old.now, &before.contents.paint) == paint_value(new.now, &after.contents.paint) => {
                self.store(new_material, paint_value(old.now, paint)).ok();
            }
            _ => {}
        }
    }

    fn carry_property(&mut self, old: Run, new: Run, from: Target, to: Target) {
        let (before, now) = (old.baseline_value(from), old.now.whole(from));
        if before != now {
            // The merged value may be invalid, say if a texture has gone. The file's value then stays.
            self.store(to, merged(&before, now, new.baseline_value(to))).ok();
        }
    }

    fn carry_camera(&mut self, old: Run, map: &NodeMap) {
        let key = |world: &World| world.cameras.chosen.filter(|&node| world.contains(node)).map(|node| world.key(node));
        if key(old.start) == key(self) && old.now.cameras.chosen != old.start.cameras.chosen {
            self.cameras.chosen = old.now.cameras.chosen.and_then(|node| map.get(node));
        }
        if let Some(framing) = old.now.untouched_framing().filter(|_| self.cameras.framing.is_some()) {
            // The view carries on, unless the save has left it far too wide or too narrow.
            let extent = |world: &World| {
                world.cameras.framing.map_or(0.0, |framing| framing.bounds.measured.half_size().length())
            };
            let (before, after) = (extent(old.start), extent(self));
            let still_fits = before == after || (0.25..=2.0).contains(&(after / before));
            self.frame_bounds(if still_fits { framing.bounds } else { self.bounds_to_frame() });
        }
    }
}

fn map_target(target: Target, old: &World, new: &World, map: &NodeMap) -> Option<Target> {
    match target {
        Target::Node(node, part) => map.get(node).map(|node| Target::Node(node, part)),
        Target::Material(index) => {
            new.catalog.material_index(old.catalog.material_definition(index).0).ok().map(Target::Material)
        }
        Target::Settings => Some(target),
    }
}

/// A node's own material in a form that can be compared and stored across two catalogs.
fn paint_value(world: &World, paint: &Option<Paint>) -> Value {
    match paint {
        Some(Paint::Named(index)) => world.catalog.material_definition(*index).0.into(),
        Some(Paint::Own { material, .. }) => serde_json::to_value(material).unwrap_or_default(),
        None => Value::Null,
    }
}

/// The colours from the files that a script's colour replaces: the material's, the shape's and the trail's.
fn file_color(run: Run, node: NodeId) -> [Option<Color>; 3] {
    let content = run.baseline(node).contents;
    [
        run.baseline_paint(node).map(|paint| run.start.material_of(&paint).color()),
        content.drawing.as_ref().map(|drawing| drawing.color()).filter(|&color| color != Color::WHITE),
        content.trail.as_ref().map(|trail| trail.color).filter(|&color| color != Color::WHITE),
    ]
}

/// Field by field: the running value, unless the file's has changed from `before` to `after`.
fn merged(before: &Value, now: Value, after: Value) -> Value {
    match (before, now, after) {
        (before, now, after) if *before == after => now,
        (Value::Object(before), Value::Object(mut now), Value::Object(after)) => {
            let merge = |(name, after): (String, Value)| match before.get(&name).zip(now.remove(&name)) {
                Some((before, now)) => (name, merged(before, now, after)),
                None => (name, after),
            };
            Value::Object(after.into_iter().map(merge).collect())
        }
        (_, _, after) => after,
    }
}
