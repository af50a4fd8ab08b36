//! Parses a formula, with what pinwheel adds to LaTeX put in the parser's own terms, and what would hang it kept out.

use std::ops::Range;

use indexmap::IndexSet;
use ratex_parser::{ParseNode, Parser};

use super::explain::explain;
use super::tokens::{Mistake, tokens, word};
use crate::diagnostic::closest;
use crate::format::Color;

/// What the parser is given.
#[derive(Default)]
struct Prepared<'a> {
    text: String,
    /// Where each token starts in `text`, and in the source.
    starts: Vec<(usize, usize)>,
    /// Each `\begin` with its arguments. `text` has a macro in its place.
    beginnings: IndexSet<&'a str>,
}

pub(super) fn parse(source: &str) -> Result<Vec<ParseNode>, Mistake> {
    let Prepared { text, starts, beginnings } = prepared(source)?;
    let mut parser = Parser::new(&text);
    for (index, beginning) in beginnings.iter().enumerate() {
        parser.gullet.set_text_macro(&beginning_macro(index), beginning);
    }
    let in_source = |offset: usize| starts.iter().find(|(own, _)| *own >= offset).map_or(source.len(), |start| start.1);
    let parsed = parser.parse();
    parsed.map_err(|error| explain(source, &error.message, error.loc.map(|at| in_source(at.start)..in_source(at.end))))
}

/// Colours have their CSS names, as everywhere. The figure space and dash, which pad a number, are as wide as a digit.
fn prepared(source: &str) -> Result<Prepared<'_>, Mistake> {
    let (mut prepared, mut copied) = (Prepared::default(), 0);
    for (at, token) in tokens(source) {
        if at.start < copied {
            continue;
        }
        prepared.starts.push((prepared.text.len(), at.start));
        copied = at.end;
        match token {
            "\u{2007}" => prepared.text += r"{\phantom{0}}",
            "\u{2012}" => prepared.text += r"{\text{\textendash}}",
            // The font's own has wide blanks at both sides.
            "°" => prepared.text += r"{\text{$^\circ$}}",
            r"\color" | r"\textcolor" | r"\colorbox" | r"\fcolorbox" => {
                prepared.text += token;
                for _ in 0..if token == r"\fcolorbox" { 2 } else { 1 } {
                    let Some(name) = argument(source, copied) else { break };
                    let color = hex(source[name.clone()].trim()).map_err(|mistake| mistake.shifted(name.start))?;
                    prepared.text.extend(["{", &color, "}"]);
                    copied = name.end + 1;
                }
            }
            r"\begin" => {
                copied = beginning_end(source, at.clone())?;
                let (index, _) = prepared.beginnings.insert_full(&source[at.start..copied]);
                prepared.text.extend([&beginning_macro(index), " "]);
            }
            _ => prepared.text += token,
        }
    }
    // The last two could take a beginning apart again, and the first may have hidden behind a `\verb`.
    let has = |command: &&str| prepared.text.split(*command).skip(1).any(|rest| word(rest).is_empty());
    match [r"\begin", r"\edef", r"\xdef"].into_iter().find(has) {
        Some(command) => {
            let at = source.find(command).map_or(0..source.len(), |start| start..start + command.len());
            Err(Mistake::new(
                at,
                format!("`{command}` cannot be used here"),
                r"define macros with `\def` or `\newcommand`",
            ))
        }
        None => Ok(prepared),
    }
}

/// The inside of the braces that come next after `start`, if they hold no others.
fn argument(source: &str, start: usize) -> Option<Range<usize>> {
    let inside = source[start..].trim_start().strip_prefix('{')?;
    let start = source.len() - inside.len();
    Some(start..start + inside.find('}')?)
}

/// The parser makes as many columns as `alignat` asks for, so its name and count must be written out. As one macro, they
/// cannot be changed by another.
fn beginning_end(source: &str, command: Range<usize>) -> Result<usize, Mistake> {
    let is_name = |name: &Range<usize>| word(&source[name.clone()]) == source[name.clone()].trim_end_matches('*');
    let Some(name) = argument(source, command.end).filter(is_name) else {
        return Err(Mistake::new(command, r"this `\begin` names no environment", r"write one, as in `\begin{cases}`"));
    };
    if !matches!(word(&source[name.clone()]), "alignat" | "alignedat") {
        return Ok(name.end + 1);
    }
    let count = argument(source, name.end + 1).filter(|count| source[count.clone()].parse::<u8>().is_ok());
    let hint = r"write it in braces after the name, or use `aligned`, which needs none";
    count.map(|count| count.end + 1).ok_or_else(|| Mistake::new(name, "this needs a count of columns, up to 255", hint))
}

fn beginning_macro(index: usize) -> String {
    format!("\\BEGIN{}", "I".repeat(index))
}

fn hex(name: &str) -> Result<String, Mistake> {
    let is_hex = name.len() == 6 && name.bytes().all(|digit| digit.is_ascii_hexdigit());
    // A macro or its argument is not known yet.
    if is_hex || name.starts_with('\\') || (name.len() == 2 && name.starts_with('#')) {
        return Ok(name.to_owned());
    }
    let is_plain = name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'#');
    Color::parse(name).ok().filter(|_| is_plain).map(Color::to_hex).ok_or_else(|| {
        let hint = match closest(name, csscolorparser::NAMED_COLORS.keys().map(|known| known.as_str())) {
            Some(known) => format!("did you mean `{known}`?"),
            None => "write a CSS name such as `orange`, or digits such as `#ff8800`".to_owned(),
        };
        Mistake::new(0..name.len(), format!("`{name}` is not a colour"), hint)
    })
}
