//! Keeps a node where it is in the world when it gets another parent.

use glam::{DAffine3, DVec3};
use serde_json::{Value as Json, json};

use crate::diagnostic::Diagnostic;
use crate::format::{Origin, Shape};
use crate::geometry::Terrain;
use crate::plan::{Pose, euler_degrees};
use crate::player::Snapshot;
use crate::window::changes::editing::Editing;
use crate::window::changes::locks;
use crate::window::input::rounding::{power_of_ten_below, round_to};
use crate::world::{Field, NodeId, picture_from_shares};

const FIELDS: [&str; 4] = ["position", "rotation", "scale", "look_at"];
/// Matrices that differ by less than this share are the same.
const TOLERANCE: f64 = 1e-6;

pub(super) fn short(vector: DVec3, step: f64) -> [f64; 3] {
    vector.to_array().map(|number| round_to(number, step))
}

/// Writes the numbers that keep the node's place into `item`. Returns a remark if no numbers can.
pub(super) fn keep_place(
    editing: &mut Editing,
    snapshot: &Snapshot,
    node: NodeId,
    item: &Origin,
    parent: Option<NodeId>,
) -> Result<Option<String>, Diagnostic> {
    let (world, blueprint) = (&snapshot.world, snapshot.world.blueprint(node));
    // The overlay's nodes turn in picture space, and their positions are stretched into it.
    let (world_from_new, world_from_old, stretch) = if world.in_overlay(node) {
        let (new, old, aspect) = (world.flat_place(parent), world.flat_parent_place(node), world.aspect());
        (new.matrix(aspect), old.matrix(aspect), picture_from_shares(aspect))
    } else {
        let new = parent.map_or(DAffine3::IDENTITY, |parent| world.world_matrix(parent));
        (new, world.world_from_parent(node), DAffine3::IDENTITY)
    };
    let new_from_old = world_from_new.inverse() * world_from_old;
    let land = match parent.and_then(|parent| locks::shape_of(world, parent)) {
        Some(Shape::HeightField(field)) if field.lifts_children => Terrain::new(field).ok(),
        _ => None,
    };
    if new_from_old.abs_diff_eq(DAffine3::IDENTITY, TOLERANCE) && land.is_none() && !blueprint.stands_on_land() {
        return Ok(None);
    }
    let is_from_elsewhere = |field: &&str| {
        let is_overridden =
            |origin: Origin| origin != *item && origin.steps.iter().nth_back(1) == Some(&"overrides".into());
        let has_argument = || (0..3).any(|axis| editing.argument_at(&item.join(*field).join(axis)).is_some());
        blueprint.origin_of(field).is_some_and(is_overridden) || has_argument()
    };
    let is_keyed = world
        .tracks(Some(node))
        .iter()
        .any(|played| FIELDS.iter().any(|field| played.track.name().trim_start_matches("camera.").starts_with(field)));
    let obstacles = [
        (is_keyed, "keys move it"),
        (locks::scripted_fields(snapshot, node).iter().any(|it| matches!(it, Field::Channel(_))), "a script moves it"),
        (FIELDS.iter().any(is_from_elsewhere), "an override or an argument places it"),
        (!new_from_old.is_finite() || new_from_old.matrix3.determinant() == 0.0, "a parent has a scale of 0"),
    ];
    if let Some((_, reason)) = obstacles.iter().find(|(is_there, _)| *is_there) {
        return Ok(Some(format!("It keeps its numbers and not its place, since {reason}.")));
    }

    let (written, old) = (blueprint.pose, blueprint.pose_of_copy(0));
    let wanted = new_from_old * old.matrix();
    let (factor, _, _) = new_from_old.to_scale_rotation_translation();
    let is_upright = (new_from_old.matrix3 * factor.x.recip()).abs_diff_eq(glam::DMat3::IDENTITY, TOLERANCE);
    let (scale, rotation) = match wanted.to_scale_rotation_translation() {
        // The numbers as they were typed are better than any others that mean the same.
        _ if is_upright => (old.scale * factor.x, old.rotation),
        (scale, rotation, _) if rotation.is_finite() => (scale, euler_degrees(rotation)),
        _ => (old.scale, old.rotation),
    };
    let mut position = (stretch.inverse() * new_from_old * stretch).transform_point3(old.position);
    let is_exact =
        Pose { position, rotation, scale }.matrix().matrix3.abs_diff_eq(wanted.matrix3, 1e-4 * scale.length());
    position.y -= land.map_or(0.0, |land| land.height_at(position.x as f32, position.z as f32).into());

    let step = power_of_ten_below(factor.abs().max_element().min(1.0)) / 1e4;
    let significant =
        |number: f64| if number == 0.0 { 0.0 } else { round_to(number, power_of_ten_below(number.abs()) / 1e4) };
    let aim =
        blueprint.look_at.map(|old| ("look_at", old, short(new_from_old.transform_point3(old), step), DVec3::NAN));
    let changes = [
        ("position", written.position, short(position, step), DVec3::ZERO),
        aim.unwrap_or(("rotation", written.rotation, short(rotation, 0.001), DVec3::ZERO)),
        ("scale", written.scale, scale.to_array().map(significant), DVec3::ONE),
    ];
    for (field, old, new, default) in changes {
        let (origin, is_alone) = (item.join(field), blueprint.origins().count() == 1);
        let is_tuple = editing.edits().value(&origin).is_some_and(|ron| ron.starts_with('('));
        let mut set = |origin: &Origin, value: Json| editing.try_edit(origin, |edits| edits.set_json(origin, &value));
        if old.abs_diff_eq(new.into(), TOLERANCE * old.length()) {
            continue;
        } else if DVec3::from(new) == default && is_alone {
            set(&origin, Json::Null)?;
        } else if is_tuple {
            (0..3)
                .filter(|&axis| old[axis] != new[axis])
                .try_for_each(|axis| set(&origin.join(axis), json!(new[axis])))?;
        } else {
            set(&origin, json!(new))?;
        }
    }
    Ok((!is_exact).then(|| "It keeps its place but not quite its shape, since a parent is scaled unevenly.".to_owned()))
}
