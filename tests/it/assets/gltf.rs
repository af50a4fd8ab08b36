//! Reading glTF.

use glam::{DQuat, DVec3, Vec3, Vec4};
use pinwheel::internals::asset::Model;
use pinwheel::internals::format::{Alpha, Filter, Light, Material, Pair, Wrap};
use serde_json::json;

use super::samples::{Gltf, TRIANGLE};
use super::{assert_near, first_material, first_mesh, model, saved_forms, triangle_count, try_model, warnings};

#[track_caller]
fn load(gltf: &Gltf) -> Model {
    model(&[("a.glb", &gltf.glb())])
}

fn positions(model: &Model) -> &[f32] {
    bytemuck::cast_slice(&first_mesh(model).positions)
}

#[test]
fn every_container_gives_the_same_mesh() {
    let gltf = Gltf::triangle();
    let mut extended = gltf.glb();
    extended.extend(b"\x04\0\0\0MOREdata");
    let length = extended.len() as u32;
    extended[8..12].copy_from_slice(&length.to_le_bytes());
    let mut files = vec![
        gltf.glb(),
        extended,
        gltf.naming(Some("data/caf%C3%A9%20one.bin")),
        gltf.naming(Some("data\\café one.bin")),
    ];
    files.extend(saved_forms(str::from_utf8(&gltf.embedded()).unwrap()));
    for file in files {
        let model = model(&[("m/a.GLTF", &file), ("m/data/café one.bin", &gltf.buffer)]);
        assert_eq!((positions(&model), &first_mesh(&model).normals[..]), (&TRIANGLE[..], &[Vec3::Z; 3][..]));
    }
}

#[test]
fn quantised_strided_and_sparse_accessors() {
    let mut gltf = Gltf::triangle();
    let padded: [i16; 12] = [0, 0, 0, 9, 32767, 0, 0, 9, 0, -32768, 0, 9];
    let accessor = gltf.accessor("VEC3", 5122, 3, bytemuck::cast_slice(&padded));
    gltf.json["bufferViews"][accessor]["byteStride"] = 8.into();
    gltf.primitive()["attributes"]["POSITION"] = accessor.into();
    assert_eq!(positions(&load(&gltf)), [0.0, 0.0, 0.0, 32767.0, 0.0, 0.0, 0.0, -32768.0, 0.0]);
    gltf.json["accessors"][accessor]["normalized"] = true.into();
    assert_eq!(positions(&load(&gltf)), [0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, -1.0, 0.0]);

    let (indices, values) = (gltf.view(&[2]), gltf.view(bytemuck::cast_slice(&[7.0_f32, 8.0, 9.0])));
    gltf.json["accessors"][0]["sparse"] = json!({"count": 1, "indices": {"bufferView": indices, "componentType": 5121}, "values": {"bufferView": values}});
    gltf.primitive()["attributes"]["POSITION"] = 0.into();
    assert_eq!(positions(&load(&gltf)), [0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 7.0, 8.0, 9.0]);
}

#[test]
fn strips_and_fans_face_one_way() {
    for (mode, order) in [(5, [0, 1, 2, 3]), (6, [0, 1, 3, 2])] {
        let mut gltf = Gltf::triangle();
        gltf.attribute("POSITION", "VEC3", &[&TRIANGLE[..], &[1.0, 1.0, 0.0]].concat());
        gltf.primitive()["indices"] = gltf.accessor("SCALAR", 5121, 4, &order).into();
        gltf.primitive()["mode"] = mode.into();
        assert_eq!(first_mesh(&load(&gltf)).normals, [Vec3::Z; 6]);
    }
}

#[test]
fn a_matrix_that_mirrors_or_flattens_is_kept() {
    for scale in [DVec3::new(2.0, -3.0, 4.0), DVec3::new(2.0, 4.0, 0.0)] {
        let matrix = glam::DMat4::from_scale_rotation_translation(scale, DQuat::from_rotation_y(1.0), DVec3::X);
        let mut gltf = Gltf::triangle();
        gltf.json["nodes"][0]["matrix"] = json!(matrix.to_cols_array());
        let node = &load(&gltf).nodes[0];
        let rebuilt = glam::DMat4::from_scale_rotation_translation(node.scale, node.rotation, node.position);
        assert!(rebuilt.abs_diff_eq(matrix, 1e-5), "{rebuilt}");
    }
}

#[test]
fn materials_samplers_lights_and_cameras() {
    let model = load(&Gltf::furnished());
    let Material::Pbr(pbr) = first_material(&model) else { panic!() };
    assert!(pbr.color.linear().abs_diff_eq(Vec4::new(0.5, 0.0, 1.0, 1.0), 1e-5));
    assert_eq!([pbr.metallic.0, pbr.roughness.0, pbr.cutoff.0, pbr.emissive_strength.0], [0.25, 0.75, 0.25, 4.0]);
    assert_eq!((pbr.alpha, pbr.two_sided), (Alpha::Cutout, Some(true)));
    let texture = &pbr.texture.as_ref().unwrap().0;
    assert_eq!((texture.tiling, texture.offset), (Pair::new(2.0, 3.0), Pair::new(0.5, 0.25)));
    assert_eq!((texture.wrap, texture.wrap_v, texture.rotation.0), (Wrap::Clamp, Some(Wrap::Mirror), 90.0));
    assert_eq!((texture.filter, texture.mipmaps), (Filter::Nearest, false));
    assert_eq!((pbr.occlusion_texture.as_ref().unwrap().0.uv_set.0, model.images.len()), (1, 1));
    assert_eq!(first_mesh(&model).second_uvs[0].x, 0.5);

    let (lens, Some(Light::Spot(spot))) = (model.nodes[1].camera.clone().unwrap(), &model.nodes[1].light) else {
        panic!()
    };
    assert_near(glam::vec3(lens.fov.f32(), spot.angle.f32(), spot.softness.f32()), [60.0, 1.0_f32.to_degrees(), 0.5]);
}

#[test]
fn a_materials_extension_is_kept_in_range_or_refused() {
    let with = |name: &str, fields| {
        let mut gltf = Gltf::furnished();
        gltf.json["materials"][0]["extensions"] = json!({format!("KHR_materials_{name}"): fields});
        let model = try_model(&[("a.glb", &gltf.glb())]).map_err(|problem| problem.message)?;
        let Material::Pbr(pbr) = first_material(&model) else { panic!() };
        Ok::<_, String>(pbr.clone())
    };
    assert_eq!(with("transmission", json!({"transmissionFactor": 7})).unwrap().transmission.0, 1.0);
    assert!(with("ior", json!({"ior": 0})).unwrap().ior.0 > 1e5);
    let endless = with("volume", json!({"thicknessFactor": -1, "attenuationColor": [1, 0, 0]})).unwrap();
    assert_eq!((endless.thickness.unwrap().0, endless.attenuation_color.0), (0.0, [1.0; 4]));
    assert!(with("sheen", json!({"sheenColorFactor": "red"})).unwrap_err().contains("`sheenColorFactor`"));
    assert!(with("specular", json!({"specularTexture": {"index": 9}})).unwrap_err().contains("texture 9"));
}

#[test]
fn unlit_with_vertex_colours() {
    let mut gltf = Gltf::furnished();
    gltf.json["materials"][0]["extensions"] = json!({"KHR_materials_unlit": {}});
    gltf.attribute("COLOR_0", "VEC3", &[0.5; 9]);
    let model = load(&gltf);
    assert!(matches!(first_material(&model), Material::Unlit(unlit) if unlit.texture.is_some()));
    assert_eq!(first_mesh(&model).colors[0], Vec4::new(0.5, 0.5, 0.5, 1.0));
}

#[test]
fn an_extension_is_refused_if_required_and_named_if_not() {
    let mut gltf = Gltf::triangle();
    gltf.json["extensionsUsed"] = json!(["VENDOR_materials_fur", "KHR_materials_unlit"]);
    let shown = try_model(&[("a.glb", &gltf.glb())]).unwrap();
    assert!(triangle_count(&shown) == 1 && warnings(&shown).contains("without VENDOR_materials_fur,"));
    gltf.json["extensionsRequired"] = json!(["KHR_gaussian_splatting"]);
    assert!(try_model(&[("a.glb", &gltf.glb())]).unwrap_err().message.contains("KHR_gaussian_splatting"));
}

#[test]
fn a_damaged_texture_is_a_warning() {
    let mut gltf = Gltf::furnished();
    gltf.json["images"][0]["bufferView"] = 0.into();
    let model = try_model(&[("a.glb", &gltf.glb())]).unwrap();
    assert!(triangle_count(&model) == 1 && warnings(&model).contains("the texture #0 is left out"));
}
