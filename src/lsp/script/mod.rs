//! Answers about scripts, from their IR, the tokens at the cursor, the script reference and the text of the scenes that use them.

mod complete;
mod cursor;
mod declarations;
mod names;
mod repair;
mod tokens;

use gen_lsp_types::{Hover, Location};
use indexmap::IndexSet;

pub use self::complete::complete;
use self::cursor::{Cursor, Spot};
use super::document::Document;
use super::markdown;
use super::scene::names::Defined;
use super::workspace::Workspace;
use crate::script::ir::import_path;
use crate::script::reference::{self, Api, Role, Type};

/// Where the name under the cursor is defined, or the file that it imports.
pub fn definition(workspace: &Workspace, document: &Document, offset: usize) -> Option<Location> {
    let cursor = Cursor::at(&document.source, offset)?;
    if let Spot::File = cursor.spot {
        let file = workspace.read(&import_path(&document.source.path, cursor.word()))?;
        return Some(workspace.document_for(&file).location(0..0));
    }
    let defined = defined(workspace, document, &cursor)?;
    Some(workspace.document_for(&defined.source).location(defined.name_span))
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
            let file = names::imported_file(workspace, &script.path, cursor, alias)?;
            names::export(&file, cursor.word())
        }
        Spot::Name | Spot::Member(_) if matches!(cursor.spot, Spot::Name) || cursor.is_call() => {
            let name = cursor.declared_word().filter(|_| !cursor.word.is_empty())?;
            Some(names::declared_at(script, &cursor.tokens, name))
        }
        _ => names::in_scene(workspace, &script.path, cursor),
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
