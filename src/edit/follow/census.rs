//! All the nodes of a file, to find one that has moved to another parent.

use foldhash::HashMap;

use super::{Certainty, Found, Version};
use crate::edit::meaning::fingerprint;
use crate::format::Step;
use crate::format::rewrite::Document;
use crate::format::syntax::Value;
use crate::source::hash;

/// For each scope and fingerprint of a node or of a name, where that node starts, unless there are several.
#[derive(Default)]
pub struct NodeIndex(HashMap<(u64, u64), Option<usize>>);

/// An id for the prefab that `steps` lie in, or 0. Moves between scopes are not followed, as a prefab has many copies.
pub fn scope(steps: &[Step]) -> u64 {
    match steps {
        [table, Step::Field(name), ..] if *table == "prefabs".into() => hash(&**name),
        _ => 0,
    }
}

impl NodeIndex {
    pub fn of(document: &Document) -> Self {
        let (text, root, mut census) = (document.text(), document.root(), Self::default());
        census.count(text, 0, root, "nodes");
        census.count(text, 0, root, "overlay");
        for prefab in root.field(text, "prefabs").map_or(&[][..], Value::items) {
            census.count(text, hash(&*prefab.key(text).unwrap_or_default()), &prefab.value, "children");
        }
        census
    }

    fn count(&mut self, text: &str, scope: u64, parent: &Value, field: &str) {
        for node in parent.field(text, field).map_or(&[][..], Value::items).iter().map(|item| &item.value) {
            for value in std::iter::once(node).chain(node.field(text, "name")) {
                let entry = self.0.entry((scope, fingerprint(text, value)));
                entry.and_modify(|start| *start = None).or_insert(Some(node.span.start));
            }
            self.count(text, scope, node, "children");
        }
    }
}

/// Where the node with this fingerprint or name starts in `other`, if each text has just one.
pub fn counterpart(own: &Version, other: &Version, scope: u64, print: u64) -> Option<usize> {
    let [own, other] = [own, other].map(|version| version.census().0.get(&(scope, print)).copied().flatten());
    own.and(other)
}

/// Finds a moved node by its content, or else guesses by its name, or else returns `guess`.
pub fn moved(old: &Version, new: &Version, scope: u64, node: &Value, guess: Option<Found>) -> Option<Found> {
    let text = old.document.text();
    let find = |value: &Value, certainty| {
        let start = counterpart(old, new, scope, fingerprint(text, value))?;
        Some(Found { steps: steps_to(&new.document, start), certainty })
    };
    find(node, Certainty::Unchanged).or_else(|| find(node.field(text, "name")?, Certainty::Guessed)).or(guess)
}

fn steps_to(document: &Document, start: usize) -> Vec<Step> {
    let (text, mut value, mut steps) = (document.text(), document.root(), Vec::new());
    while value.span.start != start {
        let index = value.items().partition_point(|item| item.value.span.end <= start);
        let Some(item) = value.items().get(index) else { break };
        steps.push(item.step(text, index));
        value = item.value.without_some(text);
    }
    steps
}
