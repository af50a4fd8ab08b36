//! The timeline's three columns, which the ruler and every row share: names, time, and tools.

use egui::{Align, Layout, Painter, Rangef, Rect, Sense, Ui, UiBuilder, vec2};

use crate::window::timeline::axis::Axis;
use crate::window::ui::theme;

pub const ROW_HEIGHT: f32 = 22.0;
/// Room at each end of the axis, so that what lies at an end shows whole.
pub const MARGIN: f32 = 8.0;

#[derive(Clone, Copy)]
pub struct Columns {
    pub names: Rangef,
    pub lanes: Rangef,
    pub tools: Rangef,
    pub axis: Axis,
}

/// The three parts of a row.
#[derive(Clone, Copy)]
pub struct Row {
    pub name: Rect,
    pub lane: Rect,
    pub tools: Rect,
}

impl Columns {
    pub fn at(&self, heights: Rangef) -> Row {
        let [name, lane, tools] = [self.names, self.lanes, self.tools].map(|x| Rect::from_x_y_ranges(x, heights));
        Row { name, lane, tools }
    }

    /// Adds a row below those that `ui` has.
    pub fn row(&self, ui: &mut Ui, height: f32) -> Row {
        let (rect, _) = ui.allocate_exact_size(vec2(ui.available_width(), height), Sense::hover());
        ui.painter().hline(self.lanes, rect.bottom() - 0.5, (1.0, theme::CARD));
        self.at(rect.y_range())
    }

    /// A painter that stays within the lanes.
    pub fn painter(&self, ui: &Ui) -> Painter {
        ui.painter_at(Rect::from_x_y_ranges(self.lanes, ui.clip_rect().y_range()))
    }
}

/// A place for quiet controls, from the left of `rect`.
pub fn from_left(ui: &mut Ui, rect: Rect) -> Ui {
    controls(ui, rect, Layout::left_to_right(Align::Center))
}

pub fn from_right(ui: &mut Ui, rect: Rect) -> Ui {
    controls(ui, rect, Layout::right_to_left(Align::Center))
}

/// Lays out `content` from the left of what a `from_right` place has left.
pub fn fill<R>(ui: &mut Ui, content: impl FnOnce(&mut Ui) -> R) -> R {
    ui.with_layout(Layout::left_to_right(Align::Center), content).inner
}

fn controls(ui: &mut Ui, rect: Rect, layout: Layout) -> Ui {
    let mut ui = ui.new_child(UiBuilder::new().max_rect(rect).layout(layout));
    ui.visuals_mut().widgets.inactive.weak_bg_fill = theme::CARD;
    ui.spacing_mut().item_spacing = vec2(4.0, 4.0);
    ui.style_mut().wrap_mode = Some(egui::TextWrapMode::Extend);
    ui
}

/// Whether a drag snaps. Some desktops take Alt for themselves, so Ctrl turns it off too.
pub fn is_snapping(ui: &Ui) -> bool {
    ui.input(|input| !input.modifiers.command && !input.modifiers.alt)
}
