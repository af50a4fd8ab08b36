//! Naming what an SVG has that cannot be drawn. Each kind is reported once, at its first line.

use usvg::roxmltree::{Document, Node};
use usvg::{BlendMode, Group, Tree};

use crate::asset::text::LineError;
use crate::diagnostic::Diagnostic;

pub(super) fn line_of(node: Node) -> usize {
    node.document().text_pos_at(node.range().start).row as usize
}

fn is_one_of(node: Node, names: &[&str]) -> bool {
    names.iter().any(|&name| node.has_tag_name(name))
}

fn is_hidden(node: Node) -> bool {
    node.ancestors().any(|above| {
        let is_styled_so =
            above.attribute("style").is_some_and(|style| style.replace(' ', "").contains("display:none"));
        // Illustrator keeps its own data in a `foreignObject` that only its extension shows.
        is_styled_so || above.attribute("display") == Some("none") || above.has_attribute("requiredExtensions")
    })
}

fn has_blend_mode(group: &Group) -> bool {
    let is_below = |child: &usvg::Node| matches!(child, usvg::Node::Group(inner) if has_blend_mode(inner));
    group.blend_mode() != BlendMode::Normal || group.children().iter().any(is_below)
}

pub(super) fn find(document: &Document, tree: &Tree) -> Vec<LineError> {
    let first = |is_it: &dyn Fn(Node) -> bool| document.descendants().find(|&node| is_it(node) && !is_hidden(node));
    let mentions = |node: Node, word: &str| {
        let mut texts = node.attributes().flat_map(|it| [it.name(), it.value()]).chain(node.text());
        texts.any(|text| text.contains(word))
    };
    // Editors leave unused definitions behind, so these are taken from what usvg has kept.
    let defined = |id: Option<&str>, kind: &str| {
        let id = id?;
        let definition = first(&|node| node.attribute("id") == Some(id)).or_else(|| first(&|it| mentions(it, kind)));
        Some(definition.unwrap_or(document.root_element()))
    };
    let has_words =
        |node: Node| node.descendants().any(|it| it.is_text() && it.text().is_some_and(|it| !it.trim().is_empty()));
    let leads_out = |node: Node| node.attributes().any(|it| it.name() == "href" && !it.value().trim().starts_with('#'));
    let kinds = [
        (
            first(&|node| is_one_of(node, &["text", "flowRoot"]) && has_words(node)),
            "this SVG's text is not drawn",
            "turn it into paths: \"Object to Path\" in Inkscape, \"Outline text\" in Figma, \"Create Outlines\" in Illustrator",
        ),
        (first(&|node| node.has_tag_name("image")), "this SVG's images are not drawn", "show each with a `Picture`"),
        (
            first(&|node| node.has_tag_name("foreignObject")),
            "this SVG's `foreignObject` is not drawn",
            "redraw it as paths",
        ),
        (
            first(&|node| node.has_tag_name("use") && leads_out(node)),
            "this SVG's `use` of another file is not drawn",
            "an SVG reads no other file: copy the part into it",
        ),
        (
            first(&|node| is_one_of(node, &["animate", "animateMotion", "animateTransform", "set"])),
            "this SVG's animation is not played",
            "give its node `keys`",
        ),
        (
            defined(tree.filters().first().map(|filter| filter.id()), "filter"),
            "this SVG's filters are not applied",
            "remove its blurs and shadows, or save it as a PNG",
        ),
        (
            defined(tree.masks().first().map(|mask| mask.id()), "mask"),
            "this SVG's masks only clip: each part of one shows all or nothing",
            "use a clip path in its place",
        ),
        (
            defined(tree.patterns().first().map(|pattern| pattern.id()), "pattern"),
            "this SVG's patterns are not drawn",
            "turn them into paths, or use a plain fill",
        ),
        (
            defined(has_blend_mode(tree.root()).then_some(""), "mix-blend-mode"),
            "this SVG's blend modes are not applied",
            "use plain colours and opacity",
        ),
    ];
    let warning = |(node, message, hint): (Option<Node>, &str, &str)| {
        Some(LineError::new(Diagnostic::warning(message).hint(hint), line_of(node?)))
    };
    kinds.into_iter().filter_map(warning).collect()
}
