//! The functions of arrays that call no script's function.

use std::cmp::Ordering;

use super::bridge;
use crate::script::budget;
use crate::script::eval::equal;
use crate::script::failure::Outcome;
use crate::script::registry::Registry;
use crate::script::value::{Array, Range, Tag, Tags, VALUE_BYTES, Value};

pub fn register(api: &mut Registry) {
    for name in ["len", "get len"] {
        api.function(name, "", |items: Array| items.len() as i64);
    }
    for name in ["is_empty", "get is_empty"] {
        api.function(name, "", |items: Array| items.is_empty());
    }
    api.function("get", "", |items: Array, index: i64| items.position(index).map(|position| items[position].clone()));
    api.function("contains", "", |items: Array, value: Value| index_of(&items, &value, 0).map(|found| found >= 0));
    api.function("index_of", "", |items: Array, value: Value| index_of(&items, &value, 0));
    api.function("index_of", "", |items: Array, value: Value, start: i64| index_of(&items, &value, start));
    api.function("extract", "", |items: Array, start: i64| extract(&items, start, i64::MAX));
    api.function("extract", "", |items: Array, start: i64, len: i64| extract(&items, start, len));
    api.function("extract", "", |items: Array, range: Range| {
        extract(&items, range.start.max(0), range.stop().saturating_sub(range.start.max(0)))
    });
    api.function("contains", "", |range: Range, whole: i64| (range.start..range.stop()).contains(&whole));
    register_changes(api);
}

fn register_changes(api: &mut Registry) {
    api.mutator("push", "", |items: &mut Array, item: Value| items.push(item));
    api.mutator("append", "", |items: &mut Array, more: Array| items.append(&more));
    api.mutator("pop", "", |items: &mut Array| items.edit(0, Vec::pop));
    api.mutator("shift", "", |items: &mut Array| remove(items, 0));
    api.mutator("remove", "", remove);
    api.mutator("clear", "", |items: &mut Array| *items = Array::default());
    api.mutator("truncate", "", |items: &mut Array, len: i64| items.edit(0, |items| items.truncate(count(len))));
    api.mutator("chop", "", |items: &mut Array, len: i64| {
        budget::charge_bytes(items.len() * VALUE_BYTES / 8)?;
        items.edit(0, |items| drop(items.drain(..items.len().saturating_sub(count(len)))))
    });
    api.mutator("reverse", "", |items: &mut Array| {
        budget::charge(items.len()).and_then(|()| items.edit(0, |items| items.reverse()))
    });
    api.mutator("set", "", |items: &mut Array, index: i64, item: Value| match items.position(index) {
        Some(position) => items.items_mut().map(|items| items[position] = item),
        None => Ok(()),
    });
    api.mutator("insert", "", |items: &mut Array, index: i64, item: Value| {
        let position = start_of(items, index);
        budget::charge_bytes((items.len() - position) * VALUE_BYTES / 8)?;
        items.edit(1, |items| items.insert(position, item))
    });
    api.mutator("pad", "", |items: &mut Array, len: i64, item: Value| {
        let more = count(len).saturating_sub(items.len());
        items.edit(more, |items| items.resize(items.len() + more, item))
    });
    api.changing_in_rhai(Tag::Array, &[("splice", &[2, 3]), ("split", &[1]), ("drain", &[1, 2]), ("retain", &[1, 2])]);

    for (name, order) in [("sort", "order"), ("sort_desc", "order_desc")] {
        api.raw_mutator(&[Tag::Array.into()], name, "", move |arguments| sort(name, arguments));
        api.raw(&[Tags::from(Tag::Array)], order, "", move |arguments| {
            sort(name, arguments).map(|_| arguments[0].take())
        });
    }
}

fn count(whole: i64) -> usize {
    usize::try_from(whole.max(0)).unwrap_or(usize::MAX)
}

/// Where an index leads, counted from the end if it is negative, and held within the array.
pub fn start_of(items: &[Value], index: i64) -> usize {
    if index < 0 { items.len().saturating_sub(count(index.saturating_neg())) } else { count(index).min(items.len()) }
}

fn index_of(items: &Array, value: &Value, start: i64) -> Outcome<i64> {
    for (position, item) in items.iter().enumerate().skip(start_of(items, start)) {
        if equal(item, value)? {
            return Ok(position as i64);
        }
    }
    Ok(-1)
}

fn extract(items: &Array, start: i64, len: i64) -> Outcome<Array> {
    let rest = &items[start_of(items, start)..];
    let taken = &rest[..count(len).min(rest.len())];
    budget::take(taken.len() * VALUE_BYTES).map(|()| taken.iter().map(Value::copy).collect())
}

fn remove(items: &mut Array, index: i64) -> Outcome<Value> {
    let Some(position) = items.position(index) else { return Ok(Value::Unit) };
    budget::charge_bytes((items.len() - position) * VALUE_BYTES / 8)?;
    items.edit(0, |items| items.remove(position))
}

/// What sorting costs, besides any function that compares.
pub fn charge_for_sorting(len: usize) -> Outcome<()> {
    budget::charge(2 * len * (1 + len.max(1).ilog2() as usize))
}

/// Numbers are sorted here, where integers and floats may be mixed, and all else by Rhai.
fn sort(name: &str, arguments: &mut [Value]) -> Outcome<Value> {
    let Value::Array(items) = &mut arguments[0] else { return Ok(Value::Unit) };
    charge_for_sorting(items.len())?;
    let are_whole = items.iter().all(|item| item.is(Tag::Int));
    if !items.iter().all(|item| item.number().is_some()) {
        charge_for_sorting(2 * items.len())?;
        return bridge::call_changing(name, arguments);
    }
    let order = |a: &Value, b: &Value| match (a, b) {
        (Value::Int(a), Value::Int(b)) if are_whole => a.cmp(b),
        _ => a
            .number()
            .zip(b.number())
            .map_or(Ordering::Equal, |(a, b)| a.partial_cmp(&b).unwrap_or_else(|| a.is_nan().cmp(&b.is_nan()))),
    };
    items.items_mut()?.sort_by(|a, b| if name == "sort" { order(a, b) } else { order(b, a) });
    Ok(Value::Unit)
}
