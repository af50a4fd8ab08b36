//! How keys look, on the ruler, in rows and on curves.

use egui::{Color32, Mesh, Painter, Pos2, Rangef, Rect, Shape, Stroke, pos2, vec2};

use crate::format::Key;
use crate::window::changes::keys::Track;
use crate::window::timeline::axis::Axis;
use crate::window::timeline::chosen::Chosen;
use crate::window::timeline::state::spaced;
use crate::window::ui::theme;
pub use crate::window::ui::widgets::diamond;

pub const KEY: Color32 = Color32::from_rgb(0xc3, 0xcb, 0xd9);
/// Of keys that are nearer together than this many points, one is drawn.
pub const SPACING: f32 = 3.0;
/// How many of the copies that follow a staggered track are hinted at.
const ECHOES: usize = 3;

fn edge(is_chosen: bool) -> Stroke {
    if is_chosen { Stroke::new(1.5, Color32::WHITE) } else { Stroke::new(1.0, theme::WELL) }
}

/// A diamond, a square for a step, or a disc for any other ease. One that is tied to a marker has the markers' colour.
pub fn key(key: &Key, centre: Pos2, color: Color32, is_chosen: bool) -> Shape {
    let (fill, edge) = (if key.at.marker().is_some() { theme::WARNING } else { color }, edge(is_chosen));
    match key.ease.as_deref() {
        None => diamond(centre, 6.5, fill, edge),
        Some("step") => {
            let square = Rect::from_center_size(centre, vec2(9.0, 9.0));
            egui::epaint::RectShape::new(square, 1, fill, edge, egui::StrokeKind::Middle).into()
        }
        Some(_) => egui::epaint::CircleShape { center: centre, radius: 5.0, fill, stroke: edge }.into(),
    }
}

/// The times of several tracks' keys.
pub fn summary(painter: &Painter, times: &[f64], axis: Axis, y: f32, is_chosen: impl Fn(f64) -> bool) {
    painter.extend(spaced(times, axis, SPACING).map(|index| {
        let (centre, is_chosen) =
            (pos2(painter.round_to_pixel_center(axis.x(times[index])), y), is_chosen(times[index]));
        diamond(centre, 5.5, if is_chosen { theme::ACCENT } else { KEY }, edge(is_chosen))
    }));
}

/// The indexes of the keys that there is room for, each with whether it is chosen. Those that are come last, on top.
pub fn drawn<'a>(track: &'a Track, axis: Axis, chosen: &Chosen) -> impl Iterator<Item = (usize, bool)> + use<'a> {
    let times = Vec::from_iter(chosen.times_in(&track.name));
    let on_top = Vec::from_iter(spaced(&times, axis, SPACING).filter_map(|it| Some((track.key_at(times[it])?, true))));
    spaced(track.times(), axis, SPACING).map(|index| (index, false)).chain(on_top)
}

pub fn row(painter: &Painter, track: &Track, lane: Rect, axis: Axis, chosen: &Chosen) {
    let (times, y) = (track.times(), lane.center().y);
    let at = |time: f64| pos2(painter.round_to_pixel_center(axis.x(time)), y);
    let (first, last) = (times[0], times[times.len() - 1]);
    if track.color_of(&track.value(0)).is_some() {
        let end = if track.written.looped { axis.end } else { last };
        gradient(painter, track, axis, Rangef::new(axis.x(first), axis.x(end)).intersection(lane.x_range()), y);
    } else {
        moves(painter, track, axis, y);
    }
    if track.written.looped && last > first {
        laps(painter, times, axis, lane);
    }
    let stagger = track.written.stagger.0;
    let echoes = (1..=ECHOES).filter(|_| stagger != 0.0).map(|copy| (copy as f64 * stagger, 0.6 / copy as f32));
    for (lag, opacity) in echoes.chain((track.lag != 0.0).then_some((track.lag, 1.0))) {
        let edge = Stroke::new(1.0, if lag == track.lag { theme::FUTURE } else { KEY }.gamma_multiply(opacity));
        let shifted = Axis { start: axis.start - lag, end: axis.end - lag, ..axis };
        painter.extend(spaced(times, shifted, 8.0).map(|it| diamond(at(times[it] + lag), 3.5, theme::WELL, edge)));
    }
    painter.extend(drawn(track, axis, chosen).map(|(index, is_chosen)| {
        key(&track.written.keys[index], at(times[index]), if is_chosen { theme::ACCENT } else { KEY }, is_chosen)
    }));
}

/// A bar wherever the value is on its way from one key to the next.
fn moves(painter: &Painter, track: &Track, axis: Axis, y: f32) {
    let (times, keys) = (track.times(), &track.written.keys);
    let before_sight = times.partition_point(|&time| time < axis.start).checked_sub(1);
    let in_sight = spaced(times, axis, SPACING).filter(|&index| Some(index) != before_sight);
    for index in before_sight.into_iter().chain(in_sight).filter(|index| index + 1 < times.len()) {
        let (from, to) = (&keys[index], &keys[index + 1]);
        let is_moving = track.keyframes.blends() && from.value != to.value && to.ease.as_deref() != Some("step");
        let stroke = if is_moving { Stroke::new(4.0, theme::RAIL) } else { Stroke::new(1.0, theme::LINE) };
        painter.hline(axis.x(times[index])..=axis.x(times[index + 1]), y, stroke);
    }
}

fn gradient(painter: &Painter, track: &Track, axis: Axis, across: Rangef, y: f32) {
    let (mut mesh, steps) = (Mesh::default(), (across.span() / 2.0).ceil().max(0.0) as u32);
    for step in (0..=steps).filter(|_| steps > 0) {
        let x = egui::lerp(across, step as f32 / steps as f32);
        let color = track.color_of(&track.keyframes.value_at(axis.time(x))).map_or([0.0; 4], |color| color.0);
        let [red, green, blue, alpha] = color.map(|channel| (channel * 255.0).round() as u8);
        for y in [y - 3.0, y + 3.0] {
            mesh.colored_vertex(pos2(x, y), Color32::from_rgba_unmultiplied(red, green, blue, alpha));
        }
        mesh.indices.extend([0, 1, 2, 2, 1, 3].map(|corner| 2 * step + corner).into_iter().filter(|_| step < steps));
    }
    painter.add(mesh);
}

/// A dashed line after a loop's last key, with a mark for each time that it starts again.
fn laps(painter: &Painter, times: &[f64], axis: Axis, lane: Rect) {
    let (last, y) = (times[times.len() - 1], lane.center().y);
    let (period, left) = (last - times[0], axis.x(last).max(lane.left()));
    if left >= lane.right() {
        return;
    }
    let stroke = Stroke::new(1.0, theme::RAIL);
    painter.extend(Shape::dashed_line(&[pos2(left, y), pos2(lane.right(), y)], stroke, 4.0, 3.0));
    if period > 8.0 * axis.seconds_per_point() {
        let first_lap = ((axis.start - last) / period).max(1.0) as u64;
        let starts = (first_lap..).map(|lap| axis.x(last + lap as f64 * period)).take_while(|&x| x < lane.right());
        painter.extend(starts.map(|x| diamond(pos2(x, y), 4.0, theme::WELL, Stroke::new(1.0, theme::FAINT_TEXT))));
    }
}
