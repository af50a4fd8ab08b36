//! The subtitle files that captions name.

use std::sync::Arc;

use indexmap::IndexSet;

use super::definitions::not_loaded;
use super::planner::Planner;
use super::site::Site;
use crate::asset::Subtitles;
use crate::diagnostic::Diagnostic;
use crate::format::{At, Shape};
use crate::geometry::missing_characters;

impl Planner<'_> {
    /// The subtitles of a caption that names a file, and when their time 0 falls.
    pub fn subtitles(&mut self, shape: &Shape, site: &Site) -> Option<(Arc<Subtitles>, f64)> {
        let Shape::Caption(caption) = shape else { return None };
        let at = |field: &str| site.origin().join("shape").join(field);
        let Some(written) = &caption.file else {
            if caption.start != At::default() {
                let problem = Diagnostic::warning("`start` does nothing in a caption with no `file`");
                self.report(problem.hint("to show a `text` from some time on, key the node's `visible`"), || {
                    at("start")
                });
            }
            return None;
        };
        let start = caption.start.seconds(&self.definitions.scene.scene.markers);
        let start = start.map_err(|problem| self.report(problem, || at("start"))).ok();
        let subtitles = self.read_subtitles(written, site).map_err(|problem| self.report(problem, || at("file"))).ok();
        if let Some((subtitles, fonts)) = subtitles.as_ref().zip(self.cache.fonts.find(caption.font.as_deref()).ok()) {
            let mut texts = subtitles.changes.iter().filter(|_| caption.math);
            if let Some(problem) = texts.find_map(|(_, text)| fonts.check_formulas(text).err()) {
                self.report(problem, || at("file"));
            }
            let foreign = subtitles.changes.iter().flat_map(|(_, text)| text.chars()).filter(|it| !it.is_ascii());
            let distinct: IndexSet<char> = foreign.collect();
            let missing: Vec<_> = distinct.into_iter().filter(|&character| fonts.lack(character)).take(8).collect();
            if !missing.is_empty() {
                self.report(missing_characters(&missing), || at("file"));
            }
        }
        // A caption whose file has never loaded shows nothing, rather than its `text`.
        Some((subtitles.unwrap_or_default(), start.unwrap_or_default()))
    }

    fn read_subtitles(&mut self, written: &str, site: &Site) -> Result<Arc<Subtitles>, Diagnostic> {
        if written.is_empty() {
            return Err(Diagnostic::error("this names no subtitle file").hint("name one, as in `file: \"voice.srt\"`"));
        }
        let path = self.definitions.resolve(site.file(), written);
        if let Some(known) = self.cache.subtitles.get(&path) {
            return Ok(known.clone());
        }
        let subtitles = self.files.as_mut().ok_or_else(|| not_loaded(written))?.subtitles(&path)?;
        self.cache.subtitles.insert(path, subtitles.clone());
        Ok(subtitles)
    }
}
