//! Finds a value again after its file has been edited, though nodes may have come, gone or moved around it.
//!
//! Where more than one edit could explain the new text, the answer is marked `Certainty::Guessed`.

mod census;
mod siblings;

use std::cell::OnceCell;
use std::sync::Arc;

use foldhash::HashMap;

use self::census::NodeIndex;
use self::siblings::{Pairing, Siblings};
use super::meaning::{fingerprint, variant};
use crate::format::Step;
use crate::format::rewrite::Document;
use crate::format::syntax::{Bracket, Value};

/// How the node or table entry that holds a value was recognised, the surest first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Certainty {
    Unchanged,
    Edited,
    Guessed,
}

pub struct Found {
    pub steps: Vec<Step>,
    pub certainty: Certainty,
}

struct Version {
    document: Document,
    census: OnceCell<NodeIndex>,
}

impl Version {
    fn new(document: Document) -> Self {
        Self { document, census: OnceCell::new() }
    }

    fn census(&self) -> &NodeIndex {
        self.census.get_or_init(|| NodeIndex::of(&self.document))
    }
}

/// Finds the values of earlier texts in one text. It compares each list once, however many values it is asked about.
pub struct Finder {
    new: Version,
    /// Each earlier text, with the pairings of its lists, keyed by a list's offsets in that text and in `new`.
    earlier: Vec<(Version, HashMap<[usize; 2], Pairing>)>,
}

impl Finder {
    pub fn new(document: Document) -> Self {
        Self { new: Version::new(document), earlier: Vec::new() }
    }

    pub fn document(&self) -> &Document {
        &self.new.document
    }

    pub fn earlier(&mut self, text: &Arc<str>) -> &Document {
        let index = self.index_of(text);
        &self.earlier[index].0.document
    }

    fn index_of(&mut self, text: &Arc<str>) -> usize {
        let is_it = |known: &Arc<str>| Arc::ptr_eq(known, text) || known == text;
        self.earlier.iter().position(|(old, _)| is_it(old.document.text())).unwrap_or_else(|| {
            self.earlier.push((Version::new(Document::new(text)), HashMap::default()));
            self.earlier.len() - 1
        })
    }

    /// Where the value at `steps` in `old_text` is now, unless what held it is gone.
    pub fn follow(&mut self, old_text: &Arc<str>, steps: &[Step]) -> Option<Found> {
        let index = self.index_of(old_text);
        let ((old, pairings), new) = (&mut self.earlier[index], &self.new);
        let (old_text, new_text) = (&**old.document.text(), &**new.document.text());
        let mut found = Some(Found { steps: Vec::new(), certainty: Certainty::Unchanged });
        let mut old_holder = Some(old.document.root());
        for (depth, step) in steps.iter().enumerate() {
            let mut new_holder = found.as_ref().and_then(|found| new.document.root().get(new_text, &found.steps));
            // A track's list may have been given settings around it, or have lost them.
            let [was_list, is_list] = [old_holder, new_holder].map(|holder| holder.is_some_and(is_list));
            if let Some((found, keys)) = found.as_mut().zip(new_holder.and_then(|track| track.field(new_text, "keys")))
                && was_list
            {
                found.steps.push("keys".into());
                new_holder = Some(keys);
            } else if let Some(keys) = old_holder.and_then(|track| track.field(old_text, "keys"))
                && (is_list && *step == "keys".into())
            {
                old_holder = Some(keys);
                continue;
            }
            let collection = old_holder.filter(|holder| has_identities(holder, depth));
            if let Some((list, index)) = collection.and_then(|list| Some((list, list.position(old_text, step)?))) {
                let scope = census::scope(steps);
                let in_place = found.zip(new_holder).and_then(|(mut found, new_list)| {
                    let sides =
                        [(&*old, list), (new, new_list)].map(|(version, list)| Siblings { version, list, scope });
                    let pairing = pairings.entry([list.span.start, new_list.span.start]);
                    let (index, certainty) = pairing.or_insert_with(|| Pairing::of(sides)).partner(index)?;
                    found.steps.push(new_list.items()[index].step(new_text, index));
                    found.certainty = if found.certainty == Certainty::Guessed { found.certainty } else { certainty };
                    Some(found)
                });
                found = match in_place {
                    Some(sure) if sure.certainty != Certainty::Guessed => Some(sure),
                    guess => census::moved(old, new, scope, &list.items()[index].value, guess),
                };
            } else {
                found = found.and_then(|mut found| {
                    match (old_holder, new_holder) {
                        (Some(old), Some(new)) if !is_same_kind((old_text, old), (new_text, new), step) => return None,
                        // The item was not in the old text, so this list's is another.
                        (_, Some(_)) if is_list && matches!(step, Step::Index(_)) => return None,
                        (Some(_), None) => found.certainty = Certainty::Guessed,
                        _ => {}
                    }
                    found.steps.push(step.clone());
                    Some(found)
                });
            }
            old_holder = old_holder.and_then(|holder| holder.get(old_text, std::slice::from_ref(step)));
        }
        let mut found = found?;
        let new_value = new.document.root().get(new_text, &found.steps);
        if old_holder.is_some_and(is_list) && new_value.is_some_and(|track| track.field(new_text, "keys").is_some()) {
            found.steps.push("keys".into());
        }
        Some(found)
    }
}

fn is_list(value: &Value) -> bool {
    value.group().is_some_and(|group| group.bracket == Bracket::Square)
}

/// Whether its items can be moved or renamed and stay what they are: those of lists, and of the scene's own tables.
fn has_identities(holder: &Value, depth: usize) -> bool {
    holder
        .group()
        .is_some_and(|group| group.bracket == Bracket::Square || (group.bracket == Bracket::Curly && depth == 1))
}

/// A radius set on a sphere means nothing on the box that has replaced it, nor an override on another model.
fn is_same_kind(old: (&str, &Value), new: (&str, &Value), step: &Step) -> bool {
    let source = |(text, node): (&str, &Value)| {
        ["model", "prefab"].map(|field| node.field(text, field).map(|value| fingerprint(text, value)))
    };
    let is_other_variant = variant(old.0, old.1).zip(variant(new.0, new.1)).is_some_and(|(old, new)| old != new);
    !is_other_variant && (*step != "overrides".into() || source(old) == source(new))
}
