//! One thing in the overlay, and how it lies in a picture of a given shape.

use std::sync::Arc;

use glam::{Affine3A, DAffine3, DVec2, DVec3, Vec2, Vec3, Vec3A, dvec3, vec2};

use crate::format::{Amount, Color, Material, Rectangle, Shape, Triple};
use crate::geometry::{Bounds, Fonts, Geometry, Placement};
use crate::plan::Drawing;
use crate::world::NodeId;
use crate::world::placement::overlay::{FlatPlace, picture_from_shares};

/// The height of the picture that the widths of lines and points are given for, in pixels.
const USUAL_HEIGHT: f32 = 720.0;
/// A line or a point can be clicked from at least this many of those pixels away.
const LEAST_REACH: f32 = 5.0;

/// A shape or a trail in the overlay, or a caption.
#[derive(Clone, Debug)]
pub struct Flat {
    pub node: NodeId,
    pub geometry: Arc<Geometry>,
    /// It is unlit, or a shader. `color` takes the place of its own.
    pub material: Arc<Material>,
    pub color: Color,
    /// Multiplies the alpha of `color` and of an outline.
    pub opacity: f32,
    pub(super) place: FlatPlace,
    pub(super) size: Vec3,
    pub(super) units: Units,
}

/// What a geometry's numbers are in.
#[derive(Clone, Debug)]
pub(super) enum Units {
    /// Heights of the picture, with Y upwards.
    Heights,
    /// Shares of its width and height, with Y downwards.
    Positions,
    /// Shares of its width and height, with Y upwards.
    Sizes,
    /// The shape has both shares and lengths, so it is built for each picture.
    Mixed(Arc<Shape>),
    /// A shape is on its way to one with other units: how far X is in shares of the width, and which way Y runs.
    Between { widths: f64, up: f64 },
}

impl Units {
    pub fn of_drawing(drawing: &Drawing) -> Self {
        let Some(shape) = &drawing.shape else { return Self::Heights };
        let Some(morph) = drawing.morph().filter(|morph| morph.amount.0 > 0.0) else { return Self::of(shape) };
        if morph.amount.0 == 1.0 {
            return Self::of(&morph.to);
        }
        let [from, to] = [shape, &morph.to].map(|shape| match Self::of(shape) {
            Self::Heights => DVec2::Y,
            _ if matches!(**shape, Shape::Rectangle(_)) => DVec2::ONE,
            _ => DVec2::new(1.0, -1.0),
        });
        let [widths, up] = from.lerp(to, morph.amount.0).to_array();
        Self::Between { widths, up }
    }

    fn of(shape: &Arc<Shape>) -> Self {
        match &**shape {
            Shape::Line(_) | Shape::Points(_) | Shape::Mesh(_) => Self::Positions,
            Shape::Rectangle(rectangle) if rectangle.is_plain() => Self::Sizes,
            Shape::Rectangle(_) | Shape::Tube(_) => Self::Mixed(shape.clone()),
            _ => Self::Heights,
        }
    }
}

/// A geometry in picture space.
#[derive(Clone, Debug)]
pub struct FlatPart {
    pub geometry: Arc<Geometry>,
    pub picture_from_mesh: Affine3A,
    pub color: Color,
    /// If so, it takes no notice of the material.
    pub is_outline: bool,
}

impl Flat {
    /// Whether `refitted` may give anything.
    pub fn depends_on_picture(&self) -> bool {
        matches!(self.units, Units::Mixed(_))
            || matches!(self.geometry.placement, Placement::Points { size, .. } if size > 0.0)
            || self.geometry.lettering.as_ref().is_some_and(|text| text.depends_on_picture())
    }

    /// The geometry to draw in place of its own in a picture of this width over height. It depends on nothing else.
    pub fn refitted(&self, aspect: f32) -> Option<Arc<Geometry>> {
        let geometry = match (&self.units, self.geometry.placement) {
            (Units::Mixed(shape), _) => {
                Geometry::from_shape(&in_heights(shape, aspect.into()), &mut |_| Ok(Fonts::built_in())).ok()?
            }
            // A sprite grows with the longest axis of its matrix.
            (Units::Positions, Placement::Points { size, pixels, style }) if size > 0.0 => {
                let mut sprites =
                    Geometry::sprites(self.geometry.cloud.clone()?, size / aspect.max(1.0), pixels, style);
                sprites.origin = self.geometry.origin;
                sprites
            }
            _ => self.geometry.lettering.as_ref()?.in_picture(aspect)?,
        };
        Some(Arc::new(geometry))
    }

    /// What is to be seen of it, from back to front, given what `refitted` gave.
    pub fn parts(&self, aspect: f32, refitted: Option<Arc<Geometry>>) -> impl Iterator<Item = FlatPart> + use<> {
        let (geometry, aspect) = (refitted.unwrap_or_else(|| self.geometry.clone()), f64::from(aspect));
        let place = match geometry.placement {
            Placement::Caption { anchor } => {
                DAffine3::from_translation(picture_from_shares(aspect).transform_point3(anchor.extend(0.0).as_dvec3()))
            }
            _ => self.place.matrix(aspect),
        };
        let stretch = match self.units {
            Units::Positions => dvec3(aspect, -1.0, 1.0),
            Units::Sizes => dvec3(aspect, 1.0, 1.0),
            Units::Heights | Units::Mixed(_) => DVec3::ONE,
            Units::Between { widths, up } => dvec3(1.0 + (aspect - 1.0) * widths, up, 1.0),
        };
        let from_mesh =
            DAffine3::from_scale(stretch * self.size.as_dvec3()) * DAffine3::from_translation(geometry.origin);
        let part = |(geometry, color): (Arc<Geometry>, Color), is_outline| FlatPart {
            geometry,
            picture_from_mesh: (place * from_mesh).as_affine3a(),
            color,
            is_outline,
        };
        let outline = geometry.outline.clone().map(|outline| part(outline, true));
        let parts = [Some(part((geometry, self.color), false)), outline].into_iter().flatten();
        parts.filter(|part| {
            part.color.alpha() > 0.0 && !part.geometry.bounds.is_empty() && part.picture_from_mesh.is_finite()
        })
    }

    /// The box around it, in shares of the picture.
    pub fn bounds(&self, aspect: f32) -> Bounds {
        let shares_from_picture = picture_from_shares(1.0 / f64::from(aspect)).as_affine3a();
        let of_part =
            |part: FlatPart| part.geometry.bounds.transformed(&(shares_from_picture * part.picture_from_mesh));
        self.parts(aspect, self.refitted(aspect)).map(of_part).fold(Bounds::EMPTY, Bounds::union)
    }

    /// Whether it is under a position, in shares of the picture.
    pub fn covers(&self, position: Vec2, aspect: f32) -> bool {
        self.parts(aspect, self.refitted(aspect)).any(|part| part.covers(position * vec2(aspect, -1.0)))
    }
}

/// A shape with its shares turned into heights of the picture.
fn in_heights(shape: &Shape, aspect: f64) -> Shape {
    let mut shape = shape.clone();
    match &mut shape {
        Shape::Rectangle(Rectangle { size: [Amount(width), _], .. }) => *width *= aspect,
        Shape::Tube(tube) => {
            let points = tube.points.iter().map(|point| picture_from_shares(aspect).transform_point3(point.dvec3()));
            tube.points = points.map(|point| Triple::new(point.x, point.y, point.z)).collect();
        }
        _ => {}
    }
    shape
}

impl FlatPart {
    /// Text counts as its whole box, so that a click between two letters finds it.
    fn covers(&self, point: Vec2) -> bool {
        let (geometry, mut matrix) = (&self.geometry, self.picture_from_mesh);
        let placed = |position: Vec3| self.picture_from_mesh.transform_point3(position).truncate();
        let reach = |pixels: f32| (pixels / 2.0).max(LEAST_REACH) / USUAL_HEIGHT;
        match geometry.placement {
            Placement::Stroke { width, .. } => {
                let mesh = geometry.mesh(0);
                let mut segments = mesh.positions.iter().zip(&mesh.normals).step_by(4);
                segments.any(|(&from, &to)| distance_to_segment(point, placed(from), placed(to)) <= reach(width))
            }
            Placement::Points { size, pixels, .. } => {
                let longest = matrix.x_axis.length().max(matrix.y_axis.length());
                let reach = reach(pixels).max(size * longest / 2.0);
                let mut points = geometry.cloud.iter().flat_map(|cloud| cloud.points.iter());
                points.any(|own| placed(own.position).distance(point) <= reach)
            }
            _ => {
                if matrix.z_axis == Vec3A::ZERO {
                    matrix.z_axis = Vec3A::Z;
                }
                let (above, inverse) = (geometry.bounds.transformed(&matrix).max.z + 1.0, matrix.inverse());
                let start = inverse.transform_point3(point.extend(above));
                if geometry.lettering.is_some() {
                    let Bounds { min, max } = geometry.bounds;
                    return start.truncate().cmpge(min.truncate()).all()
                        && start.truncate().cmple(max.truncate()).all();
                }
                inverse.is_finite() && geometry.hit(start, inverse.transform_vector3(Vec3::NEG_Z)).is_some()
            }
        }
    }
}

pub fn distance_to_segment(point: Vec2, from: Vec2, to: Vec2) -> f32 {
    let share = (point - from).dot(to - from) / from.distance_squared(to).max(f32::MIN_POSITIVE);
    point.distance(from.lerp(to, share.clamp(0.0, 1.0)))
}
