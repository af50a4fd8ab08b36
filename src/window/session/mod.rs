//! What the window knows and shows, apart from winit and egui.

mod glimpses;
mod messages;
mod shown;

use std::path::PathBuf;
use std::rc::Rc;

pub use self::glimpses::{Glimpse, Glimpses};
use self::messages::Messages;
use self::shown::ShownPanels;
use super::changes::editing::Editing;
use super::changes::locks;
use super::changes::nodes::Trial;
use super::changes::written::Written;
use super::input::handles::{Handle, Handles, Tool};
use super::input::keys::{self, Element};
use super::selection::Selection;
use super::timeline::Timeline;
use super::timeline::clips::Clips;
use super::{News, PictureKey, Settings};
use crate::diagnostic::Diagnostic;
use crate::format::Shape;
use crate::plan::Pose;
use crate::player::{Command, Live, Snapshot};
use crate::render::Overlays;
use crate::source::file_name;
pub use crate::viewing::playback::{Playback, nearest_tick};
pub use crate::viewing::view::WindowView;
use crate::viewing::viewport::Viewport;
use crate::world::{NodeId, Transform, World};

pub struct Session {
    /// The scene or model file, as the user named it.
    pub path: PathBuf,
    pub playback: Playback,
    pub editing: Editing,
    pub trial: Option<Trial>,
    pub selection: Selection,
    pub timeline: Timeline,
    pub clips: Clips,
    pub view: WindowView,
    pub mouse: Mouse,
    pub posed: Vec<Posed>,
    pub shown: ShownPanels,
    pub messages: Messages,
    pub glimpses: Glimpses,
    pub requests: Requests,
}

#[derive(Default)]
pub struct Mouse {
    pub pointer: Option<glam::Vec2>,
    pub tool: Tool,
    pub dragged_handle: Option<Handle>,
    /// Whether a key of a path is being dragged.
    pub drags_point: bool,
}

/// A value that the user has changed at one moment, and may be about to key.
pub struct Posed {
    pub node_key: u64,
    pub time: f64,
    pub path: Vec<&'static str>,
    pub before: serde_json::Value,
}

/// What a key or a button has asked for, and the interface or the event loop carries out.
#[derive(Default)]
pub struct Requests {
    pub wants_search: bool,
    pub wants_add_menu: bool,
    pub wants_rename: bool,
    pub wants_screenshot: bool,
    /// Text for the clipboard.
    pub copied: Option<String>,
    /// What waits for an answer about unsaved changes.
    pub leaving: Option<Leaving>,
    pub has_quit: bool,
}

/// An action that would discard unsaved changes.
pub enum Leaving {
    Quit,
    Open(PathBuf),
}

impl Session {
    pub fn new(live: Rc<Live>, path: PathBuf, snapshot: Snapshot, settings: &Settings) -> Self {
        let mut session = Self {
            editing: Editing::new(live.clone(), &path, settings.is_built_in),
            path,
            playback: Playback::new(live, snapshot),
            trial: None,
            selection: Selection::default(),
            timeline: Timeline::default(),
            clips: Clips::default(),
            view: WindowView::default(),
            mouse: Mouse::default(),
            posed: Vec::new(),
            shown: ShownPanels::new(settings.is_bare),
            messages: Messages::default(),
            glimpses: Glimpses::default(),
            requests: Requests::default(),
        };
        session.messages.add_prints(&session.playback.snapshot().prints);
        session.messages.follow_sound(session.playback.snapshot().sound_failure.as_deref());
        session.view.follow(session.playback.snapshot());
        session.recover_edits();
        session
    }

    /// Takes the player's newest snapshot, and says whether there was one.
    pub fn follow_player(&mut self) -> bool {
        let Some(earlier) = self.playback.follow() else { return false };
        if self.playback.snapshot().disk_changes != earlier.disk_changes {
            self.editing.follow_disk();
        }
        self.recover_edits();
        let snapshot = self.playback.snapshot();
        self.view.follow(snapshot);
        self.selection.follow(&snapshot.world, snapshot.selected);
        self.messages.add_prints(&snapshot.prints);
        self.messages.follow_sound(snapshot.sound_failure.as_deref());
        if let Some(node) = self.selection.find_again(&snapshot.world, |item| self.editing.follow(item)) {
            self.select(Some(node));
        }
        self.judge_trial();
        true
    }

    fn recover_edits(&mut self) {
        if self.editing.recover(&self.path, self.playback.snapshot()) {
            let [save, undo] = ["control+s", "control+z"].map(keys::label);
            self.messages
                .announce(format!("Restored your unsaved changes. {save} saves them, and {undo} takes them back."));
        }
    }

    /// Shows the changes so far, and unless a drag or typing is midway, ends their step of undo.
    /// Says whether that changed what the interface shows.
    pub fn settle_edits(&mut self, is_midway: bool) -> bool {
        let state = |editing: &Editing| (editing.edits().is_dirty(), editing.conflicts().len());
        let before = state(&self.editing);
        if !is_midway {
            self.editing.finish_step();
        }
        self.editing.show_changes();
        let refusal = self.editing.take_refusal();
        let is_new_refusal = refusal.is_some_and(|refusal| self.messages.refuse(&refusal));
        is_new_refusal || before != state(&self.editing)
    }

    pub fn world(&self) -> &World {
        &self.playback.snapshot().world
    }

    pub fn select(&mut self, node: Option<NodeId>) {
        self.selection = Selection::new(self.world(), node);
        self.clips.selected = None;
        self.playback.send(Command::Select(node));
    }

    pub fn viewport(&self) -> Viewport {
        self.view.viewport()
    }

    pub fn picture_key(&self) -> PictureKey {
        let outlined = self.shown.has(Element::Interface).then(|| self.selection.slots().clone());
        let overlays = Overlays { mode: self.view.mode, outlined: outlined.unwrap_or_default() };
        let size = self.view.placement.picture().size;
        PictureKey { picture: self.playback.snapshot().picture, view: self.viewport().view, size, overlays }
    }

    /// The subject's handles and the value that they change, if that is written somewhere and would show.
    pub fn handles(&self) -> Option<(Handles, Written)> {
        let (world, node) = (self.world(), self.subject()?);
        let tool = self.mouse.tool;
        let written = self.written(node, tool.transform())?;
        let handles = match locks::shape_of(world, node) {
            Some(Shape::Caption(caption)) => {
                let locked = written.arguments(&self.editing).map(|name| name.is_some());
                let pose = Pose { position: caption.at.dvec2().extend(0.0), ..Pose::IDENTITY };
                Handles::on_picture(tool, self.viewport(), glam::DAffine3::IDENTITY, pose)?.without(locked)
            }
            // The file places a reparented node in another space than the one that it is now in.
            _ if world.is_reparented(node) || self.is_looked_through(node) => return None,
            _ if world.in_overlay(node) => {
                let parent = world.flat_parent_place(node).matrix(self.viewport().aspect().into());
                let handles = Handles::on_picture(tool, self.viewport(), parent, world.pose(node))?;
                handles.without(self.locked_numbers(node, tool.transform(), &written))
            }
            _ => {
                let (pose, parent) = (world.pose(node), world.world_from_parent(node));
                let handles = Handles::new(tool, self.viewport(), parent, pose.position, pose.rotation.as_vec3())?;
                handles.without(self.locked_numbers(node, tool.transform(), &written))
            }
        };
        Some((handles, written))
    }

    /// Whether the file's numbers can be edited although the node has moved away from them.
    pub fn is_unlocked(&self, node: NodeId) -> bool {
        self.selection.is_unlocked || locks::is_left_to_physics(self.playback.snapshot(), node)
    }

    /// Which of a transform's numbers cannot be edited, because a prefab's argument or a script sets them.
    pub fn locked_numbers(&self, node: NodeId, transform: Transform, written: &Written) -> [bool; 3] {
        let arguments = written.arguments(&self.editing);
        let running = locks::running_numbers(self.playback.snapshot(), node, transform);
        let is_scripted = |axis: usize| running[axis].is_some() && !self.is_unlocked(node);
        [0, 1, 2].map(|axis| arguments[axis].is_some() || is_scripted(axis) || (axis == 2 && written.lacks_roll()))
    }

    pub fn title(&self) -> String {
        let mark = if self.editing.has_changes_to_lose() { "*" } else { "" };
        format!("{mark}{} - pinwheel", file_name(&self.path))
    }

    /// Errors first.
    pub fn problems(&self) -> Vec<Diagnostic> {
        let of_player = self.trial.as_ref().map_or(&*self.playback.snapshot().problems, |trial| &trial.known_problems);
        let of_scene = self.editing.problems().chain(of_player);
        let mut problems: Vec<_> = of_scene.chain(&self.messages.device_problems).cloned().collect();
        problems.sort_by_key(|problem| !problem.is_error());
        problems
    }

    pub fn report(&mut self, tell: &mut dyn FnMut(News)) {
        tell(News::Replacements(&self.playback.snapshot().scene.shader_replacements));
        self.messages.untold_lines.drain(..).for_each(|line| tell(News::Line(&line)));
        tell(News::Problems(&self.problems()));
    }
}
