//! Shapes that are a circle swept along an axis or a path.

use super::List;
use crate::format::{Amount, Count, Fraction, Pair, Positive, Triple, record};

pub type Segments = Count<3, 1024>;

/// Declares a round shape: its own fields before those that all have.
macro_rules! round {
    ($(#[$meta:meta])* $name:ident { $($fields:tt)* }) => {
        record! {
            $(#[$meta])*
            $name {
                $($fields)*
                /// The most steps around it. Fewer are drawn when it is too small on screen to tell.
                segments: Segments = Count(64),
                /// Whether each face is shaded flat, as on a prism or a gem.
                faceted: bool = false,
            }
        }
    };
}

round! {
    /// A flat circle or ring that faces +Y.
    Disk {
        /// The distance from its centre to its edge.
        radius: Positive = Positive(0.5),
        /// The radius of the hole in its middle.
        inner_radius: Amount = Amount(0.0),
    }
}

round! {
    /// A ball. A texture wraps it like a map of the world, with its middle towards +Z.
    Sphere {
        /// The distance from its centre to its surface.
        radius: Positive = Positive(0.5),
    }
}

round! {
    /// The upper half of a ball that is centred on the node.
    Hemisphere {
        /// The radius of the ball.
        radius: Positive = Positive(0.5),
        /// Whether its flat side is closed.
        capped: bool = true,
    }
}

round! {
    /// A rod or a pipe.
    Cylinder {
        /// The distance from its axis to its side.
        radius: Positive = Positive(0.5),
        /// Its length along Y.
        height: Positive = Positive(1.0),
        /// Whether its ends are closed.
        capped: bool = true,
        /// The radius that the edges of its closed ends are rounded to, inside its size.
        bevel: Amount = Amount(0.0),
    }
}

round! {
    /// A cone, pointed or cut off.
    Cone {
        /// Its radius at the bottom.
        radius: Amount = Amount(0.5),
        /// Its radius at the top.
        top_radius: Amount = Amount(0.0),
        /// Its length along Y.
        height: Positive = Positive(1.0),
        /// Whether its ends are closed.
        capped: bool = true,
    }
}

round! {
    /// A ring doughnut, lying flat.
    Torus {
        /// The distance from its centre to the middle of its tube.
        radius: Positive = Positive(0.5),
        /// The radius of its tube. Left out, a quarter of `radius`.
        tube_radius: Option<Positive> = None,
        /// The most steps around its tube.
        tube_segments: Segments = Count(32),
    }
}

round! {
    /// A rod with round ends.
    Capsule {
        /// The distance from its axis to its side.
        radius: Positive = Positive(0.25),
        /// Its length along Y, from tip to tip. Left out, four times `radius`.
        height: Option<Positive> = None,
    }
}

round! {
    /// A solid arrow that points along +Y, or from the node to a point.
    Arrow {
        /// Its length from tail to tip.
        length: Positive = Positive(1.0),
        /// Puts its tail at the node and its tip at this point, in place of `length`.
        to: Option<Triple> = None,
        /// The radius of its shaft.
        radius: Positive = Positive(0.03),
        /// The radius of its head. Left out, 2.5 times `radius`.
        head_radius: Option<Positive> = None,
        /// The length of its head. Left out, 7 times `radius`. A short arrow shrinks to fit it.
        head_length: Option<Positive> = None,
    }
}

round! {
    /// An outline turned about Y: a vase, a bottle, a chess piece.
    Lathe {
        /// The outline, as `(radius, y)` points from one end to the other. An end at radius 0 is closed.
        points: List<Pair> = [Pair::new(0.0, -0.5), Pair::new(0.5, 0.0), Pair::new(0.0, 0.5)].into(),
        /// Whether a smooth curve joins the points. A point written twice stays a corner.
        curved: bool = false,
    }
}

round! {
    /// A pipe along a path.
    Tube {
        /// The points that it passes through.
        points: List<Triple> = [Triple::new(0.0, -0.5, 0.0), Triple::new(0.0, 0.5, 0.0)].into(),
        /// The distance from the path to its side.
        radius: Positive = Positive(0.1),
        /// A radius for each point, in place of `radius`.
        radii: List<Amount> = List::default(),
        /// Whether a smooth curve joins the points. A point written twice stays a corner.
        curved: bool = false,
        /// Whether the last point joins the first.
        closed: bool = false,
        /// Whether its ends are closed.
        capped: bool = true,
        /// The share of its length that shows, from its first point on.
        drawn: Fraction = Fraction(1.0),
    }
}
