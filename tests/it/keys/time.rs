//! Seeking, moments between ticks, and saves.

use pinwheel::internals::world::Transform;

use super::{assert_close, keyed, line, scene};
use crate::playing::{Studio, assert_near};
use crate::support::Project;

const WANDER: &str = r#""position": (keys: [
    (at: 0, value: (0, 0, 0)), (at: 0.7, value: (1, 2, 0)), (at: 1.3, value: (4, 0, 1), ease: "step"), (at: 3, value: (0, 0, 0)),
], looped: true)"#;

fn trail(studio: &mut Studio) -> Vec<glam::Vec3> {
    studio.player.frame().batches.last().map(|it| it.geometry.mesh(0).positions.clone()).unwrap_or_default()
}

#[test]
fn a_seek_runs_only_the_ticks_that_show() {
    let fields = format!(r#"params: {{"k": Number()}}, keys: {{"params.k": {}}}"#, line("0", "1"));
    for (node, most) in [("", 2), ("trail: (seconds: 0.5)", 32)] {
        let (mut studio, mut ticks) =
            (scene(&format!(r#"{fields}, nodes: [(name: "a", keys: {{{WANDER}}}, {node})]"#)), 0);
        let count = || {
            ticks += 1;
            true
        };
        assert!(studio.player.seek_while(900_000.7, count) && ticks <= most, "{ticks} ticks");
        assert!(studio.position("a").abs_diff_eq(glam::dvec3(1.0, 2.0, 0.0), 1e-6));
    }
}

#[test]
fn a_trail_is_the_same_after_any_seeks_as_after_playing() {
    let open = || keyed("trail: (seconds: 1.5)", WANDER);
    let (mut played, mut sought) = (open(), open());
    sought.player.keep_checkpoints(1 << 20);
    let mut expected = Vec::new();
    for tick in 1..=660 {
        played.player.play_to(f64::from(tick) / 60.0);
        expected.push(trail(&mut played));
    }
    // A seek that is cut short leaves a trail that is not yet whole.
    assert!(!sought.player.seek_while(9.5, || false));
    for tick in [490, 660, 605, 601, 200, 545] {
        sought.player.seek(f64::from(tick) / 60.0);
        assert_eq!(trail(&mut sought), expected[tick as usize - 1], "at tick {tick}");
    }
    assert!(expected[78].len() < expected[75].len() / 8, "a step starts the trail anew");
}

#[test]
fn values_between_ticks_are_exact() {
    let tracks = format!(
        r#""rotation.y": {}, "light.intensity": {}, "position.x": [(at: 0, value: 0), (at: 1.01, value: 9, ease: "step")]"#,
        line("0", "72000"),
        line("0", "2"),
    );
    let mut studio = keyed("light: Point()", &tracks);
    for (time, x) in [(1.005, 0.0), (1.012, 9.0)] {
        assert_close(studio.at(time).own("a", Transform::Rotation).y, 36000.0 * time, 1e-6);
        assert_close(studio.field("light.intensity").as_f64().unwrap(), time, 1e-12);
        assert_eq!(studio.position("a").x, x);
    }
}

#[test]
fn a_step_stays_a_jump_where_a_script_adds_to_it() {
    let nodes = r#"nodes: [(name: "a", keys: {"position.x": [(at: 0, value: 0), (at: 1, value: 9, ease: "step")]})]"#;
    let mut studio = Studio::scripted(nodes, r#"fn tick(t, dt) { scene["a"].position.x += 1; }"#);
    assert_eq!([0.995, 1.0].map(|time| studio.at(time).position("a").x), [1.0, 10.0]);
}

#[test]
fn tracks_that_hold_write_nothing() {
    let tracks = format!(
        r#""position": {}, "color": {1}, "material.color": {1}, "text": {1}, "visible": {2}"#,
        line("(0, 0, 0)", "(1, 1, 1)"),
        line("\"red\"", "\"blue\""),
        line("false", "true"),
    );
    let mut studio = keyed("shape: Label(), look_at: (0, 0, 5)", &tracks);
    let earlier = studio.at(3.0).player.world().clone();
    assert!(studio.at(4.0).player.world().looks_like(&earlier));
    assert!(!studio.at(1.0).player.world().looks_like(&earlier));
}

/// All that the tracks of the next test write.
fn shown(studio: &Studio) -> String {
    let world = studio.player.world();
    let node = |node| {
        format!(
            "{:?}",
            (world.pose(node), world.color(node), world.is_visible(node), world.material(node), world.light(node))
        )
    };
    format!(
        "{:#?}",
        (Vec::from_iter(world.nodes().chain([world.camera()]).map(node)), world.settings(), studio.player.params())
    )
}

#[test]
fn a_save_that_adds_changes_or_removes_keys_shows_what_a_fresh_start_would() {
    let text = |end: Option<&str>, script: &str| {
        let tracks = |tracks: &[(&str, &str)]| {
            let track = |(name, to): &(&str, &str)| {
                let from = if to.starts_with('"') {
                    "\"white\""
                } else if *to == "false" {
                    "true"
                } else {
                    "0"
                };
                end.map(|end| format!("{name:?}: [(at: 0, value: {from}), (at: {end}, value: {to})],"))
            };
            format!("keys: {{{}}}", String::from_iter(tracks.iter().filter_map(track)))
        };
        let node = tracks(&[
            ("position.x", "4"),
            ("visible", "false"),
            ("color", "\"red\""),
            ("material.metallic", "1"),
            ("light.intensity", "3"),
        ]);
        let scene = tracks(&[
            ("camera.position.x", "5"),
            ("fog.start", "9"),
            ("materials.m.color", "\"blue\""),
            ("params.k", "2"),
        ]);
        format!(
            r#"Scene({scene}, {script} camera: (position: (0, 0, 9)), params: {{"k": Number()}}, materials: {{"m": Pbr(), "n": Pbr()}},
            prefabs: {{"p": (material: "n", light: Point(), look_at: (0, 0, -5), {node})}}, nodes: [(prefab: "p"), (material: "m")])"#
        )
    };
    let adding = "fn tick(t, dt) { if t == 0.25 { scene.add(\"p\"); } }";
    for (script, is_playing) in [("", true), ("", false), ("scripts: [\"a.rhai\"],", true)] {
        let mut studio = Studio::new(&[("scene.ron", &text(None, script)), ("a.rhai", adding)]);
        studio.player.seek(1.0);
        for end in [Some("0.5"), Some("9"), Some("0.5"), None] {
            studio.write("scene.ron", &text(end, script));
            if is_playing {
                studio.player.resume()
            } else {
                studio.player.replay()
            }
            assert_eq!(
                shown(&studio),
                shown(studio.reopened().at(studio.player.time())),
                "with the last keys at {end:?}"
            );
            assert_eq!(studio.player.may_differ(), !script.is_empty());
            studio.player.play_to(studio.player.time() + 0.5);
        }
    }
}

#[test]
fn a_key_follows_its_marker_and_a_bad_save_changes_nothing() {
    let mut studio = scene(
        r#"markers: {"top": 2}, nodes: [(name: "a", keys: {"position.y": [
            (at: 0, value: 0), (at: "top", value: 8, ease: "linear"), (at: 5, value: 0),
        ]})]"#,
    );
    studio.edit("scene.ron", "\"top\": 2", "\"top\": 4");
    assert_near(studio.at(1.0).position("a"), [0.0, 2.0, 0.0]);
    studio.edit("scene.ron", "\"top\": 4", "\"top\": 6");
    studio.player.seek(2.0);
    studio.assert_error("keys are out of order");
    assert_near(studio.position("a"), [0.0, 4.0, 0.0]);
}

#[test]
fn a_film_with_no_duration_reaches_the_last_key() {
    let project = Project::with_scene(r#"Scene(keys: {"exposure": [(at: 0, value: 1), (at: 8, value: 0)]})"#);
    project.run(&["render", "scene.ron", "-o", "frames/%d.png", "--size", "8x8", "--fps", "1"]).succeeded();
    assert_eq!(project.list("frames").len(), 9);
    assert_eq!(project.picture("frames/8.png")[(0, 0)].0, [0, 0, 0, 255]);
    project.run(&["render", "scene.ron", "-o", "mix.wav", "--fps", "1"]).succeeded();
    assert_eq!(hound::WavReader::open(project.path("mix.wav")).unwrap().duration(), 9 * 48_000);
}

#[test]
fn a_film_with_no_duration_reaches_the_last_subtitle() {
    let project = Project::with_scene(r#"Scene(nodes: [(shape: Caption(file: "a.srt", start: 3))])"#);
    project.write("a.srt", "1\n00:00:03,000 --> 00:00:04,000\nThe end\n");
    project.run(&["render", "scene.ron", "-o", "frames/%d.png", "--size", "160x90", "--fps", "1"]).succeeded();
    assert_eq!(project.list("frames").len(), 8);
    let [before, during, after] = [5, 6, 7].map(|frame| project.picture(&format!("frames/{frame}.png")));
    assert!(before == after && before != during);
}
