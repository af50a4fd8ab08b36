//! The record of unsaved changes that outlives a window.

use std::path::Path;

use pinwheel::internals::edit::{Edits, Journal};
use pinwheel::internals::format::Origin;
use pinwheel::internals::source::Sources;

use super::Change as _;
use super::steps;
use crate::support::{Project, eventually};

const SCENE: &str = "Scene(seed: 1, exposure: 1)";

/// What a window has. Dropping it is a crash.
struct Opened {
    edits: Edits,
    journal: Journal,
}

impl Opened {
    fn new(project: &Project, scene: &str) -> Self {
        let (journal, unsaved) = Journal::open(&project.path("state"), &project.path(scene));
        let mut edits = Edits::default();
        edits.restore(unsaved, &[project.path(scene)]);
        assert_eq!(edits.refresh(), []);
        Self { edits, journal }.noted()
    }

    fn noted(mut self) -> Self {
        self.journal.write(self.edits.unsaved());
        self
    }

    fn with(mut self, project: &Project, path: &str, ron: &str) -> Self {
        let source = Sources::default().text(&project.path("scene.ron")).unwrap();
        self.edits.set(&Origin { source, steps: steps(path) }, ron).unwrap();
        self.noted()
    }

    fn text(&self) -> Option<String> {
        self.edits.overlays().pop()?.1.map(|text| text.to_string())
    }
}

fn open(project: &Project) -> Opened {
    Opened::new(project, "scene.ron")
}

#[test]
fn changes_come_back_until_they_are_saved() {
    let project = Project::new(&[("scene.ron", SCENE), ("sub/other.ron", SCENE)]);
    drop(open(&project));
    assert_eq!(project.list(""), ["scene.ron", "sub"]);
    drop(open(&project).with(&project, "seed", "2"));
    assert_eq!(Opened::new(&project, "sub/other.ron").text(), None);
    assert_eq!(open(&project).text().unwrap(), "Scene(seed: 2, exposure: 1)");

    project.edit("scene.ron", "exposure: 1", "exposure: 3");
    let mut again = Opened::new(&project, "sub/../scene.ron");
    assert_eq!(again.edits.overlays()[0].0, project.path("sub/../scene.ron"));
    assert_eq!(again.edits.save(), []);
    drop(again.noted());
    assert_eq!(project.read("scene.ron"), "Scene(seed: 2, exposure: 3)");
    assert_eq!(project.list("state/unsaved"), [""; 0]);
}

#[test]
fn a_record_of_values_alone_needs_no_other_fields() {
    let project = Project::with_scene(SCENE);
    drop(open(&project).with(&project, "seed", "2"));
    let record = format!("state/unsaved/{}/changes.json", project.list("state/unsaved")[0]);
    let mut files: serde_json::Value = serde_json::from_str(&project.read(&record)).unwrap();
    files[0]["changes"] = serde_json::json!([
        {"steps": ["exposure"], "from": "1", "to": "4", "lost_in": null},
        {"steps": ["nodes", 0, "scale"], "from": null, "to": "2", "lost_in": "Scene(nodes: [()])"},
    ]);
    project.write(&record, files.to_string());
    let opened = open(&project);
    assert_eq!(opened.text().unwrap(), "Scene(seed: 1, exposure: 4)");
    assert_eq!(opened.edits.conflicts()[0].mine.as_deref(), Some("2"));
}

#[test]
fn a_conflict_arises_and_lasts_across_crashes() {
    let project = Project::with_scene(SCENE);
    drop(open(&project).with(&project, "seed", "2"));
    project.edit("scene.ron", "seed: 1", "seed: 3");
    for _ in 0..2 {
        let conflict = open(&project).edits.conflicts().remove(0);
        assert_eq!((conflict.mine.as_deref(), conflict.theirs.as_deref()), (Some("2"), Some("3")));
    }
}

#[test]
fn a_second_window_leaves_the_first_ones_changes_alone_and_a_later_one_gets_both() {
    let project = Project::with_scene(SCENE);
    let first = open(&project).with(&project, "seed", "2");
    let is_written = |record: std::fs::DirEntry| record.path().join("changes.json").exists();
    let records = || Path::read_dir(&project.path("state/unsaved")).into_iter().flatten().flatten();
    eventually(|| records().any(is_written).then_some(()).ok_or("a record".to_owned()));
    let second = open(&project);
    assert_eq!(second.text(), None);
    drop((first, second.with(&project, "exposure", "4").with(&project, "seed", "5")));

    let third = open(&project);
    let conflict = third.edits.conflicts().remove(0);
    let mut seeds = [conflict.mine.unwrap(), conflict.theirs.unwrap()];
    seeds.sort();
    assert_eq!(seeds, ["2", "5"]);
    assert!(third.text().unwrap().contains("exposure: 4"));
    drop(third);
    assert_eq!(records().count(), 1);
}

#[test]
fn a_damaged_record_or_an_unusable_folder_is_reported_once() {
    let project = Project::with_scene(SCENE);
    drop(open(&project).with(&project, "seed", "2"));
    project.write(&format!("state/unsaved/{}/changes.json", project.list("state/unsaved")[0]), "[{");
    assert!(open(&project).journal.take_problem().unwrap().message.starts_with("cannot restore"));
    assert_eq!(open(&project).journal.take_problem(), None);

    let project = Project::new(&[("scene.ron", SCENE), ("state", "a file")]);
    let mut opened = open(&project).with(&project, "seed", "2");
    let problem = eventually(|| opened.journal.take_problem().ok_or("a problem".to_owned()));
    assert!(problem.message.contains("would not survive a crash"));
    assert_eq!(opened.edits.save(), []);
}
