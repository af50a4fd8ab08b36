//! Answers about scripts, from their IR, the tokens at the cursor, the script reference and the text of the scenes that use them.

mod complete;
mod cursor;
mod declarations;
mod names;
mod repair;
mod tokens;

use std::path::Path;

use gen_lsp_types::{Hover, Location};
use indexmap::IndexSet;

pub use self::complete::complete;
use self::cursor::{Cursor, Spot};
use self::names::Table;
use super::document::Document;
use super::markdown;
use super::scene::names::Defined;
use super::workspace::Workspace;
use crate::script::ir::import_path;
use crate::script::reference::{self, Api, Role, Type};
use crate::source::Disk;

/// Where the name under the cursor is defined, or the file that it imports.
pub fn definition(workspace: &Workspace, document: &Document, offset: usize) -> Option<Location> {
    let cursor = Cursor::at(&document.source, offset)?;
    let (file, span) = match cursor.spot {
        Spot::File => (workspace.read(&import_path(&Disk, &document.source.path, cursor.word()))?, 0..0),
        _ => defined(workspace, document, &cursor).map(|defined| (defined.source, defined.name_span))?,
    };
    // An editor cannot open a file of the built-in library.
    (!crate::source::library::holds(&file.path)).then(|| workspace.document_for(&file).location(span))
}

pub fn hover(workspace: &Workspace, document: &Document, offset: usize) -> Option<Hover> {
    let cursor = Cursor::at(&document.source, offset).filter(|cursor| !cursor.word.is_empty())?;
    let docs = defined(workspace, document, &cursor).map(|defined| defined.quoted()).or_else(|| about_api(&cursor))?;
    Some(Hover { contents: markdown(docs).into(), range: Some(document.range(cursor.word)) })
}

fn defined(workspace: &Workspace, document: &Document, cursor: &Cursor) -> Option<Defined> {
    let script = &document.source;
    match cursor.spot {
        Spot::Imported(alias) => {
            let file = cursor::imported_file(workspace, &script.path, cursor, alias)?;
            names::export(&file, cursor.word())
        }
        Spot::Name | Spot::Member(_) if matches!(cursor.spot, Spot::Name) || cursor.is_call() => {
            let name = cursor.declared_word().filter(|_| !cursor.word.is_empty())?;
            Some(names::declared_at(script, &cursor.tokens, name))
        }
        _ => defined_in_scene(workspace, &script.path, cursor),
    }
}

fn about_api(cursor: &Cursor) -> Option<String> {
    let (api, word) = (Api::get(), cursor.word());
    match cursor.spot {
        Spot::Name if cursor.is_call() => about_function(word, Type::Unknown),
        Spot::Member(owner) if cursor.is_call() => about_function(word, owner),
        Spot::Name => {
            reference::globals().find(|(name, ..)| *name == word).map(|(.., about)| format!("**{word}**\n\n{about}"))
        }
        Spot::Member(owner) => {
            let owners = if owner == Type::Unknown { [Type::Node, Type::Vector] } else { [owner; 2] };
            let (owner, property) = owners.into_iter().find_map(|owner| Some((owner, api.property(owner, word)?)))?;
            let access = if api.is_read_only(owner, word) { " Read-only." } else { "" };
            Some(format!("**{word}**: {}\n\n{}{access}", property.kind, property.description))
        }
        _ => None,
    }
}

fn about_function(name: &str, receiver: Type) -> Option<String> {
    /// Rhai has a form of some functions for each kind of number.
    const MAX_FORMS: usize = 6;
    let api = Api::get();
    let forms = api.named(Role::Call, name).filter(|form| receiver == Type::Unknown || form.accepts(receiver));
    let mut forms: Vec<_> = forms.map(|form| api.described(form)).filter(|form| form.is_listed()).collect();
    if forms.iter().any(|form| form.topic.is_some()) {
        forms.retain(|form| form.topic.is_some());
    }
    let texts: IndexSet<_> =
        forms.iter().map(|form| format!("```rhai\n{form}\n```\n{}\n\n", form.description)).collect();
    Some(texts.into_iter().take(MAX_FORMS).collect::<String>()).filter(|text| !text.is_empty())
}

/// Where the name at the cursor is defined in a scene.
fn defined_in_scene(workspace: &Workspace, script: &Path, cursor: &Cursor) -> Option<Defined> {
    let table = match cursor.spot {
        Spot::Member(owner) => Table::of_entries(owner)?,
        Spot::Quoted(table) => table,
        _ => return None,
    };
    let mut all = table.defined(workspace, script);
    if matches!(table, Table::Nodes) {
        // A node that a script adds is named after its prefab.
        all.extend(Table::Prefabs.defined(workspace, script));
    }
    // Among nodes of the same name, prefer one inside the nodes that the path names, or inside the script's own node.
    let path = &cursor.tokens.text[cursor.tokens.spans.get(cursor.index)?.start..cursor.word.start];
    let above: Vec<_> =
        path.trim_start_matches(['"', '`']).split('/').filter_map(|segment| segment.split('[').next()).collect();
    let file_name = format!("{}\"", script.file_name()?.to_string_lossy());
    let is_own = cursor.tokens.before(cursor.index, 2) == "node";
    let is_wanted = |outer: &&Defined| {
        above.contains(&outer.name.as_str())
            || is_own && outer.source.text[outer.value_span.clone()].contains(&file_name)
    };
    let wanted: Vec<_> = all.iter().filter(is_wanted).collect();
    let holders = |inner: &Defined| {
        let holds = |outer: &&&Defined| {
            outer.source.path == inner.source.path && outer.value_span.contains(&inner.value_span.start)
        };
        wanted.iter().filter(holds).count()
    };
    let best = (0..all.len())
        .rev()
        .filter(|&index| all[index].name == cursor.word())
        .max_by_key(|&index| holders(&all[index]));
    best.map(|index| all.swap_remove(index))
}
