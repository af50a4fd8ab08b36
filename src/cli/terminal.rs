//! All printing: results to stdout, and everything else to stderr.
//!
//! `anstream` drops the colours where `NO_COLOR` is set or the stream is not a terminal.

use std::fmt::Display;
use std::io::{ErrorKind, Write};

use super::Outcome;
use crate::diagnostic::Diagnostic;

/// Prints a line of results. If the reader has gone, as `head` does, the rest is dropped quietly.
pub fn print(line: impl Display) -> Outcome {
    let mut stdout = std::io::stdout().lock();
    match stdout.write_all(format!("{line}\n").as_bytes()).and_then(|()| stdout.flush()) {
        Err(error) if error.kind() != ErrorKind::BrokenPipe => {
            Err(Diagnostic::error(format!("cannot write to standard output: {error}")).into())
        }
        _ => Ok(()),
    }
}

/// Prints a line of news, or of a script's `print`.
pub fn note(line: impl Display) {
    // With stderr gone there is nowhere left to complain.
    anstream::stderr().write_all(format!("{line}\n").as_bytes()).ok();
}

pub fn report(problems: &[Diagnostic]) {
    for problem in problems {
        note(format_args!("{}\n", problem.render(true)));
    }
}

/// Fails with all the problems if any is an error. Otherwise prints them and goes on.
pub fn stop_on_errors(problems: Vec<Diagnostic>) -> Outcome {
    if problems.iter().any(Diagnostic::is_error) {
        return Err(problems);
    }
    report(&problems);
    Ok(())
}

/// For commands that keep running: prints each problem once, and says when the errors are gone.
#[derive(Default)]
pub struct ProblemLog {
    shown: Vec<Diagnostic>,
}

impl ProblemLog {
    pub fn update(&mut self, problems: &[Diagnostic]) {
        if self.shown == problems {
            return;
        }
        let new: Vec<_> = problems.iter().filter(|problem| !self.shown.contains(problem)).cloned().collect();
        report(&new);
        if self.shown.iter().any(Diagnostic::is_error) && !problems.iter().any(Diagnostic::is_error) {
            note("fixed: no errors are left");
        }
        self.shown = problems.to_vec();
    }
}
