//! `pinwheel play`: a window, or with no display a picture file, that follows every save.

use super::args::PlayArgs;
use super::terminal::{self, ProblemLog};
use super::{Outcome, render};
use crate::player::Start;
use crate::viewing::canvas::Manner;
use crate::window::{Desktop, News, Settings, Unavailable};

pub fn run(args: PlayArgs) -> Outcome {
    let desktop = match Desktop::connect() {
        Ok(desktop) => desktop,
        Err(Unavailable::NoDisplay) => return render::preview(&args),
        Err(Unavailable::Broken(problem)) => return Err(problem.into()),
    };
    let (sources, scene) = args.sources_and_scene();
    let start = Start { sources, scene, options: (&args.options).into(), time: args.time, paused: args.paused };
    let settings = Settings {
        size: args.size,
        is_bare: args.no_ui,
        is_built_in: args.scene.is_none(),
        manner: Manner {
            vsync: !args.no_vsync,
            quality: args.quality.into(),
            may_hurry: args.quality.samples.is_none(),
        },
    };
    let mut log = ProblemLog::default();
    let mut tell = |news: News| match news {
        News::Problems(problems) => log.update(problems),
        News::Replacements(files) => log.update_replacements(files),
        News::Line(line) => terminal::note(line),
    };
    Ok(desktop.play(start, settings, &mut tell)?)
}
