//! The five joints, with their limits and motors.

use std::f64::consts::TAU;

use pinwheel::internals::world::Transform;

use super::*;

fn bob(position: &str, joint: &str) -> String {
    format!(r#"(name: "a", shape: Sphere(radius: 0.1), position: {position}, body: Dynamic(mass: 2), joint: {joint})"#)
}

#[test]
fn a_pendulum_has_its_period_and_keeps_its_swing() {
    let (sine, cosine) = 10_f64.to_radians().sin_cos();
    let place = format!("({}, {}, 0)", 2.0 * sine, 5.0 - 2.0 * cosine);
    for joint in [
        r#"Hinge(to: "floor", at: (0, 5, 0), axis: (0, 0, 1))"#,
        "Ball(at: (0, 5, 0))",
        "Spring(at: (0, 5, 0), stiffness: 0, limit: 2)",
    ] {
        let path = on_floor(&bob(&place, joint)).path(12.0, "a");
        // With the first correction for the swing's width.
        assert_about(period(path.iter().map(|place| place.x)), TAU * (2.0 / G).sqrt() * 1.0019, 0.006);
        assert!(path.iter().all(|place| (place.distance(DVec3::Y * 5.0) - 2.0).abs() < 0.002), "{joint}");
        assert_about(path[540..].iter().map(|place| place.x).fold(0.0, f64::max), 2.0 * sine, 0.01);
    }
}

#[test]
fn a_spring_has_its_period_and_settles_where_it_bears_the_weight() {
    let path = Studio::of_nodes(&bob("(0, 3, 0)", "Spring(at: (0, 5, 0), stiffness: 40)")).path(5.0, "a");
    let rest = 3.0 - 2.0 * G / 40.0;
    assert_about(period(path.iter().map(|place| place.y - rest)), TAU * (2.0_f64 / 40.0).sqrt(), 0.005);
    let mut damped =
        Studio::of_nodes(&bob("(0, 3, 0)", "Spring(at: (0, 5, 0), stiffness: 40, damping: 12, length: 1)"));
    assert_about(damped.place_at(5.0, "a").y, rest + 1.0, 0.01);
}

#[test]
fn limits_stop_a_hinge_a_slider_and_a_ball() {
    let at_30_degrees = [30_f64.to_radians().cos(), -0.5, 0.0];
    for (joint, end) in [
        ("Hinge(at: (0, 0, 0), axis: (0, 0, 1), limits: (-30, 80))", at_30_degrees),
        ("Ball(at: (0, 0, 0), axis: (1, 0, 0), limit: 30)", at_30_degrees),
        ("Slider(axis: (3, 4, 0), limits: (-2.5, 1))", [-0.5, -2.0, 0.0]),
        ("Rigid(at: (0, 0, 0))", [1.0, 0.0, 0.0]),
    ] {
        assert_at(Studio::of_nodes(&bob("(1, 0, 0)", joint)).place_at(3.0, "a"), end, 0.01);
    }
}

#[test]
fn motors_keep_a_speed_reach_a_target_and_have_a_strength() {
    let driven = |joint: &str, time| Studio::of_nodes(&bob("(1, 0, 0)", joint)).place_at(time, "a");
    assert_at(driven("Hinge(at: (0, 0, 0), axis: (0, 0, 1), motor: (speed: 90))", 2.0), [-1.0, 0.0, 0.0], 0.04);
    assert_at(driven("Hinge(at: (0, 0, 0), axis: (0, 0, 1), motor: (target: 60))", 2.0), [0.5, 0.866, 0.0], 0.01);
    assert_at(driven("Slider(motor: (speed: 1.5))", 2.0), [1.0, 3.0, 0.0], 0.01);
    assert_at(driven("Slider(motor: (target: -1))", 2.0), [1.0, -1.0, 0.0], 0.01);
    assert_at(driven("Slider(motor: (speed: 100, strength: 30))", 1.0), [1.0, (15.0 - G) / 2.0, 0.0], 0.01);
    let mut twisted = Studio::of_nodes(&bob("(1, 0, 0)", "Ball(motor: (speed: 45))"));
    twisted.player.seek(1.0);
    assert_at(twisted.own("a", Transform::Rotation), [0.0, 45.0, 0.0], 0.5);
}

#[test]
fn each_copy_has_its_own_joint_and_a_chain_hangs_from_its_first() {
    let mut studio = Studio::of_nodes(
        r#"(position: (0, 9, 0), scale: 2, children: [
            (name: "link", shape: Capsule(radius: 0.05, height: 0.5), rotation: (0, 0, 90), position: (0.25, 0, 0),
             repeat: Line(count: 6, step: (0.5, 0, 0)), body: Dynamic(drag: 2), joint: Ball(to: "link", at: (0, 0, 0))),
        ])"#,
    );
    assert_at(studio.place_at(10.0, "link[5]"), [0.0, 3.5, 0.0], 0.05);
}

#[test]
fn a_cart_drives_on_wheels_that_are_its_children() {
    let mut studio = on_floor(
        r#"(name: "cart", shape: Box(size: (3, 0.3, 1.5)), position: (0, 0.5, 0), body: Dynamic(mass: 4), children: [
            (shape: Cylinder(height: 0.2), rotation: (90, 0, 0), repeat: Grid(count: (2, 1, 2), spacing: (2, 0, 1.6)),
             body: Dynamic(friction: 1), joint: Hinge(axis: (0, 0, 1), motor: (speed: -180, strength: 5))),
        ])"#,
    );
    let way = studio.place_at(4.0, "cart") - studio.place_at(2.0, "cart");
    assert_at(way, [TAU / 2.0, 0.0, 0.0], 0.1);
}

#[test]
fn keys_steer_a_motor_and_a_script_breaks_a_joint() {
    let nodes = r#"nodes: [(name: "a", shape: Box(), body: Dynamic(), joint: Slider(motor: (target: 0)),
        keys: {"joint.motor.target": [(at: 0, value: 0), (at: 1, value: 2)]})]"#;
    assert_at(scene(nodes).place_at(2.0, "a"), [0.0, 2.0, 0.0], 0.01);
    let nodes = format!("nodes: [{}]", bob("(0, 0, 0)", "Rigid()"));
    let mut studio = Studio::scripted(&nodes, r#"fn tick(t, dt) { if t > 1 { scene["a"].joint = (); } }"#);
    assert_at(studio.place_at(2.0, "a"), [0.0, -G / 2.0, 0.0], 0.02);
}
