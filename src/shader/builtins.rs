//! The shaders that are compiled in, and the files that replace them live.

use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use super::syntax::check_is_whole;
use super::tokens::{reads_time, tokenize};
use super::{Assembly, Features as F};
use crate::diagnostic::{Diagnostic, SourceText};
use crate::source::{Sources, hash};

pub const FOLDER: &str = "shaders/builtin";

macro_rules! compiled_in {
    ($($name:literal)*) => {
        [$((concat!($name, ".wgsl"), include_str!(concat!("../../shaders/builtin/", $name, ".wgsl")))),*]
    };
}

static COMPILED_IN: LazyLock<Vec<(&str, SourceText)>> = LazyLock::new(|| {
    let files = compiled_in!(
        "average" "behind" "between" "buffer" "fade" "glass" "glass_shadow" "lens" "mirror" "overlay"
        "bloom" "color" "develop" "distance" "environment" "frame" "lights" "lobes" "maps" "mesh" "mipmap" "noise" "occlusion" "outline"
        "paint" "pass" "pbr" "phong" "screen" "shadow" "skies" "sky" "tone" "vertex"
    );
    files.map(|(name, text)| (name, SourceText::new(Path::new(FOLDER).join(name), text))).into()
});

/// The built-in files that users' shaders can include.
pub(super) const LIBRARY: [&str; 3] = ["color.wgsl", "distance.wgsl", "noise.wgsl"];

/// A built-in file with entry points, from which a pipeline's shader is assembled.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Root {
    Mesh,
    Sky,
    Environment,
    Occlusion,
    Bloom,
    Average,
    Lens,
    Develop,
    Pass,
    Outline,
    Overlay,
    Mipmap,
    Behind,
    Buffer,
    Between,
}

impl Root {
    pub fn file_name(self) -> &'static str {
        match self {
            Self::Mesh => "mesh.wgsl",
            Self::Sky => "sky.wgsl",
            Self::Environment => "environment.wgsl",
            Self::Occlusion => "occlusion.wgsl",
            Self::Bloom => "bloom.wgsl",
            Self::Average => "average.wgsl",
            Self::Lens => "lens.wgsl",
            Self::Develop => "develop.wgsl",
            Self::Pass => "pass.wgsl",
            Self::Outline => "outline.wgsl",
            Self::Overlay => "overlay.wgsl",
            Self::Mipmap => "mipmap.wgsl",
            Self::Behind => "behind.wgsl",
            Self::Buffer => "buffer.wgsl",
            Self::Between => "between.wgsl",
        }
    }
}

/// The built-in shaders, with the replacements that lie beside or above a scene.
#[derive(Debug, Default)]
pub struct Builtins {
    /// A hash of the replacements' text, or 0 if there are none.
    pub id: u64,
    /// The files that stand in for compiled-in ones and differ from them.
    pub replacements: Vec<PathBuf>,
    texts: Vec<(&'static str, SourceText)>,
    reads_time: bool,
}

impl Builtins {
    /// Asks `sources` for every place where a replacement could be, so that new ones are noticed.
    pub fn load(sources: &mut Sources, scene: &Path) -> Result<Self, Vec<Diagnostic>> {
        let folder = scene.parent().unwrap_or(scene);
        let here = Path::new(".").join(folder);
        let beside = sources.system.real_path(&here).or_else(|| std::path::absolute(&here).ok());
        let beside = beside.unwrap_or_else(|| folder.to_owned());
        let mut builtins = Self::default();
        for (name, original) in COMPILED_IN.iter() {
            let mut places = beside.ancestors().map(|folder| folder.join(FOLDER).join(name));
            let Some(path) = places.find(|path| sources.exists(path)) else { continue };
            let text = sources.code(&path, "wgsl")?;
            if !text.text.lines().eq(original.text.lines()) {
                builtins.id = hash((builtins.id, name, &text.text));
                builtins.replacements.push(path);
                builtins.reads_time |= reads_time(&tokenize(&text.text));
                builtins.texts.push((name, text));
            }
        }
        if !builtins.texts.is_empty() {
            builtins.validate()?;
        }
        Ok(builtins)
    }

    /// Has naga check enough variants to reach the branches of every file, or of every replaced one.
    pub fn validate(&self) -> Result<(), Diagnostic> {
        self.texts.iter().try_for_each(|(_, text)| super::syntax::check_size(text, 0))?;
        for (root, features) in sample_variants() {
            let assembly = Assembly::sample(self, root, features)?;
            if self.texts.is_empty() || self.texts.iter().any(|(_, text)| assembly.includes(text)) {
                assembly.validate(None).map_err(|problem| self.unfinished_file().unwrap_or(problem))?;
            }
        }
        Ok(())
    }

    /// Finds an unfinished replacement, as naga would blame the next file. Skips files whose originals look unfinished.
    fn unfinished_file(&self) -> Option<Diagnostic> {
        let can_tell = |name| COMPILED_IN.iter().any(|(known, text)| *known == name && check_is_whole(text).is_ok());
        self.texts.iter().filter(|(name, _)| can_tell(*name)).find_map(|(_, text)| check_is_whole(text).err())
    }

    /// Whether a replacement makes the picture change with time alone.
    pub fn reads_time(&self) -> bool {
        self.reads_time
    }

    pub(super) fn file(&self, name: &str) -> Option<&SourceText> {
        self.texts.iter().chain(COMPILED_IN.iter()).find(|(known, _)| *known == name).map(|(_, text)| text)
    }

    pub(super) fn names() -> impl Iterator<Item = &'static str> {
        COMPILED_IN.iter().map(|(name, _)| *name)
    }
}

fn sample_variants() -> Vec<(Root, F)> {
    let lights = F::SUN | F::SUN_SHADOW | F::LAMPS | F::LAMP_SHADOWS | F::LAMP_CASCADES | F::ENVIRONMENT | F::OCCLUSION;
    let maps = F::TEXTURE | F::ALL_MAPS | F::LOBES | F::KEEPS_GLOSS | F::TANGENTS | F::INVERSE_SQUARE;
    let attributes = F::NORMALS | F::UVS | F::SECOND_UVS | F::VERTEX_COLORS | F::INSTANCE_COLORS;
    let old_style = F::ORTHOGRAPHIC | F::DISPLAY | F::TINTED_HIGHLIGHT;
    vec![
        (Root::Mesh, F::PHONG | F::NORMALS | F::SUN | F::SUN_SHADOW),
        (
            Root::Mesh,
            F::PBR | lights | F::SEVERAL_CASCADES | maps | attributes | F::FOG | F::FOG_BACKDROP | F::BLEND | F::PEEL,
        ),
        (
            Root::Mesh,
            F::PHONG | F::NORMALS | old_style | F::FLIP_BACK | F::FOG | F::CUTOUT | F::BEFORE_GLASS | F::DEVELOP,
        ),
        (Root::Mesh, F::STROKE | F::NORMALS | F::UVS | F::SHOW_UVS | F::EXACT_DEPTH | F::WRITE_DEPTH),
        (Root::Mesh, F::LABEL | F::CAPTION | F::SHOW_NORMALS | F::BLEND | F::ADD | F::FOG | F::HALF_FLOAT),
        (Root::Mesh, F::STROKE | F::NORMALS | F::UVS | F::BLEND),
        (Root::Mesh, F::STROKE | F::NORMALS | F::UVS | F::MARKED | F::TANGENTS),
        (Root::Mesh, F::UVS | F::TEXTURE | F::PREMULTIPLIED | F::CUTOUT | F::CRISP_CUTOUT | F::SAMPLE_MASK),
        (Root::Mesh, F::POINTS | F::VERTEX_COLORS | F::SAMPLE_MASK),
        (Root::Mesh, F::POINTS | F::VERTEX_COLORS | F::UVS | F::BLEND | F::ORTHOGRAPHIC),
        (Root::Mesh, F::DEPTH_ONLY | F::BLEND | F::EXACT_DEPTH | F::WRITE_DEPTH),
        (Root::Mesh, F::CUSTOM | F::SURFACE | F::DISPLACE | F::LOCAL_POSITION | F::NORMALS),
        (Root::Mesh, F::CUSTOM | F::SHADE | F::DEPTH_ONLY),
        (Root::Sky, F::GRADIENT | F::DEVELOP | F::TONE_NEUTRAL | F::ENCODED),
        (Root::Sky, F::DAYLIGHT | F::ORTHOGRAPHIC),
        (Root::Sky, F::PANORAMA | F::HALF_FLOAT),
        (Root::Sky, F::STUDIO),
        (Root::Sky, F::SHADE),
        (Root::Environment, F::PANORAMA | F::SHARP),
        (Root::Environment, F::PANORAMA),
        (Root::Environment, F::PANORAMA | F::IRRADIANCE),
        (Root::Environment, F::GRADIENT),
        (Root::Environment, F::DAYLIGHT | F::IRRADIANCE),
        (Root::Occlusion, F::empty()),
        (Root::Occlusion, F::FADE | F::FADE_DEPTH),
        (Root::Mesh, F::FADE | F::BEHIND_FADES | F::BLEND),
        (Root::Mesh, F::FADE | F::FADE_DEPTH | F::BEHIND_FADES | F::DEPTH_ONLY | F::EXACT_DEPTH | F::WRITE_DEPTH),
        (Root::Mesh, F::FADE | F::DEPTH_ONLY),
        (Root::Occlusion, F::BLUR),
        (Root::Bloom, F::THRESHOLD),
        (Root::Average, F::DISPLAY),
        (Root::Average, F::DISPLAY | F::SHARP),
        (Root::Lens, F::empty()),
        (Root::Mesh, F::PHONG | F::NORMALS | F::ENVIRONMENT | F::SKY_SHADOWS | F::MIRROR | F::SOFT_MIRROR),
        (Root::Mesh, F::PBR | F::NORMALS | F::MIRROR | F::REFLECTED),
        (Root::Develop, F::BLOOM | F::TONE_ACES),
        (Root::Develop, F::TONE_AGX),
        (Root::Pass, F::SHADE | F::COUNT_TURNS),
        (Root::Outline, F::empty()),
        (Root::Overlay, F::empty()),
        (Root::Overlay, F::DISPLAY),
        (Root::Mipmap, F::empty()),
        (Root::Mipmap, F::PANORAMA),
        (Root::Mipmap, F::PREMULTIPLIED),
        (Root::Mesh, F::PBR | F::NORMALS | F::LOBES | F::REFRACT | lights | F::GLASS_SHADOWS | F::FOG),
        (Root::Mesh, F::PBR | F::NORMALS | F::LOBES | F::TINT | F::BLEND),
        (Root::Behind, F::DEVELOP | F::TONE_NEUTRAL),
        (Root::Behind, F::BLUR),
        (
            Root::Mesh,
            F::POINTS | F::SOFT_POINTS | F::LIT_POINTS | F::PHONG | F::BLEND | F::VERTEX_INDEX | F::VERTEX_SIZE,
        ),
        (Root::Buffer, F::START | F::ADVANCE | F::CELLS),
        (Root::Between, F::empty()),
    ]
}

/// A function that the built-in shaders call.
#[derive(Debug)]
pub(super) struct Entry {
    pub name: &'static str,
    pub signature: &'static str,
    example_result: &'static str,
    pub feature: F,
    pub roots: &'static [Root],
}

pub(super) static ENTRIES: [Entry; 6] = [
    Entry::new("shade", "(in: Fragment) -> vec4f", "in.color", F::SHADE, &[Root::Mesh]),
    Entry::new("surface", "(in: Fragment, base: Surface) -> Surface", "base", F::SURFACE, &[Root::Mesh]),
    Entry::new("displace", "(in: Vertex) -> Vertex", "in", F::DISPLACE, &[Root::Mesh]),
    Entry::new("shade", "(in: Pixel) -> vec4f", "in.color", F::SHADE, &[Root::Sky, Root::Pass]),
    Entry::new("start", "(in: Cell) -> vec4f", "vec4f(in.uv, 0, 1)", F::START, &[Root::Buffer]),
    Entry::new("advance", "(in: Cell) -> vec4f", "in.value", F::ADVANCE, &[Root::Buffer]),
];

impl Entry {
    const fn new(
        name: &'static str,
        signature: &'static str,
        example_result: &'static str,
        feature: F,
        roots: &'static [Root],
    ) -> Self {
        Self { name, signature, example_result, feature, roots }
    }

    pub fn example(&self) -> String {
        format!("fn {}{} {{ return {}; }}", self.name, self.signature, self.example_result)
    }
}
