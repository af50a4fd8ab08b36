//! One shape turning into another. The two are paired once, and each amount is then a quick blend.

mod distances;
mod outlines;
mod paths;
mod vertices;

use std::sync::Arc;

use glam::{DVec3, Vec4};

use super::{CallOut, Geometry, Placement};
use crate::diagnostic::Diagnostic;
use crate::format::{Color, Shape};
use distances::Distances;
use outlines::Outlines;
use paths::{Lines, Tubes};
use vertices::Vertices;

/// Shapes of one family can turn into each other. `None` for those that cannot morph at all.
fn family(shape: &Shape) -> Option<&'static str> {
    match shape {
        Shape::Points(_) | Shape::Grid(_) | Shape::Axes(_) | Shape::Picture(_) => None,
        Shape::Line(_) => Some("a `Line`"),
        Shape::Label(_) => Some("a `Label`"),
        Shape::Caption(_) => Some("a `Caption`"),
        _ => Some("a solid or a flat shape"),
    }
}

pub fn check_morph(from: &Shape, to: &Shape) -> Result<(), Diagnostic> {
    match (family(from), family(to)) {
        (Some(from), Some(to)) if from == to => Ok(()),
        (Some(from), Some(to)) => Err(Diagnostic::error(format!("{from} cannot morph into {to}"))
            .hint("make both the same kind: a `Tube` is a solid line, and `Text` is solid letters")),
        _ => Err(Diagnostic::error("`Points`, `Grid`, `Axes` and `Picture` cannot morph")
            .hint("key their fields, or fade one node into another")),
    }
}

/// Which part of one shape becomes which part of another.
#[derive(Debug)]
pub struct Pairing {
    way: Way,
    origins: [DVec3; 2],
    placements: [Placement; 2],
    call_outs: [Option<Arc<CallOut>>; 2],
    closed: bool,
    /// The line along the edge of a flat shape, and its colour at each end.
    outline: Option<(Outlines, [Vec4; 2])>,
}

#[derive(Debug)]
enum Way {
    Lines(Lines),
    Tubes(Tubes),
    Vertices(Box<Vertices>),
    Outlines(Outlines),
    Distances(Distances),
}

impl Pairing {
    /// For shapes that `check_morph` allows, and their geometries at full size.
    pub fn new(shapes: [&Shape; 2], geometries: [Arc<Geometry>; 2]) -> Self {
        let geometries = geometries.each_ref().map(|geometry| &**geometry);
        let near = shapes.map(super::far::brought_near);
        let way = match [0, 1].map(|end| near[end].as_ref().map_or(shapes[end], |(near, _)| near)) {
            [Shape::Line(from), Shape::Line(to)] => Way::Lines(Lines::new([from, to])),
            [Shape::Tube(from), Shape::Tube(to)] => Way::Tubes(Tubes::new([from, to])),
            _ => (Vertices::of_equal_triangles(geometries).map(Box::new).map(Way::Vertices))
                .or_else(|| Outlines::new(geometries).map(Way::Outlines))
                .or_else(|| Vertices::around_centers(geometries).map(Box::new).map(Way::Vertices))
                .unwrap_or_else(|| Way::Distances(Distances::new(geometries))),
        };
        Self {
            way,
            origins: geometries.map(|geometry| geometry.origin),
            placements: geometries.map(|geometry| geometry.placement),
            call_outs: geometries.map(|geometry| geometry.call_out.clone()),
            closed: geometries.iter().all(|geometry| geometry.closed),
            outline: outline(geometries),
        }
    }

    pub fn at(&self, amount: f32) -> Geometry {
        let surface = |mesh| Geometry { placement: self.placement(amount), ..Geometry::from_mesh(mesh) };
        let geometry = match &self.way {
            Way::Lines(lines) => lines.at(amount),
            Way::Tubes(tubes) => tubes.at(amount),
            Way::Vertices(vertices) => Geometry { closed: self.closed, ..surface(vertices.at(amount)) },
            Way::Outlines(outlines) => surface(outlines.at(amount)),
            Way::Distances(distances) => Geometry { closed: true, ..surface(distances.at(amount)) },
        };
        let outline = self.outline.as_ref().map(|(outline, [from, to])| {
            (Arc::new(Geometry::from_mesh(outline.at(amount))), Color(from.lerp(*to, amount).to_array()))
        });
        let call_out = self.call_outs[usize::from(amount > 0.5)].clone();
        Geometry {
            outline,
            call_out,
            origin: geometry.origin + self.origins[0].lerp(self.origins[1], amount.into()),
            ..geometry
        }
    }

    fn placement(&self, amount: f32) -> Placement {
        match self.placements {
            [Placement::Caption { anchor: from }, Placement::Caption { anchor: to }] => {
                Placement::Caption { anchor: from.lerp(to, amount) }
            }
            placements => placements[usize::from(amount > 0.5)],
        }
    }
}

/// Where only one shape has an outline, that fades as it spreads over the other.
fn outline(geometries: [&Geometry; 2]) -> Option<(Outlines, [Vec4; 2])> {
    let (_, known) = geometries.iter().find_map(|geometry| geometry.outline.as_ref())?;
    let ends = geometries.map(|geometry| match &geometry.outline {
        Some((outline, color)) => (&**outline, Vec4::from(color.0)),
        None => (geometry, Vec4::from(known.0).with_w(0.0)),
    });
    Some((Outlines::new(ends.map(|end| end.0))?, ends.map(|end| end.1)))
}
