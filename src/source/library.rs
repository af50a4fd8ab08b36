//! The built-in library: prefabs and scripts from `scenes/library`, which any file can name as `pinwheel:NAME`.

use std::borrow::Cow;
use std::path::{Path, PathBuf};

use crate::diagnostic::Diagnostic;

pub const PREFIX: &str = "pinwheel:";

macro_rules! files {
    ($($name:literal),*) => {
        &[$(($name, include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/scenes/library/", $name)))),*]
    };
}

/// Each file's path in the library, and its text.
pub const FILES: &[(&str, &str)] = files![
    "plots.ron",
    "plots.rhai",
    "plots/areas.rhai",
    "plots/axes.rhai",
    "plots/columns.rhai",
    "plots/legend.rhai",
    "plots/lines.rhai",
    "plots/scales.rhai",
    "plots/space.rhai",
    "plots/surfaces.rhai"
];

fn name_in_library(path: &Path) -> Option<&str> {
    path.to_str()?.strip_prefix(PREFIX)
}

pub fn holds(path: &Path) -> bool {
    name_in_library(path).is_some()
}

/// An `include` may leave out the extension of a file of the library, as an `import` may.
pub fn scene_name(written: &str) -> Cow<'_, str> {
    let path = Path::new(written);
    if holds(path) && path.extension().is_none() { format!("{written}.ron").into() } else { written.into() }
}

/// The file of the library that `written` names, if it names one. The library's own files name each other by relative
/// paths, so that a copy of them works too.
pub(super) fn resolve(referrer: &Path, written: &str) -> Option<PathBuf> {
    if written.starts_with(PREFIX) {
        return Some(written.into());
    }
    let mut steps = Vec::from_iter(name_in_library(referrer)?.split('/'));
    steps.pop();
    steps.push(written);
    Some(format!("{PREFIX}{}", steps.join("/")).into())
}

pub(super) fn read(path: &Path) -> Result<&'static str, Diagnostic> {
    let name = name_in_library(path).unwrap_or_default();
    FILES.iter().find(|(known, _)| *known == name).map(|(_, text)| *text).ok_or_else(|| {
        let stem = |name: &'_ str| format!("{PREFIX}{}", name.split('.').next().unwrap_or_default());
        let mut known =
            Vec::from_iter(FILES.iter().filter(|(name, _)| !name.contains('/')).map(|(name, _)| stem(name)));
        known.dedup();
        Diagnostic::error(format!("the built-in library has no `{name}`")).suggest(&stem(name), known)
    })
}
