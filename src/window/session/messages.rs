//! What the window tells the user: notices, what scripts print, the device's problems and the cost of drawing.

use std::collections::VecDeque;
use std::time::{Duration, Instant};

use crate::diagnostic::Diagnostic;
use crate::render::Stats;

/// How many lines of scripts' output the window keeps. The terminal gets them all.
const KEPT_PRINTS: usize = 1000;
const NOTICE_TIME: Duration = Duration::from_secs(3);
const FAILURE_TIME: Duration = Duration::from_secs(8);

/// A message that goes away by itself.
pub struct Notice {
    pub text: String,
    pub is_failure: bool,
    pub until: Instant,
}

/// The work of the last picture.
#[derive(Default)]
pub struct DrawCost {
    pub took: Duration,
    pub stats: Stats,
    /// How many pictures have been drawn.
    pub pictures: u64,
}

#[derive(Default)]
pub struct Messages {
    notice: Option<Notice>,
    pub prints: VecDeque<String>,
    pub draw_cost: DrawCost,
    pub(super) device_problems: Vec<Diagnostic>,
    /// What the terminal has yet to be told.
    pub(super) untold_lines: Vec<String>,
    has_told_of_silence: bool,
}

impl Messages {
    pub(super) fn add_prints(&mut self, lines: &[String]) {
        self.prints.extend(lines.iter().cloned());
        self.prints.drain(..self.prints.len().saturating_sub(KEPT_PRINTS));
        self.untold_lines.extend_from_slice(lines);
    }

    /// Says once why the sound is not heard, and again only if it has come back in between.
    pub(super) fn follow_sound(&mut self, failure: Option<&str>) {
        let has_told = std::mem::replace(&mut self.has_told_of_silence, failure.is_some());
        if let Some(why) = failure.filter(|_| !has_told) {
            self.announce(format!("The scene plays silently: {why}"));
        }
    }

    /// The last notice, until its time is up.
    pub fn notice(&mut self) -> Option<&Notice> {
        self.notice.take_if(|notice| notice.until < Instant::now());
        self.notice.as_ref()
    }

    /// Says whether the problems have changed.
    pub fn note_drawn(&mut self, stats: Stats, problems: Vec<Diagnostic>, took: Duration) -> bool {
        self.draw_cost = DrawCost { took, stats, pictures: self.draw_cost.pictures + 1 };
        self.set_device_problems(problems)
    }

    /// Returns whether the problems have changed.
    pub fn set_device_problems(&mut self, problems: Vec<Diagnostic>) -> bool {
        std::mem::replace(&mut self.device_problems, problems) != self.device_problems
    }

    pub fn notify(&mut self, text: impl Into<String>) {
        self.notice = Some(Notice { text: text.into(), is_failure: false, until: Instant::now() + NOTICE_TIME });
    }

    /// Shows a notice, and repeats it in the terminal.
    pub fn announce(&mut self, text: String) {
        self.untold_lines.push(text.clone());
        self.notify(text);
    }

    /// Shows why something could not be done. Returns false if that notice is already showing.
    pub fn refuse(&mut self, problem: &Diagnostic) -> bool {
        let text = problem.hint.iter().fold(problem.message.clone(), |text, hint| format!("{text}\n{hint}"));
        let is_new = self.notice.as_ref().is_none_or(|notice| notice.text != text);
        if is_new {
            self.untold_lines.push(text.replace('\n', "; "));
        }
        self.notice = Some(Notice { text, is_failure: true, until: Instant::now() + FAILURE_TIME });
        is_new
    }
}
