//! A record of what each script wrote in the current tick.

use std::path::Path;
use std::sync::Arc;

use foldhash::HashSet;

use super::{Channel, Column, Group, NodeId, Target, World};
use crate::format::FieldPath;
use crate::source;

/// The script file that is running.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Writer(u64);

impl Writer {
    pub fn of(script: &Path) -> Self {
        Self(source::hash(script))
    }
}

/// A value that every node has.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Field {
    Channel(Channel),
    Visible,
    Color,
}

impl Field {
    #[inline]
    pub(super) fn bit(self) -> u16 {
        1 << match self {
            Self::Channel(channel) => channel.index(),
            Self::Visible => Channel::ALL.len(),
            Self::Color => Channel::ALL.len() + 1,
        }
    }
}

/// One value that a script wrote.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) enum Written {
    Field(NodeId, Field),
    Property(Target, FieldPath),
    Camera,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
enum Entry {
    /// The entries that follow are this script's.
    By(Writer),
    One(Written),
    Group(Group, Field),
}

#[derive(Clone, Debug, Default)]
pub(super) struct Log {
    writer: Writer,
    full: Column<Entry>,
    /// The newest entries, kept apart so that adding one needs no look at reference counts.
    recent: Vec<Entry>,
    /// How many entries were left when repeats were last dropped.
    distinct: usize,
}

/// Clones copy `recent`, so it stays short.
const RECENT: usize = 16;
/// A loop that writes one value without end must not fill the memory. Past this length, repeats are dropped.
const MIN_LEN_TO_TIDY: usize = 1 << 21;

impl Log {
    #[inline]
    fn push(&mut self, entry: Entry) {
        self.recent.push(entry);
        if self.recent.len() == RECENT {
            self.full.extend(self.recent.drain(..));
            if self.full.len() > MIN_LEN_TO_TIDY.max(2 * self.distinct) {
                self.drop_repeats();
            }
        }
    }

    #[cold]
    fn drop_repeats(&mut self) {
        let (mut writer, mut seen) = (Writer::default(), HashSet::default());
        let kept = self.full.iter().filter(|&entry| match entry {
            Entry::By(next) => std::mem::replace(&mut writer, *next) != *next,
            _ => seen.insert((writer, entry)),
        });
        let kept: Column<Entry> = kept.cloned().collect();
        (self.distinct, self.full) = (kept.len(), kept);
    }

    #[inline]
    pub fn note_node(&mut self, node: NodeId, field: Field) {
        self.note(Written::Field(node, field));
    }

    #[inline]
    pub fn note(&mut self, written: Written) {
        self.push(Entry::One(written));
    }

    pub fn note_group(&mut self, group: &Group, field: Field) {
        self.push(Entry::Group(group.clone(), field));
    }

    pub fn bytes(&self) -> usize {
        self.full.len() * size_of::<Entry>()
    }

    /// Calls `visit` for each value written.
    pub fn each(&self, mut visit: impl FnMut(Writer, Written)) {
        let mut writer = Writer::default();
        for entry in self.full.iter().chain(&self.recent) {
            match entry {
                Entry::By(next) => writer = *next,
                Entry::One(written) => visit(writer, written.clone()),
                Entry::Group(group, field) => {
                    group.nodes().iter().for_each(|&node| visit(writer, Written::Field(node, *field)))
                }
            }
        }
    }
}

impl World {
    /// Puts the writes that follow down to a script.
    pub fn set_writer(&mut self, writer: Writer) {
        if std::mem::replace(&mut self.writes.writer, writer) != writer {
            self.writes.push(Entry::By(writer));
        }
    }

    /// Keeps what a script that has just failed wrote in the `earlier` tick, for when it is saved.
    pub fn note_failure(&mut self, script: Writer, earlier: &Self) {
        let kept = Arc::make_mut(&mut self.stopped_writes);
        earlier.writes.each(|writer, written| kept.extend((writer == script).then_some((writer, written))));
    }

    /// The node's own values that scripts wrote in the last tick.
    pub fn driven_fields(&self, node: NodeId) -> Vec<Field> {
        let mut fields = Vec::new();
        self.writes.each(|_, written| match written {
            Written::Field(target, field) if target == node && !fields.contains(&field) => fields.push(field),
            _ => {}
        });
        fields
    }

    /// The properties that scripts wrote in the last tick, each with the path of its field.
    pub fn driven_properties(&self) -> Vec<(Target, Vec<String>)> {
        let mut properties = Vec::new();
        self.writes.each(|_, written| {
            if let Written::Property(target, path) = written {
                properties.push((target, path.steps().map(str::to_owned).collect()));
            }
        });
        properties
    }
}
