//! A scene as one glTF file: its nodes, meshes, materials, lights and cameras, with its motion baked into a clip.

mod clip;
mod document;
mod drapes;
mod light;
mod looks;
mod losses;
mod material;
mod mesh;
mod nodes;
mod recording;

use std::io::BufWriter;
use std::path::Path;

use super::Observer;
use crate::atomic::{self, PendingFile};
use crate::diagnostic::Diagnostic;
use crate::player::Player;
use crate::source;
use recording::Recording;

/// The most moments in a baked clip. Past this, 32-bit times could no longer tell neighbours apart.
pub const MAX_CLIP_FRAMES: u32 = 1_000_000;
/// The most memory for the recorded nodes and their keys, and again for the file.
pub const MAX_GLTF_BYTES: usize = 1 << 30;

/// The moments that are baked: evenly spaced from time 0, and then the very end.
#[derive(Clone, Copy, Debug)]
pub struct Timeline {
    seconds: f64,
    frames_per_second: f64,
}

impl Timeline {
    pub fn new(seconds: f64, frames_per_second: f64) -> Result<Self, Diagnostic> {
        if seconds * frames_per_second > f64::from(MAX_CLIP_FRAMES) {
            let problem = Diagnostic::error(format!("the clip would have more than {MAX_CLIP_FRAMES} frames"));
            return Err(problem.hint("lower --duration or --fps"));
        }
        Ok(Self { seconds, frames_per_second })
    }

    /// The number of the frame at the very end. A frame that is nearly there is moved to it.
    pub fn last_frame(self) -> u32 {
        ((self.seconds * self.frames_per_second - 0.25).ceil() as u32).max(1)
    }

    fn time_of(self, frame: u32) -> f64 {
        if frame < self.last_frame() { f64::from(frame) / self.frames_per_second } else { self.seconds }
    }
}

/// What an export reports to the user.
pub struct Exported {
    /// Whether anything moved, so that the file has a clip.
    pub has_clip: bool,
    /// Lists what glTF could not hold.
    pub warning: Option<Diagnostic>,
}

/// Plays the scene through and writes it to `output`: binary, or as JSON if that ends in `.gltf`.
pub fn export(
    player: &mut Player,
    timeline: Timeline,
    output: &Path,
    observer: &dyn Observer,
) -> Result<Exported, Vec<Diagnostic>> {
    atomic::refuse_input(output, player.files())?;
    let pending = PendingFile::create(output)?;
    let first_frame = player.frame();
    let mut recording = Recording::new();
    if !player.scene().soundtrack.is_empty() {
        recording.losses.note("the scene's sound: its `audio` and `sounds`", None);
    }
    for frame in 0..=timeline.last_frame() {
        player.seek(timeline.time_of(frame));
        player.take_prints().iter().for_each(|line| observer.script_printed(line));
        let errors: Vec<_> = player.problems().into_iter().filter(Diagnostic::is_error).collect();
        if !errors.is_empty() {
            return Err(errors);
        }
        let combined = player.world().combined();
        recording.add_frame(combined.as_ref().unwrap_or(player.world()), frame, player.time())?;
        observer.frame_done();
    }

    let (document, warning) = nodes::build(recording, timeline, &first_frame)?;
    let has_clip = document.has(document::List::Animations);
    let file = BufWriter::new(pending.file());
    let written =
        if source::extension(output) == "gltf" { document.write_text(file) } else { document.write_binary(file) };
    written.map_err(|error| atomic::cannot_write(output, error))?;
    pending.commit()?;
    Ok(Exported { has_clip, warning })
}

fn too_large() -> Diagnostic {
    let problem = format!("this export would need more than the limit of {} MiB", MAX_GLTF_BYTES >> 20);
    Diagnostic::error(problem).hint("lower --duration or --fps, or export fewer nodes")
}
