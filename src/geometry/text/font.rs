//! One face of a font file.

use std::fmt;
use std::sync::{Arc, LazyLock, Mutex, PoisonError};

use foldhash::HashMap;
use parley::fontique::{Blob, Collection, CollectionOptions, FontInfoOverride};
use skrifa::instance::NormalizedCoord;
use skrifa::raw::FileRef;
use skrifa::string::StringId;
use skrifa::{FontRef, MetadataProvider};

use super::glyph::Glyph;
use crate::diagnostic::Diagnostic;

/// A text face, thickened from its light weight so that it reads when small, and a face rich in symbols.
pub(super) static BUILT_IN: LazyLock<[Arc<Font>; 2]> = LazyLock::new(|| {
    [(epaint_default_fonts::UBUNTU_LIGHT, 0.012), (epaint_default_fonts::HACK_REGULAR, 0.0)]
        .map(|(bytes, thickening)| Arc::new(Font::new(Blob::new(Arc::new(bytes)), thickening)))
});

pub struct Font {
    /// A file with this face alone.
    pub(super) bytes: Blob<u8>,
    /// How far outlines move outwards, in ems.
    thickening: f32,
    glyphs: Mutex<HashMap<u32, Arc<Glyph>>>,
}

impl fmt::Debug for Font {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "a font of {} bytes", self.bytes.len())
    }
}

impl Font {
    pub(super) fn new(bytes: Blob<u8>, thickening: f32) -> Self {
        Self { bytes, thickening, glyphs: Mutex::default() }
    }

    /// `face` counts from 0, and `name` is the file's name for messages. The caller adds an error's location.
    pub fn from_file(name: &str, file: Arc<Vec<u8>>, face: u32) -> Result<Self, Diagnostic> {
        let refuse = |why: &str, hint: &str| Err(Diagnostic::error(format!("`{name}` {why}")).hint(hint));
        let faces: Vec<_> = match FileRef::new(&file) {
            Ok(parsed) => parsed.fonts().map_while(Result::ok).collect(),
            Err(_) if file.starts_with(b"wOF") => {
                return refuse("is a web font, which cannot be read", "use the TTF or OTF version of the font");
            }
            Err(_) => Vec::new(),
        };
        let Some(chosen) = faces.get(face as usize) else {
            if faces.is_empty() {
                return refuse("is not a font that can be read", "use a TTF, OTF, TTC or OTC file");
            }
            let listed = faces.iter().enumerate().map(|(index, face)| format!("#{index} ({})", full_name(face)));
            return refuse(&format!("has no face #{face}"), &format!("it has {}", Vec::from_iter(listed).join(", ")));
        };
        let is_cut_short =
            chosen.table_directory.table_records().iter().any(|it| chosen.table_data(it.tag()).is_none());
        if is_cut_short {
            return refuse("is cut short", "copy or download it again");
        }
        if chosen.outline_glyphs().format().is_none() {
            return refuse("has no outlines", "use a font of outlines, not of pictures as colour emoji are");
        }
        let bytes = if faces.len() > 1 { Blob::from(with_one_face(&file, face as usize)) } else { Blob::new(file) };
        let font = Self::new(bytes, 0.0);
        if !is_usable(&font) {
            return refuse("is a damaged font", "copy or download it again");
        }
        Ok(font)
    }

    /// A character's own glyph, with no shaping, if the font has one.
    pub(super) fn glyph_of(&self, character: char) -> Option<Arc<Glyph>> {
        let id = FontRef::from_index(self.bytes.data(), 0).ok()?.charmap().map(character)?;
        Some(self.glyph(id.to_u32(), &[]))
    }

    /// `variation` is the same in every call: the regular style of a variable font.
    pub(super) fn glyph(&self, id: u32, variation: &[NormalizedCoord]) -> Arc<Glyph> {
        let mut glyphs = self.glyphs.lock().unwrap_or_else(PoisonError::into_inner);
        let fill = || {
            let face = FontRef::from_index(self.bytes.data(), 0).ok();
            let glyph = face.and_then(|face| Glyph::of(&face, id, variation, self.thickening));
            // Draw a damaged glyph as the built-in missing-glyph box, since some fonts leave their own blank.
            match glyph.filter(|glyph| id != 0 || !glyph.bounds.is_empty()) {
                Some(glyph) => Arc::new(glyph),
                None => BUILT_IN[1].glyph(0, &[]),
            }
        };
        glyphs.entry(id).or_insert_with(fill).clone()
    }
}

fn full_name(face: &FontRef) -> String {
    let name = face.localized_strings(StringId::FULL_NAME).english_or_first();
    name.map_or_else(|| "unnamed".to_owned(), |name| name.to_string())
}

/// A collection whose header lists one face alone, since the layout library would otherwise choose among them all.
fn with_one_face(collection: &[u8], face: usize) -> Vec<u8> {
    const COUNT: usize = 8;
    const OFFSETS: usize = 12;
    let mut bytes = collection.to_vec();
    bytes[COUNT..OFFSETS].copy_from_slice(&1_u32.to_be_bytes());
    bytes.copy_within(OFFSETS + 4 * face..OFFSETS + 4 * (face + 1), OFFSETS);
    bytes
}

pub(super) fn empty_collection() -> Collection {
    Collection::new(CollectionOptions { shared: false, system_fonts: false })
}

pub(super) fn named(name: &str) -> Option<FontInfoOverride<'_>> {
    Some(FontInfoOverride { family_name: Some(name), ..FontInfoOverride::default() })
}

/// Whether parley can use a font. It silently skips one that it cannot match, and panics on one that it cannot shape.
fn is_usable(font: &Font) -> bool {
    harfrust::Font::new(font.bytes.clone().into_raw_parts().0, 0).is_some()
        && !empty_collection().register_fonts(font.bytes.clone(), named("any")).is_empty()
}
