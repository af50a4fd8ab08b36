//! Meshes compressed with Draco, unpacked into ordinary accessors.

use draco_core::{DataType, DecodeLimits, DecoderBuffer, Mesh, MeshDecoder, PointAttribute, PointIndex};
use foldhash::HashMap;
use gltf::json::accessor::{ComponentType, GenericComponentType, Type};
use gltf::json::mesh::{Mode, Primitive, Semantic};
use gltf::json::validation::Checked;
use gltf::json::{Accessor, Index, buffer};
use rayon::prelude::*;
use serde::Deserialize;

use super::document::{Document, known};
use crate::asset::model::budget::Budget;
use crate::asset::model::damaged;
use crate::diagnostic::Diagnostic;

const EXTENSION: &str = "KHR_draco_mesh_compression";

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Packed {
    buffer_view: Index<buffer::View>,
    /// The id that each attribute has in the stream.
    attributes: HashMap<Checked<Semantic>, u32>,
}

/// One primitive's stream, and how much it may unpack to.
struct Job<'a> {
    mesh: usize,
    primitive: usize,
    stream: &'a [u8],
    attributes: HashMap<Checked<Semantic>, u32>,
    limits: DecodeLimits,
}

/// The elements of one accessor, tightly packed.
struct Elements {
    bytes: Vec<u8>,
    count: usize,
    component: ComponentType,
    shape: Type,
}

struct Unpacked {
    mesh: usize,
    primitive: usize,
    indices: Option<Elements>,
    attributes: Vec<(Checked<Semantic>, Elements)>,
}

pub(super) fn unpack(document: &mut Document, budget: &mut Budget) -> Result<(), Diagnostic> {
    let mut jobs = Vec::new();
    for (mesh, source) in document.root.meshes.iter().enumerate() {
        for (primitive, source) in source.primitives.iter().enumerate() {
            let Some(packed) = source.extensions.as_ref().and_then(|all| all.others.get(EXTENSION)) else { continue };
            let Packed { buffer_view, attributes } = Packed::deserialize(packed).map_err(|_| unreadable(mesh))?;
            let (stream, limits) = (document.view(buffer_view)?.0, limits(document, source, budget)?);
            jobs.push(Job { mesh, primitive, stream, attributes, limits });
        }
    }
    // Collected whole, so that the error is always the first in the file.
    let all: Vec<_> = jobs.into_par_iter().map(|job| job.run().ok_or_else(|| unreadable(job.mesh))).collect();
    all.into_iter().try_for_each(|unpacked| unpacked?.replace_accessors(document))
}

/// Charges for the size that the accessors declare, and holds the stream to about that. Exporters count vertices
/// before Draco splits some of them, so the two seldom agree exactly.
fn limits(document: &Document, source: &Primitive, budget: &mut Budget) -> Result<DecodeLimits, Diagnostic> {
    let (mut points, mut width) = (0, 0);
    for &index in source.attributes.values() {
        let accessor = document.get(index)?;
        points = points.max(accessor.count.0);
        width += known(accessor.type_, "an accessor's type")?.multiplicity() as u64;
    }
    let corners = source.indices.map(|index| document.get(index)).transpose()?;
    let corners = corners.map_or(points.saturating_mul(6), |accessor| accessor.count.0);
    budget.spend::<f32>(points.saturating_mul(width).saturating_add(corners).try_into().unwrap_or(usize::MAX))?;
    let allowed = |declared: u64| 4 * declared + 1024;
    Ok(DecodeLimits::default()
        .with_max_points(allowed(points))
        .with_max_faces(allowed(corners / 3))
        .with_max_decoded_bytes(4 * allowed(points * width)))
}

impl Job<'_> {
    fn run(&self) -> Option<Unpacked> {
        let mut mesh = Mesh::new();
        MeshDecoder::new().decode(&mut DecoderBuffer::new(self.stream).with_limits(self.limits), &mut mesh).ok()?;
        let corners = mesh.faces().iter().flatten();
        let indices = (mesh.num_faces() > 0).then(|| Elements {
            bytes: corners.flat_map(|point| point.0.to_le_bytes()).collect(),
            count: 3 * mesh.num_faces(),
            component: ComponentType::U32,
            shape: Type::Scalar,
        });
        let read = |(semantic, &id): (&Checked<Semantic>, _)| {
            Some((semantic.clone(), Elements::of(mesh.attribute_by_unique_id(id)?, mesh.num_points())?))
        };
        let used = self.attributes.iter().filter(|(semantic, _)| **semantic != Checked::Invalid);
        let attributes = used.map(read).collect::<Option<_>>()?;
        Some(Unpacked { mesh: self.mesh, primitive: self.primitive, indices, attributes })
    }
}

impl Elements {
    fn of(attribute: &PointAttribute, count: usize) -> Option<Self> {
        let component = match attribute.data_type() {
            DataType::Int8 => ComponentType::I8,
            DataType::Uint8 => ComponentType::U8,
            DataType::Int16 => ComponentType::I16,
            DataType::Uint16 => ComponentType::U16,
            DataType::Int32 | DataType::Uint32 => ComponentType::U32,
            DataType::Float32 => ComponentType::F32,
            _ => return None,
        };
        let shapes = [Type::Scalar, Type::Vec2, Type::Vec3, Type::Vec4];
        let shape = *shapes.get(usize::from(attribute.num_components()).checked_sub(1)?)?;
        let (size, stride) = (component.size() * shape.multiplicity(), usize::try_from(attribute.byte_stride()).ok()?);
        let mut bytes = Vec::new();
        for point in 0..count as u32 {
            let start = (attribute.mapped_index(PointIndex(point)).0 as usize).checked_mul(stride)?;
            bytes.extend(attribute.buffer().data().get(start..)?.get(..size)?);
        }
        Some(Self { bytes, count, component, shape })
    }

    fn into_accessor(self, document: &mut Document, normalized: bool) -> Index<Accessor> {
        let view = document.view_of(self.bytes, None);
        let view = document.root.push(view);
        document.root.push(Accessor {
            buffer_view: Some(view),
            byte_offset: None,
            count: self.count.into(),
            component_type: Checked::Valid(GenericComponentType(self.component)),
            type_: Checked::Valid(self.shape),
            normalized,
            extensions: None,
            extras: Default::default(),
            min: None,
            max: None,
            name: None,
            sparse: None,
        })
    }
}

impl Unpacked {
    /// The accessors are new ones, since other primitives may share the old.
    fn replace_accessors(self, document: &mut Document) -> Result<(), Diagnostic> {
        let mut source = document.root.meshes[self.mesh].primitives[self.primitive].clone();
        for (semantic, elements) in self.attributes {
            let Some(index) = source.attributes.get_mut(&semantic) else { continue };
            let normalized = document.get(*index)?.normalized;
            *index = elements.into_accessor(document, normalized);
        }
        source.indices = self.indices.map(|indices| indices.into_accessor(document, false));
        source.mode = Checked::Valid(if source.indices.is_some() { Mode::Triangles } else { Mode::Points });
        document.root.meshes[self.mesh].primitives[self.primitive] = source;
        Ok(())
    }
}

fn unreadable(mesh: usize) -> Diagnostic {
    damaged(format_args!("the Draco data of mesh {mesh} cannot be unpacked"))
}
