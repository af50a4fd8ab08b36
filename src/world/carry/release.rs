//! Returning to the file's value what an edited script no longer writes.
//!
//! One tick cannot tell a write that was deleted from one that is waiting for its condition. So both
//! versions of the script are watched for some more ticks, and a write counts as deleted only if the
//! old one keeps making it and the new one never does.

use std::sync::Arc;

use foldhash::{HashMap, HashSet};

use super::{NodeMap, Run, map_target, paint_value};
use crate::source;
use crate::world::property::descend;
use crate::world::writes::Written;
use crate::world::{Field, Part, Target, World, Writer};

/// A write counts as regular if the old version makes it in this many of the watched ticks, or in all of them.
const REGULAR_TICKS: u32 = 8;

/// The values that edited scripts wrote before a save and not in the first tick after it.
pub struct UnrepeatedWrites<'a> {
    /// The world after the first tick since the save. All node ids here refer to it.
    present: World,
    map: &'a NodeMap,
    edited: &'a HashSet<Writer>,
    failed: &'a HashSet<Writer>,
    /// The writes that may still turn out to be abandoned, grouped by `World::kind_of`.
    kinds: HashMap<u64, Kind>,
    /// A bit for each `Field` in `kinds`, so that writes to other fields are skipped quickly.
    fields: u16,
    /// How many ticks of the old version and of the new one have been seen.
    ticks: [u32; 2],
}

const OLD: usize = 0;
const NEW: usize = 1;

/// In how many ticks each version wrote one field: on `any` copy of a node, and on `each` copy.
#[derive(Default)]
struct Kind {
    any: [Count; 2],
    each: HashMap<Written, [Count; 2]>,
}

#[derive(Clone, Copy, Default)]
struct Count {
    ticks: u32,
    /// The last tick that was counted, so that none is counted twice.
    last: u32,
}

impl Count {
    fn note(&mut self, tick: u32) {
        self.ticks += u32::from(std::mem::replace(&mut self.last, tick) != tick);
    }
}

impl Kind {
    /// Whether more ticks could still show that some of these writes are abandoned.
    fn is_in_doubt(&self, ticks: [u32; 2]) -> bool {
        // Copies that are no longer written count as abandoned, unless the written copies vary from tick to tick.
        let is_steady =
            |counts: &[Count; 2]| [OLD, NEW].iter().all(|&side| [0, ticks[side]].contains(&counts[side].ticks));
        self.any[NEW].ticks == 0 || (self.each.values().all(is_steady) && self.unwritten().next().is_some())
    }

    fn unwritten(&self) -> impl Iterator<Item = &Written> {
        self.each.iter().filter(|(_, counts)| counts[NEW].ticks == 0).map(|(written, _)| written)
    }
}

impl UnrepeatedWrites<'_> {
    pub fn is_in_doubt(&self) -> bool {
        !self.kinds.is_empty()
    }

    /// Takes in one more tick of the run from before the save.
    pub fn watch_old(&mut self, old: &World) {
        self.count_old(old);
        self.kinds.retain(|_, kind| kind.is_in_doubt(self.ticks));
    }

    /// Takes in one more tick of the run from after the save.
    pub fn watch_new(&mut self, new: &World) {
        self.count_new(new);
        self.kinds.retain(|_, kind| kind.is_in_doubt(self.ticks));
    }

    fn count_old(&mut self, old: &World) {
        self.ticks[OLD] += 1;
        self.present.clone().each_carried_write(old, self.map, self.edited, |writer, written| {
            if !self.failed.contains(&writer) {
                self.count(written, OLD);
            }
        });
    }

    fn count_new(&mut self, new: &World) {
        self.ticks[NEW] += 1;
        new.stopped_writes.iter().for_each(|(_, written)| self.count(written.clone(), NEW));
        new.writes.each(|_, written| self.count(written, NEW));
    }

    fn count(&mut self, written: Written, side: usize) {
        if !matches!(written, Written::Field(_, field) if self.fields & field.bit() == 0)
            && let Some(kind) = self.present.kind_of(&written).and_then(|kind| self.kinds.get_mut(&kind))
        {
            kind.any[side].note(self.ticks[side]);
            kind.each.entry(written).or_default()[side].note(self.ticks[side]);
        }
    }
}

/// What scripts wrote in one tick.
struct WriteSet {
    /// By slot, a bit for each `Field` written. Writes to groups are too many to put in a hash set.
    fields: Vec<u16>,
    others: HashSet<Written>,
}

impl WriteSet {
    fn of(world: &World) -> Self {
        let mut set = Self { fields: vec![0; world.identities.len()], others: HashSet::default() };
        world.writes.each(|_, written| match written {
            Written::Field(node, field) => set.fields[node.index()] |= field.bit(),
            other => set.others.extend([other]),
        });
        set
    }

    fn contains(&self, written: &Written) -> bool {
        match written {
            Written::Field(node, field) => self.fields.get(node.index()).is_some_and(|bits| bits & field.bit() != 0),
            other => self.others.contains(other),
        }
    }
}

fn field_bit(written: &Written) -> u16 {
    if let Written::Field(_, field) = written { field.bit() } else { 0 }
}

impl World {
    /// Call this after the first tick since a save. It finds what the `edited` scripts wrote in the last tick of `old`
    /// and no script wrote in this one. A `failed` script had no chance to write, so its values are kept until the next
    /// save. `old_next` gives this tick of the old run.
    pub fn lapse_since<'a>(
        &mut self,
        old: &Self,
        map: &'a NodeMap,
        edited: &'a HashSet<Writer>,
        failed: &'a HashSet<Writer>,
        old_next: impl FnOnce() -> Self,
    ) -> Option<UnrepeatedWrites<'a>> {
        if edited.is_empty() && failed.is_empty() && old.stopped_writes.is_empty() {
            return None;
        }
        let rewritten = WriteSet::of(self);
        let (mut lapsed, mut waiting) = (Vec::new(), HashSet::default());
        self.each_carried_write(old, map, &edited.union(failed).copied().collect(), |writer, written| {
            if failed.contains(&writer) {
                waiting.insert((writer, written));
            } else if !rewritten.contains(&written) {
                lapsed.push(written);
            }
        });
        self.stopped_writes = Arc::new(Vec::from_iter(waiting));
        if lapsed.is_empty() {
            return None;
        }

        // Most often both versions go on to write a field to just the same nodes.
        let (old_next, mut agreed) = (old_next(), rewritten.fields.iter().fold(0, |all, bits| all | bits));
        self.each_carried_write(&old_next, map, edited, |_, written| {
            agreed &= if rewritten.contains(&written) { u16::MAX } else { !field_bit(&written) };
        });
        lapsed.retain(|written| agreed & field_bit(written) == 0);
        if lapsed.is_empty() {
            return None;
        }

        let fields = lapsed.iter().fold(0, |all, written| all | field_bit(written));
        let mut kinds = HashMap::default();
        lapsed.iter().filter_map(|written| self.kind_of(written)).for_each(|kind| _ = kinds.entry(kind).or_default());
        let mut lapse = UnrepeatedWrites { present: self.clone(), map, edited, failed, kinds, fields, ticks: [0; 2] };
        lapse.count_old(old);
        lapse.count_new(self);
        lapse.watch_old(&old_next);
        Some(lapse)
    }

    /// Returns what the new scripts have abandoned to its value in `start`.
    pub fn release_abandoned(&mut self, start: &Self, lapse: &UnrepeatedWrites) {
        let regular = REGULAR_TICKS.min(lapse.ticks[OLD]);
        let abandoned = lapse.kinds.values().filter(|kind| kind.any[OLD].ticks >= regular);
        for written in abandoned.flat_map(Kind::unwritten) {
            self.release(Run { start, now: &lapse.present }, written.clone());
        }
    }

    /// This world with what keys have written put back as it was in `start`. The saved keys decide those values, so
    /// that a track which has been removed leaves nothing behind.
    pub(super) fn without_keyed_values(&self, start: &Self) -> Self {
        let mut world = self.clone();
        self.keyed_values().into_iter().for_each(|written| world.release(Run { start, now: self }, written));
        world
    }

    /// Visits what `writers` wrote in the last tick of `old`, and what its stopped scripts last wrote.
    fn each_carried_write(
        &self,
        old: &Self,
        map: &NodeMap,
        writers: &HashSet<Writer>,
        mut visit: impl FnMut(Writer, Written),
    ) {
        let mut carry = |writer, written| {
            let written = match written {
                Written::Field(node, field) => map.get(node).map(|node| Written::Field(node, field)),
                Written::Property(target, path) => {
                    map_target(target, old, self, map).map(|target| Written::Property(target, path))
                }
                Written::Camera => Some(written),
            };
            written.into_iter().for_each(|written| visit(writer, written));
        };
        old.stopped_writes.iter().for_each(|(writer, written)| carry(*writer, written.clone()));
        old.writes.each(|writer, written| {
            if writers.contains(&writer) {
                carry(writer, written);
            }
        });
    }

    /// A hash that is equal for writes to one field of any copy of a node. `None` if the node has gone.
    fn kind_of(&self, written: &Written) -> Option<u64> {
        let family = |node| {
            let identity = self.contains(node).then(|| &self.identities[node.index()])?;
            // Nodes added without a prefab each have their own blueprint, so added nodes are grouped by prefab name.
            Some(match &identity.addition {
                Some(addition) => source::hash(&addition.prefab),
                None => Arc::as_ptr(&identity.blueprint) as u64,
            })
        };
        Some(match written {
            Written::Field(node, field) => source::hash((family(*node)?, field)),
            Written::Property(target, path) => match *target {
                Target::Node(node, part) => source::hash((family(node)?, part, path)),
                _ => source::hash(written),
            },
            Written::Camera => source::hash(written),
        })
    }

    fn release(&mut self, run: Run, written: Written) {
        match written {
            Written::Camera => self.cameras.chosen = run.start.cameras.chosen,
            Written::Field(node, _) if !self.contains(node) => {}
            Written::Field(node, Field::Visible) => self.visible.set(node.index(), run.baseline(node).visible),
            Written::Field(node, Field::Color) => self.colors.set(node.index(), run.baseline(node).colors),
            Written::Field(node, Field::Channel(channel)) => {
                self.channels[channel.index()].set(node.index(), channel.of(&run.baseline(node).pose));
            }
            Written::Property(target, path) => {
                let path = Vec::from_iter(path.steps());
                if matches!(target, Target::Node(node, _) if !self.contains(node)) {
                    return;
                }
                let (mut whole, mut baseline) = (self.whole(target), run.baseline_value(target));
                // If the file leaves out the field's parent, such as the fog, the whole parent is reset.
                let depth = (0..=path.len()).rev().find(|&depth| descend(&mut baseline, &path[..depth], false).is_ok());
                let path = &path[..depth.unwrap_or(0)];
                if let (Ok(field), Ok(value)) = (descend(&mut whole, path, false), descend(&mut baseline, path, false))
                {
                    *field = value.clone();
                }
                if let Target::Node(node, Part::Material) = target
                    && whole == baseline
                {
                    whole = paint_value(run.start, &run.baseline(node).contents.paint);
                }
                self.store(target, whole).ok();
            }
        }
    }
}
