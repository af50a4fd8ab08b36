//! The JSON of `inspect` and of `check`, which the commands print and a page's player returns.

use std::fmt::Write;
use std::path::Path;

use glam::DMat4;
use serde::Serialize;
use serde_json::json;

use super::{Player, Shortfall};
use crate::diagnostic::Diagnostic;
use crate::format::ParamValue;

/// Text is handed over in pieces of about this size.
const PIECE_BYTES: usize = 1 << 16;

#[derive(Serialize)]
struct NodeState<'a> {
    path: &'a str,
    position: [f64; 3],
    matrix: [f64; 16],
    /// Whether neither it nor a node above it is hidden.
    visible: bool,
}

pub fn param_json(value: &ParamValue) -> serde_json::Value {
    match value {
        ParamValue::Color(color) => color.to_hex().into(),
        other => json!(other),
    }
}

fn to_json(value: &impl Serialize) -> String {
    serde_json::to_string(value).unwrap_or_default()
}

/// The present state, with one node to a line so that `grep` and `diff` work on it. `write_lines` is given whole lines,
/// without the last one's end.
pub fn inspect<E>(player: &Player, mut write_lines: impl FnMut(String) -> Result<(), E>) -> Result<(), E> {
    let world = player.world();
    let frame = world.frame(player.time, &player.project.library);
    let triangles: usize = frame.batches.iter().map(|batch| batch.geometry.triangle_count() * batch.slots.len()).sum();
    let points: usize = frame.batches.iter().map(|batch| batch.geometry.point_count() * batch.slots.len()).sum();
    let params: serde_json::Map<_, _> =
        player.params().iter().map(|(name, value)| (name.clone(), param_json(value))).collect();
    let (time, params) = (to_json(&player.time), to_json(&params));
    let mut piece =
        format!(r#"{{"time": {time}, "params": {params}, "triangles": {triangles}, "points": {points}, "nodes": ["#);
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
            write_lines(std::mem::take(&mut piece))?;
        } else {
            piece.push('\n');
        }
        // Adding zero turns -0 into 0.
        let matrix = DMat4::from(matrix).to_cols_array().map(|number| number + 0.0);
        piece += &to_json(&NodeState { path: &path, position: [matrix[12], matrix[13], matrix[14]], matrix, visible });
    }
    write_lines(piece + "\n]}")
}

/// A problem that has no file is given its scene's.
pub fn placed_in(scene: &Path, problem: Diagnostic) -> Diagnostic {
    if problem.file().is_some() { problem } else { problem.in_file(scene, None) }
}

/// The problems of some scenes, and those that were not played to their end.
pub fn check(problems: &[Diagnostic], shortfalls: &[(&Path, Shortfall)]) -> serde_json::Value {
    let mut report = json!({ "diagnostics": Vec::from_iter(problems.iter().map(Diagnostic::to_json)) });
    if !shortfalls.is_empty() {
        let entries = shortfalls.iter().map(|(scene, Shortfall { reached, duration })| {
            json!({ "file": scene.to_string_lossy(), "reached": reached, "duration": duration })
        });
        report["stopped_short"] = entries.collect();
    }
    report
}
