//! Meshes written in the scene file.

use super::{CREASE_DEGREES, Geometry, Mesh, ShapeError};
use crate::format::WrittenMesh;

pub(super) fn written_mesh(written: &WrittenMesh) -> Result<Geometry, ShapeError> {
    check_lengths(written)?;
    check_items(written)?;
    let in_order = || (0..written.positions.len() as u32).collect();
    let mesh = Mesh {
        positions: written.positions.iter().map(|position| position.vec3()).collect(),
        normals: written.normals.iter().map(|normal| normal.dvec3().normalize().as_vec3()).collect(),
        uvs: written.uvs.iter().map(|uv| uv.vec2()).collect(),
        second_uvs: Vec::new(),
        colors: written.colors.iter().map(|color| color.linear()).collect(),
        indices: if written.indices.is_empty() { in_order() } else { written.indices.clone() },
    };
    let mesh = if mesh.normals.is_empty() { mesh.with_smooth_normals(CREASE_DEGREES) } else { mesh };
    Ok(Geometry { closed: mesh.is_watertight(), ..Geometry::from_mesh(mesh) })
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

fn check_items(written: &WrittenMesh) -> Result<(), ShapeError> {
    let vertices = written.positions.len();
    if let Some(at) = written.indices.iter().position(|&index| index as usize >= vertices) {
        let message = format!("index {} is outside the mesh, which has {vertices} positions", written.indices[at]);
        return Err(ShapeError::new("indices", message, "indices count from 0").item(at));
    }
    if let Some(at) = written.normals.iter().position(|normal| normal.dvec3().try_normalize().is_none()) {
        let hint = "give it a direction, or leave `normals` out";
        return Err(ShapeError::new("normals", "this normal has no length", hint).item(at));
    }
    Ok(())
}
