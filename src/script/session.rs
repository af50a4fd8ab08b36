//! What native functions work on while scripts run: the world, the input and the running copy's own things.

use std::cell::RefCell;
use std::collections::BTreeSet;
use std::rc::Rc;
use std::sync::Arc;

use glam::DVec3;
use rhai::Dynamic;

use super::journal::Journal;
use super::library::{Outcome, fail, fail_with};
use super::{Input, Params, budget};
use crate::diagnostic::Diagnostic;
use crate::world::{Channel, NodeId, World};

/// The most lines that wait to be shown, and the most characters in one.
const MAX_PRINTS: usize = 10_000;
const MAX_PRINT_CHARACTERS: usize = 4000;

/// A pattern, the node that it was looked for below, and the stamp of the tree.
type Search = (String, Option<NodeId>, u64);

pub struct Session {
    pub world: World,
    pub journal: Journal,
    pub params: Arc<Params>,
    pub data: Dynamic,
    pub copy: RunningCopy,
    pub exchange: Exchange,
    /// What is under the pointer and where, once a script has asked in this tick.
    pub picked: Option<Option<(NodeId, DVec3)>>,
    /// The last search that failed, since every copy of a script tends to repeat it.
    pub failed_search: Option<(Search, Diagnostic)>,
    /// The memory that writes have added to the world, which is not held by any script.
    pub world_growth_bytes: i64,
}

/// What belongs to one copy of a script, besides its variables.
#[derive(Clone)]
pub struct RunningCopy {
    pub node: Option<NodeId>,
    /// Those of the script and its imports. `None` until the line has run.
    pub constants: Rc<Vec<Option<Dynamic>>>,
    pub random: fastrand::Rng,
}

/// What passes between the scripts and the outside, and lasts from tick to tick.
#[derive(Clone, Default)]
pub struct Exchange {
    pub time: f64,
    pub duration: Option<f64>,
    pub markers: Rc<rhai::Map>,
    pub input: Input,
    pub previous_input: Input,
    pub inputs_asked: BTreeSet<String>,
    pub prints: Vec<String>,
}

thread_local! {
    static SESSION: RefCell<Option<Session>> = const { RefCell::new(None) };
}

impl Session {
    pub fn new(world: World, params: Arc<Params>, data: Dynamic, exchange: Exchange) -> Self {
        Self {
            world,
            journal: Journal::default(),
            params,
            data,
            copy: RunningCopy { node: None, constants: Rc::default(), random: fastrand::Rng::with_seed(0) },
            exchange,
            picked: None,
            failed_search: None,
            world_growth_bytes: 0,
        }
    }

    /// The caller checks that the value is in range.
    #[inline]
    pub fn set(&mut self, node: NodeId, channel: Channel, value: f64) {
        let bytes_before = budget::live_bytes();
        self.world.set(node, channel, value);
        self.journal.record_set(node, channel, value);
        self.world_growth_bytes += budget::live_bytes() - bytes_before;
    }

    /// Makes this the thread's session for as long as `run` takes.
    pub fn host(self, run: impl FnOnce()) -> Self {
        SESSION.set(Some(self));
        run();
        SESSION.take().expect("sessions do not nest")
    }
}

#[inline]
pub fn with<R>(access: impl FnOnce(&mut Session) -> R) -> R {
    SESSION.with_borrow_mut(|session| access(session.as_mut().expect("scripts run only in a session")))
}

#[inline]
pub fn read<R>(query: impl FnOnce(&World) -> R) -> R {
    with(|session| query(&session.world))
}

/// Scripts change the world only through this and `Session::set`. `size` is the number of nodes written.
#[inline]
pub fn write<R>(size: usize, change: impl Fn(&mut World) -> R + 'static) -> R {
    with(|session| {
        let bytes_before = budget::live_bytes();
        let result = change(&mut session.world);
        session.journal.record(size, move |world| drop(change(world)));
        session.world_growth_bytes += budget::live_bytes() - bytes_before;
        result
    })
}

/// A write that the world may refuse.
pub fn try_write<R>(size: usize, change: impl Fn(&mut World) -> Result<R, Diagnostic> + 'static) -> Outcome<R> {
    write(size, change).map_err(raise)
}

/// A problem with no place, as an error at the script's line.
pub fn raise(problem: Diagnostic) -> Box<rhai::EvalAltResult> {
    match problem.hint {
        Some(hint) => fail_with(problem.message, hint),
        None => fail(problem.message),
    }
}

pub fn print(line: &str) {
    const WORK_PER_PRINT: usize = 20;
    // If this is past the limit, the next step fails.
    budget::charge(WORK_PER_PRINT).ok();
    with(|session| match session.exchange.prints.len() {
        ..MAX_PRINTS => session.exchange.prints.push(match line.char_indices().nth(MAX_PRINT_CHARACTERS) {
            Some((end, _)) => format!("{} ...", &line[..end]),
            None => line.to_owned(),
        }),
        MAX_PRINTS => session.exchange.prints.push("(more lines were printed, and left out)".to_owned()),
        _ => {}
    });
}
