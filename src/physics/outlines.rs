//! The edges of what the rigid bodies collide as, for the window to draw.

use glam::{DVec3, Vec3};
use rapier3d::pipeline::{DebugColor, DebugRenderBackend, DebugRenderMode, DebugRenderObject, DebugRenderPipeline};
use rapier3d::prelude::{ColliderBuilder, ColliderSet, RigidBodySet, Vector};

use super::pieces::pieces_of;
use super::space;
use super::state::is_own_rigid_body;
use crate::world::World;

/// More would make the window slow, and could not be told apart.
const MAX_EDGES: usize = 30_000;

pub struct Edge {
    pub ends: [Vec3; 2],
    /// Whether physics moves its body.
    pub is_free: bool,
}

struct Edges {
    all: Vec<Edge>,
    is_free: bool,
}

impl DebugRenderBackend for Edges {
    fn draw_line(&mut self, _: DebugRenderObject, from: Vector, to: Vector, _: DebugColor) {
        if self.all.len() < MAX_EDGES {
            self.all.push(Edge { ends: [from, to].map(|end| Vec3::from_array(end.to_array())), is_free: self.is_free });
        }
    }
}

/// Measured from `origin`. Those of `Dynamic` bodies come first.
pub fn collider_edges(world: &World, origin: DVec3) -> Vec<Edge> {
    let mut pipeline = DebugRenderPipeline::new(Default::default(), DebugRenderMode::COLLIDER_SHAPES);
    let mut edges = Edges { all: Vec::new(), is_free: false };
    let mut bodies = Vec::from_iter(world.bodies().filter(|&(node, body)| is_own_rigid_body(world, node, body)));
    bodies.sort_by_key(|(_, body)| body.dynamic().is_none());
    for (node, body) in bodies {
        if edges.all.len() == MAX_EDGES {
            break;
        }
        let ((pose, stretch), mut colliders) = (space::place(world, node, origin), ColliderSet::new());
        for piece in pieces_of(world, node, stretch) {
            let built = piece.form.build(body.dynamic().is_some());
            built.map(|built| colliders.insert(ColliderBuilder::new(built.shape).position(pose * piece.pose)));
        }
        edges.is_free = !body.is_driven();
        pipeline.render_colliders(&mut edges, &RigidBodySet::new(), &colliders);
    }
    edges.all
}
