//! Every running copy of every script, and the order in which they run.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::sync::Arc;
use std::time::Duration;

use foldhash::{HashMap, HashSet};

use super::carry::SaveMapping;
use super::instance::Instance;
use super::ledger::Ledger;
use super::native::{self, Standing};
use super::round::{FailedRun, Round, Task, UndoMode};
use super::session::{self, Exchange, Session};
use super::value::{Map, Value};
use super::{Environment, Input, Params, api, prints, show};
use crate::audio::Cue;
use crate::diagnostic::Diagnostic;
use crate::source;
use crate::world::{NodeId, TICKS_PER_SECOND, World, Writer};

pub struct Runtime {
    environment: Rc<Environment>,
    /// The scene's own scripts, then those of nodes in document order.
    instances: Vec<Instance>,
    /// The world's `scripted_stamp` when `instances` last followed it.
    scripted_stamp: Option<u64>,
    ledger: Ledger,
    data: Value,
    /// The last parameters, and the same as scripts see them.
    params: (Arc<Params>, Map),
    /// The values that top-level code saw, which keys may since have changed.
    first_params: Arc<Params>,
    exchange: Exchange,
    prints: Vec<String>,
    has_ticked: bool,
    /// A placeholder swapped for the caller's world during a session. Lending a clone would make every write copy.
    stand_in: Option<World>,
}

impl Runtime {
    /// Runs the top-level code of the scene's scripts, and then of its nodes'.
    pub fn start(environment: Rc<Environment>, params: &Arc<Params>, world: &mut World) -> Self {
        let data = Map::from_iter(environment.data.iter().map(|(name, table)| (name, api::from_table(table)))).into();
        let markers = environment.markers.iter().map(|(name, time)| (name, time.0.into())).collect();
        let exchange = Exchange {
            duration: environment.duration,
            markers,
            audio: environment.audio.clone(),
            ..Exchange::default()
        };
        let (instances, scripted_stamp, ledger, prints, has_ticked, stand_in) = Default::default();
        let mut runtime = Self {
            environment,
            instances,
            scripted_stamp,
            ledger,
            data,
            params: (params.clone(), api::from_params(params)),
            first_params: params.clone(),
            exchange,
            prints,
            has_ticked,
            stand_in,
        };
        let paths = runtime.environment.scene_scripts.clone();
        let mut counts = HashMap::default();
        for path in &paths {
            let namesakes = *counts.entry(path.file_name()).and_modify(|count| *count += 1).or_insert(0);
            let instance = runtime.instance(path, None, namesakes);
            runtime.instances.extend(instance);
        }
        runtime.start_new(params, world);
        runtime
    }

    /// Starts the scripts of nodes that have none running, and drops those of removed nodes.
    /// If it is interrupted, the run is fit only to be dropped.
    pub fn start_new(&mut self, params: &Arc<Params>, world: &mut World) {
        self.in_session(UndoMode::Careful(None), params, world, Self::follow_nodes).ok();
    }

    /// A script that fails in a careful tick stops, with all that it did in that tick undone. After a mishap, this and
    /// the world are fit only to be dropped.
    pub fn tick(
        &mut self,
        care: UndoMode,
        tick: u64,
        params: &Arc<Params>,
        input: &Input,
        world: &mut World,
    ) -> Result<(), FailedRun> {
        let times = [tick as f64 / TICKS_PER_SECOND, if tick == 0 { 0.0 } else { 1.0 / TICKS_PER_SECOND }];
        self.has_ticked = true;
        // What top-level code plays belongs to time 0, and is not heard again after a save.
        if tick > 0 {
            self.exchange.cues.clear();
        }
        self.exchange.time = times[0];
        self.exchange.previous_input = std::mem::replace(&mut self.exchange.input, input.clone());
        self.ledger.accounts.values_mut().for_each(|account| (account.work, account.time) = (0, Duration::ZERO));
        self.in_session(care, params, world, |runtime, round| {
            runtime.follow_nodes(round)?;
            round.run(Task::Tick(times), &mut runtime.instances, &mut runtime.ledger)?;
            runtime.follow_nodes(round)
        })
    }

    fn in_session(
        &mut self,
        care: UndoMode,
        params: &Arc<Params>,
        world: &mut World,
        run: impl FnOnce(&mut Self, &mut Round) -> Result<(), FailedRun>,
    ) -> Result<(), FailedRun> {
        if !Arc::ptr_eq(params, &self.params.0) {
            self.params = (params.clone(), api::from_params(params));
        }
        let (params, data, native) = (self.params.1.clone(), self.data.clone(), self.environment.host.native);
        let mut round = Round { care, params, data, native, turns: 0 };
        let stand_in = self.stand_in.take().unwrap_or_else(|| world.clone());
        let session = Session::new(std::mem::replace(world, stand_in), std::mem::take(&mut self.exchange));
        prints::put_back(std::mem::take(&mut self.prints));
        let (session, outcome) = session.host(|| run(self, &mut round));
        (self.stand_in, self.exchange) = (Some(std::mem::replace(world, session.world)), session.exchange);
        self.prints = prints::take_from(0);
        outcome
    }

    /// Makes a copy of a script. Its random seed depends only on the scene's seed, the file's name and `key`.
    fn instance(&mut self, path: &Path, node: Option<NodeId>, key: u64) -> Option<Instance> {
        let script = self.environment.scripts.get(path)?.clone();
        let account = self.ledger.open(&script, path);
        let seed = source::stable_hash(&source::file_name(path), &[self.environment.seed, key]);
        let mut instance = Instance::new(script, account, node, seed);
        instance.started_late = self.has_ticked;
        Some(instance)
    }

    fn follow_nodes(&mut self, round: &mut Round) -> Result<(), FailedRun> {
        for generation in 0.. {
            let stamp = Some(session::read(World::scripted_stamp));
            if std::mem::replace(&mut self.scripted_stamp, stamp) == stamp {
                break;
            }
            session::read(|world| self.list_instances(world));
            round.run(Task::Start { generation }, &mut self.instances, &mut self.ledger)?;
        }
        Ok(())
    }

    fn list_instances(&mut self, world: &World) {
        let scene_scripts = self.instances.partition_point(|instance| instance.node.is_none());
        let mut running = self.instances.split_off(scene_scripts).into_iter().map(Some).collect::<Vec<_>>();
        let places: HashMap<_, _> = running.iter().flatten().map(|instance| instance.node).zip(0_usize..).collect();
        for (node, path) in world.scripted_nodes() {
            let known = places.get(&Some(node)).and_then(|&place| running[place].take());
            let instance = known.or_else(|| self.instance(path, Some(node), world.seed(node)));
            self.instances.extend(instance);
        }
        let mut copies = vec![0; self.ledger.accounts.len()];
        self.instances.iter().for_each(|instance| copies[instance.account] += 1);
        self.ledger.accounts.values_mut().zip(copies).for_each(|(account, copies)| account.share_among(copies));
        self.count_bytes();
    }

    fn count_bytes(&mut self) {
        self.ledger.bytes_of_all = self.instances.iter().map(|instance| instance.bytes).sum();
    }

    /// An independent copy, with nothing printed yet.
    pub fn fork(&self) -> Self {
        Self {
            environment: self.environment.clone(),
            instances: self.instances.iter().map(|instance| instance.fork(&self.data)).collect(),
            ledger: self.ledger.clone(),
            data: self.data.clone(),
            params: self.params.clone(),
            first_params: self.first_params.clone(),
            exchange: self.exchange.clone(),
            prints: Vec::new(),
            stand_in: None,
            ..*self
        }
    }

    /// After a save, takes over the random streams, and the variables whose initial values are what they were.
    pub fn carry_from(&mut self, old: &Self, new_id: &dyn Fn(NodeId) -> Option<NodeId>, world: &World) {
        let mut earlier: HashMap<_, Vec<&Instance>> = HashMap::default();
        for instance in old.instances.iter().rev() {
            let node = instance.node.map(new_id);
            earlier.entry((instance.script.source.path.clone(), node)).or_default().push(instance);
        }
        let has_same_inputs = self.first_params == old.first_params && self.environment.data == old.environment.data;
        let mut successions = HashMap::default();
        for instance in &mut self.instances {
            let key = (instance.script.source.path.clone(), instance.node.map(Some));
            if let Some(old) = earlier.get_mut(&key).and_then(Vec::pop) {
                let succession =
                    successions.entry((Rc::as_ptr(&old.script), Rc::as_ptr(&instance.script))).or_insert_with(|| {
                        SaveMapping::new([old.script.clone(), instance.script.clone()], has_same_inputs, new_id, world)
                    });
                instance.carry_from(old, succession);
            }
        }
        self.clear_revived_failures();
        self.has_ticked = old.has_ticked;
        self.exchange.time = old.exchange.time;
        self.exchange.input = old.exchange.input.clone();
        let files = || self.environment.scripts.values().flat_map(|script| &script.ir.files);
        let is_unchanged = |source: &_| files().any(|file| file.source == *source);
        self.exchange.missing.carry_from(&old.exchange.missing, is_unchanged, world.catalog());
        self.count_bytes();
    }

    /// Forgets the failures of scripts whose stopped copies have all taken over an earlier run's state.
    fn clear_revived_failures(&mut self) {
        let mut has_stopped = vec![false; self.ledger.accounts.len()];
        self.instances.iter().for_each(|instance| has_stopped[instance.account] |= instance.stopped);
        self.ledger.accounts.values_mut().zip(&has_stopped).for_each(|(account, &it)| account.has_failed &= it);
        self.ledger.problems.retain(|_, (account, _)| has_stopped[*account]);
    }

    pub fn problems(&self) -> Vec<Diagnostic> {
        self.ledger.problems.values().map(|(_, problem)| problem.clone()).collect()
    }

    /// Warnings about what the scripts have done, which do not stop them.
    pub fn warnings(&self) -> impl Iterator<Item = Diagnostic> {
        self.exchange.missing.warnings()
    }

    /// The scripts of which a copy has failed.
    pub fn failed(&self) -> HashSet<Writer> {
        self.ledger.accounts.values().filter(|account| account.has_failed).map(|account| account.writer).collect()
    }

    /// The steps that all scripts took in the last tick.
    pub fn work(&self) -> u64 {
        self.ledger.accounts.values().map(|account| account.work).sum()
    }

    /// The sounds that the last tick played.
    pub fn cues(&self, time: f64) -> impl Iterator<Item = Cue> {
        self.exchange.cues.iter().map(move |(sound, &volume)| Cue { time, sound: sound.clone(), volume: volume as f32 })
    }

    pub fn take_prints(&mut self) -> Vec<String> {
        std::mem::take(&mut self.prints)
    }

    /// Whether no script that still runs has a `tick`.
    pub fn is_idle(&self) -> bool {
        !self.instances.iter().any(Instance::has_tick)
    }

    pub fn reads_contacts(&self) -> bool {
        self.environment.scripts.values().any(|script| script.ir.reads_contacts)
    }

    /// Whether any script mentions the keyboard or the mouse.
    pub fn reads_input(&self) -> bool {
        self.environment.scripts.values().any(|script| script.ir.reads_input)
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
            let variables = instance.script.variable_names().zip(&instance.variables);
            let shown = variables.map(|(name, value)| (name.to_owned(), show::brief(value)));
            (instance.script.source.path.to_path_buf(), shown.collect())
        };
        self.instances.iter().filter(|instance| instance.node == node).map(listed).collect()
    }

    /// How long each script took in the last tick, over all its copies. Scripts never see this.
    pub fn timings(&self) -> Vec<(PathBuf, Duration)> {
        self.ledger.accounts.iter().map(|(path, account)| (path.to_path_buf(), account.time)).collect()
    }

    /// Each function that has run, and whether it runs as native code.
    pub fn standings(&self) -> Vec<Standing> {
        let scripts = self.ledger.accounts.keys().filter_map(|path| self.environment.scripts.get(&**path));
        scripts.flat_map(|script| native::standings(script, self.environment.host.native)).collect()
    }
}
