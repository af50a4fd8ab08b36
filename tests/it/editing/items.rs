//! Inserting, removing, moving and renaming while an editor saves the same file.

use pinwheel::Diagnostic;
use pinwheel::internals::edit::{Cause, Edits};
use pinwheel::internals::format::Origin;
use pinwheel::internals::source::Sources;

use super::Change as _;
use super::steps;
use crate::support::Project;

type At<'a> = &'a dyn Fn(&str) -> Origin;

struct Case {
    project: Project,
    edits: Edits,
    spell: fn(&str) -> String,
}

impl Case {
    fn new(spell: fn(&str) -> String, before: &str, edit: impl Fn(&mut Edits, At) -> Result<(), Diagnostic>) -> Self {
        let (project, mut edits) = (Project::with_scene(&spell(before)), Edits::default());
        let source = Sources::default().text(&project.path("scene.ron")).unwrap();
        edit(&mut edits, &|path| Origin { source: source.clone(), steps: steps(path) }).unwrap();
        edits.finish_step();
        Self { project, edits, spell }
    }

    fn editor_saves(mut self, theirs: &str) -> Self {
        self.project.write("scene.ron", (self.spell)(theirs));
        assert_eq!(self.edits.refresh(), []);
        self
    }

    #[track_caller]
    fn saves(mut self, expected: &str) -> Self {
        assert_eq!(self.edits.conflicts(), []);
        assert_eq!(self.edits.save(), []);
        assert_eq!(self.project.read("scene.ron"), (self.spell)(expected));
        self
    }

    /// There must be just this conflict, and it must stop Ctrl+S.
    #[track_caller]
    fn settles(mut self, cause: Cause, keep_mine: bool) -> Self {
        let conflicts = self.edits.conflicts();
        assert_eq!(Vec::from_iter(conflicts.iter().map(|conflict| conflict.cause)), [cause]);
        assert_eq!(self.edits.save().len(), 1);
        self.edits.resolve(&conflicts[0], keep_mine).unwrap();
        self
    }

    fn undo(mut self) -> Self {
        self.edits.undo();
        self
    }

    fn redo(mut self) -> Self {
        self.edits.redo();
        self
    }
}

/// A scene with one track, from `time=value` pairs.
fn track(pairs: &str) -> String {
    let key = |pair: &str| format!("(at: {})", pair.replace('=', ", value: "));
    let keys = Vec::from_iter(pairs.split_whitespace().map(key)).join(", ");
    format!("(markers: {{\"m\": 5}}, keys: {{\"exposure\": [{keys}]}})")
}

fn fields(fields: &str) -> String {
    format!("({})", fields.replace('\'', "\""))
}

#[test]
fn keys_that_both_add_are_merged_in_order_of_time() {
    let add = || Case::new(track, "0=1 9=1", |edits, at| edits.insert(&at("keys.exposure"), 1, "(at: 4, value: 7)"));
    add().editor_saves("0=1 2=3 9=1").saves("0=1 2=3 4=7 9=1").undo().saves("0=1 2=3 9=1");
    add().editor_saves("0=1 \"m\"=3 9=1").saves("0=1 4=7 \"m\"=3 9=1");
    add().editor_saves("0=1 3=1").saves("0=1 3=1 4=7");
    add().editor_saves("0=2 4.0=7 9=1").saves("0=2 4.0=7 9=1").undo().saves("0=2 9=1");
    add().editor_saves("0=1 4=3 9=1").settles(Cause::Taken, false).saves("0=1 4=3 9=1");
    add().editor_saves("0=1 4=3 9=1").settles(Cause::Taken, true).saves("0=1 4=7 9=1").undo().saves("0=1 4=3 9=1");
    add().editor_saves("0=1 4=3 9=1").undo().saves("0=1 4=3 9=1");
    add().editor_saves("0=1 4=3 9=1").editor_saves("0=1 5=3 9=1").saves("0=1 4=7 5=3 9=1");
}

#[test]
fn a_key_is_known_by_its_time() {
    let set = || Case::new(track, "0=1 1=1 2=1", |edits, at| edits.set(&at("keys.exposure.1.value"), "7"));
    set().editor_saves("0.5=1 0.7=1 1=1 2=1").saves("0.5=1 0.7=1 1=7 2=1");
    set().editor_saves("1=1 2=1").saves("1=7 2=1");
    set().editor_saves("0=1 1.5=1 2=1").saves("0=1 1.5=7 2=1");
    set().editor_saves("0=1 2=1").settles(Cause::Gone, false).saves("0=1 2=1");
    set().editor_saves("0=1 1=3 2=1").settles(Cause::Changed, true).saves("0=1 1=7 2=1");

    let remove = || Case::new(track, "0=1 1=1 2=1", |edits, at| edits.remove(&at("keys.exposure.1")));
    remove().editor_saves("0=1 0.5=1 1=1 2=4").saves("0=1 0.5=1 2=4").undo().saves("0=1 0.5=1 1=1 2=4");
    remove().editor_saves("0=3 2=1").saves("0=3 2=1").undo().saves("0=3 1=1 2=1");
    remove().editor_saves("0=1 1=3 2=1").settles(Cause::Changed, false).saves("0=1 1=3 2=1");
    remove().editor_saves("0=1 1=3 2=1").settles(Cause::Changed, true).saves("0=1 2=1");
    remove().saves("0=1 2=1").editor_saves("0=1 1=3 2=1").undo().settles(Cause::Taken, false).saves("0=1 1=3 2=1");
}

#[test]
fn a_drag_of_keys_past_others_is_one_step() {
    let drag = || {
        Case::new(track, "0=1 1=2 3.5=3 6.5=4", |edits, at| {
            for shift in [1, 3, 4, 8, 2, 4] {
                let mut times = [(0, f64::from(shift)), (1, f64::from(shift + 1)), (2, 3.5), (3, 6.5)];
                for (key, time) in &times[..2] {
                    edits.set(&at("keys.exposure").join(*key).join("at"), &time.to_string())?;
                }
                times.sort_by(|one, other| one.1.total_cmp(&other.1));
                for (index, (key, _)) in times.into_iter().enumerate() {
                    edits.move_item(&at("keys.exposure").join(key), &at("keys.exposure"), index)?;
                }
            }
            Ok(())
        })
    };
    let undone = drag().undo();
    assert_eq!((undone.edits.is_dirty(), undone.edits.can_undo()), (false, false));
    undone.redo().saves("3.5=3 4=1 5=2 6.5=4");
    let merged = drag().editor_saves("0=1 1=9 2=5 3.5=3 4.5=6 6.5=4").saves("2=5 3.5=3 4=1 4.5=6 5=9 6.5=4");
    merged.undo().saves("0=1 1=9 2=5 3.5=3 4.5=6 6.5=4");
    drag().editor_saves("0=1 1=2 3.5=3 5=8 6.5=4").settles(Cause::Taken, false).saves("1=2 3.5=3 4=1 5=8 6.5=4");
    drag().editor_saves("0=1 1=2 3.5=3 5=8 6.5=4").settles(Cause::Taken, true).saves("3.5=3 4=1 5=2 6.5=4");
    drag().editor_saves("0=1 2=2 3.5=3 6.5=4").settles(Cause::Changed, true).saves("3.5=3 4=1 5=2 6.5=4");
}

#[test]
fn keys_stay_with_a_track_that_is_made_on_both_sides_or_gets_settings() {
    let add =
        |before| Case::new(fields, before, |edits, at| edits.insert(&at("keys.exposure"), 1, "(at: 4, value: 7)"));
    let both = "keys: {'exposure': [(at: 0, value: 1), (at: 4, value: 7)]}";
    add("seed: 1").editor_saves("keys: {'exposure': [(at: 0, value: 1)]}").saves(both);
    add("keys: {'exposure': [(at: 0, value: 1)]}")
        .editor_saves("keys: {'exposure': (keys: [(at: 0, value: 1)], looped: true)}")
        .saves("keys: {'exposure': (keys: [(at: 0, value: 1), (at: 4, value: 7)], looped: true)}")
        .editor_saves(both)
        .undo()
        .saves("keys: {'exposure': [(at: 0, value: 1)]}");
}

#[test]
fn a_clip_is_known_by_its_file_and_its_place() {
    let before = "audio: [(file: 'a.wav', at: 1), (file: 'a.wav', at: 2), (file: 'b.wav', at: 2)]";
    let set = |clip: usize| {
        Case::new(fields, before, move |edits, at| edits.set(&at("audio").join(clip).join("volume"), "7"))
    };
    set(1)
        .editor_saves("audio: [(file: 'b.wav', at: 2), (file: 'a.wav', at: 2, looped: true)]")
        .saves("audio: [(file: 'b.wav', at: 2), (file: 'a.wav', at: 2, looped: true, volume: 7)]");
    set(2)
        .editor_saves("audio: [(file: 'b.wav', at: 5, looped: true), (file: 'a.wav', at: 1), (file: 'a.wav', at: 2)]")
        .saves(
            "audio: [(file: 'b.wav', at: 5, looped: true, volume: 7), (file: 'a.wav', at: 1), (file: 'a.wav', at: 2)]",
        );
    set(1).editor_saves("audio: [(file: 'a.wav', at: 1), (file: 'b.wav', at: 2)]").settles(Cause::Gone, false);
}

#[test]
fn a_marker_that_both_rename_or_whose_new_name_is_taken_is_a_conflict() {
    let rename = || Case::new(fields, "markers: {'a': 1, 'b': 2}", |edits, at| edits.rename(&at("markers.a"), "c"));
    rename().editor_saves("markers: {'b': 2, 'a': 3}").saves("markers: {'b': 2, 'c': 3}");
    rename().editor_saves("markers: {'c': 1, 'b': 4}").saves("markers: {'c': 1, 'b': 4}");
    rename().editor_saves("markers: {'d': 1, 'b': 2}").settles(Cause::Changed, true).saves("markers: {'c': 1, 'b': 2}");
    rename().editor_saves("markers: {'a': 1, 'c': 9}").settles(Cause::Taken, true).saves("markers: {'c': 1}");
    rename().editor_saves("markers: {'b': 2}").settles(Cause::Gone, false).saves("markers: {'b': 2}");
    let anew = Case::new(fields, "markers: {'a': 1}", |edits, at| {
        edits.rename(&at("markers.a"), "c")?;
        let table = edits.follow(&at("markers")).unwrap();
        edits.set(&table.join("a"), "8")
    });
    anew.editor_saves("markers: {'a': 2}").saves("markers: {'c': 2, 'a': 8}").undo().saves("markers: {'a': 2}");
}

#[test]
fn changes_to_a_new_node_wait_with_it() {
    let add = || {
        Case::new(fields, "nodes: [(name: 'a'), (name: 'b')]", |edits, at| {
            edits.insert(&at("nodes.0.children"), 0, "(name: \"new\")")?;
            let list = edits.follow(&at("nodes.0.children")).unwrap();
            edits.set(&list.join(0).join("scale"), "2")?;
            edits.move_item(&at("nodes.1"), &list.join(0).join("children"), 0)
        })
    };
    add().editor_saves("nodes: [(name: 'b')]").settles(Cause::Gone, false).saves("nodes: [(name: 'b')]");
    add().editor_saves("nodes: [(name: 'b')]").undo().saves("nodes: [(name: 'b')]");
    add()
        .editor_saves("nodes: [(name: 'b'), (name: 'c', visible: false)]")
        .settles(Cause::Unsure, true)
        .saves("nodes: [(name: 'c', visible: false, children: [(name: 'new', scale: 2, children: [(name: 'b')])])]");
}

#[test]
fn a_node_that_both_move_or_that_gains_a_comment_is_a_conflict() {
    let before = "nodes: [(name: 'a'), (name: 'b'), (name: 'c')]";
    Case::new(fields, before, |edits, at| edits.move_item(&at("nodes.2"), &at("nodes.0.children"), 0))
        .editor_saves("nodes: [(name: 'a'), (name: 'b', children: [(name: 'c')])]")
        .settles(Cause::Changed, true)
        .saves("nodes: [(name: 'a', children: [(name: 'c')]), (name: 'b')]");
    Case::new(fields, before, |edits, at| edits.remove(&at("nodes.1")))
        .editor_saves("nodes: [(name: 'a'), (name: 'b' /* keep */), (name: 'c')]")
        .settles(Cause::Changed, false);
    let lines = "nodes: [\n  (name: 'a'),\n  // b\n  (name: 'b'), // it\n  (name: 'c'),\n]";
    Case::new(fields, lines, |edits, at| edits.remove(&at("nodes.1")))
        .saves("nodes: [\n  (name: 'a'),\n  // b\n  (name: 'c'),\n]")
        .editor_saves("seed: 1, nodes: [\n  (name: 'a'),\n  // b\n  (name: 'c'),\n]")
        .undo()
        .saves(&format!("seed: 1, {lines}"));
}
