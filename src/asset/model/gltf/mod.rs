//! glTF 2.0 and GLB files: the default scene, with its materials, lights, cameras, skins and clips.
//!
//! The `gltf` crate supplies the JSON types. Its accessor readers are not used, since they trust the file.

mod accessor;
mod clip;
mod document;
mod draco;
mod instances;
mod light;
mod material;
mod mesh;
mod meshopt;
mod pointer;
mod variants;

use std::rc::Rc;
use std::sync::Arc;

use foldhash::HashMap;
use glam::{Affine3A, DMat3, DMat4, DQuat, DVec3, Mat4, Vec3};
use gltf::json::{self, Index};

pub use light::LUX_PER_INTENSITY;

use super::loader::Loader;
use super::{BentNode, ModelNode, Repainted, Skin, damaged, nothing_to_show};
use crate::asset::text::LineError;
use crate::diagnostic::Diagnostic;
use crate::format::{MAX_MAGNITUDE, Material};
use document::Document;
use mesh::SharedPrimitive;

struct Importer<'a, 'loader> {
    loader: &'a mut Loader<'loader>,
    document: &'a Document<'a>,
    /// From the file's index of each node in the scene to the model's.
    nodes: HashMap<usize, usize>,
    /// What has been read already, by its index in the file.
    meshes: HashMap<usize, Rc<[SharedPrimitive]>>,
    materials: HashMap<usize, Arc<Material>>,
    skins: HashMap<usize, Option<usize>>,
    keys: HashMap<(usize, usize), Arc<[f32]>>,
}

pub(super) fn read(loader: &mut Loader, bytes: &[u8]) -> Result<(), LineError> {
    loader.uses_profiles = false;
    let mut document = Document::open(loader, bytes, meshopt::is_fallback)?;
    meshopt::unpack(&mut document, &mut loader.budget)?;
    draco::unpack(&mut document, &mut loader.budget)?;
    let document = &document;
    let (nodes, meshes, materials, skins, keys) = Default::default();
    let mut importer = Importer { loader, document, nodes, meshes, materials, skins, keys };
    let placed = importer.add_hierarchy()?;
    for &(node, source) in &placed {
        if let Some(mesh) = source.mesh {
            for instance in importer.add_instances(node, source)? {
                importer.add_mesh(mesh, instance, (node, source))?;
            }
        }
        importer.loader.model.nodes[node].camera = source.camera.map(|camera| importer.lens(camera)).transpose()?;
    }
    importer.add_lights(&placed)?;
    importer.loader.no_meshes = importer.explain_unplaced_meshes(&placed);
    importer.add_variant_names();
    importer.add_clips(&placed)?;
    importer.loader.model.rig.keep_changing_materials(importer.materials);
    Ok(())
}

impl<'a> Importer<'a, '_> {
    /// Adds the scene's nodes, depth first, and pairs each with its description in the file.
    fn add_hierarchy(&mut self) -> Result<Vec<(usize, &'a json::Node)>, Diagnostic> {
        let mut placed = Vec::new();
        let mut pending: Vec<_> = self.roots()?.into_iter().rev().map(|root| (root, None)).collect();
        while let Some((index, parent)) = pending.pop() {
            let source = self.document.get(index)?;
            let (scale, rotation, position) =
                transform(source, self.document.positions.get(index.value()).copied().flatten())?;
            let name = source.name.clone();
            let visibility = source.extensions.as_ref().and_then(|all| all.others.get("KHR_node_visibility"));
            let visible = visibility.is_none_or(|given| given["visible"] != false);
            let node = ModelNode { name, parent, position, rotation, scale, visible, ..Default::default() };
            let node = self.loader.add_node(node)?;
            if self.nodes.insert(index.value(), node).is_some() {
                return Err(damaged(format_args!("node {index} is inside itself, or has two parents")));
            }
            placed.push((node, source));
            pending.extend(source.children.iter().flatten().rev().map(|&child| (child, Some(node))));
        }
        Ok(placed)
    }

    fn roots(&mut self) -> Result<Vec<Index<json::Node>>, Diagnostic> {
        let root = &self.document.root;
        if root.scenes.len() > 1 {
            let warning = format!("of this model's {} scenes, only the default one is shown", root.scenes.len());
            self.loader.warn(Diagnostic::warning(warning));
        }
        if !root.scenes.is_empty() {
            let first_filled = root.scenes.iter().position(|scene| !scene.nodes.is_empty()).unwrap_or(0);
            return Ok(self.document.get(root.scene.unwrap_or(Index::new(first_filled as u32)))?.nodes.clone());
        }
        let children: foldhash::HashSet<_> = root.nodes.iter().flat_map(|node| &node.children).flatten().collect();
        Ok((0..root.nodes.len() as u32).map(Index::new).filter(|node| !children.contains(node)).collect())
    }

    /// Why the file's meshes are not shown, if it has some and its scene has none.
    fn explain_unplaced_meshes(&self, placed: &[(usize, &json::Node)]) -> Option<Diagnostic> {
        let root = &self.document.root;
        let reason = if root.meshes.is_empty() || placed.iter().any(|(_, node)| node.mesh.is_some()) {
            return placed.is_empty().then(|| nothing_to_show("its default scene is empty, or it has none"));
        } else if root.nodes.iter().all(|node| node.mesh.is_none()) {
            "none of its nodes places a mesh"
        } else if placed.is_empty() {
            "its default scene is empty, and its meshes are outside it"
        } else {
            "its meshes are not in its default scene"
        };
        Some(nothing_to_show(reason).hint("export it again, from the scene that holds the meshes"))
    }

    /// `instance` is the node that draws the mesh, which is `node` itself unless that has instances.
    fn add_mesh(
        &mut self,
        mesh: Index<json::Mesh>,
        instance: usize,
        (node, source): (usize, &json::Node),
    ) -> Result<(), Diagnostic> {
        let parts = self.mesh(mesh)?;
        let drawn = self.loader.add_primitives(instance, parts.iter().map(|part| part.primitive.clone()).collect())?;
        let weights = source.weights.as_ref().or(self.document.get(mesh)?.weights.as_ref());
        let skin = source.skin.map(|skin| self.skin(skin)).transpose()?.flatten();

        for (part, drawn) in parts.iter().zip(drawn) {
            let (material, variants) = (part.material, part.variants.clone());
            self.loader.model.rig.repainted.push(Repainted { node: drawn, material, variants });
            let skin = skin.filter(|_| !part.bending.influences.is_empty());
            if skin.is_some_and(|skin| self.loader.model.rig.skins[skin].joints.len() < part.bending.joint_bounds.len())
            {
                return Err(damaged("a vertex follows a joint that its skin does not have"));
            }
            let targets = part.bending.targets.len();
            if skin.is_some() || targets > 0 {
                // Each such node has its own joints, and may have a mesh of its own, in every frame.
                let morphed = if targets > 0 { part.primitive.geometry.mesh(0).positions.len() + targets } else { 0 };
                let joints = skin.map_or(0, |skin| self.loader.model.rig.skins[skin].joints.len());
                self.loader.budget.spend::<[Vec3; 4]>(morphed + joints)?;
                let written = weights.into_iter().flatten().map(|&weight| super::surface::finite(weight) as f32);
                let rest_weights = written.chain(std::iter::repeat(0.0)).take(targets).collect();
                let bent =
                    BentNode { node: drawn, skin, weights_node: node, rest_weights, bending: part.bending.clone() };
                self.loader.model.rig.bent.push(bent);
            }
        }
        Ok(())
    }

    /// An index into the rig's skins.
    fn skin(&mut self, index: Index<json::Skin>) -> Result<Option<usize>, Diagnostic> {
        if let Some(&known) = self.skins.get(&index.value()) {
            return Ok(known);
        }
        let source = self.document.get(index)?;
        let bind_matrices = match source.inverse_bind_matrices {
            Some(accessor) => self.vectors::<Mat4>(accessor)?,
            None => vec![Mat4::IDENTITY; source.joints.len()],
        };
        if bind_matrices.len() < source.joints.len() || !bind_matrices.iter().all(Mat4::is_finite) {
            return Err(damaged(format_args!("skin {index} lacks a usable matrix for each joint")));
        }
        let joint =
            |(joint, matrix): (&Index<_>, Mat4)| Some((*self.nodes.get(&joint.value())?, Affine3A::from_mat4(matrix)));
        let skins = &mut self.loader.model.rig.skins;
        let skin = source.joints.iter().zip(bind_matrices).map(joint).collect::<Option<_>>().map(|joints| {
            skins.push(Skin { joints });
            skins.len() - 1
        });
        if skin.is_none() {
            self.loader.warn(Diagnostic::warning("a skin is left out: its joints are not in the model's scene"));
        }
        self.skins.insert(index.value(), skin);
        Ok(skin)
    }
}

fn transform(node: &json::Node, exact_position: Option<DVec3>) -> Result<(DVec3, DQuat, DVec3), Diagnostic> {
    let vector = |written: [f32; 3]| Vec3::from(written).as_dvec3();
    let (scale, rotation, position) = match node.matrix {
        Some(columns) => decompose(Mat4::from_cols_array(&columns).as_dmat4()),
        None => (
            node.scale.map_or(DVec3::ONE, vector),
            DQuat::from_array(node.rotation.unwrap_or_default().0.map(f64::from)),
            node.translation.map_or(DVec3::ZERO, vector),
        ),
    };
    let position = exact_position.unwrap_or(position);
    if ![scale, position].iter().all(|vector| vector.abs().cmple(DVec3::splat(MAX_MAGNITUDE)).all()) {
        return Err(damaged("a node's transform is not finite"));
    }
    let rotation = glam::DVec4::from(rotation).try_normalize().map_or(DQuat::IDENTITY, DQuat::from_vec4);
    Ok((scale, rotation, position))
}

/// Unlike glam's own, this keeps the turn of a matrix that flattens an axis.
fn decompose(matrix: DMat4) -> (DVec3, DQuat, DVec3) {
    let columns = [0, 1, 2].map(|axis| matrix.col(axis).truncate());
    let mut scale = DVec3::from(columns.map(DVec3::length));
    if DMat3::from_mat4(matrix).determinant() < 0.0 {
        scale.x = -scale.x;
    }
    let unit = [0, 1, 2].map(|axis| (columns[axis] / scale[axis]).normalize_or_zero());
    let [x, y, z] = [0, 1, 2].map(|axis| unit[axis].normalize_or(unit[(axis + 1) % 3].cross(unit[(axis + 2) % 3])));
    (scale, DQuat::from_mat3(&DMat3::from_cols(x, y, z)), matrix.w_axis.truncate())
}
