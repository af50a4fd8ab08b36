//! A scene's outline: its tables of named things, and its tree of nodes.

use gen_lsp_types::{DocumentSymbol, SymbolKind};

use super::MAX_LISTED;
use crate::format::syntax::{Item, Span, Tree, Value};
use crate::lsp::document::Document;

pub fn outline(document: &Document) -> Vec<DocumentSymbol> {
    let tree = Tree::shared(&document.source.text);
    let mut room = MAX_LISTED;
    let sections = tree.root.items().iter().filter_map(|section| {
        let children = match &*section.key(document.text())? {
            "nodes" | "overlay" => nodes(document, Some(&section.value), &mut room),
            "prefabs" => entries(document, &section.value, SymbolKind::Class, &mut room),
            "params" => entries(document, &section.value, SymbolKind::Variable, &mut room),
            _ => entries(document, &section.value, SymbolKind::Constant, &mut room),
        };
        keyed(document, section, SymbolKind::Namespace, children)
    });
    sections.collect()
}

fn entries(document: &Document, table: &Value, kind: SymbolKind, room: &mut usize) -> Vec<DocumentSymbol> {
    let text = document.text();
    let named = table.items().iter().filter(|entry| entry.key.clone().is_some_and(|key| text[key].ends_with('"')));
    let mut inner_nodes = |entry: &Item| nodes(document, entry.value.field(text, "children"), room);
    named.filter_map(|entry| keyed(document, entry, kind, inner_nodes(entry))).collect()
}

fn keyed(document: &Document, item: &Item, kind: SymbolKind, children: Vec<DocumentSymbol>) -> Option<DocumentSymbol> {
    let name = item.key(document.text()).filter(|name| !name.trim().is_empty())?.into_owned();
    let detail = item.value.name(document.text()).map(str::to_owned);
    Some(DocumentSymbol { detail, ..symbol(document, name, kind, [item.span(), item.key.clone()?], children) })
}

/// `room` counts down the nodes that may still be listed.
fn nodes(document: &Document, list: Option<&Value>, room: &mut usize) -> Vec<DocumentSymbol> {
    let text = document.text();
    let mut unnamed = 0..;
    let symbols = list.into_iter().flat_map(Value::items).map_while(|Item { value: node, .. }| {
        *room = room.checked_sub(1)?;
        let written_name = node.field(text, "name");
        let name = written_name.and_then(|name| name.string(text)).filter(|name| !name.trim().is_empty());
        let name = name.map_or_else(|| format!("#{}", unnamed.next().unwrap_or_default()), Into::into);
        let contents = ["shape", "light", "prefab", "model"].iter().filter_map(|field| node.field(text, field));
        let detail = contents.filter_map(|value| value.name(text).map(Into::into).or(value.string(text))).next();
        let spans = [node.span.clone(), written_name.unwrap_or(node).head(text)];
        let children = nodes(document, node.field(text, "children"), room);
        let symbol = symbol(document, name, SymbolKind::Object, spans, children);
        Some(DocumentSymbol { detail: detail.map(Into::into), ..symbol })
    });
    symbols.collect()
}

fn symbol(
    document: &Document,
    name: String,
    kind: SymbolKind,
    [whole, selected]: [Span; 2],
    children: Vec<DocumentSymbol>,
) -> DocumentSymbol {
    DocumentSymbol::new(name, None, kind, None, None, document.range(whole), document.range(selected), Some(children))
}
