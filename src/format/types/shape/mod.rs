//! Shapes. Each is centred on its node, with its axis along Y.

mod faceted;
mod flat;
mod line;
mod points;
mod round;
mod text;

pub use faceted::*;
pub use flat::*;
pub use line::*;
pub use points::*;
pub use round::*;
pub use text::*;

use crate::format::{Color, List, choice};

choice! {
    /// What a node draws.
    Shape {
        Box(Cuboid),
        Plane(Plane),
        Disk(Disk),
        Sphere(Sphere),
        Hemisphere(Hemisphere),
        Cylinder(Cylinder),
        Cone(Cone),
        Torus(Torus),
        Capsule(Capsule),
        Polyhedron(Polyhedron),
        Arrow(Arrow),
        Lathe(Lathe),
        Tube(Tube),
        Extrusion(Extrusion),
        HeightField(HeightField),
        Mesh(WrittenMesh),
        Rectangle(Rectangle),
        Circle(Circle),
        Picture(Picture),
        Svg(Svg),
        Points(Points),
        Line(Polyline),
        Grid(GridLines),
        Axes(Axes),
        Text(SolidText),
        Label(Label),
        Caption(Caption),
    }
}

impl Shape {
    /// The shape's own `color`, or white. It is kept on the node and not in the mesh, so that a script can replace it.
    pub fn color(&self) -> Color {
        match self {
            Self::Line(line) if line.colors.is_empty() => line.color,
            Self::Points(points) if points.colors.is_empty() => points.color,
            Self::Grid(grid) => grid.color,
            Self::Rectangle(Rectangle { color, .. }) | Self::Circle(Circle { color, .. }) => *color,
            Self::Text(text) => text.color,
            Self::Label(label) => label.letter_color(),
            Self::Caption(caption) => caption.letter_color(),
            _ => Color::WHITE,
        }
    }

    /// Whether it is a surface that has colours of its own, and so is unlit unless its node names a material.
    pub fn is_flat(&self) -> bool {
        matches!(self, Self::Rectangle(_) | Self::Circle(_) | Self::Picture(_) | Self::Svg(_))
    }

    /// The SVG file that it is made from, as written.
    pub fn svg_file(&self) -> Option<&str> {
        match self {
            Self::Svg(flat) => Some(&flat.file),
            Self::Extrusion(solid) => solid.file.as_deref(),
            _ => None,
        }
    }

    /// Whether it is a text in which dollar signs make formulas.
    pub fn has_math(&self) -> bool {
        matches!(
            self,
            Self::Text(SolidText { math: true, .. })
                | Self::Label(Label { math: true, .. })
                | Self::Caption(Caption { math: true, .. })
        )
    }

    /// The name of the node that a label's leader goes to.
    pub fn points_at(&self) -> Option<&str> {
        if let Self::Label(label) = self { label.target() } else { None }
    }

    /// What a text says, and its `font`.
    pub fn text_and_font(&self) -> Option<(&str, Option<&str>)> {
        match self {
            Self::Text(SolidText { text, font, .. })
            | Self::Label(Label { text, font, .. })
            | Self::Caption(Caption { text, font, .. }) => Some((text, font.as_deref())),
            _ => None,
        }
    }
}
