//! How a list's items lie on the lines of a text, and which comments belong to each.

use serde::{Deserialize, Serialize};

use super::{indent_at, rest_of_line};
use crate::format::syntax::{Group, Lexer, Span, Token, TokenKind};

/// An item of a list or a table with its comments, apart from any text.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Piece {
    pub ron: String,
    /// The comments on the lines directly above it.
    pub above: Vec<String>,
    /// Comments on its line: in front of it, before its comma, and after that. Each has its space.
    pub(super) lead: String,
    pub(super) trail: String,
    pub(super) beside: String,
    /// How far the line that it started on was indented.
    pub(super) indent: String,
}

impl Piece {
    pub fn new(ron: &str) -> Self {
        Self { ron: ron.trim().to_owned(), ..Self::default() }
    }

    /// The parts of it that can hold comments.
    pub fn texts(&self) -> impl Iterator<Item = &str> {
        self.above.iter().chain([&self.lead, &self.ron, &self.trail, &self.beside]).map(String::as_str)
    }

    pub(super) fn needs_lines(&self) -> bool {
        !self.above.is_empty() || !self.beside.is_empty() || self.ron.contains('\n')
    }

    /// All of it that comes before its comma, for a line with that indentation. Strings stay as they are.
    pub(super) fn spell(&self, key: &str, indent: &str, newline: &str) -> String {
        let mut spelt: String = self.above.iter().map(|comment| format!("{comment}{newline}{indent}")).collect();
        spelt += &format!("{}{key}", self.lead);
        let mut end = 0;
        for token in Lexer::new(&self.ron) {
            let gap = &self.ron[end..token.span.start];
            match gap.rsplit_once('\n') {
                Some((_, own)) => {
                    spelt += &newline.repeat(gap.matches('\n').count());
                    spelt += indent;
                    spelt += own.strip_prefix(&self.indent).unwrap_or_default();
                }
                None => spelt += gap,
            }
            end = token.span.end;
            spelt += &self.ron[token.span];
        }
        spelt + self.trail.as_str()
    }
}

/// Where an item stands, with what belongs to it.
pub(super) struct Surroundings<'t> {
    /// The item, and the comments between the commas on either side of it that share its lines.
    pub span: Span,
    pub comma: Option<Span>,
    /// The space in front of it, if it starts its line.
    pub indent: Option<&'t str>,
    /// Where its last line ends, if nothing but its comma and comments follow it there.
    pub line_end: Option<usize>,
    /// The comment after its comma, unless that may be about other items on the line.
    pub beside: Span,
    pub above: Vec<Span>,
    /// How many comments have lines of their own between the item before and `above`.
    pub loose_comments: usize,
}

impl<'t> Surroundings<'t> {
    pub fn of(text: &'t str, group: &Group, index: usize) -> Self {
        let mut span = group.items[index].span();
        let gap_start = index.checked_sub(1).map_or(group.inside, |previous| group.items[previous].value.span.end);
        let mut before = Vec::from_iter(Lexer::from_offset(&text[..span.start], gap_start));
        let breaks = |from: usize, to: usize| text[from..to].matches('\n').count();
        let is_comment = |token: &Token| token.kind == TokenKind::Comment;
        while let Some(lead) = before.pop_if(|token| is_comment(token) && breaks(token.span.end, span.start) == 0) {
            span.start = lead.span.start;
        }
        let indent = indent_at(text, span.start);
        let has_own_line = |token: &Token| is_comment(token) && indent_at(text, token.span.start).is_some();
        let (mut above, mut top) = (Vec::new(), span.start);
        while let Some(comment) =
            before.pop_if(|token| indent.is_some() && has_own_line(token) && breaks(token.span.end, top) == 1)
        {
            top = comment.span.start;
            above.insert(0, comment.span);
        }

        let mut after = Lexer::from_offset(text, span.end);
        let trail = after.clone().take_while(is_comment).last();
        let next = after.find(|token| !is_comment(token));
        if let Some((trail, _)) = trail.zip(next.as_ref()).filter(|(_, next)| breaks(span.end, next.span.start) == 0) {
            span.end = trail.span.end;
        }
        let comma = next.filter(|token| token.kind == TokenKind::Comma).map(|token| token.span);
        let line_end = rest_of_line(text, span.end).filter(|(_, has_comma)| *has_comma == comma.is_some());
        let line_end = line_end.map(|(end, _)| end);
        let end = comma.as_ref().map_or(span.end, |comma| comma.end);
        let is_alone = index == 0 || breaks(gap_start, span.end) > 0;
        let beside = end..line_end.filter(|_| is_alone).unwrap_or(end);
        let loose_comments = before.iter().filter(|token| has_own_line(token)).count();
        Self { span, comma, indent, line_end, beside, above, loose_comments }
    }
}

pub(super) fn line_start(text: &str, offset: usize) -> usize {
    text[..offset].rfind('\n').map_or(0, |newline| newline + 1)
}

/// Where the line after the one at `offset` starts.
pub(super) fn next_line(text: &str, offset: usize) -> usize {
    text[offset..].find('\n').map_or(text.len(), |length| offset + length + 1)
}

/// The space at the start of the line that `offset` is on.
pub(super) fn line_indent(text: &str, offset: usize) -> &str {
    leading_space(&text[line_start(text, offset)..])
}

fn leading_space(line: &str) -> &str {
    &line[..line.len() - line.trim_start_matches([' ', '\t']).len()]
}

/// The indentation of the closing bracket and of the items, for a group that is about to get lines of its own.
pub(super) fn block_indents(text: &str, group: &Group) -> (String, String) {
    let is_code = |line: &&str| line.trim_start().starts_with(|first: char| first != '*');
    let mut indents = text.lines().take(100).filter(is_code).map(leading_space);
    let level = indents.find(|indent| !indent.is_empty()).unwrap_or("    ");
    // Fields that are lined up under the first stand a little further in than their node.
    let outer = line_indent(text, group.inside);
    let outer = &outer[..outer.len() - outer.len() % level.len()];
    (outer.to_owned(), format!("{outer}{level}"))
}

pub(super) fn has_blank_line(gap: &str) -> bool {
    gap.split('\n')
        .skip(1)
        .collect::<Vec<_>>()
        .split_last()
        .is_some_and(|(_, whole_lines)| whole_lines.iter().any(|line| line.trim().is_empty()))
}
