//! Finding a part of a string's value in the literal that wrote it, in RON or in Rhai.

use std::ops::Range;

use crate::diagnostic::{Diagnostic, SourceText};

/// How many bytes to each side of a part are compared, and how many must agree in all.
const CONTEXT: usize = 64;
const LEAST_AGREEMENT: usize = 4;

/// Points a problem that lies in a string at its place among `literals`, of which the earlier are the likelier. A script
/// may have put the string together, so the best match is taken. With none, it quotes the string and points at `otherwise`.
pub fn point_into_literal(
    problem: Diagnostic,
    source: &SourceText,
    literals: impl Iterator<Item = Range<usize>>,
    otherwise: Range<usize>,
) -> Diagnostic {
    let Some((string, part)) = problem.part_of_string() else { return problem.at(source, otherwise) };
    let (before, after) = string.as_bytes().split_at(part.start);
    let (mut best, mut most) = (None, LEAST_AGREEMENT - 1);
    for literal in literals {
        let (value, offsets) = decoded(&source.text[literal.clone()]);
        let in_file = |range: Range<usize>| literal.start + offsets[range.start]..literal.start + offsets[range.end];
        if value == string {
            best = Some(in_file(part.clone()));
            break;
        }
        for start in 0..value.len() {
            let (own_before, own_after) = value.as_bytes().split_at(start);
            let ahead = own_after.iter().zip(after).take(part.len() + CONTEXT).take_while(|(a, b)| a == b).count();
            let pairs_behind = own_before.iter().rev().zip(before.iter().rev());
            let behind = pairs_behind.take(CONTEXT).take_while(|(a, b)| a == b).count();
            if ahead > 0 && ahead + behind > most {
                (best, most) = (Some(in_file(start..start + ahead.min(part.len()))), ahead + behind);
            }
        }
    }
    if let Some(range) = best {
        return problem.at(source, range);
    }
    let (start, end) = (string.floor_char_boundary(part.start.saturating_sub(20)), part.start + 40);
    let message = format!("{}, in `{}`", problem.message, &string[start..string.floor_char_boundary(end)]);
    Diagnostic { message, ..problem }.at(source, otherwise)
}

/// A literal's value, and where in the literal each of its bytes and its end are written. Only a literal that starts
/// with a double quote has escapes.
fn decoded(literal: &str) -> (String, Vec<usize>) {
    let is_quote = |character: char| matches!(character, '"' | '`');
    let (mut at, end) = (literal.find(is_quote).map_or(0, |quote| quote + 1), literal.rfind(is_quote).unwrap_or(0));
    let (mut value, mut offsets) = (String::new(), Vec::new());
    while let Some(first) = literal.get(at..end).and_then(|rest| rest.chars().next()) {
        let escaped = (first == '\\' && literal.starts_with('"')).then(|| escape(&literal[at + 1..end])).flatten();
        let (character, length) = escaped.map_or((first, first.len_utf8()), |(it, length)| (it, length + 1));
        value.push(character);
        offsets.resize(value.len(), at);
        at += length;
    }
    offsets.push(at);
    (value, offsets)
}

/// The character that the text after a backslash stands for, and the length of that text.
fn escape(text: &str) -> Option<(char, usize)> {
    let number = |digits: Range<usize>, length: usize| {
        Some((char::from_u32(u32::from_str_radix(text.get(digits)?, 16).ok()?)?, length))
    };
    match text.chars().next()? {
        'n' => Some(('\n', 1)),
        'r' => Some(('\r', 1)),
        't' => Some(('\t', 1)),
        '0' => Some(('\0', 1)),
        'x' => number(1..3, 3),
        'u' if text[1..].starts_with('{') => text.find('}').and_then(|end| number(2..end, end + 1)),
        'u' => number(1..5, 5),
        'U' => number(1..9, 9),
        other => Some((other, other.len_utf8())),
    }
}
