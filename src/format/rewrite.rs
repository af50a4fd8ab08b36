//! Changes one value in a scene's text. Every other byte stays as it is.

use std::sync::Arc;

use super::schema::{Field, Kind};
use super::syntax::{Bracket, Form, Group, Item, Lexer, Span, TokenKind, Tree, Value, line_ending, meaning, quote};
use super::{Material, Step, explain};
use crate::diagnostic::Diagnostic;

/// The text with `ron` as the value at `steps`. A missing field is added, with any structs around it.
pub fn set(text: &Arc<str>, steps: &[Step], ron: &str) -> Result<Arc<str>, Diagnostic> {
    let tree = whole_tree(text)?;
    let (written, missing) = tree.root.follow(text, steps);
    if let Some(name) = written.wrapped_in(text, "Arg").and_then(|name| name.string(text)) {
        let problem = Diagnostic::error(format!("this value is the prefab's argument `{name}`"));
        return Err(problem.hint("change it in `args`"));
    }
    let reached = steps.len() - missing.len();
    let slot = |count: usize| Slot::at(text, &tree, &steps[..count]).ok_or_else(|| no_such_value(steps));
    match (missing, written.group()) {
        ([], _) => Ok(splice(text, written.span.clone(), slot(reached)?.checked(ron)?)),
        ([Step::Field(name)], Some(group)) => Ok(add_field(text, group, name, slot(steps.len())?.checked(ron)?)),
        ([Step::Field(name), ..], Some(group)) => {
            let empty = slot(reached + 1)?.empty().ok_or_else(|| no_such_value(steps))?;
            set(&add_field(text, group, name, &empty), steps, ron)
        }
        (_, Some(_)) => Err(no_such_value(steps)),
        (_, None) => {
            let expanded = slot(reached)?.expanded(text, written).ok_or_else(|| no_such_value(steps))?;
            set(&splice(text, written.span.clone(), &expanded), steps, ron)
        }
    }
}

/// The text without the field at `steps`, which then has its default.
pub fn remove(text: &Arc<str>, steps: &[Step]) -> Result<Arc<str>, Diagnostic> {
    let tree = whole_tree(text)?;
    let Some((last @ Step::Field(_), outer)) = steps.split_last() else { return Err(no_such_value(steps)) };
    let found = tree.root.get(text, outer).and_then(|around| Some((around.items(), around.position(text, last)?)));
    Ok(found.map_or_else(|| text.clone(), |(items, index)| splice(text, removal(text, items, index), "")))
}

/// What may be written at `steps`, given the variants that the text names on the way.
pub fn kind_at(text: &Arc<str>, steps: &[Step]) -> Option<&'static Kind> {
    Slot::at(text, &Tree::shared(text), steps).map(|slot| slot.kind)
}

fn whole_tree(text: &Arc<str>) -> Result<Arc<Tree>, Diagnostic> {
    let tree = Tree::shared(text);
    if !tree.mistakes.is_empty() {
        return Err(Diagnostic::error("a file with mistakes cannot be changed").hint("mend them first"));
    }
    Ok(tree)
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
            let unwritten = slot.empty();
            let variant = match written.filter(|value| value.group().is_some()) {
                Some(value) => value.name(text),
                None => unwritten.as_deref().and_then(|empty| empty.split('(').next()),
            };
            let content = slot.kind.content(variant)?;
            let has_keys = content.record().is_some() || matches!(content, Kind::Table(_));
            slot = match step {
                _ if has_keys != matches!(step, Step::Field(_)) => return None,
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

fn splice(text: &str, span: Span, replacement: &str) -> Arc<str> {
    [&text[..span.start], replacement, &text[span.end..]].concat().into()
}

/// Follows the layout of the fields that are there, and goes before long ones such as `children`.
fn add_field(text: &str, group: &Group, name: &str, ron: &str) -> Arc<str> {
    let key = if group.bracket == Bracket::Curly { quote(name) } else { name.to_owned() };
    let (field, newline) = (format!("{key}: {ron}"), line_ending(text));
    let is_short = |item: &&Item| {
        let is_list = item.value.group().is_some_and(|group| group.bracket == Bracket::Square);
        group.bracket == Bracket::Curly || !is_list && !text[item.span()].contains('\n')
    };
    let Some(anchor) = group.items.iter().rfind(is_short) else {
        let inside = group.inside;
        return match (group.items.first().map(|first| indent(text, first)), rest_of_line(text, inside)) {
            (None, _) => splice(text, inside..inside, &field),
            (Some(Some(indent)), Some((end, _))) => splice(text, end..end, &format!("{newline}{indent}{field},")),
            (Some(_), _) => splice(text, inside..inside, &format!("{field}, ")),
        };
    };
    let after = anchor.value.span.end;
    match indent(text, anchor).zip(rest_of_line(text, after)) {
        Some((indent, (end, true))) => splice(text, end..end, &format!("{newline}{indent}{field},")),
        Some((indent, (end, false))) => {
            splice(text, after..end, &format!(",{}{newline}{indent}{field}", &text[after..end]))
        }
        None => splice(text, after..after, &format!(", {field}")),
    }
}

/// The space in front of an item that starts its line.
fn indent<'t>(text: &'t str, item: &Item) -> Option<&'t str> {
    let before = &text[..item.span().start];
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
