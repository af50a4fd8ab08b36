//! A folder that appears under its name only when it is complete.

use std::ffi::OsString;
use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use tempfile::TempDir;

use super::{Listing, unfinished};

/// It is made inside a hidden folder on the same disk as its destination. Dropping it removes that.
pub struct PendingFolder {
    scratch: TempDir,
    /// With links followed.
    target: PathBuf,
    _listing: Listing,
}

impl PendingFolder {
    pub fn create(path: &Path) -> io::Result<Self> {
        let target = path.canonicalize().or_else(|_| std::path::absolute(path))?;
        let parent = target.parent().filter(|parent| !is_mounted_on(&target, parent)).unwrap_or(&target);
        fs::create_dir_all(parent)?;
        let mut unfinished = unfinished();
        let scratch = tempfile::Builder::new().prefix(".pinwheel-").suffix(".part").tempdir_in(parent)?;
        unfinished.push(scratch.path().to_owned());
        Ok(Self { _listing: Listing(scratch.path().to_owned()), scratch, target })
    }

    fn new_folder(&self) -> PathBuf {
        self.scratch.path().join("new")
    }

    pub fn write(&self, name: &str, content: &[u8]) -> io::Result<()> {
        let path = self.new_folder().join(name);
        let mut file = {
            let _not_interrupted = unfinished();
            fs::create_dir_all(path.parent().unwrap_or(&path))?;
            File::create_new(path)?
        };
        file.write_all(content).and_then(|()| file.sync_data())
    }

    /// An earlier folder stays, since a shell or a server may be in it. Its `outdated` entries go, and the new ones come.
    pub fn commit(mut self, outdated: &[OsString]) -> io::Result<()> {
        let (new, old, target) = (self.new_folder(), self.scratch.path().join("old"), &self.target);
        let mut moves = Vec::from_iter(outdated.iter().map(|name| (target.join(name), old.join(name))));
        if target.exists() {
            fs::create_dir(&old)?;
            for entry in new.read_dir()? {
                moves.push(entry.map(|entry| (entry.path(), target.join(entry.file_name())))?);
            }
        } else {
            moves.push((new, target.clone()));
        }
        let _not_interrupted = unfinished();
        for (done, (from, to)) in moves.iter().enumerate() {
            let Err(error) = fs::rename(from, to) else { continue };
            if moves[..done].iter().rev().any(|(from, to)| fs::rename(to, from).is_err()) {
                self.scratch.disable_cleanup(true);
                return Err(io::Error::other(format!(
                    "{error}; its files are now in {}",
                    self.scratch.path().display()
                )));
            }
            return Err(error);
        }
        Ok(())
    }
}

fn is_mounted_on(folder: &Path, parent: &Path) -> bool {
    let device = |path: &Path| {
        cfg_select! {
            unix => { path.metadata().ok().map(|metadata| std::os::unix::fs::MetadataExt::dev(&metadata)) }
            _ => { path.exists().then_some(0) }
        }
    };
    device(folder).is_some_and(|own| Some(own) != device(parent))
}
