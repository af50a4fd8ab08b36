//! A glTF file's JSON and buffers, with every index and range checked on use.

use std::sync::Arc;

use base64::Engine;
use base64::engine::{DecodePaddingMode, GeneralPurpose, GeneralPurposeConfig};
use glam::DVec3;
use gltf::json::root::Get;
use gltf::json::validation::Checked;
use gltf::json::{self, Index, Root};
use serde::Deserialize;
use serde_json::Value;

use crate::asset::model::loader::Loader;
use crate::asset::model::{damaged, links};
use crate::asset::text::{self, LineError};
use crate::diagnostic::Diagnostic;
use crate::source::Sources;

const SUPPORTED_EXTENSIONS: &[&str] = &[
    "EXT_mesh_gpu_instancing",
    "EXT_meshopt_compression",
    "EXT_texture_webp",
    "KHR_animation_pointer",
    "KHR_draco_mesh_compression",
    "KHR_lights_punctual",
    "KHR_materials_anisotropy",
    "KHR_materials_clearcoat",
    "KHR_materials_dispersion",
    "KHR_materials_emissive_strength",
    "KHR_materials_ior",
    "KHR_materials_iridescence",
    "KHR_materials_pbrSpecularGlossiness",
    "KHR_materials_sheen",
    "KHR_materials_specular",
    "KHR_materials_transmission",
    "KHR_materials_unlit",
    "KHR_materials_variants",
    "KHR_materials_volume",
    "KHR_mesh_quantization",
    "KHR_meshopt_compression",
    "KHR_node_visibility",
    "KHR_texture_basisu",
    "KHR_texture_transform",
    // These only describe the model.
    "KHR_xmp",
    "KHR_xmp_json_ld",
];

const BASE64: GeneralPurpose = GeneralPurpose::new(
    &base64::alphabet::STANDARD,
    GeneralPurposeConfig::new().with_decode_padding_mode(DecodePaddingMode::Indifferent),
);

pub(super) struct Document<'a> {
    pub root: Root,
    /// For each mesh, the names of its morph targets, which exporters agree to put in its `extras`.
    pub target_names: Vec<Vec<String>>,
    /// For each node, its position with all its digits, which the JSON types would round.
    pub positions: Vec<Option<DVec3>>,
    /// For each clip, its channels that the JSON types cannot hold.
    pub pointers: Vec<Vec<PointerChannel>>,
    binary_chunk: &'a [u8],
    /// `None` stands for the binary chunk.
    buffers: Vec<Option<Arc<Vec<u8>>>>,
}

impl<'a> Document<'a> {
    /// Buffers for which `is_unused` holds are taken as empty.
    pub fn open(loader: &mut Loader, bytes: &'a [u8], is_unused: fn(&json::Buffer) -> bool) -> Result<Self, LineError> {
        let is_binary = bytes.starts_with(b"glTF");
        let (json, binary_chunk) = if is_binary { split_binary(bytes)? } else { (bytes, &[][..]) };
        let json = text::decode(json);
        loader.budget.spend::<[Value; 2]>(json.bytes().filter(|byte| b",[{".contains(byte)).count())?;
        let mut tree: Value = serde_json::from_str(json.trim_end_matches('\0')).map_err(|error| {
            let LineError { problem, line } = error.into();
            LineError { problem, line: line.filter(|_| !is_binary) }
        })?;
        if tree["asset"]["version"].as_str().unwrap_or_default().split('.').next() != Some("2") {
            return Err(wrong_version().into());
        }
        check_extensions(loader, &tree)?;
        let pointers_of = |clip| items(clip, "channels").filter_map(take_pointer).collect();
        let pointers = items(&mut tree, "animations").map(pointers_of).collect();
        fill_optional_fields(&mut tree);
        let names = |mesh: &Value| Deserialize::deserialize(&mesh["extras"]["targetNames"]).unwrap_or_default();
        let target_names = tree["meshes"].as_array().into_iter().flatten().map(names).collect();
        let positions = tree["nodes"].as_array().into_iter().flatten().map(position).collect();
        let root: Root = serde_json::from_value(tree)?;

        let mut buffers = Vec::new();
        for buffer in &root.buffers {
            let read = match &buffer.uri {
                _ if is_unused(buffer) => Some(Arc::default()),
                Some(uri) => Some(read_uri(loader.sources, loader.path, uri, &["bin"])?),
                None => None,
            };
            loader.budget.spend::<u8>(read.as_ref().map_or(0, |bytes| bytes.len()))?;
            buffers.push(read);
        }
        Ok(Self { root, target_names, positions, pointers, binary_chunk, buffers })
    }

    pub fn get<T>(&self, index: Index<T>) -> Result<&T, Diagnostic>
    where
        Root: Get<T>,
    {
        self.root.get(index).ok_or_else(|| {
            let kind = std::any::type_name::<T>().rsplit(':').next().unwrap_or_default().to_lowercase();
            damaged(format_args!("it refers to {kind} {index}, which it does not have"))
        })
    }

    /// A buffer view's bytes, and the distance between its elements if it gives one.
    pub fn view(&self, index: Index<json::buffer::View>) -> Result<(&[u8], Option<usize>), Diagnostic> {
        let view = self.get(index)?;
        let bytes = self.bytes(view.buffer, view.byte_offset.unwrap_or_default().0, view.byte_length.0)?;
        let bytes =
            bytes.ok_or_else(|| damaged(format_args!("buffer view {index} reaches past the end of its buffer")))?;
        Ok((bytes, view.byte_stride.map(|stride| stride.0).filter(|&stride| stride > 0)))
    }

    /// A part of a buffer, or `None` if it reaches past the end.
    pub fn bytes(&self, index: Index<json::Buffer>, start: u64, length: u64) -> Result<Option<&[u8]>, Diagnostic> {
        self.get(index)?;
        let buffer = self.buffers[index.value()].as_ref().map_or(self.binary_chunk, |bytes| bytes);
        let part = || buffer.get(start.try_into().ok()?..)?.get(..length.try_into().ok()?);
        Ok(part())
    }

    /// Adds a buffer, and gives a view of the whole of it.
    pub fn view_of(&mut self, bytes: Vec<u8>, byte_stride: Option<json::buffer::Stride>) -> json::buffer::View {
        let (byte_length, extras) = (bytes.len().into(), json::Extras::default);
        self.buffers.push(Some(Arc::new(bytes)));
        let buffer = json::Buffer { byte_length, name: None, uri: None, extensions: None, extras: extras() };
        json::buffer::View {
            buffer: self.root.push(buffer),
            byte_length,
            byte_offset: None,
            byte_stride,
            name: None,
            target: None,
            extensions: None,
            extras: extras(),
        }
    }
}

fn position(node: &Value) -> Option<DVec3> {
    let (numbers, first) = if node["matrix"].is_array() { (&node["matrix"], 12) } else { (&node["translation"], 0) };
    Some(DVec3::new(numbers[first].as_f64()?, numbers[first + 1].as_f64()?, numbers[first + 2].as_f64()?))
}

/// The value of a field that must be one of glTF's constants.
pub(super) fn known<T: Copy>(constant: Checked<T>, what: &str) -> Result<T, Diagnostic> {
    match constant {
        Checked::Valid(value) => Ok(value),
        Checked::Invalid => Err(damaged(format_args!("{what} is not one that glTF defines"))),
    }
}

/// The content of a `data:` URI, or of the file that a URI names.
pub(super) fn read_uri(
    sources: &mut Sources,
    model: &std::path::Path,
    uri: &str,
    extensions: &[&str],
) -> Result<Arc<Vec<u8>>, Diagnostic> {
    let Some(data) = uri.strip_prefix("data:") else {
        let name = percent_encoding::percent_decode_str(uri).decode_utf8_lossy();
        return links::read(sources, model, &name, extensions).map(|(_, bytes)| bytes);
    };
    let decoded = data.split_once(";base64,").and_then(|(_, encoded)| BASE64.decode(encoded).ok());
    decoded.map(Arc::new).ok_or_else(|| damaged("its embedded data is not base64"))
}

/// The JSON and binary chunks of a GLB file. The `gltf` crate's reader refuses the further chunks that glTF allows.
fn split_binary(bytes: &[u8]) -> Result<(&[u8], &[u8]), Diagnostic> {
    let number = |at: usize| Some(u32::from_le_bytes(*bytes.get(at..)?.first_chunk()?) as usize);
    let chunk = |at: usize, kind: &[u8; 4]| bytes.get(at + 4..)?.strip_prefix(kind)?.get(..number(at)?);
    if number(4).is_some_and(|version| version != 2) {
        return Err(wrong_version());
    }
    let json = chunk(12, b"JSON").filter(|_| number(8).is_some_and(|length| length <= bytes.len()));
    let json = json.ok_or_else(|| damaged("it is cut short, or its chunks do not fit it"))?;
    Ok((json, chunk(20 + json.len(), b"BIN\0").unwrap_or_default()))
}

fn wrong_version() -> Diagnostic {
    Diagnostic::error("this file is not glTF 2.0").hint("export it again as glTF 2.0")
}

fn check_extensions(loader: &mut Loader, tree: &Value) -> Result<(), Diagnostic> {
    let unsupported = |list: &str| {
        let names = tree[list].as_array().into_iter().flatten().filter_map(Value::as_str);
        let names: Vec<_> = names.filter(|name| !SUPPORTED_EXTENSIONS.contains(name)).take(20).collect();
        (!names.is_empty()).then(|| names.join(", "))
    };
    if let Some(names) = unsupported("extensionsRequired") {
        let problem = Diagnostic::error(format!("this model requires {names}, which pinwheel does not support"));
        return Err(problem.hint("import it into Blender and export it again without that extension"));
    }
    if let Some(names) = unsupported("extensionsUsed") {
        loader
            .warn(Diagnostic::warning(format!("this model is shown without {names}, which pinwheel does not support")));
    }
    Ok(())
}

fn items<'a>(object: &'a mut Value, list: &str) -> impl Iterator<Item = &'a mut Value> + use<'a> {
    object.get_mut(list).and_then(Value::as_array_mut).into_iter().flatten()
}

/// glTF lets a scene have no nodes and a channel no node, but the JSON types do not.
fn fill_optional_fields(tree: &mut Value) {
    for scene in items(tree, "scenes").filter_map(Value::as_object_mut) {
        scene.entry("nodes").or_insert(Value::Array(Vec::new()));
    }
    for channels in items(tree, "animations").filter_map(|clip| clip.get_mut("channels")?.as_array_mut()) {
        channels.retain(|channel| !channel["target"]["node"].is_null());
    }
}

/// A channel that animates whatever a JSON pointer names.
pub(super) struct PointerChannel {
    pub pointer: String,
    pub sampler: usize,
}

/// Makes an ordinary channel of one that points at a node's transform or weights, and gives any other that has a pointer.
fn take_pointer(channel: &mut Value) -> Option<PointerChannel> {
    let pointer = channel["target"]["extensions"]["KHR_animation_pointer"]["pointer"].as_str()?.to_owned();
    if let ["", "nodes", node, path @ ("translation" | "rotation" | "scale" | "weights")] =
        Vec::from_iter(pointer.split('/'))[..]
    {
        channel["target"] = serde_json::json!({"node": node.parse::<u32>().ok(), "path": path});
        return None;
    }
    Some(PointerChannel { pointer, sampler: channel["sampler"].as_u64()?.try_into().ok()? })
}
