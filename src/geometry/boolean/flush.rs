//! Keeps faces flush that were written so. A shape's size is an `f32`, so a pocket that is level with a block's top
//! misses it by a rounding error, and would leave a skin over the hole.

use glam::{DAffine3, DMat3, DVec3};

/// These are shares of how far a solid reaches from the origin. A coordinate is this far off at most.
const ROUNDING: f64 = 2e-7;
/// An operand grows by this, which opens flush faces that are curved or slanted.
const GROWTH: f64 = 2.0 * ROUNDING;

/// For each axis, the sorted places of the faces so far that are square to it.
#[derive(Default)]
pub(super) struct Planes {
    places: [Vec<f64>; 3],
    /// How far the first solid reaches from the origin.
    reach: f64,
}

impl Planes {
    fn near(&self, axis: usize, place: f64, slack: f64) -> Result<f64, usize> {
        let places = &self.places[axis];
        let next = places.partition_point(|&known| known < place);
        let beside = places[next.saturating_sub(1)..].iter().copied().take(2);
        let nearest = beside.min_by(|one, other| (one - place).abs().total_cmp(&(other - place).abs()));
        nearest.filter(|known| (known - place).abs() <= slack).ok_or(next)
    }

    /// Notes a solid's faces. Gives the function that moves each of its points, which leaves it just overlapping
    /// what it touches, or exactly level with that if the faces are square to an axis.
    /// `matrix` has placed the solid, and `own_box` is from before that.
    pub fn add(
        &mut self,
        [min, max]: [DVec3; 2],
        (matrix, own_box): (DAffine3, [DVec3; 2]),
        triangles: impl Iterator<Item = [DVec3; 3]>,
    ) -> impl Fn(DVec3) -> DVec3 {
        let own_reach = min.abs().max(max.abs()).max_element();
        let growth = GROWTH * self.reach;
        self.reach = if self.reach == 0.0 { own_reach } else { self.reach };
        let slack = ROUNDING * (self.reach + own_reach);
        for [a, b, c] in triangles {
            let spread = a.max(b).max(c) - a.min(b).min(c);
            for axis in (0..3).filter(|&axis| spread[axis] <= slack) {
                if let Err(index) = self.near(axis, a[axis], slack) {
                    self.places[axis].insert(index, a[axis]);
                }
            }
        }
        // It grows along its own axes. Along others, a slanted slab would be sheared, and one end of a face would sink.
        let [low, high] = own_box;
        let (center, half_size) = ((low + high) / 2.0, ((high - low) / 2.0).max(DVec3::splat(f64::MIN_POSITIVE)));
        let [x, y, z] = [0, 1, 2].map(|axis| matrix.matrix3.col(axis).normalize() * growth);
        let (outwards, to_own) = (DMat3::from_cols(x, y, z), matrix.inverse());
        let planes = &*self;
        move |point| {
            let grown = point + outwards * ((to_own.transform_point3(point) - center) / half_size);
            DVec3::from_array([0, 1, 2].map(|axis| planes.near(axis, point[axis], slack).unwrap_or(grown[axis])))
        }
    }
}
