//! Pipelines that are being built on threads that the front end supplies.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::pin::Pin;
use std::sync::{Arc, Condvar, Mutex, RwLock};
use std::time::Duration;

use foldhash::HashSet;

use super::bindings::Layouts;
use super::recipe::{Built, Recipe};
use crate::diagnostic::Diagnostic;

/// Only on WebGPU does one ever have to wait.
pub type Task = Pin<Box<dyn Future<Output = ()> + Send>>;
/// Has each task run once, soon, on a thread with a stack of [`BUILD_STACK_BYTES`].
pub type Workers = Arc<dyn Fn(Task) + Send + Sync>;

/// naga recurses once for each term of an expression. The longest that a shader may hold takes a few MiB.
pub const BUILD_STACK_BYTES: usize = 32 << 20;

pub struct Builds {
    workers: Workers,
    /// The recipes whose builds have started and whose results have not been taken.
    started: HashSet<Recipe>,
    shared: Arc<Shared>,
}

#[derive(Default)]
struct Shared {
    finished: Mutex<Vec<(Recipe, Built)>>,
    has_finished: Condvar,
    /// Each task holds a read lock while it builds, so `drop` waits for running builds and cancels the rest.
    is_abandoned: RwLock<bool>,
}

impl Shared {
    fn unless_abandoned<T>(&self, work: impl FnOnce() -> Result<T, Diagnostic>) -> Option<Result<T, Diagnostic>> {
        let is_abandoned = self.is_abandoned.read().unwrap();
        // Whatever happens there must be an answer, or an export would wait for ever.
        let done = (!*is_abandoned).then(|| catch_unwind(AssertUnwindSafe(work)))?;
        Some(done.unwrap_or_else(|_| Err(Diagnostic::error("translating a shader has crashed"))))
    }
}

impl Builds {
    pub fn new(workers: Workers) -> Self {
        Self { workers, started: HashSet::default(), shared: Arc::default() }
    }

    /// Starts building a pipeline. Returns false if that build was already started.
    pub fn start(&mut self, recipe: &Recipe, device: &wgpu::Device, layouts: &Arc<Layouts>) -> bool {
        if !self.started.insert(recipe.clone()) {
            return false;
        }
        let (recipe, device, layouts, shared) = (recipe.clone(), device.clone(), layouts.clone(), self.shared.clone());
        (self.workers)(Box::pin(async move {
            let Some(begun) = shared.unless_abandoned(|| recipe.begin(&device, &layouts)) else { return };
            let built = match begun {
                Ok(begun) => recipe.confirm(begun).await,
                Err(problem) => Err(problem),
            };
            shared.finished.lock().unwrap().push((recipe, built));
            shared.has_finished.notify_all();
        }));
        true
    }

    pub fn are_running(&self) -> bool {
        self.shared.finished.lock().unwrap().len() < self.started.len()
    }

    /// Waits for all of them, at most for `limit`, and says whether they have finished. A page cannot wait.
    pub fn wait(&self, limit: Duration) -> bool {
        if cfg!(target_family = "wasm") {
            return !self.are_running();
        }
        let Shared { finished, has_finished, .. } = &*self.shared;
        let are_running = |finished: &mut Vec<_>| finished.len() < self.started.len();
        !has_finished.wait_timeout_while(finished.lock().unwrap(), limit, are_running).unwrap().1.timed_out()
    }

    pub fn take_finished(&mut self) -> Vec<(Recipe, Built)> {
        let finished = std::mem::take(&mut *self.shared.finished.lock().unwrap());
        for (recipe, _) in &finished {
            self.started.remove(recipe);
        }
        finished
    }
}

impl Drop for Builds {
    /// Waits for running builds, since the driver may crash if the program exits during one.
    fn drop(&mut self) {
        *self.shared.is_abandoned.write().unwrap() = true;
    }
}
