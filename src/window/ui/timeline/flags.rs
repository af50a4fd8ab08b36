//! Markers, as flags with their names.

use egui::{Color32, CornerRadius, FontId, Painter, Rangef, Rect, pos2};

use crate::window::timeline::Timeline;
use crate::window::timeline::axis::Axis;
use crate::window::ui::theme;

const PADDING: f32 = 4.0;
const FILL: Color32 = Color32::from_rgb(0x4a, 0x3e, 0x26);

pub struct Flag {
    pub name: String,
    pub time: f64,
    pub rect: Rect,
}

fn font() -> FontId {
    FontId::proportional(11.0)
}

/// The flags in sight, in a `band` as high as they are. Each ends where the next begins.
pub fn lay_out(painter: &Painter, markers: &[(String, f64)], axis: Axis, band: Rect) -> Vec<Flag> {
    let mut flags: Vec<Flag> = Vec::new();
    for (index, (name, time)) in markers.iter().enumerate() {
        let x = axis.x(*time).round();
        let free_from = flags.last().map_or(band.left(), |flag| flag.rect.right() + 1.0);
        if !band.x_range().contains(x) {
            continue;
        }
        let width = painter.layout_no_wrap(name.clone(), font(), theme::WARNING).size().x.round() + 2.0 * PADDING;
        // Markers at one time stand side by side, so that each can be reached.
        let next = markers[index + 1..].iter().find(|(_, next)| next > time);
        let left = if flags.last().is_some_and(|flag| flag.time == *time) { free_from } else { x };
        let right = (left + width).min(next.map_or(band.right(), |(_, next)| axis.x(*next).round() - 1.0));
        let across = match next {
            None if x + width > band.right() && x - width >= free_from => Rangef::new(x + 1.0 - width, x + 1.0),
            _ => Rangef::new(left, right.max(left + PADDING)),
        };
        flags.push(Flag { name: name.clone(), time: *time, rect: Rect::from_x_y_ranges(across, band.y_range()) });
    }
    flags
}

/// Each flag has a line down to `bottom`.
pub fn paint(painter: &Painter, flags: &[Flag], timeline: &Timeline, axis: Axis, bottom: f32) {
    for Flag { name, time, rect } in flags {
        let (is_chosen, x) = (timeline.chosen.markers.contains(name), axis.x(*time).round() + 0.5);
        let (fill, ink) = if is_chosen { (theme::WARNING, theme::WELL) } else { (FILL, theme::WARNING) };
        let (west, east) = if rect.center().x < x { (3, 0) } else { (0, 3) };
        painter.rect_filled(*rect, CornerRadius { nw: west, sw: west, ne: east, se: east }, fill);
        painter.vline(x, rect.top()..=bottom, (1.0, theme::WARNING));
        if rect.width() > 3.0 * PADDING {
            let at = pos2(rect.left() + PADDING, rect.center().y);
            painter.with_clip_rect(rect.expand2([-2.0, 2.0].into())).text(
                at,
                egui::Align2::LEFT_CENTER,
                name,
                font(),
                ink,
            );
        }
    }
}
