//! Why a model that was read without a mistake would show nothing.

use glam::{DAffine3, DMat3, DVec3, Vec4};

use super::{Model, Primitive, Property};
use crate::asset::Pixels;
use crate::diagnostic::Diagnostic;
use crate::format::Alpha;
use crate::geometry::Placement;

/// A warning, if the model has meshes and none of them can be seen.
pub(super) fn explain(model: &Model) -> Option<Diagnostic> {
    let grows = |node| model.rig.first_clips.contains_key(&(node, Property::Scale));
    let mut bent = vec![false; model.nodes.len()];
    model.rig.bent.iter().for_each(|part| bent[part.node] = true);

    let mut reasons = Vec::new();
    let mut matrices: Vec<DMat3> = Vec::new();
    for (index, node) in model.nodes.iter().enumerate() {
        let own =
            DMat3::from_quat(node.rotation) * DMat3::from_diagonal(if grows(index) { DVec3::ONE } else { node.scale });
        matrices.push(node.parent.map_or(own, |parent| matrices[parent] * own));
        let Some(primitive) = &node.primitive else { continue };
        let reason = if !bent[index] && !has_extent(primitive, DMat3::IDENTITY) {
            (
                "its faces have no area, or its lines no length",
                "export it again, with more decimals or at a larger scale",
            )
        } else if !bent[index] && !has_extent(primitive, matrices[index]) {
            ("its nodes have a scale of zero", "give them a size, and export it again")
        } else if is_transparent(primitive, model) {
            ("it is fully transparent", "raise its opacity, which in an MTL file is `d`, or give its node a `material`")
        } else {
            return None;
        };
        if !reasons.contains(&reason) {
            reasons.push(reason);
        }
    }
    let (all, hint) = (Vec::from_iter(reasons.iter().map(|(reason, _)| *reason)), reasons.first()?.1);
    Some(nothing_to_show(&all.join("; or ")).hint(hint))
}

impl Model {
    /// Whether it never moves, and has only one-sided faces, all turned away from `direction`.
    pub fn is_unseen_from(&self, direction: DVec3) -> bool {
        let is_turned_away = |(primitive, matrix): (&Primitive, DAffine3)| {
            let (mesh, own) = (primitive.geometry.mesh(0), matrix.matrix3.inverse() * direction);
            let faces_away = |&triangle| {
                let [a, b, c] = mesh.corners(triangle).map(|corner| corner.as_dvec3());
                (b - a).cross(c - a).dot(own) < 0.0
            };
            primitive.geometry.placement == Placement::Solid
                && primitive.material.as_ref().is_some_and(|material| material.two_sided() == Some(false))
                && mesh.triangles().iter().all(faces_away)
        };
        let placed = self.nodes.iter().zip(self.rest_matrices());
        let mut drawn = placed.filter_map(|(node, matrix)| Some((node.primitive.as_ref()?, matrix)));
        self.rig.clips.is_empty() && self.rig.bent.is_empty() && drawn.all(is_turned_away)
    }
}

pub fn nothing_to_show(reason: &str) -> Diagnostic {
    Diagnostic::warning(format!("this model has nothing to show: {reason}"))
}

fn has_extent(primitive: &Primitive, matrix: DMat3) -> bool {
    let mesh = primitive.geometry.mesh(0);
    primitive.geometry.point_count() > 0
        || mesh.triangles().iter().any(|&triangle| {
            let [a, b, c] = mesh.corners(triangle).map(|corner| matrix * corner.as_dvec3());
            match primitive.geometry.placement {
                Placement::Solid => (b - a).cross(c - a).length() > 1e-7 * (b - a).length() * (c - a).length(),
                _ => a != b || a != c,
            }
        })
}

fn is_transparent(primitive: &Primitive, model: &Model) -> bool {
    let material = primitive.material.as_deref();
    let colors = &primitive.geometry.mesh(0).colors;
    let most = material.map_or(1.0, |material| material.color().alpha())
        * primitive.geometry.cloud.as_ref().map_or(1.0, |cloud| cloud.alphas[1])
        * if colors.is_empty() { 1.0 } else { colors.iter().copied().fold(Vec4::ZERO, Vec4::max).w };
    let least_seen = match material.map(|material| (material.alpha(), material.cutoff())) {
        Some((Alpha::Opaque, _)) => return false,
        Some((Alpha::Cutout, cutoff)) => cutoff,
        _ => 0.5 / 255.0,
    };
    let image = material.and_then(|material| model.images.get(&material.texture()?.0.file));
    match image.filter(|image| image.has_alpha).map(|image| &image.pixels) {
        Some(Pixels::Rgba8(bytes)) => {
            bytes.chunks_exact(4).all(|pixel| most * f32::from(pixel[3]) / 255.0 < least_seen)
        }
        Some(Pixels::Rgba32F(floats)) => floats.chunks_exact(4).all(|pixel| most * pixel[3] < least_seen),
        None => most < least_seen,
    }
}
