//! Completion and hover inside `keys`.

use super::client::Editor;

fn labels(marked: &str) -> Vec<String> {
    let menu = Editor::start(&[]).ask("completion", "scene.ron", marked);
    menu.as_array().into_iter().flatten().map(|item| item["label"].as_str().unwrap().to_owned()).collect()
}

#[track_caller]
fn assert_offers(marked: &str, wanted: &[&str], unwanted: &[&str]) {
    let labels = labels(marked);
    let is_offered = |label: &&str| labels.iter().any(|known| known == label);
    assert!(wanted.iter().all(is_offered) && !unwanted.iter().any(is_offered), "{marked}: {labels:?}");
}

#[test]
fn track_names_are_those_of_the_node_as_it_is_made() {
    let own = ["position", "rotation.y", "look_at", "color.a", "shape.radius", "material.roughness"];
    let others = ["light.intensity", "material.shininess", "text", "exposure"];
    for marked in [
        r#"Scene(nodes: [(), (material: Pbr(), children: [(shape: Sphere(), keys: {"|"})])])"#,
        r#"Scene(nodes: [(shape: Sphere(), material: Pbr(), keys: {"ma|"#,
        r#"Scene(prefabs: {"p": (shape: Sphere(), material: "m", keys: {|})}, materials: {"m": Pbr()})"#,
        r#"Scene(prefabs: {"p": (children: [(name: "b", shape: Sphere(), material: Pbr())])},
            nodes: [(prefab: "p", overrides: {"b": (keys: {"|": []})})])"#,
    ] {
        assert_offers(marked, &own, &others);
    }
    assert_offers(r#"Scene(nodes: [(keys: {"scale": [], "|"})])"#, &["scale.x"], &["scale"]);
    let scene = r#"Scene(params: {"speed": Number()}, materials: {"m": Unlit()}, keys: {"|"})"#;
    assert_offers(
        scene,
        &["camera.position", "camera.fov", "params.speed", "materials.m.color", "fog.end"],
        &["position"],
    );
}

#[test]
fn a_key_offers_its_fields_markers_eases_and_values() {
    let within = |track: &str| {
        format!(
            r#"Scene(markers: {{"landing": 3}}, materials: {{"oak": Pbr()}},
            nodes: [(position: (1, 2, 3), shape: Label(), keys: {{{track}}})])"#
        )
    };
    assert_eq!(labels(&within(r#""position": [(at: 0, |)]"#)), ["value", "ease"]);
    assert_eq!(labels(&within(r#""position": (keys: [], |)"#)), ["looped", "stagger"]);
    assert_eq!(labels(&within(r#""position": [(at: "|")]"#)), ["landing"]);
    assert_eq!(labels(&within(r#""position": (keys: [(at: 0, value: |)])"#)), ["(1, 2, 3)"]);
    assert_eq!(labels(&within(r#""visible": [(at: 0, value: |)]"#)), ["true", "false"]);
    assert_eq!(labels(&within(r#""shape.align": [(at: 0, value: L|)]"#)), ["Left", "Center", "Right"]);
    assert_eq!(labels(&within(r#""material": [(at: 0, value: "|")]"#)), ["oak"]);
    assert_offers(&within(r#""color": [(at: 0, value: "|")]"#), &["tomato"], &[]);
    assert_offers(&within(r#""position": [(at: 0, ease: "|")]"#), &["linear", "step", "back_out"], &[]);
}

#[test]
fn hover_says_what_a_track_is_and_when_a_marker_is() {
    let hover = |track: &str| {
        let marked = format!(r#"Scene(markers: {{"end": 3.5}}, nodes: [(material: Pbr(), keys: {{{track}}})])"#);
        Editor::start(&[]).ask("hover", "scene.ron", &marked)["contents"]["value"].as_str().unwrap().to_owned()
    };
    for track in [r#""material.rough|ness": []"#, r#""material.roughness": [(at: 0, value: 0.|5)]"#] {
        assert_eq!(hover(track), "**material.roughness**: a number from 0 to 1\n\n0 is a mirror, 1 is chalk.");
    }
    assert!(hover(r#""scale": [(at: "e|nd", value: 1)]"#).contains("3.5"));
}
