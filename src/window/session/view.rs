//! How the window looks at the scene: the picture's place, the orbit about the scene's camera, and the view mode.

use glam::Vec2;

use super::placement::Placement;
use crate::player::Snapshot;
use crate::render::ViewMode;
use crate::window::input::orbit::{self, Orbit};
use crate::window::input::viewport::Viewport;
use crate::world::{Frame, NodeId, View};

#[derive(Default)]
pub struct WindowView {
    pub placement: Placement,
    pub mode: ViewMode,
    orbit: Orbit,
    /// The scene's camera when the view was kept. The orbit is reset as soon as the new camera arrives.
    pub replaced_camera: Option<View>,
}

impl WindowView {
    pub fn viewport(&self, frame: &Frame) -> Viewport {
        let [corner, size] = self.placement.picture_in_points();
        Viewport { view: self.orbit.apply(&frame.view), corner, size }
    }

    pub fn reset(&mut self) {
        self.orbit = Orbit::default();
    }

    pub fn follow(&mut self, frame: &Frame) {
        if self.replaced_camera.take_if(|camera| *camera != frame.view).is_some() {
            self.reset();
        }
    }

    fn aim(&mut self, frame: &Frame) {
        if self.orbit.is_at_rest() {
            self.orbit.aim(&frame.view, frame.bounds(|_| true));
        }
    }

    /// Below 1 moves closer.
    pub fn zoom(&mut self, frame: &Frame, factor: f32) {
        self.aim(frame);
        self.orbit.zoom(factor);
    }

    pub fn turn(&mut self, frame: &Frame, points: Vec2, starts_drag: bool) {
        if starts_drag {
            self.aim(frame);
        }
        self.orbit.turn(&frame.view, points);
    }

    pub fn pan(&mut self, frame: &Frame, points: Vec2) {
        self.aim(frame);
        let viewport = self.viewport(frame);
        self.orbit.pan(viewport.world_offset(orbit::focus(&viewport.view), -points));
    }

    /// Fills the window with a node and all below it, or else with the whole scene.
    pub fn frame_node(&mut self, Snapshot { world, frame, .. }: &Snapshot, node: Option<NodeId>) {
        let within = node.map(|node| foldhash::HashSet::from_iter(world.subtree(node).map(|node| node.slot())));
        let bounds = frame.bounds(|slot| within.as_ref().is_none_or(|within| within.contains(&slot)));
        let (centre, radius) = match node {
            _ if !bounds.is_empty() => (bounds.center(), bounds.half_size().length()),
            Some(node) => (frame.view.measure(world.world_position(node)), 0.0),
            None => return,
        };
        self.orbit.frame(&frame.view, self.viewport(frame).aspect(), centre, radius);
    }
}
