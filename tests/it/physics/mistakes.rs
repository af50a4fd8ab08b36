//! Wrong bodies, and limits.

use super::*;

#[test]
fn each_mistake_is_reported_once_at_its_line_with_a_hint() {
    for (node, message) in [
        (r#"body: Dynamic(), joint: Hinge(to: "flor")"#, "there is no node `flor`"),
        (r#"body: Dynamic(), joint: Hinge(to: "plain")"#, "has no rigid body"),
        (r#"name: "a", body: Dynamic(), joint: Hinge(to: "a")"#, "this node itself"),
        ("body: Dynamic(), joint: Hinge(axis: (0, 0, 0)), repeat: Line(count: 3)", "cannot be zero"),
        ("body: Dynamic(), joint: Slider(limits: (2, 1))", "is above the second"),
        ("body: Fixed(), joint: Ball()", "needs a `Dynamic` body"),
        ("joint: Ball()", "needs a `Dynamic` body"),
        ("body: Cloth()", "needs a shape"),
        ("shape: Box(), body: Rope()", "needs a `Tube`"),
        (r#"shape: Tube(), body: Rope(pins: [(to: "hook")])"#, "there is no node `hook`"),
        ("shape: Plane(subdivisions: 200), body: Cloth()", "limit of 40000 triangles"),
        ("body: Fixed(), repeat: Line(count: 100001)", "limit of 100000 bodies"),
        ("shape: Box(), body: Dynamic(), repeat: Line(count: 20000, step: (0, 0, 0))", "start in one place"),
        ("scale: (1, 2, 1), children: [(shape: Box(), body: Dynamic())]", "scaled unevenly"),
    ] {
        let text = format!("Scene(nodes: [{FLOOR}, (name: \"plain\"),\n({node}),\n])");
        let mut studio = Studio::with_problems(&[("scene.ron", &text)]);
        studio.player.seek(0.1);
        let problems = studio.player.problems();
        assert!(problems.len() == 1 && problems[0].message.contains(message), "{node}: {problems:#?}");
        assert!(problems[0].line_and_column().0 == 2 && problems[0].hint.is_some(), "{}", problems[0]);
    }
}

#[test]
fn a_script_is_told_what_it_cannot_push() {
    for (code, message) in [
        (r#"scene["floor"].push(vec3(1))"#, "is a `Fixed` body"),
        (r#"print(scene["plain"].velocity)"#, "has no body"),
        (r#"print(scene["plain"].touching)"#, "has no body"),
        (r#"scene["a"].velocity = vec3(sqrt(-1.0 - t))"#, "NaN"),
        (r#"scene["a"].joint = #{Hinge: #{axis: vec3(0)}}"#, "cannot be zero"),
        (r#"scene["a"].joint = #{Hinge: #{to: "nothing"}}"#, "there is no node `nothing`"),
    ] {
        let text =
            format!(r#"Scene(nodes: [{FLOOR}, (name: "plain"), (name: "a", body: Dynamic())], scripts: ["a.rhai"])"#);
        Studio::with_problems(&[("scene.ron", &text), ("a.rhai", &format!("fn tick(t, dt) {{ {code}; }}"))])
            .assert_error(message);
    }
}

#[test]
fn extreme_numbers_leave_every_node_at_a_finite_place() {
    for node in [
        "shape: Box(), body: Dynamic(mass: 1e15, velocity: (1e15, -1e15, 0), spin: (1e15, 0, 1e15))",
        "shape: Box(), body: Dynamic(mass: 1e-15, friction: 1e15, drag: 1e15)",
        "shape: Torus(), scale: 1e-12, body: Dynamic()",
        "shape: Sphere(), scale: (1, 0, 1), body: Dynamic()",
        "shape: Box(), scale: 1e14, position: (1e15, 0, 0), body: Dynamic()",
        "shape: Mesh(positions: [(0, 0, 0), (1, 0, 0), (2, 0, 0)]), body: Dynamic()",
        "shape: Mesh(positions: [(0, 0, 0), (1, 0, 0), (2, 0, 0)]), body: Cloth()",
        "shape: Plane(), scale: 0, body: Cloth()",
        "shape: Tube(), body: Rope(mass: 1e15, drag: 1e15, links: 1)",
        "shape: Box(), body: Dynamic(), joint: Spring(stiffness: 1e15, length: 1e15)",
        "shape: Box(), body: Dynamic(), joint: Hinge(at: (1e15, 0, 0), motor: (speed: 1e15))",
    ] {
        let mut studio = scene(&format!("wind: (1e15, 0, 0), nodes: [{FLOOR}, ({node})]"));
        studio.player.seek(0.2);
        studio.player.frame();
        assert!(studio.state().iter().all(|(_, matrix)| matrix.is_finite()), "{node}");
    }
}
