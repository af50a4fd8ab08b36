//! `pinwheel check`: every problem in some scenes, with no GPU.

use std::path::PathBuf;

use clap::{Args, ValueHint};

use super::args::{SceneOptions, scene_paths};
use super::{Outcome, terminal};
use crate::diagnostic::Diagnostic;
use crate::player::{CHECK_BUDGET, Options, Player, Shortfall, report};
use crate::source::Sources;

#[derive(Args)]
pub struct CheckArgs {
    /// Scene files, model files, or folders with a scene.ron
    #[arg(required = true, value_name = "SCENE", value_hint = ValueHint::FilePath)]
    scenes: Vec<PathBuf>,
    /// Print the problems to standard output as JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    options: SceneOptions,
}

pub fn run(mut args: CheckArgs) -> Outcome {
    args.scenes = scene_paths(&args.scenes)?;
    let options = Options::from(&args.options);
    let mut problems: Vec<Diagnostic> = Vec::new();
    let mut shortfalls = Vec::new();
    for scene in &args.scenes {
        let (mut found, shortfall) = Player::open(Sources::default(), scene, &options).check(CHECK_BUDGET);
        shortfalls.extend(shortfall.map(|shortfall| (&**scene, shortfall)));
        // Scenes may share a faulty file.
        found.retain(|problem| !problems.contains(problem));
        problems.extend(found.into_iter().map(|problem| report::placed_in(scene, problem)));
    }
    let errors = problems.iter().filter(|problem| problem.is_error()).count();
    if args.json {
        terminal::print(format_args!("{:#}", report::check(&problems, &shortfalls)))?;
    } else {
        terminal::report(&problems);
        for (scene, Shortfall { reached, duration }) in shortfalls {
            terminal::note(format_args!(
                "note: {} was played to {reached:.2} s of its {duration} s, where the budget of {} million steps ran out",
                scene.display(),
                CHECK_BUDGET / 1_000_000
            ));
        }
        let counts = [(args.scenes.len(), "scene"), (errors, "error"), (problems.len() - errors, "warning")];
        let [scenes, errors, warnings] =
            counts.map(|(count, noun)| format!("{count} {noun}{}", if count == 1 { "" } else { "s" }));
        terminal::note(format_args!("checked {scenes}: {errors}, {warnings}"));
    }
    if errors == 0 { Ok(()) } else { Err(Vec::new()) }
}
