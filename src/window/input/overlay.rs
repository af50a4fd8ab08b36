//! The overlay's nodes and the captions under the pointer, and the space that a node's guides are drawn in.

use glam::{DAffine3, Vec2};

use crate::geometry::Bounds;
use crate::viewing::viewport::Viewport;
use crate::window::session::Session;
use crate::world::{NodeId, picture_from_shares};

impl Session {
    /// The nodes that are drawn over the picture at a position in the window, frontmost first.
    pub fn flat_nodes_at(&self, position: Vec2) -> Vec<NodeId> {
        let (viewport, flats) = (self.viewport(), self.playback.snapshot().frame.overlay.iter());
        let under = flats.rev().filter(|flat| flat.covers(viewport.in_shares(position), viewport.aspect()));
        let mut nodes = Vec::from_iter(under.map(|flat| flat.node).filter(|&node| self.world().contains(node)));
        nodes.dedup();
        nodes
    }

    /// The scene's call-outs at a position in the window, and how far along the ray each is. One on top comes before all.
    pub fn call_outs_at(&self, position: Vec2) -> Vec<(NodeId, f32)> {
        let (viewport, frame) = (self.viewport(), &self.playback.snapshot().frame);
        let slant = -viewport.ray(position).1.dot(viewport.view.world_from_camera.z_axis.into());
        let mut labels = frame.call_outs_in_picture(&viewport.view, viewport.aspect());
        labels.retain(|(it, _)| it.covers(viewport.in_shares(position), viewport.aspect()));
        labels.iter().map(|(it, ahead)| (it.node, ahead.map_or(f32::NEG_INFINITY, |ahead| ahead / slant))).collect()
    }

    /// Whether a node of the overlay is the selected one or lies below it. A caption does not move with its parent.
    fn moves_with_selection(&self, node: NodeId) -> bool {
        let (world, selected) = (self.world(), self.selection.node());
        Some(node) == selected
            || (world.contains(node) && world.in_overlay(node) && world.lineage(node).any(|it| Some(it) == selected))
    }

    pub fn is_on_flat_selection(&self, position: Vec2) -> bool {
        self.viewport().contains(position)
            && self.flat_nodes_at(position).into_iter().any(|node| self.moves_with_selection(node))
    }

    /// The corners in the window of the box around what the selection draws over the picture.
    pub fn flat_selection_box(&self) -> Option<[Vec2; 2]> {
        let (viewport, frame) = (self.viewport(), &self.playback.snapshot().frame);
        self.selection.node()?;
        let labels = frame.call_outs_in_picture(&viewport.view, viewport.aspect());
        let on_top = labels.iter().filter(|(_, ahead)| ahead.is_none()).map(|(label, _)| label);
        let flats = frame.overlay.iter().chain(on_top);
        let boxes =
            flats.filter(|flat| self.moves_with_selection(flat.node)).map(|flat| flat.bounds(viewport.aspect()));
        let bounds = Some(boxes.fold(Bounds::EMPTY, Bounds::union)).filter(|bounds| !bounds.is_empty())?;
        Some([bounds.min, bounds.max].map(|corner| viewport.corner + corner.truncate() * viewport.size))
    }

    /// The viewport that shows a node, and the matrix from the space of its `position` to that viewport's world.
    pub fn space_of(&self, node: NodeId) -> (Viewport, DAffine3) {
        let (world, viewport) = (self.world(), self.viewport());
        if !world.in_overlay(node) {
            return (viewport, world.world_from_parent(node));
        }
        let aspect = f64::from(viewport.aspect());
        (viewport.of_overlay(), world.flat_parent_place(node).matrix(aspect) * picture_from_shares(aspect))
    }
}
