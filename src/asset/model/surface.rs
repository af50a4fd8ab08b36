//! From the vertices that a file lists to geometry that is safe to draw.

use std::sync::Arc;

use glam::{Vec2, Vec3, Vec4};

use super::budget::Budget;
use super::damaged;
use crate::diagnostic::Diagnostic;
use crate::format::{Color, Fraction, MAX_MAGNITUDE};
use crate::geometry::{Cloud, Geometry, Mesh, Point};

/// In pixels of a picture 720 high.
const LINE_WIDTH: f32 = 1.5;
/// Faces that meet at a smaller angle are shaded as one curved surface, where a file has no normals.
const CREASE_DEGREES: f32 = 40.0;

/// What a mesh's indices make: a triangle of each three, a line of each two, or a dot of each.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Topology {
    Triangles,
    Lines,
    Points,
}

pub(super) fn geometry(mesh: Mesh, topology: Topology, budget: &mut Budget) -> Result<Arc<Geometry>, Diagnostic> {
    match topology {
        Topology::Triangles => solid(mesh, budget),
        Topology::Lines => lines(&mesh, budget),
        Topology::Points => points(&mesh, budget),
    }
}

/// Normals that are missing or of no length are worked out. A mesh that has normals keeps its vertices.
pub(super) fn solid(mut mesh: Mesh, budget: &mut Budget) -> Result<Arc<Geometry>, Diagnostic> {
    check(&mesh, 3)?;
    if mesh.normals.is_empty() {
        budget.spend::<[Vec3; 2]>(mesh.indices.len())?;
        mesh = mesh.with_smooth_normals(CREASE_DEGREES);
    }
    mesh.normals.iter_mut().for_each(|normal| *normal = normal.normalize_or_zero());
    if mesh.normals.contains(&Vec3::ZERO) {
        let given = std::mem::take(&mut mesh.normals);
        set_face_normals(&mut mesh);
        mesh.normals.iter_mut().zip(given).for_each(|(normal, given)| *normal = given.normalize_or(*normal));
    }
    let is_usable = |uv: &Vec2| uv.abs().cmple(Vec2::splat(MAX_MAGNITUDE as f32)).all();
    mesh.uvs.iter_mut().chain(&mut mesh.second_uvs).filter(|uv| !is_usable(uv)).for_each(|uv| *uv = Vec2::ZERO);
    // Some exporters fill the tangents with zeros. Those from the UVs are then better.
    if mesh.tangents.iter().all(|tangent| tangent.truncate().try_normalize().is_none()) {
        mesh.tangents = Vec::new();
    } else {
        mesh.tangents = mesh.unit_tangents();
    }
    mesh.colors.iter_mut().for_each(|color| *color = unit_color(*color));
    Ok(Arc::new(Geometry::from_mesh(mesh)))
}

/// Refuses a mesh whose lists do not fit together. Each of its elements has `corners` indices.
pub(super) fn check(mesh: &Mesh, corners: usize) -> Result<(), Diagnostic> {
    let count = mesh.positions.len();
    let lengths = [mesh.normals.len(), mesh.uvs.len(), mesh.second_uvs.len(), mesh.colors.len(), mesh.tangents.len()];
    if lengths.iter().any(|&length| length != 0 && length != count) {
        return Err(damaged("a mesh's normals, tangents, UVs or colours are not as many as its positions"));
    }
    if !mesh.indices.len().is_multiple_of(corners) {
        return Err(damaged(format_args!("a mesh's number of indices is not a multiple of {corners}")));
    }
    if let Some(index) = mesh.indices.iter().max().filter(|&&index| index as usize >= count) {
        return Err(damaged(format_args!("a mesh of {count} vertices uses the index {index}")));
    }
    check_positions(mesh.positions.iter().copied())
}

fn check_positions(mut positions: impl Iterator<Item = Vec3>) -> Result<(), Diagnostic> {
    if !positions.all(|position| position.abs().cmple(Vec3::splat(MAX_MAGNITUDE as f32)).all()) {
        return Err(damaged("a position is not a finite number"));
    }
    Ok(())
}

/// Gives each vertex the mean normal of the triangles that index it.
pub(super) fn set_face_normals(mesh: &mut Mesh) {
    let mut sums = vec![glam::DVec3::ZERO; mesh.positions.len()];
    for triangle in mesh.indices.as_chunks::<3>().0 {
        let [a, b, c] = triangle.map(|index| mesh.positions[index as usize].as_dvec3());
        triangle.iter().for_each(|&index| sums[index as usize] += (b - a).cross(c - a));
    }
    mesh.normals = sums.into_iter().map(|sum| sum.normalize_or(glam::DVec3::Y).as_vec3()).collect();
}

/// The value for each of `indices`, or an empty list if `values` is empty.
pub(super) fn pick<T: Copy>(values: &[T], indices: &[u32]) -> Vec<T> {
    if values.is_empty() { Vec::new() } else { indices.iter().map(|&index| values[index as usize]).collect() }
}

/// The same triangles with a vertex of its own for each corner. The mesh has passed `check`.
pub(super) fn unshared(mesh: &Mesh, budget: &mut Budget) -> Result<Mesh, Diagnostic> {
    let vertex_bytes = 24 + 8 * mesh.uvs.len().min(1) + 16 * mesh.colors.len().min(1);
    budget.spend::<u8>(mesh.indices.len() * vertex_bytes)?;
    Ok(Mesh {
        positions: pick(&mesh.positions, &mesh.indices),
        normals: pick(&mesh.normals, &mesh.indices),
        uvs: pick(&mesh.uvs, &mesh.indices),
        second_uvs: pick(&mesh.second_uvs, &mesh.indices),
        colors: pick(&mesh.colors, &mesh.indices),
        tangents: Vec::new(),
        indices: (0..mesh.indices.len() as u32).collect(),
    })
}

fn lines(mesh: &Mesh, budget: &mut Budget) -> Result<Arc<Geometry>, Diagnostic> {
    check(mesh, 2)?;
    budget.spend::<[Vec4; 8]>(mesh.indices.len())?;
    let color = |index: usize| mesh.colors.get(index).copied().map_or(Vec4::ONE, unit_color);
    let ends = mesh.indices.iter().map(|&index| (mesh.positions[index as usize], color(index as usize)));
    Ok(Arc::new(Geometry::segments(&ends.collect::<Vec<_>>(), LINE_WIDTH)))
}

fn points(mesh: &Mesh, budget: &mut Budget) -> Result<Arc<Geometry>, Diagnostic> {
    check(mesh, 1)?;
    let point = |index: usize| {
        let color = mesh.colors.get(index).map(|color| Color::from_linear(unit_color(*color)));
        Point::new(mesh.positions[index], color.unwrap_or_else(|| shade_of(mesh.normals.get(index).copied())))
    };
    cloud(mesh.indices.iter().map(|&index| point(index as usize)), budget)
}

pub(super) fn cloud(
    points: impl ExactSizeIterator<Item = Point>,
    budget: &mut Budget,
) -> Result<Arc<Geometry>, Diagnostic> {
    budget.spend::<Point>(points.len())?;
    let cloud = Cloud::new(points.collect());
    check_positions(cloud.points.iter().map(|point| point.position))?;
    Ok(Arc::new(Geometry::from_cloud(Arc::new(cloud), None, None)))
}

/// The colour of a point that has none. Points are unlit, so it is lit here from above, or a scan would be a flat shape.
pub(super) fn shade_of(normal: Option<Vec3>) -> Color {
    const TOWARDS_LIGHT: Vec3 = Vec3::new(-0.36, 0.8, 0.48);
    let grey = normal.and_then(Vec3::try_normalize).map_or(1.0, |normal| 0.65 + 0.35 * normal.dot(TOWARDS_LIGHT));
    Color([grey, grey, grey, 1.0])
}

/// Our UVs start at a picture's top left corner.
pub(super) fn from_bottom_left(uv: Vec2) -> Vec2 {
    Vec2::new(uv.x, 1.0 - uv.y)
}

/// A number within the range of the scene format. NaN becomes 0.
pub(super) fn finite(number: impl Into<f64>) -> f64 {
    Some(number.into()).filter(|number| !number.is_nan()).map_or(0.0, |n| n.clamp(-MAX_MAGNITUDE, MAX_MAGNITUDE))
}

pub(super) fn fraction(number: impl Into<f64>) -> Fraction {
    Fraction(finite(number).clamp(0.0, 1.0))
}

pub(super) fn unit_color(color: Vec4) -> Vec4 {
    color.map(|channel| fraction(channel).f32())
}
