//! Text: as a solid, as a label in the scene, and as a caption on the screen.

use glam::Vec4;

use crate::format::{Amount, At, Color, Fraction, Pair, Positive, choice, record};

/// The least alpha of letters that have a panel. The panel's alpha is a multiple of theirs, which must not be 0.
const LEAST_ALPHA: f32 = 1.0 / 1024.0;

/// Declares a kind of text: its own fields among those that all have.
macro_rules! text {
    ($(#[$meta:meta])* $name:ident { $($fields:tt)* }) => {
        record! {
            $(#[$meta])*
            $name {
                /// What it says. `\n` starts a new line.
                text: String = "Text".to_owned(),
                /// Whether `$..$` in the text is a LaTeX formula, and `$$..$$` one on a line of its own.
                math: bool = false,
                $($fields)*
                /// Its colour, which its material's multiplies. A script's `node.color` replaces both.
                color: Color = Color::WHITE,
                /// How its lines line up, and so which side of it is at its position.
                align: Align = Align::Center,
                /// Whether its top, middle or bottom is at its position.
                vertical_align: VerticalAlign = VerticalAlign::Middle,
                /// The distance from one line to the next, as a multiple of `size`.
                line_spacing: Positive = Positive(1.25),
                /// A name in the scene's `fonts`, or a file. Left out, the built-in font, which has Latin, Greek and Cyrillic.
                font: Option<String> = None,
                /// The share of its letters and signs that show. They come in reading order, and the rest do not move.
                drawn: Fraction = Fraction(1.0),
            }
        }
    };
}

text! {
    /// Solid letters that stand upright and face +Z.
    SolidText {
        /// The size of the font. Capitals are about 0.7 of it.
        size: Positive = Positive(1.0),
        /// The thickness of the letters. 0 makes them flat. Left out, a fifth of `size`.
        depth: Option<Amount> = None,
        /// The radius that the front and back edges are rounded to. A letter with thin strokes gets less.
        bevel: Amount = Amount(0.0),
        /// Lines longer than this wrap.
        width: Option<Positive> = None,
    }
}

text! {
    /// Unlit text at the node that always faces the camera.
    Label {
        /// The size of the font, in the scene's units.
        size: Positive = Positive(0.4),
        /// Lines longer than this wrap. With `pixels`, it is in pixels too.
        width: Option<Positive> = None,
        /// The colour of a panel behind it.
        background: Option<Color> = None,
        /// The name of a node that a line leads to. The label fades and is hidden with that node.
        points_at: Option<String> = None,
        /// The colour of that line. Left out, that of the letters.
        leader_color: Option<Color> = None,
        /// The size of the font in pixels of a picture 720 high, in place of `size`. It then looks as large at any distance and scale.
        pixels: Option<Positive> = None,
        /// Whether it and its line are drawn over the scene, so that nothing hides them.
        on_top: bool = false,
    }
}

text! {
    /// Text fixed on the screen, over the finished picture.
    Caption {
        /// Its position: `(0, 0)` is the picture's top left corner and `(1, 1)` its bottom right.
        at: Pair = Pair::new(0.5, 0.9),
        /// The size of the font, as a share of the picture's height.
        size: Positive = Positive(0.05),
        /// Lines longer than this share of the picture's width wrap.
        width: Option<Positive> = None,
        /// The colour of a panel behind it.
        background: Option<Color> = None,
        /// An SRT or WebVTT file. Its subtitle of the moment takes the place of `text`, and is kept inside the picture.
        file: Option<String> = None,
        /// When the file's time 0 falls: seconds, or a name from `markers`.
        start: At = At::default(),
    }
}

impl Label {
    /// The name of the node that its leader goes to. An empty one, as a key or an argument may give, is none.
    pub fn target(&self) -> Option<&str> {
        self.points_at.as_deref().filter(|name| !name.is_empty())
    }
}

macro_rules! with_panel {
    ($($name:ident),*) => {
        $(impl $name {
            pub(super) fn letter_color(&self) -> Color {
                let [red, green, blue, alpha] = self.color.0;
                Color([red, green, blue, self.background.map_or(alpha, |_| alpha.max(LEAST_ALPHA))])
            }

            /// The linear colour of its panel, with the alpha as a multiple of the letters'.
            pub fn panel_color(&self) -> Option<Vec4> {
                self.background.map(|color| color.linear().with_w(color.alpha() / self.letter_color().alpha()))
            }
        })*
    };
}
with_panel!(Label, Caption);

choice! {
    /// How lines of text line up.
    #[derive(Copy)]
    Align {
        /// By their left ends.
        Left,
        /// By their middles.
        Center,
        /// By their right ends.
        Right,
    }
}

choice! {
    /// Which height of a text is at its position.
    #[derive(Copy)]
    VerticalAlign {
        /// The top of its first line.
        Top,
        /// Halfway down.
        Middle,
        /// The bottom of its last line.
        Bottom,
    }
}
