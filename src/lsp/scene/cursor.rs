//! Finds which value of a scene's text an offset is in, and what the schema expects there.

use std::borrow::Cow;

use crate::format::schema::{Field, Kind};
use crate::format::syntax::{Bracket, Group, Item, Span, Tree, Value, unquote};

/// A written value, and what it should be.
#[derive(Clone, Copy)]
pub struct Typed<'t> {
    pub value: &'t Value,
    pub kind: &'static Kind,
    /// The field that holds it, or that holds the list or table which it is in.
    pub field: Option<&'static Field>,
}

impl<'t> Typed<'t> {
    pub fn root(tree: &'t Tree) -> Self {
        Self { value: &tree.root, kind: Kind::scene(), field: None }
    }

    /// What belongs between its brackets.
    pub fn content(&self, text: &str) -> &'static Kind {
        let name = self.value.name(text);
        if *self.kind == Kind::Track && self.value.group().is_some_and(|group| group.bracket == Bracket::Square) {
            return self.kind.item(Some("keys"), 0).unwrap_or(&Kind::Any);
        }
        self.kind.content(name).filter(|_| name != Some("Arg")).unwrap_or(&Kind::Any)
    }

    pub fn child(&self, text: &str, index: usize) -> Typed<'t> {
        let (item, content) = (&self.value.items()[index], self.content(text));
        let key = item.key(text);
        let field = content.record().map_or(self.field, |record| record.field(key.as_deref()?));
        let kind = content.item(key.as_deref(), index).unwrap_or(&Kind::Any);
        Typed { value: item.value.without_some(text), kind, field }
    }

    pub fn field_name(&self) -> &'static str {
        self.field.map_or("", |field| &field.name)
    }
}

pub struct Cursor<'t> {
    pub text: &'t str,
    pub offset: usize,
    /// The groups around it, outermost first.
    pub around: Vec<Typed<'t>>,
    pub spot: Spot,
    /// The word or string that it touches. Empty if there is none.
    pub word: Span,
}

pub enum Spot {
    /// Where a field's name or a table's key goes, and whether its colon is there yet.
    Key {
        has_colon: bool,
    },
    Value {
        kind: &'static Kind,
        field: Option<&'static Field>,
        has_brackets: bool,
    },
}

impl<'t> Cursor<'t> {
    pub fn at(text: &'t str, tree: &'t Tree, offset: usize) -> Option<Self> {
        let touches = |span: &Span| span.start <= offset && offset <= span.end;
        let (mut around, mut here) = (Vec::new(), Typed::root(tree));
        let (spot, word) = loop {
            let is_inside =
                |group: &&Group| group.inside <= offset && offset + usize::from(group.closed) <= here.value.span.end;
            let Some(group) = here.value.group().filter(is_inside) else {
                let spot =
                    Spot::Value { kind: here.kind, field: here.field, has_brackets: here.value.group().is_some() };
                match word_of(text, here.value) {
                    Some(word) if touches(&word) => break (spot, word),
                    _ if here.value.group().is_some() => return None,
                    _ => break (spot, offset..offset),
                }
            };
            around.push(here);
            let content = here.content(text);
            let wants_keys = content.record().is_some() || matches!(content, Kind::Table(_));
            let Some(index) = group.items.iter().position(|item| touches(&item.span())) else {
                let kind = content.item(None, group.items.len()).unwrap_or(&Kind::Any);
                let value = Spot::Value { kind, field: here.field, has_brackets: false };
                break (if wants_keys { Spot::Key { has_colon: false } } else { value }, offset..offset);
            };
            match &group.items[index] {
                Item { key: Some(key), value } if touches(key) => {
                    break (Spot::Key { has_colon: text[key.end..value.span.start].contains(':') }, key.clone());
                }
                Item { key: None, value } if wants_keys => {
                    break (Spot::Key { has_colon: false }, word_of(text, value).filter(touches)?);
                }
                _ => here = here.child(text, index),
            }
        };
        Some(Self { text, offset, around, spot, word })
    }

    /// The innermost group.
    pub fn group(&self) -> Option<&Typed<'t>> {
        self.around.last()
    }

    pub fn is_in_string(&self) -> bool {
        self.text[self.word.clone()].starts_with('"')
    }

    /// What the string under the cursor says.
    pub fn string(&self) -> Option<Cow<'t, str>> {
        self.is_in_string().then(|| unquote(&self.text[self.word.clone()]))
    }
}

/// A group's name, or all of any other value that is there.
fn word_of(text: &str, value: &Value) -> Option<Span> {
    if value.group().is_some() {
        return value.name_span();
    }
    let written = &text[value.span.clone()];
    (!written.is_empty() && !written.starts_with(char::is_whitespace)).then(|| value.span.clone())
}
