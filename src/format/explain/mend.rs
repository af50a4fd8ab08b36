//! The nearest scene to a text with mistakes, so that the scripts and shaders that it names can still be checked.
//!
//! A mistake is put right where the hint leaves no doubt, and its field is left out otherwise. The result is never shown.

use foldhash::HashSet;

use super::Checker;
use crate::diagnostic::SourceText;
use crate::format::Scene;
use crate::format::parse::{from_file, with_forward_slashes};
use crate::format::schema::Kind;
use crate::format::syntax::{Bracket, Form, Item, Span, Tree, Value};
use crate::source::is_word_character;

/// Each round mends many mistakes, and may bring to light those inside them.
const MAX_ROUNDS: usize = 12;
/// Fields that bring in nodes or definitions whose names are not written in them.
const IMPORTING: [&str; 9] = ["include", "model", "prefab", "repeat", "args", "overrides", "script", "scripts", "data"];
/// Fields without which scripts may count, index or divide wrongly.
const STRUCTURAL: [&str; 5] = ["name", "children", "nodes", "overlay", "params"];
/// Fields that hold a part of a node, even where their value is one word.
const PARTS: [&str; 8] = ["shape", "light", "camera", "material", "trail", "animation", "body", "joint"];

/// How much a mended scene may lack of what its author meant.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Lack {
    /// Plain values, and parts whose names are among the words that were left out.
    #[default]
    Fields,
    /// Also nodes and parameters, whose names are among those words.
    Nodes,
    Anything,
}

/// What may be wrong with a mended scene, and not with the one that was meant.
#[derive(Clone, Debug, Default)]
pub struct Doubts {
    pub lack: Lack,
    pub lost_words: HashSet<String>,
    /// In the text as written: each mistake, or the shape, material or the like that holds it.
    pub spans: Vec<Span>,
}

pub fn mend_scene(source: &SourceText) -> Option<(Scene, Doubts)> {
    let written = with_forward_slashes(&source.text);
    let (mut doubts, mut text) = (Doubts::default(), String::new());
    let tree = Tree::parse(&written);
    doubts.lack = if tree.brackets_match { Lack::Fields } else { Lack::Anything };
    for mistake in Checker::run(&written, &tree, Kind::scene()).mistakes {
        let holder = items_around(&tree.root, &mistake.span).into_iter().rev().nth(1).map(|(_, item)| &item.value);
        let is_part = |value: &&Value| value.name(&written).is_some_and(|name| name != "Node");
        doubts.spans.push(holder.filter(is_part).map_or(mistake.span, |holder| holder.span.clone()));
    }
    doubts.respell(&written, &tree.root, &mut Vec::new(), &mut text);

    for _ in 0..MAX_ROUNDS {
        let tree = Tree::parse(&text);
        let checker = Checker::run(&text, &tree, Kind::scene());
        if checker.mistakes.is_empty() {
            return Some((from_file(&text).ok()?, doubts));
        }
        let (mut mended, mut copied) = (String::new(), 0);
        for mistake in &checker.mistakes {
            // A variant's name is only a guess, and scripts may rely on the fields of another.
            let holder = items_around(&tree.root, &mistake.span).pop().and_then(|(_, item)| item.key(&text));
            doubts.lost_words.extend(holder.filter(|key| PARTS.contains(&&**key)).map(String::from));
            let mend = checker.mends.get(&mistake.span.start).cloned();
            let (span, replacement) = mend.or_else(|| doubts.leave_out(&text, &tree.root, &mistake.span))?;
            if span.start >= copied {
                mended.extend([&text[copied..span.start], &replacement]);
                copied = span.end;
            }
        }
        text = mended + &text[copied..];
    }
    None
}

/// The items that hold a span, from the outermost, each with the brackets that it stands in.
fn items_around<'t>(mut value: &'t Value, span: &Span) -> Vec<(Bracket, &'t Item)> {
    let mut around = Vec::new();
    while let Some(group) = value.group()
        && let Some(item) = group.items.get(group.items.partition_point(|item| item.span().end <= span.start))
        && item.span().start <= span.start
    {
        around.push((group.bracket, item));
        value = &item.value;
    }
    around
}

fn is_plain(value: &Value) -> bool {
    value.group().is_none_or(|group| group.items.iter().all(|item| item.key.is_none() && item.value.group().is_none()))
}

impl Doubts {
    /// Writes a value with all its brackets, commas and colons, and without what could not be read.
    fn respell<'t>(&mut self, text: &str, value: &'t Value, around: &mut Vec<(Bracket, &'t Item)>, out: &mut String) {
        let Some(group) = value.group() else { return out.push_str(&text[value.span.clone()]) };
        out.push_str(value.name(text).unwrap_or_default());
        out.push(group.bracket.opener());
        let mut separator = "";
        for item in &group.items {
            around.push((group.bracket, item));
            if matches!(item.value.form, Form::Broken) {
                self.lose(text, around);
            } else {
                out.push_str(std::mem::replace(&mut separator, ","));
                out.extend(item.key.iter().flat_map(|key| [&text[key.clone()], ":"]));
                self.respell(text, &item.value, around, out);
            }
            around.pop();
        }
        out.push(group.bracket.closer());
    }

    /// The edit that removes the field or the item with a mistake. `None` if that is the whole scene.
    fn leave_out(&mut self, text: &str, root: &Value, mistake: &Span) -> Option<(Span, String)> {
        let mut around = items_around(root, mistake);
        // A number goes with its tuple, and a value that lacks its field's name goes alone.
        let is_in_tuple = |around: &[(Bracket, &Item)]| match around {
            [.., (_, holder), (Bracket::Round, item)] => {
                item.key.is_none()
                    && holder.value.name(text).is_none_or(|name| name == "Some")
                    && is_plain(&holder.value)
            }
            _ => false,
        };
        while is_in_tuple(&around) {
            around.pop();
        }
        let &(bracket, item) = around.last()?;
        self.lose(text, &around);
        let span = item.span();
        // An empty node keeps its siblings at their places, by which their problems are found in the text.
        if bracket == Bracket::Square && text[span.clone()] != *"()" {
            return Some((span, "()".to_owned()));
        }
        Some((span.start..span.end + usize::from(text[span.end..].starts_with(',')), String::new()))
    }

    /// Notes that the last of these items is left out.
    fn lose(&mut self, text: &str, around: &[(Bracket, &Item)]) {
        let Some(&(bracket, item)) = around.last() else { return };
        let words = text[item.span()].split(|character| !is_word_character(character));
        let words: Vec<_> = words.filter(|word| !word.is_empty()).collect();
        let keys: Vec<_> = around.iter().filter_map(|(_, item)| item.key(text)).collect();
        let has_lines = matches!(item.value.form, Form::Broken) && text[item.span()].contains('\n');
        let mentions = |names: &[&str]| words.iter().any(|word| names.contains(word));
        let is_inside = |names: &[&str]| keys.iter().any(|key| names.contains(&&**key));
        let is_node = bracket == Bracket::Square && keys.last().is_some_and(|key| STRUCTURAL.contains(&&**key));
        let lack = match () {
            () if has_lines || mentions(&IMPORTING) || is_inside(&IMPORTING) => Lack::Anything,
            () if is_node || mentions(&STRUCTURAL) || is_inside(&["params"]) => Lack::Nodes,
            () => Lack::Fields,
        };
        self.lack = self.lack.max(lack);
        let may_be_name = matches!(item.value.form, Form::Text) || mentions(&PARTS);
        if lack != Lack::Fields || bracket != Bracket::Round || !is_plain(&item.value) || may_be_name {
            // The definition that it belongs to is no longer what scripts may take it for.
            let entries =
                around.iter().filter(|(bracket, _)| *bracket == Bracket::Curly).filter_map(|(_, item)| item.key(text));
            self.lost_words.extend(entries.map(String::from).chain(words.into_iter().map(str::to_owned)));
        }
    }

    /// For a value that parses, but that the scene is without, such as a model whose file is missing.
    pub fn of_gap(source: &SourceText, span: &Span) -> Self {
        let (mut doubts, tree) = (Self::default(), Tree::shared(&source.text));
        let around = items_around(&tree.root, span);
        doubts.lose(&source.text, &around);
        let keys = around.iter().filter_map(|(_, item)| item.key(&source.text));
        doubts.lost_words.extend(keys.filter(|key| PARTS.contains(&&**key)).map(String::from));
        doubts
    }
}
