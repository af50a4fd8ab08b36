//! Seeks, failed ticks and saves.

use super::soft::FLAG;
use super::*;

const RAIN: &str = r#"
    fn tick(t, dt) {
        if t < 2 && random() < 0.2 { scene.add("ball", #{position: vec3(random(), 6, random())}); }
        for ball in scene.all("ball") { if ball.impact > 9 { ball.remove(); } else { ball.push(vec3(0.01, 0, 0)); } }
    }"#;

/// Enough of everything for the least difference to grow.
fn busy() -> Studio {
    let fields = format!(
        r#"wind: (5, 0, 1), prefabs: {{"ball": (shape: Sphere(radius: 0.3), body: Dynamic(bounce: 0.5))}}, nodes: [{FLOOR}, {FLAG},
            (name: "box", shape: Box(), position: (0, 3, -3), rotation: (10, 20, 30), repeat: Grid(count: (3, 3, 3), spacing: (1.5, 1.5, 1.5)), body: Dynamic()),
            (shape: Torus(), position: (0, 2, 1), body: Dynamic(), joint: Ball(at: (1, 2, 1))),
            (shape: Box(size: (9, 1, 0.2)), body: Fixed(), keys: {{"rotation.y": [(at: 0, value: 0), (at: 4, value: 200)]}}),
        ]"#
    );
    Studio::scripted(&fields, RAIN)
}

fn moment(studio: &mut Studio, time: f64) -> impl PartialEq + use<> {
    studio.player.seek(time);
    studio.assert_clean();
    (studio.state(), studio.vertices("flag"))
}

#[test]
fn a_seek_gives_the_bits_of_a_straight_run() {
    let (mut straight, mut seeking) = (busy(), busy());
    let times = [0.0, 0.504, 1.3, 2.05, 2.5];
    let expected = times.map(|time| {
        (0..(time * 24.0) as u32).for_each(|frame| straight.player.play_to(f64::from(frame) / 24.0));
        straight.player.frame();
        moment(&mut straight, time)
    });
    seeking.player.keep_checkpoints(1 << 30);
    for index in [4, 2, 3, 0, 1, 4] {
        assert!(moment(&mut seeking, times[index]) == expected[index], "at {}", times[index]);
    }
}

#[test]
fn a_scene_with_no_script_skips_no_ticks_and_sleeping_bodies_add_nothing_to_checkpoints() {
    let nodes = r#"(name: "a", shape: Box(), position: (0, 1, 0), repeat: Grid(count: (10, 1, 10), spacing: (2, 0, 2)), body: Dynamic())"#;
    let mut studio = on_floor(nodes);
    studio.player.keep_checkpoints(1 << 30);
    assert_about(studio.place_at(3.0, "a[5]").y, 0.5, 0.005);
    let awake = studio.player.checkpoint_bytes();
    assert!(awake > 100 * 1000, "{awake}");
    studio.player.seek(10.0);
    assert!(
        studio.player.checkpoint_bytes() < awake + 7 * 5000,
        "{awake} grew to {}",
        studio.player.checkpoint_bytes()
    );
}

#[test]
fn a_failed_tick_undoes_its_pushes() {
    let nodes = r#"(name: "a", shape: Box(), position: (0, 9, 0), rotation: (10, 20, 30), body: Dynamic())"#;
    let script = r#"fn tick(t, dt) { if t == 0.5 { scene["a"].push(vec3(9, 0, 0), vec3(0)); scene["a"].spin = vec3(50); throw "no"; } }"#;
    let (mut failing, mut plain) = (Studio::scripted(&format!("nodes: [{FLOOR}, {nodes}]"), script), on_floor(nodes));
    failing.player.seek(2.5);
    failing.assert_error("no");
    plain.player.seek(2.5);
    assert_eq!(failing.state(), plain.state());
}

#[test]
fn a_save_that_edits_no_body_leaves_every_motion_as_it_was() {
    for (file, old, new) in [
        ("scene.ron", "wind:", "exposure: 2, wind:"),
        ("scene.ron", "nodes: [", "nodes: [(name: \"new\"), "),
        ("main.rhai", "fn tick", "let unused = 1; fn tick"),
    ] {
        let (mut saved, mut plain) = (busy(), busy());
        saved.player.play_to(0.6);
        saved.save(file, old, new);
        for studio in [&mut saved, &mut plain] {
            studio.player.play_to(1.0);
            studio.assert_clean();
        }
        let mut state = saved.state();
        state.retain(|(path, _)| path != "new");
        assert!(state == plain.state() && saved.vertices("flag") == plain.vertices("flag"), "after {new}");
    }
}

const THROWN: &str = r#"nodes: [
    (name: "a", shape: Sphere(), position: (0, 0, 0), body: Dynamic(mass: 1, velocity: (1, 0, 0))),
    (name: "b", shape: Sphere(), position: (0, 0, 5), body: Dynamic()),
    (name: "c", shape: Sphere(), position: (0, 0, 7), body: Dynamic(), joint: Rigid(to: "b")),
    (name: "d", shape: Sphere(), body: Dynamic(), keys: {
        "position": [(at: 0, value: (0, 0, 9)), (at: 0.5, value: (1, 0, 9), ease: "linear")],
        "body.held": [(at: 0, value: true), (at: 0.5, value: false)],
    }),
]"#;

#[test]
fn an_edited_start_restarts_only_that_body_and_what_is_tied_to_it() {
    let after = |old: &str, new: &str| {
        let mut studio = Studio::scripted(THROWN, r#"scene["a"].push(vec3(1, 0, 0));"#);
        studio.player.play_to(1.0);
        studio.save("scene.ron", old, new);
        studio.assert_clean();
        assert_at(studio.position("d"), [2.033, -1.31, 9.0], 0.01);
        (["a", "b", "c"].map(|name| studio.position(name).y > -1.0), studio.velocity("a").x)
    };
    assert_eq!(after("mass: 1", "mass: 2, bounce: 1"), ([false; 3], 2.0));
    assert_eq!(after("Sphere(), position: (0, 0, 0)", "Box()"), ([false; 3], 2.0));
    assert_eq!(after("velocity: (1", "velocity: (3"), ([true, false, false], 4.0));
    assert_eq!(after("(0, 0, 5)", "(1, 0, 5)"), ([false, true, true], 2.0));
}

#[test]
fn a_save_while_paused_shows_that_moment_again_and_a_bad_one_changes_nothing() {
    let mut studio = scene(THROWN);
    studio.player.seek(1.0);
    studio.edit("scene.ron", "velocity: (1", "velocity: (3");
    studio.player.replay();
    assert_at(studio.position("a"), [3.0, -G / 2.0, 0.0], 0.01);
    let before = studio.state();
    studio.edit("scene.ron", r#"to: "b""#, r#"to: "bb""#);
    studio.edit("scene.ron", "velocity: (3", "velocity: (5");
    studio.player.replay();
    studio.assert_error("there is no node `bb`");
    assert_eq!(studio.state(), before);
}

#[test]
fn a_scene_without_bodies_has_no_simulation() {
    let studio = Studio::of_nodes("(shape: Box())");
    let (mut world, mut simulation) =
        (studio.player.world().clone(), pinwheel::internals::physics::Simulation::default());
    simulation.tick(&mut world, 1, || panic!("nothing asks about contacts"));
    assert_eq!((simulation.work(), simulation.bytes_apart_from(None), world.moves_by_itself()), (0, 0, false));
}
