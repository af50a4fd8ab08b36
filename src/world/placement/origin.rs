//! Measuring a frame from a point near its camera, so that `f32`s place things finely however far out they are.

use foldhash::HashMap;
use glam::{DAffine3, DVec3, Mat4, Vec3};

use crate::geometry::{Bounds, Geometry};
use crate::world::{CHUNK, ChunkedVec, Matrix, NodeId, Transform, World};

/// The spacing of the points that frames are measured from. Within half of it, an `f32` steps by 0.0001 at most.
const SPACING: f64 = 2048.0;
/// Up to this distance out, the `f32` world matrices are precise enough to be moved to any frame's origin.
const FINE_REACH: f32 = 8192.0;
/// Beyond this fraction of the scene's reach from the camera, `f32` rounding moves a node by less than a pixel.
const NEAR_SHARE: f32 = 1.0 / 512.0;

/// The point near `place` to measure from. It is zero for any place in a scene of ordinary size.
pub fn origin_near(place: DVec3) -> DVec3 {
    Some((place / SPACING).round() * SPACING + 0.0).filter(|origin| origin.is_finite()).unwrap_or_default()
}

/// A box in the world.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct WorldBounds {
    pub origin: DVec3,
    /// As measured from `origin`.
    pub measured: Bounds,
}

impl WorldBounds {
    pub const EMPTY: Self = Self { origin: DVec3::ZERO, measured: Bounds::EMPTY };

    /// `measure` gives the box from an origin. If it turns out to be far away, it is measured again from close by.
    pub(crate) fn of(measure: impl Fn(DVec3) -> Bounds) -> Self {
        let rough = measure(DVec3::ZERO);
        let origin = origin_near(rough.center().as_dvec3());
        Self { origin, measured: if origin == DVec3::ZERO { rough } else { measure(origin) } }
    }

    pub(crate) fn union(self, other: Self) -> Self {
        if self.measured.is_empty() {
            return other;
        }
        let shift = (other.origin - self.origin).as_vec3();
        let moved = Bounds { min: other.measured.min + shift, max: other.measured.max + shift };
        Self { measured: self.measured.union(moved), ..self }
    }

    pub fn center(&self) -> DVec3 {
        self.origin + self.measured.center().as_dvec3()
    }
}

impl World {
    /// A node's world matrix for drawing `geometry` with, worked out in full precision and measured from `origin`.
    pub(crate) fn exact_mesh_matrix(&self, node: NodeId, geometry: &Geometry, origin: DVec3) -> Matrix {
        let matrix = self.world_matrix(node);
        let translation = matrix.transform_point3(geometry.origin) - origin;
        let matrix = Mat4::from(DAffine3 { translation, ..matrix }.as_affine3a());
        [0, 1, 2].map(|row| matrix.row(row).to_array())
    }
}

/// The nodes' matrices as measured from an origin, worked out again only for the chunks that moved.
#[derive(Debug, Default)]
pub(crate) struct Recentred {
    /// The matrices from the last update, before recentring.
    given: ChunkedVec<Matrix>,
    /// By chunk: the farthest that a node lies along any axis.
    reaches: Vec<f32>,
    /// The origin, and how far from it nodes are placed in full precision.
    settings: (DVec3, f32),
    result: ChunkedVec<Matrix>,
}

fn translation(rows: &Matrix) -> Vec3 {
    rows.map(|row| row[3]).into()
}

impl Recentred {
    pub fn update(&mut self, world: &World, given: &ChunkedVec<Matrix>, origin: DVec3) -> ChunkedVec<Matrix> {
        if given.is_same(&self.given) && origin == self.settings.0 {
            return self.result.clone();
        }
        if given.len() < self.given.len() {
            *self = Self::default();
        }
        let earlier = std::mem::replace(&mut self.given, given.clone());
        let has_moved = |chunk: &usize| !given.is_same_chunk(&earlier, *chunk);
        self.reaches.resize(given.chunk_count(), 0.0);
        for chunk in (0..given.chunk_count()).filter(has_moved) {
            let farthest = given.chunk(chunk).iter().fold(Vec3::ZERO, |most, rows| most.max(translation(rows).abs()));
            self.reaches[chunk] = farthest.max_element();
        }
        let reach = self.reaches.iter().copied().fold(0.0, f32::max);
        // A power of two, so that it seldom changes.
        let exact_within = (reach > FINE_REACH).then(|| SPACING as f32 + NEAR_SHARE * reach.log2().ceil().exp2());
        let settings = (origin, exact_within.unwrap_or(0.0));
        let is_new = std::mem::replace(&mut self.settings, settings) != settings;
        if settings == Default::default() {
            self.result = given.clone();
            return given.clone();
        }
        for chunk in (0..given.chunk_count()).filter(|chunk| is_new || has_moved(chunk)) {
            self.result.replace_chunk(chunk, recentred(world, chunk, given.chunk(chunk), settings));
        }
        self.result.clone()
    }
}

fn recentred(world: &World, chunk: usize, given: &[Matrix], (origin, exact_within): (DVec3, f32)) -> Vec<Matrix> {
    let mut parents = HashMap::default();
    let mut matrices = given.to_vec();
    for (slot, rows) in ((chunk * CHUNK) as u32..).zip(&mut matrices) {
        let mut place = translation(rows).as_dvec3() - origin;
        if place.abs().max_element() < f64::from(exact_within) && world.tree.is_alive(slot) {
            let node = world.tree.id(slot);
            let own = world.vector(node, Transform::Position);
            let own = world.ring_turn(node).map_or(own, |turn| turn * own);
            place = world
                .parent(node)
                .map_or(own, |parent| exact_matrix(world, parent, &mut parents).transform_point3(own));
            place -= origin;
        }
        rows.iter_mut().zip(place.as_vec3().to_array()).for_each(|(row, place)| row[3] = place);
    }
    matrices
}

/// A node's world matrix in full precision. Parents usually come first, so the parent's is usually in `known`.
fn exact_matrix(world: &World, node: NodeId, known: &mut HashMap<u32, DAffine3>) -> DAffine3 {
    if let Some(matrix) = known.get(&node.slot()) {
        return *matrix;
    }
    let above = world.parent(node).and_then(|parent| known.get(&parent.slot()));
    let matrix = above.map_or_else(|| world.world_matrix(node), |above| *above * world.local_matrix(node));
    known.insert(node.slot(), matrix);
    matrix
}
