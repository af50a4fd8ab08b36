//! Playing a model's clips, and bending its meshes by skins and morph targets. Knows neither Rhai nor wgpu.

mod bend;
mod keys;

use glam::{Affine3A, DQuat, DVec3};
use indexmap::IndexSet;

use crate::asset::{BentNode, Clip, Model, Property, Track};
use crate::diagnostic::Diagnostic;
use crate::format::Animation;
use crate::geometry::Geometry;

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
        if let Some(name) = name.as_deref().filter(|name| !name.is_empty() && find_clip(model, name).is_none()) {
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
    if playback.clips.iter().all(Option::is_none) {
        return Vec::new();
    }
    let pose = |&(node, [moves, turns, scales]): &(usize, [bool; 3])| {
        let rest = &model.nodes[node];
        let vector = |property, rest: DVec3| playback.mix((node, property), &rest, keys::vector, DVec3::lerp);
        NodePose {
            node,
            position: moves.then(|| vector(Property::Position, rest.position)),
            rotation: turns
                .then(|| playback.mix((node, Property::Rotation), &rest.rotation, keys::rotation, keys::slerp)),
            scale: scales.then(|| vector(Property::Scale, rest.scale)),
        }
    };
    model.rig.moved.iter().map(pose).collect()
}

/// The weight of each of a node's morph targets at scene time `time`.
pub fn morph_weights(model: &Model, animation: &Animation, time: f64, bent: &BentNode) -> Vec<f32> {
    let read =
        |track: &Track, time| (0..bent.rest_weights.len()).map(|index| keys::weight(track, time, index)).collect();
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

/// The geometry of each skinned or morphed node, in that node's own space.
pub fn deform(
    model: &Model,
    animation: &Animation,
    time: f64,
    world_from_node: &dyn Fn(usize) -> Affine3A,
) -> Vec<(usize, Geometry)> {
    let deform = |bent: &BentNode| {
        let mut mesh = crate::geometry::Mesh::clone(model.nodes[bent.node].primitive.as_ref()?.geometry.mesh(0));
        bend::morph(&mut mesh, &bent.bending.targets, &morph_weights(model, animation, time, bent));
        if let Some(skin) = bent.skin {
            let node_from_world = Some(world_from_node(bent.node).inverse()).filter(Affine3A::is_finite)?;
            let joints = model.rig.skins[skin].joints.iter();
            let matrices =
                joints.map(|&(joint, joint_from_mesh)| node_from_world * world_from_node(joint) * joint_from_mesh);
            bend::skin(&mut mesh, &bent.bending.influences, &matrices.collect::<Vec<_>>());
        }
        Some((bent.node, Geometry::from_mesh(mesh)))
    };
    model.rig.bent.iter().filter_map(deform).collect()
}

/// The place in `names` of a name, or of `#0`, `#1`, ...
fn find<'a>(mut names: impl ExactSizeIterator<Item = &'a Option<String>>, wanted: &str) -> Option<usize> {
    let count = names.len();
    let numbered = || wanted.strip_prefix('#')?.parse().ok().filter(|&index| index < count);
    names.position(|name| name.as_deref() == Some(wanted)).or_else(numbered)
}

fn find_clip<'a>(model: &'a Model, name: &str) -> Option<&'a Clip> {
    find(model.rig.clips.iter().map(|clip| &clip.name), name).map(|index| &model.rig.clips[index])
}

fn target_names(bent: &BentNode) -> impl ExactSizeIterator<Item = &Option<String>> {
    bent.bending.targets.iter().map(|target| &target.name)
}

/// The clips that play at one moment.
struct Playback<'a> {
    /// The main clip and the one mixed in, each with its own time.
    clips: [Option<(&'a Clip, f64)>; 2],
    /// The second's share.
    blend: f64,
}

impl<'a> Playback<'a> {
    fn new(model: &'a Model, animation: &Animation, scene_time: f64) -> Self {
        let time = animation.time.0 + animation.speed.0 * scene_time;
        let timed = |clip: &'a Clip| {
            (clip, if animation.looped && clip.seconds > 0.0 { time.rem_euclid(clip.seconds) } else { time })
        };
        let main = animation.clip.as_ref().map_or(model.rig.clips.first(), |name| find_clip(model, name));
        let second = animation.blend_clip.as_ref().and_then(|name| find_clip(model, name));
        let blend = if animation.blend_clip.is_some() { animation.blend.0 } else { 0.0 };
        Self { clips: [main.map(timed), second.map(timed)], blend }
    }

    /// A property's value. A clip that has no track for it contributes `rest`.
    fn mix<T: Clone>(
        &self,
        key: (usize, Property),
        rest: &T,
        read: impl Fn(&Track, f64) -> T,
        mix: impl Fn(T, T, f64) -> T,
    ) -> T {
        let value = |playing: Option<(&Clip, f64)>| {
            playing.and_then(|(clip, time)| Some(read(clip.tracks.get(&key)?, time))).unwrap_or_else(|| rest.clone())
        };
        let main = value(self.clips[0]);
        if self.blend > 0.0 { mix(main, value(self.clips[1]), self.blend) } else { main }
    }
}
