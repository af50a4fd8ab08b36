//! Cutting geometry with planes, and capping the solids that this opens.
//!
//! A plane's product with (x, y, z, 1) is a height, and what lies above it is removed. What lies in it stays.

mod cap;
mod clip;
mod shells;

use std::sync::Arc;

use glam::{DVec4, Vec3};

pub use clip::kept_span;
pub use shells::Shells;

use super::{Bounds, Cloud, Geometry, Mesh, Placement};
use clip::{Face, Surface, height};

/// A point that is nearer to a plane than this share of its mesh's reach lies in it.
const TOLERANCE: f64 = 2e-6;

#[derive(Clone, Copy, Debug)]
pub struct CuttingPlane {
    /// In the mesh's space, with a unit normal.
    pub plane: DVec4,
    /// Whether its caps are geometries of their own, to be drawn in another material.
    pub caps_apart: bool,
}

/// What is left of one geometry.
#[derive(Clone, Debug, Default)]
pub struct Remains {
    pub body: Option<Arc<Geometry>>,
    /// The caps that are apart, each with the index of its plane.
    pub caps: Vec<(usize, Arc<Geometry>)>,
}

impl Bounds {
    /// The least and the greatest height over a plane. One that rounding cannot tell from 0 is 0.
    pub fn heights(self, plane: DVec4) -> [f64; 2] {
        let (middle, reach) = (height(plane, self.center()), plane.truncate().abs().dot(self.half_size().as_dvec3()));
        [middle - reach, middle + reach].map(|end| if end.abs() <= self.tolerance() { 0.0 } else { end })
    }

    fn tolerance(self) -> f64 {
        TOLERANCE * f64::from(self.min.abs().max(self.max.abs()).max_element())
    }
}

/// Cuts geometries that make one surface between them. Each comes with the mesh to use, which may be its own in another
/// pose. Gives `None` if the planes remove nothing.
pub fn cut_solids(
    parts: &[(&Arc<Geometry>, &Mesh)],
    bounds: Bounds,
    shells: &Shells,
    planes: &[CuttingPlane],
) -> Option<Vec<Remains>> {
    let mut surfaces: Option<Vec<Surface>> = None;
    for (index, &CuttingPlane { plane, caps_apart }) in planes.iter().enumerate() {
        let sources: Vec<(&Mesh, &[Face])> = match &surfaces {
            Some(surfaces) => surfaces.iter().map(|surface| (&surface.mesh, &surface.faces[..])).collect(),
            None => parts.iter().zip(&shells.faces).map(|(part, faces)| (part.1, &faces[..])).collect(),
        };
        let tolerance = bounds.tolerance();
        if sources.iter().all(|(mesh, _)| mesh.positions.iter().all(|&point| height(plane, point) <= tolerance)) {
            continue;
        }
        let mut rim = Vec::new();
        let mut clipped: Vec<_> =
            sources.into_iter().map(|(mesh, faces)| clip::triangles(mesh, faces, plane, tolerance, &mut rim)).collect();
        for patch in cap::patches(&rim, plane) {
            let (part, triangle) = shells.samples[patch.shell as usize];
            let face = Face { shell: Some(patch.shell), cap: caps_apart.then_some(index as u16) };
            patch.add_to(&mut clipped[part], face, plane.truncate().as_vec3(), (parts[part].1, triangle));
        }
        surfaces = Some(clipped);
    }
    Some(surfaces?.into_iter().zip(parts).map(|(surface, part)| remains(surface, part.0, planes)).collect())
}

fn remains(surface: Surface, whole: &Arc<Geometry>, planes: &[CuttingPlane]) -> Remains {
    let cap = |plane: usize| {
        let Mesh { positions, normals, indices, .. } = surface.only(Some(plane as u16));
        let mesh = (!indices.is_empty()).then(|| Mesh { positions, normals, indices, ..Mesh::default() })?;
        let cap = Geometry { origin: whole.origin, closed: true, is_cap: true, ..Geometry::from_mesh(mesh) };
        Some((plane, Arc::new(cap)))
    };
    let caps: Vec<_> = (0..planes.len()).filter_map(cap).collect();
    let mesh = if caps.is_empty() { surface.mesh } else { surface.only(None) };
    let body = (!mesh.indices.is_empty()).then(|| Geometry {
        origin: whole.origin,
        closed: whole.closed,
        convex: whole.convex,
        outline: whole.outline.as_ref().and_then(|(line, color)| {
            Some((cut_unlit(line, planes).map_or_else(|| Some(line.clone()), |left| left.body)?, *color))
        }),
        cut_from: Some(whole.clone()),
        ..Geometry::from_mesh(mesh)
    });
    Remains { body: body.map(Arc::new), caps }
}

/// Cuts lines or points. A label goes or stays with its node's origin. Gives `None` if the planes remove nothing.
pub fn cut_unlit(whole: &Geometry, planes: &[CuttingPlane]) -> Option<Remains> {
    // Each plane is raised a little, so that what is drawn on it stays.
    let raised = |plane: DVec4| plane - DVec4::W * (whole.bounds.tolerance() + TOLERANCE * plane.w.abs());
    let planes: Vec<_> = planes.iter().map(|cutting| raised(cutting.plane)).collect();
    let stays = |point: Vec3| planes.iter().all(|&plane| height(plane, point) <= 0.0);
    let body = match (whole.placement, &whole.cloud) {
        (Placement::Points { size, pixels, style }, Some(cloud)) => {
            let points: Vec<_> = cloud.points.iter().copied().filter(|point| stays(point.position)).collect();
            let points = Some(points).filter(|points| points.len() < cloud.points.len())?;
            Geometry::sprites(Arc::new(Cloud::new(points)), size, pixels, style)
        }
        (Placement::Stroke { .. }, _) if !whole.mesh(0).positions.iter().all(|&point| stays(point)) => {
            Geometry { placement: whole.placement, ..Geometry::from_mesh(clip::stroke(whole.mesh(0), &planes)) }
        }
        (Placement::Label, _) if !stays(Vec3::ZERO) => return Some(Remains::default()),
        _ => return None,
    };
    let body = (body.element_count() > 0).then(|| Arc::new(Geometry { origin: whole.origin, ..body }));
    Some(Remains { body, caps: Vec::new() })
}
