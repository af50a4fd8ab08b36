//! Carrying the bodies' motion over a save. One whose start has been edited starts again, with all that is tied to it.

use foldhash::{HashMap, HashSet};
use glam::DVec3;
use rapier3d::prelude::RigidBodyHandle;

use super::soft::Grip;
use super::space;
use super::state::State;
use crate::format::Body;
use crate::plan::{Content, Pose};
use crate::world::{Contact, NodeId, NodeMap, World};

/// The worlds on both sides of a save, as top-level code left them, and the old one as it ran.
#[derive(Clone, Copy)]
pub struct Save<'a> {
    pub old_start: &'a World,
    pub old: &'a World,
    pub start: &'a World,
    pub map: &'a NodeMap,
}

/// How a node started: its parts, its own pose, and where that was in the world if it was there at time 0.
fn beginning<'a>(start: &'a World, now: &'a World, node: NodeId) -> (&'a Content, Pose, Option<rapier3d::math::Pose>) {
    if start.contains(node) {
        (start.content(node), start.pose(node), Some(space::place(start, node, DVec3::ZERO).0))
    } else {
        (&now.blueprint(node).content, now.first_pose(node), None)
    }
}

impl Save<'_> {
    fn has_edited_start(self, from: NodeId, world: &World, to: NodeId) -> bool {
        let (old, new) = (beginning(self.old_start, self.old, from), beginning(self.start, world, to));
        let launch = |body: &Body| {
            let motion = body.dynamic().map(|body| (body.velocity, body.spin, body.held));
            (std::mem::discriminant(body), motion, body.pins().to_vec())
        };
        let is_retied = |joint| old.0.joint.as_ref().is_none_or(|old| !old.is_placed_like(joint));
        (old.1.position, old.1.rotation, old.2) != (new.1.position, new.1.rotation, new.2)
            || old.0.body.as_deref().map(launch) != new.0.body.as_deref().map(launch)
            || new.0.joint.as_deref().is_some_and(is_retied)
            || (old.1.scale != new.1.scale && new.0.body.as_ref().is_some_and(|body| !body.is_rigid()))
    }
}

impl State {
    pub fn carry(&mut self, save: Save, world: &mut World) {
        let restarted = self.restarted(save, world);
        let kept = |node: NodeId| save.map.get(node).filter(|_| !restarted.contains(&node));
        let moving = self.rigid.iter().filter(|(node, rigid)| rigid.is_free && restarted.contains(*node));
        for node in moving.filter_map(|(&node, _)| save.map.get(node)) {
            let Pose { position, rotation, .. } = beginning(save.start, world, node).1;
            world.put_place(node, position, rotation);
        }
        for (node, mut rigid) in std::mem::take(&mut self.rigid) {
            rigid.shown = None;
            match kept(node) {
                Some(node) => drop(self.rigid.insert(node, rigid)),
                None => self.remove_rigid(&rigid),
            }
        }
        for (node, mut soft) in std::mem::take(&mut self.soft) {
            soft.holds.iter_mut().for_each(|hold| hold.node = save.map.get(hold.node).unwrap_or(NodeId::GONE));
            match kept(node) {
                Some(node) => drop(self.soft.insert(node, soft)),
                None => self.engine.remove_soft_body(soft.handle),
            }
        }
        let contact = |it: &Contact| Some(Contact { node: kept(it.node)?, other: kept(it.other)?, ..*it });
        world.put_contacts(save.old.all_contacts().iter().filter_map(contact).collect());
        world.keep_requests(|node| !self.rigid.contains_key(&node) && !self.soft.contains_key(&node));
        self.problems.clear();

        // A save has undone what keys wrote, and they must leave the free bodies alone.
        self.tell_motions(world);
        world.play_keys(world.tick_time());
        self.show(world);
        self.follow(world, None, true);
        self.tell_motions(world);
    }

    /// The old nodes of the bodies that start again.
    fn restarted(&self, save: Save, world: &World) -> HashSet<NodeId> {
        let owners: HashMap<RigidBodyHandle, NodeId> =
            self.rigid.iter().map(|(&node, rigid)| (rigid.handle, node)).collect();
        let joints = self
            .engine
            .joints
            .iter()
            .filter_map(|(_, joint)| Some([*owners.get(&joint.body1())?, *owners.get(&joint.body2())?]));
        let pins = self.soft.iter().flat_map(|(&node, soft)| soft.holds.iter().map(move |hold| (node, hold)));
        let pins =
            pins.filter_map(
                |(node, hold)| if let Grip::Pulls(body) = hold.grip { Some([node, *owners.get(&body)?]) } else { None },
            );
        let mut ties = HashMap::<NodeId, Vec<NodeId>>::default();
        for [one, other] in joints.chain(pins) {
            ties.entry(one).or_default().push(other);
            ties.entry(other).or_default().push(one);
        }
        let is_edited = |&from: &NodeId| save.map.get(from).is_some_and(|to| save.has_edited_start(from, world, to));
        let mut unvisited = Vec::from_iter(self.rigid.keys().chain(self.soft.keys()).copied().filter(is_edited));
        let mut restarted = HashSet::from_iter(unvisited.iter().copied());
        while let Some(node) = unvisited.pop() {
            let is_moved_by_physics = |node: &NodeId| self.rigid.get(node).is_none_or(|rigid| rigid.is_free);
            let tied = ties.get(&node).into_iter().flatten().copied().filter(is_moved_by_physics);
            unvisited.extend(tied.filter(|&other| restarted.insert(other)));
        }
        restarted
    }
}
