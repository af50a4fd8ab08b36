//! Parses only what a save has changed: one node, or all but the nodes.

use serde::de::DeserializeOwned;

use super::parse::{from_file, may_fool_ron};
use super::syntax::{Lexer, Span, TokenKind};
use super::{Node, Scene};

/// What `new` parses to, given that `old` parsed to `scene`. `None` if only a whole parse can tell.
pub fn reparse_scene(scene: &Scene, old: &str, new: &str) -> Option<Scene> {
    if has_attributes(old) || has_attributes(new) {
        return None;
    }
    let changed = changed_bytes(old.as_bytes(), new.as_bytes());
    let in_new = |offset: usize| if offset <= changed.start { offset } else { offset + new.len() - old.len() };
    match part_around(old, &changed)? {
        Changed::Node { indices, span } => {
            let text = new.get(span.start..in_new(span.end))?;
            // A new comment could have swallowed the closing bracket, and with it what follows on its line.
            Lexer::new(text).last().filter(|last| matches!(last.kind, TokenKind::Close(_)))?;
            let node = parse_plain(text)?;
            let (mut scene, (last, outer)) = (scene.clone(), indices.split_last()?);
            let siblings =
                outer.iter().try_fold(&mut scene.nodes, |list, &index| Some(&mut list.get_mut(index)?.children));
            *siblings?.get_mut(*last)? = node;
            Some(scene)
        }
        Changed::AllButNodes { list } => {
            let start = in_new(list.start + 1) - 1;
            let rest = [new.get(..start)?, "[(name: \"\\0\")]", new.get(start + list.len()..)?].concat();
            let parsed: Scene = parse_plain(&rest)?;
            // Finding the placeholder node proves that the list is still the scene's `nodes`, and not in a comment.
            let stand_in = Node { name: Some("\0".to_owned()), ..Node::default() };
            (parsed.nodes == [stand_in]).then(|| Scene { nodes: scene.nodes.clone(), ..parsed })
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
    let start = old.iter().zip(new).take_while(|(a, b)| a == b).count();
    let same_end = old[start..].iter().rev().zip(new[start..].iter().rev()).take_while(|(a, b)| a == b).count();
    start..old.len() - same_end
}

enum Changed {
    /// The innermost node whose brackets hold the change, by its index at each level.
    Node { indices: Vec<usize>, span: Span },
    /// The change is outside the brackets of the scene's `nodes`.
    AllButNodes { list: Span },
}

/// An open bracket, and the item that is being read inside it.
struct Level<'t> {
    start: usize,
    index: usize,
    field: Option<&'t str>,
}

/// Finds what encloses a change, from tokens alone: a tree would cost nearly as much as the parse that this saves.
fn part_around(text: &str, changed: &Span) -> Option<Changed> {
    let mut open: Vec<Level> = Vec::new();
    for token in Lexer::new(text) {
        match (token.kind, open.last_mut()) {
            _ if token.fault.is_some() => return None,
            (TokenKind::Open(_), _) => open.push(Level { start: token.span.start, index: 0, field: None }),
            (TokenKind::Word, Some(level)) => level.field = level.field.or(Some(&text[token.span])),
            (TokenKind::Comma, Some(level)) => (level.index, level.field) = (level.index + 1, None),
            (TokenKind::Close(_), _) => {
                let span = open.pop()?.start..token.span.end;
                let holds_change = span.start < changed.start && changed.end < span.end;
                match &open[..] {
                    [Level { field: Some("nodes"), .. }] => {
                        let is_apart = changed.end <= span.start || span.end <= changed.start;
                        return is_apart.then_some(Changed::AllButNodes { list: span });
                    }
                    [Level { field: Some("nodes"), .. }, _, inner @ ..] if holds_change && is_children(inner) => {
                        let indices = open.iter().skip(1).step_by(2).map(|list| list.index).collect();
                        return Some(Changed::Node { indices, span });
                    }
                    _ => {}
                }
            }
            _ => {}
        }
    }
    None
}

fn is_children(levels: &[Level]) -> bool {
    levels.chunks(2).all(|pair| matches!(pair, [Level { field: Some("children"), .. }, _]))
}
