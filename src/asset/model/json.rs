//! The JSON mesh format of WebGL tutorials: flat arrays of positions, normals, UVs and indices.

use glam::{Vec2, Vec3};
use serde::Deserialize;

use super::loader::Loader;
use super::{Primitive, damaged, surface};
use crate::asset::text::{self, LineError};
use crate::diagnostic::Diagnostic;
use crate::geometry::Mesh;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase", expecting = "an object with `vertexPositions` and `indices`")]
struct JsonMesh {
    vertex_positions: Vec<f32>,
    #[serde(default)]
    vertex_normals: Vec<f32>,
    #[serde(default)]
    vertex_texture_coords: Vec<f32>,
    indices: Option<Vec<u32>>,
}

pub(super) fn read(loader: &mut Loader, bytes: &[u8]) -> Result<(), LineError> {
    // A number takes at least two characters.
    loader.budget.spend::<f32>(bytes.len() / 2)?;
    let file: JsonMesh = serde_json::from_str(&text::decode(bytes))?;
    let positions = groups(&file.vertex_positions, "vertexPositions", Vec3::from_array)?;
    let mesh = Mesh {
        normals: groups(&file.vertex_normals, "vertexNormals", Vec3::from_array)?,
        uvs: groups(&file.vertex_texture_coords, "vertexTextureCoords", |uv| {
            surface::from_bottom_left(Vec2::from(uv))
        })?,
        indices: file.indices.unwrap_or_else(|| (0..positions.len() as u32).collect()),
        positions,
        ..Mesh::default()
    };
    let geometry = surface::solid(mesh, &mut loader.budget)?;
    Ok(loader.add_object(None, vec![Primitive { geometry, material: None }])?)
}

fn groups<const N: usize, T>(numbers: &[f32], name: &str, make: impl Fn([f32; N]) -> T) -> Result<Vec<T>, Diagnostic> {
    match numbers.as_chunks() {
        (groups, []) => Ok(groups.iter().copied().map(make).collect()),
        _ => Err(damaged(format_args!("the length of `{name}` is not a multiple of {N}"))),
    }
}
