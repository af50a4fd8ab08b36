//! What is done to all of a node's values alike: making, copying, comparing and sizing them.

use std::sync::Arc;

use crate::format::Color;
use crate::plan::Content;
use crate::world::{CHUNK, ChunkedVec};

/// Declares `World`. Each of its `columns` has a type, and the value that a blueprint gives a new node.
macro_rules! declare_world {
    (
        columns { $($(#[$column_meta:meta])* $column:ident: $type:ty = |$blueprint:pat_param| $first:expr,)* }
        $(#[$meta:meta])*
        pub struct World { $($fields:tt)* }
    ) => {
        $(#[$meta])*
        pub struct World {
            /// Position, rotation and scale: X, Y and Z of each.
            channels: [ChunkedVec<f64>; 9],
            $($(#[$column_meta])* $column: ChunkedVec<$type>,)*
            $($fields)*
        }

        /// One node's value in each column.
        struct Row {
            pose: Pose,
            $($column: $type,)*
        }

        impl Row {
            fn first(identity: &Identity) -> Self {
                Self {
                    pose: identity.first_pose(),
                    $($column: { let $blueprint = &identity.blueprint; $first },)*
                }
            }
        }

        impl World {
            fn row(&self, slot: usize) -> Row {
                Row { pose: self.pose(self.tree.id(slot as u32)), $($column: self.$column[slot].to_owned(),)* }
            }

            fn put_row(&mut self, slot: usize, row: Row) {
                self.put_pose(slot, row.pose);
                $(rows::put(&mut self.$column, slot, row.$column);)*
            }

            fn append_rows(&mut self, rows: &[Row]) {
                for (channel, column) in Channel::ALL.into_iter().zip(&mut self.channels) {
                    column.extend(rows.iter().map(|row| channel.of(&row.pose)));
                }
                $(self.$column.extend(rows.iter().map(|row| row.$column.to_owned()));)*
            }

            /// Takes from `other` each column that `now` has not written since `then`.
            fn keep_columns(&mut self, other: &Self, then: &Self, now: &Self) {
                for channel in (0..self.channels.len()).filter(|&it| then.channels[it].is_same(&now.channels[it])) {
                    self.channels[channel] = other.channels[channel].clone();
                }
                $(if then.$column.is_same(&now.$column) {
                    self.$column = other.$column.clone();
                })*
            }

            /// Each column beside the same one of `other`, the `channels` first.
            fn column_pairs<'a>(&'a self, other: &'a Self) -> impl Iterator<Item = Box<dyn rows::Pair + 'a>> {
                let channels = self.channels.iter().zip(&other.channels).map(|(own, theirs)| rows::pair(own, theirs));
                channels.chain([$(rows::pair(&self.$column, &other.$column)),*])
            }
        }
    };
}
pub(crate) use declare_world;

/// A value that a column can hold.
pub(crate) trait Cell: Clone {
    fn is_like(&self, other: &Self) -> bool;
}

macro_rules! cells_compared_by_value {
    ($($type:ty),*) => {
        $(impl Cell for $type {
            fn is_like(&self, other: &Self) -> bool {
                self == other
            }
        })*
    };
}
cells_compared_by_value!(f64, bool, Option<Color>);

impl Cell for Arc<Content> {
    fn is_like(&self, other: &Self) -> bool {
        Arc::ptr_eq(self, other)
    }
}

/// Leaves the chunk shared if the value is already there.
pub(crate) fn put<T: Cell>(column: &mut ChunkedVec<T>, slot: usize, value: T) {
    if !column[slot].is_like(&value) {
        *column.get_mut(slot) = value;
    }
}

/// One column in two worlds, whatever it holds.
pub(crate) trait Pair {
    /// Whether neither has been written since one was copied from the other.
    fn is_same(&self) -> bool;
    fn has_same_values(&self) -> bool;
    /// The memory that the first holds and the second does not share.
    fn bytes_apart(&self) -> usize;
    /// Sets the flag of each chunk of the first that the second does not share.
    fn flag_chunks_apart(&self, flags: &mut [bool]);
}

pub(crate) fn pair<'a, T: Cell>(own: &'a ChunkedVec<T>, theirs: &'a ChunkedVec<T>) -> Box<dyn Pair + 'a> {
    Box::new((own, theirs))
}

impl<T: Cell> Pair for (&ChunkedVec<T>, &ChunkedVec<T>) {
    fn is_same(&self) -> bool {
        self.0.is_same(self.1)
    }

    fn has_same_values(&self) -> bool {
        let (own, theirs) = *self;
        let is_equal = |chunk| {
            own.is_same_chunk(theirs, chunk)
                || own.chunk(chunk).iter().zip(theirs.chunk(chunk)).all(|(own, theirs)| own.is_like(theirs))
        };
        own.len() == theirs.len() && (0..own.chunk_count()).all(is_equal)
    }

    fn bytes_apart(&self) -> usize {
        self.0.bytes_apart_from(self.1)
    }

    fn flag_chunks_apart(&self, flags: &mut [bool]) {
        flags.iter_mut().enumerate().for_each(|(chunk, flag)| *flag |= !self.0.is_same_chunk(self.1, chunk));
    }
}

impl crate::world::World {
    /// For each slot, whether a value near it has been written since one world was cloned from the other.
    pub(crate) fn written_since(&self, other: &Self) -> impl Fn(usize) -> bool + use<> {
        let mut flags = vec![false; self.tree.links.chunk_count()];
        self.column_pairs(other).for_each(|pair| pair.flag_chunks_apart(&mut flags));
        move |slot| flags[slot / CHUNK]
    }
}
