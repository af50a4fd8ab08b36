//! The memory that one model may take, counted before it is allocated: a small file can claim a huge size.

use crate::diagnostic::Diagnostic;

/// The most memory for one model's meshes, nodes and clips.
pub const MAX_MODEL_GEOMETRY_BYTES: usize = 1 << 30;
/// The most memory for one model's decoded textures. Those past it are left out, with a warning.
pub const MAX_MODEL_IMAGE_BYTES: u64 = 1536 << 20;

#[derive(Default)]
pub(super) struct Budget {
    spent_bytes: usize,
}

impl Budget {
    /// Accounts for `count` values of the type `T`.
    pub fn spend<T>(&mut self, count: usize) -> Result<(), Diagnostic> {
        self.spent_bytes = self.spent_bytes.saturating_add(count.saturating_mul(size_of::<T>()));
        if self.spent_bytes > MAX_MODEL_GEOMETRY_BYTES {
            let limit = MAX_MODEL_GEOMETRY_BYTES >> 20;
            let problem = Diagnostic::error(format!("this model needs more than the limit of {limit} MiB"));
            return Err(problem.hint("simplify it, or split it into several files"));
        }
        Ok(())
    }
}
