//! Repairs a scene whose files have mistakes, so that the scripts and shaders it names can still be checked.

use std::sync::Arc;

use foldhash::HashSet;
use indexmap::IndexSet;

use super::includes::SceneFiles;
use super::{Loader, Project};
use crate::diagnostic::{Diagnostic, Place};
use crate::format::{Doubts, Lack, mend_scene};
use crate::plan::SceneFile;
use crate::source::{Sources, extension, is_word_character};

/// A best-effort load of a faulty scene. It is shown only if it needed no repair, and no better version has loaded.
pub struct Draft {
    pub project: Project,
    /// What kind of thing had to be left out of the draft, or `None` if nothing was.
    pub lack: Option<Lack>,
    lost_words: HashSet<String>,
}

impl Loader {
    /// Repairs the scene files that do not parse, and returns the problems that are not just effects of their mistakes.
    pub(super) fn load_mended(&mut self, sources: &mut Sources, project: &Project) -> Option<(Draft, Vec<Diagnostic>)> {
        let (mut mended, mut doubts, mut tried, mut attempt) =
            (SceneFiles::new(), Vec::new(), HashSet::default(), None);
        // A mended file may include more that need mending.
        loop {
            let (newest, known) = (attempt.as_ref().unwrap_or(project), mended.len());
            for (path, _) in newest.problems.unparsed.iter().filter(|(path, _)| tried.insert(path.clone())) {
                let Ok(source) = sources.code(path, "ron") else { continue };
                let Some((scene, doubted)) = mend_scene(&source) else { continue };
                mended.insert(path.clone(), Arc::new(SceneFile { scene, source, outline: None }));
                doubts.push((path.clone(), doubted));
            }
            if mended.len() == known {
                break;
            }
            attempt = Some(self.attempt(sources, &mended, Some(project)));
        }

        let mut draft = Draft::new(attempt?);
        doubts.iter().for_each(|(_, doubts)| draft.doubt(doubts));
        let is_sure = |problem: &&Diagnostic| {
            let Place::Text(source, span) = &*problem.place else { return true };
            if !draft.project.stage.scene_files.contains_key(&*source.path) {
                return extension(&source.path) == "rhai" || !draft.names_what_was_lost(problem);
            }
            let mut doubted =
                doubts.iter().filter(|(path, _)| *path == *source.path).flat_map(|(_, doubts)| &doubts.spans);
            !doubted.any(|doubted| doubted.start < span.end && span.start < doubted.end)
                && draft.is_sure_of_names(problem)
        };
        let found = &draft.project.problems;
        let mistakes = found.unparsed.iter().flat_map(|(_, mistakes)| mistakes);
        let problems: IndexSet<_> = mistakes.chain(found.all.iter().filter(is_sure)).cloned().collect();
        Some((draft, problems.into_iter().collect()))
    }
}

impl Draft {
    pub(super) fn new(project: Project) -> Self {
        Self { project, lack: None, lost_words: HashSet::default() }
    }

    fn doubt(&mut self, doubts: &Doubts) {
        self.lack = self.lack.max(Some(doubts.lack));
        self.lost_words.extend(doubts.lost_words.iter().cloned());
    }

    /// Adds what planning has left out.
    pub(super) fn note_gaps(&mut self) {
        for gap in &self.project.stage.clone().problems.gaps {
            self.doubt(&match &*gap.place {
                Place::Text(source, span) => Doubts::of_gap(source, span),
                _ => Doubts { lack: Lack::Anything, ..Doubts::default() },
            });
        }
    }

    /// Whether a problem's missing name is really missing, and was not just dropped by the repair.
    pub fn is_sure_of_names(&self, problem: &Diagnostic) -> bool {
        self.lack != Some(Lack::Anything) && !self.names_what_was_lost(problem)
    }

    /// Whether a script's failure may be due only to what the repair dropped. A dropped optional value reads as `()`.
    pub fn may_have_caused(&self, failure: &Diagnostic) -> bool {
        self.lack.is_some_and(|lack| {
            lack != Lack::Fields || failure.message.contains("()") || self.names_what_was_lost(failure)
        })
    }

    fn names_what_was_lost(&self, problem: &Diagnostic) -> bool {
        let quoted = problem.message.split(['`', '"']).skip(1).step_by(2);
        let words = quoted.flat_map(|name| name.split(|character| !is_word_character(character)));
        // In a shader, a texture `x` appears as `sample_x`, `sample_x_level`, `x_texture` and `x_sampler`.
        let mut names = words.flat_map(|word| {
            let stem = ["_level", "_texture", "_sampler"].iter().find_map(|end| word.strip_suffix(end)).unwrap_or(word);
            [word, stem.strip_prefix("sample_").unwrap_or(stem)]
        });
        names.any(|name| self.lost_words.contains(name))
    }
}
