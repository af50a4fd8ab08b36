//! The part of an array or a string that a function's arguments pick out.

use std::ops::Range;

use crate::script::value::{Tag, Tags, Value};

const WHOLE: Tags = Tags::of(&[Tag::Int]);
/// A range, a start and a length, and a start alone.
pub const SPANS: [&[Tags]; 3] = [&[Tags::of(&[Tag::Range])], &[WHOLE; 2], &[WHOLE]];

pub fn count(whole: i64) -> usize {
    usize::try_from(whole.max(0)).unwrap_or(usize::MAX)
}

/// Where an index leads, counted from the end if it is negative, and held within `len`.
pub fn start_of(len: usize, index: i64) -> usize {
    if index < 0 { len.saturating_sub(count(index.saturating_neg())) } else { count(index).min(len) }
}

/// The arguments start with one of `SPANS`.
pub fn span(len: usize, arguments: &[Value]) -> Range<usize> {
    let (start, most) = match *arguments {
        [Value::Range(range), ..] => (range.start.max(0), range.stop().saturating_sub(range.start.max(0))),
        [Value::Int(start), Value::Int(most), ..] => (start, most),
        [Value::Int(start), ..] => (start, i64::MAX),
        _ => (0, i64::MAX),
    };
    let start = start_of(len, start);
    start..start + count(most).min(len - start)
}
