//! The parser's errors in plain words, with hints, at the part of the formula that is at fault.

use std::ops::Range;

use ratex_parser::functions::FUNCTIONS;

use super::tokens::{MAX_DEPTH, Mistake, is_command, tokens};

const ENVIRONMENTS: [&str; 9] =
    ["aligned", "gathered", "cases", "matrix", "pmatrix", "bmatrix", "vmatrix", "array", "smallmatrix"];

/// `given` is where the parser says that the error is.
pub(super) fn explain(source: &str, message: &str, given: Option<Range<usize>>) -> Mistake {
    let whole = 0..source.len();
    // A token that comes from a built-in macro has a place in that macro's text, which may be anywhere in this one.
    let given = given.filter(|at| source.get(at.clone()).is_some());
    let offset = given.as_ref().map_or(source.len(), |at| at.start);
    let place = given.clone().filter(|at| !at.is_empty()).unwrap_or(whole.clone());
    let find = |wanted: &str| {
        let places = tokens(source).filter(|(_, token)| *token == wanted).map(|(at, _)| at);
        places.min_by_key(|at| at.start.abs_diff(offset)).unwrap_or(whole.clone())
    };
    let quoted = message.split('\'').nth(1).unwrap_or_default();
    let starts = |beginnings: &[&str]| beginnings.iter().any(|beginning| message.starts_with(beginning));

    if let Some(command) = message.strip_prefix("Undefined control sequence: ") {
        Mistake::new(find(command), format!("there is no LaTeX command `{command}`"), hint_at_command(command))
    } else if let Some(name) = message.strip_prefix("No such environment: ") {
        let at = source.find(&format!("{{{name}}}")).map_or(whole.clone(), |brace| brace + 1..brace + 1 + name.len());
        let hint = crate::diagnostic::suggestion(name, ENVIRONMENTS).unwrap_or_default();
        Mistake::new(at, format!("there is no LaTeX environment `{name}`"), hint)
    } else if let Some((begin, end)) = message.strip_prefix("Mismatch: ").and_then(|it| it.split_once(" matched by ")) {
        let at = source.find(end).map_or(whole.clone(), |start| start..start + end.len());
        Mistake::new(
            at,
            format!("`{begin}` ends with `{end}`"),
            format!("write `{}`", begin.replacen("begin", "end", 1)),
        )
    } else if starts(&["Expected & or", r"Expected \end"])
        && let Some(at) = unclosed(source, r"\begin", r"\end")
    {
        Mistake::new(at, r"this `\begin` has no `\end`", r"add `\end{..}` with the same name")
    } else if starts(&[r"Expected \right", r"Expected '\right'"]) {
        let at = unclosed(source, r"\left", r"\right").unwrap_or_else(|| find(r"\left"));
        Mistake::new(at, r"this `\left` has no `\right`", r"add one inside the same braces; `\right.` shows nothing")
    } else if message.ends_with(r"got '\right'") {
        let hint = r"add one inside the same braces; `\left.` shows nothing";
        Mistake::new(find(r"\right"), r"this `\right` has no `\left`", hint)
    } else if message.ends_with(r"got '\end'") {
        Mistake::new(find(r"\end"), r"this `\end` has no `\begin`", r"add `\begin{..}` with the same name")
    } else if message.ends_with("got '&'") {
        let hint = r"put the rows in `\begin{aligned} .. \end{aligned}`, or write `\&` to show the sign";
        Mistake::new(find("&"), "`&` separates columns, and there are none here", hint)
    } else if let Some(sign) = ["_", "^"].into_iter().find(|sign| message.ends_with(&format!("got '{sign}'"))) {
        Mistake::new(find(sign), format!("`{sign}` cannot be used among words"), r"move it out of `\text{..}`")
    } else if let Some(kind) = message.strip_prefix("Double ") {
        let sign = if kind == "subscript" { '_' } else { '^' };
        let hint = format!("show with braces what belongs together, as in `x{sign}{{a{sign}b}}`");
        Mistake::new(place, format!("this is a second {kind} on the same sign"), hint)
    } else if starts(&["Expected group after"]) {
        Mistake::new(find(quoted), format!("`{quoted}` has nothing after it"), format!("write `x{quoted}{{..}}`"))
    } else if starts(&["Unexpected end of input", "Extra }", "Expected group as"])
        && let Some((at, count)) = last_function(source, offset)
    {
        let (command, noun) = (&source[at.clone()], if count == 1 { "argument" } else { "arguments" });
        Mistake::new(
            at,
            format!("`{command}` needs {count} {noun}"),
            format!("write `{command}{}`", "{..}".repeat(count)),
        )
    } else if starts(&["Got function"]) {
        let hint = format!("put it in braces with its arguments: `{{{quoted}..}}`");
        Mistake::new(find(quoted), format!("`{quoted}` cannot stand here by itself"), hint)
    } else if starts(&["Can't use function"]) {
        let hint = match message.ends_with("text mode") {
            true => r"move it out of `\text{..}`, or put it between dollar signs there",
            false => r"put it in `\text{..}`",
        };
        Mistake::new(find(quoted), format!("`{quoted}` cannot be used here"), hint)
    } else if let Some((command, _)) = message.split_once("attempting to redefine ").and_then(|it| it.1.split_once(';'))
    {
        let hint = r"choose another name, or write `\renewcommand`";
        Mistake::new(find(command), format!("there is a command `{command}` already"), hint)
    } else if starts(&["Recursion limit"]) {
        let message = format!("this formula is nested more than {MAX_DEPTH} levels deep");
        Mistake::new(whole.clone(), message, "take some of its parts out of the others")
    } else if starts(&["Too many expansions", "Macro expansion resource", "Layout resource"]) {
        too_large(source)
    } else {
        let hint = if message.contains("delimiter") {
            r"write a bracket after it, such as `(`, `[`, `\{` or `|`, or `.` for none"
        } else if starts(&["Invalid size", "Invalid unit"]) {
            "write a number and a unit, as in `0.5em`"
        } else {
            "formulas take the maths commands that KaTeX does"
        };
        let message = message.replace("'EOF'", "the end").replace('\'', "`");
        Mistake::new(place, format!("this is not valid LaTeX: {message}"), hint)
    }
}

pub(super) fn too_large(source: &str) -> Mistake {
    let hint = "look for a macro that uses itself or a length that is far too great, or split the formula";
    Mistake::new(0..source.len(), "this formula grows too large", hint)
}

/// The last `opener` that no `closer` answers.
fn unclosed(source: &str, opener: &str, closer: &str) -> Option<Range<usize>> {
    let mut open = Vec::new();
    for (at, token) in tokens(source) {
        if token == opener {
            open.push(at);
        } else if token == closer {
            open.pop();
        }
    }
    open.pop()
}

/// The last command that takes arguments before `offset` and inside the same braces, and how many it takes.
fn last_function(source: &str, offset: usize) -> Option<(Range<usize>, usize)> {
    let mut levels = vec![None];
    for (at, token) in tokens(source).take_while(|(at, _)| at.start < offset) {
        match (token, FUNCTIONS.get(token).filter(|function| function.num_args > 0)) {
            ("{", _) => levels.push(None),
            ("}", _) => drop(levels.pop()),
            (_, Some(function)) => *levels.last_mut()? = Some((at, function.num_args)),
            _ => {}
        }
    }
    levels.pop().flatten()
}

/// The parser does not list its commands, so each name that is one slip away is tried.
fn hint_at_command(command: &str) -> String {
    const LONGEST: usize = 32;
    let usual = r"formulas take the maths commands that KaTeX does; write words as `\text{..}`".to_owned();
    let Some(name) = command.strip_prefix('\\').filter(|name| name.is_ascii() && name.len() <= LONGEST) else {
        return usual;
    };
    let (places, letters) = (0..name.len(), || ('a'..='z').chain('A'..='Z'));
    let replaced = |range: Range<usize>, new: &str| [&name[..range.start], new, &name[range.end..]].concat();
    let pairs = (1..name.len()).map(|at| (at, &name[at - 1..at], &name[at..=at]));
    let doubled = pairs.clone().filter(|(_, one, next)| one == next).map(|(at, ..)| replaced(at..at + 1, ""));
    let swapped = pairs.map(|(at, one, next)| replaced(at - 1..at + 1, &[next, one].concat()));
    let with_each_letter =
        |range: Range<usize>| letters().map(move |letter| replaced(range.clone(), &letter.to_string()));
    let longer = (0..=name.len()).flat_map(|at| with_each_letter(at..at));
    let shorter = places.clone().map(|at| replaced(at..at + 1, ""));
    // Nearly any two letters are one change away from some command.
    let changed = places.filter(|_| name.len() > 2).flat_map(|at| with_each_letter(at..at + 1));
    let mut near = doubled.chain(swapped).chain([name.to_lowercase()]).chain(longer).chain(shorter).chain(changed);
    let near = near.find(|near| near.len() > 1 && is_command(near));
    // A command needs a space before a letter, as in `\pi r`.
    let joined = (2..name.len()).rev().take(2).find(|&end| is_command(&name[..end]));
    match (near, joined.map(|end| name.split_at(end))) {
        (Some(near), Some((first, rest))) => format!("did you mean `\\{near}`, or `\\{first} {rest}`?"),
        (Some(near), None) => format!("did you mean `\\{near}`?"),
        (None, Some((first, rest))) => format!("did you mean `\\{first} {rest}`?"),
        (None, None) => usual,
    }
}
