//! Hover, go to definition, the outline, colour swatches and formatting.

use serde_json::{Value, json};

use super::client::{Editor, edited, range_of};

const PARTS: &str = "Scene(\n    materials: {/* 🌬 */ \"oak\": Phong(color: \"tan\")},\n)";

#[test]
fn hover_gives_the_docs_the_kind_and_the_default() {
    let mut editor = Editor::start(&[("parts.ron", PARTS)]);
    let mut hover = |marked| editor.ask("hover", "scene.ron", marked)["contents"]["value"].as_str().map(str::to_owned);
    let roughness = "**roughness**: a number from 0 to 1\n\n0 is a mirror, 1 is chalk. Left out, `0.5`.";
    assert_eq!(hover("Scene(nodes: [(material: Pbr(rough|ness: 1").unwrap(), roughness);
    assert!(hover("Scene(nodes: [(repeat: Ri|ng())])").unwrap().contains("- `axis: Y` The axis to turn about."));
    assert!(
        hover("Scene(include: [\"parts.ron\"], nodes: [(material: \"o|ak\")])")
            .unwrap()
            .contains("Phong(color: \"tan\")")
    );
    assert_eq!(hover("Scene(seed: 1,  |  )"), None);
}

#[test]
fn definitions_are_found_across_files() {
    let mut editor = Editor::start(&[("my parts/é.ron", PARTS)]);
    let found =
        editor.ask("definition", "scene.ron", "Scene(include: [\"my parts/é.ron\"], nodes: [(material: \"o|ak\")])");
    assert_eq!(found, json!({"uri": editor.uri("my parts/é.ron"), "range": range_of(PARTS, "\"oak\"")}));
    let found = editor.ask("definition", "scene.ron", "Scene(include: [\"my pa|rts/é.ron\"])");
    assert_eq!(found["uri"], editor.uri("my parts/é.ron"));
    let text = "Scene(prefabs: {\"mill\": ()}, nodes: [(prefab: \"mi|ll\")])";
    assert_eq!(editor.ask("definition", "scene.ron", text)["range"], range_of(text, "\"mill\""));
    assert_eq!(editor.ask("definition", "scene.ron", "Scene(nodes: [(prefab: \"no|ne\")])"), Value::Null);
}

#[test]
fn the_outline_is_the_tree_of_names() {
    fn names(symbols: &Value) -> String {
        let name = |symbol: &Value| format!("{}({})", symbol["name"].as_str().unwrap(), names(&symbol["children"]));
        symbols.as_array().unwrap().iter().map(name).collect::<Vec<_>>().join(" ")
    }
    let text = r#"Scene(params: {"yaw": Number()}, nodes: [(name: "head", children: [(name: "eye"), (), (shape: "#;
    let outline = Editor::start(&[]).ask("documentSymbol", "scene.ron", text);
    assert_eq!(names(&outline), "params(yaw()) nodes(head(eye() #0() #1()))");
    assert_eq!(outline[1]["children"][0]["selectionRange"], range_of(text, "\"head\""));
}

#[test]
fn only_colours_get_swatches() {
    let text = r#"Scene(background: "red", ambient: 0.5, nodes: [(name: "blue", position: (1, 1, 1),
        material: Shader(color: (0, 1, 0, 0.5), uniforms: {"wind": (1, 0, 0)}))])"#;
    let mut editor = Editor::start(&[]);
    let swatches = editor.ask("documentColor", "scene.ron", text);
    let expected = json!([
        {"range": range_of(text, "\"red\""), "color": {"red": 1.0, "green": 0.0, "blue": 0.0, "alpha": 1.0}},
        {"range": range_of(text, "(0, 1, 0, 0.5)"), "color": {"red": 0.0, "green": 1.0, "blue": 0.0, "alpha": 0.5}},
    ]);
    assert_eq!(swatches, expected);
    for (swatch, spelling) in [(&swatches[0], "\"#ff0000\""), (&swatches[1], "(0, 1, 0, 0.5)")] {
        let asked = json!({"textDocument": {"uri": editor.uri("scene.ron")}, "color": swatch["color"], "range": swatch["range"]});
        assert_eq!(editor.request("textDocument/colorPresentation", asked)[0]["label"], spelling);
    }
}

#[test]
fn formatting_edits_only_a_text_that_parses() {
    let (mut editor, text) = (Editor::start(&[]), "Scene(\r\nseed:1) // 🌬");
    assert_eq!(edited(text, &editor.ask("formatting", "scene.ron", text)[0]), "Scene(\r\n    seed: 1,\r\n) // 🌬\r\n");
    assert_eq!(editor.ask("formatting", "scene.ron", "Scene(seed:"), Value::Null);
}

#[test]
fn odd_requests_get_an_error_and_the_server_goes_on() {
    let mut editor = Editor::start(&[]);
    assert_eq!(editor.try_request("textDocument/rename", json!({})), Err(-32601));
    assert_eq!(editor.try_request("textDocument/hover", json!({"position": 1})), Err(-32602));
    editor.notify("textDocument/didChange", json!("nonsense"));
    editor.open("scene.ron", "Scene()");
    for name in ["scene.ron", "unopened.ron"] {
        let far = json!({"textDocument": {"uri": editor.uri(name)}, "position": {"line": 99, "character": 99}});
        assert_eq!(editor.request("textDocument/hover", far), Value::Null);
    }
}
