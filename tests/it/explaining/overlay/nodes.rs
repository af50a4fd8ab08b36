//! The overlay's nodes as scripts, saves and exports meet them.

use glam::{Vec3, dvec3, vec2};
use pinwheel::internals::script::{Input, Pointer};

use super::{LIME, RED, SIZE, assert_extent, draw_with, extent, offscreen, open};
use crate::playing::{Studio, assert_near};
use crate::support::Project;

fn scripted(fields: &str, script: &str) -> Studio {
    Studio::scripted(&fields.replace('\'', "\""), script)
}

#[test]
fn scripts_find_add_and_remove_them_and_a_save_carries_that_over() {
    let fields =
        "background: 'black', prefabs: {'dot': (shape: Circle(radius: 0.05, color: 'red'))}, nodes: [(name: 'ball')],
        overlay: [(name: 'panel', position: (0.5, 0.5, 0)), (name: 'doomed', prefab: 'dot')]";
    let script = r#"print([scene.ball.in_overlay, scene.panel.in_overlay]);
        fn tick(t) {
            if t == 0.5 { print(scene.panel.add("dot", #{position: vec3(0.25, 0, 0)}).in_overlay); scene.doomed.remove(); }
        }"#;
    let mut studio = scripted(fields, script);
    studio.player.play_to(1.0);
    assert_eq!(studio.player.take_prints(), ["[false, true]", "true"]);
    let mut offscreen = offscreen();
    assert_extent(&draw_with(&mut offscreen, &mut studio, SIZE), RED, [290, 90, 310, 110]);
    for (old, new) in [("(0.5, 0.5, 0)", "(0.5, 0.25, 0)"), ("overlay: [", "overlay: [(), "), ("0.25, 0)", "0.25)")] {
        studio.save("scene.ron", old, new);
        assert_extent(&draw_with(&mut offscreen, &mut studio, SIZE), RED, [290, 40, 310, 60]);
    }
    assert_eq!(studio.errors().len(), 1);
    studio.player.seek(0.0);
    assert_extent(&draw_with(&mut offscreen, &mut studio, SIZE), RED, [0, 0, 10, 10]);
}

#[test]
fn a_save_of_one_value_there_revises_the_world_in_place() {
    let mut studio =
        open("nodes: [(name: 'a')], overlay: [(name: 'b'), (children: [(), (name: 'c', position: (0.1, 0, 0))])]");
    let stamp = studio.player.world().structure_stamp();
    studio.save("scene.ron", "0.1", "0.2");
    assert_eq!(studio.player.world().structure_stamp(), stamp);
    assert_near(studio.position("c"), [0.2, 0.0, 0.0]);
    assert!(studio.player.world().in_overlay(studio.node("c")));
}

#[test]
fn a_name_is_used_once_at_the_top_of_both_lists() {
    Studio::with_problems(&[("scene.ron", r#"Scene(nodes: [(name: "a")], overlay: [(name: "a")])"#)])
        .assert_error("two siblings are named `a`");
}

#[test]
fn world_positions_are_shares_of_the_picture_through_turned_parents() {
    let fields =
        "aspect: (2, 1), overlay: [(name: 'other', position: (0.1, 0.1, 0)), (name: 'arm', position: (0.5, 0.5, 0),
        rotation: (0, 0, 90), children: [(name: 'tip', shape: Rectangle(size: (0.1, 0.1)), position: (0.1, 0, 0))])]";
    let script = r#"let tip = scene.tip;
        scene.other.position = scene.arm.to_world(vec3(0.1, 0, 0)) + tip.bounds.size;
        fn tick(t) { if t == 0.5 { tip.reparent(scene.other); } }"#;
    let mut studio = scripted(fields, script);
    assert!(studio.position("other").abs_diff_eq(dvec3(0.55, 0.5, 0.0), 1e-6), "{}", studio.position("other"));
    let before = studio.state().pop().unwrap().1;
    assert_near(before.w_axis.truncate(), [0.5, 0.3, 0.0]);
    studio.player.play_to(1.0);
    assert!(studio.state()[1].0 == "other/tip" && studio.state()[1].1.abs_diff_eq(before, 1e-9));
}

#[test]
fn to_screen_gives_the_place_where_a_point_is_drawn() {
    for camera in ["position: (3, 2, 6), fov: 50", "position: (3, 2, 6), orthographic: 5", "fov: 30"] {
        let fields = format!(
            "aspect: (2, 1), background: 'black', camera: ({camera}),
            nodes: [(name: 'ball', shape: Sphere(radius: 0.1), position: (1.5, 1, -1), material: Unlit(color: 'lime')), (shape: Box(), material: Unlit(color: 'blue'))],
            overlay: [(name: 'mark')]"
        );
        let mut studio = scripted(&fields, "fn tick(t) { scene.mark.position = scene.to_screen(scene.ball); }");
        let [left, top, right, bottom] = extent(&draw_with(&mut offscreen(), &mut studio, SIZE), LIME).map(f64::from);
        let seen = dvec3((left + right) / 800.0, (top + bottom) / 400.0, 0.0);
        assert!(studio.position("mark").abs_diff_eq(seen, 0.005), "{camera}: {}, not {seen}", studio.position("mark"));
    }
    let behind = "scene.mark.position = scene.to_screen(vec3(0, 0, 9));";
    assert!(
        scripted("camera: (position: (0, 0, 5)), overlay: [(name: 'mark')]", behind).position("mark").length() > 10.0
    );
}

#[test]
fn the_pointer_finds_the_frontmost_and_rays_find_none() {
    let fields = "nodes: [(name: 'ball', shape: Sphere())], overlay: [
        (name: 'panel', shape: Rectangle(size: (0.2, 0.2)), position: (0.2, 0.2, 0)),
        (name: 'button', shape: Circle(radius: 0.05), position: (0.2, 0.2, 0)),
        (name: 'line', shape: Line(points: [(0.5, 0.1, 0), (0.7, 0.3, 0)])),
        (name: 'words', shape: Label(text: 'a   b', size: 0.1), position: (0.8, 0.8, 0)),
        (name: 'clear', shape: Rectangle(color: '#0000'), position: (0.5, 0.5, 0)),
        (name: 'hidden', shape: Rectangle(), position: (0.5, 0.5, 0), visible: false),
        (name: 'wall', shape: Box(size: (0.01, 0.01, 0.01)), position: (0, 0, 3)),
    ]";
    let script =
        "print(scene.raycast(vec3(0, 0, 9), vec3(0, 0, -1)).node); fn tick(t) { if t > 0 { print(input.hovered); } }";
    let mut studio = scripted(fields, script);
    let cases = [
        (0.2, 0.24, "button"),
        (0.23, 0.2, "panel"),
        (0.31, 0.2, "ball"),
        (0.6, 0.2, "line"),
        (0.6, 0.25, "ball"),
        (0.8, 0.8, "words"),
    ];
    assert_eq!(studio.player.take_prints(), ["ball"]);
    for (tick, (x, y, expected)) in (1..).zip(cases) {
        let position = vec2(2.0 * x - 1.0, 1.0 - 2.0 * y);
        let pointer = Pointer { position, aspect: 2.0, ray_origin: dvec3(0.0, 0.0, 9.0), ray_direction: Vec3::NEG_Z };
        studio.player.set_input(Input { pointer: Some(pointer), ..Input::default() });
        studio.player.play_to(f64::from(tick) / 60.0);
        assert_eq!(studio.player.take_prints(), [expected], "at {x}, {y}");
    }
}

#[test]
fn gltf_is_without_it_and_says_so() {
    let overlay = r#"overlay: [(name: "panel", shape: Rectangle(), keys: {"position.x": [(at: 0, value: 0), (at: 1, value: 1)]})]"#;
    let project = Project::with_scene(&format!("Scene(duration: 1, nodes: [(shape: Box())], {overlay})"));
    let warned = project.run(&["export", "scene.ron", "-o", "with.glb"]).succeeded();
    assert!(warned.stderr.contains("the scene's `overlay`"), "{}", warned.stderr);
    project.edit("scene.ron", overlay, "");
    project.run(&["export", "scene.ron", "-o", "without.glb"]).succeeded();
    let [with, without] = ["with.glb", "without.glb"].map(|name| std::fs::read(project.path(name)).unwrap());
    assert!(with == without);
}
