//! The docs of the field, variant or name under the pointer.

use gen_lsp_types::Hover;

use super::cursor::{Cursor, Spot};
use super::names;
use super::tracks::{self, Owner};
use crate::format::schema::{Field, Record};
use crate::format::syntax::Tree;
use crate::lsp::document::Document;
use crate::lsp::markdown;
use crate::lsp::workspace::Workspace;

pub fn hover(workspace: &Workspace, document: &Document, offset: usize) -> Option<Hover> {
    let tree = Tree::shared(&document.source.text);
    let cursor = Cursor::at(document.text(), &tree, offset).filter(|cursor| !cursor.word.is_empty())?;
    let docs = about_track(workspace, document, &cursor).or_else(|| about_name(workspace, document, &cursor));
    let docs = docs.or_else(|| about_word(&cursor))?;
    Some(Hover { contents: markdown(docs).into(), range: Some(document.range(cursor.word)) })
}

/// For a track's name, and for the value of one of its keys.
fn about_track(workspace: &Workspace, document: &Document, cursor: &Cursor) -> Option<String> {
    let name = if tracks::is_at_name(cursor) { cursor.string()?.into_owned() } else { tracks::name_at_value(cursor)? };
    let Owner { world, node } = Owner::at(workspace, document, cursor)?;
    let address = world.track_address(node, &name).ok()?;
    Some(format!("**{name}**: {}\n\n{}", address.expected.kind, address.doc))
}

fn about_name(workspace: &Workspace, document: &Document, cursor: &Cursor) -> Option<String> {
    let name = cursor.string()?;
    let defined = names::defined(workspace, document, cursor).into_iter().find(|defined| defined.name == name)?;
    Some(defined.quoted())
}

fn about_word(cursor: &Cursor) -> Option<String> {
    let word = &cursor.text[cursor.word.clone()];
    let Spot::Value { kind, field, .. } = cursor.spot else {
        return cursor.group()?.content(cursor.text).record()?.field(word).map(about_field);
    };
    if let Some(variant) = kind.choice().and_then(|choice| choice.variant(word)) {
        return Some(format!("**{word}**\n\n{}{}", variant.doc, variant.record().map(field_list).unwrap_or_default()));
    }
    let record = kind.record().filter(|record| record.name == word);
    record.map(|record| format!("**{word}**\n\n{}{}", record.doc, field_list(record))).or(field.map(about_field))
}

fn about_field(field: &Field) -> String {
    let default = field.default_ron().map(|default| format!(" Left out, `{default}`.")).unwrap_or_default();
    format!("**{}**: {}\n\n{}{default}", field.name, field.kind, field.doc)
}

fn field_list(record: &Record) -> String {
    let lines = record.fields.iter().map(|field| {
        let default = field.default_ron().map(|default| format!(": {default}")).unwrap_or_default();
        format!("\n- `{}{default}` {}", field.name, field.doc)
    });
    format!("\n{}", lines.collect::<String>())
}
