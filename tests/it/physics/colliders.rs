//! What shapes, models and hierarchies collide as.

use super::*;

const BOWL: &str = "Lathe(points: [(0, 0), (0.6, 0), (1, 0.8), (0.9, 0.8), (0.55, 0.1), (0, 0.1)])";

#[test]
fn every_solid_comes_to_rest_on_the_floor_and_holds_what_falls_on_it() {
    let shapes = [
        "Box(size: (1, 0.5, 2))",
        "Box(bevel: 0.2)",
        "Plane()",
        "Disk()",
        "Sphere()",
        "Sphere(), scale: (1, 0.5, 1.5)",
        "Hemisphere()",
        "Cylinder(bevel: 0.1)",
        "Cylinder(segments: 6)",
        "Cone()",
        "Cone(top_radius: 0.2), scale: (1, -1, 1)",
        "Capsule()",
        "Polyhedron(kind: Dodecahedron)",
        "Arrow(radius: 0.05), rotation: (0, 0, 90)",
        BOWL,
        "Torus(radius: 0.3, tube_radius: 0.29)",
        "Tube(points: [(-1, 0, 0), (0, 0, 0), (0, 0, 1)], curved: true)",
        "Extrusion(points: [(-1, -1), (1, -1), (1, 0.2), (0.2, 0.2), (0.2, 1), (-1, 1)])",
        "HeightField(size: (2, 2), height: 0.2, subdivisions: 6)",
        "Mesh(positions: [(-1, 0, -1), (0, 0, 1), (1, 0, -1)])",
        "Rectangle(), rotation: (90, 0, 0)",
        "Circle(), rotation: (90, 0, 0)",
        "Text(text: \"I\", depth: 0.2)",
    ];
    for shape in shapes {
        let mut studio =
            on_floor(&format!(r#"(name: "a", shape: {shape}, position: (0, 1.5, 0), body: Dynamic(drag: 1))"#));
        studio.player.seek(2.5);
        assert!(studio.extent("a")[0].y.abs() < 0.02, "{shape} reaches down to {}", studio.extent("a")[0].y);

        let mut studio = Studio::of_nodes(&format!(
            r#"(name: "fixed", shape: {shape}, body: Fixed()),
            (name: "a", shape: Box(size: (5, 0.2, 5)), position: (0, 2, 0), body: Dynamic(), joint: Slider())"#
        ));
        let (under, top) = (studio.place_at(1.5, "a").y - 0.1, studio.extent("fixed")[1].y);
        assert!((under - top).abs() < 0.01, "a lid rests at {under} on {shape}, whose top is at {top}");
    }
}

#[test]
fn thin_things_that_tumble_down_stay_above_a_flat_floor() {
    for floor in ["Plane(size: (40, 40))", "Disk(radius: 25)"] {
        for shape in ["Circle()", "Disk()", "Rectangle(radius: 0.1)", "Cylinder(height: 0.02)"] {
            let mut studio = Studio::of_nodes(&format!(
                r#"(shape: {floor}, body: Fixed()), (name: "a", shape: {shape}, position: (-9, 1, 0), rotation: (80, 20, 10),
                 repeat: Line(count: 10, step: (2, 0.7, 0)), body: Dynamic(spin: (200, 0, 90)))"#
            ));
            for copy in 0..10 {
                assert!(studio.place_at(3.0, &format!("a[{copy}]")).y > -0.01, "{shape} {copy} on {floor}");
            }
        }
    }
}

#[test]
fn hollow_things_hold_what_falls_in() {
    let cup = r#"Box(size: (2, 1, 2)), children: [
        (shape: Cylinder(radius: 0.7), position: (0, 0.2, 0), combine: Subtract, material: Pbr(color: "red")),
    ]"#;
    for (shape, height, bottom) in
        [(BOWL, 0.0, 0.1), (cup, 0.5, 0.2), ("Hemisphere(radius: 1, capped: false), rotation: (180, 0, 0)", 1.0, 0.0)]
    {
        for body in ["Fixed()", "Dynamic(mass: 5, drag: 1)"] {
            let mut studio = on_floor(&format!(
                r#"(name: "bowl", shape: {shape}, position: (0, {height}, 0), body: {body}),
                (name: "a", shape: Sphere(radius: 0.15), position: (0.2, 2, 0), body: Dynamic(drag: 2))"#
            ));
            let ball = studio.place_at(4.0, "a");
            assert!((ball.y - bottom - 0.15).abs() < 0.03 && ball.length() < 0.8, "{ball} in {body} {shape}");
        }
    }
}

#[test]
fn no_part_of_a_loose_cup_is_filled_in() {
    let mut noise = fastrand::Rng::with_seed(1);
    let goblet = "(0, 0), (0.15, 0), (0.05, 0.6), (0.36, 0.75), (0.5, 1.3), (0.33, 0.8), (0, 0.7)".to_owned();
    let beakers = (0..8).map(|_| {
        let [foot, rim] = [0.36, 0.4].map(|least| least + 0.2 * noise.f64());
        format!("(0, 0), ({foot}, 0), ({rim}, 1.3), ({}, 1.3), ({}, 0.7), (0, 0.7)", rim - 0.03, foot - 0.03)
    });
    for outline in beakers.chain([goblet]) {
        let mut studio = scene(&format!(
            r#"nodes: [(shape: Lathe(points: [{outline}]), body: Dynamic(held: true)),
            (name: "a", shape: Sphere(radius: 0.05), position: (0.22, 1.5, 0), repeat: Ring(count: 8), body: Dynamic())]"#
        ));
        for copy in 0..8 {
            let ball = studio.place_at(1.0, &format!("a[{copy}]"));
            assert!((0.73..0.9).contains(&ball.y), "{ball} in {outline}");
        }
    }
}

#[test]
fn a_ring_drops_over_a_peg() {
    let mut studio = on_floor(
        r#"(shape: Cylinder(radius: 0.25, height: 2), position: (0, 1, 0), body: Fixed()),
        (name: "a", shape: Torus(radius: 0.5, tube_radius: 0.1), position: (0.05, 3, 0), body: Dynamic())"#,
    );
    assert_at(studio.place_at(2.0, "a"), [0.05, 0.1, 0.0], 0.02);
}

#[test]
fn a_model_collides_as_its_triangles() {
    let funnel = "v 0 0 0\nv -1 1 -1\nv 1 1 -1\nv 1 1 1\nv -1 1 1\nf 1 3 2\nf 1 4 3\nf 1 5 4\nf 1 2 5\n";
    let text = r#"Scene(nodes: [
        (model: "funnel.obj", scale: 2, body: Fixed()),
        (name: "a", shape: Sphere(radius: 0.3), position: (0.7, 3, 0.2), body: Dynamic(drag: 1)),
    ])"#;
    assert_at(
        Studio::new(&[("scene.ron", text), ("funnel.obj", funnel)]).place_at(5.0, "a"),
        [0.0, 0.3 * 2_f64.sqrt(), 0.0],
        0.01,
    );
}

#[test]
fn a_compound_body_turns_about_its_centre_of_mass() {
    let mut studio = weightless(
        r#"(name: "a", body: Dynamic(spin: (0, 0, 90)), children: [
            (name: "small", shape: Box()),
            (children: [(shape: Box(size: (1, 1, 3)), position: (4, 0, 0), body: Fixed())]),
            (shape: Label(text: "no part of it"), position: (0, 9, 0)),
        ])"#,
    );
    assert_at(studio.place_at(2.0, "small"), [6.0, 0.0, 0.0], 0.01);
}

#[test]
fn copies_and_prefabs_under_turned_scaled_and_mirrored_parents_fall_straight_down() {
    let mut studio = scene(&format!(
        r#"prefabs: {{"ball": (shape: Sphere(radius: 0.25), body: Dynamic())}}, nodes: [{FLOOR},
            (position: (0, 4, 0), rotation: (10, 20, 15), scale: 2, children: [
                (name: "ring", prefab: "ball", position: (1, 0, 0), repeat: Ring(count: 3)),
                (scale: (-1, 1, 1), children: [(name: "mirrored", prefab: "ball", position: (3, 0, 0), scale: 2)]),
            ]),
        ]"#
    ));
    for (name, radius) in [("ring[0]", 0.5), ("ring[2]", 0.5), ("mirrored", 1.0)] {
        let start = studio.place_at(0.0, name);
        assert_at(studio.place_at(2.0, name), [start.x, radius, start.z], 0.005);
    }
}

#[test]
fn a_body_below_another_moves_by_itself() {
    let mut studio = on_floor(
        r#"(name: "a", shape: Sphere(), position: (0, 3, 0), body: Dynamic(velocity: (1, 0, 0), spin: (0, 0, 50)), children: [
            (name: "b", shape: Box(), position: (-3, -2.5, 0), body: Dynamic()),
        ])"#,
    );
    assert_at(studio.place_at(3.0, "b"), [-3.0, 0.5, 0.0], 0.005);
    assert!(studio.position("a").x > 1.0);
}

#[test]
fn a_hidden_wall_holds_and_a_keyed_size_is_followed() {
    let mut studio = Studio::of_nodes(
        r#"(shape: Box(), visible: false, body: Fixed()),
        (name: "a", shape: Sphere(), position: (0, 1, 0), body: Dynamic(),
         keys: {"shape.radius": [(at: 1, value: 0.5), (at: 2, value: 0.2)], "scale": [(at: 3, value: 1), (at: 4, value: 2)]})"#,
    );
    assert_about(studio.place_at(2.9, "a").y, 0.7, 0.005);
    assert_about(studio.place_at(5.0, "a").y, 0.9, 0.005);
}

#[test]
fn the_window_is_given_the_edges_of_each_collider() {
    let studio = on_floor(r#"(shape: Box(size: (2, 4, 6)), position: (0, 9, 0), body: Dynamic())"#);
    let edges = pinwheel::internals::physics::collider_edges(studio.player.world(), DVec3::Y * 9.0);
    let free = Vec::from_iter(edges.iter().filter(|edge| edge.is_free).flat_map(|edge| edge.ends));
    assert_eq!((free.len(), edges.len()), (24, 24));
    assert!(free.iter().all(|end| end.abs() == glam::vec3(1.0, 2.0, 3.0)), "{free:?}");
}
