//! A group does what the loop over its nodes does.

use super::{Studio, assert_gives, assert_refused};

/// The group `g` crosses chunks and has gaps, ring turns and a skewed parent. `h` is a run of slots.
const FIELDS: &str = r#"materials: {"one": Phong(), "two": Pbr()}, nodes: [
    (name: "mill", repeat: Scatter(count: 60, rotation: (40, 360, 40), scale: (0.5, 2)), scale: (1, 2, 3), children: [
        (name: "blade", repeat: Ring(count: 5), position: (1, 2, 3), rotation: (10, 20, 30), shape: Box(), material: "one",
         light: Point(), camera: (), children: [(name: "tip", shape: Label())])]),
    (name: "cube", repeat: Grid(count: (20, 1, 15))), (name: "hook", position: (5, 6, 7), rotation: (0, 30, 0))]"#;

const SETUP: &str = r#"let g = scene.all("blade"); let h = scene.all("cube"); let tips = scene.all("tip");
    let x = random_column(300); let v = random_direction(300) * 5; let c = hsl(360 * x, 1, 0.5);"#;

/// All that scripts can change, for every node.
fn state_after(code: &str) -> Vec<String> {
    let mut studio = Studio::scripted(FIELDS, &format!("{SETUP} {code}"));
    let printed = studio.player.take_prints();
    let world = studio.player.world();
    let describe = |node| {
        let content = world.content(node);
        let parts =
            (&content.light, &content.lens, &content.trail, content.drawing.as_ref().map(|drawing| &drawing.shape));
        let own = (world.pose(node), world.is_visible(node), world.color(node), world.material(node));
        format!("{} {own:?} {parts:?}", world.path(node))
    };
    world.nodes().map(describe).chain(printed).collect()
}

#[test]
fn every_write_equals_its_loop() {
    let untouched = state_after("");
    for write in [
        "g.position = v",
        "h.position = v",
        "g.position.y = x",
        "h.rotation.z += 90 * x",
        "g.rotation = vec3(1, 2, 3)",
        "h.position -= v",
        "g.position = [1, 2, 4]",
        "g.scale = x",
        "h.scale = 2",
        "g.scale.x *= h.index",
        "g.position = h.position",
        "g.visible = x > 0.5",
        "h.visible = false",
        "g.color = c",
        r#"h.color = "red""#,
        "g.color.g = x",
        "g.rotate(v, 90 * x)",
        "g.look_at(v)",
        "g.look_at(h)",
        r#"g.look_at(scene["hook"])"#,
        "g.move_by(v)",
        "h.teleport(v)",
        "g.light.intensity = x",
        "g.light.color = c",
        "g.fov += x",
        "g.material.shininess = 3",
        r#"g.material = "two""#,
        "g.shape.size.x = 2",
        "g.trail = #{ seconds: 1 }",
        r#"tips.text = "a""#,
        "tips.text = h.index",
        "tips.text = h.path",
        "g.remove()",
        "g.reparent(h)",
        r#"h.reparent(scene["hook"], false)"#,
    ] {
        let in_a_loop = format!(
            "let all = [g.to_array(), h.to_array(), tips.to_array(), x.to_array(), v.to_array(), c.to_array()];
            for i in 0..300 {{
                let g = all[0][i]; let h = all[1][i]; let tips = all[2][i]; let x = all[3][i]; let v = all[4][i]; let c = all[5][i];
                {write};
            }}"
        );
        let at_once = state_after(&format!("{write};"));
        assert!(at_once != untouched, "{write} changes nothing");
        assert!(at_once == state_after(&in_a_loop), "{write} differs from its loop");
    }
}

#[test]
fn every_read_equals_its_loop() {
    let reads = [
        "position",
        "rotation",
        "scale",
        "visible",
        "color",
        "world_position",
        "world_rotation",
        "world_scale",
        "forward",
        "right",
        "up",
        "index",
        "copies",
        "fraction",
        r#"index_in("mill")"#,
        "name",
        "path",
        "parent",
        "children",
        "fov",
        "light.intensity",
        "light.color",
        "shape.size",
        r#"all("tip")"#,
        "to_world(vec3(1, 2, 3))",
        "to_local(vec3(1, 2, 3))",
        r#"distance_to(scene["hook"])"#,
    ];
    let compare = |read: &str| {
        format!(
            r#"{{ let column = g.{read}; let same = 0;
            for (node, i) in g {{ let one = node.{read}; if type_of(one) == "Group" {{ one = one[0]; }} if `${{one}}` == `${{column[i]}}` {{ same += 1; }} }}
            print(same); }}"#
        )
    };
    let changes = "g.visible = x > 0.5; g.color = c; g.light.intensity = x;";
    let mut studio = Studio::scripted(FIELDS, &format!("{SETUP} {changes} {}", reads.map(compare).join("\n")));
    let agreeing: Vec<_> = reads.into_iter().zip(studio.player.take_prints()).collect();
    assert_eq!(agreeing, reads.map(|read| (read, "300".to_owned())));
}

#[test]
fn groups_are_picked_from_and_joined() {
    let g = r#"let g = scene.all("blade");"#;
    for (code, expected) in [
        ("[g.len, g.len(), g.is_empty(), g[-1], g[1..3].len]", "[8, 8, false, mill[1]/blade[3], 2]"),
        ("g[g.index == 2].position.y = 7; g.position.y", "[1, 1, 7, 1, 1, 1, 7, 1]"),
        ("g[[5, 0]].to_array()", "[mill[1]/blade[1], mill[0]/blade[0]]"),
        ("g.position[2] = vec3(4); g.position.x", "[0, 0, 4, 0, 0, 0, 0, 0]"),
        ("g.position.x[g.index > 2] = 1; g.position.x", "[0, 0, 0, 1, 0, 0, 0, 1]"),
        (
            r#"[scene["a"] in g, g[3] in g, group([scene["a"], g]).len, g == scene.all("mill/blade")]"#,
            "[false, true, 9, true]",
        ),
        (r#"let mills = scene.all("mill"); mills["blade[1]"].scale = 2; g.scale.x"#, "[1, 2, 1, 1, 1, 2, 1, 1]"),
        ("let before = g.position; g.position.y = 5; before.y[0]", "1"),
        ("let p = g.position; g.position.x = 5; p.y += 1; g.position = p; g[0].position", "vec3(0, 2, 0)"),
        (
            r#"let none = g[g.index > 9]; none.position.y += 1; none.color = none.color; none.light.intensity = 1; none.len"#,
            "0",
        ),
    ] {
        assert_gives(&[(&format!("{g} {code}"), expected)]);
    }
}

#[test]
fn a_wrong_column_is_refused_whole() {
    assert_refused(&[
        (
            r#"let g = scene.all("blade"); g.position.y = sqrt(2 - g.index)"#,
            "`position.y` of `mill[0]/blade[3]` would be NaN",
        ),
        (r#"let g = scene.all("blade"); g.scale = column([1, 2])"#, "2 rows, but the group has 8 nodes"),
        (r#"let g = scene.all("blade"); g.look_at(scene.all("mill"))"#, "2 rows, but the group has 8 nodes"),
        (r#"let g = scene.all("blade"); g[8].visible = true"#, "no node 8 in a group of 8"),
        (r#"let g = scene.all("blade"); scene["a"].position.x = g.index"#, "column"),
        (r#"let g = scene.all("blade"); if g.index > 1 { print(1); }"#, "select"),
    ]);
}
