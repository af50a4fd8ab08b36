//! `pinwheel inspect`: the state at one moment as JSON, with no GPU.

use clap::Args;

use super::args::{SceneArgs, time};
use super::{Outcome, terminal};
use crate::player::report;

#[derive(Args)]
pub struct InspectArgs {
    #[command(flatten)]
    scene: SceneArgs,
    /// The scene time, in seconds
    #[arg(long, value_name = "T", default_value_t = 0.0, value_parser = time, allow_negative_numbers = true)]
    time: f64,
}

pub fn run(args: InspectArgs) -> Outcome {
    let mut player = args.scene.open();
    if !player.problems().iter().any(crate::diagnostic::Diagnostic::is_error) {
        player.seek(args.time);
    }
    player.take_prints().into_iter().for_each(terminal::note);
    terminal::stop_on_errors(player.problems())?;
    report::inspect(&player, terminal::print)
}
