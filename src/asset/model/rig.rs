//! What moves in a model: its clips, skins and morph targets. The `animation` module plays them.

use std::sync::Arc;

use foldhash::HashMap;
use glam::{Affine3A, Vec3};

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
}

impl Rig {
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
    /// By node and property.
    pub tracks: HashMap<(usize, Property), Track>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Property {
    Position,
    Rotation,
    Scale,
    MorphWeights,
}

#[derive(Debug)]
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
