//! Round sprites that face the camera.

use super::List;
use crate::format::{Color, Count, Fraction, Positive, Triple, record};

record! {
    /// Round dots that face the camera. Give it a `count` or `positions`.
    Points {
        /// How many are scattered through a ball 1 across, while there are no `positions`.
        count: Count<0, 5_000_000> = Count(0),
        /// Where each is.
        positions: List<Triple> = List::default(),
        /// How wide each is in the world. The node's scale applies.
        size: Option<Positive> = None,
        /// How wide each is, in pixels of a picture 720 high. Beside `size`, the least that it shrinks to.
        pixels: Option<Positive> = None,
        /// Their colour, which their material's multiplies. A script's `node.color` replaces both.
        color: Color = Color::WHITE,
        /// A colour for each point, in place of `color`. A shorter list repeats.
        colors: List<Color> = List::default(),
        /// The share of the way from each one's edge to its middle over which it fades in. 1 is a glow.
        softness: Fraction = Fraction(0.0),
        /// Whether each is shaded as a ball, by the scene's lights and with any material.
        lit: bool = false,
    }
}

record! {
    /// The size of a model's points. With neither field, each is 2 to 5 pixels wide, by how many there are.
    ModelPoints {
        /// How wide each is, in the model's own units.
        size: Option<Positive> = None,
        /// How wide each is, in pixels of a picture 720 high. Beside `size`, the least that it shrinks to.
        pixels: Option<Positive> = None,
    }
}
