//! The progress bar. It shows only on a terminal, and only for more than one frame.

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

use crate::cli::terminal;
use crate::export::Observer;

pub struct Progress(ProgressBar);

impl Progress {
    pub fn new(frame_count: u32) -> Self {
        if frame_count == 1 {
            return Self(ProgressBar::hidden());
        }
        let style = ProgressStyle::with_template("{wide_bar} frame {pos} of {len}, {eta} left");
        let bar = ProgressBar::new(frame_count.into()).with_style(style.expect("the template is valid"));
        bar.tick();
        Self(bar.with_finish(ProgressFinish::AndClear))
    }
}

impl Observer for Progress {
    fn frame_done(&self) {
        self.0.inc(1);
    }

    fn script_printed(&self, line: &str) {
        self.0.suspend(|| terminal::note(line));
    }
}
