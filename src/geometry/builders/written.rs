//! Meshes written in the scene file or by a script. A rewritten one keeps the work that its change does not touch.

use std::sync::Arc;

use glam::Vec3;

use crate::format::WrittenMesh;
use crate::geometry::joins::Joins;
use crate::geometry::{CREASE_DEGREES, Geometry, Inheritance, Mesh, ShapeError};

/// How a geometry was made from a written mesh.
#[derive(Debug)]
pub(crate) struct ReusableWork {
    written: WrittenMesh,
    /// For each vertex, the written one that it is a copy of. Sharp edges add vertices.
    sources: Arc<[u32]>,
    /// Kept only once the mesh has been rewritten, since most never are.
    joins: Option<Arc<Joins>>,
}

pub(crate) fn written_mesh(written: &WrittenMesh, earlier: Option<&Geometry>) -> Result<Geometry, ShapeError> {
    let earlier = earlier.and_then(|geometry| Some((geometry, geometry.workings.as_deref()?)));
    check(written, earlier.map(|(_, workings)| &workings.written))?;
    let (mut mesh, closed, workings) = match earlier {
        Some((geometry, workings)) if has_same_surface(written, &workings.written) => {
            let Mesh { positions, normals, indices, .. } = &**geometry.mesh(0);
            let (positions, normals, indices) = (positions.clone(), normals.clone(), indices.clone());
            let ReusableWork { sources, joins, .. } = workings;
            let workings = ReusableWork { written: written.clone(), sources: sources.clone(), joins: joins.clone() };
            (Mesh { positions, normals, indices, ..Mesh::default() }, geometry.closed, workings)
        }
        _ => surface(written, earlier.map(|(_, workings)| workings)),
    };
    let alike = earlier.filter(|(_, earlier)| earlier.sources == workings.sources);
    mesh.uvs = gather(&written.uvs, &workings.sources, |uv| uv.vec2());
    mesh.colors = match alike.filter(|(_, earlier)| earlier.written.colors == written.colors) {
        Some((geometry, _)) => geometry.mesh(0).colors.clone(),
        None => gather(&written.colors, &workings.sources, |color| color.linear()),
    };
    let inheritance = earlier.map(|(geometry, _)| Inheritance::of(&mesh, geometry));
    Ok(Geometry { closed, inheritance, workings: Some(Box::new(workings)), ..Geometry::from_mesh(mesh) })
}

fn has_same_surface(own: &WrittenMesh, other: &WrittenMesh) -> bool {
    own.positions == other.positions && own.normals == other.normals && own.indices == other.indices
}

/// The positions, normals and indices, and whether they are watertight.
fn surface(written: &WrittenMesh, earlier: Option<&ReusableWork>) -> (Mesh, bool, ReusableWork) {
    let in_order = 0..written.positions.len() as u32;
    let mesh = Mesh {
        positions: written.positions.iter().map(|position| position.vec3()).collect(),
        normals: written.normals.iter().map(|normal| normal.dvec3().normalize().as_vec3()).collect(),
        indices: if written.indices.is_empty() { in_order.clone().collect() } else { written.indices.to_vec() },
        ..Mesh::default()
    };
    if written.indices.is_empty() && mesh.normals.is_empty() && lies_along_xy(&mesh) {
        let workings = ReusableWork { written: written.clone(), sources: in_order.collect(), joins: None };
        return (Mesh { normals: normals_along_z(&mesh), ..mesh }, false, workings);
    }
    let places = mesh.places();
    let kept = earlier
        .filter(|earlier| earlier.written.indices == written.indices)
        .and_then(|earlier| earlier.joins.clone())
        .filter(|joins| joins.places == places);
    let joins = kept.unwrap_or_else(|| Arc::new(Joins::new(places)));
    let closed = joins.is_sealed(&mesh) && mesh.volume() > 0.0;
    let (sources, mesh) =
        if mesh.normals.is_empty() { mesh.smoothed(&joins, CREASE_DEGREES) } else { (in_order.collect(), mesh) };
    (mesh, closed, ReusableWork { written: written.clone(), sources: sources.into(), joins: earlier.map(|_| joins) })
}

/// Such a mesh has nothing to smooth and encloses nothing, which spares a live plot's area most of its work.
fn lies_along_xy(mesh: &Mesh) -> bool {
    mesh.positions.iter().all(|position| position.z == mesh.positions[0].z)
}

fn normals_along_z(mesh: &Mesh) -> Vec<Vec3> {
    let normal = |&[a, b, c]: &[Vec3; 3]| if (b - a).cross(c - a).z < 0.0 { Vec3::NEG_Z } else { Vec3::Z };
    mesh.positions.as_chunks().0.iter().flat_map(|corners| [normal(corners); 3]).collect()
}

/// A value for each vertex, or none if none are written.
fn gather<T, U>(written: &[T], sources: &[u32], convert: impl Fn(&T) -> U) -> Vec<U> {
    let sources = if written.is_empty() { &[] } else { sources };
    sources.iter().map(|&source| convert(&written[source as usize])).collect()
}

/// Checks a mesh, skipping the lists that it shares with `sound`, a mesh that is known to be valid.
pub(crate) fn check(written: &WrittenMesh, sound: Option<&WrittenMesh>) -> Result<(), ShapeError> {
    check_lengths(written)?;
    let sound = sound.filter(|sound| sound.positions.len() == written.positions.len());
    if !sound.is_some_and(|sound| sound.indices.is_same(&written.indices)) {
        check_indices(written)?;
    }
    if !sound.is_some_and(|sound| sound.normals.is_same(&written.normals)) {
        check_normals(written)?;
    }
    Ok(())
}

fn check_lengths(written: &WrittenMesh) -> Result<(), ShapeError> {
    let vertices = written.positions.len();
    ShapeError::check_size("positions", vertices, "split it, or use a `model` file")?;
    ShapeError::check_one_each("normals", written.normals.len(), "positions", vertices)?;
    ShapeError::check_one_each("uvs", written.uvs.len(), "positions", vertices)?;
    ShapeError::check_one_each("colors", written.colors.len(), "positions", vertices)?;
    let (field, corners, hint) = match written.indices.len() {
        0 => ("positions", vertices, "give three for each triangle, or add `indices`"),
        indices => ("indices", indices, "give three for each triangle"),
    };
    if corners % 3 != 0 {
        return Err(ShapeError::new(field, format!("{corners} {field} do not make whole triangles"), hint));
    }
    Ok(())
}

fn check_indices(written: &WrittenMesh) -> Result<(), ShapeError> {
    let vertices = written.positions.len();
    if let Some(at) = written.indices.iter().position(|&index| index as usize >= vertices) {
        let message = format!("index {} is outside the mesh, which has {vertices} positions", written.indices[at]);
        return Err(ShapeError::new("indices", message, "indices count from 0").item(at));
    }
    Ok(())
}

fn check_normals(written: &WrittenMesh) -> Result<(), ShapeError> {
    if let Some(at) = written.normals.iter().position(|normal| normal.dvec3().try_normalize().is_none()) {
        let hint = "give it a direction, or leave `normals` out";
        return Err(ShapeError::new("normals", "this normal has no length", hint).item(at));
    }
    Ok(())
}
