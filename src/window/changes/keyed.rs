//! Which of the values in the window are keyed, and what changing or keying one does to its tracks.
//!
//! A value is known by its path from its node or from the scene, in which an axis or a colour's channel is its index.
//! A track may hold the value, as `material` holds `material.color`, or be a part of it, as `rotation.y` is.

use glam::DVec3;
use serde_json::{Value as Json, json};

use super::key_list::SAME_TIME;
use super::{keys, place};
use crate::format::{Color, Origin, track_name};
use crate::world::{Holder, NodeId, PlayedTrack, World};

const AXES: [&str; 3] = ["x", "y", "z"];
/// The values whose keys make up a node's poses.
const POSE: [&str; 4] = ["position", "rotation", "scale", "look_at"];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum KeyState {
    Unkeyed,
    /// It has keys, but none at the playhead.
    Keyed,
    Here,
}

/// A change to the key that one track has, or is to have, at a time on the timeline.
#[derive(Clone, Debug)]
pub struct KeyEdit {
    pub owner: Option<NodeId>,
    pub name: String,
    pub time: f64,
    /// `None` removes the key.
    pub value: Option<Json>,
}

#[derive(Clone)]
struct Placed {
    path: Vec<String>,
    owner: Option<NodeId>,
    played: PlayedTrack,
}

/// The tracks that reach a node's values, or the scene's, at one moment.
#[derive(Clone)]
pub struct Keyed {
    owner: Option<NodeId>,
    playhead: f64,
    /// Later ones win.
    tracks: Vec<Placed>,
}

impl Keyed {
    pub fn of(world: &World, owner: Option<NodeId>, playhead: f64) -> Self {
        let mut keyed = Self { owner, playhead, tracks: Vec::new() };
        let Some(node) = owner else {
            keyed.add(world, None, |holder| match holder {
                Holder::Settings => Some(Vec::new()),
                Holder::Param(name) => Some(vec!["params", name]),
                _ => None,
            });
            return keyed;
        };
        // A material may be keyed where it is named, or in the ancestor that it comes from.
        if let Some(named) = world.material_name(node).and_then(|name| world.catalog().material_index(name).ok()) {
            keyed.add(world, None, |holder| (*holder == Holder::Material(named)).then(|| vec!["material"]));
        }
        let painter = world.painters(node).find(|&above| world.content(above).paint.is_some());
        if let Some(painter) = painter.filter(|&painter| painter != node) {
            let material = Holder::Part(crate::world::Part::Material);
            keyed.add(world, Some(painter), |holder| (*holder == material).then(|| vec!["material"]));
        }
        keyed.add(world, owner, |holder| match holder {
            Holder::Transform(transform) => Some(vec![place::field_name(*transform)]),
            Holder::LookAt => Some(vec!["look_at"]),
            Holder::Visible => Some(vec!["visible"]),
            Holder::Part(part) => Some(vec![part.name()]),
            _ => None,
        });
        // A node's `color` stands in for that of whatever shows it.
        let colored: &[&str] = if world.content(node).drawing.is_some() { &["material", "shape"] } else { &["light"] };
        for &part in colored {
            keyed.add(world, owner, |holder| (*holder == Holder::Color).then(|| vec![part, "color"]));
        }
        keyed
    }

    fn add(&mut self, world: &World, owner: Option<NodeId>, start: impl Fn(&Holder) -> Option<Vec<&str>>) {
        let first = self.tracks.len();
        self.tracks.extend(world.tracks(owner).into_iter().filter_map(|played| {
            let address = &played.track.address;
            let steps = start(&address.holder)?.into_iter().chain(address.path.steps()).map(str::to_owned);
            let path = steps.chain(address.channel.map(|channel| channel.to_string())).collect();
            Some(Placed { path, owner, played })
        }));
        self.tracks[first..].sort_by_key(|track| track.path.len());
    }

    /// The same tracks at another moment.
    pub fn at(&self, playhead: f64) -> Self {
        Self { playhead, ..self.clone() }
    }

    /// The track that gives the whole value.
    fn holder(&self, path: &[&str]) -> Option<&Placed> {
        self.tracks.iter().rfind(|track| track.path.len() <= path.len() && track.overlaps(path))
    }

    /// The tracks that each give one number of the value, with that number's index.
    fn parts(&self, path: &[&str]) -> impl Iterator<Item = (usize, &Placed)> {
        let parts = self.tracks.iter().filter(|track| track.path.len() == path.len() + 1 && track.overlaps(path));
        parts.filter_map(|track| Some((track.path.last()?.parse().ok()?, track)))
    }

    fn reaching(&self, path: &[&str]) -> impl Iterator<Item = &Placed> {
        self.holder(path).into_iter().chain(self.parts(path).map(|(_, track)| track))
    }

    /// Whether keys give all of the value.
    pub fn holds(&self, path: &[&str]) -> bool {
        self.holder(path).is_some()
    }

    /// Whether keys give any of the value, or of one inside it.
    pub fn touches(&self, path: &[impl AsRef<str>]) -> bool {
        self.tracks.iter().any(|track| track.overlaps(path))
    }

    pub fn axes(&self, path: &[&str]) -> [bool; 3] {
        [0, 1, 2].map(|axis| self.holds(path) || self.parts(path).any(|(index, _)| index == axis))
    }

    /// Where the value's keys are written.
    pub fn origin(&self, path: &[&str]) -> Option<&Origin> {
        self.reaching(path).next().map(|track| &track.played.track.origin)
    }

    pub fn state(&self, path: &[&str]) -> KeyState {
        match self.reaching(path).next() {
            None => KeyState::Unkeyed,
            _ if self.reaching(path).any(|track| track.key_under(self.playhead).is_some()) => KeyState::Here,
            _ => KeyState::Keyed,
        }
    }

    /// When on the timeline the value reaches each of its keys, in order.
    pub fn times(&self, path: &[&str]) -> Vec<f64> {
        let mut times = Vec::from_iter(self.reaching(path).flat_map(Placed::times));
        times.sort_by(f64::total_cmp);
        times.dedup_by(|next, last| *next - *last < SAME_TIME);
        times
    }

    /// The value's numbers, which are `unkeyed` where no track gives them. On a key, they are that key's.
    pub fn vector(&self, path: &[&str], unkeyed: DVec3) -> DVec3 {
        self.sampled(path, unkeyed, |track| track.reading_time(self.playhead))
    }

    /// As `vector`, on the way to a time.
    pub fn vector_before(&self, path: &[&str], unkeyed: DVec3, time: f64) -> DVec3 {
        self.sampled(path, unkeyed, |track| time - if track.played.track.written().looped { SAME_TIME } else { 0.0 })
    }

    fn sampled(&self, path: &[&str], mut vector: DVec3, time: impl Fn(&Placed) -> f64) -> DVec3 {
        let whole = self.holder(path).filter(|track| track.path.len() == path.len()).map(|track| (0, track));
        for (first, track) in whole.into_iter().chain(self.parts(path)) {
            (first..3).zip(track.played.numbers_at(time(track))).for_each(|(axis, number)| vector[axis] = number);
        }
        vector
    }

    /// What changing a value does to its keys. Also says whether some of the change is left for the plain field.
    pub fn change(&self, path: &[&str], old: &Json, new: &Json) -> (Vec<KeyEdit>, bool) {
        self.revise(path, old, new, false)
    }

    /// With `keys_all`, a track gets a key even if its share of the value has not changed.
    fn revise(&self, path: &[&str], old: &Json, new: &Json, keys_all: bool) -> (Vec<KeyEdit>, bool) {
        let (mut edits, mut rest, mut is_changed) = (Vec::new(), new.clone(), old != new);
        let numbers = self.parts(path).next().and_then(|_| numbers_of(old).zip(numbers_of(new)));
        if let Some((old, mut new)) = numbers.filter(|(old, new)| old.len() == new.len()) {
            let held = self.value(path).as_ref().and_then(numbers_of).filter(|held| held.len() == new.len());
            let mut changed = Vec::from_iter(old.iter().zip(&new).map(|(old, new)| old != new));
            for (index, track) in self.parts(path).filter(|(index, _)| *index < old.len()) {
                if std::mem::take(&mut changed[index]) || keys_all {
                    edits.extend(track.set(self.playhead, json!(new[index])));
                }
                new[index] = held.as_ref().unwrap_or(&old)[index];
            }
            (rest, is_changed) = (json!(new), changed.contains(&true));
        }
        let Some(holder) = self.holder(path) else { return (edits, is_changed) };
        let mut whole = holder.value(self.playhead);
        if let Some(part) = inside(&mut whole, &path[holder.path.len()..]).filter(|_| is_changed || keys_all) {
            *part = rest;
            edits.extend(holder.set(self.playhead, whole));
        }
        (edits, false)
    }

    /// The value as the track that holds it has it.
    fn value(&self, path: &[&str]) -> Option<Json> {
        let holder = self.holder(path)?;
        inside(&mut holder.value(self.playhead), &path[holder.path.len()..]).map(Json::take)
    }

    /// Removes the value's keys at the playhead, or else adds them. A new track starts with `shown`.
    pub fn toggle(&self, path: &[&str], shown: &Json) -> Vec<KeyEdit> {
        let tracks = self.reaching(path);
        match self.state(path) {
            KeyState::Unkeyed => vec![self.new_key(path, self.playhead, shown)],
            KeyState::Keyed => {
                tracks.map(|track| track.edit(self.playhead, Some(track.value(self.playhead)))).collect()
            }
            KeyState::Here => {
                let here = tracks.filter(|track| track.key_under(self.playhead).is_some());
                here.map(|track| track.edit(self.playhead, None)).collect()
            }
        }
    }

    /// Keys a value at `new`. Whatever of it has no track gets one, if it has changed from `old`.
    pub fn key(&self, path: &[&str], old: &Json, new: &Json) -> Vec<KeyEdit> {
        let (mut edits, is_left) = self.revise(path, old, new, true);
        if is_left && edits.is_empty() {
            return self.start(path, old, new);
        }
        for axis in (0..3).filter(|&axis| is_left && !self.axes(path)[axis] && old[axis] != new[axis]) {
            edits.extend(self.start(&[path, &[AXES[axis]]].concat(), &old[axis], &new[axis]));
        }
        edits
    }

    /// Makes a track. The poses that are keyed before and after keep the `old` value, as they were made with it.
    pub fn start(&self, path: &[&str], old: &Json, new: &Json) -> Vec<KeyEdit> {
        let poses = self.tracks.iter().filter(|track| old != new && POSE.contains(&track.path[0].as_str()));
        let others = poses.flat_map(|track| {
            let here = track.key_under(self.playhead).map(|index| track.played.track.times()[index] + track.played.lag);
            track.times().filter(move |time| Some(*time) != here)
        });
        let (before, after): (Vec<_>, Vec<_>) = others.partition(|time| *time < self.playhead);
        let neighbors = [before.into_iter().reduce(f64::max), after.into_iter().reduce(f64::min)];
        let kept = neighbors.into_iter().flatten().map(|time| self.new_key(path, time, old));
        kept.chain([self.new_key(path, self.playhead, new)]).collect()
    }

    fn new_key(&self, path: &[&str], time: f64, value: &Json) -> KeyEdit {
        let name = match path {
            ["shape", short @ "text"] | ["camera", short @ "fov"] => (*short).to_owned(),
            _ => track_name(path),
        };
        KeyEdit { owner: self.owner, name, time, value: Some(value.clone()) }
    }
}

impl Placed {
    /// Whether either path starts with the other.
    fn overlaps(&self, path: &[impl AsRef<str>]) -> bool {
        self.path.iter().zip(path).all(|(own, theirs)| own == theirs.as_ref())
    }

    fn times(&self) -> impl Iterator<Item = f64> {
        self.played.track.times().iter().map(|time| time + self.played.lag)
    }

    fn key_under(&self, playhead: f64) -> Option<usize> {
        keys::index_under(&self.played, playhead)
    }

    /// The time at which the track has the value that counts as the playhead's. A loop's last key is never played.
    fn reading_time(&self, playhead: f64) -> f64 {
        let (times, is_looped) = (self.played.track.times(), self.played.track.written().looped);
        self.key_under(playhead).map_or(playhead, |index| {
            times[index] + self.played.lag - if is_looped && index + 1 == times.len() { SAME_TIME } else { 0.0 }
        })
    }

    fn value(&self, playhead: f64) -> Json {
        self.played.value_at(self.reading_time(playhead)).json
    }

    fn edit(&self, time: f64, value: Option<Json>) -> KeyEdit {
        KeyEdit { owner: self.owner, name: self.played.track.name().to_owned(), time, value }
    }

    /// A loop that ends where it starts goes on doing so.
    fn set(&self, playhead: f64, value: Json) -> impl Iterator<Item = KeyEdit> {
        let (written, times) = (self.played.track.written(), self.played.track.times());
        let last = times.len() - 1;
        let is_closed = written.looped && last > 1 && written.keys[0].value == written.keys[last].value;
        let twin = self.key_under(playhead).filter(|index| is_closed && [0, last].contains(index));
        let twin = twin.map(|index| self.edit(times[last - index] + self.played.lag, Some(value.clone())));
        twin.into_iter().chain([self.edit(playhead, Some(value))])
    }
}

/// The numbers of a tuple or a colour.
fn numbers_of(value: &Json) -> Option<Vec<f64>> {
    match value {
        Json::Array(items) => items.iter().map(Json::as_f64).collect(),
        Json::String(text) => Color::parse(text).ok().map(|color| color.0.map(f64::from).into()),
        _ => None,
    }
}

/// A path leaves out the names of variants.
fn inside<'a>(value: &'a mut Json, path: &[&str]) -> Option<&'a mut Json> {
    let [step, rest @ ..] = path else { return Some(value) };
    match value {
        Json::Array(items) => inside(items.get_mut(step.parse::<usize>().ok()?)?, rest),
        Json::Object(fields) => match fields.keys().next().is_some_and(|name| name.starts_with(char::is_uppercase)) {
            true => inside(fields.values_mut().next()?, path),
            false => inside(fields.entry(*step).or_insert(Json::Null), rest),
        },
        _ => None,
    }
}
