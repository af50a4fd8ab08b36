//! What a shape collides as. Those made from meshes are kept, since copies, replays and saves ask for them again.

use std::sync::{Arc, LazyLock, Mutex, PoisonError};

use foldhash::HashMap;
use glam::{DMat3, DVec3, Mat3, Vec3};
use rapier3d::prelude::{MassProperties, Pose, SharedShape, TriMeshFlags, Vector};

use super::hulls::convex_pieces;
use crate::format::{Segments, Shape};
use crate::geometry::{Bounds, DELIBERATE_SEGMENTS, Geometry, Mesh};

/// A round mesh is taken at its coarsest level that strays by no more than this share of its longest side.
const COARSENESS: f32 = 0.002;
/// How thick a flat shape is, as a share of its shorter side. Thin things would slip through a floor with no thickness.
const SHEET_THICKNESS: f32 = 0.01;
const MAX_KEPT_BYTES: usize = 256 << 20;
const BYTES_PER_TRIANGLE: usize = 200;
const BYTES_PER_CORNER: usize = 300;

/// Lengths are halves, and each primitive stands along Y.
#[derive(Clone, Debug)]
pub(super) enum Form {
    Primitive(Primitive),
    /// The geometries make one surface together.
    Mesh(Vec<Arc<Geometry>>, Mat3),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Primitive {
    Cuboid { half: Vec3, bevel: f32 },
    Ball { radius: f32 },
    Cylinder { half: f32, radius: f32, bevel: f32 },
    Cone { half: f32, radius: f32 },
    Capsule { half: f32, radius: f32 },
}

/// By value, so that nothing depends on what a cache has happened to keep.
impl PartialEq for Form {
    fn eq(&self, other: &Self) -> bool {
        let is_same =
            |(own, theirs): (&Arc<Geometry>, &Arc<Geometry>)| own.id == theirs.id || own.mesh(0) == theirs.mesh(0);
        match (self, other) {
            (Self::Primitive(own), Self::Primitive(theirs)) => own == theirs,
            (Self::Mesh(own, stretch), Self::Mesh(theirs, their_stretch)) => {
                (own.len(), stretch) == (theirs.len(), their_stretch) && own.iter().zip(theirs).all(is_same)
            }
            _ => false,
        }
    }
}

#[derive(Clone)]
pub(super) struct Built {
    pub shape: SharedShape,
    /// At a density of 1.
    pub mass: MassProperties,
    pub bytes: usize,
}

impl Primitive {
    /// `None` if the shape is no primitive once it is stretched.
    pub fn of(shape: &Shape, stretch: DMat3) -> Option<Self> {
        let scale = DVec3::new(stretch.x_axis.x, stretch.y_axis.y, stretch.z_axis.z);
        (stretch == DMat3::from_diagonal(scale)).then_some(())?;
        let (is_upright, scale) = (scale.y > 0.0, scale.abs().as_vec3());
        let is_like = |a: f32, b: f32| (a - b).abs() <= 1e-5 * a;
        let is_round = |segments: Segments| segments.0 > DELIBERATE_SEGMENTS && is_like(scale.x, scale.z);
        let is_even = is_like(scale.x, scale.y) && is_like(scale.x, scale.z);
        let cuboid = |size: [f64; 3], bevel: f32| {
            let half = DVec3::from(size).as_vec3() * scale / 2.0;
            let half = Vec3::select(half.cmpeq(Vec3::ZERO), Vec3::splat(SHEET_THICKNESS * middle(half)), half);
            Self::Cuboid { half, bevel: (bevel * scale.x).min(half.min_element()) }
        };
        Some(match shape {
            Shape::Box(it) if it.bevel.0 == 0.0 || is_even => cuboid(it.size.map(|it| it.0), it.bevel.f32()),
            Shape::Plane(it) => cuboid([it.size[0].0, 0.0, it.size[1].0], 0.0),
            Shape::Rectangle(it) if it.radius.0 == 0.0 => cuboid([it.size[0].0, it.size[1].0, 0.0], 0.0),
            Shape::Disk(it) if is_round(it.segments) && it.inner_radius.0 == 0.0 => {
                let radius = it.radius.f32() * scale.x;
                Self::Cylinder { half: SHEET_THICKNESS * radius, radius, bevel: 0.0 }
            }
            Shape::Sphere(it) if is_round(it.segments) && is_even && !it.faceted => {
                Self::Ball { radius: it.radius.f32() * scale.x }
            }
            Shape::Cylinder(it)
                if is_round(it.segments) && it.capped && !it.faceted && (it.bevel.0 == 0.0 || is_even) =>
            {
                let (half, radius) = (it.height.f32() * scale.y / 2.0, it.radius.f32() * scale.x);
                Self::Cylinder { half, radius, bevel: (it.bevel.f32() * scale.x).min(half).min(radius) }
            }
            Shape::Cone(it)
                if is_round(it.segments) && it.capped && !it.faceted && it.top_radius.0 == 0.0 && is_upright =>
            {
                Self::Cone { half: it.height.f32() * scale.y / 2.0, radius: it.radius.f32() * scale.x }
            }
            Shape::Capsule(it) if is_round(it.segments) && is_even && !it.faceted => {
                let radius = it.radius.f32() * scale.x;
                Self::Capsule { half: it.height.map_or(2.0 * radius, |height| height.f32() * scale.x / 2.0), radius }
            }
            _ => return None,
        })
    }

    /// From its middle to the side that is drawn, if it stands for a flat shape.
    pub fn face(self, shape: &Shape) -> Vec3 {
        match (self, shape) {
            (Self::Cuboid { half, .. }, Shape::Plane(_)) => half * Vec3::Y,
            (Self::Cuboid { half, .. }, Shape::Rectangle(_)) => half * Vec3::Z,
            (Self::Cylinder { half, .. }, Shape::Disk(_)) => half * Vec3::Y,
            _ => Vec3::ZERO,
        }
    }

    fn shape(self) -> SharedShape {
        match self {
            Self::Cuboid { half, bevel: 0.0 } => SharedShape::cuboid(half.x, half.y, half.z),
            Self::Cuboid { half, bevel } => {
                SharedShape::round_cuboid(half.x - bevel, half.y - bevel, half.z - bevel, bevel)
            }
            Self::Ball { radius } => SharedShape::ball(radius),
            Self::Cylinder { half, radius, bevel: 0.0 } => SharedShape::cylinder(half, radius),
            Self::Cylinder { half, radius, bevel } => SharedShape::round_cylinder(half - bevel, radius - bevel, bevel),
            Self::Cone { half, radius } => SharedShape::cone(half, radius),
            Self::Capsule { half, radius } => SharedShape::capsule_y((half - radius).max(0.0), radius),
        }
    }

    /// Rapier weighs only the core of a rounded shape.
    fn without_bevel(self) -> Self {
        match self {
            Self::Cuboid { half, .. } => Self::Cuboid { half, bevel: 0.0 },
            Self::Cylinder { half, radius, .. } => Self::Cylinder { half, radius, bevel: 0.0 },
            _ => self,
        }
    }
}

/// The length that is neither the greatest nor the least.
pub(super) fn middle(lengths: Vec3) -> f32 {
    lengths.x.min(lengths.y).max(lengths.x.max(lengths.y).min(lengths.z))
}

#[derive(Default)]
struct Kept {
    /// By the geometries' ids.
    hulls: HashMap<Vec<u64>, Arc<Vec<Vec<Vec3>>>>,
    /// By those, the bits of the stretch, and whether it is for a `Dynamic` body.
    built: HashMap<(Vec<u64>, [u32; 9], bool), Option<Built>>,
    bytes: usize,
}

fn with_kept<T>(work: impl FnOnce(&mut Kept) -> T) -> T {
    static KEPT: LazyLock<Mutex<Kept>> = LazyLock::new(Mutex::default);
    let kept = &mut *KEPT.lock().unwrap_or_else(PoisonError::into_inner);
    if kept.bytes > MAX_KEPT_BYTES {
        *kept = Kept::default();
    }
    work(kept)
}

impl Form {
    /// `None` if it has no surface.
    pub fn build(&self, is_dynamic: bool) -> Option<Built> {
        match self {
            Self::Primitive(primitive) => {
                let mass = primitive.without_bevel().shape().mass_properties(1.0);
                Some(Built { shape: primitive.shape(), mass, bytes: 0 })
            }
            Self::Mesh(geometries, stretch) => {
                let key = (ids(geometries), stretch.to_cols_array().map(f32::to_bits), is_dynamic);
                with_kept(|kept| kept.built.get(&key).cloned()).unwrap_or_else(|| {
                    let built = match geometries.as_slice() {
                        [only] if only.convex => solid(geometries, *stretch),
                        _ if is_dynamic => solid(geometries, *stretch),
                        _ => shell(geometries, *stretch),
                    };
                    with_kept(|kept| {
                        kept.bytes += size_of::<Built>() + built.as_ref().map_or(0, |built| built.bytes);
                        kept.built.insert(key, built.clone())
                    });
                    built
                })
            }
        }
    }
}

fn ids(geometries: &[Arc<Geometry>]) -> Vec<u64> {
    geometries.iter().map(|geometry| geometry.id).collect()
}

/// The positions and triangles of all, with round ones no finer than `coarseness` asks.
fn joined(geometries: &[Arc<Geometry>], coarseness: f32) -> Mesh {
    let mut all = Mesh::default();
    for geometry in geometries {
        let allowed = coarseness * 2.0 * geometry.bounds.half_size().max_element();
        let mesh = geometry.mesh(geometry.level_errors().iter().rposition(|&error| error < allowed).unwrap_or(0));
        all.indices.extend(mesh.indices.iter().map(|index| index + all.positions.len() as u32));
        all.positions.extend(&mesh.positions);
    }
    all
}

fn stretched(points: &[Vec3], stretch: Mat3) -> Vec<Vector> {
    points.iter().map(|&point| Vector::from_array((stretch * point).to_array())).collect()
}

/// The very triangles, which hold on both their sides.
fn shell(geometries: &[Arc<Geometry>], stretch: Mat3) -> Option<Built> {
    let mesh = joined(geometries, 0.0);
    let flags = TriMeshFlags::FIX_INTERNAL_EDGES_TWO_SIDED | TriMeshFlags::DELETE_DEGENERATE_TRIANGLES;
    let has_area = |triangle: &[u32; 3]| {
        let [a, b, c] = mesh.corners(*triangle).map(|corner| stretch * corner);
        (b - a).cross(c - a).try_normalize().is_some()
    };
    let triangles = Vec::from_iter(mesh.triangles().iter().copied().filter(has_area));
    let bytes = BYTES_PER_TRIANGLE * triangles.len();
    let shape = SharedShape::trimesh_with_flags(stretched(&mesh.positions, stretch), triangles, flags).ok()?;
    Some(Built { shape, mass: MassProperties::default(), bytes })
}

fn solid(geometries: &[Arc<Geometry>], stretch: Mat3) -> Option<Built> {
    let mesh = joined(geometries, COARSENESS);
    (!mesh.indices.is_empty()).then_some(())?;
    let is_closed = geometries.iter().all(|it| it.closed || it.piece.is_some()) || mesh.is_watertight();
    let hulls = with_kept(|kept| kept.hulls.get(&ids(geometries)).cloned()).unwrap_or_else(|| {
        let triangles = mesh.triangles().iter().map(|&triangle| mesh.corners(triangle)).collect();
        let hulls = Arc::new(convex_pieces(triangles, is_closed));
        with_kept(|kept| kept.hulls.insert(ids(geometries), hulls.clone()));
        hulls
    });
    let piece = |corners: &Vec<Vec3>| match SharedShape::convex_hull(&stretched(corners, stretch)) {
        Some(hull) => (Pose::IDENTITY, hull),
        // Rounding can leave a sliver with no hull.
        None => {
            let bounds = Bounds::around(corners.iter().map(|&corner| stretch * corner));
            let half = bounds.half_size();
            (
                Pose::from_translation(Vector::from_array(bounds.center().to_array())),
                SharedShape::cuboid(half.x, half.y, half.z),
            )
        }
    };
    let pieces = Vec::from_iter(hulls.iter().map(piece));
    let shape = match pieces.as_slice() {
        [] => return None,
        [(pose, only)] if *pose == Pose::IDENTITY => only.clone(),
        _ => SharedShape::compound(pieces),
    };
    let mass = if is_closed {
        MassProperties::from_trimesh(1.0, &stretched(&mesh.positions, stretch), mesh.triangles())
    } else {
        shape.mass_properties(1.0)
    };
    Some(Built { shape, mass, bytes: BYTES_PER_CORNER * hulls.iter().map(Vec::len).sum::<usize>() })
}
