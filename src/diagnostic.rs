//! One problem type for RON, Rhai, WGSL and assets, shown alike in the terminal, the window and the editor.

use std::fmt;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use annotate_snippets::{AnnotationKind, Group, Level, Origin, Renderer, Snippet};
use serde::Serialize;

/// The decoded text of a scene, script or shader: the only kinds of file that a diagnostic quotes.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SourceText {
    pub path: Arc<Path>,
    pub text: Arc<str>,
}

impl SourceText {
    pub fn new(path: impl AsRef<Path>, text: &str) -> Self {
        Self { path: path.as_ref().into(), text: text.into() }
    }

    /// The byte offset of a line and a character column, both counted from 1, clamped to the line.
    pub fn offset(&self, line: usize, column: usize) -> usize {
        let lines = self.text.split_inclusive('\n');
        let start: usize = lines.take(line.saturating_sub(1)).map(str::len).sum();
        let characters = self.text[start..].chars().take_while(|&c| c != '\n');
        start + characters.take(column.saturating_sub(1)).map(char::len_utf8).sum::<usize>()
    }

    /// The line and character column of a byte offset, both counted from 1.
    pub fn line_and_column(&self, offset: usize) -> (usize, usize) {
        let before = &self.text[..self.text.floor_char_boundary(offset)];
        let line_start = before.rfind('\n').map_or(0, |newline| newline + 1);
        (before.matches('\n').count() + 1, before[line_start..].chars().count() + 1)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Severity {
    Error,
    Warning,
}

/// Where a problem is.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Place {
    /// On the command line or in the machine.
    Nowhere,
    /// In a file that is never quoted, with the line if it has lines.
    File(PathBuf, Option<usize>),
    /// At a byte range of a text.
    Text(SourceText, Range<usize>),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Diagnostic {
    pub severity: Severity,
    pub message: String,
    pub hint: Option<String>,
    pub place: Box<Place>,
}

impl Diagnostic {
    pub fn error(message: impl Into<String>) -> Self {
        let place = Box::new(Place::Nowhere);
        Self { severity: Severity::Error, message: message.into(), hint: None, place }
    }

    pub fn warning(message: impl Into<String>) -> Self {
        Self { severity: Severity::Warning, ..Self::error(message) }
    }

    pub fn hint(self, hint: impl Into<String>) -> Self {
        Self { hint: Some(hint.into()), ..self }
    }

    /// Hints at the candidate that `name` probably meant, or else lists the candidates.
    pub fn suggest(self, name: &str, candidates: impl IntoIterator<Item: AsRef<str>>) -> Self {
        Self { hint: suggestion(name, candidates).or(self.hint), ..self }
    }

    /// Points at a byte range, which is clamped to the text.
    pub fn at(self, source: &SourceText, range: Range<usize>) -> Self {
        let start = source.text.floor_char_boundary(range.start);
        let end = source.text.ceil_char_boundary(range.end.clamp(start, source.text.len()));
        Self { place: Box::new(Place::Text(source.clone(), start..end)), ..self }
    }

    /// Names a file without quoting it.
    pub fn in_file(self, path: impl Into<PathBuf>, line: Option<usize>) -> Self {
        Self { place: Box::new(Place::File(path.into(), line)), ..self }
    }

    pub fn is_error(&self) -> bool {
        self.severity == Severity::Error
    }

    pub fn file(&self) -> Option<&Path> {
        match &*self.place {
            Place::Nowhere => None,
            Place::File(path, _) => Some(path),
            Place::Text(source, _) => Some(&source.path),
        }
    }

    /// Counted from 1. A problem with a whole file is at its start.
    pub fn line_and_column(&self) -> (usize, usize) {
        match &*self.place {
            Place::Nowhere => (1, 1),
            Place::File(_, line) => (line.unwrap_or(1), 1),
            Place::Text(source, range) => source.line_and_column(range.start),
        }
    }

    /// The report with its source line, with or without terminal colours.
    pub fn render(&self, colored: bool) -> String {
        let level = if self.is_error() { Level::ERROR } else { Level::WARNING };
        let mut report = Group::with_title(level.primary_title(&self.message));
        match &*self.place {
            Place::Nowhere => {}
            Place::File(path, line) => {
                let origin = Origin::path(path.display().to_string());
                report = report.element(line.iter().fold(origin, |origin, &line| origin.line(line)));
            }
            Place::Text(source, range) => {
                let snippet = Snippet::source(&*source.text).path(source.path.display().to_string());
                report = report.element(snippet.annotation(AnnotationKind::Primary.span(range.clone())));
            }
        }
        if let Some(hint) = &self.hint {
            report = report.element(Level::HELP.with_name("hint").message(hint));
        }
        if colored { Renderer::styled() } else { Renderer::plain() }.render(&[report])
    }

    /// The form that `check --json` prints.
    pub fn to_json(&self) -> serde_json::Value {
        let (line, column) = self.line_and_column();
        serde_json::json!({
            "severity": self.severity,
            "file": self.file().map(Path::to_string_lossy),
            "line": line,
            "column": column,
            "message": self.message,
            "hint": self.hint,
        })
    }
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(&self.render(false))
    }
}

impl std::error::Error for Diagnostic {}

impl From<Diagnostic> for Vec<Diagnostic> {
    fn from(diagnostic: Diagnostic) -> Self {
        vec![diagnostic]
    }
}

/// The candidate that `name` is probably a misspelling of.
pub fn closest<T: AsRef<str>>(name: &str, candidates: impl IntoIterator<Item = T>) -> Option<T> {
    let name = name.to_lowercase();
    let len = name.chars().count();
    let allowed = len.div_ceil(3);
    candidates
        .into_iter()
        .filter(|candidate| candidate.as_ref().chars().count().abs_diff(len) <= allowed)
        .map(|candidate| (strsim::osa_distance(&name, &candidate.as_ref().to_lowercase()), candidate))
        .filter(|(distance, _)| *distance <= allowed)
        .min_by_key(|(distance, _)| *distance)
        .map(|(_, candidate)| candidate)
}

/// "did you mean ..?" for a near miss, otherwise the first few candidates.
pub fn suggestion(name: &str, candidates: impl IntoIterator<Item: AsRef<str>>) -> Option<String> {
    const LISTED: usize = 16;
    let candidates: Vec<_> = candidates.into_iter().collect();
    if let Some(close) = closest(name, &candidates) {
        return Some(format!("did you mean `{}`?", close.as_ref()));
    }
    let listed: Vec<_> = candidates.iter().take(LISTED).map(|c| format!("`{}`", c.as_ref())).collect();
    let more = if candidates.len() > LISTED { ", ..." } else { "" };
    (!listed.is_empty()).then(|| format!("the choices are {}{more}", listed.join(", ")))
}
