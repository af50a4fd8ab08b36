//! `pinwheel check`: every problem in some scenes, with no GPU.

use std::path::PathBuf;

use clap::{Args, ValueHint};

use super::args::{SceneOptions, scene_path};
use super::{Outcome, terminal};
use crate::diagnostic::Diagnostic;
use crate::player::{self, Options};
use crate::source::Sources;

#[derive(Args)]
pub struct CheckArgs {
    /// Scene files, model files, or folders with a scene.ron
    #[arg(required = true, value_name = "SCENE", value_parser = scene_path(), value_hint = ValueHint::FilePath)]
    scenes: Vec<PathBuf>,
    /// Print the problems to standard output as JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    options: SceneOptions,
}

pub fn run(args: CheckArgs) -> Outcome {
    let options = Options::from(&args.options);
    let mut problems: Vec<Diagnostic> = Vec::new();
    for scene in &args.scenes {
        let mut found = player::check(Sources::default(), scene, &options);
        // Scenes may share a faulty file.
        found.retain(|problem| !problems.contains(problem));
        problems.extend(found.into_iter().map(|problem| match problem.file() {
            Some(_) => problem,
            None => problem.in_file(scene, None),
        }));
    }
    let errors = problems.iter().filter(|problem| problem.is_error()).count();
    if args.json {
        let diagnostics: Vec<_> = problems.iter().map(Diagnostic::to_json).collect();
        terminal::print(format_args!("{:#}", serde_json::json!({ "diagnostics": diagnostics })))?;
    } else {
        terminal::report(&problems);
        let counts = [(args.scenes.len(), "scene"), (errors, "error"), (problems.len() - errors, "warning")];
        let [scenes, errors, warnings] =
            counts.map(|(count, noun)| format!("{count} {noun}{}", if count == 1 { "" } else { "s" }));
        terminal::note(format_args!("checked {scenes}: {errors}, {warnings}"));
    }
    if errors == 0 { Ok(()) } else { Err(Vec::new()) }
}
