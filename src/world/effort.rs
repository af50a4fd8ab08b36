//! Counts the work that the world does for a script and whose size the script cannot know, in scripts' steps.

use std::cell::Cell;

thread_local! {
    static STEPS: Cell<usize> = const { Cell::new(0) };
}

pub(super) fn add(steps: usize) {
    STEPS.set(STEPS.get().saturating_add(steps));
}

/// What has been done since the last call.
#[inline]
pub fn take() -> usize {
    STEPS.take()
}
