//! The exact text that inserting, removing, moving and renaming give, and that undo takes it back to the byte.

use pinwheel::Diagnostic;
use pinwheel::internals::diagnostic::SourceText;
use pinwheel::internals::edit::Edits;
use pinwheel::internals::format::syntax::Tree;
use pinwheel::internals::format::{Origin, parse_scene};

use super::steps;

type At<'a> = &'a dyn Fn(&str) -> Origin;

/// `A` stands for `(name: "a")`, and so on up to `D`. Each case is tried with both kinds of line end.
#[track_caller]
fn assert_gives(before: &str, edit: impl Fn(&mut Edits, At) -> Result<(), Diagnostic>, after: &str) {
    for newline in ["\n", "\r\n"] {
        let spell = |text: &str| {
            let named =
                |text: String, name: char| text.replace(name, &format!("(name: \"{}\")", name.to_ascii_lowercase()));
            ['A', 'B', 'C', 'D'].into_iter().fold(format!("{text}\n").replace('\n', newline), named)
        };
        let (source, mut edits) = (SourceText::new("scene.ron", &spell(before)), Edits::default());
        let at = |path: &str| Origin { source: source.clone(), steps: steps(path) };
        let shown = |edits: &Edits| edits.overlays().remove(0).1.unwrap_or(source.text.clone()).to_string();
        edit(&mut edits, &at).unwrap();
        assert_eq!(shown(&edits), spell(after));
        parse_scene(&SourceText::new("scene.ron", &shown(&edits))).unwrap();
        let tree = edits.read(&Origin::root(&source), |document, _| format!("{:?}", document.root()));
        assert_eq!(tree, format!("{:?}", Tree::parse(&spell(after)).root));
        edits.undo();
        assert_eq!((shown(&edits), edits.is_dirty(), edits.can_undo()), (spell(before), false, false));
        edits.redo();
        assert_eq!(shown(&edits), spell(after));
    }
}

#[track_caller]
fn assert_inserts(before: &str, index: usize, after: &str) {
    let insert = |edits: &mut Edits, at: At| edits.insert(&at("nodes"), index, "(name: \"d\")");
    assert_gives(&format!("(nodes: {before})"), insert, &format!("(nodes: {after})"));
}

#[track_caller]
fn assert_removes(before: &str, index: usize, after: &str) {
    let remove = |edits: &mut Edits, at: At| edits.remove(&at("nodes").join(index));
    assert_gives(&format!("(nodes: {before})"), remove, &format!("(nodes: {after})"));
}

#[test]
fn a_new_item_follows_the_layout_of_its_neighbours() {
    assert_inserts("[]", 0, "[D]");
    assert_inserts("[A, B]", 0, "[D, A, B]");
    assert_inserts("[A,B]", 1, "[A,D,B]");
    assert_inserts("[ A /* a */, ]", 9, "[ A /* a */, D, ]");
    assert_inserts("[ // top\n\tA, // a\n\t// b\n\tB\n]", 0, "[ // top\n\tD,\n\tA, // a\n\t// b\n\tB\n]");
    assert_inserts("[\n  A, // a\n  // b\n  B\n]", 1, "[\n  A, // a\n  D,\n  // b\n  B\n]");
    assert_inserts("[\n  A,\n  B // b\n]", 2, "[\n  A,\n  B, // b\n  D\n]");
    assert_inserts("[\n  A,\n\n  B,\n]", 2, "[\n  A,\n\n  B,\n\n  D,\n]");
    assert_inserts("[\n  A,\n\n  B,\n]", 0, "[\n  D,\n\n  A,\n\n  B,\n]");
    assert_inserts("[A,\n   B]", 0, "[D,\n   A,\n   B]");
    assert_inserts("[A,\n   B]", 1, "[A,\n   D,\n   B]");
    assert_inserts("[A,\n   B]", 2, "[A,\n   B,\n   D]");
    assert_inserts("[\n  // none yet\n]", 0, "[\n  // none yet\n  D,\n]");
    assert_inserts("[ A\n  , B\n]", 1, "[ A, D\n  , B\n]");
}

#[test]
fn a_removed_item_takes_its_line_and_leaves_the_comments_above_it() {
    assert_removes("[A]", 0, "[]");
    assert_removes("[A, B, C]", 0, "[B, C]");
    assert_removes("[A, /* b */ B, C]", 1, "[A, C]");
    assert_removes("[A, B,]", 1, "[A,]");
    assert_removes("[\n  // lights\n  A, // a\n  B,\n]", 0, "[\n  // lights\n  B,\n]");
    assert_removes("[\n  A, // a\n  B // b\n]", 1, "[\n  A // a\n]");
    assert_removes("[\n  A,\n\n  B,\n\n  C,\n]", 1, "[\n  A,\n\n  C,\n]");
    assert_removes("[\n  A,\n\n  B,\n]", 0, "[\n  B,\n]");
    assert_removes("[\n  A,\n\n  B,\n]", 1, "[\n  A,\n]");
    assert_removes("[A,\n  B]", 0, "[B]");
    assert_removes("[A,\n  B]", 1, "[A]");
    assert_removes("[\n  A, B, // both\n  C,\n]", 1, "[\n  A, // both\n  C,\n]");
}

#[test]
fn comments_travel_with_an_item_and_strings_stay_as_they_are() {
    let before = "(nodes: [\n  A,\n  // about b\n  (name: \"b\", children: [ // inside\n    C,\n  ]), // after\n])";
    let into_a = "(nodes: [\n  (name: \"a\", children: [\n    // about b\n    (name: \"b\", children: [ // inside\n      \
                  C,\n    ]), // after\n  ]),\n])";
    assert_gives(before, |edits, at| edits.move_item(&at("nodes.1"), &at("nodes.0.children"), 0), into_a);
    assert_gives(into_a, |edits, at| edits.move_item(&at("nodes.0.children.0"), &at("nodes"), 1), before);
    let twice = "(nodes: [\n  // a\n  A, // first\n  // a\n  A, // first\n  B,\n])";
    assert_gives("(nodes: [\n  // a\n  A, // first\n  B,\n])", |edits, at| edits.duplicate(&at("nodes.0")), twice);
    assert_gives(
        "(nodes: [\n  (children: [A]),\n  (name: \"two\n  lines\"), // b\n])",
        |edits, at| edits.move_item(&at("nodes.1"), &at("nodes.0.children"), 0),
        "(nodes: [\n  (children: [\n    (name: \"two\n  lines\"), // b\n    A,\n  ]),\n])",
    );
}

#[test]
fn an_origin_means_what_it_meant_before_other_items_came_and_went() {
    let edit = |edits: &mut Edits, at: At| {
        edits.remove(&at("nodes.0"))?;
        edits.move_item(&at("nodes.2"), &at("nodes.1.children"), 0)?;
        edits.insert(&at("nodes"), 0, "()")?;
        edits.change(&at("nodes.2.scale"), Some("2".into()))?;
        assert!(edits.change(&at("nodes.0.scale"), Some("2".into())).is_err());
        edits.rename(&at("markers.x"), "y")?;
        edits.change(&at("markers.x"), Some("5".into()))
    };
    let after = "(markers: {\"y\": 5}, nodes: [(), (name: \"b\", children: [(name: \"c\", scale: 2)])])";
    assert_gives("(markers: {\"x\": 1}, nodes: [A, B, C])", edit, after);
}

#[test]
fn entries_are_removed_and_renamed_in_place() {
    let before = "(\n  markers: {\n    \"x\": 1, // start\n    \"y\": 2,\n  },\n)";
    assert_gives(before, |edits, at| edits.remove(&at("markers.x")), "(\n  markers: {\n    \"y\": 2,\n  },\n)");
    assert_gives(before, |edits, at| edits.rename(&at("markers.x"), "é\""), &before.replace("\"x\"", "\"é\\\"\""));
    assert_gives(before, |edits, at| edits.remove(&at("markers.x")).and(edits.remove(&at("markers.y"))), "(\n)");
}

#[test]
fn a_track_is_made_for_its_first_key_and_gets_a_line_for_each_once_it_is_long() {
    let before = "(\n    nodes: [\n        (name: \"ball\", shape: Sphere()), // bounces\n    ],\n)";
    let key = |at: usize| format!("(at: {at}, value: (10.25, 20.25, 30.25))");
    let add = |count: usize| {
        move |edits: &mut Edits, at: At| {
            (0..count).try_for_each(|it| edits.insert(&at("nodes.0.keys.position"), it, &key(it)))
        }
    };
    let with = |keys: String| before.replace("Sphere()", &format!("Sphere(), keys: {keys}"));
    assert_gives(before, add(1), &with(format!("{{\"position\": [{}]}}", key(0))));
    let two = with(format!("{{\n            \"position\": [{}, {}],\n        }}", key(0), key(1)));
    assert_gives(before, add(2), &two);
    let lines: String = (0..4).map(|at| format!("\n                {},", key(at))).collect();
    assert_gives(before, add(4), &with(format!("{{\n            \"position\": [{lines}\n            ],\n        }}")));
    let remove_both =
        |edits: &mut Edits, at: At| (0..2).try_for_each(|it| edits.remove(&at("nodes.0.keys.position").join(it)));
    assert_gives(&two, remove_both, before);
}

#[test]
fn a_track_takes_settings_and_keys_in_either_form() {
    let edit = |edits: &mut Edits, at: At| {
        edits.change(&at("keys.exposure.0.value"), Some("2".into()))?;
        edits.change(&at("keys.exposure.looped"), Some("true".into()))?;
        edits.insert(&at("keys.exposure"), 1, "(at: 1, value: 3)")
    };
    let after = "(keys: {\"exposure\": (looped: true, keys: [(at: 0, value: 2), (at: 1, value: 3)])})";
    assert_gives("(keys: {\"exposure\": [(at: 0, value: 1)]})", edit, after);
}

#[test]
fn what_would_break_the_file_is_refused() {
    let text =
        r#"(markers: {"x": 1, "y": 2}, prefabs: {"p": (args: {"s": 1}, children: [(scale: Arg("s"))])}, nodes: [()])"#;
    let (source, mut edits) = (SourceText::new("scene.ron", text), Edits::default());
    let at = |path: &str| Origin { source: source.clone(), steps: steps(path) };
    assert!(edits.rename(&at("markers.x"), "y").unwrap_err().message.contains("taken"));
    assert!(edits.insert(&at("nodes"), 0, "(nmae: 1)").is_err());
    assert!(edits.insert(&at("nodes"), 0, "(), ()").is_err());
    assert!(edits.insert(&at("nodes.3.children"), 0, "()").is_err());
    assert!(edits.move_item(&at("nodes.0"), &at("nodes.0.children"), 0).is_err());
    assert!(edits.move_item(&at("nodes.0"), &at("nodes.3.children"), 0).is_err());
    assert!(edits.move_item(&at("prefabs.p.children.0"), &at("nodes"), 0).unwrap_err().message.contains("Arg"));
    assert_eq!((edits.is_dirty(), edits.can_undo()), (false, false));
    assert_eq!(edits.value(&Origin::root(&source)).unwrap(), text);
}
