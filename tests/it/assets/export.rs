//! `pinwheel export`, read back by the `gltf` crate's own checks and by the player.

use std::path::Path;

use gltf::Gltf;
use image::ImageFormat;
use pinwheel::internals::format::{Material, Pbr};
use pinwheel::internals::player::{Options, Player};
use pinwheel::internals::source::Sources;

use super::{assert_near, drawn_corners, samples};
use crate::support::{Finished, Project};

const MILL: &str = r#"Scene(
    duration: 2,
    materials: {"paint": Phong(color: "red")},
    nodes: [
        (name: "tower", shape: Box(size: (1, 6, 2)), scale: (1, 2, 1), material: "paint", children: [
            (name: "rotor", position: (0, 3, 1), rotation: (20, 0, 0), children: [
                (name: "blade", shape: Box(size: (0.2, 3, 0.1)), position: (0, 2, 0), repeat: Ring(count: 3, axis: Z)),
            ]),
        ]),
    ],
    scripts: ["a.rhai"],
)"#;
const SPIN: &str =
    r#"fn tick(t, dt) { scene["rotor"].rotation.z = 400 * t; if t > 1 { scene["tower"].position.x = t - 1; } }"#;

/// Everything that takes a path of its own through the exporter.
pub fn varied_scene() -> Project {
    let scene = r#"Scene(
        duration: 1,
        camera: (position: (0, 2, 9), orthographic: 6),
        fog: (end: 50),
        nodes: [
            (name: "sun", light: Directional(shadows: true)),
            (name: "spot", light: Spot(softness: 0, range: 9), position: (0, 5, 0)),
            (name: "eye", camera: (fov: 30)),
            (name: "arm", model: "arm.glb", animation: (blend_clip: "swell", blend: 0.5), position: (2, 0, 0)),
            (name: "furnished", model: "furnished.glb"),
            (name: "no uvs", model: "a.stl", material: Pbr(normal_texture: (file: "a.webp", uv_set: 1), emissive: 3)),
            (name: "glass", shape: Sphere(radius: 2), material: Unlit(color: (1, 1, 1, 0.5), texture: "a.hdr")),
            (name: "crystal", shape: Box(size: (1, 2, 3)), material: Pbr(transmission: 1, dispersion: 1, ior: 2)),
            (name: "brushed", model: "a.stl", material: Pbr(anisotropy: 1, iridescence: 1, iridescence_thickness: 50)),
            (name: "coated", shape: Sphere(), material: Pbr(clearcoat_normal_texture: "a.webp", specular_color: 2)),
            (name: "blinker", shape: Box(size: (1, 2, 3)), trail: ()),
            (name: "shaded", shape: Box(), material: Shader(path: "a.wgsl")),
            (name: "axes", shape: Axes()),
            (name: "\"quoted\" 風", shape: Caption(text: "a")),
        ],
        scripts: ["a.rhai"],
    )"#;
    let project = Project::new(&[
        ("scene.ron", scene),
        (
            "a.rhai",
            r#"fn tick(t, dt) { scene["blinker"].visible = t > 0.5; scene["glass"].color = rgb(t, 0, 0);
            scene["blinker"].color = if t > 0.75 { "red" } else { "blue" }; if t == 0.5 { scene["axes"].teleport(vec3(1)); } }"#,
        ),
        ("a.wgsl", "fn shade(in: Fragment) -> vec4f { return vec4f(1.0); }"),
    ]);
    project.write("arm.glb", samples::Gltf::arm().glb());
    project.write("furnished.glb", samples::Gltf::furnished().glb());
    project.write("a.stl", samples::binary_stl());
    project.write("a.webp", samples::picture(ImageFormat::WebP));
    project.write("a.hdr", samples::picture(ImageFormat::Hdr));
    project
}

fn mill() -> Project {
    Project::new(&[("scene.ron", MILL), ("a.rhai", SPIN)])
}

fn export(project: &Project, arguments: &[&str]) -> Finished {
    project.run(&[&["export", "scene.ron", "-o", "out/a.glb"], arguments].concat())
}

#[track_caller]
fn exported(project: &Project, arguments: &[&str]) -> Gltf {
    export(project, arguments).succeeded();
    Gltf::open(project.path("out/a.glb")).unwrap()
}

fn open(path: &Path) -> Player {
    Player::open(Sources::default(), path, &Options::default())
}

/// Triangles scaled to nothing are not seen.
fn seen_corners(player: &mut Player, time: f64) -> Vec<glam::Vec3> {
    player.seek(time);
    drawn_corners(player).chunks(3).filter(|corners| corners[0] != corners[1]).flatten().copied().collect()
}

#[track_caller]
fn assert_plays_alike(project: &Project, output: &str, times: &[f64]) {
    project.run(&["export", "scene.ron", "-o", output]).succeeded();
    let (mut scene, mut copy) = (open(&project.path("scene.ron")), open(&project.path(output)));
    assert_eq!(copy.problems(), []);
    for &time in times {
        let (expected, actual) = (seen_corners(&mut scene, time), seen_corners(&mut copy, time));
        assert_eq!(actual.len(), expected.len(), "at {time}");
        for corner in expected {
            let nearest = actual.iter().min_by(|a, b| a.distance(corner).total_cmp(&b.distance(corner)));
            assert_near(*nearest.unwrap(), corner);
        }
    }
}

#[test]
fn scripted_motion_plays_back_on_and_between_ticks() {
    for output in ["a.glb", "a.GLTF"] {
        assert_plays_alike(&mill(), output, &[0.0, 0.45, 0.9083, 1.0, 1.5, 1.975]);
    }
}

#[test]
fn keys_play_back_to_the_last_one_and_what_is_lost_is_named() {
    let project = Project::with_scene(
        r#"Scene(nodes: [
            (name: "a", shape: Box(), look_at: (0, 0, 9), repeat: Line(count: 2), keys: {
                "position": (keys: [(at: 0, value: (0, 0, 0)), (at: 1, value: (1, 2, 0)), (at: 7, value: (5, 0, 0))], stagger: 0.5),
                "scale": [(at: 0, value: 1), (at: 2, value: 3, ease: "step")],
                "visible": [(at: 0, value: true), (at: 3, value: false), (at: 4, value: true)],
                "material.color": [(at: 0, value: "red"), (at: 1, value: "blue")],
            }),
        ])"#,
    );
    assert_plays_alike(&project, "a.glb", &[0.0, 0.75, 1.95, 2.0, 3.5, 6.0, 7.25]);
    let warnings = export(&project, &[]).succeeded().stderr;
    assert!(warnings.contains("7.5 seconds") && warnings.contains("changes of `material.color`: `a[0]`"), "{warnings}");
}

#[test]
fn a_step_between_two_baked_frames_stays_a_jump() {
    let keys = r#"{"position.x": [(at: 0, value: 0), (at: 0.55, value: 8, ease: "step")]}"#;
    let project = Project::with_scene(&format!("Scene(nodes: [(shape: Box(), keys: {keys})])"));
    export(&project, &["--fps", "4"]).succeeded();
    let mut copy = open(&project.path("out/a.glb"));
    let [before, after] = [0.7, 0.75].map(|time| seen_corners(&mut copy, time)[0].x);
    assert!(before.abs() == 0.5 && (after - before - 8.0).abs() < 1e-5, "{before} and {after}");
}

#[test]
fn skins_and_morph_targets_play_back() {
    let project = Project::with_scene(
        r#"Scene(nodes: [(model: "a.glb", scale: 2, repeat: Ring(count: 2), animation: (blend_clip: "swell", blend: 0.5))])"#,
    );
    project.write("a.glb", samples::Gltf::arm().glb());
    assert_plays_alike(&project, "b.glb", &[0.0, 0.5, 1.25]);
}

#[test]
fn nodes_that_are_hidden_added_moved_and_removed() {
    let scene = r#"Scene(
        duration: 2,
        prefabs: {"crate": (shape: Box(size: (1, 2, 3)), position: (0, 0, 5))},
        nodes: [
            (name: "cart", position: (4, 0, 0), children: [(name: "load", shape: Box())]),
            (name: "unseen", shape: Box(), visible: false),
        ],
        scripts: ["a.rhai"],
    )"#;
    let script = r#"fn tick(t, dt) {
        scene["cart"].visible = t < 0.25 || t >= 0.5;
        scene["cart"].position.y = t;
        if t == 0.75 { scene.add("crate"); }
        if t == 1.0 { scene["crate"].reparent(scene["cart"]); }
        if t == 1.5 { scene["load"].remove(); }
    }"#;
    assert_plays_alike(
        &Project::new(&[("scene.ron", scene), ("a.rhai", script)]),
        "a.glb",
        &[0.0, 0.3, 0.5, 0.8, 1.2, 1.8],
    );
}

#[test]
fn jumps_and_changes_among_a_few_shapes_play_back() {
    let scene = r#"Scene(duration: 2, nodes: [(name: "a", shape: Box()), (name: "b"), (name: "c", shape: Text(text: "I"))], scripts: ["a.rhai"])"#;
    let script = r#"fn tick(t, dt) {
        scene["a"].shape.size.x = if t >= 0.5 && t < 1.5 { 3 } else { 1 };
        scene["b"].shape = if t < 1 { () } else { #{ Plane: #{} } };
        scene["c"].text = if t < 1 { "I" } else { "L" };
        if t == 1.0 { scene["a"].teleport(vec3(9, 0, 0)); }
    }"#;
    let project = Project::new(&[("scene.ron", scene), ("a.rhai", script)]);
    assert_plays_alike(&project, "a.glb", &[0.0, 0.6, 1.0, 1.7]);
    assert_eq!(export(&project, &[]).succeeded().stderr, "wrote out/a.glb\n");
    let gltf = exported(&project, &[]);
    let clip = gltf.animations().next().unwrap();
    let jump = clip.channels().find(|channel| channel.target().node().name() == Some("a")).unwrap();
    let times: Vec<_> = jump.reader(|_| gltf.blob.as_deref()).read_inputs().unwrap().collect();
    assert_eq!(times, [0.0, 1f32.next_down(), 1.0, 2.0]);
}

#[test]
fn copies_share_a_mesh_and_only_what_moves_has_keys() {
    let gltf = exported(&mill(), &["--fps", "10", "--duration", "1.55"]);
    let meshes: Vec<_> = gltf.nodes().filter_map(|node| Some((node.name()?, node.mesh()?.index()))).collect();
    assert_eq!(meshes, [("tower", 0), ("blade[0]", 1), ("blade[1]", 1), ("blade[2]", 1)]);
    assert_eq!(Vec::from_iter(gltf.materials().map(|material| material.name())), [Some("paint")]);

    let clip = gltf.animations().next().unwrap();
    let describe = |channel: gltf::animation::Channel| {
        let times = channel.sampler().input();
        (channel.target().node().index(), times.count(), times.max().unwrap()[0].as_f64().unwrap() as f32)
    };
    assert_eq!(Vec::from_iter(clip.channels().map(describe)), [(0, 8, 1.55), (1, 17, 1.55)]);
}

#[test]
fn a_still_or_empty_scene_has_no_clip_and_no_warning() {
    for scene in ["Scene()", "Scene(nodes: [(shape: Sphere())])"] {
        let project = Project::with_scene(scene);
        assert_eq!(export(&project, &[]).succeeded().stderr, "wrote out/a.glb\n");
        let gltf = exported(&project, &[]);
        assert_eq!((gltf.animations().len(), gltf.cameras().len()), (0, 1));
    }
}

#[test]
fn materials_lights_and_cameras_come_back() {
    let project = Project::with_scene(r#"Scene(nodes: [(model: "a.glb")])"#);
    project.write("a.glb", samples::Gltf::furnished().glb());
    export(&project, &[]).succeeded();
    let [(mut before, old), (mut after, new)] = ["scene.ron", "out/a.glb"].map(|name| {
        let mut player = open(&project.path(name));
        let frame = player.frame();
        let lens = player.world().content(player.world().find_camera("eye").unwrap()).lens.clone().unwrap();
        let image = frame.library.images.values().next().unwrap().id;
        (Material::clone(&frame.batches[0].material), serde_json::json!((image, &frame.lights[0].light, lens)))
    });
    [&mut before, &mut after]
        .into_iter()
        .flat_map(Material::textures_mut)
        .for_each(|(_, texture)| texture.0.file.clear());
    assert_close(&serde_json::json!([old, before]), &serde_json::json!([new, after]));
}

#[test]
fn every_field_of_pbr_and_a_lamps_falloff_come_back() {
    let maps = Pbr::MAPS
        .iter()
        .zip(1..)
        .map(|((field, _), index)| format!("{field}: (file: \"a.png\", tiling: ({index}, 1)),"));
    let project = Project::with_scene(&format!(
        r#"Scene(nodes: [(light: Point(falloff: InverseSquare, intensity: 7), position: (0, 9, 0)),
        (shape: Box(size: (2, 3, 4)), material: Pbr({} alpha: Opaque, two_sided: false, emissive: "red", transmission: 0.9,
         ior: 1.7, thickness: 0.3, attenuation_color: "teal", attenuation_distance: 2, dispersion: 0.4, clearcoat: 0.6,
         clearcoat_roughness: 0.1, clearcoat_normal_strength: 2, sheen_color: "peru", sheen_roughness: 0.2, specular: 0.8,
         specular_color: "gold", anisotropy: 0.7, anisotropy_rotation: 40, iridescence: 0.35, iridescence_ior: 1.6,
         iridescence_thickness: 500, iridescence_thickness_min: 200))])"#,
        String::from_iter(maps)
    ));
    project.write("a.png", samples::picture(ImageFormat::Png));
    assert_eq!(export(&project, &[]).succeeded().stderr, "wrote out/a.glb\n");
    let [before, after] = ["scene.ron", "out/a.glb"].map(|name| {
        let frame = open(&project.path(name)).frame();
        let mut material = Material::clone(&frame.batches[0].material);
        material.textures_mut().into_iter().for_each(|(_, texture)| texture.0.file.clear());
        serde_json::json!((material, &frame.lights[0].light))
    });
    assert_close(&before, &after);
    // A white surface shows as white under pi lux.
    assert!(
        (exported(&project, &[]).lights().unwrap().next().unwrap().intensity() - 7.0 * std::f32::consts::PI).abs()
            < 1e-3
    );
}

#[track_caller]
fn assert_close(one: &serde_json::Value, other: &serde_json::Value) {
    use serde_json::Value::{Array, Object};
    match (one, other) {
        (Array(one), Array(other)) => one.iter().zip(other).for_each(|(one, other)| assert_close(one, other)),
        (Object(one), other) => one.iter().for_each(|(name, one)| assert_close(one, &other[name])),
        _ if one.is_f64() => assert!((one.as_f64().unwrap() - other.as_f64().unwrap()).abs() < 1e-4, "{one} {other}"),
        _ => assert_eq!(one, other),
    }
}

#[test]
fn a_lamp_is_as_bright_in_gltf_at_what_it_shines_on() {
    let project = Project::with_scene(
        "Scene(nodes: [(light: Point(intensity: 1), position: (0, 5, 0)), (shape: Disk(radius: 500)), (shape: Box())])",
    );
    // A white surface shows as white under pi lux.
    let lux = exported(&project, &[]).lights().unwrap().next().unwrap().intensity() / (5.0 * 5.0);
    assert!((lux - std::f32::consts::PI).abs() < 1e-3, "{lux}");
}

#[test]
fn what_gltf_cannot_hold_is_listed() {
    let project = varied_scene();
    let stderr = export(&project, &[]).succeeded().stderr;
    for loss in [
        "`a.wgsl`",
        "`fog`",
        "shadows",
        "`trail`: `blinker`",
        "captions",
        "width of lines: `axes`",
        "changes of `color`: `glass`",
    ] {
        assert!(stderr.contains(loss), "no {loss} in {stderr}");
    }
    let gltf = exported(&project, &[]);
    assert!(matches!(gltf.cameras().next().unwrap().projection(), gltf::camera::Projection::Orthographic(_)));
    assert!(gltf.nodes().any(|node| node.name() == Some("\"quoted\" 風")));
}

#[test]
fn wrong_requests_are_refused() {
    let project = mill();
    project.run(&["export", "scene.ron", "-o", "a.png"]).failed(2, "`pinwheel render`");
    export(&project, &["--duration", "100000"]).failed(1, "more than 1000000 frames");
    project.write("a.glb", samples::Gltf::triangle().glb());
    project.run(&["export", "a.glb", "-o", "./a.glb"]).failed(1, "the scene's own files");
    assert_eq!(project.list("."), ["a.glb", "a.rhai", "scene.ron"]);
}

#[cfg(unix)]
#[test]
fn a_script_error_a_full_disk_or_ctrl_c_leaves_the_earlier_file() {
    let project = mill();
    project.write("out/a.glb", "earlier");
    let assert_untouched = || assert_eq!((project.list("out").len(), &*project.read("out/a.glb")), (1, "earlier"));

    let mut limited = std::process::Command::new("sh");
    limited.args(["-c", r#"ulimit -f 1; exec "$0" export scene.ron -o out/a.glb"#, crate::support::BINARY]);
    crate::support::run(limited.current_dir(project.root())).failed(1, "cannot write");
    assert_untouched();

    project.write("a.rhai", "fn tick(t, dt) {\n if t > 1.5 { throw \"enough\"; } }");
    export(&project, &[]).failed(1, "a.rhai:2");
    assert_untouched();

    project.write("a.rhai", r#"fn tick(t, dt) { if t == 1.0 { print("under way"); } }"#);
    let running = project.start(&["export", "scene.ron", "-o", "out/a.glb", "--duration=900000", "--fps=1"]);
    running.wait_for_stderr("under way");
    running.signal("INT");
    assert_ne!(running.finish().status, Some(0));
    assert_untouched();
}
