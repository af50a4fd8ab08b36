//! Pairs the items of a list or table before an edit with those after it, using the surest evidence first.

use std::hash::Hash;

use foldhash::{HashMap, HashSet};

use super::{Certainty, Version, census};
use crate::edit::meaning::{combine, fingerprint, parts, variant};
use crate::edit::rivals::IDENTIFYING;
use crate::format::syntax::{Item, Value};
use crate::source::hash;

const OLD: usize = 0;
const NEW: usize = 1;

#[derive(Clone, Copy)]
pub struct Siblings<'a> {
    pub version: &'a Version,
    pub list: &'a Value,
    pub scope: u64,
}

/// An item, as fingerprints.
struct Entry {
    whole: u64,
    /// Its `name`, its key in a table, or its `at` with any `file`.
    name: Option<u64>,
    /// The `file` of a clip.
    file: Option<u64>,
    /// All but the name.
    body: u64,
    /// For each field but the name: a fingerprint of its key, and one of its key and value.
    fields: Vec<(u64, u64)>,
    kind: u64,
    /// The name, or else the kind, of each child.
    children: HashSet<u64>,
    partner: Option<(usize, Certainty)>,
    /// Whether the item was found in a different list of the other text.
    has_moved: bool,
    /// The new places of the nearest recognised items before it and after it.
    gap: [Option<usize>; 2],
}

impl Entry {
    fn of(text: &str, item: &Item) -> Self {
        let value = &item.value;
        let mut fields = Vec::from_iter(parts(text, value));
        let unkeyed = match value.group() {
            Some(_) => combine(variant(text, value), fields.iter().map(|(_, field)| *field)),
            None => fingerprint(text, value),
        };
        let file = value.field(text, "file").filter(|_| item.key.is_none()).map(|file| fingerprint(text, file));
        let (name, body, whole) = match item.key(text) {
            Some(key) => (Some(hash(&key)), unkeyed, hash((key, unkeyed))),
            None => {
                fields.retain(|(key, _)| IDENTIFYING.iter().all(|field| *key != hash(field)));
                let body = value.group().map(|_| combine(variant(text, value), fields.iter().map(|(_, field)| *field)));
                let at = value.field(text, "at").map(|at| hash((file, fingerprint(text, at))));
                (name_of(text, value).or(at), body.unwrap_or(unkeyed), unkeyed)
            }
        };
        let children = value.field(text, "children").map_or(&[][..], Value::items).iter();
        let children = children.map(|child| name_of(text, &child.value).unwrap_or_else(|| kind_of(text, &child.value)));
        let (kind, children) = (kind_of(text, value), children.collect());
        Self { whole, name, file, body, fields, kind, children, partner: None, has_moved: false, gap: [None; 2] }
    }

    fn is_free(&self) -> bool {
        self.partner.is_none() && !self.has_moved
    }

    fn is_near(&self, other: &Self) -> bool {
        self.gap[0] == other.gap[0] || self.gap[1] == other.gap[1]
    }

    /// How many fields the two share, and how many they do not.
    fn compare(&self, other: &Self) -> (usize, usize) {
        let kept = self.fields.iter().filter(|field| other.fields.contains(field)).count();
        let added = other.fields.iter().filter(|(key, _)| self.fields.iter().all(|(own, _)| own != key)).count();
        (kept, self.fields.len() - kept + added)
    }

    fn is_same_kind(&self, other: &Self) -> bool {
        let has_no_children = self.children.is_empty() || other.children.is_empty();
        self.kind == other.kind && (has_no_children || !self.children.is_disjoint(&other.children))
    }

    /// Whether `new` is better explained as an edit of this than as another item.
    fn was_edited_into(&self, new: &Self) -> bool {
        let (kept, changed) = self.compare(new);
        let is_alike = match self.is_same_kind(new) {
            true => changed <= 1 || 2 * kept >= self.fields.len(),
            false => changed <= 1 && kept > 0,
        };
        self.name == new.name && self.is_near(new) && is_alike
    }
}

fn name_of(text: &str, node: &Value) -> Option<u64> {
    node.field(text, "name").map(|name| fingerprint(text, name))
}

/// What sort of thing it is, which an edit seldom changes.
fn kind_of(text: &str, value: &Value) -> u64 {
    let field = |name| value.field(text, name).map(|field| field.without_some(text));
    let variants = ["shape", "light", "camera"].map(|name| field(name).map(|part| variant(text, part)));
    let sources = ["model", "prefab", "path"].map(|name| field(name).map(|source| fingerprint(text, source)));
    hash((variant(text, value), variants, sources))
}

pub struct Pairing([Vec<Entry>; 2]);

impl Pairing {
    pub fn of(sides: [Siblings; 2]) -> Self {
        let entries = |side: Siblings| {
            Vec::from_iter(side.list.items().iter().map(|item| Entry::of(side.version.document.text(), item)))
        };
        let mut pairing = Self(sides.map(entries));
        pairing.join_by(|entry| Some(entry.whole), |olds, news| (olds == news).then_some(Certainty::Unchanged));
        pairing.find_gaps();
        pairing.join_twins();
        for (own, other) in [(OLD, NEW), (NEW, OLD)] {
            for entry in pairing.0[own].iter_mut().filter(|entry| entry.is_free()) {
                let Siblings { version, scope, .. } = sides[own];
                entry.has_moved = census::counterpart(version, sides[other].version, scope, entry.whole).is_some();
            }
        }
        pairing.join_namesakes();
        pairing.find_gaps();
        for [olds, news] in pairing.free_groups(|entry| Some(entry.body)) {
            if let (&[old], &[new]) = (&olds[..], &news[..]) {
                let is_renamed = pairing.0[OLD][old].is_near(&pairing.0[NEW][new]);
                pairing.join(old, new, if is_renamed { Certainty::Edited } else { Certainty::Guessed });
            }
        }
        pairing.join_by(|entry| entry.file, |olds, news| ((olds, news) == (1, 1)).then_some(Certainty::Edited));
        pairing.find_gaps();
        pairing
    }

    /// Where an old item is among the new.
    pub fn partner(&self, old: usize) -> Option<(usize, Certainty)> {
        let entry = &self.0[OLD][old];
        if !entry.is_free() {
            return entry.partner;
        }
        let (new, is_only) = self.most_alike(OLD, old)?;
        let is_mutual = is_only && self.most_alike(NEW, new) == Some((old, true));
        let has_guessed_twin = self.0[OLD].iter().any(|other| {
            other.whole == entry.whole && other.partner.is_some_and(|(_, certainty)| certainty == Certainty::Guessed)
        });
        let is_sure = is_mutual && !has_guessed_twin && entry.was_edited_into(&self.0[NEW][new]);
        Some((new, if is_sure { Certainty::Edited } else { Certainty::Guessed }))
    }

    /// The unpaired item on the other side that is most like this one, and whether no other ties with it.
    fn most_alike(&self, side: usize, index: usize) -> Option<(usize, bool)> {
        let (entry, others) = (&self.0[side][index], &self.0[1 - side]);
        let opposite = self.opposite(side, index);
        let candidates = others.iter().enumerate().filter(|(_, other)| other.is_free()).filter_map(|(place, other)| {
            let ((kept, changed), is_same_kind) = (entry.compare(other), entry.is_same_kind(other));
            let likeness = (entry.name == other.name, kept as isize - changed as isize + isize::from(is_same_kind));
            let score = (likeness, entry.is_near(other), opposite == Some(place));
            (kept > 0 || is_same_kind).then_some((score, place))
        });
        let candidates = Vec::from_iter(candidates);
        let &(best, place) = candidates.iter().max()?;
        Some((place, candidates.iter().filter(|(score, _)| *score == best).count() == 1))
    }

    /// The other side's item at the same position in this one's gap, if both sides have equally many unpaired there.
    fn opposite(&self, side: usize, index: usize) -> Option<usize> {
        let gap = self.0[side][index].gap;
        let [own, others] = [side, 1 - side].map(|side| {
            let entries = self.0[side].iter().enumerate();
            Vec::from_iter(entries.filter(|(_, entry)| entry.is_free() && entry.gap == gap).map(|(place, _)| place))
        });
        (own.len() == others.len()).then(|| others[own.partition_point(|&place| place < index)])
    }

    /// Pairs identical items. If their count has changed, only their neighbours can tell them apart.
    fn join_twins(&mut self) {
        self.join_by(
            |entry| Some((entry.whole, entry.gap)),
            |olds, news| (olds == news).then_some(Certainty::Unchanged),
        );
        // One of several twins was edited, and the rest have kept their places.
        for [olds, news] in self.free_groups(|entry| Some(entry.gap)) {
            let pairs = || olds.iter().zip(&news).map(|(&old, &new)| (&self.0[OLD][old], &self.0[NEW][new]));
            let is_explained = |(old, new): (&Entry, &Entry)| old.whole == new.whole || old.was_edited_into(new);
            if olds.len() == news.len() && pairs().all(is_explained) {
                let is_twin = Vec::from_iter(pairs().map(|(old, new)| old.whole == new.whole));
                for ((&old, &new), _) in olds.iter().zip(&news).zip(is_twin).filter(|(_, is_twin)| *is_twin) {
                    self.join(old, new, Certainty::Unchanged);
                }
            }
        }
        // If copies were added, any can be the original. If some were deleted, which ones remain is a guess.
        let judge = |olds, news| Some(if olds <= news { Certainty::Unchanged } else { Certainty::Guessed });
        self.join_by(|entry| Some(entry.whole), judge);
    }

    /// Pairs items by name. That is only a guess if their contents suggest that the name moved to another item.
    fn join_namesakes(&mut self) {
        let bodies = self
            .0
            .each_ref()
            .map(|entries| HashSet::from_iter(entries.iter().filter(|entry| entry.is_free()).map(|entry| entry.body)));
        for [olds, news] in self.free_groups(|entry| entry.name) {
            if let (&[old], &[new]) = (&olds[..], &news[..]) {
                let has_passed =
                    bodies[NEW].contains(&self.0[OLD][old].body) || bodies[OLD].contains(&self.0[NEW][new].body);
                self.join(old, new, if has_passed { Certainty::Guessed } else { Certainty::Edited });
            }
        }
    }

    /// Pairs the free items that have the same key in order, if `judge` accepts how many each side has.
    fn join_by<K: Eq + Hash>(
        &mut self,
        key: impl Fn(&Entry) -> Option<K>,
        judge: impl Fn(usize, usize) -> Option<Certainty>,
    ) {
        for [olds, news] in self.free_groups(key) {
            if let Some(certainty) = judge(olds.len(), news.len()) {
                olds.into_iter().zip(news).for_each(|(old, new)| self.join(old, new, certainty));
            }
        }
    }

    /// For each key, the old and the new places of the free items that have it.
    fn free_groups<K: Eq + Hash>(&self, key: impl Fn(&Entry) -> Option<K>) -> Vec<[Vec<usize>; 2]> {
        let mut groups = HashMap::<K, [Vec<usize>; 2]>::default();
        for side in [OLD, NEW] {
            for (place, entry) in self.0[side].iter().enumerate().filter(|(_, entry)| entry.is_free()) {
                key(entry).into_iter().for_each(|key| groups.entry(key).or_default()[side].push(place));
            }
        }
        groups.into_values().collect()
    }

    fn join(&mut self, old: usize, new: usize, certainty: Certainty) {
        (self.0[OLD][old].partner, self.0[NEW][new].partner) = (Some((new, certainty)), Some((old, certainty)));
    }

    fn find_gaps(&mut self) {
        for (side, entries) in self.0.iter_mut().enumerate() {
            let length = entries.len();
            for end in 0..2 {
                let mut recognised = None;
                for place in (0..length).map(|place| if end == 0 { place } else { length - 1 - place }) {
                    entries[place].gap[end] = recognised;
                    let partner = entries[place].partner;
                    recognised = partner.map(|(partner, _)| if side == OLD { partner } else { place }).or(recognised);
                }
            }
        }
    }
}
