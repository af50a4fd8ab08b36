//! What the scene's functions work on while scripts run: the world, the input and the running copy's random stream.

use std::cell::{Cell, RefCell};
use std::collections::{BTreeMap, BTreeSet};
use std::mem::ManuallyDrop;
use std::sync::Arc;

use fastrand::Rng;
use glam::DVec3;

use super::failure::Outcome;
use super::ir::{Place, Program};
use super::missing::{IS_WAITING, Missing};
use super::value::Map;
use super::{Input, budget};
use crate::audio::Analyser;
use crate::diagnostic::Diagnostic;
use crate::world::{NodeId, World, effort};

/// A pattern, the node that it was looked for below, and the stamp of the tree.
type Search = (String, Option<NodeId>, u64);

pub struct Session {
    pub world: World,
    pub exchange: Exchange,
    /// What is under the pointer and where, once a script has asked in this tick.
    pub picked: Option<Option<(NodeId, DVec3)>>,
    /// The last search that failed, since every copy of a script tends to repeat it.
    pub failed_search: Option<Box<(Search, Diagnostic)>>,
}

/// What passes between the scripts and the outside, and lasts from tick to tick.
#[derive(Clone, Default)]
pub struct Exchange {
    pub time: f64,
    pub duration: Option<f64>,
    pub markers: Map,
    pub input: Input,
    pub previous_input: Input,
    pub inputs_asked: BTreeSet<String>,
    pub missing: Missing,
    pub audio: Arc<Analyser>,
    /// The volume of each sound that this tick has played. Playing one twice is the same as adding the volumes.
    pub cues: BTreeMap<Arc<str>, f64>,
}

thread_local! {
    /// Empty when a thread ends, so nothing leaks. With no destructor, a thread-local needs no check on access.
    static SESSION: ManuallyDrop<RefCell<Option<Session>>> = const { ManuallyDrop::new(RefCell::new(None)) };
    static RANDOM: Cell<u64> = const { Cell::new(0) };
}

impl Session {
    pub fn new(world: World, exchange: Exchange) -> Self {
        Self { world, exchange, picked: None, failed_search: None }
    }

    /// Makes this the thread's session for as long as `run` takes.
    pub fn host<R>(self, run: impl FnOnce() -> R) -> (Self, R) {
        // Discard work that the world did outside a session, say for a frame, so that no script is charged for it.
        effort::take();
        SESSION.with(|session| session.replace(Some(self)));
        let result = run();
        (SESSION.with(|session| session.take()).expect("sessions do not nest"), result)
    }
}

#[inline(always)]
pub fn with<R>(access: impl FnOnce(&mut Session) -> R) -> R {
    // Unlike `with`, this is inlined.
    let result = SESSION.try_with(
        #[inline(always)]
        |session| session.borrow_mut().as_mut().map(access),
    );
    result.ok().flatten().expect("scripts run only in a session")
}

#[inline(always)]
pub fn read<R>(query: impl FnOnce(&World) -> R) -> R {
    with(|session| query(&session.world))
}

#[inline(always)]
pub fn write<R>(change: impl FnOnce(&mut World) -> R) -> R {
    with(|session| change(&mut session.world))
}

/// A write that the world may refuse.
pub fn try_write<R>(change: impl FnOnce(&mut World) -> Result<R, Diagnostic>) -> Outcome<R> {
    Ok(write(change)?)
}

/// Sets the state of the random stream, and gives what it was.
#[inline]
pub fn swap_random(state: u64) -> u64 {
    RANDOM.replace(state)
}

#[inline]
pub fn draw<T>(take: impl FnOnce(&mut Rng) -> T) -> T {
    let mut stream = Rng::with_seed(RANDOM.get());
    let drawn = take(&mut stream);
    RANDOM.set(stream.get_seed());
    drawn
}

/// Looks for missing characters in a node whose text or font a script has set.
pub fn check_text(node: NodeId) {
    budget::record(with(|session| session.exchange.missing.check(&session.world, node)).unwrap_or(0));
}

/// Records where missing characters were set. Called after each assignment and call that may have set a text.
#[inline(always)]
pub fn note_place(program: &Program, place: Place) {
    #[cold]
    fn note(program: &Program, place: Place) {
        IS_WAITING.set(false);
        let place = *program.point(Diagnostic::warning(""), place).place;
        with(|session| session.exchange.missing.place(place));
    }
    if IS_WAITING.get() {
        note(program, place);
    }
}
