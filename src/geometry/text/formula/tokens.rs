//! LaTeX as commands and single characters, for the checks that its parser does not make.

use std::ops::Range;

use crate::diagnostic::Diagnostic;

/// The most characters in one formula.
pub(super) const MAX_CHARACTERS: usize = 4000;
/// The most levels of braces in one formula.
pub(super) const MAX_DEPTH: usize = 30;

/// A problem, and the bytes of the text that it is about.
pub(super) struct Mistake {
    pub range: Range<usize>,
    pub problem: Diagnostic,
}

impl Mistake {
    pub fn new(range: Range<usize>, message: impl Into<String>, hint: impl Into<String>) -> Self {
        Self { range, problem: Diagnostic::error(message).hint(hint) }
    }

    /// The same mistake in a longer text, in which its own starts at `start`.
    pub fn shifted(self, start: usize) -> Self {
        Self { range: start + self.range.start..start + self.range.end, ..self }
    }
}

/// The letters that `text` starts with.
pub(super) fn word(text: &str) -> &str {
    &text[..text.bytes().take_while(u8::is_ascii_alphabetic).count()]
}

/// Each command or other character, with its bytes.
pub(super) fn tokens(source: &str) -> impl Iterator<Item = (Range<usize>, &str)> {
    let mut end = 0;
    std::iter::from_fn(move || {
        let (start, mut characters) = (end, source[end..].chars());
        end += match (characters.next()?, characters.next()) {
            ('\\', Some(next)) => 1 + word(&source[start + 1..]).len().max(next.len_utf8()),
            (first, _) => first.len_utf8(),
        };
        Some((start..end, &source[start..end]))
    })
}

/// Whether a backslash and `name` make a command.
pub(super) fn is_command(name: &str) -> bool {
    !name.is_empty() && ratex_parser::Parser::new("").gullet.is_defined(&format!("\\{name}"))
}
