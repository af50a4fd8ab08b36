//! Rigid bodies, joints, cloth and rope, and the only user of rapier.
//!
//! Rapier's state is too large to be part of a `World`, which is cloned for every frame. It stays beside the world, finds
//! what has changed by comparing it with the one that it last saw, and writes back only poses, motions and contacts.

mod advance;
mod carry;
mod contacts;
mod engine;
mod form;
mod hulls;
mod joint;
mod outlines;
mod pieces;
mod rigid;
mod soft;
mod space;
mod state;
mod tuning;

use std::rc::Rc;

use rapier3d::prelude::PhysicsPipeline;

pub use carry::Save;
pub use outlines::collider_edges;

use crate::diagnostic::Diagnostic;
use crate::world::World;
use state::State;

/// The bodies at one tick. It holds nothing until a node has a body.
#[derive(Default)]
pub struct Simulation {
    /// Shared with forks until either side steps.
    state: Option<Rc<State>>,
    /// The world as physics left it.
    seen: Option<World>,
    /// Only buffers, which no result depends on.
    pipeline: Option<Box<PhysicsPipeline>>,
    work: u64,
}

impl Simulation {
    /// Ends a tick, once keys and scripts have run. Tick 0 makes the bodies and moves none.
    pub fn tick(&mut self, world: &mut World, tick: u64, wants_contacts: impl FnOnce() -> bool) {
        self.work = 0;
        let is_unchanged = |seen: &World| {
            world.has_nodes_of(seen)
                && world.has_poses_of(seen)
                && state::physical(seen.settings()) == state::physical(world.settings())
        };
        match &self.state {
            None if !world.has_bodies() => return,
            Some(state)
                if state.is_stopped || (state.is_resting(world) && self.seen.as_ref().is_some_and(is_unchanged)) =>
            {
                return;
            }
            _ => {}
        }
        let state = Rc::make_mut(self.state.get_or_insert_with(|| Rc::new(State::new(world))));
        state.follow(world, self.seen.take().as_ref(), false);
        if tick > 0 && !state.is_stopped {
            self.work = state.advance(world, self.pipeline.get_or_insert_default(), wants_contacts());
        }
        state.show(world);
        state.tell_motions(world);
        self.seen = Some(world.clone());
    }

    /// Takes in changes that were made between two ticks. What they have moved pushes nothing on its way.
    pub fn settle(&mut self, world: &mut World) {
        if let Some(state) = self.state.as_mut().filter(|state| !state.is_stopped) {
            Rc::make_mut(state).follow(world, self.seen.take().as_ref(), true);
            self.seen = Some(world.clone());
        }
    }

    /// This simulation for the `world` that a save has made of the running one.
    pub fn carried(&self, save: Save, world: &mut World) -> Self {
        let Some(mut state) = self.state.clone().filter(|state| !state.is_stopped) else { return Self::default() };
        Rc::make_mut(&mut state).carry(save, world);
        Self { state: Some(state), seen: Some(world.clone()), ..Self::default() }
    }

    pub fn fork(&self) -> Self {
        Self { state: self.state.clone(), seen: self.seen.clone(), pipeline: None, work: self.work }
    }

    /// Roughly what the last tick cost, in scripts' steps.
    pub fn work(&self) -> u64 {
        self.work
    }

    /// What is wrong with the bodies that have been made so far.
    pub fn problems(&self) -> &[Diagnostic] {
        self.state.as_ref().map_or(&[], |state| &state.problems)
    }

    /// Roughly the memory that this holds and an `earlier` one does not share.
    pub fn bytes_apart_from(&self, earlier: Option<&Self>) -> usize {
        let earlier = earlier.and_then(|earlier| earlier.state.as_ref());
        let own = self.state.as_ref().filter(|state| earlier.is_none_or(|earlier| !Rc::ptr_eq(state, earlier)));
        own.map_or(0, |state| {
            let newly_built = earlier.map_or(0, |earlier| state.built_bytes.saturating_sub(earlier.built_bytes));
            let shapes = newly_built.min(state.rigid.values().map(|rigid| rigid.shape_bytes).sum());
            state.engine.bytes() + state.rigid.len() * size_of::<rigid::Rigid>() + shapes
        })
    }
}
