//! The part of a frame that differs from the one before, which is all that an animation need store.

use std::ops::Range;

pub struct ChangedArea {
    pub columns: Range<usize>,
    pub rows: Range<usize>,
}

impl ChangedArea {
    /// The whole picture if nothing came `before`. Never empty, as no format allows that.
    pub fn between<T: PartialEq>(before: Option<&[T]>, after: &[T], width: usize) -> Self {
        let Some(before) = before else { return Self { columns: 0..width, rows: 0..after.len() / width } };
        let changed_rows = before.chunks(width).zip(after.chunks(width)).enumerate().filter(|(_, (a, b))| a != b);
        let spans = changed_rows.map(|(y, (before, after))| {
            let differences = || before.iter().zip(after).map(|(before, after)| before != after);
            let first = differences().position(|differs| differs).unwrap_or(0);
            let last = differences().rposition(|differs| differs).unwrap_or(first);
            Self { columns: first..last + 1, rows: y..y + 1 }
        });
        let joined = spans.reduce(|upper, lower| Self {
            columns: upper.columns.start.min(lower.columns.start)..upper.columns.end.max(lower.columns.end),
            rows: upper.rows.start..lower.rows.end,
        });
        joined.unwrap_or(Self { columns: 0..1, rows: 0..1 })
    }

    /// The indices of its pixels, row by row, in a picture of this width.
    pub fn indices(&self, width: usize) -> impl Iterator<Item = usize> {
        self.rows.clone().flat_map(move |y| self.columns.clone().map(move |x| y * width + x))
    }
}
