//! The formatter. It settles indentation, spaces and commas, and wraps long lines. The author's own
//! line breaks stay, since they often mean something: the rows of a mesh, or a node's groups of fields.

use serde::de::IgnoredAny;

use super::parse::{from_file, unexplained};
use super::syntax::{Bracket, Group, Item, Lexer, Span, TokenKind, Tree, Value, line_ending};
use crate::diagnostic::{Diagnostic, SourceText};

pub(super) const WIDTH: usize = 120;
const INDENT: usize = 4;

/// The formatted text of any RON file. Needs a stack of [`super::STACK_BYTES`].
pub fn tidy(source: &SourceText) -> Result<String, Vec<Diagnostic>> {
    let Tree { mut root, mistakes, .. } = Tree::parse(&source.text);
    if !mistakes.is_empty() {
        return Err(mistakes.iter().map(|mistake| mistake.in_source(source)).collect());
    }
    from_file::<IgnoredAny>(&source.text).map_err(|error| unexplained(source, &error))?;
    // Repeat until stable, as joining lines can make one too long. Later passes only add breaks, so this ends.
    let mut text = source.text.to_string();
    loop {
        let tidied = Printer::file(&text, root, line_ending(&source.text));
        if tidied == text {
            return Ok(text);
        }
        root = Tree::parse(&tidied).root;
        text = tidied;
    }
}

struct Printer<'t> {
    text: &'t str,
    newline: &'t str,
    out: String,
    column: usize,
    /// Nothing more can go on a line that ends in a `//` comment.
    line_is_closed: bool,
}

impl<'t> Printer<'t> {
    fn file(text: &'t str, root: Value, newline: &'t str) -> String {
        let mut printer = Self { text, newline, out: String::new(), column: 0, line_is_closed: false };
        let breaks = printer.comments(0..root.span.start, 0);
        printer.new_line(breaks, 0);
        printer.value(&root, 0, true);
        printer.comments(root.span.end..text.len(), 0);
        printer.out + newline
    }

    fn write(&mut self, piece: &str) {
        self.out.push_str(piece);
        self.column =
            piece.chars().fold(self.column, |column, character| if character == '\n' { 0 } else { column + 1 });
    }

    /// Starts a line, after a blank one if the source had several `breaks`.
    fn new_line(&mut self, breaks: usize, indent: usize) {
        if !self.out.is_empty() {
            self.write(&self.newline.repeat(breaks.clamp(1, 2)));
            self.write(&" ".repeat(indent));
        }
        self.line_is_closed = false;
    }

    /// Copies the comments in a gap between values, and counts the line breaks after the last.
    fn comments(&mut self, gap: Span, indent: usize) -> usize {
        if matches!(&self.text[gap.clone()], "" | " " | ", ") {
            return 0;
        }
        let mut end = gap.start;
        let tokens = Lexer::from_offset(&self.text[..gap.end], gap.start);
        for comment in tokens.filter(|token| token.kind == TokenKind::Comment) {
            let before = &self.text[end..comment.span.start];
            if before.contains('\n') || self.line_is_closed || self.out.is_empty() {
                self.new_line(before.matches('\n').count(), indent);
            } else {
                // Spaces may line the comment up with others.
                self.write(&" ".repeat((before.len() - before.trim_end_matches(' ').len()).max(1)));
            }
            let written = &self.text[comment.span.clone()];
            self.write(written.trim_end());
            self.line_is_closed = written.starts_with("//");
            end = comment.span.end;
        }
        self.text[end..gap.end].matches('\n').count()
    }

    /// Copies the comments in a gap inside an item, where a line break is not kept.
    fn bridge(&mut self, gap: Span, indent: usize, space: &str) {
        self.comments(gap, indent + INDENT);
        if self.line_is_closed { self.new_line(1, indent + INDENT) } else { self.write(space) }
    }

    /// Whether the text's first line fits on this line, with a space and a comma. A list may count only up to its bracket.
    fn fits(&self, span: Span, lists_can_break: bool) -> bool {
        // Each byte takes a column at most, and one more if a space is put after it.
        if self.column + 2 + 2 * span.len() <= WIDTH {
            return true;
        }
        let (mut column, mut end) = (self.column + 2, span.start);
        for token in Lexer::from_offset(&self.text[..span.end], span.start) {
            if self.text[end..token.span.start].contains('\n') || column > WIDTH {
                break;
            }
            let first_line = self.text[token.span.clone()].lines().next().unwrap_or_default();
            column +=
                first_line.chars().count() + usize::from(matches!(token.kind, TokenKind::Comma | TokenKind::Colon));
            if lists_can_break && matches!(token.kind, TokenKind::Open(Bracket::Square | Bracket::Curly)) {
                break;
            }
            end = token.span.end;
        }
        column <= WIDTH
    }

    fn value(&mut self, value: &Value, indent: usize, is_root: bool) {
        let Some(group) = value.group() else { return self.write(&self.text[value.span.clone()]) };
        let closer = value.span.end - 1;
        let first = group.items.first().map_or(closer, |item| item.span().start);
        let opens_block = self.text[group.inside..first].contains('\n');
        let is_long = || !self.fits(value.span.clone(), false) || self.text[value.span.clone()].contains('\n');
        let needs_block = (is_root || group.bracket != Bracket::Round) && !opens_block && is_long();
        let is_block = !self.text[group.inside..closer].trim().is_empty() && (opens_block || needs_block);
        // Wrapped fields line up under the first, if the bracket starts the line.
        let hangs = !is_block && group.name.is_none() && self.column == indent;
        if let Some(name) = &group.name {
            self.write(&self.text[name.clone()]);
            self.bridge(name.end..group.inside - 1, indent, "");
        }
        self.write(&self.text[group.inside - 1..group.inside]);
        let layout = Layout {
            is_block,
            one_per_line: needs_block && group.items.iter().any(|item| has_fields(item) || item.key.is_some()),
            line_indent: indent + if hangs { 1 } else { INDENT },
            value_indent: if is_block { indent + INDENT } else { indent },
        };
        self.items(group, closer, &layout);
        if is_block || self.line_is_closed {
            self.new_line(1, indent);
        }
        self.write(&self.text[closer..value.span.end]);
    }

    fn items(&mut self, group: &Group, closer: usize, layout: &Layout) {
        let mut end = group.inside;
        for (index, item) in group.items.iter().enumerate() {
            let breaks = self.comments(end..item.span().start, layout.line_indent);
            let is_first = end == group.inside;
            let wraps = if is_first { layout.is_block } else { layout.one_per_line || !self.fits(item.span(), true) };
            if breaks > 0 || wraps {
                let after_opener = self.out.ends_with(group.bracket.opener()) && !self.line_is_closed;
                self.new_line(if after_opener { 1 } else { breaks }, layout.line_indent);
            } else if !is_first || !self.out.ends_with(group.bracket.opener()) {
                self.write(" ");
            }
            if let Some(key) = &item.key {
                self.write(&self.text[key.clone()]);
                self.write(":");
                self.bridge(key.end..item.value.span.start, layout.value_indent, " ");
            }
            self.value(&item.value, layout.value_indent, false);
            end = self.comment_before_comma(item.value.span.end);
            if layout.is_block || index + 1 < group.items.len() {
                self.write(",");
            }
        }
        self.comments(end..closer, layout.line_indent);
    }

    /// Keeps `2 /* metres */,` together. Returns how far the text has been copied.
    fn comment_before_comma(&mut self, offset: usize) -> usize {
        let mut tokens = Lexer::from_offset(self.text, offset);
        match tokens.next().zip(tokens.next()) {
            Some((comment, comma))
                if (comment.kind, comma.kind) == (TokenKind::Comment, TokenKind::Comma)
                    && !self.text[offset..comma.span.start].contains('\n') =>
            {
                self.comments(offset..comment.span.end, 0);
                comment.span.end
            }
            _ => offset,
        }
    }
}

struct Layout {
    /// The items start on the line after the opening bracket, and the closing one has a line of its own.
    is_block: bool,
    one_per_line: bool,
    /// Where an item goes that starts a line.
    line_indent: usize,
    /// What the brackets inside an item indent from.
    value_indent: usize,
}

pub(super) fn has_fields(item: &Item) -> bool {
    item.value.items().iter().any(|inner| inner.key.is_some())
}
