//! A list of keys in the edited text, and revising it so that it is always in order, with one key at a time.

use super::editing::Editing;
use super::many::{FEW, made, spliced};
use super::mentions::{Mentions, When};
use crate::diagnostic::Diagnostic;
use crate::format::syntax::{Lexer, TokenKind, Tree, Value, line_ending, quote};
use crate::format::{Amount, At, Origin, Table};
use crate::player::SceneInfo;
use crate::world::PlayedTrack;

/// Keys that are nearer than this are at one time.
pub const SAME_TIME: f64 = 1e-7;

pub type Markers = Table<Amount>;

/// A key as it is to be. What is `None` stays as it is written.
#[derive(Clone, Debug, Default)]
pub struct Revision {
    /// Its index in the list, unless it is new.
    pub index: Option<usize>,
    pub at: Option<At>,
    /// As RON.
    pub value: Option<String>,
    pub ease: Option<Option<String>>,
}

impl Revision {
    /// The fields that change, with their RON, or `None` for one that is left out.
    fn fields(&self) -> impl Iterator<Item = (&'static str, Option<String>)> + use<> {
        let at = self.at.as_ref().map(|at| ("at", Some(spell(at))));
        let value = self.value.clone().map(|value| ("value", Some(value)));
        let ease = self.ease.as_ref().map(|ease| ("ease", ease.as_deref().map(quote)));
        [at, value, ease].into_iter().flatten()
    }

    /// The key's text, given what it was.
    fn applied_to(&self, ron: &str) -> String {
        self.fields().fold(ron.to_owned(), |ron, (name, new)| {
            let key = Tree::parse(&ron).root;
            let (items, found) = (key.items(), key.position(&ron, &name.into()));
            let end_of = |count: usize| items[..count].last().map_or(1, |item| item.value.span.end);
            let change = match (found, new) {
                (Some(index), Some(new)) => (items[index].value.span.clone(), new),
                (Some(0), None) => {
                    (items[0].span().start..items.get(1).map_or(end_of(1), |it| it.span().start), "".into())
                }
                (Some(index), None) => (end_of(index)..end_of(index + 1), String::new()),
                (None, Some(new)) => {
                    let (end, comma) = (end_of(items.len()), if items.is_empty() { "" } else { ", " });
                    (end..end, format!("{comma}{name}: {new}"))
                }
                (None, None) => return ron,
            };
            spliced(&ron, 0..ron.len(), vec![change])
        })
    }
}

pub fn spell(at: &At) -> String {
    match at {
        At::Marker(name) => quote(name),
        At::Seconds(seconds) => seconds.0.to_string(),
    }
}

#[derive(Clone, Debug)]
pub struct KeyList {
    pub origin: Origin,
    pub moments: Vec<When>,
    /// For each key, all that its moment can be: one, unless a prefab's argument gives it.
    choices: Vec<Vec<At>>,
}

impl KeyList {
    pub fn new(origin: Origin, moments: Vec<When>, mentions: &Mentions) -> Self {
        Self { origin, choices: moments.iter().map(|when| mentions.choices(when)).collect(), moments }
    }

    /// The keys of the track at `track`, which need not be written yet.
    pub fn read(editing: &mut Editing, scene: &SceneInfo, track: &Origin) -> Result<Self, Diagnostic> {
        let mut origin = editing.follow(track).ok_or_else(|| Diagnostic::error("this is no longer in the file"))?;
        if editing.edits().read(&origin, |document, steps| document.written(steps).is_some_and(|it| it.ends_with(')')))
        {
            origin = origin.join("keys");
        }
        refuse_argument(editing, &origin)?;
        let moments = editing.edits().read(&origin, |document, steps| {
            let list = document.root().get(document.text(), steps);
            list.map(|list| When::of_keys(document.text(), list)).unwrap_or_default()
        });
        let has_arguments = moments.iter().any(|when| matches!(when, When::Argument(_)));
        let mentions = if has_arguments { Mentions::find(editing, scene) } else { Mentions::default() };
        Ok(Self::new(origin, moments, &mentions))
    }

    /// A revision of each key that changes nothing.
    pub fn kept(&self) -> Vec<Revision> {
        (0..self.moments.len()).map(|index| Revision { index: Some(index), ..Revision::default() }).collect()
    }

    /// The time of each key. Those that arguments give are the ones that `played` has.
    pub fn times(&self, markers: &Markers, played: Option<&PlayedTrack>) -> Vec<f64> {
        let time = |(index, when): (usize, &When)| match when {
            When::At(at) => at.seconds(markers).ok(),
            When::Argument(_) => played?.track.times().get(index).copied(),
        };
        self.moments.iter().enumerate().map(|key| time(key).unwrap_or(f64::NAN)).collect()
    }

    /// Whether any key follows one of these markers, in any copy.
    pub fn follows(&self, is_meant: impl Fn(&str) -> bool) -> bool {
        self.choices.iter().flatten().filter_map(At::marker).any(is_meant)
    }

    /// Puts revised keys in order, for markers that change from `before` to `after`. Fails if two would be at one time.
    pub fn sort(&self, keys: &mut [Revision], before: &Markers, after: &Markers) -> Result<(), Diagnostic> {
        let seconds = |at: &At, markers| at.seconds(markers).unwrap_or(f64::NAN);
        let first_time = |key: &Revision| self.choices_of(key).first().map_or(0.0, |at| seconds(at, after));
        keys.sort_by(|a, b| first_time(a).total_cmp(&first_time(b)));
        for pair in keys.windows(2) {
            // Of two arguments, not every pair of values meets in one copy. A pair that was out of order never does.
            let were_neighbors =
                pair.iter().all(|key| key.at.is_none()) && pair[0].index.map(|it| it + 1) == pair[1].index;
            let [earliers, laters] = [&pair[0], &pair[1]].map(|key| self.choices_of(key));
            for (first, second) in earliers.iter().flat_map(|first| laters.iter().map(move |second| (first, second))) {
                let gap = |markers| seconds(second, markers) - seconds(first, markers);
                if gap(after) < SAME_TIME && !(were_neighbors && gap(before) < SAME_TIME) {
                    return Err(match earliers.len() + laters.len() {
                        2 => {
                            Diagnostic::error(format!("two keys of one track would be at {} s", seconds(first, after)))
                                .hint("choose another time, or delete one of them")
                        }
                        _ => Diagnostic::error("the keys would be out of order in another copy of this prefab")
                            .hint("an argument gives the time of a key: change it in `args`"),
                    });
                }
            }
        }
        Ok(())
    }

    fn choices_of<'k>(&'k self, key: &'k Revision) -> &'k [At] {
        key.at.as_ref().map(std::slice::from_ref).or(key.index.map(|index| &*self.choices[index])).unwrap_or(&[])
    }

    /// Fails if a prefab's argument gives a field that would change.
    pub fn check(&self, editing: &Editing, keys: &[Revision]) -> Result<(), Diagnostic> {
        if self.origin.entry_in("prefabs").is_none() {
            return Ok(());
        }
        editing.edits().read(&self.origin, |document, steps| {
            let (text, written) = (document.text(), document.items(steps));
            let changed = keys.iter().filter_map(|key| Some((&written.get(key.index?)?.value, key)));
            let mut values = changed.flat_map(|(old, key)| key.fields().filter_map(|(name, _)| old.field(text, name)));
            values.try_for_each(|value| argument_in(text, value).map_or(Ok(()), |name| Err(given_by(&name))))
        })
    }

    /// Makes the list hold these keys, which are sorted. Keys that are left out are removed.
    pub fn write(&mut self, editing: &mut Editing, keys: &[Revision]) -> Result<(), Diagnostic> {
        let indexes = Vec::from_iter(keys.iter().filter_map(|key| key.index));
        let changes =
            keys.iter().filter(|key| key.fields().next().is_some()).count() + self.moments.len() - indexes.len();
        if changes == 0 && indexes.is_sorted() {
            return Ok(());
        }
        self.check(editing, keys)?;
        // Only the whole of a list that is passed as an argument can be set.
        if changes > FEW || self.origin.steps.contains(&"args".into()) {
            self.write_whole(editing, keys)?;
        } else {
            self.write_each(editing, keys, indexes.is_sorted())?;
        }
        let moment = |key: &Revision| key.at.clone().map(When::At).or_else(|| Some(self.moments[key.index?].clone()));
        let choices = keys.iter().map(|key| self.choices_of(key).to_vec()).collect();
        (self.moments, self.choices) = (keys.iter().filter_map(moment).collect(), choices);
        self.origin = editing.follow(&self.origin).unwrap_or_else(|| self.origin.clone());
        Ok(())
    }

    /// Changes each value and moves each key by itself, so that an editor's changes to the others are merged.
    fn write_each(&self, editing: &mut Editing, keys: &[Revision], is_in_order: bool) -> Result<(), Diagnostic> {
        let (list, count) = (&self.origin, self.moments.len());
        // The keys as they stand in the text, each by its first index. New ones count on from there.
        let (mut standing, mut previous) = (Vec::from_iter(0..count), None);
        for (position, key) in keys.iter().enumerate() {
            let own = key.index.unwrap_or(count + position);
            let is_tied = key.index.is_some_and(|index| self.choices[index].iter().any(|at| at.marker().is_some()));
            if key.index.is_none() || (!is_in_order && (key.at.is_some() || is_tied)) {
                let was = standing.iter().position(|it| *it == own).inspect(|&index| _ = standing.remove(index));
                let index = standing.iter().position(|it| Some(*it) == previous).map_or(0, |before| before + 1);
                standing.insert(index, own);
                match was {
                    None => made(editing, |editing| editing.insert(list, index, &key.applied_to("()")))?,
                    Some(was) if was != index => made(editing, |it| it.move_item(&list.join(own), list, index))?,
                    Some(_) => {}
                }
            }
            for (name, ron) in key.fields().filter(|_| key.index.is_some()) {
                let field = list.join(own).join(name);
                made(editing, |it| if let Some(ron) = ron { it.set_ron(&field, &ron) } else { it.remove(&field) })?;
            }
            previous = Some(own);
        }
        let mut is_kept = vec![false; count];
        keys.iter().filter_map(|key| key.index).for_each(|index| is_kept[index] = true);
        (0..count)
            .filter(|&index| !is_kept[index])
            .try_for_each(|index| made(editing, |it| it.remove(&list.join(index))))
    }

    fn write_whole(&self, editing: &mut Editing, keys: &[Revision]) -> Result<(), Diagnostic> {
        let (ron, is_written) = editing.edits().read(&self.origin, |document, steps| {
            let written = document.root().get(document.text(), steps);
            let empty = Tree::parse("[]").root;
            let (text, list) = written.map_or(("[]", &empty), |list| (document.text(), list));
            (whole_list(text, list, keys), written.is_some())
        });
        let ron = ron.ok_or_else(|| Diagnostic::error("this is no longer in the file"))?;
        if is_written {
            super::many::replace(editing, &[(self.origin.clone(), ron)])
        } else {
            made(editing, |editing| editing.set_ron(&self.origin, &ron))
        }
    }
}

/// A list's new text. If keys come, go or change places, each gets a line, and takes its comments along.
fn whole_list(text: &str, list: &Value, keys: &[Revision]) -> Option<String> {
    let items = list.items();
    let ron = |key: &Revision| match key.index {
        Some(index) => Some(key.applied_to(&text[items.get(index)?.value.span.clone()])),
        None => Some(key.applied_to("()")),
    };
    if keys.iter().map(|key| key.index).eq((0..items.len()).map(Some)) {
        let changes = items.iter().zip(keys).map(|(item, key)| Some((item.value.span.clone(), ron(key)?)));
        return Some(spliced(text, list.span.clone(), changes.collect::<Option<_>>()?));
    }
    let line = &text[text[..list.span.start].rfind('\n').map_or(0, |end| end + 1)..];
    let outer = format!("{}{}", line_ending(text), &line[..line.len() - line.trim_start().len()]);
    let inner = format!("{outer}{}", if outer.ends_with('\t') { "\t" } else { "    " });
    // The comments above each key and above the closing bracket, and those beside each key.
    let (mut above, mut beside) = (vec![String::new(); items.len() + 1], vec![String::new(); items.len()]);
    let mut is_kept = vec![false; items.len()];
    keys.iter().try_for_each(|key| key.index.map_or(Some(()), |index| is_kept.get_mut(index).map(|it| *it = true)))?;
    for index in 0..=items.len() {
        let start = items[..index].last().map_or(list.span.start + 1, |item| item.value.span.end);
        let gap = &text[start..items.get(index).map_or(list.span.end - 1, |item| item.value.span.start)];
        for comment in Lexer::new(gap).filter(|token| token.kind == TokenKind::Comment) {
            let words = gap[comment.span.clone()].trim_end();
            match index.checked_sub(1).filter(|_| !gap[..comment.span.start].contains('\n')) {
                Some(before) => beside[before] += &format!(" {words}"),
                None => above[index] += &format!("{inner}{words}"),
            }
        }
        // What stood above a key that goes may be about those that follow.
        if is_kept.get(index) == Some(&false) {
            above[index + 1] = std::mem::take(&mut above[index]);
        }
    }
    let lines = keys.iter().map(|key| {
        let [above, beside] = [&above, &beside].map(|comments| key.index.map_or("", |index| &comments[index]));
        Some(format!("{above}{inner}{},{beside}", ron(key)?))
    });
    Some(format!("[{}{}{outer}]", lines.collect::<Option<String>>()?, above[items.len()]))
}

fn argument_in(text: &str, value: &Value) -> Option<String> {
    let own = value.wrapped_in(text, "Arg").and_then(|name| Some(name.string(text)?.into()));
    own.or_else(|| value.items().iter().find_map(|item| argument_in(text, &item.value)))
}

pub fn refuse_argument(editing: &Editing, origin: &Origin) -> Result<(), Diagnostic> {
    editing.argument_at(origin).map_or(Ok(()), |name| Err(given_by(&name)))
}

fn given_by(argument: &str) -> Diagnostic {
    Diagnostic::error(format!("the prefab's argument `{argument}` gives this")).hint("change it in `args`")
}
