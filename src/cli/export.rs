//! `pinwheel export`: the scene as a web page or a glTF file.

use std::path::{Path, PathBuf, is_separator};

use clap::builder::{PathBufValueParser, TypedValueParser};
use clap::{Args, ValueHint};

use super::args::{self, SceneArgs};
use super::page::{self, PageArgs};
use super::progress::Progress;
use super::{Outcome, terminal, usage_error};
use crate::diagnostic::Diagnostic;
use crate::export::gltf::{self, Timeline};
use crate::source;
use crate::world::TICKS_PER_SECOND;

const EXAMPLES: &str = "\
Examples:
  pinwheel export scenes/windmill.ron -o windmill.html
  pinwheel export scenes/windmill.ron -o site/ --editor
  pinwheel export scenes/windmill.ron -o windmill.glb --duration 3";

#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct ExportArgs {
    #[command(flatten)]
    scene: SceneArgs,
    /// What to write: a page as .html, a folder for a web server, .glb, or .gltf for JSON with everything inside it
    #[arg(short, long, value_name = "OUT", value_parser = output_path(), value_hint = ValueHint::AnyPath)]
    output: PathBuf,
    /// The length of the baked clip, in seconds [default: the scene's duration, or to its last key, or 5]
    #[arg(long, value_name = "S", value_parser = args::duration, allow_negative_numbers = true)]
    duration: Option<f64>,
    /// The baked clip's keys a second [default: 60, which keeps every tick]
    #[arg(long, value_name = "N", value_parser = args::frame_rate)]
    fps: Option<f64>,
    /// Put the scene's files beside the picture, where readers can edit them
    #[arg(long, help_heading = "Web pages")]
    editor: bool,
    #[command(flatten)]
    page: PageArgs,
}

#[derive(PartialEq)]
enum Kind {
    Gltf,
    Page,
    Site,
}

fn kind_of(output: &Path) -> Result<Kind, &'static str> {
    match source::extension(output).as_str() {
        _ if output.to_string_lossy().ends_with(is_separator) => Ok(Kind::Site),
        "glb" | "gltf" => Ok(Kind::Gltf),
        "html" | "htm" => Ok(Kind::Page),
        extension if extension.is_empty() || output.is_dir() => Ok(Kind::Site),
        _ => Err(
            "the name must end in .glb or .gltf, in .html, or in / for a site; `pinwheel render` makes pictures and films",
        ),
    }
}

fn output_path() -> impl TypedValueParser<Value = PathBuf> {
    PathBufValueParser::new().try_map(|path| kind_of(&path).map(|_| path))
}

pub fn run(args: ExportArgs) -> Outcome {
    match kind_of(&args.output).unwrap_or_else(|why| usage_error(why)) {
        Kind::Gltf if args.editor || args.page != PageArgs::default() => {
            usage_error("--editor, --root, --no-ui and the options for drawing are for web pages")
        }
        Kind::Gltf => export_gltf(&args),
        _ if args.duration.or(args.fps).is_some() => {
            usage_error("--duration and --fps are for glTF; a page plays the scene itself")
        }
        kind => page::export(&args.scene, &args.page, args.editor, (&args.output, kind == Kind::Site)),
    }
}

fn export_gltf(args: &ExportArgs) -> Outcome {
    let mut player = args.scene.open();
    let first_problems = player.problems();
    terminal::stop_on_errors(first_problems.clone())?;
    let seconds = args.duration.or(player.scene().duration);
    let default_seconds = args::default_seconds(player.scene());
    let timeline = Timeline::new(seconds.unwrap_or(default_seconds), args.fps.unwrap_or(TICKS_PER_SECOND))?;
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
