//! What moves in a model: its clips, skins, morph targets and variants. The `animation` module plays them.

use std::sync::Arc;

use foldhash::HashMap;
use glam::{Affine3A, Vec3};

use crate::format::{FieldPath, Material};
use crate::geometry::Bounds;

#[derive(Debug, Default)]
pub struct Rig {
    pub clips: Vec<Clip>,
    /// The nodes that any clip animates, in order, each with flags for its position, rotation and scale.
    pub moved: Vec<(usize, [bool; 3])>,
    /// For each node and property that has a track, the first clip that has one.
    pub first_clips: HashMap<(usize, Property), usize>,
    pub skins: Vec<Skin>,
    pub bent: Vec<BentNode>,
    /// The fields other than poses that clips change.
    pub pointers: Vec<Pointer>,
    /// The names of its sets of other materials.
    pub variants: Vec<String>,
    /// The nodes whose material a variant or a clip changes.
    pub repainted: Vec<Repainted>,
    /// By their index in the file.
    pub materials: HashMap<usize, Arc<Material>>,
}

impl Rig {
    /// Takes the file's materials, and drops from `repainted` the nodes whose material never changes.
    pub(super) fn keep_changing_materials(&mut self, materials: HashMap<usize, Arc<Material>>) {
        let animated = foldhash::HashSet::from_iter(self.pointers.iter().map(|pointer| pointer.subject));
        let is_animated = |index| animated.contains(&Subject::Material(index));
        self.repainted.retain(|part| !part.variants.is_empty() || part.material.is_some_and(is_animated));
        self.repainted.shrink_to_fit();
        self.materials = materials;
    }

    /// Whether there are several clips and no two move the same thing, as when each object has its own.
    pub fn has_clips_that_play_together(&self) -> bool {
        self.clips.len() > 1 && self.clips.iter().map(|clip| clip.tracks.len()).sum::<usize>() == self.first_clips.len()
    }
}

#[derive(Debug)]
pub struct Clip {
    pub name: Option<String>,
    /// The time of its last key.
    pub seconds: f64,
    /// By node and property. With `Property::Pointer`, the number is an index into `Rig::pointers`.
    pub tracks: HashMap<(usize, Property), Track>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Property {
    Position,
    Rotation,
    Scale,
    MorphWeights,
    Pointer,
}

/// A field that clips change.
#[derive(Debug)]
pub struct Pointer {
    pub subject: Subject,
    pub path: FieldPath,
    pub unit: Unit,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Subject {
    /// A key of `Rig::materials`. The others hold a node.
    Material(usize),
    Light(usize),
    Lens(usize),
    Visibility(usize),
}

/// How a track's numbers become a field's value.
#[derive(Clone, Copy, Debug)]
pub enum Unit {
    Number { factor: f64, offset: f64 },
    Pair,
    LinearColor,
}

impl Unit {
    pub const fn times(factor: f64) -> Self {
        Self::Number { factor, offset: 0.0 }
    }
}

#[derive(Debug)]
pub struct Repainted {
    pub node: usize,
    /// A key of `Rig::materials`.
    pub material: Option<usize>,
    /// Each variant that gives it another material, and that material.
    pub variants: Arc<[(usize, usize)]>,
}

#[derive(Clone, Debug)]
pub struct Track {
    pub interpolation: Interpolation,
    /// The keys' times. The list is never empty, and never decreases.
    pub times: Arc<[f32]>,
    /// `width` numbers for each key. A cubic key has three times as many: in-tangent, value, out-tangent.
    pub values: Arc<[f32]>,
    pub width: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Interpolation {
    Step,
    Linear,
    Cubic,
}

#[derive(Debug)]
pub struct Skin {
    /// Each joint's node, and its matrix from the space of the mesh as it was bound.
    pub joints: Vec<(usize, Affine3A)>,
}

/// A node whose primitive has a skin, morph targets or both.
#[derive(Debug)]
pub struct BentNode {
    pub node: usize,
    /// An index into `Rig::skins`.
    pub skin: Option<usize>,
    /// The node whose tracks hold its morph weights: itself, or its parent if that has several primitives.
    pub weights_node: usize,
    /// One for each morph target, for when no clip sets them.
    pub rest_weights: Vec<f32>,
    pub bending: Arc<Bending>,
}

/// How each vertex of a primitive's mesh is bent.
#[derive(Debug, Default)]
pub struct Bending {
    /// One for each vertex, or empty.
    pub influences: Vec<Influence>,
    /// For each joint up to the last that is used, the box around the vertices that it moves.
    pub joint_bounds: Vec<Bounds>,
    pub targets: Vec<MorphTarget>,
}

#[derive(Clone, Copy, Debug, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub struct Influence {
    /// Indices into `Skin::joints`. One with no weight is 0.
    pub joints: [u16; 4],
    /// They add up to 1.
    pub weights: [f32; 4],
}

/// What a weight of 1 adds to each vertex. Any list may be empty.
#[derive(Debug)]
pub struct MorphTarget {
    pub name: Option<String>,
    pub positions: Vec<Vec3>,
    pub normals: Vec<Vec3>,
    pub tangents: Vec<Vec3>,
}
