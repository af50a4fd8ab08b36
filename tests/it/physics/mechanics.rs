//! What a textbook predicts, with no setting tuned.

use super::*;

#[test]
fn a_throw_is_a_parabola() {
    let mut studio =
        Studio::of_nodes(r#"(name: "a", shape: Sphere(), position: (0, 1, 0), body: Dynamic(velocity: (3, 8, -1)))"#);
    assert_eq!(studio.place_at(0.0, "a"), DVec3::Y);
    for t in [0.5, 1.0, 1.2083, 2.0] {
        assert_at(studio.place_at(t, "a"), [3.0 * t, 1.0 + 8.0 * t - G * t * t / 2.0, -t], 0.006 * t);
    }
    assert_at(studio.velocity("a"), [3.0, 8.0 - 2.0 * G, -1.0], 0.002);
}

#[test]
fn a_block_slides_once_the_slope_passes_its_friction() {
    let slide = |degrees: f64, slope: &str, block: &str| {
        let mut studio = Studio::of_nodes(&format!(
            r#"(rotation: (0, 0, {degrees}), children: [
                (shape: Plane(size: (40, 40)), body: Fixed({slope})),
                (name: "a", shape: Box(size: (1, 0.4, 1)), position: (0, 0.2, 0), body: Dynamic({block})),
            ])"#
        ));
        studio.place_at(0.0, "a").distance(studio.place_at(2.0, "a"))
    };
    let cases = [
        ("", "", 0.5),
        ("friction: 0.8", "", 0.8),
        ("", "friction: 0.2", 0.2),
        ("friction: 0.9", "friction: 0.6", 0.6),
    ];
    for (slope, block, friction) in cases {
        let angle = f64::atan(friction).to_degrees();
        assert_about(slide(angle - 1.0, slope, block), 0.0, 0.005);
        let (sine, cosine) = (angle + 3.0).to_radians().sin_cos();
        assert_about(slide(angle + 3.0, slope, block), 2.0 * G * (sine - friction * cosine), 0.04);
    }
}

#[test]
fn a_ball_and_a_cylinder_roll_as_their_inertia_says() {
    for (shape, share) in [("Sphere()", 5.0 / 7.0), ("Cylinder(), rotation: (90, 0, 0)", 2.0 / 3.0)] {
        let mut studio = Studio::of_nodes(&format!(
            r#"(rotation: (0, 0, 20), children: [{FLOOR}, (name: "a", shape: {shape}, position: (0, 0.5, 0), body: Dynamic())])"#
        ));
        assert_about(
            studio.place_at(0.0, "a").distance(studio.place_at(2.0, "a")),
            2.0 * share * G * 20_f64.to_radians().sin(),
            0.05,
        );
    }
}

#[test]
fn a_collision_keeps_momentum_and_gives_back_its_bounce() {
    for bounce in [0.0, 0.5, 1.0] {
        let mut studio = weightless(&format!(
            r#"(name: "a", shape: Sphere(), position: (-2, 0, 0), body: Dynamic(mass: 3, velocity: (4, 0, 0), bounce: {bounce})),
            (name: "b", shape: Sphere(), position: (1.03, 0, 0), body: Dynamic(velocity: (-1, 0, 0)))"#
        ));
        studio.player.seek(1.0);
        let (a, b) = (studio.velocity("a"), studio.velocity("b"));
        assert_at(3.0 * a + b, [11.0, 0.0, 0.0], 1e-3);
        assert_about(b.x - a.x, 5.0 * bounce, 0.02);
    }
}

#[test]
fn a_ball_rises_to_the_square_of_its_bounce_and_with_none_stays_down() {
    for (body, share) in [("bounce: 0.7", 0.49), ("", 0.0)] {
        let path = on_floor(&format!(r#"(name: "a", shape: Sphere(), position: (0, 5.5, 0), body: Dynamic({body}))"#))
            .path(2.0, "a");
        assert_about(path[66..].iter().map(|place| place.y).fold(0.0, f64::max), 0.5 + 5.0 * share, 0.04);
    }
}

#[test]
fn drag_slows_as_it_says_and_a_slow_drift_never_stops() {
    let mut studio = weightless(
        r#"(name: "a", shape: Sphere(), body: Dynamic(velocity: (1, 0, 0), spin: (0, 7200, 0), drag: 1)),
        (name: "b", shape: Sphere(), position: (0, 5, 0), body: Dynamic(velocity: (0.005, 0, 0)))"#,
    );
    studio.player.seek(1.0);
    assert_about(studio.velocity("a").x, f64::exp(-1.0), 0.003);
    assert_about(studio.spin("a").y, 7200.0 * f64::exp(-1.0), 20.0);
    assert_at(studio.place_at(4.0, "b"), [0.02, 5.0, 0.0], 1e-4);
}

#[test]
fn a_stack_of_twenty_stands_still_in_any_unit() {
    for (size, gravity) in [(1.0, G), (0.05, G), (5.0, 981.0), (100.0, G)] {
        let mut studio = scene(&format!(
            r#"gravity: (0, -{gravity}, 0), nodes: [(scale: {size}, children: [{FLOOR},
                (name: "box", shape: Box(), position: (0, 0.5, 0), repeat: Line(count: 20, step: (0, 1, 0)), body: Dynamic()),
            ])]"#
        ));
        let top = studio.place_at(8.0, "box[19]");
        assert_at(top / size, [0.0, 19.5, 0.0], 0.04);
        assert_eq!(studio.place_at(60.0, "box[19]"), top, "at a size of {size}");
    }
}

#[test]
fn a_fast_marble_does_not_pass_through_a_wall() {
    let walls = [
        "shape: Box(size: (0.01, 2, 2)), body: Fixed()",
        "shape: Plane(size: (2, 2)), rotation: (0, 0, 90), body: Fixed()",
        "shape: Disk(radius: 1), rotation: (0, 0, -90), body: Fixed()",
        "shape: Box(size: (0.01, 2, 2)), body: Dynamic(mass: 10000)",
        r#"shape: Box(size: (0.01, 2, 2)), body: Fixed(), keys: {"position.y": [(at: 0, value: 0), (at: 1, value: 0.1)]}"#,
    ];
    for wall in walls {
        for speed in [20, 300] {
            let mut studio = weightless(&format!(
                r#"({wall}), (name: "a", shape: Sphere(radius: 0.008), position: (-7.3, 0.1, 0.1), body: Dynamic(mass: 0.01, velocity: ({speed}, 0, 0)))"#
            ));
            assert!((-0.5..0.0).contains(&studio.place_at(0.5, "a").x), "{wall} at {speed}: {}", studio.position("a"));
        }
    }
}

#[test]
fn a_scene_in_centimetres_moves_as_it_does_in_metres() {
    let toppled = |unit: f64| {
        let mut studio = scene(&format!(
            r#"gravity: (0, {}, 0), nodes: [(scale: {unit}, children: [{FLOOR},
                (name: "tile", shape: Box(size: (0.008, 0.048, 0.024)), position: (0, 0.024, 0), body: Dynamic(friction: 0.4),
                 repeat: Line(count: 12, step: (0.03, 0, 0))),
                (shape: Box(size: (0.008, 0.048, 0.024)), position: (-0.02, 0.025, 0), rotation: (0, 0, -15), body: Dynamic()),
            ])]"#,
            -G * unit
        ));
        studio.path(1.5, "tile[11]").iter().position(|place| place.y < 0.012 * unit).expect("the last tile falls")
    };
    assert!(toppled(1.0).abs_diff(toppled(100.0)) <= 2, "{} and {}", toppled(1.0), toppled(100.0));
}

#[test]
fn bodies_at_map_coordinates_keep_their_millimetres() {
    let mut studio = Studio::of_nodes(&format!(
        r#"(position: (500000, 0, 6000000), children: [{FLOOR}, (name: "a", shape: Box(), position: (0.123, 2, 0), body: Dynamic())])"#
    ));
    assert_at(studio.place_at(2.0, "a"), [500_000.123, 0.5, 6_000_000.0], 0.002);
}

#[test]
fn a_hit_passes_along_a_row_with_gaps() {
    let mut studio = weightless(
        r#"(name: "row", shape: Sphere(radius: 0.25), repeat: Line(count: 4, step: (0.53, 0, 0)), body: Dynamic(bounce: 1)),
        (shape: Sphere(radius: 0.25), position: (-1, 0, 0), body: Dynamic(bounce: 1, velocity: (6, 0, 0)))"#,
    );
    studio.player.seek(1.0);
    for (copy, speed) in [0.0, 0.0, 0.0, 6.0].into_iter().enumerate() {
        assert_about(studio.velocity(&format!("row[{copy}]")).x, speed, 0.1);
    }
}
