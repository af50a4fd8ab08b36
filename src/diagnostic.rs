//! One problem type for RON, Rhai, WGSL and assets, shown alike in the terminal, the window and the editor.

use std::fmt;
use std::hash::{Hash, Hasher};
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use annotate_snippets::{AnnotationKind, Group, Level, Origin, Renderer, Snippet};
use serde::Serialize;

/// The decoded text of a scene, script or shader: the only kinds of file that a diagnostic quotes.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SourceText {
    /// The file that it was read from.
    pub path: Arc<Path>,
    /// Its content, without a byte-order mark.
    pub text: Arc<str>,
}

impl SourceText {
    /// Copies both.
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

    /// The lines that a range touches, and one more to either side.
    fn lines_around(&self, range: &Range<usize>) -> Range<usize> {
        let start = self.text[..range.start].rmatch_indices('\n').nth(1).map_or(0, |(newline, _)| newline + 1);
        let end = self.text[range.end..].match_indices('\n').nth(1).map(|(newline, _)| range.end + newline + 1);
        start..end.unwrap_or(self.text.len())
    }

    /// The line and character column of a byte offset, both counted from 1.
    pub fn line_and_column(&self, offset: usize) -> (usize, usize) {
        let before = &self.text[..self.text.floor_char_boundary(offset)];
        let line_start = before.rfind('\n').map_or(0, |newline| newline + 1);
        (before.bytes().filter(|&byte| byte == b'\n').count() + 1, before[line_start..].chars().count() + 1)
    }
}

/// How much a problem matters.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Severity {
    /// What it concerns cannot be used.
    Error,
    /// The scene plays, but perhaps not as was meant.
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

/// The name of the file that a problem in a string's value has, until the string is found in a real one.
const STRING: &str = "<string>";

/// A problem. It prints as the terminal shows it, with its line of source.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Diagnostic {
    /// Whether it is an error or a warning.
    pub severity: Severity,
    /// What is wrong.
    pub message: String,
    /// What to do about it.
    pub hint: Option<String>,
    /// Where it is.
    pub place: Box<Place>,
}

impl Diagnostic {
    /// An error with no place yet.
    pub fn error(message: impl Into<String>) -> Self {
        let place = Box::new(Place::Nowhere);
        Self { severity: Severity::Error, message: message.into(), hint: None, place }
    }

    /// A warning with no place yet.
    pub fn warning(message: impl Into<String>) -> Self {
        Self { severity: Severity::Warning, ..Self::error(message) }
    }

    /// Adds advice, in place of any earlier advice.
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

    /// Points at a part of a string's value, for `source::point_into_literal` to find where that is written.
    pub(crate) fn in_string(self, string: &str, part: Range<usize>) -> Self {
        self.at(&SourceText::new(STRING, string), part)
    }

    /// What `in_string` was given.
    pub(crate) fn part_of_string(&self) -> Option<(&str, Range<usize>)> {
        match &*self.place {
            Place::Text(source, part) if *source.path == *Path::new(STRING) => Some((&*source.text, part.clone())),
            _ => None,
        }
    }

    /// Names a file without quoting it.
    pub fn in_file(self, path: impl Into<PathBuf>, line: Option<usize>) -> Self {
        Self { place: Box::new(Place::File(path.into(), line)), ..self }
    }

    /// False for a warning.
    pub fn is_error(&self) -> bool {
        self.severity == Severity::Error
    }

    /// The file that it is in, if it is in one.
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
                // The renderer reads all that it is given, for each problem.
                let lines = source.lines_around(range);
                let snippet = Snippet::source(&source.text[lines.clone()]).path(source.path.display().to_string());
                let span = AnnotationKind::Primary.span(range.start - lines.start..range.end - lines.start);
                report = report.element(snippet.line_start(source.line_and_column(lines.start).0).annotation(span));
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

/// Leaves out the text that it quotes, which may be long.
impl Hash for Diagnostic {
    fn hash<H: Hasher>(&self, state: &mut H) {
        let range = if let Place::Text(_, range) = &*self.place { Some(range) } else { None };
        (&self.message, self.file(), range).hash(state);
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
    // Each that is found narrows the search to those that are nearer.
    let (mut best, mut too_far) = (None, len.div_ceil(3) + 1);
    let own = letters(&name);
    for candidate in candidates {
        let text = candidate.as_ref();
        // One edit changes the length by at most one, and brings in at most one letter that was not there.
        let new_letters = || if text.is_ascii() { (own & !letters(text)).count_ones() as usize } else { 0 };
        if text.chars().count().abs_diff(len) < too_far && new_letters() < too_far {
            let distance = strsim::osa_distance(&name, &text.to_lowercase());
            if distance < too_far {
                (best, too_far) = (Some(candidate), distance);
            }
        }
    }
    best
}

/// A bit for each ASCII character in a text, whatever its case.
fn letters(text: &str) -> u128 {
    text.bytes().filter(u8::is_ascii).fold(0, |bits, letter| bits | 1 << letter.to_ascii_lowercase())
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
