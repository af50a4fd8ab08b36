//! Cards along the edges of a rectangle, each of which takes its room from it.

use egui::{Align2, Area, Context, CursorIcon, Frame, Id, Rect, Sense, Ui, Vec2, vec2};

use super::theme::{self, GAP, ROW_HEIGHT};

pub struct Dock<'a> {
    pub context: &'a Context,
    /// What no card has taken.
    pub free: Rect,
}

impl Dock<'_> {
    /// A card across the top, as high as its content.
    pub fn top(&mut self, name: &str, frame: Frame, content: impl FnOnce(&mut Ui)) {
        self.free.min.y = self.card(name, frame, Align2::LEFT_TOP, self.free.height(), content).bottom() + GAP;
    }

    /// A card across the bottom, as high as its content, which is offered `most` less the margins. Returns its height.
    pub fn bottom(&mut self, name: &str, frame: Frame, most: f32, content: impl FnOnce(&mut Ui)) -> f32 {
        let card = self.card(name, frame, Align2::LEFT_BOTTOM, most.min(self.free.height()), content);
        self.free.max.y = card.top() - GAP;
        card.height()
    }

    /// A card that takes all that is left.
    pub fn fill(self, name: &str, frame: Frame, content: impl FnOnce(&mut Ui)) {
        self.card(name, frame, Align2::LEFT_TOP, self.free.height(), |ui| {
            ui.set_min_height(ui.available_height());
            content(ui);
        });
    }

    pub fn left_column(&mut self, width: f32) -> Self {
        let free = self.free.with_max_x(self.free.left() + width);
        self.free.min.x = free.right() + GAP;
        Self { free, ..*self }
    }

    pub fn right_column(&mut self, width: f32) -> Self {
        let free = self.free.with_min_x(self.free.right() - width);
        self.free.max.x = free.left() - GAP;
        Self { free, ..*self }
    }

    /// Makes the gap above the last bottom card a grip. While it is dragged, returns where that card's top should be.
    pub fn grip(&self, name: &str) -> Option<f32> {
        let area = Area::new(Id::unique(name)).fixed_pos(self.free.left_bottom()).constrain(false).fade_in(false);
        let shown = area.show(self.context, |ui| {
            let (gap, grip) = ui.allocate_exact_size(vec2(self.free.width().max(0.0), GAP), Sense::DRAG);
            let color = if grip.hovered() || grip.dragged() { theme::ACCENT } else { theme::RAIL };
            ui.painter().rect_filled(Rect::from_center_size(gap.center(), vec2(48.0, 2.0)), 1, color);
            grip.on_hover_and_drag_cursor(CursorIcon::ResizeVertical).interact_pointer_pos()
        });
        shown.inner.map(|pointer| (pointer.y + GAP / 2.0).round())
    }

    fn card(&self, name: &str, frame: Frame, corner: Align2, height: f32, content: impl FnOnce(&mut Ui)) -> Rect {
        let id = Id::unique(name);
        let area = Area::new(id).pivot(corner).fixed_pos(corner.pos_in_rect(&self.free)).constrain(false);
        let inside = (vec2(self.free.width(), height) - frame.total_margin().sum()).max(Vec2::splat(ROW_HEIGHT));
        let earlier = self.context.memory(|memory| memory.area_rect(id));
        let shown = area.fade_in(false).show(self.context, |ui| {
            frame.show(ui, |ui| {
                ui.set_width(inside.x);
                ui.set_max_height(inside.y);
                content(ui);
            });
        });
        // egui positions a card by its previous size, so lay out again if the size has changed.
        if earlier.is_some_and(|earlier| (earlier.size() - shown.response.rect.size()).length() > 0.5) {
            self.context.request_discard("a card changed size");
        }
        shown.response.rect
    }
}
