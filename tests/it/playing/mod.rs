//! The player through the library: hierarchy, clock, and what a save carries over.

mod bad_saves;
mod bookkeeping;
mod commands;
mod conditional_writes;
mod edit_sequences;
mod fields;
mod held_back;
mod hierarchy;
mod indexes;
mod late_scripts;
mod laws;
mod layers;
mod lesson;
mod matrices;
mod revisions;
mod rewritten;
mod saves;
mod seeking;
mod thread;
mod trails;
mod unnamed;

use std::path::{Path, PathBuf};

use glam::{DMat4, DVec3};
use pinwheel::internals::player::{Options, Player};
use pinwheel::internals::source::Sources;
use pinwheel::internals::world::{NodeId, Transform};

/// A player on files in memory. The first file is the scene.
pub struct Studio {
    pub player: Player,
    files: Vec<(String, String)>,
}

fn sources_of(files: &[(String, String)]) -> Sources {
    let mut sources = Sources::default();
    files.iter().for_each(|(name, text)| sources.overlay(name, text.as_str()));
    sources
}

impl Studio {
    pub fn with_problems(files: &[(&str, &str)]) -> Self {
        let files: Vec<_> = files.iter().map(|(name, text)| (name.to_string(), text.to_string())).collect();
        Self { player: Player::open(sources_of(&files), Path::new(&files[0].0), &Options::default()), files }
    }

    #[track_caller]
    pub fn new(files: &[(&str, &str)]) -> Self {
        let studio = Self::with_problems(files);
        studio.assert_clean();
        studio
    }

    #[track_caller]
    pub fn of_nodes(nodes: &str) -> Self {
        Self::new(&[("scene.ron", &format!("Scene(nodes: [{nodes}])"))])
    }

    /// `fields` of a scene that runs `script` as `main.rhai`.
    #[track_caller]
    pub fn scripted(fields: &str, script: &str) -> Self {
        Self::new(&[("scene.ron", &format!("Scene({fields}, scripts: [\"main.rhai\"])")), ("main.rhai", script)])
    }

    /// A cold start on the files as they now are.
    pub fn reopened(&self) -> Self {
        Self::with_problems(&Vec::from_iter(self.files.iter().map(|(name, text)| (name.as_str(), text.as_str()))))
    }

    /// Loads a file's new text, leaving `resume` or `replay` to the caller.
    pub fn write(&mut self, name: &str, text: &str) {
        match self.files.iter_mut().find(|(known, _)| known == name) {
            Some(file) => file.1 = text.to_owned(),
            None => self.files.push((name.to_owned(), text.to_owned())),
        }
        self.player.sources_mut().overlay(name, text);
        self.player.reload(&[PathBuf::from(name)]);
    }

    #[track_caller]
    pub fn edit(&mut self, name: &str, old: &str, new: &str) {
        let text = &self.files.iter().find(|(known, _)| known == name).unwrap().1;
        assert!(text.contains(old), "{name} does not contain {old}");
        self.write(name, &text.replace(old, new));
    }

    /// A save while playing, which also runs one tick.
    #[track_caller]
    pub fn save(&mut self, name: &str, old: &str, new: &str) {
        self.edit(name, old, new);
        self.player.resume();
    }

    pub fn errors(&self) -> Vec<String> {
        self.player.problems().iter().filter(|problem| problem.is_error()).map(ToString::to_string).collect()
    }

    #[track_caller]
    pub fn assert_clean(&self) {
        assert!(self.errors().is_empty(), "{}", self.errors().join("\n"));
    }

    #[track_caller]
    pub fn assert_error(&self, part: &str) {
        assert!(
            self.errors().iter().any(|error| error.contains(part)),
            "no `{part}` in:\n{}",
            self.errors().join("\n")
        );
    }

    #[track_caller]
    pub fn node(&self, pattern: &str) -> NodeId {
        self.player.world().find_one(pattern, None).unwrap()
    }

    pub fn paths(&self, pattern: &str) -> Vec<String> {
        let world = self.player.world();
        world.find(pattern, None).nodes().iter().map(|&node| world.path(node)).collect()
    }

    #[track_caller]
    pub fn position(&self, pattern: &str) -> DVec3 {
        self.player.world().world_position(self.node(pattern))
    }

    #[track_caller]
    pub fn own(&self, pattern: &str, transform: Transform) -> DVec3 {
        self.player.world().vector(self.node(pattern), transform)
    }

    /// Every node's path and world matrix.
    pub fn state(&self) -> Vec<(String, DMat4)> {
        let world = self.player.world();
        world.world_matrices().map(|(node, matrix)| (world.path(node), matrix.into())).collect()
    }
}

#[track_caller]
pub fn assert_near(actual: DVec3, expected: [f64; 3]) {
    assert!(actual.abs_diff_eq(expected.into(), 1e-9), "{actual} is not {expected:?}");
}
