//! Drags, undo, redo, Ctrl+S, crashes and an editor's saves in any order, against a model that knows each node by an id.
//!
//! The model prints the files, and reads them back through the loader. Every number that is set is a new one.

use std::collections::BTreeMap;

use fastrand::Rng;
use pinwheel::internals::diagnostic::SourceText;
use pinwheel::internals::edit::{Cause, Edits};
use pinwheel::internals::format::{Origin, Step, parse_scene};
use pinwheel::internals::source::Sources;

use super::Change as _;
use super::steps;
use crate::support::{Project, fuzz_seeds};

const FILES: [&str; 2] = ["scene.ron", "parts.ron"];
/// The file and the steps of each place that holds nodes. The first of the scene's nodes is the group.
const LISTS: [(usize, &str); 4] =
    [(0, "nodes"), (0, "nodes.0.children"), (1, "prefabs.p.children"), (0, "nodes.0.overrides")];
const OVERRIDES: usize = 3;
const FIELDS: [&str; 4] = ["position.0", "position.1", "position.2", "shape.radius"];

/// A node's id and the index of one of `FIELDS`.
type Key = (u32, usize);
type Values = BTreeMap<Key, u32>;

/// Its id is written as its `trail`'s width.
#[derive(Clone)]
struct Node {
    id: u32,
    name: Option<String>,
    has_position: bool,
}

struct Model {
    rng: Rng,
    project: Project,
    edits: Edits,
    last_number: u32,
    lists: [Vec<Node>; 4],
    on_disk: Values,
    shown: Values,
    /// For each value in conflict, what the panel expected and what it wants.
    conflicts: BTreeMap<Key, (u32, u32)>,
    done: Vec<Vec<(Key, u32, u32)>>,
    undone: Vec<Vec<(Key, u32, u32)>>,
}

impl Model {
    fn new(rng: Rng) -> Self {
        let mut model = Self {
            rng,
            project: Project::new(&[]),
            edits: Edits::default(),
            last_number: 0,
            lists: Default::default(),
            on_disk: Values::new(),
            shown: Values::new(),
            conflicts: BTreeMap::new(),
            done: Vec::new(),
            undone: Vec::new(),
        };
        for list in [0, 0, 0, 1, 1, 2, 2, OVERRIDES] {
            model.insert(list, 0);
        }
        model.print();
        model
    }

    fn number(&mut self) -> u32 {
        self.last_number += 1;
        self.last_number
    }

    fn insert(&mut self, list: usize, index: usize) {
        let (id, is_override) = (self.number(), list == OVERRIDES);
        let (name, has_position) =
            ((is_override || self.rng.bool()).then(|| format!("n{id}")), is_override || self.rng.bool());
        for field in 0..4 {
            let value = if has_position || field == 3 { self.number() } else { 0 };
            self.on_disk.insert((id, field), value);
            self.shown.insert((id, field), value);
        }
        self.lists[list].insert(index, Node { id, name, has_position });
    }

    /// Writes both files in a new layout.
    fn print(&mut self) {
        let gap = self.rng.choice([" ", "", "\n    ", " // Note.\n", " /* (name: \"n1\") */ "]).unwrap();
        let point = self.rng.choice(["", ".0"]).unwrap();
        let [nodes, children, in_prefab, overrides] = [0, 1, 2, 3].map(|list| {
            let print = |node: &Node| {
                let [x, y, z, radius] = [0, 1, 2, 3].map(|field| format!("{}{point}", self.on_disk[&(node.id, field)]));
                let mut fields =
                    vec![format!("shape: Sphere(radius: {radius})"), format!("trail: (width: {})", node.id)];
                fields.extend(node.has_position.then(|| format!("position: ({x},{gap}{y}, {z})")));
                fields.extend(node.name.iter().filter(|_| list != OVERRIDES).map(|name| format!("name: {name:?}")));
                self.rng.shuffle(&mut fields);
                let key = node
                    .name
                    .iter()
                    .filter(|_| list == OVERRIDES)
                    .map(|name| format!("{name:?}: "))
                    .collect::<String>();
                format!("{key}({}),{gap}", fields.join(&format!(",{gap}")))
            };
            self.lists[list].iter().map(print).collect::<String>()
        });
        let group = format!("(name: \"group\", prefab: \"p\", overrides: {{{overrides}}}, children: [{children}])");
        self.project.write(FILES[0], format!("Scene(include: [\"parts.ron\"],{gap}nodes: [{group}, {nodes}])"));
        self.project.write(FILES[1], format!("Scene(prefabs: {{\"p\": (children: [{in_prefab}])}})"));
    }

    fn source(&self, file: usize, with_changes: bool) -> SourceText {
        let path = self.project.path(FILES[file]);
        match self.edits.overlays().into_iter().find(|(own, _)| with_changes && *own == path) {
            Some((_, Some(text))) => SourceText::new(path, &text),
            _ => Sources::default().text(&path).unwrap(),
        }
    }

    /// The values by the loader's account, and the ids of the nodes that have a position.
    fn load(&self, with_changes: bool) -> (Values, Vec<u32>) {
        let scenes =
            [0, 1].map(|file| self.source(file, with_changes)).map(|source| parse_scene(&source).expect(&source.text));
        let group = &scenes[0].nodes[0];
        let nodes = scenes[0].nodes[1..].iter().chain(&group.children).chain(&scenes[1].prefabs["p"].node.children);
        let (mut values, mut placed) = (Values::new(), Vec::new());
        for node in nodes.map(|node| &**node).chain(group.overrides.as_ref().unwrap().values()) {
            let json = serde_json::to_value(node).unwrap();
            let number = |pointer| json.pointer(pointer).and_then(|value| value.as_f64()).unwrap_or(0.0) as u32;
            let id = number("/trail/width");
            let pointers = ["/position/0", "/position/1", "/position/2", "/shape/Sphere/radius"];
            values.extend(pointers.into_iter().enumerate().map(|(field, pointer)| ((id, field), number(pointer))));
            placed.extend(node.position.map(|_| id));
        }
        (values, placed)
    }

    fn pick(&mut self) -> Option<(usize, usize)> {
        let list = self.rng.usize(..4);
        self.rng.choice(0..self.lists[list].len()).map(|index| (list, index))
    }

    fn place_of(&self, (id, field): Key) -> Option<(usize, Vec<Step>)> {
        self.lists.iter().zip(LISTS).enumerate().find_map(|(list, (nodes, (file, path)))| {
            let index = nodes.iter().position(|node| node.id == id)?;
            let item = if list == OVERRIDES {
                nodes[index].name.clone()?
            } else {
                (index + usize::from(list == 0)).to_string()
            };
            Some((file, steps(&format!("{path}.{item}.{}", FIELDS[field]))))
        })
    }

    fn origin(&self, key: Key) -> Origin {
        let (file, steps) = self.place_of(key).unwrap();
        Origin { source: self.source(file, true), steps }
    }

    /// The rule under test. Says whether the node is still there.
    fn apply(&mut self, key: Key, from: u32, to: u32) -> bool {
        let Some(value) = self.shown.get_mut(&key) else { return false };
        let earlier = self.conflicts.remove(&key);
        let expected = earlier.map_or(from, |(expected, _)| expected);
        if [from, to].contains(value) {
            *value = to;
        } else if expected != to {
            self.conflicts.insert(key, (expected, to));
        }
        true
    }

    /// Changes the model of the files as an editor would. Says whether that removed a node with something unsaved.
    fn edit_outside(&mut self, near: Option<Key>) -> bool {
        let Some((list, index)) = self.pick() else { return false };
        let id = self.lists[list][index].id;
        match self.rng.u8(..9) {
            0..3 => {
                let unsaved = self.shown.keys().filter(|key| self.shown[key] != self.on_disk[key]).copied().chain(near);
                let unsaved = self.rng.choice(Vec::from_iter(unsaved)).filter(|key| self.shown.contains_key(key));
                let key = (unsaved.filter(|_| self.rng.bool()).map_or(id, |(id, _)| id), self.rng.usize(..4));
                self.lists.iter_mut().flatten().for_each(|node| node.has_position |= node.id == key.0 && key.1 < 3);
                let typed = self.number();
                let (saved, mine) = (self.on_disk.insert(key, typed).unwrap(), self.shown.insert(key, typed).unwrap());
                let earlier = self.conflicts.remove(&key);
                for (from, to) in (saved != mine).then_some((saved, mine)).into_iter().chain(earlier) {
                    self.apply(key, from, to);
                }
            }
            3 => self.insert(list, index),
            4 => {
                let node = self.lists[list].remove(index);
                let list = if list < 2 { self.rng.usize(..2) } else { list };
                let index = self.rng.usize(..=self.lists[list].len());
                self.lists[list].insert(index, node);
            }
            5 if list != OVERRIDES => {
                self.lists[list][index].name = Some(format!("n{}", self.number())).filter(|_| self.rng.bool())
            }
            6 => {
                self.lists[list].remove(index);
                if self.rng.bool() {
                    self.insert(list, index);
                }
                let is_unsaved = |field| {
                    let key = (id, field);
                    (self.shown.remove(&key) != self.on_disk.remove(&key)) | self.conflicts.remove(&key).is_some()
                };
                return (0..4).map(is_unsaved).fold(false, |any, this| any | this);
            }
            _ => {}
        }
        false
    }

    fn editor_saves(&mut self) {
        let has_lost_change = self.edit_outside(None);
        self.print();
        assert_eq!(self.edits.refresh(), []);
        self.drop_lost_changes(has_lost_change);
    }

    /// A change to a node that is gone must be reported. The user then drops it, in the middle of a drag or not.
    fn drop_lost_changes(&mut self, is_expected: bool) {
        let lost =
            Vec::from_iter(self.edits.conflicts().into_iter().filter(|conflict| conflict.cause != Cause::Changed));
        // Adding or removing `position: (0, 0, 0)` is a change too, though the model does not see it.
        let is_unseen = |ron: &Option<String>| ron.as_ref().is_none_or(|ron| ron.starts_with('('));
        assert!(if is_expected { !lost.is_empty() } else { lost.iter().all(|lost| is_unseen(&lost.mine)) }, "{lost:?}");
        lost.iter().for_each(|conflict| self.edits.resolve(conflict, false).unwrap());
    }

    fn drag(&mut self) {
        let Some((list, index)) = self.pick() else { return };
        let key = (self.lists[list][index].id, self.rng.usize(..4));
        let origin = self.origin(key);
        self.undone.clear();
        self.done.push(Vec::new());
        for frame in 0..3 {
            let (from, to) = (self.shown[&key], self.number());
            self.edits.set(&origin, &to.to_string()).unwrap();
            self.apply(key, from, to);
            self.done.last_mut().unwrap().push((key, from, to));
            if frame == 1 && self.rng.u8(..4) == 0 {
                let has_lost_change = self.edit_outside(Some(key));
                self.print();
                assert_eq!(self.edits.refresh(), []);
                if self.conflicts.contains_key(&key) || !self.shown.contains_key(&key) {
                    // The rest of the drag must land nowhere.
                    self.edits.set(&origin, "999999").unwrap();
                }
                let is_over = has_lost_change
                    || !self.shown.contains_key(&key)
                    || self.conflicts.keys().any(|own| own.0 == key.0);
                let is_over = is_over || self.edits.conflicts().iter().any(|conflict| conflict.cause != Cause::Changed);
                self.drop_lost_changes(has_lost_change);
                if is_over {
                    break;
                }
            }
        }
        let step = self.done.last_mut().unwrap();
        *step = vec![(key, step[0].1, step[step.len() - 1].2)];
        self.edits.finish_step();
    }

    fn undo_or_redo(&mut self, is_undo: bool) {
        let Some(step) = (if is_undo { &mut self.done } else { &mut self.undone }).pop() else { return };
        if is_undo {
            self.edits.undo()
        } else {
            self.edits.redo()
        }
        let step = Vec::from_iter(step.into_iter().rev().map(|(key, from, to)| (key, to, from)));
        let lost = step.iter().filter(|&&(key, from, to)| !self.apply(key, from, to)).count();
        self.drop_lost_changes(lost > 0);
        (if is_undo { &mut self.undone } else { &mut self.done }).push(step);
    }

    fn save(&mut self) {
        let refused = self.edits.save().len();
        let file_of = |key| self.place_of(key).unwrap().0;
        let is_blocked = [0, 1].map(|file| self.conflicts.keys().any(|&key| file_of(key) == file));
        assert_eq!(refused, is_blocked.iter().filter(|blocked| **blocked).count());
        let saved = Vec::from_iter(self.shown.clone().into_iter().filter(|&(key, _)| !is_blocked[file_of(key)]));
        self.on_disk.extend(saved);
        let (_, placed) = self.load(false);
        self.lists.iter_mut().flatten().for_each(|node| node.has_position = placed.contains(&node.id));
    }

    fn resolve(&mut self) {
        let Some((&key, &(_, mine))) = self.rng.choice(&self.conflicts) else { return };
        let (origin, keep_mine) = (self.origin(key), self.rng.bool());
        let conflicts = self.edits.conflicts();
        let conflict = conflicts.iter().find(|it| *it.path == *origin.source.path && it.steps == origin.steps);
        self.edits.resolve(conflict.unwrap(), keep_mine).unwrap();
        self.conflicts.remove(&key);
        if keep_mine {
            self.done.push(vec![(key, self.shown.insert(key, mine).unwrap(), mine)]);
            self.undone.clear();
        }
    }

    fn crash(&mut self) {
        let unsaved = std::mem::take(&mut self.edits).unsaved();
        let changed = self.shown.iter().filter(|(key, value)| self.on_disk[key] != **value);
        let step = Vec::from_iter(changed.map(|(&key, &value)| (key, self.on_disk[&key], value)));
        let has_lost_change = self.edit_outside(None);
        self.print();
        self.edits.restore(unsaved, &FILES.map(|file| self.project.path(file)));
        assert_eq!(self.edits.refresh(), []);
        (self.done, self.undone) = (Vec::from_iter(self.edits.can_undo().then_some(step)), Vec::new());
        self.drop_lost_changes(has_lost_change);
    }

    fn check(&self) {
        assert_eq!(self.load(false).0, self.on_disk);
        assert_eq!(self.load(true).0, self.shown);
        let number = |ron: Option<String>| ron.unwrap().parse::<f64>().unwrap() as u32;
        let found =
            self.edits.conflicts().into_iter().map(|it| (Step::spell(&it.steps), number(it.mine), number(it.theirs)));
        let expected = self
            .conflicts
            .iter()
            .map(|(&key, &(_, mine))| (Step::spell(&self.origin(key).steps), mine, self.shown[&key]));
        let [mut found, mut expected] = [Vec::from_iter(found), Vec::from_iter(expected)];
        found.sort();
        expected.sort();
        assert_eq!(found, expected);
        assert_eq!((self.edits.can_undo(), self.edits.can_redo()), (!self.done.is_empty(), !self.undone.is_empty()));
    }
}

#[test]
fn every_value_is_what_the_model_says_after_each_action() {
    fuzz_seeds(60, |rng| {
        let mut model = Model::new(rng.fork());
        for _ in 0..40 {
            match model.rng.u8(..20) {
                0..5 => model.drag(),
                5..8 => model.undo_or_redo(true),
                8..10 => model.undo_or_redo(false),
                10..12 => model.save(),
                12 => model.resolve(),
                13 => model.crash(),
                _ => model.editor_saves(),
            }
            model.check();
        }
    });
}

/// Many edits in one save can make a node unrecognisable. That may cost a conflict, but never a value.
#[test]
fn after_many_edits_in_one_save_no_change_lands_on_another_value() {
    fuzz_seeds(150, |rng| {
        let mut model = Model::new(rng.fork());
        for _ in 0..4 {
            let Some((list, index)) = model.pick() else { continue };
            let (key, value) = ((model.lists[list][index].id, model.rng.usize(..4)), model.number());
            model.edits.set(&model.origin(key), &value.to_string()).unwrap();
            model.shown.insert(key, value);
        }
        for _ in 0..6 {
            model.edit_outside(None);
        }
        model.print();
        assert_eq!(model.edits.refresh(), []);
        let (found, _) = model.load(true);
        assert!(found.iter().all(|(key, value)| [model.shown[key], model.on_disk[key]].contains(value)));
        assert!(found == model.shown || !model.edits.conflicts().is_empty());
    });
}
