//! `pinwheel render`, and the preview picture that stands in for a window.

mod follow;
mod options;

use std::path::Path;
use std::time::Instant;

pub use follow::preview;
pub use options::RenderArgs;

use super::args::SceneOptions;
use super::progress::Progress;
use super::{Outcome, terminal, usage_error};
use crate::diagnostic::Diagnostic;
use crate::export::{Exporter, Job, Product, write_wav};
use crate::player::Player;
use crate::render::{Gpu, Offscreen, Quality};
use crate::source::Sources;

pub fn run(args: RenderArgs) -> Outcome {
    let film = args.film().unwrap_or_else(|conflict| usage_error(conflict));
    if args.is_sound_alone() {
        return render_sound(&args);
    }
    let mut studio = open_studio(Sources::default(), &args.scene.path, &args.scene.options, args.quality())?;
    if args.watch {
        return follow::follow_saves(studio, |scene| args.job(film.as_ref(), scene));
    }
    terminal::ProblemLog::default().update_replacements(&studio.player.scene().shader_replacements);
    // A scene that did not load has no duration or markers to make a job from.
    let problems = studio.problems();
    terminal::stop_on_errors(problems.clone())?;
    let (job, warnings) = args.job(film.as_ref(), studio.player.scene())?;
    terminal::report(&warnings);
    let only_new = |later: Vec<Diagnostic>| later.into_iter().filter(|problem| !problems.contains(problem)).collect();
    render(&mut studio, &job).map_err(only_new)?;
    terminal::stop_on_errors(only_new(studio.problems()))
}

/// Needs no graphics device.
fn render_sound(args: &RenderArgs) -> Outcome {
    let started = Instant::now();
    let mut player = Player::open(Sources::default(), &args.scene.path, &(&args.scene.options).into());
    let problems = player.problems();
    terminal::stop_on_errors(problems.clone())?;
    let (seconds, warnings) = args.sound_job(player.scene())?;
    terminal::report(&warnings);
    let written = write_wav(&mut player, seconds, &args.output, args.lossless);
    player.take_prints().iter().for_each(terminal::note);
    written.map_err(|later| Vec::from_iter(later.into_iter().filter(|problem| !problems.contains(problem))))?;
    terminal::note(format_args!("wrote {} in {:.2} s", args.output.display(), started.elapsed().as_secs_f64()));
    Ok(())
}

/// The device starts while the scene loads.
fn open_studio(
    sources: Sources,
    scene: &Path,
    options: &SceneOptions,
    quality: Quality,
) -> Result<Exporter, Vec<Diagnostic>> {
    let starting = std::thread::spawn(Gpu::headless);
    let player = Player::open(sources, scene, &options.into());
    match starting.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)) {
        Ok(gpu) => {
            Ok(Exporter::new(player, Offscreen::new(&gpu, quality).building_with(crate::threads::pipeline_workers())))
        }
        Err(no_device) => Err([player.problems(), vec![no_device]].concat()),
    }
}

fn render(studio: &mut Exporter, job: &Job) -> Outcome {
    let started = Instant::now();
    studio.render(job, &Progress::new(job.frame_count()))?;
    let frames = match &job.product {
        Product::Film(_, frames) => format!(", frames {frames:?},"),
        _ => String::new(),
    };
    terminal::note(format_args!("wrote {}{frames} in {:.2} s", job.output.display(), started.elapsed().as_secs_f64()));
    Ok(())
}
