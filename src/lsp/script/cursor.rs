//! What can stand at a place in a script, judged from the tokens before it.

use std::cell::OnceCell;
use std::ops::Range;
use std::path::Path;

use super::declarations::{Declarations, Role};
use super::names::Table;
use super::tokens::Tokens;
use crate::diagnostic::SourceText;
use crate::lsp::workspace::Workspace;
use crate::script::ir::import_path;
use crate::script::reference::{self, Api, Meaning, Type};
use crate::source::{Disk, is_word_character};

/// How many steps back a type is followed, through chains and variables.
const MAX_STEPS: usize = 64;

pub struct Cursor<'t> {
    pub tokens: Tokens<'t>,
    source: &'t SourceText,
    /// Made only if they are needed, since that parses the script.
    declarations: OnceCell<Option<Declarations>>,
    /// The token at the cursor, or else the one after it.
    pub index: usize,
    /// The name at the cursor, or the place for one. In a path of nodes, one segment.
    pub word: Range<usize>,
    pub spot: Spot<'t>,
}

#[derive(Clone, Copy)]
pub enum Spot<'t> {
    /// A variable or a function.
    Name,
    /// After a dot.
    Member(Type),
    /// After `alias::`.
    Imported(&'t str),
    /// In a string that names something.
    Quoted(Table<'t>),
    /// In the string after `import`.
    File,
}

impl<'t> Cursor<'t> {
    /// `None` in a comment, a number, or a string that names nothing.
    pub fn at(source: &'t SourceText, offset: usize) -> Option<Self> {
        let text = &*source.text;
        let tokens = Tokens::new(text, offset);
        let is_before = |span: &Range<usize>| {
            let token = &text[span.clone()];
            let is_open_string = token.starts_with('"') && (token.len() == 1 || !token.ends_with('"'));
            span.end < offset || span.end == offset && !token.starts_with(is_word_character) && !is_open_string
        };
        let index = tokens.spans.partition_point(is_before);
        let token = tokens.spans.get(index).filter(|span| span.start <= offset).cloned().unwrap_or(offset..offset);
        let gap = &text[index.checked_sub(1).map_or(0, |last| tokens.spans[last].end)..token.start];
        let is_in_comment = gap.rsplit('\n').next()?.contains("//") || gap.rfind("/*") > gap.rfind("*/");
        let mut cursor =
            Self { tokens, source, declarations: OnceCell::new(), index, word: offset..offset, spot: Spot::Name };
        if is_in_comment || text[token.clone()].starts_with(|first: char| first.is_ascii_digit()) {
            return None;
        }
        if token.start < offset && cursor.tokens.string(index).is_some() {
            cursor.spot = cursor.quoted()?;
            let is_path = matches!(cursor.spot, Spot::Quoted(Table::Nodes));
            let ends = |character| "\"`".contains(character) || is_path && "/[]);".contains(character);
            let start = text[token.start..offset].rfind(ends).map_or(0, |end| end + 1) + token.start;
            cursor.word = start..text[offset..token.end].find(ends).map_or(token.end, |end| offset + end);
            return Some(cursor);
        }
        if text[token.clone()].starts_with(is_word_character) {
            cursor.word = token;
        }
        cursor.spot = match cursor.tokens.before(index, 1) {
            "." if cursor.tokens.before(index, 2).starts_with(|first: char| first.is_ascii_digit()) => return None,
            "." => Spot::Member(cursor.type_before(index - 1, MAX_STEPS)),
            "::" => Spot::Imported(cursor.tokens.before(index, 2)),
            _ => Spot::Name,
        };
        Some(cursor)
    }

    pub fn word(&self) -> &'t str {
        &self.tokens.text[self.word.clone()]
    }

    pub fn is_call(&self) -> bool {
        self.tokens.get(self.index + 1) == "("
    }

    /// The script's declarations, or `None` if its text cannot be repaired enough to parse.
    pub fn declarations(&self) -> Option<&Declarations> {
        let start = self.tokens.spans.get(self.index).map_or(self.word.start, |span| span.start.min(self.word.start));
        self.declarations
            .get_or_init(|| Declarations::new(self.source, &self.tokens, Some((self.index, start))))
            .as_ref()
    }

    /// The token that declares the word at the cursor.
    pub fn declared_word(&self) -> Option<usize> {
        if matches!(self.tokens.before(self.index, 1), "let" | "const" | "fn" | "for" | "as") {
            return Some(self.index);
        }
        let declarations = self.declarations()?;
        let namesakes = || declarations.at_cursor().filter(|declared| declared.name == self.word());
        let fitting = namesakes().find(|declared| (declared.role == Role::Function) == self.is_call());
        declarations.token_of(&fitting.or_else(|| namesakes().find(|_| !self.is_call()))?, &self.tokens)
    }

    fn quoted(&self) -> Option<Spot<'t>> {
        let (tokens, index) = (&self.tokens, self.index);
        let table = match [3, 2, 1].map(|steps| tokens.before(index, steps)) {
            [.., "import"] => return Some(Spot::File),
            [.., "["] => match self.type_before(index - 1, MAX_STEPS) {
                Type::Scene | Type::Node | Type::Group => Table::Nodes,
                owner => Table::of_entries(owner)?,
            },
            [".", "material", "="] => Table::Materials,
            [".", "camera", "="] => Table::Nodes,
            [".", param, "==" | "!="] if tokens.before(index, 4) == "params" => Table::Options(param),
            [.., "(" | ","] => match self.meaning_of_argument()? {
                Meaning::Node | Meaning::Nodes | Meaning::OptionalNode | Meaning::Ancestor => Table::Nodes,
                Meaning::Prefab => Table::Prefabs,
                Meaning::Sound => Table::Sounds,
                Meaning::Buffer => Table::Buffers,
                Meaning::Key => Table::Keys,
                Meaning::Easing => Table::Easings,
            },
            _ => return None,
        };
        Some(Spot::Quoted(table))
    }

    fn meaning_of_argument(&self) -> Option<Meaning> {
        let (open, commas) = self.tokens.enclosing(self.index)?;
        let place = commas + usize::from(self.tokens.before(open, 2) == ".");
        let mut forms = Api::get().named(reference::Role::Call, self.tokens.before(open, 1));
        forms.find_map(|form| form.parameters.get(place)?.meaning())
    }

    /// The type of the chain that ends just before a token.
    fn type_before(&self, end: usize, steps: usize) -> Type {
        self.try_type_before(end, steps).unwrap_or_default()
    }

    fn try_type_before(&self, end: usize, steps: usize) -> Option<Type> {
        let (tokens, api, last, steps) = (&self.tokens, Api::get(), end.checked_sub(1)?, steps.checked_sub(1)?);
        let owner_of = |name: usize| (tokens.before(name, 1) == ".").then(|| self.type_before(name - 1, steps));
        Some(match tokens.get(last) {
            "?" => self.type_before(last, steps),
            "]" => {
                let (open, _) = tokens.enclosing(last)?;
                let is_index = matches!(tokens.before(open, 1), "]" | ")") || tokens.is_name(open.wrapping_sub(1));
                let index = if tokens.string(open + 1).is_some() { Type::Text } else { Type::Unknown };
                if is_index && tokens.before(open, 1) != "in" {
                    self.type_before(open, steps).item(index)
                } else {
                    Type::Array
                }
            }
            ")" => {
                let (open, commas) = tokens.enclosing(last)?;
                let name = open.checked_sub(1).filter(|&name| tokens.is_name(name))?;
                let (receiver, written) = (owner_of(name), commas + usize::from(open + 1 < last));
                api.result(tokens.get(name), receiver.unwrap_or_default(), written + usize::from(receiver.is_some()))
            }
            _ if tokens.string(last).is_some() => Type::Text,
            _ if !tokens.is_name(last) => return None,
            name => match owner_of(last) {
                Some(Type::Unknown) => {
                    [Type::Node, Type::Scene].iter().find_map(|&owner| api.property(owner, name))?.kind
                }
                Some(owner) if owner.is_open() => owner.entry(),
                Some(owner) => api.property(owner, name)?.kind,
                None => match self.declaration(last) {
                    Some((role, name)) => self.type_of(role, name, steps)?,
                    None => reference::globals().find(|(global, ..)| *global == name)?.1,
                },
            },
        })
    }

    /// The role of the variable that a token uses, and the token that declares it.
    fn declaration(&self, index: usize) -> Option<(Role, usize)> {
        let declarations = self.declarations()?;
        let declared = declarations.used_at(self.tokens.spans[index].start)?;
        Some((declared.role, declarations.token_of(&declared, &self.tokens)?))
    }

    /// Guesses a variable's type from the last chain of calls and fields in what it is set to, or loops over.
    fn type_of(&self, role: Role, name: usize, steps: usize) -> Option<Type> {
        let end = |mark| (name..self.tokens.spans.len()).find(|&index| self.tokens.get(index) == mark);
        match role {
            Role::Variable | Role::Constant => {
                // An expression that ends in a number, such as `v * 2`, may still be a vector.
                Some(self.type_before(end(";")?, steps)).filter(|kind| !kind.is_number())
            }
            Role::Item => (self.type_before(end("{")?, steps) == Type::Group).then_some(Type::Node),
            _ => None,
        }
    }
}

pub fn imported_file(workspace: &Workspace, script: &Path, cursor: &Cursor, alias: &str) -> Option<SourceText> {
    workspace.read(&import_path(&Disk, script, cursor.declarations()?.imported_path(alias)?))
}
