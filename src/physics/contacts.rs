//! Adding up, over the steps of a tick, how the bodies touch.

use std::collections::BTreeMap;

use foldhash::HashMap;
use glam::DVec3;
use rapier3d::prelude::*;

use super::engine::Engine;
use super::space::widen;
use super::tuning::Tuning;
use crate::world::{Contact, NodeId, TICKS_PER_SECOND};

/// Slower meetings, in units a second, are no hits.
const LEAST_IMPACT: f32 = 0.05;

pub(super) struct Tally {
    owners: HashMap<RigidBodyHandle, NodeId>,
    /// Each body's velocity and centre of mass before the step.
    before: HashMap<RigidBodyHandle, (RigidBodyVelocity<f32>, Vector)>,
    /// The lower node comes first.
    pairs: BTreeMap<[NodeId; 2], Touch>,
}

#[derive(Default)]
struct Touch {
    impulse: f32,
    /// The greatest speed at which they closed, and their whole speed against each other then.
    speeds: (f32, f32),
    /// The greatest single impulse, and its point and normal.
    strongest: (f32, Vector, Vector),
}

impl Tally {
    pub fn new(owners: HashMap<RigidBodyHandle, NodeId>) -> Self {
        Self { owners, before: HashMap::default(), pairs: BTreeMap::new() }
    }

    pub fn before_step(&mut self, engine: &Engine) {
        self.before.extend(engine.bodies.iter().map(|(handle, body)| (handle, (*body.vels(), body.center_of_mass()))));
    }

    pub fn after_step(&mut self, engine: &Engine) {
        let slack = engine.parameters.allowed_linear_error();
        for pair in engine.narrow_phase.contact_pairs().filter(|pair| pair.has_any_active_contact()) {
            let body = |collider| engine.colliders.get(collider)?.parent().filter(|it| self.owners.contains_key(it));
            let Some(bodies) = body(pair.collider1).zip(body(pair.collider2)).map(<[_; 2]>::from) else { continue };
            let [first, second] = bodies.map(|body| self.owners[&body]);
            let mut note = |impulse: f32, point: Vector, normal: Vector| {
                let [own, theirs] =
                    bodies.map(|body| self.before[&body]).map(|(it, centre)| it.velocity_at_point(point, centre));
                let touch = self.pairs.entry([first.min(second), first.max(second)]).or_default();
                touch.impulse += impulse;
                if impulse >= touch.strongest.0 {
                    touch.strongest = (impulse, point, if first < second { -normal } else { normal });
                }
                if impulse > 0.0 && (own - theirs).dot(normal) > touch.speeds.0 {
                    touch.speeds = ((own - theirs).dot(normal), own.distance(theirs));
                }
            };
            if pair.soft().is_some() {
                let [own, theirs] = bodies.map(|body| engine.bodies[body].translation());
                note(pair.total_impulse_magnitude(), own.midpoint(theirs), pair.total_impulse().normalize_or_zero());
            }
            for manifold in pair.solver_manifolds() {
                let (points, impulse) =
                    (&manifold.data.solver_contacts, manifold.points.iter().map(|it| it.data.impulse).sum());
                let Some(gap) = points.iter().map(|point| point.dist).reduce(f32::min) else { continue };
                if impulse > 0.0 || gap <= slack {
                    let nearest = || points.iter().filter(|point| point.dist <= gap + slack);
                    let sum: Vector =
                        nearest().map(|it| manifold.data.solver_contact_world_points(it, &engine.bodies).0).sum();
                    note(impulse, sum / nearest().count() as f32, manifold.data.normal);
                }
            }
        }
    }

    /// `earlier` are those of the tick before, in order.
    pub fn contacts(self, earlier: &[Contact], tuning: Tuning, origin: DVec3) -> Vec<Contact> {
        let both_ways = |([node, other], touch): ([NodeId; 2], Touch)| {
            let (closing, whole) = touch.speeds;
            let is_hit = match earlier.binary_search_by_key(&(node, other), |it| (it.node, it.other)) {
                Err(_) => true,
                // Two that touch already can hit again, as a ball on a track does at its end. One hit may last two ticks.
                Ok(known) => {
                    earlier[known].impact == 0.0 && closing > whole / 4.0 + tuning.gravity / TICKS_PER_SECOND as f32
                }
            };
            let impact = if is_hit && closing > LEAST_IMPACT * tuning.unit { closing.into() } else { 0.0 };
            let (point, normal) = (widen(touch.strongest.1) + origin, widen(touch.strongest.2));
            let contact = Contact { node, other, point, normal, strength: touch.impulse.into(), impact };
            [contact, Contact { node: other, other: node, normal: -normal, ..contact }]
        };
        self.pairs.into_iter().filter(|([node, other], _)| node != other).flat_map(both_ways).collect()
    }
}
