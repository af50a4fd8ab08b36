//! `pinwheel export`: the scene as a glTF file, with no GPU.

use std::path::PathBuf;

use clap::builder::{PathBufValueParser, TypedValueParser};
use clap::{Args, ValueHint};

use super::args::{self, SceneArgs};
use super::progress::Progress;
use super::{Outcome, terminal};
use crate::diagnostic::Diagnostic;
use crate::export::gltf::{self, Timeline};
use crate::source;
use crate::world::TICKS_PER_SECOND;

#[derive(Args)]
#[command(after_help = "Example:\n  pinwheel export scenes/windmill.ron -o windmill.glb --duration 3")]
pub struct ExportArgs {
    #[command(flatten)]
    scene: SceneArgs,
    /// The file to write: .glb, or .gltf for JSON with everything inside it
    #[arg(short, long, value_name = "OUT", value_parser = output_path(), value_hint = ValueHint::FilePath)]
    output: PathBuf,
    /// The length of the baked clip, in seconds [default: the scene's duration, or to its last key, or 5]
    #[arg(long, value_name = "S", value_parser = args::duration, allow_negative_numbers = true)]
    duration: Option<f64>,
    /// Keys a second. The default keeps every tick
    #[arg(long, value_name = "N", default_value_t = TICKS_PER_SECOND, value_parser = args::frame_rate)]
    fps: f64,
}

fn output_path() -> impl TypedValueParser<Value = PathBuf> {
    PathBufValueParser::new().try_map(|path| match source::extension(&path).as_str() {
        "glb" | "gltf" => Ok(path),
        _ => Err("the name must end in .glb or .gltf; `pinwheel render` makes pictures and films"),
    })
}

pub fn run(args: ExportArgs) -> Outcome {
    let mut player = args.scene.open();
    let first_problems = player.problems();
    terminal::stop_on_errors(first_problems.clone())?;
    let seconds = args.duration.or(player.scene().duration);
    let default_seconds = args::default_seconds(player.scene());
    let timeline = Timeline::new(seconds.unwrap_or(default_seconds), args.fps)?;
    let exported = gltf::export(&mut player, timeline, &args.output, &Progress::new(timeline.last_frame() + 1))?;

    let mut warnings: Vec<_> = player.problems().into_iter().filter(|late| !first_problems.contains(late)).collect();
    if exported.has_clip && seconds.is_none() {
        let warning = format!("the scene has no `duration`, so {default_seconds} seconds are baked");
        warnings.push(Diagnostic::warning(warning).hint("give the scene a `duration`, or pass --duration"));
    }
    warnings.extend(exported.warning);
    terminal::report(&warnings);
    terminal::note(format_args!("wrote {}", args.output.display()));
    Ok(())
}
