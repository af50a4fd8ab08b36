//! Geometry as glTF's meshes. Its vertices are written once, however many nodes and materials use them.

use foldhash::HashMap;
use glam::{Vec2, Vec3, Vec4};
use serde_json::{Value, json};

use super::document::{Document, List, Usage};
use super::material::Written;
use super::recording::Bend;
use crate::asset::Bending;
use crate::geometry::{Cloud, Geometry, Mesh, Placement};

const POINTS: u32 = 0;
const LINES: u32 = 1;

#[derive(Default)]
pub(super) struct Meshes {
    /// Primitives with no material, by their geometry's id and whether they have a skin.
    primitives: HashMap<(u64, bool), Value>,
    /// By that key and a material's index.
    meshes: HashMap<((u64, bool), usize), usize>,
}

impl Meshes {
    pub fn add(
        &mut self,
        document: &mut Document,
        geometry: &Geometry,
        material: Written,
        bend: Option<&Bend>,
    ) -> usize {
        let key = (geometry.id, bend.is_some_and(|bend| !bend.joints.is_empty()));
        *self.meshes.entry((key, material.index)).or_insert_with(|| {
            let mesh = geometry.mesh(0);
            let shared = self.primitives.entry(key).or_insert_with(|| match (&geometry.cloud, geometry.placement) {
                (Some(cloud), _) => points(document, cloud),
                (_, Placement::Stroke { .. }) => lines(document, mesh),
                _ => triangles(document, mesh, bend.map(|bend| &*bend.bending), key.1),
            });
            // A texture needs its set of UVs, even on a mesh that has none.
            let attributes = &mut shared["attributes"];
            if material.uv_sets > 0 && attributes["TEXCOORD_0"].is_null() {
                attributes["TEXCOORD_0"] =
                    json!(vectors(document, &vec![Vec2::ZERO; mesh.positions.len() + geometry.point_count()]));
            }
            if material.uv_sets > 1 && attributes["TEXCOORD_1"].is_null() {
                attributes["TEXCOORD_1"] = attributes["TEXCOORD_0"].clone();
            }
            if material.needs_tangents && attributes["TANGENT"].is_null() {
                attributes["TANGENT"] = json!(vectors(document, &mesh.unit_tangents()));
            }
            shared["material"] = material.index.into();
            document.push(List::Meshes, json!({"primitives": [shared]}))
        })
    }
}

/// An attribute of vectors of `f32`, or `None` for an empty list.
fn vectors<V: bytemuck::Pod>(document: &mut Document, values: &[V]) -> Option<usize> {
    let width = size_of::<V>() / size_of::<f32>();
    (!values.is_empty()).then(|| document.accessor::<f32>(bytemuck::cast_slice(values), width, Some(Usage::Vertices)))
}

fn colors(document: &mut Document, mesh: &Mesh) -> Option<usize> {
    vectors(document, &Vec::from_iter(mesh.colors.iter().map(|color| color.clamp(Vec4::ZERO, Vec4::ONE))))
}

fn indices(document: &mut Document, indices: &[u32]) -> usize {
    // glTF reserves the largest value of each index type, so `u16::MAX` needs 32 bits.
    let short = |&index: &u32| u16::try_from(index).ok().filter(|&index| index < u16::MAX);
    match indices.iter().map(short).collect::<Option<Vec<_>>>() {
        Some(short) => document.accessor(&short, 1, Some(Usage::Indices)),
        None => document.accessor(indices, 1, Some(Usage::Indices)),
    }
}

fn points(document: &mut Document, cloud: &Cloud) -> Value {
    let positions = document.positions(&Vec::from_iter(cloud.points.iter().map(|point| point.position)));
    let colors = vectors(document, &Vec::from_iter(cloud.points.iter().map(|point| point.color().linear())));
    json!({"mode": POINTS, "attributes": {"POSITION": positions, "COLOR_0": colors}})
}

/// Each four vertices of a stroke are two at one end of a segment and two at the other.
fn lines(document: &mut Document, stroke: &Mesh) -> Value {
    let ends: Vec<_> = (0..stroke.positions.len() as u32).step_by(2).collect();
    let attributes = json!({"POSITION": document.positions(&stroke.positions), "COLOR_0": colors(document, stroke)});
    json!({"mode": LINES, "attributes": attributes, "indices": indices(document, &ends)})
}

fn triangles(document: &mut Document, mesh: &Mesh, bending: Option<&Bending>, is_skinned: bool) -> Value {
    let normals: Vec<_> = mesh.normals.iter().map(|normal| normal.normalize_or(Vec3::Y)).collect();
    let mut attributes = json!({
        "POSITION": document.positions(&mesh.positions),
        "NORMAL": vectors(document, &normals),
        "TANGENT": vectors(document, &mesh.tangents),
        "TEXCOORD_0": vectors(document, if mesh.uvs.is_empty() { &mesh.second_uvs } else { &mesh.uvs }),
        "TEXCOORD_1": vectors(document, &mesh.second_uvs),
        "COLOR_0": colors(document, mesh),
    });
    if let Some(Bending { influences, .. }) = bending.filter(|_| is_skinned) {
        let (joints, weights): (Vec<_>, Vec<_>) = influences.iter().map(|each| (each.joints, each.weights)).unzip();
        attributes["JOINTS_0"] = document.accessor(joints.as_flattened(), 4, Some(Usage::Vertices)).into();
        attributes["WEIGHTS_0"] = json!(vectors(document, &weights));
    }

    // Players expect every target to have the same attributes.
    let targets = bending.map_or(&[][..], |bending| &bending.targets);
    let turns_normals = targets.iter().any(|target| !target.normals.is_empty());
    let turns_tangents = !mesh.tangents.is_empty() && targets.iter().any(|target| !target.tangents.is_empty());
    let still = vec![Vec3::ZERO; if targets.is_empty() { 0 } else { mesh.positions.len() }];
    let targets = targets.iter().map(|target| {
        let [positions, normals, tangents] =
            [&target.positions, &target.normals, &target.tangents].map(|own| if own.is_empty() { &still } else { own });
        json!({
            "POSITION": document.positions(positions),
            "NORMAL": turns_normals.then(|| vectors(document, normals)),
            "TANGENT": turns_tangents.then(|| vectors(document, tangents)),
        })
    });
    let targets: Vec<_> = targets.collect();
    json!({"attributes": attributes, "targets": targets, "indices": indices(document, &mesh.indices)})
}
