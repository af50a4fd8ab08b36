//! Rewords Rhai's parse errors, and recognises habits from other languages.

use std::ops::Range;

use rhai::{LexError, ParseError, ParseErrorType as Kind, Position};

use super::span::{code_characters, token_len};
use crate::diagnostic::{Diagnostic, SourceText};
use crate::source::is_word_character;

pub fn parse_problem(source: &SourceText, error: &ParseError) -> Diagnostic {
    let span = span_at(source, error.position());
    let site = Site::new(&source.text, span.clone());
    let (problem, span) = habit(error.err_type(), &site)
        .or_else(|| unclosed(error.err_type(), &site))
        .unwrap_or_else(|| (reworded(error.err_type(), &site), span));
    problem.at(source, span)
}

/// The name, number, string or operator that starts at a position.
pub fn span_at(source: &SourceText, position: Position) -> Range<usize> {
    let start = source.offset(position.line().unwrap_or(1), position.position().unwrap_or(1));
    start..start + token_len(&source.text[start..])
}

/// The text around an error.
struct Site<'a> {
    text: &'a str,
    span: Range<usize>,
    /// The whole line, without its indentation.
    line: &'a str,
    line_start: usize,
    /// The rest of the line, from the error on.
    after: &'a str,
    /// The first token of `after`. Rhai reports something missing at the end of the token before it.
    next: Range<usize>,
}

impl<'a> Site<'a> {
    fn new(text: &'a str, span: Range<usize>) -> Self {
        let start = text[..span.start].rfind('\n').map_or(0, |newline| newline + 1);
        let indented = text[start..].lines().next().unwrap_or_default();
        let line_start = start + indented.len() - indented.trim_start().len();
        let rest = text[span.start..].lines().next().unwrap_or_default();
        let next = span.start + rest.len() - rest.trim_start().len();
        let next = next..next + token_len(rest.trim_start());
        Self { text, span, line: indented.trim(), line_start, after: rest.trim(), next }
    }

    fn previous_word(&self) -> &str {
        self.text[..self.span.start].rsplit(|character| !is_word_character(character)).next().unwrap_or_default()
    }

    fn first_word(&self) -> &str {
        self.line.split(|character| !is_word_character(character)).next().unwrap_or_default()
    }
}

type Found = Option<(Diagnostic, Range<usize>)>;

fn problem(message: impl Into<String>, hint: impl Into<String>) -> Diagnostic {
    Diagnostic::error(message).hint(hint)
}

fn habit(kind: &Kind, site: &Site) -> Found {
    let word = site.first_word();
    let declares = site.line[word.len()..].trim_start().starts_with(is_word_character);
    let at_word = match word {
        "function" | "def" | "func" | "void" if declares => Some("write `fn name(a, b) { .. }`"),
        "var" | "local" | "float" | "int" | "double" | "auto" | "vec3" if declares => Some("write `let name = ..;`"),
        "elif" | "elseif" => Some("write `else if`"),
        _ => None,
    };
    if let Some(hint) = at_word {
        let message = format!("`{word}` does not start a statement in Rhai");
        return Some((problem(message, hint), site.line_start..site.line_start + word.len()));
    }
    let next_word = site.after.split(|character| !is_word_character(character)).next().unwrap_or_default();
    let is_missing = |token: &str| matches!(kind, Kind::MissingToken(missing, _) if missing == token);
    let head = site.line[word.len()..].trim_start().strip_prefix('(').and_then(|rest| rest.split(')').next());
    let follows_value = site.text[site.line_start.min(site.span.start)..site.span.start].contains(['=', '{']);
    let found = if word == "for"
        && head.is_some_and(|head| [";", " of ", " in "].iter().any(|mark| head.contains(mark)))
    {
        problem("a `for` loop in Rhai runs over a range or an array", "write `for i in 0..10 { .. }`")
    } else if site.line.starts_with("let mut ") {
        problem("Rhai has no `mut`", "leave it out: every `let` can be changed")
    } else if matches!(word, "let" | "const" | "fn")
        && site.after.starts_with(':')
        && !is_missing("{")
        && !follows_value
    {
        problem("Rhai has no type annotations", "write the name alone")
    } else if let Some(word) = [next_word, site.previous_word()].iter().find(|word| ["and", "or", "not"].contains(word))
    {
        problem(format!("`{word}` is not an operator in Rhai"), "write `&&` for and, `||` for or, and `!(..)` for not")
    } else if site.previous_word() == "lambda" || site.line.contains("function(") || site.line.contains("function (") {
        problem("this is not how Rhai writes a function as a value", "write `|x| x + 1`")
    } else if site.previous_word() == "f" && site.after.starts_with('"') {
        problem("Rhai has no f-strings", "write the string in backticks, with each value in `${..}`")
    } else if site.after.strip_prefix('#').is_some_and(|rest| rest.starts_with(|next: char| next.is_ascii_hexdigit())) {
        problem(
            "a `#` is not expected here",
            "a colour goes in quotes, as in `\"#ff8800\"`, and a comment starts with `//`",
        )
    } else if next_word == "case" {
        problem("a `switch` in Rhai has no `case`", "write `switch value { 1 => .., _ => .. }`")
    } else if is_missing(";") && site.after.starts_with([')', ']']) {
        problem("this bracket closes nothing", "remove it, or add the opening one")
    } else if is_missing(";")
        && site.previous_word().ends_with(|last: char| last.is_ascii_digit())
        && site.next.start == site.span.start
        && !next_word.is_empty()
    {
        problem("a name cannot follow a number", "write the `*`, as in `2 * PI`; numbers take no suffix")
    } else if site.after.starts_with("=>") && site.line.contains('(') {
        problem("`=>` does not make a function in Rhai", "write `|x| x + 1`")
    } else if is_missing(")") && site.after.starts_with(',') {
        problem("Rhai has no tuples", "write `vec3(x, y, z)` for a vector, or `[a, b]` for an array")
    } else if is_missing(";") && site.after.starts_with(':') && site.text[..site.span.start].contains('{') {
        problem("a `:` is not expected here", "a map starts with `#`, as in `#{ name: value }`")
    } else if site.after.starts_with('.') && site.after[1..].starts_with(|next: char| next.is_ascii_digit()) {
        problem("a number cannot start with a point", "write `0.5`, not `.5`")
    } else {
        return foreign_symbol(site.after).map(|found| (found, site.next.clone()));
    };
    Some((found, site.next.clone()))
}

fn foreign_symbol(text: &str) -> Option<Diagnostic> {
    const SYMBOLS: [(&str, &str); 8] = [
        ("...", "a range is `0..10`, or `0..=10` with its end"),
        ("++", "write `x += 1`"),
        ("--", "write `x -= 1`; a comment starts with `//`"),
        ("===", "write `==`"),
        ("!==", "write `!=`"),
        ("? ", "write `if condition { a } else { b }`"),
        ("# ", "a comment starts with `//`, and a map with `#{`"),
        ("->", "a function does not declare what it returns"),
    ];
    let (symbol, hint) = SYMBOLS.into_iter().find(|(symbol, _)| text.starts_with(symbol))?;
    Some(problem(format!("Rhai has no `{}`", symbol.trim()), hint))
}

/// Rhai notices a missing `}` only at the end of the file or at the next `fn`.
fn unclosed(kind: &Kind, site: &Site) -> Found {
    let is_at_end = site.text[site.span.start..].trim().is_empty();
    let is_unindented_function = *kind == Kind::WrongFnDefinition && site.text[..site.line_start].ends_with('\n');
    let ends_early = matches!(kind, Kind::MissingToken(token, _) if token == "}" || token == ";");
    let lacks_comma = matches!(kind, Kind::MissingToken(token, _) if token == ",");
    let ends_statement = lacks_comma && site.after.starts_with(';');
    if !(is_unindented_function || ends_statement || is_at_end && (ends_early || *kind == Kind::UnexpectedEOF)) {
        return None;
    }
    let (offset, bracket) = *open_brackets(&site.text[..site.span.start]).last()?;
    let closing = match bracket {
        '(' => ')',
        '[' => ']',
        _ => '}',
    };
    Some((
        problem(format!("this `{bracket}` is never closed"), format!("add the missing `{closing}`")),
        offset..offset + 1,
    ))
}

fn open_brackets(text: &str) -> Vec<(usize, char)> {
    let mut open = Vec::new();
    for (offset, character) in code_characters(text) {
        match character {
            '(' | '[' | '{' => open.push((offset, character)),
            ')' | ']' | '}' => open.truncate(open.len().saturating_sub(1)),
            _ => {}
        }
    }
    open
}

fn reworded(kind: &Kind, site: &Site) -> Diagnostic {
    match kind {
        Kind::Reserved(name) => reserved(name),
        Kind::BadInput(LexError::ImproperSymbol(name, _)) if matches!(name.as_str(), "eval" | "this") => reserved(name),
        Kind::MissingToken(token, _) if token == ";" => problem("a `;` is missing", "end each statement with `;`"),
        Kind::MissingToken(token, _) if token == "{" => {
            problem("a `{` is missing", "`if`, `else`, `for`, `while` and `fn` always take braces, even for one line")
        }
        Kind::MissingToken(token, purpose) => {
            let hint = if token == "," { "add a comma, or close the bracket".into() } else { format!("add `{token}`") };
            problem(format!("expected `{token}` {}", purpose.replace('\'', "`")), hint)
        }
        Kind::AssignmentToConstant(name) if !name.is_empty() => {
            problem(format!("`{name}` is a constant"), format!("declare it with `let {name}` to change it"))
        }
        Kind::AssignmentToConstant(_) | Kind::AssignmentToInvalidLHS(_) => problem(
            "this cannot be assigned to",
            "Rhai cannot assign through a call: keep its result first, `let found = ..;`, and write `found.name = ..;`",
        ),
        Kind::BadInput(LexError::ImproperSymbol(symbol, _)) if symbol == "=" => {
            problem("`=` assigns, and cannot be used here", "compare with `==`")
        }
        Kind::BadInput(LexError::UnterminatedString) => problem("this string is never closed", "add the missing quote"),
        Kind::BadInput(LexError::MalformedEscapeSequence(_)) => problem(
            "a backslash in this string does not start a known escape",
            "write the string in backticks, which keep backslashes, or write `\\\\` for each",
        ),
        Kind::BadInput(LexError::MalformedChar(_)) => {
            problem("single quotes hold one character", "write a string in double quotes")
        }
        Kind::BadInput(LexError::UnexpectedInput(found)) if found.contains(['“', '”', '‘', '’']) => {
            problem(format!("`{found}` is a typographic quote"), "write a plain `\"`")
        }
        Kind::BadInput(LexError::UnexpectedInput(found)) => {
            problem(format!("`{found}` is not expected here"), "look for a missing value, or a bracket too many")
        }
        Kind::WrongFnDefinition => problem(
            "a function cannot be defined inside a block",
            "move it to the top level, or write a closure: `let f = |x| x + 1;`",
        ),
        Kind::WrongDocComment => problem("`///` can only come before a function", "write `//`"),
        Kind::FnDuplicatedDefinition(name, _) => {
            problem(format!("`{name}` is defined twice"), "join the two, or rename one")
        }
        Kind::DuplicatedProperty(name) => problem(format!("`{name}` is in this map twice"), "remove one"),
        Kind::UnexpectedEOF => problem("the script ends in the middle of a statement", "finish the last line"),
        Kind::VariableExpected | Kind::PropertyExpected | Kind::FnMissingName if is_keyword(site) => {
            reserved(&site.text[site.next.clone()])
        }
        Kind::ExprTooDeep => problem("this is nested too deep", "split it up with variables and functions"),
        other => {
            let message = other.to_string().replace('\'', "`").replace("Expecting", "expected");
            let mut characters = message.chars();
            let lowered: String =
                characters.next().into_iter().flat_map(char::to_lowercase).chain(characters).collect();
            problem(lowered, "check the syntax just before this")
        }
    }
}

fn is_keyword(site: &Site) -> bool {
    site.after.starts_with(char::is_alphabetic)
}

fn reserved(name: &str) -> Diagnostic {
    let hint = match name {
        "null" | "nil" => "nothing is written `()`".to_owned(),
        "var" => "declare a variable with `let`".to_owned(),
        "match" => "write `switch value { 1 => .., _ => .. }`, or pick another name".to_owned(),
        "new" => "call the function alone, as in `vec3(1, 2, 3)`, or pick another name".to_owned(),
        "spawn" => "pick another name, such as `spawn_one`; `scene.add(\"prefab\")` makes a node".to_owned(),
        "eval" => "scripts cannot run text as code: write a function".to_owned(),
        "this" => "a node's script calls its node `node`".to_owned(),
        _ if name.starts_with(is_word_character) => format!("pick another name, such as `my_{name}`"),
        _ => return problem(format!("Rhai has no `{name}`"), "remove it"),
    };
    problem(format!("`{name}` is a reserved word in Rhai"), hint)
}
