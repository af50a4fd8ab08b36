//! The player for pages, as `scripts/web.sh` had left it when this program was built.

use crate::diagnostic::Diagnostic;

/// A name and its content.
pub type PlayerFile = (&'static str, &'static [u8]);

pub const SCRIPT: &str = "pinwheel.js";
pub const EDITOR_SCRIPT: &str = "pinwheel-editor.js";
const REBUILDING: &str = "in pinwheel's source folder, run `scripts/web.sh`, and then build or install pinwheel again";

// `FILES`, and `IS_OUTDATED`.
include!(concat!(env!("OUT_DIR"), "/web_player.rs"));

pub fn files() -> Result<impl Iterator<Item = PlayerFile>, Diagnostic> {
    if FILES.is_empty() {
        return Err(Diagnostic::error("this pinwheel was built without the player for web pages").hint(REBUILDING));
    }
    Ok(FILES.iter().copied())
}

pub fn warning() -> Option<Diagnostic> {
    IS_OUTDATED.then(|| Diagnostic::warning("the player for web pages is older than this pinwheel").hint(REBUILDING))
}

/// For a script's address, since one that a browser has kept may name files that are gone.
pub(super) fn version(name: &str) -> u32 {
    crate::source::hash(FILES.iter().find(|(known, _)| *known == name)) as u32
}

pub(super) fn is_editor(name: &str) -> bool {
    name.starts_with("pinwheel-editor")
}

pub(super) fn is_core_or_among(name: &str, parts: &[&str]) -> bool {
    name.split('-').nth(1).is_none_or(|part| part == "core" || parts.contains(&part))
}
