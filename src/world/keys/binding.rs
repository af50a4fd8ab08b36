//! Making the written tracks of nodes and of the scene ready to play, and finding their mistakes.
//!
//! This waits until the nodes are made, as only then is it known which material reaches each.

use std::sync::Arc;

use foldhash::{HashMap, HashSet};
use glam::DVec3;
use indexmap::{IndexMap, IndexSet};

use super::address::{Address, Holder, camera_steps, node_steps};
use super::store::{Action, Step, Track};
use crate::animation::{Keyframes, Span};
use crate::diagnostic::Diagnostic;
use crate::format::syntax::MAX_MISTAKES;
use crate::format::{Key, Keys, Material, Origin, Table, WrittenTrack, track_steps};
use crate::geometry::missing_characters;
use crate::plan::Blueprint;
use crate::world::storage::effort;
use crate::world::{NodeId, Part, Transform, World};

/// What reading one key costs a script that adds its node.
const STEPS_PER_KEY: usize = 1000;
/// Fewer than `MAX_MISTAKES`, so that warnings cannot crowd out errors.
const MAX_MISSING: usize = 20;

/// A track that has not been checked yet.
struct Entry {
    table: Arc<Keys>,
    index: usize,
    origin: Origin,
    steps: Vec<String>,
    /// Counts the prefab, the node and the overrides that it is written in, from the first.
    layer: usize,
}

fn entries(
    table: &Arc<Keys>,
    origin: &Origin,
    layer: usize,
    steps_of: impl Fn(&str) -> Option<Vec<String>>,
) -> Vec<Entry> {
    let entry = |(index, name): (usize, &String)| {
        Some(Entry { steps: steps_of(name)?, table: table.clone(), index, origin: origin.join(name.as_str()), layer })
    };
    table.keys().enumerate().filter_map(entry).collect()
}

#[derive(Default)]
pub(crate) struct Binder {
    /// The tracks of each blueprint, for each material that reaches a copy of it.
    known: HashMap<(*const Blueprint, *const Material), Arc<[Arc<Track>]>>,
    /// A copy of the world, in which keys are tried.
    scratch: Option<World>,
    pub problems: IndexSet<Diagnostic>,
    /// The characters of keyed texts that no font has, each of which is warned of once.
    missing: HashSet<char>,
    /// The prefabs whose tracks have been checked.
    prefabs: HashSet<String>,
    /// Set while checking a prefab that only scripts add, whose parent may give it a material.
    is_out_of_place: bool,
}

impl Binder {
    /// Checks the tracks, and gives those that play in the order to write them: wholes before their parts.
    fn tracks(&mut self, world: &World, owner: Option<NodeId>, entries: Vec<Entry>) -> Vec<Arc<Track>> {
        let mut addressed: Vec<(Entry, Address)> = Vec::new();
        for entry in entries {
            self.prefabs.extend(entry.origin.entry_in("prefabs").map(str::to_owned));
            let is_painted = |node| world.painters(node).any(|above| world.content(above).paint.is_some());
            if self.problems.len() >= MAX_MISTAKES
                || (self.is_out_of_place && entry.steps[0] == "material" && !owner.is_some_and(is_painted))
            {
                continue;
            }
            let address = world.address(owner, &entry.steps).and_then(|address| {
                addressed.retain(|(earlier, its)| earlier.layer == entry.layer || !replaces(&address, its));
                addressed.iter().try_for_each(|earlier| check_pair(earlier, (&entry, &address))).map(|()| address)
            });
            match address {
                Ok(address) => addressed.push((entry, address)),
                Err(problem) => _ = self.problems.insert(entry.origin.point_at_key(problem)),
            }
        }
        let markers = &world.catalog.scene().scene.markers;
        let mut tracks = Vec::with_capacity(addressed.len());
        for (Entry { table, index, origin, steps, .. }, address) in addressed {
            effort::add(STEPS_PER_KEY * table[index].keys.len());
            match Keyframes::read(&table[index], &origin, &address.expected, markers) {
                Ok(keyframes) => tracks.extend(keyframes.map(|keyframes| {
                    Arc::new(Track { table, index, origin, steps, address, keyframes: keyframes.into() })
                })),
                Err(problem) => _ = self.problems.insert(problem),
            }
        }
        tracks.sort_by_key(|track| (rank(&track.address.holder), track.steps.len()));
        let all = tracks.clone();
        tracks.retain(|track| self.try_keys(world, owner.unwrap_or(NodeId::GONE), track, &all));
        tracks
    }

    /// Writes each key of a track whose values have rules that their kind does not show, as a clip's name has.
    fn try_keys(&mut self, world: &World, node: NodeId, track: &Track, all: &[Arc<Track>]) -> bool {
        let has_rules = match track.address.holder {
            Holder::Part(Part::Shape | Part::Lens | Part::Animation) => true,
            Holder::Visible | Holder::Color => false,
            _ => !track.keyframes.blends(),
        };
        if !has_rules {
            return true;
        }
        let scratch = self.scratch.get_or_insert_with(|| world.clone());
        let others = all.iter().filter(|other| other.address.holder == track.address.holder);
        for (key, &time) in track.times().iter().enumerate() {
            let at = || track.keys_origin().join(key).join("value");
            let span = Span { from: key, to: key, ..Span::default() };
            // A value may be wrong only beside the old value of another, as `near` is beyond an earlier `far`.
            let written = scratch.write_track(node, track, span).or_else(|_| {
                others.clone().for_each(|it| _ = scratch.write_track(node, it, it.keyframes.curve().span(time)));
                scratch.write_track(node, track, span)
            });
            let is_aimed = !self.is_out_of_place && track.steps.last().is_some_and(|last| last == "points_at");
            let written = written.and_then(|()| if is_aimed { scratch.check_target(node) } else { Ok(()) });
            if let Err(Diagnostic { message, hint, place, .. }) = written {
                let hint = hint.unwrap_or_else(|| "a key takes what the same field takes in a scene file".to_owned());
                let [message, hint] = [message, hint].map(|text| text.replace("a script cannot", "a key cannot"));
                self.problems.insert(at().point(Diagnostic { place, ..Diagnostic::error(message).hint(hint) }));
                return false;
            }
            if track.address.holder == Holder::Part(Part::Shape) && !track.keyframes.blends() {
                let mut missing = characters_missing_from(scratch, node);
                missing.retain(|&character| self.missing.len() < MAX_MISSING && self.missing.insert(character));
                self.problems.extend((!missing.is_empty()).then(|| at().point(missing_characters(&missing))));
            }
        }
        true
    }

    /// The first mistake of a track that is not written yet, beside the `others` of its owner.
    pub(super) fn try_track<'t>(
        mut self,
        world: &World,
        owner: Option<NodeId>,
        others: impl Iterator<Item = &'t Track>,
        (name, steps): (&str, Vec<String>),
        keys: Vec<Key>,
    ) -> Result<(), Diagnostic> {
        let others = others.map(|Track { table, index, origin, steps, .. }| Entry {
            table: table.clone(),
            index: *index,
            origin: origin.clone(),
            steps: steps.clone(),
            layer: 0,
        });
        let written = WrittenTrack { track: crate::format::Track { keys, ..Default::default() }, is_list: true };
        let table = Arc::new(Table([(name.to_owned(), written)].into()));
        let new = Entry { table, index: 0, origin: Origin::root(&world.catalog.scene().source), steps, layer: 0 };
        self.tracks(world, owner, others.chain([new]).collect());
        effort::take();
        self.problems.into_iter().find(Diagnostic::is_error).map_or(Ok(()), Err)
    }

    fn of_node(&mut self, world: &World, node: NodeId, from_scene: Vec<Entry>) -> Vec<Arc<Track>> {
        let layers = world.blueprint(node).keys().enumerate();
        let own = layers.flat_map(|(layer, (table, origin))| {
            entries(table, &origin, layer, |name| Some(node_steps(&track_steps(name))))
        });
        let mut tracks = self.tracks(world, Some(node), own.chain(from_scene).collect());
        // They come before other tracks of the shape, so that keys of the text win.
        let first_other = tracks.partition_point(|track| rank(&track.address.holder) < 2);
        tracks.splice(first_other..first_other, subtitles(world, node));
        tracks
    }
}

/// A caption's subtitles, as a track of its text that is written nowhere.
fn subtitles(world: &World, node: NodeId) -> Option<Arc<Track>> {
    let blueprint = world.blueprint(node);
    let (subtitles, start) = blueprint.subtitles.as_ref()?;
    let keyframes = Keyframes::of_texts(subtitles.changes.iter().map(|(time, text)| (start + time, text.as_str())));
    let (origin, steps) = (blueprint.origin_of("shape")?.join("shape").join("file"), node_steps(&["text"]));
    let address = world.address(Some(node), &steps).ok()?;
    Some(Arc::new(Track { table: Arc::default(), index: 0, origin, steps, address, keyframes: keyframes.into() }))
}

/// The characters of a node's text that no font has.
fn characters_missing_from(world: &World, node: NodeId) -> Vec<char> {
    let Some(shape) = world.content(node).drawing.as_ref().and_then(|it| it.shape.as_ref()) else { return Vec::new() };
    match shape.text_and_font().and_then(|(text, font)| Some((text, world.catalog.fonts(font).ok()?))) {
        Some((text, fonts)) if text.chars().any(|character| fonts.lack(character)) => {
            fonts.missing_from(text, shape.has_math())
        }
        _ => Vec::new(),
    }
}

/// Whether a track takes the place of one that the node has from its prefab.
fn replaces(later: &Address, earlier: &Address) -> bool {
    later.holds(earlier) || both_turn(later, earlier)
}

/// Whether one is a `look_at` and the other a whole `rotation`.
fn both_turn(one: &Address, other: &Address) -> bool {
    let is_rotation = |it: &Address| it.holder == Holder::Transform(Transform::Rotation) && it.path.is_empty();
    [(one, other), (other, one)].iter().any(|(aim, turn)| aim.holder == Holder::LookAt && is_rotation(turn))
}

fn check_pair((earlier, its): &(Entry, Address), (entry, own): (&Entry, &Address)) -> Result<(), Diagnostic> {
    let name = |entry: &Entry| entry.table.get_index(entry.index).map(|(name, _)| name.clone()).unwrap_or_default();
    let (problem, hint) = match () {
        () if [earlier, entry].iter().any(|it| it.table[it.index].keys.is_empty()) => return Ok(()),
        () if its.holds(own) && own.holds(its) => ("are the same value", "put all the keys in one of them"),
        () if both_turn(its, own) => ("both turn this node", "delete one, or key only `rotation.z` to roll as it aims"),
        () => return Ok(()),
    };
    Err(Diagnostic::error(format!("`{}` and `{}` {problem}", name(earlier), name(entry))).hint(hint))
}

/// A node aims from its keyed position, and `rotation.z` then rolls it. Its `color.a` fades its keyed material.
fn rank(holder: &Holder) -> u8 {
    match holder {
        Holder::Transform(Transform::Position) => 0,
        Holder::LookAt => 1,
        Holder::Color => 3,
        _ => 2,
    }
}

impl World {
    /// Starts the tracks of a new world: those of the nodes in these slots, and the scene's.
    pub(crate) fn bind_all_keys(&mut self, slots: &[u32]) -> Vec<Diagnostic> {
        let (mut binder, file) = (Binder::default(), self.catalog.scene().clone());
        self.bind_keys(slots, &mut binder);
        if let Some(table) = &file.scene.keys {
            let (origin, camera) = (Origin::root(&file.source).join("keys"), self.camera());
            let own = entries(table, &origin, 0, |name| {
                camera_steps(name).is_none().then(|| track_steps(name).into_iter().map(str::to_owned).collect())
            });
            // Tracks are compared in pairs, and those of different parameters or materials need not be.
            let mut groups = IndexMap::<_, Vec<_>>::new();
            for entry in own {
                let is_named = matches!(&*entry.steps[0], "params" | "materials");
                groups
                    .entry(is_named.then(|| Vec::from_iter(entry.steps.iter().take(2).cloned())))
                    .or_default()
                    .push(entry);
            }
            let tracks = Vec::from_iter(groups.into_values().flat_map(|group| binder.tracks(self, None, group)));
            self.keys.scene = tracks.iter().map(|track| step(Action::Write, NodeId::GONE, track)).collect();
            let of_camera = entries(table, &origin, usize::MAX, camera_steps);
            if !of_camera.is_empty() {
                let tracks = binder.of_node(self, camera, of_camera);
                self.start_tracks(camera, &tracks);
            }
        }
        self.keys.camera = Some(self.camera());
        self.check_keys_of_unused_prefabs(&mut binder);
        effort::take();
        binder.problems.into_iter().collect()
    }

    /// Scripts may add any prefab, so its tracks are checked on a copy that is then dropped.
    fn check_keys_of_unused_prefabs(&self, binder: &mut Binder) {
        let names =
            self.catalog.prefab_names().filter(|name| self.catalog.has_keys() && !binder.prefabs.contains(*name));
        for name in Vec::from_iter(names) {
            if let Some(blueprint) = self.catalog.prefab(name, None).ok().filter(|it| it.has_keys_inside()) {
                let mut trial = self.clone();
                let slots = trial.make_for_trial(blueprint);
                (binder.scratch, binder.is_out_of_place) = (None, true);
                binder.known.clear();
                trial.bind_keys(&slots, binder);
            }
        }
    }

    /// Starts the tracks of the nodes in these slots. A track with a mistake is left out.
    pub(crate) fn bind_keys(&mut self, slots: &[u32], binder: &mut Binder) {
        for &slot in slots {
            let node = self.tree.id(slot);
            let identity = (Arc::as_ptr(self.blueprint(node)), Arc::as_ptr(self.material(node)));
            let tracks = binder.known.get(&identity).cloned().unwrap_or_else(|| {
                let tracks = binder.of_node(self, node, Vec::new()).into();
                binder.known.entry(identity).or_insert(tracks).clone()
            });
            self.start_tracks(node, &tracks);
        }
    }

    fn start_tracks(&mut self, node: NodeId, tracks: &[Arc<Track>]) {
        let (blueprint, copy) = (self.blueprint(node), self.identities[node.index()].copy.unwrap_or(0));
        let (layout, index) = (blueprint.layout_of_copy(copy), self.copy_number(node, None).map_or(0, |it| it.0));
        let own = |track: &Arc<Track>| {
            let axis = track.address.axis().unwrap_or(0) as u8;
            let (action, layout) = match track.address.holder {
                Holder::Transform(transform) => (Action::Move(transform, axis), transform.of(&layout)),
                Holder::LookAt => (Action::LookAt(axis), DVec3::ZERO),
                _ => (Action::Write, DVec3::ZERO),
            };
            let stagger = if track.is_written() { track.written().stagger.0 } else { 0.0 };
            Step { layout, lag: f64::from(index) * stagger, ..step(action, node, track) }
        };
        let [moves, aims] = [0, 1].map(|last| tracks.partition_point(|track| rank(&track.address.holder) <= last));
        let mut steps = Vec::from_iter(tracks[..aims].iter().map(own));
        if moves > 0 && blueprint.stands_on_land() {
            let is_keyed = |axis| tracks[..moves].iter().any(|it| it.address.axis().is_none_or(|own| own == axis));
            let action = Action::Stand { keyed: [0, 1, 2].map(is_keyed) };
            steps.push(Step { layout: blueprint.pose.position + layout.position, ..step(action, node, &tracks[0]) });
        }
        if aims > moves || (moves > 0 && blueprint.look_at.is_some()) {
            steps.push(Step { layout: blueprint.look_at.unwrap_or_default(), ..step(Action::Aim, node, &tracks[0]) });
        }
        steps.extend(tracks[aims..].iter().map(own));
        self.keys.replace(node, steps);
    }
}

fn step(action: Action, node: NodeId, track: &Arc<Track>) -> Step {
    let curve = track.keyframes.curve().clone();
    Step { action, node, lag: 0.0, layout: DVec3::ZERO, curve, track: track.clone() }
}
