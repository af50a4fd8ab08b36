//! Unnamed nodes keep their marks over a save, though their paths change when siblings come and go.

use std::sync::Arc;

use foldhash::{HashMap, HashSet};

use super::likeness::{self, Siblings};
use crate::plan::{Blueprint, Catalog};
use crate::source;
use crate::world::storage::tree::NONE;
use crate::world::{World, new_stamp};

/// Where nodes' random seeds come from after a save.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Seeds {
    /// Each node keeps its old seed, so that top-level code gets the same random numbers.
    Kept,
    /// Each node's seed comes from its path, as when the scene is first opened.
    Fresh,
}

/// Two hashes of the path that a node was made at: see `World::key` and `World::seed`.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Mark {
    pub key: u64,
    pub seed: u64,
}

impl Mark {
    /// A mark whose key and seed are both `number`.
    pub fn plain(number: u64) -> Self {
        Self { key: number, seed: number }
    }

    /// `number` tells unnamed children apart.
    pub fn of_child(self, child: &Blueprint, number: Self) -> Self {
        let name = child.name.as_deref().unwrap_or_default();
        Self {
            key: source::hash((self.key, name, number.key)),
            seed: source::stable_hash(name, &[self.seed, number.seed]),
        }
    }

    pub fn of_copy(self, copy: Option<u32>) -> Self {
        copy.map_or(self, |copy| Self {
            key: source::hash((self.key, copy)),
            seed: source::stable_hash("", &[self.seed, copy.into(), 0]),
        })
    }
}

/// The numbers that go into the marks of some siblings and their descendants. Siblings with no `Numbering` use their
/// ordinals.
#[derive(Debug)]
pub(crate) struct Numbering {
    numbers: Vec<Mark>,
    /// The children's numberings, by the sibling's index, and by copy number if an override changes that copy.
    below: HashMap<(usize, Option<u32>), Arc<Numbering>>,
}

/// Each blueprint's number among the unnamed ones, or 0 if it has a name.
pub(crate) fn ordinals(blueprints: &[Arc<Blueprint>]) -> impl Iterator<Item = u32> {
    blueprints.iter().scan(0, |unnamed, blueprint| {
        Some(if blueprint.name.is_some() { 0 } else { std::mem::replace(unnamed, *unnamed + 1) })
    })
}

fn plain_numbers(blueprints: &[Arc<Blueprint>]) -> Vec<Mark> {
    ordinals(blueprints).map(|ordinal| Mark::plain(ordinal.into())).collect()
}

impl Numbering {
    fn below(&self, place: usize, blueprint: &Arc<Blueprint>, copy: Option<u32>) -> Option<&Self> {
        let variant = copy.filter(|&copy| !Arc::ptr_eq(blueprint.of_copy(copy), blueprint));
        self.below.get(&(place, variant)).map(|below| &**below)
    }
}

/// The step from the blueprints before a save to those after it.
#[derive(Clone, Copy)]
pub(crate) struct Revision<'a> {
    pub old: &'a Catalog,
    pub new: &'a Catalog,
    pub seeds: Seeds,
}

impl Revision<'_> {
    /// The numbering that gives each of `new` the mark of its match in `old`.
    pub fn number(
        self,
        old: &[Arc<Blueprint>],
        earlier: Option<&Numbering>,
        new: &[Arc<Blueprint>],
    ) -> Option<Arc<Numbering>> {
        if old.is_empty() || new.is_empty() || (earlier.is_none() && std::ptr::eq(old, new)) {
            return None;
        }
        let sources = likeness::pair(
            Siblings { blueprints: old, catalog: self.old },
            Siblings { blueprints: new, catalog: self.new },
        );
        let mut below = HashMap::default();
        for (place, (to, source)) in new.iter().zip(&sources).enumerate() {
            let Some(source) = *source else { continue };
            let from = &old[source];
            let variants = (0..to.copies() as u32).filter(|&copy| !Arc::ptr_eq(to.of_copy(copy), to));
            for copy in variants.map(Some).chain([None]) {
                let [old, new] = [from, to].map(|all| &copy.map_or(all, |copy| all.of_copy(copy)).children);
                let earlier = earlier.and_then(|earlier| earlier.below(source, from, copy));
                below.extend(self.number(old, earlier, new).map(|numbering| ((place, copy), numbering)));
            }
        }
        let old_numbers = earlier.map_or_else(|| plain_numbers(old), |earlier| earlier.numbers.clone());
        let numbers = self.inherit(new, &sources, &old_numbers);
        (!below.is_empty() || numbers != plain_numbers(new)).then(|| Arc::new(Numbering { numbers, below }))
    }

    fn inherit(self, new: &[Arc<Blueprint>], sources: &[Option<usize>], old_numbers: &[Mark]) -> Vec<Mark> {
        let mut numbers = plain_numbers(new);
        let unnamed = || (0..new.len()).filter(|&place| new[place].name.is_none());
        let mut kept_seeds = HashSet::default();
        for (place, old) in unnamed().filter_map(|place| Some((place, old_numbers[sources[place]?]))) {
            numbers[place].key = old.key;
            if self.seeds == Seeds::Kept {
                numbers[place].seed = old.seed;
                kept_seeds.insert(old.seed);
            }
        }
        let mut spare_seeds = (new.len() as u64..).filter(|seed| !kept_seeds.contains(seed));
        for place in unnamed().filter(|&place| sources[place].is_none()) {
            // A new node's key is above every ordinal, so that it is not mistaken for a removed node.
            numbers[place].key = new_stamp() << 32;
            if kept_seeds.contains(&numbers[place].seed) {
                numbers[place].seed = spare_seeds.next().unwrap_or_default();
            }
        }
        numbers
    }
}

impl World {
    /// This world with the marks that its nodes had in `old`. Both are as the files made them, before any script.
    pub fn succeeding(&self, old: &Self, seeds: Seeds) -> Self {
        if Arc::ptr_eq(&self.roots, &old.roots) && (seeds == Seeds::Kept || old.numbering.is_none()) {
            return old.clone();
        }
        // A revised world has the same nodes in the same places.
        if self.tree.stamp == old.tree.stamp && old.numbering.is_none() {
            return self.clone();
        }
        let revision = Revision { old: &old.catalog, new: &self.catalog, seeds };
        let numbering = revision.number(&old.roots, old.numbering.as_deref(), &self.roots);
        let mut world = Self { numbering: numbering.clone(), ..self.clone() };
        if let Some(numbering) = &numbering {
            world.renumber(NONE, Mark::default(), &self.roots, Some(numbering));
        }
        world
    }

    /// Marks again the nodes that `blueprints` have just made below `parent`.
    pub(crate) fn renumber(
        &mut self,
        parent: u32,
        parent_mark: Mark,
        blueprints: &[Arc<Blueprint>],
        numbering: Option<&Numbering>,
    ) {
        let mut slots = Vec::from_iter(self.tree.children(parent)).into_iter();
        for (place, (blueprint, ordinal)) in blueprints.iter().zip(ordinals(blueprints)).enumerate() {
            let number = numbering.map_or(Mark::plain(ordinal.into()), |numbering| numbering.numbers[place]);
            let stem = parent_mark.of_child(blueprint, number);
            for (copy, slot) in (0..blueprint.copies() as u32).zip(&mut slots) {
                let mark = stem.of_copy(blueprint.repeat.as_ref().map(|_| copy));
                let below = numbering.and_then(|numbering| numbering.below(place, blueprint, Some(copy)));
                if self.identities[slot as usize].mark != mark {
                    self.identities.get_mut(slot as usize).mark = mark;
                } else if below.is_none() {
                    continue;
                }
                self.renumber(slot, mark, &blueprint.of_copy(copy).children, below);
            }
        }
    }
}
