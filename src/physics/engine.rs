//! Rapier's state as one value that can be copied, and the rules for how two surfaces meet.

use rapier3d::prelude::*;

/// That between two bodies of which neither gives one.
const USUAL_FRICTION: f32 = 0.5;
/// The `user_data` of a collider that gives no friction.
const TAKES_FRICTION: u128 = 1;

#[derive(Clone, Default)]
pub(super) struct Engine {
    pub gravity: Vector,
    pub parameters: IntegrationParameters,
    pub bodies: RigidBodySet,
    pub colliders: ColliderSet,
    pub joints: ImpulseJointSet,
    pub soft_bodies: SoftBodySet,
    pub narrow_phase: NarrowPhase,
    pub rules: Rules,
    islands: IslandManager,
    broad_phase: BroadPhaseBvh,
    multibodies: MultibodyJointSet,
    sweeps: CCDSolver,
}

#[derive(Clone, Default)]
pub(super) struct Rules {
    /// A cloth or a rope, and a body that it is pinned to and so passes through.
    pub exempt: Vec<[RigidBodyHandle; 2]>,
}

impl PhysicsHooks for Rules {
    fn filter_contact_pair(&self, pair: &PairFilterContext) -> Option<SolverFlags> {
        let bodies = pair.rigid_body1.zip(pair.rigid_body2);
        let is_exempt = bodies.is_some_and(|(a, b)| self.exempt.iter().any(|&it| it == [a, b] || it == [b, a]));
        (!is_exempt).then(SolverFlags::default)
    }

    fn modify_solver_contacts(&self, pair: &mut ContactModificationContext) {
        let colliders = [pair.collider1, pair.collider2].map(|handle| &pair.colliders[handle]);
        let given =
            colliders.iter().filter(|it| it.user_data != TAKES_FRICTION).map(|it| it.friction()).reduce(f32::min);
        if let Some((manifold, friction)) = pair.rigid_mut().zip(given) {
            *manifold.friction = friction;
        }
    }
}

/// Taking the lower friction is right unless one is above the usual and the other is left out. `Rules` mends that.
pub(super) fn collider(shape: SharedShape, friction: Option<f32>, bounce: f32) -> ColliderBuilder {
    let is_grippy = friction.is_some_and(|friction| friction > USUAL_FRICTION);
    ColliderBuilder::new(shape)
        .density(0.0)
        .friction(friction.unwrap_or(USUAL_FRICTION))
        .friction_combine_rule(CoefficientCombineRule::Min)
        .restitution(bounce)
        .restitution_combine_rule(CoefficientCombineRule::Max)
        .active_hooks(if is_grippy { ActiveHooks::MODIFY_SOLVER_CONTACTS } else { ActiveHooks::empty() })
        .user_data(if friction.is_none() { TAKES_FRICTION } else { 0 })
}

impl Engine {
    pub fn step(&mut self, pipeline: &mut PhysicsPipeline) {
        pipeline.step(
            self.gravity,
            &self.parameters,
            &mut self.islands,
            &mut self.broad_phase,
            &mut self.narrow_phase,
            &mut self.bodies,
            &mut self.colliders,
            &mut self.joints,
            &mut self.multibodies,
            &mut self.soft_bodies,
            &mut self.sweeps,
            &self.rules,
            &(),
        );
    }

    /// How many bodies are not asleep.
    pub fn awake(&self) -> usize {
        self.islands.num_active_bodies()
    }

    pub fn wake_all(&mut self) {
        self.bodies.iter_mut().filter(|(_, body)| body.is_dynamic()).for_each(|(_, body)| body.wake_up(true));
        self.soft_bodies.iter_mut().for_each(|(_, body)| body.wake_up());
    }

    pub fn remove_collider(&mut self, handle: ColliderHandle) {
        self.colliders.remove(handle, &mut self.islands, &mut self.bodies, &mut self.soft_bodies, true);
    }

    pub fn remove_body(&mut self, handle: RigidBodyHandle) {
        let Self { islands, colliders, joints, multibodies, soft_bodies, .. } = self;
        self.bodies.remove(handle, islands, colliders, joints, multibodies, soft_bodies, true);
    }

    pub fn remove_soft_body(&mut self, handle: SoftBodyHandle) {
        let root = self.soft_bodies[handle].root_body();
        self.rules.exempt.retain(|pair| pair[0] != root);
        let Self { islands, bodies, colliders, joints, multibodies, .. } = self;
        self.soft_bodies.remove(handle, islands, bodies, colliders, joints, multibodies);
    }

    /// Roughly the memory of a copy, which shares its rigid shapes.
    pub fn bytes(&self) -> usize {
        const BYTES_PER_KNOT: usize = 1200;
        const BYTES_PER_POINT: usize = 100;
        let manifold = |it: &ContactManifold| size_of::<ContactManifold>() + it.points.len() * BYTES_PER_POINT;
        let pair = |it: &ContactPair| size_of::<ContactPair>() + it.manifolds().iter().map(manifold).sum::<usize>();
        self.bodies.len() * size_of::<RigidBody>()
            + self.colliders.len() * 2 * size_of::<Collider>()
            + self.joints.len() * size_of::<ImpulseJoint>()
            + self.narrow_phase.contact_pairs().map(pair).sum::<usize>()
            + self.soft_bodies.iter().map(|(_, body)| body.num_particles() * BYTES_PER_KNOT).sum::<usize>()
    }
}
