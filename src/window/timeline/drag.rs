//! Moving the chosen keys and markers together, in time and in value.

use super::chosen::Chosen;
use super::snap::Landing;
use crate::diagnostic::Diagnostic;
use crate::format::{Amount, At};
use crate::player::{SceneInfo, Snapshot};
use crate::window::changes::editing::Editing;
use crate::window::changes::key_list::{KeyList, Markers, Revision};
use crate::window::changes::keys::{Track, clean_time};
use crate::window::changes::markers;
use crate::window::changes::mentions::{Mentions, When};
use crate::window::input::rounding::round_to;

/// A change in value, of one channel of one track.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Lift<'a> {
    pub track: &'a str,
    pub channel: usize,
    pub by: f64,
    /// What the new numbers are rounded to.
    pub step: f64,
}

/// Every move is worked out from where things were at the start, so a drag that comes back changes nothing.
pub struct Drag {
    /// The time of what was grabbed.
    pub anchor: f64,
    /// What stays put, to snap to.
    pub still_markers: Vec<(String, f64)>,
    pub still_keys: Vec<f64>,
    tracks: Vec<DraggedTrack>,
    /// The other lists that have keys tied to the markers that move.
    followers: Vec<KeyList>,
    clip_spans: Vec<[At; 2]>,
    moved_markers: Vec<(String, f64)>,
    /// As they are written now.
    markers: Markers,
    /// The earliest time that moves.
    earliest: f64,
    has_left: bool,
}

struct DraggedTrack {
    start: Track,
    list: KeyList,
    is_chosen: Vec<bool>,
    /// For each key of the list as it is now: its index in `start`, and its value if that has changed.
    now: Vec<(usize, Option<String>)>,
}

impl Drag {
    pub fn new(
        editing: &mut Editing,
        scene: &SceneInfo,
        tracks: &[Track],
        chosen: &Chosen,
        anchor: f64,
    ) -> Result<Self, Diagnostic> {
        let markers = markers::read(editing, scene);
        let all = markers.iter().map(|(name, time)| (name.clone(), time.0));
        let (moved_markers, still_markers): (Vec<_>, _) = all.partition(|(name, _)| chosen.markers.contains(name));
        let mut earliest = moved_markers.iter().map(|(_, time)| *time).fold(anchor, f64::min);
        let (mut dragged, mut still_keys) = (Vec::new(), Vec::new());
        for track in tracks {
            let keys = track.written.keys.iter().zip(track.times().iter().copied());
            if chosen.has_key_in(&track.name) {
                let is_chosen = Vec::from_iter(track.times().iter().map(|&time| chosen.has_key(&track.name, time)));
                earliest = keys.zip(&is_chosen).find(|(_, is)| **is).map_or(earliest, |((_, at), _)| earliest.min(at));
                let (list, now) = (track.list(editing, scene)?, (0..is_chosen.len()).map(|it| (it, None)).collect());
                dragged.push(DraggedTrack { start: track.clone(), list, is_chosen, now });
            } else {
                let is_still = |at: &At| at.marker().is_none_or(|name| !chosen.markers.contains(name));
                still_keys.extend(keys.filter(|(key, _)| is_still(&key.at)).map(|(_, time)| time));
            }
        }
        let mentions = if moved_markers.is_empty() { Mentions::default() } else { Mentions::find(editing, scene) };
        let lists =
            mentions.lists.iter().map(|(origin, moments)| KeyList::new(origin.clone(), moments.clone(), &mentions));
        let is_dragged = |list: &KeyList| dragged.iter().any(|track| track.list.origin == list.origin);
        let followers = lists.filter(|list| list.follows(|name| chosen.markers.contains(name)) && !is_dragged(list));
        Ok(Self {
            anchor,
            still_markers,
            still_keys,
            followers: followers.collect(),
            tracks: dragged,
            clip_spans: mentions.spans,
            moved_markers,
            markers,
            earliest,
            has_left: false,
        })
    }

    /// Moves what was grabbed to `landing`, or with `None` back to its first time, and the rest by as much. Keys that
    /// come to a marker are tied to it if they `may_tie`. Returns the new selection. A problem changes nothing.
    pub fn move_to(
        &mut self,
        editing: &mut Editing,
        snapshot: &Snapshot,
        (landing, may_tie): (Option<Landing>, bool),
        lift: Option<Lift>,
    ) -> Result<Chosen, Diagnostic> {
        let wanted = landing.map_or(0.0, |landing| landing.time - self.anchor);
        let shift = wanted.max(-self.earliest);
        self.has_left |= shift != 0.0 || !may_tie;
        let landing = landing.filter(|_| self.has_left);
        let shifted = |time: f64| match landing {
            Some(landing) if time == self.anchor && shift == wanted => landing.time,
            _ if shift == 0.0 => time,
            _ => clean_time(time + shift),
        };
        let mut after = self.markers.clone();
        after.extend(self.moved_markers.iter().map(|(name, time)| (name.clone(), Amount(shifted(*time)))));
        let is_moved = |name: &str| self.moved_markers.iter().any(|(moved, _)| moved == name);
        let moment = |at: &At, time: f64| match landing {
            None => at.clone(),
            Some(_) if at.marker().is_some_and(is_moved) => at.clone(),
            Some(Landing { time: there, marker: Some(name), .. }) if shifted(time) == there => At::Marker(name.into()),
            Some(_) if may_tie => markers::tie(shifted(time), &after),
            Some(_) => At::Seconds(Amount(shifted(time))),
        };

        let mut chosen = Chosen::default();
        chosen.markers.extend(self.moved_markers.iter().map(|(name, _)| name.clone()));
        let mut plans = Vec::new();
        for track in &self.tracks {
            let (mut keys, mut values) = (track.list.kept(), Vec::new());
            for (index, key) in keys.iter_mut().enumerate().filter(|(index, _)| track.is_chosen[track.now[*index].0]) {
                let (first, value_now) = &track.now[index];
                let written = &track.start.written.keys[*first];
                let at = moment(&written.at, track.start.times()[*first]);
                let time = at.seconds(&after)?;
                chosen.add_keys(&track.start.name, [time]);
                key.at = Some(at).filter(|at| match &track.list.moments[index] {
                    When::At(now) => now != at,
                    When::Argument(_) => written.at != *at,
                });
                let value = lift.filter(|lift| *lift.track == *track.start.name && lift.by != 0.0).map(|lift| {
                    let number = *track.start.numbers(&track.start.value(*first)).get(lift.channel)?;
                    track.start.with_number(*first, lift.channel, round_to(number + lift.by, lift.step))
                });
                let value = value.unwrap_or_else(|| Some(written.value.0.clone()));
                key.value = value.filter(|value| value != value_now.as_ref().unwrap_or(&written.value.0));
                values.extend(key.value.clone().map(|value| (time, value)));
            }
            track.start.check(snapshot, values.into_iter())?;
            plans.push(keys);
        }
        plans.extend(self.followers.iter().map(KeyList::kept));
        for (list, keys) in self.tracks.iter().map(|track| &track.list).chain(&self.followers).zip(&mut plans) {
            list.sort(keys, &self.markers, &after)?;
            list.check(editing, keys)?;
        }
        self.check_clips(&after)?;
        self.write(editing, &snapshot.scene, plans, after).map(|()| chosen)
    }

    fn check_clips(&self, after: &Markers) -> Result<(), Diagnostic> {
        let is_sound = |[at, until]: &[At; 2], markers| at.seconds(markers).ok() < until.seconds(markers).ok();
        if self.clip_spans.iter().any(|span| is_sound(span, &self.markers) && !is_sound(span, after)) {
            return Err(Diagnostic::error("a clip would stop before it starts").hint("change its `at` or its `until`"));
        }
        Ok(())
    }

    fn write(
        &mut self,
        editing: &mut Editing,
        scene: &SceneInfo,
        plans: Vec<Vec<Revision>>,
        after: Markers,
    ) -> Result<(), Diagnostic> {
        for (name, time) in after.iter().filter(|(name, time)| self.markers.get(*name) != Some(time)) {
            markers::set_time(editing, scene, name, time.0)?;
        }
        self.markers = after;
        let mut plans = plans.into_iter();
        for (track, keys) in self.tracks.iter_mut().zip(&mut plans) {
            track.list.write(editing, &keys)?;
            let now = keys.into_iter().filter_map(|key| {
                let (first, value) = track.now[key.index?].clone();
                Some((first, key.value.or(value)))
            });
            track.now = now.collect();
        }
        self.followers.iter_mut().zip(plans).try_for_each(|(list, keys)| list.write(editing, &keys))
    }
}
