//! Where the overlay's nodes are.
//!
//! Their positions are shares of the picture's width and height, with Y downwards. They turn and scale in picture space,
//! whose unit is the picture's height, with Y upwards from its top left corner. So a turn shears nothing.

use glam::{Affine2, DAffine3, DMat3, DVec3, dvec3};

use crate::format::USUAL_ASPECT;
use crate::plan::Pose;
use crate::world::storage::tree::NONE;
use crate::world::{NodeId, World};

/// A matrix into picture space, for a picture of any shape.
#[derive(Clone, Copy, Debug, Default)]
pub struct FlatPlace {
    /// For a picture with no width.
    matrix: DAffine3,
    /// What the translation gains with each unit of the picture's width.
    across: DVec3,
}

/// From shares of a picture with this width over height to its picture space.
pub fn picture_from_shares(aspect: f64) -> DAffine3 {
    DAffine3::from_scale(dvec3(aspect, -1.0, 1.0))
}

impl FlatPlace {
    /// The same in a picture of any shape.
    pub(crate) fn fixed(matrix: Affine2) -> Self {
        let [x, y, at] = [matrix.x_axis, matrix.y_axis, matrix.translation].map(|it| it.as_dvec2().extend(0.0));
        Self { matrix: DAffine3::from_cols(x, y, DVec3::Z, at), across: DVec3::ZERO }
    }

    /// With only its turn and its position, unless it is scaled to nothing.
    pub(crate) fn unscaled(self) -> Self {
        let [x, y, z] = [0, 1, 2].map(|axis| self.matrix.matrix3.col(axis).normalize_or_zero());
        Self { matrix: DAffine3::from_cols(x, y, z, self.matrix.translation), ..self }
    }

    pub fn matrix(self, aspect: f64) -> DAffine3 {
        DAffine3 { translation: self.matrix.translation + self.across * aspect, ..self.matrix }
    }

    /// The same from shares to shares.
    fn in_shares(self, aspect: f64) -> DAffine3 {
        picture_from_shares(1.0 / aspect) * self.matrix(aspect) * picture_from_shares(aspect)
    }

    fn with_ring_turn(self, world: &World, node: NodeId) -> Self {
        world.ring_turn(node).map_or(self, |turn| Self { matrix: self.matrix * DAffine3::from_quat(turn), ..self })
    }

    /// The place of a child of the node that is here.
    pub(crate) fn of_child(self, world: &World, child: NodeId) -> Self {
        let (Self { matrix, across }, pose) = (self.with_ring_turn(world, child), world.pose(child));
        let own = Pose { position: pose.position * dvec3(0.0, -1.0, 1.0), ..pose };
        Self { matrix: matrix * own.matrix(), across: across + matrix.x_axis * pose.position.x }
    }
}

impl World {
    #[inline]
    pub fn has_overlay(&self) -> bool {
        self.roots.last().is_some_and(|root| root.in_overlay)
    }

    /// Whether the node is an item of the scene's `overlay`, or lies below one.
    #[inline]
    pub fn in_overlay(&self, node: NodeId) -> bool {
        self.has_overlay() && self.lineage(node).last().is_some_and(|top| self.blueprint(top).in_overlay)
    }

    /// As `Tree::walk` from the top, without the overlay.
    pub(crate) fn walk_scene(&self) -> impl Iterator<Item = (u32, usize)> {
        let (has_overlay, mut is_in_overlay) = (self.has_overlay(), false);
        self.tree.walk(NONE).filter(move |&(slot, depth)| {
            if has_overlay && depth == 0 {
                is_in_overlay = self.identities[slot as usize].blueprint.in_overlay;
            }
            !is_in_overlay
        })
    }

    /// The picture's width over height as scripts know it. No state may depend on the shape of a window.
    pub fn aspect(&self) -> f64 {
        self.settings.fixed_aspect().unwrap_or(USUAL_ASPECT)
    }

    /// The place of a node in the overlay, or of the overlay itself.
    pub fn flat_place(&self, node: Option<NodeId>) -> FlatPlace {
        let lineage = Vec::from_iter(node.into_iter().flat_map(|node| self.lineage(node)));
        lineage.into_iter().rfold(FlatPlace::default(), |above, node| above.of_child(self, node))
    }

    /// The space that an overlay node's pose is in.
    pub fn flat_parent_place(&self, node: NodeId) -> FlatPlace {
        self.flat_place(self.parent(node)).with_ring_turn(self, node)
    }

    /// What stands for an overlay node's world matrix: its true turn and scale, at its position in shares.
    pub(super) fn overlay_matrix(&self, node: NodeId) -> DAffine3 {
        let (place, aspect) = (self.flat_place(Some(node)), self.aspect());
        DAffine3 { translation: place.in_shares(aspect).translation, ..place.matrix }
    }

    pub(super) fn overlay_from_parent(&self, node: NodeId) -> DAffine3 {
        self.flat_parent_place(node).in_shares(self.aspect())
    }

    /// The turn and scale that an overlay node inherits.
    pub(super) fn overlay_axes_above(&self, node: NodeId) -> DMat3 {
        self.flat_parent_place(node).matrix.matrix3
    }

    /// From the space of a node's children to the world, or in the overlay to shares of the picture.
    pub fn world_from_children(&self, node: NodeId) -> DAffine3 {
        match self.in_overlay(node) {
            true => self.flat_place(Some(node)).in_shares(self.aspect()),
            false => self.world_matrix(node),
        }
    }

    /// The position in the overlay at which the camera shows a world point. One that is behind it is far outside.
    pub fn to_screen(&self, point: DVec3) -> DVec3 {
        const FAR_OUTSIDE: f64 = 100.0;
        let (view, aspect) = (self.view(), self.aspect());
        let camera = view.world_from_camera.as_daffine3();
        let seen = camera.matrix3.transpose() * (point - view.origin - camera.translation);
        let spread = if view.lens.orthographic.is_some() { 1.0 } else { -seen.z };
        let offset =
            seen.truncate() / (2.0 * f64::from(view.half_height(aspect as f32))) * glam::dvec2(1.0 / aspect, -1.0);
        let is_ahead = offset.length() < FAR_OUTSIDE * spread;
        let offset = if is_ahead { offset / spread } else { offset.normalize_or(glam::DVec2::Y) * FAR_OUTSIDE };
        (0.5 + offset).extend(0.0)
    }
}
