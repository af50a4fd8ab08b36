//! What a user's file may not hold, found before naga sees it joined to other files.

use super::MAX_SOURCE_BYTES;
use super::tokens::{Token, tokenize};
use crate::diagnostic::{Diagnostic, SourceText};

const MAX_NESTING: usize = 64;
/// naga recurses once for each operator in a chain.
const MAX_OPERATORS: usize = 4096;

pub fn check_size(file: &SourceText, bytes_before: usize) -> Result<(), Diagnostic> {
    if bytes_before + file.text.len() <= MAX_SOURCE_BYTES {
        return Ok(());
    }
    let problem = format!("a shader and its includes can have at most {} KiB", MAX_SOURCE_BYTES >> 10);
    Err(Diagnostic::error(problem).hint("put large tables in a texture").in_file(&*file.path, None))
}

pub fn check(file: &SourceText, tokens: &[Token]) -> Result<(), Diagnostic> {
    let first_problem = forbidden_word(tokens)
        .or_else(|| unbalanced_bracket(tokens))
        .or_else(|| unfinished_end(tokens))
        .or_else(|| long_chain(tokens));
    first_problem.map_or(Ok(()), |(token, problem)| Err(problem.at(file, token.range())))
}

/// Whether a file closes all that it opens, and so cannot run on into the next.
pub fn check_is_whole(file: &SourceText) -> Result<(), Diagnostic> {
    let tokens = tokenize(&file.text);
    let problem = unbalanced_bracket(&tokens).or_else(|| unfinished_end(&tokens));
    problem.map_or(Ok(()), |(token, problem)| Err(problem.at(file, token.range())))
}

fn forbidden_word<'a>(tokens: &[Token<'a>]) -> Option<(Token<'a>, Diagnostic)> {
    const DECLARE: &str =
        "declare `uniforms` and `textures` in the scene, and use `material.NAME` and `sample_NAME(uv)`";
    let previous = std::iter::once("").chain(tokens.iter().map(|token| token.text));
    tokens.iter().zip(previous).find_map(|(&token, previous)| {
        let (message, hint) = match (previous, token.text) {
            ("@", "group" | "binding") | (_, "override") => ("a shader cannot declare bindings of its own", DECLARE),
            ("@", "vertex" | "fragment" | "compute") => (
                "a shader cannot declare stages of its own",
                "pinwheel supplies them: write a plain `fn shade`, `fn surface` or `fn displace`, or for a buffer `fn advance`",
            ),
            (_, "?") => ("WGSL has no `? :`", "write `select(if_false, if_true, condition)`"),
            (_, "“" | "”" | "‘" | "’" | "−" | "–" | "×") => {
                ("this sign comes from a word processor", "type it again in ASCII")
            }
            (_, "/*") => ("this comment is never closed", "add `*/`"),
            _ => return None,
        };
        Some((token, Diagnostic::error(message).hint(hint)))
    })
}

fn unbalanced_bracket<'a>(tokens: &[Token<'a>]) -> Option<(Token<'a>, Diagnostic)> {
    let partner = |opening: &str| match opening {
        "(" => ")",
        "[" => "]",
        _ => "}",
    };
    let unclosed = |opening: Token<'a>| {
        let problem = Diagnostic::error(format!("this `{}` is never closed", opening.text));
        (opening, problem.hint(format!("a `{}` is missing", partner(opening.text))))
    };
    let mut open: Vec<Token> = Vec::new();
    for &token in tokens {
        match (token.text, open.last().copied()) {
            ("(" | "[" | "{", _) if open.len() == MAX_NESTING => {
                let problem = Diagnostic::error(format!("brackets are nested more than {MAX_NESTING} deep"));
                return Some((token, problem.hint("name the inner parts with `let`, or move them into functions")));
            }
            ("(" | "[" | "{", _) => open.push(token),
            (")" | "]" | "}", Some(opening)) if partner(opening.text) == token.text => drop(open.pop()),
            ("}", Some(opening)) => return Some(unclosed(opening)),
            (")" | "]" | "}", _) => {
                let problem = Diagnostic::error(format!("this `{}` closes nothing", token.text));
                return Some((token, problem.hint("remove it, or add the bracket that opens it")));
            }
            _ => {}
        }
    }
    open.pop().map(unclosed)
}

/// Finds a file that ends in the middle of a declaration, which would run on into the next file.
fn unfinished_end<'a>(tokens: &[Token<'a>]) -> Option<(Token<'a>, Diagnostic)> {
    let last =
        tokens.iter().rfind(|token| !token.text.starts_with('#')).filter(|last| !matches!(last.text, ";" | "}"))?;
    Some((
        *last,
        Diagnostic::error("the file ends in the middle of a declaration").hint("finish it, with `;` or `{ .. }`"),
    ))
}

fn long_chain<'a>(tokens: &[Token<'a>]) -> Option<(Token<'a>, Diagnostic)> {
    let is_operator = |token: &&Token| token.text.len() == 1 && "+-*/%&|^!~<>[".contains(token.text);
    let mut statements = tokens.split(|token| matches!(token.text, ";" | "{" | "}"));
    let excess = statements.find_map(|statement| statement.iter().filter(is_operator).nth(MAX_OPERATORS))?;
    Some((*excess, Diagnostic::error("this expression is too long").hint("name its parts with `let`")))
}
