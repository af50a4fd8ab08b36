//! `pinwheel inspect`: the state at one moment as JSON, with no GPU.

use std::fmt::Write;

use clap::Args;
use glam::DMat4;
use serde::Serialize;

use super::args::{SceneArgs, time};
use super::{Outcome, terminal};
use crate::format::ParamValue;
use crate::world::World;

/// Output is written in pieces of about this size.
const PIECE_BYTES: usize = 1 << 16;

#[derive(Args)]
pub struct InspectArgs {
    #[command(flatten)]
    scene: SceneArgs,
    /// The scene time, in seconds
    #[arg(long, value_name = "T", default_value_t = 0.0, value_parser = time, allow_negative_numbers = true)]
    time: f64,
}

#[derive(Serialize)]
struct NodeState<'a> {
    path: &'a str,
    position: [f64; 3],
    matrix: [f64; 16],
    /// Whether neither it nor a node above it is hidden.
    visible: bool,
}

pub fn run(args: InspectArgs) -> Outcome {
    let mut player = args.scene.open();
    if !player.problems().iter().any(crate::diagnostic::Diagnostic::is_error) {
        player.seek(args.time);
    }
    player.take_prints().into_iter().for_each(terminal::note);
    terminal::stop_on_errors(player.problems())?;

    let frame = player.frame();
    let triangles: usize = frame.batches.iter().map(|batch| batch.geometry.triangle_count() * batch.slots.len()).sum();
    let points: usize = frame.batches.iter().map(|batch| batch.geometry.point_count() * batch.slots.len()).sum();
    let params: serde_json::Map<_, _> =
        player.params().iter().map(|(name, value)| (name.clone(), param_json(value))).collect();
    let summary = format!(
        r#""time": {}, "params": {}, "triangles": {triangles}, "points": {points}"#,
        to_json(&args.time),
        to_json(&params)
    );
    print_nodes(format!(r#"{{{summary}, "nodes": ["#), player.world())
}

fn param_json(value: &ParamValue) -> serde_json::Value {
    match value {
        ParamValue::Color(color) => color.to_hex().into(),
        other => serde_json::json!(other),
    }
}

fn to_json(value: &impl Serialize) -> String {
    serde_json::to_string(value).unwrap_or_default()
}

/// One node to a line, so that `grep` and `diff` work on the output.
fn print_nodes(mut piece: String, world: &World) -> Outcome {
    let mut path = String::new();
    // For each level above the node at hand: the length of its path, and whether it is shown.
    let mut above = vec![(0, true)];
    for (index, ((node, depth), (_, matrix))) in world.descendants(None).zip(world.world_matrices()).enumerate() {
        above.truncate(depth + 1);
        path.truncate(above[depth].0);
        write!(path, "{}{}", if depth == 0 { "" } else { "/" }, world.label(node)).ok();
        let visible = above[depth].1 && !world.hides_itself(node);
        above.push((path.len(), visible));

        piece.push_str(if index == 0 { "" } else { "," });
        if piece.len() > PIECE_BYTES {
            terminal::print(std::mem::take(&mut piece))?;
        } else {
            piece.push('\n');
        }
        // Adding zero turns -0 into 0.
        let matrix = DMat4::from(matrix).to_cols_array().map(|number| number + 0.0);
        piece += &to_json(&NodeState { path: &path, position: [matrix[12], matrix[13], matrix[14]], matrix, visible });
    }
    terminal::print(piece + "\n]}")
}
