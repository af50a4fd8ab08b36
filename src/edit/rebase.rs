//! Finds a value again after its file has been edited, though nodes may have come, gone or moved around it.

use std::sync::Arc;

use foldhash::HashSet;

use crate::format::Step;
use crate::format::syntax::{Bracket, Item, Tree, Value, meaning};
use crate::source::hash;

/// The steps in `new_text` to what `steps` reach in `old_text`, unless what held that value is gone.
pub fn follow(steps: &[Step], old_text: &Arc<str>, new_text: &Arc<str>) -> Option<Vec<Step>> {
    let (old_tree, new_tree) = (Tree::shared(old_text), Tree::shared(new_text));
    let (mut old, mut new) = (&old_tree.root, &new_tree.root);
    let mut followed = steps.to_vec();
    for (depth, step) in followed.iter_mut().enumerate() {
        // A radius set on a sphere means nothing on the box that has replaced it.
        if old.name(old_text).zip(new.name(new_text)).is_some_and(|(before, now)| before != now) {
            return None;
        }
        let Some(old_inner) = old.get(old_text, std::slice::from_ref(step)) else { break };
        if let Step::Index(index) = step
            && old.group().is_some_and(|group| group.bracket == Bracket::Square)
        {
            *index = List::new(old_text, old).find(*index, &List::new(new_text, new))?;
        }
        if depth + 1 < steps.len() {
            (old, new) = (old_inner, new.get(new_text, std::slice::from_ref(step))?);
        }
    }
    Some(followed)
}

struct List<'t> {
    text: &'t str,
    items: &'t [Item],
    /// The hash of each item's name, or else of all that it says.
    identities: Vec<u64>,
}

impl<'t> List<'t> {
    fn new(text: &'t str, list: &'t Value) -> Self {
        let identity = |item: &Item| fingerprint(text, item.value.field(text, "name").unwrap_or(&item.value));
        Self { text, items: list.items(), identities: list.items().iter().map(identity).collect() }
    }

    /// Where this list's item is in `new`.
    fn find(&self, index: usize, new: &List) -> Option<usize> {
        let same = |(before, now): &(&u64, &u64)| before == now;
        let same_start = self.identities.iter().zip(&new.identities).take_while(same).count();
        let [before, now] = [&self.identities, &new.identities].map(|identities| &identities[same_start..]);
        let same_end = before.iter().rev().zip(now.iter().rev()).take_while(same).count();
        if index < same_start {
            return Some(index);
        }
        if self.items.len() - index <= same_end {
            return Some(new.items.len() - (self.items.len() - index));
        }
        let identity = self.identities[index];
        let earlier_twins = self.identities[same_start..index].iter().filter(|&&other| other == identity).count();
        let changed = |list: &List| same_start..list.items.len() - same_end;
        let moved = changed(new).filter(|&other| new.identities[other] == identity).nth(earlier_twins);
        moved.or_else(|| {
            let (vanished, appeared) = (self.unmatched(changed(self), new), new.unmatched(changed(new), self));
            let is_named = self.items[index].value.field(self.text, "name").is_some();
            match (&vanished[..], &appeared[..]) {
                ([_], [only]) if *only == index && !is_named => Some(index),
                _ => self.most_alike(index, new, &appeared),
            }
        })
    }

    /// Those of the items in `range` that the other list's changed part lacks.
    fn unmatched(&self, range: std::ops::Range<usize>, other: &List) -> Vec<usize> {
        let others_end = other.items.len() - (self.items.len() - range.end);
        let known: HashSet<_> = other.identities[range.start..others_end].iter().collect();
        range.filter(|&index| !known.contains(&self.identities[index])).collect()
    }

    /// The one candidate that has kept most of the item's fields, and at least half: it was renamed or edited.
    fn most_alike(&self, index: usize, new: &List, candidates: &[usize]) -> Option<usize> {
        let fields = self.fields(index);
        let shared = |candidate: usize| new.fields(candidate).intersection(&fields).count();
        let most = candidates.iter().map(|&candidate| shared(candidate)).max()?;
        let mut best = candidates.iter().copied().filter(|&candidate| shared(candidate) == most);
        best.next().filter(|_| best.next().is_none() && most > 0 && 2 * most >= fields.len())
    }

    fn fields(&self, index: usize) -> HashSet<u64> {
        let fields = self.items[index].value.items().iter();
        fields.map(|field| hash((field.key(self.text), fingerprint(self.text, &field.value)))).collect()
    }
}

fn fingerprint(text: &str, value: &Value) -> u64 {
    meaning(&text[value.span.clone()]).fold(0, |so_far, token| hash((so_far, token)))
}
