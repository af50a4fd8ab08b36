//! Says what is wrong with a text that did not load, by holding its tree against the schema.
//!
//! Serde stops at the first problem and words it for programmers; this finds them all.

mod leaf;
mod mend;
mod repairs;
mod wording;

use foldhash::{HashMap, HashSet};

pub use mend::{Doubts, Lack, mend_scene};

use super::prefab::Arguments;
use super::schema::{Choice, Kind, Record};
use super::syntax::{Bracket, Form, Group, Item, MAX_MISTAKES, Mistake, Span, Tree, Value, quote};
use crate::diagnostic::Diagnostic;

/// Every mistake in `text` as a value of that kind, in order.
pub fn mistakes(text: &str, tree: &Tree, kind: &Kind) -> Vec<Mistake> {
    Checker::run(text, tree, kind).mistakes
}

struct Checker<'t> {
    text: &'t str,
    mistakes: Vec<Mistake>,
    /// By where a mistake starts, the edit that puts it right.
    mends: HashMap<usize, (Span, String)>,
    /// The arguments of the prefab that is being checked.
    arguments: Option<Arguments<'t>>,
    /// The struct around the value that is being checked.
    around: Option<&'static Record>,
}

impl<'t> Checker<'t> {
    fn run(text: &'t str, tree: &'t Tree, kind: &Kind) -> Self {
        let mut checker =
            Self { text, mistakes: tree.mistakes.clone(), mends: HashMap::default(), arguments: None, around: None };
        if tree.brackets_match {
            checker.value(&tree.root, kind);
        }
        checker.mistakes.sort_by_key(|mistake| mistake.span.start);
        checker.mistakes.dedup_by_key(|mistake| mistake.span.start);
        checker.mistakes.truncate(MAX_MISTAKES);
        checker
    }

    fn mend(&mut self, span: &Span, replacement: Option<impl Into<String>>) {
        self.mends.extend(replacement.map(|replacement| (span.start, (span.clone(), replacement.into()))));
    }

    fn note(&mut self, span: Span, problem: Diagnostic) {
        self.mistakes.push(Mistake { span, problem });
    }

    fn source(&self, span: &Span) -> &'t str {
        &self.text[span.clone()]
    }

    fn mismatch(&mut self, value: &Value, kind: &Kind) {
        self.mend(&value.span, repairs::stand_in(self.text, value, kind));
        self.note(value.head(self.text), wording::mismatch(self.text, value, kind));
    }

    fn value(&mut self, value: &'t Value, kind: &Kind) {
        if self.mistakes.len() >= MAX_MISTAKES || matches!(value.form, Form::Broken) {
            return;
        }
        if value.group().is_some() && value.name(self.text) == Some("Arg") {
            return self.argument(value, kind);
        }
        match (kind, &value.form) {
            (Kind::Any, _) => value.items().iter().for_each(|item| self.value(&item.value, kind)),
            (Kind::Track, Form::Group(group)) => self.track(value, group),
            (Kind::Named(_), Form::Text) => self.leaf(value, &Kind::Text),
            (Kind::Named(inner), _) if self.could_be(value, inner) => self.value(value, inner),
            (Kind::Choice(_), Form::Word | Form::Group(_)) if let Some(choice) = kind.choice() => {
                self.variant(value, kind, choice);
            }
            (Kind::Record(_) | Kind::Prefab, Form::Group(group)) => match group.name.clone().zip(kind.record()) {
                Some((name, record)) if self.source(&name) != record.name => {
                    let has_own_fields = group
                        .items
                        .iter()
                        .any(|item| item.key(self.text).is_some_and(|key| record.field(&key).is_some()));
                    self.mend(&name, has_own_fields.then_some(""));
                    self.note(name.clone(), wording::wrong_struct_name(self.source(&name), record));
                }
                _ => self.content(value, group, kind),
            },
            (Kind::Tuple(_) | Kind::List(_) | Kind::Table(_), Form::Group(group)) if group.name.is_none() => {
                self.content(value, group, kind);
            }
            _ => self.leaf(value, kind),
        }
    }

    /// Whether a value that is not a string is an attempt at `kind`, and not a name without its quotes.
    fn could_be(&self, value: &Value, kind: &Kind) -> bool {
        let is_variant = |word| kind.choice().is_some_and(|choice| choice.variant(word).is_some());
        value.group().is_some()
            || value.name(self.text).is_some_and(is_variant)
            || matches!((&value.form, kind), (Form::Number, Kind::Number(_)))
    }

    fn track(&mut self, value: &'t Value, group: &'t Group) {
        if ["at", "value"].iter().any(|field| value.field(self.text, field).is_some()) {
            let problem = Diagnostic::error("a track is a list of keys");
            return self.note(value.head(self.text), problem.hint("write it as `[(at: 0, value: ..), ..]`"));
        }
        let has_settings = group.bracket != Bracket::Square && group.items.iter().all(|item| item.key.is_some());
        let keys = Kind::Track.item(Some("keys"), 0).filter(|_| !has_settings);
        self.value(value, keys.unwrap_or(&Kind::Record("Track".into())));
    }

    fn argument(&mut self, call: &'t Value, kind: &Kind) {
        // A default cannot contain `Arg`, so the arguments are taken away while it is checked.
        let Some(arguments) = self.arguments.take() else {
            let problem = Diagnostic::error("`Arg(..)` can only stand for a value inside a prefab");
            return self.note(call.head(self.text), problem.hint("write the value itself here"));
        };
        match arguments.default_for(call) {
            Ok((_, default)) => self.value(default, kind),
            Err(mistake) => self.mistakes.push(mistake),
        }
        self.arguments = Some(arguments);
    }

    fn variant(&mut self, value: &'t Value, kind: &Kind, choice: &Choice) {
        let Some(span) = value.name_span() else { return self.mismatch(value, kind) };
        let name = self.source(&span);
        let Some(variant) = choice.variant(name) else {
            self.mend(&span, wording::meant_variant(name, choice));
            return self.note(span, wording::unknown_variant(name, choice));
        };
        match (&variant.content, value.group()) {
            (Some(content), Some(group)) if content.record().is_some() || matches!(content, Kind::Tuple(_)) => {
                self.content(value, group, content);
            }
            (Some(content), Some(group)) => group.items.iter().for_each(|item| self.value(&item.value, content)),
            (None, None) => {}
            (content, _) => {
                self.mend(&value.span, Some(variant.spelling()));
                let needs = if content.is_some() { "needs" } else { "takes no" };
                let problem = Diagnostic::error(format!("`{name}` {needs} brackets"));
                self.note(span, problem.hint(format!("write `{}`", variant.spelling())));
            }
        }
    }

    /// Checks a group's brackets and items.
    fn content(&mut self, value: &'t Value, group: &'t Group, kind: &Kind) {
        let (bracket, has_keys) = match kind {
            Kind::List(_) => (Bracket::Square, false),
            Kind::Table(_) => (Bracket::Curly, true),
            _ => (Bracket::Round, kind.record().is_some()),
        };
        let keys_agree = group.items.is_empty() || group.items.iter().any(|item| item.key.is_some() == has_keys);
        if group.bracket != bracket && keys_agree {
            let inner = &self.text[group.inside..value.span.end.saturating_sub(1).max(group.inside)];
            self.mend(
                &(group.inside - 1..value.span.end),
                Some(format!("{}{inner}{}", bracket.opener(), bracket.closer())),
            );
            self.note(group.inside - 1..group.inside, wording::wrong_brackets(group.bracket, bracket, kind));
        } else if !keys_agree && (group.bracket != bracket || kind.record().is_none()) {
            return self.mismatch(value, kind);
        }
        match kind {
            Kind::Table(entry) => self.entries(group, entry),
            Kind::Tuple(items) if items.len() != group.items.len() => self.mismatch(value, kind),
            Kind::Prefab => {
                self.arguments = Some(Arguments::of(self.text, value));
                self.content(value, group, &Kind::Record("Node".into()));
                self.arguments = None;
            }
            _ if let Some(record) = kind.record() => self.fields(value, record),
            _ => self.items(group, kind),
        }
    }

    fn items(&mut self, group: &'t Group, kind: &Kind) {
        for (index, item) in group.items.iter().enumerate() {
            if let Some(key) = &item.key {
                let problem = Diagnostic::error(format!("a field cannot stand directly in {kind}"));
                return self.note(key.clone(), problem.hint("look at the brackets just before it"));
            }
            self.value(&item.value, kind.item(None, index).unwrap_or(&Kind::Any));
        }
    }

    fn entries(&mut self, table: &'t Group, kind: &Kind) {
        let mut seen = HashSet::default();
        for item in &table.items {
            let Some((span, key)) = item.key.clone().zip(item.key(self.text)) else {
                let problem = Diagnostic::error("this entry has no name").hint("write it as `\"name\": value`");
                self.note(item.value.head(self.text), problem);
                continue;
            };
            if !self.source(&span).ends_with(['"', '#']) {
                self.mend(&span, Some(quote(&key)));
                self.note(span, Diagnostic::error("a name in a table is a string").hint(repairs::quote_it(&key)));
            } else if !seen.insert(key.clone()) {
                let problem = Diagnostic::error(format!("the name `{key}` is used twice in this table"));
                self.note(span, problem.hint("rename or delete one of them"));
            }
            self.value(&item.value, kind);
        }
    }

    fn fields(&mut self, value: &'t Value, record: &'static Record) {
        let around = self.around.replace(record);
        let owner = value.name(self.text).unwrap_or(&record.name);
        let mut seen = HashSet::default();
        for item in value.items() {
            if self.mistakes.len() >= MAX_MISTAKES {
                break;
            }
            let Some((span, name)) = item.key.clone().zip(item.key(self.text)) else {
                self.nameless(item, record);
                continue;
            };
            let Some(field) = record.field(&name) else {
                let beside: Vec<_> = value.items().iter().filter_map(|other| other.value.name(self.text)).collect();
                let is_free = |meant: &&str| value.field(self.text, meant).is_none();
                self.mend(&span, wording::meant_field(&name, record).filter(is_free));
                self.note(span, wording::unknown_field(&name, owner, record, around, &beside));
                continue;
            };
            if self.source(&span) != name {
                self.mend(&span, Some(&*name));
                let problem = Diagnostic::error("a field's name takes no quotes");
                self.note(span, problem.hint(format!("write `{name}:`")));
            } else if !seen.insert(&field.name) {
                let problem = Diagnostic::error(format!("`{name}` is given twice"));
                self.note(span, problem.hint("delete one of them"));
            }
            if !field.is_optional() {
                self.value(&item.value, &field.kind);
            } else if self.source(&item.value.span) != "None" {
                self.value(item.value.without_some(self.text), &field.kind);
            }
        }
        self.around = around;
    }

    fn nameless(&mut self, item: &Item, record: &Record) {
        if !matches!(item.value.form, Form::Broken) {
            let span = item.value.name_span().unwrap_or_else(|| item.value.head(self.text));
            self.note(span, wording::nameless(item.value.name(self.text), record));
        }
    }
}
