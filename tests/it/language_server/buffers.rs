//! Buffers' names and shaders.

use super::client::{Editor, range_of};

const SCENE: &str = r#"Scene(buffers: {"heat": (path: "heat.wgsl", uniforms: {"rate": 1})}, scripts: ["a.rhai"])"#;
const HEAT: &str = "fn advance(in: Cell) -> vec4f { return material.rate * cell_own(in.at); }";

fn editor() -> Editor {
    Editor::start(&[("scene.ron", SCENE), ("heat.wgsl", HEAT), ("a.rhai", "")])
}

#[test]
fn a_buffer_is_offered_as_a_texture_and_to_write_to() {
    let cases = [
        ("a.rhai", r#"scene.write_buffer("|"#),
        ("scene.ron", r#"Scene(buffers: {"heat": ()}, materials: {"a": Unlit(texture: "|")})"#),
        ("scene.ron", r#"Scene(buffers: {"heat": (), "b": (textures: {"map": "|"})})"#),
    ];
    for (file, marked) in cases {
        let menu = editor().ask("completion", file, marked);
        assert_eq!(menu[0]["label"], "heat", "{marked}");
    }
}

#[test]
fn a_buffers_shader_is_checked_with_its_scene_or_alone() {
    let mut editor = editor();
    for (file, right, wrong) in [("heat.wgsl", "rate", "raet"), ("lone.wgsl", "cell_own", "sell_own")] {
        let shader = HEAT.replace(right, wrong);
        let shader = if file == "lone.wgsl" { shader.replace("material.rate", "2") } else { shader };
        editor.open(file, &shader);
        assert_eq!(editor.problems(file, 1)[0]["range"], range_of(&shader, wrong));
        editor.change(file, range_of(&shader, wrong), right);
        editor.problems(file, 0);
    }
}
