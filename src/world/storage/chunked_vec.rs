//! A growable array that is cheap to copy and to compare with its copies.

use std::borrow::Cow;
use std::ops::{Index, Range};

// Every write asks whether a chunk is shared. This `Arc` has no weak references, so asking is a plain load.
use triomphe::Arc;

/// The number of values that are copied together when one of them is written.
pub const CHUNK: usize = 512;

/// Values by slot, in shared chunks of `N`. A copy costs one reference count, and a write copies one chunk,
/// so snapshots hold only what changed and unchanged chunks are recognised by their address.
#[derive(Debug)]
pub struct ChunkedVec<T, const N: usize = CHUNK> {
    chunks: Arc<Vec<Arc<Vec<T>>>>,
}

impl<T, const N: usize> Clone for ChunkedVec<T, N> {
    fn clone(&self) -> Self {
        Self { chunks: self.chunks.clone() }
    }
}

impl<T, const N: usize> Default for ChunkedVec<T, N> {
    fn default() -> Self {
        Self { chunks: Arc::default() }
    }
}

impl<T, const N: usize> Index<usize> for ChunkedVec<T, N> {
    type Output = T;

    #[inline]
    fn index(&self, slot: usize) -> &T {
        &self.chunks[slot / N][slot % N]
    }
}

impl<T, const N: usize> ChunkedVec<T, N> {
    pub fn len(&self) -> usize {
        self.chunks.last().map_or(0, |last| (self.chunks.len() - 1) * N + last.len())
    }

    pub fn is_empty(&self) -> bool {
        self.chunks.is_empty()
    }

    #[inline]
    pub fn get(&self, slot: usize) -> Option<&T> {
        self.chunks.get(slot / N)?.get(slot % N)
    }

    /// The value, if it can be written with nothing copied first.
    #[inline]
    fn unshared(&mut self, slot: usize) -> Option<&mut T> {
        Arc::get_mut(Arc::get_mut(&mut self.chunks)?.get_mut(slot / N)?)?.get_mut(slot % N)
    }

    pub fn iter(&self) -> impl Iterator<Item = &T> {
        self.chunks.iter().flat_map(|chunk| chunk.iter())
    }

    pub fn chunk_count(&self) -> usize {
        self.chunks.len()
    }

    pub fn chunk(&self, chunk: usize) -> &[T] {
        &self.chunks[chunk]
    }

    /// Whether neither has been written since one was copied from the other.
    pub fn is_same(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.chunks, &other.chunks)
    }

    /// Whether both columns still share this chunk, so that neither has written to it.
    pub fn is_same_chunk(&self, other: &Self, chunk: usize) -> bool {
        other.chunks.get(chunk).is_some_and(|theirs| Arc::ptr_eq(&self.chunks[chunk], theirs))
    }

    /// The slots whose chunk has been written since one was copied from the other.
    pub fn slots_apart_from(&self, other: &Self) -> impl Iterator<Item = usize> {
        let chunks = if self.is_same(other) { 0 } else { self.chunk_count() };
        let written = (0..chunks).filter(move |&chunk| !self.is_same_chunk(other, chunk));
        written.flat_map(|chunk| chunk * N..chunk * N + self.chunk(chunk).len())
    }

    /// The memory that this holds and `other` does not share.
    pub fn bytes_apart_from(&self, other: &Self) -> usize {
        if self.is_same(other) {
            return 0;
        }
        let own = (0..self.chunk_count()).filter(|&chunk| !self.is_same_chunk(other, chunk));
        own.map(|chunk| size_of_val(self.chunk(chunk))).sum::<usize>() + size_of_val(self.chunks.as_slice())
    }

    /// Takes a chunk's buffer for reuse, or an empty one if the chunk is shared. `replace_chunk` must follow.
    pub fn take_chunk(&mut self, chunk: usize) -> Vec<T> {
        let unshared = Arc::make_mut(&mut self.chunks).get_mut(chunk).and_then(Arc::get_mut);
        unshared.map(std::mem::take).unwrap_or_default()
    }

    pub fn replace_chunk(&mut self, chunk: usize, values: Vec<T>) {
        let chunks = Arc::make_mut(&mut self.chunks);
        match chunks.get_mut(chunk) {
            Some(old) => match Arc::get_mut(old) {
                Some(unshared) => *unshared = values,
                None => *old = Arc::new(values),
            },
            None => chunks.push(Arc::new(values)),
        }
    }
}

impl<T: Clone, const N: usize> ChunkedVec<T, N> {
    pub fn filled(value: T, len: usize) -> Self {
        let full = Arc::new(vec![value.clone(); N.min(len)]);
        let mut chunks = vec![full; len / N];
        chunks.extend((!len.is_multiple_of(N)).then(|| Arc::new(vec![value; len % N])));
        Self { chunks: Arc::new(chunks) }
    }

    pub fn chunk_mut(&mut self, chunk: usize) -> &mut [T] {
        Arc::make_mut(&mut Arc::make_mut(&mut self.chunks)[chunk]).as_mut_slice()
    }

    pub fn get_mut(&mut self, slot: usize) -> &mut T {
        &mut self.chunk_mut(slot / N)[slot % N]
    }

    pub fn extend(&mut self, values: impl IntoIterator<Item = T>) {
        let mut values = values.into_iter().peekable();
        while values.peek().is_some() {
            let chunks = Arc::make_mut(&mut self.chunks);
            match chunks.last_mut().filter(|last| last.len() < N) {
                Some(last) => {
                    let room = N - last.len();
                    Arc::make_mut(last).extend(values.by_ref().take(room));
                }
                // Most columns of small scenes never fill their first chunk.
                None => chunks.push(Arc::new(Vec::with_capacity(if chunks.is_empty() { 0 } else { N }))),
            }
        }
    }

    #[inline]
    pub fn push(&mut self, value: T) {
        match Arc::get_mut(&mut self.chunks).and_then(|chunks| Arc::get_mut(chunks.last_mut()?)) {
            Some(last) if last.len() < N => last.push(value),
            _ => self.extend([value]),
        }
    }

    /// The values at some `rows` of `slots`, with no copy if they lie side by side in one chunk.
    pub fn read(&self, slots: &Slots, rows: Range<usize>) -> Cow<'_, [T]> {
        match slots {
            Slots::Run(run) => {
                let run = run.start + rows.start..run.start + rows.end;
                let mut pieces = split_by_chunk::<N>(&run).map(|(chunk, within)| &self.chunk(chunk)[within]);
                let mut values = Cow::from(pieces.next().unwrap_or_default());
                pieces.for_each(|piece| values.to_mut().extend_from_slice(piece));
                values
            }
            Slots::List(list) => list[rows].iter().map(|&slot| self[slot as usize].clone()).collect(),
        }
    }

    /// Appends the values at `slots` to `out`.
    pub fn gather(&self, slots: &Slots, out: &mut Vec<T>) {
        out.reserve(slots.len());
        match slots {
            Slots::Run(run) => {
                split_by_chunk::<N>(run).for_each(|(chunk, within)| out.extend_from_slice(&self.chunk(chunk)[within]))
            }
            Slots::List(list) => out.extend(list.iter().map(|&slot| self[slot as usize].clone())),
        }
    }
}

impl<T: Copy + PartialEq, const N: usize> ChunkedVec<T, N> {
    /// Leaves the chunk shared if the value is already there.
    #[inline(always)]
    pub fn set(&mut self, slot: usize, value: T) {
        match self.unshared(slot) {
            // Keep an equal value, as `set_shared` does, or the sign of a zero would depend on sharing.
            Some(old) => *old = if *old == value { *old } else { value },
            None => self.set_shared(slot, value),
        }
    }

    #[inline(never)]
    fn set_shared(&mut self, slot: usize, value: T) {
        if self[slot] != value {
            *self.get_mut(slot) = value;
        }
    }

    pub fn has_same_values(&self, other: &Self) -> bool {
        let is_equal = |chunk| self.is_same_chunk(other, chunk) || self.chunk(chunk) == other.chunk(chunk);
        self.len() == other.len() && (0..self.chunk_count()).all(is_equal)
    }

    /// The slots where `other` has another value, or none.
    pub fn slots_that_differ(&self, other: &Self) -> impl Iterator<Item = usize> {
        (0..self.chunk_count()).filter(|&chunk| !self.is_same_chunk(other, chunk)).flat_map(|chunk| {
            let theirs = other.chunks.get(chunk).map_or(&[][..], |theirs| theirs);
            let values = self.chunk(chunk).iter().enumerate();
            values.filter(|&(index, own)| theirs.get(index) != Some(own)).map(move |(index, _)| chunk * N + index)
        })
    }

    /// Writes one value to each of `slots`, leaving shared the chunks where they are already there.
    pub fn scatter(&mut self, slots: &Slots, values: &[T]) {
        assert_eq!(slots.len(), values.len());
        self.scatter_with(slots, |rows| values[rows].into());
    }

    /// As `scatter`, but asks for the values of a few rows at a time, in order. Owned values that fill a chunk become
    /// that chunk with no copy.
    pub fn scatter_with<'a>(&mut self, slots: &Slots, mut values_of: impl FnMut(Range<usize>) -> Cow<'a, [T]>)
    where
        T: 'a,
    {
        match slots {
            Slots::Run(run) => {
                for (chunk, within) in split_by_chunk::<N>(run) {
                    let first = chunk * N + within.start - run.start;
                    let piece = values_of(first..first + within.len());
                    assert_eq!(piece.len(), within.len());
                    if self.chunk(chunk)[within.clone()] == *piece {
                    } else if piece.len() == N {
                        self.replace_chunk(chunk, piece.into_owned());
                    } else {
                        self.chunk_mut(chunk)[within].copy_from_slice(&piece);
                    }
                }
            }
            Slots::List(list) => {
                let values = values_of(0..list.len());
                assert_eq!(values.len(), list.len());
                let mut values = &*values;
                let mut take = |count: usize| values.split_off(..count).unwrap_or_default();
                for neighbours in list.chunk_by(|a, b| *a as usize / N == *b as usize / N) {
                    let chunk = neighbours[0] as usize / N;
                    let writes = neighbours.iter().map(|&slot| slot as usize % N).zip(take(neighbours.len()));
                    let old = self.chunk(chunk);
                    if writes.clone().any(|(index, value)| old[index] != *value) {
                        let chunk = self.chunk_mut(chunk);
                        writes.for_each(|(index, value)| chunk[index] = *value);
                    }
                }
            }
        }
    }

    /// Makes equal neighbouring chunks share one allocation, as in a column of zeros.
    pub fn share_equal_chunks(&mut self) {
        let chunks = Arc::make_mut(&mut self.chunks);
        for chunk in 1..chunks.len() {
            if chunks[chunk] == chunks[chunk - 1] {
                chunks[chunk] = chunks[chunk - 1].clone();
            }
        }
    }
}

/// Makes many writes to one chunk as `ChunkedVec::set` would, but asks only once whether the chunk is shared.
pub struct ChunkWriter<'a, T> {
    /// The column until a write changes a value, and from then on its chunk.
    column: Option<&'a mut ChunkedVec<T>>,
    chunk: &'a mut [T],
}

impl<'a, T: Copy + PartialEq> ChunkWriter<'a, T> {
    pub fn new(column: &'a mut ChunkedVec<T>) -> Self {
        Self { column: Some(column), chunk: &mut [] }
    }

    /// All the slots that one writer is given must be in the same chunk.
    #[inline(always)]
    pub fn set(&mut self, slot: usize, value: T) {
        match self.chunk.get_mut(slot % CHUNK) {
            Some(old) if *old == value => {}
            Some(old) => *old = value,
            None => self.set_first(slot, value),
        }
    }

    #[inline(never)]
    fn set_first(&mut self, slot: usize, value: T) {
        if let Some(column) = self.column.take_if(|column| column[slot] != value) {
            self.chunk = column.chunk_mut(slot / CHUNK);
            self.chunk[slot % CHUNK] = value;
        }
    }
}

/// Places in a column.
#[derive(Clone, Debug, PartialEq)]
pub enum Slots {
    Run(Range<usize>),
    List(Vec<u32>),
}

impl Slots {
    pub fn new(list: Vec<u32>) -> Self {
        match list.first() {
            Some(&first) if list.is_sorted_by(|a, b| a + 1 == *b) => {
                Self::Run(first as usize..first as usize + list.len())
            }
            _ => Self::List(list),
        }
    }

    fn len(&self) -> usize {
        match self {
            Self::Run(run) => run.len(),
            Self::List(list) => list.len(),
        }
    }
}

impl<T: Clone, const N: usize> FromIterator<T> for ChunkedVec<T, N> {
    fn from_iter<I: IntoIterator<Item = T>>(values: I) -> Self {
        let mut column = Self::default();
        column.extend(values);
        column
    }
}

fn split_by_chunk<const N: usize>(slots: &Range<usize>) -> impl Iterator<Item = (usize, Range<usize>)> {
    (slots.start / N..slots.end.div_ceil(N)).map(move |chunk| {
        let first = chunk * N;
        (chunk, slots.start.max(first) - first..(slots.end - first).min(N))
    })
}
