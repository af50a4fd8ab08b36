//! Which dollar signs of a text are the ends of formulas, and the mistakes that show on the way from one to the next.

use std::ops::Range;

use super::tokens::{MAX_CHARACTERS, MAX_DEPTH, Mistake, is_command, tokens, word};

/// A stretch of a text, without the dollar signs around it.
pub(super) enum Span {
    Words(Range<usize>),
    Formula { source: Range<usize>, is_display: bool },
}

pub(super) fn split(text: &str) -> Result<Vec<Span>, Mistake> {
    let (mut spans, mut words, mut next) = (Vec::new(), 0, 0);
    while let Some(found) = text[next..].find('$') {
        let at = next + found;
        next = at + 1;
        let is_display = text[next..].starts_with('$');
        if text[words..at].ends_with('\\') {
            spans.push(Span::Words(words..at - 1));
            words = at;
        } else if is_display || opens_formula(&text[..at], &text[next..]) {
            let fence = if is_display { "$$" } else { "$" };
            let source = at + fence.len()..formula_end(text, at, fence)?;
            check_escapes(&text[source.clone()]).map_err(|mistake| mistake.shifted(source.start))?;
            spans.push(Span::Words(words..at));
            (words, next) = (source.end + fence.len(), source.end + fence.len());
            spans.push(Span::Formula { source, is_display });
        }
    }
    spans.push(Span::Words(words..text.len()));
    Ok(spans)
}

/// Whether a single dollar sign between these two texts starts a formula, and is not money.
fn opens_formula(before: &str, after: &str) -> bool {
    let partner =
        || tokens(after).find(|(_, token)| *token == "$").map(|(at, _)| (&after[..at.start], &after[at.end..]));
    let follows_number = before.ends_with(|last: char| last.is_ascii_digit());
    let decimals = after.strip_prefix('.').filter(|rest| rest.starts_with(|next: char| next.is_ascii_digit()));
    match decimals.unwrap_or(after).chars().next() {
        None | Some(')' | ',' | '.' | ';' | ':' | '/' | '?') => false,
        Some('0'..='9') => partner().is_some_and(|(inside, rest)| {
            !inside.ends_with([' ', '(']) && !rest.starts_with(|next: char| next.is_ascii_digit())
        }),
        Some(' ' | '\n' | '\r') => !follows_number && partner().is_some_and(|(_, rest)| !starts_formula(rest)),
        Some(_) => true,
    }
}

fn starts_formula(text: &str) -> bool {
    text.starts_with(|first: char| first.is_ascii_alphanumeric() || first == '\\')
}

/// Where the formula that opens at `opening` ends. Dollar signs inside braces, as in `\text{if $x$}`, are its own.
fn formula_end(text: &str, opening: usize, fence: &str) -> Result<usize, Mistake> {
    let start = opening + fence.len();
    let source = &text[start..];
    let mistake = |range, message: String, hint: &str| Err(Mistake::new(range, message, hint).shifted(start));
    let (mut braces, mut comment_end, mut characters) = (Vec::new(), 0, 0);
    // The innermost brace that was open at the first dollar sign.
    let mut unclosed = None;
    for (at, token) in tokens(source) {
        characters += token.chars().count();
        let rest = &source[at.end..];
        match token {
            _ if at.start < comment_end => {}
            "$" if !braces.is_empty() => unclosed = unclosed.or(braces.last().cloned()),
            "$" if !source[at.start..].starts_with(fence) => {
                return mistake(
                    at,
                    "this formula opens with `$$`, but ends with `$`".into(),
                    "write `$$` at both ends",
                );
            }
            // This one opens the next formula.
            "$" if fence == "$" && source[..at.start].ends_with(' ') && starts_formula(rest) => break,
            "$" => return Ok(start + at.start),
            _ if characters > MAX_CHARACTERS && rest.contains('$') && unclosed.is_none() => {
                let message = format!("this formula has over {MAX_CHARACTERS} characters");
                return Err(Mistake::new(opening..start, message, "split it into several formulas"));
            }
            _ if characters > MAX_CHARACTERS => break,
            "{" if braces.len() == MAX_DEPTH => {
                let message = format!("this formula is nested more than {MAX_DEPTH} levels deep");
                return mistake(at, message, "take some of its parts out of the others");
            }
            "{" => braces.push(at),
            "}" => {
                let Some(closed) = braces.pop() else {
                    return mistake(at, "this `}` closes nothing".into(), "remove it, or write `\\}` to show a brace");
                };
                unclosed.take_if(|brace| *brace == closed);
            }
            "%" => match rest.find(['\n', '$']).filter(|&end| rest[end..].starts_with('\n')) {
                Some(end) => comment_end = at.end + end,
                None => {
                    let message = "in LaTeX, `%` makes a comment of the rest of the line".into();
                    return mistake(at, message, "write `\\%` for a percent sign");
                }
            },
            _ => {}
        }
    }
    match unclosed {
        Some(brace) => mistake(brace, "this `{` is never closed".into(), "add its `}`, or write `\\{` to show a brace"),
        None => Err(Mistake::new(
            opening..start,
            "this formula is never closed",
            format!("end it with `{fence}`, or write `\\$` for a dollar sign"),
        )),
    }
}

/// Finds commands that lost their backslash to an escape of the string that they were written in, or that have two.
fn check_escapes(source: &str) -> Result<(), Mistake> {
    const ESCAPES: [(&str, char, &str); 7] = [
        ("\t", 't', "a tab"),
        ("\n", 'n', "a new line"),
        ("\r", 'r', "a carriage return"),
        ("\u{c}", 'f', "a form feed"),
        ("\u{8}", 'b', "a backspace"),
        ("\u{7}", 'a', "a bell"),
        ("\u{b}", 'v', "a vertical tab"),
    ];
    // In a formula of several lines, one may well start with `e` or `u`.
    let has_lines = source.contains('\\') || source.trim_end_matches(' ').ends_with('\n');
    let has_rows = source.contains("\\begin");
    for (at, token) in tokens(source).filter(|(_, token)| *token == "\\\\" || token.starts_with(char::is_control)) {
        let letters = word(&source[at.end..]);
        let whole = at.start..at.end + letters.len();
        if let Some((_, letter, name)) = ESCAPES.iter().find(|(character, ..)| *character == token)
            && letters.len() > usize::from(token == "\n" && has_lines)
            && is_command(&format!("{letter}{letters}"))
        {
            let message = format!("the `\\{letter}` of `\\{letter}{letters}` has become {name}");
            let hint = "write the text as `r\"..\"` in a scene or in backticks in a script, or double each backslash";
            return Err(Mistake::new(whole, message, hint));
        } else if token == "\\\\" && !has_rows && letters.len() > 1 && is_command(letters) {
            let message = format!("`\\\\{letters}` has two backslashes, which start a new line");
            return Err(Mistake::new(
                whole,
                message,
                format!("write `\\{letters}`: this string keeps its backslashes"),
            ));
        } else if !matches!(token, "\\\\" | "\t" | "\n" | "\r") {
            return Err(Mistake::new(at, "there is a control character in this formula", "take it out of the text"));
        }
    }
    Ok(())
}
