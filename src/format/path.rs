//! Where a value stands in a scene file. It becomes a place in the text only on demand.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::syntax::{Lexer, Span, TokenKind, Tree};
use crate::diagnostic::{Diagnostic, SourceText};
use crate::source::point_into_literal;

/// One step into a value. The names of enum variants are not steps: `shape`, `radius` reaches the
/// 2 in `shape: Sphere(radius: 2)`.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(untagged)]
pub enum Step {
    /// A struct's field, or a table's entry.
    Field(Arc<str>),
    /// An item of a list or a tuple.
    Index(usize),
}

impl Step {
    /// Steps as a person reads them: `nodes[2].shape.radius`.
    pub fn spell(steps: &[Step]) -> String {
        let spelt = steps.iter().map(|step| match step {
            Self::Field(name) => format!(".{name}"),
            Self::Index(index) => format!("[{index}]"),
        });
        spelt.collect::<String>().trim_start_matches('.').to_owned()
    }
}

impl From<&str> for Step {
    fn from(name: &str) -> Self {
        Self::Field(name.into())
    }
}

impl From<usize> for Step {
    fn from(index: usize) -> Self {
        Self::Index(index)
    }
}

/// A value in a scene file, whether it is written there or left at its default.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Origin {
    /// First, so that comparing two origins seldom comes to their texts.
    pub steps: Vec<Step>,
    pub source: SourceText,
}

impl Origin {
    pub fn root(source: &SourceText) -> Self {
        Self { source: source.clone(), steps: Vec::new() }
    }

    pub fn join(&self, step: impl Into<Step>) -> Self {
        let mut inner = self.clone();
        inner.steps.push(step.into());
        inner
    }

    /// The name of the entry of a top-level table, such as `prefabs`, that this place is inside.
    pub fn entry_in(&self, table: &str) -> Option<&str> {
        match &self.steps[..] {
            [Step::Field(outer), Step::Field(name), ..] if **outer == *table => Some(name),
            _ => None,
        }
    }

    /// Points a problem at this value, or at the nearest one around it that is written. A problem in a part of a string
    /// is pointed at there, even if a prefab's argument has brought the string from elsewhere in the file.
    pub fn point(&self, problem: Diagnostic) -> Diagnostic {
        let span = self.span();
        let others = Lexer::new(&self.source.text).filter(|token| token.kind == TokenKind::Text);
        let own = self.source.text[span.clone()].ends_with(['"', '#']).then(|| span.clone());
        point_into_literal(problem, &self.source, own.into_iter().chain(others.map(|token| token.span)), span)
    }

    /// Points a problem at the field name or table key in front of this value.
    pub fn point_at_key(&self, problem: Diagnostic) -> Diagnostic {
        problem.at(&self.source, self.key_span().unwrap_or_else(|| self.span()))
    }

    /// Where this value starts, or the nearest one around it that is written. Counted from 1.
    pub fn line_and_column(&self) -> (usize, usize) {
        self.source.line_and_column(self.span().start)
    }

    /// The value's text, if it is written in the file.
    pub fn written(&self) -> Option<&str> {
        let text = &self.source.text;
        Tree::shared(text).root.get(text, &self.steps).map(|value| &text[value.span.clone()])
    }

    /// The names in the table that is written here.
    pub fn entry_names(&self) -> Vec<String> {
        let (text, tree) = (&self.source.text, Tree::shared(&self.source.text));
        let entries = tree.root.get(text, &self.steps).into_iter().flat_map(|table| table.items());
        entries.filter_map(|entry| entry.key(text).map(String::from)).collect()
    }

    /// What [`Self::point`] underlines.
    pub fn span(&self) -> Span {
        let text = &self.source.text;
        Tree::shared(text).root.follow(text, &self.steps).0.head(text)
    }

    fn key_span(&self) -> Option<Span> {
        let (text, (last, steps)) = (&self.source.text, self.steps.split_last()?);
        let tree = Tree::shared(text);
        let around = tree.root.get(text, steps)?;
        around.items()[around.position(text, last)?].key.clone()
    }
}
