//! The volume of a clip of sound, as one of the scene's tracks. The world knows nothing of it.

use crate::animation::Keyframes;
use crate::format::schema::{self, Kind};
use crate::format::{Origin, WrittenTrack};
use crate::player::SceneInfo;
use crate::world::{KeyValue, NodeId};

pub struct Volume<'a> {
    scene: &'a SceneInfo,
    /// The clip's index in `audio`.
    clip: usize,
}

impl<'a> Volume<'a> {
    pub fn all(scene: &'a SceneInfo) -> impl Iterator<Item = Self> {
        (0..scene.file.scene.audio.len()).map(move |clip| Self { scene, clip })
    }

    pub fn named(scene: &'a SceneInfo, owner: Option<NodeId>, name: &str) -> Option<Self> {
        Self::all(scene).find(|volume| owner.is_none() && volume.name() == name)
    }

    pub fn kind() -> Kind {
        schema::record("AudioClip").and_then(|clip| clip.field("volume")).map_or(Kind::REAL, |it| it.kind.clone())
    }

    pub fn name(&self) -> String {
        format!("audio[{}].volume", self.clip)
    }

    /// Where its track is written, or would be.
    pub fn origin(&self) -> Origin {
        Origin::root(&self.scene.file.source).join("audio").join(self.clip).join("keys").join("volume")
    }

    pub fn written(&self) -> Option<&'a WrittenTrack> {
        self.scene.file.scene.audio[self.clip].keys.get("volume").filter(|track| !track.keys.is_empty())
    }

    /// Without the clip's fades.
    pub fn value_at(&self, time: f64) -> KeyValue {
        let scene = &self.scene.file.scene;
        let play = |track| Keyframes::read(track, &self.origin(), &Self::kind().into(), &scene.markers).ok()?;
        let keyed = self.written().and_then(play).map(|keyframes| keyframes.number_at(time));
        KeyValue { json: keyed.unwrap_or(scene.audio[self.clip].volume.0).into(), kind: Self::kind() }
    }
}
