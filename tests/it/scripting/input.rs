//! The keyboard and the mouse.

use glam::{Vec3, dvec3, vec2};
use pinwheel::internals::script::{Input, Pointer};

use super::{assert_gives, assert_refused, prints, staged};

/// What `shown` is in each of the ticks that get these inputs.
fn with_inputs(shown: &str, inputs: &[Input]) -> Vec<String> {
    let mut studio = staged(&format!("fn tick(t) {{ if t > 0 {{ print({shown}); }} }}"));
    for (tick, input) in (1..).zip(inputs) {
        studio.player.set_input(input.clone());
        studio.player.play_to(f64::from(tick) / 60.0);
    }
    prints(studio, 0.0)
}

#[test]
fn a_key_is_pressed_held_and_released() {
    let down = Input { keys: ["a".to_owned()].into(), ..Input::default() };
    let shown = r#"[input.pressed("A"), input.key("a"), input.released("a"), input.axis("a", "d")]"#;
    let expected = ["[true, true, false, -1]", "[false, true, false, -1]", "[false, false, true, 0]"];
    assert_eq!(with_inputs(shown, &[down.clone(), down, Input::default()]), expected);
    assert_refused(&[(r#"input.key("spcae")"#, "did you mean `space`?")]);
}

#[test]
fn the_pointer_finds_the_node_and_the_point_under_it() {
    let pointer = Pointer {
        aspect: 1.0,
        position: vec2(0.5, 0.0),
        ray_origin: dvec3(1.0, 2.0, 10.0),
        ray_direction: Vec3::NEG_Z,
    };
    let hovering = Input { pointer: Some(pointer), ..Input::default() };
    let clicking = Input { buttons: [true, false, false], ..hovering.clone() };
    let away = Input {
        pointer: Some(Pointer { position: vec2(1.0, 1.0), ray_direction: Vec3::Y, ..pointer }),
        ..clicking.clone()
    };
    let shown =
        "[input.hovered, input.clicked, input.hit_point, input.on_plane(vec3(), vec3(0, 0, 1)), input.movement]";
    let expected = [
        "[a, (), vec3(1, 2, 3.5), vec3(1, 2, 0), vec3(0, 0, 0)]",
        "[a, a, vec3(1, 2, 3.5), vec3(1, 2, 0), vec3(0, 0, 0)]",
        "[(), (), (), (), vec3(0.5, 1, 0)]",
    ];
    assert_eq!(with_inputs(shown, &[hovering, clicking, away]), expected);
}

#[test]
fn with_no_window_there_is_no_pointer() {
    assert_gives(&[(
        r#"[input.pointer, input.hovered, input.ray_origin, input.key("mouse_left")]"#,
        "[(), (), (), false]",
    )]);
}
