//! Text: as a solid, as a label in the scene, and as a caption on the screen.

use crate::format::{Amount, Color, Pair, Positive, choice, record};

/// Declares a kind of text: its own fields among those that all have.
macro_rules! text {
    ($(#[$meta:meta])* $name:ident { $($fields:tt)* }) => {
        record! {
            $(#[$meta])*
            $name {
                /// What it says. `\n` starts a new line.
                text: String = "Text".to_owned(),
                $($fields)*
                /// Its colour, which the material's colour multiplies.
                color: Color = Color::WHITE,
                /// How its lines line up, and so which side of it is at its position.
                align: Align = Align::Center,
                /// Whether its top, middle or bottom is at its position.
                vertical_align: VerticalAlign = VerticalAlign::Middle,
                /// The distance from one line to the next, as a multiple of `size`.
                line_spacing: Positive = Positive(1.25),
                /// A TTF or OTF file. The built-in font, which has Latin, Greek and Cyrillic, supplies what it lacks.
                font: Option<String> = None,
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
    }
}

text! {
    /// Unlit text at the node that always faces the camera.
    Label {
        /// The size of the font, in the scene's units.
        size: Positive = Positive(0.4),
        /// The colour of a panel behind it.
        background: Option<Color> = None,
    }
}

text! {
    /// Text fixed on the screen, over the finished picture.
    Caption {
        /// Its position: `(0, 0)` is the picture's top left corner and `(1, 1)` its bottom right.
        at: Pair = Pair::new(0.5, 0.9),
        /// The size of the font, as a share of the picture's height.
        size: Positive = Positive(0.05),
        /// The colour of a panel behind it.
        background: Option<Color> = None,
    }
}

choice! {
    /// How lines of text line up.
    #[derive(Copy)]
    Align {
        /// By their starts.
        Left,
        /// By their middles.
        Center,
        /// By their ends.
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
