//! The numbers of a track's values, as the curves show them and as a drag or a field changes one.

use std::ops::Bound;

use serde_json::Value as Json;

use crate::format::schema::Kind;
use crate::format::syntax::{Form, Tree, quote};
use crate::format::{Color, MAX_MAGNITUDE, Raw};
use crate::window::changes::keys::Track;
use crate::window::changes::many::spliced;

/// A value with more numbers than this, such as a list of points, has no curves.
const MOST_CHANNELS: usize = 4;

impl Track {
    /// The value of one key.
    pub fn value(&self, index: usize) -> Json {
        self.written.keys[index].value.read_as(&self.expected.kind).unwrap_or_default()
    }

    pub fn color_of(&self, value: &Json) -> Option<Color> {
        let kind = &self.expected.kind;
        let can_be = matches!(kind, Kind::Color | Kind::Tint) || (*kind == Kind::Uniform && self.has_text());
        can_be.then(|| serde_json::from_value(value.clone()).ok()).flatten()
    }

    fn has_text(&self) -> bool {
        self.written.keys[0].value.0.starts_with('"')
    }

    /// A colour's are red, green, blue and alpha, and a switch is 0 or 1.
    pub fn numbers(&self, value: &Json) -> Vec<f64> {
        let numbers = match value {
            _ if let Some(color) = self.color_of(value) => color.0.map(f64::from).into(),
            Json::Bool(is_on) => vec![f64::from(*is_on)],
            Json::Array(items) => items.iter().map(Json::as_f64).collect::<Option<_>>().unwrap_or_default(),
            _ => Vec::from_iter(value.as_f64()),
        };
        match numbers[..] {
            [first, ..] if self.is_uniform_scale => vec![first],
            [all] if self.expected.kind == Kind::Scale => vec![all; 3],
            _ if numbers.len() > MOST_CHANNELS => Vec::new(),
            _ => numbers,
        }
    }

    /// A key's value with another number in one channel, within what the field allows. The others keep their spelling.
    pub fn with_number(&self, index: usize, channel: usize, number: f64) -> Option<String> {
        let kind = &self.expected.kind;
        if let Some(Color(mut channels)) = self.color_of(&self.value(index)) {
            *channels.get_mut(channel)? = number.clamp(0.0, 1.0) as f32;
            return Some(quote(&Color(channels).to_hex()));
        }
        let mut ron = self.written.keys[index].value.0.clone();
        if *kind == Kind::Scale && !self.is_uniform_scale && !ron.ends_with(')') {
            ron = format!("({ron}, {ron}, {ron})");
        }
        let value = Tree::parse(&ron).root;
        let old = value.items().get(channel).map_or(&value, |item| &item.value);
        let number = allowed(kind.item(None, channel).filter(|_| value.group().is_some()).unwrap_or(kind), number);
        let new = Raw(spliced(&ron, 0..ron.len(), vec![(old.span.clone(), (number + 0.0).to_string())]));
        (matches!(old.form, Form::Number) && new.read_as(kind).is_ok()).then_some(new.0)
    }
}

/// The nearest number that a field takes. One at a limit that may not be reached is left as it is, to be refused.
fn allowed(kind: &Kind, number: f64) -> f64 {
    let end = |bound, farthest| if let Bound::Included(limit) = bound { limit } else { farthest };
    match kind {
        Kind::Number(limits) => {
            let number = if limits.whole { number.round() } else { number };
            number.max(end(limits.min, -MAX_MAGNITUDE)).min(end(limits.max, MAX_MAGNITUDE))
        }
        Kind::Tint => number.max(0.0),
        _ => number,
    }
}
