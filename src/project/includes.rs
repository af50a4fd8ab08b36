//! A scene file and the files that it includes.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use indexmap::IndexMap;

use super::memo::Memo;
use super::problems::Problems;
use crate::asset;
use crate::diagnostic::Diagnostic;
use crate::format::{Origin, parse_scene, reparse_scene};
use crate::plan::SceneFile;
use crate::source::{self, Sources};

/// The most files that one scene may include, directly or not.
pub const MAX_INCLUDES: usize = 1000;

/// Each file after those that it includes, so the scene itself is last.
pub(super) type SceneFiles = IndexMap<PathBuf, Arc<SceneFile>>;

pub(super) struct Includes<'a> {
    pub sources: &'a mut Sources,
    pub parsed: &'a mut Memo<PathBuf, Arc<SceneFile>>,
    /// Versions to use in place of what the files now hold.
    pub held_back: &'a SceneFiles,
    pub problems: &'a mut Problems,
}

impl Includes<'_> {
    /// Empty if the scene itself has never parsed.
    pub fn gather(mut self, scene: &Path) -> SceneFiles {
        let mut files = SceneFiles::new();
        self.visit(scene.to_owned(), None, &mut Vec::new(), &mut files);
        files
    }

    fn visit(&mut self, path: PathBuf, named_at: Option<&Origin>, open: &mut Vec<PathBuf>, files: &mut SceneFiles) {
        let earlier = self.parsed.last_good(&path);
        let loaded = self.parsed.get(self.sources, &path, |sources| {
            if let Some(problem) = asset::needs_converting(&path).filter(|_| named_at.is_none()) {
                return Err(problem.into());
            }
            let source = sources.code(&path, "ron")?;
            let patched =
                earlier.and_then(|it| reparse_scene(&it.scene, it.outline.as_ref(), &it.source.text, &source.text));
            let (scene, outline) = patched.map_or_else(|| parse_scene(&source).map(|scene| (scene, None)), Ok)?;
            Ok(Arc::new(SceneFile { scene, source, outline }))
        });
        if loaded.problems.iter().any(|problem| problem.file() == Some(&path)) {
            self.problems.unparsed.push((path.clone(), loaded.problems.clone()));
        }
        let newest = self.problems.take(loaded, named_at);
        let Some(file) = self.held_back.get(&path).cloned().or(newest) else { return };
        open.push(path.clone());
        for (index, written) in file.scene.include.iter().enumerate() {
            let origin = Origin::root(&file.source).join("include").join(index);
            let included = source::resolve(&*self.sources.system, &path, &source::library::scene_name(written));
            if let Some(start) = open.iter().position(|outer| *outer == included) {
                let chain: Vec<_> =
                    open[start..].iter().chain([&included]).map(|path| format!("`{}`", path.display())).collect();
                let problem = Diagnostic::error(format!("`{written}` includes itself"));
                self.problems
                    .add_gaps([origin.point(problem.hint(format!("{}: break this cycle", chain.join(" includes "))))]);
            } else if files.len() + open.len() > MAX_INCLUDES {
                let problem =
                    Diagnostic::error(format!("the scene includes more than the limit of {MAX_INCLUDES} files"));
                self.problems.add_gaps([origin.point(problem)]);
                break;
            } else if !files.contains_key(&included) {
                self.visit(included, Some(&origin), open, files);
            }
        }
        open.pop();
        files.insert(path, file);
    }
}
