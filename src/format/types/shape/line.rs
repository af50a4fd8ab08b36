//! Unlit lines that keep their width on screen.

use super::List;
use crate::format::{Color, Fraction, Positive, Triple, choice, record};

record! {
    /// A line through points.
    Polyline {
        /// The points that it passes through.
        points: List<Triple> = [Triple::new(0.0, -0.5, 0.0), Triple::new(0.0, 0.5, 0.0)].into(),
        /// Its width, in pixels of a picture 720 high.
        width: Positive = Positive(3.0),
        /// Its colour, which its material's multiplies. A script's `node.color` replaces both.
        color: Color = Color::WHITE,
        /// A colour for each point, in place of `color`.
        colors: List<Color> = List::default(),
        /// Whether a smooth curve joins the points. A point written twice stays a corner.
        curved: bool = false,
        /// Whether the last point joins the first.
        closed: bool = false,
        /// The points, counted from 0, that start a new piece. Each piece is curved, closed and given arrowheads by itself.
        breaks: List<u32> = List::default(),
        /// The share of its length that shows, from its first point on.
        drawn: Fraction = Fraction(1.0),
        /// The length of a dash and of a gap, in pixels of a picture 720 high.
        dashes: Option<[Positive; 2]> = None,
        /// Which ends have an arrowhead. The one at its end stays on the tip while it is `drawn`.
        arrow: Arrowheads = Arrowheads::Neither,
    }
}

choice! {
    /// The ends of a line that have an arrowhead.
    #[derive(Copy)]
    Arrowheads {
        /// Both ends are round.
        Neither,
        /// At its first point.
        Start,
        /// At its last point.
        End,
        /// At both.
        Both,
    }
}

record! {
    /// Squared lines in the XZ plane, with two that cross at the node.
    GridLines {
        /// Its lengths along X and Z.
        size: [Positive; 2] = [Positive(10.0); 2],
        /// The distance between lines.
        spacing: Positive = Positive(1.0),
        /// The width of the lines, in pixels of a picture 720 high.
        width: Positive = Positive(1.5),
        /// Their colour, which their material's multiplies. A script's `node.color` replaces both.
        color: Color = Color::hex(0x7d8590),
    }
}

record! {
    /// The node's own axes: X in red, Y in green and Z in blue.
    Axes {
        /// The length of each.
        length: Positive = Positive(1.0),
        /// Their width, in pixels of a picture 720 high.
        width: Positive = Positive(3.0),
    }
}
