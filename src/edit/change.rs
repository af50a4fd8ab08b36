//! What a change is. These types are also what the journal holds.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::meaning::are_same;
use crate::format::Step;
use crate::format::rewrite::Piece;

/// Names a value in a way that the panel's own insertions, removals and moves do not disturb.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Place {
    /// The item that `steps` start from, if it is one that the editor's last save does not have.
    #[serde(default)]
    pub within: Option<u64>,
    pub steps: Vec<Step>,
    /// The older text that `steps` refer to, if their place in the current text is not known for sure.
    pub lost_in: Option<Arc<str>>,
}

impl Place {
    pub fn at(steps: &[Step]) -> Self {
        Self { within: None, steps: steps.to_vec(), lost_in: None }
    }

    /// An item that no text has yet.
    pub fn new_item() -> Self {
        Self { within: Some(fastrand::u64(..)), steps: Vec::new(), lost_in: None }
    }

    /// Whether `inner` is this value or lies inside it.
    pub fn holds(&self, inner: &Self) -> bool {
        self.within == inner.within && inner.steps.starts_with(&self.steps) && self.lost_in == inner.lost_in
    }

    pub fn overlaps(&self, other: &Self) -> bool {
        self.holds(other) || other.holds(self)
    }
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
#[serde(untagged)]
pub enum Change {
    Item(Box<ItemChange>),
    Value(ValueChange),
}

/// Values are RON, or `None` for a field that is left out.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct ValueChange {
    #[serde(flatten)]
    pub place: Place,
    pub from: Option<String>,
    pub to: Option<String>,
}

impl ValueChange {
    /// Whether the value holds lists, whose items other changes may be about.
    pub fn has_lists(&self) -> bool {
        self.from.iter().chain(&self.to).any(|ron| ron.contains(['[', '{']))
    }
}

/// An item of a list or a table comes, goes, moves or gets another name.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct ItemChange {
    pub item: Place,
    /// Its text, if it comes or goes.
    pub piece: Piece,
    pub from: Option<Spot>,
    pub to: Option<Spot>,
}

/// Where an item stands.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Spot {
    pub list: Place,
    /// Its name, in a table.
    pub name: Option<Arc<str>>,
    /// The items before and after it, which say more than `index` once the editor has changed the list.
    pub neighbors: [Option<Place>; 2],
    pub index: usize,
    /// The lines of comment between the item before and this one that are not its own.
    pub comments_passed: usize,
    /// Whether another item there was known to have the same name or time.
    pub has_rival: bool,
}

impl Spot {
    fn is_same(&self, other: &Self) -> bool {
        (&self.list, &self.name, self.index) == (&other.list, &other.name, other.index)
    }
}

impl Change {
    pub fn reverse(&mut self) {
        match self {
            Self::Value(change) => std::mem::swap(&mut change.from, &mut change.to),
            Self::Item(change) => std::mem::swap(&mut change.from, &mut change.to),
        }
    }

    /// What is changed.
    pub fn subject(&self) -> &Place {
        match self {
            Self::Value(change) => &change.place,
            Self::Item(change) => &change.item,
        }
    }

    pub fn is_insertion(&self) -> bool {
        matches!(self, Self::Item(change) if change.from.is_none())
    }

    /// The places that must be there for it to be made.
    pub fn needs(&self) -> impl Iterator<Item = &Place> {
        let list = if let Self::Item(change) = self { change.to.as_ref().map(|spot| &spot.list) } else { None };
        (!self.is_insertion()).then(|| self.subject()).into_iter().chain(list)
    }

    /// Gives each of its places a new value. A neighbour that gets lost is forgotten.
    pub fn map_places(&mut self, mut map: impl FnMut(&Place) -> Place) {
        match self {
            Self::Value(change) => change.place = map(&change.place),
            Self::Item(change) => {
                change.item = map(&change.item);
                for spot in change.from.iter_mut().chain(&mut change.to) {
                    spot.list = map(&spot.list);
                    for neighbor in &mut spot.neighbors {
                        *neighbor = neighbor.as_ref().map(&mut map).filter(|place| place.lost_in.is_none());
                    }
                }
            }
        }
    }
}

/// The last of `changes` that overlaps a new change of value, unless something after it depends on the order.
pub fn last_overlap<'c>(changes: &'c mut [Change], new: &ValueChange) -> Option<(usize, &'c mut ValueChange)> {
    let mut has_passed_move = false;
    for (index, change) in changes.iter_mut().enumerate().rev() {
        match change {
            Change::Item(moved) if moved.from.is_some() && moved.to.is_some() && !new.has_lists() => {
                has_passed_move = true;
            }
            Change::Item(_) => return None,
            Change::Value(earlier) => {
                if earlier.place.overlaps(&new.place) {
                    return (!has_passed_move || !earlier.has_lists()).then_some((index, earlier));
                } else if earlier.has_lists() && new.place.within.is_some() {
                    // A list that was given anew may hold the value under another name.
                    return None;
                }
            }
        }
    }
    None
}

/// Adds the change of an item. Straight after another of the same item, the two make one change or none.
pub fn push_item(changes: &mut Vec<Change>, first_open: usize, new: ItemChange) {
    if let Some(Change::Item(last)) = changes[first_open..].last_mut()
        && last.item == new.item
    {
        let is_back = match (&last.from, &new.to) {
            (Some(from), Some(to)) => from.is_same(to) && are_same(Some(&last.piece.ron), Some(&new.piece.ron)),
            (from, to) => from.is_none() && to.is_none(),
        };
        if is_back {
            changes.pop();
            return;
        }
        if [&last.from, &last.to, &new.to].iter().all(|spot| spot.is_some()) {
            last.to = new.to;
            return;
        }
    }
    changes.push(Change::Item(Box::new(new)));
}
