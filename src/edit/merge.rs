//! Merges a change into a value that may have changed too, number by number and field by field.

use indexmap::IndexMap;

use super::meaning::{are_same, comments, variant};
use crate::format::Step;
use crate::format::rewrite::Document;
use crate::format::schema::Kind;
use crate::format::syntax::{Bracket, Tree};

/// A change to the value at some steps of one text.
pub struct Difference {
    pub steps: Vec<Step>,
    pub from: Option<String>,
    pub to: Option<String>,
}

/// What becomes of a change, or of one part of it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Verdict {
    /// The value is as the change expects.
    Applies,
    /// The value is already what the change wants.
    Agreed,
    Clashes,
}

/// Splits a change into smaller ones where needed, so that it overwrites none of the edits in `theirs`.
pub fn merge(change: Difference, theirs: &Document) -> Vec<(Difference, Verdict)> {
    let current = value_at(theirs, &change.steps);
    let (from, to, current) = (change.from.as_deref(), change.to.as_deref(), current.as_deref());
    let loses_comment = !comments(current.unwrap_or_default()).eq(comments(from.unwrap_or_default()));
    let verdict = if are_same(current, to) {
        Verdict::Agreed
    } else if are_same(current, from) && !loses_comment {
        Verdict::Applies
    } else if let Some(parts) = split(&change, current, theirs) {
        return parts.into_iter().flat_map(|part| merge(part, theirs)).collect();
    } else {
        Verdict::Clashes
    };
    vec![(change, verdict)]
}

/// The RON at `steps`. A component that is only implied, by an omitted position or by `scale: 2`, is filled in.
pub fn value_at(document: &Document, steps: &[Step]) -> Option<String> {
    document.written(steps).map(str::to_owned).or_else(|| {
        let (last @ Step::Index(_), outer) = steps.split_last()? else { return None };
        Parts::of(document, outer, document.written(outer), false)?.values.swap_remove(last)
    })
}

/// The changes to a value's parts, if it has the same parts on all sides.
fn split(change: &Difference, current: Option<&str>, theirs: &Document) -> Option<Vec<Difference>> {
    let steps = &change.steps;
    let from = Parts::of(theirs, steps, change.from.as_deref(), true)?;
    let to = Parts::of(theirs, steps, change.to.as_deref(), false)?;
    let current = Parts::of(theirs, steps, current, false)?;
    if from.form() != to.form() || from.form() != current.form() {
        return None;
    }
    let added = to.values.keys().filter(|step| !from.values.contains_key(*step));
    let parts = from.values.keys().chain(added).map(|step| {
        let [from, to] = [&from, &to].map(|side| side.values.get(step).cloned());
        Difference { steps: [steps, std::slice::from_ref(step)].concat(), from, to }
    });
    Some(parts.filter(|part| !are_same(part.from.as_deref(), part.to.as_deref())).collect())
}

/// The items of a struct, a table or a tuple.
struct Parts {
    variant: Option<String>,
    values: IndexMap<Step, String>,
}

impl Parts {
    /// With `is_added`, a missing value is one that both sides have added, and so began as an empty one.
    fn of(document: &Document, steps: &[Step], ron: Option<&str>, is_added: bool) -> Option<Self> {
        let ron = ron.filter(|ron| *ron != "None");
        if ron.is_none() && !is_as_if_empty(document, steps, is_added) {
            return None;
        }
        let ron = document.in_brackets(steps, ron)?;
        let value = Tree::parse(&ron).root;
        // A list's items have no keys to match them by.
        let items = &value.group().filter(|group| group.bracket != Bracket::Square)?.items;
        let values = items
            .iter()
            .enumerate()
            .map(|(index, item)| (item.step(&ron, index), ron[item.value.without_some(&ron).span.clone()].to_owned()));
        Some(Self { variant: variant(&ron, &value).map(str::to_owned), values: values.collect() })
    }

    fn form(&self) -> (Option<&str>, usize) {
        (self.variant.as_deref(), self.values.keys().filter(|step| matches!(step, Step::Index(_))).count())
    }
}

/// Whether omitting a value means the same as writing empty brackets. For example, omitting `fog` is not `fog: ()`.
fn is_as_if_empty(document: &Document, steps: &[Step], is_added: bool) -> bool {
    let is_field = |step: &Step, names: &[&str]| matches!(step, Step::Field(name) if names.contains(&&**name));
    // What an override leaves out comes from the prefab or the model.
    let is_in_override = matches!(steps, [.., table, _, _] if is_field(table, &["overrides"]));
    match document.kind_at(steps) {
        None => false,
        Some(Kind::Table(_)) => true,
        Some(Kind::Tuple(_) | Kind::Scale) => {
            !is_in_override && steps.last().is_some_and(|last| !is_field(last, &["look_at"]))
        }
        Some(Kind::Record(name)) if name == "Node" => true,
        Some(_) => is_added || (!is_in_override && steps.last().is_some_and(|last| is_field(last, &["material"]))),
    }
}
