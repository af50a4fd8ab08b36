//! Finding a shape's mistakes without building it, for shapes that are written more often than drawn.

use super::builders::{extrusion, lathe, round, stroke, terrain, tube, written};
use super::{FindFonts, ShapeError, far, text, unit_shape};
use crate::format::{Extrusion, Shape};

/// The error that building the shape would give. What it shares with `earlier`, a valid shape, is not checked again.
pub fn check_shape(shape: &Shape, earlier: Option<&Shape>, fonts: FindFonts) -> Result<(), ShapeError> {
    // Only for tubes and extrusions can rounding far from the origin cause an error.
    let near = matches!(shape, Shape::Tube(_) | Shape::Extrusion(_)).then(|| far::brought_near(shape)).flatten();
    match near.as_ref().map_or(shape, |(near, _)| near) {
        Shape::Box(_)
        | Shape::Plane(_)
        | Shape::Sphere(_)
        | Shape::Hemisphere(_)
        | Shape::Cylinder(_)
        | Shape::Polyhedron(_)
        | Shape::Arrow(_)
        | Shape::Rectangle(_)
        | Shape::Circle(_)
        | Shape::Picture(_)
        | Shape::Axes(_) => Ok(()),
        // Check these at unit size, as they are built, since scaling changes how their numbers round.
        Shape::Disk(_) | Shape::Cone(_) | Shape::Torus(_) | Shape::Capsule(_) => {
            round::check_proportions(unit_shape(shape).as_ref().map_or(shape, |(unit, _)| unit))
        }
        Shape::Lathe(shape) => lathe::check(shape),
        Shape::Tube(shape) => tube::check(shape),
        // Their files were checked as they were read.
        Shape::Svg(_) | Shape::Extrusion(Extrusion { file: Some(_), .. }) => Ok(()),
        Shape::Extrusion(shape) => match earlier {
            Some(Shape::Extrusion(earlier)) if extrusion::has_same_outline(shape, earlier) => Ok(()),
            _ => extrusion::filled(shape).map(drop),
        },
        Shape::HeightField(shape) => terrain::check(shape),
        Shape::Mesh(shape) => match earlier {
            Some(Shape::Mesh(earlier)) => written::check(shape, Some(earlier)),
            _ => written::check(shape, None),
        },
        Shape::Points(shape) => ShapeError::check_point_count(shape.positions.len()),
        Shape::Line(shape) => stroke::check_line(shape),
        Shape::Grid(shape) => stroke::lines_aside(shape).map(drop),
        Shape::Text(shape) => text::check(&shape.text, shape.font.as_deref(), shape.math, fonts).map(drop),
        Shape::Label(shape) => text::check(&shape.text, shape.font.as_deref(), shape.math, fonts).map(drop),
        Shape::Caption(shape) => text::check(&shape.text, shape.font.as_deref(), shape.math, fonts).map(drop),
    }
}
