//! Every place in a scene's files that gives a moment, used or not, so that a change to a marker misses none.

use foldhash::HashMap;

use super::editing::Editing;
use crate::format::syntax::{Bracket, Form, Value};
use crate::format::{At, Origin, Step, from_ron};
use crate::player::SceneInfo;

/// The fields that take seconds or a marker.
const MOMENT_FIELDS: [&str; 3] = ["at", "start", "until"];

/// A moment as it is written.
#[derive(Clone, Debug, PartialEq)]
pub enum When {
    At(At),
    /// The name of a prefab's argument.
    Argument(String),
}

impl When {
    fn read(text: &str, value: &Value) -> Option<Self> {
        let value = value.without_some(text);
        match value.form {
            Form::Number | Form::Text => from_ron(&text[value.span.clone()]).ok().map(Self::At),
            _ => Some(Self::Argument(value.wrapped_in(text, "Arg")?.string(text)?.into())),
        }
    }

    /// The moment of each key in a list.
    pub fn of_keys(text: &str, list: &Value) -> Vec<Self> {
        let of_key = |key: &Value| key.field(text, "at").and_then(|at| Self::read(text, at));
        list.items().iter().map(|key| of_key(&key.value).unwrap_or(Self::At(At::default()))).collect()
    }
}

#[derive(Default)]
pub struct Mentions {
    /// Each list of keys that has a marker or an argument among its moments.
    pub lists: Vec<(Origin, Vec<When>)>,
    /// The start and the end of each clip that has both.
    pub spans: Vec<[At; 2]>,
    /// Each moment that is not plain seconds.
    moments: Vec<(Origin, When)>,
    /// All that is given for each name of an argument, by any prefab or any of its users.
    arguments: HashMap<String, Vec<(Origin, When)>>,
}

impl Mentions {
    /// Reads the files as they are now, unsaved changes included.
    pub fn find(editing: &mut Editing, scene: &SceneInfo) -> Self {
        let mut mentions = Self::default();
        for mut place in Vec::from_iter(scene.texts.iter().filter_map(|text| editing.follow(&Origin::root(text)))) {
            let root = place.clone();
            editing.edits().read(&root, |document, _| mentions.visit(document.text(), document.root(), &mut place));
        }
        mentions
    }

    fn visit(&mut self, text: &str, value: &Value, place: &mut Origin) {
        let Some(group) = value.group() else { return };
        let has_keys = group.items.first().is_some_and(|first| first.value.field(text, "value").is_some());
        if group.bracket == Bracket::Square && has_keys {
            let moments = When::of_keys(text, value);
            if !moments.iter().all(|when| matches!(when, When::At(At::Seconds(_)))) {
                self.lists.push((place.clone(), moments));
            }
        }
        if let Some(When::At(until)) = value.field(text, "until").and_then(|until| When::read(text, until)) {
            let at = value.field(text, "at").and_then(|at| from_ron(&text[at.span.clone()]).ok());
            self.spans.push([at.unwrap_or_default(), until]);
        }
        let are_arguments = matches!(place.steps.last(), Some(Step::Field(field)) if &**field == "args");
        for (index, item) in group.items.iter().enumerate() {
            let key = item.key(text);
            let is_moment = group.bracket == Bracket::Round && MOMENT_FIELDS.contains(&key.as_deref().unwrap_or(""));
            if item.value.group().is_none() && !is_moment && !are_arguments {
                continue;
            }
            place.steps.push(item.step(text, index));
            match (is_moment || are_arguments).then(|| When::read(text, &item.value)).flatten() {
                Some(when) if are_arguments => {
                    self.arguments.entry(key.unwrap_or_default().into()).or_default().push((place.clone(), when));
                }
                Some(When::At(At::Seconds(_))) => {}
                Some(when) => self.moments.push((place.clone(), when)),
                None => self.visit(text, item.value.without_some(text), place),
            }
            place.steps.pop();
        }
    }

    /// Each place that gives a value to one of these arguments, directly or by passing on another.
    fn given<'m>(&'m self, names: impl IntoIterator<Item = &'m str>) -> Vec<(&'m Origin, &'m At)> {
        let (mut names, mut found) = (indexmap::IndexSet::<&str>::from_iter(names), Vec::new());
        let mut next = 0;
        while let Some(&name) = names.get_index(next) {
            next += 1;
            for (origin, when) in self.arguments.get(name).into_iter().flatten() {
                match when {
                    When::At(at) => found.push((origin, at)),
                    When::Argument(outer) => drop(names.insert(outer)),
                }
            }
        }
        found
    }

    /// All that a moment can be, in any copy of its prefab.
    pub fn choices(&self, when: &When) -> Vec<At> {
        match when {
            When::At(at) => vec![at.clone()],
            When::Argument(name) => {
                let given = self.given([name.as_str()]).into_iter().map(|(_, at)| at.clone());
                Vec::from_iter(indexmap::IndexSet::<At>::from_iter(given))
            }
        }
    }

    /// Where a marker's name is written as a moment.
    pub fn of_marker(&self, name: &str) -> Vec<&Origin> {
        let (mut places, mut arguments) = (Vec::new(), Vec::new());
        for (origin, when) in &self.moments {
            match when {
                When::At(at) => places.push((origin, at)),
                When::Argument(name) => arguments.push(name.as_str()),
            }
        }
        places.extend(self.given(arguments));
        places.into_iter().filter(|(_, at)| at.marker() == Some(name)).map(|(origin, _)| origin).collect()
    }
}
