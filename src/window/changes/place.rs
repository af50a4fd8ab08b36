//! Where a change to a node or to the camera is written.

use glam::DVec3;

use crate::format::{Camera, Named, Origin};
use crate::plan::Pose;
use crate::world::{NodeId, Transform, World};

/// The written node that new fields go into. For a part of a model, that is an entry in `overrides`.
pub fn of_node(world: &World, node: NodeId) -> Option<Origin> {
    let blueprint = world.blueprint(node);
    blueprint.origins().next().or_else(|| {
        blueprint.model_node?;
        let placer = placer(world, node)?;
        let inner_path = world.path(node).strip_prefix(&world.path(placer))?.to_owned();
        Some(world.blueprint(placer).origins().next()?.join("overrides").join(inner_path.as_str()))
    })
}

/// The node that places the model that `node` is a part of, or else `node` itself.
pub fn placer(world: &World, node: NodeId) -> Option<NodeId> {
    world.lineage(node).find(|&above| world.blueprint(above).model_node.is_none())
}

/// The place of one of a node's fields, whether it is written or not.
pub fn of_field(world: &World, node: NodeId, field: &str) -> Option<Origin> {
    if node == world.own_camera() {
        // Its lens's fields are written beside its position.
        let camera = Origin::root(&world.catalog().scene().source).join("camera");
        return Some(if field == "camera" { camera } else { camera.join(field) });
    }
    Some(world.blueprint(node).origin_of(field).or_else(|| of_node(world, node))?.join(field))
}

/// The scene's own camera as it is written, if `node` is that camera.
pub fn written_camera(world: &World, node: NodeId) -> Option<Camera> {
    (node == world.own_camera()).then(|| match &world.catalog().scene().scene.camera {
        Some(Named::Value(camera)) => Camera::clone(camera),
        _ => Camera::default(),
    })
}

/// Whether it is a camera that no file places, and that stands where it sees the whole scene until a script moves it.
pub fn is_framing(world: &World, node: NodeId) -> bool {
    let is_left_alone = || world.view_through(node).fits_width || !world.tracks(Some(node)).is_empty();
    written_camera(world, node).is_some_and(|camera| camera.position.is_none() && is_left_alone())
}

/// A warning for the user if a change at `origin` would affect other nodes too.
pub fn sharing(world: &World, node: NodeId, origin: &Origin) -> Option<String> {
    if let Some(prefab) = origin.entry_in("prefabs") {
        return Some(format!("Changes every copy of the prefab \"{prefab}\"."));
    }
    if let Some(material) = origin.entry_in("materials") {
        return Some(format!("Changes every node that uses \"{material}\"."));
    }
    let copies = world.lineage(node).map(|above| world.blueprint(above).copies()).fold(1, u64::saturating_mul);
    (copies > 1).then(|| format!("Changes all {copies} copies."))
}

pub fn field_name(transform: Transform) -> &'static str {
    match transform {
        Transform::Position => "position",
        Transform::Rotation => "rotation",
        Transform::Scale => "scale",
    }
}

pub fn vector_of(pose: &Pose, transform: Transform) -> DVec3 {
    DVec3::from(transform.channels().map(|channel| channel.of(pose)))
}

pub fn is_set_by_clip(world: &World, node: NodeId, transform: Transform) -> bool {
    placer(world, node).is_some_and(|placer| placer != node && world.is_set_by_clip(placer, node, transform))
}
