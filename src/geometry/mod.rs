//! Meshes from shapes, at the detail that their size on screen needs. Never touches wgpu.

mod boolean;
mod builders;
mod check;
mod cloud;
mod curve;
mod detail;
mod far;
mod hit;
mod inheritance;
mod joins;
mod knots;
mod mesh;
mod morph;
mod normals;
pub mod section;
mod shapes;
mod svg;
mod sweep;
mod text;

use std::fmt;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, OnceLock};

use glam::{DVec3, Vec2, Vec3};

pub use boolean::{Combinations, Pieces, Recipe};
pub use builders::stroke::Marks;
pub use builders::terrain::Terrain;
pub use check::check_shape;
pub use cloud::{Cloud, Point, SpriteStyle};
pub use detail::DELIBERATE_SEGMENTS;
pub use hit::{BoxTree, Ray};
pub use inheritance::Inheritance;
pub use knots::{Knots, MAX_CLOTH_TRIANGLES};
pub use mesh::{Bounds, Mesh};
pub use morph::{Pairing, check_morph};
pub use shapes::{is_solid, unit_shape};
pub use svg::Artwork;
pub use text::{
    CallOut, DOT_RADIUS, FindFonts, Font, Fonts, LEADER, LEADER_DOT, Lettering, Piece, formula_steps,
    missing_characters,
};

use crate::diagnostic::Diagnostic;
use crate::format::{Color, Positive, Step};

/// The most vertices that one shape may have.
pub const MAX_VERTICES: usize = 5_000_000;

/// Where a shape does not say, a bend of more degrees than this is a sharp edge.
const CREASE_DEGREES: f32 = 35.0;

/// How a mesh's positions reach the screen.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Placement {
    /// Through the node's matrix.
    Solid,
    /// Unlit lines, `width` pixels wide in a picture 720 high. Each segment is a quad: a vertex's
    /// position is its own end, its normal holds the position of the other end, and its UV is
    /// (-1 or 1 for right or left of the way from its own end to the other, 0 to 1 along the line).
    /// With `marks`, the mesh's tangents are as `Marks` describes.
    Stroke { width: f32, marks: Option<Marks> },
    /// Sprites at the points of the geometry's `cloud`. Each is as wide as the greater of `size` in the mesh's
    /// units and `pixels` in a picture 720 high.
    Points { size: f32, pixels: f32, style: SpriteStyle },
    /// Unlit and flat in XY, at the node's world position and scale, always facing the camera.
    Label,
    /// Unlit and flat in XY, in the overlay, in units of the picture's height with Y up. The
    /// origin is at `anchor`: (0, 0) is the picture's top left corner and (1, 1) its bottom right.
    Caption { anchor: Vec2 },
}

/// Something to draw, shared by every node that draws it.
#[derive(Debug)]
pub struct Geometry {
    /// Never the same for two geometries, so caches can be keyed by it.
    pub id: u64,
    pub placement: Placement,
    /// The point of its node's space that its vertices are measured from. It is zero unless they lie far out.
    pub origin: DVec3,
    /// Around level 0. Other levels may reach past it by their error.
    pub bounds: Bounds,
    /// Whether it is watertight, so that its back faces can never be seen.
    pub closed: bool,
    /// Whether it is convex as well as closed, so that faces turned away are all that is hidden.
    pub convex: bool,
    /// Set if it is one of several, each with a material of its own, that are `closed` together: its number among them.
    pub piece: Option<usize>,
    /// What is wrong with the shape, though it can be drawn.
    pub warning: Option<ShapeError>,
    /// Set if it was built from an earlier geometry.
    pub inheritance: Option<Inheritance>,
    /// Set if it is a text.
    pub lettering: Option<Arc<Lettering>>,
    /// Set if it is a label that is placed anew for each view, or a part of its leader. Mirrors show neither.
    pub call_out: Option<Arc<CallOut>>,
    /// Set if it is made from an SVG file: its name as written, and what it holds.
    pub artwork: Option<(String, Arc<Artwork>)>,
    /// Set if it is points. Its mesh is then empty.
    pub cloud: Option<Arc<Cloud>>,
    /// The line along the edge of a flat shape, and its colour.
    pub outline: Option<(Arc<Geometry>, Color)>,
    /// Whether it is a section's cap in a colour of its own, which its node's does not replace.
    pub is_cap: bool,
    /// Set if a section has left it of another.
    cut_from: Option<Arc<Self>>,
    workings: Option<Box<builders::written::ReusableWork>>,
    source: Source,
    hit_index: OnceLock<hit::Index>,
    thickness: OnceLock<Vec3>,
}

#[derive(Debug)]
enum Source {
    Built(Arc<Mesh>),
    Formula(Box<dyn Formula>, OnceLock<Levels>),
}

/// A shape whose meshes are built only when they are drawn.
trait Formula: fmt::Debug + Send + Sync {
    fn bounds(&self) -> Bounds;

    fn mesh(&self, level: usize) -> Mesh;

    fn triangle_count(&self) -> usize;

    fn level_errors(&self) -> Vec<f32> {
        vec![0.0]
    }

    fn error_axes(&self) -> Vec3 {
        Vec3::ONE
    }
}

#[derive(Debug)]
struct Levels {
    errors: Vec<f32>,
    meshes: Vec<OnceLock<Arc<Mesh>>>,
}

impl Levels {
    fn of(formula: &dyn Formula) -> Self {
        let errors = formula.level_errors();
        Self { meshes: vec![OnceLock::new(); errors.len()], errors }
    }
}

/// A problem with a shape, and the steps from the shape to the value at fault.
#[derive(Clone, Debug)]
pub struct ShapeError {
    pub steps: Vec<Step>,
    pub problem: Diagnostic,
}

impl ShapeError {
    fn new(field: &str, message: impl Into<String>, hint: impl Into<String>) -> Self {
        Self { steps: vec![field.into()], problem: Diagnostic::error(message).hint(hint) }
    }

    /// Narrows the place to one item of a list.
    fn item(mut self, index: usize) -> Self {
        self.steps.push(index.into());
        self
    }

    /// Checks that an optional list has as many items as the list that it goes with.
    fn check_one_each(field: &str, found: usize, partner: &str, expected: usize) -> Result<(), Self> {
        if found == 0 || found == expected {
            return Ok(());
        }
        let message = format!("`{field}` has {found} items, but `{partner}` has {expected}");
        Err(Self::new(field, message, format!("give one for each of `{partner}`, or leave `{field}` out")))
    }

    fn check_point_count(count: usize) -> Result<(), Self> {
        Self::check_size("positions", count, "split it, or use a `model` file")
    }

    fn check_size(field: &str, vertices: usize, hint: &str) -> Result<(), Self> {
        if vertices <= MAX_VERTICES {
            return Ok(());
        }
        Err(Self::new(field, format!("this shape would have over {MAX_VERTICES} vertices"), hint))
    }
}

impl Geometry {
    fn new(source: Source, bounds: Bounds) -> Self {
        static NEXT_ID: AtomicU64 = AtomicU64::new(0);
        Self {
            id: NEXT_ID.fetch_add(1, Ordering::Relaxed),
            placement: Placement::Solid,
            origin: DVec3::ZERO,
            bounds,
            closed: false,
            convex: false,
            piece: None,
            warning: None,
            inheritance: None,
            lettering: None,
            call_out: None,
            artwork: None,
            cloud: None,
            outline: None,
            is_cap: false,
            cut_from: None,
            workings: None,
            source,
            hit_index: OnceLock::new(),
            thickness: OnceLock::new(),
        }
    }

    /// A solid with one level of detail.
    pub fn from_mesh(mesh: Mesh) -> Self {
        let bounds = Bounds::around(mesh.positions.iter().copied());
        Self::new(Source::Built(Arc::new(mesh)), bounds)
    }

    pub fn from_cloud(cloud: Arc<Cloud>, size: Option<Positive>, pixels: Option<Positive>) -> Self {
        Self::styled_cloud(cloud, size, pixels, SpriteStyle::default())
    }

    fn styled_cloud(cloud: Arc<Cloud>, size: Option<Positive>, pixels: Option<Positive>, style: SpriteStyle) -> Self {
        let pixels = pixels.map_or(if size.is_some() { 0.0 } else { cloud.usual_pixels() }, Positive::f32);
        Self::sprites(cloud, size.map_or(0.0, Positive::f32), pixels, style)
    }

    pub fn sprites(cloud: Arc<Cloud>, size: f32, pixels: f32, style: SpriteStyle) -> Self {
        let bounds = Bounds { min: cloud.bounds.min - size / 2.0, max: cloud.bounds.max + size / 2.0 };
        let placement = Placement::Points { size, pixels, style };
        Self { placement, cloud: Some(cloud), ..Self::new(Source::Built(Arc::default()), bounds) }
    }

    /// Whether it is a label with `pixels`, and so is measured in heights of the picture.
    pub fn keeps_size(&self) -> bool {
        self.call_out.as_ref().is_some_and(|call_out| call_out.keeps_size)
    }

    /// The room that it takes in its node's space. What keeps its size on screen takes a point.
    pub fn bounds_in_scene(&self) -> Bounds {
        if self.keeps_size() { Bounds::around([Vec3::ZERO]) } else { self.bounds }
    }

    pub fn point_count(&self) -> usize {
        self.cloud.as_ref().map_or(0, |cloud| cloud.points.len())
    }

    /// Its triangles or its points, as a measure of the memory that it takes.
    pub fn element_count(&self) -> usize {
        self.triangle_count() + self.point_count()
    }

    /// This with its vertices `fraction` of the way to those of `next`, if the two can be paired.
    pub fn blend(&self, next: &Self, fraction: f32) -> Option<Self> {
        let are_alike = (self.placement, self.origin) == (next.placement, next.origin)
            && self.lettering.is_none()
            && self.call_out.is_none()
            && self.artwork.is_none();
        if let (Placement::Points { size, pixels, style }, Some(own), Some(theirs)) =
            (self.placement, &self.cloud, &next.cloud)
        {
            let cloud = (are_alike && !Arc::ptr_eq(own, theirs)).then(|| own.blend(theirs, fraction))??;
            return Some(Self { origin: self.origin, ..Self::sprites(Arc::new(cloud), size, pixels, style) });
        }
        let mesh = (are_alike && self.outline.is_none()).then(|| self.mesh(0).blend(next.mesh(0), fraction))??;
        Some(Self { placement: self.placement, origin: self.origin, closed: self.closed, ..Self::from_mesh(mesh) })
    }

    fn from_formula(formula: impl Formula + 'static) -> Self {
        let bounds = formula.bounds();
        Self::new(Source::Formula(Box::new(formula), OnceLock::new()), bounds)
    }

    /// For each level of detail, the farthest that it strays from level 0, in the mesh's units.
    /// Level 0 is full detail, and the errors rise from there.
    pub fn level_errors(&self) -> &[f32] {
        match &self.source {
            Source::Built(_) => &[0.0],
            Source::Formula(formula, levels) => &levels.get_or_init(|| Levels::of(&**formula)).errors,
        }
    }

    /// 1 for each axis along which levels can stray and 0 for the rest: a longer rod is no coarser.
    pub fn error_axes(&self) -> Vec3 {
        match &self.source {
            Source::Built(_) => Vec3::ONE,
            Source::Formula(formula, _) => formula.error_axes(),
        }
    }

    /// The mesh of a level, built on first use.
    pub fn mesh(&self, level: usize) -> &Arc<Mesh> {
        match &self.source {
            Source::Built(mesh) => mesh,
            Source::Formula(formula, levels) => {
                levels.get_or_init(|| Levels::of(&**formula)).meshes[level].get_or_init(|| formula.mesh(level).into())
            }
        }
    }

    /// A point of the plane that a solid lies in, and its normal. `None` if it is not flat.
    pub fn plane(&self) -> Option<(Vec3, Vec3)> {
        if self.placement != Placement::Solid || self.bounds.is_empty() {
            return None;
        }
        let half_size = self.bounds.half_size();
        if half_size.min_element() == 0.0 {
            return Some((self.bounds.center(), Vec3::AXES[half_size.min_position()]));
        }
        let mesh = self.mesh(0);
        let triangles = mesh.triangles().iter().map(|corners| corners.map(|corner| mesh.positions[corner as usize]));
        let faces = triangles.map(|[a, b, c]| (a, (b - a).cross(c - a)));
        let (point, area) = faces.max_by(|one, other| one.1.length_squared().total_cmp(&other.1.length_squared()))?;
        let (normal, slack) = (area.try_normalize()?, 1e-4 * half_size.length());
        mesh.positions.iter().all(|&other| normal.dot(other - point).abs() <= slack).then_some((point, normal))
    }

    /// At full detail.
    pub fn triangle_count(&self) -> usize {
        match &self.source {
            Source::Built(mesh) => mesh.indices.len() / 3,
            Source::Formula(formula, _) => formula.triangle_count(),
        }
    }

    /// About how thick it is along each axis, or zero if it encloses nothing.
    pub fn thickness(&self) -> Vec3 {
        *self.thickness.get_or_init(|| {
            if let Some(whole) = &self.cut_from {
                return whole.thickness();
            }
            let size = 2.0 * self.bounds.half_size();
            if self.convex {
                return size;
            }
            let mesh = self.mesh(0);
            if !self.closed && !mesh.is_watertight() {
                return Vec3::ZERO;
            }
            let corners = mesh.triangles().iter().map(|&triangle| mesh.corners(triangle));
            let area: f64 = corners.map(|[a, b, c]| (b - a).as_dvec3().cross((c - a).as_dvec3()).length() / 2.0).sum();
            // The mean length of a straight path through a solid, by Cauchy's formula. For a tube it is the diameter.
            size.min(Vec3::splat((4.0 * mesh.volume().abs() / area) as f32))
        })
    }

    /// How far along `direction`, in units of its length, a ray in the mesh's space first hits it.
    pub fn hit(&self, origin: Vec3, direction: Vec3) -> Option<f32> {
        let ray = hit::Ray { origin, direction };
        ray.entry(self.bounds)?;
        let mesh = self.mesh(0);
        self.hit_index.get_or_init(|| hit::Index::of(mesh)).first_hit(mesh, ray)
    }
}
