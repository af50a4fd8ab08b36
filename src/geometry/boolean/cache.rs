//! Following recipes, and keeping the results so that equal ones are followed once.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use foldhash::HashMap;
use glam::{DAffine3, DVec3};

use super::flush::Planes;
use super::recipe::Recipe;
use super::solid::Solid;
use crate::format::Combine;
use crate::geometry::{Geometry, Mesh};
use crate::source::hash;

/// What nothing draws is dropped after this many rounds of work that have not needed it.
const KEPT_ROUNDS: u64 = 4;
/// No step may give more triangles than this.
const MAX_RESULT_TRIANGLES: usize = 4_000_000;

/// A combined solid's faces, with one geometry for each material.
pub type Pieces = Arc<[Arc<Geometry>]>;

#[derive(Debug, Default)]
pub struct Combinations(Mutex<Kept>);

/// Each entry has the last round that needed it. `None` is a failure.
#[derive(Clone, Debug, Default)]
struct Kept {
    solids: HashMap<u64, (Option<Arc<Solid>>, u64)>,
    pieces: HashMap<u64, (Option<Pieces>, u64)>,
    round: u64,
    /// The triangles that have gone into this round's work.
    work: usize,
}

impl Combinations {
    fn kept(&self) -> MutexGuard<'_, Kept> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Starts from what was made for the scene before a save.
    pub fn inherit(&self, earlier: &Self) {
        let kept = earlier.kept().clone();
        *self.kept() = kept;
    }

    /// Whether a recipe's first solid is closed.
    pub fn is_closed(&self, recipe: &Recipe) -> bool {
        recipe.surfaces.iter().all(|(geometry, _)| geometry.closed) || self.kept().first_solid(recipe).is_some()
    }

    /// A piece for each list of source numbers, with its vertices measured from `origin`. `None` if combining fails.
    pub fn pieces(&self, recipe: &Recipe, lists: &[Vec<usize>], origin: DVec3) -> Option<Pieces> {
        let (mut kept, key) = (self.kept(), hash((recipe.key(), lists, origin.to_array().map(f64::to_bits))));
        let pieces = match kept.pieces.remove(&key) {
            Some((known, _)) => known,
            None => kept.solid(recipe).map(|solid| split(&solid, recipe, lists, origin)),
        };
        let round = kept.round;
        kept.pieces.insert(key, (pieces.clone(), round));
        pieces
    }

    /// Drops what is no longer needed. Gives the number of triangles that have been worked on since the last call.
    pub fn end_round(&self) -> usize {
        let kept = &mut *self.kept();
        if kept.work > 0 {
            let oldest = kept.round.saturating_sub(KEPT_ROUNDS);
            kept.solids.retain(|_, (_, round)| *round >= oldest);
            let is_drawn = |pieces: &Pieces| Arc::strong_count(pieces) > 1;
            kept.pieces.retain(|_, (pieces, round)| *round >= oldest || pieces.as_ref().is_some_and(is_drawn));
            kept.round += 1;
        }
        std::mem::take(&mut kept.work)
    }
}

fn split(solid: &Solid, recipe: &Recipe, lists: &[Vec<usize>], origin: DVec3) -> Pieces {
    let sources = recipe.sources();
    let geometry = |mesh: Mesh| Geometry { closed: true, origin, ..Geometry::from_mesh(mesh) };
    let whole = geometry(solid.meshes(&[lists.concat()], &sources).remove(0));
    if lists.len() == 1 {
        return [Arc::new(whole)].into();
    }
    let piece =
        |(number, mesh)| Geometry { piece: Some(number), thickness: whole.thickness().into(), ..geometry(mesh) };
    solid.meshes(lists, &sources).into_iter().enumerate().map(piece).map(Arc::new).collect()
}

impl Kept {
    fn recall(&mut self, key: u64, make: impl FnOnce(&mut Self) -> Option<Solid>) -> Option<Arc<Solid>> {
        let solid = self.solids.remove(&key).map_or_else(|| make(self).map(Arc::new), |(known, _)| known);
        self.solids.insert(key, (solid.clone(), self.round));
        solid
    }

    /// Before its sizing.
    fn first_solid(&mut self, recipe: &Recipe) -> Option<Arc<Solid>> {
        self.recall(recipe.surfaces_key(), |kept| {
            kept.work += recipe.surfaces.iter().map(|(geometry, _)| geometry.triangle_count()).sum::<usize>();
            Solid::enclosed_by(&recipe.surfaces)
        })
    }

    fn solid(&mut self, recipe: &Recipe) -> Option<Arc<Solid>> {
        self.recall(recipe.key(), |kept| kept.follow(recipe))
    }

    fn follow(&mut self, recipe: &Recipe) -> Option<Solid> {
        self.work += 1 + recipe.triangle_count();
        let (mut planes, mut next_source) = (Planes::default(), recipe.surfaces.len());
        let mut solid = self.first_solid(recipe)?.placed(recipe.sizing, 0, false, &mut planes);
        // Cutters in a row are joined first, so that the large solid is cut once.
        for steps in recipe.steps.chunk_by(|one, next| one.how == next.how && one.how != Combine::Intersect) {
            let (how, mut operands) = (steps[0].how, Vec::new());
            for step in steps {
                let (operand, sizing) = match step.operand.has_steps() {
                    true => (self.solid(&step.operand)?, DAffine3::IDENTITY),
                    false => (self.first_solid(&step.operand)?, step.operand.sizing),
                };
                operands.push(operand.placed(step.matrix * sizing, next_source, how == Combine::Subtract, &mut planes));
                next_source += step.operand.sources().len();
            }
            solid = within_limit(solid.combined(how, &joined(operands)?))?;
        }
        Some(solid)
    }
}

fn within_limit(solid: Option<Solid>) -> Option<Solid> {
    solid.filter(|solid| solid.triangle_count() <= MAX_RESULT_TRIANGLES)
}

/// Joining halves takes much less time than adding one solid after another.
fn joined(mut solids: Vec<Solid>) -> Option<Solid> {
    if solids.len() <= 1 {
        return solids.pop();
    }
    let later = joined(solids.split_off(solids.len() / 2))?;
    within_limit(joined(solids)?.combined(Combine::Union, &later))
}
