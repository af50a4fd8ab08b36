//! Detects that a device has failed, and catches the panics that this causes in wgpu and egui.

use std::cell::RefCell;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::{Arc, Mutex, OnceLock};

use crate::diagnostic::Diagnostic;
use crate::render::Gpu;

/// Why nothing was drawn.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Failure {
    /// The driver reset the device, as it does after sleep or when a frame takes too long.
    Lost,
    /// The device may be lost as well.
    OutOfMemory,
    /// wgpu rejected a call, with this error message.
    Refused(String),
}

impl From<Failure> for Diagnostic {
    fn from(failure: Failure) -> Self {
        let problem = Self::error(match &failure {
            Failure::Lost => return Self::error("the graphics device was lost while drawing"),
            Failure::OutOfMemory => "the graphics device ran out of memory".to_owned(),
            Failure::Refused(report) => format!("the graphics device could not draw this: {}", one_line(report)),
        });
        problem.hint("try a smaller picture, fewer samples or a lighter scene")
    }
}

/// wgpu's nested report as a single line.
pub(crate) fn one_line(report: &str) -> String {
    let causes = report.rsplit("Caused by:").next().unwrap_or(report);
    causes.lines().map(str::trim).filter(|line| !line.is_empty()).collect::<Vec<_>>().join(": ")
}

#[derive(Debug, Default)]
pub(super) struct Health {
    loss: OnceLock<Failure>,
    loss_listener: OnceLock<fn()>,
    /// The first uncaptured error since the last was taken. Later errors are only its consequences.
    error: Mutex<Option<Failure>>,
}

impl Health {
    pub fn of(device: &wgpu::Device) -> Arc<Self> {
        let health = Arc::<Self>::default();
        let (on_error, on_loss) = (health.clone(), health.clone());
        device.on_uncaptured_error(Arc::new(move |error| {
            on_error.error.lock().unwrap().get_or_insert_with(|| match error {
                wgpu::Error::OutOfMemory { .. } => Failure::OutOfMemory,
                error => Failure::Refused(error.to_string()),
            });
        }));
        // wgpu loses the device if an upload runs out of memory, and only the message tells that from other losses.
        device.set_device_lost_callback(move |_, cause| {
            let is_full = cause.to_lowercase().contains("out of memory");
            on_loss.loss.get_or_init(|| if is_full { Failure::OutOfMemory } else { Failure::Lost });
            on_loss.loss_listener.get().inspect(|listener| listener());
        });
        health
    }

    fn has_failed(&self) -> bool {
        self.loss.get().is_some() || self.error.lock().is_ok_and(|error| error.is_some())
    }
}

thread_local! {
    /// The health of the device that this thread is using inside `unless_it_fails`.
    static GUARDED: RefCell<Option<Arc<Health>>> = const { RefCell::new(None) };
}

/// For a panic hook: whether a failed device caused this thread's panic, which will then be caught as a `Failure`.
pub fn is_device_panic() -> bool {
    GUARDED.try_with(|guarded| guarded.borrow().as_ref().is_some_and(|health| health.has_failed())).unwrap_or(false)
}

impl Gpu {
    /// A lost device never recovers: open another, and make a new renderer for it.
    pub fn is_lost(&self) -> bool {
        self.health.loss.get().is_some()
    }

    /// WebGPU reports a loss without being polled, even while nothing is drawn.
    #[cfg(feature = "web")]
    pub fn when_lost(&self, listener: fn()) {
        self.health.loss_listener.get_or_init(|| listener);
    }

    /// Runs `work`, and returns an error if the device is lost or has failed since the last `attempt`.
    pub fn attempt<T>(&self, work: impl FnOnce() -> T) -> Result<T, Failure> {
        let done = self.unless_it_fails(work);
        let error = self.health.error.lock().unwrap().take();
        match self.health.loss.get().cloned().or(error) {
            Some(failure) => Err(failure),
            // The work panicked on a device error, but another thread has already taken that error.
            None => done.ok_or_else(|| Failure::Refused("it failed on another thread".into())),
        }
    }

    /// `None` if a failure of the device made the work panic. The next `attempt` tells of the failure.
    pub fn unless_it_fails<T>(&self, work: impl FnOnce() -> T) -> Option<T> {
        let outer = GUARDED.replace(Some(self.health.clone()));
        let done = catch_unwind(AssertUnwindSafe(work));
        GUARDED.set(outer);
        match done {
            Err(panic) if !self.health.has_failed() => resume_unwind(panic),
            done => done.ok(),
        }
    }
}
