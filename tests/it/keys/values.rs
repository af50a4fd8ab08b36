//! What can be keyed, and how each kind of value moves.

use pinwheel::internals::format::ParamValue;
use pinwheel::internals::format::schema::Kind;
use pinwheel::internals::world::{Target, Transform};
use serde_json::json;

use super::{assert_close, keyed, line, scene};
use crate::assets::samples;
use crate::playing::{Studio, assert_near};

#[test]
fn fields_of_every_part_blend_or_step_by_their_kind() {
    let cases = [
        ("light: Spot()", "light.intensity", "0", "3", json!(1.5)),
        ("light: Point()", "light.range", "2", "4", json!(3.0)),
        ("camera: ()", "camera.focus", "2", "4", json!(3.0)),
        ("camera: ()", "camera.fov", "20", "40", json!(30.0)),
        ("shape: Box()", "shape.size", "(1, 1, 1)", "(3, 5, 7)", json!([2.0, 3.0, 4.0])),
        ("shape: Cone()", "shape.segments", "4", "9", json!(7)),
        ("shape: Label()", "shape.text", "\"red\"", "\"blue\"", json!("red")),
        ("shape: Label()", "shape.align", "Left", "Right", json!("Left")),
        ("material: Pbr()", "material.roughness", "0", "1", json!(0.5)),
        ("material: Pbr()", "material.emissive", "0", "4", json!(2.0)),
        ("", "material.two_sided", "true", "false", json!(true)),
        ("", "trail.width", "2", "4", json!(3.0)),
        (
            "shape: Line()",
            "shape.points",
            "[(0, 0, 0), (2, 0, 0)]",
            "[(0, 2, 0), (4, 0, 0)]",
            json!([[0.0, 1.0, 0.0], [3.0, 0.0, 0.0]]),
        ),
    ];
    for (fields, name, from, to, expected) in cases {
        assert_eq!(keyed(fields, &format!("{name:?}: {}", line(from, to))).at(1.0).field(name), expected, "{name}");
    }
}

#[test]
fn short_names_components_and_whole_parts() {
    let tracks =
        format!(r#""text": {}, "fov": {}, "shape.at.x": {}"#, line("\"a\"", "\"b\""), line("10", "30"), line("0", "1"));
    let mut studio = keyed("shape: Caption(), camera: ()", &tracks);
    assert_eq!(
        ["shape.text", "camera.fov", "shape.at"].map(|it| studio.at(1.0).field(it)),
        [json!("a"), json!(20.0), json!([0.5, 0.9])]
    );
    assert_eq!(studio.at(2.0).field("shape.text"), "b");

    let mut studio =
        keyed("", &format!(r#""shape": {}, "light": {}"#, line("Box()", "Sphere(radius: 3)"), line("Point()", "None")));
    assert_eq!(studio.at(1.0).field("light.intensity"), 0.7);
    assert_eq!([studio.at(2.0).field("shape.radius"), studio.field("light")], [json!(3.0), json!(null)]);
}

#[test]
fn every_name_that_is_offered_can_be_keyed_with_its_present_value() {
    let text = |scene_keys: &str, node_keys: &str| {
        format!(
            r#"Scene(sky: Gradient(), materials: {{"wet.paint": Pbr()}}, keys: {{{scene_keys}}},
            params: {{"n": Integer(), "v": Vector(), "c": Color(), "o": Choice(options: ["x"]), "t": Toggle()}},
            nodes: [(name: "a", shape: Label(), light: Spot(), camera: (), trail: (), keys: {{{node_keys}}})])"#
        )
    };
    let plain = Studio::new(&[("scene.ron", &text("", ""))]);
    let world = plain.player.world();
    for owner in [None, Some(plain.node("a"))] {
        let names = world.track_names(owner);
        assert!(names.len() > 70, "{names:?}");
        for (name, _) in names {
            let value = world.value_to_key(owner, &name).unwrap_or_else(|problem| panic!("{name}: {problem}")).to_ron();
            let track = format!("{name:?}: [(at: 0, value: {value})]");
            let text = if owner.is_some() { text("", &track) } else { text(&track, "") };
            let studio = Studio::new(&[("scene.ron", &text)]);
            let (world, owner) = (studio.player.world(), owner.map(|_| studio.node("a")));
            assert_eq!(world.value_to_key(owner, &name).unwrap().to_ron(), value, "{name}");
            assert_eq!(world.track_for(owner, &name).unwrap().track.name(), name);
        }
    }
}

#[test]
fn colours_blend_as_scripts_mix_them() {
    let nodes = format!(
        r#"nodes: [(name: "a", keys: {{"color": {0}}}), (name: "b", keys: {{"material.color": {0}}}), (name: "c")]"#,
        r##"[(at: 0, value: "red"), (at: 2, value: "#00f")]"##
    );
    let mut studio =
        Studio::scripted(&nodes, r##"fn tick(t, dt) { scene["c"].color = tween(t, 0, 2, "red", "#00f"); }"##);
    for time in [0.0, 0.3, 1.0, 2.0] {
        let studio = studio.at(time);
        assert_eq!([studio.color("a"), studio.color("b")], [studio.color("c"), studio.color("c")]);
    }
}

#[test]
fn alpha_alone_fades_a_colour_that_has_keys_of_its_own() {
    for (whole, alpha) in [("material.color", "color.a"), ("color", "color.a"), ("material.color", "material.color.a")]
    {
        let tracks = format!("{alpha:?}: {}, {whole:?}: {}", line("1", "0.2"), line("\"red\"", "\"blue\""));
        assert_eq!(keyed("shape: Box()", &tracks).at(2.0).color("a"), "#0000ff33", "{tracks}");
    }
}

#[test]
fn an_easing_that_overshoots_stays_within_what_the_field_allows() {
    let track =
        |from, to| format!("[(at: 0, value: {from}), (at: 1, value: {to}, ease: \"cubic-bezier(0.3, -9, 0.7, 9)\")]");
    let tracks = format!(
        r#""shape.radius": {}, "material.metallic": {}, "fov": {}, "color": {}, "position.x": {}"#,
        track("1", "2"),
        track("0", "1"),
        track("10", "170"),
        track("\"black\"", "\"white\""),
        track("0", "1"),
    );
    let mut studio = keyed("shape: Sphere(), material: Pbr(), camera: ()", &tracks);
    let state = |studio: &Studio| {
        ["shape.radius", "material.metallic", "camera.fov"].map(|it| studio.field(it).as_f64().unwrap())
    };
    let [radius, metallic, fov] = state(studio.at(0.2));
    assert!(radius > 0.0 && radius < 0.01 && metallic == 0.0 && fov == 0.001 && studio.position("a").x < -1.0);
    let [_, metallic, fov] = state(studio.at(0.8));
    assert!(metallic == 1.0 && fov > 179.0 && fov < 180.0);
    assert_eq!(studio.color("a"), "#ffffff");
}

#[test]
fn values_that_are_only_right_together_do_not_depend_on_the_tick_before() {
    let mut studio = keyed(
        "camera: (near: 1, far: 2)",
        &format!(r#""camera.near": {}, "camera.far": {}"#, line("1", "50"), line("2", "60")),
    );
    assert_eq!([studio.at(2.0).field("camera.near"), studio.field("camera.far")], [50.0, 60.0]);
}

#[test]
fn a_component_wins_over_its_whole_in_either_order() {
    let (whole, part) =
        (format!(r#""position": {}"#, line("(0, 0, 0)", "(2, 2, 2)")), format!(r#""position.y": {}"#, line("0", "8")));
    for tracks in [format!("{whole}, {part}"), format!("{part}, {whole}")] {
        assert_near(keyed("", &tracks).at(1.0).position("a"), [1.0, 4.0, 1.0]);
    }
    assert_near(keyed("position: (5, 5, 5)", &part).at(1.0).position("a"), [5.0, 4.0, 5.0]);
    assert_near(
        keyed("", &format!(r#""scale": {}"#, line("1", "(3, 5, 1)"))).at(1.0).own("a", Transform::Scale),
        [2.0, 3.0, 1.0],
    );
}

#[test]
fn the_scenes_settings_materials_and_uniforms() {
    let keys = format!(
        r#""exposure": {0}, "fog.end": {0}, "materials.glow.uniforms.gain": {0}, "materials.glow.uniforms.way.y": {0},
        "materials.glow.uniforms.tint": {1}, "background": {1}, "tone_mapping": {2}"#,
        line("1", "3"),
        line("\"red\"", "\"lime\""),
        line("Off", "Aces"),
    );
    let text = format!(
        r#"Scene(keys: {{{keys}}}, nodes: [(name: "a", shape: Box(), material: "glow")],
        materials: {{"glow": Shader(path: "a.wgsl", uniforms: {{"gain": 0, "way": (5, 5), "tint": "white"}})}})"#
    );
    let mut studio =
        Studio::new(&[("scene.ron", &text), ("a.wgsl", "fn shade(in: Fragment) -> vec4f { return material.tint; }")]);
    let setting = |studio: &Studio, path: &[&str]| studio.player.world().property(Target::Settings, path).unwrap();
    assert_eq!([setting(studio.at(1.0), &["exposure"]), setting(&studio, &["fog", "end"])], [2.0, 2.0]);
    assert_eq!(
        [studio.field("material.uniforms.gain"), studio.field("material.uniforms.way")],
        [json!(2.0), json!([5.0, 2.0])]
    );
    assert_eq!(setting(studio.at(2.0), &["tone_mapping"]), "Aces");
    assert_eq!(studio.player.world().settings().background.to_hex(), "#00ff00");
    assert_eq!(studio.field("material.uniforms.tint"), "rgb(0% 100% 0% / 100%)");
}

#[test]
fn a_material_is_keyed_by_name_or_copied_from_above() {
    let mut studio = scene(&format!(
        r#"materials: {{"one": Pbr(color: "red"), "two": Pbr(color: "blue")}}, nodes: [
            (name: "b", keys: {{"material": {}}}),
            (name: "c", material: "one", children: [(name: "a", shape: Box(), keys: {{"material.metallic": {}}})]),
        ]"#,
        line("\"one\"", "\"two\""),
        line("0", "1"),
    ));
    assert_eq!(
        [studio.at(1.0).color("b"), studio.color("a"), studio.at(2.0).color("b")],
        ["#ff0000", "#ff0000", "#0000ff"]
    );
    assert_eq!(studio.field("material.metallic"), 1.0);
    assert_eq!(studio.player.world().property(Target::Material(0), &["metallic"]).unwrap(), 0.0);
}

#[test]
fn scripts_read_keyed_parameters_unless_they_are_set_by_hand() {
    let fields = format!(
        r#"params: {{"k": Number(value: 1), "n": Integer(), "v": Vector(value: (7, 7, 7))}}, nodes: [(name: "a"), (name: "first")],
        keys: {{"params.k": {}, "params.n": {}, "params.v.z": {}}}"#,
        line("10", "20"),
        line("0", "3"),
        line("0", "4"),
    );
    let script = r#"scene["first"].position.x = params.k; fn tick(t, dt) { scene["a"].position = vec3(params.k, params.n, params.v.z); }"#;
    let mut studio = Studio::scripted(&fields, script);
    assert_near(studio.at(1.0).position("a"), [15.0, 2.0, 2.0]);
    assert_near(studio.position("first"), [10.0, 0.0, 0.0]);
    assert_eq!(studio.player.params()["k"], ParamValue::Number(15.0));
    // The value in the file is as much a choice as any other.
    studio.player.set_param("k", Some(ParamValue::Number(1.0))).unwrap();
    assert_near(studio.at(1.0).position("a"), [1.0, 2.0, 2.0]);
    studio.player.set_param("k", None).unwrap();
    studio.player.play_to(2.0);
    assert_near(studio.position("a"), [20.0, 3.0, 4.0]);
}

#[test]
fn native_code_and_set_see_keyed_parameters_rightly() {
    let text = format!(
        r#"Scene(params: {{"k": Number()}}, keys: {{"params.k": {}}}, nodes: [(name: "a")], scripts: ["a.rhai"])"#,
        line("0", "2")
    );
    let script = r#"fn tick(t, dt) { let sum = 0.0; for i in 0..20000 { sum += params.k; } scene["a"].position.x = sum / 20000; }"#;
    let project = crate::support::Project::new(&[("scene.ron", &text), ("a.rhai", script)]);
    for (options, expected) in [(&[][..], 1.5), (&["--set", "k=0"], 0.0)] {
        let state = project.run(&[&["inspect", "scene.ron", "--time", "1.5"], options].concat()).succeeded().json();
        assert_eq!([&state["params"]["k"], &state["nodes"][0]["position"][0]], [expected, expected]);
    }
}

#[test]
fn keys_on_a_models_part_win_over_its_clip_and_a_stopped_clip_rests() {
    let project = crate::support::Project::new(&[]);
    project.write("arm.glb", samples::Gltf::arm().glb());
    let model = format!("{:?}", project.path("arm.glb").to_str().unwrap().replace('\\', "/"));
    let mut plain = Studio::of_nodes(&format!(r#"(name: "a", model: {model})"#));
    let rest = Studio::of_nodes(&format!(r#"(name: "a", model: {model}, animation: (clip: ""))"#)).state();
    let moved = plain.at(0.5).state().into_iter().zip(&rest).find(|(now, rest)| now != *rest).unwrap().0.0;

    let keys = format!(r#"(keys: {{"rotation": {}}})"#, line("(0, 0, 0)", "(80, 0, 0)"));
    let inner = moved.strip_prefix("a/").unwrap();
    let mut studio = Studio::of_nodes(&format!(r#"(name: "a", model: {model}, overrides: {{{inner:?}: {keys}}})"#));
    assert_near(studio.at(0.5).own(&moved, Transform::Rotation), [20.0, 0.0, 0.0]);

    let mut studio =
        keyed(&format!("model: {model}"), r##""animation.clip": [(at: 0, value: "#0"), (at: 0.6, value: "")]"##);
    assert_eq!(studio.at(0.5).state(), plain.state());
    assert_eq!(studio.at(0.7).state(), rest);
}

#[test]
fn a_front_end_finds_tracks_and_the_values_to_key() {
    let mut studio = scene(
        r#"markers: {"end": 2}, keys: {"camera.fov": [(at: 0, value: 30)]},
        prefabs: {"p": (keys: {"position": (keys: [(at: 0, value: (0, 0, 0)), (at: "end", value: (0, 4, 0))], stagger: 0.5)})},
        nodes: [(name: "a", prefab: "p", repeat: Line(count: 3))]"#,
    );
    let (node, world) = (studio.node("a[2]"), studio.at(2.0).player.world());
    let played = world.track_for(Some(node), "position.y").unwrap();
    assert_eq!((played.track.name(), played.lag, played.track.times()), ("position", 1.0, &[0.0, 2.0][..]));
    assert!(played.track.keys_origin().written().unwrap().starts_with("[(at: 0, value: (0, 0, 0))"));
    assert_close(played.numbers_at(2.0)[1], 2.0, 0.0);
    assert_eq!(world.value_to_key(Some(node), "position").unwrap().to_ron(), "(0, 2, 0)");
    assert_eq!(world.value_to_key(Some(node), "scale").unwrap().kind, Kind::Scale);
    assert!(world.track_for(Some(node), "rotation").is_none());
    assert_eq!(
        [None, Some(world.camera())].map(|owner| world.tracks(owner)[0].track.name().to_owned()),
        ["camera.fov"; 2]
    );
}

#[test]
fn a_fade_from_transparent_does_not_darken() {
    let track = format!(r#""color": {}"#, line(r#""transparent""#, r#""white""#));
    assert_eq!(keyed("shape: Box()", &track).at(0.5).color("a"), "#ffffff40");
}
