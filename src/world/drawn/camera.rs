//! Which camera the scene is seen through, and framing a scene that has none.

use std::sync::Arc;

use glam::{Affine3A, DAffine3, DVec3, Mat3A, Vec3A};

use crate::diagnostic::Diagnostic;
use crate::format::{Camera, Focus, Lens, Named, Origin};
use crate::plan::{Blueprint, Content, Plan, Pose, check_lens, facing};
use crate::world::placement::origin::{WorldBounds, origin_near};
use crate::world::writes::Written;
use crate::world::{Holder, NodeId, Optics, PlayedTrack, View, World};

/// From a framed scene's centre towards the camera: in front, a little to the right and above.
pub const FRAMING_DIRECTION: DVec3 = DVec3::new(0.45, 0.4, 1.0);
const FRAMING_MARGIN: f64 = 1.08;

#[derive(Clone, Debug, Default)]
pub(crate) struct Cameras {
    /// The slot of the scene's own camera, which scripts can move but no path reaches.
    pub own: u32,
    /// The camera node that the scene or a script chose.
    pub chosen: Option<NodeId>,
    /// The camera node from `--camera`, which overrides `chosen`.
    forced: Option<NodeId>,
    /// Set if the scene gives its own camera no position, so that it is placed automatically.
    pub framing: Option<Framing>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Framing {
    target: Option<DVec3>,
    pub bounds: WorldBounds,
    /// Where the camera was put, to tell whether a script has moved it since.
    pose: Pose,
    distance: f64,
}

fn written_camera(plan: &Plan) -> Camera {
    match &plan.file.scene.camera {
        Some(Named::Value(camera)) => Camera::clone(camera),
        _ => Camera::default(),
    }
}

impl Cameras {
    pub fn own_blueprint(plan: &Plan) -> Blueprint {
        let camera = written_camera(plan);
        let mut blueprint =
            Blueprint::unwritten("camera", Content { lens: Some(Arc::new(camera.lens())), ..Content::default() });
        blueprint.pose.position = camera.position.unwrap_or_default().dvec3();
        match (camera.look_at, camera.rotation) {
            (None, Some(rotation)) => blueprint.pose.rotation = rotation.dvec3(),
            (target, _) => blueprint.look_at = Some(target.unwrap_or_default().dvec3()),
        }
        blueprint
    }
}

impl World {
    pub(crate) fn choose_camera(&mut self, plan: &Plan, own: u32) -> Vec<Diagnostic> {
        self.cameras.own = own;
        let camera = written_camera(plan);
        let origin = Origin::root(&plan.file.source).join("camera");
        let mut problems =
            Vec::from_iter(check_lens(&camera.lens()).err().map(|problem| origin.join("far").point(problem)));
        match &plan.file.scene.camera {
            None => {
                let first = self.camera_nodes().find(|&node| self.blueprint(node).model_node.is_none());
                self.cameras.chosen = first;
            }
            Some(Named::Value(_)) => {}
            Some(Named::Name(name)) => match self.find_camera(name) {
                Ok(node) => self.cameras.chosen = Some(node),
                Err(problem) => problems.push(origin.point(problem)),
            },
        }
        problems
            .extend(self.camera_nodes().chain([self.own_camera()]).find_map(|node| self.check_focus(node, &origin)));
        if camera.position.is_none() {
            let (target, pose) = (camera.look_at.map(|target| target.dvec3()), self.pose(self.own_camera()));
            self.cameras.framing = Some(Framing { target, bounds: WorldBounds::EMPTY, pose, distance: 1.0 });
        }
        problems
    }

    /// The node of this name that is nearest to another in the hierarchy, so that each copy of a prefab finds its own.
    pub fn find_nearest(&self, from: NodeId, name: &str) -> Option<NodeId> {
        let is_it = |&above: &NodeId| above != from && self.label(above).name == Some(name);
        let above = self.lineage(from).filter(|&node| node != self.own_camera());
        above.map(Some).chain([None]).find_map(|top| self.find_first(name, top).or(top.filter(is_it)))
    }

    /// `own` is where the scene's own camera is written.
    fn check_focus(&self, camera: NodeId, own: &Origin) -> Option<Diagnostic> {
        let Some(Focus::Node(name)) = &self.content(camera).lens.as_ref()?.focus else { return None };
        self.find_nearest(camera, name).is_none().then(|| {
            let written =
                self.blueprint(camera).origin_of("camera").map_or_else(|| own.clone(), |it| it.join("camera"));
            let problem = Diagnostic::error(format!("there is no node `{name}` to focus on"))
                .hint("give a node this `name`, or give `focus` a distance")
                .suggest(name, self.nodes().filter_map(|node| self.label(node).name));
            written.join("focus").point(problem)
        })
    }

    /// The nodes that have a `camera`, in document order.
    pub fn camera_nodes(&self) -> impl Iterator<Item = NodeId> {
        self.nodes().filter(|&node| self.content(node).lens.is_some() && !self.in_overlay(node))
    }

    /// Finds the camera node with this name. An error has no source location.
    pub fn find_camera(&self, name: &str) -> Result<NodeId, Diagnostic> {
        let found = self.find(name, None);
        let mut cameras = found.nodes().iter().filter(|&&node| self.content(node).lens.is_some());
        match (cameras.next(), cameras.next()) {
            (Some(&camera), None) => Ok(camera),
            (Some(&first), Some(_)) => Err(Diagnostic::error(format!("`{name}` matches several cameras"))
                .hint(format!("name one by its path, such as `{}`", self.path(first)))),
            (None, _) => Err(Diagnostic::error(format!("there is no camera node `{name}`"))
                .hint("give a named node `camera: ()`")
                .suggest(name, self.camera_nodes().map(|node| self.label(node).to_string()))),
        }
    }

    /// The scene's own `camera`, as a node that is outside the hierarchy.
    pub fn own_camera(&self) -> NodeId {
        self.tree.id(self.cameras.own)
    }

    /// The node that the scene is seen through.
    pub fn camera(&self) -> NodeId {
        let mut choices = [self.cameras.forced, self.cameras.chosen].into_iter().flatten();
        choices.find(|&node| self.contains(node)).unwrap_or_else(|| self.own_camera())
    }

    /// Cuts to another camera, for a script.
    pub fn set_camera(&mut self, node: NodeId) -> Result<(), Diagnostic> {
        if self.content(node).lens.is_none() {
            return Err(Diagnostic::error(format!("`{}` is not a camera", self.path(node)))
                .hint("give it `camera: ()` in the scene"));
        }
        self.cameras.chosen = Some(node);
        self.writes.note(Written::Camera);
        Ok(())
    }

    /// Sees through this camera whatever the scene and its scripts choose.
    pub fn force_camera(&mut self, node: NodeId) {
        self.cameras.forced = Some(node);
    }

    pub(crate) fn check_not_own_camera(&self, node: NodeId) -> Result<(), Diagnostic> {
        if node == self.own_camera() {
            return Err(Diagnostic::error("the scene's own camera is outside the hierarchy")
                .hint("use a node with `camera: ()`"));
        }
        Ok(())
    }

    /// The automatic framing, unless the scene or a script has placed the camera.
    pub(crate) fn untouched_framing(&self) -> Option<Framing> {
        self.cameras.framing.filter(|framing| framing.pose == self.pose(self.own_camera()))
    }

    /// Whether automatic framing, if it places the camera in use, has put it in the same place in both.
    pub fn is_framed_like(&self, other: &Self) -> bool {
        self.camera() != self.own_camera()
            || self.cameras.framing.map(|it| it.pose) == other.cameras.framing.map(|it| it.pose)
    }

    /// Puts the scene's own camera where it sees all that is shown, unless the scene or a script has placed it.
    pub fn frame_scene(&mut self) {
        if self.untouched_framing().is_some() && self.camera() == self.own_camera() {
            self.frame_bounds(self.bounds_to_frame());
        }
    }

    /// As `frame_scene`, for a new world. A camera that keys place is framed only once, for the axes that they leave.
    pub(crate) fn frame_first_view(&mut self) {
        self.frame_scene();
        let is_pose =
            |played: &PlayedTrack| matches!(played.track.address.holder, Holder::Transform(_) | Holder::LookAt);
        if self.tracks(Some(self.own_camera())).iter().any(is_pose) {
            self.cameras.framing = None;
        }
    }

    /// The box around all that is shown, now and wherever keys take it.
    pub(crate) fn bounds_to_frame(&self) -> WorldBounds {
        let mut later = self.clone();
        let keyed = self.telling_times().into_iter().map(|time| {
            later.play_keys(time);
            later.bounds(None)
        });
        // Before the first tick, keyed values may not have been written yet.
        let ticked = self.tick.map(|_| self.bounds(None));
        keyed.chain(ticked).reduce(WorldBounds::union).unwrap_or_else(|| self.bounds(None))
    }

    pub(crate) fn frame_bounds(&mut self, bounds: WorldBounds) {
        let Some(Framing { target, .. }) = self.cameras.framing else { return };
        let camera = self.own_camera();
        let (mut center, mut radius) = (bounds.center(), f64::from(bounds.measured.half_size().length()));
        if !center.is_finite() || !radius.is_normal() {
            (center, radius) = (if center.is_finite() { center } else { DVec3::ZERO }, 1.0);
        }
        if let Some(target) = target {
            (center, radius) = (target, radius + target.distance(center));
        }
        let half_angle = self.lens(camera).fov.0.to_radians() / 2.0;
        let distance = FRAMING_MARGIN * radius / libm::sin(half_angle);
        let blueprint = self.blueprint(camera);
        let rotation = if blueprint.look_at.is_some() { facing(-FRAMING_DIRECTION) } else { blueprint.pose.rotation };
        let pose = Pose {
            position: center + crate::plan::quaternion(rotation) * DVec3::Z * distance,
            rotation,
            ..Pose::IDENTITY
        };
        self.put_pose(camera.index(), pose);
        self.cameras.framing = Some(Framing { target, bounds, pose, distance });
    }

    fn lens(&self, camera: NodeId) -> Lens {
        self.content(camera).lens.as_deref().cloned().unwrap_or_default()
    }

    pub fn view(&self) -> View {
        self.view_through(self.camera())
    }

    pub fn view_through(&self, camera: NodeId) -> View {
        let exact = self.world_matrix(camera);
        let matrix = exact.as_affine3a();
        // A camera under a scaled or sheared parent still shows a true picture.
        let back = matrix.z_axis.normalize_or(Vec3A::Z);
        let right = matrix.y_axis.cross(back).normalize_or(back.any_orthonormal_vector());
        let framing = self.untouched_framing().filter(|_| camera == self.own_camera());
        let target = self
            .look_at_target(camera)
            .map_or(DVec3::ZERO, |target| self.world_from_parent(camera).transform_point3(target));
        let lens = self.lens(camera);
        let eye = self.nearer_eye(&lens, exact, target).unwrap_or(exact.translation);
        let distance = framing.map_or_else(|| target.distance(eye), |framing| framing.distance) as f32;
        let focus_distance = if distance.is_normal() { distance } else { 10.0 };
        let origin = origin_near(eye);
        let world_from_camera = Affine3A {
            matrix3: Mat3A::from_cols(right, back.cross(right), back),
            translation: (eye - origin).as_vec3a(),
        };
        let focus = lens.focus.as_ref().and_then(|focus| match focus {
            Focus::Distance(distance) => Some(distance.f32()),
            Focus::Node(name) => {
                let to_node = self.world_position(self.find_nearest(camera, name)?) - eye;
                Some(-to_node.as_vec3a().dot(back)).filter(|ahead| ahead.is_normal() && *ahead > 0.0)
            }
        });
        let lens = Optics::new(&lens, focus);
        View { origin, world_from_camera, lens, focus_distance, fits_width: framing.is_some() }
    }

    /// Moves a distant orthographic camera along its axis towards its target: the same picture, with more precision.
    fn nearer_eye(&self, lens: &Lens, world_from_camera: DAffine3, target: DVec3) -> Option<DVec3> {
        /// The greatest distance from the target, in heights of the picture.
        const FARTHEST: f64 = 200.0;
        let height = lens
            .orthographic
            .filter(|_| lens.near.or(lens.far).is_none() && lens.aperture.0 == 0.0 && self.settings.fog.is_none())?
            .0;
        let (back, from_target) = (world_from_camera.z_axis.try_normalize()?, world_from_camera.translation - target);
        let (ahead, aside) = (from_target.dot(back), from_target.reject_from_normalized(back));
        (ahead > FARTHEST * height && aside.length() < height).then(|| target + aside + back * FARTHEST * height)
    }
}
