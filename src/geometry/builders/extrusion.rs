//! The `Extrusion` shape: an outline with holes, given a thickness.

use glam::{Vec2, vec2, vec3};
use lyon_tessellation::FillRule;

use super::bevel;
use super::region::Region;
use crate::format::{Extrusion, List, Pair};
use crate::geometry::{Geometry, Mesh, ShapeError, curve};

/// The most points in an extrusion's outline and holes together, since filling can take quadratic time.
const MAX_OUTLINE_POINTS: usize = 100_000;

pub(crate) fn has_same_outline(own: &Extrusion, other: &Extrusion) -> bool {
    (&own.points, &own.holes, own.curved, &own.file) == (&other.points, &other.holes, other.curved, &other.file)
}

/// An extrusion's top. Only filling it shows whether its outline is tangled or empty.
pub(crate) fn filled(extrusion: &Extrusion) -> Result<Region, ShapeError> {
    let outlines = outlines(extrusion)?;
    let tangled =
        || ShapeError::new("points", "the outline crosses itself too often", "list the points in order around it");
    let region = Region::fill(&outlines, FillRule::EvenOdd).ok_or_else(tangled)?;
    if region.triangles.is_empty() {
        let hint = "give at least three (x, z) points that are not in a row";
        return Err(ShapeError::new("points", "the outline encloses nothing", hint));
    }
    Ok(region)
}

pub(crate) fn extrusion(extrusion: &Extrusion) -> Result<Geometry, ShapeError> {
    let region = filled(extrusion)?;
    let mut mesh = Mesh::default();
    bevel::add_solid(&region, &mut mesh, extrusion.height.f32(), extrusion.bevel.f32(), region.bounds());
    Ok(lying_down(mesh))
}

/// A solid that was built on the XY plane, turned so that its front faces up.
pub(crate) fn lying_down(mut mesh: Mesh) -> Geometry {
    for vector in mesh.positions.iter_mut().chain(&mut mesh.normals) {
        *vector = vec3(vector.x, vector.z, -vector.y);
    }
    Geometry { closed: true, ..Geometry::from_mesh(mesh) }
}

/// The outline and then the holes, as seen from above with -Z up.
fn outlines(extrusion: &Extrusion) -> Result<Vec<Vec<Vec2>>, ShapeError> {
    let outline = |points: &List<Pair>| {
        let points: Vec<_> = points.iter().map(|point| (point.vec2() * vec2(1.0, -1.0)).extend(0.0)).collect();
        Ok(curve::path(&points, extrusion.curved, true)?.iter().map(|stop| stop.position.truncate()).collect())
    };
    let outlines: Vec<Vec<Vec2>> =
        std::iter::once(&extrusion.points).chain(&*extrusion.holes).map(outline).collect::<Result<_, ShapeError>>()?;
    if outlines.iter().map(Vec::len).sum::<usize>() > MAX_OUTLINE_POINTS {
        let message = format!("the outline and its holes have over {MAX_OUTLINE_POINTS} points");
        return Err(ShapeError::new("points", message, "use fewer points, or a `model` file"));
    }
    for (index, hole) in outlines[1..].iter().enumerate() {
        // The last point repeats the first.
        if hole.len() < 4 {
            return Err(
                ShapeError::new("holes", "this hole encloses nothing", "give at least three points").item(index)
            );
        }
        let mut samples = hole.iter().step_by(hole.len().div_ceil(8));
        if !samples.all(|&point| encloses(&outlines[0], point)) {
            let hint = "move it inside, or cut the notch into `points`";
            return Err(ShapeError::new("holes", "this hole is not inside the outline", hint).item(index));
        }
    }
    Ok(outlines)
}

fn encloses(outline: &[Vec2], point: Vec2) -> bool {
    let crosses =
        |&&[a, b]: &&[Vec2; 2]| (a.y > point.y) != (b.y > point.y) && (b - a).perp_dot(point - a) * (b.y - a.y) > 0.0;
    outline.array_windows().filter(crosses).count() % 2 == 1
}
