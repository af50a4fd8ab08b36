//! A script value as a short text for the panel, however large or deep it is.

use rhai::Dynamic;

use super::api::{GroupHandle, NodeHandle};
use super::library::{self, Value};

const SHOWN_ITEMS: usize = 8;
const SHOWN_LEVELS: usize = 3;
const SHOWN_BYTES: usize = 200;

pub fn brief(value: &Dynamic) -> String {
    within(value, SHOWN_LEVELS)
}

fn within(value: &Dynamic, levels: usize) -> String {
    let shown = if levels == 0 { 0 } else { SHOWN_ITEMS };
    if let Ok(items) = value.as_array_ref() {
        return format!("[{}]", list(items.iter().take(shown).map(|item| within(item, levels - 1)), items.len()));
    }
    if let Ok(entries) = value.as_map_ref() {
        let described = entries.iter().take(shown).map(|(name, item)| format!("{name}: {}", within(item, levels - 1)));
        return format!("#{{{}}}", list(described, entries.len()));
    }
    if let Ok(text) = value.as_immutable_string_ref() {
        let more = if text.len() > SHOWN_BYTES { " ..." } else { "" };
        return format!("{:?}{more}", &text[..text.floor_char_boundary(SHOWN_BYTES)]);
    }
    if let Some(group) = value.read_lock::<GroupHandle>() {
        return group.to_string();
    }
    match value.flatten_clone() {
        value if value.is::<NodeHandle>() => "a node".to_owned(),
        value if value.is_fnptr() => "a function".to_owned(),
        value if !value.is_variant() => format!("{value:?}"),
        value => match library::approximate_bytes(&value).and_then(|_| Value::read(value.clone()).ok()) {
            Some(own) => own.to_string(),
            None => value.type_name().rsplit("::").next().unwrap_or_default().to_owned(),
        },
    }
}

fn list(shown: impl Iterator<Item = String>, len: usize) -> String {
    let mut items: Vec<_> = shown.collect();
    if len > items.len() {
        items.push(format!("{} more", len - items.len()));
    }
    items.join(", ")
}
