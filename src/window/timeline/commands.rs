//! What can be done to the chosen keys and markers, apart from dragging them.

use super::chosen::Chosen;
use super::drag::Drag;
use super::snap::Landing;
use super::state::{Copied, Timeline};
use crate::diagnostic::Diagnostic;
use crate::format::{Amount, At, Key, Raw};
use crate::player::Snapshot;
use crate::window::changes::editing::Editing;
use crate::window::changes::key_list::Revision;
use crate::window::changes::keys::{self, Track, clean_time};
use crate::window::changes::markers;

#[derive(Clone, Debug, PartialEq)]
pub enum Edit {
    /// Keys a track, which need not exist yet, with the value that it has at the playhead.
    KeyNow(String),
    /// Adds a key with the value that a track has at that time.
    AddKey(String, f64),
    DeleteKey(String, f64),
    AddMarker(f64),
    Delete,
    Copy,
    Paste,
    /// Moves what is chosen so that the earliest is at the seconds or the marker that was typed.
    SetTime(String),
    /// As RON.
    SetValue(String),
    SetEase(Option<String>),
    RenameMarker(String),
    SetLooped(String, bool),
    SetStagger(String, f64),
    DeleteTrack(String),
}

impl Timeline {
    pub fn edit(
        &mut self,
        editing: &mut Editing,
        snapshot: &Snapshot,
        playhead: f64,
        edit: Edit,
    ) -> Result<(), Diagnostic> {
        self.follow(editing, snapshot, self.owner);
        let scene = &*snapshot.scene;
        match edit {
            Edit::KeyNow(name) => {
                let time = keys::key_now(editing, snapshot, self.owner, &name, playhead)?;
                self.chosen = Chosen::key(&name.into(), time);
            }
            Edit::AddKey(name, time) => {
                let track = self.track(&name)?;
                let value = Raw(track.ron_at(time));
                let key = Key { at: markers::tie(time, &markers::read(editing, scene)), value, ease: None };
                keys::put(editing, snapshot, self.owner, &name, &[key], false)?;
                self.chosen = Chosen::key(&track.name, time);
            }
            Edit::DeleteKey(name, time) => {
                let track = self.track(&name)?;
                track.delete_keys(editing, scene, &Vec::from_iter(track.key_at(time)))?;
            }
            Edit::AddMarker(time) => self.chosen = Chosen::marker(&markers::add(editing, scene, "marker", time)?),
            Edit::Delete => {
                self.chosen_keys().try_for_each(|(track, indexes)| track.delete_keys(editing, scene, &indexes))?;
                std::mem::take(&mut self.chosen)
                    .markers
                    .iter()
                    .try_for_each(|it| markers::delete(editing, snapshot, it))?;
            }
            Edit::Copy => self.copy(),
            Edit::Paste => self.paste(editing, snapshot, self.tidy(playhead))?,
            Edit::SetTime(typed) => self.set_time(editing, snapshot, typed.trim())?,
            Edit::SetValue(ron) => {
                self.revise(editing, snapshot, Revision { value: Some(ron), ..Revision::default() })?;
            }
            Edit::SetEase(ease) => {
                self.revise(editing, snapshot, Revision { ease: Some(ease), ..Revision::default() })?
            }
            Edit::RenameMarker(new) => {
                let Some(old) = self.chosen.markers.first() else { return Ok(()) };
                markers::rename(editing, snapshot, old, new.trim())?;
                self.chosen = Chosen::marker(new.trim());
            }
            Edit::SetLooped(name, is_on) => self.track(&name)?.set(editing, "looped", is_on.then(|| "true".into()))?,
            Edit::SetStagger(name, seconds) => {
                self.track(&name)?.set(
                    editing,
                    "stagger",
                    (seconds != 0.0).then(|| clean_time(seconds).to_string()),
                )?;
            }
            Edit::DeleteTrack(name) => self.track(&name)?.delete(editing)?,
        }
        self.follow(editing, snapshot, self.owner);
        Ok(())
    }

    fn track(&self, name: &str) -> Result<&Track, Diagnostic> {
        let found = self.tracks.iter().find(|track| *track.name == *name);
        found.ok_or_else(|| Diagnostic::error(format!("there is no track `{name}`")))
    }

    fn revise(&self, editing: &mut Editing, snapshot: &Snapshot, change: Revision) -> Result<(), Diagnostic> {
        self.chosen_keys().try_for_each(|(track, indexes)| track.revise(editing, snapshot, &indexes, &change))
    }

    /// The time of the earliest chosen key or marker.
    pub fn first_chosen(&self) -> Option<f64> {
        let keys = self.chosen_keys().filter_map(|(track, indexes)| Some(track.times()[*indexes.first()?]));
        let markers = self.markers.iter().filter(|(name, _)| self.chosen.markers.contains(name));
        keys.chain(markers.map(|(_, time)| *time)).reduce(f64::min)
    }

    fn set_time(&mut self, editing: &mut Editing, snapshot: &Snapshot, typed: &str) -> Result<(), Diagnostic> {
        let (Some(first), markers) = (self.first_chosen(), markers::read(editing, &snapshot.scene)) else {
            return Ok(());
        };
        let at = match typed.trim_end_matches(['s', ' ']).replace(',', ".").parse::<f64>() {
            Ok(seconds) if !markers.contains_key(typed) => {
                let seconds = crate::format::from_ron::<Amount>(&(seconds + 0.0).to_string());
                At::Seconds(seconds.map_err(|error| Diagnostic::error(error.code.to_string()))?)
            }
            _ => At::Marker(typed.to_owned()),
        };
        let landing = Landing { time: at.seconds(&markers)?, marker: at.marker(), is_on_target: false };
        let mut drag = Drag::new(editing, &snapshot.scene, &self.tracks, &self.chosen, first)?;
        self.chosen = drag.move_to(editing, snapshot, (Some(landing), false), None)?;
        Ok(())
    }

    pub fn can_paste(&self) -> bool {
        !self.copied.tracks.is_empty() || !self.copied.markers.is_empty()
    }

    fn copy(&mut self) {
        let Some(first) = self.first_chosen() else { return };
        let tracks = self.chosen_keys().map(|(track, indexes)| {
            let keys = indexes.into_iter().map(|it| (track.times()[it] - first, track.written.keys[it].clone()));
            (track.name.clone(), keys.collect())
        });
        let markers = self.markers.iter().filter(|(name, _)| self.chosen.markers.contains(name));
        self.copied = Copied {
            tracks: tracks.collect(),
            markers: markers.map(|(name, at)| (name.clone(), at - first)).collect(),
        };
    }

    /// A track that the owner cannot have is left out, and is the problem that this returns.
    fn paste(&mut self, editing: &mut Editing, snapshot: &Snapshot, start: f64) -> Result<(), Diagnostic> {
        let time = |offset: f64| if offset == 0.0 { start } else { clean_time(start + offset) };
        self.chosen = Chosen::default();
        for (name, offset) in &self.copied.markers {
            self.chosen.markers.insert(markers::add(editing, &snapshot.scene, name, time(*offset))?);
        }
        let (markers, mut outcome) = (markers::read(editing, &snapshot.scene), Ok(()));
        for (name, copied) in &self.copied.tracks {
            let keys =
                copied.iter().map(|(offset, key)| Key { at: markers::tie(time(*offset), &markers), ..key.clone() });
            match keys::put(editing, snapshot, self.owner, name, &Vec::from_iter(keys), true) {
                Ok(()) => self.chosen.add_keys(name, copied.iter().map(|(offset, _)| time(*offset))),
                problem => outcome = outcome.and(problem),
            }
        }
        outcome
    }
}
