//! Which builder makes each shape, and which shapes can share a mesh.

use glam::{DVec3, Vec3, dvec3};

use super::builders::{cuboid, extrusion, flat, lathe, polyhedron, round, stroke, terrain, tube, written};
use super::{Cloud, FindFonts, Geometry, ShapeError, far, svg, text};
use crate::format::{
    Amount, Capsule, Circle, Cone, Cuboid, Cylinder, Disk, Extrusion, Hemisphere, Plane, Polyhedron, Positive,
    Rectangle, Shape, Sphere, Torus,
};

impl Geometry {
    pub fn from_shape(shape: &Shape, fonts: FindFonts) -> Result<Self, ShapeError> {
        Self::rebuilt(shape, None, fonts)
    }

    /// The same as `from_shape` gives, keeping what it can of the work that went into `earlier`.
    pub fn rebuilt(shape: &Shape, earlier: Option<&Self>, fonts: FindFonts) -> Result<Self, ShapeError> {
        if let Some((near, origin)) = far::brought_near(shape) {
            return Self::rebuilt(&near, earlier, fonts).map(|built| Self { origin, ..built });
        }
        match shape {
            Shape::Box(shape) => Ok(cuboid::cuboid(shape)),
            Shape::Plane(shape) => Ok(terrain::plane(shape)),
            Shape::Disk(shape) => round::disk(shape),
            Shape::Sphere(shape) => Ok(round::sphere(shape)),
            Shape::Hemisphere(shape) => Ok(round::hemisphere(shape)),
            Shape::Cylinder(shape) => round::cylinder(shape),
            Shape::Cone(shape) => round::cone(shape),
            Shape::Torus(shape) => round::torus(shape),
            Shape::Capsule(shape) => round::capsule(shape),
            Shape::Polyhedron(shape) => Ok(polyhedron::polyhedron(shape)),
            Shape::Arrow(shape) => Ok(round::arrow(shape)),
            Shape::Lathe(shape) => lathe::lathe(shape),
            Shape::Tube(shape) => tube::tube(shape),
            Shape::Svg(_) | Shape::Extrusion(Extrusion { file: Some(_), .. }) => Err(svg::unread()),
            Shape::Extrusion(shape) => extrusion::extrusion(shape),
            Shape::HeightField(shape) => terrain::height_field(shape),
            Shape::Mesh(shape) => written::written_mesh(shape, earlier),
            Shape::Rectangle(shape) => Ok(flat::rectangle(shape)),
            Shape::Circle(shape) => Ok(flat::rectangle(&shape.as_rectangle())),
            // Only a plan knows the proportions of its file.
            Shape::Picture(shape) => Ok(flat::rectangle(&shape.as_rectangle(1.0))),
            Shape::Points(points) => {
                ShapeError::check_point_count(points.positions.len())?;
                let cloud = Cloud::of_shape(points, earlier.and_then(|earlier| earlier.cloud.as_ref()));
                let style = super::SpriteStyle { softness: points.softness.f32(), is_lit: points.lit };
                Ok(Self::styled_cloud(cloud, points.size, points.pixels, style))
            }
            Shape::Line(shape) => stroke::line(shape),
            Shape::Grid(shape) => stroke::grid(shape),
            Shape::Axes(shape) => Ok(stroke::axes(shape)),
            Shape::Text(shape) => text::solid(shape, earlier, fonts),
            Shape::Label(shape) => text::label(shape, earlier, fonts),
            Shape::Caption(shape) => text::caption(shape, earlier, fonts),
        }
    }
}

/// Whether a shape's geometry is placed as `Placement::Solid`.
pub fn is_solid(shape: &Shape) -> bool {
    !matches!(
        shape,
        Shape::Points(_) | Shape::Line(_) | Shape::Grid(_) | Shape::Axes(_) | Shape::Label(_) | Shape::Caption(_)
    )
}

/// A shape of unit size and the scale that makes `shape` of it, so that shapes which differ only
/// in size share one mesh. `None` where scaling would not give the same surface, normals and UVs.
pub fn unit_shape(shape: &Shape) -> Option<(Shape, Vec3)> {
    const ONE: Positive = Positive(1.0);
    let over = |length: Option<Positive>, unit: Positive| length.map(|length| Positive(length.0 / unit.0));
    let (unit, scale) = match *shape {
        // A bevel is as round along every axis, so it cannot be stretched.
        Shape::Box(Cuboid { bevel, .. }) | Shape::Cylinder(Cylinder { bevel, .. }) if bevel.0 > 0.0 => return None,
        Shape::Box(ref cuboid) => {
            (Shape::Box(Cuboid { size: [ONE; 3], ..cuboid.clone() }), cuboid.size.map(|length| length.0).into())
        }
        // A flat shape can take any Y scale. One that matches its width keeps its normals well conditioned.
        Shape::Plane(ref plane @ Plane { size: [x, z], .. }) => {
            (Shape::Plane(Plane { size: [ONE; 2], ..*plane }), dvec3(x.0, x.0.min(z.0), z.0))
        }
        Shape::Disk(ref disk @ Disk { radius, inner_radius, .. }) => {
            let inner_radius = Amount(inner_radius.0 / radius.0);
            (Shape::Disk(Disk { radius: ONE, inner_radius, ..*disk }), DVec3::splat(radius.0))
        }
        Shape::Sphere(ref sphere) => (Shape::Sphere(Sphere { radius: ONE, ..*sphere }), DVec3::splat(sphere.radius.0)),
        Shape::Hemisphere(ref dome) => {
            (Shape::Hemisphere(Hemisphere { radius: ONE, ..*dome }), DVec3::splat(dome.radius.0))
        }
        Shape::Cylinder(ref cylinder @ Cylinder { radius, height, .. }) => {
            (Shape::Cylinder(Cylinder { radius: ONE, height: ONE, ..*cylinder }), dvec3(radius.0, height.0, radius.0))
        }
        Shape::Cone(ref cone) if cone.radius.0.max(cone.top_radius.0) > 0.0 => {
            let widest = cone.radius.0.max(cone.top_radius.0);
            let [radius, top_radius] = [cone.radius, cone.top_radius].map(|radius| Amount(radius.0 / widest));
            (Shape::Cone(Cone { radius, top_radius, height: ONE, ..*cone }), dvec3(widest, cone.height.0, widest))
        }
        Shape::Torus(ref torus @ Torus { radius, tube_radius, .. }) => (
            Shape::Torus(Torus { radius: ONE, tube_radius: over(tube_radius, radius), ..*torus }),
            DVec3::splat(radius.0),
        ),
        Shape::Capsule(ref capsule @ Capsule { radius, height, .. }) => {
            (Shape::Capsule(Capsule { radius: ONE, height: over(height, radius), ..*capsule }), DVec3::splat(radius.0))
        }
        Shape::Polyhedron(ref solid) => {
            (Shape::Polyhedron(Polyhedron { radius: ONE, ..*solid }), DVec3::splat(solid.radius.0))
        }
        Shape::Rectangle(ref rectangle @ Rectangle { size: [x, y], .. }) if rectangle.is_plain() => {
            (Shape::Rectangle(Rectangle::default()), dvec3(x.0, y.0, 1.0))
        }
        Shape::Circle(Circle { radius, outline: None, .. }) => {
            (Shape::Circle(Circle::default()), DVec3::splat(2.0 * radius.0))
        }
        _ => return None,
    };
    Some((unit, scale.as_vec3()))
}
