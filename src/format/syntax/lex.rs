//! Splits RON text into tokens. What people type by mistake becomes the token they meant, with a fault.

use super::Span;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Bracket {
    Round,
    Square,
    Curly,
}

impl Bracket {
    pub fn opener(self) -> char {
        ['(', '[', '{'][self as usize]
    }

    pub fn closer(self) -> char {
        [')', ']', '}'][self as usize]
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TokenKind {
    Open(Bracket),
    Close(Bracket),
    Comma,
    Colon,
    Number,
    Word,
    Text,
    /// A comment, or an attribute such as `#![enable(..)]`.
    Comment,
    Junk,
}

/// A message and its hint.
pub type Fault = &'static (&'static str, &'static str);

#[derive(Clone, Debug)]
pub struct Token {
    pub kind: TokenKind,
    pub span: Span,
    pub fault: Option<Fault>,
}

const EQUALS: Fault = &("a field is written with `:`, not `=`", "replace the `=` with `:`");
const SEMICOLON: Fault = &("values are separated by `,`, not `;`", "replace the `;` with `,`");
const WIDE: Fault = &("this is full-width punctuation", "type the plain `(`, `)`, `,` or `:` in its place");
const CURLY_QUOTES: Fault = &("these are curly quotes", "a string goes in straight double quotes: \"text\"");
const SINGLE_QUOTES: Fault = &("these are single quotes", "a string goes in double quotes: \"text\"");
const UNCLOSED_STRING: Fault = &("this string is never closed", "add the `\"` at its end");
const UNOPENED_STRING: Fault = &("this string has no opening quote", "add the `\"` at its start");
const UNCLOSED_COMMENT: Fault = &("this comment is never closed", "add `*/` at its end");
const HASH_COMMENT: Fault = &("`#` does not start a comment", "a comment starts with `//`");
const BARE_COLOR: Fault = &("a colour needs double quotes", "write it as \"#ff8800\"");
const DASH: Fault = &("this dash is not a minus sign", "type `-` in its place");
const ODD_SPACE: Fault = &("there is an invisible character here", "delete it, or type an ordinary space in its place");
const ARITHMETIC: Fault = &("a scene file cannot calculate", "write the result, or work it out in a script");
const CONFLICT: Fault = &("this is the marker of a merge conflict", "keep one of the versions and delete the markers");
const STRAY: Fault = &("this character does not belong here", "delete it, or put it in a string or a `//` comment");

#[derive(Clone)]
pub struct Lexer<'t> {
    text: &'t str,
    offset: usize,
}

impl<'t> Lexer<'t> {
    pub fn new(text: &'t str) -> Self {
        Self::from_offset(text, 0)
    }

    pub fn from_offset(text: &'t str, offset: usize) -> Self {
        Self { text, offset }
    }
}

impl Iterator for Lexer<'_> {
    type Item = Token;

    fn next(&mut self) -> Option<Token> {
        let start = self.offset + run(&self.text[self.offset..], is_space);
        let rest = &self.text[start..];
        let (kind, length, fault) = scan(rest, rest.chars().next()?);
        self.offset = start + length;
        Some(Token { kind, span: start..self.offset, fault })
    }
}

/// A token's kind, length and fault.
type Scanned = (TokenKind, usize, Option<Fault>);

fn scan(rest: &str, first: char) -> Scanned {
    use TokenKind::*;
    let single = |kind, fault| (kind, first.len_utf8(), fault);
    let after = &rest[first.len_utf8()..];
    let starts_number = |text: &str| text.starts_with(|c: char| c.is_ascii_alphanumeric() || c == '.');
    match first {
        '(' => single(Open(Bracket::Round), None),
        '[' => single(Open(Bracket::Square), None),
        '{' => single(Open(Bracket::Curly), None),
        ')' => single(Close(Bracket::Round), None),
        ']' => single(Close(Bracket::Square), None),
        '}' => single(Close(Bracket::Curly), None),
        ',' => single(Comma, None),
        ':' => single(Colon, None),
        '"' => string(rest),
        '0'..='9' | '.' => (Number, word_length(rest), None),
        '-' | '+' if starts_number(after) => (Number, word_length(rest), None),
        '/' if after.starts_with('/') => (Comment, line_length(rest), None),
        '/' if after.starts_with('*') => block_comment(rest),
        'r' if after.trim_start_matches('#').starts_with('"') => raw_string(rest),
        _ if first.is_alphabetic() || first == '_' => word(rest),
        '#' => hash(rest),
        '<' | '=' | '>' if after.chars().take_while(|&c| c == first).take(6).count() == 6 => {
            (Comment, line_length(rest), Some(CONFLICT))
        }
        '=' => single(Colon, Some(EQUALS)),
        ';' => single(Comma, Some(SEMICOLON)),
        '（' => single(Open(Bracket::Round), Some(WIDE)),
        '）' => single(Close(Bracket::Round), Some(WIDE)),
        '，' | '、' => single(Comma, Some(WIDE)),
        '：' => single(Colon, Some(WIDE)),
        '\'' | '`' => (Text, first.len_utf8() + misquoted_length(after), Some(SINGLE_QUOTES)),
        _ if is_curly_quote(first) => (Text, first.len_utf8() + misquoted_length(after), Some(CURLY_QUOTES)),
        '−' | '–' | '—' => (Number, first.len_utf8() + word_length(after), Some(DASH)),
        '+' | '-' | '*' | '/' => single(Junk, Some(ARITHMETIC)),
        _ if is_odd_space(first) => (Comment, run(rest, is_odd_space), Some(ODD_SPACE)),
        _ => single(Junk, Some(STRAY)),
    }
}

fn run(text: &str, belongs: impl Fn(char) -> bool) -> usize {
    // Nearly all text is ASCII, which needs no decoding.
    let ascii = text.bytes().take_while(|&byte| byte.is_ascii() && belongs(byte.into())).count();
    match text.as_bytes().get(ascii) {
        Some(next) if !next.is_ascii() => text[ascii..].find(|c| !belongs(c)).map_or(text.len(), |end| ascii + end),
        _ => ascii,
    }
}

fn line_length(text: &str) -> usize {
    text[..run(text, |c| c != '\n')].trim_end_matches('\r').len()
}

/// What RON counts as white space.
fn is_space(character: char) -> bool {
    matches!(character, ' ' | '\t'..='\r' | '\u{85}' | '\u{200e}' | '\u{200f}' | '\u{2028}' | '\u{2029}')
}

fn is_odd_space(character: char) -> bool {
    !is_space(character) && (character.is_whitespace() || matches!(character, '\u{200b}' | '\u{feff}'))
}

fn is_curly_quote(character: char) -> bool {
    matches!(character, '“' | '”' | '„' | '‘' | '’' | '«' | '»')
}

/// Takes in more than RON allows, so that `90deg`, `1/2`, `wood.png` and `Shape::Box` are each explained as a whole.
fn word_length(text: &str) -> usize {
    let mut length = 0;
    loop {
        length +=
            run(&text[length..], |c| c.is_alphanumeric() || matches!(c, '_' | '.' | '-' | '+' | '%' | '°' | '\\'));
        match &text.as_bytes()[length..] {
            [b':', b':', ..] => length += 2,
            [b'/', next, ..] if !matches!(next, b'/' | b'*') => length += 1,
            _ => return length,
        }
    }
}

fn word(rest: &str) -> Scanned {
    let length = word_length(rest);
    match &rest.as_bytes()[length..] {
        [b'"', b',' | b')' | b']' | b'}' | b':', ..] => (TokenKind::Text, length + 1, Some(UNOPENED_STRING)),
        _ => (TokenKind::Word, length, None),
    }
}

fn hash(rest: &str) -> Scanned {
    let digits = run(&rest[1..], char::is_alphanumeric);
    if rest[1..].trim_start().starts_with('!') {
        (TokenKind::Comment, rest.find(']').map_or(rest.len(), |end| end + 1), None)
    } else if digits >= 3 && rest[1..=digits].chars().all(|c| c.is_ascii_hexdigit()) {
        (TokenKind::Text, 1 + digits, Some(BARE_COLOR))
    } else {
        (TokenKind::Comment, line_length(rest), Some(HASH_COMMENT))
    }
}

fn block_comment(rest: &str) -> Scanned {
    let (mut depth, mut length) = (1, 2);
    while depth > 0 {
        match &rest.as_bytes()[length..] {
            [b'/', b'*', ..] => (depth, length) = (depth + 1, length + 2),
            [b'*', b'/', ..] => (depth, length) = (depth - 1, length + 2),
            [_, ..] => length += 1,
            [] => return (TokenKind::Comment, length, Some(UNCLOSED_COMMENT)),
        }
    }
    (TokenKind::Comment, length, None)
}

fn string(rest: &str) -> Scanned {
    let mut escaped = false;
    let closing = rest.bytes().skip(1).position(|byte| {
        let closes = byte == b'"' && !escaped;
        escaped = byte == b'\\' && !escaped;
        closes
    });
    match closing.map(|index| rest.split_at(index + 2)) {
        Some((literal, after)) if really_ends(literal, after) => (TokenKind::Text, literal.len(), None),
        _ => {
            let length = 1 + misquoted_length(&rest[1..]);
            let fault = if rest[..length].ends_with(is_curly_quote) { CURLY_QUOTES } else { UNCLOSED_STRING };
            (TokenKind::Text, length, Some(fault))
        }
    }
}

/// Tells a closing quote from the opening quote of the next string by what follows it.
fn really_ends(literal: &str, after: &str) -> bool {
    let next = if literal.contains('\n') { after.trim_start_matches(is_space) } else { after };
    !next.starts_with(|c: char| c.is_alphanumeric() || matches!(c, '#' | '.' | '_'))
}

/// Guesses where a string with a wrong or missing quote ends.
fn misquoted_length(inside: &str) -> usize {
    let is_quote = |c| is_curly_quote(c) || matches!(c, '\'' | '`');
    let length = run(inside, |c| !is_quote(c) && !matches!(c, ',' | ':' | ')' | ']' | '}' | '\r' | '\n'));
    length + inside[length..].chars().next().filter(|&c| is_quote(c)).map_or(0, char::len_utf8)
}

fn raw_string(rest: &str) -> Scanned {
    let hashes = run(&rest[1..], |c| c == '#');
    let (start, closing) = (hashes + 2, format!("\"{}", &rest[1..=hashes]));
    match rest[start..].find(&closing) {
        Some(length) => (TokenKind::Text, start + length + closing.len(), None),
        None => (TokenKind::Text, start + misquoted_length(&rest[start..]), Some(UNCLOSED_STRING)),
    }
}
