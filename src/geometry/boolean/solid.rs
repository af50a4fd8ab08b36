//! A closed solid as manifold-rust holds it, whose vertices carry all that a `Mesh` has.

use std::fmt;
use std::ops::Range;
use std::sync::Arc;

use foldhash::HashMap;
use glam::{DAffine3, DMat3, DVec2, DVec3, DVec4, Vec2, Vec3, Vec4};
use manifold_rust::linalg::{Mat3x4, Vec3 as Point};
use manifold_rust::manifold::Manifold;
use manifold_rust::types::{BooleanEngine, Error, MeshGL64, OpType, WindingRule};

use super::flush::Planes;
use crate::format::Combine;
use crate::geometry::{Geometry, Mesh};

// Where each thing lies among a vertex's properties. Those after the UV are there only if some source has one of them.
// The library fills in zeros for a source that has none, so each is held as its difference from the usual value.
const SOURCE: usize = 0;
const NORMAL: Range<usize> = 1..4;
const UV: Range<usize> = 4..6;
const SECOND_UV: Range<usize> = 6..8;
const COLOR: Range<usize> = 8..12;
const TANGENT: Range<usize> = 12..16;

/// Open edges are joined if they are within this share of a solid's reach, as at the seams of a model's texture.
const SEAM_WIDTH: f64 = 1e-6;

#[derive(Clone, Default)]
pub(super) struct Solid(Manifold);

impl fmt::Debug for Solid {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.debug_struct("Solid").finish_non_exhaustive()
    }
}

fn from_point(point: Point) -> DVec3 {
    DVec3::new(point.x, point.y, point.z)
}

fn to_point(point: DVec3) -> Point {
    Point::new(point.x, point.y, point.z)
}

/// Gives a function that carries a vertex's normal and tangent through `matrix`. A `side` of -1 turns it inside out.
fn turning(matrix: DMat3, side: f64) -> impl Fn(&mut [f64]) {
    let (for_normals, handedness) = (matrix.inverse().transpose() * side, matrix.determinant().signum() * side);
    move |properties| {
        let normal = for_normals * DVec3::from_slice(&properties[NORMAL]);
        normal.normalize_or_zero().write_to_slice(&mut properties[NORMAL]);
        if let Some(tangent) = properties.get_mut(TANGENT) {
            let along = (matrix * DVec3::from_slice(tangent)).normalize_or_zero();
            along.extend(tangent[3] * handedness).write_to_slice(tangent);
        }
    }
}

fn properties(mesh: &Mesh, vertex: usize, source: usize) -> [f64; TANGENT.end] {
    let (mut all, uv) = ([0.0; TANGENT.end], mesh.uvs.get(vertex).copied().unwrap_or_default());
    all[SOURCE] = source as f64;
    mesh.normals[vertex].as_dvec3().write_to_slice(&mut all[NORMAL]);
    uv.as_dvec2().write_to_slice(&mut all[UV]);
    mesh.second_uvs.get(vertex).map_or(Vec2::ZERO, |&own| own - uv).as_dvec2().write_to_slice(&mut all[SECOND_UV]);
    mesh.colors.get(vertex).map_or(Vec4::ZERO, |&own| own - 1.0).as_dvec4().write_to_slice(&mut all[COLOR]);
    mesh.tangents.get(vertex).copied().unwrap_or_default().as_dvec4().write_to_slice(&mut all[TANGENT]);
    all
}

impl Solid {
    /// What some surfaces enclose together, or `None` if they have a hole. Each is a source, in order.
    pub fn enclosed_by(surfaces: &[(Arc<Geometry>, DAffine3)]) -> Option<Self> {
        let meshes = Vec::from_iter(surfaces.iter().map(|(geometry, matrix)| (&**geometry.mesh(0), matrix)));
        let is_plain = |mesh: &Mesh| mesh.second_uvs.is_empty() && mesh.colors.is_empty() && mesh.tangents.is_empty();
        let width = if meshes.iter().all(|(mesh, _)| is_plain(mesh)) { UV.end } else { TANGENT.end };
        let volume: f64 = meshes.iter().map(|(mesh, matrix)| cone_volume(mesh, matrix)).sum();
        let side = if volume < 0.0 { -1.0 } else { 1.0 };

        let mut input = MeshGL64 { num_prop: 3 + width as u64, ..MeshGL64::default() };
        let (mut firsts, mut reach) = (HashMap::<[u64; 3], u64>::default(), 0.0_f64);
        for (source, (mesh, matrix)) in meshes.into_iter().enumerate() {
            let (start, turn) = (input.num_vert() as u64, turning(matrix.matrix3, side));
            for (vertex, position) in mesh.positions.iter().enumerate() {
                // Adding zero turns -0 into 0.
                let (position, number) = (matrix.transform_point3(position.as_dvec3()) + 0.0, start + vertex as u64);
                let mut own = properties(mesh, vertex, source);
                turn(&mut own);
                input.vert_properties.extend(position.to_array().iter().chain(&own[..width]));
                reach = reach.max(position.abs().max_element());
                let first = *firsts.entry(position.to_array().map(f64::to_bits)).or_insert(number);
                if first != number {
                    input.merge_from_vert.push(number);
                    input.merge_to_vert.push(first);
                }
            }
            let is_reversed = matrix.matrix3.determinant() * side < 0.0;
            let wound = mesh.triangles().iter().flat_map(|&[a, b, c]| if is_reversed { [a, c, b] } else { [a, b, c] });
            input.tri_verts.extend(wound.map(|vertex| start + u64::from(vertex)));
        }
        let mut solid = Manifold::from_mesh_gl64_robust(&input);
        if solid.status() == Error::NotClosed {
            input.tolerance = SEAM_WIDTH * reach;
            input.merge();
            input.tolerance = 0.0;
            solid = Manifold::from_mesh_gl64_robust(&input);
        }
        // The quick algorithm would leave walls inside letters that overlap, or a tube that crosses itself.
        if solid.as_impl().is_soup || solid.has_self_intersections() {
            solid = solid.rebuild_solid(WindingRule::Nonzero);
        }
        Self::checked(solid)
    }

    fn checked(solid: Manifold) -> Option<Self> {
        (solid.status() == Error::NoError).then_some(Self(solid))
    }

    pub fn triangle_count(&self) -> usize {
        self.0.num_tri()
    }

    /// A copy in another space, made flush with `planes`, whose sources are numbered from `first_source`.
    /// A cutter's normals point inwards, since its inside becomes the outside of what it cuts.
    pub fn placed(&self, matrix: DAffine3, first_source: usize, is_cutter: bool, planes: &mut Planes) -> Self {
        if self.0.is_empty() || !matrix.is_finite() || !matrix.matrix3.determinant().is_normal() {
            return Self::default();
        }
        let [x, y, z, w] = matrix.to_cols_array_2d().map(|column| to_point(column.into()));
        let mut inner = self.0.transform(&Mat3x4::from_cols(x, y, z, w)).into_impl();
        let turn = turning(matrix.matrix3, if is_cutter { -1.0 } else { 1.0 });
        for properties in inner.properties.chunks_exact_mut(inner.num_prop.max(UV.end)) {
            properties[SOURCE] += first_source as f64;
            turn(properties);
        }
        if inner.is_soup {
            return Self(Manifold::from_impl(inner));
        }
        let edges: &[[_; 3]] = inner.halfedge.as_chunks().0;
        let corners = |edges: &[manifold_rust::types::Halfedge; 3]| {
            edges.map(|edge| from_point(inner.vert_pos[edge.start_vert as usize]))
        };
        let triangles = Vec::from_iter(edges.iter().map(corners));
        let [placed_box, own_box] = [&inner.bbox, &self.0.as_impl().bbox].map(|it| [it.min, it.max].map(from_point));
        let nudge = planes.add(placed_box, (matrix, own_box), triangles.into_iter());
        let nudge_all =
            |all: &mut [Point]| all.iter_mut().for_each(|point| *point = to_point(nudge(from_point(*point))));
        Self(Manifold::from_impl(inner).warp_batch(nudge_all))
    }

    /// `None` if the library fails.
    pub fn combined(&self, how: Combine, other: &Self) -> Option<Self> {
        let operation = match how {
            Combine::Subtract => OpType::Subtract,
            Combine::Intersect => OpType::Intersect,
            Combine::Union => OpType::Add,
        };
        let is_irregular = self.0.as_impl().is_soup || other.0.as_impl().is_soup;
        let engine = if is_irregular { BooleanEngine::Robust } else { BooleanEngine::Exact };
        Self::checked(self.0.boolean_with_engine(&other.0, operation, engine))
    }

    /// One mesh for each list of source numbers, with the faces that come from those of `sources`.
    pub fn meshes(&self, lists: &[Vec<usize>], sources: &[&Geometry]) -> Vec<Mesh> {
        let output = self.0.get_mesh_gl64(-1);
        let width = output.num_prop as usize;
        let vertex = |number: u64| output.vert_properties[number as usize * width..][..width].split_at(3);
        let mut by_source = vec![Vec::new(); sources.len()];
        for triangle in output.tri_verts.chunks_exact(3) {
            let source = vertex(triangle[0]).1[SOURCE].round() as usize;
            by_source[source.min(sources.len() - 1)].extend_from_slice(triangle);
        }
        let mesh = |list: &Vec<usize>| {
            let count = |has: fn(&Mesh) -> bool| list.iter().filter(|&&source| has(sources[source].mesh(0))).count();
            let has_uvs = count(|mesh| !mesh.uvs.is_empty()) > 0;
            let has_second_uvs = count(|mesh| !mesh.second_uvs.is_empty()) > 0;
            let has_colors = count(|mesh| !mesh.colors.is_empty()) > 0;
            let has_tangents = count(|mesh| mesh.tangents.is_empty()) == 0;
            let (mut mesh, mut numbers) = (Mesh::default(), HashMap::default());
            for &corner in list.iter().flat_map(|&source| &by_source[source]) {
                let number = *numbers.entry(corner).or_insert_with(|| {
                    let (position, own) = vertex(corner);
                    let pair = |range| own.get(range).map_or(Vec2::ZERO, |it| DVec2::from_slice(it).as_vec2());
                    let four = |range| own.get(range).map_or(Vec4::ZERO, |it| DVec4::from_slice(it).as_vec4());
                    mesh.positions.push(DVec3::from_slice(position).as_vec3());
                    mesh.normals.push(DVec3::from_slice(&own[NORMAL]).as_vec3().normalize_or(Vec3::Y));
                    mesh.uvs.extend(has_uvs.then(|| pair(UV)));
                    mesh.second_uvs.extend(has_second_uvs.then(|| pair(UV) + pair(SECOND_UV)));
                    mesh.colors.extend(has_colors.then(|| four(COLOR) + 1.0));
                    let tangent = has_tangents.then(|| four(TANGENT));
                    mesh.tangents.extend(tangent.map(|it| it.truncate().normalize_or(Vec3::X).extend(it.w.signum())));
                    mesh.positions.len() as u32 - 1
                });
                mesh.indices.push(number);
            }
            mesh
        };
        lists.iter().map(mesh).collect()
    }
}

/// The signed volume between a surface and the origin. For surfaces that close together, these add up to their volume.
fn cone_volume(mesh: &Mesh, matrix: &DAffine3) -> f64 {
    let cones = mesh.triangles().iter().map(|&triangle| {
        let [a, b, c] = mesh.corners(triangle).map(|corner| matrix.transform_point3(corner.as_dvec3()));
        a.dot(b.cross(c)) / 6.0
    });
    cones.sum::<f64>() * matrix.matrix3.determinant().signum()
}
