//! What names a node by its path: the scene's `camera` and that track's keys, a `focus`, a `points_at`, a `to`,
//! overrides, and scripts.

use std::sync::Arc;

use foldhash::{HashMap, HashSet};

use crate::diagnostic::Diagnostic;
use crate::format::syntax::quote;
use crate::format::{Focus, Origin, Shape, Step, from_ron};
use crate::plan::{Label, Pattern};
use crate::player::Snapshot;
use crate::source::{self, Sources, file_name};
use crate::window::changes::editing::Editing;
use crate::window::selection::written_item;
use crate::world::{NodeId, PlayedTrack, World};

/// What becomes of a node.
#[derive(PartialEq)]
pub(super) enum Fate<'a> {
    Duplicated,
    Renamed(&'a str),
    /// To this parent.
    Moved(Option<NodeId>),
    Deleted,
}

/// A pattern in a scene file.
struct Reference {
    /// The string, or for an override the entry that it is the name of.
    origin: Origin,
    pattern: String,
    /// The node whose `overrides` have it.
    holder: Option<NodeId>,
    /// The camera whose `focus` it is, the label whose `points_at`, or the body whose `to`.
    seeker: Option<NodeId>,
}

/// The nodes that are made from the same item as `node`: it, its copies, and its like in other uses of a prefab.
fn alike(world: &World, node: NodeId) -> HashSet<NodeId> {
    let (name, item) = (world.label(node).name, written_item(world, node));
    let mut known = HashMap::default();
    let is_alike = |other: &NodeId| {
        let is_from_item = || written_item(world, *other) == item;
        world.label(*other).name == name
            && *known.entry(Arc::as_ptr(world.blueprint(*other))).or_insert_with(is_from_item)
    };
    world.nodes().filter(is_alike).collect()
}

/// The scene's cameras, the labels' targets, and the overrides of all that is above some nodes.
fn references(world: &World, nodes: impl Iterator<Item = NodeId>) -> Vec<Reference> {
    let root = Origin::root(&world.catalog().scene().source);
    let cameras = keys_of(world, None, "camera").chain([root.join("camera")]);
    let mut found = Vec::from_iter(cameras.filter_map(|origin| Reference::written_at(origin, None)));
    found.extend(targets_of_labels(world));
    for camera in world.camera_nodes().chain([world.own_camera()]) {
        let focus = world.content(camera).lens.as_ref().and_then(|lens| lens.focus.clone());
        if let Some(Focus::Node(pattern)) = focus {
            let holder = world.blueprint(camera).origin_of("camera").unwrap_or_else(|| root.clone());
            let origin = holder.join("camera").join("focus");
            found.push(Reference { origin, pattern, holder: None, seeker: Some(camera) });
        }
    }
    let mut seen = HashSet::default();
    for (node, body) in world.bodies().filter(|&(node, _)| seen.insert(Arc::as_ptr(world.blueprint(node)))) {
        let written = |field| Some(world.blueprint(node).origin_of(field)?.join(field));
        let pins = (0..body.pins().len()).filter_map(|number| Some(written("body")?.join("pins").join(number)));
        for origin in pins.chain(written("joint")).map(|holder| holder.join("to")) {
            let pattern = origin.written().and_then(|text| from_ron::<String>(text).ok());
            if let Some(pattern) = pattern.filter(|_| found.iter().all(|known| known.origin != origin)) {
                found.push(Reference { origin, pattern, holder: None, seeker: Some(node) });
            }
        }
    }
    let mut seen = HashSet::default();
    for holder in nodes.flat_map(|node| world.lineage(node)) {
        if !seen.insert(Arc::as_ptr(world.blueprint(holder))) {
            continue;
        }
        for table in world.blueprint(holder).origins().map(|origin| origin.join("overrides")) {
            for pattern in table.entry_names() {
                let origin = table.join(pattern.as_str());
                if found.iter().all(|known| known.origin != origin) {
                    found.push(Reference { origin, pattern, holder: Some(holder), seeker: None });
                }
            }
        }
    }
    found
}

/// Where the values of a track's keys are written.
fn keys_of(world: &World, owner: Option<NodeId>, name: &'static str) -> impl Iterator<Item = Origin> + use<> {
    let is_it = move |played: &PlayedTrack| played.track.name() == name;
    world.tracks(owner).into_iter().filter(is_it).flat_map(|played| {
        let list = played.track.keys_origin();
        (0..played.track.written().keys.len()).map(move |index| list.join(index).join("value"))
    })
}

/// Each `points_at` and each of its keys. Of a label's copies, the first stands for all.
fn targets_of_labels(world: &World) -> Vec<Reference> {
    let (mut found, mut seen) = (Vec::new(), HashSet::default());
    for label in world.nodes() {
        let shape = world.content(label).drawing.as_ref().and_then(|drawing| drawing.shape.as_deref());
        let Some(Shape::Label(text)) = shape else { continue };
        // Two uses of one prefab may find nodes that are written in different places.
        let target = text.target().and_then(|name| world.find_nearest(label, name));
        if seen.insert([Some(label), target].map(|node| node.map(|node| Arc::as_ptr(world.blueprint(node))))) {
            let keys = keys_of(world, Some(label), "shape.points_at");
            let origins = world.written_target(label).into_iter().chain(keys);
            found.extend(origins.filter_map(|origin| Reference::written_at(origin, Some(label))));
        }
    }
    found
}

impl Reference {
    fn written_at(origin: Origin, seeker: Option<NodeId>) -> Option<Self> {
        let pattern = from_ron::<Option<String>>(origin.written()?).ok()?.filter(|pattern| !pattern.is_empty())?;
        Some(Self { origin, pattern, holder: None, seeker })
    }

    /// For each node that it finds, the nodes that its segments stand for, and then those above, all from the last.
    fn finds(&self, world: &World) -> Vec<Vec<NodeId>> {
        if let Some(seeker) = self.seeker {
            return Vec::from_iter(world.find_nearest(seeker, &self.pattern).map(|node| world.lineage(node).collect()));
        }
        let found = world.find(&self.pattern, self.holder);
        let meant = found.nodes().iter().filter(|&&node| self.holder.is_some() || world.content(node).lens.is_some());
        meant.map(|&node| world.lineage(node).take_while(|&above| Some(above) != self.holder).collect()).collect()
    }
}

pub(super) fn is_named_in_files(world: &World, node: NodeId) -> bool {
    let changed = alike(world, node);
    references(world, changed.iter().copied()).iter().any(|reference| {
        let length = Pattern::parse(&reference.pattern).segments.len();
        reference.finds(world).iter().any(|line| line.iter().take(length).any(|above| changed.contains(above)))
    })
}

/// Rewrites the patterns in the scene's files, so that each finds the nodes that it found before.
pub(super) fn follow(editing: &mut Editing, world: &World, node: NodeId, fate: &Fate) -> Result<(), Diagnostic> {
    let changed = alike(world, node);
    let new_parent = if let Fate::Moved(parent) = fate { *parent } else { None };
    for reference in references(world, changed.iter().copied().chain(new_parent)) {
        let Pattern { segments, anchored } = Pattern::parse(&reference.pattern);
        let finds = reference.finds(world);
        let counts_unnamed = finds
            .iter()
            .flat_map(|line| line.iter().zip(segments.iter().rev()))
            .any(|(&other, segment)| segment.stem.starts_with('#') && is_renumbered(world, other, &changed, fate));
        if counts_unnamed {
            let problem = Diagnostic::error(format!("`{}` would then mean another unnamed node", reference.pattern));
            return Err(problem.hint("give the node that it means a name first"));
        }
        let depth_in = |line: &Vec<NodeId>| line.iter().position(|above| changed.contains(above));
        let Some((line, depth)) = finds.iter().find_map(|line| Some((line, depth_in(line)?))) else { continue };
        let has_others = finds.iter().any(|line| depth_in(line).is_none());
        let mut parts = Vec::from_iter(reference.pattern.trim_start_matches('/').split('/').map(str::to_owned));
        let own = parts.len().checked_sub(depth + 1);
        let origin = &reference.origin;
        match (fate, own) {
            (Fate::Renamed(name), Some(own))
                if !segments[own].matches(Label { name: Some(name), ..world.label(line[depth]) }) =>
            {
                parts[own] = Label { name: Some(name), ordinal: 0, copy: segments[own].copy }.to_string();
            }
            // A focus or a leader takes the nearest node of its name, so it needs no path.
            (Fate::Moved(_), Some(own)) if reference.seeker.is_some() && !anchored => drop(parts.drain(..own)),
            (Fate::Moved(parent), Some(own)) if own > 0 || anchored => {
                // The holder may be another use of the prefab than the one in which the node was moved.
                let levels = world.lineage(node).count().saturating_sub(line.len() - depth);
                let above = Vec::from_iter(parent.iter().flat_map(|&parent| world.lineage(parent)));
                let above = above.iter().rev().skip(levels).map(|&above| world.label(above).stem().into_owned());
                parts.splice(..own, above);
            }
            // A camera's name must go on finding just one.
            (Fate::Duplicated, None) if reference.holder.or(reference.seeker).is_none() => {
                parts = Vec::from_iter(line[..=depth].iter().rev().map(|&above| world.label(above).to_string()));
            }
            (Fate::Deleted, _) if reference.holder.is_some() && !has_others => {
                editing.try_edit(origin, |edits| edits.remove(origin))?;
                continue;
            }
            _ => continue,
        }
        let pattern = format!("{}{}", if anchored { "/" } else { "" }, parts.join("/"));
        editing.try_edit(origin, |edits| match reference.holder {
            None => edits.change(origin, Some(quote(&pattern))),
            Some(_) if !has_others => edits.rename(origin, &pattern),
            Some(_) => {
                let mut copy = origin.clone();
                copy.steps.splice(origin.steps.len() - 1.., [Step::from(pattern.as_str())]);
                edits.change(&copy, edits.value(origin))
            }
        })?;
    }
    Ok(())
}

/// Whether an unnamed node's number among its siblings may change.
fn is_renumbered(world: &World, other: NodeId, changed: &HashSet<NodeId>, fate: &Fate) -> bool {
    let mut siblings = world.children(world.parent(other));
    let is_unnamed = |node| world.label(node).name.is_none();
    let leaving = siblings.find(|sibling| changed.contains(sibling));
    match fate {
        Fate::Duplicated => false,
        Fate::Moved(parent) => {
            changed.iter().any(|&node| is_unnamed(node)) && (leaving.is_some() || *parent == world.parent(other))
        }
        Fate::Renamed("") => leaving.is_some(),
        _ => leaving.is_some_and(|node| is_unnamed(node) && world.label(node).ordinal < world.label(other).ordinal),
    }
}

/// A remark about the first string in a script that finds the node by its name, and would not by the new one.
pub(super) fn mention_in_scripts(snapshot: &Snapshot, node: NodeId, new_name: Option<&str>) -> Option<String> {
    let old = Some(snapshot.world.label(node)).filter(|label| label.name.is_some())?;
    let is_lost = |string: &&str| {
        let finds = |label| Pattern::parse(string).segments.iter().any(|it| it.stem != "*" && it.matches(label));
        finds(old) && !new_name.is_some_and(|name| finds(Label { name: Some(name), ..old }))
    };
    snapshot.files.iter().filter(|path| source::extension(path) == "rhai").find_map(|path| {
        let script = Sources::default().text(path).ok()?;
        let mut lines = (1..).zip(script.text.lines()).filter(|(_, line)| !line.trim_start().starts_with("//"));
        let (number, string) =
            lines.find_map(|(number, line)| Some((number, line.split('"').skip(1).step_by(2).find(is_lost)?)))?;
        Some(format!("Line {number} of {} still says \"{string}\", which no longer finds this node.", file_name(path)))
    })
}
