//! A written track, checked against the kind of its field, and its value at any time.

use std::borrow::Cow;
use std::ops::Bound;

use serde_json::Value as Json;

use super::curve::{Curve, Points, SLACK_SECONDS};
use super::easing::Easing;
use super::sampler::Span;
use crate::diagnostic::Diagnostic;
use crate::format::schema::{Kind, Limits};
use crate::format::{Amount, Color, FieldValue, Key, MAX_MAGNITUDE, Origin, Table, WrittenTrack};

/// What a track's values must be.
#[derive(Clone, Debug)]
pub struct Expected {
    pub kind: Kind,
    /// Whether `None` is a value too.
    pub is_optional: bool,
    /// Whether the numbers are angles.
    pub are_degrees: bool,
}

impl From<Kind> for Expected {
    fn from(kind: Kind) -> Self {
        Self { kind, is_optional: false, are_degrees: false }
    }
}

/// A value on its way into a field.
pub enum Sample<'a> {
    Field(FieldValue<'a>),
    /// One that only serde can read, such as a whole shape.
    Json(Cow<'a, Json>),
}

#[derive(Debug)]
enum Form {
    Number,
    Whole,
    /// Up to four numbers.
    Tuple,
    /// The curve runs through Oklab. These are the keys' own colours, which that would round.
    Color(Box<[Color]>),
    /// Lists of numbers, all laid out as this one is.
    Nested(Json),
    /// Values that cannot blend.
    Steps(Box<[Json]>),
}

/// A track that is ready to play.
#[derive(Debug)]
pub struct Keyframes {
    curve: Curve,
    form: Form,
    /// What the field allows, for easings that overshoot.
    range: [f64; 2],
}

/// Where the list of keys is, in the track that is written at `origin`.
pub fn list_origin(track: &WrittenTrack, origin: Origin) -> Origin {
    if track.is_list { origin } else { origin.join("keys") }
}

impl Keyframes {
    /// Checks the track that is written at `origin`, and gives its first mistake, if any. `None` if it has no keys.
    pub fn read(
        track: &WrittenTrack,
        origin: &Origin,
        expected: &Expected,
        markers: &Table<Amount>,
    ) -> Result<Option<Self>, Diagnostic> {
        let at = |key: usize, field: &str| list_origin(track, origin.clone()).join(key).join(field);
        let (mut times, mut eases, mut values) = (Vec::new(), Vec::new(), Vec::new());
        for (index, key) in track.keys.iter().enumerate() {
            let time = key.at.seconds(markers).and_then(|time| match times.last() {
                Some(&last) if time <= last + 2.0 * SLACK_SECONDS => {
                    Err(out_of_order((&track.keys[index - 1], last), (key, time)))
                }
                _ => Ok(time),
            });
            times.push(time.map_err(|problem| at(index, "at").point(problem))?);
            let ease = key.ease.as_deref().map(Easing::named).transpose();
            eases.push(ease.map_err(|problem| at(index, "ease").point(problem))?);
            let value = key.value.read_as(&expected.kind).and_then(|value| match value {
                Json::Null if !expected.is_optional || at(index, "value").written().is_none() => {
                    Err(Diagnostic::error("this key has no value").hint(format!("its `value` is {}", expected.kind)))
                }
                Json::Number(_) if expected.kind == Kind::Scale => Ok(vec![value; 3].into()),
                _ if expected.kind == Kind::Tint && values.first().is_some_and(|it| are_unlike_tints(it, &value)) => {
                    Err(Diagnostic::error("a number and a colour cannot blend")
                        .hint("give every key of this track a number, or every key a colour"))
                }
                _ => Ok(value),
            });
            values.push(value.map_err(|problem| at(index, "value").point(problem))?);
        }
        if values.is_empty() {
            return Ok(None);
        }
        let limits = limits_of(&expected.kind);
        let (form, numbers) = blendable(&values, &expected.kind).unwrap_or((Form::Steps(values.into()), Vec::new()));
        let (looped, are_degrees) = (track.looped, expected.are_degrees);
        let curve = Curve::new(&Points { times: &times, eases: &eases, numbers: &numbers, looped, are_degrees });
        Ok(Some(Self { curve, form, range: range_of(limits, &numbers) }))
    }

    /// A text that changes at each of some rising times, and is empty before the first.
    pub fn of_texts<'a>(changes: impl Iterator<Item = (f64, &'a str)>) -> Self {
        let (times, texts): (Vec<f64>, Vec<Json>) =
            [(-1.0, "")].into_iter().chain(changes).map(|(time, text)| (time, text.into())).unzip();
        let eases = vec![None; times.len()];
        let curve =
            Curve::new(&Points { times: &times, eases: &eases, numbers: &[], looped: false, are_degrees: false });
        Self { curve, form: Form::Steps(texts.into()), range: range_of(None, &[]) }
    }

    pub fn curve(&self) -> &Curve {
        &self.curve
    }

    /// Whether it moves between its keys, and does not just step from one to the next.
    pub fn blends(&self) -> bool {
        !matches!(self.form, Form::Steps(_))
    }

    /// The value of a track of single numbers.
    #[inline]
    pub fn number_at(&self, time: f64) -> f64 {
        self.number_in(self.curve.span(time))
    }

    #[inline]
    fn number_in(&self, span: Span) -> f64 {
        let mut value = 0.0;
        self.curve.sample(span, |_, number| value = self.allowed(number));
        value
    }

    #[inline]
    fn allowed(&self, number: f64) -> f64 {
        let number = number.max(self.range[0]).min(self.range[1]);
        if matches!(self.form, Form::Whole) { number.round() } else { number }
    }

    /// Lends `take` the value in a span of its curve. Only a list that blends allocates.
    #[inline]
    pub fn sample<T>(&self, span: Span, take: impl FnOnce(Sample) -> T) -> T {
        let mut few = [0.0; 4];
        take(match &self.form {
            Form::Number => Sample::Field(FieldValue::Number(self.number_in(span))),
            Form::Whole => Sample::Field(FieldValue::Integer(self.number_in(span) as i64)),
            Form::Tuple => {
                self.curve.sample(span, |index, number| few[index] = self.allowed(number));
                Sample::Field(FieldValue::Numbers(&few[..self.curve.width()]))
            }
            Form::Color(colors) => {
                let key = self.curve.sample(span, |index, number| few[index] = number);
                let blended = || {
                    let [lightness, green_red, blue_yellow] = [0, 1, 2].map(|index| few[index] / few[3].max(1e-6));
                    Color::from_oklab([lightness, green_red, blue_yellow, few[3]].map(|number| number as f32))
                };
                Sample::Field(FieldValue::Color(key.map_or_else(blended, |key| colors[key])))
            }
            Form::Nested(layout) => {
                let mut numbers = Vec::with_capacity(self.curve.width());
                self.curve.sample(span, |_, number| numbers.push(self.allowed(number)));
                Sample::Json(Cow::Owned(refilled(layout, &mut numbers.into_iter())))
            }
            Form::Steps(values) => match &values[span.from] {
                Json::Null => Sample::Field(FieldValue::Nothing),
                Json::Bool(flag) => Sample::Field(FieldValue::Bool(*flag)),
                Json::String(text) => Sample::Field(FieldValue::Text(text)),
                other => Sample::Json(Cow::Borrowed(other)),
            },
        })
    }

    /// Whether the value changes at once after `earlier` and up to `later`.
    pub fn jumps_between(&self, earlier: f64, later: f64) -> bool {
        match &self.form {
            Form::Steps(values) => values[self.curve.span(earlier).from] != values[self.curve.span(later).from],
            _ => self.curve.jumps_between(earlier, later),
        }
    }

    /// The value at a time, as `Kind::to_ron` takes it.
    pub fn value_at(&self, time: f64) -> Json {
        self.sample(self.curve.span(time), |sample| match sample {
            Sample::Field(value) => value.to_json(false).unwrap_or_default(),
            Sample::Json(json) => json.into_owned(),
        })
    }

    /// The numbers to plot for a time: a colour's are red, green, blue and alpha. A value that steps has none.
    pub fn numbers_at(&self, time: f64) -> Vec<f64> {
        let mut numbers = Vec::new();
        if self.blends() {
            flatten(&self.value_at(time), &mut numbers);
        }
        numbers
    }
}

fn out_of_order(earlier: (&Key, f64), later: (&Key, f64)) -> Diagnostic {
    let [before, own] = [earlier, later].map(|(key, time)| match key.at.marker() {
        Some(marker) => format!("{time} s (the marker `{marker}`)"),
        None => format!("{time} s"),
    });
    if later.1 >= earlier.1 {
        let problem =
            Diagnostic::error(format!("two keys are at one time, {}", std::cmp::max_by_key(own, before, String::len)));
        problem.hint("delete or move one: for a jump, give the later key `ease: \"step\"`")
    } else {
        let problem =
            Diagnostic::error(format!("keys are out of order: this one is at {own}, and the one before at {before}"));
        problem.hint("list the keys from the earliest to the latest")
    }
}

fn are_unlike_tints(one: &Json, other: &Json) -> bool {
    !one.is_null() && !other.is_null() && one.is_number() != other.is_number()
}

/// The limits of a number, or of the numbers in a tuple or a list.
fn limits_of(kind: &Kind) -> Option<Limits> {
    match kind {
        Kind::Number(limits) => Some(*limits),
        Kind::Tint => Some(Limits { whole: false, min: Bound::Included(0.0), max: Bound::Unbounded }),
        Kind::List(item) | Kind::Named(item) => limits_of(item),
        Kind::Tuple(items) => limits_of(items.first()?),
        _ => None,
    }
}

/// A limit that may not be reached is approached to within a thousandth of the way from the nearest key.
fn range_of(limits: Option<Limits>, numbers: &[f64]) -> [f64; 2] {
    let end = |bound: Option<Bound<f64>>, nearest: fn(f64, f64) -> f64, farthest: f64| match bound {
        Some(Bound::Included(limit)) => limit,
        Some(Bound::Excluded(limit)) => limit + (numbers.iter().copied().fold(-farthest, nearest) - limit) / 1000.0,
        _ => farthest,
    };
    [end(limits.map(|it| it.min), f64::min, -MAX_MAGNITUDE), end(limits.map(|it| it.max), f64::max, MAX_MAGNITUDE)]
}

/// How the values blend, and the numbers of each in turn. `None` if they cannot.
fn blendable(values: &[Json], kind: &Kind) -> Option<(Form, Vec<f64>)> {
    let first = &values[0];
    if *kind == Kind::Color || (*kind == Kind::Tint && !first.is_number()) {
        let colors: Box<[Color]> =
            values.iter().map(|it| serde_json::from_value(it.clone()).ok()).collect::<Option<_>>()?;
        // As in CSS, a colour counts by its alpha, so that a fade from "transparent" does not pass through grey.
        let weighted = |[lightness, green_red, blue_yellow, alpha]: [f64; 4]| {
            [lightness * alpha, green_red * alpha, blue_yellow * alpha, alpha]
        };
        let numbers = colors.iter().flat_map(|color| weighted(color.to_oklab().map(f64::from))).collect();
        return Some((Form::Color(colors), numbers));
    }
    values.iter().all(|value| are_laid_out_alike(first, value)).then_some(())?;
    let form = match (first, limits_of(kind).is_some_and(|limits| limits.whole)) {
        (Json::Number(_), false) => Form::Number,
        (Json::Number(_), true) => Form::Whole,
        // Whole numbers in a list are indices or counts, which mean nothing halfway.
        (_, true) => return None,
        (Json::Array(items), _) if items.len() <= 4 && items.iter().all(Json::is_number) => Form::Tuple,
        _ => Form::Nested(first.clone()),
    };
    let mut numbers = Vec::new();
    values.iter().for_each(|value| flatten(value, &mut numbers));
    Some((form, numbers))
}

/// Whether both are numbers, or lists of the same length whose items are laid out alike.
fn are_laid_out_alike(one: &Json, other: &Json) -> bool {
    match (one, other) {
        (Json::Array(own), Json::Array(theirs)) => {
            own.len() == theirs.len() && own.iter().zip(theirs).all(|(own, theirs)| are_laid_out_alike(own, theirs))
        }
        _ => one.is_number() && other.is_number(),
    }
}

fn flatten(value: &Json, numbers: &mut Vec<f64>) {
    match value {
        Json::Array(items) => items.iter().for_each(|item| flatten(item, numbers)),
        _ => numbers.extend(value.as_f64()),
    }
}

fn refilled(layout: &Json, numbers: &mut impl Iterator<Item = f64>) -> Json {
    match layout {
        Json::Array(items) => items.iter().map(|item| refilled(item, numbers)).collect(),
        _ => numbers.next().into(),
    }
}
