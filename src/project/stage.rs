//! A planned scene and its nodes as the files have them, planned again only when the scene files or models change.

use std::path::{Path, PathBuf};
use std::sync::{Arc, Weak};

use foldhash::HashMap;

use super::includes::SceneFiles;
use super::memo::{Inputs, Loaded, Memo};
use super::problems::Problems;
use crate::asset::{self, Image, Model, Subtitles};
use crate::diagnostic::{Diagnostic, Place};
use crate::geometry::{Artwork, Font};
use crate::plan::{Files, Plan};
use crate::source::{self, FileSystem, Sources};
use crate::world::World;

/// The most earlier texts of the scene that revisions may keep alive before it is planned anew.
const MAX_KEPT_TEXTS: usize = 16;

pub struct Stage {
    pub plan: Plan,
    /// The world before any script has run.
    pub world: World,
    pub(super) scene_files: SceneFiles,
    pub(super) problems: Problems,
    inputs: Inputs,
    fonts: FontFiles,
    subtitles: SubtitleFiles,
    artworks: SvgFiles,
    /// The texts that it was revised from. Tracks that have not changed since still refer to them.
    kept_texts: Vec<Weak<str>>,
}

pub(super) type Models = Memo<PathBuf, Arc<Model>>;
pub(super) type Images = Memo<String, Arc<Image>>;
/// By path and face: the last good font, and what the file held when that was read.
type FontFiles = HashMap<(PathBuf, u32), (Arc<Font>, Arc<Vec<u8>>)>;
/// The same for subtitles and for SVG.
type SubtitleFiles = HashMap<PathBuf, (Arc<Subtitles>, Arc<Vec<u8>>)>;
type SvgFiles = HashMap<PathBuf, (Arc<Artwork>, Arc<Vec<u8>>)>;

pub(super) fn load_model(models: &mut Models, sources: &mut Sources, path: &Path) -> Loaded<Arc<Model>> {
    let key = path.to_owned();
    let earlier = models.last_good(&key);
    models.get(sources, &key, |sources| Ok(Arc::new(asset::load_model(sources, path, earlier.as_deref())?)))
}

pub(super) fn load_image(images: &mut Images, sources: &mut Sources, key: &String) -> Loaded<Arc<Image>> {
    images.get(sources, key, |sources| Ok(Arc::new(asset::load_image(sources, Path::new(key))?)))
}

impl Stage {
    pub(super) fn new(
        scene_files: SceneFiles,
        sources: &mut Sources,
        models: &mut Models,
        images: &mut Images,
        earlier: Option<&Self>,
    ) -> Self {
        let geometries = earlier.map(|stage| stage.plan.catalog.geometries()).unwrap_or_default();
        let (mut problems, mut fonts) = (Problems::default(), FontFiles::default());
        let (mut subtitles, mut artworks) = (SubtitleFiles::default(), SvgFiles::default());
        let (plan, inputs) = Inputs::record(sources, |sources| {
            let files: Vec<_> = scene_files.values().cloned().collect();
            Plan::new(
                &files,
                &mut Reader {
                    sources,
                    models,
                    images,
                    problems: &mut problems,
                    fonts: &mut fonts,
                    subtitles: &mut subtitles,
                    artworks: &mut artworks,
                    earlier,
                },
                geometries,
            )
        });
        if let Some(earlier) = earlier {
            plan.catalog.combinations.inherit(&earlier.plan.catalog.combinations);
        }
        let (world, camera_problems) = World::new(&plan);
        problems.add_gaps(plan.problems.iter().cloned().chain(camera_problems));
        Self { plan, world, scene_files, problems, inputs, fonts, subtitles, artworks, kept_texts: Vec::new() }
    }

    /// What [`Self::new`] would give, for work that follows the change, if only values in the scene file have changed.
    pub(super) fn revised(&self, scene_files: &SceneFiles, sources: &mut Sources, models: &mut Models) -> Option<Self> {
        let [old, new] = [&self.scene_files, scene_files].map(|files| files.values().rev().skip(1).map(Arc::as_ptr));
        let mut kept_texts = Vec::from_iter(self.kept_texts.iter().filter(|text| text.strong_count() > 0).cloned());
        kept_texts.push(Arc::downgrade(&self.plan.file.source.text));
        let is_in_scene = |problem: &Diagnostic| problem.file() == Some(&self.plan.file.source.path);
        let has_problems = !self.problems.gaps.is_empty() || self.problems.all.iter().any(is_in_scene);
        if !old.eq(new) || has_problems || kept_texts.len() > MAX_KEPT_TEXTS || !self.inputs.are_current(sources) {
            return None;
        }
        let plan = self.plan.revised(&Vec::from_iter(scene_files.values().cloned()))?;
        let world = self.world.revised(&plan)?;
        models.keep_all();
        let (problems, inputs, fonts, subtitles) =
            (self.problems.clone(), self.inputs.clone(), self.fonts.clone(), self.subtitles.clone());
        Some(Self {
            plan,
            world,
            scene_files: scene_files.clone(),
            problems,
            inputs,
            fonts,
            subtitles,
            artworks: self.artworks.clone(),
            kept_texts,
        })
    }

    pub(super) fn is_current(&self, scene_files: &SceneFiles, sources: &mut Sources) -> bool {
        self.scene_files.values().map(Arc::as_ptr).eq(scene_files.values().map(Arc::as_ptr))
            && self.inputs.are_current(sources)
    }
}

struct Reader<'a> {
    sources: &'a mut Sources,
    models: &'a mut Models,
    images: &'a mut Images,
    problems: &'a mut Problems,
    fonts: &'a mut FontFiles,
    subtitles: &'a mut SubtitleFiles,
    artworks: &'a mut SvgFiles,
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

    fn proportions(&mut self, key: &str) -> Option<f64> {
        let image = load_image(self.images, self.sources, &key.to_owned()).value?;
        Some(f64::from(image.width) / f64::from(image.height))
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

    fn svg(&mut self, path: &Path) -> Result<Arc<Artwork>, Diagnostic> {
        let earlier = self.earlier.and_then(|stage| stage.artworks.get(path));
        let parse = |sources: &mut Sources, _| asset::load_svg(sources, path).map(Arc::new);
        let (artwork, file) = self.read_or_keep(path, earlier, parse)?;
        self.artworks.insert(path.to_owned(), (artwork.clone(), file));
        Ok(artwork)
    }
}
