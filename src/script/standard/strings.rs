//! The functions of strings that must be quick, and those of Rhai's that change a string or can make a huge one.

use super::bridge;
use crate::script::budget;
use crate::script::eval::append;
use crate::script::failure::Outcome;
use crate::script::registry::Registry;
use crate::script::value::{Tag, Tags, Text, Value};

/// The memory of one piece of a split string, as Rhai and then we hold it.
const PIECE_BYTES: usize = 160;
const PART: Tags = Tags::of(&[Tag::Text, Tag::Char]);

pub fn register(api: &mut Registry) {
    for name in ["len", "get len"] {
        api.function(name, "", |text: Text| budget::charge(text.len() / 64).map(|()| text.chars().count() as i64));
    }
    for name in ["is_empty", "get is_empty"] {
        api.function(name, "", |text: Text| text.is_empty());
    }
    api.function("contains", "", |text: Text, part: Text| searched(&text).map(|()| text.contains(part.as_str())));
    api.function("starts_with", "", |text: Text, part: Text| searched(&part).map(|()| text.starts_with(part.as_str())));
    api.mutator("append", "", |text: &mut Text, more: Value| append(text, &more));

    let changing: [(_, &[_]); 9] = [
        ("remove", &[1]),
        ("clear", &[0]),
        ("truncate", &[1]),
        ("trim", &[0]),
        ("pop", &[0, 1]),
        ("make_upper", &[0]),
        ("make_lower", &[0]),
        ("set", &[2]),
        ("crop", &[1, 2]),
    ];
    api.changing_in_rhai(Tag::Text, &changing);
    api.changing_in_rhai(Tag::Char, &[("make_upper", &[0]), ("make_lower", &[0])]);

    let text = Tags::from(Tag::Text);
    api.raw_mutator(&[text, Tag::Int.into(), PART], "pad", "", |arguments| {
        let len = arguments[1].get::<i64>().and_then(|&len| usize::try_from(len).ok()).unwrap_or(0);
        budget::take(len.saturating_mul(2 * char::MAX.len_utf8()))?;
        budget::charge(len)?;
        bridge::call_changing("pad", arguments)
    });
    api.raw_mutator(&[text, PART, PART], "replace", "", |arguments| {
        budget::take(count_in(&arguments[0], &arguments[1])?.saturating_mul(2 * spelling(&arguments[2]).len()))?;
        bridge::call_changing("replace", arguments)
    });
    for name in ["split", "split_rev"] {
        api.raw(&[text, PART], name, "", move |arguments| {
            budget::take(count_in(&arguments[0], &arguments[1])?.saturating_mul(PIECE_BYTES))?;
            bridge::call(name, arguments)
        });
    }
    for name in ["split", "to_chars", "chars"] {
        api.function(name, "", move |text: Text| {
            budget::take(text.len().saturating_mul(PIECE_BYTES / 2))?;
            bridge::call(name, &[text.into()])
        });
    }
    // The maths has functions of these names that take everything.
    for (name, parameters) in [("min", &[PART; 2][..]), ("max", &[PART; 2]), ("to_int", &[Tag::Char.into()])] {
        api.raw(parameters, name, "", move |arguments| bridge::call(name, arguments));
    }
}

fn searched(text: &Text) -> Outcome<()> {
    budget::charge(text.len() / 4)
}

fn spelling(part: &Value) -> String {
    part.get::<Text>().map(Text::to_string).or_else(|| part.get::<char>().map(char::to_string)).unwrap_or_default()
}

fn count_in(text: &Value, part: &Value) -> Outcome<usize> {
    let Value::Text(text) = text else { return Ok(0) };
    budget::charge(text.len())?;
    Ok(text.matches(&spelling(part)).count())
}
