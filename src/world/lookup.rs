//! Finding nodes by the end of their path.

use std::borrow::Cow;
use std::sync::{Arc, Mutex, PoisonError};

use foldhash::{HashMap, HashSet};
use indexmap::IndexSet;

use super::identity::Identity;
use super::tree::{NONE, slot_or_root};
use super::{Group, NodeId, World};
use crate::diagnostic::Diagnostic;
use crate::plan::{Label, Pattern, Segment};
use crate::source;

const BUCKETS: usize = 32;
/// Answers kept before all are dropped.
const MAX_ANSWERS: usize = 1 << 18;
/// Searches of one tree that walk it before an index is worth building.
const WALKS_BEFORE_INDEX: usize = 8;

#[derive(Clone, Debug, Default)]
pub(super) struct Lookups {
    /// For each hash of a name, the last change to a node of that name. So adding bullets does not
    /// make the search for the gun start again.
    changes: [u64; BUCKETS],
    memory: Arc<Mutex<Memory>>,
}

#[derive(Debug, Default)]
struct Memory {
    /// By pattern.
    answers: HashMap<Box<str>, Answers>,
    answer_count: usize,
    /// The tree that `walks` and `index` are about.
    tree: u64,
    walks: usize,
    index: Option<Index>,
    siblings: Siblings,
}

/// Lets a script add thousands of named nodes without comparing each name with all the others.
#[derive(Debug, Default)]
struct Siblings {
    tree: u64,
    /// The parents whose children are all in `labels`.
    parents: HashSet<Option<NodeId>>,
    /// A hash of each parent and label. Some may be of nodes that have gone.
    labels: HashSet<u64>,
}

fn sibling_hash(parent: Option<NodeId>, label: Label) -> u64 {
    source::hash((parent, label.name, label.copy))
}

#[derive(Debug)]
struct Answers {
    /// That of the name which the pattern ends in, if it ends in one.
    bucket: Option<usize>,
    anywhere: Option<Answer>,
    below: HashMap<NodeId, Answer>,
}

impl Answers {
    fn to(pattern: &str) -> Self {
        let last = pattern.rsplit('/').next().and_then(|segment| segment.split('[').next()).unwrap_or_default();
        Self { bucket: (!last.contains(['*', '#'])).then(|| bucket(last)), anywhere: None, below: HashMap::default() }
    }

    /// The last change to `world` that could have changed them.
    fn last_change(&self, world: &World) -> u64 {
        self.bucket.map_or(world.tree.stamp, |bucket| world.lookups.changes[bucket])
    }
}

/// The change that it is good for, and the nodes found.
type Answer = (u64, Group);

#[derive(Debug)]
struct Index {
    /// By a hash of a label, with and without its copy number.
    slots: HashMap<u64, Vec<u32>>,
    /// By slot, the place in document order.
    ranks: Vec<u32>,
}

fn bucket(name: &str) -> usize {
    source::hash(name) as usize % BUCKETS
}

impl Lookups {
    pub fn invalidate(&mut self, name: Option<&str>, stamp: u64) {
        name.into_iter().for_each(|name| self.changes[bucket(name)] = stamp);
    }
}

impl World {
    pub fn label(&self, node: NodeId) -> Label<'_> {
        self.identities[node.index()].label()
    }

    /// Whether a child of `parent` has this name and copy number.
    pub(super) fn is_taken(&self, label: Label, parent: Option<NodeId>) -> bool {
        let siblings = &mut self.lookups.memory.lock().unwrap_or_else(PoisonError::into_inner).siblings;
        if siblings.tree != self.tree.stamp || siblings.labels.len() > 2 * self.identities.len() {
            *siblings = Siblings { tree: self.tree.stamp, ..Siblings::default() };
        }
        let taken = || self.children(parent).map(|child| self.label(child));
        if siblings.parents.insert(parent) {
            siblings.labels.extend(taken().map(|label| sibling_hash(parent, label)));
        }
        siblings.labels.contains(&sibling_hash(parent, label))
            && taken().any(|taken| (taken.name, taken.copy) == (label.name, label.copy))
    }

    /// Notes that the tree with the stamp `before` has changed only at `node`.
    pub(super) fn note_sibling(&self, node: NodeId, before: u64) {
        let siblings = &mut self.lookups.memory.lock().unwrap_or_else(PoisonError::into_inner).siblings;
        if siblings.tree == before && siblings.labels.len() <= 2 * self.identities.len() {
            siblings.tree = self.tree.stamp;
            siblings.labels.insert(sibling_hash(self.parent(node), self.label(node)));
        }
    }

    /// The labels from the root down, joined by `/`.
    pub fn path(&self, node: NodeId) -> String {
        let mut labels: Vec<_> = self.lineage(node).map(|above| self.label(above).to_string()).collect();
        labels.reverse();
        labels.join("/")
    }

    /// The copy number of the nearest repeated node at or above this one, and its number of copies.
    /// With a `name`, of the nearest of that name.
    #[inline]
    pub fn copy_number(&self, node: NodeId, name: Option<&str>) -> Option<(u32, u32)> {
        match (&self.identities[node.index()], name) {
            (Identity { copy: Some(copy), addition: None, blueprint, .. }, None) => {
                Some((*copy, blueprint.copies() as u32))
            }
            _ => self.nearest_copy_number(node, name),
        }
    }

    fn nearest_copy_number(&self, node: NodeId, name: Option<&str>) -> Option<(u32, u32)> {
        self.tree.lineage(node.slot()).map(|slot| &self.identities[slot as usize]).find_map(|identity| {
            let copy = match name {
                Some(_) if identity.label().name != name => return None,
                Some(_) => identity.copy.unwrap_or(0),
                None => identity.copy?,
            };
            let added = identity.addition.as_ref().and_then(|addition| self.added.get(&addition.name));
            Some((copy, added.copied().unwrap_or(identity.blueprint.copies() as u32)))
        })
    }

    /// Every node, or every node below one, whose path ends as `pattern` does, in document order.
    pub fn find(&self, pattern: &str, below: Option<NodeId>) -> Group {
        let memory = &mut *self.lookups.memory.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(answers) = memory.answers.get(pattern)
            && let Some((good_for, group)) = below.map_or(answers.anywhere.as_ref(), |top| answers.below.get(&top))
            && *good_for == answers.last_change(self)
        {
            return group.clone();
        }
        self.find_anew(pattern, below, memory)
    }

    #[inline(never)]
    fn find_anew(&self, pattern: &str, below: Option<NodeId>, memory: &mut Memory) -> Group {
        let slots = self.search(&Pattern::parse(pattern), slot_or_root(below), memory);
        let group = self.group_of_living(slots.into_iter().map(|slot| self.tree.id(slot)).collect());
        if memory.answer_count >= MAX_ANSWERS {
            (memory.answers, memory.answer_count) = Default::default();
        }
        let answers = memory.answers.entry(pattern.into()).or_insert_with(|| Answers::to(pattern));
        let answer = (answers.last_change(self), group.clone());
        let replaced = match below {
            Some(top) => answers.below.insert(top, answer),
            None => answers.anywhere.replace(answer),
        };
        memory.answer_count += usize::from(replaced.is_none());
        group
    }

    /// The only match. None or several is a problem, with no place, that lists candidates.
    pub fn find_one(&self, pattern: &str, below: Option<NodeId>) -> Result<NodeId, Diagnostic> {
        const LISTED: usize = 4;
        match self.find(pattern, below).nodes() {
            [node] => Ok(*node),
            [] => Err(self.no_match(pattern, below)),
            several => {
                let paths: Vec<_> = several.iter().take(LISTED).map(|&node| format!("`{}`", self.path(node))).collect();
                let more = if several.len() > LISTED { ", ..." } else { "" };
                let problem = Diagnostic::error(format!("`{pattern}` matches {} nodes", several.len()));
                Err(problem
                    .hint(format!("name one of {}{more}, or take them all with `all({pattern:?})`", paths.join(", "))))
            }
        }
    }

    /// The problem of a pattern that matches nothing, with the nearest names.
    pub fn no_match(&self, pattern: &str, below: Option<NodeId>) -> Diagnostic {
        let names: IndexSet<&str> = self.descendants(below).filter_map(|(node, _)| self.label(node).name).collect();
        let place = below.map(|top| format!(" below `{}`", self.path(top))).unwrap_or_default();
        let problem = Diagnostic::error(format!("there is no node `{pattern}`{place}"))
            .hint("give the node a `name` in the scene");
        let segments = Pattern::parse(pattern).segments;
        match segments.iter().find(|segment| !segment.has_wildcard() && !names.contains(segment.stem)) {
            Some(unknown) => problem.suggest(unknown.stem, names),
            None => {
                let namesakes = self.find(segments.last().map_or("", |segment| segment.stem), below);
                problem.suggest("", namesakes.nodes().iter().take(32).map(|&node| self.path(node)))
            }
        }
    }

    fn search(&self, pattern: &Pattern, top: u32, memory: &mut Memory) -> Vec<u32> {
        if memory.tree != self.tree.stamp {
            (memory.tree, memory.walks, memory.index) = (self.tree.stamp, 0, None);
        }
        if top == NONE {
            memory.walks += 1;
            if memory.walks > WALKS_BEFORE_INDEX
                && let Some(found) = self.search_index(pattern, memory.index.get_or_insert_with(|| self.index()))
            {
                return found;
            }
        }
        let slots = self.tree.walk(top).map(|(slot, _)| slot).inspect(|_| super::effort::add(24));
        slots.filter(|&slot| self.path_ends_with(slot, &pattern.segments, pattern.anchored, top)).collect()
    }

    fn path_ends_with(&self, slot: u32, segments: &[Segment], anchored: bool, top: u32) -> bool {
        let mut above = self.tree.lineage(slot).take_while(|&slot| slot != top);
        let mut matches = |segment: &Segment| {
            above.next().is_some_and(|slot| segment.matches(self.identities[slot as usize].label()))
        };
        segments.iter().rev().all(&mut matches) && !(anchored && above.next().is_some())
    }

    /// Starts from the segment that fewest nodes match. `None` if every segment has a wildcard.
    fn search_index(&self, pattern: &Pattern, index: &Index) -> Option<Vec<u32>> {
        let plain = pattern.segments.iter().enumerate().filter(|(_, segment)| !segment.has_wildcard());
        let (start, candidates) = plain
            .map(|(at, segment)| (at, index.slots.get(&source::hash((Cow::from(segment.stem), segment.copy)))))
            .map(|(at, slots)| (at, slots.map_or(&[][..], Vec::as_slice)))
            .min_by_key(|(_, slots)| slots.len())?;
        super::effort::add(150 + 10 * candidates.len());
        let (upper, lower) = pattern.segments.split_at(start + 1);
        let mut found: Vec<u32> = candidates
            .iter()
            .copied()
            .filter(|&slot| self.path_ends_with(slot, upper, pattern.anchored, NONE))
            .collect();
        for segment in lower {
            let children = found.iter().flat_map(|&slot| self.tree.children(slot));
            found = children.filter(|&child| segment.matches(self.identities[child as usize].label())).collect();
        }
        found.sort_by_key(|&slot| index.ranks[slot as usize]);
        Some(found)
    }

    fn index(&self) -> Index {
        super::effort::add(50 * self.node_count());
        let mut index = Index { slots: HashMap::default(), ranks: vec![0; self.identities.len()] };
        for (rank, (slot, _)) in self.tree.walk(NONE).enumerate() {
            index.ranks[slot as usize] = rank as u32;
            let label = self.identities[slot as usize].label();
            for copy in std::iter::once(None).chain(label.copy.map(Some)) {
                index.slots.entry(source::hash((label.stem(), copy))).or_default().push(slot);
            }
        }
        index
    }
}
