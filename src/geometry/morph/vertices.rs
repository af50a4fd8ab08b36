//! Solids that morph by moving vertices in straight lines, which keeps every sharp edge.

use std::ops::{Add, Mul};

use glam::{DVec3, Vec2, Vec3, Vec4};

use crate::geometry::{Bounds, BoxTree, Geometry, Mesh, Placement};

/// Past this many, a blend for each picture would be slow.
const MAX_CUT_VERTICES: usize = 600_000;

/// Two meshes with the same triangles.
#[derive(Debug)]
pub(super) struct Vertices([Mesh; 2]);

impl Vertices {
    pub fn of_equal_triangles(geometries: [&Geometry; 2]) -> Option<Self> {
        // Two letters may have equal triangles by chance.
        let is_plain = geometries.iter().all(|it| it.placement == Placement::Solid && it.lettering.is_none());
        let [from, to] = geometries.map(|geometry| &**geometry.mesh(0));
        (is_plain && from.indices == to.indices && from.positions.len() == to.positions.len())
            .then(|| Self([from.clone(), to.clone()]))
    }

    /// For solids whose whole surface can be seen from their middle. Seen from there, each triangle of one is cut along
    /// the edges of the other, which gives pieces that lie flat on both.
    pub fn around_centers(geometries: [&Geometry; 2]) -> Option<Self> {
        let ends = [Seen::new(geometries[0])?, Seen::new(geometries[1])?];
        let others = BoxTree::new(ends[1].faces.iter().map(Face::reach).zip(0..).collect());
        let mut meshes = [Mesh::default(), Mesh::default()];
        for face in &ends[0].faces {
            others.meeting(face.reach(), &mut |other| {
                let other = &ends[1].faces[other as usize];
                let piece = other.walls().into_iter().fold(face.corners.to_vec(), |piece, wall| inside(&piece, wall));
                let fan = piece.array_windows().skip(1).map(|&[b, c]| (b - piece[0]).cross(c - piece[0]).length());
                if fan.sum::<f64>() > 1e-13 {
                    ends[0].add_piece(&mut meshes[0], face, &piece);
                    ends[1].add_piece(&mut meshes[1], other, &piece);
                }
            });
            if meshes[0].positions.len() > MAX_CUT_VERTICES {
                return None;
            }
        }
        Some(Self(meshes))
    }

    pub fn at(&self, amount: f32) -> Mesh {
        let [from, to] = &self.0;
        let count = from.positions.len();
        let normals = blended([&from.normals, &to.normals], count, Vec3::Y, amount);
        Mesh {
            positions: blended([&from.positions, &to.positions], count, Vec3::ZERO, amount),
            normals: normals.into_iter().map(|normal| normal.normalize_or(Vec3::Y)).collect(),
            uvs: blended([&from.uvs, &to.uvs], count, Vec2::ZERO, amount),
            colors: blended([&from.colors, &to.colors], count, Vec4::ONE, amount),
            indices: from.indices.clone(),
            ..Mesh::default()
        }
    }
}

/// `missing` stands in for the values of a mesh that has none.
fn blended<T>(ends: [&Vec<T>; 2], count: usize, missing: T, amount: f32) -> Vec<T>
where
    T: Copy + Add<Output = T> + Mul<f32, Output = T>,
{
    let value = |end: usize, index: usize| ends[end].get(index).copied().unwrap_or(missing);
    let count = if ends.iter().all(|values| values.is_empty()) { 0 } else { count };
    (0..count).map(|index| value(0, index) * (1.0 - amount) + value(1, index) * amount).collect()
}

/// A solid, seen from its middle and stretched to fill a cube.
struct Seen<'a> {
    mesh: &'a Mesh,
    faces: Vec<Face>,
}

struct Face {
    vertices: [u32; 3],
    corners: [DVec3; 3],
}

impl Face {
    /// The inward normals of the planes through the middle and each edge, by the corner that is opposite.
    fn walls(&self) -> [DVec3; 3] {
        let [a, b, c] = self.corners;
        [b.cross(c), c.cross(a), a.cross(b)]
    }

    /// The box around the directions in which it is seen.
    fn reach(&self) -> Bounds {
        let [a, b, c] = self.corners.map(DVec3::normalize);
        // The sphere bulges past the flat triangle by no more than this.
        let longest = a.distance_squared(b).max(b.distance_squared(c)).max(c.distance_squared(a));
        let bulge = (1.0 - (1.0 - longest / 3.0).max(0.0).sqrt()) as f32 + 1e-6;
        let flat = Bounds::around([a, b, c].map(|corner| corner.as_vec3()));
        Bounds { min: flat.min - bulge, max: flat.max + bulge }
    }
}

impl<'a> Seen<'a> {
    /// `None` if it is open, or if part of it hides another from the middle.
    fn new(geometry: &'a Geometry) -> Option<Self> {
        let mesh = &**geometry.mesh(0);
        let (half_size, count) = (geometry.bounds.half_size().as_dvec3(), mesh.positions.len() as f64);
        if !geometry.closed || half_size.min_element() <= 0.0 {
            return None;
        }
        // The middle of the box around a tetrahedron lies on its surface.
        let mean = mesh.positions.iter().map(|position| position.as_dvec3()).sum::<DVec3>() / count;
        [geometry.bounds.center().as_dvec3(), mean].into_iter().find_map(|middle| {
            let mut faces = Vec::new();
            for &vertices in mesh.triangles() {
                let corners @ [a, b, c] = mesh.corners(vertices).map(|it| (it.as_dvec3() - middle) / half_size);
                if let Some(normal) = (b - a).cross(c - a).try_normalize() {
                    faces.push((normal.dot(a) > 0.01).then_some(Face { vertices, corners })?);
                }
            }
            Some(Self { mesh, faces })
        })
    }

    /// Adds the part of a face that is seen in these directions.
    fn add_piece(&self, mesh: &mut Mesh, face: &Face, directions: &[DVec3]) {
        let (first, walls, own) = (mesh.positions.len() as u32, face.walls(), self.mesh);
        for &direction in directions {
            let weights = DVec3::from(walls.map(|wall| wall.dot(direction)));
            let weights = (weights / weights.element_sum()).to_array();
            // Neighbouring pieces must round to the same position, so it is worked out in `f64`.
            let corners = own.corners(face.vertices).into_iter().zip(weights);
            mesh.positions.push(corners.map(|(corner, weight)| corner.as_dvec3() * weight).sum::<DVec3>().as_vec3());
            mesh.normals.extend(weighted(&own.normals, face.vertices, weights));
            mesh.uvs.extend(weighted(&own.uvs, face.vertices, weights));
            mesh.colors.extend(weighted(&own.colors, face.vertices, weights));
        }
        mesh.indices.extend((2..directions.len() as u32).flat_map(|last| [first, first + last - 1, first + last]));
    }
}

fn weighted<T>(values: &[T], vertices: [u32; 3], weights: [f64; 3]) -> Option<T>
where
    T: Copy + Add<Output = T> + Mul<f32, Output = T>,
{
    let part = |corner: usize| Some(*values.get(vertices[corner] as usize)? * weights[corner] as f32);
    Some(part(0)? + part(1)? + part(2)?)
}

/// The part of a convex polygon that is on the inner side of a plane through the origin.
fn inside(polygon: &[DVec3], wall: DVec3) -> Vec<DVec3> {
    let mut kept = Vec::with_capacity(polygon.len() + 1);
    for (&from, &to) in polygon.iter().zip(polygon.iter().cycle().skip(1)) {
        let (own, next) = (wall.dot(from), wall.dot(to));
        kept.extend((own >= 0.0).then_some(from));
        kept.extend((own * next < 0.0).then(|| from.lerp(to, own / (own - next))));
    }
    kept
}
