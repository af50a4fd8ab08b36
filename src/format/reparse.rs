//! Parses only what a save has changed: one node without its children, or all but the nodes.

use std::sync::Arc;

use serde::de::DeserializeOwned;

use super::parse::{from_file, may_fool_ron};
use super::syntax::{Bracket, Lexer, Span, TokenKind};
use super::{Node, Scene};

/// Where the scene and each of its nodes stand in a text, in order. Kept from save to save, it spares reading the rest.
#[derive(Clone, Debug)]
pub struct Outline(Vec<Part>);

/// The scene or a node.
#[derive(Clone, Debug, Default)]
struct Part {
    span: Span,
    /// The brackets of its `nodes` or its `children`.
    list: Option<Span>,
    /// Its parent's place in the outline, and its own in that one's list.
    parent: usize,
    index: usize,
}

/// What `new` parses to, given that `old` parsed to `scene`, and its outline if that is known. Unchanged nodes are
/// shared. `None` if only a whole parse can tell.
pub fn reparse_scene(
    scene: &Scene,
    outline: Option<&Outline>,
    old: &str,
    new: &str,
) -> Option<(Scene, Option<Outline>)> {
    if has_attributes(old) || has_attributes(new) {
        return None;
    }
    let changed = changed_bytes(old.as_bytes(), new.as_bytes());
    let mut outline = outline.cloned().or_else(|| Outline::of(old))?;
    let place = outline.around(&changed);
    let is_apart = |list: &Span| changed.end <= list.start || list.end <= changed.start;
    let keeps_list = outline.0[place].list.as_ref().is_some_and(is_apart);
    outline.follow(&changed, new.len() as isize - old.len() as isize);
    let Part { span, list, .. } = &outline.0[place];
    let span = if place == 0 { 0..new.len() } else { span.clone() };
    let text = match list {
        Some(list) if keeps_list => {
            [new.get(span.start..list.start)?, "[(name: \"\\0\")]", new.get(list.end..span.end)?].concat()
        }
        _ if place == 0 => return None,
        _ => new.get(span)?.to_owned(),
    };
    // Finding the stand-in proves that the list is still the same field, and not in a comment.
    let stand_in = [Arc::new(Node { name: Some("\0".to_owned()), ..Node::default() })];
    if place == 0 {
        let mut parsed = parse_plain::<Scene>(&text).filter(|parsed| parsed.nodes == stand_in)?;
        share_unchanged(&scene.overlay, &mut parsed.overlay);
        return Some((Scene { nodes: scene.nodes.clone(), ..parsed }, Some(outline)));
    }
    // A new comment could have swallowed the closing bracket, and with it what follows on its line.
    Lexer::new(&text).last().filter(|last| matches!(last.kind, TokenKind::Close(_)))?;
    let mut node = parse_plain::<Node>(&text).filter(|node| !keeps_list || node.children == stand_in)?;
    let is_outline_right = keeps_list || (list.is_none() && node.children.is_empty());
    let (mut scene, indices) = (scene.clone(), outline.indices(place));
    let (own, outer) = indices.split_first()?;
    let siblings = outer
        .iter()
        .try_rfold(&mut scene.nodes, |list, &index| Some(&mut Arc::make_mut(list.get_mut(index)?).children));
    let earlier = siblings?.get_mut(*own)?;
    if keeps_list {
        node.children.clone_from(&earlier.children);
    }
    *earlier = Arc::new(node);
    Some((scene, is_outline_right.then_some(outline)))
}

fn share_unchanged(old: &[Arc<Node>], new: &mut [Arc<Node>]) {
    for (old, new) in old.iter().zip(new) {
        if old == new {
            *new = old.clone();
        } else {
            share_unchanged(&old.children, &mut Arc::make_mut(new).children);
        }
    }
}

fn parse_plain<T: DeserializeOwned>(text: &str) -> Option<T> {
    from_file(text).ok().filter(|_| !may_fool_ron(text))
}

/// An attribute such as `#![enable(..)]` changes how the whole file is read.
fn has_attributes(text: &str) -> bool {
    Lexer::new(text).take_while(|token| token.kind == TokenKind::Comment).any(|token| text[token.span].starts_with('#'))
}

/// What lies between the start and the end that `old` shares with `new`.
pub fn changed_bytes(old: &[u8], new: &[u8]) -> Span {
    // Whole blocks are compared many bytes at a time.
    const BLOCK: usize = 1024;
    let is_same = |(old, new): &(&[u8], &[u8])| old == new;
    let skipped = old.chunks_exact(BLOCK).zip(new.chunks_exact(BLOCK)).take_while(is_same).count() * BLOCK;
    let start = skipped + old[skipped..].chunks(1).zip(new[skipped..].chunks(1)).take_while(is_same).count();
    let (old, new) = (&old[start..], &new[start..]);
    let skipped = old.rchunks_exact(BLOCK).zip(new.rchunks_exact(BLOCK)).take_while(is_same).count() * BLOCK;
    let [old, new] = [old, new].map(|rest| &rest[..rest.len() - skipped]);
    start..start + old.len() - old.rchunks(1).zip(new.rchunks(1)).take_while(is_same).count()
}

/// An open bracket, and the item that is being read inside it.
struct Level<'t> {
    start: usize,
    role: Role,
    index: usize,
    field: Option<&'t str>,
}

/// Each with a place in the outline.
#[derive(Clone, Copy)]
enum Role {
    Part(usize),
    ListOf(usize),
    Other,
}

impl Outline {
    /// From tokens alone: a tree would cost nearly as much as the parse that this saves.
    fn of(text: &str) -> Option<Self> {
        let (mut parts, mut open) = (vec![Part::default()], Vec::<Level>::new());
        for token in Lexer::new(text) {
            match (token.kind, open.last_mut()) {
                _ if token.fault.is_some() => return None,
                (TokenKind::Open(bracket), outer) => {
                    let role = match outer.map(|outer| (outer.role, outer.field, outer.index)) {
                        None => Role::Part(0),
                        Some((Role::Part(part), Some(field), _))
                            if bracket == Bracket::Square && field == if part == 0 { "nodes" } else { "children" } =>
                        {
                            Role::ListOf(part)
                        }
                        Some((Role::ListOf(parent), _, index)) => {
                            parts.push(Part { parent, index, ..Part::default() });
                            Role::Part(parts.len() - 1)
                        }
                        _ => Role::Other,
                    };
                    open.push(Level { start: token.span.start, role, index: 0, field: None });
                }
                (TokenKind::Word, Some(level)) => level.field = level.field.or(Some(&text[token.span])),
                (TokenKind::Comma, Some(level)) => (level.index, level.field) = (level.index + 1, None),
                (TokenKind::Close(_), _) => match open.pop()? {
                    Level { start, role: Role::Part(part), .. } => parts[part].span = start..token.span.end,
                    Level { start, role: Role::ListOf(part), .. } => parts[part].list = Some(start..token.span.end),
                    _ => {}
                },
                _ => {}
            }
        }
        Some(Self(parts))
    }

    /// The innermost node whose brackets hold a change, or else the scene.
    fn around(&self, changed: &Span) -> usize {
        let mut place = self.0[1..].partition_point(|node| node.span.start < changed.start);
        while place > 0 && self.0[place].span.end <= changed.end {
            place = self.0[place].parent;
        }
        place
    }

    /// A node's index among its siblings, then its parent's, and so on.
    fn indices(&self, place: usize) -> Vec<usize> {
        let lineage = std::iter::successors(Some(place), |&place| Some(self.0[place].parent));
        lineage.take_while(|&place| place > 0).map(|place| self.0[place].index).collect()
    }

    /// Moves the brackets that come after a change.
    fn follow(&mut self, changed: &Span, growth: isize) {
        for span in self.0.iter_mut().flat_map(|part| part.list.iter_mut().chain([&mut part.span])) {
            span.start = span.start.wrapping_add_signed(if span.start >= changed.end { growth } else { 0 });
            span.end = span.end.wrapping_add_signed(if span.end > changed.start { growth } else { 0 });
        }
    }
}
