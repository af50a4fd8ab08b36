//! The shapes that make up a rigid body.

use glam::{DAffine3, DMat3, Vec3};
use rapier3d::math::Pose;

use super::form::{Form, Primitive};
use super::space::{self, MAX_REACH};
use crate::world::{MAX_COLLIDER_TRIANGLES, NodeId, World};

/// A shape that is smaller than this does not collide.
const LEAST_SIZE: f64 = 1e-6;

#[derive(Clone, Debug, PartialEq)]
pub(super) struct Piece {
    /// In the body's frame, which has no scale.
    pub pose: Pose,
    pub form: Form,
    pub friction: Option<f32>,
    pub bounce: f32,
}

/// `stretch` leads from the node's space to its body's frame.
pub(super) fn pieces_of(world: &World, top: NodeId, stretch: DMat3) -> Vec<Piece> {
    let is_operand = |node| node != top && world.content(node).combine.is_some();
    let combined = world.members(top).any(is_operand).then(|| world.combined()).flatten();
    let drawn = combined.as_ref().unwrap_or(world);
    let is_fixed = world.body(top).is_some_and(|body| body.dynamic().is_none());
    let piece = |node: NodeId| {
        let way_up = || world.lineage(node).take_while(|&above| above != top);
        let drawing = drawn.content(node).drawing.as_ref().filter(|it| it.is_solid() && !way_up().any(is_operand))?;
        let in_top = way_up().fold(DAffine3::IDENTITY, |below, above| world.local_matrix(above) * below);
        let (matrix, geometry) = (DAffine3::from_mat3(stretch) * in_top, drawing.geometry());
        let rotation = space::turn_of(matrix.matrix3);
        let stretch = space::stretch_of(matrix.matrix3, rotation);
        let sized = stretch.as_mat3() * glam::Mat3::from_diagonal(drawing.size());
        let size = f64::from((sized.abs() * geometry.bounds.half_size()).max_element());
        let is_sound = (LEAST_SIZE..MAX_REACH).contains(&size) && stretch.determinant() != 0.0;
        (is_sound && geometry.triangle_count() <= MAX_COLLIDER_TRIANGLES).then_some(())?;

        let primitive = drawing.plain_shape().and_then(|shape| Some((Primitive::of(shape, stretch)?, shape)));
        let form = primitive.map_or_else(
            || {
                // The faces that a boolean has given another material are drawn by children of their own.
                let faces = drawn.children(Some(node)).filter(|&child| !world.contains(child));
                let faces = faces.filter_map(|child| Some(drawn.content(child).drawing.as_ref()?.geometry()));
                Form::Mesh([geometry.clone()].into_iter().chain(faces).collect(), sized)
            },
            |(primitive, _)| Form::Primitive(primitive),
        );
        let body = world.lineage(node).find_map(|above| world.body(above))?;
        // A floor's thickness lies behind its face, so that things rest where it is drawn.
        let face = primitive.filter(|_| is_fixed).map_or(Vec3::ZERO, |(primitive, shape)| primitive.face(shape));
        let front = (stretch * face.as_dvec3()).normalize_or_zero() * f64::from(face.length());
        let pose = space::pose(matrix.transform_point3(geometry.origin) - rotation * front, rotation);
        Some(Piece { pose, form, friction: body.friction(), bounce: body.bounce() })
    };
    world.members(top).filter_map(piece).collect()
}
