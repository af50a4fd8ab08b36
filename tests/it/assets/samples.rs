//! Small files of every kind, made here so that what they hold is known.

use std::f32::consts::FRAC_1_SQRT_2;
use std::io::Cursor;

use base64::Engine;
use image::{DynamicImage, ImageFormat, RgbaImage};
use serde_json::{Value, json};

pub const TRIANGLE: [f32; 9] = [0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 1.0, 0.0];

/// The corners of a tetrahedron whose volume is 1, and its faces, anticlockwise from outside.
pub const CORNERS: [[f32; 3]; 4] = [[0.0, 0.0, 0.0], [1.0, 0.0, 0.0], [0.0, 2.0, 0.0], [0.0, 0.0, 3.0]];
pub const FACES: [[u8; 3]; 4] = [[0, 2, 1], [0, 1, 3], [0, 3, 2], [1, 2, 3]];

pub const OBJ: &str = "# A tetrahedron\nmtllib paint.mtl\no tent\nv 0 0 0\nv 1 0 0\nv 0 2 0\nv 0 0 3\nvt 0.25 0.125\n\
    usemtl red\nf 1/1 3/1 2/1\nf 1/1 2/1 4/1\nf -4/-1 -1/-1 -2/-1\nf 2/1 3/1 4/1\n";
pub const MTL: &str = "newmtl red\nKd 1 0 0\nKs 0.5 0.5 0.5\nNs 80\nd 0.5\n";

pub fn text_stl() -> String {
    let vertex = |corner: u8| CORNERS[usize::from(corner)].map(|number| format!(" {number:e}")).concat();
    let facet = |face: [u8; 3]| {
        let vertices = face.map(|corner| format!("  vertex{}\n", vertex(corner))).concat();
        format!("facet normal 0 0 0\n outer loop\n{vertices} endloop\nendfacet\n")
    };
    format!("solid tent\n{}endsolid tent\n", FACES.map(facet).concat())
}

/// Its header starts as a text file's does, as many exporters' do.
pub fn binary_stl() -> Vec<u8> {
    let mut file = format!("{:80}", "solid tent").into_bytes();
    file.extend(4_u32.to_le_bytes());
    for face in FACES {
        let corners = face.into_iter().flat_map(|corner| CORNERS[usize::from(corner)]);
        file.extend([0.0; 3].into_iter().chain(corners).flat_map(f32::to_le_bytes).chain([0, 0]));
    }
    file
}

fn ply_header(format: &str) -> String {
    format!(
        "ply\nformat {format} 1.0\nelement vertex 4\nproperty float x\nproperty float y\nproperty float z\n\
         property uchar red\nproperty uchar green\nproperty uchar blue\n\
         element face 4\nproperty list uchar uchar vertex_indices\nend_header\n"
    )
}

pub fn text_ply() -> String {
    let vertices = CORNERS.map(|[x, y, z]| format!("{x} {y} {z} 255 188 0\n")).concat();
    [ply_header("ascii"), vertices, FACES.map(|[a, b, c]| format!("3 {a} {b} {c}\n")).concat()].concat()
}

pub fn binary_ply(order: &str, to_bytes: fn(f32) -> [u8; 4]) -> Vec<u8> {
    let mut file = ply_header(&format!("binary_{order}_endian")).into_bytes();
    file.extend(CORNERS.iter().flat_map(|corner| corner.map(to_bytes).into_iter().flatten().chain([255, 188, 0])));
    file.extend(FACES.iter().flat_map(|&[a, b, c]| [3, a, b, c]));
    file
}

pub fn json_mesh() -> String {
    json!({"vertexPositions": CORNERS.as_flattened(), "indices": FACES.as_flattened()}).to_string()
}

/// 32 by 16 pixels: red on the left and blue on the right.
pub fn picture(format: ImageFormat) -> Vec<u8> {
    let pixels = RgbaImage::from_fn(32, 16, |x, _| if x < 16 { [255, 0, 0, 255] } else { [0, 0, 255, 255] }.into());
    let picture = DynamicImage::from(pixels);
    let picture: DynamicImage = match format {
        ImageFormat::Hdr | ImageFormat::OpenExr => picture.into_rgb32f().into(),
        _ => picture.into_rgb8().into(),
    };
    let mut file = Cursor::new(Vec::new());
    picture.write_to(&mut file, format).unwrap();
    file.into_inner()
}

/// A glTF file in the making.
#[derive(Clone)]
pub struct Gltf {
    pub json: Value,
    pub buffer: Vec<u8>,
}

impl Gltf {
    /// One node that draws `TRIANGLE`, which is accessor 0.
    pub fn triangle() -> Self {
        let json = json!({
            "asset": {"version": "2.0"},
            "scenes": [{"nodes": [0]}],
            "nodes": [{"name": "sail", "mesh": 0}],
            "meshes": [{"primitives": [{"attributes": {"POSITION": 0}}]}],
        });
        let mut gltf = Self { json, buffer: Vec::new() };
        gltf.floats("VEC3", &TRIANGLE);
        gltf
    }

    /// The triangle on two joints. Its top corner follows `elbow`, at (0, 0.5, 0), which the clip
    /// `bend` turns a quarter about Z in a second. `lift` raises `shoulder` by 4 in two seconds.
    /// The morph target `wide` moves its second corner 1 along X.
    pub fn arm() -> Self {
        let mut gltf = Self::triangle();
        gltf.json["scenes"][0]["nodes"] = json!([0, 1]);
        gltf.json["nodes"] = json!([
            {"name": "sail", "mesh": 0, "skin": 0},
            {"name": "shoulder", "children": [2]},
            {"name": "elbow", "translation": [0, 0.5, 0]},
        ]);
        let binds = [glam::Mat4::IDENTITY, glam::Mat4::from_translation(glam::vec3(0.0, -0.5, 0.0))];
        gltf.json["skins"] =
            json!([{"joints": [1, 2], "inverseBindMatrices": gltf.floats("MAT4", bytemuck::cast_slice(&binds))}]);
        let joints = gltf.accessor("VEC4", 5121, 3, &[0, 0, 0, 0, 0, 0, 0, 0, 1, 0, 0, 0]);
        gltf.primitive()["attributes"]["JOINTS_0"] = joints.into();
        gltf.attribute("WEIGHTS_0", "VEC4", &[1.0, 0.0, 0.0, 0.0].repeat(3));
        let wide = gltf.floats("VEC3", &[0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 0.0, 0.0]);
        gltf.primitive()["targets"] = json!([{"POSITION": wide}]);
        gltf.json["meshes"][0]["extras"] = json!({"targetNames": ["wide"]});

        let quarter_turn = [0.0, 0.0, 0.0, 1.0, 0.0, 0.0, FRAC_1_SQRT_2, FRAC_1_SQRT_2];
        gltf.clip("bend", (2, "rotation"), "LINEAR", &[0.0, 1.0], &quarter_turn);
        gltf.clip("lift", (1, "translation"), "LINEAR", &[0.0, 2.0], &[0.0, 0.0, 0.0, 0.0, 4.0, 0.0]);
        gltf.clip("swell", (0, "weights"), "LINEAR", &[0.0, 1.0], &[0.0, 1.0]);
        gltf
    }

    /// The triangle with a texture, a light and a camera.
    pub fn furnished() -> Self {
        let mut gltf = Self::triangle();
        gltf.attribute("TEXCOORD_0", "VEC2", &[0.0, 1.0, 1.0, 1.0, 0.0, 0.0]);
        gltf.attribute("TEXCOORD_1", "VEC2", &[0.5; 6]);
        gltf.primitive()["material"] = 0.into();
        let transform = json!({"offset": [0.5, 0.25], "scale": [2, 3], "rotation": std::f64::consts::FRAC_PI_2});
        let fields = json!({
            "images": [{"bufferView": gltf.view(&picture(ImageFormat::Png)), "mimeType": "image/png"}],
            "samplers": [{"magFilter": 9728, "minFilter": 9728, "wrapS": 33071, "wrapT": 33648}],
            "textures": [{"source": 0, "sampler": 0}],
            "materials": [{
                "pbrMetallicRoughness": {
                    "baseColorFactor": [0.5, 0, 1, 1], "metallicFactor": 0.25, "roughnessFactor": 0.75,
                    "baseColorTexture": {"index": 0, "extensions": {"KHR_texture_transform": transform}},
                },
                "occlusionTexture": {"index": 0, "texCoord": 1, "strength": 0.5},
                "emissiveFactor": [1, 0, 0],
                "extensions": {"KHR_materials_emissive_strength": {"emissiveStrength": 4},
                    "KHR_materials_clearcoat": {"clearcoatFactor": 0.5, "clearcoatTexture": {"index": 0}},
                    "KHR_materials_ior": {"ior": 1.25}},
                "alphaMode": "MASK", "alphaCutoff": 0.25, "doubleSided": true,
            }],
            "cameras": [{"type": "perspective", "perspective": {"yfov": std::f64::consts::FRAC_PI_3, "znear": 0.5}}],
            "extensions": {"KHR_lights_punctual": {"lights": [
                {"type": "spot", "intensity": 2, "spot": {"innerConeAngle": 0.25, "outerConeAngle": 0.5}},
            ]}},
            "scenes": [{"nodes": [0, 1]}],
            "nodes": [
                {"name": "sail", "mesh": 0},
                {"name": "eye", "camera": 0, "translation": [0, 0, 3], "extensions": {"KHR_lights_punctual": {"light": 0}}},
            ],
        });
        gltf.json.as_object_mut().unwrap().extend(fields.as_object().unwrap().clone());
        gltf
    }

    pub fn push(&mut self, list: &str, item: Value) -> usize {
        let items = self.json.as_object_mut().unwrap().entry(list).or_insert(json!([])).as_array_mut().unwrap();
        items.push(item);
        items.len() - 1
    }

    pub fn primitive(&mut self) -> &mut Value {
        &mut self.json["meshes"][0]["primitives"][0]
    }

    pub fn view(&mut self, bytes: &[u8]) -> usize {
        let view = json!({"buffer": 0, "byteOffset": self.buffer.len(), "byteLength": bytes.len()});
        self.buffer.extend(bytes);
        self.buffer.resize(self.buffer.len().next_multiple_of(4), 0);
        self.push("bufferViews", view)
    }

    pub fn accessor(&mut self, kind: &str, component_type: u32, count: usize, bytes: &[u8]) -> usize {
        let view = self.view(bytes);
        self.push(
            "accessors",
            json!({"bufferView": view, "componentType": component_type, "count": count, "type": kind}),
        )
    }

    pub fn floats(&mut self, kind: &str, numbers: &[f32]) -> usize {
        let width =
            if kind == "MAT4" { 16 } else { kind.strip_prefix("VEC").map_or(1, |digit| digit.parse().unwrap()) };
        self.accessor(kind, 5126, numbers.len() / width, bytemuck::cast_slice(numbers))
    }

    pub fn attribute(&mut self, name: &str, kind: &str, numbers: &[f32]) {
        self.primitive()["attributes"][name] = self.floats(kind, numbers).into();
    }

    pub fn clip(
        &mut self,
        name: &str,
        (node, path): (usize, &str),
        interpolation: &str,
        times: &[f32],
        values: &[f32],
    ) {
        let kind = match path {
            "rotation" => "VEC4",
            "weights" => "SCALAR",
            _ => "VEC3",
        };
        let (input, output) = (self.floats("SCALAR", times), self.floats(kind, values));
        let clip = json!({
            "name": name,
            "samplers": [{"input": input, "output": output, "interpolation": interpolation}],
            "channels": [{"sampler": 0, "target": {"node": node, "path": path}}],
        });
        self.push("animations", clip);
    }

    /// The JSON, with its buffer at `uri`.
    pub fn naming(&self, uri: Option<&str>) -> Vec<u8> {
        let mut json = self.json.clone();
        let others = json["buffers"].as_array().and_then(|all| all.get(1..)).unwrap_or_default().to_vec();
        json["buffers"] = [vec![json!({"byteLength": self.buffer.len(), "uri": uri})], others].concat().into();
        json.to_string().into()
    }

    pub fn embedded(&self) -> Vec<u8> {
        let data = base64::engine::general_purpose::STANDARD.encode(&self.buffer);
        self.naming(Some(&format!("data:application/octet-stream;base64,{data}")))
    }

    pub fn glb(&self) -> Vec<u8> {
        let header = gltf::binary::Header { magic: *b"glTF", version: 2, length: 0 };
        gltf::Glb { header, json: self.naming(None).into(), bin: Some(self.buffer.as_slice().into()) }.to_vec().unwrap()
    }
}
