//! One node: its values, its place in the world, and finding it.

use super::{Studio, assert_gives, assert_refused, prints};

#[test]
fn values_are_read_and_written_whole_or_by_component() {
    assert_gives(&[
        (r#"scene["a"].position"#, "vec3(1, 2, 3)"),
        (r#"let a = scene["a"]; a.position.y += 5; a.position"#, "vec3(1, 7, 3)"),
        (r#"let a = scene["a"]; a.position = [4, 5, 6.5]; a.position *= 2; a.position"#, "vec3(8, 10, 13)"),
        (r#"let a = scene["a"]; a.position[2] = 9; a.position"#, "vec3(1, 2, 9)"),
        (r#"let a = scene["a"]; a.scale = 3; a.scale.x = 1; a.scale"#, "vec3(1, 3, 3)"),
        (r#"let p = scene["a"].position; p.y = 0; scene["b"].position = p; scene["b"].position"#, "vec3(1, 0, 3)"),
        (r#"scene["a"].visible = false; scene["a"].visible"#, "false"),
        (r#"scene["a"].color"#, "#336699"),
        (r#"scene["a"].color = "orange"; [scene["a"].color, scene["b"].color]"#, "[#ffa500, #336699]"),
        (r#"let a = scene["a"]; a.color = "red"; a.color = (); a.color"#, "#336699"),
        (r#"let a = scene["a"]; a.color.r = 1; a.color"#, "#ff6699"),
    ]);
}

/// The arm is at (10, 0, 0), twice the size, and turned so that its Z is the world's X.
#[test]
fn world_values_follow_the_hierarchy_and_earlier_writes() {
    assert_gives(&[
        (r#"scene["hand"].world_position"#, "vec3(12, 0, 0)"),
        (r#"scene["arm"].rotation.y = 180; scene["hand"].world_position"#, "vec3(10, 0, -2)"),
        (r#"scene["mill[0]/blade[1]"].world_position"#, "vec3(-1, 0, 20)"),
        (r#"let h = scene["hand"]; [h.forward, h.right, h.up]"#, "[vec3(-1, 0, 0), vec3(0, 0, -1), vec3(0, 1, 0)]"),
        (r#"let h = scene["hand"]; [h.world_rotation, h.world_scale]"#, "[vec3(0, 90, 0), vec3(2, 2, 2)]"),
        (r#"scene["arm"].to_world(vec3(1, 1, 0))"#, "vec3(10, 2, -2)"),
        (r#"scene["arm"].to_local(vec3(10, 2, -2))"#, "vec3(1, 1, 0)"),
        (r#"scene["hand"].distance_to(scene["b"])"#, "13"),
        (
            r#"scene["a"].scale.x = 4; let b = scene["a"].bounds; [b.min, b.size]"#,
            "[vec3(-1, 1.5, 2.5), vec3(4, 1, 1)]",
        ),
        (r#"scene["hand"].bounds.center"#, "vec3(12, 0, 0)"),
        (
            r#"let hit = scene.raycast(vec3(1, 9, 3), vec3(0, -2, 0)); [hit.node, hit.point, hit.distance]"#,
            "[a, vec3(1, 2.5, 3), 6.5]",
        ),
        (r#"scene.raycast(vec3(1, 9, 3), vec3(0, 1, 0)) == ()"#, "true"),
    ]);
}

#[test]
fn nodes_turn_and_move_by_their_own_axes() {
    assert_gives(&[
        (r#"let arm = scene["arm"]; arm.rotate(vec3(1, 0, 0), 90); arm.up"#, "vec3(1, 0, 0)"),
        (r#"let arm = scene["arm"]; arm.move_by(vec3(0, 0, -3)); arm.position"#, "vec3(7, 0, 0)"),
        (r#"let h = scene["hand"]; h.look_at(vec3(12, 3, 4)); h.forward"#, "vec3(0, 0.6, 0.8)"),
        (r#"let h = scene["hand"]; h.look_at(scene["b"]); h.forward * 13"#, "vec3(-12, 0, -5)"),
        (r#"scene["a"].teleport([7, 8, 9]); scene["a"].position"#, "vec3(7, 8, 9)"),
    ]);
}

#[test]
fn nodes_know_their_place_in_the_hierarchy() {
    assert_gives(&[
        (
            r#"let b = scene["mill[1]/blade[3]"]; [b.index, b.copies, b.fraction, b.index_in("mill")]"#,
            "[3, 4, 0.75, 1]",
        ),
        (r#"let a = scene["a"]; [a.index, a.copies, a.fraction, a.parent]"#, "[0, 1, 0, ()]"),
        (r#"let b = scene["mill[1]"]["blade[2]"]; b.name + " " + b.path"#, "blade mill[1]/blade[2]"),
        (r#"scene["hand"].parent == scene["arm"] && scene["a"] != scene["b"]"#, "true"),
        (r#"scene["hand"].parent.position.x = 4; scene["arm"].position"#, "vec3(4, 0, 0)"),
        (r#"scene["arm"].children[0].visible = false; scene["hand"].visible"#, "false"),
        (r#"[scene["a"].name.len(), scene["a"].path.contains("a"), scene.children.len]"#, "[1, true, 8]"),
        (
            r#"[scene.find("blade"), scene.find("nothing"), scene["arm"].find("hand")]"#,
            "[mill[0]/blade[0], (), arm/hand]",
        ),
    ]);
}

#[test]
fn parameters_of_every_kind_are_read() {
    assert_gives(&[
        ("[params.speed * 1.5, params.count / 2, params.on, params.tint, params.wind.z]", "[3, 1, true, #ff0000, 3]"),
        (r#"let p = params; p.mode + params["mode"] + params.mode.len()"#, "bb1"),
    ]);
    assert_refused(&[("params.speed = 1", "speed"), ("print(params.sped)", "did you mean `speed`?")]);
}

#[test]
fn each_copy_has_its_own_node_index_and_state_and_runs_in_document_order() {
    let scene = r#"Scene(scripts: ["first.rhai"], nodes: [(name: "mill", repeat: Line(count: 2), children: [
        (name: "blade", repeat: Line(count: 2), script: "own.rhai", children: [(name: "tip")])])])"#;
    let own = r#"let count = 10 * index;
        fn tip() { node["tip"].path }
        fn tick() { count += 1; print(`${tip()} ${count} ${index_in("mill")} ${fraction}`); }"#;
    let studio =
        Studio::new(&[("scene.ron", scene), ("first.rhai", r#"fn tick() { print("scene"); }"#), ("own.rhai", own)]);
    let expected = [
        "scene",
        "mill[0]/blade[0]/tip 2 0 0",
        "mill[0]/blade[1]/tip 12 0 0.5",
        "mill[1]/blade[0]/tip 2 1 0",
        "mill[1]/blade[1]/tip 12 1 0.5",
    ];
    assert_eq!(prints(studio, 1.0 / 60.0)[5..], expected);
}

#[test]
fn the_height_of_a_field_is_that_of_its_table() {
    let fields = r#"nodes: [(name: "land", shape: HeightField(size: (2, 2), height: 1, heights: [[0, 4], [0, 4]]))]"#;
    let script = r#"let land = scene["land"]; let at = land.height_at(column([-1, 0, 1]), 0.5);
        print(at - at[0]); print(land.height_at(0, 0) == at[1]);"#;
    assert_eq!(prints(Studio::scripted(fields, script), 0.0), ["[0, 2, 4]", "true"]);
}

#[test]
fn wrong_values_and_names_are_errors_at_their_line() {
    assert_refused(&[
        (r#"scene["a"].position.x = 0.0 / 0"#, "`position.x` would be NaN"),
        (r#"scene["a"].rotation = vec3(0, 1.0 / 0, 0)"#, "`rotation.y` would be inf"),
        (r#"scene["a"].scale = 1e20"#, "past the limit"),
        (r#"scene["a"].color = rgb(1, 1, 1) * sqrt(-1)"#, "NaN"),
        (r#"scene["a"].look_at(vec3(sqrt(-1)))"#, "NaN"),
        (r#"scene["a"].rotate(vec3(), 5)"#, "no direction"),
        (r#"scene["a"].position = 1"#, "vec3"),
        (r#"scene["a"].position.x = "far""#, "number"),
        (r#"scene["a"].visible = 1"#, "true or false"),
        (r#"scene["a"].color = "blurple""#, "not a colour"),
        (r#"scene["a"].world_position.x = 5"#, "read-only"),
        (r#"scene["a"].index = 5"#, "read-only"),
        (r#"scene["hand"].parent = scene["a"]"#, "read-only"),
        (r#"scene["a"].postion = vec3()"#, "`position`?"),
        (r#"print(scene["a"].colour)"#, "`color`?"),
        (r#"scene.backgruond = "red""#, "`background`?"),
        (r#"scene["lmap"].visible = true"#, "did you mean `lamp`?"),
        (r#"scene["blade"].visible = true"#, "matches 8 nodes"),
        (r#"scene["a"].index_in("mill")"#, "mill"),
        ("node.position.x = 1", "`node`"),
    ]);
}
