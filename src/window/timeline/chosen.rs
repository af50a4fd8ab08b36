//! The selected keys and markers. A key is known by its track and its time, which outlast changes to the others.

use std::collections::BTreeSet;
use std::sync::Arc;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Chosen {
    /// Each with the bits of its time.
    keys: BTreeSet<(Arc<str>, u64)>,
    pub markers: BTreeSet<String>,
}

impl Chosen {
    pub fn key(track: &Arc<str>, time: f64) -> Self {
        Self { keys: [(track.clone(), time.to_bits())].into(), ..Self::default() }
    }

    pub fn marker(name: &str) -> Self {
        Self { markers: [name.to_owned()].into(), ..Self::default() }
    }

    pub fn add_keys(&mut self, track: &Arc<str>, times: impl IntoIterator<Item = f64>) {
        self.keys.extend(times.into_iter().map(|time| (track.clone(), time.to_bits())));
    }

    pub fn has_key(&self, track: &Arc<str>, time: f64) -> bool {
        self.keys.contains(&(track.clone(), time.to_bits()))
    }

    /// In order.
    pub fn times_in(&self, track: &Arc<str>) -> impl Iterator<Item = f64> {
        self.keys.range((track.clone(), 0)..=(track.clone(), u64::MAX)).map(|(_, time)| f64::from_bits(*time))
    }

    pub fn has_key_in(&self, track: &Arc<str>) -> bool {
        self.times_in(track).next().is_some()
    }

    pub fn retain_keys(&mut self, mut is_kept: impl FnMut(&str, f64) -> bool) {
        self.keys.retain(|(track, time)| is_kept(track, f64::from_bits(*time)));
    }

    pub fn key_count(&self) -> usize {
        self.keys.len()
    }

    pub fn is_empty(&self) -> bool {
        self.keys.is_empty() && self.markers.is_empty()
    }

    pub fn extend(&mut self, other: &Self) {
        self.keys.extend(other.keys.iter().cloned());
        self.markers.extend(other.markers.iter().cloned());
    }

    /// A press on `hit` keeps a selection that holds it, so that all of it can be dragged. Returns what the selection
    /// becomes if the press turns out to be a click.
    pub fn press(&mut self, hit: &Self, is_adding: bool) -> Self {
        let was_chosen = hit.keys.is_subset(&self.keys) && hit.markers.is_subset(&self.markers);
        if !was_chosen && !is_adding {
            *self = Self::default();
        }
        self.extend(hit);
        match (is_adding, was_chosen) {
            (false, _) => hit.clone(),
            (true, false) => self.clone(),
            (true, true) => Self { keys: &self.keys - &hit.keys, markers: &self.markers - &hit.markers },
        }
    }
}
