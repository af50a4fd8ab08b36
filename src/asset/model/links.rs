//! The files that a model names. A stranger's model cannot use them to read anything else.

use std::path::{Component, Path, PathBuf};
use std::sync::Arc;

use indexmap::IndexSet;

use crate::asset::read_file;
use crate::diagnostic::Diagnostic;
use crate::source::{self, Sources};

pub const IMAGE_EXTENSIONS: &[&str] =
    &["png", "jpg", "jpeg", "webp", "ktx2", "tga", "bmp", "tif", "tiff", "hdr", "exr"];

type Found = Result<(PathBuf, Arc<Vec<u8>>), Diagnostic>;

/// Reads the file that `written` names inside `referrer`. One that lies outside the referrer's folder
/// must have one of `extensions`.
pub(super) fn read(sources: &mut Sources, referrer: &Path, written: &str, extensions: &[&str]) -> Found {
    if written.contains("://") && !written.starts_with("file:") {
        let problem = Diagnostic::error("it is named by a web address, and nothing is downloaded");
        return Err(problem.hint("export the model as one .glb file"));
    }
    let mut first_problem = None;
    for relative in readings(written) {
        match read_relative(sources, referrer, &relative, extensions) {
            Ok(found) => return Ok(found),
            Err(problem) => first_problem = first_problem.or(Some(problem)),
        }
    }
    Err(first_problem.expect("a name has at least one reading"))
}

/// The relative paths that a written name may mean, likeliest first, since exporters quote and escape differently.
fn readings(written: &str) -> IndexSet<String> {
    let uncommented = written.split_once(" #").map_or(written, |(name, _)| name.trim_end());
    let unquoted = |name| ['"', '\''].iter().find_map(|&quote| str::strip_prefix(name, quote)?.strip_suffix(quote));
    let mut names = Vec::new();
    for name in [unquoted(written).unwrap_or(written), unquoted(uncommented).unwrap_or(uncommented), written] {
        let decoded = percent_encoding::percent_decode_str(name).decode_utf8_lossy();
        names.extend([unescaped(name), name.to_owned(), decoded.into_owned()].map(|name| name.replace('\\', "/")));
    }
    // An absolute path is from the author's machine, and a relative one may be stale too. Such a file is usually
    // shipped beside its model or one folder down, so also try the path's last one or two components.
    let is_relative = |name: &&String| !name.starts_with('/') && !name.contains(':');
    let last_steps = |name: &String, count: usize| {
        let steps: Vec<_> = name.split(['/', ':']).filter(|step| !step.is_empty()).collect();
        steps[steps.len().saturating_sub(count)..].join("/")
    };
    let moved = [1, 2].into_iter().flat_map(|count| names.iter().map(move |name| last_steps(name, count)));
    names.iter().filter(is_relative).cloned().chain(moved).collect()
}

/// Without the backslashes that a shell needs before a space, a quote or a bracket.
fn unescaped(name: &str) -> String {
    let mut characters = name.chars().peekable();
    let next = || match characters.next()? {
        '\\' => characters.next_if(|next| " \\\"'()[]#&".contains(*next)).or(Some('\\')),
        other => Some(other),
    };
    std::iter::from_fn(next).collect()
}

fn read_relative(sources: &mut Sources, referrer: &Path, relative: &str, extensions: &[&str]) -> Found {
    let path = source::resolve(&*sources.system, referrer, relative);
    if relative.split('/').any(|step| step == "..") && !extensions.contains(&&*source::extension(&path)) {
        let problem = Diagnostic::error(format!("`{}` is outside the model's folder", path.display()));
        return Err(problem.hint(format!("there, its name must end in .{}", extensions.join(", ."))));
    }
    match read_file(sources, &path) {
        Ok(bytes) => Ok((path, bytes)),
        Err(problem) => {
            let path = in_another_case(sources, referrer, relative).filter(|other| *other != path).ok_or(problem)?;
            read_file(sources, &path).map(|bytes| (path, bytes))
        }
    }
}

/// Models made on Windows and macOS often get the letter case of a name or a folder wrong.
fn in_another_case(sources: &Sources, referrer: &Path, relative: &str) -> Option<PathBuf> {
    Path::new(relative).components().try_fold(referrer.parent()?.to_owned(), |folder, step| {
        let Component::Normal(wanted) = step else { return Some(folder.join(step)) };
        let lower = |name: &std::ffi::OsStr| name.to_string_lossy().to_lowercase();
        let alike = sources.system.names_in(&folder).into_iter().filter(|name| lower(name) == lower(wanted));
        alike.min_by_key(|name| (name != wanted, name.clone())).map(|name| folder.join(name))
    })
}
