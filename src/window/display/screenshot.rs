//! Saves what the window shows, without the interface, under a name that is not taken.

use std::path::PathBuf;

use glam::UVec2;
use image::ImageFormat;

use crate::atomic::{PendingFile, cannot_write};
use crate::diagnostic::Diagnostic;
use crate::render::Offscreen;
use crate::threads::pipeline_workers;
use crate::window::Screen;
use crate::window::session::Session;
use crate::world::Frame;

pub fn take(session: &mut Session, screen: &Screen, size: UVec2) {
    match save(session, screen, size) {
        Ok(path) => session.messages.announce(format!("Saved {}", path.display())),
        Err(problem) => drop(session.messages.refuse(&problem)),
    }
}

fn save(session: &Session, screen: &Screen, size: UVec2) -> Result<PathBuf, Diagnostic> {
    let canvas =
        screen.canvas.as_ref().ok_or_else(|| Diagnostic::error("no screenshot is taken while drawing has stopped"))?;
    let mut offscreen = Offscreen::new(canvas.gpu(), screen.settings.manner.quality).building_with(pipeline_workers());
    (offscreen.overlays.mode, offscreen.lent_buffers) = (session.view.mode, Some(canvas.buffers().clone()));
    let frame = Frame { view: session.viewport().view, ..session.playback.snapshot().frame.clone() };
    let picture = offscreen.picture(&frame, frame.settings.picture_within(size))?;

    let stem = session.path.file_stem().unwrap_or_default().to_string_lossy();
    let mut names = (1..).map(|number: u64| PathBuf::from(format!("{stem}-screenshot-{number}.png")));
    let path = names.find(|path| path.symlink_metadata().is_err()).unwrap_or_default();
    let pending = PendingFile::create(&path)?;
    picture.write_to(&mut pending.file(), ImageFormat::Png).map_err(|error| cannot_write(&path, error))?;
    pending.commit().map(|()| path)
}
