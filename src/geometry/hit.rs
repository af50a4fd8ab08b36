//! Where a ray meets a mesh, and which of many boxes it passes through.

use glam::Vec3;

use super::{Bounds, Mesh};

/// How many triangles share a box. Those that follow each other in a mesh tend to lie together.
const RUN: usize = 64;
/// The most boxes in a branch that has no branches of its own.
const LEAF: usize = 4;

#[derive(Clone, Copy)]
pub struct Ray {
    pub origin: Vec3,
    pub direction: Vec3,
}

impl Ray {
    /// How far along it enters a box, or 0 if it starts inside.
    pub fn entry(self, bounds: Bounds) -> Option<f32> {
        // The margin keeps rounding from losing a ray that grazes the box, or a box with no thickness.
        let margin = 1e-5 * (bounds.half_size().max_element() + self.origin.abs().max_element());
        let [to_min, to_max] =
            [bounds.min - margin, bounds.max + margin].map(|end| (end - self.origin) / self.direction);
        let entry = to_min.min(to_max).max_element().max(0.0);
        (!bounds.is_empty() && entry <= to_min.max(to_max).min_element()).then_some(entry)
    }

    /// A little more than `distance`, so that rounding cannot skip a box that holds a hit at that distance.
    pub fn just_past(distance: f32) -> f32 {
        distance * (1.0 + 1e-4)
    }

    /// Möller and Trumbore's test, for either side of the triangle.
    fn hit(self, corners: [Vec3; 3]) -> Option<f32> {
        const SLACK: f64 = 1e-9;
        let [a, b, c] = corners.map(|corner| corner.as_dvec3());
        let (direction, from_a) = (self.direction.as_dvec3(), self.origin.as_dvec3() - a);
        let (p, q) = (direction.cross(c - a), from_a.cross(b - a));
        let [distance, u, v] = [q.dot(c - a), p.dot(from_a), q.dot(direction)].map(|value| value / p.dot(b - a));
        (distance >= 0.0 && u >= -SLACK && v >= -SLACK && u + v <= 1.0 + SLACK).then_some(distance as f32)
    }
}

/// A bounding volume hierarchy: a binary tree of numbered boxes, split by position.
#[derive(Debug)]
pub struct BoxTree {
    /// Each branch covers a contiguous range of these, and each of its two children covers half of that.
    items: Vec<(Bounds, u32)>,
    /// The box around each branch. The two below number `n` are `2 * n + 1` and `2 * n + 2`.
    branches: Vec<Bounds>,
}

impl BoxTree {
    pub fn new(mut items: Vec<(Bounds, u32)>) -> Self {
        fn divide(items: &mut [(Bounds, u32)], branch: usize, branches: &mut [Bounds]) -> Bounds {
            branches[branch] = if items.len() <= LEAF {
                items.iter().fold(Bounds::EMPTY, |all, item| all.union(item.0))
            } else {
                let axis = Bounds::around(items.iter().map(|item| item.0.center())).half_size().max_position();
                let middle = items.len() / 2;
                items.select_nth_unstable_by(middle, |a, b| a.0.center()[axis].total_cmp(&b.0.center()[axis]));
                let (lower, upper) = items.split_at_mut(middle);
                divide(lower, 2 * branch + 1, branches).union(divide(upper, 2 * branch + 2, branches))
            };
            branches[branch]
        }
        let mut branches = vec![Bounds::EMPTY; 2 * items.len().div_ceil(LEAF).next_power_of_two()];
        divide(&mut items, 0, &mut branches);
        Self { items, branches }
    }

    pub fn numbers(&self) -> impl ExactSizeIterator<Item = u32> {
        self.items.iter().map(|item| item.1)
    }

    /// Visits the boxes that meet `bounds`.
    pub fn meeting(&self, bounds: Bounds, visit: &mut impl FnMut(u32)) {
        let meets = |other: Bounds| other.min.cmple(bounds.max).all() && bounds.min.cmple(other.max).all();
        let mut pending = vec![(0, &self.items[..])];
        while let Some((number, items)) = pending.pop() {
            if !meets(self.branches[number]) {
            } else if items.len() <= LEAF {
                items.iter().filter(|item| meets(item.0)).for_each(|item| visit(item.1));
            } else {
                let (lower, upper) = items.split_at(items.len() / 2);
                pending.extend([(2 * number + 1, lower), (2 * number + 2, upper)]);
            }
        }
    }

    /// Visits the boxes that a ray enters within `reach`, roughly nearest first. `visit` may shorten `reach`. Returns
    /// how many boxes were tested.
    pub fn along(&self, ray: Ray, reach: &mut f32, visit: &mut impl FnMut(u32, &mut f32)) -> usize {
        let branch = |number: usize, items| Some((ray.entry(self.branches[number])?, number, items));
        let (mut pending, mut tried) = (Vec::from_iter(branch(0, &self.items[..])), 1);
        while let Some((entry, number, items)) = pending.pop() {
            if entry > *reach {
            } else if items.len() <= LEAF {
                tried += items.len();
                for &(bounds, number) in items {
                    if ray.entry(bounds).is_some_and(|entry| entry <= *reach) {
                        visit(number, reach);
                    }
                }
            } else {
                tried += 2;
                let (lower, upper) = items.split_at(items.len() / 2);
                let mut halves = [branch(2 * number + 1, lower), branch(2 * number + 2, upper)];
                if matches!(halves, [Some(lower), Some(upper)] if lower.0 < upper.0) {
                    halves.reverse();
                }
                pending.extend(halves.into_iter().flatten());
            }
        }
        tried
    }
}

/// The box around each run of a mesh's triangles.
#[derive(Debug)]
pub(super) struct Index(BoxTree);

impl Index {
    pub fn of(mesh: &Mesh) -> Self {
        let around = |run: &[u32]| Bounds::around(run.iter().map(|&index| mesh.positions[index as usize]));
        Self(BoxTree::new(mesh.indices.chunks(3 * RUN).map(around).zip(0..).collect()))
    }

    pub fn first_hit(&self, mesh: &Mesh, ray: Ray) -> Option<f32> {
        let (mut first, mut reach) = (None, f32::INFINITY);
        self.0.along(ray, &mut reach, &mut |run, reach| {
            let triangles = mesh.triangles()[run as usize * RUN..].iter().take(RUN);
            let hits = triangles.filter_map(|&triangle| ray.hit(mesh.corners(triangle)));
            first = hits.chain(first).min_by(f32::total_cmp);
            *reach = first.map_or(*reach, Ray::just_past);
        });
        first
    }
}
