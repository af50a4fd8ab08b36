//! Trails reach back as far as they are asked to, within a limit for all.

use super::Studio;

#[test]
fn a_trail_spans_its_seconds_at_every_tick() {
    for seconds in [0.1, 0.55, 2.0] {
        let nodes = format!(r#"nodes: [(name: "a", trail: (seconds: {seconds}))]"#);
        let mut studio = Studio::scripted(&nodes, r#"fn tick(t, dt) { scene["a"].position.x = t; }"#);
        for time in (1..200).map(|tick| tick as f32 / 60.0) {
            studio.player.seek(time.into());
            let bounds = studio.player.frame().batches[0].geometry.bounds;
            assert!((bounds.min.x - (time - seconds).max(0.0)).abs() < 0.02, "{bounds:?} at {time}");
            assert!((bounds.max.x - time).abs() < 1e-4, "{bounds:?} at {time}");
        }
    }
}

#[test]
fn too_many_points_are_cut_with_a_warning() {
    let studio = Studio::of_nodes("(trail: (seconds: 60), repeat: Line(count: 1000))");
    let problems = studio.player.problems();
    assert!(problems[0].message.contains("cut to 33.3 s"), "{problems:?}");
}
