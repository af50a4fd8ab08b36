//! `EXT_mesh_gpu_instancing`: each instance becomes a child node. The renderer draws copies of a mesh together anyway.

use foldhash::HashMap;
use glam::{DQuat, DVec4, Vec3, Vec4};
use gltf::json::{self, Accessor, Index};
use serde::Deserialize;

use super::Importer;
use crate::asset::model::{ModelNode, damaged};
use crate::diagnostic::Diagnostic;
use crate::format::MAX_MAGNITUDE;

#[derive(Deserialize)]
struct Instancing {
    attributes: HashMap<String, Index<Accessor>>,
}

impl Importer<'_, '_> {
    /// The nodes that draw a node's mesh: itself, or else a new child for each instance.
    pub(super) fn add_instances(&mut self, node: usize, source: &json::Node) -> Result<Vec<usize>, Diagnostic> {
        let given = source.extensions.as_ref().and_then(|all| all.others.get("EXT_mesh_gpu_instancing"));
        let Some(given) = given else { return Ok(vec![node]) };
        let unusable = || damaged("the instances of a mesh are not each given one finite place");
        let Instancing { attributes } = Instancing::deserialize(given).map_err(|_| unusable())?;
        let positions = self.optional::<Vec3>(attributes.get("TRANSLATION").copied())?;
        let rotations = self.optional::<Vec4>(attributes.get("ROTATION").copied())?;
        let scales = self.optional::<Vec3>(attributes.get("SCALE").copied())?;
        let counts = [positions.len(), rotations.len(), scales.len()];
        let count = counts.into_iter().fold(1, usize::max);
        let is_finite = |vector: &Vec3| vector.abs().cmple(Vec3::splat(MAX_MAGNITUDE as f32)).all();
        if counts.iter().any(|own| ![0, count].contains(own)) || !positions.iter().chain(&scales).all(is_finite) {
            return Err(unusable());
        }
        let instance = |index: usize| ModelNode {
            parent: Some(node),
            position: positions.get(index).unwrap_or(&Vec3::ZERO).as_dvec3(),
            rotation: (rotations.get(index).copied().map(Vec4::as_dvec4))
                .and_then(DVec4::try_normalize)
                .map_or(DQuat::IDENTITY, DQuat::from_vec4),
            scale: scales.get(index).unwrap_or(&Vec3::ONE).as_dvec3(),
            ..ModelNode::default()
        };
        (0..count).map(|index| self.loader.add_node(instance(index))).collect()
    }
}
