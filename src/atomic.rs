//! Files that appear under their name only when they are complete.
//!
//! Until then an earlier file of that name is untouched, and a failure or Ctrl+C leaves nothing behind.

use std::fs::File;
use std::io::{self, Write};
use std::path::{Component, Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

use tempfile::NamedTempFile;

use crate::diagnostic::Diagnostic;
use crate::source::MAX_LINKS;

/// The temporary files that an interrupted program must remove.
static UNFINISHED: Mutex<Vec<PathBuf>> = Mutex::new(Vec::new());

fn unfinished() -> MutexGuard<'static, Vec<PathBuf>> {
    UNFINISHED.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Replaces a file's content in one step, keeping its permissions and any link that leads to it.
pub fn write(path: &Path, content: impl AsRef<[u8]>) -> Result<(), Diagnostic> {
    let pending = PendingFile::create(path)?;
    pending.file().write_all(content.as_ref()).map_err(|error| cannot_write(path, error))?;
    pending.commit()
}

/// Refuses an output that is one of `inputs`, however either is spelt or linked.
pub fn refuse_input(output: &Path, inputs: &[PathBuf]) -> Result<(), Diagnostic> {
    let Ok(target) = once_folders_are_made(output).and_then(|path| path.canonicalize()) else { return Ok(()) };
    if inputs.iter().any(|input| input.canonicalize().is_ok_and(|input| input == target)) {
        let problem = format!("`{}` is one of the scene's own files, and would be overwritten", output.display());
        return Err(Diagnostic::error(problem).hint("choose another name for the output"));
    }
    Ok(())
}

/// `new/../a.png` leads nowhere until `new` is made, and then to `a.png`.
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
        std::fs::remove_file(path).ok();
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
        // Opened by hand, so that it gets the permissions of any new file and not a secret one's.
        let open = |path: &Path| File::create_new(path);
        let temporary = tempfile::Builder::new().prefix(".pinwheel-").suffix(".part").make_in(folder, open)?;
        if let Some(earlier) = earlier {
            temporary.as_file().set_permissions(earlier.permissions())?;
        }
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
        // Some file systems admit only now that the disk is full.
        self.file().sync_data().map_err(|error| cannot_write(&self.name, error))?;
        let _not_interrupted = unfinished();
        self.temporary.persist(&self.target).map(drop).map_err(|failure| cannot_write(&self.name, failure.error))
    }
}
