//! The mesh of every round shape: a row of rings, each joined to the next.

use std::borrow::Cow;
use std::f32::consts::{PI, TAU};
use std::fmt;

use glam::{Quat, Vec2, Vec3, vec2};

use super::detail::{self, DELIBERATE_SEGMENTS, Deviation};
use super::{Bounds, Formula, Geometry, Mesh, ShapeError};
use crate::format::Segments;

/// A circle or an ellipse. Directions around it are (sine, cosine), and run anticlockwise seen from the next ring.
#[derive(Clone, Copy, Debug)]
pub(super) struct Ring {
    pub center: Vec3,
    /// From the centre to the rim, for the directions (1, 0) and (0, 1).
    pub spokes: [Vec3; 2],
    /// The same for the part of the normal that turns with the direction.
    pub normal_spokes: [Vec3; 2],
    /// The part of the normal that is the same in every direction.
    pub normal_lean: Vec3,
    pub v: f32,
}

impl Ring {
    /// A ring about Y, from a point and a normal that are each (distance from the axis, y).
    pub fn upright(point: Vec2, normal: Vec2, v: f32) -> Self {
        let spokes = |length| [Vec3::X * length, Vec3::Z * length];
        Self {
            center: Vec3::Y * point.y,
            spokes: spokes(point.x),
            normal_spokes: spokes(normal.x),
            normal_lean: Vec3::Y * normal.y,
            v,
        }
    }

    pub fn turned(self, turn: Quat) -> Self {
        Self {
            center: turn * self.center,
            spokes: self.spokes.map(|spoke| turn * spoke),
            normal_spokes: self.normal_spokes.map(|spoke| turn * spoke),
            normal_lean: turn * self.normal_lean,
            v: self.v,
        }
    }

    fn position(&self, direction: Vec2) -> Vec3 {
        self.center + self.spokes[0] * direction.x + self.spokes[1] * direction.y
    }

    fn normal(&self, direction: Vec2) -> Vec3 {
        (self.normal_lean + self.normal_spokes[0] * direction.x + self.normal_spokes[1] * direction.y).normalize()
    }

    fn radius(&self) -> f32 {
        self.spokes[0].length().max(self.spokes[1].length())
    }

    fn is_point(&self) -> bool {
        self.spokes == [Vec3::ZERO; 2]
    }

    /// Two rings in one place make a sharp edge, and have no faces between them.
    fn triangles_per_segment(&self, next: &Self) -> usize {
        let apart = self.center != next.center || self.spokes != next.spokes;
        if apart { usize::from(!self.is_point()) + usize::from(!next.is_point()) } else { 0 }
    }
}

/// The rings of one level of detail.
#[derive(Clone, Debug, Default)]
pub(super) struct Rings {
    pub rings: Vec<Ring>,
    /// Whether a lid closes the first ring, and the last.
    pub caps: [bool; 2],
    /// Whether it all lies in the XZ plane, so that textures lie flat on it.
    pub flat: bool,
    /// How far this level's outline strays from the ideal surface.
    pub stray: Deviation,
}

impl Rings {
    pub fn new(rings: Vec<Ring>, capped: bool) -> Self {
        Self { rings, caps: [capped; 2], ..Self::default() }
    }

    /// Each ring that has a lid, with 1 if the lid faces forwards and -1 if backwards.
    fn lids(&self) -> impl Iterator<Item = (&Ring, f32)> {
        let ends = [(self.rings.first(), -1.0), (self.rings.last(), 1.0)].into_iter().zip(self.caps);
        ends.filter_map(|((ring, side), capped)| Some((ring.filter(|ring| capped && !ring.is_point())?, side)))
    }
}

pub(super) enum RingSource {
    /// Every level has the same rings.
    Fixed(Rings),
    /// The rings for a number of segments, where the outline is curved too.
    Curved(Box<dyn Fn(u32) -> Rings + Send + Sync>),
}

impl fmt::Debug for RingSource {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.debug_struct("RingSource").finish_non_exhaustive()
    }
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Body {
    Open,
    Closed,
    Convex,
}

#[derive(Debug)]
pub(super) struct Sweep {
    course: RingSource,
    segments: u32,
    faceted: bool,
}

impl Sweep {
    pub fn new(course: RingSource, segments: Segments, faceted: bool) -> Self {
        Self { course, segments: segments.0, faceted }
    }

    pub fn geometry(self, body: Body) -> Geometry {
        Geometry { closed: body != Body::Open, convex: body == Body::Convex, ..Geometry::from_formula(self) }
    }

    /// For rings made from a user's `points`, of which there may be too many.
    pub fn checked_geometry(self, body: Body) -> Result<Geometry, ShapeError> {
        let vertices = self.rings(self.segments).rings.len() * self.segments as usize;
        ShapeError::check_size("points", vertices, "use fewer points or fewer `segments`")?;
        Ok(self.geometry(body))
    }

    fn rings(&self, segments: u32) -> Cow<'_, Rings> {
        match &self.course {
            RingSource::Fixed(rings) => Cow::Borrowed(rings),
            RingSource::Curved(rings) => Cow::Owned(rings(segments)),
        }
    }

    fn swell(&self, rings: &Rings, segments: u32) -> f32 {
        let swell = if rings.flat { detail::area_swell } else { detail::width_swell };
        swell(segments, self.segments)
    }

    fn stray(&self, segments: u32) -> Deviation {
        let rings = self.rings(segments);
        let radius = rings.rings.iter().map(Ring::radius).fold(0.0, f32::max);
        rings.stray.plus(Deviation::of_polygon(radius, segments, self.swell(&rings, segments)))
    }
}

impl Formula for Sweep {
    fn bounds(&self) -> Bounds {
        let around = |ring: &Ring| {
            if self.segments <= 2 * DELIBERATE_SEGMENTS {
                return Bounds::around(
                    (0..self.segments).map(|step| ring.position(direction(step as f32, self.segments))),
                );
            }
            let reach = (ring.spokes[0] * ring.spokes[0] + ring.spokes[1] * ring.spokes[1]).map(f32::sqrt);
            Bounds { min: ring.center - reach, max: ring.center + reach }
        };
        self.rings(self.segments).rings.iter().map(around).fold(Bounds::EMPTY, Bounds::union)
    }

    fn mesh(&self, level: usize) -> Mesh {
        let segments = detail::levels(self.segments).nth(level).expect("the level is one of `level_errors`");
        let rings = self.rings(segments);
        let builder = Builder {
            mesh: Mesh::default(),
            directions: (0..=segments).map(|step| direction((step % segments) as f32, segments)).collect(),
            segments,
            swell: self.swell(&rings, segments),
            is_coarse: level > 0,
        };
        let mesh = builder.build(&rings);
        if self.faceted { mesh.with_flat_normals() } else { mesh }
    }

    fn triangle_count(&self) -> usize {
        let rings = self.rings(self.segments);
        let sides: usize = rings.rings.array_windows().map(|[ring, next]| ring.triangles_per_segment(next)).sum();
        (sides + rings.lids().count()) * self.segments as usize
    }

    fn level_errors(&self) -> Vec<f32> {
        let full = self.stray(self.segments);
        let mut errors = vec![0.0];
        for segments in detail::levels(self.segments).skip(1).filter(|_| !self.faceted) {
            errors.push(self.stray(segments).distance(full).max(errors[errors.len() - 1]));
        }
        errors
    }

    fn error_axes(&self) -> Vec3 {
        let is_level = |ring: &Ring| ring.spokes.iter().all(|spoke| spoke.y == 0.0);
        match &self.course {
            RingSource::Fixed(rings) if rings.rings.iter().all(is_level) => Vec3::new(1.0, 0.0, 1.0),
            _ => Vec3::ONE,
        }
    }
}

/// The seam is at the back, so that the middle of a texture faces the viewer.
fn direction(step: f32, segments: u32) -> Vec2 {
    libm::sincosf(TAU * step / segments as f32 - PI).into()
}

fn flat_uv(across: Vec2) -> Vec2 {
    0.5 + across / 2.0
}

struct Builder {
    mesh: Mesh,
    /// The directions around a ring. The last repeats the first.
    directions: Vec<Vec2>,
    segments: u32,
    swell: f32,
    is_coarse: bool,
}

impl Builder {
    fn build(mut self, rings: &Rings) -> Mesh {
        if rings.rings.len() > 1 {
            let vertices: Vec<_> = rings.rings.iter().map(|ring| self.add_ring(ring)).collect();
            for (pair, [lower, upper]) in rings.rings.array_windows().zip(vertices.array_windows()) {
                self.join(pair, lower, upper);
            }
        }
        for (ring, side) in rings.lids() {
            self.add_lid(ring, side);
        }
        if rings.flat {
            let radius = rings.rings[0].radius();
            self.mesh.uvs = self.mesh.positions.iter().map(|at| flat_uv(vec2(at.x, at.z) / radius)).collect();
        }
        self.mesh
    }

    /// Gives the vertex at each step around the ring.
    fn add_ring(&mut self, ring: &Ring) -> Vec<u32> {
        let uv = |step: f32| vec2(step / self.segments as f32, ring.v);
        let is_pole = ring.is_point() && ring.normal_spokes == [Vec3::ZERO; 2];
        if is_pole && self.is_coarse && self.segments <= DELIBERATE_SEGMENTS {
            // One shared vertex twists the texture at the pole, but at a few pixels that cannot be seen.
            return vec![self.mesh.push(ring.center, ring.normal(Vec2::Y), vec2(0.5, ring.v)); self.segments as usize];
        }
        if ring.is_point() {
            let middles = (0..self.segments).map(|step| step as f32 + 0.5);
            return middles
                .map(|at| self.mesh.push(ring.center, ring.normal(direction(at, self.segments)), uv(at)))
                .collect();
        }
        let vertex = |(step, &direction): (usize, &Vec2)| {
            self.mesh.push(ring.position(direction * self.swell), ring.normal(direction), uv(step as f32))
        };
        self.directions.iter().enumerate().map(vertex).collect()
    }

    fn join(&mut self, [ring, next]: &[Ring; 2], lower: &[u32], upper: &[u32]) {
        if ring.triangles_per_segment(next) == 0 {
            return;
        }
        for step in 0..self.segments as usize {
            if ring.is_point() {
                self.mesh.indices.extend([lower[step], upper[step + 1], upper[step]]);
            } else if next.is_point() {
                self.mesh.indices.extend([lower[step], lower[step + 1], upper[step]]);
            } else {
                self.mesh.push_quad([lower[step], lower[step + 1], upper[step + 1], upper[step]]);
            }
        }
    }

    fn add_lid(&mut self, ring: &Ring, side: f32) {
        let normal = ring.spokes[1].normalize().cross(ring.spokes[0].normalize()).normalize() * side;
        let rim_vertex = |&direction: &Vec2| {
            let uv = flat_uv(direction * self.swell * vec2(1.0, side));
            self.mesh.push(ring.position(direction * self.swell), normal, uv)
        };
        let mut rim: Vec<u32> = self.directions[1..].iter().map(rim_vertex).collect();
        if side < 0.0 {
            rim.reverse();
        }
        // Only a shader that moves vertices needs one in the middle, so coarse levels fan out from the rim.
        let hub = if self.is_coarse {
            rim.remove(0)
        } else {
            rim.push(rim[0]);
            self.mesh.push(ring.center, normal, Vec2::splat(0.5))
        };
        self.mesh.indices.extend(rim.array_windows().flat_map(|&[from, to]| [hub, from, to]));
    }
}
