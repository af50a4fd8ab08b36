//! Every running copy of every script, and the order in which they run.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::sync::Arc;
use std::time::{Duration, Instant};

use foldhash::HashMap;
use indexmap::IndexMap;
use rhai::{Dynamic, EvalAltResult, ImmutableString, Position};

use super::budget::WORK_PER_TICK;
use super::carry::Succession;
use super::instance::Instance;
use super::library::{Outcome, fail_with};
use super::session::{self, Exchange, Session};
use super::{Environment, Input, Params, api, describe, failure, globals};
use crate::diagnostic::Diagnostic;
use crate::source;
use crate::world::{NodeId, TICKS_PER_SECOND, World, Writer};

/// How often in one tick a new node's top-level code may add another node with a script.
const MAX_GENERATIONS: usize = 64;
/// What starting a copy costs besides its code.
const WORK_PER_START: u64 = 100;

pub struct Runtime {
    environment: Rc<Environment>,
    /// The scene's own scripts, then those of nodes in document order.
    instances: Vec<Instance>,
    /// The world's `scripted_stamp` when `instances` last followed it.
    scripted_stamp: Option<u64>,
    ledger: Ledger,
    data: Dynamic,
    exchange: Exchange,
    has_ticked: bool,
}

/// What the scripts have used, and where they have failed.
#[derive(Clone, Default)]
struct Ledger {
    accounts: IndexMap<Arc<Path>, Account>,
    bytes_of_all: usize,
    /// One for each place, however many copies failed there.
    problems: IndexMap<(ImmutableString, Position), Diagnostic>,
}

/// The use that all copies of one script have made of the current tick.
#[derive(Clone)]
struct Account {
    writer: Writer,
    copies: u64,
    work: u64,
    time: Duration,
    /// Whether any copy has stopped, in this tick or before.
    has_failed: bool,
}

impl Account {
    /// Copies share one budget, but one that uses it up does not take the others' fair share.
    fn allowance(&self) -> u64 {
        WORK_PER_TICK.saturating_sub(self.work).max(WORK_PER_TICK / self.copies.max(1))
    }
}

impl Runtime {
    /// Runs the top-level code of the scene's scripts, and then of its nodes'.
    pub fn start(environment: Rc<Environment>, params: &Arc<Params>, world: &mut World) -> Self {
        let tables = environment.data.iter().map(|(name, table)| (name.into(), api::from_table(table)));
        let data = globals::constant(Dynamic::from_map(tables.collect()));
        let markers = environment.markers.iter().map(|(name, time)| (name.into(), time.0.into()));
        let exchange =
            Exchange { duration: environment.duration, markers: Rc::new(markers.collect()), ..Exchange::default() };
        let (instances, ledger) = Default::default();
        let mut runtime =
            Self { environment, instances, scripted_stamp: None, ledger, data, exchange, has_ticked: false };
        let paths = runtime.environment.scene_scripts.clone();
        for (place, path) in paths.iter().enumerate() {
            let namesakes = paths[..place].iter().filter(|earlier| earlier.file_name() == path.file_name()).count();
            let instance = runtime.instance(path, None, namesakes as u64);
            runtime.instances.extend(instance);
        }
        runtime.start_new(params, world);
        runtime
    }

    /// Starts the scripts of nodes that have none running, and drops those of removed nodes.
    pub fn start_new(&mut self, params: &Arc<Params>, world: &mut World) {
        self.in_session(params, world, Self::follow_nodes);
    }

    /// A script that fails stops, with its writes of this tick undone.
    pub fn tick(&mut self, tick: u64, params: &Arc<Params>, input: &Input, world: &mut World) {
        let times = [tick as f64 / TICKS_PER_SECOND, if tick == 0 { 0.0 } else { 1.0 / TICKS_PER_SECOND }];
        self.has_ticked = true;
        self.exchange.time = times[0];
        self.exchange.previous_input = std::mem::replace(&mut self.exchange.input, input.clone());
        self.ledger.accounts.values_mut().for_each(|account| (account.work, account.time) = (0, Duration::ZERO));
        self.in_session(params, world, |runtime, snapshot| {
            runtime.follow_nodes(snapshot);
            let (host, mut saved) = (runtime.environment.host.clone(), Vec::new());
            runtime.run_each(snapshot, Instance::has_tick, |instance, allowance, bytes_of_all| {
                instance.tick(host.engine(), times, allowance, bytes_of_all, &mut saved)
            });
            runtime.follow_nodes(snapshot);
        });
    }

    /// Scripts work on a clone of the world, while the world itself serves as the journal's snapshot.
    fn in_session(&mut self, params: &Arc<Params>, world: &mut World, run: impl FnOnce(&mut Self, &mut World)) {
        let session =
            Session::new(world.clone(), params.clone(), self.data.clone(), std::mem::take(&mut self.exchange));
        let session = session.host(|| run(self, world));
        (*world, self.exchange) = (session.world, session.exchange);
    }

    /// The random stream follows the file's name and the node's path, so nothing else moves it.
    fn instance(&mut self, path: &Path, node: Option<NodeId>, key: u64) -> Option<Instance> {
        let script = self.environment.scripts.get(path)?.clone();
        let entry = self.ledger.accounts.entry(script.source.path.clone());
        let account = entry.index();
        entry.or_insert_with(|| Account {
            writer: Writer::of(path),
            copies: 0,
            work: 0,
            time: Duration::ZERO,
            has_failed: false,
        });
        let seed = source::stable_hash(&source::file_name(path), &[self.environment.seed, key]);
        let mut instance = Instance::new(script, account, node, seed);
        instance.started_late = self.has_ticked;
        Some(instance)
    }

    fn follow_nodes(&mut self, snapshot: &mut World) {
        let host = self.environment.host.clone();
        for generation in 0.. {
            let stamp = Some(session::read(World::scripted_stamp));
            if std::mem::replace(&mut self.scripted_stamp, stamp) == stamp {
                return;
            }
            session::read(|world| self.list_instances(world));
            let is_new = |instance: &Instance| instance.initial.is_none() && !instance.stopped;
            self.run_each(snapshot, is_new, |instance, allowance, bytes_of_all| {
                if generation == MAX_GENERATIONS {
                    instance.stopped = true;
                    let message = "nodes whose top-level code adds more such nodes never end";
                    return (Err(fail_with(message, "add them from `tick`, or stop at some depth")), 0);
                }
                let node = instance.copy.node;
                if let Some(time) = session::write(1, move |world| world.begin_start(node)) {
                    instance.started_late = true;
                    session::with(|session| session.exchange.time = time);
                }
                let (outcome, work) = instance.start(host.engine(), allowance, bytes_of_all);
                session::write(1, World::end_start);
                (outcome, work + WORK_PER_START)
            });
        }
    }

    fn list_instances(&mut self, world: &World) {
        let scene_scripts = self.instances.partition_point(|instance| instance.copy.node.is_none());
        let mut running: HashMap<_, _> =
            self.instances.drain(scene_scripts..).map(|instance| (instance.copy.node, instance)).collect();
        for (node, path) in world.scripted_nodes() {
            let instance = running.remove(&Some(node)).or_else(|| self.instance(path, Some(node), world.seed(node)));
            self.instances.extend(instance);
        }
        self.ledger.accounts.values_mut().for_each(|account| account.copies = 0);
        self.instances.iter().for_each(|instance| self.ledger.accounts[instance.account].copies += 1);
        self.count_bytes();
    }

    fn count_bytes(&mut self) {
        self.ledger.bytes_of_all = self.instances.iter().map(|instance| instance.bytes).sum();
    }

    /// `run` takes an allowance of work and the memory that scripts hold, and gives the work done.
    fn run_each(
        &mut self,
        snapshot: &mut World,
        is_due: impl Fn(&Instance) -> bool,
        mut run: impl FnMut(&mut Instance, u64, usize) -> (Outcome<()>, u64),
    ) {
        let is_there =
            |instance: &Instance| instance.copy.node.is_none_or(|node| session::read(|world| world.contains(node)));
        let ledger = &mut self.ledger;
        for copies in self.instances.chunk_by_mut(|first, second| first.account == second.account) {
            let (account, started) = (copies[0].account, Instant::now());
            let writer = ledger.accounts[account].writer;
            session::write(1, move |world| world.set_writer(writer));
            session::with(|session| session.journal.commit(&session.world, snapshot));
            for instance in copies.iter_mut().filter(|instance| is_due(instance) && is_there(instance)) {
                let bytes_before = instance.bytes;
                let (outcome, work) = run(instance, ledger.accounts[account].allowance(), ledger.bytes_of_all);
                ledger.accounts[account].work += work;
                ledger.bytes_of_all = ledger.bytes_of_all + instance.bytes - bytes_before;
                match outcome {
                    Ok(()) => session::with(|session| session.journal.commit(&session.world, snapshot)),
                    Err(error) => {
                        session::with(|session| session.journal.roll_back(&mut session.world, snapshot));
                        ledger.accounts[account].has_failed = true;
                        ledger.report(&self.environment, instance, &error);
                    }
                }
            }
            ledger.accounts[account].time += started.elapsed();
        }
    }

    /// A copy that goes on by itself, with nothing printed yet.
    pub fn fork(&self) -> Self {
        Self {
            environment: self.environment.clone(),
            instances: self.instances.iter().map(Instance::fork).collect(),
            ledger: self.ledger.clone(),
            data: self.data.clone(),
            exchange: Exchange { prints: Vec::new(), ..self.exchange.clone() },
            ..*self
        }
    }

    /// After a save, takes over the random streams, and the variables whose initial values are what they were.
    pub fn carry_from(&mut self, old: &Self, new_id: &dyn Fn(NodeId) -> Option<NodeId>, world: &World) {
        let mut earlier: HashMap<_, Vec<&Instance>> = HashMap::default();
        for instance in old.instances.iter().rev() {
            let node = instance.copy.node.map(new_id);
            earlier.entry((instance.script.source.path.clone(), node)).or_default().push(instance);
        }
        for instance in &mut self.instances {
            let key = (instance.script.source.path.clone(), instance.copy.node.map(Some));
            if let Some(old) = earlier.get_mut(&key).and_then(Vec::pop) {
                instance.carry_from(old, Succession { new_id, world });
            }
        }
        self.has_ticked = old.has_ticked;
        self.exchange.time = old.exchange.time;
        self.exchange.input = old.exchange.input.clone();
        self.count_bytes();
    }

    pub fn problems(&self) -> Vec<Diagnostic> {
        self.ledger.problems.values().cloned().collect()
    }

    /// The scripts of which a copy has failed.
    pub fn failed(&self) -> Vec<Writer> {
        self.ledger.accounts.values().filter(|account| account.has_failed).map(|account| account.writer).collect()
    }

    /// The steps that all scripts took in the last tick.
    pub fn work(&self) -> u64 {
        self.ledger.accounts.values().map(|account| account.work).sum()
    }

    pub fn take_prints(&mut self) -> Vec<String> {
        std::mem::take(&mut self.exchange.prints)
    }

    /// Whether no script that still runs has a `tick`.
    pub fn is_idle(&self) -> bool {
        !self.instances.iter().any(Instance::has_tick)
    }

    /// Whether any script mentions the keyboard or the mouse.
    pub fn reads_input(&self) -> bool {
        self.environment.scripts.values().any(|script| script.program.reads_input)
    }

    /// The keys that scripts have asked about so far, and `mouse_left`, `mouse_middle` and `mouse_right`.
    pub fn inputs_asked(&self) -> BTreeSet<String> {
        self.exchange.inputs_asked.clone()
    }

    /// Roughly the memory that a fork holds.
    pub fn approximate_bytes(&self) -> usize {
        size_of_val(self.instances.as_slice()) + self.ledger.bytes_of_all
    }

    /// The variables of a node's script, or of the scene's own scripts, each as a short text.
    pub fn variables(&self, node: Option<NodeId>) -> Vec<(PathBuf, Vec<(String, String)>)> {
        let listed = |instance: &Instance| {
            let names = instance.script.program.files.last().into_iter().flat_map(|file| &file.names.variables);
            let shown =
                |name: &ImmutableString| Some((name.to_string(), describe::brief(instance.variables.get(name)?)));
            (instance.script.source.path.to_path_buf(), names.filter_map(shown).collect())
        };
        self.instances.iter().filter(|instance| instance.copy.node == node).map(listed).collect()
    }

    /// How long each script took in the last tick, over all its copies. Scripts never see this.
    pub fn timings(&self) -> Vec<(PathBuf, Duration)> {
        self.ledger.accounts.iter().map(|(path, account)| (path.to_path_buf(), account.time)).collect()
    }
}

impl Ledger {
    fn report(&mut self, environment: &Environment, instance: &Instance, error: &EvalAltResult) {
        let (file, position) = failure::locate(&instance.script.program, error);
        self.problems.entry((file.key.clone(), position)).or_insert_with(|| {
            failure::at(failure::explain(environment.host.engine(), file, error), &file.source, position)
        });
    }
}
