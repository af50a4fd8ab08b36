//! glTF's meshes, with the joints and morph targets of their vertices.

use std::rc::Rc;
use std::sync::Arc;

use glam::{Vec3, Vec4};
use gltf::json::mesh::{Mode, Semantic};
use gltf::json::validation::Checked;
use gltf::json::{self, Accessor, Index};

use super::Importer;
use super::document::known;
use crate::asset::model::surface::{self, Topology};
use crate::asset::model::{Bending, Influence, MorphTarget, Primitive, damaged, polygon};
use crate::diagnostic::Diagnostic;
use crate::geometry::{Bounds, Mesh};

/// One primitive of a mesh, shared by all nodes that draw it.
pub(super) struct SharedPrimitive {
    pub primitive: Primitive,
    pub bending: Arc<Bending>,
    /// As in `Repainted`.
    pub material: Option<usize>,
    pub variants: Arc<[(usize, usize)]>,
}

type Source = json::mesh::Primitive;

fn attribute(source: &Source, semantic: Semantic) -> Option<Index<Accessor>> {
    source.attributes.get(&Checked::Valid(semantic)).copied()
}

impl Importer<'_, '_> {
    pub(super) fn mesh(&mut self, index: Index<json::Mesh>) -> Result<Rc<[SharedPrimitive]>, Diagnostic> {
        if let Some(known) = self.meshes.get(&index.value()) {
            return Ok(known.clone());
        }
        let sources = &self.document.get(index)?.primitives;
        let names = self.document.target_names.get(index.value()).map_or(&[][..], Vec::as_slice);
        let parts: Rc<[_]> =
            sources.iter().filter_map(|source| self.part(source, names).transpose()).collect::<Result<_, _>>()?;
        self.meshes.insert(index.value(), parts.clone());
        Ok(parts)
    }

    fn part(&mut self, source: &Source, target_names: &[String]) -> Result<Option<SharedPrimitive>, Diagnostic> {
        let mut mesh = self.vertices(source)?;
        let listed = match source.indices {
            Some(indices) => self.components(indices, 1)?,
            None => (0..mesh.positions.len() as u32).collect(),
        };
        let (topology, indices) = self.elements(known(source.mode, "a primitive's mode")?, listed)?;
        if indices.is_empty() || attribute(source, Semantic::Positions).is_none() {
            self.loader.warn(Diagnostic::warning("a primitive with nothing to draw is left out"));
            return Ok(None);
        }
        mesh.indices = indices;

        let mut bending = self.bending(source, target_names, mesh.positions.len())?;
        if topology != Topology::Triangles && (bending.influences.len(), bending.targets.len()) != (0, 0) {
            self.loader.warn(Diagnostic::warning("lines and points do not follow skins and morph targets"));
            bending = Bending::default();
        }
        if topology == Topology::Triangles && mesh.normals.is_empty() {
            // glTF requires flat shading for a mesh that has no normals.
            surface::check(&mesh, 3)?;
            let lists = 2 * bending.influences.len().min(1) + bending.targets.len();
            self.loader.budget.spend::<Vec3>(mesh.indices.len().saturating_mul(lists))?;
            bending = unshared(&bending, &mesh.indices);
            mesh = surface::unshared(&mesh, &mut self.loader.budget)?;
            surface::set_face_normals(&mut mesh);
        }

        bending.joint_bounds = joint_bounds(&bending.influences, &mesh.positions);
        self.loader.budget.spend::<Bounds>(bending.joint_bounds.len())?;
        let geometry = surface::geometry(mesh, topology, &mut self.loader.budget)?;
        let material = source.material.map(|material| self.material(material)).transpose()?;
        Ok(Some(SharedPrimitive {
            primitive: Primitive { geometry, material },
            bending: Arc::new(bending),
            material: source.material.map(|index| index.value()),
            variants: self.variants(source)?.into(),
        }))
    }

    fn vertices(&mut self, source: &Source) -> Result<Mesh, Diagnostic> {
        let colors = match attribute(source, Semantic::Colors(0)) {
            Some(rgb) if self.width(rgb)? == 3 => self.vectors(rgb)?.iter().map(|rgb: &Vec3| rgb.extend(1.0)).collect(),
            rgba => self.optional::<Vec4>(rgba)?,
        };
        // glTF says to ignore tangents that come without normals.
        let tangents = attribute(source, Semantic::Normals).and(attribute(source, Semantic::Tangents));
        Ok(Mesh {
            positions: self.optional(attribute(source, Semantic::Positions))?,
            normals: self.optional(attribute(source, Semantic::Normals))?,
            uvs: self.optional(attribute(source, Semantic::TexCoords(0)))?,
            second_uvs: self.optional(attribute(source, Semantic::TexCoords(1)))?,
            colors,
            tangents: self.optional(tangents)?,
            ..Mesh::default()
        })
    }

    pub(super) fn optional<V: bytemuck::Pod>(
        &mut self,
        accessor: Option<Index<Accessor>>,
    ) -> Result<Vec<V>, Diagnostic> {
        accessor.map_or(Ok(Vec::new()), |accessor| self.vectors(accessor))
    }

    /// Strips, fans and loops as separate triangles and lines.
    fn elements(&mut self, mode: Mode, mut listed: Vec<u32>) -> Result<(Topology, Vec<u32>), Diagnostic> {
        let whole = match mode {
            Mode::Triangles => listed.len() / 3 * 3,
            Mode::Lines => listed.len() / 2 * 2,
            _ => self.loader.budget.spend::<[u32; 3]>(listed.len()).map(|()| listed.len())?,
        };
        if whole < listed.len() {
            self.loader.warn(Diagnostic::warning("a primitive's incomplete last triangle or line is left out"));
            listed.truncate(whole);
        }
        if mode == Mode::LineLoop {
            listed.extend(listed.first().copied());
        }
        Ok(match mode {
            Mode::Points => (Topology::Points, listed),
            Mode::Lines => (Topology::Lines, listed),
            Mode::LineStrip | Mode::LineLoop => (Topology::Lines, listed.windows(2).flatten().copied().collect()),
            Mode::Triangles => (Topology::Triangles, listed),
            Mode::TriangleStrip => (Topology::Triangles, polygon::strip(&listed).collect()),
            Mode::TriangleFan => (
                Topology::Triangles,
                listed.windows(2).skip(1).flat_map(|edge| [listed[0], edge[0], edge[1]]).collect(),
            ),
        })
    }

    fn bending(
        &mut self,
        source: &Source,
        target_names: &[String],
        vertex_count: usize,
    ) -> Result<Bending, Diagnostic> {
        let mut sets = Vec::new();
        let set = |set| attribute(source, Semantic::Joints(set)).zip(attribute(source, Semantic::Weights(set)));
        for (joints, weights) in (0..).map_while(set) {
            let (joints, weights) = (self.components::<u32>(joints, 4)?, self.components::<f32>(weights, 4)?);
            if joints.len() != 4 * vertex_count || weights.len() != joints.len() {
                return Err(damaged("a mesh's joints and weights are not as many as its positions"));
            }
            sets.push((joints, weights));
        }
        if sets.len() > 1 {
            self.loader.warn(Diagnostic::warning("each vertex follows only its four strongest joints"));
        }
        let skinned_vertices = if sets.is_empty() { 0 } else { vertex_count };
        let influences = (0..skinned_vertices).map(|vertex| influence(&sets, vertex)).collect();
        let mut bending = Bending { influences, ..Bending::default() };

        for (index, target) in source.targets.iter().flatten().enumerate() {
            let (positions, normals) = (self.optional(target.positions)?, self.optional(target.normals)?);
            let tangents = self.optional(target.tangents)?;
            let fits = |offsets: &Vec<Vec3>| {
                [0, vertex_count].contains(&offsets.len()) && offsets.iter().all(|offset| offset.is_finite())
            };
            if !fits(&positions) || !fits(&normals) || !fits(&tangents) {
                return Err(damaged("a morph target does not fit its mesh"));
            }
            let name = target_names.get(index).cloned();
            self.loader.budget.spend::<u8>(name.as_ref().map_or(0, String::len))?;
            bending.targets.push(MorphTarget { name, positions, normals, tangents });
        }
        Ok(bending)
    }
}

/// A vertex's four strongest joints, out of all its sets of four. A vertex with no weights follows joint 0.
fn influence(sets: &[(Vec<u32>, Vec<f32>)], vertex: usize) -> Influence {
    let mut strongest = [(0, 0.0); 4];
    for (joints, weights) in sets {
        for (&joint, &weight) in joints[4 * vertex..][..4].iter().zip(&weights[4 * vertex..]) {
            let weight = surface::finite(weight) as f32;
            if let Some(rank) = strongest.iter().position(|&(_, held)| weight > held) {
                strongest[rank..].rotate_right(1);
                strongest[rank] = (joint.try_into().unwrap_or(u16::MAX), weight);
            }
        }
    }
    let total: f32 = strongest.iter().map(|(_, weight)| weight).sum();
    let weights = if total > 0.0 { strongest.map(|(_, weight)| weight / total) } else { [1.0, 0.0, 0.0, 0.0] };
    // A weight may have rounded to nothing, and only joints that have weight are checked against the skin.
    let joints = std::array::from_fn(|rank| if weights[rank] > 0.0 { strongest[rank].0 } else { 0 });
    Influence { joints, weights }
}

fn joint_bounds(influences: &[Influence], positions: &[Vec3]) -> Vec<Bounds> {
    let mut boxes = Vec::new();
    for (influence, &position) in influences.iter().zip(positions) {
        for (joint, _) in
            influence.joints.map(usize::from).into_iter().zip(influence.weights).filter(|&(_, weight)| weight > 0.0)
        {
            boxes.resize(boxes.len().max(joint + 1), Bounds::EMPTY);
            boxes[joint] = boxes[joint].union(Bounds::around([position]));
        }
    }
    boxes
}

fn unshared(bending: &Bending, indices: &[u32]) -> Bending {
    let target = |target: &MorphTarget| MorphTarget {
        name: target.name.clone(),
        positions: surface::pick(&target.positions, indices),
        normals: Vec::new(),
        tangents: Vec::new(),
    };
    Bending {
        influences: surface::pick(&bending.influences, indices),
        joint_bounds: Vec::new(),
        targets: bending.targets.iter().map(target).collect(),
    }
}
