//! What two sets of changes can get wrong together though neither does alone: two items with one name or time, and
//! keys out of order.

use super::meaning::fingerprint;
use crate::format::Step;
use crate::format::rewrite::Document;
use crate::format::syntax::Value;
use crate::source::hash;

/// The fields that tell a node, a key or a clip from the others in its list.
pub const IDENTIFYING: [&str; 2] = ["name", "at"];

/// The index of another item in the list that has this one's name, or its time and any file.
pub fn rival(document: &Document, item: &[Step]) -> Option<usize> {
    let (&Step::Index(index), list) = item.split_last()? else { return None };
    let (text, items) = (document.text(), document.items(list));
    let print = |item: &Value, field| item.field(text, field).map(|value| fingerprint(text, value));
    let identity = |item: &Value| {
        let time = || time_of(document, item).map(|time| (time + 0.0).to_bits()).or_else(|| print(item, "at"));
        print(item, "name").or_else(|| Some(hash((print(item, "file"), time()?))))
    };
    let own = identity(&items.get(index)?.value)?;
    (0..items.len()).find(|&other| other != index && identity(&items[other].value) == Some(own))
}

/// The first key of a track that comes too late in it, and the index that it belongs at.
pub fn misplaced_key(document: &Document, list: &[Step]) -> Option<(usize, usize)> {
    if !list.contains(&"keys".into()) {
        return None;
    }
    let keys = document.items(list).iter().enumerate();
    let times = Vec::from_iter(keys.filter_map(|(index, key)| Some((index, time_of(document, &key.value)?))));
    let (index, time) = times.windows(2).find(|pair| pair[1].1 < pair[0].1)?[1];
    Some((index, times.iter().find(|(_, earlier)| *earlier > time)?.0))
}

/// An item's `at` in seconds, unless it names a marker of another file.
fn time_of(document: &Document, item: &Value) -> Option<f64> {
    let text = document.text();
    let at = item.field(text, "at")?;
    match at.string(text) {
        Some(marker) => document.written(&["markers".into(), Step::Field(marker.into())])?.parse().ok(),
        None => text[at.span.clone()].parse().ok(),
    }
}
