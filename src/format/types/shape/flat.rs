//! Flat, unlit shapes that stand upright and face +Z.

use crate::format::{Amount, Color, Positive, record};

/// Declares a flat shape: its own fields, and then those of its outline.
macro_rules! flat {
    ($(#[$meta:meta])* $name:ident { $($fields:tt)* }) => {
        record! {
            $(#[$meta])*
            $name {
                $($fields)*
                /// The colour of a line along the inside of its edge.
                outline: Option<Color> = None,
                /// The width of that line. In the overlay, a share of the picture's height.
                outline_width: Amount = Amount(0.004),
            }
        }
    };
}

flat! {
    /// A flat, unlit rectangle that faces +Z.
    Rectangle {
        /// Its width and height. In the overlay, shares of the picture's width and height.
        size: [Amount; 2] = [Amount(1.0); 2],
        /// The colour that fills it, which its material's multiplies. A script's `node.color` replaces both.
        color: Color = Color::WHITE,
        /// The radius of its corners. In the overlay, a share of the picture's height.
        radius: Amount = Amount(0.0),
    }
}

flat! {
    /// A flat, unlit circle that faces +Z.
    Circle {
        /// Its radius. In the overlay, a share of the picture's height.
        radius: Amount = Amount(0.5),
        /// The colour that fills it, which its material's multiplies. A script's `node.color` replaces both.
        color: Color = Color::WHITE,
    }
}

flat! {
    /// A picture file, flat and unlit, that faces +Z and keeps its proportions.
    Picture {
        /// A PNG, JPEG, WebP, TGA, BMP or TIFF file, or a name from `textures`.
        file: String = String::new(),
        /// Its height. In the overlay, a share of the picture's.
        size: Positive = Positive(1.0),
        /// The radius of its corners. In the overlay, a share of the picture's height.
        radius: Amount = Amount(0.0),
    }
}

impl Rectangle {
    /// Whether it can be stretched, having no corners or outline to spoil.
    pub fn is_plain(&self) -> bool {
        self.radius.0 == 0.0 && self.outline.is_none()
    }
}

impl Circle {
    pub fn as_rectangle(&self) -> Rectangle {
        let Self { radius, color, outline, outline_width } = *self;
        Rectangle { size: [Amount(2.0 * radius.0); 2], color, radius, outline, outline_width }
    }
}

impl Picture {
    /// `proportions` is the file's width over its height.
    pub fn as_rectangle(&self, proportions: f64) -> Rectangle {
        let Self { size: Positive(height), radius, outline, outline_width, .. } = *self;
        Rectangle {
            size: [height * proportions, height].map(Amount),
            color: Color::WHITE,
            radius,
            outline,
            outline_width,
        }
    }
}
