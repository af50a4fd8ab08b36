//! Keys and scripts that drive, push and ask about bodies.

use super::*;

fn scripted(nodes: &str, script: &str) -> Studio {
    Studio::scripted(&format!("nodes: [{FLOOR}, {nodes}]"), script)
}

#[track_caller]
fn printed(studio: &mut Studio, time: f64) -> Vec<String> {
    studio.player.seek(time);
    studio.assert_clean();
    studio.player.take_prints()
}

#[test]
fn a_fixed_body_that_keys_a_script_or_its_parent_moves_pushes_what_sleeps_in_its_way() {
    let keys = r#"keys: {"position.x": [(at: 2, value: 0), (at: 4, value: 3, ease: "linear")]}"#;
    let paddle = "shape: Box(size: (1, 3, 3)), body: Fixed()";
    for (paddle, script) in [
        (format!("({paddle}, {keys})"), ""),
        (format!("({keys}, children: [({paddle})])"), ""),
        (format!("(name: \"p\", {paddle})"), r#"fn tick(t, dt) { scene["p"].position.x = clamp(t - 2, 0, 2) * 1.5; }"#),
    ] {
        let mut studio = scripted(
            &format!(r#"{paddle}, (name: "a", shape: Box(), position: (2, 0.5, 0), body: Dynamic())"#),
            script,
        );
        assert_at(studio.place_at(3.5, "a"), [3.25, 0.5, 0.0], 0.02);
        assert_at(studio.velocity("a"), [1.5, 0.0, 0.0], 0.02);
    }
}

#[test]
fn a_platform_carries_what_sleeps_on_it_and_drops_it_when_removed() {
    let mut studio = scripted(
        r#"(name: "p", shape: Box(size: (3, 1, 3)), position: (0, 2, 0), body: Fixed(),
         keys: {"position": [(at: 2, value: (0, 2, 0)), (at: 5, value: (2, 4, 0))]}),
        (name: "a", shape: Box(), position: (0, 3, 0), body: Dynamic())"#,
        r#"fn tick(t, dt) { if t == 8 { scene["p"].remove(); } }"#,
    );
    assert_at(studio.place_at(7.0, "a"), [2.0, 5.0, 0.0], 0.02);
    assert_at(studio.place_at(10.0, "a"), [2.0, 0.5, 0.0], 0.02);
}

#[test]
fn a_body_that_is_let_go_keeps_the_motion_that_it_was_given() {
    let keyed = r#"(name: "a", shape: Sphere(), body: Dynamic(), keys: {
        "position": [(at: 0, value: (0, 9, 0)), (at: 1, value: (2, 10, 0), ease: "linear")],
        "body.held": [(at: 0, value: true), (at: 1, value: false)],
    })"#;
    let drive = r#"let a = scene["a"]; if t <= 1 { a.position = vec3(2 * t, 9 + t, 0); }"#;
    for (nodes, script) in [
        (keyed, String::new()),
        (
            r#"(name: "a", shape: Sphere(), body: Dynamic(held: true))"#,
            format!("{drive} else {{ a.body.held = false; }}"),
        ),
        (r#"(name: "a", shape: Sphere(), body: Fixed())"#, format!("{drive} else {{ a.body = #{{Dynamic: #{{}}}}; }}")),
    ] {
        let mut studio = scripted(nodes, &format!("fn tick(t, dt) {{ {script} }}"));
        assert_at(studio.place_at(1.0, "a"), [2.0, 10.0, 0.0], 1e-6);
        assert_at(studio.place_at(1.508, "a"), [3.016, 10.508 - G * 0.508 * 0.508 / 2.0, 0.0], 0.01);
    }
}

#[test]
fn a_part_that_its_carrier_lets_go_flies_on() {
    let mut studio = weightless(
        r#"(shape: Box(), body: Dynamic(velocity: (1, 0, 0)), children: [
            (name: "a", shape: Box(), position: (0, 2, 0), body: Dynamic(velocity: (0, 1, 0)),
             keys: {"body.held": [(at: 0, value: true), (at: 1, value: false)]}),
        ])"#,
    );
    assert_at(studio.place_at(3.0, "a"), [3.0, 4.0, 0.0], 0.02);
}

#[test]
fn velocity_spin_and_push_work_on_a_node_and_on_a_group() {
    let fields = r#"gravity: (0, 0, 0), nodes: [
        (name: "a", shape: Sphere(radius: 1), body: Dynamic(mass: 2, velocity: (0, 0, 1))),
        (name: "dot", shape: Box(), position: (0, 9, 0), repeat: Line(count: 3, step: (5, 0, 0)), body: Dynamic(mass: 4)),
    ]"#;
    let script = r#"
        let a = scene["a"];
        let dots = scene.all("dot");
        a.push(vec3(4, 0, 0), vec3(0, 1, 0));
        print(a.velocity.x);
        fn tick(t, dt) {
            if t == 1 { dots.velocity = vec3(0, 0, 1) * dots.index; dots.spin = vec3(0, 30, 0); a.velocity.y = 3; }
            for dot in dots.to_array() { if t > 1 { dot.push(vec3(0, 4 * dt, 0)); } }
            if t == 2 { dots.push(vec3(8, 0, 0) * dots.index); print(dots.velocity.x.sum()); }
        }"#;
    let mut studio = Studio::scripted(fields, script);
    assert_eq!(printed(&mut studio, 2.0), ["2.0", "6.0"]);
    assert_eq!(studio.player.problems(), []);
    assert_at(studio.velocity("a"), [2.0, 3.0, 1.0], 1e-4);
    assert_at(studio.spin("a"), [0.0, 0.0, -(4.0_f64 / 0.8).to_degrees()], 0.1);
    assert_at(studio.velocity("dot[2]"), [4.0, 1.0, 2.0], 1e-4);
    assert_at(studio.spin("dot[1]"), [0.0, 30.0, 0.0], 0.01);
}

#[test]
fn setting_a_position_moves_a_falling_body_and_gravity_can_change() {
    let mut studio = scripted(
        r#"(name: "a", shape: Box(), position: (0, 0.5, 0), body: Dynamic())"#,
        r#"fn tick(t, dt) { if t == 2 { scene["a"].position.x = 7; } if t > 4 { scene.gravity = vec3(0, 2, 0); } }"#,
    );
    assert_at(studio.place_at(3.0, "a"), [7.0, 0.5, 0.0], 0.005);
    assert_at(studio.place_at(5.0, "a"), [7.0, 1.5, 0.0], 0.02);
}

#[test]
fn each_hit_is_told_once_with_its_speed_and_a_resting_contact_with_the_weight() {
    let mut studio = scripted(
        r#"(name: "a", shape: Sphere(), position: (1, 5.5, 0), body: Dynamic(mass: 3, bounce: 0.5)),
        (name: "b", shape: Box(), position: (5, 0.5, 0), body: Dynamic(mass: 6))"#,
        r#"fn tick(t, dt) {
            let a = scene["a"];
            if a.impact > 2 { print(a.impact); }
            if t == 0.5 && !a.touching.is_empty() { throw "it is in the air"; }
            if scene["b"].impact > 0 || (t > 5 && a.impact > 0) { throw "it rests"; }
            if t == 6 {
                if !(scene["floor"] in a.touching) || scene["floor"].touching.len != 2 || group([a, scene["b"]]).touching.len != 1 { throw "wrong"; }
                let contact = scene["b"].contacts[0];
                for number in [contact.strength, contact.normal.y, contact.point.x] { print(number); }
            }
        }"#,
    );
    let numbers = Vec::from_iter(printed(&mut studio, 6.0).iter().map(|line| line.parse::<f64>().unwrap()));
    let speed = (2.0 * G * 5.0).sqrt();
    let expected = [speed, speed / 2.0, speed / 4.0, 6.0 * G / 60.0, 1.0, 5.0];
    assert_eq!(numbers.len(), expected.len(), "{numbers:?}");
    numbers.into_iter().zip(expected).for_each(|(number, expected)| assert_about(number, expected, 0.03 * expected));
}

#[test]
fn scripts_add_and_remove_bodies() {
    let fields = format!(r#"prefabs: {{"ball": (shape: Sphere(), body: Dynamic())}}, nodes: [{FLOOR}]"#);
    let mut studio = Studio::scripted(
        &fields,
        r#"fn tick(t, dt) {
            if t == 1 || t == 2 { scene.add("ball", #{position: vec3(0, 3, 0)}); }
            if t == 4 { scene["ball[0]"].remove(); scene.add(#{name: "c", shape: #{Box: #{}}, position: vec3(5, 2, 0), body: #{Dynamic: #{}}}); }
        }"#,
    );
    assert_at(studio.place_at(3.9, "ball[1]"), [0.0, 1.5, 0.0], 0.01);
    assert_at(studio.place_at(6.0, "ball[1]"), [0.0, 0.5, 0.0], 0.01);
    assert_at(studio.position("c"), [5.0, 0.5, 0.0], 0.01);
}
