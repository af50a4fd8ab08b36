//! Files that appear under their name only when they are complete.
//!
//! Until then an earlier file of that name is untouched, and a failure or Ctrl+C leaves nothing behind.
//! An earlier file keeps its links, owner, permissions and extended attributes.

#[cfg(feature = "export")]
mod folder;
mod in_place;
mod metadata;

use std::fs::File;
use std::io::ErrorKind::{PermissionDenied, ReadOnlyFilesystem};
use std::io::{self, Write};
use std::path::{Component, Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

use tempfile::NamedTempFile;

use crate::diagnostic::Diagnostic;
use crate::source::MAX_LINKS;
#[cfg(feature = "export")]
pub use folder::PendingFolder;

/// The temporary files and folders that an interrupted program must remove.
static UNFINISHED: Mutex<Vec<PathBuf>> = Mutex::new(Vec::new());

fn unfinished() -> MutexGuard<'static, Vec<PathBuf>> {
    UNFINISHED.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Gives a file new content, which is on the disk when this returns, unless `last_check` objects.
/// That runs after the slow part, just before the file changes.
pub fn write_if(
    path: &Path,
    content: impl AsRef<[u8]>,
    last_check: impl FnOnce() -> Result<(), Diagnostic>,
) -> Result<(), Diagnostic> {
    let pending = PendingFile::create(path)?;
    let written = pending.file().write_all(content.as_ref()).and_then(|()| pending.file().sync_data());
    written.map_err(|error| cannot_write(path, error))?;
    last_check()?;
    let target = pending.target.clone();
    pending.commit().map(|()| sync_name(&target))
}

/// Writes one of the program's own files, always by renaming. It must never be partial, and has no metadata to keep.
pub fn write_own(path: &Path, content: &[u8]) -> io::Result<()> {
    let next = path.with_extension("part");
    let mut file = File::create(&next)?;
    file.write_all(content)?;
    file.sync_data()?;
    std::fs::rename(next, path).map(|()| sync_name(path))
}

/// Makes a new name outlast a power cut, on the systems that let a folder be opened for that.
fn sync_name(file: &Path) {
    file.parent().and_then(|folder| File::open(folder).and_then(|folder| folder.sync_all()).ok());
}

/// Refuses an output that is one of `inputs`, however either is spelt or linked.
pub fn refuse_input(output: &Path, inputs: &[PathBuf]) -> Result<(), Diagnostic> {
    let Ok(target) = once_folders_are_made(output).and_then(|path| path.canonicalize()) else { return Ok(()) };
    // Comparing opens both, and opening a pipe can block for ever.
    let is_target = |input: &PathBuf| input.is_file() && same_file::is_same_file(input, &target).unwrap_or(false);
    if target.is_file() && inputs.iter().any(is_target) {
        let problem = format!("`{}` is one of the scene's own files, and would be overwritten", output.display());
        return Err(Diagnostic::error(problem).hint("choose another name for the output"));
    }
    Ok(())
}

/// Resolves `..` after folders that do not exist yet: `new/../a.png` will be `a.png` once `new` is made.
fn once_folders_are_made(path: &Path) -> io::Result<PathBuf> {
    let mut reached = PathBuf::new();
    for component in std::path::absolute(path)?.components() {
        match component {
            Component::ParentDir if !reached.exists() => drop(reached.pop()),
            _ => reached.push(component),
        }
    }
    Ok(reached)
}

/// Removes every pending file, and lets none be started or committed while the result is held.
pub fn abandon_all() -> impl Sized {
    let unfinished = unfinished();
    for path in unfinished.iter() {
        std::fs::remove_file(path).or_else(|_| std::fs::remove_dir_all(path)).ok();
    }
    unfinished
}

pub fn cannot_write(path: &Path, error: impl std::fmt::Display) -> Diagnostic {
    Diagnostic::error(format!("cannot write `{}`: {error}", path.display()))
}

/// A hidden file beside its destination. Dropping it removes it.
pub struct PendingFile {
    temporary: NamedTempFile,
    /// As the user spelt it.
    name: PathBuf,
    /// With links followed.
    target: PathBuf,
    _listing: Listing,
}

/// A temporary file's place in [`UNFINISHED`].
struct Listing(PathBuf);

impl Drop for Listing {
    fn drop(&mut self) {
        unfinished().retain(|path| *path != self.0);
    }
}

impl PendingFile {
    /// Makes the destination's folder if it is missing.
    pub fn create(path: &Path) -> Result<Self, Diagnostic> {
        Self::try_create(path).map_err(|error| cannot_write(path, error))
    }

    fn try_create(path: &Path) -> io::Result<Self> {
        let follow = |link: &PathBuf| Some(link.parent()?.join(link.read_link().ok()?));
        let chain = std::iter::successors(Some(std::path::absolute(path)?), follow);
        let target = chain.take(MAX_LINKS).last().unwrap_or_default();
        let earlier = match target.metadata() {
            Ok(earlier) if !earlier.is_file() => return Err(io::Error::other("it is not an ordinary file")),
            Ok(earlier) if earlier.permissions().readonly() => return Err(io::Error::other("it is read-only")),
            Ok(earlier) => Some(earlier),
            Err(error) if error.kind() == io::ErrorKind::NotFound => None,
            Err(error) => return Err(error),
        };
        let folder = target.parent().unwrap_or(&target);
        std::fs::create_dir_all(folder)?;

        let mut unfinished = unfinished();
        // Opened here, to get a new file's usual permissions and not `tempfile`'s owner-only ones.
        let open = |path: &Path| File::create_new(path);
        let mut builder = tempfile::Builder::new();
        builder.prefix(".pinwheel-").suffix(".part");
        let temporary = match (builder.make_in(folder, open), earlier) {
            (Ok(beside), Some(earlier)) => {
                // Keep the copy as private as the original. Errors are ignored, as some file systems lack permissions.
                beside.as_file().set_permissions(earlier.permissions()).ok();
                beside
            }
            // The file may be writable though its folder is not, so use the system's temporary folder.
            (Err(error), Some(_)) if matches!(error.kind(), PermissionDenied | ReadOnlyFilesystem) => {
                builder.tempfile()?
            }
            (beside, _) => beside?,
        };
        unfinished.push(temporary.path().to_owned());
        Ok(Self { _listing: Listing(temporary.path().to_owned()), temporary, name: path.to_owned(), target })
    }

    pub fn file(&self) -> &File {
        self.temporary.as_file()
    }

    /// The absolute path that another program can write to.
    pub fn temporary_path(&self) -> &Path {
        self.temporary.path()
    }

    pub fn commit(self) -> Result<(), Diagnostic> {
        let Self { temporary, name, target, _listing } = self;
        // Some file systems report a full disk only on sync.
        temporary.as_file().sync_data().map_err(|error| cannot_write(&name, error))?;
        let _not_interrupted = unfinished();
        replace(temporary, &target).map_err(|error| cannot_write(&name, error))
    }
}

/// Renames where that loses nothing of the earlier file, and otherwise writes into that file.
fn replace(mut temporary: NamedTempFile, target: &Path) -> io::Result<()> {
    // On Windows this replaces a file that a reader such as the watcher has open, which `persist` does not.
    let rename = |temporary: &mut NamedTempFile| {
        std::fs::rename(temporary.path(), target).map(|()| temporary.disable_cleanup(true))
    };
    if !target.is_file() {
        return rename(&mut temporary);
    }
    if metadata::can_stand_in(temporary.as_file(), target) && rename(&mut temporary).is_ok() {
        return Ok(());
    }
    match File::options().write(true).open(target) {
        Ok(file) => in_place::overwrite(&file, target, temporary),
        Err(error) if is_held_open(&error) => rename(&mut temporary).or(Err(error)),
        Err(error) => Err(error),
    }
}

/// Whether another program has the file open and lets nobody write to it.
fn is_held_open(error: &io::Error) -> bool {
    const SHARING_VIOLATION: i32 = 32;
    cfg!(windows) && error.raw_os_error() == Some(SHARING_VIOLATION)
}
