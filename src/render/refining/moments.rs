//! What one picture shows, and how many passes that takes.

use std::rc::Rc;

use crate::render::light::lights::Common;
use crate::render::{Quality, ViewMode};
use crate::world::{Frame, View};

const SOFT_PASSES: u32 = 64;
const MOTION_PASSES: u32 = 8;

/// One moment, or one for each pass where a picture has motion blur.
#[derive(Clone)]
pub struct Moments {
    /// It also gives the picture its captions, and its settings for what follows the averaging.
    pub first: Frame,
    /// Each frame is made when its pass is drawn, since they can be too large to hold all at once.
    pub later: Vec<Rc<dyn Fn() -> Frame>>,
}

impl From<Frame> for Moments {
    fn from(first: Frame) -> Self {
        Self { first, later: Vec::new() }
    }
}

impl Moments {
    pub fn pass_count(&self, quality: Quality, mode: ViewMode) -> u32 {
        match self.later.len() {
            0 => quality.still_passes(&self.first, &self.first.view, mode),
            later => 1 + later as u32,
        }
    }

    pub fn of_pass(&self, index: u32) -> Frame {
        let later = index.checked_sub(1).and_then(|index| self.later.get(index as usize));
        later.map_or_else(|| self.first.clone(), |make| make())
    }
}

impl Quality {
    /// How many passes a picture without motion blur takes.
    pub(crate) fn still_passes(self, frame: &Frame, view: &View, mode: ViewMode) -> u32 {
        if mode == ViewMode::Shaded && is_soft(frame, view) { self.passes.unwrap_or(SOFT_PASSES).max(1) } else { 1 }
    }

    /// How many passes a picture with motion blur takes, if it starts with this frame.
    pub(crate) fn moving_passes(self, frame: &Frame) -> u32 {
        self.passes.unwrap_or(if is_soft(frame, &frame.view) { SOFT_PASSES } else { MOTION_PASSES }).max(1)
    }
}

fn is_soft(frame: &Frame, view: &View) -> bool {
    view.lens.aperture > 0.0
        || frame.settings.sky.as_ref().is_some_and(|sky| sky.casts_shadows())
        || frame.lights.iter().any(|placed| Common::of(&placed.light).has_soft_shadows())
}
