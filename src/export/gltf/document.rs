//! A glTF file being put together. Each item is kept as its text, which is a tenth the size of a JSON tree.

use std::collections::{BTreeMap, BTreeSet};
use std::io::{self, Write};

use base64::engine::general_purpose::STANDARD;
use base64::write::EncoderWriter;
use foldhash::HashMap;
use glam::Vec3;
use serde_json::{Value, json};

use super::{MAX_GLTF_BYTES, too_large};
use crate::diagnostic::Diagnostic;
use crate::geometry::Bounds;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) enum List {
    Scenes,
    Nodes,
    Cameras,
    Lights,
    Meshes,
    Skins,
    Materials,
    Textures,
    Samplers,
    Images,
    Animations,
    Accessors,
    BufferViews,
}

impl List {
    /// The text before and after its items.
    fn brackets(self) -> (&'static str, &'static str) {
        let opening = match self {
            Self::Lights => return (r#""extensions":{"KHR_lights_punctual":{"lights":["#, "]}}"),
            Self::Scenes => r#""scene":0,"scenes":["#,
            Self::Nodes => r#""nodes":["#,
            Self::Cameras => r#""cameras":["#,
            Self::Meshes => r#""meshes":["#,
            Self::Skins => r#""skins":["#,
            Self::Materials => r#""materials":["#,
            Self::Textures => r#""textures":["#,
            Self::Samplers => r#""samplers":["#,
            Self::Images => r#""images":["#,
            Self::Animations => r#""animations":["#,
            Self::Accessors => r#""accessors":["#,
            Self::BufferViews => r#""bufferViews":["#,
        };
        (opening, "]")
    }
}

/// JSON values with commas between them.
#[derive(Default)]
pub(super) struct Items {
    pub text: String,
    pub count: usize,
}

impl Items {
    /// Gives the new item's index.
    pub fn push(&mut self, text: &str) -> usize {
        self.text.extend([if self.count == 0 { "" } else { "," }, text]);
        self.count += 1;
        self.count - 1
    }
}

/// What a buffer view holds, as WebGL numbers it.
#[derive(Clone, Copy)]
pub(super) enum Usage {
    Vertices = 34962,
    Indices = 34963,
}

/// A type of number that an accessor can hold.
pub(super) trait Component: bytemuck::Pod {
    const CODE: u32;
}

impl Component for u16 {
    const CODE: u32 = 5123;
}

impl Component for u32 {
    const CODE: u32 = 5125;
}

impl Component for f32 {
    const CODE: u32 = 5126;
}

#[derive(Default)]
pub(super) struct Document {
    lists: BTreeMap<List, Items>,
    shared: HashMap<(List, String), usize>,
    buffer: Vec<u8>,
    extensions: BTreeSet<&'static str>,
}

impl Document {
    /// Adds an item, less its null fields, and gives its index.
    pub fn push(&mut self, list: List, item: Value) -> usize {
        self.push_text(list, &text_of(item))
    }

    pub fn push_text(&mut self, list: List, text: &str) -> usize {
        self.lists.entry(list).or_default().push(text)
    }

    /// As `push`, but an equal item is used again.
    pub fn share(&mut self, list: List, item: Value) -> usize {
        let items = self.lists.entry(list).or_default();
        *self.shared.entry((list, text_of(item))).or_insert_with_key(|(_, text)| items.push(text))
    }

    pub fn has(&self, list: List) -> bool {
        self.lists.contains_key(&list)
    }

    /// The `extensions` field of an object that uses one.
    pub fn extension(&mut self, name: &'static str, value: Value) -> Value {
        self.extensions.insert(name);
        json!({ name: value })
    }

    pub fn view(&mut self, bytes: &[u8], usage: Option<Usage>) -> usize {
        let (offset, target) = (self.buffer.len(), usage.map(|usage| usage as u32));
        self.buffer.extend_from_slice(bytes);
        self.buffer.resize(self.buffer.len().next_multiple_of(4), 0);
        self.push(
            List::BufferViews,
            json!({"buffer": 0, "byteOffset": offset, "byteLength": bytes.len(), "target": target}),
        )
    }

    /// An accessor whose elements have `width` numbers each.
    pub fn accessor<T: Component>(&mut self, numbers: &[T], width: usize, usage: Option<Usage>) -> usize {
        let accessor = self.describe(numbers, width, usage);
        self.push(List::Accessors, accessor)
    }

    /// Positions, or offsets to them, which must state their bounds.
    pub fn positions(&mut self, positions: &[Vec3]) -> usize {
        let Bounds { min, max } = Bounds::around(positions.iter().copied());
        let mut accessor = self.describe::<f32>(bytemuck::cast_slice(positions), 3, Some(Usage::Vertices));
        (accessor["min"], accessor["max"]) = (json!(min.to_array()), json!(max.to_array()));
        self.push(List::Accessors, accessor)
    }

    /// The rising times of some keys, which must state their bounds.
    pub fn times(&mut self, times: &[f32]) -> usize {
        let mut accessor = self.describe(times, 1, None);
        (accessor["min"], accessor["max"]) = (json!([times.first()]), json!([times.last()]));
        self.push(List::Accessors, accessor)
    }

    fn describe<T: Component>(&mut self, numbers: &[T], width: usize, usage: Option<Usage>) -> Value {
        let kind = ["SCALAR", "VEC2", "VEC3", "VEC4"].get(width - 1).unwrap_or(&"MAT4");
        let view = self.view(bytemuck::cast_slice(numbers), usage);
        json!({"bufferView": view, "componentType": T::CODE, "count": numbers.len() / width, "type": kind})
    }

    pub fn check_size(&self) -> Result<(), Diagnostic> {
        let text_bytes: usize = self.lists.values().map(|items| items.text.len()).sum();
        if text_bytes + self.buffer.len() > MAX_GLTF_BYTES { Err(too_large()) } else { Ok(()) }
    }

    /// The JSON, up to the last field of the buffer if there is one, and what closes it.
    fn open_json(&self) -> (String, &'static str) {
        let asset = json!({"version": "2.0", "generator": concat!("pinwheel ", env!("CARGO_PKG_VERSION"))});
        let mut text = format!(r#"{{"asset":{asset}"#);
        if !self.extensions.is_empty() {
            text.push_str(&format!(r#","extensionsUsed":{}"#, json!(self.extensions)));
        }
        for (list, items) in &self.lists {
            let (opening, closing) = list.brackets();
            text.extend([",", opening, &items.text, closing]);
        }
        if self.buffer.is_empty() {
            return (text, "}");
        }
        text.push_str(&format!(r#","buffers":[{{"byteLength":{}"#, self.buffer.len()));
        (text, "}]}")
    }

    /// A `.gltf` file with its buffer inside it.
    pub fn write_text(&self, mut file: impl Write) -> io::Result<()> {
        let (text, closing) = self.open_json();
        file.write_all(text.as_bytes())?;
        if !self.buffer.is_empty() {
            file.write_all(br#","uri":"data:application/octet-stream;base64,"#)?;
            let mut encoder = EncoderWriter::new(&mut file, &STANDARD);
            encoder.write_all(&self.buffer)?;
            encoder.finish()?.write_all(b"\"")?;
        }
        writeln!(file, "{closing}")?;
        file.flush()
    }

    /// A `.glb` file.
    pub fn write_binary(&self, mut file: impl Write) -> io::Result<()> {
        let (mut text, closing) = self.open_json();
        text += closing;
        // The writer works the length out.
        let header = gltf::binary::Header { magic: *b"glTF", version: 2, length: 0 };
        let bin = (!self.buffer.is_empty()).then(|| self.buffer.as_slice().into());
        gltf::Glb { header, json: text.as_bytes().into(), bin }.to_writer(&mut file).map_err(io::Error::other)?;
        file.flush()
    }
}

fn text_of(mut item: Value) -> String {
    drop_absent(&mut item);
    item.to_string()
}

/// glTF allows neither nulls nor empty lists.
fn drop_absent(value: &mut Value) {
    match value {
        Value::Array(items) => items.iter_mut().for_each(drop_absent),
        Value::Object(fields) => {
            fields.retain(|_, field| !field.is_null() && !field.as_array().is_some_and(Vec::is_empty));
            fields.values_mut().for_each(drop_absent);
        }
        _ => {}
    }
}
