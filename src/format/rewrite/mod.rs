//! Changes one value or item in a scene's text. Every other byte stays as it is.

mod items;
mod lines;

use std::borrow::Cow;
use std::sync::Arc;

pub use self::lines::Piece;
use super::schema::{Field, Kind};
use super::syntax::{Bracket, Form, Group, Item, Lexer, Span, TokenKind, Tree, Value, line_ending, meaning, quote};
use super::{Material, Step, explain};
use crate::diagnostic::Diagnostic;

/// A scene's text and its tree. A change parses only the brackets that it touches.
#[derive(Clone)]
pub struct Document {
    text: Arc<str>,
    tree: Arc<Tree>,
}

/// A range of the text, and what takes its place.
type Splice = (Span, String);

impl Document {
    pub fn new(text: &Arc<str>) -> Self {
        Self { text: text.clone(), tree: Tree::shared(text) }
    }

    pub fn text(&self) -> &Arc<str> {
        &self.text
    }

    pub fn root(&self) -> &Value {
        self.tree.root.without_some(&self.text)
    }

    /// The value's text, unless it is left out.
    pub fn written(&self, steps: &[Step]) -> Option<&str> {
        self.root().get(&self.text, steps).map(|value| &self.text[value.span.clone()])
    }

    /// What may be written at `steps`, given the variants that the text names on the way.
    pub fn kind_at(&self, steps: &[Step]) -> Option<&'static Kind> {
        self.slot(steps).map(|slot| slot.kind)
    }

    /// The name of the prefab's argument that gives this value.
    pub fn argument_at(&self, steps: &[Step]) -> Option<Cow<'_, str>> {
        self.root().follow(&self.text, steps).0.wrapped_in(&self.text, "Arg")?.string(&self.text)
    }

    /// The prefix of `steps` that leads to everything that setting them would rewrite, including any added structs.
    pub fn extent<'s>(&self, steps: &'s [Step]) -> &'s [Step] {
        let (nearest, missing) = self.root().follow(&self.text, steps);
        let adds_field = !missing.is_empty() && nearest.group().is_some_and(|group| group.bracket != Bracket::Square);
        &steps[..steps.len() - missing.len() + usize::from(adds_field)]
    }

    /// `ron` in its bracketed form, such as `(2, 2, 2)` for a scale of `2`. A `ron` of `None` is an omitted value.
    pub fn in_brackets<'r>(&self, steps: &[Step], ron: Option<&'r str>) -> Option<Cow<'r, str>> {
        let Some(ron) = ron else { return self.slot(steps)?.empty().map(Cow::Owned) };
        let value = Tree::parse(ron).root;
        if value.group().is_some() { Some(ron.into()) } else { self.slot(steps)?.expanded(ron, &value).map(Cow::Owned) }
    }

    /// Sets a value, adding a missing field with any structs around it. With `None`, leaves the field out.
    /// A problem leaves all as it was.
    pub fn put(&mut self, steps: &[Step], ron: Option<&str>) -> Result<(), Diagnostic> {
        self.require_no_mistakes()?;
        let before = self.text.clone();
        let outcome = match ron {
            Some(ron) => self.set(steps, ron),
            None => self.remove(steps),
        };
        if outcome.is_err() && self.text != before {
            *self = Self::new(&before);
        }
        outcome
    }

    fn require_no_mistakes(&self) -> Result<(), Diagnostic> {
        let problem = || Diagnostic::error("a file with mistakes cannot be changed").hint("mend them first");
        if self.tree.mistakes.is_empty() { Ok(()) } else { Err(problem()) }
    }

    fn set(&mut self, steps: &[Step], ron: &str) -> Result<(), Diagnostic> {
        if let Some(name) = self.argument_at(steps) {
            let problem = Diagnostic::error(format!("this value is the prefab's argument `{name}`"));
            return Err(problem.hint("change it in `args`"));
        }
        let text = &self.text;
        let (written, missing) = self.root().follow(text, steps);
        let reached = steps.len() - missing.len();
        let slot = |count: usize| self.slot(&steps[..count]).ok_or_else(|| no_such_value(steps));
        let (splice, is_done) = match (missing, written.group()) {
            // A track that is only a list needs brackets around that to take a setting.
            ([Step::Field(_), ..], Some(Group { bracket: Bracket::Square, .. })) => {
                slot(steps.len())?;
                ((written.span.clone(), format!("(keys: {})", &text[written.span.clone()])), false)
            }
            ([], _) => ((written.span.clone(), slot(reached)?.checked(ron)?.to_owned()), true),
            ([Step::Field(name)], Some(group)) => {
                (add_field(text, group, name, slot(steps.len())?.checked(ron)?), true)
            }
            ([Step::Field(name), ..], Some(group)) => {
                let empty = slot(reached + 1)?.empty().ok_or_else(|| no_such_value(steps))?;
                (add_field(text, group, name, &empty), false)
            }
            (_, Some(_)) => return Err(no_such_value(steps)),
            (_, None) => {
                let expanded = slot(reached)?.expanded(text, written).ok_or_else(|| no_such_value(steps))?;
                ((written.span.clone(), expanded), false)
            }
        };
        self.splice(splice);
        if is_done { Ok(()) } else { self.set(steps, ron) }
    }

    fn remove(&mut self, steps: &[Step]) -> Result<(), Diagnostic> {
        let Some((last @ Step::Field(_), outer)) = steps.split_last() else { return Err(no_such_value(steps)) };
        let (text, around) = (&self.text, self.root().get(&self.text, outer));
        if let Some(span) = around.and_then(|around| Some(removal(text, around.items(), around.position(text, last)?)))
        {
            self.splice((span, String::new()));
        }
        Ok(())
    }

    fn slot(&self, steps: &[Step]) -> Option<Slot> {
        Slot::at(&self.text, &self.tree, steps)
    }

    fn splice(&mut self, (span, replacement): Splice) {
        if self.text[span.clone()] != replacement {
            self.text = [&self.text[..span.start], &replacement, &self.text[span.end..]].concat().into();
            Arc::make_mut(&mut self.tree).root.follow_splice(&self.text, &span, replacement.len());
        }
    }
}

fn no_such_value(steps: &[Step]) -> Diagnostic {
    Diagnostic::error(format!("the scene has no value `{}`", Step::spell(steps)))
}

/// A place for a value.
struct Slot {
    kind: &'static Kind,
    field: Option<&'static Field>,
}

impl Slot {
    fn at(text: &str, tree: &Tree, steps: &[Step]) -> Option<Self> {
        let (mut slot, mut written) = (Self { kind: Kind::scene(), field: None }, Some(&tree.root));
        for step in steps {
            // Nothing is known about the parts of such a value.
            if *slot.kind == Kind::Any {
                return Some(Self { field: None, ..slot });
            }
            let unwritten = slot.empty();
            let variant = match written.filter(|value| value.group().is_some()) {
                Some(value) => value.name(text),
                None => unwritten.as_deref().and_then(|empty| empty.split('(').next()),
            };
            let content = slot.kind.content(variant)?;
            let has_keys = content.record().is_some() || matches!(content, Kind::Table(_));
            slot = match step {
                _ if has_keys != matches!(step, Step::Field(_)) && *content != Kind::Track => return None,
                Step::Field(name) => Self {
                    kind: content.item(Some(name), 0)?,
                    field: content.record().and_then(|record| record.field(name)),
                },
                Step::Index(index) => Self { kind: content.item(None, *index)?, field: None },
            };
            written = written.and_then(|value| value.get(text, std::slice::from_ref(step)));
        }
        Some(slot)
    }

    fn checked<'r>(&self, ron: &'r str) -> Result<&'r str, Diagnostic> {
        if ron == "None" && self.field.is_some_and(Field::is_optional) {
            return Ok(ron);
        }
        let tree = Tree::parse(ron);
        // Anything after the value, even a comment, would spill into the text around it.
        if meaning(&ron[tree.root.span.end..]).next().is_some() {
            return Err(Diagnostic::error(format!("expected {}, found several values", self.kind)));
        }
        let first = explain::mistakes(ron, &tree, self.kind).into_iter().next();
        first.map_or(Ok(&ron[tree.root.span]), |mistake| Err(mistake.problem))
    }

    /// Brackets that mean the same as leaving the value out, ready to take an item.
    fn empty(&self) -> Option<String> {
        let default = self.field.and_then(Field::default_ron).filter(|default| default.ends_with([')', ']', '}']));
        default.or_else(|| match self.kind {
            Kind::Table(_) => Some("{}".to_owned()),
            Kind::Scale => Some("(1, 1, 1)".to_owned()),
            Kind::Tuple(items) => Some(format!("({})", vec!["0"; items.len()].join(", "))),
            kind if kind.choice().is_some_and(|choice| choice.name == "Material") => {
                Some(kind.to_ron(&serde_json::to_value(Material::default()).ok()?))
            }
            kind => kind.record().map(|_| "()".to_owned()),
        })
    }

    /// The same value in brackets, for one that is written in short.
    fn expanded(&self, text: &str, value: &Value) -> Option<String> {
        let written = &text[value.span.clone()];
        match (self.kind, &value.form) {
            (Kind::Scale, Form::Number) => Some(format!("({written}, {written}, {written})")),
            (kind, Form::Text) => kind.record()?.field("file").map(|_| format!("(file: {written})")),
            _ => self.empty().filter(|_| written == "None"),
        }
    }
}

/// Adds a field in the layout of the existing ones, and before long ones such as `children`. A name goes first.
fn add_field(text: &str, group: &Group, name: &str, ron: &str) -> Splice {
    let key = if group.bracket == Bracket::Curly { quote(name) } else { name.to_owned() };
    let (field, newline) = (format!("{key}: {ron}"), line_ending(text));
    let is_short = |item: &&Item| {
        let is_list = item.value.group().is_some_and(|group| group.bracket == Bracket::Square);
        group.bracket == Bracket::Curly || !is_list && !text[item.span()].contains('\n')
    };
    let Some(anchor) = group.items.iter().rfind(is_short).filter(|_| key != "name") else {
        let inside = group.inside;
        return match (group.items.first().map(|first| indent(text, first)), rest_of_line(text, inside)) {
            (None, _) => (inside..inside, field),
            (Some(Some(indent)), Some((end, _))) => (end..end, format!("{newline}{indent}{field},")),
            (Some(_), _) => (inside..inside, format!("{field}, ")),
        };
    };
    let after = anchor.value.span.end;
    match indent(text, anchor).zip(rest_of_line(text, after)) {
        Some((indent, (end, true))) => (end..end, format!("{newline}{indent}{field},")),
        Some((indent, (end, false))) => (after..end, format!(",{}{newline}{indent}{field}", &text[after..end])),
        None => (after..after, format!(", {field}")),
    }
}

/// The space in front of an item that starts its line.
fn indent<'t>(text: &'t str, item: &Item) -> Option<&'t str> {
    indent_at(text, item.span().start)
}

fn indent_at(text: &str, offset: usize) -> Option<&str> {
    let before = &text[..offset];
    let unindented = before.trim_end_matches([' ', '\t']);
    unindented.ends_with('\n').then(|| &before[unindented.len()..])
}

/// If only a comma and comments follow `offset` on its line: where they end, and whether the comma is there.
fn rest_of_line(text: &str, offset: usize) -> Option<(usize, bool)> {
    let (mut end, mut has_comma) = (offset, false);
    for token in Lexer::from_offset(text, offset) {
        if text[end..token.span.start].contains('\n') {
            break;
        }
        match token.kind {
            TokenKind::Comma => has_comma = true,
            TokenKind::Comment => {}
            _ => return None,
        }
        end = token.span.end;
    }
    Some((text.len() - text[end..].trim_start_matches([' ', '\t']).len(), has_comma))
}

/// An item with one of the commas beside it, and its line if it has one to itself.
fn removal(text: &str, items: &[Item], index: usize) -> Span {
    let span = items[index].span();
    let comma_before = index.checked_sub(1).map(|previous| items[previous].value.span.end);
    if let Some(start) = comma_before.filter(|&start| text[start..span.start].trim_matches([' ', '\t']) == ",") {
        return start..span.end;
    }
    let next = Lexer::from_offset(text, span.end).find(|token| token.kind != TokenKind::Comment);
    let end = next.filter(|token| token.kind == TokenKind::Comma).map_or(span.end, |comma| comma.span.end);
    let after = text[end..].trim_start_matches([' ', '\t']);
    match indent(text, &items[index]).zip(after.strip_prefix("\r\n").or(after.strip_prefix('\n'))) {
        Some((indent, next_line)) => span.start - indent.len()..text.len() - next_line.len(),
        None => span.start..text.len() - after.len(),
    }
}
