//! What tests share: temporary projects, the binary, pictures, a display of their own, and waiting.
// The tests that use some of this run only on Linux.
#![cfg_attr(not(target_os = "linux"), allow(dead_code))]

#[cfg(target_os = "linux")]
mod display;
#[cfg(target_os = "linux")]
mod fake_gpu;
pub mod font;
mod kept_picture;
mod picture;
mod process;
mod project;
pub mod rewrite;
mod script;
mod text;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

#[cfg(target_os = "linux")]
pub use display::*;
#[cfg(target_os = "linux")]
pub use fake_gpu::*;
pub use kept_picture::*;
pub use picture::*;
pub use process::*;
pub use project::*;
pub use script::*;
pub use text::*;

/// Long enough for a machine that is busy with other work. Only a failing test waits this long.
pub const PATIENCE: Duration = Duration::from_secs(90);

/// A path in the repository.
pub fn repository(path: impl AsRef<Path>) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

pub fn files_under(folder: &Path) -> BTreeSet<PathBuf> {
    let paths = folder.read_dir().unwrap().map(|entry| entry.unwrap().path());
    paths.flat_map(|path| if path.is_dir() { files_under(&path) } else { [path].into() }).collect()
}

/// Every scene under `scenes/`, in order. What is in a `parts` or `library` folder is only for including.
pub fn shipped_scenes() -> Vec<PathBuf> {
    fn scenes_under(path: PathBuf) -> Vec<PathBuf> {
        match path.read_dir() {
            Ok(_) if path.ends_with("parts") || path.ends_with("library") => Vec::new(),
            Ok(entries) => entries.flat_map(|entry| scenes_under(entry.unwrap().path())).collect(),
            Err(_) => Vec::from_iter(path.extension().is_some_and(|extension| extension == "ron").then_some(path)),
        }
    }
    let mut scenes = scenes_under(repository("scenes"));
    scenes.sort();
    scenes
}

/// A path among the third-party test files, whose folder `PINWHEEL_SHARED` names.
pub fn shared(path: impl AsRef<Path>) -> PathBuf {
    let folder = std::env::var_os("PINWHEEL_SHARED").expect("PINWHEEL_SHARED names the folder of shared test files");
    repository(folder).join(path)
}

/// Checks a generated page against the committed one, which `PINWHEEL_BLESS` rewrites first.
#[track_caller]
pub fn assert_is_current(path: &str, page: &str) {
    if std::env::var_os("PINWHEEL_BLESS").is_some() {
        std::fs::write(repository(path), page).unwrap();
    }
    let committed = std::fs::read_to_string(repository(path)).unwrap().replace("\r\n", "\n");
    assert!(committed == page, "{path} is stale: run `PINWHEEL_BLESS=1 cargo test reference_is_current`");
}

/// Runs `work` with the stack that loading and playing a scene need.
pub fn on_deep_stack<T: Send>(work: impl FnOnce() -> T + Send) -> T {
    std::thread::scope(|scope| {
        let thread = std::thread::Builder::new().stack_size(pinwheel::internals::format::STACK_BYTES);
        thread.spawn_scoped(scope, work).unwrap().join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    })
}

/// Runs `round` with one seed after another: `least_rounds` of them, and on for `PINWHEEL_FUZZ_SECONDS`.
pub fn fuzz_seeds(least_rounds: u64, round: impl Fn(&mut fastrand::Rng) + Sync) {
    let seconds = std::env::var("PINWHEEL_FUZZ_SECONDS").map_or(0, |seconds| seconds.parse().unwrap());
    let end = Instant::now() + Duration::from_secs(seconds);
    let try_seed = |&seed: &u64| {
        let round = std::panic::AssertUnwindSafe(|| round(&mut fastrand::Rng::with_seed(seed)));
        assert!(std::panic::catch_unwind(round).is_ok(), "seed {seed} failed");
    };
    let seeds = (0..).take_while(|&seed| seed < least_rounds || Instant::now() < end);
    println!("{} rounds", on_deep_stack(|| seeds.inspect(try_seed).count()));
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
