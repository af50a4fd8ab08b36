//! A planned scene and its nodes as the files have them, planned again only when the scene files or models change.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use foldhash::HashMap;

use super::includes::SceneFiles;
use super::memo::{Inputs, Loaded, Memo};
use super::problems::Problems;
use crate::asset::{self, Model, Subtitles};
use crate::diagnostic::{Diagnostic, Place};
use crate::geometry::Font;
use crate::plan::{Files, Plan};
use crate::source::{self, FileSystem, Sources};
use crate::world::World;

pub struct Stage {
    pub plan: Plan,
    /// The world before any script has run.
    pub world: World,
    pub(super) scene_files: SceneFiles,
    pub(super) problems: Problems,
    inputs: Inputs,
    fonts: FontFiles,
    subtitles: SubtitleFiles,
}

pub(super) type Models = Memo<PathBuf, Arc<Model>>;
/// By path and face: the last good font, and what the file held when that was read.
type FontFiles = HashMap<(PathBuf, u32), (Arc<Font>, Arc<Vec<u8>>)>;
/// The same for subtitles.
type SubtitleFiles = HashMap<PathBuf, (Arc<Subtitles>, Arc<Vec<u8>>)>;

pub(super) fn load_model(models: &mut Models, sources: &mut Sources, path: &Path) -> Loaded<Arc<Model>> {
    let key = path.to_owned();
    let earlier = models.last_good(&key);
    models.get(sources, &key, |sources| Ok(Arc::new(asset::load_model(sources, path, earlier.as_deref())?)))
}

impl Stage {
    pub(super) fn new(
        scene_files: SceneFiles,
        sources: &mut Sources,
        models: &mut Models,
        earlier: Option<&Self>,
    ) -> Self {
        let geometries = earlier.map(|stage| stage.plan.catalog.geometries()).unwrap_or_default();
        let (mut problems, mut fonts) = (Problems::default(), FontFiles::default());
        let mut subtitles = SubtitleFiles::default();
        let (plan, inputs) = Inputs::record(sources, |sources| {
            let files: Vec<_> = scene_files.values().cloned().collect();
            Plan::new(
                &files,
                &mut Reader {
                    sources,
                    models,
                    problems: &mut problems,
                    fonts: &mut fonts,
                    subtitles: &mut subtitles,
                    earlier,
                },
                geometries,
            )
        });
        let (world, camera_problems) = World::new(&plan);
        problems.add_gaps(plan.problems.iter().cloned().chain(camera_problems));
        Self { plan, world, scene_files, problems, inputs, fonts, subtitles }
    }

    pub(super) fn is_current(&self, scene_files: &SceneFiles, sources: &mut Sources) -> bool {
        self.scene_files.values().map(Arc::as_ptr).eq(scene_files.values().map(Arc::as_ptr))
            && self.inputs.are_current(sources)
    }
}

struct Reader<'a> {
    sources: &'a mut Sources,
    models: &'a mut Models,
    problems: &'a mut Problems,
    fonts: &'a mut FontFiles,
    subtitles: &'a mut SubtitleFiles,
    earlier: Option<&'a Stage>,
}

impl Reader<'_> {
    /// Parses a file unless it is as it was for `earlier`, which also stands in if that fails.
    fn read_or_keep<T: Clone>(
        &mut self,
        path: &Path,
        earlier: Option<&(T, Arc<Vec<u8>>)>,
        parse: impl FnOnce(&mut Sources, Arc<Vec<u8>>) -> Result<T, Diagnostic>,
    ) -> Result<(T, Arc<Vec<u8>>), Diagnostic> {
        let loaded = self.sources.bytes(path).and_then(|file| match earlier.filter(|(_, known)| *known == file) {
            Some(unchanged) => Ok(unchanged.clone()),
            None => Ok((parse(self.sources, file.clone())?, file)),
        });
        match (loaded, earlier) {
            (Err(problem), Some(last_good)) => {
                self.problems.add_covered([in_file(problem, path)]);
                Ok(last_good.clone())
            }
            (loaded, _) => loaded,
        }
    }
}

fn in_file(problem: Diagnostic, path: &Path) -> Diagnostic {
    if *problem.place == Place::Nowhere { problem.in_file(path, None) } else { problem }
}

impl Files for Reader<'_> {
    fn system(&self) -> Arc<dyn FileSystem> {
        self.sources.system.clone()
    }

    fn model(&mut self, path: &Path) -> Result<Arc<Model>, Vec<Diagnostic>> {
        let loaded = load_model(self.models, self.sources, path);
        let model = loaded.value.ok_or_else(|| loaded.problems.clone())?;
        self.problems.add_covered(loaded.problems.into_iter().map(|problem| in_file(problem, path)));
        Ok(model)
    }

    fn font(&mut self, path: &Path, face: u32) -> Result<Arc<Font>, Diagnostic> {
        let key = (path.to_owned(), face);
        if let Some((font, _)) = self.fonts.get(&key) {
            return Ok(font.clone());
        }
        let earlier = self.earlier.and_then(|stage| stage.fonts.get(&key));
        let parse = |_: &mut Sources, file| Font::from_file(&source::file_name(path), file, face).map(Arc::new);
        let (font, file) = self.read_or_keep(path, earlier, parse)?;
        self.fonts.insert(key, (font.clone(), file));
        Ok(font)
    }

    fn subtitles(&mut self, path: &Path) -> Result<Arc<Subtitles>, Diagnostic> {
        let earlier = self.earlier.and_then(|stage| stage.subtitles.get(path));
        let parse = |sources: &mut Sources, _| asset::load_subtitles(sources, path).map(Arc::new);
        let (subtitles, file) = self.read_or_keep(path, earlier, parse)?;
        self.subtitles.insert(path.to_owned(), (subtitles.clone(), file));
        Ok(subtitles)
    }
}
