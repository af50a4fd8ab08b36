//! Writes `docs/script-reference.md`.

use std::fmt::Write;

use pinwheel::internals::animation::Easing;
use pinwheel::internals::script::reference::{Api, Function, INDEXER, Role, Type, globals};

use crate::support::assert_is_current;

const INTRODUCTION: &str = include_str!("script_reference.md");

/// The headings that come first. Others follow in alphabetical order.
const FIRST_TOPICS: [&str; 14] = [
    "The scene",
    "Nodes",
    "Finding, adding and removing nodes",
    "Groups",
    "Lights, materials and shapes",
    "Physics",
    "Keyboard and mouse",
    "Sound",
    "Numbers",
    "Blending and ranges",
    "Vectors",
    "Colours",
    "Columns",
    "Neighbours",
];

#[test]
fn the_script_reference_is_current() {
    assert_is_current("docs/script-reference.md", &page());
}

fn page() -> String {
    let api = Api::get();
    let mut listed: Vec<_> =
        api.functions.iter().filter(|function| function.is_listed() && function.topic.is_some()).collect();
    listed.sort_by_key(|function| {
        let rank = FIRST_TOPICS.iter().position(|topic| Some(*topic) == function.topic.as_deref());
        (
            rank.unwrap_or(usize::MAX),
            &function.topic,
            function.role,
            function.usage().contains('.').then(|| &function.parameters[0].name),
        )
    });
    let topics: Vec<_> = listed
        .chunk_by(|a, b| a.topic == b.topic)
        .map(|rows| (rows[0].topic.as_deref().unwrap_or_default(), rows))
        .collect();
    let link =
        |(title, _): &(&str, _)| format!("[{title}](#{})", title.to_lowercase().replace(',', "").replace(' ', "-"));
    let links: Vec<_> = topics.iter().map(link).collect();

    let mut page = format!("{INTRODUCTION}\n{}\n\n## Names\n\n| Name | Description |\n|---|---|\n", links.join(" ·\n"));
    page.extend(globals().map(|(name, _, description)| format!("| `{name}` | {description} |\n")));
    for (title, rows) in topics {
        _ = write!(page, "\n## {title}\n\n| Use | Gives | Description |\n|---|---|---|\n");
        page.extend(rows.iter().map(|function| row(api, function)));
    }
    let easings: Vec<_> = Easing::names().map(|name| format!("`{name}`")).collect();
    format!(
        "{page}\n## Easings\n\nAn `easing` is one of these strings: {}.\nIt can also be a curve from CSS, as in `cubic-bezier(0.3, 0, 0, 1)`.\n",
        easings.join(", ")
    )
}

fn row(api: &'static Api, function: &Function) -> String {
    let mut description = function.description.clone();
    if function.role == Role::Getter && function.name != INDEXER {
        let owner = Type::named(&function.parameters[0].type_name);
        if let Some(property) = api.property(owner, &function.name).filter(|_| owner == Type::Scene) {
            description = property.description.to_owned();
        }
        if api.is_read_only(owner, &function.name) {
            description += " Read-only.";
        }
    }
    format!(
        "| `{}` | {} | {} |\n",
        function.usage(),
        function.gives().unwrap_or_default(),
        description.replace('|', "\\|")
    )
}
