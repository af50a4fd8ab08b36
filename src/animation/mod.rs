//! Sampling keys and a model's clips, and bending meshes by skins and morph targets. Knows neither Rhai nor wgpu.

mod bend;
mod clip;
mod curve;
mod easing;
mod keyframes;
mod looks;
mod sampler;

use glam::{DQuat, DVec3, DVec4};
use indexmap::IndexSet;

pub use bend::{morphed, posed, skinned, skinned_bounds};
pub use curve::Curve;
pub use easing::{Easing, smooth};
pub use keyframes::{Expected, Keyframes, Sample, list_origin};
pub use looks::{check_variant, materials, write_pointed};
pub use sampler::{Span, between};

use crate::asset::{BentNode, Clip, Model, Pointer, Property, Rig, Track};
use crate::diagnostic::Diagnostic;
use crate::format::Animation;

/// What the playing clips do to one of a model's nodes. What they leave alone is `None`.
#[derive(Clone, Copy, Debug)]
pub struct NodePose {
    /// An index into `Model::nodes`.
    pub node: usize,
    pub position: Option<DVec3>,
    pub rotation: Option<DQuat>,
    pub scale: Option<DVec3>,
}

/// Whether the model has clips, skins or morph targets.
pub fn is_animated(model: &Model) -> bool {
    !model.rig.clips.is_empty() || !model.rig.bent.is_empty()
}

/// The name of each clip, or `#0`, `#1`, ... for one that has none.
pub fn clip_names(model: &Model) -> impl Iterator<Item = String> {
    model.rig.clips.iter().map(|clip| &clip.name).enumerate().map(label)
}

fn label((index, name): (usize, &Option<String>)) -> String {
    name.clone().unwrap_or_else(|| format!("#{index}"))
}

/// Checks that the clips and morph targets named exist. The error comes with the name of the field at fault.
pub fn check(model: &Model, animation: &Animation) -> Result<(), (&'static str, Diagnostic)> {
    let missing = |kind: &str, name: &str, choices: IndexSet<String>| {
        let problem = Diagnostic::error(format!("this model has no {kind} named `{name}`"));
        problem.hint(format!("it has no {kind}s at all")).suggest(name, choices)
    };
    for (field, name) in [("clip", &animation.clip), ("blend_clip", &animation.blend_clip)] {
        if let Some(name) =
            name.as_deref().filter(|name| !["", "*"].contains(name) && find_clips(model, name).is_empty())
        {
            return Err((field, missing("clip", name, clip_names(model).collect())));
        }
    }
    let is_unknown = |name: &&String| model.rig.bent.iter().all(|bent| find(target_names(bent), name).is_none());
    if let Some(name) = animation.morphs.keys().find(is_unknown) {
        let names = model.rig.bent.iter().flat_map(|bent| target_names(bent).enumerate().map(label));
        return Err(("morphs", missing("morph target", name, names.collect())));
    }
    Ok(())
}

/// The poses at scene time `time`. Nodes that only other clips move are given their rest pose.
/// With no clip playing there are no poses, which leaves the nodes to the scene and its scripts.
pub fn sample(model: &Model, animation: &Animation, time: f64) -> Vec<NodePose> {
    let playback = Playback::new(model, animation, time);
    if playback.clips.iter().all(|clips| clips.is_empty()) {
        return Vec::new();
    }
    let pose = |&(node, [moves, turns, scales]): &(usize, [bool; 3])| {
        let rest = &model.nodes[node];
        let vector = |property, rest: DVec3| playback.mix((node, property), &rest, clip::vector, DVec3::lerp);
        NodePose {
            node,
            position: moves.then(|| vector(Property::Position, rest.position)),
            rotation: turns
                .then(|| playback.mix((node, Property::Rotation), &rest.rotation, clip::rotation, clip::slerp)),
            scale: scales.then(|| vector(Property::Scale, rest.scale)),
        }
    };
    model.rig.moved.iter().map(pose).collect()
}

/// The fields other than poses that the playing clips set at scene time `time`, and their values.
pub fn pointed<'a>(model: &'a Model, animation: &Animation, time: f64) -> Vec<(&'a Pointer, DVec4)> {
    let playback = Playback::new(model, animation, time);
    let mix = |from: Option<DVec4>, to: Option<DVec4>, share: f64| match from.zip(to) {
        Some((from, to)) => Some(from.lerp(to, share)),
        None if share < 0.5 => from,
        None => to,
    };
    let read = |track: &Track, time| Some(clip::numbers(track, time));
    let value = |(index, pointer)| Some((pointer, playback.mix((index, Property::Pointer), &None, read, mix)?));
    model.rig.pointers.iter().enumerate().filter_map(value).collect()
}

/// The weight of each of a node's morph targets at scene time `time`.
pub fn morph_weights(model: &Model, animation: &Animation, time: f64, bent: &BentNode) -> Vec<f32> {
    let read =
        |track: &Track, time| (0..bent.rest_weights.len()).map(|index| clip::weight(track, time, index)).collect();
    let mix = |from: Vec<f32>, to: Vec<f32>, share: f64| {
        from.iter().zip(to).map(|(from, to)| from + (to - from) * share as f32).collect()
    };
    let key = (bent.weights_node, Property::MorphWeights);
    let mut weights = Playback::new(model, animation, time).mix(key, &bent.rest_weights, read, mix);
    for (name, weight) in animation.morphs.iter() {
        find(target_names(bent), name).into_iter().for_each(|target| weights[target] = weight.f32());
    }
    weights
}

/// The place in `names` of a name, or of `#0`, `#1`, ...
fn find<'a>(mut names: impl ExactSizeIterator<Item = &'a Option<String>>, wanted: &str) -> Option<usize> {
    let count = names.len();
    let numbered = || wanted.strip_prefix('#')?.parse().ok().filter(|&index| index < count);
    names.position(|name| name.as_deref() == Some(wanted)).or_else(numbered)
}

/// The clip of a name, or all of them for `*`.
fn find_clips<'a>(model: &'a Model, name: &str) -> &'a [Clip] {
    let clips = &model.rig.clips;
    if name == "*" {
        return clips;
    }
    find(clips.iter().map(|clip| &clip.name), name).map_or(&[], |index| &clips[index..=index])
}

fn target_names(bent: &BentNode) -> impl ExactSizeIterator<Item = &Option<String>> {
    bent.bending.targets.iter().map(|target| &target.name)
}

/// The clips that play at one moment.
struct Playback<'a> {
    rig: &'a Rig,
    /// The main clips and those mixed in.
    clips: [&'a [Clip]; 2],
    /// The second's share.
    blend: f64,
    time: f64,
    looped: bool,
}

impl<'a> Playback<'a> {
    fn new(model: &'a Model, animation: &Animation, scene_time: f64) -> Self {
        let first = model.rig.clips.get(..1).unwrap_or_default();
        let main = animation.clip.as_ref().map_or(first, |name| find_clips(model, name));
        let second = animation.blend_clip.as_ref().map(|name| find_clips(model, name));
        Self {
            rig: &model.rig,
            clips: [main, second.unwrap_or_default()],
            blend: second.map_or(0.0, |_| animation.blend.0),
            time: animation.time.0 + animation.speed.0 * scene_time,
            looped: animation.looped,
        }
    }

    fn time_in(&self, clip: &Clip) -> f64 {
        if self.looped && clip.seconds > 0.0 { self.time.rem_euclid(clip.seconds) } else { self.time }
    }

    /// A property's value. A clip that has no track for it contributes `rest`.
    fn mix<T: Clone>(
        &self,
        key: (usize, Property),
        rest: &T,
        read: impl Fn(&Track, f64) -> T,
        mix: impl Fn(T, T, f64) -> T,
    ) -> T {
        let value = |clips: &[Clip]| {
            // Where all play, the first that has the track is known, so thousands of clips need no search.
            let clip = if clips.len() > 1 {
                self.rig.first_clips.get(&key).map(|&first| &clips[first])
            } else {
                clips.first()
            };
            let played = clip.and_then(|clip| Some(read(clip.tracks.get(&key)?, self.time_in(clip))));
            played.unwrap_or_else(|| rest.clone())
        };
        let main = value(self.clips[0]);
        if self.blend > 0.0 { mix(main, value(self.clips[1]), self.blend) } else { main }
    }
}
