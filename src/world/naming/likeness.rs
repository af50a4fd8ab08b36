//! Matches the siblings after a save with those before it: by name, or else by how alike their fields are.

use std::cmp::Reverse;
use std::hash::Hash;
use std::mem::discriminant;
use std::sync::Arc;

use foldhash::HashMap;

use crate::plan::{Blueprint, Catalog, Paint, Pose};
use crate::source::hash;

/// The most pairs of edited siblings to compare. Above it, each is compared only with its likeliest matches.
const MAX_COMPARISONS: usize = 1 << 16;
/// Each edited sibling is always compared with at least this many to either side of its own position.
const LEAST_REACH: usize = 2;

/// A list of siblings, and the catalog that names their materials.
#[derive(Clone, Copy)]
pub(crate) struct Siblings<'a> {
    pub blueprints: &'a [Arc<Blueprint>],
    pub catalog: &'a Catalog,
}

/// For each of `new`, its place in `old`.
pub(crate) fn pair(old: Siblings, new: Siblings) -> Vec<Option<usize>> {
    let [old_prints, new_prints] = [old, new].map(|siblings| {
        let print = |blueprint: &Arc<Blueprint>| match &blueprint.name {
            Some(name) => hash(name),
            None => hash(fields(blueprint, siblings.catalog)),
        };
        Vec::from_iter(siblings.blueprints.iter().map(print))
    });
    let mut pairs = Pairs { sources: vec![None; new_prints.len()], taken: vec![false; old_prints.len()] };
    pairs.join_equal(&old_prints, &new_prints);
    pairs.join_edited(old, new);
    pairs.sources
}

/// A hash of each field, or `None` where it is left out.
type Fields = [Option<u64>; 16];

fn fields(blueprint: &Blueprint, catalog: &Catalog) -> Fields {
    let (content, pose) = (&blueprint.content, &blueprint.pose);
    let vector = |value: glam::DVec3| hash(value.to_array().map(f64::to_bits));
    let unless = |value, usual| (value != usual).then(|| vector(value));
    let child = |child: &Arc<Blueprint>| hash((&child.name, fields(child, catalog)));
    [
        blueprint.script.as_ref().map(hash),
        unless(pose.position, Pose::IDENTITY.position),
        blueprint.look_at.map(vector).or(unless(pose.rotation, Pose::IDENTITY.rotation)),
        unless(pose.scale, Pose::IDENTITY.scale),
        (!blueprint.visible).then_some(0),
        blueprint.repeat.as_ref().map(hash),
        content.drawing.as_ref().map(|drawing| hash(&drawing.shape)),
        content.paint.as_ref().map(|paint| match paint {
            Paint::Named(index) => hash(catalog.material_definition(*index).0),
            Paint::Own { material, .. } => hash(material),
        }),
        content.light.as_ref().map(hash),
        content.lens.as_ref().map(hash),
        content.mirror.map(hash),
        (content.opacity.is_some() || content.section.is_some()).then(|| hash((content.opacity, &content.section))),
        content.trail.as_ref().map(hash),
        content.model.as_ref().map(|model| hash(Arc::as_ptr(model))),
        content.animation.as_ref().map(hash),
        blueprint.children.iter().map(child).reduce(|earlier, next| hash((earlier, next))),
    ]
}

/// An unnamed node that has no equal on the other side.
struct Edited {
    place: usize,
    fields: Fields,
    /// Traits that usually survive an edit: the kind of shape, the kind of light, and the children's names.
    kinds: [Option<u64>; 3],
}

impl Edited {
    fn among(siblings: Siblings, is_free: impl Fn(usize) -> bool) -> Vec<Self> {
        let all = siblings.blueprints.iter().enumerate();
        let describe = |(place, blueprint): (usize, &Arc<Blueprint>)| {
            let content = &blueprint.content;
            let names = Vec::from_iter(blueprint.children.iter().map(|child| &child.name));
            let kinds = [
                content.drawing.as_ref().map(|drawing| hash(drawing.shape.as_deref().map(discriminant))),
                content.light.as_deref().map(|light| hash(discriminant(light))),
                (!names.is_empty()).then(|| hash(names)),
            ];
            Self { place, fields: fields(blueprint, siblings.catalog), kinds }
        };
        all.filter(|(place, blueprint)| blueprint.name.is_none() && is_free(*place)).map(describe).collect()
    }

    /// A score that is higher for nodes that are more alike. `None` if they are too different to be the same node.
    fn likeness(&self, other: &Self) -> Option<i32> {
        let shared = |own: &[Option<u64>], theirs: &[Option<u64>]| {
            own.iter().zip(theirs).filter(|(own, theirs)| own.is_some() && own == theirs).count() as i32
        };
        let changed = self.fields.iter().zip(&other.fields).filter(|(own, theirs)| own != theirs).count() as i32;
        // The script counts double, since most running state comes from it.
        let kept = shared(&self.fields, &other.fields) + shared(&self.fields[..1], &other.fields[..1]);
        let kinds = shared(&self.kinds, &other.kinds);
        (kept + kinds > 0 || changed <= 1).then_some(2 * kept + kinds - 2 * changed)
    }

    fn written(&self) -> impl Iterator<Item = (usize, u64)> {
        self.fields.iter().enumerate().filter_map(|(field, value)| Some((field, (*value)?)))
    }
}

struct Pairs {
    /// For each new sibling, the index of the old one that it is paired with.
    sources: Vec<Option<usize>>,
    /// For each old sibling, whether it is paired.
    taken: Vec<bool>,
}

impl Pairs {
    /// Pairs two siblings, unless either is already paired.
    fn join(&mut self, old: usize, new: usize) {
        if !self.taken[old] && self.sources[new].is_none() {
            (self.taken[old], self.sources[new]) = (true, Some(old));
        }
    }

    /// Pairs siblings with equal hashes. Identical ones differ only in position, so the surest matches are made first.
    fn join_equal(&mut self, old: &[u64], new: &[u64]) {
        let is_equal = |(old, new): &(&u64, &u64)| old == new;
        let head = old.iter().zip(new).take_while(is_equal).count();
        let tail = old[head..].iter().rev().zip(new[head..].iter().rev()).take_while(is_equal).count();
        (0..head).for_each(|place| self.join(place, place));
        (1..=tail).for_each(|back| self.join(old.len() - back, new.len() - back));

        for (olds, news) in self.free_equals(old, new) {
            if let ([from], [to]) = (&olds[..], &news[..]) {
                self.join(*from, *to);
            }
        }
        for (olds, news) in self.free_equals(old, new).filter(|(olds, news)| olds.len() == news.len()) {
            olds.into_iter().zip(news).for_each(|(from, to)| self.join(from, to));
        }
        let forwards = (1..new.len()).map(|to| (to, to - 1, 1));
        let backwards = (1..new.len()).rev().map(|to| (to - 1, to, -1));
        for (to, neighbour, step) in forwards.chain(backwards) {
            let from = self.sources[neighbour].and_then(|from| from.checked_add_signed(step));
            from.filter(|&from| old.get(from) == Some(&new[to])).into_iter().for_each(|from| self.join(from, to));
        }
        if old.len() == new.len() {
            (0..new.len()).filter(|&place| old[place] == new[place]).for_each(|place| self.join(place, place));
        }
        for (olds, news) in self.free_equals(old, new) {
            olds.into_iter().zip(news).for_each(|(from, to)| self.join(from, to));
        }
    }

    /// For each hash, the old and the new indices that have it and are not yet paired.
    fn free_equals(&self, old: &[u64], new: &[u64]) -> impl Iterator<Item = (Vec<usize>, Vec<usize>)> + use<> {
        let mut places: HashMap<u64, (Vec<usize>, Vec<usize>)> = HashMap::default();
        for from in (0..old.len()).filter(|&from| !self.taken[from]) {
            places.entry(old[from]).or_default().0.push(from);
        }
        for to in (0..new.len()).filter(|&to| self.sources[to].is_none()) {
            places.entry(new[to]).or_default().1.push(to);
        }
        places.into_values()
    }

    /// Pairs edited siblings, the most alike first. Ties go to the one nearest its `expected_places` entry.
    fn join_edited(&mut self, old: Siblings, new: Siblings) {
        let olds = Edited::among(old, |place| !self.taken[place]);
        if olds.is_empty() {
            return;
        }
        let news = Edited::among(new, |place| self.sources[place].is_none());
        let sole_owners = sole_owners(olds.iter().map(Edited::written));
        let reach = LEAST_REACH.max(MAX_COMPARISONS / news.len().max(1));
        let expected = self.expected_places();
        let mut candidates = Vec::new();
        for (rank, to) in news.iter().enumerate() {
            let near = rank.saturating_sub(reach)..olds.len().min(rank + reach + 1);
            for from in near.chain(to.written().filter_map(|field| *sole_owners.get(&field)?)) {
                let from = &olds[from];
                let distance = from.place.abs_diff(expected[to.place]);
                candidates.extend(from.likeness(to).map(|score| (Reverse(score), distance, from.place, to.place)));
            }
        }
        candidates.sort_unstable();
        candidates.into_iter().for_each(|(.., from, to)| self.join(from, to));
    }

    /// For each new place, the old one that it would have if it had moved with the last paired node before it.
    fn expected_places(&self) -> Vec<usize> {
        let mut next = 0;
        let expect = |source: &Option<usize>| {
            let place = source.unwrap_or(next);
            next = place + 1;
            place
        };
        self.sources.iter().map(expect).collect()
    }
}

/// For each value, the index of the list that has it, unless several do.
fn sole_owners<T: Eq + Hash>(lists: impl Iterator<Item = impl Iterator<Item = T>>) -> HashMap<T, Option<usize>> {
    let mut owners = HashMap::default();
    for (index, list) in lists.enumerate() {
        for value in list {
            owners.entry(value).and_modify(|owner| *owner = None).or_insert(Some(index));
        }
    }
    owners
}
