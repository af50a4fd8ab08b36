//! Small pictures for buttons, drawn from lines so that they are sharp at every scale.

use egui::{Color32, Painter, Pos2, Response, Sense, Shape, Stroke, Ui, Vec2, vec2};

use super::theme;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Icon {
    Play,
    Pause,
    Restart,
    StepBack,
    StepOn,
    Loop,
    Sound,
    Muted,
    Tracks,
    PreviousKey,
    NextKey,
    Fit,
    Add,
    Move,
    Turn,
    Scale,
    Undo,
    Redo,
    Close,
    Closed,
    Open,
}

/// Corners, in points from the icon's centre.
type Figure = &'static [[f32; 2]];

const SPEAKER: &[Figure] =
    &[&[[-7.0, -2.5], [-3.0, -2.5], [-3.0, 2.5], [-7.0, 2.5]], &[[-4.0, -2.0], [0.0, -6.0], [0.0, 6.0], [-4.0, 2.0]]];

impl Icon {
    /// Its filled convex figures, and its lines.
    #[rustfmt::skip]
    fn figures(self) -> (&'static [Figure], &'static [Figure]) {
        match self {
            Self::Play => (&[&[[-4.0, -6.0], [6.0, 0.0], [-4.0, 6.0]]], &[]),
            Self::Pause => (&[
                &[[-5.0, -5.5], [-1.5, -5.5], [-1.5, 5.5], [-5.0, 5.5]],
                &[[1.5, -5.5], [5.0, -5.5], [5.0, 5.5], [1.5, 5.5]],
            ], &[]),
            Self::Restart => (&[&[[5.0, -5.0], [5.0, 5.0], [-3.0, 0.0]]], &[&[[-4.5, -5.0], [-4.5, 5.0]]]),
            Self::StepBack => (&[], &[&[[2.0, -4.5], [-2.5, 0.0], [2.0, 4.5]]]),
            Self::StepOn => (&[], &[&[[-2.0, -4.5], [2.5, 0.0], [-2.0, 4.5]]]),
            Self::Loop => (
                &[&[[3.0, -6.5], [7.0, -3.5], [3.0, -0.5]], &[[-3.0, 6.5], [-7.0, 3.5], [-3.0, 0.5]]],
                &[&[[-6.0, 0.0], [-6.0, -2.0], [-4.5, -3.5], [3.0, -3.5]], &[[6.0, 0.0], [6.0, 2.0], [4.5, 3.5], [-3.0, 3.5]]],
            ),
            Self::Sound => (SPEAKER, &[&[[2.0, -2.5], [3.0, 0.0], [2.0, 2.5]], &[[4.5, -5.0], [6.2, -2.0], [6.2, 2.0], [4.5, 5.0]]]),
            Self::Muted => (SPEAKER, &[&[[2.0, -2.5], [7.0, 2.5]], &[[7.0, -2.5], [2.0, 2.5]]]),
            Self::Tracks => (
                &[&[[-2.5, -7.0], [1.0, -3.5], [-2.5, 0.0], [-6.0, -3.5]], &[[2.5, 0.0], [6.0, 3.5], [2.5, 7.0], [-1.0, 3.5]]],
                &[&[[2.5, -3.5], [7.0, -3.5]], &[[-7.0, 3.5], [-2.5, 3.5]]],
            ),
            Self::PreviousKey => (&[&[[3.0, -4.0], [7.0, 0.0], [3.0, 4.0], [-1.0, 0.0]]], &[&[[-2.5, -3.5], [-6.0, 0.0], [-2.5, 3.5]]]),
            Self::NextKey => (&[&[[-3.0, -4.0], [1.0, 0.0], [-3.0, 4.0], [-7.0, 0.0]]], &[&[[2.5, -3.5], [6.0, 0.0], [2.5, 3.5]]]),
            Self::Fit => (
                &[&[[-5.5, 0.0], [-1.5, -3.0], [-1.5, 3.0]], &[[5.5, 0.0], [1.5, 3.0], [1.5, -3.0]]],
                &[&[[-6.5, -4.5], [-6.5, 4.5]], &[[6.5, -4.5], [6.5, 4.5]], &[[-2.0, 0.0], [2.0, 0.0]]],
            ),
            Self::Add => (&[], &[&[[-4.5, 0.0], [4.5, 0.0]], &[[0.0, -4.5], [0.0, 4.5]]]),
            Self::Move => (
                &[
                    &[[0.0, -7.5], [2.5, -4.5], [-2.5, -4.5]], &[[0.0, 7.5], [-2.5, 4.5], [2.5, 4.5]],
                    &[[-7.5, 0.0], [-4.5, -2.5], [-4.5, 2.5]], &[[7.5, 0.0], [4.5, 2.5], [4.5, -2.5]],
                ],
                &[&[[0.0, -5.0], [0.0, 5.0]], &[[-5.0, 0.0], [5.0, 0.0]]],
            ),
            Self::Turn => (
                &[&[[6.5, -6.0], [6.5, -0.5], [1.0, -0.5]]],
                &[&[
                    [4.8, 2.8], [2.8, 4.8], [0.0, 5.5], [-2.8, 4.8], [-4.8, 2.8], [-5.5, 0.0],
                    [-4.8, -2.8], [-2.8, -4.8], [0.0, -5.5], [2.8, -4.8], [4.8, -2.8],
                ]],
            ),
            Self::Scale => (
                &[&[[-6.0, 0.5], [-0.5, 0.5], [-0.5, 6.0], [-6.0, 6.0]], &[[0.5, -6.0], [6.0, -6.0], [6.0, -0.5]]],
                &[&[[-1.0, 1.0], [4.0, -4.0]]],
            ),
            Self::Undo => (
                &[&[[-6.5, -2.5], [-2.0, -6.0], [-2.0, 1.0]]],
                &[&[[-2.0, -2.5], [2.0, -2.5], [4.5, -1.5], [5.5, 1.0], [4.5, 3.5], [2.0, 4.5], [-2.0, 4.5]]],
            ),
            Self::Redo => (
                &[&[[6.5, -2.5], [2.0, 1.0], [2.0, -6.0]]],
                &[&[[2.0, -2.5], [-2.0, -2.5], [-4.5, -1.5], [-5.5, 1.0], [-4.5, 3.5], [-2.0, 4.5], [2.0, 4.5]]],
            ),
            Self::Close => (&[], &[&[[-3.5, -3.5], [3.5, 3.5]], &[[3.5, -3.5], [-3.5, 3.5]]]),
            Self::Closed => (&[&[[-2.0, -3.5], [3.0, 0.0], [-2.0, 3.5]]], &[]),
            Self::Open => (&[&[[-3.5, -2.0], [3.5, -2.0], [0.0, 3.0]]], &[]),
        }
    }

    pub fn paint(self, painter: &Painter, centre: Pos2, color: Color32) {
        let placed = |figure: &Figure| figure.iter().map(|&corner| centre + Vec2::from(corner)).collect();
        let (solids, lines) = self.figures();
        painter.extend(solids.iter().map(|solid| Shape::convex_polygon(placed(solid), color, Stroke::NONE)));
        painter.extend(lines.iter().map(|line| Shape::line(placed(line), Stroke::new(1.5, color))));
    }

    /// A square button as high as the row, lit if `on`.
    pub fn button(self, ui: &mut Ui, on: bool) -> Response {
        let side = ui.spacing().interact_size.y;
        let (rect, response) = ui.allocate_exact_size(vec2(side, side), Sense::CLICK);
        if on || response.hovered() {
            ui.painter().rect_filled(rect, 4, if on { theme::ACCENT_FILL } else { theme::HOVERED });
        }
        self.paint(ui.painter(), rect.center(), theme::TEXT);
        response
    }
}
