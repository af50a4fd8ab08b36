//! The curve view: one track's values against time, sampled as the player samples them.

use egui::{Align2, Color32, FontId, Painter, Pos2, Rect, Shape, Stroke, pos2};

use super::key_shapes::{self, SPACING};
use crate::window::changes::keys::Track;
use crate::window::input::rounding::round_to;
use crate::window::timeline::axis::{Axis, round_step};
use crate::window::timeline::chosen::Chosen;
use crate::window::timeline::state::spaced;
use crate::window::ui::theme;

/// Room above the highest value and below the lowest.
const PADDING: f32 = 10.0;
/// Keys are crowded if there is one in this many points.
const CROWDED: f32 = 8.0;
const GRID_SPACING: f64 = 16.0;

/// Which channels are hidden, in the order of `Track::numbers`.
pub type Hidden = [bool; 4];

#[derive(Clone, Copy)]
pub struct Graph {
    pub rect: Rect,
    /// The values at the bottom and at the top.
    pub range: [f64; 2],
    pub hidden: Hidden,
}

/// The letter and the colour of each of a track's channels.
pub fn channels(track: &Track) -> Vec<(char, Color32)> {
    let (first, [red, green, blue]) = (track.value(0), theme::AXES);
    let letters = if track.color_of(&first).is_some() { "RGBA" } else { "XYZW" };
    let all = Vec::from_iter(letters.chars().zip([red, green, blue, key_shapes::KEY]));
    match track.numbers(&first).len() {
        1 => {
            let is_named =
                |(letter, _): &&(char, _)| track.name.ends_with(&format!(".{}", letter.to_ascii_lowercase()));
            vec![all.iter().find(is_named).copied().unwrap_or((' ', theme::ACCENT))]
        }
        count => all[..count].into(),
    }
}

/// The numbers at each point across the lane and at each key, for a copy that lags by `lag`.
fn sample(track: &Track, axis: Axis, rect: Rect, lag: f64) -> Vec<(f32, Vec<f64>)> {
    let across = (rect.left() as i32..=rect.right() as i32).map(|x| axis.time(x as f32).max(0.0));
    let keys = spaced(track.times(), axis, SPACING).map(|index| track.times()[index] + lag);
    let mut times = Vec::from_iter(across.chain(keys));
    times.sort_by(f64::total_cmp);
    times.dedup_by(|later, earlier| *later - *earlier < 0.01 * axis.seconds_per_point());
    times.into_iter().map(|time| (axis.x(time), track.numbers(&track.keyframes.value_at(time - lag)))).collect()
}

impl Graph {
    /// Holds all of the track that is in sight.
    pub fn fitted(track: &Track, axis: Axis, rect: Rect, hidden: Hidden) -> Self {
        let keys = spaced(track.times(), axis, SPACING).map(|index| track.numbers(&track.value(index)));
        let all = sample(track, axis, rect, 0.0).into_iter().map(|(_, numbers)| numbers).chain(keys);
        let shown = all.flat_map(|numbers| numbers.into_iter().zip(hidden).filter(|(_, is_hidden)| !is_hidden));
        let ends = shown.map(|(number, _)| [number; 2]).reduce(|[low, high], [it, _]| [low.min(it), high.max(it)]);
        let [low, high] = ends.unwrap_or_default();
        let margin = if high - low > 1e-9 * high.abs().max(1.0) { 0.0 } else { (high.abs() / 2.0).max(1.0) };
        Self { rect, range: [low - margin, high + margin], hidden }
    }

    pub fn value_per_point(&self) -> f64 {
        (self.range[1] - self.range[0]) / f64::from((self.rect.height() - 2.0 * PADDING).max(1.0))
    }

    fn y(&self, value: f64) -> f32 {
        self.rect.bottom() - PADDING - ((value - self.range[0]) / self.value_per_point()).clamp(-1e4, 1e4) as f32
    }

    /// Where a key is on each channel that shows. One that has no numbers, such as a text, lies along the middle.
    pub fn places(&self, track: &Track, index: usize, axis: Axis) -> Vec<(Option<usize>, Pos2)> {
        let (numbers, x) = (track.numbers(&track.value(index)), axis.x(track.times()[index]));
        if numbers.is_empty() {
            return vec![(None, pos2(x, self.rect.center().y))];
        }
        let shown = numbers.into_iter().enumerate().filter(|(channel, _)| !self.hidden[*channel]);
        shown.map(|(channel, number)| (Some(channel), pos2(x, self.y(number)))).collect()
    }

    fn paint_curves(&self, painter: &Painter, track: &Track, axis: Axis, lag: f64, opacity: f32) {
        let samples = sample(track, axis, self.rect, lag);
        for (channel, (_, color)) in channels(track).into_iter().enumerate().filter(|(it, _)| !self.hidden[*it]) {
            let points = samples.iter().filter_map(|(x, numbers)| Some(pos2(*x, self.y(*numbers.get(channel)?))));
            painter.add(Shape::line(points.collect(), Stroke::new(1.5, color.gamma_multiply(opacity))));
        }
    }

    pub fn paint(&self, painter: &Painter, track: &Track, axis: Axis, chosen: &Chosen) {
        let (colors, (step, _)) = (channels(track), round_step(GRID_SPACING * self.value_per_point()));
        let [low, high] = [self.range[0] - f64::from(PADDING / 2.0) * self.value_per_point(), self.range[1] + step];
        let lines = (0..).map(|index| round_to(((low / step).ceil() + f64::from(index)) * step, step)).take(200);
        let lines = Vec::from_iter(lines.take_while(|&value| value < high && !colors.is_empty()));
        for &value in &lines {
            let color = if value == 0.0 { theme::LINE } else { theme::CARD };
            painter.hline(self.rect.x_range(), painter.round_to_pixel_center(self.y(value)), (1.0, color));
        }
        if track.lag != 0.0 {
            self.paint_curves(painter, track, axis, track.lag, 0.4);
        }
        self.paint_curves(painter, track, axis, 0.0, 1.0);
        for value in lines.into_iter().filter(|&value| self.y(value) > self.rect.top() + 5.0) {
            let text = painter.layout_no_wrap(value.to_string(), FontId::proportional(10.0), theme::FAINT_TEXT);
            let place = Align2::RIGHT_CENTER.anchor_size(pos2(self.rect.right() - 4.0, self.y(value)), text.size());
            painter.rect_filled(place.expand2([2.0, 0.0].into()), 2, theme::WELL);
            painter.galley(place.min, text, theme::FAINT_TEXT);
        }
        // Keys so close that they would hide the curve are left out, unless they are chosen.
        let is_crowded = spaced(track.times(), axis, SPACING).count() as f32 > self.rect.width() / CROWDED;
        for (index, is_chosen) in
            key_shapes::drawn(track, axis, chosen).filter(|(_, is_chosen)| *is_chosen || !is_crowded)
        {
            for (channel, at) in self.places(track, index, axis) {
                let color = channel.and_then(|it| colors.get(it)).map_or(key_shapes::KEY, |(_, color)| *color);
                painter.add(key_shapes::key(&track.written.keys[index], at, color, is_chosen));
            }
        }
    }
}
