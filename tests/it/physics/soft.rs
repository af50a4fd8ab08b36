//! Cloth and rope.

use super::*;

pub const FLAG: &str = r#"(name: "flag", shape: Plane(size: (3, 2)), position: (1.5, 5, 0), rotation: (90, 0, 0),
    body: Cloth(pins: [(at: (-1.5, 0, -1), end: (-1.5, 0, 1))]))"#;

#[test]
fn a_rope_hangs_as_a_catenary() {
    let mut studio = Studio::of_nodes(
        r#"(name: "rope", shape: Tube(points: [(-1, 0, 0), (0, -1, 0), (1, 0, 0)], radius: 0.01),
         body: Rope(pins: [(at: (-1, 0, 0)), (at: (1, 0, 0))], stiffness: 0, drag: 8))"#,
    );
    studio.player.seek(5.0);
    // The curve `a * cosh(x / a)` has the length `2 * a * sinh(1 / a)` between the pins.
    let a = (1..2000).map(|step| f64::from(step) / 1000.0).find(|a| a * (1.0 / a).sinh() < 2_f64.sqrt()).unwrap();
    for vertex in studio.vertices("rope") {
        assert_about(vertex.y, a * ((vertex.x / a).cosh() - (1.0 / a).cosh()), 0.04);
    }
}

#[test]
fn a_rope_swings_a_weight_and_drops_it_when_its_pins_go() {
    let nodes = r#"nodes: [
        (name: "rope", shape: Tube(points: [(0, 0, 0), (0.3, -2, 0)], radius: 0.02),
         body: Rope(mass: 0.5, pins: [(at: (0, 0, 0)), (at: (0.3, -2, 0), to: "a")])),
        (name: "a", shape: Sphere(radius: 0.2), position: (0.3, -2, 0), body: Dynamic(mass: 10)),
    ]"#;
    let mut studio = Studio::scripted(nodes, r#"fn tick(t, dt) { if t > 6 { scene["rope"].body.pins = []; } }"#);
    let path = studio.path(6.0, "a");
    assert_about(period(path.iter().map(|place| place.x)), std::f64::consts::TAU * (2.02 / G).sqrt(), 0.05);
    assert_about(path.iter().map(|place| place.length()).fold(0.0, f64::max), 2.02, 0.04);
    assert_about(studio.place_at(7.0, "a").y, -2.0 - G / 2.0, 0.1);
    assert!(studio.extent("rope")[1].y < -3.0);
}

#[test]
fn a_flag_droops_in_still_air_and_flutters_downwind() {
    let flown = |wind: &str| {
        let mut studio = scene(&format!("wind: {wind}, nodes: [{FLAG}]"));
        [3.0, 3.3].map(|time| {
            studio.player.seek(time);
            let pinned =
                studio.vertices("flag").iter().filter(|it| it.x.abs() + it.z.abs() < 1e-4 && it.y > 3.99).count();
            assert!(pinned >= 17, "{pinned} are on the pole");
            studio.extent("flag")
        })
    };
    let [_, [least, _]] = flown("(0, 0, 0.01)");
    assert!(least.y < 3.0, "{least}");
    let [[_, most], [least, later]] = flown("(0, 0, -14)");
    assert!(least.z < -2.5 && least.z > -3.6 && least.y > 3.0 && most.x != later.x, "{least} {most} {later}");
}

#[test]
fn a_cloth_drapes_over_a_table_and_a_hammock_holds_a_ball() {
    let mut studio = Studio::of_nodes(
        r#"(shape: Box(size: (1, 2, 1)), body: Fixed()), (name: "cloth", shape: Plane(size: (2, 2)), position: (0, 1.2, 0), body: Cloth())"#,
    );
    studio.player.seek(2.0);
    let [least, most] = studio.extent("cloth");
    assert!((1.0..1.08).contains(&most.y) && least.y < 0.6, "{least} {most}");
    assert!(studio.vertices("cloth").iter().all(|it| it.x.abs().max(it.z.abs()) > 0.49 || it.y > 0.99));

    let nodes = r#"nodes: [
        (name: "cloth", shape: Plane(size: (2, 2)), body: Cloth(pins: [(at: (-1, 0, -1), end: (-1, 0, 1)), (at: (1, 0, -1), end: (1, 0, 1))])),
        (name: "a", shape: Sphere(radius: 0.3), position: (0, 1, 0), body: Dynamic()),
    ]"#;
    let mut studio = Studio::scripted(nodes, r#"fn tick(t, dt) { if t == 8 { print(scene["a"].touching[0].name); } }"#);
    assert_at(studio.place_at(8.0, "a"), [0.0, 0.2, 0.0], 0.3);
    assert_eq!(studio.player.take_prints(), ["cloth"]);
}

#[test]
fn pins_follow_a_keyed_node_and_moments_between_ticks_lie_between() {
    let mut studio = Studio::of_nodes(
        r#"(name: "hand", keys: {"position.x": [(at: 0, value: 0), (at: 1, value: 3)]}),
        (name: "rope", shape: Tube(points: [(0, 0, 0), (0, -1, 0)], radius: 0.02), body: Rope(pins: [(to: "hand")], drag: 10))"#,
    );
    let [before, between, after] = [30.0, 30.5, 31.0].map(|tick| {
        studio.player.seek(tick / 60.0);
        studio.vertices("rope")[0]
    });
    assert!(before.distance(after) > 0.03);
    assert_at(between, before.midpoint(after).into(), 0.002);
    studio.player.seek(6.0);
    assert_at(studio.extent("rope")[0], [2.98, -1.01, -0.02], 0.03);
}
