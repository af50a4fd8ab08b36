//! Controls for any value of the scene format, built from its schema.

use std::ops::Bound;

use egui::{Checkbox, RichText, Ui};
use serde_json::{Map, Value as Json, json};

use super::icons::Icon;
use super::picker;
use super::theme::{self, ROW_HEIGHT};
use super::widgets::{self, Range};
use crate::format::schema::{Choice, Field, Kind, Limits, Record, Variant};
use crate::format::{Color, Origin, Step};
use crate::window::changes::editing::Editing;
use crate::window::changes::keyed::{KeyEdit, KeyState, Keyed};

/// Longer lists are left to the editor.
const MAX_LISTED: usize = 12;
/// How far a number is kept from an exclusive limit.
const MARGIN: f64 = 1e-3;
const FILE_FIELDS: [&str; 2] = ["file", "path"];

pub struct Form<'a> {
    pub editing: &'a mut Editing,
    /// Where the form's root value is written. If `None`, the form is read-only.
    origin: Option<Origin>,
    /// The paths of the values that scripts set.
    driven: Vec<Vec<String>>,
    /// The path from the root value to the one being shown.
    path: Vec<Step>,
    /// The tracks that reach the root value, and its path among them. If `None`, nothing in it can be keyed.
    keyed: Option<(&'a Keyed, &'a [&'a str])>,
    /// What the user has done to keys, for the caller to carry out.
    pub key_edits: Vec<KeyEdit>,
}

impl<'a> Form<'a> {
    pub fn new(editing: &'a mut Editing, origin: Option<Origin>, driven: Vec<Vec<String>>) -> Self {
        Self { editing, origin, driven, path: Vec::new(), keyed: None, key_edits: Vec::new() }
    }

    pub fn with_keys(self, keyed: Option<&'a Keyed>, root: &'a [&'a str]) -> Self {
        Self { keyed: keyed.map(|keyed| (keyed, root)), ..self }
    }

    /// Asks something about the keys of the value at hand.
    fn ask_keys<T>(&self, question: impl FnOnce(&Keyed, &[&str]) -> T) -> Option<T> {
        let ((keyed, root), here) = (self.keyed?, Vec::from_iter(self.here()));
        Some(question(keyed, &Vec::from_iter(root.iter().copied().chain(here.iter().map(String::as_str)))))
    }

    fn is_keyed(&self) -> bool {
        self.ask_keys(Keyed::holds) == Some(true)
    }

    /// `None` for a row that only heads others, or that names a file.
    fn key_state(&self, kind: &Kind, value: &Json) -> Option<KeyState> {
        let is_file = self.here().last().is_some_and(|name| FILE_FIELDS.contains(&name.as_str()));
        let is_plain = match value {
            Json::Null | Json::Object(_) => false,
            Json::Array(_) => !matches!(kind, Kind::List(_)),
            _ => !is_file && !matches!(kind, Kind::Named(_)),
        };
        self.ask_keys(Keyed::state).filter(|state| is_plain || *state != KeyState::Unkeyed)
    }

    /// Shows the root value, which is the value of `field` as `serde_json` writes it.
    pub fn whole(&mut self, ui: &mut Ui, field: &Field, value: &Json) {
        match (field.kind.choice(), field.kind.record()) {
            (Some(_), _) => self.row(ui, "kind", &field.doc, &field.kind, false, value),
            (_, None) => return self.row(ui, &field.name, &field.doc, &field.kind, false, value),
            _ => {}
        }
        self.inner(ui, &field.kind, value);
    }

    /// Those of a struct's fields that `values` has.
    pub fn fields(&mut self, ui: &mut Ui, record: &Record, values: &Json) {
        for (field, value) in record.fields.iter().filter_map(|field| Some((field, values.get(&field.name)?))) {
            self.item(ui, field.name.as_str().into(), Some(field), &field.kind, value);
        }
    }

    fn item(&mut self, ui: &mut Ui, step: Step, field: Option<&Field>, kind: &Kind, value: &Json) {
        let name = name_of(&step);
        self.path.push(step);
        ui.push_id(&name, |ui| {
            let doc = field.map_or("", |field| &field.doc);
            self.row(ui, &name, doc, kind, field.is_some_and(Field::is_optional), value);
            if self.has_inner(kind, value) {
                ui.indent("inner", |ui| self.inner(ui, kind, value));
            }
        });
        self.path.pop();
    }

    fn row(&mut self, ui: &mut Ui, name: &str, doc: &str, kind: &Kind, is_optional: bool, value: &Json) {
        let is_partly_driven =
            self.driven.iter().any(|path| self.here().eq(path.iter().take(self.path.len()).cloned()));
        let is_driven = self.is_driven(None);
        let argument = self.argument(None);
        let (name, doc) = match &argument {
            _ if is_driven || (is_partly_driven && !self.has_inner(kind, value)) => {
                (RichText::new(name).color(theme::DRIVEN), format!("A script sets this. {doc}"))
            }
            Some(argument) => (RichText::new(name), widgets::argument_doc(argument, doc)),
            None => (RichText::new(name), doc.to_owned()),
        };
        let state = self.key_state(kind, value).filter(|state| !is_driven || *state != KeyState::Unkeyed);
        let ((), is_toggled) = widgets::keyable_row(ui, name, &doc, state, |ui| {
            if is_driven || argument.is_some() || (self.origin.is_none() && !self.is_keyed()) {
                ui.disable();
            }
            if !is_optional || value.is_null() {
                return self.control(ui, kind, value);
            }
            let width = ui.available_width() - ROW_HEIGHT - ui.spacing().item_spacing.x;
            ui.allocate_ui([width, ROW_HEIGHT].into(), |ui| {
                ui.set_min_width(width);
                self.control(ui, kind, value);
            });
            if Icon::Close.button(ui, false).on_hover_text("Leave it out").clicked() {
                self.set(None, value, &Json::Null);
            }
        });
        if is_toggled {
            self.key_edits.extend(self.ask_keys(|keyed, path| keyed.toggle(path, value)).unwrap_or_default());
        }
    }

    fn here(&self) -> impl Iterator<Item = String> {
        self.path.iter().map(name_of)
    }

    /// Whether a script sets the value at hand, or one of its numbers.
    fn is_driven(&self, index: Option<usize>) -> bool {
        let place = || self.here().chain(index.map(|index| index.to_string()));
        self.driven.iter().any(|path| place().take(path.len()).eq(path.iter().cloned()))
    }

    fn argument(&self, index: Option<usize>) -> Option<String> {
        let mut place = self.place().filter(|_| !self.is_keyed())?;
        place.steps.extend(index.map(Step::Index));
        self.editing.argument_at(&place)
    }

    fn is_locked(&self, index: usize) -> bool {
        self.is_driven(Some(index)) || self.argument(Some(index)).is_some()
    }

    fn control(&mut self, ui: &mut Ui, kind: &Kind, value: &Json) {
        let numbers = value.as_array().and_then(|items| items.iter().map(Json::as_f64).collect::<Option<Vec<_>>>());
        let changed = match (kind, value) {
            _ if let Some(choice) = kind.choice() => variant_menu(ui, choice, value),
            (Kind::Named(_), _) if !self.has_inner(kind, value) => self.text(ui, &value["file"]),
            (Kind::Text, _) => self.text(ui, value),
            (_, Json::Null) => ui.button("Add").clicked().then(|| first_value(kind)),
            (_, Json::Bool(is_on)) => ui.add(Checkbox::without_text(&mut { *is_on })).changed().then(|| json!(!is_on)),
            (_, Json::Number(number)) => {
                let range = range_of(kind);
                let changed = widgets::number(ui, widgets::share(ui, 1), number.as_f64().unwrap_or_default(), range);
                changed.map(|number| json!(number))
            }
            (Kind::Color | Kind::Tint, _) | (Kind::Uniform, Json::String(_)) => {
                // The picker writes all the channels at once.
                if (0..4).any(|channel| self.is_locked(channel)) {
                    ui.disable();
                }
                let color = serde_json::from_value::<Color>(value.clone()).ok();
                color.and_then(|color| picker::color(ui, color)).map(|color| json!(color.to_hex()))
            }
            (Kind::Tuple(_) | Kind::Uniform | Kind::Scale, _) if let Some(numbers) = numbers => {
                let range = kind.item(None, 0).map(range_of).unwrap_or_default();
                if let Some((index, number)) = widgets::numbers(ui, &numbers, range, |index| self.is_locked(index)) {
                    self.set(Some(index), value, &json!(number));
                }
                None
            }
            (_, Json::Array(items)) => summary(ui, items.len()),
            (Kind::Table(_), Json::Object(entries)) => summary(ui, entries.len()),
            _ => None,
        };
        if let Some(new) = changed {
            self.set(None, value, &new);
        }
    }

    /// A text field. It shows the text as written, since the loaded scene has expanded file names to full paths.
    fn text(&self, ui: &mut Ui, playing: &Json) -> Option<Json> {
        let playing = playing.as_str().unwrap_or_default();
        if self.is_keyed() {
            return widgets::text(ui, playing).map(Json::from);
        }
        let written = (!playing.is_empty()).then(|| ron::from_str::<String>(&self.written()?).ok()).flatten();
        let typed = widgets::text(ui, written.as_deref().unwrap_or(playing))?;
        Some(if typed.is_empty() { Json::Null } else { json!(typed) })
    }

    fn has_inner(&self, kind: &Kind, value: &Json) -> bool {
        match (kind, value) {
            (Kind::List(_), Json::Array(items)) => (1..=MAX_LISTED).contains(&items.len()),
            // A texture that is written as just a file name has no inner fields to show.
            (Kind::Named(_), Json::Object(_)) if kind.record().is_some() => {
                self.written().is_some_and(|written| written.ends_with(')'))
            }
            (_, Json::Object(entries)) => !entries.is_empty(),
            _ => false,
        }
    }

    fn inner(&mut self, ui: &mut Ui, kind: &Kind, value: &Json) {
        match (kind, value) {
            (Kind::List(item), Json::Array(items)) => {
                items.iter().enumerate().for_each(|(index, value)| self.item(ui, index.into(), None, item, value));
            }
            (Kind::Table(item), Json::Object(entries)) => {
                entries.iter().for_each(|(key, value)| self.item(ui, key.as_str().into(), None, item, value));
            }
            _ if let Some(record) = kind.record() => self.fields(ui, record, value),
            _ if let Some((name, content)) = variant_of(value)
                && let Some(kind) = kind.content(Some(name)) =>
            {
                self.inner(ui, kind, content);
            }
            _ => {}
        }
    }

    fn place(&self) -> Option<Origin> {
        let mut place = self.origin.clone()?;
        place.steps.extend(self.path.iter().cloned());
        Some(place)
    }

    fn written(&self) -> Option<String> {
        self.editing.edits().value(&self.place()?)
    }

    /// Changes the value at hand from `old`, or with `index` only one of its numbers.
    fn set(&mut self, index: Option<usize>, old: &Json, new: &Json) {
        let mut whole = if index.is_some() { old.clone() } else { new.clone() };
        index.into_iter().for_each(|index| whole[index] = new.clone());
        // A colour is compared as its picker would write it.
        let color = new.as_str().and_then(|_| serde_json::from_value::<Color>(old.clone()).ok());
        let old = color.filter(|_| old.is_array()).map_or_else(|| old.clone(), |color| json!(color.to_hex()));
        let (edits, is_left) =
            self.ask_keys(|keyed, path| keyed.change(path, &old, &whole)).unwrap_or((Vec::new(), true));
        self.key_edits.extend(edits);
        if let Some(mut place) = self.place().filter(|_| is_left) {
            place.steps.extend(index.map(Step::Index));
            self.editing.set(&place, new);
        }
    }
}

fn name_of(step: &Step) -> String {
    match step {
        Step::Field(name) => name.to_string(),
        Step::Index(index) => index.to_string(),
    }
}

fn summary(ui: &mut Ui, count: usize) -> Option<Json> {
    ui.weak(match count {
        0 => "none".to_owned(),
        1 => "1 item".to_owned(),
        _ => format!("{count} items"),
    });
    None
}

fn range_of(kind: &Kind) -> Range {
    let inside = |bound: Bound<f64>, margin: f64| match bound {
        Bound::Included(limit) => Some(limit),
        Bound::Excluded(limit) => Some(limit + margin),
        Bound::Unbounded => None,
    };
    match *kind {
        Kind::Number(Limits { whole, min, max }) => {
            Range { min: inside(min, MARGIN), max: inside(max, -MARGIN), is_whole: whole, speed: None }
        }
        Kind::Tint => Range { min: Some(0.0), ..Range::default() },
        _ => Range::default(),
    }
}

/// What an optional field starts with.
fn first_value(kind: &Kind) -> Json {
    match kind {
        Kind::Number(limits) => {
            let (usual, range) = (if limits.whole { 16.0_f64 } else { 1.0 }, range_of(kind));
            json!(usual.max(range.min.unwrap_or(usual)).min(range.max.unwrap_or(f64::MAX)))
        }
        Kind::Tint => json!(0.3),
        Kind::Color => json!("white"),
        Kind::Bool => json!(true),
        Kind::Tuple(items) => items.iter().map(first_value).collect(),
        Kind::List(_) => json!([]),
        _ => json!({}),
    }
}

/// An enum's variant and what is in its brackets.
fn variant_of(value: &Json) -> Option<(&str, &Json)> {
    let tagged = value.as_object().and_then(|tagged| tagged.iter().next());
    tagged.map(|(name, content)| (name.as_str(), content)).or_else(|| Some((value.as_str()?, &Json::Null)))
}

/// Returns a value of another variant, which keeps the plain fields that the two share.
fn variant_menu(ui: &mut Ui, choice: &Choice, value: &Json) -> Option<Json> {
    let (name, content) = variant_of(value).unwrap_or(("none", &Json::Null));
    let needs_file = |variant: &&Variant| {
        let is_file = |field: &Field| FILE_FIELDS.contains(&field.name.as_str()) && field.default == "";
        variant.record().is_some_and(|record| record.fields.iter().any(is_file))
    };
    let offered: Vec<_> = choice.variants.iter().filter(|variant| !needs_file(variant)).collect();
    let picked = offered[widgets::menu(ui, name, offered.iter().map(|variant| variant.name.as_str()))?];
    let Some(record) = picked.record() else { return Some(json!(picked.name)) };
    let old_fields = choice.variant(name).and_then(Variant::record).into_iter().flat_map(|old| &old.fields);
    let kept = old_fields.filter(|old| {
        let is_plain = matches!(old.kind, Kind::Number(_) | Kind::Bool | Kind::Color | Kind::Tint | Kind::Tuple(_));
        is_plain && content[&old.name] != old.default && record.field(&old.name).is_some_and(|new| new.kind == old.kind)
    });
    let fields: Map<_, _> = kept.map(|field| (field.name.clone(), content[&field.name].clone())).collect();
    Some(json!({ &picked.name: fields }))
}
