//! The ruler: round times, scrubbing and the loop.

use egui::{Color32, FontId, Painter, Rangef, Rect, Sense, Stroke, Ui, pos2};

use super::{columns, navigate};
use crate::window::session::{Playback, Session, nearest_tick};
use crate::window::timeline::axis::Axis;
use crate::window::timeline::snap::Snap;
use crate::window::ui::theme;

pub const HEIGHT: f32 = 30.0;
/// How far below the ruler's top the playhead runs.
pub const RAIL: f32 = 21.0;

#[derive(Default)]
pub struct Ruler {
    grip: Option<Grip>,
}

#[derive(Clone, Copy)]
enum Grip {
    Playhead { was_playing: bool, time: Option<f64> },
    Loop { from: f64 },
}

impl Ruler {
    /// Scrubs, or with Shift sets the loop. The pointer snaps to markers and to the selection's keys.
    pub fn follow_pointer(&mut self, ui: &Ui, session: &mut Session, rect: Rect, axis: Axis) {
        let response = ui.interact(rect, ui.scope_id().with("ruler"), Sense::DRAG);
        let is_left = ui.input(|input| input.pointer.primary_down() || input.pointer.primary_released());
        let playback = &mut session.playback;
        if let Some(pointer) = response.interact_pointer_pos().filter(|_| is_left) {
            let length = playback.timeline_length();
            let time = navigate::dragged_time(ui, pointer.x, axis, &mut session.timeline.zoom, length);
            let (markers, keys) = (&session.timeline.markers, &session.timeline.key_times);
            let landing = Snap { axis, markers, others: keys, is_on: columns::is_snapping(ui) }.land(time);
            let now = if landing.is_on_target { landing.time } else { nearest_tick(landing.time) };
            self.drag_to(playback, now.clamp(axis.start, axis.end), ui.input(|input| input.modifiers.shift));
        }
        if !response.is_pointer_button_down_on()
            && let Some(Grip::Playhead { was_playing: true, .. }) = self.grip.take()
        {
            playback.set_paused(false);
        }
    }

    fn drag_to(&mut self, playback: &mut Playback, now: f64, has_shift: bool) {
        let grip = self.grip.get_or_insert_with(|| match has_shift {
            true => Grip::Loop { from: now },
            false => Grip::Playhead { was_playing: !playback.clock().paused, time: None },
        });
        match grip {
            Grip::Loop { from } => {
                let range = Some((from.min(now), from.max(now))).filter(|(start, end)| start < end);
                if range != playback.clock().loop_range {
                    playback.set_loop(range);
                }
            }
            Grip::Playhead { time, .. } => {
                if time.replace(now) != Some(now) {
                    playback.pause_at(now);
                }
                playback.shown_time = now;
            }
        }
    }
}

/// Paints all but the playhead. Numbers keep clear of the spans that are `taken`.
pub fn paint(painter: &Painter, playback: &Playback, rect: Rect, axis: Axis, taken: &[Rangef]) {
    let (snapshot, y) = (playback.snapshot(), rect.top() + RAIL);
    let band = |(start, end): (f64, f64), thickness: f32, color: Color32| {
        let across = Rangef::new(axis.x(start.max(axis.start)), axis.x(end.min(axis.end)));
        if across.span() > 0.0 {
            painter.rect_filled(Rect::from_x_y_ranges(across, Rangef::point(y).expand(thickness / 2.0)), 2, color);
        }
    };
    if let Some(range) = playback.clock().loop_range {
        band(range, 14.0, theme::ACCENT_FILL);
    }
    for (time, has_number) in axis.ticks() {
        let x = painter.round_to_pixel_center(axis.x(time));
        let (height, color) = if has_number { (8.0, theme::FAINT_TEXT) } else { (5.0, theme::RAIL) };
        painter.vline(x, y - height..=y, (1.0, color));
        if has_number {
            let text = painter.layout_no_wrap(time.to_string(), FontId::proportional(11.0), theme::FAINT_TEXT);
            let left = (x - text.size().x / 2.0).min(rect.right() - text.size().x).max(rect.left());
            if !taken.iter().any(|span| span.expand(3.0).intersects(Rangef::new(left, left + text.size().x))) {
                painter.galley(pos2(left, rect.top() - 1.0), text, theme::FAINT_TEXT);
            }
        }
    }
    band((0.0, axis.end), 4.0, theme::CONTROL);
    band((0.0, snapshot.scene.duration.unwrap_or(axis.end)), 4.0, theme::RAIL);
    let (share, color) = playback.replay_progress().map_or((1.0, theme::ACCENT), |share| (share, theme::WARNING));
    band((0.0, playback.shown_time * share), 4.0, color);
}

pub fn paint_playhead(painter: &Painter, time: f64, rect: Rect, axis: Axis) {
    let centre = pos2(painter.round_to_pixel_center(axis.x(time)), rect.top() + RAIL);
    painter.circle(centre, 6.0, Color32::WHITE, Stroke::new(2.0, theme::CARD));
}
