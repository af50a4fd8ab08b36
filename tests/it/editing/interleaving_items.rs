//! Nodes, keys and markers come, go, move and are renamed among undo, redo, Ctrl+S, crashes and an editor's saves.
//!
//! The model knows each thing by an id, prints the file, and reads it back through the loader.

use std::collections::BTreeMap;

use fastrand::Rng;
use pinwheel::internals::diagnostic::SourceText;
use pinwheel::internals::edit::Edits;
use pinwheel::internals::format::{Node, Origin, Step, parse_scene};
use pinwheel::internals::source::Sources;

use super::Change as _;
use super::steps;
use crate::support::{Project, fuzz_seeds};

const ROOT: u32 = 0;
/// The nodes up to this id stay, and both sides put things in them.
const LAST_SHARED: u32 = 2;

#[derive(Clone, Copy, Debug, PartialEq)]
enum Sort {
    /// Its id is its trail's width.
    Node,
    /// Its id is its value's x.
    Key,
    /// Its id is its time.
    Marker,
}

#[derive(Clone, Copy, Debug, PartialEq)]
struct Thing {
    sort: Sort,
    parent: u32,
    /// A key's time, or the number in a name. A node with 0 has no name.
    label: u32,
    /// A node's scale or a key's y.
    value: u32,
}

type Things = BTreeMap<u32, Thing>;
/// What each id was before a step and after it.
type Difference = Vec<(u32, Option<Thing>, Option<Thing>)>;

/// Each thing and its steps, in the file's order.
fn load(source: &SourceText) -> Vec<(u32, Thing, Vec<Step>)> {
    fn visit(nodes: &[std::sync::Arc<Node>], list: &str, parent: u32, found: &mut Vec<(u32, Thing, Vec<Step>)>) {
        for (index, node) in nodes.iter().enumerate() {
            let (id, path) = (node.trail.as_ref().unwrap().width.0 as u32, format!("{list}.{index}"));
            let label = node.name.as_ref().map_or(0, |name| name[1..].parse().unwrap());
            let value = node.scale.unwrap().0.dvec3().x as u32;
            found.push((id, Thing { sort: Sort::Node, parent, label, value }, steps(&path)));
            let keys = node.keys.iter().flat_map(|tracks| &tracks["position"].keys);
            let mut last = 0;
            for (index, key) in keys.enumerate() {
                let label = key.at.seconds(&Default::default()).unwrap() as u32;
                assert!(std::mem::replace(&mut last, label) < label, "keys out of order");
                let [own, value, _]: [u32; 3] = pinwheel::internals::format::from_ron(&key.value.0).unwrap();
                let thing = Thing { sort: Sort::Key, parent: id, label, value };
                found.push((own, thing, steps(&format!("{path}.keys.position.{index}"))));
            }
            visit(&node.children, &format!("{path}.children"), id, found);
        }
    }
    let (scene, mut found) = (parse_scene(source).expect(&source.text), Vec::new());
    visit(&scene.nodes, "nodes", ROOT, &mut found);
    for (name, time) in scene.markers.iter() {
        let thing = Thing { sort: Sort::Marker, parent: ROOT, label: name[1..].parse().unwrap(), value: 0 };
        found.push((time.0 as u32, thing, steps(&format!("markers.{name}"))));
    }
    found
}

fn things(source: &SourceText) -> Things {
    let all = load(source);
    let things = Things::from_iter(all.iter().map(|(id, thing, _)| (*id, *thing)));
    assert_eq!(things.len(), all.len(), "something is there twice in {}", source.text);
    things
}

fn is_within(things: &Things, mut id: u32, top: u32) -> bool {
    while id != top && id != ROOT {
        id = things[&id].parent;
    }
    id == top
}

fn spell(id: u32, Thing { sort, label, value, .. }: Thing, inside: &str) -> String {
    let name = if label == 0 { String::new() } else { format!("name: \"n{label}\", ") };
    match sort {
        Sort::Node => format!("({name}trail: (width: {id}), scale: {value}{inside})"),
        Sort::Key => format!("(at: {label}, value: ({id}, {value}, 0))"),
        Sort::Marker => format!("\"m{label}\": {id}"),
    }
}

/// `layout` is what follows an opening bracket, what follows an item, and a comment to put for the `%` in that.
fn print(all: &[(u32, Thing)], sort: Sort, parent: u32, layout: [&str; 3]) -> String {
    let mut own = Vec::from_iter(all.iter().filter(|(_, thing)| (thing.sort, thing.parent) == (sort, parent)));
    own.sort_by_key(|(_, thing)| if sort == Sort::Key { thing.label } else { 0 });
    let item = |&&(id, thing): &&(u32, Thing)| {
        let [keys, children] = [Sort::Key, Sort::Node].map(|sort| print(all, sort, id, layout));
        let keys = if keys.is_empty() { keys } else { format!(", keys: {{\"position\": [{keys}]}}") };
        let children = if children.is_empty() { children } else { format!(", children: [{children}]") };
        // The editor leaves the panel's new things without comments, as one would be a change to them.
        let comment = if id % 2 == 0 || id < 100 { layout[2].replace('#', &id.to_string()) } else { String::new() };
        format!("{}{}", spell(id, thing, &format!("{keys}{children}")), layout[1].replace('%', &comment))
    };
    own.first().map_or_else(String::new, |_| format!("{}{}", layout[0], own.iter().map(item).collect::<String>()))
}

struct Model {
    rng: Rng,
    project: Project,
    edits: Edits,
    /// Whether either side may change anything. Otherwise odd ids are the panel's and even ones the editor's.
    is_contested: bool,
    layout: [&'static str; 3],
    last_number: u32,
    /// The times that each side has ever given a key.
    used_times: [Vec<u32>; 2],
    shown: Things,
    /// Each step, with the text before it and after it.
    done: Vec<(Difference, [String; 2])>,
    undone: Vec<(Difference, [String; 2])>,
}

const PANEL: usize = 1;
const EDITOR: usize = 0;

impl Model {
    fn new(mut rng: Rng, is_contested: bool) -> Self {
        let layouts =
            [["", ", ", ""], ["\n  ", ",%\n  ", " // c#"], ["\r\n\t", ",\r\n\r\n\t", ""], ["", "%,", " /* c# */"]];
        let mut model = Self {
            layout: rng.choice(layouts).unwrap(),
            rng,
            project: Project::new(&[]),
            edits: Edits::default(),
            is_contested: false,
            last_number: 10,
            used_times: Default::default(),
            shown: Things::from_iter(
                [1, 2].map(|id| (id, Thing { sort: Sort::Node, parent: ROOT, label: id, value: 1 })),
            ),
            done: Vec::new(),
            undone: Vec::new(),
        };
        for side in [PANEL, EDITOR].repeat(7) {
            let (id, thing) = model.new_thing(&model.shown.clone(), side);
            model.shown.insert(id, thing);
        }
        model.used_times = [(); 2].map(|()| model.used_times.concat());
        (model.is_contested, model.last_number) = (is_contested, 100);
        model.print(&Vec::from_iter(model.shown.clone()));
        model
    }

    fn print(&mut self, all: &[(u32, Thing)]) {
        let [markers, nodes] = [Sort::Marker, Sort::Node].map(|sort| print(all, sort, ROOT, self.layout));
        let seed = self.number();
        self.project.write("scene.ron", format!("Scene(seed: {seed}, markers: {{{markers}}}, nodes: [{nodes}])"));
    }

    fn source(&self, with_changes: bool) -> SourceText {
        match self.edits.overlays().pop().filter(|_| with_changes) {
            Some((path, Some(text))) => SourceText::new(path, &text),
            _ => Sources::default().text(&self.project.path("scene.ron")).unwrap(),
        }
    }

    fn number(&mut self) -> u32 {
        self.last_number += 2;
        self.last_number
    }

    /// Where the sides are in contest, one may take a time that the other has taken.
    fn new_label(&mut self, sort: Sort, side: usize) -> u32 {
        if sort != Sort::Key {
            return self.number();
        }
        let (most, used) =
            if self.is_contested { (40, self.used_times[side].clone()) } else { (999, self.used_times.concat()) };
        let time = self.rng.choice(Vec::from_iter((1..most).filter(|time| !used.contains(time)))).unwrap();
        self.used_times[side].push(time);
        time
    }

    fn owns(&self, side: usize, id: u32) -> bool {
        id > LAST_SHARED && (self.is_contested || id as usize % 2 == side)
    }

    fn new_parent(&mut self, things: &Things, side: usize, sort: Sort, is_fit: impl Fn(u32) -> bool) -> u32 {
        let is_open = |id: &u32| *id <= LAST_SHARED || (self.owns(side, *id) && things[id].label != 0);
        let nodes = things.keys().filter(|id| things[id].sort == Sort::Node).copied().filter(is_open);
        let parents = Vec::from_iter(nodes.chain((sort == Sort::Node).then_some(ROOT)).filter(|id| is_fit(*id)));
        if sort == Sort::Marker { ROOT } else { self.rng.choice(parents).unwrap() }
    }

    fn new_thing(&mut self, things: &Things, side: usize) -> (u32, Thing) {
        let sort = self.rng.choice([Sort::Node, Sort::Node, Sort::Key, Sort::Key, Sort::Key, Sort::Marker]).unwrap();
        let label = if sort == Sort::Node && self.rng.u8(..3) == 0 { 0 } else { self.new_label(sort, side) };
        let (parent, value) = (self.new_parent(things, side, sort, |_| true), self.number());
        (
            self.number() + side as u32,
            Thing { sort, parent, label, value: if sort == Sort::Marker { 0 } else { value } },
        )
    }

    /// A thing, and what a side makes of it.
    fn choose(&mut self, things: &Things, side: usize) -> (u32, Option<Thing>) {
        let own = Vec::from_iter(things.keys().copied().filter(|&id| self.owns(side, id)));
        let Some(id) = self.rng.choice(own).filter(|_| self.rng.u8(..4) > 0) else {
            let (id, thing) = self.new_thing(things, side);
            return (id, Some(thing));
        };
        let mut thing = things[&id];
        match (self.rng.u8(..4), thing.sort) {
            (0, _) => return (id, None),
            (1, Sort::Node) => {
                thing.parent = self.new_parent(things, side, Sort::Node, |it| !is_within(things, it, id))
            }
            (2, Sort::Node | Sort::Key) => thing.value = self.number(),
            _ => thing.label = self.new_label(thing.sort, side),
        }
        (id, Some(thing))
    }

    fn changed(things: &Things, id: u32, thing: Option<Thing>) -> Things {
        let mut changed = things.clone();
        changed.retain(|&other, _| thing.is_some() || !is_within(things, other, id));
        changed.extend(thing.map(|thing| (id, thing)));
        changed
    }

    /// One to three changes in one step, all with origins from the text before it where that has the thing.
    fn panel_edits(&mut self) {
        let (before, first) = (self.shown.clone(), self.source(true));
        for _ in 0..self.rng.u8(1..4) {
            let (id, new) = self.choose(&self.shown.clone(), PANEL);
            let (old, sources) = (self.shown.get(&id).copied(), [first.clone(), self.source(true)]);
            let at = |id: u32| {
                let find = |source: &SourceText| {
                    let steps = load(source).into_iter().find(|(own, ..)| *own == id)?.2;
                    Some(Origin { source: source.clone(), steps })
                };
                sources.iter().find_map(find).unwrap_or_else(|| Origin::root(&sources[1]))
            };
            let list = |thing: Thing| match (thing.sort, thing.parent) {
                (Sort::Key, parent) => at(parent).join("keys").join("position"),
                (_, ROOT) => at(ROOT).join("nodes"),
                (_, parent) => at(parent).join("children"),
            };
            let is_earlier =
                |new: Thing, it: &Thing| (it.sort, it.parent) == (new.sort, new.parent) && it.label < new.label;
            let index =
                new.map_or(0, |new| self.shown.iter().filter(|(own, it)| **own != id && is_earlier(new, it)).count());
            let edits = &mut self.edits;
            let outcome = match (old, new) {
                (_, None) => edits.remove(&at(id)),
                (None, Some(Thing { sort: Sort::Marker, label, .. })) => {
                    edits.set(&at(ROOT).join("markers").join(&*format!("m{label}")), &id.to_string())
                }
                (None, Some(new)) => edits.insert(&list(new), index, &spell(id, new, "")),
                (Some(old), Some(new)) => match new.sort {
                    Sort::Marker => edits.rename(&at(id), &format!("m{}", new.label)),
                    Sort::Key if old.label != new.label => edits
                        .set(&at(id).join("at"), &new.label.to_string())
                        .and_then(|()| edits.move_item(&at(id), &list(new), index)),
                    Sort::Key => edits.set(&at(id).join("value").join(1), &new.value.to_string()),
                    _ if old.label != new.label => edits.set(&at(id).join("name"), &format!("\"n{}\"", new.label)),
                    _ if old.value != new.value => edits.set(&at(id).join("scale"), &new.value.to_string()),
                    _ => edits.move_item(&at(id), &list(new), index),
                },
            };
            outcome.unwrap();
            self.shown = Self::changed(&self.shown, id, new);
        }
        let steps_before = self.done.len();
        self.edits.finish_step();
        if self.edits.steps_done() > steps_before {
            let texts = [first, self.source(true)].map(|source| source.text.to_string());
            self.done.push((difference(&before, &self.shown), texts));
        }
        self.undone.truncate(if self.edits.can_redo() { usize::MAX } else { 0 });
    }

    /// Returns what it has changed.
    fn editor_saves(&mut self, changes: usize) -> Difference {
        let mut order = Vec::from_iter(load(&self.source(false)).into_iter().map(|(id, ..)| id));
        let before = things(&self.source(false));
        let mut after = before.clone();
        for _ in 0..changes {
            let (id, thing) = self.choose(&after, EDITOR);
            after = Self::changed(&after, id, thing);
            if before.get(&id).map(|old| old.parent) != thing.map(|new| new.parent) {
                order.retain(|other| *other != id);
                order.insert(self.rng.usize(..=order.len()), id);
            }
        }
        self.print(&Vec::from_iter(order.into_iter().filter_map(|id| Some((id, *after.get(&id)?)))));
        difference(&before, &after)
    }

    fn lay_over(&mut self, difference: &Difference) {
        for &(id, _, thing) in difference {
            self.shown.remove(&id);
            self.shown.extend(thing.map(|thing| (id, thing)));
        }
    }

    fn undo_or_redo(&mut self, is_undo: bool) {
        let Some((step, [before, after])) = (if is_undo { &mut self.done } else { &mut self.undone }).pop() else {
            return;
        };
        let is_untouched = *self.source(true).text == after;
        if is_undo {
            self.edits.undo()
        } else {
            self.edits.redo()
        }
        assert!(!is_untouched || *self.source(true).text == before);
        let step = Vec::from_iter(step.into_iter().map(|(id, old, new)| (id, new, old)));
        self.lay_over(&step);
        (if is_undo { &mut self.undone } else { &mut self.done }).push((step, [after, before]));
    }

    /// Goes through the journal's format.
    fn crash(&mut self, changes: usize) -> Difference {
        let record = serde_json::to_string(&std::mem::take(&mut self.edits).unsaved()).unwrap();
        let step = difference(&things(&self.source(false)), &self.shown);
        let theirs = self.editor_saves(changes);
        self.edits.restore(serde_json::from_str(&record).unwrap(), &[self.project.path("scene.ron")]);
        (self.done, self.undone) =
            (Vec::from_iter(self.edits.can_undo().then(|| (step, Default::default()))), Vec::new());
        theirs
    }
}

fn difference(before: &Things, after: &Things) -> Difference {
    let ids = before.keys().chain(after.keys().filter(|id| !before.contains_key(id)));
    ids.map(|id| (*id, before.get(id).copied(), after.get(id).copied())).filter(|(_, old, new)| old != new).collect()
}

#[test]
fn changes_to_different_things_always_merge_and_undo_restores_the_bytes() {
    fuzz_seeds(60, |rng| {
        let (mut model, mut story) = (Model::new(rng.fork(), false), String::new());
        for _ in 0..30 {
            let action = model.rng.u8(..20);
            match action {
                0..6 => model.panel_edits(),
                6..10 => model.undo_or_redo(true),
                10..12 => model.undo_or_redo(false),
                12..14 => assert_eq!(model.edits.save(), []),
                _ => {
                    let theirs = if action == 14 { model.crash(1) } else { model.editor_saves(1) };
                    assert_eq!(model.edits.refresh(), []);
                    model.lay_over(&theirs);
                }
            }
            let source = model.source(true);
            story += &format!("after action {action}:\n{}\n", source.text);
            assert_eq!(model.edits.conflicts(), [], "{story}");
            assert_eq!(difference(&model.shown, &things(&source)), [], "{story}");
            let is_noted = |id: &u32| model.source(false).text.contains(&format!("// c{id}\n"));
            assert!(
                model.shown.keys().filter(|id| is_noted(id)).all(|id| source.text.contains(&format!("// c{id}\n"))),
                "{story}"
            );
        }
    });
}

#[test]
fn changes_to_the_same_things_are_never_lost_silently_or_laid_on_another() {
    fuzz_seeds(300, |rng| {
        let mut model = Model::new(rng.fork(), true);
        let (base, base_text) = (model.shown.clone(), model.source(false).text);
        (0..3).for_each(|_| model.panel_edits());
        let (mine, my_text) = (model.shown.clone(), model.source(true).text);
        drop(if model.rng.bool() { model.crash(4) } else { model.editor_saves(4) });
        assert_eq!(model.edits.refresh(), []);
        let (theirs, merged) = (things(&model.source(false)), things(&model.source(true)));
        let story = format!(
            "{base_text}\nmine:\n{my_text}\ntheirs:\n{}\nmerged:\n{}",
            model.source(false).text,
            model.source(true).text
        );
        let parts: [fn(&Thing) -> u32; 3] = [|it| it.parent, |it| it.label, |it| it.value];
        for (id, part) in
            [&base, &mine, &theirs].into_iter().flat_map(Things::keys).flat_map(|id| parts.map(|it| (id, it)))
        {
            let [base, mine, theirs, merged] = [&base, &mine, &theirs, &merged].map(|things| things.get(id).map(part));
            assert!(theirs == base || merged == theirs, "the editor's {id} is lost: {story}");
            let is_told = !model.edits.conflicts().is_empty();
            assert!(merged == if mine == base { theirs } else { mine } || is_told, "the panel's {id} is lost: {story}");
            // Of a series of changes to one thing, a conflict may hold back only the later ones.
            assert!(mine != base || merged == theirs, "{id} has another's change: {story}");
        }
        while let Some(conflict) = model.rng.choice(model.edits.conflicts()) {
            if model.edits.resolve(&conflict, model.rng.bool()).is_err() {
                model.edits.resolve(&conflict, false).unwrap();
            }
        }
        assert_eq!(model.edits.save(), [], "{story}");
        things(&model.source(false));
    });
}
