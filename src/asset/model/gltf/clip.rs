//! glTF's animations as clips.

use std::collections::BTreeMap;
use std::collections::hash_map::Entry;
use std::ops::Range;
use std::sync::Arc;

use foldhash::HashMap;
use gltf::json::{self, Accessor, Index, animation};

use super::Importer;
use super::document::{PointerChannel, known};
use crate::asset::model::{Clip, Interpolation, Property, Track, damaged};
use crate::diagnostic::Diagnostic;
use crate::format::MAX_MAGNITUDE;

impl Importer<'_, '_> {
    pub(super) fn add_clips(&mut self, placed: &[(usize, &json::Node)]) -> Result<(), Diagnostic> {
        let mut clips = Vec::new();
        let mut pointed = HashMap::default();
        for (source, channels) in self.document.root.animations.iter().zip(&self.document.pointers) {
            let mut tracks = self.tracks_of_nodes(source)?;
            for PointerChannel { pointer, sampler } in channels {
                let indices: &mut Range<usize> = match pointed.entry(pointer) {
                    Entry::Occupied(known) => known.into_mut(),
                    Entry::Vacant(new) => new.insert(self.add_pointers(pointer, placed)?),
                };
                self.loader.budget.spend::<Track>(indices.len())?;
                let sampler = sampler_of(source, *sampler)?;
                let track = self.track(sampler, self.width(sampler.output)?)?;
                tracks.extend(indices.clone().map(|index| ((index, Property::Pointer), track.clone())));
            }
            let seconds = tracks.values().map(|track: &Track| track.times[track.times.len() - 1]).fold(0.0, f32::max);
            let name = source.name.clone().filter(|name| !name.is_empty());
            clips.push(Clip { name, seconds: seconds.into(), tracks });
        }
        let mut moved = BTreeMap::<_, [bool; 3]>::new();
        for &(node, property) in clips.iter().flat_map(|clip| clip.tracks.keys()) {
            if !matches!(property, Property::MorphWeights | Property::Pointer) {
                moved.entry(node).or_default()[property as usize] = true;
            }
        }
        let rig = &mut self.loader.model.rig;
        for (index, clip) in clips.iter().enumerate().rev() {
            rig.first_clips.extend(clip.tracks.keys().map(|&key| (key, index)));
        }
        (rig.clips, rig.moved) = (clips, moved.into_iter().collect());
        Ok(())
    }

    /// Adds the fields that a JSON pointer stands for to the rig's, and says where they are.
    fn add_pointers(&mut self, pointer: &str, placed: &[(usize, &json::Node)]) -> Result<Range<usize>, Diagnostic> {
        // Finding the users of a light or a camera looks at every node.
        self.loader.budget.spend::<u8>(placed.len())?;
        let found = self.pointed_at(pointer, placed).unwrap_or_else(|| {
            let name = String::from_iter(pointer.rsplit('/').next().unwrap_or_default().chars().take(40));
            self.loader.warn(Diagnostic::warning(format!("a clip's change of `{}` is left out", name.escape_debug())));
            Vec::new()
        });
        let pointers = &mut self.loader.model.rig.pointers;
        let start = pointers.len();
        pointers.extend(found);
        Ok(start..pointers.len())
    }

    fn tracks_of_nodes(
        &mut self,
        source: &animation::Animation,
    ) -> Result<HashMap<(usize, Property), Track>, Diagnostic> {
        let mut tracks = HashMap::default();
        for channel in &source.channels {
            // A channel may move a node of another scene.
            let Some(&node) = self.nodes.get(&channel.target.node.value()) else { continue };
            let (property, width) = match known(channel.target.path, "an animated property")? {
                animation::Property::Translation => (Property::Position, 3),
                animation::Property::Rotation => (Property::Rotation, 4),
                animation::Property::Scale => (Property::Scale, 3),
                animation::Property::MorphTargetWeights => (Property::MorphWeights, 1),
            };
            let track = self.track(sampler_of(source, channel.sampler.value())?, width)?;
            if property != Property::MorphWeights && track.width != width {
                return Err(mismatched_keys());
            }
            tracks.insert((node, property), track);
        }
        Ok(tracks)
    }

    fn track(&mut self, sampler: &animation::Sampler, accessor_width: usize) -> Result<Track, Diagnostic> {
        let (interpolation, values_per_key) = match known(sampler.interpolation, "a clip's interpolation")? {
            animation::Interpolation::Step => (Interpolation::Step, 1),
            animation::Interpolation::Linear => (Interpolation::Linear, 1),
            animation::Interpolation::CubicSpline => (Interpolation::Cubic, 3),
        };
        let (times, values) = (self.keys(sampler.input, 1)?, self.keys(sampler.output, accessor_width)?);
        self.loader.budget.spend::<u8>(times.len())?;
        if times.is_empty() || !times.is_sorted() {
            return Err(damaged("the times of a clip's keys do not rise"));
        }
        if values.is_empty() || !values.len().is_multiple_of(times.len() * values_per_key) {
            return Err(mismatched_keys());
        }
        Ok(Track { interpolation, width: values.len() / (times.len() * values_per_key), times, values })
    }

    /// Reads an accessor of key times or values. It is cached, since a clip's channels usually share their times.
    fn keys(&mut self, accessor: Index<Accessor>, width: usize) -> Result<Arc<[f32]>, Diagnostic> {
        if let Some(known) = self.keys.get(&(accessor.value(), width)) {
            return Ok(known.clone());
        }
        let numbers: Arc<[f32]> = self.components(accessor, width)?.into();
        if !numbers.iter().all(|number| number.abs() <= MAX_MAGNITUDE as f32) {
            return Err(damaged("a clip's key is not a finite number"));
        }
        self.keys.insert((accessor.value(), width), numbers.clone());
        Ok(numbers)
    }
}

fn sampler_of(clip: &animation::Animation, index: usize) -> Result<&animation::Sampler, Diagnostic> {
    clip.samplers.get(index).ok_or_else(|| damaged("a clip's channel has no sampler"))
}

fn mismatched_keys() -> Diagnostic {
    damaged("a clip's values are not as many as its times")
}
