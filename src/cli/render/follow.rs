//! Rendering again after every save. A bad save leaves the output as it is.

use std::path::PathBuf;
use std::sync::mpsc::{Receiver, channel};
use std::time::{Duration, Instant};

use foldhash::HashSet;

use super::options::DEFAULT_FRAMES_PER_SECOND;
use crate::cli::args::{DEFAULT_SIZE, PlayArgs, default_size};
use crate::cli::terminal::{self, ProblemLog};
use crate::cli::{Outcome, on_deep_stack};
use crate::diagnostic::Diagnostic;
use crate::export::{Clock, Exporter, Job, Product, StillFormat};
use crate::player::{Player, SceneInfo};
use crate::watch::{Change, Watcher};

/// What `play` does with no display: keeps a picture up to date, in a new folder so that it overwrites nothing.
pub fn preview(args: &PlayArgs) -> Outcome {
    on_deep_stack(|| {
        let (sources, scene) = args.sources_and_scene();
        let studio = super::open_studio(sources, &scene, &args.options, args.quality.into())?;
        let folder = tempfile::Builder::new().prefix("pinwheel-").tempdir();
        let folder =
            folder.map_err(|error| Diagnostic::error(format!("cannot make a folder for a preview: {error}")))?;
        let job = Job {
            output: folder.keep().join("preview.png"),
            product: Product::Still { hurried: true },
            still_format: StillFormat::Png,
            size: DEFAULT_SIZE,
            supersampling: 1,
            has_alpha: false,
            clock: Clock { start: args.time, frames_per_second: DEFAULT_FRAMES_PER_SECOND, shutter: None },
        };
        terminal::note("to see it move in a browser, here or on another machine, use `pinwheel serve`");
        terminal::note(format_args!("with no display, this picture follows every save: {}", job.output.display()));
        let size = |scene: &SceneInfo| args.size.unwrap_or_else(|| default_size(DEFAULT_SIZE, scene));
        follow_saves(studio, |scene| Ok((Job { size: size(scene), ..job.clone() }, Vec::new())))
    })
}

/// `job_for` also gives warnings about the job. This runs until the program is interrupted.
pub fn follow_saves(
    mut studio: Exporter,
    job_for: impl Fn(&SceneInfo) -> Result<(Job, Vec<Diagnostic>), Diagnostic>,
) -> Outcome {
    let mut saves = Saves::new();
    let mut log = ProblemLog::default();
    // Once a still is written, later ones tolerate known errors, as a window does. A film never does.
    let mut has_written_still = false;
    loop {
        saves.watcher.watch(studio.player.files());
        log.update_replacements(&studio.player.scene().shader_replacements);
        let attempt = job_for(studio.player.scene()).map_err(Vec::from).and_then(|(job, warnings)| {
            super::render(&mut studio, &job)?;
            has_written_still = matches!(job.product, Product::Still { .. });
            Ok([studio.problems(), warnings].concat())
        });
        let has_failed = attempt.is_err();
        if has_failed && saves.load_next(&mut studio.player, saves.grace) {
            continue;
        }
        log.update(&attempt.unwrap_or_else(|problems| problems));
        if has_written_still {
            studio.tolerated = studio.problems();
        }
        // Good saves that came together with a bad one are still to be shown.
        let were_several = std::mem::take(&mut saves.changed).len() > 1;
        let tries_again = has_failed && has_written_still && were_several;
        if !tries_again && !saves.load_next(&mut studio.player, Duration::MAX) {
            return Err(Diagnostic::error("the file watcher has stopped").into());
        }
    }
}

struct Saves {
    watcher: Watcher,
    changes: Receiver<Change>,
    /// The files whose content has changed since this was last emptied.
    changed: HashSet<PathBuf>,
    /// How long to hold back a failure after the last save.
    grace: Duration,
}

impl Saves {
    fn new() -> Self {
        let (sender, changes) = channel();
        let watcher = Watcher::new(move |change| drop(sender.send(change)));
        Self { watcher, changes, changed: HashSet::default(), grace: Duration::ZERO }
    }

    /// Loads the next save that changes anything, and says whether one came in time.
    fn load_next(&mut self, player: &mut Player, patience: Duration) -> bool {
        let started = Instant::now();
        while let Ok(first) = self.changes.recv_timeout(patience.saturating_sub(started.elapsed())) {
            let change = self.changes.try_iter().fold(first, Change::merge);
            let before: Vec<_> = change.paths.iter().map(|path| player.sources_mut().fingerprint(path)).collect();
            if player.reload(&change.paths) {
                self.grace = change.grace();
                let sources = player.sources_mut();
                let changed =
                    change.paths.into_iter().zip(before).filter(|(path, old)| sources.fingerprint(path) != *old);
                self.changed.extend(changed.map(|(path, _)| path));
                return true;
            }
        }
        false
    }
}
