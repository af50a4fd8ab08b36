//! Other programs as judges: Khronos's validator, and three.js. `npm ci` in `tests/web` installs them.

use std::path::Path;
use std::process::Command;

use glam::Vec3;
use pinwheel::internals::geometry::Bounds;
use pinwheel::internals::player::{Options, Player};
use pinwheel::internals::source::Sources;
use serde_json::{Value, json};

use super::drawn_corners;
use super::export::varied_scene;
use crate::support::{Finished, Project, repository, run, shared, shipped_scenes};

#[track_caller]
fn node(script: &str, arguments: &[&str]) -> Finished {
    run(Command::new("node").arg(repository("tests/web").join(script)).args(arguments)).succeeded()
}

fn text(path: &Path) -> &str {
    path.to_str().unwrap()
}

fn numbers(list: &Value) -> Vec<f32> {
    serde_json::from_value(list.clone()).unwrap()
}

#[test]
#[ignore = "needs npm packages"]
fn every_shipped_scenes_export_passes_the_validator() {
    let project = varied_scene();
    project.write("empty.ron", "Scene()");
    let scenes = shipped_scenes().into_iter().chain([project.path("empty.ron")]).map(|scene| (scene, "a.glb"));
    for (scene, output) in scenes.chain(["a.glb", "a.gltf"].map(|output| (project.path("scene.ron"), output))) {
        project.run(&["export", text(&scene), "-o", output, "--duration=1", "--fps=4"]).succeeded();
        assert_eq!(node("validate.js", &[text(&project.path(output))]).json(), json!([]), "{}", scene.display());
    }
}

#[test]
#[ignore = "needs npm packages"]
fn the_windmill_plays_in_three_js_with_the_poses_of_inspect() {
    let (project, windmill) = (Project::new(&[]), repository("scenes/windmill.ron"));
    project.run(&["export", text(&windmill), "-o", "a.glb", "--duration=3", "--set=yaw=40"]).succeeded();
    for time in ["0", "0.5", "1.2345", "2.99"] {
        let theirs = node("poses.js", &[text(&project.path("a.glb")), time]).json();
        let ours = project.run(&["inspect", text(&windmill), "--time", time, "--set=yaw=40"]).succeeded().json();
        for node in ours["nodes"].as_array().unwrap() {
            let (expected, actual) =
                (numbers(&node["matrix"]), numbers(&theirs["matrices"][node["path"].as_str().unwrap()]));
            assert!(expected.iter().zip(&actual).all(|(a, b)| (a - b).abs() < 1e-3), "{node} at {time}: {actual:?}");
        }
    }
}

#[test]
#[ignore = "needs npm packages and the shared models"]
fn skins_and_morph_targets_bend_as_in_three_js() {
    let project = Project::new(&[]);
    let models = ["Fox", "RiggedSimple", "AnimatedMorphCube", "InterpolationTest"];
    let models = models.map(|name| shared(format!("models/gltf/{name}/glTF-Binary/{name}.glb")));
    for model in models.into_iter().chain([repository("scenes/features/models-fish.glb")]) {
        let mut player = Player::open(Sources::default(), &model, &Options::default());
        player.seek(1.2);
        let ours = Bounds::around(drawn_corners(&mut player));
        project.run(&["export", text(&model), "-o", "a.glb"]).succeeded();
        for file in [model, project.path("a.glb")] {
            let theirs = node("poses.js", &[text(&file), "1.2"]).json();
            let [min, max] = ["min", "max"].map(|corner| Vec3::from_slice(&numbers(&theirs[corner])));
            let error = min.distance(ours.min).max(max.distance(ours.max)) / min.distance(max);
            assert!(error < 1e-4, "{}: {ours:?} is not from {min} to {max}", file.display());
        }
    }
}

#[test]
#[ignore = "needs npm packages, Chromium and the shared models"]
fn the_pbr_spheres_agree_with_three_js() {
    let model = shared("models/gltf/MetalRoughSpheresNoTextures/glTF-Binary/MetalRoughSpheresNoTextures.glb");
    let panorama = shared("models/hdr/venice_sunset_1k.hdr");
    let project = Project::with_scene(&format!(
        "Scene(camera: (position: (0.003, 0.003, 0.019), look_at: (0.003, 0.003, 0), fov: 25), tone_mapping: Neutral,
         sky: Panorama(file: {panorama:?}), nodes: [(model: {model:?})])"
    ));
    let view = json!({"side": 512, "fov": 25, "position": [0.003, 0.003, 0.019], "look_at": [0.003, 0.003, 0]});
    node("draw.js", &[text(&model), text(&panorama), &view.to_string(), text(&project.path("three.png"))]);
    let (ours, theirs) = (project.render(&["--size=512x512", "--samples=1"]), project.picture("three.png"));

    let covered = ours.pixels().zip(theirs.pixels()).filter(|(_, theirs)| theirs[3] == u8::MAX);
    let mut differences: Vec<_> =
        covered.flat_map(|(a, b)| [0, 1, 2].map(|channel| a[channel].abs_diff(b[channel]))).collect();
    differences.sort_unstable();
    let mean = differences.iter().map(|&levels| f64::from(levels)).sum::<f64>() / differences.len() as f64;
    let nearly_all = differences[differences.len() * 95 / 100];
    println!("{} pixels differ by {mean:.2} levels on average, and 95% by at most {nearly_all}", differences.len() / 3);
    assert!(differences.len() > 100_000 && mean < 4.0 && nearly_all < 12);
}

/// By how many levels our picture of a shared model differs from three.js's, on average over the pixels that it covers.
fn levels_from_three_js(name: &str) -> f64 {
    let (form, ending) = if name == "AnisotropyBarnLamp" { ("KTX2-Basisu", "gltf") } else { ("Binary", "glb") };
    let model = shared(format!("models/gltf/{name}/glTF-{form}/{name}.{ending}"));
    let panorama = shared("models/hdr/venice_sunset_1k.hdr");
    let bounds = Bounds::around(drawn_corners(&mut Player::open(Sources::default(), &model, &Options::default())));
    let (look_at, away) = (bounds.center(), Vec3::new(0.66, 0.66, 3.17) * bounds.half_size().length());
    let [position, look_at] = [look_at + away, look_at].map(<(f32, f32, f32)>::from);
    let project = Project::with_scene(&format!(
        "Scene(camera: (position: {position:?}, look_at: {look_at:?}, fov: 30), tone_mapping: Neutral,
         sky: Panorama(file: {panorama:?}), nodes: [(model: {model:?})])"
    ));
    let view =
        json!({"side": 320, "fov": 30, "position": position, "look_at": look_at, "shows_sky": true, "samples": 4});
    node("draw.js", &[text(&model), text(&panorama), &view.to_string(), text(&project.path("three.png"))]);
    let [ours, cover] = [&[][..], &["--transparent"]].map(|more| project.render(&[&["--size=320x320"], more].concat()));
    let theirs = project.picture("three.png");
    let covered = ours.pixels().zip(theirs.pixels()).zip(cover.pixels()).filter(|(_, cover)| cover[3] > 0);
    let differences =
        Vec::from_iter(covered.flat_map(|((a, b), _)| [0, 1, 2].map(|channel| a[channel].abs_diff(b[channel]))));
    assert!(differences.len() > 20_000);
    let mean = differences.iter().map(|&levels| f64::from(levels)).sum::<f64>() / differences.len() as f64;
    println!("{name} differs by {mean:.1} levels");
    mean
}

#[test]
#[ignore = "needs npm packages, Chromium and the shared models"]
fn opaque_materials_agree_with_three_js() {
    let layered = ["ClearCoatTest", "GlamVelvetSofa", "AnisotropyStrengthTest", "SpecularTest", "IridescenceSuzanne"];
    for name in layered.into_iter().chain(["SimpleInstancing"]) {
        assert!(levels_from_three_js(name) < 8.0, "{name}");
    }
}

#[test]
#[ignore = "needs npm packages, Chromium and the shared models"]
fn glass_agrees_with_three_js() {
    for name in ["AttenuationTest", "TransmissionTest", "TransmissionRoughnessTest", "AnisotropyBarnLamp"] {
        assert!(levels_from_three_js(name) < 16.0, "{name}");
    }
}
