//! The points at which a cloth or a rope bends, and its mesh for any places that they are in.

use foldhash::HashMap;
use glam::{Quat, Vec3, vec2};

use super::{Geometry, Mesh, curve};
use crate::format::Tube;

/// The most triangles of one cloth.
pub const MAX_CLOTH_TRIANGLES: usize = 40_000;
/// A sheet with fewer triangles than this is divided, since it could hardly bend.
const LEAST_TRIANGLES: usize = 400;
/// A round shape is taken at its finest level with no more triangles than this.
const ROUND_TRIANGLES: usize = 2000;
const MOST_SIDES: u32 = 12;

#[derive(Debug)]
pub struct Knots {
    /// Where they are at rest, in the node's space.
    pub rest: Vec<Vec3>,
    /// Empty for a cord, whose knots are in a row.
    pub triangles: Vec<[u32; 3]>,
    skin: Skin,
}

#[derive(Debug)]
enum Skin {
    /// A mesh, and the knot of each of its vertices.
    Sheet(Box<Mesh>, Vec<u32>),
    Cord {
        radius: f32,
        sides: u32,
    },
}

impl Knots {
    /// `None` if it has no triangles, or too many.
    pub fn of_sheet(geometry: &Geometry, size: Vec3) -> Option<Self> {
        let mut levels = (0..geometry.level_errors().len()).map(|level| geometry.mesh(level));
        let coarse = levels.find(|mesh| mesh.triangles().len() <= ROUND_TRIANGLES).unwrap_or(geometry.mesh(0));
        (1..=MAX_CLOTH_TRIANGLES).contains(&coarse.triangles().len()).then_some(())?;
        let mut mesh = Mesh { normals: Vec::new(), tangents: Vec::new(), ..Mesh::clone(coarse) };
        mesh.positions.iter_mut().for_each(|position| *position = *position * size + geometry.origin.as_vec3());
        while mesh.triangles().len() < LEAST_TRIANGLES {
            divide(&mut mesh);
        }
        let (places, mut rest, mut numbers) = (mesh.places(), Vec::new(), HashMap::default());
        let mut triangles = Vec::from_iter(mesh.triangles().iter().map(|it| it.map(|vertex| places[vertex as usize])));
        triangles.retain(|[a, b, c]| a != b && b != c && c != a);
        for corner in triangles.as_flattened_mut() {
            *corner = *numbers.entry(*corner).or_insert_with(|| {
                rest.push(mesh.positions[*corner as usize]);
                rest.len() as u32 - 1
            });
        }
        let knot_of = places.iter().map(|place| numbers.get(place).copied().unwrap_or(0)).collect();
        (!triangles.is_empty()).then(|| Self { rest, triangles, skin: Skin::Sheet(Box::new(mesh), knot_of) })
    }

    /// Evenly spaced along a tube's path.
    pub fn of_cord(tube: &Tube, links: u32) -> Option<Self> {
        let points = Vec::from_iter(tube.points.iter().map(|point| point.vec3()));
        let stops = curve::path(&points, tube.curved, tube.closed).ok().filter(|stops| stops.len() > 1)?;
        let shares = curve::shares(&stops);
        let knot = |number: u32| {
            let share = number as f32 / links as f32;
            let after = shares.partition_point(|&passed| passed < share).clamp(1, stops.len() - 1);
            let fraction = (share - shares[after - 1]) / (shares[after] - shares[after - 1]).max(f32::MIN_POSITIVE);
            stops[after - 1].position.lerp(stops[after].position, fraction.min(1.0))
        };
        let skin = Skin::Cord { radius: tube.radius.f32(), sides: tube.segments.0.min(MOST_SIDES) };
        Some(Self { rest: (0..=links).map(knot).collect(), triangles: Vec::new(), skin })
    }

    /// That of a cord.
    pub fn radius(&self) -> Option<f32> {
        if let Skin::Cord { radius, .. } = self.skin { Some(radius) } else { None }
    }

    /// For each knot, a sheet's normal or a cord's heading.
    pub fn directions(&self, places: &[Vec3]) -> Vec<Vec3> {
        let mut sums = vec![Vec3::ZERO; places.len()];
        for triangle in &self.triangles {
            let [a, b, c] = triangle.map(|knot| places[knot as usize]);
            let area = (b - a).cross(c - a);
            triangle.iter().for_each(|&knot| sums[knot as usize] += area);
        }
        for link in (1..places.len()).filter(|_| self.triangles.is_empty()) {
            let heading = (places[link] - places[link - 1]).normalize_or_zero();
            sums[link - 1] += heading;
            sums[link] += heading;
        }
        sums.into_iter().map(|sum| sum.normalize_or(Vec3::Y)).collect()
    }

    /// It has the same vertices and triangles wherever the knots are.
    pub fn mesh(&self, places: &[Vec3]) -> Mesh {
        let directions = self.directions(places);
        match &self.skin {
            Skin::Sheet(mesh, knot_of) => {
                let of_vertices = |values: &[Vec3]| knot_of.iter().map(|&knot| values[knot as usize]).collect();
                Mesh { positions: of_vertices(places), normals: of_vertices(&directions), ..Mesh::clone(mesh) }
            }
            &Skin::Cord { radius, sides } => cord(places, &directions, radius, sides),
        }
    }
}

/// Makes four triangles of each.
fn divide(mesh: &mut Mesh) {
    fn add_middle<T: Copy + std::ops::Add<Output = T> + std::ops::Mul<f32, Output = T>>(
        list: &mut Vec<T>,
        ends: [u32; 2],
    ) {
        if !list.is_empty() {
            list.push((list[ends[0] as usize] + list[ends[1] as usize]) * 0.5);
        }
    }
    let mut middles = HashMap::default();
    for &[a, b, c] in std::mem::take(&mut mesh.indices).as_chunks::<3>().0 {
        let [ab, bc, ca] = [[a, b], [b, c], [c, a]].map(|[one, other]| {
            *middles.entry([one.min(other), one.max(other)]).or_insert_with_key(|&ends| {
                add_middle(&mut mesh.positions, ends);
                add_middle(&mut mesh.uvs, ends);
                add_middle(&mut mesh.second_uvs, ends);
                add_middle(&mut mesh.colors, ends);
                mesh.positions.len() as u32 - 1
            })
        });
        mesh.indices.extend([a, ab, ca, ab, b, bc, ca, bc, c, ab, bc, ca]);
    }
}

/// A ring at each knot, and one of no size beyond each end to close it.
fn cord(places: &[Vec3], headings: &[Vec3], radius: f32, sides: u32) -> Mesh {
    let (mut mesh, last) = (Mesh::default(), places.len() - 1);
    let (mut side, mut before) = (headings[0].any_orthonormal_vector(), headings[0]);
    let rings = [(0, -1.0)].into_iter().chain((0..=last).map(|knot| (knot, 0.0))).chain([(last, 1.0)]);
    for (ring, (knot, end)) in (0..).zip(rings) {
        let heading = headings[knot];
        side = (Quat::from_rotation_arc(before, heading) * side).normalize();
        before = heading;
        for step in 0..=sides {
            let around = step as f32 / sides as f32;
            let spoke = Quat::from_axis_angle(heading, std::f32::consts::TAU * around.fract()) * side;
            let (normal, reach) = if end == 0.0 { (spoke, radius) } else { (heading * end, radius / 2.0) };
            let vertex =
                mesh.push(places[knot] + normal * reach, normal, vec2(around, 1.0 - knot as f32 / last as f32));
            if ring > 0 && step > 0 {
                mesh.push_quad([vertex - sides - 2, vertex - sides - 1, vertex, vertex - 1]);
            }
        }
    }
    mesh
}
