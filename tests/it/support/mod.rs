//! What tests share: temporary projects, the binary, pictures, a display of their own, and waiting.

mod display;
mod picture;
mod process;
mod project;
mod text;

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

pub use display::*;
pub use picture::*;
pub use process::*;
pub use project::*;
pub use text::*;

/// Long enough for a machine that is busy with other work. Only a failing test waits this long.
pub const PATIENCE: Duration = Duration::from_secs(90);

/// A path in the repository.
pub fn repository(path: impl AsRef<Path>) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

/// A path among the third-party test files, whose folder `PINWHEEL_SHARED` names.
pub fn shared(path: impl AsRef<Path>) -> PathBuf {
    let folder = std::env::var_os("PINWHEEL_SHARED").expect("PINWHEEL_SHARED names the folder of shared test files");
    repository(folder).join(path)
}

/// Runs `work` with the stack that loading and playing a scene need.
pub fn on_deep_stack<T: Send>(work: impl FnOnce() -> T + Send) -> T {
    std::thread::scope(|scope| {
        let thread = std::thread::Builder::new().stack_size(pinwheel::format::STACK_BYTES);
        thread.spawn_scoped(scope, work).unwrap().join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    })
}

/// Tries until `attempt` succeeds. If it never does, the test fails with its last complaint.
#[track_caller]
pub fn eventually<T>(mut attempt: impl FnMut() -> Result<T, String>) -> T {
    let start = Instant::now();
    loop {
        match attempt() {
            Ok(value) => return value,
            Err(complaint) => assert!(start.elapsed() < PATIENCE, "gave up waiting: {complaint}"),
        }
        std::thread::sleep((start.elapsed() / 4).clamp(Duration::from_millis(2), Duration::from_millis(100)));
    }
}

#[track_caller]
pub fn wait_until(what: &str, mut is_so: impl FnMut() -> bool) {
    eventually(|| is_so().then_some(()).ok_or_else(|| what.to_owned()));
}

/// For showing that something does not happen. To see that something does, use [`eventually`].
pub fn pause(milliseconds: u64) {
    std::thread::sleep(Duration::from_millis(milliseconds));
}
