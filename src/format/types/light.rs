//! Lights and cameras. Both look along their node's -Z.

use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Deserializer, Serialize, de};

use crate::format::{Amount, Color, Fraction, Opening, Positive, Triple, choice, record};

macro_rules! light {
    ($(#[$meta:meta])* $name:ident { $($fields:tt)* }) => {
        record! {
            $(#[$meta])*
            $name {
                /// The light's colour.
                color: Color = Color::WHITE,
                /// A linear amount: with ambient 0.3, 0.7 shows a matt surface that faces the light in its own colour.
                intensity: Amount = Amount(0.7),
                $($fields)*
                /// The colour of its highlights on `Phong` surfaces, if not `color`.
                specular: Option<Color> = None,
                /// Whether it casts shadows.
                shadows: bool = false,
            }
        }
    };
}

choice! {
    /// A source of light.
    Light {
        Directional(Directional),
        Point(Point),
        Spot(Spot),
    }
}

impl Light {
    pub fn intensity_mut(&mut self) -> &mut Amount {
        match self {
            Self::Directional(Directional { intensity, .. })
            | Self::Point(Point { intensity, .. })
            | Self::Spot(Spot { intensity, .. }) => intensity,
        }
    }

    pub fn color_mut(&mut self) -> &mut Color {
        match self {
            Self::Directional(Directional { color, .. })
            | Self::Point(Point { color, .. })
            | Self::Spot(Spot { color, .. }) => color,
        }
    }
}

choice! {
    /// How a lamp weakens with distance.
    #[derive(Copy)]
    Falloff {
        /// Only towards its `range`, if it has one.
        Off,
        /// As a real lamp does: `intensity` is its amount at a distance of 1, and a quarter of it is left at 2.
        InverseSquare,
    }
}

light! {
    /// Parallel light along the node's -Z, like the sun's.
    Directional {
        /// The angle across it, in degrees, which softens its shadows. The real sun's is 0.5.
        size: Amount = Amount(0.0),
    }
}

light! {
    /// Light in all directions from the node's position.
    Point {
        /// Its radius, which softens its shadows.
        size: Amount = Amount(0.0),
        /// The distance at which it has faded to nothing. Left out, it has no limit.
        range: Option<Positive> = None,
        /// How it weakens with distance.
        falloff: Falloff = Falloff::Off,
    }
}

light! {
    /// A cone of light along the node's -Z.
    Spot {
        /// Its radius, which softens its shadows.
        size: Amount = Amount(0.0),
        /// The distance at which it has faded to nothing. Left out, it has no limit.
        range: Option<Positive> = None,
        /// How it weakens with distance.
        falloff: Falloff = Falloff::Off,
        /// The cone's whole opening, in degrees.
        angle: Opening = Opening(45.0),
        /// The outer share of the cone over which the light fades.
        softness: Fraction = Fraction(0.2),
    }
}

macro_rules! lens {
    ($(#[$meta:meta])* $name:ident { $($fields:tt)* }) => {
        record! {
            $(#[$meta])*
            $name {
                $($fields)*
                /// The vertical field of view, in degrees.
                fov: Opening = Opening(45.0),
                /// Makes the camera orthographic, showing this much height.
                orthographic: Option<Positive> = None,
                /// Nothing nearer is drawn. Left out, nothing is clipped.
                near: Option<Positive> = None,
                /// Nothing farther is drawn. Left out, nothing is clipped.
                far: Option<Positive> = None,
                /// What is sharp: a distance ahead, or a node's name. Left out, the point that it looks at.
                focus: Option<Focus> = None,
                /// The lens's radius. Above 0, what is nearer or farther than `focus` is blurred.
                aperture: Amount = Amount(0.0),
            }
        }
    };
}

lens! {
    /// What a camera node sees, along its -Z.
    Lens {}
}

lens! {
    /// The scene's own camera.
    Camera {
        /// Where it stands. Left out, it stands where it sees the whole scene.
        position: Option<Triple> = None,
        /// The point it looks at. Without this or `rotation`, the origin.
        look_at: Option<Triple> = None,
        /// Its turn, in degrees, as for a node.
        rotation: Option<Triple> = None,
    }
}

impl Camera {
    pub fn lens(&self) -> Lens {
        let Self { fov, orthographic, near, far, aperture, .. } = *self;
        Lens { fov, orthographic, near, far, focus: self.focus.clone(), aperture }
    }
}

/// A distance, or the name of a node.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, JsonSchema)]
#[serde(untagged)]
#[schemars(inline)]
pub enum Focus {
    Distance(Positive),
    Node(String),
}

impl<'de> Deserialize<'de> for Focus {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct Either;

        impl de::Visitor<'_> for Either {
            type Value = Focus;

            fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
                formatter.write_str("a distance, or a node's name in quotes")
            }

            fn visit_f64<E: de::Error>(self, distance: f64) -> Result<Focus, E> {
                Positive::checked(distance).map(Focus::Distance)
            }

            fn visit_i64<E: de::Error>(self, distance: i64) -> Result<Focus, E> {
                self.visit_f64(distance as f64)
            }

            fn visit_u64<E: de::Error>(self, distance: u64) -> Result<Focus, E> {
                self.visit_f64(distance as f64)
            }

            fn visit_str<E: de::Error>(self, name: &str) -> Result<Focus, E> {
                Ok(Focus::Node(name.to_owned()))
            }
        }

        deserializer.deserialize_any(Either)
    }
}
