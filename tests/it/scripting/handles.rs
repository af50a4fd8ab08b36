//! What comes back to the scene from a value that a script has taken out of it.

use super::{assert_gives, assert_refused, prints, staged};

#[test]
fn a_part_that_was_put_aside_can_be_put_back_or_swapped() {
    assert_gives(&[
        (
            r#"let n = scene["a"]; let old = n.material; n.material = #{ Unlit: #{ color: "blue" } }; n.material = old;
            scene.materials.paint.shininess = 77; n.material.shininess"#,
            "77",
        ),
        (r#"let n = scene["lamp"]; let old = n.light; n.light.intensity = 5; n.light = old; n.light.intensity"#, "1"),
        (r#"let n = scene["lamp"]; let it = n.light; it.intensity = 5; n.light = it; n.light.intensity"#, "5"),
        (
            r#"let a = scene["a"]; let b = scene["b"]; let first = a.shape; a.shape = b.shape; b.shape = first;
            [a.shape.radius, b.shape.size]"#,
            "[0.5, vec3(1, 1, 1)]",
        ),
        ("scene.fog = #{ end: 9 }; let old = scene.fog; scene.fog = (); scene.fog = old; scene.fog.end", "9"),
    ]);
}

#[test]
fn putting_back_what_is_there_is_no_mistake() {
    assert_gives(&[
        (r#"let n = scene["a"]; n.position.x = 7; scene["a"] = n; scene["a"].position.x"#, "7"),
        (r#"let g = scene.all("blade"); let n = g[1]; n.scale = 3; g[1] = n; g[1].scale.x"#, "3"),
        (
            r#"let g = group([scene["a"]]); let m = g.material; m.shininess = 4; g.material = m; g[0].material.shininess"#,
            "4",
        ),
        (r#"let g = scene.all("blade")[0..0]; let c = g.material.color; g.material.color = c; g.material"#, "Fields"),
    ]);
    assert_refused(&[
        (r#"let g = scene.all("blade"); g[0] = g[1]"#, "cannot be replaced"),
        (r#"let g = group([scene["a"]]); let m = g.material; g.material = "gold"; g.material = m"#, "not a copy"),
    ]);
}

#[test]
fn a_closure_can_change_the_items_of_a_shapes_list() {
    let code = r#"let n = scene["a"]; n.shape = #{ Line: #{ points: [[0, 0, 0], [1, 1, 1]] } };
        n.shape.points.for_each(|| this.y += 1); n.shape.points"#;
    assert_gives(&[(code, "[vec3(0, 1, 0), vec3(1, 2, 1)]")]);
}

#[test]
fn a_method_that_sets_this_works_on_a_copy_of_a_parameter_or_of_what_was_looked_up() {
    let script = r#"fn half() { this /= 2; this }
        fn root() { while this.parent != () { this = this.parent; } this }
        print([params.speed.half(), params.speed, scene["hand"].root()]);"#;
    assert_eq!(prints(staged(script), 0.0), ["[1, 2, arm]"]);
}
