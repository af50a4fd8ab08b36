//! Counts the memory that each thread takes. Rhai's own size limits make array access quadratic.

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;

/// What the system's allocator spends on a block besides its contents.
const BLOCK_OVERHEAD: usize = 16;
/// Taking and returning a block takes about as long as filling this many bytes.
const BLOCK_EFFORT: u64 = 128;

thread_local! {
    static TAKEN: Cell<u64> = const { Cell::new(0) };
    static BLOCKS: Cell<u64> = const { Cell::new(0) };
    static RETURNED: Cell<u64> = const { Cell::new(0) };
}

/// All the bytes that this thread has ever asked for, and more for each time that it asked.
#[inline]
pub fn effort_bytes() -> u64 {
    TAKEN.get().wrapping_add(BLOCKS.get().wrapping_mul(BLOCK_EFFORT))
}

/// Taken less returned. Only a difference between two readings means anything.
#[inline]
pub fn live_bytes() -> i64 {
    TAKEN.get().wrapping_sub(RETURNED.get()) as i64
}

#[inline]
fn count_taken(bytes: usize) {
    TAKEN.set(TAKEN.get().wrapping_add((bytes + BLOCK_OVERHEAD) as u64));
    BLOCKS.set(BLOCKS.get().wrapping_add(1));
}

struct Counting;

#[global_allocator]
static ALLOCATOR: Counting = Counting;

// SAFETY: every call goes to `System` unchanged, and the counters neither allocate nor panic.
unsafe impl GlobalAlloc for Counting {
    #[inline]
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        count_taken(layout.size());
        unsafe { System.alloc(layout) }
    }

    #[inline]
    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        count_taken(layout.size());
        unsafe { System.alloc_zeroed(layout) }
    }

    #[inline]
    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        RETURNED.set(RETURNED.get().wrapping_add((layout.size() + BLOCK_OVERHEAD) as u64));
        unsafe { System.dealloc(block, layout) }
    }

    #[inline]
    unsafe fn realloc(&self, block: *mut u8, layout: Layout, new_size: usize) -> *mut u8 {
        // Only the difference counts: Rhai's strings ask for the size that they have on every append.
        TAKEN.set(TAKEN.get().wrapping_add(new_size.saturating_sub(layout.size()) as u64));
        RETURNED.set(RETURNED.get().wrapping_add(layout.size().saturating_sub(new_size) as u64));
        unsafe { System.realloc(block, layout, new_size) }
    }
}
