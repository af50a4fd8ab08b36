//! What is checked to find an open file's problems. A scene stays loaded, so that a keystroke reads no model again.

use std::path::{Path, PathBuf};

use indexmap::IndexSet;

use crate::diagnostic::{Diagnostic, Place};
use crate::format::syntax::{Bracket, Tree, quote};
use crate::lsp::usage::Usage;
use crate::lsp::workspace::Workspace;
use crate::player::{CHECKED_SECONDS, Options, Player};
use crate::script::Host;
use crate::source::extension;

/// The most scenes that one script or shader is checked against.
const MAX_SCENES: usize = 4;

/// The scenes that use an open file, or else the file itself.
pub fn subjects_for(workspace: &Workspace, usage: &mut Usage, path: &Path) -> Vec<PathBuf> {
    // A file with no `nodes`, such as materials or data, is checked through the scenes that use it.
    let stands_alone = |path: &Path| {
        let source = (extension(path) == "ron").then(|| workspace.read(path)).flatten();
        source.is_some_and(|source| {
            let tree = Tree::shared(&source.text);
            ["nodes", "overlay"].iter().any(|list| tree.root.field(&source.text, list).is_some())
        })
    };
    let mut scenes = if stands_alone(path) { Vec::new() } else { usage.scenes_using(path) };
    if scenes.len() > MAX_SCENES {
        scenes.sort_by_cached_key(|scene| !stands_alone(scene));
        scenes.truncate(MAX_SCENES);
    }
    if scenes.is_empty() { vec![path.to_owned()] } else { scenes }
}

pub struct Subject {
    path: PathBuf,
    state: State,
}

enum State {
    Scene(Box<Player>),
    /// A file that no scene uses, and what is wrong with it by itself.
    Lone(Vec<Diagnostic>),
}

impl Subject {
    pub fn open(workspace: &Workspace, path: &Path) -> Self {
        let state = match extension(path).as_str() {
            "ron" => match other_ron(workspace, path) {
                Some(problems) => State::Lone(problems),
                None => State::Scene(Box::new(Player::open(workspace.sources(), path, &Options::default()))),
            },
            // With no scene, its nodes and parameters are unknown, so only its syntax can be judged.
            "rhai" => State::Lone(Host::new().compile(&mut workspace.sources(), path).err().unwrap_or_default()),
            "wgsl" => State::Lone(lone_shader(workspace, path)),
            _ => State::Lone(Vec::new()),
        };
        Self { path: path.to_owned(), state }
    }

    pub fn follow(&mut self, workspace: &Workspace, changed: &IndexSet<PathBuf>) {
        match &mut self.state {
            State::Scene(player) if other_ron(workspace, &self.path).is_none() => {
                changed.iter().for_each(|path| workspace.lay_over(player.sources_mut(), path));
                let used: Vec<_> = player.files().iter().filter(|path| changed.contains(*path)).cloned().collect();
                if player.reload(&used) {
                    player.seek(0.0);
                }
            }
            _ => *self = Self::open(workspace, &self.path),
        }
    }

    /// Runs the first second of the scripts, unless `go_on` stops it, and says whether it got there.
    pub fn play(&mut self, go_on: impl FnMut() -> bool) -> bool {
        let State::Scene(player) = &mut self.state else { return true };
        let is_done = player.seek_while(CHECKED_SECONDS, go_on);
        player.take_prints();
        is_done
    }

    pub fn files(&self) -> &[PathBuf] {
        match &self.state {
            State::Scene(player) => player.files(),
            State::Lone(_) => &[],
        }
    }

    pub fn problems(&self) -> Vec<Diagnostic> {
        match &self.state {
            State::Scene(player) => player.problems(),
            State::Lone(problems) => problems.clone(),
        }
    }
}

/// The syntax errors of an open file that holds a list or a table, which is data and no attempt at a scene.
fn other_ron(workspace: &Workspace, path: &Path) -> Option<Vec<Diagnostic>> {
    let source = &workspace.documents.get(path)?.source;
    let tree = Tree::shared(&source.text);
    let is_data = tree.root.group().is_some_and(|group| group.name.is_none() && group.bracket != Bracket::Round);
    is_data.then(|| tree.mistakes.iter().map(|mistake| mistake.in_source(source)).collect())
}

fn lone_shader(workspace: &Workspace, path: &Path) -> Vec<Diagnostic> {
    let name = quote(&path.file_name().unwrap_or_default().to_string_lossy());
    let (mut sources, stand_in) = (workspace.sources(), path.with_extension("wgsl.ron"));
    let has_cells =
        |line: &str| ["fn start(", "fn advance("].iter().any(|it| line.starts_with(it)) && line.contains("Cell");
    let user = match workspace.read(path).is_some_and(|source| source.text.lines().any(has_cells)) {
        true => format!("buffers: {{\"lone\": (path: {name})}}"),
        false => format!("nodes: [(shape: Box(), material: Shader(path: {name}))]"),
    };
    sources.overlay(&stand_in, format!("Scene({user})"));
    let mut problems = Player::open(sources, &stand_in, &Options::default()).problems();
    problems.retain(|problem| problem.file() != Some(&stand_in) && !needs_a_scene(problem));
    problems
}

/// Whether a lone shader's problem may only be that no scene gives it uniforms or a role.
fn needs_a_scene(problem: &Diagnostic) -> bool {
    match &*problem.place {
        Place::Text(source, span) => {
            let before = &source.text[..span.start];
            let is_given = ["material", "cell_", "item_"].iter().any(|it| source.text[span.clone()].starts_with(it));
            span.end == 0 || before.ends_with("material.") || is_given
        }
        _ => true,
    }
}
