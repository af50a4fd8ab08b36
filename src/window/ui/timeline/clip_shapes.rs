//! How a clip of sound looks in its lane, and which part of it a point is on.

use egui::{Color32, Mesh, Painter, Pos2, Rangef, Rect, Shape, Stroke, StrokeKind, pos2};

use crate::audio::{Clip, Waveform};
use crate::window::timeline::axis::Axis;
use crate::window::timeline::clips::ClipPart;
use crate::window::ui::theme;

const FILL: Color32 = Color32::from_rgb(0x1d, 0x3d, 0x38);
const WAVE: Color32 = Color32::from_rgb(0x5f, 0xc9, 0xa8);
/// A part is taken hold of within this many points.
const REACH: f32 = 5.0;
/// The band along the top in which the fades' handles lie, and the one along the bottom for a loop's period.
const BAND: f32 = 10.0;
/// A short clip is drawn at least this wide, so that it can be seen and dragged.
const LEAST_WIDTH: f32 = 8.0;
/// A loop's repeats are marked if they are at least this far apart.
const LEAST_REPEAT: f64 = 6.0;

pub struct Placed<'a> {
    clip: &'a Clip,
    axis: Axis,
    pub rect: Rect,
}

impl<'a> Placed<'a> {
    /// A loop that never ends reaches the end of the axis.
    pub fn new(clip: &'a Clip, axis: Axis, lane: Rect) -> Self {
        let (left, right) = (axis.x(clip.start), clip.end().map_or(axis.right, |end| axis.x(end)));
        let rect = Rect::from_x_y_ranges(left..=right.max(left + LEAST_WIDTH), lane.y_range().shrink(2.0));
        Self { clip, axis, rect }
    }

    fn x_of(&self, part: ClipPart) -> Option<f32> {
        part.time_in(self.clip).map(|time| self.axis.x(time))
    }

    /// The place of a fade's or a period's handle, kept inside the clip.
    fn handle(&self, part: ClipPart) -> Option<Pos2> {
        let y = if part == ClipPart::Period { self.rect.bottom() - 4.0 } else { self.rect.top() + 4.0 };
        let x = self.x_of(part).filter(|_| self.rect.width() >= 3.0 * LEAST_WIDTH)?;
        Some(pos2(self.rect.x_range().shrink(4.0).clamp(x), y))
    }

    pub fn part_at(&self, at: Pos2) -> ClipPart {
        let handles = [ClipPart::FadeIn, ClipPart::FadeOut, ClipPart::Period].into_iter();
        let near = handles.filter_map(|part| Some((part, (self.handle(part)? - at).abs())));
        let near = near.filter(|(_, offset)| offset.x <= REACH + 1.0 && offset.y <= BAND / 2.0 + 1.0);
        // The middle of even the narrowest clip moves it.
        let inside = self.rect.x_range().shrink(REACH.min(self.rect.width() / 4.0 - 1.0));
        match near.min_by(|a, b| a.1.x.total_cmp(&b.1.x)) {
            Some((part, _)) => part,
            None if at.x < inside.min => ClipPart::Start,
            None if at.x > inside.max => ClipPart::End,
            None => ClipPart::Whole,
        }
    }

    /// All that the pointer can take hold of.
    pub fn reach(&self) -> Rect {
        self.rect.expand2([REACH - 1.0, 2.0].into())
    }

    pub fn paint(&self, painter: &Painter, waveform: &Waveform, is_selected: bool, has_handles: bool) {
        let (rect, inside) = (self.rect, painter.with_clip_rect(self.rect));
        painter.rect_filled(rect, 3, FILL);
        self.paint_repeats(&inside);
        inside.add(Shape::mesh(self.wave(waveform, inside.clip_rect().x_range(), painter.pixels_per_point())));
        let fades = [(ClipPart::FadeIn, rect.left_bottom()), (ClipPart::FadeOut, rect.right_bottom())];
        for (part, corner) in fades {
            if let Some(x) = self.x_of(part).filter(|x| (x - corner.x).abs() > 1.0 && rect.width() > LEAST_WIDTH) {
                inside.line_segment([corner, pos2(x, rect.top())], (1.0, theme::TEXT));
            }
        }
        let edge =
            if is_selected { Stroke::new(1.5, Color32::WHITE) } else { Stroke::new(1.0, WAVE.gamma_multiply(0.5)) };
        painter.rect_stroke(rect, 3, edge, StrokeKind::Inside);
        // An end that is tied to a marker has the markers' colour.
        let ends =
            [(Some(&self.clip.written.at), rect.left() + 1.0), (self.clip.written.until.as_ref(), rect.right() - 1.0)];
        for (_, x) in ends.into_iter().filter(|(at, _)| at.is_some_and(|at| at.marker().is_some())) {
            painter.vline(x, rect.y_range(), (2.0, theme::WARNING));
        }
        let handles = [ClipPart::FadeIn, ClipPart::FadeOut, ClipPart::Period].map(|part| self.handle(part));
        for centre in handles.into_iter().flatten().filter(|_| has_handles) {
            painter.circle(centre, 3.5, Color32::WHITE, (1.0, theme::CARD));
        }
    }

    fn paint_repeats(&self, painter: &Painter) {
        let (start, period) = (self.clip.start, self.clip.period());
        if self.clip.written.looped && period >= LEAST_REPEAT * self.axis.seconds_per_point() {
            let first = ((self.axis.start - start) / period).floor().max(1.0) as u64;
            for time in (first..).map(|count| start + count as f64 * period).take_while(|&time| time < self.axis.end) {
                let x = painter.round_to_pixel_center(self.axis.x(time));
                painter.vline(x, self.rect.y_range(), (1.0, WAVE.gamma_multiply(0.3)));
            }
        }
    }

    /// A bar for each column of pixels, as loud as the clip is heard there.
    fn wave(&self, waveform: &Waveform, across: Rangef, pixels_per_point: f32) -> Mesh {
        let (mut mesh, width, clip) = (Mesh::default(), 1.0 / pixels_per_point, self.clip);
        let (middle, half_height) = (self.rect.center().y, self.rect.height() / 2.0 - 1.0);
        let (from, period, end) = (clip.written.from.0, clip.period(), clip.end().unwrap_or(f64::MAX));
        let seconds = self.axis.seconds_per_point() * f64::from(width);
        let whole = (clip.written.looped && seconds >= period).then(|| waveform.peak(from..from + period));
        for x in ((across.min / width) as i32..(across.max / width).ceil() as i32).map(|column| column as f32 * width) {
            let time = self.axis.time(x);
            let span = time.max(clip.start) - clip.start..(time + seconds).min(end) - clip.start;
            let first = if clip.written.looped { span.start % period } else { span.start };
            let last = first + span.end - span.start;
            // A column may hold the end of one repeat and the start of the next.
            let parts = [first..last.min(period), 0.0..last - period].into_iter().filter(|part| !part.is_empty());
            let peaks = parts.filter_map(|part| waveform.peak(from + part.start..from + part.end));
            let widest = || peaks.reduce(|one, other| [one[0].min(other[0]), one[1].max(other[1])]);
            if let Some(peak) = whole.unwrap_or_else(widest).filter(|_| !span.is_empty()) {
                let volume = clip.volume_at(clip.start + span.start.midpoint(span.end));
                let [low, high] = peak.map(|sample| middle - (sample * volume).clamp(-1.0, 1.0) * half_height);
                mesh.add_colored_rect(Rect::from_x_y_ranges(x..=x + width, high - 0.5..=low + 0.5), WAVE);
            }
        }
        mesh
    }
}
