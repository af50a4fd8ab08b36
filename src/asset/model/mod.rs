//! What every model format is read into, and which reader a file goes to.

mod budget;
mod formats;
mod gltf;
mod json;
mod links;
mod loader;
mod mtl;
mod obj;
mod origin;
mod ply;
mod polygon;
mod rig;
mod statements;
mod stl;
mod surface;
mod unseen;

use std::path::Path;
use std::sync::Arc;

use glam::{DAffine3, DQuat, DVec3};
use indexmap::IndexMap;

pub use self::gltf::LUX_PER_INTENSITY;
pub use formats::{MODEL_EXTENSIONS, needs_converting};
pub use links::IMAGE_EXTENSIONS;
pub use rig::*;
pub use unseen::nothing_to_show;

use super::Image;
use crate::diagnostic::Diagnostic;
use crate::format::{Lens, Light, Material};
use crate::geometry::Geometry;
use crate::source::{self, Sources};
use loader::Loader;

#[derive(Debug, Default)]
pub struct Model {
    /// Parents come before their children.
    pub nodes: Vec<ModelNode>,
    /// The pictures of its materials, each under the key that their `Texture`'s `file` holds.
    pub images: IndexMap<String, Arc<Image>>,
    pub rig: Rig,
    /// What the file holds that is not shown.
    pub warnings: Vec<Diagnostic>,
}

impl Model {
    /// Each node's matrix in the model's space, before any clip plays.
    fn rest_matrices(&self) -> Vec<DAffine3> {
        let mut matrices: Vec<DAffine3> = Vec::new();
        for node in &self.nodes {
            let own = DAffine3::from_scale_rotation_translation(node.scale, node.rotation, node.position);
            matrices.push(node.parent.map_or(own, |parent| matrices[parent] * own));
        }
        matrices
    }

    pub fn has_points(&self) -> bool {
        self.nodes.iter().flat_map(|node| &node.primitive).any(|primitive| primitive.geometry.cloud.is_some())
    }

    /// A point near its meshes if they are far from zero for their size, and otherwise zero.
    pub fn far_origin(&self) -> DVec3 {
        let placed = self.nodes.iter().zip(self.rest_matrices());
        let boxes = placed.filter_map(|(node, matrix)| Some((node.primitive.as_ref()?.geometry.bounds, matrix)));
        let corners =
            boxes.flat_map(|(own, matrix)| [own.min, own.max].map(|end| matrix.transform_point3(end.as_dvec3())));
        origin::near(Vec::from_iter(corners).into_iter())
    }
}

#[derive(Debug)]
pub struct ModelNode {
    /// Unique among its siblings, with none of `/`, `*`, `[` and `]`, and no leading `#`.
    pub name: Option<String>,
    pub parent: Option<usize>,
    pub position: DVec3,
    pub rotation: DQuat,
    pub scale: DVec3,
    pub visible: bool,
    /// A mesh of several primitives becomes one unnamed child for each.
    pub primitive: Option<Primitive>,
    pub light: Option<Light>,
    pub camera: Option<Lens>,
}

impl Default for ModelNode {
    fn default() -> Self {
        let (position, rotation, scale) = (DVec3::ZERO, DQuat::IDENTITY, DVec3::ONE);
        Self {
            name: None,
            parent: None,
            position,
            rotation,
            scale,
            visible: true,
            primitive: None,
            light: None,
            camera: None,
        }
    }
}

#[derive(Clone, Debug)]
pub struct Primitive {
    pub geometry: Arc<Geometry>,
    /// `None` where the file gives none.
    pub material: Option<Arc<Material>>,
}

/// Reads a glTF, GLB, OBJ, STL, PLY or JSON mesh file, and the files that it names. An `earlier`
/// version of it supplies the textures that have not changed, and stands in for those that are now broken.
pub fn load_model(sources: &mut Sources, path: &Path, earlier: Option<&Model>) -> Result<Model, Diagnostic> {
    let read = match &*source::extension(path) {
        "gltf" | "glb" => gltf::read,
        "obj" => obj::read,
        "stl" => stl::read,
        "ply" => ply::read,
        "json" => json::read,
        _ => return Err(formats::unreadable(path)),
    };
    let bytes = super::read_file(sources, path)?;
    formats::check_content(&bytes).map_err(|problem| problem.in_file(path, None))?;
    let mut loader = Loader::new(sources, path, earlier);
    read(&mut loader, &bytes).map_err(|error| error.in_file(path))?;
    loader.finish()
}

fn damaged(what: impl std::fmt::Display) -> Diagnostic {
    Diagnostic::error(format!("this model is damaged: {what}")).hint("export or copy it again")
}
