//! The files that a model names. A stranger's model cannot use them to read anything else.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::asset::read_file;
use crate::diagnostic::Diagnostic;
use crate::source::{self, Sources};

pub(super) const IMAGE_EXTENSIONS: &[&str] = &["png", "jpg", "jpeg", "webp", "hdr", "exr"];

/// Reads the file that `written` names inside `referrer`. One that lies outside the referrer's folder
/// must have one of `extensions`.
pub(super) fn read(
    sources: &mut Sources,
    referrer: &Path,
    written: &str,
    extensions: &[&str],
) -> Result<(PathBuf, Arc<Vec<u8>>), Diagnostic> {
    let written = written.replace('\\', "/");
    if written.contains("://") && !written.starts_with("file:") {
        let problem = Diagnostic::error("it is named by a web address, and nothing is downloaded");
        return Err(problem.hint("export the model as one .glb file"));
    }
    // An absolute path is from the author's machine; such a file is handed over beside its model.
    let is_absolute = written.starts_with('/') || written.contains(':');
    let relative = if is_absolute { written.rsplit(['/', ':']).next().unwrap_or_default() } else { &written };
    let path = source::resolve(referrer, relative);
    if relative.split('/').any(|step| step == "..") && !extensions.contains(&&*source::extension(&path)) {
        let problem = Diagnostic::error(format!("`{}` is outside the model's folder", path.display()));
        return Err(problem.hint(format!("there, its name must end in .{}", extensions.join(", ."))));
    }
    match read_file(sources, &path) {
        Ok(bytes) => Ok((path, bytes)),
        Err(problem) => {
            let path = in_another_case(&path).ok_or(problem)?;
            read_file(sources, &path).map(|bytes| (path, bytes))
        }
    }
}

/// Models made on Windows and macOS often get the letter case of a name wrong.
fn in_another_case(path: &Path) -> Option<PathBuf> {
    let folder = Path::new(".").join(path.parent()?);
    let names = folder.read_dir().ok()?.flatten().map(|entry| entry.file_name());
    let wanted = path.file_name()?;
    names.filter(|name| name.eq_ignore_ascii_case(wanted)).min().map(|name| path.with_file_name(name))
}
