//! Looking through cameras, and giving them the view.

use super::keys;
use crate::window::changes::locks;
use crate::window::changes::view::{self, Shot};
use crate::window::session::Session;
use crate::world::{NodeId, Transform, World};

/// The cameras that can be looked through. The scene's own is among them if it is written, or in use.
pub fn cameras(session: &Session) -> impl Iterator<Item = NodeId> {
    let (snapshot, world) = (session.playback.snapshot(), session.world());
    let is_written = matches!(snapshot.scene.file.scene.camera, Some(crate::format::Named::Value(_)));
    let own = (is_written || world.camera() == world.own_camera()).then(|| world.own_camera());
    own.into_iter().chain(world.camera_nodes())
}

pub fn name_of(world: &World, camera: NodeId) -> String {
    if camera == world.own_camera() { "camera".to_owned() } else { world.path(camera) }
}

impl Session {
    /// The camera that is looked through and steered.
    pub fn camera(&self) -> NodeId {
        self.view.camera(self.world())
    }

    pub fn look_through(&mut self, camera: Option<NodeId>) {
        self.view.look_through(self.playback.snapshot(), camera);
    }

    /// Looks through the selected node if it is another camera, or else through the next one.
    pub(super) fn look_through_next_camera(&mut self) {
        let (world, now) = (self.world(), self.camera());
        let selected =
            self.subject().filter(|&node| !self.is_looked_through(node) && world.content(node).lens.is_some());
        let next = || cameras(self).skip_while(|&camera| camera != now).nth(1);
        let camera = selected.or_else(next).or_else(|| cameras(self).next()).unwrap_or(now);
        let (name, picked) = (name_of(world, camera), Some(camera).filter(|&camera| camera != world.camera()));
        self.look_through(picked);
        self.messages.notify(match picked {
            Some(_) => format!("Looking through {name}. An export still uses the scene's camera."),
            None => "Looking through the scene's camera.".to_owned(),
        });
    }

    /// Gives the camera this view in the way that lasts: in its fields, as a key, or through its script.
    pub(super) fn keep_view(&mut self) {
        let keyed = self.keyed(Some(self.camera()));
        if view::is_keyed(&keyed) || self.is_scripted(Transform::Position) || self.is_scripted(Transform::Rotation) {
            return self.key_view();
        }
        let shot = Shot::new(&self.playback.snapshot().world, self.camera(), &self.view.viewport().view);
        match shot.keep(&mut self.editing, &keyed) {
            Ok(()) => {
                self.view.hand_over(self.playback.snapshot());
                self.messages.notify(format!("This view is now the camera's. {} saves it.", keys::label("control+s")));
            }
            Err(problem) => drop(self.messages.refuse(&problem)),
        }
    }

    /// Keys this view, even if the camera has no keys yet.
    pub fn key_view(&mut self) {
        let (camera, keyed) = (self.camera(), self.keyed(Some(self.camera())));
        let shot = Shot::new(self.world(), camera, &self.view.viewport().view);
        let [moves, turns] = [Transform::Position, Transform::Rotation].map(|it| self.is_scripted(it));
        // A script may shake a keyed camera, or aim it as keys move it.
        if (moves || turns) && !keyed.touches(&["position"]) {
            let lines = shot.script();
            self.messages.announce(format!(
                "A script moves this camera, so the view is on the clipboard, to paste into it:\n{}",
                lines.trim_end()
            ));
            (self.requests.copied, self.shown.is_bare) = (Some(lines), false);
            return;
        }
        match shot.keys(&keyed, !turns || keyed.touches(&["look_at"]) || keyed.touches(&["rotation"])) {
            Ok(edits) => {
                if self.key_and_tell(edits, None) {
                    self.view.hand_over(self.playback.snapshot());
                    // The timeline shows the tracks of the selection, or else of the scene and its own camera.
                    if self.selection.node().is_none() && camera != self.world().own_camera() {
                        self.select(Some(camera));
                    }
                }
            }
            Err(problem) => drop(self.messages.refuse(&problem)),
        }
    }

    fn is_scripted(&self, transform: Transform) -> bool {
        locks::running_numbers(self.playback.snapshot(), self.camera(), transform).iter().any(Option::is_some)
    }

    /// The node whose guides and paths are drawn: the selected one, or else the camera once the view has left it.
    pub fn subject(&self) -> Option<NodeId> {
        let camera = self.view.is_steered().then(|| self.camera());
        self.selection.node().or(camera).filter(|_| self.shown.has(keys::Element::Interface))
    }

    /// Whether the mouse steers this node. It then has no guides that a drag could catch by mistake, but for its path.
    pub fn is_looked_through(&self, node: NodeId) -> bool {
        node == self.camera() && !self.view.is_free()
    }

    /// The node that is keyed when the user asks for a key, unless that is the view.
    pub fn posed_node(&self) -> Option<NodeId> {
        let camera = self.view.is_free().then(|| self.camera());
        self.selection.node().or(camera).filter(|&node| !self.is_looked_through(node))
    }

    /// Keeps a view from outside still, before a change that would move the camera.
    pub fn steady_view(&mut self, moved: NodeId) {
        if self.view.is_steered() && self.world().lineage(self.camera()).any(|above| above == moved) {
            self.view.set_free();
        }
    }
}
