//! How the window looks at the scene: the picture's place, the camera, the orbit about it, and the view mode.

use glam::Vec2;

use super::orbit::{self, Orbit};
use super::placement::Placement;
use super::viewport::Viewport;
use crate::player::Snapshot;
use crate::render::ViewMode;
use crate::world::{Frame, NodeId, View, World};

#[derive(Default)]
pub struct WindowView {
    pub placement: Placement,
    pub mode: ViewMode,
    /// The camera that the user has picked in place of the scene's choice.
    picked: Option<PickedCamera>,
    /// What the orbit is laid over.
    camera: View,
    /// Whether `camera` has stopped following the scene, so that a camera can be watched and moved from outside.
    is_free: bool,
    orbit: Orbit,
    /// The camera's view when this one was written into it. The orbit is reset as soon as another arrives.
    replaced_camera: Option<View>,
}

struct PickedCamera {
    /// Its `World::key`, by which it is found again after saves and seeks.
    key: u64,
    node: Option<NodeId>,
    structure_stamp: u64,
}

impl WindowView {
    pub fn viewport(&self) -> Viewport {
        let [corner, size] = self.placement.picture_in_points();
        Viewport { view: self.orbit.apply(&self.camera), corner, size }
    }

    /// The camera that is looked through and steered.
    pub fn camera(&self, world: &World) -> NodeId {
        self.picked().filter(|&node| world.content(node).lens.is_some()).unwrap_or_else(|| world.camera())
    }

    /// The camera that the user has picked, while it exists.
    pub fn picked(&self) -> Option<NodeId> {
        self.picked.as_ref()?.node
    }

    /// What a camera sees, measured as the frame is.
    pub fn through(snapshot: &Snapshot, camera: NodeId) -> View {
        match camera == snapshot.world.camera() {
            true => snapshot.frame.view,
            false => snapshot.world.view_through(camera).measured_from(snapshot.frame.view.origin),
        }
    }

    /// Whether the picture is other than what the camera sees.
    pub fn is_steered(&self) -> bool {
        self.is_free || !self.orbit.is_at_rest()
    }

    pub fn is_free(&self) -> bool {
        self.is_free
    }

    /// Keeps the picture's viewpoint where it is, whatever the camera does from now on.
    pub fn set_free(&mut self) {
        (self.camera, self.orbit) = (self.viewport().view, Orbit::default());
        (self.is_free, self.replaced_camera) = (true, None);
    }

    /// Goes to a free view. From the camera's own place it first steps back and up, so that the camera is seen.
    pub fn step_outside(&mut self) {
        if !self.is_steered() {
            self.orbit.zoom(3.0);
            self.orbit.turn(&self.camera, Vec2::new(-60.0, 50.0));
        }
        self.set_free();
    }

    /// `None` is whichever camera the scene uses.
    pub fn look_through(&mut self, snapshot: &Snapshot, camera: Option<NodeId>) {
        let (world, structure_stamp) = (&snapshot.world, snapshot.world.structure_stamp());
        self.picked = camera.map(|node| PickedCamera { key: world.key(node), node: Some(node), structure_stamp });
        (self.orbit, self.is_free, self.replaced_camera) = (Orbit::default(), false, None);
        self.follow(snapshot);
    }

    /// Takes back the steering, or else goes back to the scene's camera.
    pub fn go_back(&mut self, snapshot: &Snapshot) {
        self.look_through(snapshot, self.picked().filter(|_| self.is_steered()));
    }

    /// Call this after writing the view into the camera.
    pub fn hand_over(&mut self, snapshot: &Snapshot) {
        self.replaced_camera = self.is_steered().then(|| Self::through(snapshot, self.camera(&snapshot.world)));
    }

    pub fn follow(&mut self, snapshot: &Snapshot) {
        let world = &snapshot.world;
        self.placement.aspect = snapshot.frame.settings.fixed_aspect();
        if let Some(picked) = self.picked.as_mut().filter(|picked| picked.structure_stamp != world.structure_stamp()) {
            let same = picked.node.filter(|&node| world.contains(node) && world.key(node) == picked.key);
            (picked.node, picked.structure_stamp) =
                (same.or_else(|| world.find_key(picked.key)), world.structure_stamp());
        }
        let view = Self::through(snapshot, self.camera(world));
        if self.replaced_camera.take_if(|replaced| *replaced != view).is_some() {
            (self.orbit, self.is_free) = (Orbit::default(), false);
        }
        self.camera = if self.is_free { self.camera.measured_from(view.origin) } else { view };
    }

    fn aim(&mut self, frame: &Frame) {
        self.replaced_camera = None;
        if self.orbit.is_at_rest() {
            self.orbit.aim(&self.camera, frame.bounds(|_| true));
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
        self.orbit.turn(&self.camera, points);
    }

    pub fn pan(&mut self, frame: &Frame, points: Vec2) {
        self.aim(frame);
        let viewport = self.viewport();
        self.orbit.pan(viewport.world_offset(orbit::focus(&viewport.view), -points));
    }

    /// Fills the window with a node and all below it, or else with the whole scene.
    pub fn frame_node(&mut self, Snapshot { world, frame, .. }: &Snapshot, node: Option<NodeId>) {
        let node = node.filter(|&node| !world.in_overlay(node));
        let within = node.map(|node| foldhash::HashSet::from_iter(world.subtree(node).map(|node| node.slot())));
        let bounds = frame.bounds(|slot| within.as_ref().is_none_or(|within| within.contains(&slot)));
        let (centre, radius) = match node {
            _ if !bounds.is_empty() => (bounds.center(), bounds.half_size().length()),
            Some(node) => (frame.view.measure(world.world_position(node)), 0.0),
            None => return,
        };
        self.orbit.frame(&self.camera, self.viewport().aspect(), centre, radius);
    }
}
