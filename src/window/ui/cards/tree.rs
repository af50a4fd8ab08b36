//! The node tree and its search. Only the rows in sight are laid out, so its cost does not follow the scene's size.

use egui::text::{CCursor, CCursorRange};
use egui::{
    Align2, CursorIcon, Key, Popup, Rect, ScrollArea, Sense, Stroke, StrokeKind, TextEdit, TextStyle, Ui, pos2, vec2,
};
use foldhash::HashSet;

use super::node_menus;
use crate::window::changes::nodes::Destination;
use crate::window::input::keys::Action;
use crate::window::session::Session;
use crate::window::ui::icons::Icon;
use crate::window::ui::theme::{self, ROW_HEIGHT};
use crate::world::{NodeId, World};

const INDENT: f32 = 12.0;
/// Deeper rows are indented no further, so that their names stay in sight.
const MAX_INDENT_LEVELS: usize = 10;
const ADD_WIDTH: f32 = 44.0;
/// How fast the list scrolls while a node is dragged past its end, in points a second.
const DRAG_SCROLL_SPEED: f32 = 400.0;

#[derive(Default)]
pub struct Tree {
    query: String,
    /// By `World::key`, so that branches stay open across saves.
    open: HashSet<u64>,
    /// Each node that is listed, with its depth.
    rows: Vec<(NodeId, usize)>,
    /// The structure that `rows` belongs to. `None` once they must be listed again.
    listed_stamp: Option<u64>,
    /// The selection that was last brought into sight.
    revealed: Option<u64>,
    /// The key of the node that is being renamed, what has been typed, and whether the field has yet to get the keyboard.
    renaming: Option<(u64, String, bool)>,
    /// Whether the selected node is being dragged.
    is_dragging: bool,
}

impl Tree {
    pub fn show(&mut self, ui: &mut Ui, session: &mut Session) {
        let search = ui.horizontal(|ui| self.search_and_add(ui, session)).inner;
        if std::mem::take(&mut session.requests.wants_search) {
            search.request_focus();
        }
        if search.changed() {
            self.listed_stamp = None;
        }
        if let Some(node) = session.selection.node().filter(|_| std::mem::take(&mut session.requests.wants_rename)) {
            let name = session.world().label(node).name.unwrap_or_default().to_owned();
            (self.renaming, self.revealed) = (Some((session.world().key(node), name, true)), None);
            self.query.clear();
        }
        let to_reveal = self.open_way_to_selection(session);
        self.list(session.world());
        if search.lost_focus() && ui.input(|input| input.key_pressed(Key::Enter)) && self.is_searching() {
            session.select(self.rows.first().map(|(node, _)| *node));
        }

        ui.spacing_mut().item_spacing.y = 0.0;
        let mut scroll = ScrollArea::vertical().auto_shrink(false);
        scroll = scroll.max_height(ui.available_height() - ROW_HEIGHT);
        if let Some(row) = to_reveal.and_then(|wanted| self.rows.iter().position(|(node, _)| *node == wanted)) {
            scroll = scroll.vertical_scroll_offset((row as f32 * ROW_HEIGHT - ui.available_height() / 2.0).max(0.0));
        }
        // One more row is the place to drop a node after all the others.
        scroll.show_rows(ui, ROW_HEIGHT, self.rows.len() + 1, |ui, range| {
            let top = ui.cursor().top() - range.start as f32 * ROW_HEIGHT;
            (range.start..range.end.min(self.rows.len())).for_each(|row| self.row(ui, session, row));
            self.drag(ui, session, top);
        });
        ui.add_space(4.0);
        let total = session.world().node_count();
        let of_total = if total == 1 { "1 node".to_owned() } else { format!("{total} nodes") };
        let count = if self.is_searching() { format!("{} of {of_total}", self.rows.len()) } else { of_total };
        ui.label(egui::RichText::new(count).small().weak());
    }

    fn search_and_add(&mut self, ui: &mut Ui, session: &mut Session) -> egui::Response {
        let width = ui.available_width() - ADD_WIDTH - ui.spacing().item_spacing.x;
        let search = ui.add_sized([width, ROW_HEIGHT], TextEdit::singleline(&mut self.query).hint_text("Search nodes"));
        let add =
            ui.add_sized([ADD_WIDTH, ROW_HEIGHT], egui::Button::new("Add")).on_hover_text(Action::AddNode.tooltip());
        if std::mem::take(&mut session.requests.wants_add_menu) {
            Popup::open_id(ui.ctx(), Popup::default_response_id(&add));
        }
        Popup::menu(&add).show(|ui| node_menus::add(ui, session));
        search
    }

    /// Shows where the dragged node would go, and moves it there on release. `top` is that of the first row.
    fn drag(&mut self, ui: &mut Ui, session: &mut Session, top: f32) {
        let (pointer, is_down) = ui.input(|input| (input.pointer.latest_pos(), input.pointer.primary_down()));
        let dragged = session.selection.node().zip(pointer).filter(|_| self.is_dragging);
        self.is_dragging = is_down && dragged.is_some();
        let (Some((node, pointer)), area) = (dragged, ui.clip_rect()) else { return };
        ui.ctx().set_cursor_icon(CursorIcon::Grabbing);
        if !area.x_range().contains(pointer.x) {
            return;
        } else if !area.contains(pointer) {
            let points = DRAG_SCROLL_SPEED * ui.input(|input| input.stable_dt).min(0.1);
            let delta = vec2(0.0, if pointer.y < area.top() { points } else { -points });
            ui.scroll_with_delta_animation(delta, egui::style::ScrollAnimation::none());
            return ui.ctx().request_repaint();
        }
        let place = ((pointer.y - top) / ROW_HEIGHT).max(0.0);
        let (row, within) = ((place as usize).min(self.rows.len()), place.fract());
        let (destination, line) = match (self.rows.get(row), self.rows.get(row + 1)) {
            (None, _) => (Destination::Inside(None), Some((row, 0))),
            (Some(&(over, _)), _) if over == node => return,
            (Some(&(over, depth)), _) if within < 0.25 => (Destination::Before(over), Some((row, depth))),
            (Some(&(over, _)), _) if within < 0.75 => (Destination::Inside(Some(over)), None),
            (Some(&(_, depth)), Some(&(child, deeper))) if deeper > depth => {
                (Destination::Before(child), Some((row + 1, deeper)))
            }
            (Some(&(over, depth)), _) => (Destination::After(over), Some((row + 1, depth))),
        };
        let (stroke, across) = (Stroke::new(2.0, theme::ACCENT), ui.max_rect().x_range());
        let top_of = |row: usize| top + row as f32 * ROW_HEIGHT;
        match line {
            Some((row, depth)) => {
                ui.painter().hline(across.min + indent(depth) + 14.0..=across.max, top_of(row), stroke)
            }
            None => ui.painter().rect_stroke(
                Rect::from_x_y_ranges(across, top_of(row)..=top_of(row + 1)),
                4,
                stroke,
                StrokeKind::Inside,
            ),
        };
        if !is_down {
            session.move_node(node, destination);
        }
    }

    /// The field in place of a name. Enter or leaving it renames the node, and Esc does not.
    fn name_field(&mut self, ui: &mut Ui, session: &mut Session, node: NodeId, rect: Rect) {
        let Some((_, typed, is_new)) = &mut self.renaming else { return };
        let mut inner = ui.new_child(egui::UiBuilder::new().max_rect(rect));
        let mut field = TextEdit::singleline(typed)
            .id_salt("new name")
            .hint_text("no name")
            .desired_width(rect.width())
            .show(&mut inner);
        if std::mem::take(is_new) {
            field.response.request_focus();
            field
                .state
                .cursor
                .set_char_range(Some(CCursorRange::two(CCursor::new(0), CCursor::new(typed.chars().count()))));
            field.state.store(ui.ctx(), field.response.id);
        } else if let Some((_, name, _)) = self.renaming.take_if(|_| !field.response.has_focus())
            && !ui.input(|input| input.key_pressed(Key::Escape))
        {
            session.rename_node(node, &name);
        }
    }

    fn is_searching(&self) -> bool {
        !self.query.trim().is_empty()
    }

    /// Returns the selected node if it was selected elsewhere since the last frame.
    fn open_way_to_selection(&mut self, session: &Session) -> Option<NodeId> {
        let key = session.selection.key();
        let is_new = std::mem::replace(&mut self.revealed, key) != key;
        let node = session.selection.node().filter(|_| is_new)?;
        self.open.extend(session.world().lineage(node).skip(1).map(|above| session.world().key(above)));
        self.listed_stamp = None;
        Some(node)
    }

    fn list(&mut self, world: &World) {
        if self.listed_stamp.replace(world.structure_stamp()) != Some(world.structure_stamp()) {
            self.rows = if self.is_searching() { matches(world, self.query.trim()) } else { self.open_branches(world) };
        }
    }

    fn open_branches(&self, world: &World) -> Vec<(NodeId, usize)> {
        let mut rows = Vec::new();
        let mut levels = vec![world.children(None)];
        while let Some(siblings) = levels.last_mut() {
            let Some(node) = siblings.next() else {
                levels.pop();
                continue;
            };
            rows.push((node, levels.len() - 1));
            if self.open.contains(&world.key(node)) {
                levels.push(world.children(Some(node)));
            }
        }
        rows
    }

    fn row(&mut self, ui: &mut Ui, session: &mut Session, row: usize) {
        let (node, depth) = self.rows[row];
        let world = session.world();
        let (rect, response) =
            ui.allocate_exact_size(vec2(ui.available_width(), ROW_HEIGHT), Sense::CLICK | Sense::DRAG);
        let is_selected = session.selection.node() == Some(node);
        if is_selected || response.hovered() {
            ui.painter().rect_filled(rect, 4, if is_selected { theme::ACCENT_FILL } else { theme::CONTROL });
        }
        let arrow = Rect::from_min_size(rect.min + vec2(indent(depth), 0.0), vec2(18.0, ROW_HEIGHT));
        let key = world.key(node);
        let is_branch = !self.is_searching() && world.children(Some(node)).next().is_some();
        if is_branch {
            let icon = if self.open.contains(&key) { Icon::Open } else { Icon::Closed };
            icon.paint(ui.painter(), arrow.center(), theme::FAINT_TEXT);
        }

        if self.renaming.as_ref().is_some_and(|(renamed, ..)| *renamed == key) {
            return self.name_field(ui, session, node, rect.with_min_x(arrow.right() - 4.0));
        }
        let (name, start) = match self.is_searching() {
            true => (world.path(node), rect.left() + 4.0),
            false => (world.label(node).to_string(), arrow.right()),
        };
        let color = if world.is_shown(node) { theme::TEXT } else { theme::FAINT_TEXT.gamma_multiply(0.7) };
        let name = ui.painter().layout_no_wrap(name, TextStyle::Body.resolve(ui.style()), color);
        let (width, right) = (name.size().x, rect.right() - 8.0);
        // A path that is too long shows its end.
        let place = pos2(start.min(right - width), rect.center().y - name.size().y / 2.0);
        ui.painter_at(rect.with_min_x(start)).galley(place, name, color);
        if start + width + 48.0 < right {
            let (place, font) = (pos2(right, rect.center().y), TextStyle::Small.resolve(ui.style()));
            ui.painter().text(place, Align2::RIGHT_CENTER, kind(world, node), font, theme::FAINT_TEXT);
        }

        let on_arrow = is_branch && response.interact_pointer_pos().is_some_and(|pointer| arrow.contains(pointer));
        let starts_drag = response.drag_started_by(egui::PointerButton::Primary);
        if response.clicked() && on_arrow {
            if !self.open.remove(&key) {
                self.open.insert(key);
            }
            self.listed_stamp = None;
        } else if response.clicked() || response.secondary_clicked() || starts_drag {
            self.is_dragging = starts_drag;
            self.revealed = Some(key);
            session.select(Some(node));
            if response.double_clicked() {
                session.perform(Action::FrameSelection);
            }
        }
        response.context_menu(|ui| node_menus::of_node(ui, session, node));
    }
}

fn indent(depth: usize) -> f32 {
    depth.min(MAX_INDENT_LEVELS) as f32 * INDENT
}

/// The nodes whose name contains `query`, or, for a path or a pattern, those that a script would find with it.
fn matches(world: &World, query: &str) -> Vec<(NodeId, usize)> {
    if query.contains(['/', '*']) {
        return world.find(query, None).nodes().iter().map(|&node| (node, 0)).collect();
    }
    let query = query.to_lowercase();
    let found = world.nodes().filter(|&node| world.label(node).to_string().to_lowercase().contains(&query));
    found.map(|node| (node, 0)).collect()
}

fn kind(world: &World, node: NodeId) -> &'static str {
    let content = world.content(node);
    let kinds = [
        ("overlay", world.parent(node).is_none() && world.in_overlay(node)),
        ("light", content.light.is_some()),
        ("camera", content.lens.is_some()),
        ("model", content.model.is_some()),
        ("script", world.script(node).is_some()),
    ];
    kinds.iter().find(|(_, is_it)| *is_it).map_or("", |(kind, _)| kind)
}
