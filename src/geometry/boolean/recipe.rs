//! What a combined solid is made from.

use std::sync::Arc;

use glam::{DAffine3, Vec3};

use crate::format::Combine;
use crate::geometry::Geometry;
use crate::source::hash;

/// A first solid, and the others that are combined with it in turn. Its space is that of the first solid at its size.
///
/// Each geometry in it is a source of faces. Sources are numbered in order: the first solid's, and then each step's.
#[derive(Clone, Debug, Default)]
pub struct Recipe {
    /// What encloses the first solid, each with its matrix into the space of the first of them.
    pub(super) surfaces: Vec<(Arc<Geometry>, DAffine3)>,
    /// Scales the surfaces, so that shapes of many sizes are converted once.
    pub(super) sizing: DAffine3,
    pub(super) steps: Vec<Step>,
    triangles: usize,
}

#[derive(Clone, Debug)]
pub(super) struct Step {
    pub how: Combine,
    pub operand: Arc<Recipe>,
    /// From the operand's space to the recipe's.
    pub matrix: DAffine3,
}

fn bits(matrix: &DAffine3) -> [u64; 12] {
    matrix.to_cols_array().map(f64::to_bits)
}

impl Recipe {
    pub fn of(geometry: Arc<Geometry>, size: Vec3) -> Self {
        let (sizing, triangles) = (DAffine3::from_scale(size.as_dvec3()), geometry.triangle_count());
        Self { surfaces: vec![(geometry, DAffine3::IDENTITY)], sizing, steps: Vec::new(), triangles }
    }

    /// Makes the surfaces of `other` part of the first solid's, as for a model whose parts are closed only together.
    pub fn weld(&mut self, other: &Self, matrix: DAffine3) {
        let matrix = self.sizing.inverse() * matrix * other.sizing;
        self.surfaces.extend(other.surfaces.iter().map(|(geometry, own)| (geometry.clone(), matrix * *own)));
        self.triangles += other.triangles;
    }

    pub fn push(&mut self, how: Combine, operand: Arc<Self>, matrix: DAffine3) {
        self.triangles += operand.triangles;
        self.steps.push(Step { how, operand, matrix });
    }

    /// How many surfaces have been welded to the first.
    pub fn welded_count(&self) -> usize {
        self.surfaces.len().saturating_sub(1)
    }

    pub fn has_steps(&self) -> bool {
        !self.steps.is_empty()
    }

    /// Of all that goes into it.
    pub fn triangle_count(&self) -> usize {
        self.triangles
    }

    /// In the order of their numbers.
    pub(super) fn sources(&self) -> Vec<&Geometry> {
        let own = self.surfaces.iter().map(|(geometry, _)| &**geometry);
        own.chain(self.steps.iter().flat_map(|step| step.operand.sources())).collect()
    }

    pub(super) fn surfaces_key(&self) -> u64 {
        hash(Vec::from_iter(self.surfaces.iter().map(|(geometry, matrix)| (geometry.id, bits(matrix)))))
    }

    /// The same for recipes that give the same solid.
    pub(super) fn key(&self) -> u64 {
        let steps = self.steps.iter().map(|step| (step.how, step.operand.key(), bits(&step.matrix)));
        hash((self.surfaces_key(), bits(&self.sizing), Vec::from_iter(steps)))
    }
}
