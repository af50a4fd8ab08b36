//! Zooming and panning the time axis, with the wheel, a pinch or a drag.

use egui::{Event, MouseWheelUnit, PointerButton, Popup, Rect, Ui};

use crate::window::timeline::axis::{Axis, Zoom};

/// What one notch of the wheel magnifies by.
const ZOOM_PER_LINE: f64 = 1.25;
const POINTS_PER_LINE: f32 = 40.0;
/// While a drag is held beyond an end of the axis, the view moves by that distance this many times a second.
const EDGE_RATE: f32 = 8.0;

/// Follows the wheel over `area`, and drags from there with the right or the middle button.
pub fn follow_pointer(ui: &Ui, area: Rect, axis: Axis, zoom: &mut Zoom, length: f64) {
    let (is_over, has_menu) = (ui.rect_contains_pointer(area), Popup::is_any_open(ui.ctx()));
    ui.input(|input| {
        let (pointer, mut moved, mut factor) = (&input.pointer, 0.0, 1.0);
        // egui spreads a notch over several frames, which would keep a paused window drawing, so read the events.
        for event in input.events.iter().filter(|_| is_over) {
            match *event {
                Event::Zoom(pinch) if pinch.is_normal() => factor *= f64::from(pinch),
                Event::MouseWheel { unit, delta, modifiers, .. } => {
                    let points = if unit == MouseWheelUnit::Point { delta } else { delta * POINTS_PER_LINE };
                    if modifiers.shift || points.x.abs() > points.y.abs() {
                        moved += points.x + points.y;
                    } else {
                        factor *= ZOOM_PER_LINE.powf((points.y / POINTS_PER_LINE).into());
                    }
                }
                _ => {}
            }
        }
        let is_held = pointer.button_down(PointerButton::Secondary) || pointer.button_down(PointerButton::Middle);
        if is_held && !has_menu && !pointer.any_pressed() && pointer.press_origin().is_some_and(|at| area.contains(at))
        {
            moved += pointer.delta().x;
        }
        if let Some(at) = pointer.latest_pos().filter(|_| factor != 1.0) {
            zoom.magnify(factor, axis.time(at.x).clamp(axis.start, axis.end), length);
        }
        if moved != 0.0 {
            zoom.pan(-f64::from(moved) * axis.seconds_per_point(), length);
        }
    });
}

/// The time under a dragging pointer. Beyond an end of the axis it is that end's, and a zoomed view moves on.
pub fn dragged_time(ui: &Ui, x: f32, axis: Axis, zoom: &mut Zoom, length: f64) -> f64 {
    let within = x.min(axis.right).max(axis.left);
    if x != within && !zoom.is_fitted() && (x > within || axis.start > 0.0) {
        let points = (x - within) * EDGE_RATE * ui.input(|input| input.stable_dt).min(0.05);
        zoom.pan(f64::from(points) * axis.seconds_per_point(), length);
        ui.ctx().request_repaint_after_secs(1.0 / 60.0);
    }
    axis.time(within)
}
