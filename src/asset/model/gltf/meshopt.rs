//! Buffer views compressed with meshoptimizer, unpacked into ordinary ones.

use gltf::json::{Buffer, Index};
use meshoptimizer_rs::{Workspace, codec};
use rayon::prelude::*;
use serde::Deserialize;
use serde_json::{Map, Value};

use super::document::Document;
use crate::asset::model::budget::Budget;
use crate::asset::model::damaged;
use crate::diagnostic::Diagnostic;

const EXTENSIONS: [&str; 2] = ["EXT_meshopt_compression", "KHR_meshopt_compression"];

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Packed {
    buffer: Index<Buffer>,
    #[serde(default)]
    byte_offset: u64,
    byte_length: u64,
    byte_stride: usize,
    count: usize,
    mode: Mode,
    #[serde(default)]
    filter: Filter,
}

#[derive(Deserialize)]
#[serde(rename_all = "UPPERCASE")]
enum Mode {
    Attributes,
    Triangles,
    Indices,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "UPPERCASE")]
enum Filter {
    #[default]
    None,
    Octahedral,
    Quaternion,
    Exponential,
    Color,
}

fn extension(all: &Map<String, Value>) -> Option<&Value> {
    EXTENSIONS.iter().find_map(|name| all.get(*name))
}

/// Whether a buffer is only there for programs that cannot unpack. It need not exist.
pub(super) fn is_fallback(buffer: &Buffer) -> bool {
    buffer.extensions.as_ref().and_then(|all| extension(&all.others)).is_some_and(|own| own["fallback"] == true)
}

pub(super) fn unpack(document: &mut Document, budget: &mut Budget) -> Result<(), Diagnostic> {
    let mut jobs = Vec::new();
    for (index, view) in document.root.buffer_views.iter().enumerate() {
        let Some(packed) = view.extensions.as_ref().and_then(|all| extension(&all.others)) else { continue };
        let packed = Packed::deserialize(packed).map_err(|_| unreadable(index))?;
        budget.spend::<u8>(packed.count.saturating_mul(packed.byte_stride))?;
        let stream = document.bytes(packed.buffer, packed.byte_offset, packed.byte_length)?;
        jobs.push((index, stream.ok_or_else(|| unreadable(index))?, packed));
    }
    let all: Vec<_> = jobs.into_par_iter().map(|(index, stream, packed)| (index, packed.decode(stream))).collect();
    for (index, bytes) in all {
        let stride = document.root.buffer_views[index].byte_stride;
        document.root.buffer_views[index] = document.view_of(bytes.map_err(|_| unreadable(index))?, stride);
    }
    Ok(())
}

impl Packed {
    /// The library's own `decode_buffer_view` refuses the newer version of the stream.
    fn decode(&self, stream: &[u8]) -> Result<Vec<u8>, meshoptimizer_rs::Error> {
        let (count, stride, workspace) = (self.count, self.byte_stride, &mut Workspace::default());
        let mut bytes = match self.mode {
            Mode::Attributes => codec::decode_vertex_buffer(count, stride, stream, workspace),
            Mode::Triangles => codec::decode_index_buffer(count, stride, stream, workspace),
            Mode::Indices => codec::decode_index_sequence(count, stride, stream, workspace),
        }?;
        match self.filter {
            Filter::None => Ok(()),
            Filter::Octahedral => codec::decode_filter_oct(&mut bytes, count, stride, workspace),
            Filter::Quaternion => codec::decode_filter_quat(&mut bytes, count, stride, workspace),
            Filter::Exponential => codec::decode_filter_exp(&mut bytes, count, stride, workspace),
            Filter::Color => codec::decode_filter_color(&mut bytes, count, stride, workspace),
        }?;
        Ok(bytes)
    }
}

fn unreadable(view: usize) -> Diagnostic {
    damaged(format_args!("the meshopt data of buffer view {view} cannot be unpacked"))
}
