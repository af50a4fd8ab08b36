//! All the sound that a scene has.

use std::sync::Arc;

use indexmap::{IndexMap, IndexSet};

use super::clip::Clip;
use super::sound::Sound;
use crate::diagnostic::Diagnostic;
use crate::format::Origin;

/// The scene's `audio` and `sounds`. It is shared in an `Arc`, which stays the same until one of them changes.
#[derive(Debug, Default)]
pub struct Soundtrack {
    /// In the order written, without those whose file has never loaded.
    pub clips: Vec<Clip>,
    /// Each of `sounds`, and where it is written. `None` if its file has never loaded.
    pub sounds: IndexMap<Arc<str>, (Option<Sound>, Origin)>,
}

/// A script's call of `play_sound`.
#[derive(Clone, Debug, PartialEq)]
pub struct Cue {
    /// The time of its tick, in seconds.
    pub time: f64,
    /// A name from `sounds`.
    pub sound: Arc<str>,
    pub volume: f32,
}

impl Soundtrack {
    pub fn is_empty(&self) -> bool {
        self.clips.is_empty() && self.sounds.is_empty()
    }

    pub fn sound(&self, name: &str) -> Option<&Sound> {
        self.sounds.get(name)?.0.as_ref()
    }

    /// A name as `sounds` has it. An error has no source location.
    pub fn find_name(&self, name: &str) -> Result<&Arc<str>, Diagnostic> {
        self.sounds.get_key_value(name).map(|(name, _)| name).ok_or_else(|| {
            let problem = Diagnostic::error(format!("there is no sound named `{name}`"));
            problem.hint("name its file in the scene's `sounds`").suggest(name, self.sounds.keys())
        })
    }

    /// The same for as long as the timeline's mix is.
    pub fn mix_id(&self) -> u64 {
        self.clips.iter().fold(0, |so_far, clip| {
            // Keys may name markers, which can be anywhere in the file.
            let keys = clip.volume_keys.as_ref().map(|_| &clip.origin.source.text);
            crate::source::hash((so_far, &clip.written, &clip.sound, clip.times().map(|it| it.map(f64::to_bits)), keys))
        })
    }

    /// Each file once.
    pub fn files(&self) -> IndexSet<&Sound> {
        let named = self.sounds.values().filter_map(|(sound, _)| sound.as_ref());
        self.clips.iter().map(|clip| &clip.sound).chain(named).collect()
    }

    /// The damage that has been met in the files so far, at each place that names one.
    pub fn problems(&self) -> impl Iterator<Item = Diagnostic> {
        let at_clip = |clip: &Clip| clip.sound.damage().map(|damage| clip.origin.join("file").point(damage.clone()));
        let at_name = |(sound, origin): &(Option<Sound>, Origin)| Some(origin.point(sound.as_ref()?.damage()?.clone()));
        self.clips.iter().filter_map(at_clip).chain(self.sounds.values().filter_map(at_name))
    }

    /// When the last clip that has an end ends, in seconds.
    pub fn end(&self) -> Option<f64> {
        self.clips.iter().filter_map(Clip::end).reduce(f64::max)
    }
}
