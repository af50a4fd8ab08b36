//! glTF's instances, variants, animation pointers and hidden nodes.

use std::f32::consts::FRAC_1_SQRT_2;

use pinwheel::internals::format::{Light, Material, Pbr};
use pinwheel::internals::player::{Options, Player};
use pinwheel::internals::world::NodeId;
use serde_json::json;

use super::samples::Gltf;
use super::{assert_near, drawn_corners, play, sources_of, try_model, warnings};

pub fn instanced() -> Gltf {
    let mut gltf = Gltf::triangle();
    let attributes = json!({
        "TRANSLATION": gltf.floats("VEC3", &[0.0, 0.0, 0.0, 5.0, 0.0, 0.0]),
        "ROTATION": gltf.floats("VEC4", &[0.0, 0.0, 0.0, 1.0, 0.0, 0.0, FRAC_1_SQRT_2, FRAC_1_SQRT_2]),
        "SCALE": gltf.floats("VEC3", &[1.0, 1.0, 1.0, 2.0, 2.0, 2.0]),
    });
    gltf.json["nodes"][0]["translation"] = json!([0, 0, 3]);
    gltf.json["nodes"][0]["extensions"] = json!({"EXT_mesh_gpu_instancing": {"attributes": attributes}});
    gltf
}

/// `Gltf::furnished`, whose roughness is 0.75, with a variant of 0.125 and a clip that changes much in 2 seconds.
pub fn changing() -> Gltf {
    let mut gltf = Gltf::furnished();
    gltf.push("materials", json!({"pbrMetallicRoughness": {"roughnessFactor": 0.125}}));
    gltf.json["extensions"]["KHR_materials_variants"] = json!({"variants": [{"name": "Plain"}, {"name": "Polished"}]});
    gltf.primitive()["extensions"] =
        json!({"KHR_materials_variants": {"mappings": [{"material": 1, "variants": [1]}]}});
    let base = "/materials/0/pbrMetallicRoughness";
    let channels: [(String, &str, &[f32]); 9] = [
        (format!("{base}/metallicFactor"), "SCALAR", &[0.0, 1.0]),
        (format!("{base}/baseColorFactor"), "VEC4", &[0.0, 0.0, 0.0, 1.0, 1.0, 0.5, 0.0, 1.0]),
        (format!("{base}/baseColorTexture/extensions/KHR_texture_transform/offset"), "VEC2", &[0.0, 0.0, 2.0, 4.0]),
        ("/materials/0/occlusionTexture/strength".into(), "SCALAR", &[0.0, 0.5]),
        ("/materials/1/extensions/KHR_materials_clearcoat/clearcoatRoughnessFactor".into(), "SCALAR", &[0.0, 1.0]),
        ("/extensions/KHR_lights_punctual/lights/0/spot/outerConeAngle".into(), "SCALAR", &[0.5, 1.0]),
        ("/cameras/0/perspective/yfov".into(), "SCALAR", &[0.5, 1.5]),
        ("/nodes/0/translation".into(), "VEC3", &[0.0, 0.0, 0.0, 0.0, 4.0, 0.0]),
        ("/nodes/1/extensions/KHR_node_visibility/visible".into(), "SCALAR", &[1.0, -3.0]),
    ];
    let input = gltf.floats("SCALAR", &[0.0, 2.0]);
    let (mut samplers, mut targets) = (Vec::new(), Vec::new());
    for (index, (pointer, kind, values)) in channels.into_iter().enumerate() {
        samplers.push(json!({"input": input, "output": gltf.floats(kind, values)}));
        let target = json!({"path": "pointer", "extensions": {"KHR_animation_pointer": {"pointer": pointer}}});
        targets.push(json!({"sampler": index, "target": target}));
    }
    gltf.push("animations", json!({"samplers": samplers, "channels": targets}));
    gltf
}

fn placed(fields: &str, script: &str) -> Player {
    let scene = format!(r#"Scene(nodes: [(name: "m", model: "a.glb", script: "a.rhai", {fields})])"#);
    play(&[("a.ron", scene.as_bytes()), ("a.glb", &changing().glb()), ("a.rhai", script.as_bytes())])
}

fn part(player: &Player, name: &str) -> NodeId {
    let world = player.world();
    world.rigged().flat_map(|rigged| rigged.nodes).copied().find(|&node| world.path(node).ends_with(name)).unwrap()
}

/// As it is drawn.
fn sail_at(player: &mut Player, time: f64) -> Pbr {
    player.seek(time);
    let Material::Pbr(pbr) = &*player.frame().batches[0].material else { panic!("it is glTF's") };
    Pbr::clone(pbr)
}

#[test]
fn instances_are_placed_inside_their_node_and_drawn_together() {
    let mut player = play(&[("a.glb", &instanced().glb())]);
    let expected = [[0, 0, 3], [1, 0, 3], [0, 1, 3], [5, 0, 3], [5, 2, 3], [3, 0, 3]];
    let corners = drawn_corners(&mut player);
    assert_eq!((corners.len(), player.frame().batches.len()), (6, 1));
    corners.into_iter().zip(expected).for_each(|(own, right)| assert_near(own, right.map(|number| number as f32)));
}

#[test]
fn a_variant_is_chosen_in_the_scene_by_a_script_or_by_keys() {
    let roughness = |player: &mut Player, times: [f64; 3]| times.map(|time| sail_at(player, time).roughness.0);
    assert_eq!(roughness(&mut placed(r#"variant: "Polished""#, ""), [0.0, 1.0, 0.0]), [0.125; 3]);
    assert_eq!(roughness(&mut placed(r#"variant: "Plain""#, ""), [0.0, 1.0, 0.0]), [0.75; 3]);
    let script = r#"fn tick(t, dt) { node.variant = if t >= 1 && t < 2 { "Polished" } else { "" }; }"#;
    assert_eq!(roughness(&mut placed("", script), [1.0, 2.0, 0.5]), [0.125, 0.75, 0.75]);
    let keys = r#"keys: {"variant": [(at: 0, value: "Plain"), (at: 1, value: "Polished")]}"#;
    assert_eq!(roughness(&mut placed(keys, ""), [1.0, 0.5, 3.0]), [0.125, 0.75, 0.125]);
}

#[test]
fn an_unknown_variant_is_an_error_with_a_hint() {
    let scene = br#"Scene(nodes: [(model: "a.glb", variant: "polished")])"#;
    let sources = sources_of(&[("a.ron", scene), ("a.glb", &changing().glb())]);
    let problem = Player::open(sources, "a.ron".as_ref(), &Options::default()).problems()[0].to_string();
    assert!(problem.contains("no variant named `polished`") && problem.contains("Polished"), "{problem}");
}

#[test]
fn a_clip_changes_what_it_points_at() {
    let mut player = placed("", "");
    let sail = sail_at(&mut player, 1.0);
    assert_eq!((sail.metallic.0, sail.occlusion_strength.0, sail.roughness.0), (0.5, 0.25, 0.75));
    assert_eq!(sail.texture.unwrap().0.offset.vec2(), glam::vec2(1.0, 2.0));
    let (world, eye) = (player.world(), part(&player, "eye"));
    assert_near(world.color(part(&player, "sail")).linear().truncate(), [0.5, 0.25, 0.0]);
    assert_eq!(world.world_position(part(&player, "sail")).y, 2.0);
    assert!((world.content(eye).lens.as_ref().unwrap().fov.0 - 1_f64.to_degrees()).abs() < 1e-9);
    let Some(Light::Spot(spot)) = world.content(eye).light.as_deref() else { panic!("it is a spot") };
    assert!((spot.angle.0 - 1.5_f64.to_degrees()).abs() < 1e-9);
    assert!(!world.is_visible(eye));
    assert_eq!(sail_at(&mut player, 0.25).metallic.0, 0.125);
    assert!(player.world().is_visible(eye));
    assert_eq!(sail_at(&mut placed(r#"variant: "Polished""#, ""), 1.0).clearcoat_roughness.0, 0.5);
    assert_eq!(sail_at(&mut placed(r#"animation: (clip: "")"#, ""), 1.0).metallic.0, 0.25);
}

#[test]
fn a_pointer_at_something_unknown_is_named() {
    let mut gltf = changing();
    gltf.json["animations"][0]["channels"][0]["target"]["extensions"]["KHR_animation_pointer"]["pointer"] =
        "/materials/0/extensions/EXT_fur/length".into();
    assert!(warnings(&try_model(&[("a.glb", &gltf.glb())]).unwrap()).contains("change of `length` is left out"));
}

#[test]
fn a_hidden_node_is_not_drawn() {
    let mut gltf = instanced();
    gltf.json["nodes"][0]["extensions"]["KHR_node_visibility"] = json!({"visible": false});
    assert_eq!(drawn_corners(&mut play(&[("a.glb", &gltf.glb())])), []);
}
