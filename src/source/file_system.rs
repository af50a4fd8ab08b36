//! Where files come from, and the disk as one such place.

use std::ffi::OsString;
use std::fmt::Debug;
use std::io::{self, ErrorKind, Read};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant, SystemTime};

use super::open_file::{DiskFile, OpenFile};

/// A place to read a scene's files from, such as the disk, an archive or a web page's memory. Only `read` is needed.
pub trait FileSystem: Debug + Send + Sync {
    /// A file's content. One of more than `limit` bytes is refused with [`ErrorKind::FileTooLarge`].
    /// An error that wraps a [`crate::Diagnostic`] is shown as that.
    fn read(&self, path: &Path, limit: u64) -> io::Result<Vec<u8>>;

    /// The same for a file that was read before, and that someone may be saving now.
    fn read_again(&self, path: &Path, limit: u64) -> io::Result<Vec<u8>> {
        self.read(path, limit)
    }

    /// A sound file that is too large to read at once, to be read a part at a time. With `None`, `read` is asked.
    fn open(&self, _path: &Path) -> io::Result<Option<Arc<dyn OpenFile>>> {
        Ok(None)
    }

    /// The names in a folder. They give hints, and find a model's textures in another letter case.
    fn names_in(&self, _folder: &Path) -> Vec<OsString> {
        Vec::new()
    }

    /// The absolute path with all links followed, if there is such a file or folder.
    fn real_path(&self, _path: &Path) -> Option<PathBuf> {
        None
    }

    /// Whether the last part of a path is a symbolic link.
    fn is_link(&self, _path: &Path) -> bool {
        false
    }
}

/// The computer's own files.
#[derive(Clone, Copy, Debug, Default)]
pub struct Disk;

impl FileSystem for Disk {
    fn read(&self, path: &Path, limit: u64) -> io::Result<Vec<u8>> {
        // Opening a pipe or a device can block for ever, so look first.
        let metadata = path.metadata()?;
        if !metadata.is_file() {
            return Err(ErrorKind::IsADirectory.into());
        }
        if metadata.len() > limit {
            return Err(ErrorKind::FileTooLarge.into());
        }
        // The kernel's files claim to be ordinary and empty, and some never end.
        let mut bytes = Vec::with_capacity(metadata.len() as usize);
        std::fs::File::open(path)?.take(metadata.len()).read_to_end(&mut bytes)?;
        Ok(bytes)
    }

    /// An editor that formats on saving begins a second save straight after the first. An emptied script is a valid
    /// one, so this waits for the content to come back.
    fn read_again(&self, path: &Path, limit: u64) -> io::Result<Vec<u8>> {
        const SAVE_TIME: Duration = Duration::from_millis(500);
        let stamp = || path.metadata().ok().map(|metadata| (metadata.len(), metadata.modified().ok()));
        let is_recent = |time: SystemTime| time.elapsed().is_ok_and(|age| age < SAVE_TIME);
        let started = Instant::now();
        loop {
            let (before, content) = (stamp(), self.read(path, limit));
            let is_just_emptied = matches!(before, Some((0, Some(modified))) if is_recent(modified));
            if (stamp() == before && !is_just_emptied) || started.elapsed() > SAVE_TIME {
                return content;
            }
            std::thread::sleep(Duration::from_millis(1));
        }
    }

    fn open(&self, path: &Path) -> io::Result<Option<Arc<dyn OpenFile>>> {
        /// Reading this much takes a few milliseconds.
        const SMALL_FILE_BYTES: u64 = 4 << 20;
        let metadata = path.metadata()?;
        let is_large = metadata.is_file() && metadata.len() > SMALL_FILE_BYTES;
        Ok(if is_large { Some(Arc::new(DiskFile::open(path)?)) } else { None })
    }

    fn names_in(&self, folder: &Path) -> Vec<OsString> {
        let entries = Path::new(".").join(folder).read_dir().into_iter().flatten().flatten();
        entries.map(|entry| entry.file_name()).collect()
    }

    /// Without the `\\?\` that Windows would add, which editors do not expect.
    fn real_path(&self, path: &Path) -> Option<PathBuf> {
        let real = path.canonicalize().ok()?;
        if cfg!(windows) {
            std::path::absolute(super::network::plain(&real.to_string_lossy())).ok()
        } else {
            Some(real)
        }
    }

    fn is_link(&self, path: &Path) -> bool {
        path.is_symlink()
    }
}
