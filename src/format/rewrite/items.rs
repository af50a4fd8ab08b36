//! Inserts, removes and renames the items of lists and tables, in the layout of their neighbours.

use super::lines::{Piece, Surroundings, block_indents, has_blank_line, line_indent, line_start, next_line};
use super::{Document, Splice, indent_at, no_such_value, rest_of_line};
use crate::diagnostic::Diagnostic;
use crate::format::Step;
use crate::format::schema::Kind;
use crate::format::syntax::{Bracket, Group, Item, Lexer, TokenKind, Value, line_ending, quote};
use crate::format::tidy::{WIDTH, has_fields};

/// A longer line was not typed by hand, so its layout is left alone.
const LONGEST_TYPED_LINE: usize = 4000;

impl Document {
    pub fn items(&self, list: &[Step]) -> &[Item] {
        self.root().get(&self.text, list).map_or(&[], Value::items)
    }

    /// The steps to a list, given those or the steps to a track that has settings around its list.
    pub fn list_of(&self, mut steps: Vec<Step>) -> Vec<Step> {
        if self.kind_at(&steps) == Some(&Kind::Track) && self.written(&steps).is_some_and(|ron| ron.ends_with(')')) {
            steps.push("keys".into());
        }
        steps
    }

    /// The list or table that holds an item, and the item's index there.
    fn holder(&self, item: &[Step]) -> Option<(&Group, usize)> {
        let (last, list) = item.split_last()?;
        let list = self.root().get(&self.text, list)?;
        Some((list.group().filter(|group| group.bracket != Bracket::Round)?, list.position(&self.text, last)?))
    }

    /// Where an item of a list or a table stands among the others.
    pub fn index_of(&self, item: &[Step]) -> Option<usize> {
        self.holder(item).map(|(_, index)| index)
    }

    /// An item with its comments, and how many other lines of comment lie between it and the item before.
    pub fn piece(&self, item: &[Step]) -> Option<(Piece, usize)> {
        let ((group, index), text) = (self.holder(item)?, &*self.text);
        let (item, around) = (&group.items[index], Surroundings::of(text, group, index));
        let piece = Piece {
            ron: text[item.value.span.clone()].to_owned(),
            above: around.above.iter().map(|comment| text[comment.clone()].to_owned()).collect(),
            lead: text[around.span.start..item.span().start].to_owned(),
            trail: text[item.value.span.end..around.span.end].to_owned(),
            beside: text[around.beside].trim_end().to_owned(),
            indent: line_indent(text, item.span().start).to_owned(),
        };
        Some((piece, around.loose_comments))
    }

    /// Whether `ron` could be put at `item`, in a list or table that need not be written yet.
    pub fn check_item(&self, item: &[Step], ron: &str) -> Result<(), Diagnostic> {
        let slot = self.slot(item).ok_or_else(|| no_such_value(item))?;
        // Arguments can only be checked together with their prefab.
        let has_arguments = item.first() == Some(&"prefabs".into()) && ron.contains("Arg(");
        if has_arguments { Ok(()) } else { slot.checked(ron).map(drop) }
    }

    /// Whether a list or table is written out or can be made, as it cannot where an `Arg(..)` stands for it.
    pub fn check_list(&self, list: &[Step], is_table: bool) -> Result<(), Diagnostic> {
        self.require_no_mistakes()?;
        let (nearest, missing) = self.root().follow(&self.text, list);
        let is_ready = match missing {
            [] => self.text[nearest.span.clone()].starts_with([if is_table { '{' } else { '[' }, 'N']),
            _ => missing.iter().all(|step| matches!(step, Step::Field(_))) && self.argument_at(list).is_none(),
        };
        let problem = || Diagnostic::error(format!("`{}` is not written out here", Step::spell(list)));
        if is_ready { Ok(()) } else { Err(problem().hint("change it in your editor")) }
    }

    /// Puts a piece into a list, or under `name` into a table, which is made if it is missing. It goes below
    /// `comments_passed` of the lines of comment that follow the item before.
    pub fn insert(
        &mut self,
        list: &[Step],
        (index, comments_passed): (usize, usize),
        name: Option<&str>,
        piece: &Piece,
    ) -> Result<(), Diagnostic> {
        self.check_list(list, name.is_some())?;
        if self.written(list).is_none_or(|ron| ron == "None") {
            self.put(list, Some(if name.is_some() { "{}" } else { "[]" }))?;
        }
        let key = name.map_or_else(String::new, |name| format!("{}: ", quote(name)));
        let holds_nodes =
            matches!(list.last(), Some(Step::Field(field)) if ["nodes", "overlay", "children"].contains(&&**field));
        let text = &*self.text;
        let value = self.root().get(text, list).ok_or_else(|| no_such_value(list))?;
        let group = value.group().ok_or_else(|| no_such_value(list))?;
        let index = index.min(group.items.len());
        let splices = if group.items.is_empty() {
            vec![first_item(text, value, group, &key, piece, holds_nodes && text.trim().contains('\n'))]
        } else if let Some(splices) = on_own_line(text, group, (index, comments_passed), &key, piece) {
            splices
        } else if let Some(splices) = break_up(text, value, group).filter(|_| piece.needs_lines()) {
            self.splice_all(splices);
            return self.insert(list, (index, comments_passed), name, piece);
        } else {
            vec![in_line(text, group, index, &key, piece)]
        };
        self.splice_all(splices);
        Ok(())
    }

    /// Removes an item and the comments on its lines. Those above it go only `with_comments_above`.
    pub fn take(&mut self, item: &[Step], with_comments_above: bool) -> Result<(), Diagnostic> {
        self.require_no_mistakes()?;
        let (group, index) = self.holder(item).ok_or_else(|| no_such_value(item))?;
        self.splice_all(removal(&self.text, group, index, with_comments_above));
        Ok(())
    }

    /// Leaves out a list or table that has become empty, and what held nothing else.
    pub fn prune(&mut self, mut steps: &[Step]) {
        let is = |step: &Step, names: &[&str]| matches!(step, Step::Field(name) if names.contains(&&**name));
        while let Some((last, outer)) = steps.split_last() {
            let is_in_track = matches!(outer, [.., table, Step::Field(_)] if is(table, &["keys"]));
            let is_optional = (is(last, &["children", "keys", "markers", "audio", "overrides"]) && !is_in_track)
                || (matches!(last, Step::Field(_)) && outer.last().is_some_and(|it| is(it, &["keys", "overrides"])));
            let is_empty = |ron: &str| ron.starts_with(['(', '[', '{']) && ron[1..ron.len() - 1].trim().is_empty();
            if !is_optional || !self.written(steps).is_some_and(is_empty) || self.put(steps, None).is_err() {
                return;
            }
            steps = outer;
        }
    }

    pub fn rename(&mut self, entry: &[Step], name: &str) -> Result<(), Diagnostic> {
        self.require_no_mistakes()?;
        let key = self.holder(entry).and_then(|(table, index)| table.items[index].key.clone());
        self.splice((key.ok_or_else(|| no_such_value(entry))?, quote(name)));
        Ok(())
    }

    /// Where a value's line is too long, gives the lists around it one item a line, from the outside in.
    pub fn wrap_around(&mut self, steps: &[Step]) {
        for depth in 1..steps.len() {
            let Some(value) = self.root().get(&self.text, steps) else { return };
            self.wrap_list(&steps[..depth], value.span.start);
        }
    }

    /// As [`Self::wrap_around`], and then for the lists inside the value.
    pub fn wrap(&mut self, steps: &[Step]) {
        self.wrap_around(steps);
        let Some(value) = self.root().get(&self.text, steps) else { return };
        self.wrap_list(steps, value.span.start);
        let text = self.text.clone();
        let items = self.items(steps).iter().enumerate();
        let with_lists = items.filter(|(_, item)| text[item.value.span.clone()].contains(['[', '{']));
        for step in Vec::from_iter(with_lists.map(|(index, item)| item.step(&text, index))) {
            self.wrap(&[steps, &[step]].concat());
        }
    }

    /// Breaks up a list of structs or a table, if the line at `offset` is too long and that would shorten it.
    fn wrap_list(&mut self, list: &[Step], offset: usize) {
        let text = &*self.text;
        let line = line_start(text, offset)..next_line(text, offset);
        if line.len() > LONGEST_TYPED_LINE || text[line.clone()].trim_end().chars().count() <= WIDTH {
            return;
        }
        let Some((value, group)) = self.root().get(text, list).and_then(|value| Some((value, value.group()?))) else {
            return;
        };
        let starts = || group.items.iter().map(|item| item.span().start).chain([group.inside - 1]);
        let can_break = match group.bracket {
            Bracket::Square => group.items.iter().any(has_fields),
            bracket => bracket == Bracket::Curly,
        };
        if can_break && starts().filter(|start| line.contains(start)).count() > 1 {
            self.splice_all(break_up(text, value, group).unwrap_or_default());
        }
    }

    /// Makes several changes, which are in order and lie within one pair of brackets, as one.
    fn splice_all(&mut self, splices: Vec<Splice>) {
        let Some(start) = splices.first().map(|(span, _)| span.start) else { return };
        let (mut end, mut joined) = (start, String::new());
        for (span, replacement) in splices {
            joined += &self.text[end..span.start.max(end)];
            joined += &replacement;
            end = span.end.max(end);
        }
        self.splice((start..end, joined));
    }
}

fn first_item(text: &str, list: &Value, group: &Group, key: &str, piece: &Piece, wants_lines: bool) -> Splice {
    let (closer, newline) = (list.span.end - 1, line_ending(text));
    let end = group.inside + text[group.inside..closer].trim_end().len();
    let has_lines = text[end..closer].contains('\n');
    if !has_lines && !wants_lines && !piece.needs_lines() {
        return (end..closer, piece.spell(key, "", newline));
    }
    let (outer, inner) = block_indents(text, group);
    let line = format!("{newline}{inner}{},{}", piece.spell(key, &inner, newline), piece.beside);
    if has_lines { (end..end, line) } else { (end..closer, format!("{line}{newline}{outer}")) }
}

/// The insertion, if the neighbours have a line each.
fn on_own_line(
    text: &str,
    group: &Group,
    (index, comments_passed): (usize, usize),
    key: &str,
    piece: &Piece,
) -> Option<Vec<Splice>> {
    let (count, near_index) = (group.items.len(), index.saturating_sub(1));
    let near = Surroundings::of(text, group, near_index);
    let next = (near_index + 1 < count).then(|| Surroundings::of(text, group, near_index + 1));
    // The first item may follow the bracket, with the others lined up under it.
    let indent = near.indent.or(next.as_ref().filter(|_| near_index == 0).and_then(|next| next.indent))?;
    if next.is_some() && near.line_end.is_none() {
        return None;
    }
    let newline = line_ending(text);
    let pair = group.items.get(near_index.min(count.saturating_sub(2))..).and_then(<[Item]>::first_chunk::<2>);
    let is_spaced = |[first, second]: &[Item; 2]| has_blank_line(&text[first.value.span.end..second.span().start]);
    let is_all_spaced = pair.is_some_and(is_spaced) && group.items.first_chunk().is_some_and(is_spaced);
    let blank = if is_all_spaced && group.items.last_chunk().is_some_and(is_spaced) { newline } else { "" };
    let (item, beside) = (piece.spell(key, indent, newline), &piece.beside);
    let below_comments = |end: usize| {
        let comments = Lexer::from_offset(text, end).take_while(|token| token.kind == TokenKind::Comment);
        let passed = comments.take(comments_passed).last();
        passed.and_then(|comment| rest_of_line(text, comment.span.end)).map_or(end, |(end, _)| end)
    };
    let at = |offset: usize, addition: String| (offset..offset, addition);
    Some(match (index, near.indent.and(rest_of_line(text, group.inside)), near.line_end) {
        (0, Some((end, _)), _) => vec![at(below_comments(end), format!("{newline}{indent}{item},{beside}{blank}"))],
        (0, None, _) => vec![at(near.span.start, format!("{item},{beside}{newline}{indent}"))],
        (_, _, Some(end)) => {
            let (comma, missing) = if near.comma.is_some() { (",", "") } else { ("", ",") };
            let blank = if below_comments(end) == end { blank } else { "" };
            let line = format!("{blank}{newline}{indent}{item}{comma}{beside}");
            vec![at(near.span.end, missing.to_owned()), at(below_comments(end), line)]
        }
        (_, _, None) => {
            let closing = if beside.is_empty() { String::new() } else { format!("{beside}{newline}{indent}") };
            vec![at(near.span.end, format!(",{newline}{indent}{item}{closing}"))]
        }
    })
}

/// The insertion beside a neighbour, on its line.
fn in_line(text: &str, group: &Group, index: usize, key: &str, piece: &Piece) -> Splice {
    let near = Surroundings::of(text, group, index.saturating_sub(1)).span;
    let gap = group.items.first_chunk().map(|[first, second]| &text[first.value.span.end..second.span().start]);
    let separator = gap.filter(|gap| gap.trim_matches([' ', '\t']) == ",").unwrap_or(", ");
    let (indent, newline) = (line_indent(text, near.start), line_ending(text));
    let mut item = piece.spell(key, indent, newline);
    if !piece.beside.is_empty() {
        item += &format!("{}{newline}{indent}", piece.beside);
    }
    match index {
        0 => (near.start..near.start, format!("{item}{separator}")),
        _ => (near.end..near.end, format!("{separator}{item}")),
    }
}

/// Gives each item and the closing bracket a line, unless they have them.
fn break_up(text: &str, list: &Value, group: &Group) -> Option<Vec<Splice>> {
    let (newline, (outer, inner)) = (line_ending(text), block_indents(text, group));
    let first = Surroundings::of(text, group, group.items.first().map(|_| 0)?);
    let inner = first.indent.unwrap_or(&inner);
    let start_line = |offset: usize, indent: &str| {
        let space = text[..offset].trim_end_matches([' ', '\t']).len()..offset;
        indent_at(text, offset).is_none().then(|| (space, format!("{newline}{indent}")))
    };
    let all = Vec::from_iter((0..group.items.len()).map(|index| Surroundings::of(text, group, index)));
    let mut splices = Vec::from_iter(all.iter().filter_map(|item| start_line(item.span.start, inner)));
    if let Some(closing) = start_line(list.span.end - 1, &outer) {
        let last = all.last().filter(|last| last.comma.is_none());
        splices.extend(last.map(|last| (last.span.end..last.span.end, ",".to_owned())));
        splices.push(closing);
    }
    (!splices.is_empty()).then_some(splices)
}

fn removal(text: &str, group: &Group, index: usize, with_comments_above: bool) -> Vec<Splice> {
    let item = Surroundings::of(text, group, index);
    let previous = index.checked_sub(1).map(|previous| Surroundings::of(text, group, previous));
    let is_last = index + 1 == group.items.len();
    let top = item.above.first().filter(|_| with_comments_above).map_or(item.span.start, |comment| comment.start);
    let comma_before = previous.and_then(|previous| previous.comma);
    let mut spans = Vec::new();
    if let (Some(_), Some(line_end)) = (item.indent, item.line_end) {
        // The last item has a comma only if it had one before.
        spans.extend(comma_before.filter(|_| item.comma.is_none()));
        let mut lines = line_start(text, top)..next_line(text, line_end);
        let (before, after) = (line_start(text, lines.start - 1)..lines.start, lines.end..next_line(text, lines.end));
        let [is_blank_before, is_blank_after] = [&before, &after].map(|line| text[line.clone()].trim().is_empty());
        if is_blank_before && (is_blank_after || is_last) {
            lines.start = before.start;
        } else if is_blank_after && index == 0 && text[group.inside..lines.start].trim().is_empty() {
            lines.end = after.end;
        }
        spans.push(lines);
    } else if let Some(comma) = comma_before.filter(|comma| is_last && text[comma.end..top].trim().is_empty()) {
        spans.push(comma.start..item.span.end);
    } else {
        // A comma that stands further on, past other comments, goes by itself.
        let far_comma = item.comma.clone().filter(|comma| !text[item.span.end..comma.start].trim().is_empty());
        let end = if far_comma.is_some() { item.span.end } else { item.beside.end };
        let is_after_bracket = index == 0 && item.indent.is_none() && item.line_end.is_some();
        let rest =
            if is_after_bracket { text[end..].trim_start() } else { text[end..].trim_start_matches([' ', '\t']) };
        spans.push(match item.line_end.filter(|_| !is_after_bracket) {
            Some(_) => text[..top].trim_end_matches([' ', '\t']).len()..end,
            None => top..text.len() - rest.len(),
        });
        spans.extend(far_comma);
    }
    spans.into_iter().map(|span| (span, String::new())).collect()
}
