//! Where each card goes. They hug the window's edges, and leave the middle to the picture.

use egui::{Align2, Context, CursorIcon, LayerId, Rect, Ui};

use super::cards::{dialogs, help, inspector, params, problems, readouts, toolbar, tree};
use super::guides::Guides;
use super::theme::{self, GAP};
use super::timeline;
use super::widgets::{card, section};
use crate::player::Command;
use crate::window::input::keys::Element;
use crate::window::session::Session;

const TREE_WIDTH: f32 = 220.0;
const SIDE_WIDTH: f32 = 308.0;
/// In a narrower window the side card starts folded, and in one half as wide it is left out.
const ROOMY_WIDTH: f32 = 800.0;
/// The share of the window's height that problems may cover.
const PROBLEMS_SHARE: f32 = 0.3;

/// What the cards remember from frame to frame.
#[derive(Default)]
pub struct Panels {
    tree: tree::Tree,
    timeline: timeline::Timeline,
    problems: problems::Problems,
    timings: readouts::Timings,
    /// Whether the player is sending scripts' variables.
    is_inspecting: bool,
}

impl Panels {
    pub fn show(&mut self, context: &Context, session: &mut Session) {
        let window = context.content_rect();
        let mut free = window.shrink(GAP);
        let has_interface = session.shown.has(Element::Interface);
        if has_interface {
            guides(context, session);
        }
        if has_interface && (session.playback.has_timeline() || session.shown.has(Element::Tracks)) {
            let room = free.with_min_y(free.bottom() - window.height() * 0.4);
            let bar = card(context, "timeline", theme::bar(), Align2::LEFT_BOTTOM, room, free.width(), |ui| {
                self.timeline.show(ui, session);
            });
            free.max.y = bar.top() - GAP;
        }
        if self.problems.follow(session) {
            let room = free.with_min_y(free.bottom() - window.height() * PROBLEMS_SHARE);
            let strip =
                card(context, "problems", self.problems.frame(), Align2::LEFT_BOTTOM, room, room.width(), |ui| {
                    self.problems.show(ui, session);
                });
            free.max.y = strip.top() - GAP;
        }
        if has_interface {
            self.cards(context, session, free);
        }
        dialogs::notice(context, session, free);
        if session.requests.leaving.is_some() {
            dialogs::unsaved_changes(context, session);
        } else if session.shown.has(Element::Help) {
            help::show(context, session);
        }
    }

    fn cards(&mut self, context: &Context, session: &mut Session, mut free: Rect) {
        let bar = card(context, "toolbar", theme::bar(), Align2::LEFT_TOP, free, 0.0, |ui| toolbar::show(ui, session));
        let width = context.content_rect().width();
        if width >= ROOMY_WIDTH / 2.0 {
            let room =
                if bar.right() + GAP + SIDE_WIDTH > free.right() { free.with_min_y(bar.bottom() + GAP) } else { free };
            let (frame, scroll) = theme::scrolling_card();
            let side = card(context, "side", frame, Align2::RIGHT_TOP, room, SIDE_WIDTH, |ui| {
                scroll.show(ui, |ui| self.side(ui, session, width >= ROOMY_WIDTH));
            });
            free.max.x = side.left() - GAP;
        }
        free.min.y = bar.bottom() + GAP;
        if session.shown.has(Element::Tree) {
            let tree = card(context, "tree", theme::card(), Align2::LEFT_TOP, free, TREE_WIDTH, |ui| {
                self.tree.show(ui, session);
            });
            free.min.x = tree.right() + GAP;
        }
        if session.shown.has(Element::Timings) {
            card(context, "timings", theme::card(), Align2::LEFT_TOP, free, readouts::TIMINGS_WIDTH, |ui| {
                self.timings.show(ui, session);
            });
        }
        if session.shown.has(Element::Output) {
            let width = free.width().min(readouts::OUTPUT_WIDTH);
            card(context, "output", theme::card(), Align2::LEFT_BOTTOM, free, width, |ui| {
                readouts::output(ui, session)
            });
        }
    }

    fn side(&mut self, ui: &mut Ui, session: &mut Session, is_roomy: bool) {
        let selected = session.selection.node();
        if !session.playback.snapshot().scene.params.is_empty() {
            section(ui, "Parameters", is_roomy, |ui| params::show(ui, session));
        }
        match selected {
            Some(node) => inspector::node(ui, session, node),
            None => drop(section(ui, "Scene", false, |ui| inspector::scene(ui, session))),
        }
        let has_scripts = !session.playback.snapshot().timings.scripts.is_empty();
        let is_inspecting =
            has_scripts && section(ui, "Script variables", false, |ui| readouts::variables(ui, session));
        if std::mem::replace(&mut self.is_inspecting, is_inspecting) != is_inspecting {
            session.playback.send(Command::Inspect(is_inspecting));
        }
    }
}

fn guides(context: &Context, session: &Session) {
    let guides = Guides { painter: &context.layer_painter(LayerId::background()), viewport: session.viewport() };
    let (snapshot, selected) = (session.playback.snapshot(), session.selection.node());
    if session.shown.has(Element::Axes) {
        guides.world_axes();
        selected.into_iter().for_each(|node| guides.node_axes(snapshot.world.world_matrix(node)));
    }
    if session.shown.has(Element::Lights) {
        snapshot.frame.lights.iter().for_each(|light| guides.light(light));
    }
    if session.playback.clock().paused && selected.is_some() && selected == snapshot.selected {
        guides.trace(&snapshot.trace, session.playback.clock().time);
    }
    if let Some((handles, _)) = session.handles() {
        let pointer = session.mouse.pointer.filter(|_| !context.is_pointer_over_egui());
        let lit = session.mouse.dragged_handle.or_else(|| handles.at(pointer?));
        guides.handles(&handles, lit);
        if lit.is_some() {
            context.set_cursor_icon(session.mouse.dragged_handle.map_or(CursorIcon::Grab, |_| CursorIcon::Grabbing));
        }
    }
}
