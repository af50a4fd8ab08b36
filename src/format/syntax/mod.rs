//! Where each value of a RON text stands, even while the text is half typed.
//!
//! Loading does not need this: `ron` does that. The tree is made on demand, for a diagnostic, an
//! edit, the formatter or the language server. It holds only byte ranges, and knows no scene types.

mod build;
mod lex;
mod splice;

use std::borrow::Cow;
use std::collections::VecDeque;
use std::ops::Range;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

pub use lex::{Bracket, Lexer, Token, TokenKind};

use super::Step;
use crate::diagnostic::{Diagnostic, SourceText};

/// A range of bytes.
pub type Span = Range<usize>;

/// The most problems reported for one file.
pub const MAX_MISTAKES: usize = 50;

/// A problem at a range of some text, before it is known which file that is.
#[derive(Clone, Debug)]
pub struct Mistake {
    pub span: Span,
    pub problem: Diagnostic,
}

impl Mistake {
    pub fn in_source(&self, source: &SourceText) -> Diagnostic {
        self.problem.clone().at(source, self.span.clone())
    }
}

#[derive(Clone, Debug)]
pub struct Tree {
    pub root: Value,
    pub mistakes: Vec<Mistake>,
    /// Whether all brackets are matched. If not, the nesting is a guess.
    pub brackets_match: bool,
}

#[derive(Clone, Debug)]
pub struct Value {
    pub span: Span,
    pub form: Form,
}

#[derive(Clone, Debug)]
pub enum Form {
    Number,
    /// A string in quotes.
    Text,
    /// `true`, `None`, `Z`.
    Word,
    Group(Box<Group>),
    /// Missing or unreadable, which is among the tree's mistakes.
    Broken,
}

/// Brackets, what is between them, and the name in front of them.
#[derive(Clone, Debug)]
pub struct Group {
    pub name: Option<Span>,
    pub bracket: Bracket,
    /// The offset just after the opening bracket.
    pub inside: usize,
    /// An unclosed group's span runs up to whatever follows it.
    pub closed: bool,
    pub items: Vec<Item>,
}

#[derive(Clone, Debug)]
pub struct Item {
    pub key: Option<Span>,
    pub value: Value,
}

impl Tree {
    pub fn parse(text: &str) -> Self {
        build::tree(text)
    }

    /// Remembers the last few trees, so that many questions about one text cost one parse.
    pub fn shared(text: &Arc<str>) -> Arc<Self> {
        const KEPT: usize = 4;
        type Entry = (Arc<str>, Arc<OnceLock<Arc<Tree>>>);
        static RECENT: Mutex<VecDeque<Entry>> = Mutex::new(VecDeque::new());
        let mut recent = RECENT.lock().unwrap_or_else(PoisonError::into_inner);
        let known = recent.iter().find(|(known, _)| Arc::ptr_eq(known, text) || known == text);
        let tree = known.map(|(_, tree)| tree.clone()).unwrap_or_else(|| {
            // Drop the texts that nothing else holds, as they are unlikely to be asked about again.
            recent.retain(|(known, _)| Arc::strong_count(known) > 1);
            recent.truncate(KEPT - 1);
            recent.push_front((text.clone(), Arc::default()));
            recent[0].1.clone()
        });
        // Unlock before parsing, so that another thread waits only if it wants this same tree.
        drop(recent);
        tree.get_or_init(|| Arc::new(Self::parse(text))).clone()
    }
}

impl Value {
    pub fn group(&self) -> Option<&Group> {
        match &self.form {
            Form::Group(group) => Some(group),
            _ => None,
        }
    }

    pub fn items(&self) -> &[Item] {
        self.group().map_or(&[], |group| &group.items)
    }

    /// A word, or the name in front of a group.
    pub fn name_span(&self) -> Option<Span> {
        match &self.form {
            Form::Word => Some(self.span.clone()),
            Form::Group(group) => group.name.clone(),
            _ => None,
        }
    }

    pub fn name<'t>(&self, text: &'t str) -> Option<&'t str> {
        self.name_span().map(|span| &text[span])
    }

    pub fn string<'t>(&self, text: &'t str) -> Option<Cow<'t, str>> {
        matches!(self.form, Form::Text).then(|| unquote(&text[self.span.clone()]))
    }

    /// The `x` of `name(x)`.
    pub fn wrapped_in(&self, text: &str, name: &str) -> Option<&Value> {
        match self.items() {
            [Item { key: None, value }] if self.name(text) == Some(name) => Some(value),
            _ => None,
        }
    }

    /// Looks through a `Some(..)`, which is allowed but never needed.
    pub fn without_some(&self, text: &str) -> &Value {
        self.wrapped_in(text, "Some").unwrap_or(self)
    }

    /// What to underline: the value, or only its start if it takes several lines.
    pub fn head(&self, text: &str) -> Span {
        match self.group() {
            Some(group) if text[self.span.clone()].contains('\n') => self.span.start..group.inside,
            _ => self.span.clone(),
        }
    }

    /// The index of the item that `step` leads to.
    pub fn position(&self, text: &str, step: &Step) -> Option<usize> {
        let items = self.items();
        match step {
            Step::Index(index) => items.get(*index).filter(|item| item.key.is_none()).map(|_| *index),
            Step::Field(name) => items.iter().position(|item| item.key(text).is_some_and(|key| *key == **name)),
        }
    }

    pub fn field(&self, text: &str, name: &str) -> Option<&Value> {
        self.items().iter().find(|item| item.key(text).is_some_and(|key| key == name)).map(|item| &item.value)
    }

    /// The value at `steps`, or the nearest written one around it and the steps that are left.
    pub fn follow<'s>(&self, text: &str, mut steps: &'s [Step]) -> (&Value, &'s [Step]) {
        let mut value = self.without_some(text);
        while let Some((step, rest)) = steps.split_first()
            && let Some(index) = value.position(text, step)
        {
            (value, steps) = (value.items()[index].value.without_some(text), rest);
        }
        (value, steps)
    }

    pub fn get(&self, text: &str, steps: &[Step]) -> Option<&Value> {
        let (value, missing) = self.follow(text, steps);
        missing.is_empty().then_some(value)
    }
}

impl Item {
    /// A field's name, or a table's key without its quotes.
    pub fn key<'t>(&self, text: &'t str) -> Option<Cow<'t, str>> {
        self.key.clone().map(|key| unquote(&text[key]))
    }

    /// The step to this item, which has that index.
    pub fn step(&self, text: &str, index: usize) -> Step {
        self.key(text).map_or(Step::Index(index), |key| Step::Field(key.into()))
    }

    pub fn span(&self) -> Span {
        self.key.as_ref().unwrap_or(&self.value.span).start..self.value.span.end
    }
}

/// What a string literal says. Anything else is returned as it is written.
pub fn unquote(literal: &str) -> Cow<'_, str> {
    match literal.strip_prefix('"').and_then(|rest| rest.strip_suffix('"')) {
        Some(plain) if !plain.contains('\\') => plain.into(),
        _ if literal.ends_with(['"', '#']) => ron::from_str::<String>(literal).map_or(literal.into(), Cow::Owned),
        _ => literal.into(),
    }
}

/// `text` as a string literal.
pub fn quote(text: &str) -> String {
    let mut literal = String::from('"');
    for character in text.chars() {
        if character.is_control() || matches!(character, '"' | '\\') {
            literal.extend(character.escape_default());
        } else {
            literal.push(character);
        }
    }
    literal + "\""
}

/// What the text's first line ends with.
pub fn line_ending(text: &str) -> &'static str {
    if text.split_once('\n').is_some_and(|(line, _)| line.ends_with('\r')) { "\r\n" } else { "\n" }
}

/// The tokens that carry meaning: no spaces, comments or commas.
pub fn meaning(text: &str) -> impl Iterator<Item = &str> {
    let tokens = Lexer::new(text).filter(|token| !matches!(token.kind, TokenKind::Comment | TokenKind::Comma));
    tokens.map(|token| &text[token.span])
}
