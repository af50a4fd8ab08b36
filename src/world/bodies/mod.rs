//! The nodes that have a body: what physics tells scripts about them, and what scripts ask of it.

mod check;
mod relations;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use glam::{DVec3, Vec3};

pub use check::{MAX_COLLIDER_TRIANGLES, MAX_FAULTS};

use super::{CHUNK, ChunkedVec, NodeId, World};
use crate::diagnostic::Diagnostic;
use crate::format::Body;
use crate::plan::{Drawing, Pose};

/// How a body moved in the last tick.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Motion {
    pub node: NodeId,
    pub velocity: Vec3,
    /// In degrees a second.
    pub spin: Vec3,
    /// Whether physics places it, so that keys must not.
    pub is_free: bool,
}

const NO_MOTION: Motion = Motion { node: NodeId::GONE, velocity: Vec3::ZERO, spin: Vec3::ZERO, is_free: false };

/// What scripts have asked of a body since physics last stepped.
#[derive(Clone, Copy, Debug, Default)]
pub struct Request {
    pub velocity: Option<DVec3>,
    pub spin: Option<DVec3>,
    /// The sum of the pushes at a point, which `velocity` already includes, and their moment about the world's origin.
    pub twist: Option<(DVec3, DVec3)>,
}

/// How one body touched another in the last tick.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Contact {
    pub node: NodeId,
    pub other: NodeId,
    pub point: DVec3,
    /// The way that `other` pushes `node`.
    pub normal: DVec3,
    /// The impulse between them.
    pub strength: f64,
    /// The speed at which they met, or 0 if this is no new hit.
    pub impact: f64,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Bodies {
    /// The slots that may have a `body` or a `joint`.
    slots: Arc<BTreeSet<u32>>,
    /// By slot, as far as the last body's.
    motions: ChunkedVec<Motion>,
    requests: Arc<BTreeMap<NodeId, Request>>,
    /// Each pair both ways round, in order of `node` and `other`.
    contacts: Arc<Vec<Contact>>,
}

impl Bodies {
    pub fn list(&mut self, slot: u32, has_body: bool) {
        if has_body && !self.slots.contains(&slot) {
            Arc::make_mut(&mut self.slots).insert(slot);
        } else if !has_body && self.slots.contains(&slot) {
            Arc::make_mut(&mut self.slots).remove(&slot);
        }
    }

    pub fn bytes_apart_from(&self, other: &Self) -> usize {
        let contacts = if Arc::ptr_eq(&self.contacts, &other.contacts) { 0 } else { self.contacts.len() };
        self.motions.bytes_apart_from(&other.motions) + contacts * size_of::<Contact>()
    }
}

impl World {
    pub fn has_bodies(&self) -> bool {
        !self.bodies.slots.is_empty()
    }

    pub fn body(&self, node: NodeId) -> Option<&Arc<Body>> {
        self.content(node).body.as_ref()
    }

    /// The nodes that have a `body`, in order of slot.
    pub fn bodies(&self) -> impl Iterator<Item = (NodeId, &Arc<Body>)> {
        self.bodies.slots.iter().map(|&slot| self.tree.id(slot)).filter_map(|node| Some((node, self.body(node)?)))
    }

    fn motion(&self, node: NodeId) -> Option<&Motion> {
        self.bodies.motions.get(node.index()).filter(|motion| motion.node == node)
    }

    /// Whether physics decides where the node is.
    pub fn is_free(&self, node: NodeId) -> bool {
        self.motion(node).is_some_and(|motion| motion.is_free)
    }

    /// The velocity and the spin of a body, with what scripts have asked for in this tick.
    pub fn velocity_and_spin(&self, node: NodeId) -> Result<[DVec3; 2], Diagnostic> {
        let written = self.needed_body(node)?.dynamic().filter(|body| !body.held);
        let written = written.map_or([DVec3::ZERO; 2], |body| [body.velocity.dvec3(), body.spin.dvec3()]);
        let [velocity, spin] = self.motion(node).map_or(written, |it| [it.velocity.as_dvec3(), it.spin.as_dvec3()]);
        let request = self.bodies.requests.get(&node).copied().unwrap_or_default();
        Ok([request.velocity.unwrap_or(velocity), request.spin.unwrap_or(spin)])
    }

    fn needed_body(&self, node: NodeId) -> Result<&Arc<Body>, Diagnostic> {
        self.body(node).ok_or_else(|| {
            Diagnostic::error(format!("`{}` has no body", self.path(node)))
                .hint("give it `body: Dynamic()` in the scene")
        })
    }

    fn needed_mass(&self, node: NodeId) -> Result<f64, Diagnostic> {
        self.needed_body(node)?.mass().ok_or_else(|| {
            Diagnostic::error(format!("`{}` is a `Fixed` body, which physics does not move", self.path(node)))
                .hint("set its `position` or `rotation`, or make it `Dynamic`")
        })
    }

    pub fn request(&mut self, node: NodeId) -> Result<&mut Request, Diagnostic> {
        self.needed_mass(node)?;
        Ok(Arc::make_mut(&mut self.bodies.requests).entry(node).or_default())
    }

    /// Gives a body an impulse at a world point, or else at its centre of mass.
    pub fn push(&mut self, node: NodeId, impulse: DVec3, at: Option<DVec3>) -> Result<(), Diagnostic> {
        let velocity = self.velocity_and_spin(node)?[0] + impulse / self.needed_mass(node)?;
        let request = self.request(node)?;
        request.velocity = Some(velocity);
        if let Some(point) = at {
            let (sum, moment) = request.twist.unwrap_or_default();
            request.twist = Some((sum + impulse, moment + point.cross(impulse)));
        }
        Ok(())
    }

    /// How a body touched others in the last tick. They are known only if a script asks for them.
    pub fn contacts(&self, node: NodeId) -> Result<impl Iterator<Item = &Contact>, Diagnostic> {
        self.needed_body(node)?;
        let all = &self.bodies.contacts;
        let own = all[all.partition_point(|it| it.node < node)..].iter().take_while(move |it| it.node == node);
        Ok(own.filter(|contact| self.contains(contact.other)))
    }
}

/// The side that physics sees.
impl World {
    pub(crate) fn has_requests(&self) -> bool {
        !self.bodies.requests.is_empty()
    }

    pub(crate) fn take_requests(&mut self) -> BTreeMap<NodeId, Request> {
        if self.has_requests() { std::mem::take(Arc::make_mut(&mut self.bodies.requests)) } else { BTreeMap::new() }
    }

    pub(crate) fn all_contacts(&self) -> &[Contact] {
        &self.bodies.contacts
    }

    pub(crate) fn put_contacts(&mut self, mut contacts: Vec<Contact>) {
        contacts.sort_unstable_by_key(|contact| (contact.node, contact.other));
        if *self.bodies.contacts != contacts {
            self.bodies.contacts = Arc::new(contacts);
        }
    }

    pub(crate) fn put_motion(&mut self, motion: Motion) {
        let (motions, needed) = (&mut self.bodies.motions, motion.node.index() + 1);
        if needed > 2 * motions.len() + CHUNK {
            // The slots between bodies share one chunk.
            let known = std::mem::replace(motions, ChunkedVec::filled(NO_MOTION, needed));
            known.iter().enumerate().for_each(|(slot, motion)| motions.set(slot, *motion));
        } else if needed > motions.len() {
            motions.extend(std::iter::repeat_n(NO_MOTION, needed - motions.len()));
        }
        motions.set(motion.node.index(), motion);
    }

    pub(crate) fn forget_motion(&mut self, node: NodeId) {
        if self.motion(node).is_some() {
            self.bodies.motions.set(node.index(), NO_MOTION);
        }
    }

    /// Drops what has been asked of the nodes that are not `is_new`, as top-level code does when it runs again for a save.
    pub(crate) fn keep_requests(&mut self, is_new: impl Fn(NodeId) -> bool) {
        Arc::make_mut(&mut self.bodies.requests).retain(|&node, _| is_new(node));
    }

    /// Draws a node otherwise, in a write that no script made.
    pub(crate) fn put_drawing(&mut self, node: NodeId, drawing: Arc<Drawing>) {
        Arc::make_mut(self.contents.get_mut(node.index())).drawing = Some(drawing);
    }

    /// The pose that a node was made with.
    pub(crate) fn first_pose(&self, node: NodeId) -> Pose {
        self.identities[node.index()].first_pose()
    }

    /// Whether no node has been added, removed, moved to another parent or given other parts since `earlier`.
    pub(crate) fn has_nodes_of(&self, earlier: &Self) -> bool {
        self.tree.stamp == earlier.tree.stamp
            && self.contents.is_same(&earlier.contents)
            && self.visible.is_same(&earlier.visible)
    }

    pub(crate) fn has_poses_of(&self, earlier: &Self) -> bool {
        self.channels.iter().zip(&earlier.channels).all(|(own, theirs)| own.is_same(theirs))
    }

    /// Bends each cloth and rope `fraction` of the way to its form in the next tick.
    pub(super) fn blend_drapes(&mut self, next: &Self, fraction: f32) {
        if self.contents.is_same(&next.contents) {
            return;
        }
        for (node, _) in next.bodies().filter(|(node, body)| !body.is_rigid() && !next.has_jumped(*node)) {
            let own = self.contains(node).then(|| self.content(node).drawing.as_ref()).flatten();
            let drawings = own.zip(next.content(node).drawing.as_ref());
            if let Some(between) = drawings.and_then(|(own, next)| own.draped_towards(next, fraction)) {
                self.put_drawing(node, between);
            }
        }
    }
}
