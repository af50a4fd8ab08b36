//! Where each card goes. They line the window's edges, and the picture gets the room that is left.

use egui::{Context, Ui, Vec2};

use super::cards::{buffers, clip, dialogs, help, inspector, params, problems, readouts, toolbar, tree};
use super::dock::Dock;
use super::overlay;
use super::theme::{self, GAP};
use super::timeline;
use super::widgets::section;
use crate::player::Command;
use crate::window::input::keys::Element;
use crate::window::session::Session;

const TREE_WIDTH: f32 = 220.0;
const SIDE_WIDTH: f32 = 326.0;
/// In a narrower window the side card starts hidden.
const ROOMY_WIDTH: f32 = 640.0;
/// No card is opened that would leave the picture less room than this.
const LEAST_ROOM: Vec2 = Vec2::new(120.0, 80.0);
/// The shares of the window's height that problems may take, and that the timeline may until it is resized.
const PROBLEMS_SHARE: f32 = 0.3;
const TIMELINE_SHARE: f32 = 0.35;
/// A timeline that is no higher than this is only a bar, with nothing to resize.
const BAR_HEIGHT: f32 = 48.0;
/// The least that resizing leaves the timeline.
const LEAST_TIMELINE: f32 = 90.0;

/// What the cards remember from frame to frame.
#[derive(Default)]
pub struct Panels {
    tree: tree::Tree,
    timeline: timeline::Timeline,
    /// The most that the timeline may take, once the user has resized it.
    timeline_height: Option<f32>,
    problems: problems::Problems,
    timings: readouts::Timings,
    buffers: buffers::Buffers,
    /// Whether the player is sending scripts' variables.
    is_inspecting: bool,
    has_been_shown: bool,
}

impl Panels {
    pub fn show(&mut self, context: &Context, session: &mut Session) {
        let window = context.content_rect();
        if !std::mem::replace(&mut self.has_been_shown, true) && window.width() < ROOMY_WIDTH {
            session.shown.set(Element::Side, false);
        }
        session.requests.copied.take().into_iter().for_each(|text| context.copy_text(text));
        session.playback.watch_clock(session.shown.has(Element::Tracks));
        session.glimpses.are_wanted = false;
        let mut dock = Dock { context, free: window.shrink(GAP) };
        if dock.free.width() >= LEAST_ROOM.x && dock.free.height() >= LEAST_ROOM.y {
            self.cards(&mut dock, session);
        }
        let room = Some(dock.free).filter(|free| *free != window.shrink(GAP));
        session.view.placement.room = room.map(|room| [room.min, room.max].map(|at| glam::vec2(at.x, at.y)));
        if session.shown.has(Element::Interface) {
            overlay::show(context, session, room.unwrap_or(window));
        }
        if session.requests.leaving.is_some() {
            dialogs::unsaved_changes(context, session);
        } else if session.shown.has(Element::Help) {
            help::show(context, session);
        }
    }

    fn cards(&mut self, dock: &mut Dock, session: &mut Session) {
        let is_high = |dock: &Dock| dock.free.height() >= LEAST_ROOM.y + BAR_HEIGHT;
        let is_wide = |dock: &Dock, width: f32| dock.free.width() >= LEAST_ROOM.x + width;
        let height = dock.context.content_rect().height();
        if session.shown.has(Element::Interface) && is_high(dock) {
            dock.top("toolbar", theme::bar(), |ui| toolbar::show(ui, session));
        }
        let has_timeline = session.playback.has_timeline() || session.shown.has(Element::Tracks);
        if session.shown.has(Element::Interface) && has_timeline && is_high(dock) {
            self.timeline(dock, session);
        }
        if self.problems.follow(session) {
            dock.bottom("problems", self.problems.frame(), height * PROBLEMS_SHARE, |ui| {
                self.problems.show(ui, session)
            });
        }
        if (session.shown.has(Element::Tree) || session.shown.has(Element::Timings)) && is_wide(dock, TREE_WIDTH) {
            let mut column = dock.left_column(TREE_WIDTH);
            if session.shown.has(Element::Timings) {
                column.bottom("timings", theme::card(), height, |ui| self.timings.show(ui, session));
            }
            if session.shown.has(Element::Tree) {
                column.fill("tree", theme::card(), |ui| self.tree.show(ui, session));
            }
        }
        // Under the side card, a notice comes and goes without moving the picture.
        if session.shown.has(Element::Side) && is_wide(dock, SIDE_WIDTH) {
            let mut column = dock.right_column(SIDE_WIDTH);
            dialogs::notice(&mut column, session);
            let (frame, scroll) = theme::scrolling_card();
            column.fill("side", frame, |ui| _ = scroll.show(ui, |ui| self.side(ui, session)));
        } else {
            dialogs::notice(dock, session);
        }
        if session.shown.has(Element::Output) && is_high(dock) {
            dock.bottom("output", theme::card(), dock.free.height() - LEAST_ROOM.y, |ui| readouts::output(ui, session));
        }
    }

    /// The timeline may take any height up to the `available_height` that it is given.
    fn timeline(&mut self, dock: &mut Dock, session: &mut Session) {
        let (room, usual) = (dock.free, (dock.context.content_rect().height() * TIMELINE_SHARE).round());
        let most = self.timeline_height.unwrap_or(usual).min(room.height() - LEAST_ROOM.y - GAP);
        let height = dock.bottom("timeline", theme::bar(), most, |ui| self.timeline.show(ui, session));
        if let Some(top) = (height > BAR_HEIGHT).then(|| dock.grip("timeline's grip")).flatten() {
            self.timeline_height = Some((room.bottom() - top).max(LEAST_TIMELINE));
        }
    }

    fn side(&mut self, ui: &mut Ui, session: &mut Session) {
        let selected = session.selection.node();
        if !session.playback.snapshot().scene.params.is_empty() {
            section(ui, "Parameters", true, |ui| params::show(ui, session));
        }
        match selected {
            _ if let Some(index) = session.selected_clip() => clip::show(ui, session, index),
            Some(node) => inspector::node(ui, session, node),
            None => {
                session.glimpses.are_wanted = session.playback.snapshot().frame.buffers.is_some()
                    && section(ui, "Buffers", true, |ui| self.buffers.show(ui, &mut session.glimpses));
                section(ui, "Camera", true, |ui| inspector::camera(ui, session));
                section(ui, "Scene", true, |ui| inspector::scene(ui, session));
            }
        }
        let has_scripts = !session.playback.snapshot().timings.scripts.is_empty();
        let is_inspecting =
            has_scripts && section(ui, "Script variables", false, |ui| readouts::variables(ui, session));
        if std::mem::replace(&mut self.is_inspecting, is_inspecting) != is_inspecting {
            session.playback.send(Command::Inspect(is_inspecting));
        }
    }
}
