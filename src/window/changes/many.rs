//! Changing many values of one text at once.

use super::editing::Editing;
use crate::diagnostic::Diagnostic;
use crate::format::syntax::Span;
use crate::format::{Origin, Step};

/// Each change costs a pass over its file, so more than these are made as one change to what holds them all.
/// An editor's save is then merged with that one less finely.
pub const FEW: usize = 32;

/// Turns what one of `Editing`'s changes says into a result.
pub fn made(editing: &mut Editing, change: impl FnOnce(&mut Editing) -> bool) -> Result<(), Diagnostic> {
    if change(editing) { Ok(()) } else { editing.take_refusal().map_or(Ok(()), Err) }
}

/// The part of `text` within `span`, with changes that lie inside it and apart from each other.
pub fn spliced(text: &str, span: Span, mut changes: Vec<(Span, String)>) -> String {
    changes.sort_by_key(|(span, _)| span.start);
    let (mut end, mut joined) = (span.start, String::new());
    for (span, replacement) in changes {
        joined += &text[end..span.start];
        joined += &replacement;
        end = span.end;
    }
    joined + &text[end..span.end]
}

/// Gives values new RON. They are all written in one file, and none lies inside another.
pub fn replace(editing: &mut Editing, changes: &[(Origin, String)]) -> Result<(), Diagnostic> {
    let Some((first, _)) = changes.first() else { return Ok(()) };
    // Only the whole of a prefab's argument has a kind, so a value inside one cannot be set alone.
    let has_kind = |origin: &Origin| editing.edits().read(origin, |document, steps| document.kind_at(steps).is_some());
    if changes.len() <= FEW && changes.iter().all(|(origin, ron)| has_kind(origin) && !ron.contains("Arg(")) {
        return changes.iter().try_for_each(|(origin, ron)| made(editing, |editing| editing.set_ron(origin, ron)));
    }
    let is_shared = |(index, step): &(usize, &Step)| changes.iter().all(|(it, _)| it.steps.get(*index) == Some(step));
    let mut holder = first.clone();
    holder.steps.truncate(first.steps.iter().enumerate().take_while(is_shared).count());
    if holder.steps.is_empty() {
        let (own, others): (Vec<_>, Vec<_>) =
            changes.iter().cloned().partition(|(origin, _)| origin.steps.first() == first.steps.first());
        return replace(editing, &own).and_then(|()| replace(editing, &others));
    }
    // Arguments can be checked only together with their prefab.
    if holder.entry_in("prefabs").is_some() {
        holder.steps.truncate(2);
    }
    while !has_kind(&holder) {
        holder.steps.pop();
    }
    let ron = editing.edits().read(&holder, |document, steps| {
        let (text, whole) = (document.text(), document.root().get(document.text(), steps)?);
        let spans = changes.iter().map(|(origin, ron)| {
            Some((whole.get(text, &origin.steps[holder.steps.len()..])?.span.clone(), ron.clone()))
        });
        Some(spliced(text, whole.span.clone(), spans.collect::<Option<_>>()?))
    });
    let ron = ron.ok_or_else(|| Diagnostic::error("this is no longer in the file"))?;
    made(editing, |editing| editing.set_ron(&holder, &ron))
}
