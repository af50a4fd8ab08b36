//! What every model format is read into.

use std::sync::Arc;

use glam::{DQuat, DVec3};

use super::Image;
use crate::diagnostic::Diagnostic;
use crate::format::{Lens, Light, Material};
use crate::geometry::Geometry;

#[derive(Debug, Default)]
pub struct Model {
    /// Parents come before their children.
    pub nodes: Vec<ModelNode>,
    /// The pictures of its materials, each under the key that their `Texture`'s `file` holds.
    pub images: Vec<(String, Arc<Image>)>,
    /// What the file holds that is not shown.
    pub warnings: Vec<Diagnostic>,
}

#[derive(Debug)]
pub struct ModelNode {
    /// Unique among its siblings, with none of `/`, `*`, `[` and `]`, and no leading `#`.
    pub name: Option<String>,
    pub parent: Option<usize>,
    pub position: DVec3,
    pub rotation: DQuat,
    pub scale: DVec3,
    /// A mesh of several primitives becomes one unnamed child for each.
    pub primitive: Option<Primitive>,
    pub light: Option<Light>,
    pub camera: Option<Lens>,
}

#[derive(Debug)]
pub struct Primitive {
    pub geometry: Arc<Geometry>,
    /// `None` where the file gives none.
    pub material: Option<Arc<Material>>,
}
