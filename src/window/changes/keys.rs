//! Setting, changing and deleting keys and tracks. An `owner` is a node, or `None` for the scene.
//!
//! All of it reads the edited text, so a change builds on the last one even before the player has loaded that.

use std::sync::Arc;

use super::editing::Editing;
use super::key_list::{KeyList, Markers, Revision, SAME_TIME, refuse_argument};
use super::many::{self, made};
use super::volume::Volume;
use super::{markers, place};
use crate::animation::{Expected, Keyframes};
use crate::diagnostic::Diagnostic;
use crate::format::schema::Kind;
use crate::format::syntax::{Lexer, TokenKind};
use crate::format::{Amount, At, Key, Origin, Raw, WrittenTrack, from_ron};
use crate::player::{SceneInfo, Snapshot};
use crate::window::input::rounding::round_to;
use crate::world::{KeyValue, NodeId, PlayedTrack, TICKS_PER_SECOND};

/// A key that is this near the playhead is at the playhead.
const HALF_TICK: f64 = 0.5 / TICKS_PER_SECOND;

/// A track as it is written now.
#[derive(Clone)]
pub struct Track {
    pub owner: Option<NodeId>,
    pub name: Arc<str>,
    pub origin: Origin,
    /// It has at least one key.
    pub written: Arc<WrittenTrack>,
    pub keyframes: Arc<Keyframes>,
    pub expected: Expected,
    /// How many seconds the owner runs behind the keys.
    pub lag: f64,
    /// Whether it is a scale whose keys are each one number.
    pub is_uniform_scale: bool,
    /// The text and the markers that it was read from.
    read_from: Arc<(String, Markers)>,
}

/// The tracks of an owner. Those of `earlier` that have not changed are not read again.
pub fn tracks(
    editing: &mut Editing,
    snapshot: &Snapshot,
    owner: Option<NodeId>,
    markers: &Markers,
    earlier: &[Track],
) -> Vec<Track> {
    let played = snapshot.world.tracks(owner);
    let of_world = played.iter().map(|PlayedTrack { track, lag }| Loaded {
        name: track.name().to_owned(),
        origin: track.origin.clone(),
        written: track.written(),
        expected: track.address.expected.clone(),
        lag: *lag,
    });
    let volumes = Volume::all(&snapshot.scene).filter(|_| owner.is_none()).filter_map(|volume| {
        let (written, expected) = (volume.written()?, Volume::kind().into());
        Some(Loaded { name: volume.name(), origin: volume.origin(), written, expected, lag: 0.0 })
    });
    of_world.chain(volumes).filter_map(|loaded| Track::read(editing, owner, loaded, markers, earlier)).collect()
}

/// A track as the player has it.
struct Loaded<'a> {
    name: String,
    origin: Origin,
    written: &'a WrittenTrack,
    expected: Expected,
    lag: f64,
}

impl Track {
    fn read(
        editing: &mut Editing,
        owner: Option<NodeId>,
        Loaded { name, origin, written, expected, lag }: Loaded,
        markers: &Markers,
        earlier: &[Self],
    ) -> Option<Self> {
        let origin = editing.follow(&origin)?;
        let text = editing.edits().value(&origin).or_else(|| editing.argument_at(&origin))?;
        let has_arguments = text.contains("Arg") || !text.ends_with([']', ')']);
        let read_from = Arc::new((text, markers.clone()));
        let is_same = |it: &&Self| *it.name == *name && it.expected.kind == expected.kind;
        if let Some(known) = earlier.iter().filter(is_same).find(|it| it.read_from == read_from && !has_arguments) {
            return Some(Self { owner, origin, lag, ..known.clone() });
        }
        let play =
            |written: WrittenTrack| Some((Keyframes::read(&written, &origin, &expected, markers).ok()?, written));
        // Only the player fills in a prefab's arguments.
        let (keyframes, written) = from_ron(&read_from.0).ok().and_then(play).or_else(|| play(written.clone()))?;
        Some(Self {
            owner,
            name: name.into(),
            origin,
            keyframes: Arc::new(keyframes?),
            is_uniform_scale: expected.kind == Kind::Scale && written.keys.iter().all(|it| !it.value.0.ends_with(')')),
            written: Arc::new(written),
            expected,
            lag,
            read_from,
        })
    }

    pub fn times(&self) -> &[f64] {
        self.keyframes.curve().times()
    }

    /// The index of the key at a time.
    pub fn key_at(&self, time: f64) -> Option<usize> {
        let index = self.times().partition_point(|&key| key < time - SAME_TIME);
        self.times().get(index).filter(|&&key| key <= time + SAME_TIME).map(|_| index)
    }

    /// The time of the key that the playhead is on.
    pub fn key_under(&self, playhead: f64) -> Option<f64> {
        near(self.times(), among_keys(self.times(), self.written.looped, playhead - self.lag))
    }

    /// What a key at a time would say in order to lie on the curve.
    pub fn ron_at(&self, time: f64) -> String {
        let time = if self.written.looped { time.min(self.times()[self.times().len() - 1] - SAME_TIME) } else { time };
        KeyValue { json: self.keyframes.value_at(time), kind: self.expected.kind.clone() }.to_ron()
    }

    pub fn list(&self, editing: &mut Editing, scene: &SceneInfo) -> Result<KeyList, Diagnostic> {
        let list = KeyList::read(editing, scene, &self.origin)?;
        let is_current = list.moments.len() == self.times().len();
        is_current.then_some(list).ok_or_else(|| Diagnostic::error("this track is still loading").hint("try again"))
    }

    /// Fails if a key cannot have a value at its time, as a camera's `near` cannot lie beyond its `far`.
    pub fn check(&self, snapshot: &Snapshot, values: impl Iterator<Item = (f64, String)>) -> Result<(), Diagnostic> {
        check(snapshot, self.owner, &self.name, values)
    }

    /// Gives each of these keys the value or the ease of `change`.
    pub fn revise(
        &self,
        editing: &mut Editing,
        snapshot: &Snapshot,
        indexes: &[usize],
        change: &Revision,
    ) -> Result<(), Diagnostic> {
        self.check(snapshot, indexes.iter().filter_map(|&it| Some((self.times()[it], change.value.clone()?))))?;
        change.ease.iter().flatten().try_for_each(|ease| crate::animation::Easing::named(ease).map(drop))?;
        let mut list = self.list(editing, &snapshot.scene)?;
        let mut keys = list.kept();
        for &index in indexes {
            let ease = change.ease.clone().filter(|ease| *ease != self.written.keys[index].ease);
            keys[index] = Revision { index: Some(index), at: None, value: change.value.clone(), ease };
        }
        list.write(editing, &keys)
    }

    /// `indexes` are in order. A track goes with its last key.
    pub fn delete_keys(&self, editing: &mut Editing, scene: &SceneInfo, indexes: &[usize]) -> Result<(), Diagnostic> {
        if indexes.len() == self.times().len() {
            return self.delete(editing);
        }
        let mut list = self.list(editing, scene)?;
        let mut keys = list.kept();
        keys.retain(|key| key.index.is_some_and(|index| indexes.binary_search(&index).is_err()));
        list.write(editing, &keys)
    }

    pub fn delete(&self, editing: &mut Editing) -> Result<(), Diagnostic> {
        refuse_argument(editing, &self.origin)?;
        made(editing, |editing| editing.remove(&self.origin))
    }

    /// Sets `looped` or `stagger`, or with `None` leaves it out. A track with no settings is written as its list alone.
    pub fn set(&self, editing: &mut Editing, field: &str, ron: Option<String>) -> Result<(), Diagnostic> {
        refuse_argument(editing, &self.origin)?;
        let (origin, text) = (&self.origin, editing.edits().value(&self.origin).unwrap_or_default());
        match ron {
            Some(ron) if text.ends_with(']') => {
                many::replace(editing, &[(origin.clone(), format!("(keys: {text}, {field}: {ron})"))])
            }
            Some(ron) => made(editing, |editing| editing.set_ron(&origin.join(field), &ron)),
            None if text.ends_with(']') => Ok(()),
            None => {
                made(editing, |editing| editing.remove(&origin.join(field)))?;
                let bare = editing.edits().read(origin, |document, steps| {
                    let (whole, [only]) = (document.written(steps)?, document.items(steps)) else { return None };
                    let list = &document.text()[only.value.span.clone()];
                    let comments = |ron| Lexer::new(ron).filter(|token| token.kind == TokenKind::Comment).count();
                    (comments(whole) == comments(list) && list.ends_with(']')).then(|| list.to_owned())
                });
                many::replace(editing, &Vec::from_iter(bare.map(|list| (origin.clone(), list))))
            }
        }
    }
}

/// The index of the key that the playhead is on, in a track as the player has it.
pub fn index_under(PlayedTrack { track, lag }: &PlayedTrack, playhead: f64) -> Option<usize> {
    let time = near(track.times(), among_keys(track.times(), track.written().looped, playhead - lag))?;
    Some(track.times().partition_point(|&key| key < time))
}

/// A sum of times, without the error of floats.
pub fn clean_time(time: f64) -> f64 {
    (time * 1e6).round() / 1e6 + 0.0
}

/// The time to write for the playhead's: a marker's if it is on one, and otherwise what the clock shows.
pub fn written_time(playhead: f64, markers: impl Iterator<Item = f64>) -> f64 {
    let is_round = (playhead - round_to(playhead, 1e-3)).abs() < SAME_TIME;
    let marker = near(&Vec::from_iter(markers), playhead);
    marker.unwrap_or_else(|| round_to(playhead.max(0.0), if is_round { 1e-3 } else { 1e-2 }))
}

fn near(times: &[f64], time: f64) -> Option<f64> {
    let near = times.iter().copied().filter(|other| (other - time).abs() < HALF_TICK);
    near.min_by(|a, b| (a - time).abs().total_cmp(&(b - time).abs()))
}

/// The time among a track's keys that it plays at `time`.
fn among_keys(times: &[f64], is_looped: bool, time: f64) -> f64 {
    match *times {
        [first, .., last] if is_looped && (time > last + HALF_TICK || (time < 0.0 && first == 0.0)) => {
            first + (time - first).rem_euclid(last - first)
        }
        _ => time.max(0.0),
    }
}

/// Makes the track of exactly this name give `value` at the playhead. It changes the key that is there, or adds one,
/// with the track if that is new. Returns the key's time, which for a loop or a lagging copy is not the playhead's.
pub fn set_key(
    editing: &mut Editing,
    snapshot: &Snapshot,
    owner: Option<NodeId>,
    name: &str,
    playhead: f64,
    value: &KeyValue,
) -> Result<f64, Diagnostic> {
    let (markers, played) = (markers::read(editing, &snapshot.scene), snapshot.world.own_track(owner, name));
    let origin = origin_of(snapshot, owner, name)?;
    let times = KeyList::read(editing, &snapshot.scene, &origin)?.times(&markers, played.as_ref());
    let is_looped = played.as_ref().is_some_and(|played| played.track.written().looped);
    let time = among_keys(&times, is_looped, playhead - played.map_or(0.0, |played| played.lag));
    let time = near(&times, time).unwrap_or_else(|| written_time(time, markers.values().map(|time| time.0)));
    let key = Key { at: markers::tie(time, &markers), value: Raw(value.to_ron()), ease: None };
    put(editing, snapshot, owner, name, &[key], false).map(|()| time)
}

/// As `set_key`, with the value that shows now.
pub fn key_now(
    editing: &mut Editing,
    snapshot: &Snapshot,
    owner: Option<NodeId>,
    name: &str,
    playhead: f64,
) -> Result<f64, Diagnostic> {
    let value = match Volume::named(&snapshot.scene, owner, name) {
        Some(volume) => volume.value_at(playhead),
        None => snapshot.world.value_to_key(owner, name)?,
    };
    set_key(editing, snapshot, owner, name, playhead, &value)
}

/// Puts keys, which are in order, into the track of exactly this name. Where it has a key at that time already, that
/// one gets the new value, and `with_eases` the new ease.
pub fn put(
    editing: &mut Editing,
    snapshot: &Snapshot,
    owner: Option<NodeId>,
    name: &str,
    new: &[Key],
    with_eases: bool,
) -> Result<(), Diagnostic> {
    let (world, markers) = (&snapshot.world, markers::read(editing, &snapshot.scene));
    let new_times = new.iter().map(|key| key.at.seconds(&markers)).collect::<Result<Vec<_>, _>>()?;
    check(snapshot, owner, name, new_times.iter().copied().zip(new.iter().map(|key| key.value.0.clone())))?;
    let mut list = KeyList::read(editing, &snapshot.scene, &origin_of(snapshot, owner, name)?)?;
    let (times, mut keys) = (list.times(&markers, world.own_track(owner, name).as_ref()), list.kept());
    for (key, time) in new.iter().zip(new_times) {
        let (value, ease) = (Some(key.value.0.clone()), with_eases.then(|| key.ease.clone()));
        let index = times.partition_point(|&old| old < time - SAME_TIME);
        match times.get(index).filter(|&&old| old <= time + SAME_TIME) {
            Some(_) => keys[index] = Revision { index: Some(index), at: None, value, ease },
            None => keys.push(Revision { index: None, at: Some(key.at.clone()), value, ease }),
        }
    }
    list.sort(&mut keys, &markers, &markers)?;
    list.write(editing, &keys)
}

/// Where the track of exactly this name is written, or is to be.
fn origin_of(snapshot: &Snapshot, owner: Option<NodeId>, name: &str) -> Result<Origin, Diagnostic> {
    if let Some(volume) = Volume::named(&snapshot.scene, owner, name) {
        return Ok(volume.origin());
    }
    let world = &snapshot.world;
    let written = world.own_track(owner, name).map(|played| played.track.origin.clone());
    let in_override = || Some(place::of_node(world, owner?)?.join("keys").join(name));
    let origin = written.or_else(|| world.new_track_origin(owner, name)).or_else(in_override);
    origin
        .ok_or_else(|| Diagnostic::error("a script made this node, so no file holds it").hint("make it from a prefab"))
}

fn check(
    snapshot: &Snapshot,
    owner: Option<NodeId>,
    name: &str,
    values: impl Iterator<Item = (f64, String)>,
) -> Result<(), Diagnostic> {
    let keys = values.map(|(time, ron)| Key { at: At::Seconds(Amount(time)), value: Raw(ron), ease: None });
    let keys = Vec::from_iter(keys);
    if keys.is_empty() || Volume::named(&snapshot.scene, owner, name).is_some() {
        return keys.iter().try_for_each(|key| key.value.read_as(&Volume::kind()).map(drop));
    }
    snapshot.world.check_keys(owner, name, keys)
}
