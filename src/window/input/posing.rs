//! Posing the selected node, and carrying out what that does to keys.

use glam::DVec3;
use serde_json::Value as Json;

use super::keys::{Action, Element};
use crate::diagnostic::Diagnostic;
use crate::format::{Shape, track_steps};
use crate::player::Command;
use crate::window::changes::keyed::{KeyEdit, Keyed};
use crate::window::changes::written::{self, Written};
use crate::window::changes::{keys, locks, markers, place};
use crate::window::session::{Posed, Session};
use crate::world::{KeyValue, NodeId, TICKS_PER_SECOND, Transform};

impl Session {
    /// The tracks that reach a node, or the scene, at the playhead.
    pub fn keyed(&self, owner: Option<NodeId>) -> Keyed {
        Keyed::of(self.world(), owner, self.playback.clock().time)
    }

    /// What the handles of one tool change.
    pub fn written(&self, node: NodeId, transform: Transform) -> Option<Written> {
        let (snapshot, keyed) = (self.playback.snapshot(), self.keyed(Some(node)));
        match locks::shape_of(&snapshot.world, node) {
            Some(Shape::Caption(caption)) => Written::of_caption(snapshot, node, &keyed, caption, transform),
            _ => Written::find(&snapshot.world, node, &keyed, transform),
        }
    }

    /// Stops at the moment that is on the screen.
    pub fn hold_still(&mut self) {
        let clock = self.playback.clock();
        if !clock.paused {
            self.playback.set_paused(true);
            self.playback.seek(clock.time);
        }
    }

    pub fn pose(&mut self, node: NodeId, written: &mut Written, value: DVec3) {
        if value == written.value {
            return;
        }
        let (key, time, target) = (self.world().key(node), self.playback.clock().time, written.target());
        self.posed.retain(|posed| (posed.node_key, posed.time) == (key, time));
        if self.posed.iter().all(|posed| posed.path != target.path) {
            self.posed.push(Posed { node_key: key, time, path: target.path.clone(), before: target.json() });
        }
        let edits = written.set(&mut self.editing, value);
        self.change_keys(edits);
    }

    /// Keys what has been posed at this moment and what is keyed already, or else what the handles change.
    pub(super) fn key_pose(&mut self) {
        let Some(node) = self.posed_node() else { return self.key_view() };
        let (world, keyed) = (self.world(), self.keyed(Some(node)));
        let now = (world.key(node), self.playback.clock().time);
        let values = Transform::ALL.map(|transform| match transform {
            Transform::Rotation if written::aims(world, node, &keyed) => Written::look_at(world, node, &keyed),
            _ => self.written(node, transform),
        });
        let mut edits = Vec::new();
        for written in values.iter().flatten() {
            let posed = self.posed.iter().find(|it| (it.node_key, it.time) == now && it.path == written.path);
            edits.extend(keyed.key(&written.path, posed.map_or(&written.json(), |it| &it.before), &written.json()));
        }
        if edits.is_empty() {
            let is_camera = world.content(node).lens.is_some();
            let chosen = if is_camera { &values[..2] } else { &values[self.mouse.tool.transform() as usize..][..1] };
            edits.extend(chosen.iter().flatten().flat_map(|it| keyed.start(&it.path, &it.json(), &it.json())));
        }
        if edits.is_empty() {
            let problem = Diagnostic::error("these handles have nothing to key in this node");
            self.messages.refuse(&problem.hint("click the diamond beside one of its fields"));
            return;
        }
        let sharing = values.iter().flatten().find(|it| it.is_keyed()).map(|it| it.place().clone());
        let sharing = sharing.or_else(|| place::of_node(world, node)).and_then(|it| place::sharing(world, node, &it));
        self.key_and_tell(edits, sharing);
    }

    pub(super) fn key_and_tell(&mut self, edits: Vec<KeyEdit>, remark: Option<String>) -> bool {
        let mut names = Vec::from_iter(edits.iter().map(|edit| edit.name.clone()));
        names.dedup();
        let is_done = self.change_keys(edits);
        if is_done {
            self.posed.clear();
            let (time, (_, timeline)) = (self.playback.clock().time, Action::Toggle(Element::Tracks).meaning_and_key());
            let is_open = self.shown.has(Element::Tracks);
            let remark = remark.or((!is_open).then(|| format!("{timeline} shows the keys."))).unwrap_or_default();
            self.messages.notify(format!("Keyed {} at {time:.2} s. {remark}", names.join(", ")));
        }
        is_done
    }

    /// Pauses, if there is anything to do. Says whether all went well.
    pub fn change_keys(&mut self, edits: Vec<KeyEdit>) -> bool {
        let done = edits.into_iter().try_for_each(|edit| {
            self.hold_still();
            if let ["params", name, ..] = track_steps(&edit.name)[..] {
                // A value that was set by hand would win over the keys.
                self.playback.send(Command::SetParam(name.to_owned(), None));
            }
            match edit.value {
                Some(json) => self.set_key(edit.owner, &edit.name, edit.time, json),
                None => self.remove_key(edit.owner, &edit.name, edit.time),
            }
        });
        done.map_err(|problem| self.messages.refuse(&problem)).is_ok()
    }

    fn set_key(&mut self, owner: Option<NodeId>, name: &str, time: f64, json: Json) -> Result<(), Diagnostic> {
        let snapshot = self.playback.snapshot();
        let value = KeyValue { json, kind: snapshot.world.value_to_key(owner, name)?.kind };
        let lag = snapshot.world.own_track(owner, name).map_or(0.0, |played| played.lag);
        let reached = keys::set_key(&mut self.editing, snapshot, owner, name, time, &value)? + lag;
        // A key's time is rounded, and the playhead follows it, so that the picture shows just what was keyed.
        if (1e-9..0.5 / TICKS_PER_SECOND).contains(&(reached - self.playback.clock().time).abs()) {
            self.playback.seek(reached);
        }
        Ok(())
    }

    fn remove_key(&mut self, owner: Option<NodeId>, name: &str, time: f64) -> Result<(), Diagnostic> {
        let (snapshot, editing) = (self.playback.snapshot(), &mut self.editing);
        let markers = markers::read(editing, &snapshot.scene);
        let tracks = keys::tracks(editing, snapshot, owner, &markers, &[]);
        let Some(track) = tracks.iter().find(|track| *track.name == *name) else { return Ok(()) };
        let index = track.key_under(time).and_then(|time| track.key_at(time));
        index.map_or(Ok(()), |index| track.delete_keys(editing, &snapshot.scene, &[index]))
    }
}
