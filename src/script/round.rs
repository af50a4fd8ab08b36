//! Running each copy of each script in turn, and undoing the runs that fail.
//!
//! Writes are not logged for undoing. A `Careful` round saves the state before each batch of copies, and after a
//! failure restores it and reruns the others. A `Hasty` round saves nothing, so its caller must undo a failure.

use std::panic::{AssertUnwindSafe, catch_unwind};

use web_time::Instant;

use super::eval::Machine;
use super::failure::{Failure, Outcome, Overrun, fail, fail_with};
use super::instance::{Allowance, Instance, TickCall};
use super::ledger::Ledger;
use super::value::{Map, Value};
use super::{Native, prints, session};
use crate::format::Origin;
use crate::source::library;
use crate::world::{NodeId, World};

/// The longest chain, in one tick, of new nodes whose top-level code adds another node with a script.
const MAX_GENERATIONS: usize = 64;
/// After so many problems, further ones go without the hints that are slow to find.
const MAX_FULL_HINTS: usize = 100;
/// What starting a copy costs besides its code.
const WORK_PER_START: u64 = 100;

/// A run that failed, and has not been undone.
pub struct FailedRun {
    /// The index of the failed run among the runs of its tick.
    turn: usize,
    failure: Box<Failure>,
    work: u64,
    prints: Vec<String>,
}

impl FailedRun {
    pub fn is_interruption(&self) -> bool {
        self.failure.is(Overrun::Interrupted)
    }
}

pub enum UndoMode {
    Hasty,
    /// Holds any failure that a hasty round already met, so that the failing copy need not run again.
    Careful(Option<FailedRun>),
}

#[derive(Clone, Copy)]
pub enum Task {
    Start {
        generation: usize,
    },
    /// With `t` and `dt`.
    Tick([f64; 2]),
}

/// All the runs of one tick.
pub struct Round {
    pub care: UndoMode,
    pub params: Map,
    pub data: Value,
    pub native: Native,
    /// How many copies have had their turn.
    pub turns: usize,
}

impl Round {
    /// A careful round fails only if it is interrupted.
    pub fn run(&mut self, task: Task, instances: &mut [Instance], ledger: &mut Ledger) -> Result<(), FailedRun> {
        match self.care {
            UndoMode::Hasty => self.run_hastily(task, instances, ledger),
            UndoMode::Careful(_) => self.run_carefully(task, instances, ledger),
        }
    }

    fn run_hastily(&mut self, task: Task, instances: &mut [Instance], ledger: &mut Ledger) -> Result<(), FailedRun> {
        let (mut rest, mut started) = (instances, Instant::now());
        while let Some(account) = rest.first().map(|first| first.account) {
            let writer = ledger.accounts[account].writer;
            session::write(|world| world.set_writer(writer));
            let count = self.run_copies(task, rest, ledger)?;
            rest = &mut rest[count..];
            let ended = Instant::now();
            ledger.accounts[account].time += ended - std::mem::replace(&mut started, ended);
        }
        Ok(())
    }

    /// Batches double in size while nothing fails, so that care costs little however many copies there are.
    fn run_carefully(&mut self, task: Task, mut copies: &mut [Instance], ledger: &mut Ledger) -> Result<(), FailedRun> {
        let (mut size, mut foreseen) = (1, None);
        while let Some(first) = copies.first_mut() {
            let UndoMode::Careful(known) = &mut self.care else { unreachable!("the round is careful") };
            let is_now = |mishap: &mut FailedRun| mishap.turn == self.turns;
            if let Some(mishap) = foreseen.take_if(is_now).or_else(|| known.take_if(is_now)) {
                first.stopped = true;
                ledger.accounts[first.account].work += mishap.work;
                let node = || session::read(|world| written_at(world, first.node?));
                ledger.report(first.account, &first.script, &mishap.failure, node);
                prints::put_back(mishap.prints);
                (copies, size, self.turns) = (&mut copies[1..], 1, self.turns + 1);
                continue;
            }
            let clear = foreseen.iter().chain(&*known).filter_map(|mishap| mishap.turn.checked_sub(self.turns));
            let len = clear.fold(size.min(copies.len()), usize::min);
            let batch = &mut copies[..len];
            let is_due = |(_, instance): &(usize, &Instance)| task.is_due(instance);
            let keep = |(place, it): (usize, &Instance)| (place, it.fork(&self.data), ledger.accounts[it.account].work);
            let forks = Vec::from_iter(batch.iter().enumerate().filter(is_due).map(keep));
            let saved = (!forks.is_empty()).then(|| session::with(|it| (it.world.clone(), it.exchange.cues.clone())));
            let before = (self.turns, ledger.bytes_of_all, prints::count());
            match self.run_hastily(task, batch, ledger) {
                Ok(_) => (copies, size) = (&mut copies[len..], 2 * len),
                Err(mishap) if mishap.is_interruption() => return Err(mishap),
                Err(mishap) => {
                    for (place, fork, work) in forks {
                        ledger.accounts[fork.account].work = work;
                        batch[place] = fork;
                    }
                    saved.into_iter().for_each(|saved| session::with(|it| (it.world, it.exchange.cues) = saved));
                    (self.turns, ledger.bytes_of_all, _) = before;
                    prints::take_from(before.2);
                    foreseen = Some(mishap);
                }
            }
        }
        Ok(())
    }

    /// Runs the first instance and those after it that are copies of the same script. Gives their number.
    fn run_copies(&mut self, task: Task, instances: &mut [Instance], ledger: &mut Ledger) -> Result<usize, FailedRun> {
        let (script, account) = (instances[0].script.clone(), instances[0].account);
        let mut machine = Machine::new(&script, self.params.clone(), self.data.clone(), self.native);
        let outcome = match task {
            Task::Start { generation } => self.each(task, instances, ledger, |instance, allowance| {
                start(instance, &mut machine, allowance, generation)
            }),
            Task::Tick(times) => match TickCall::new(&machine, times) {
                Some(mut call) => self.each(task, instances, ledger, |instance, allowance| {
                    instance.tick(&mut machine, &mut call, allowance)
                }),
                None => {
                    let count = instances.iter().take_while(|instance| instance.account == account).count();
                    self.turns += count;
                    Ok(count)
                }
            },
        };
        outcome.map_err(|mut mishap| {
            // Find the hint now, as it may need nodes that this run added and the undo is about to remove.
            if ledger.is_news(&script, &mishap.failure) && ledger.problems.len() < MAX_FULL_HINTS {
                mishap.failure.complete();
            }
            mishap
        })
    }

    #[inline(always)]
    fn each(
        &mut self,
        task: Task,
        instances: &mut [Instance],
        ledger: &mut Ledger,
        mut run: impl FnMut(&mut Instance, Allowance) -> (Outcome<()>, u64),
    ) -> Result<usize, FailedRun> {
        let (number, first_turn) = (instances[0].account, self.turns);
        let (account, bytes_of_all) = (&mut ledger.accounts[number], &mut ledger.bytes_of_all);
        let mut printed = prints::count();
        let run_all = || {
            for instance in instances {
                if instance.account != number {
                    break;
                }
                if task.is_due(instance) && instance.node.is_none_or(|node| session::read(|world| world.contains(node)))
                {
                    let bytes_before = instance.bytes;
                    printed = prints::count();
                    let (outcome, work) = run(instance, account.allowance(*bytes_of_all));
                    outcome.map_err(|failure| (failure, work))?;
                    account.work += work;
                    *bytes_of_all = *bytes_of_all + instance.bytes - bytes_before;
                }
                self.turns += 1;
            }
            Ok(())
        };
        // A panic while a script runs must not bring down the player.
        let outcome = catch_unwind(AssertUnwindSafe(run_all));
        match outcome.unwrap_or_else(|_| Err((fail("pinwheel could not run this script"), 0))) {
            Ok(()) => Ok(self.turns - first_turn),
            Err((failure, work)) => {
                Err(FailedRun { turn: self.turns, failure, work, prints: prints::take_from(printed) })
            }
        }
    }
}

impl Task {
    #[inline(always)]
    fn is_due(self, instance: &Instance) -> bool {
        !instance.stopped && instance.initial.is_none() == matches!(self, Self::Start { .. })
    }
}

fn start(
    instance: &mut Instance,
    machine: &mut Machine,
    allowance: Allowance,
    generation: usize,
) -> (Outcome<()>, u64) {
    if generation == MAX_GENERATIONS {
        let message = "nodes whose top-level code adds more such nodes never end";
        return (Err(fail_with(message, "add them from `tick`, or stop at some depth")), 0);
    }
    if let Some(time) = session::write(|world| world.begin_start(instance.node)) {
        instance.started_late = true;
        session::with(|session| session.exchange.time = time);
    }
    let (outcome, work) = instance.start(machine, allowance);
    session::write(World::end_start);
    (outcome, work + WORK_PER_START)
}

/// Where a node's arguments are written in the user's own files, or else the node or the nearest above it.
fn written_at(world: &World, node: NodeId) -> Option<Origin> {
    let mut blueprints = world.contains(node).then(|| world.lineage(node))?.map(|above| world.blueprint(above));
    let is_own = |origin: &Origin| !library::holds(&origin.source.path);
    blueprints.find_map(|blueprint| {
        let args = blueprint.origin_of("args").filter(is_own).map(|node| node.join("args"));
        args.or_else(|| blueprint.origins().find(is_own))
    })
}
