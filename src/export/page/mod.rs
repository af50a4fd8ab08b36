//! A scene as a web page: one file, or a folder of files for a server.

mod bundle;
mod html;
pub mod parts;
pub mod player;
mod project;
mod site;

use std::borrow::Cow;
use std::io::{BufWriter, Write};
use std::path::Path;

use glam::UVec2;
use image::codecs::jpeg::JpegEncoder;

pub use bundle::Bundle;
#[cfg(feature = "internals")]
pub use bundle::{BundledFile, with_slashes};
pub use html::Style;
pub use project::ProjectFolder;

use crate::atomic::{PendingFile, cannot_write};
use crate::diagnostic::Diagnostic;
use crate::render::Offscreen;
use crate::world::Frame;

pub const INDEX: &str = "index.html";
/// Browsers cannot hold a text much longer than this makes in base64.
const MAX_SINGLE_FILE_BYTES: usize = 256 << 20;
const POSTER_QUALITY: u8 = 80;

/// A path with forward slashes, and the content there.
pub type SiteFile<'a> = (String, Cow<'a, [u8]>);

pub struct Page {
    /// It is the title, and names the folder of the scene's files.
    pub name: String,
    pub bundle: Bundle,
    pub style: Style,
    /// A JPEG of the first picture.
    pub poster: Option<Vec<u8>>,
}

pub fn poster(offscreen: &mut Offscreen, frame: &Frame, size: UVec2) -> Result<Vec<u8>, Diagnostic> {
    let (picture, mut jpeg) = (offscreen.picture(frame, frame.settings.picture_within(size))?, Vec::new());
    let encoded = JpegEncoder::new_with_quality(&mut jpeg, POSTER_QUALITY).encode_image(&picture);
    encoded.map(|()| jpeg).map_err(|error| Diagnostic::error(error.to_string()))
}

impl Page {
    /// Its name, where that is one that every server and system takes, and that none of the player's files has.
    pub fn folder(&self) -> String {
        let plain = self.name.replace(|it: char| !it.is_ascii_alphanumeric(), "-").trim_matches('-').to_owned();
        if plain.is_empty() { "scene".into() } else { plain }
    }

    /// The scene's path from the page.
    pub fn source(&self) -> String {
        format!("{}/{}", self.folder(), self.bundle.scene)
    }

    pub fn poster_name(&self) -> String {
        format!("{}.jpg", self.folder())
    }

    /// The scene's files and their manifest, by their paths from the page.
    pub fn scene_files(&self) -> impl Iterator<Item = SiteFile<'_>> {
        let manifest = (format!("{}.json", self.source()), self.bundle.manifest().to_string().into_bytes().into());
        let files =
            self.bundle.files.iter().map(|(path, file)| (format!("{}/{path}", self.folder()), file.bytes().into()));
        files.chain([manifest])
    }

    /// The HTML of a page that has the player's files and the scene's beside it.
    pub fn html(&self) -> String {
        html::linking(self)
    }

    /// All that a server needs. It has every part of the player, since only those in use are fetched.
    fn site_files(&self) -> Result<Vec<SiteFile<'_>>, Diagnostic> {
        let player = player::files()?.filter(|(name, _)| self.style.has_editor || !player::is_editor(name));
        let mut files = vec![(INDEX.to_owned(), self.html().into_bytes().into())];
        // Or GitHub Pages would leave out names that start with an underscore.
        files.push((".nojekyll".into(), Cow::default()));
        files.extend(player.map(|(name, content)| (name.to_owned(), content.into())));
        files.extend(self.poster.as_deref().map(|poster| (self.poster_name(), poster.into())));
        files.extend(self.scene_files());
        Ok(files)
    }

    pub fn write_site(&self, folder: &Path) -> Result<(), Diagnostic> {
        site::write(folder, &self.site_files()?)
    }

    pub fn write_single_file(&self, path: &Path) -> Result<(), Diagnostic> {
        if self.scene_files().map(|(_, content)| content.len()).sum::<usize>() > MAX_SINGLE_FILE_BYTES {
            let problem = format!("one page can hold at most {} MiB of files", MAX_SINGLE_FILE_BYTES >> 20);
            return Err(Diagnostic::error(problem).hint("export a folder instead, as with `-o site/`"));
        }
        let parts = self.bundle.parts();
        let is_needed = |name: &str| self.style.has_editor || player::is_core_or_among(name, &parts);
        let player = Vec::from_iter(player::files()?.filter(|(name, _)| is_needed(name)));
        let pending = PendingFile::create(path)?;
        let mut file = BufWriter::new(pending.file());
        let written = html::write_whole(self, &player, &mut file).and_then(|()| file.flush());
        drop(file);
        written.map_err(|error| cannot_write(path, error)).and_then(|()| pending.commit())
    }
}
