//! The maps of the extensions, their slots, and a model's own tangents.

use glam::dvec3;
use pinwheel::internals::format::Pbr;
use pinwheel::internals::shader::MapSlots;
use serde_json::json;

use super::*;
use crate::assets::samples::Gltf;

fn ball(fields: &str) -> String {
    format!(
        "camera: (position: (0, 0.5, 2)), sky: Gradient(light: 1), nodes: [(light: Directional(), rotation: (-40, 30, 0)),
         (shape: Sphere(), material: Pbr(color: \"peru\", {fields}))]"
    )
}

#[test]
fn each_map_does_what_the_same_value_does() {
    let mut easel = Easel::new("", &[("a.png", &png(2, 2, |_, _| [51, 102, 153, 204]))]);
    let cases = [
        ("transmission: 1, transmission_texture", "transmission: 0.2"),
        (
            "transmission: 1, attenuation_color: \"gray\", thickness: 1, thickness_texture",
            "transmission: 1, attenuation_color: \"gray\", thickness: 0.4",
        ),
        ("clearcoat: 1, clearcoat_texture", "clearcoat: 0.2"),
        ("clearcoat: 1, clearcoat_roughness: 1, clearcoat_roughness_texture", "clearcoat: 1, clearcoat_roughness: 0.4"),
        ("sheen_color: \"white\", sheen_color_texture", "sheen_color: \"#336699\""),
        ("sheen_color: \"white\", sheen_roughness_texture", "sheen_color: \"white\", sheen_roughness: 0.4"),
        ("ior: 3, specular_texture", "ior: 3, specular: 0.8"),
        ("ior: 3, specular_color_texture", "ior: 3, specular_color: \"#336699\""),
        ("metallic: 1, anisotropy: 1, anisotropy_texture", "metallic: 1, anisotropy: 0.6, anisotropy_rotation: 18.435"),
        ("iridescence_ior: 2, iridescence: 1, iridescence_texture", "iridescence_ior: 2, iridescence: 0.2"),
        (
            "iridescence_ior: 2, iridescence: 1, iridescence_thickness_texture",
            "iridescence_ior: 2, iridescence: 1, iridescence_thickness: 220",
        ),
    ];
    for (mapped, written) in cases {
        let [mapped_picture, written] =
            [&format!("{mapped}: \"a.png\""), written].map(|fields| easel.picture_of(&ball(fields)));
        assert!(share_apart(&mapped_picture, &written, 2) < 0.001, "{mapped}");
    }
}

#[test]
fn every_map_at_once_looks_the_same_from_one_picture_as_from_many() {
    let mut easel = Easel::new("", &[("a.png", &png(2, 2, |_, _| [151, 142, 233, 255]))]);
    let places = if GPU.device.limits().max_sampled_textures_per_shader_stage > 16 { Pbr::MAPS.len() } else { 3 };
    let [shared, apart] = [0, 1].map(|step| {
        let maps = Pbr::MAPS
            .iter()
            .zip(0..)
            .map(|((field, _), index)| format!("{field}: (file: \"a.png\", offset: ({}, 0)),", step * index % places));
        let lobes =
            "transmission: 0.5, clearcoat: 1, sheen_color: \"red\", anisotropy: 0.5, iridescence: 1, emissive: 0.1";
        easel.picture_of(&ball(&format!("{} texture: \"a.png\", {lobes}", String::from_iter(maps))))
    });
    assert_eq!(share_apart(&shared, &apart, 1), 0.0);

    let code = MapSlots::default().with(1, 0).with(2, 1).with(4, 0).declare(false);
    assert_eq!(code.matches("textureSample").count(), 2);
}

#[test]
fn a_glass_shader_with_every_texture_is_drawn_or_told_the_limit() {
    let shader = b"fn surface(in: Fragment, base: Surface) -> Surface {
        var glass = base;
        glass.transmission = sample_t0(in.uv).a;
        return glass;
    }";
    let mut easel = Easel::new("", &[("a.png", &png(2, 2, |_, _| [255; 4])), ("glass.wgsl", shader)]);
    let scene = |count: usize| {
        let textures = String::from_iter((0..count).map(|index| format!(r#""t{index}": "a.png","#)));
        format!(
            r#"sky: Gradient(light: 1), nodes: [(light: Directional(shadows: true), rotation: (-40, 30, 0)),
            (shape: Sphere(), material: Shader(path: "glass.wgsl", textures: {{{textures}}})),
            (shape: Plane(), position: (0, -1, 0), mirror: true, material: Shader(path: "glass.wgsl", textures: {{{textures}}}))]"#
        )
    };
    easel.picture_of(&scene(6));
    easel.save_scene(&scene(7));
    easel.picture_despite_problems();
    if GPU.adapter.get_info().backend == wgpu::Backend::Gl {
        assert!(easel.problems().contains("OpenGL allows this shader 6 `textures`"), "{}", easel.problems());
    } else {
        assert_eq!(easel.problems(), "");
    }
}

#[test]
fn eight_pictures_fit_in_sixteen_textures_and_more_are_named() {
    let mut gpu = GPU.clone();
    let required_limits = wgpu::Limits { max_sampled_textures_per_shader_stage: 16, ..gpu.adapter.limits() };
    let descriptor = wgpu::DeviceDescriptor { required_limits, ..Default::default() };
    (gpu.device, gpu.queue) = pollster::block_on(gpu.adapter.request_device(&descriptor)).unwrap();
    assert_eq!(gpu.device.limits().max_sampled_textures_per_shader_stage, 16);
    let mut easel = Easel {
        offscreen: Offscreen::new(&gpu, UNSMOOTHED),
        ..Easel::new("", &[("a.png", &png(1, 1, |_, _| [200; 4]))])
    };
    let scene = |count: usize| {
        let maps = Pbr::MAPS
            .iter()
            .zip(0..count)
            .map(|((field, _), index)| format!("{field}: (file: \"a.png\", offset: ({index}, 0)),"));
        let fields = String::from_iter(maps) + "clearcoat: 1, sheen_color: \"red\", anisotropy: 1, specular: 0.5";
        format!(
            "sky: Gradient(light: 1), fog: (end: 99), ambient_occlusion: (), nodes: [(light: Directional(shadows: true)),
             (light: Point(shadows: true), position: (0, 3, 0)), (shape: Box(), material: Pbr({fields}, transmission: 0.5)),
             (shape: Torus(), position: (0, 0, -1), material: Pbr({fields}, texture: (file: \"a.png\", tiling: (2, 2))))]"
        )
    };
    let most = if gpu.adapter.get_info().backend == wgpu::Backend::Gl { 7 } else { 8 };
    easel.picture_of(&scene(most));
    easel.save_scene(&scene(most + 1));
    easel.picture_despite_problems();
    let expected = format!("allows a material {most} pictures, so one is drawn without `");
    assert!(easel.problems().contains(&expected), "{}", easel.problems());
}

#[test]
fn a_models_tangents_turn_its_normal_map() {
    // The map leans by 0.6 along the tangent and by 0.48 along the bitangent.
    let bump = png(1, 1, |_, _| [204, 189, 209, 255]);
    let model = |tangent: [f32; 4], change: &dyn Fn(&mut Gltf)| {
        let mut gltf = Gltf::triangle();
        gltf.attribute("POSITION", "VEC3", &[-4.0, -2.0, 0.0, 4.0, -2.0, 0.0, 0.0, 4.0, 0.0]);
        gltf.attribute("NORMAL", "VEC3", &[0.0, 0.0, 1.0].repeat(3));
        gltf.attribute("TEXCOORD_0", "VEC2", &[0.0, 1.0, 1.0, 1.0, 0.5, 0.0]);
        gltf.attribute("TANGENT", "VEC4", &tangent.repeat(3));
        gltf.primitive()["material"] = 0.into();
        gltf.json["images"] = json!([{"bufferView": gltf.view(&bump), "mimeType": "image/png"}]);
        gltf.json["textures"] = json!([{"source": 0}]);
        gltf.json["materials"] = json!([{
            "pbrMetallicRoughness": {"metallicFactor": 0}, "normalTexture": {"index": 0}, "doubleSided": true,
            "extensions": {"KHR_materials_specular": {"specularFactor": 0}},
        }]);
        change(&mut gltf);
        gltf.glb()
    };
    let turned_by_a_joint = |gltf: &mut Gltf| {
        let joint =
            gltf.push("nodes", json!({"rotation": glam::Quat::from_rotation_z(90_f32.to_radians()).to_array()}));
        (gltf.json["skins"], gltf.json["nodes"][0]["skin"]) = (json!([{"joints": [joint]}]), 0.into());
        gltf.json["scenes"][0]["nodes"] = json!([0, joint]);
        gltf.primitive()["attributes"]["JOINTS_0"] = gltf.accessor("VEC4", 5121, 3, &[0; 12]).into();
        gltf.attribute("WEIGHTS_0", "VEC4", &[1.0, 0.0, 0.0, 0.0].repeat(3));
    };
    let morphed = |gltf: &mut Gltf| {
        gltf.primitive()["targets"] = json!([{"TANGENT": gltf.floats("VEC3", &[-1.0, 1.0, 0.0].repeat(3))}]);
        gltf.json["meshes"][0]["weights"] = json!([1]);
    };
    let (along_x, along_y) = ([1.0, 0.0, 0.0, 1.0], [0.0, 1.0, 0.0, 1.0]);
    let cases = [
        (model(along_y, &|_| {}), "", [-0.48, 0.6]),
        (model([0.0, 1.0, 0.0, -1.0], &|_| {}), "", [0.48, 0.6]),
        (model(along_y, &|_| {}), "scale: (-1, 1, 1)", [0.48, 0.6]),
        (model(along_y, &|_| {}), "rotation: (0, 180, 0)", [-0.48, -0.6]),
        (model(along_x, &turned_by_a_joint), "", [-0.48, 0.6]),
        (model(along_x, &morphed), "", [-0.48, 0.6]),
        (model([0.0; 4], &|_| {}), "", [0.6, 0.48]),
    ];
    let (mut easel, light) = (Easel::new("", &[]), dvec3(0.2, 0.4, 1.0).normalize());
    for (file, placing, [x, y]) in cases {
        easel.save("a.glb", file);
        let picture = easel.picture_of(&in_the_dark(&format!("{}, (model: \"a.glb\", {placing})", light_from(light))));
        assert_light(light_at(&picture, 80, 60), DVec3::splat(dvec3(x, y, 0.64).dot(light)), 0.012);
    }
}

#[test]
fn specular_glossiness_has_its_own_reflectance_and_roughness() {
    let mut gltf = Gltf::triangle();
    gltf.attribute("POSITION", "VEC3", &[-4.0, -2.0, 0.0, 4.0, -2.0, 0.0, 0.0, 4.0, 0.0]);
    gltf.primitive()["material"] = 0.into();
    gltf.json["images"] =
        json!([{"bufferView": gltf.view(&png(1, 1, |_, _| [255, 188, 0, 204])), "mimeType": "image/png"}]);
    gltf.json["textures"] = json!([{"source": 0}]);
    gltf.json["materials"] = json!([{"extensions": {"KHR_materials_pbrSpecularGlossiness": {
        "diffuseFactor": [0, 0, 0.5, 1], "specularFactor": [0.2, 0.2, 0.2], "glossinessFactor": 0.5,
        "specularGlossinessTexture": {"index": 0},
    }}}]);
    let scene = in_the_dark(&format!("{}, (model: \"a.glb\")", light_from(DVec3::Z)));
    let picture = Easel::new(&scene, &[("a.glb", &gltf.glb())]).picture();
    // Head on, GGX is a quarter over the fourth power of the roughness, which is 1 - 0.5 * 0.8.
    let highlight = dvec3(0.2, 0.1, 0.0) * 0.25 / 0.6_f64.powi(4);
    assert_light(light_at(&picture, 80, 60), highlight + DVec3::Z * 0.5 * 0.8, 0.035);
}
