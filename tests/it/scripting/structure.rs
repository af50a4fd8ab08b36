//! Adding, removing and reparenting nodes.

use super::{Studio, assert_gives, assert_refused, prints};

#[test]
fn prefabs_are_added_with_numbers_names_arguments_and_properties() {
    assert_gives(&[
        (
            r#"[scene.add("ball"), scene.add("ball")["core"], scene["arm"].add("ball")]"#,
            "[ball[0], ball[1]/core, arm/ball[2]]",
        ),
        (
            r#"let b = scene.add("ball", #{ name: "moon", position: [1, 2, 3], color: "red" }); [b, b.position, b.color]"#,
            "[moon, vec3(1, 2, 3), #ff0000]",
        ),
        (
            r#"let b = scene.add("ball", #{ args: #{ size: 2.5, look: "gold" } }); [b.shape.radius, b.material.metallic]"#,
            "[2.5, 1]",
        ),
        (r#"scene.add("ball", #{ args: #{ look: #{ Unlit: #{ color: rgb(0, 1, 0) } } } }).color"#, "#00ff00"),
        (r#"scene.add(#{ shape: #{ Box: #{ size: [2, 4, 6] } } }).bounds.max"#, "vec3(1, 2, 3)"),
        (r#"try { scene.add("ball", #{ position: 1 }); } catch {} scene.all("ball").len"#, "0"),
    ]);
}

#[test]
fn a_removed_node_is_gone_for_good_though_its_slot_is_used_again() {
    assert_gives(&[
        (
            r#"let h = scene["hand"]; scene["arm"].remove(); scene.add("ball"); [h.exists, scene.find("hand"), h]"#,
            "[false, (), a removed node]",
        ),
        (r#"let all = scene.all("blade"); scene["mill[0]"].remove(); [all.len, all[0]]"#, "[4, mill[1]/blade[0]]"),
        (r#"let n = 0; for node in scene.all("mill[*]") + scene.all("blade") { n += 1; node.remove(); } n"#, "2"),
        (r#"let all = scene.all("*"); all.remove(); scene.children.len"#, "0"),
    ]);
}

#[test]
fn reparenting_keeps_the_place_in_the_world_unless_told_not_to() {
    assert_gives(&[
        (
            r#"let a = scene["a"]; a.reparent(scene["hand"]); [a, a.world_position, a.scale]"#,
            "[arm/hand/a, vec3(1, 2, 3), vec3(0.5, 0.5, 0.5)]",
        ),
        (
            r#"let h = scene["hand"]; h.reparent(scene); [h, h.position, h.rotation]"#,
            "[hand, vec3(12, 0, 0), vec3(0, 90, 0)]",
        ),
        (r#"let h = scene["hand"]; h.reparent(scene["a"], false); h.world_position"#, "vec3(1, 2, 4)"),
    ]);
}

#[test]
fn an_added_nodes_script_starts_in_that_tick_and_ends_with_the_node() {
    let scene = r#"Scene(prefabs: {"spark": (script: "spark.rhai")}, scripts: ["main.rhai"])"#;
    let main =
        r#"fn tick(t) { if t == 0 { scene.add("spark", #{ position: [5, 0, 0] }); } print(scene.all("spark").len); }"#;
    let spark = r#"let age = 0; print(`born at ${node.position.x}`); fn tick() { age += 1; if age == 2 { node.remove(); } print("alive"); }"#;
    let studio = Studio::new(&[("scene.ron", scene), ("main.rhai", main), ("spark.rhai", spark)]);
    assert_eq!(prints(studio, 3.0 / 60.0), ["1", "born at 5", "1", "alive", "1", "alive", "0"]);
}

#[test]
fn what_the_hierarchy_cannot_hold_is_refused() {
    assert_refused(&[
        (r#"scene.add("bal")"#, "did you mean `ball`?"),
        (r#"scene.add("ball", #{ name: "a" })"#, "two siblings"),
        (r#"for name in ["x", "y", "x"] { scene.add("ball", #{ name: name }).add(#{ name: "in" }); }"#, "two siblings"),
        (r#"scene.add("ball", #{ postion: vec3() })"#, "did you mean `position`?"),
        (r#"scene.add("ball", #{ args: #{ sise: 1 } })"#, "did you mean `size`?"),
        (r#"scene.add("ball", #{ args: #{ size: "1), position: (9, 9, 9" } })"#, "size"),
        (r#"let a = scene["a"]; a.remove(); a.position.x = 1"#, "has been removed"),
        (r#"scene["arm"].reparent(scene["hand"])"#, "below itself"),
        (r#"let top = scene["a"]; loop { top = top.add("ball"); }"#, "levels deep"),
        ("scene.camera.remove()", "outside the hierarchy"),
    ]);
}
