//! One cloth or rope, kept in step with its node.

use std::collections::BTreeMap;
use std::sync::Arc;

use glam::{DAffine3, DVec3, Vec3};
use rapier3d::prelude::*;

use super::engine::{self, Engine};
use super::space::{narrow, widen};
use crate::format::{Body, Cloth, Pin, Rope, Shape};
use crate::geometry::{Bounds, Knots};
use crate::plan::Drawing;
use crate::world::{Motion, NodeId, Request, TICKS_PER_SECOND, World};

/// How quickly the air takes a knot along, each second: along the surface, and across it.
const CLOTH_DRAG: [f32; 2] = [2.0, 8.0];
const ROPE_DRAG: [f32; 2] = [0.1, 0.5];
/// The natural frequencies of stretching, and of bending at a `stiffness` of 1.
const STRETCH_HZ: f32 = 2000.0;
const BEND_HZ: f32 = 200.0;
/// A rope is solved this many more times in a step, since it may bear far more than its own weight.
const ROPE_ITERATIONS: usize = 8;
/// The most lengths of a cloth that gusts travel in a second.
const GUST_PACE: f64 = 2.5;

#[derive(Clone)]
pub(super) struct Soft {
    pub handle: SoftBodyHandle,
    pub body: Arc<Body>,
    pub holds: Vec<Hold>,
    pub knots: Arc<Knots>,
    /// Its longest side.
    pub size: f32,
    rest: Arc<Drawing>,
    /// The node's matrix when it was last drawn. `None` if it must be drawn again.
    pub shown: Option<DAffine3>,
    /// How far the gusts have travelled, in its own lengths.
    gusts: DVec3,
}

/// One knot that a pin holds.
#[derive(Clone, Copy)]
pub(super) struct Hold {
    knot: usize,
    pub node: NodeId,
    pub grip: Grip,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Grip {
    /// It follows this point of the node's space.
    Follows(DVec3),
    /// It pulls a `Dynamic` body.
    Pulls(RigidBodyHandle),
}

/// Gives the rigid body that a node is a part of, and whether that is `Dynamic`.
pub(super) type FindBody<'a> = &'a dyn Fn(NodeId) -> Option<(RigidBodyHandle, bool)>;

/// `stiffness`, `drag` and `flutter`.
fn manners(body: &Body) -> [f32; 3] {
    match body {
        Body::Cloth(Cloth { stiffness, drag, flutter, .. }) | Body::Rope(Rope { stiffness, drag, flutter, .. }) => {
            [stiffness.f32(), drag.f32(), flutter.f32()]
        }
        Body::Fixed(_) | Body::Dynamic(_) => [0.0; 3],
    }
}

fn links(body: &Body) -> Option<u32> {
    if let Body::Rope(rope) = body { Some(rope.links.0) } else { None }
}

impl Soft {
    /// `None` if the node's shape cannot be one. It takes over the places and the motion of an `earlier` one's knots.
    pub fn new(
        engine: &mut Engine,
        (world, node, origin): (&World, NodeId, DVec3),
        find_body: FindBody,
        earlier: Option<&Self>,
    ) -> Option<Self> {
        let (body, rest) = (world.body(node)?.clone(), world.content(node).drawing.as_ref()?.at_rest().clone());
        let knots = match (earlier, rest.shape.as_deref(), links(&body)) {
            (Some(earlier), ..) => earlier.knots.clone(),
            (_, Some(Shape::Tube(tube)), Some(links)) => Arc::new(Knots::of_cord(tube, links)?),
            (.., None) if rest.is_solid() => Arc::new(Knots::of_sheet(&rest.geometry(), rest.size())?),
            _ => return None,
        };
        let matrix = world.world_matrix(node);
        let places =
            Vec::from_iter(knots.rest.iter().map(|knot| narrow(matrix.transform_point3(knot.as_dvec3()) - origin)));
        let size = 2.0 * Bounds::around(places.iter().map(|&place| widen(place).as_vec3())).half_size().max_element();
        (size > 1e-5 && matrix.inverse().is_finite()).then_some(())?;
        let handle = engine.soft_bodies.insert(
            builder(&body, &knots, places, matrix),
            &mut engine.bodies,
            &mut engine.colliders,
        );
        if let Some(earlier) = earlier {
            let old = &engine.soft_bodies[earlier.handle];
            for (knot, (place, velocity)) in
                Vec::from_iter(old.particle_positions().zip(old.particle_velocities())).into_iter().enumerate()
            {
                engine.soft_bodies[handle].set_particle_position(knot, place);
                engine.soft_bodies[handle].set_particle_velocity(knot, velocity);
            }
            // An end that is let go may lie inside what held it, and would be thrown out.
            let [old, new] = [earlier.handle, handle].map(|it| engine.soft_bodies[it].root_body());
            engine.rules.exempt.iter_mut().filter(|pair| pair[0] == old).for_each(|pair| pair[0] = new);
        }
        let gusts = earlier.map_or(DVec3::ZERO, |earlier| earlier.gusts);
        let mut soft = Self { handle, body: body.clone(), holds: Vec::new(), knots, size, rest, shown: None, gusts };
        body.pins().iter().for_each(|pin| soft.pin(engine, (world, node, origin), pin, find_body));
        Some(soft)
    }

    fn pin(
        &mut self,
        engine: &mut Engine,
        (world, node, origin): (&World, NodeId, DVec3),
        pin: &Pin,
        find_body: FindBody,
    ) {
        let Ok(holder) = pin.to.as_ref().map_or(Ok(node), |name| world.nearest_named(node, name)) else { return };
        let (rigid, from_world) = (find_body(holder), world.world_matrix(holder).inverse());
        let soft = &mut engine.soft_bodies[self.handle];
        if let Some((handle, _)) = rigid.filter(|&(_, is_dynamic)| is_dynamic || pin.to.is_some()) {
            let pair = [soft.root_body(), handle];
            engine.rules.exempt.retain(|known| *known != pair);
            engine.rules.exempt.push(pair);
        }
        for knot in pinned_knots(&self.knots, pin) {
            let grip = match rigid {
                _ if self.holds.iter().any(|hold| hold.knot == knot) => continue,
                Some((handle, true)) => Grip::Pulls(handle),
                _ if !from_world.is_finite() => continue,
                _ => Grip::Follows(from_world.transform_point3(widen(soft.particle_position(knot)) + origin)),
            };
            match grip {
                Grip::Pulls(handle) => soft.attach_particle(knot, handle, &engine.bodies),
                Grip::Follows(_) => soft.set_particle_pinned(knot, true),
            }
            self.holds.push(Hold { knot, node: holder, grip });
        }
    }

    pub fn let_go(&mut self, engine: &mut Engine, is_lost: impl Fn(&Hold) -> bool) {
        for hold in self.holds.extract_if(.., |hold| is_lost(hold)) {
            let soft = &mut engine.soft_bodies[self.handle];
            soft.detach_particle(hold.knot);
            soft.set_particle_pinned(hold.knot, false);
            soft.wake_up();
        }
    }

    /// Whether the node still asks for these knots.
    pub fn has_knots_of(&self, world: &World, node: NodeId) -> bool {
        let is_same = |new: &Drawing| {
            new.has_shape_of(&self.rest) || (new.shape.is_none() && new.geometry().id == self.rest.geometry().id)
        };
        world.body(node).is_some_and(|body| !body.is_rigid() && links(body) == links(&self.body))
            && world.content(node).drawing.as_ref().is_some_and(|drawing| is_same(drawing.at_rest()))
    }

    /// Takes the node's new `body` if it differs only in how it meets the air. Gives `false` if it must be made anew.
    pub fn adjust(&mut self, body: &Arc<Body>) -> bool {
        let make =
            |it: &Body| (it.mass(), it.friction(), manners(it)[0], matches!(it, Body::Cloth(it) if it.self_collision));
        let fits = body.pins() == self.body.pins() && make(body) == make(&self.body);
        if fits {
            self.body = body.clone();
        }
        fits
    }

    /// Takes all of it along with a node that has jumped.
    pub fn jump(&mut self, engine: &mut Engine, matrix: DAffine3, origin: DVec3) {
        let Some(jump) = self.shown.filter(|&shown| shown != matrix).map(|shown| matrix * shown.inverse()) else {
            return;
        };
        let soft = &mut engine.soft_bodies[self.handle];
        for knot in 0..soft.num_particles() {
            let place = jump.transform_point3(widen(soft.particle_position(knot)) + origin);
            soft.set_particle_position(knot, narrow(place - origin));
        }
    }

    /// Each pinned knot that must move in this tick, and where it goes from and to.
    pub fn sweeps(&self, engine: &Engine, world: &World, origin: DVec3) -> Vec<(usize, [Vector; 2])> {
        let soft = &engine.soft_bodies[self.handle];
        let sweep = |hold: &Hold| {
            let Grip::Follows(point) = hold.grip else { return None };
            let (from, to) = (
                soft.particle_position(hold.knot),
                narrow(world.world_matrix(hold.node).transform_point3(point) - origin),
            );
            (from.distance(to) > 1e-5 * self.size).then_some((hold.knot, [from, to]))
        };
        self.holds.iter().filter_map(sweep).collect()
    }

    fn places(&self, engine: &Engine) -> Vec<Vec3> {
        engine.soft_bodies[self.handle].particle_positions().map(|place| Vec3::from_array(place.to_array())).collect()
    }

    /// Sets the forces of the air for one tick.
    pub fn blow(&mut self, engine: &mut Engine, wind: DVec3) {
        let ([_, drag, flutter], is_windy) = (manners(&self.body), wind != DVec3::ZERO);
        if engine.soft_bodies[self.handle].is_sleeping() && !is_windy {
            return;
        }
        self.gusts += (wind / f64::from(self.size)).clamp_length_max(GUST_PACE) / TICKS_PER_SECOND;
        let (places, is_rope) = (self.places(engine), self.knots.radius().is_some());
        // In this form the air cannot carry a knot past its own speed.
        let [along, across] = if is_rope { ROPE_DRAG } else { CLOTH_DRAG }
            .map(|it| it * drag / (1.0 + it * drag / TICKS_PER_SECOND as f32));
        let (soft, wind) = (&mut engine.soft_bodies[self.handle], widen(narrow(wind)));
        soft.reset_forces(is_windy);
        for (knot, (place, direction)) in places.iter().zip(self.knots.directions(&places)).enumerate() {
            let gust = if is_windy { gust(place.as_dvec3() / f64::from(self.size) - self.gusts) } else { DVec3::ZERO };
            let air =
                (wind + gust * wind.length() * f64::from(flutter) - widen(soft.particle_velocity(knot))).as_vec3();
            let (towards, rest) = (air.project_onto_normalized(direction), air.reject_from_normalized(direction));
            let pull = if is_rope { towards * along + rest * across } else { towards * across + rest * along };
            soft.add_particle_force(knot, Vector::from_array(pull.to_array()) * soft.particles()[knot].mass(), false);
        }
    }

    pub fn grant(&self, engine: &mut Engine, request: &Request) {
        let now = self.motion(engine, NodeId::GONE).velocity.as_dvec3();
        if let Some(velocity) = request.velocity {
            engine.soft_bodies[self.handle].apply_impulse(narrow(velocity - now), true);
        }
    }

    pub fn motion(&self, engine: &Engine, node: NodeId) -> Motion {
        let sum: Vector = engine.soft_bodies[self.handle].particle_velocities().sum();
        Motion { node, velocity: widen(sum).as_vec3() / self.knots.rest.len() as f32, spin: Vec3::ZERO, is_free: false }
    }

    /// Gives the node the form that it now has.
    pub fn show(&mut self, engine: &Engine, world: &mut World, node: NodeId, origin: DVec3) {
        let matrix = world.world_matrix(node);
        let from_world = matrix.inverse();
        if !from_world.is_finite() {
            return;
        }
        self.shown = Some(matrix);
        let places = self
            .places(engine)
            .into_iter()
            .map(|place| from_world.transform_point3(place.as_dvec3() + origin).as_vec3());
        let (places, Some(drawing)) = (Vec::from_iter(places), &world.content(node).drawing) else { return };
        if drawing.drape().is_none_or(|(_, shown)| **shown != *places) && places.iter().all(|place| place.is_finite()) {
            world.put_drawing(node, drawing.draped(self.knots.clone(), places.into()));
        }
    }
}

/// Smooth noise of about unit size, with waves a little longer and a little shorter than 1.
fn gust(at: DVec3) -> DVec3 {
    let wave = |x, y, z| libm::sin(at.dot(DVec3::new(x, y, z)));
    let long = DVec3::new(wave(1.3, 0.7, 1.1), wave(2.1, 1.7, -2.9), wave(2.7, -1.2, 1.9));
    (long + DVec3::new(wave(-4.7, 2.9, 6.1), wave(5.3, -4.1, 4.3), wave(6.7, 3.7, -5.9))) / 2.0
}

/// The nearest knot, or all that are about as near to a line as any is.
fn pinned_knots(knots: &Knots, pin: &Pin) -> Vec<usize> {
    let (start, line) = (pin.at.vec3(), pin.end.unwrap_or(pin.at).vec3() - pin.at.vec3());
    let distance = |knot: &Vec3| {
        let share = (*knot - start).dot(line) / line.length_squared().max(f32::MIN_POSITIVE);
        knot.distance(start + line * share.clamp(0.0, 1.0))
    };
    let distances = Vec::from_iter(knots.rest.iter().map(distance));
    let Some(nearest) = (0..distances.len()).min_by(|&a, &b| distances[a].total_cmp(&distances[b])) else {
        return Vec::new();
    };
    if pin.end.is_none() {
        return vec![nearest];
    }
    let others = knots.rest.iter().map(|knot| knot.distance(knots.rest[nearest])).filter(|&gap| gap > 0.0);
    let reach = distances[nearest] + 0.45 * others.fold(f32::MAX, f32::min);
    (0..distances.len()).filter(|&knot| distances[knot] <= reach).collect()
}

fn builder(body: &Body, knots: &Knots, places: Vec<Vector>, matrix: DAffine3) -> SoftBodyBuilder {
    let count = places.len() as u32;
    // Each edge, and the corners that face it.
    let mut edges = BTreeMap::<[u32; 2], Vec<u32>>::new();
    for &[a, b, c] in &knots.triangles {
        for [one, other, facing] in [[a, b, c], [b, c, a], [c, a, b]] {
            edges.entry([one.min(other), one.max(other)]).or_default().push(facing);
        }
    }
    let (edges, mut bends): (Vec<[u32; 2]>, Vec<[u32; 2]>) = match knots.radius() {
        Some(_) => {
            ((1..count).map(|knot| [knot - 1, knot]).collect(), (2..count).map(|knot| [knot - 2, knot]).collect())
        }
        None => {
            (edges.keys().copied().collect(), edges.values().filter_map(|facing| facing[..].try_into().ok()).collect())
        }
    };
    bends.retain(|[one, other]| one != other);
    let length = |&[one, other]: &[u32; 2]| places[one as usize].distance(places[other as usize]);
    let spacing = edges.iter().map(length).sum::<f32>() / edges.len() as f32;
    let stiffness = manners(body)[0];
    let material = SoftBodyMaterial {
        edge_softness: SpringCoefficients::new(STRETCH_HZ, 1.0),
        bend_softness: SpringCoefficients::new((BEND_HZ * stiffness * stiffness).max(0.01), 1.0),
        ..SoftBodyMaterial::default()
    };
    let surface = engine::collider(SharedShape::ball(1.0), body.friction(), 0.0);
    let hooks = surface.active_hooks | ActiveHooks::FILTER_CONTACT_PAIRS;
    let common = SoftBodyBuilder::new(places)
        .mass(body.mass().unwrap_or(1.0) as f32)
        .edges(edges.clone())
        .bend_edges(bends)
        .material(material)
        .surface_collider(surface.active_hooks(hooks));
    match knots.radius() {
        Some(radius) => {
            let scale = matrix.matrix3.x_axis.length() as f32;
            common.wire(edges).particle_radius(radius * scale).additional_solver_iterations(ROPE_ITERATIONS)
        }
        None => common
            .surface(knots.triangles.clone())
            .oriented(false)
            .particle_radius(spacing / 6.0)
            .self_contacts(matches!(body, Body::Cloth(cloth) if cloth.self_collision)),
    }
}
