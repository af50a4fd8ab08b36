//! What the timeline shows and remembers.

use std::sync::{Arc, Weak};

use super::axis::{Axis, Zoom};
use super::chosen::Chosen;
use crate::plan::SceneFile;
use crate::player::Snapshot;
use crate::window::changes::editing::Editing;
use crate::window::changes::key_list::SAME_TIME;
use crate::window::changes::keys::{self, Track};
use crate::window::changes::markers;
use crate::world::NodeId;

#[derive(Default)]
pub struct Timeline {
    pub zoom: Zoom,
    pub chosen: Chosen,
    pub shows_curves: bool,
    /// Whether it was used after the rest of the window, so that Delete is meant for it.
    pub has_focus: bool,
    /// Whether the chosen marker's name is to get the keyboard.
    pub wants_name: bool,
    /// The node whose tracks these are. With none, they are the scene's own.
    pub owner: Option<NodeId>,
    pub tracks: Vec<Track>,
    /// The times of all those tracks' keys, in order and each once.
    pub key_times: Vec<f64>,
    /// In order of time.
    pub markers: Vec<(String, f64)>,
    pub(super) copied: Copied,
    /// What the above were read from: the owner's `World::key`, the revision of the edits, and the scene file as the
    /// player and as its world have it. During a replay those two differ.
    read_from: (Option<u64>, u64, [Weak<SceneFile>; 2]),
}

type TimedKey = (f64, crate::format::Key);

/// Keys and markers, with their times counted from the earliest.
#[derive(Clone, Default)]
pub(super) struct Copied {
    pub tracks: Vec<(Arc<str>, Vec<TimedKey>)>,
    pub markers: Vec<(String, f64)>,
}

impl Timeline {
    /// Reads the tracks and markers again if they may have changed. They come from the edited text, and so show a
    /// change before the player has loaded it.
    pub fn follow(&mut self, editing: &mut Editing, snapshot: &Snapshot, owner: Option<NodeId>) {
        let (key, revision) = (owner.map(|node| snapshot.world.key(node)), editing.edits().revision());
        let files = [&snapshot.scene.file, snapshot.world.catalog().scene()].map(Arc::downgrade);
        let are_same_files = files.iter().zip(&self.read_from.2).all(|(file, last)| file.ptr_eq(last));
        let (last_key, last_revision, _) = std::mem::replace(&mut self.read_from, (key, revision, files));
        self.owner = owner;
        if (key, revision) == (last_key, last_revision) && are_same_files {
            return;
        }
        if key != last_key {
            (self.chosen, self.tracks, self.has_focus) = Default::default();
        }
        let markers = markers::read(editing, &snapshot.scene);
        self.tracks = keys::tracks(editing, snapshot, owner, &markers, &self.tracks);
        self.markers = markers.iter().map(|(name, time)| (name.clone(), time.0)).collect();
        self.markers.sort_by(|a, b| a.1.total_cmp(&b.1));
        self.key_times = self.tracks.iter().flat_map(Track::times).copied().collect();
        self.key_times.sort_by(f64::total_cmp);
        self.key_times.dedup();
        self.chosen.markers.retain(|name| markers.contains_key(name));
        // A new track shows only once it has loaded, and its keys stay chosen until then.
        let track = |name: &str| self.tracks.iter().find(|track| *track.name == *name);
        let is_loading = |name: &str| last_revision != revision && track(name).is_none();
        self.chosen.retain_keys(|name, time| is_loading(name) || track(name).and_then(|it| it.key_at(time)).is_some());
    }

    /// Each track with chosen keys, and their indexes.
    pub fn chosen_keys(&self) -> impl Iterator<Item = (&Track, Vec<usize>)> {
        let indexes =
            |track: &Track| Vec::from_iter(self.chosen.times_in(&track.name).filter_map(|it| track.key_at(it)));
        self.tracks.iter().map(move |track| (track, indexes(track))).filter(|(_, indexes)| !indexes.is_empty())
    }

    /// The keys of these tracks between two times.
    pub fn keys_within<'t>(tracks: impl IntoIterator<Item = &'t Track>, start: f64, end: f64) -> Chosen {
        let mut found = Chosen::default();
        for track in tracks {
            let times = &track.times()[track.times().partition_point(|&time| time < start)..];
            found.add_keys(&track.name, times.iter().copied().take_while(|&time| time <= end));
        }
        found
    }

    /// The time to write for the playhead's.
    pub fn tidy(&self, playhead: f64) -> f64 {
        keys::written_time(playhead, self.markers.iter().map(|(_, time)| *time))
    }

    pub fn choose_all(&mut self) {
        self.chosen = Self::keys_within(&self.tracks, 0.0, f64::INFINITY);
    }

    /// The time of the next key, or of the one before, as the selected copy plays them.
    pub fn key_beside(&self, time: f64, is_next: bool) -> Option<f64> {
        let all = self.tracks.iter().flat_map(|track| track.times().iter().map(|time| time + track.lag));
        match is_next {
            true => all.filter(|&key| key > time + SAME_TIME).reduce(f64::min),
            false => all.filter(|&key| key < time - SAME_TIME && key >= 0.0).reduce(f64::max),
        }
    }
}

/// The indexes of the times in sight that are at least `spacing` points apart. It takes as long for any number of them.
pub fn spaced(times: &[f64], axis: Axis, spacing: f32) -> impl Iterator<Item = usize> {
    let (step, margin) = (f64::from(spacing) * axis.seconds_per_point(), 16.0 * axis.seconds_per_point());
    let from = move |time: f64| Some(times.partition_point(|&it| it < time)).filter(|&index| index < times.len());
    let indexes = std::iter::successors(from(axis.start - margin), move |&index| {
        from(times[index] + step).filter(|&next| next > index)
    });
    indexes.take_while(move |&index| times[index] <= axis.end + margin)
}

/// The index of the time nearest to `time`.
pub fn nearest(times: &[f64], time: f64) -> Option<usize> {
    let after = times.partition_point(|&it| it < time);
    let around = after.saturating_sub(1)..(after + 1).min(times.len());
    around.min_by(|&a, &b| (times[a] - time).abs().total_cmp(&(times[b] - time).abs()))
}
