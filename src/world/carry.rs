//! Carrying what scripts have done over a save, so that nothing that was not edited jumps.
//!
//! Three worlds meet: the old one as it started, the old one now, and the new one as it starts.
//! A value carries on if scripts changed it and the save did not.

use std::sync::Arc;

use foldhash::{HashMap, HashSet};
use serde_json::Value;

use super::property::{descend, part_of};
use super::writes::Written;
use super::{Channel, Field, NodeId, Part, Target, World, Writer};
use crate::format::Color;
use crate::plan::{Content, Paint, Pose};

/// For each node of the old world, the node that it became.
pub struct NodeMap {
    /// By the old slot: the old id and the new one.
    pairs: Vec<Option<(NodeId, NodeId)>>,
    /// In place of `pairs`, the world whose nodes all stay what they are.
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

/// A node's values before any tick changed them.
struct Baseline<'a> {
    pose: Pose,
    visible: bool,
    color: Option<Color>,
    content: &'a Arc<Content>,
}

/// A world, and what it was once top-level code had run.
#[derive(Clone, Copy)]
struct Run<'a> {
    start: &'a World,
    now: &'a World,
}

impl<'a> Run<'a> {
    fn baseline(self, node: NodeId) -> Baseline<'a> {
        let (start, slot) = (self.start, node.index());
        if start.contains(node) {
            return Baseline {
                pose: start.pose(node),
                visible: start.visible[slot],
                color: start.colors[slot],
                content: &start.contents[slot],
            };
        }
        let identity = &self.now.identities[slot];
        Baseline {
            pose: identity.first_pose(),
            visible: identity.blueprint.visible,
            color: None,
            content: &identity.blueprint.content,
        }
    }

    /// The whole of a property before any tick changed it.
    fn baseline_value(self, target: Target) -> Value {
        match target {
            Target::Node(node, Part::Material) => {
                let paint = self.now.painters(node).find_map(|above| self.baseline(above).content.paint.as_ref());
                let drawing = self.baseline(node).content.drawing.as_deref();
                serde_json::to_value(self.start.material_of(paint.unwrap_or(super::appearance::default_paint(drawing))))
                    .unwrap_or_default()
            }
            Target::Node(node, part) => part_of(self.baseline(node).content, part),
            _ => self.start.whole(target),
        }
    }
}

impl World {
    /// This newly started world, with what ticks did to the old one done to it too.
    pub fn carrying(&self, old_start: &Self, old_now: &Self) -> (Self, NodeMap) {
        if self.starts_like(old_start) {
            return (old_now.clone(), NodeMap { pairs: Vec::new(), unchanged: Some(old_now.clone()) });
        }
        let old = Run { start: old_start, now: old_now };
        let mut world = self.clone();
        world.tick = old_now.tick;
        let map = world.carry_structure(old);
        let fresh = world.clone();
        let new = Run { start: self, now: &fresh };

        let mut touched: Vec<usize> = old_now.contents.slots_apart_from(&old_start.contents).collect();
        touched.extend(old_now.visible.slots_apart_from(&old_start.visible));
        touched.extend(old_now.colors.slots_apart_from(&old_start.colors));
        let mut is_touched = vec![false; old_now.contents.len()];
        let moved =
            old_now.channels.iter().zip(&old_start.channels).flat_map(|(now, start)| now.slots_apart_from(start));
        moved.chain(touched).for_each(|slot| is_touched[slot] = true);
        for &(from, to) in map.pairs.iter().flatten().filter(|(from, _)| is_touched[from.index()]) {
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

    /// As after most saves of a script, when all that ticks did carries on.
    fn starts_like(&self, other: &Self) -> bool {
        self.tree.stamp == other.tree.stamp
            && self.channels.iter().zip(&other.channels).all(|(own, theirs)| own.has_same_values(theirs))
            && self.visible.has_same_values(&other.visible)
            && self.colors.has_same_values(&other.colors)
            && self.contents.is_same(&other.contents)
            && (&self.materials, &self.settings, self.camera()) == (&other.materials, &other.settings, other.camera())
    }

    /// Adds, moves and removes the nodes that ticks did.
    fn carry_structure(&mut self, old: Run) -> NodeMap {
        let mut keys = Keys::default();
        let mut map = NodeMap { pairs: vec![None; old.now.identities.len()], unchanged: None };
        let counted = self.added.clone();
        for (name, &count) in old.now.added.iter().filter(|(name, count)| old.start.added.get(*name) != Some(count)) {
            Arc::make_mut(&mut self.added).insert(name.clone(), count.max(counted.get(name).copied().unwrap_or(0)));
        }
        for from in old.now.nodes() {
            let identity = &old.now.identities[from.index()];
            let parent = old.now.parent(from).map(|parent| map.get(parent));
            let has_parent = parent != Some(None);
            let to = match identity.addition.as_ref().filter(|addition| !addition.by_top_level_code) {
                Some(addition) if has_parent => {
                    // Top-level code may now have taken its number.
                    let taken = identity
                        .copy
                        .is_some_and(|copy| counted.get(&addition.name).is_some_and(|&count| copy < count));
                    let copy = if taken { Some(self.next_serial(&addition.name, true)) } else { identity.copy };
                    let made = self.make(addition.clone(), copy, identity.key, parent.flatten()).ok();
                    made.inspect(|&top| keys.added.extend(self.subtree(top).map(|node| (self.key(node), node))))
                }
                Some(_) => None,
                None => keys.find(self, identity.key, from.slot()),
            };
            let moved_by_tick =
                identity.moved && !(old.start.contains(from) && old.start.parent(from) == old.now.parent(from));
            if let Some(to) = to.filter(|_| moved_by_tick && has_parent) {
                // The edited hierarchy may rule the move out, and then the file wins.
                self.reparent(to, parent.flatten(), false).ok();
            }
            map.pairs[from.index()] = to.map(|to| (from, to));
        }
        for &key in old.now.removed.iter().skip(old.start.removed.len()) {
            if let Some(node) = keys.find(self, key, 0).filter(|&node| self.contains(node)) {
                self.remove(node).ok();
            }
        }
        map.pairs.iter_mut().for_each(|pair| *pair = pair.filter(|(_, to)| self.contains(*to)));
        map.pairs[old.now.cameras.own as usize] = Some((old.now.own_camera(), self.own_camera()));
        map
    }

    fn carry_node(&mut self, old: Run, new: Run, from: NodeId, to: NodeId) {
        let (before, after) = (old.baseline(from), new.baseline(to));
        for channel in Channel::ALL.into_iter().filter(|channel| channel.of(&before.pose) == channel.of(&after.pose)) {
            self.channels[channel.index()].set(to.index(), old.now.get(from, channel));
        }
        if before.visible == after.visible {
            self.visible.set(to.index(), old.now.is_visible(from));
        }
        let color = old.now.colors[from.index()];
        if color != before.color && before.color == after.color && file_color(old, from) == file_color(new, to) {
            self.colors.set(to.index(), color);
        }
        let content = &old.now.contents[from.index()];
        if Arc::ptr_eq(content, before.content) {
            return;
        }
        for part in Part::ALL.into_iter().filter(|&part| part != Part::Material) {
            self.carry_property(old, new, Target::Node(from, part), Target::Node(to, part));
        }
        let (old_material, new_material) = (Target::Node(from, Part::Material), Target::Node(to, Part::Material));
        match &content.paint {
            paint if *paint == before.content.paint => {}
            Some(Paint::Own { .. }) => self.carry_property(old, new, old_material, new_material),
            paint if paint_value(old.now, &before.content.paint) == paint_value(new.now, &after.content.paint) => {
                self.store(new_material, paint_value(old.now, paint)).ok();
            }
            _ => {}
        }
    }

    fn carry_property(&mut self, old: Run, new: Run, from: Target, to: Target) {
        let (before, now) = (old.baseline_value(from), old.now.whole(from));
        if before != now {
            // The mix may not be valid, say if a texture has gone, and then the file wins.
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
            let extent =
                |world: &World| world.cameras.framing.map_or(0.0, |framing| framing.bounds.half_size().length());
            let (before, after) = (extent(old.start), extent(self));
            let still_fits = before == after || (0.25..=2.0).contains(&(after / before));
            self.frame_bounds(if still_fits { framing.bounds } else { self.bounds(None) });
        }
    }

    /// After the first tick since a save: what the `saved` scripts wrote in the last tick of
    /// `old`, and no script has written in this one, returns to its value in `start`. A script that
    /// has `failed` wrote nothing, which does not mean that it has let go, so its values wait.
    pub fn release_abandoned(&mut self, start: &Self, old: &Self, map: &NodeMap, saved: &[Writer], failed: &[Writer]) {
        if saved.is_empty() && failed.is_empty() && old.stopped_writes.is_empty() {
            return;
        }
        // A group writes too many fields to hash, so each slot has a bit for each.
        let (mut fields, mut others) = (vec![0_u16; self.identities.len()], HashSet::default());
        self.writes.each(|_, written| match written {
            Written::Field(node, field) => fields[node.index()] |= field.bit(),
            other => others.extend([other]),
        });
        let (mut abandoned, mut waiting) = (Vec::new(), HashSet::default());
        let mut sort = |writer: Writer, written: Written| {
            let written = match written {
                Written::Field(node, field) => map
                    .get(node)
                    .filter(|node| fields.get(node.index()).is_some_and(|bits| bits & field.bit() == 0))
                    .map(|node| Written::Field(node, field)),
                Written::Property(target, path) => {
                    map_target(target, old, self, map).map(|target| Written::Property(target, path))
                }
                Written::Camera => Some(written),
            };
            if failed.contains(&writer) {
                waiting.extend(written.map(|written| (writer, written)));
            } else {
                abandoned.extend(written);
            }
        };
        old.stopped_writes.iter().for_each(|(writer, written)| sort(*writer, written.clone()));
        old.writes.each(|writer, written| {
            if saved.contains(&writer) || failed.contains(&writer) {
                sort(writer, written);
            }
        });
        self.stopped_writes = Arc::new(Vec::from_iter(waiting));
        let now = self.clone();
        for written in abandoned.into_iter().filter(|written| !others.contains(written)) {
            self.release(Run { start, now: &now }, written);
        }
    }

    fn release(&mut self, run: Run, written: Written) {
        match written {
            Written::Camera => self.cameras.chosen = run.start.cameras.chosen,
            Written::Field(node, _) if !self.contains(node) => {}
            Written::Field(node, Field::Visible) => self.visible.set(node.index(), run.baseline(node).visible),
            Written::Field(node, Field::Color) => self.colors.set(node.index(), run.baseline(node).color),
            Written::Field(node, Field::Channel(channel)) => {
                self.channels[channel.index()].set(node.index(), channel.of(&run.baseline(node).pose));
            }
            Written::Property(target, path) => {
                let path = Vec::from_iter(path.steps());
                if matches!(target, Target::Node(node, _) if !self.contains(node)) {
                    return;
                }
                let (mut whole, mut baseline) = (self.whole(target), run.baseline_value(target));
                // Where the file leaves out what holds the field, that goes too.
                let depth = (0..=path.len()).rev().find(|&depth| descend(&mut baseline, &path[..depth], false).is_ok());
                let path = &path[..depth.unwrap_or(0)];
                if let (Ok(field), Ok(value)) = (descend(&mut whole, path, false), descend(&mut baseline, path, false))
                {
                    *field = value.clone();
                }
                if let Target::Node(node, Part::Material) = target
                    && whole == baseline
                {
                    whole = paint_value(run.start, &run.baseline(node).content.paint);
                }
                self.store(target, whole).ok();
            }
        }
    }
}

/// Finds nodes of the new world by key.
#[derive(Default)]
struct Keys {
    /// Built only once a node is not in the slot that it had.
    all: Option<HashMap<u64, NodeId>>,
    added: HashMap<u64, NodeId>,
}

impl Keys {
    fn find(&mut self, world: &World, key: u64, old_slot: u32) -> Option<NodeId> {
        if (old_slot as usize) < world.identities.len()
            && world.identities[old_slot as usize].key == key
            && world.tree.is_alive(old_slot)
        {
            return Some(world.tree.id(old_slot));
        }
        let all = || world.nodes().map(|node| (world.key(node), node)).collect();
        self.added.get(&key).or_else(|| self.all.get_or_insert_with(all).get(&key)).copied()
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

fn file_color(run: Run, node: NodeId) -> Option<Color> {
    let paint = run.now.painters(node).find_map(|above| run.baseline(above).content.paint.as_ref());
    paint.map(|paint| run.start.material_of(paint).color())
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
