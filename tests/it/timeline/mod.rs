//! The timeline's logic, with a live player and real files but no window.

mod axis;
mod clips;
mod keys;
mod markers;
mod random;

use std::rc::Rc;

use pinwheel::internals::player::{Live, Snapshot, Start};
use pinwheel::internals::window::animating::{Chosen, Drag, Edit, Editing, Landing, Lift, Timeline};
use pinwheel::{Diagnostic, Options, Sources};

use crate::support::{Project, eventually};

/// What the window has, less the window.
struct Desk {
    project: Project,
    live: Rc<Live>,
    editing: Editing,
    snapshot: Snapshot,
    timeline: Timeline,
    selected: Option<String>,
    playhead: f64,
}

/// A scene with one node, `ball`, that has these keys.
fn ball(fields: &str, keys: &str) -> String {
    format!("Scene({fields}nodes: [(name: \"ball\", shape: Sphere(), material: Pbr(), keys: {{\n{keys}\n}})])")
}

impl Desk {
    fn open(project: Project, selected: Option<&str>) -> Self {
        let scene = project.path("scene.ron");
        let start = Start {
            sources: Sources::default(),
            scene: scene.clone(),
            options: Options::default(),
            time: 0.0,
            paused: true,
        };
        let live = Rc::new(Live::spawn(start, || {}).unwrap());
        let snapshot = eventually(|| live.latest().ok_or("a first snapshot".into()));
        let (editing, timeline) = (Editing::new(live.clone(), &scene, false), Timeline::default());
        let mut desk = Self { project, live, editing, snapshot, timeline, selected: None, playhead: 0.0 };
        desk.load();
        desk.select(selected);
        desk
    }

    fn with_ball(fields: &str, keys: &str) -> Self {
        Self::open(Project::with_scene(&ball(fields, keys)), Some("ball"))
    }

    fn select(&mut self, path: Option<&str>) {
        self.selected = path.map(str::to_owned);
        self.follow();
    }

    fn follow(&mut self) {
        let owner = self.selected.as_ref().map(|path| self.snapshot.world.find_one(path, None).unwrap());
        self.timeline.follow(&mut self.editing, &self.snapshot, owner);
    }

    /// A file with the unsaved changes.
    fn text_of(&self, file: &str) -> String {
        let edited = self.editing.edits().overlays().into_iter().find(|(path, _)| path.ends_with(file));
        edited.and_then(|(_, text)| text).map_or_else(|| self.project.read(file), |text| text.to_string())
    }

    fn text(&self) -> String {
        self.text_of("scene.ron")
    }

    /// Waits for the player to have the changes, which must leave the scene with no problem.
    #[track_caller]
    fn load(&mut self) {
        self.editing.show_changes();
        eventually(|| {
            self.snapshot = self.live.latest().unwrap_or_else(|| self.snapshot.clone());
            let texts = &self.snapshot.scene.texts;
            let is_loaded =
                texts.iter().all(|it| *it.text == self.text_of(it.path.file_name().unwrap().to_str().unwrap()));
            let is_ready = is_loaded && self.snapshot.replay_progress.is_none() && self.snapshot.problems.is_empty();
            is_ready.then_some(()).ok_or_else(|| format!("{}\nto load, with {:?}", self.text(), self.snapshot.problems))
        });
        self.follow();
    }

    /// Ends a gesture. The player is not waited for.
    fn finish<T>(&mut self, outcome: T) -> T {
        self.editing.finish_step();
        self.follow();
        outcome
    }

    fn try_edit(&mut self, edit: Edit) -> Result<(), Diagnostic> {
        let outcome = self.timeline.edit(&mut self.editing, &self.snapshot, self.playhead, edit);
        self.finish(outcome)
    }

    #[track_caller]
    fn edit(&mut self, edit: Edit) {
        self.try_edit(edit).unwrap();
        self.load();
    }

    fn choose(&mut self, track: &str, times: &[f64]) {
        self.timeline.chosen = Chosen::default();
        self.timeline.chosen.add_keys(&track.into(), times.iter().copied());
    }

    /// Drags what is chosen by its earliest time through these times. Gives what the last move did.
    fn try_drag(&mut self, times: &[f64], lift: Option<Lift>) -> Result<(), Diagnostic> {
        let (timeline, anchor) = (&self.timeline, self.timeline.first_chosen().unwrap());
        let mut drag = Drag::new(&mut self.editing, &self.snapshot.scene, &timeline.tracks, &timeline.chosen, anchor)?;
        let mut outcome = Ok(());
        for &time in times {
            let landing = Landing { time, marker: None, is_on_target: false };
            let moved = drag.move_to(&mut self.editing, &self.snapshot, (Some(landing), true), lift);
            outcome = moved.map(|chosen| self.timeline.chosen = chosen);
        }
        self.finish(outcome)
    }

    #[track_caller]
    fn drag(&mut self, times: &[f64]) {
        self.try_drag(times, None).unwrap();
        self.load();
    }

    /// The times of a track's keys, as the player has them.
    fn played_times(&self, path: &str, track: &str) -> Vec<f64> {
        let node = self.snapshot.world.find_one(path, None).unwrap();
        self.snapshot.world.own_track(Some(node), track).unwrap().track.times().into()
    }

    #[track_caller]
    fn assert_has(&self, wanted: &str) {
        assert!(self.text().contains(wanted), "no {wanted} in\n{}", self.text());
    }

    /// Checks that one undo gives the files on disk.
    #[track_caller]
    fn assert_undoes(&mut self) {
        self.editing.undo();
        assert!(!self.editing.edits().is_dirty(), "{}", self.text());
        self.load();
    }
}
