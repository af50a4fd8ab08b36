//! What a front end asks about keys. An `owner` is a node, or `None` for the scene.

use std::sync::Arc;

use glam::DVec3;
use serde_json::{Value as Json, json};

use super::address::{Address, Holder, camera_steps, node_steps};
use super::binding::Binder;
use super::store::{Action, Step, Track};
use crate::diagnostic::Diagnostic;
use crate::format::schema::Kind;
use crate::format::{Color, Key, Origin, track_steps};
use crate::plan::quaternion;
use crate::world::{NodeId, Part, Transform, World};

/// A track as one node plays it.
#[derive(Clone, Debug)]
pub struct PlayedTrack {
    pub track: Arc<Track>,
    /// How many seconds this copy of a `repeat` runs behind the keys: it reaches each at the key's time plus this.
    pub lag: f64,
}

impl PlayedTrack {
    fn of(step: &Step, world: &World) -> Self {
        let (mut track, scene) = (step.track.clone(), &world.catalog.scene().source);
        // A revised world keeps the tracks that have not changed, which were read from an earlier text.
        if track.origin.source.path == scene.path && !Arc::ptr_eq(&track.origin.source.text, &scene.text) {
            Arc::make_mut(&mut track).origin.source = scene.clone();
        }
        Self { track, lag: step.lag }
    }

    /// Its value at a time on the timeline, as a key would give it.
    pub fn value_at(&self, time: f64) -> KeyValue {
        KeyValue {
            json: self.track.keyframes.value_at(time - self.lag),
            kind: self.track.address.expected.kind.clone(),
        }
    }

    /// The numbers to plot for a time on the timeline. A value that steps, such as a text, has none.
    pub fn numbers_at(&self, time: f64) -> Vec<f64> {
        self.track.keyframes.numbers_at(time - self.lag)
    }
}

/// A value that can be written as a key.
#[derive(Clone, Debug, PartialEq)]
pub struct KeyValue {
    pub json: Json,
    pub kind: Kind,
}

impl KeyValue {
    /// As a person would type it, with no more digits than can matter.
    pub fn to_ron(&self) -> String {
        fn rounded(json: &Json) -> Json {
            match json {
                Json::Number(number) if let Some(real) = number.as_f64().filter(|_| number.is_f64()) => {
                    let digits = if real.abs() < 1.0 && real.abs() > 1e-9 {
                        format!("{real:.3e}")
                    } else {
                        format!("{real:.4}")
                    };
                    digits.parse().unwrap_or(real).into()
                }
                Json::Array(items) => items.iter().map(rounded).collect(),
                _ => json.clone(),
            }
        }
        self.kind.to_ron(&rounded(&self.json))
    }
}

impl World {
    /// The node that the scene's `camera.` tracks lead to: the camera that its file starts with.
    pub fn keyed_camera(&self) -> NodeId {
        self.keys.camera.filter(|&node| self.contains(node)).unwrap_or_else(|| self.own_camera())
    }

    /// The tracks that are playing, in the order written. Those that the scene has for its camera are both the
    /// scene's and that node's.
    pub fn tracks(&self, owner: Option<NodeId>) -> Vec<PlayedTrack> {
        let of_node = self.keys.of_node(owner.unwrap_or_else(|| self.keyed_camera())).iter();
        let of_node =
            of_node.filter(|step| step.samples() && (owner.is_some() || step.track.origin.entry_in("keys").is_some()));
        let mut steps = Vec::from_iter(self.keys.scene.iter().filter(|_| owner.is_none()).chain(of_node));
        steps.sort_by_key(|step| step.track.index);
        steps.into_iter().map(|step| PlayedTrack::of(step, self)).collect()
    }

    /// Every track that is playing, with its node. One that leads to no node has `None`.
    pub fn all_tracks(&self) -> impl Iterator<Item = (Option<NodeId>, PlayedTrack)> {
        let steps = self.keys.lists().flatten().filter(|step| step.samples());
        steps.map(|step| (Some(step.node).filter(|&node| node != NodeId::GONE), PlayedTrack::of(step, self)))
    }

    /// The track that sets the value of this name: its own, or else the nearest that holds it, as `position` holds
    /// `position.y`.
    pub fn track_for(&self, owner: Option<NodeId>, name: &str) -> Option<PlayedTrack> {
        let (owner, steps) = self.owner_and_steps(owner, name);
        let own = owner.map_or(&*self.keys.scene, |node| self.keys.of_node(node));
        own.iter().any(|step| step.track.steps[0] == steps[0]).then_some(())?;
        let address = self.address(owner, &steps).ok()?;
        own.iter()
            .rev()
            .find(|step| step.samples() && step.track.address.holds(&address))
            .map(|step| PlayedTrack::of(step, self))
    }

    /// The track of just this value, and not one that holds it.
    pub fn own_track(&self, owner: Option<NodeId>, name: &str) -> Option<PlayedTrack> {
        let depth = self.owner_and_steps(owner, name).1.len();
        self.track_for(owner, name).filter(|played| played.track.steps.len() == depth)
    }

    /// The first mistake that the scene would have if the track of this name had these keys.
    pub fn check_keys(&self, owner: Option<NodeId>, name: &str, keys: Vec<Key>) -> Result<(), Diagnostic> {
        let (own, (owner, steps)) = (self.own_track(owner, name), self.owner_and_steps(owner, name));
        let playing = owner.map_or(&*self.keys.scene, |node| self.keys.of_node(node));
        let is_other =
            |step: &&Step| own.as_ref().is_none_or(|own| !Arc::ptr_eq(&own.track.keyframes, &step.track.keyframes));
        let others = playing.iter().filter(|step| step.samples()).filter(is_other).map(|step| &*step.track);
        Binder::default().try_track(self, owner, others, (name, steps), keys)
    }

    /// The value that a track of this name would lead to. An error has no source location.
    pub fn track_address(&self, owner: Option<NodeId>, name: &str) -> Result<Address, Diagnostic> {
        let (owner, steps) = self.owner_and_steps(owner, name);
        self.address(owner, &steps)
    }

    /// Whether keys make a node's pose jump after `earlier` and up to `later`.
    pub fn jumps_by_keys(&self, node: NodeId, earlier: f64, later: f64) -> bool {
        self.keys.of_node(node).iter().any(|step| step.jumps_between(earlier, later))
    }

    /// Whether keys cut to another view after `earlier` and up to `later`.
    pub fn cuts_between(&self, earlier: f64, later: f64) -> bool {
        let camera = self.camera();
        let mut views = self.keys.scene.iter().chain(self.keys.of_node(camera));
        self.lineage(camera).any(|node| self.jumps_by_keys(node, earlier, later))
            || views.any(|Step { track, lag, .. }| {
                matches!(track.address.holder, Holder::Camera | Holder::Part(Part::Lens))
                    && track.keyframes.jumps_between(earlier - lag, later - lag)
            })
    }

    /// Where a new track of this name is to be written: an entry, which may not exist yet, of a `keys` that may not
    /// either. `None` for a node that is in no file, such as a part of a model that has no override.
    pub fn new_track_origin(&self, owner: Option<NodeId>, name: &str) -> Option<Origin> {
        let in_scene = |name: &str| Origin::root(&self.catalog.scene().source).join("keys").join(name);
        match owner {
            None => Some(in_scene(name)),
            Some(node) if node == self.own_camera() => {
                let is_ready = name.starts_with("camera.");
                (node == self.keyed_camera())
                    .then(|| in_scene(&if is_ready { name.into() } else { format!("camera.{name}") }))
            }
            Some(node) => Some(self.blueprint(node).origins().next()?.join("keys").join(name)),
        }
    }

    /// The value that a track of this name would need in order to give what is shown now. An error has no location.
    pub fn value_to_key(&self, owner: Option<NodeId>, name: &str) -> Result<KeyValue, Diagnostic> {
        let (owner, steps) = self.owner_and_steps(owner, name);
        let mut start = self.start_of(owner, &steps)?;
        match (&start.holder, owner) {
            (&Holder::Transform(transform), Some(node)) => {
                start.value = self.vector_to_key(node, transform, self.vector(node, transform)).to_array().into();
            }
            (Holder::Param(name), _)
                if let Some((_, value)) = self.keyed_params(self.keys.time).find(|(own, _)| own == name) =>
            {
                start.value = json!(value);
            }
            (Holder::Settings, _) if steps[0] == "ambient" => start.value = json!(self.settings.ambient_light()),
            _ => {}
        }
        let (Address { channel, expected, .. }, value) = start.follow(&steps)?;
        let json = match channel {
            Some(channel) => serde_json::from_value(value.clone()).map_or(1.0, |color: Color| color.0[channel]).into(),
            // A morph target that the scene does not list.
            None if value.is_null() && !expected.is_optional => 0.into(),
            None => value.clone(),
        };
        Ok(KeyValue { json, kind: expected.kind })
    }

    /// The key that gives a node this position, rotation or scale, once its `repeat` and the land have placed it.
    pub fn vector_to_key(&self, node: NodeId, transform: Transform, shown: DVec3) -> DVec3 {
        let (blueprint, copy) = (self.blueprint(node), self.identities[node.index()].copy.unwrap_or(0));
        let layout = transform.of(&blueprint.layout_of_copy(copy));
        match transform {
            Transform::Position => shown - blueprint.lift(shown, copy) - layout,
            Transform::Rotation => shown - layout,
            Transform::Scale => Some(shown / layout).filter(|scale| scale.is_finite()).unwrap_or(shown),
        }
    }

    /// The point in its parent's space that a node aims at now, by its keys or by its `look_at`.
    pub fn look_at_target(&self, node: NodeId) -> Option<DVec3> {
        let mut target = self.blueprint(node).look_at;
        for step in self.keys.of_node(node) {
            if let Action::LookAt(first) = step.action {
                let target = target.get_or_insert_default();
                step.curve.sample(step.curve.span(self.keys.time - step.lag), |index, number| {
                    target[usize::from(first) + index] = number
                });
            }
        }
        target
    }

    /// As `look_at_target`, or else a point straight ahead.
    pub(super) fn point_looked_at(&self, node: NodeId) -> DVec3 {
        self.look_at_target(node).unwrap_or_else(|| {
            let pose = self.pose(node);
            pose.position + quaternion(pose.rotation) * DVec3::NEG_Z * pose.position.length().max(1.0)
        })
    }

    /// When the last key is reached, by the copy that lags most, or the last subtitle ends.
    pub fn last_key_time(&self) -> Option<f64> {
        let ends = self
            .keys
            .lists()
            .flatten()
            .filter(|step| step.samples() || !step.track.is_written())
            .filter_map(|step| Some(step.curve.times().last()? + step.lag));
        ends.reduce(f64::max)
    }

    fn owner_and_steps(&self, owner: Option<NodeId>, name: &str) -> (Option<NodeId>, Vec<String>) {
        // A camera's node also answers to the names that the scene has for it, such as `camera.position`.
        match (owner, camera_steps(name)) {
            (None, None) => (None, track_steps(name).into_iter().map(str::to_owned).collect()),
            (_, Some(steps)) => (owner.or(Some(self.keyed_camera())), steps),
            (_, None) => (owner, node_steps(&track_steps(name))),
        }
    }
}
