//! Times one step of a drag, and an editor's save of one value, in a file of many written nodes. Nothing is drawn.

use std::path::Path;
use std::time::Instant;

use pinwheel::internals::edit::Edits;
use pinwheel::internals::format::{Origin, Step};
use pinwheel::internals::player::Player;
use pinwheel::{Options, STACK_BYTES, Sources};

const STEPS: usize = 61;

/// One group of nodes. Every hundredth has keys, and a script turns another node.
fn scene(count: usize) -> String {
    let node = |index: usize| {
        let (x, z) = (index % 100, index / 100);
        let keys = ", keys: {\"position.y\": [(at: 0, value: 0), (at: 100, value: 2)]}";
        let keys = if index % 100 == 50 { keys } else { "" };
        let material = format!("Phong(color: \"#{:06x}\")", index * 1237 % 0xff_ffff);
        format!(
            "(name: \"n{index}\", shape: Sphere(radius: 0.4), position: ({x}, 0, {z}), material: {material}{keys}),\n"
        )
    };
    let nodes: String = (0..count).map(node).collect();
    let top = "camera: (position: (50, 40, 150), look_at: (50, 0, 50)), exposure: 1, scripts: [\"turn.rhai\"]";
    format!("Scene({top}, nodes: [(name: \"all\", position: (0, 0, 0), children: [\n{nodes}])])\n")
}

/// The median milliseconds that the edit takes, and those that the player takes up to a frame.
fn time(scene_path: &Path, text: &str, value: &str, is_playing: bool, is_saved: bool) -> [f64; 2] {
    std::fs::write(scene_path, text).unwrap();
    let mut player = Player::open(Sources::default(), scene_path, &Options::default());
    player.seek(1.0);
    player.frame();
    let steps = value.split('/').map(|step| step.parse().map_or_else(|_| step.into(), Step::Index)).collect();
    let (origin, mut edits) = (Origin { source: player.scene().file.source.clone(), steps }, Edits::default());
    let mut times = [Vec::new(), Vec::new()];
    for step in 1..=STEPS {
        let started = Instant::now();
        edits.change(&origin, Some((1.0 + step as f64 / 8.0).to_string())).unwrap();
        let edited = edits.overlays().remove(0).1.unwrap().to_string();
        drop(edits.unsaved());
        times[0].push(started.elapsed());
        if is_saved {
            std::fs::write(scene_path, &edited).unwrap();
        }
        let started = Instant::now();
        if !is_saved {
            player.sources_mut().overlay(scene_path, edited);
        }
        assert!(player.reload(&[scene_path.to_owned()]));
        if is_playing {
            player.resume()
        } else {
            player.replay()
        }
        player.frame();
        times[1].push(started.elapsed());
        assert_eq!(player.problems(), []);
    }
    times.map(|mut times| times.select_nth_unstable(STEPS / 2).1.as_secs_f64() * 1000.0)
}

fn run() {
    let folder = tempfile::tempdir().unwrap();
    let scene_path = folder.path().join("scene.ron");
    std::fs::write(folder.path().join("turn.rhai"), "fn tick(t, dt) { scene[\"n0\"].rotation.y += dt; }").unwrap();
    println!("| Nodes | Change | Edit | Player, paused | Player, playing |\n|---|---|---|---|---|");
    for count in [100, 10_000] {
        let (text, middle) = (scene(count), format!("nodes/0/children/{}", count / 200 * 100 + 50));
        for (name, value) in [
            ("a handle", format!("{middle}/position/0")),
            ("the group's handle", "nodes/0/position/0".to_owned()),
            ("a key", format!("{middle}/keys/position.y/1/at")),
            ("a radius", format!("{middle}/shape/radius")),
            ("a setting", "exposure".to_owned()),
            ("an editor's save", format!("{middle}/position/0")),
        ] {
            let is_saved = name.ends_with("save");
            let [[edit, paused], [_, playing]] =
                [false, true].map(|is_playing| time(&scene_path, &text, &value, is_playing, is_saved));
            let edit = if is_saved { String::new() } else { format!("{edit:.2} ms") };
            println!("| {count} | {name} | {edit} | {paused:.2} ms | {playing:.2} ms |");
        }
    }
}

fn main() {
    std::thread::Builder::new().stack_size(STACK_BYTES).spawn(run).unwrap().join().unwrap();
}
