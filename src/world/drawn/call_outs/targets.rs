//! What each call-out points at, and whether it shows.

use std::sync::Arc;

use foldhash::HashSet;
use glam::{DVec3, Vec3};

use super::{Home, PlacedCallOut, Spot};
use crate::diagnostic::Diagnostic;
use crate::format::{Origin, from_ron};
use crate::world::drawn::flat::{Flat, Units};
use crate::world::placement::overlay::FlatPlace;
use crate::world::{Batch, Frame, NodeId, World, affine};

const MAX_PROBLEMS: usize = 20;

/// Whether a point that is so high over a section's plane is removed. One on the plane stays, despite rounding.
fn is_removed(height: f64, point: DVec3) -> bool {
    height > 1e-9 * (1.0 + point.length())
}

impl World {
    /// The node that a label's leader goes to and where it ends, unless nothing of that node shows.
    pub(in crate::world::drawn) fn aim(&self, label: NodeId, name: &str) -> Option<(NodeId, Spot)> {
        let target = self.find_nearest(label, name).filter(|&target| self.is_shown(target))?;
        if self.in_overlay(target) {
            return Some((target, Spot::Overlay(self.flat_place(Some(target)))));
        }
        let bounds = || Some(self.bounds(Some(target))).filter(|bounds| !bounds.measured.is_empty());
        // The parts of a model often all have its origin for their position.
        let middle = self.blueprint(target).model_node.and_then(|_| bounds()).map(|bounds| bounds.center());
        let start = middle.unwrap_or_else(|| self.world_position(target));
        let mut shift = DVec3::ZERO;
        for plane in self.planes_at(target, start) {
            let height = plane.dot(shift.extend(1.0));
            if is_removed(height, start) {
                let bounds = bounds()?;
                let [lowest, _] = bounds.measured.heights(plane.with_w(plane.dot((bounds.origin - start).extend(1.0))));
                (lowest < 0.0).then_some(())?;
                shift -= plane.truncate() * height;
            }
        }
        Some((target, Spot::Scene(start + shift)))
    }

    /// Takes the call-outs out of a frame's batches, and gives those that show.
    pub(in crate::world::drawn) fn take_call_outs(&self, frame: &mut Frame) -> Vec<PlacedCallOut> {
        let batches = Vec::from_iter(frame.batches.extract_if(.., |batch| batch.geometry.call_out.is_some()));
        let instances = batches.iter().flat_map(|batch| batch.slots.iter().map(move |&slot| (batch, slot)));
        instances.filter_map(|(batch, slot)| self.call_out_in(frame, batch, slot)).collect()
    }

    fn call_out_in(&self, frame: &mut Frame, batch: &Batch, slot: u32) -> Option<PlacedCallOut> {
        let (node, call_out) = (self.tree.id(slot), batch.geometry.call_out.as_ref()?);
        let matrix = affine(&frame.matrices[slot as usize]);
        (matrix.x_axis.length() * matrix.y_axis.length() > 0.0).then_some(())?;
        let (mut opacity, mut spot) = (frame.fade(slot).opacity, None);
        if let Some(name) = &call_out.points_at {
            let (target, end) = self.aim(node, name)?;
            let fade = frame.fade(target.slot());
            if fade.opacity < opacity {
                frame.fades.set(slot as usize, fade);
            }
            (opacity, spot) = (opacity.min(self.total_opacity(target) as f32), Some(end));
        } else {
            let position = self.world_position(node);
            self.planes_at(node, position).iter().all(|plane| !is_removed(plane.w, position)).then_some(())?;
        }
        let label = Flat {
            node,
            geometry: batch.geometry.clone(),
            material: batch.material.clone(),
            color: frame.variations[slot as usize].color.unwrap_or_else(|| batch.material.color()),
            opacity,
            place: FlatPlace::default(),
            size: Vec3::ONE,
            units: Units::Heights,
        };
        let is_on_top = call_out.on_top || matches!(spot, Some(Spot::Overlay(_)));
        Some(PlacedCallOut { label, home: if is_on_top { Home::OnTop } else { Home::Scene }, target: spot })
    }

    /// An error, with no source location, if the node is a label whose `points_at` finds nothing.
    pub fn check_target(&self, label: NodeId) -> Result<(), Diagnostic> {
        let name = self.content(label).drawing.as_ref().and_then(|drawing| drawing.shape.as_ref()?.points_at());
        match name.filter(|name| self.find_nearest(label, name).is_none()) {
            Some(name) => {
                let message = format!("there is no node `{name}` to point at");
                Err(Diagnostic { message, ..self.no_match(name, None) })
            }
            None => Ok(()),
        }
    }

    /// The mistakes in what the labels point at. Of a node's many copies, only the first is reported.
    pub(crate) fn check_targets(&self) -> Vec<Diagnostic> {
        if !self.catalog.has_leaders() {
            return Vec::new();
        }
        let mut reported = HashSet::default();
        let problems = self.nodes().filter_map(|label| {
            let blueprint = Some(Arc::as_ptr(self.blueprint(label))).filter(|known| !reported.contains(known))?;
            let problem = self.check_target(label).err()?;
            reported.insert(blueprint);
            Some(self.written_target(label)?.point(problem))
        });
        problems.take(MAX_PROBLEMS).collect()
    }

    /// Where a label's `points_at` is written: in its shape, or in the `args` of a prefab.
    pub fn written_target(&self, label: NodeId) -> Option<Origin> {
        let blueprint = self.blueprint(label);
        let name = blueprint.content.drawing.as_ref()?.shape.as_ref()?.points_at()?;
        let argument = |at: &Origin| from_ron::<String>(at.written()?.strip_prefix("Arg(")?.strip_suffix(')')?).ok();
        let is_name = |written: &str| from_ron::<Option<String>>(written).is_ok_and(|it| it.as_deref() == Some(name));
        let mut origin = blueprint.origin_of("shape")?.join("shape").join("points_at");
        let mut users = self.lineage(label).flat_map(|above| self.blueprint(above).origins());
        while let Some(wanted) = argument(&origin)
            && let Some(given) = (users.by_ref().map(|user| user.join("args").join(wanted.as_str())))
                .find(|given| given.written().is_some_and(is_name) || argument(given).is_some())
        {
            origin = given;
        }
        Some(origin)
    }
}
