//! Reading and writing where nodes are, in full precision.

use std::borrow::Cow;
use std::cell::RefCell;
use std::ops::Range;
use std::sync::Arc;

use glam::{DAffine3, DMat3, DQuat, DVec3};

use crate::diagnostic::Diagnostic;
use crate::plan::{Pose, euler_degrees, facing, quaternion};
use crate::world::{ChunkedVec, Field, Group, NodeId, World};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Transform {
    Position,
    Rotation,
    Scale,
}

impl Transform {
    pub const ALL: [Self; 3] = [Self::Position, Self::Rotation, Self::Scale];

    pub fn of(self, pose: &Pose) -> DVec3 {
        [pose.position, pose.rotation, pose.scale][self as usize]
    }

    /// Its X, Y and Z.
    #[inline]
    pub const fn channels(self) -> [Channel; 3] {
        let first = 3 * self as u8;
        [Channel(first), Channel(first + 1), Channel(first + 2)]
    }
}

/// One component of position, rotation or scale.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Channel(u8);

impl Channel {
    pub const ALL: [Self; 9] = [Self(0), Self(1), Self(2), Self(3), Self(4), Self(5), Self(6), Self(7), Self(8)];

    #[inline]
    pub(crate) fn index(self) -> usize {
        self.0.into()
    }

    #[inline]
    pub fn of(self, pose: &Pose) -> f64 {
        [&pose.position, &pose.rotation, &pose.scale][self.index() / 3][self.index() % 3]
    }
}

impl World {
    #[inline(always)]
    pub fn get(&self, node: NodeId, channel: Channel) -> f64 {
        self.channels[channel.index()][node.index()]
    }

    /// The caller checks that the value is finite.
    #[inline(always)]
    pub fn set(&mut self, node: NodeId, channel: Channel, value: f64) {
        self.channels[channel.index()].set(node.index(), value);
        self.writes.note_node(node, Field::Channel(channel).bit());
    }

    #[inline(always)]
    pub fn vector(&self, node: NodeId, transform: Transform) -> DVec3 {
        let [x, y, z] = &self.channels.as_chunks().0[transform as usize];
        DVec3::new(x[node.index()], y[node.index()], z[node.index()])
    }

    #[inline(always)]
    pub fn set_vector(&mut self, node: NodeId, transform: Transform, value: DVec3) {
        let [x, y, z] = &mut self.channels.as_chunks_mut().0[transform as usize];
        x.set(node.index(), value.x);
        y.set(node.index(), value.y);
        z.set(node.index(), value.z);
        let [x, y, z] = transform.channels();
        self.writes.note_node(node, Field::Channel(x).bit() | Field::Channel(y).bit() | Field::Channel(z).bit());
    }

    /// A whole channel. Its clone is a snapshot that `ChunkedVec::gather` can read later, with a group's `slots`.
    pub fn column(&self, channel: Channel) -> &ChunkedVec<f64> {
        &self.channels[channel.index()]
    }

    /// Writes one value to each node of a group that `living` has returned.
    pub fn set_all(&mut self, group: &Group, channel: Channel, values: &[f64]) {
        self.channels[channel.index()].scatter(group.slots(), values);
        self.writes.note_group(group, Field::Channel(channel));
    }

    /// As `set_all`, with values that are worked out as they are written: see `ChunkedVec::scatter_with`.
    pub fn set_all_with<'a>(
        &mut self,
        group: &Group,
        channel: Channel,
        values_of: impl FnMut(Range<usize>) -> Cow<'a, [f64]>,
    ) {
        self.channels[channel.index()].scatter_with(group.slots(), values_of);
        self.writes.note_group(group, Field::Channel(channel));
    }

    pub fn pose(&self, node: NodeId) -> Pose {
        let of = |transform| self.vector(node, transform);
        Pose { position: of(Transform::Position), rotation: of(Transform::Rotation), scale: of(Transform::Scale) }
    }

    /// Sets a pose without logging the write, for changes that no script made.
    pub(crate) fn put_pose(&mut self, slot: usize, pose: Pose) {
        Channel::ALL.into_iter().for_each(|channel| self.channels[channel.index()].set(slot, channel.of(&pose)));
    }

    /// As `put_pose`, but leaves the scale.
    #[inline]
    pub(crate) fn put_place(&mut self, node: NodeId, position: DVec3, rotation: DVec3) {
        for (channel, &value) in self.channels.iter_mut().zip([position.to_array(), rotation.to_array()].as_flattened())
        {
            channel.set(node.index(), value);
        }
    }

    /// The rotation that a `Ring` repeat gives a copy, on top of its pose.
    pub fn ring_turn(&self, node: NodeId) -> Option<DQuat> {
        self.tree.links[node.index()].turn?;
        let identity = &self.identities[node.index()];
        let (axis, degrees) = identity.blueprint.turn_of_copy(identity.copy?)?;
        Some(DQuat::from_axis_angle(DVec3::AXES[axis as usize], degrees.to_radians()))
    }

    /// From the node's space to its parent's, with a ring's turn.
    pub fn local_matrix(&self, node: NodeId) -> DAffine3 {
        let matrix = self.pose(node).matrix();
        self.ring_turn(node).map_or(matrix, |turn| DAffine3::from_quat(turn) * matrix)
    }

    pub fn world_matrix(&self, node: NodeId) -> DAffine3 {
        if self.in_overlay(node) {
            return self.overlay_matrix(node);
        }
        let mut matrix = self.recalled_matrix(node);
        for above in self.lineage(node).skip(1) {
            matrix = self.recalled_matrix(above) * matrix;
        }
        matrix
    }

    /// As `local_matrix`, but cached, since scripts that walk a tree ask for the same ancestors again and again.
    #[inline]
    fn recalled_matrix(&self, node: NodeId) -> DAffine3 {
        /// The bits of a pose, and its matrix.
        type Known = ([u64; 9], DAffine3);
        const KEPT: usize = 61;
        thread_local! {
            static RECENT: RefCell<[Option<Known>; KEPT]> = const { RefCell::new([None; KEPT]) };
        }
        if self.tree.links[node.index()].turn.is_some() {
            return self.local_matrix(node);
        }
        let mut pose = [0; 9];
        pose.iter_mut().zip(&self.channels).for_each(|(bits, channel)| *bits = channel[node.index()].to_bits());
        RECENT.with_borrow_mut(|recent| match &mut recent[node.index() % KEPT] {
            Some((known, matrix)) if *known == pose => *matrix,
            entry => entry.insert((pose, self.local_matrix(node))).1,
        })
    }

    /// From the space that the node's `position` is in, to the world.
    pub fn world_from_parent(&self, node: NodeId) -> DAffine3 {
        if self.in_overlay(node) {
            return self.overlay_from_parent(node);
        }
        let parent = self.parent(node).map_or(DAffine3::IDENTITY, |parent| self.world_matrix(parent));
        self.ring_turn(node).map_or(parent, |turn| parent * DAffine3::from_quat(turn))
    }

    pub fn world_position(&self, node: NodeId) -> DVec3 {
        self.world_from_parent(node).transform_point3(self.vector(node, Transform::Position))
    }

    /// Every node with its world matrix, in document order.
    pub fn world_matrices(&self) -> impl Iterator<Item = (NodeId, DAffine3)> {
        let mut above = vec![DAffine3::IDENTITY];
        self.descendants(None).map(move |(node, depth)| {
            above.truncate(depth + 1);
            above.push(above[depth] * self.local_matrix(node));
            (node, if self.in_overlay(node) { self.overlay_matrix(node) } else { above[depth + 1] })
        })
    }

    pub(crate) fn set_world_matrix(&mut self, node: NodeId, matrix: DAffine3) {
        let mut local = self.world_from_parent(node).inverse() * matrix;
        if self.in_overlay(node) {
            local.matrix3 = self.overlay_axes_above(node).inverse() * matrix.matrix3;
        }
        let (scale, rotation, position) = local.to_scale_rotation_translation();
        // Under a parent with a scale of zero, no local pose gives this matrix.
        if scale.is_finite() && rotation.is_finite() && position.is_finite() {
            self.set_vector(node, Transform::Position, position);
            self.set_vector(node, Transform::Rotation, euler_degrees(rotation));
            self.set_vector(node, Transform::Scale, scale);
        }
    }

    /// Turns a node about one of its own axes.
    pub fn rotate(&mut self, node: NodeId, axis: DVec3, degrees: f64) -> Result<(), Diagnostic> {
        let Some(axis) = axis.try_normalize() else {
            return Err(
                Diagnostic::error("the axis to turn about has no direction").hint("use one such as `vec3(0, 1, 0)`")
            );
        };
        let turned =
            quaternion(self.vector(node, Transform::Rotation)) * DQuat::from_axis_angle(axis, degrees.to_radians());
        self.set_vector(node, Transform::Rotation, euler_degrees(turned));
        Ok(())
    }

    /// Turns a node's -Z towards a world point, with its Y as near the world's as can be.
    /// A node that is at the point stays as it is.
    pub fn look_at(&mut self, node: NodeId, target: DVec3) {
        let parent_from_world = self.world_from_parent(node).inverse();
        let direction = parent_from_world.transform_point3(target) - self.vector(node, Transform::Position);
        let Some(forward) = direction.try_normalize() else { return };
        let up = parent_from_world.transform_vector3(DVec3::Y).normalize_or_zero();
        let rotation = match forward.cross(up).try_normalize() {
            Some(right) if up != DVec3::Y => {
                euler_degrees(DQuat::from_mat3(&DMat3::from_cols(right, right.cross(forward), -forward)))
            }
            _ => facing(direction),
        };
        self.set_vector(node, Transform::Rotation, rotation);
    }

    /// Moves a node with no blending from where it was, and no trail across the gap.
    pub fn teleport(&mut self, node: NodeId, position: DVec3) {
        self.set_vector(node, Transform::Position, position);
        Arc::make_mut(&mut self.teleported).insert(node.slot());
    }
}
