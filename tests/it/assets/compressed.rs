//! Draco, meshopt and KTX2, as the encoders of their own makers write them.
//!
//! The models in `packed` are one grid of 6 by 6 vertices on z = xy / 2, for x and y from 0 to 1, with the UV (x, 1 - y)
//! and the colour (x, y, 0). `gltf-transform draco` and `gltfpack -cc` or `-cz -vpf` packed them. The KTX2 files are
//! `samples::picture`, through Basis Universal's encoder.

use glam::{Vec3Swizzles, vec2, vec3};
use pinwheel::internals::asset::{Blocks, Pixels};
use serde_json::{Value, json};

use super::samples::Gltf;
use super::{drawn_corners, first_material, first_mesh, images, model, play, triangle_count, try_model};

pub const MODELS: [&[u8]; 4] = [
    include_bytes!("packed/draco.glb"),
    include_bytes!("packed/draco-sequential.glb"),
    include_bytes!("packed/meshopt.glb"),
    include_bytes!("packed/meshopt-khr.glb"),
];
pub const TEXTURES: [&[u8]; 2] = [include_bytes!("packed/uastc.ktx2"), include_bytes!("packed/etc1s.ktx2")];

/// A model that can be changed. Its buffers are kept as they are listed.
pub fn opened(file: &[u8]) -> Gltf {
    let glb = gltf::Glb::from_slice(file).unwrap();
    Gltf { json: serde_json::from_slice(&glb.json).unwrap(), buffer: glb.bin.unwrap().into() }
}

#[test]
fn packed_meshes_lie_on_their_formula() {
    for file in MODELS {
        let loaded = model(&[("a.glb", file)]);
        let (mesh, corners) = (first_mesh(&loaded), drawn_corners(&mut play(&[("a.glb", file)])));
        let tiling = first_material(&loaded).texture().unwrap().0.tiling.vec2();
        assert_eq!(triangle_count(&loaded), 50);
        for (corner, index) in corners.iter().zip(mesh.indices.iter().map(|&index| index as usize)) {
            let (x, y) = (corner.x, corner.y);
            assert!((corner.z - x * y / 2.0).abs() < 1e-3, "{corner}");
            assert!(mesh.normals[index].abs_diff_eq(vec3(-y / 2.0, -x / 2.0, 1.0).normalize(), 0.02));
            assert!((mesh.uvs[index] * tiling).abs_diff_eq(vec2(x, 1.0 - y), 1e-3));
            assert!(mesh.colors[index].abs_diff_eq(vec3(x, y, 0.0).extend(1.0), 0.02));
        }
        let area = corners.chunks(3).map(|face| (face[1] - face[0]).xy().perp_dot((face[2] - face[0]).xy()) / 2.0);
        assert!((area.sum::<f32>() - 1.0).abs() < 1e-3);
    }
}

#[test]
fn damaged_streams_are_errors() {
    for (file, name) in MODELS.into_iter().zip(["Draco", "Draco", "meshopt", "meshopt"]) {
        let mut gltf = opened(file);
        gltf.buffer.fill(7);
        let problem = try_model(&[("a.glb", &gltf.glb())]).unwrap_err();
        assert!(problem.message.contains(name) && problem.file().is_some(), "{problem}");
    }
}

#[test]
fn a_stream_cannot_claim_more_than_the_limit() {
    let mut draco = opened(MODELS[0]);
    draco.json["accessors"][1]["count"] = json!(1_u64 << 40);
    let mut meshopt = opened(MODELS[2]);
    let views = meshopt.json["bufferViews"].as_array_mut().unwrap();
    views.last_mut().unwrap()["extensions"]["EXT_meshopt_compression"]["count"] = json!(1_u64 << 40);
    for gltf in [draco, meshopt] {
        assert!(try_model(&[("a.glb", &gltf.glb())]).unwrap_err().message.contains("limit of 1024 MiB"));
    }
}

#[test]
fn a_fallback_buffer_need_not_exist() {
    let mut gltf = opened(MODELS[2]);
    gltf.json["buffers"][1]["uri"] = "gone.bin".into();
    assert_eq!(triangle_count(&model(&[("a.glb", &gltf.glb())])), 50);
}

fn with_texture(file: &[u8]) -> Vec<u8> {
    let mut gltf = Gltf::furnished();
    gltf.json["images"][0] = json!({"bufferView": gltf.view(file), "mimeType": "image/ktx2"});
    gltf.json["textures"][0] = json!({"extensions": {"KHR_texture_basisu": {"source": 0}}});
    gltf.json["extensionsRequired"] = Value::from(["KHR_texture_basisu"]);
    gltf.glb()
}

#[test]
fn ktx2_is_a_picture_alone_and_in_a_model() {
    for file in TEXTURES {
        let (alone, inside) = (images::load(file).unwrap(), model(&[("a.glb", &with_texture(file))]));
        for image in [&alone, &*inside.images[0]] {
            let Pixels::Rgba8(bytes) = &image.pixels else { panic!("it has 8 bits") };
            for (index, pixel) in bytes.chunks(4).enumerate() {
                let expected = if index % 32 < 16 { [255, 0, 0, 255] } else { [0, 0, 255, 255] };
                assert!(pixel.iter().zip(expected).all(|(own, right)| own.abs_diff(right) < 8), "{pixel:?}");
            }
            for blocks in [Blocks::Bc7, Blocks::Astc, Blocks::Etc2] {
                let lengths = Vec::from_iter(image.as_blocks(blocks, true).unwrap().iter().map(Vec::len));
                assert_eq!(lengths, [512, 128, 32, 16, 16, 16]);
            }
        }
    }
}

#[test]
fn a_damaged_ktx2_in_a_model_is_an_error() {
    for file in TEXTURES {
        let problem = try_model(&[("a.glb", &with_texture(&file[..file.len() - 20]))]).unwrap_err();
        assert!(problem.message.contains("the texture #0 cannot be unpacked"), "{problem}");
    }
}
