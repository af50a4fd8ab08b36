//! The window's view as a camera's fields, as its keys, or as lines for a script.

use glam::{DQuat, DVec3};
use serde_json::json;

use super::editing::Editing;
use super::keyed::{KeyEdit, Keyed};
use super::place;
use super::written::{self, Written};
use crate::diagnostic::Diagnostic;
use crate::format::syntax::quote;
use crate::plan::euler_degrees;
use crate::viewing::orbit;
use crate::window::input::rounding::{power_of_ten_below, round_to, rounded};
use crate::world::{NodeId, Transform, View, World};

const DEGREES_STEP: f64 = 0.01;

/// What a camera needs in order to show a view.
pub struct Shot<'a> {
    world: &'a World,
    camera: NodeId,
    /// In the space of the camera's parent, as is `rotation`.
    position: DVec3,
    rotation: DVec3,
    /// In the world.
    focus: DVec3,
    /// What lengths are rounded to.
    step: f64,
    /// The height that an orthographic camera has, and the one that it needs.
    heights: Option<[f64; 2]>,
    is_level: bool,
}

impl<'a> Shot<'a> {
    pub fn new(world: &'a World, camera: NodeId, view: &View) -> Self {
        let parent_from_world = world.world_from_parent(camera).inverse();
        let axes = parent_from_world.matrix3 * view.world_from_camera.matrix3.as_dmat3();
        let [x, y, z] = [0, 1, 2].map(|axis| axes.col(axis).normalize());
        let heights = world.view_through(camera).lens.orthographic.zip(view.lens.orthographic).map(|(old, new)| {
            [old.0, if old == new { old.0 } else { round_to(new.0, power_of_ten_below(new.0) / 1000.0) }]
        });
        let turn = view.world_from_camera.matrix3;
        Self {
            world,
            camera,
            position: parent_from_world.transform_point3(view.in_world(view.world_from_camera.translation.into())),
            rotation: euler_degrees(DQuat::from_rotation_axes(x, y, z)),
            focus: view.in_world(orbit::focus(view)),
            step: power_of_ten_below(view.focus_distance.into()) / 1000.0,
            heights,
            is_level: turn.x_axis.y.abs() < 1e-4 && turn.y_axis.y > 1e-4,
        }
    }

    /// The position, and the `look_at` or the rotation: each as it is written, and as it is to be.
    fn pose(&self, keyed: &Keyed) -> Result<[(Written, DVec3); 2], Diagnostic> {
        let Self { world, camera, .. } = *self;
        let unwritten =
            || Diagnostic::error("a script made this camera, so no file holds it").hint("give the scene a `camera`");
        let position = Written::find(world, camera, keyed, Transform::Position).ok_or_else(unwritten)?;
        let (turn, wanted, step) = if written::aims(world, camera, keyed) {
            let target = world.world_from_parent(camera).inverse().transform_point3(self.focus);
            (Written::look_at(world, camera, keyed).ok_or_else(unwritten)?, target, self.step)
        } else {
            let turn = Written::find(world, camera, keyed, Transform::Rotation).ok_or_else(unwritten)?;
            let nearest = unwound(self.rotation, world.pose(camera).rotation);
            (turn, world.vector_to_key(camera, Transform::Rotation, nearest), DEGREES_STEP)
        };
        let place = world.vector_to_key(camera, Transform::Position, self.position);
        // A number that the user has not steered keeps its digits.
        let settled = |written: Written, wanted: DVec3, step: f64| {
            let is_same = (wanted - written.value).abs().cmplt(DVec3::splat(step / 2.0));
            let value = DVec3::select(is_same, written.value, rounded(wanted, step));
            (written, value)
        };
        Ok([settled(position, place, self.step), settled(turn, wanted, step)])
    }

    /// Writes it into the fields of a camera that has no keys.
    pub fn keep(&self, editing: &mut Editing, keyed: &Keyed) -> Result<(), Diagnostic> {
        let is_framing = place::is_framing(self.world, self.camera);
        for (mut written, value) in self.pose(keyed)? {
            match is_framing {
                true => editing.set(&written.origin, &json!(value.to_array())),
                false => _ = written.set(editing, value),
            }
        }
        if let Some([_, height]) = self.heights.filter(|[old, new]| old != new)
            && let Some(lens) = place::of_field(self.world, self.camera, "camera")
        {
            editing.set(&lens.join("orthographic"), &json!(height));
        }
        editing.take_refusal().map_or(Ok(()), Err)
    }

    /// The keys that give it at the playhead. Without `turns`, the camera's direction is left to a script.
    pub fn keys(&self, keyed: &Keyed, turns: bool) -> Result<Vec<KeyEdit>, Diagnostic> {
        let (mut edits, is_first) = (Vec::new(), !is_keyed(keyed));
        for (written, value) in self.pose(keyed)?.into_iter().take(if turns { 2 } else { 1 }) {
            let (old, new) = (written.json(), json!(value.to_array()));
            let key = if is_first { Keyed::start } else { Keyed::key };
            edits.extend(key(keyed, &written.path, &old, &new));
        }
        if let Some([old, new]) = self.heights {
            edits.extend(keyed.key(&["camera", "orthographic"], &json!(old), &json!(new)));
        }
        Ok(edits)
    }

    pub fn script(&self) -> String {
        let Self { world, camera, .. } = *self;
        let name = match camera == world.camera() {
            true => "scene.camera".to_owned(),
            false => format!("scene[{}]", quote(&world.path(camera))),
        };
        let spell = |vector: DVec3, step: f64| {
            let DVec3 { x, y, z } = rounded(vector, step);
            format!("vec3({x}, {y}, {z})")
        };
        let turn = match self.is_level {
            true => format!("look_at({})", spell(self.focus, self.step)),
            false => format!("rotation = {}", spell(self.rotation, DEGREES_STEP)),
        };
        let height =
            self.heights.filter(|[old, new]| old != new).map(|[_, new]| format!("camera.orthographic = {new}"));
        let lines = [format!("position = {}", spell(self.position, self.step)), turn].into_iter().chain(height);
        lines.map(|line| format!("{name}.{line};\n")).collect()
    }
}

/// Whether keys move, turn or zoom a camera.
pub fn is_keyed(keyed: &Keyed) -> bool {
    [&["position"][..], &["look_at"], &["rotation"], &["camera", "orthographic"]].iter().any(|path| keyed.touches(path))
}

/// Of all the degrees that give the same turn, those nearest to `near`.
fn unwound(degrees: DVec3, near: DVec3) -> DVec3 {
    let over_the_top = DVec3::new(180.0 - degrees.x, degrees.y + 180.0, degrees.z + 180.0);
    let [plain, other] = [degrees, over_the_top].map(|turn| turn + ((near - turn) / 360.0).round() * 360.0);
    if other.distance(near) < plain.distance(near) { other } else { plain }
}
