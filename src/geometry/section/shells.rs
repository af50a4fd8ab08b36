//! Which triangles enclose something. One mesh may hold both solids and open surfaces, and one solid may be several meshes.

use foldhash::HashMap;
use glam::{IVec3, Vec3};

use super::clip::Face;
use crate::geometry::{Bounds, Geometry};

/// The two sides of a seam are taken to meet if they are within this share of the whole's size.
const SEAM_WIDTH: f32 = 1e-5;

pub(super) fn bits(point: Vec3) -> [u32; 3] {
    // Adding zero turns -0 into 0.
    (point + 0.0).to_array().map(f32::to_bits)
}

/// Disjoint sets of numbers.
pub(super) struct Sets(Vec<u32>);

impl Sets {
    pub fn new(count: usize) -> Self {
        Self((0..count as u32).collect())
    }

    pub fn root(&mut self, mut member: u32) -> u32 {
        while self.0[member as usize] != member {
            self.0[member as usize] = self.0[self.0[member as usize] as usize];
            member = self.0[member as usize];
        }
        member
    }

    pub fn join<const N: usize>(&mut self, members: [u32; N]) {
        let roots = members.map(|member| self.root(member));
        let least = roots.into_iter().min().unwrap_or(0);
        roots.into_iter().for_each(|root| self.0[root as usize] = least);
    }
}

/// The connected surfaces without holes that some geometries make between them.
#[derive(Debug)]
pub struct Shells {
    /// For each geometry, one for each triangle.
    pub(super) faces: Vec<Vec<Face>>,
    /// For each shell, the geometry and the number of its largest triangle.
    pub(super) samples: Vec<(usize, usize)>,
}

impl Shells {
    pub fn of(parts: &[&Geometry]) -> Self {
        let (mut firsts, mut points, mut triangles) = (HashMap::default(), Vec::new(), Vec::new());
        for mesh in parts.iter().map(|part| part.mesh(0)) {
            let place = |&point: &Vec3| {
                *firsts.entry(bits(point)).or_insert_with(|| {
                    points.push(point);
                    points.len() as u32 - 1
                })
            };
            let places: Vec<u32> = mesh.positions.iter().map(place).collect();
            triangles.extend(mesh.triangles().iter().map(|corners| corners.map(|corner| places[corner as usize])));
        }
        let mut sets = Sets::new(points.len());
        let holes =
            if parts.iter().all(|part| part.closed) { Vec::new() } else { holes(&points, &triangles, &mut sets) };
        triangles.iter().for_each(|&corners| sets.join(corners));

        let mut shells: HashMap<u32, Option<u32>> = holes.iter().flatten().map(|&end| (sets.root(end), None)).collect();
        let (mut samples, mut areas, mut places) = (Vec::new(), Vec::new(), triangles.iter());
        let faces = parts.iter().enumerate().map(|(part, geometry)| {
            let face = |(number, corners): (usize, &[u32; 3])| {
                let shell = *shells.entry(sets.root(corners[0])).or_insert_with(|| {
                    samples.push((part, number));
                    areas.push(0.0);
                    Some(samples.len() as u32 - 1)
                });
                let [a, b, c] = corners.map(|corner| points[corner as usize]);
                // A combined solid is capped in its own material, and not in a cutter's.
                let is_cut_face = geometry.piece.is_some_and(|number| number > 0);
                let area = if is_cut_face { 0.0 } else { (b - a).cross(c - a).length() };
                if let Some(shell) = shell.map(|shell| shell as usize).filter(|&shell| area > 1.001 * areas[shell]) {
                    (samples[shell], areas[shell]) = ((part, number), area);
                }
                Face { shell, cap: None }
            };
            places.by_ref().take(geometry.mesh(0).triangles().len()).enumerate().map(face).collect::<Vec<_>>()
        });
        Self { faces: faces.collect(), samples }
    }
}

/// The edges that are run along more often in one direction than in the other, once for each time more.
fn unmatched(edges: impl Iterator<Item = [u32; 2]>) -> Vec<[u32; 2]> {
    let mut sorted: Vec<_> = edges.map(|[from, to]| (from.min(to), from.max(to), to.cmp(&from) as i32)).collect();
    sorted.sort_unstable();
    let left = sorted.chunk_by(|one, next| (one.0, one.1) == (next.0, next.1)).flat_map(|uses| {
        let ((low, high, _), balance) = (uses[0], uses.iter().map(|edge| edge.2).sum::<i32>());
        std::iter::repeat_n(if balance > 0 { [low, high] } else { [high, low] }, balance.unsigned_abs() as usize)
    });
    left.collect()
}

/// The edges around holes. The points on both sides of a seam that only rounding has opened are joined in `sets`.
fn holes(points: &[Vec3], triangles: &[[u32; 3]], sets: &mut Sets) -> Vec<[u32; 2]> {
    let loose = unmatched(triangles.iter().flat_map(|&[a, b, c]| [[a, b], [b, c], [c, a]]));
    let bounds = Bounds::around(points.iter().copied());
    let cell_size = 2.0 * SEAM_WIDTH * bounds.half_size().max_element();
    let mut cells = HashMap::<IVec3, u32>::default();
    for &end in loose.iter().flatten() {
        // Two points that are less than half a cell apart have one of their eight nearest corners in common.
        let low = ((points[end as usize] - bounds.min) / cell_size).as_ivec3();
        for corner in 0..8 {
            let corner = low.saturating_add(IVec3::new(corner & 1, corner >> 1 & 1, corner >> 2));
            sets.join([end, *cells.entry(corner).or_insert(end)]);
        }
    }
    unmatched(loose.iter().map(|edge| edge.map(|end| sets.root(end))))
}
