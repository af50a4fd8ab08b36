//! A script and its imports as one tree in which every name is resolved.
//!
//! The checker, the language server and the evaluator all work from it. Only `lower` sees Rhai's own tree.

mod expr;
mod load;
mod lower;
mod operator;
mod parse;

use std::fmt;
use std::rc::Rc;

use indexmap::IndexMap;

pub use expr::*;
pub use load::{Draft, Parser, Stop, import_path};
pub use operator::{Binary, Unary};

use super::lint;
use crate::diagnostic::{Diagnostic, SourceText};
use crate::source::is_word_character;

pub type Name = Rc<str>;

macro_rules! ids {
    ($($id:ident => $list:ident: $item:ty),*) => {$(
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
        pub struct $id(pub u32);

        impl std::ops::Index<$id> for Program {
            type Output = $item;

            fn index(&self, id: $id) -> &$item {
                &self.$list[id.0 as usize]
            }
        }

        impl std::ops::IndexMut<$id> for Program {
            fn index_mut(&mut self, id: $id) -> &mut $item {
                &mut self.$list[id.0 as usize]
            }
        }
    )*};
}

ids! {
    FileId => files: File,
    FunctionId => functions: Function,
    VariableId => variables: Variable,
    ConstantId => constants: Constant
}

/// A line and a column, both from 1. Line 0 is nowhere.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Place {
    pub file: FileId,
    pub line: u16,
    pub column: u16,
}

#[derive(Default)]
pub struct Program {
    /// Each file after those that it imports, so the script itself is last.
    pub files: Vec<File>,
    pub functions: Vec<Function>,
    pub variables: Vec<Variable>,
    pub constants: Vec<Constant>,
    /// The script's own `tick`. An imported file's is an ordinary function.
    pub tick: Option<FunctionId>,
    pub reads_input: bool,
    /// Whether it names a property that physics must work out the contacts for.
    pub reads_contacts: bool,
    /// For each call and unknown name, the latest variable that it can see.
    scopes: foldhash::HashMap<Place, Option<VariableId>>,
}

pub struct File {
    pub source: SourceText,
    pub top_level: FunctionId,
    /// The functions defined with `fn`, by name, in the order written.
    pub functions: IndexMap<Name, Vec<FunctionId>>,
    /// The last top-level `let` of each name.
    pub variables: IndexMap<Name, VariableId>,
    pub constants: IndexMap<Name, ConstantId>,
    /// The exported constants, by the name that other files use.
    pub exports: IndexMap<Name, ConstantId>,
    /// Exported `let` variables, which become constants once the top-level code has ended.
    pub exported_variables: Vec<(VariableId, ConstantId)>,
    pub imports: IndexMap<Name, FileId>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Origin {
    #[default]
    TopLevel,
    Named,
    Closure,
}

#[derive(Default)]
pub struct Function {
    pub origin: Origin,
    pub name: Name,
    /// The place of the function's body.
    pub place: Place,
    /// The type in `fn int.double()`.
    pub this_type: Option<Name>,
    pub is_private: bool,
    /// Whether it is ever called as `name!()`, and so may use names that it does not declare.
    pub is_called_in_scope: bool,
    pub parameters: Vec<VariableId>,
    /// The variables from outside that a closure or `tick` uses.
    pub captures: Vec<VariableId>,
    pub body: Block,
}

pub struct Variable {
    pub name: Name,
    /// Where it is declared. For a parameter, Rhai keeps only the place of the function's body.
    pub place: Place,
    /// The end of the block that can see it, or nowhere at the top level.
    pub until: Place,
    pub role: Role,
    /// The latest variable that can be seen where this one is declared.
    pub outer: Option<VariableId>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Let,
    Const,
    Parameter,
    /// The first variable of a `for` loop.
    Item,
    Counter,
    Caught,
}

/// A top-level `const` or an export, as functions and other files see it.
pub struct Constant {
    pub name: Name,
    /// Its value, if it is declared once, from numbers alone.
    pub literal: Option<Literal>,
}

impl Program {
    pub fn is_built_in(&self, file: FileId) -> bool {
        crate::source::library::holds(&self[file].source.path)
    }

    /// Says where in the built-in library a problem arose, for one that is shown at another place.
    pub fn with_library_place(&self, problem: Diagnostic, arose: Place) -> Diagnostic {
        let place = format!("found at {}:{}", self[arose.file].source.path.display(), arose.line);
        let hint = problem.hint.as_ref().map_or_else(|| place.clone(), |hint| format!("{hint} ({place})"));
        problem.hint(hint)
    }

    pub fn own_file(&self) -> FileId {
        FileId(self.files.len() as u32 - 1)
    }

    pub fn source(&self) -> &SourceText {
        &self[self.own_file()].source
    }

    /// A file's function that is not a method of one type.
    pub fn function(&self, file: FileId, name: &str, parameters: usize) -> Option<FunctionId> {
        let fits = |&id: &FunctionId| self[id].this_type.is_none() && self[id].parameters.len() == parameters;
        self[file].functions.get(name)?.iter().copied().find(fits)
    }

    /// The methods of this name that are declared for one type, as in `fn int.double()`. Every file can call them.
    pub fn typed_methods(&self, name: &str, parameters: usize) -> impl Iterator<Item = FunctionId> {
        let namesakes = self.files.iter().rev().filter_map(move |file| file.functions.get(name)).flatten().copied();
        namesakes.filter(move |&id| self[id].this_type.is_some() && self[id].parameters.len() == parameters)
    }

    /// The variables that a call or an unknown name can see, the latest first.
    pub fn visible_at(&self, place: Place) -> impl Iterator<Item = VariableId> {
        std::iter::successors(self.scopes.get(&place).copied().flatten(), |&variable| self[variable].outer)
    }

    /// Where a function or a parameter is named, given the place of the body, which is all that Rhai keeps.
    pub fn name_before(&self, body: Place, name: &str) -> Place {
        let source = &self[body.file].source;
        let before = &source.text[..source.offset(body.line.into(), body.column.into())];
        let is_whole = |start: &usize| {
            !before[..*start].ends_with(is_word_character) && lint::token_len(&before[*start..]) == name.len()
        };
        let Some(start) = before.rmatch_indices(name).map(|(start, _)| start).find(is_whole) else { return body };
        let (line, column) = source.line_and_column(start);
        Place { line: line as u16, column: column as u16, ..body }
    }

    /// A function's head as it is written, without `fn`.
    pub fn signature(&self, function: FunctionId) -> impl fmt::Display {
        let names: Vec<_> = self[function].parameters.iter().map(|&parameter| &*self[parameter].name).collect();
        let owner = self[function].this_type.as_ref().map(|name| format!("{name}.")).unwrap_or_default();
        format!("{owner}{}({})", self[function].name, names.join(", "))
    }

    /// Points a problem at the name, number, string or operator at a place.
    pub fn point(&self, problem: Diagnostic, place: Place) -> Diagnostic {
        point(problem, &self[place.file].source, place)
    }
}

fn point(problem: Diagnostic, source: &SourceText, place: Place) -> Diagnostic {
    let span_at = |column: usize| {
        let start = source.offset(place.line.into(), column);
        start..start + lint::token_len(&source.text[start..])
    };
    let span = span_at(place.column.into());
    // Rhai places the failure of a property or an index at the sign before it.
    let is_sign = matches!(&source.text[span.clone()], "." | "[");
    let name = is_sign.then(|| span_at(usize::from(place.column) + 1)).filter(|name| !name.is_empty());
    problem.at(source, name.unwrap_or(span))
}
