//! Playing a model's clips, and bending its meshes by skins and morph targets. Knows neither Rhai nor wgpu.

use glam::{Affine3A, DQuat, DVec3};

use crate::asset::Model;
use crate::diagnostic::Diagnostic;
use crate::format::Animation;
use crate::geometry::Geometry;

/// What the playing clips do to one of a model's nodes. What they leave alone is `None`.
#[derive(Clone, Copy, Debug)]
pub struct NodePose {
    /// An index into `Model::nodes`.
    pub node: usize,
    pub position: Option<DVec3>,
    pub rotation: Option<DQuat>,
    pub scale: Option<DVec3>,
}

/// Whether the model has clips, skins or morph targets.
pub fn is_animated(_model: &Model) -> bool {
    false
}

/// Checks that the clips named exist. The error comes with the name of the field at fault.
pub fn check(_model: &Model, _animation: &Animation) -> Result<(), (&'static str, Diagnostic)> {
    Ok(())
}

/// The poses at scene time `time`. Nodes that only other clips move are given their rest pose.
pub fn sample(_model: &Model, _animation: &Animation, _time: f64) -> Vec<NodePose> {
    Vec::new()
}

/// The geometry of each skinned or morphed node, in that node's own space.
pub fn deform(
    _model: &Model,
    _animation: &Animation,
    _time: f64,
    _world_from_node: &dyn Fn(usize) -> Affine3A,
) -> Vec<(usize, Geometry)> {
    Vec::new()
}
