//! A file that is read a part at a time, long after it was loaded.

use std::fmt::Debug;
use std::fs::{File, Metadata};
use std::io::{self, Read, Seek, SeekFrom};
use std::path::Path;
use std::sync::{Mutex, MutexGuard, PoisonError};

use super::hash;

/// One version of a file, any part of which can be read from any thread.
pub trait OpenFile: Debug + Send + Sync {
    /// Its length in bytes.
    fn size(&self) -> u64;

    /// A number that differs between the versions of a file.
    fn version(&self) -> u64;

    /// Reads from `offset` on and gives the number of bytes, as [`Read::read`] does.
    fn read_at(&self, offset: u64, buffer: &mut [u8]) -> io::Result<usize>;

    /// Whether it has been written to since it was opened, so that this version is lost.
    fn is_overwritten(&self) -> bool {
        false
    }

    /// Makes this version outlast being overwritten, where that is possible. It can take seconds.
    fn keep(&self) {}
}

impl OpenFile for Vec<u8> {
    fn size(&self) -> u64 {
        self.len() as u64
    }

    fn version(&self) -> u64 {
        hash(self.as_slice())
    }

    fn read_at(&self, offset: u64, buffer: &mut [u8]) -> io::Result<usize> {
        (&self[offset.min(self.size()) as usize..]).read(buffer)
    }
}

/// The handle goes on reading the same content when the file is removed, or another is renamed over it.
#[derive(Debug)]
pub(super) struct DiskFile {
    opened: Metadata,
    /// The file, and whether it is a private copy.
    handle: Mutex<(File, bool)>,
}

impl DiskFile {
    pub fn open(path: &Path) -> io::Result<Self> {
        let file = File::open(path)?;
        Ok(Self { opened: file.metadata()?, handle: Mutex::new((file, false)) })
    }

    fn handle(&self) -> MutexGuard<'_, (File, bool)> {
        self.handle.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// The copy has no name, so the system removes it when the program ends.
    #[cfg(feature = "watch")]
    fn copy(&self) -> io::Result<File> {
        // On Linux, `/tmp` is often held in memory.
        let on_disk = cfg!(target_os = "linux") && std::env::var_os("TMPDIR").is_none();
        let copy = on_disk.then(|| tempfile::tempfile_in("/var/tmp").ok()).flatten();
        let mut copy = copy.map_or_else(tempfile::tempfile, Ok)?;
        let (mut buffer, mut offset) = (vec![0; 1 << 20], 0);
        while offset < self.size() {
            let count = self.read_at(offset, &mut buffer)?;
            if count == 0 || self.is_overwritten() {
                return Err(io::ErrorKind::UnexpectedEof.into());
            }
            io::Write::write_all(&mut copy, &buffer[..count])?;
            offset += count as u64;
        }
        Ok(copy)
    }
}

impl OpenFile for DiskFile {
    fn size(&self) -> u64 {
        self.opened.len()
    }

    fn version(&self) -> u64 {
        let stamp = (self.size(), self.opened.modified().ok(), self.opened.created().ok());
        // A copy can keep its date, but not the time of its last change of status.
        #[cfg(unix)]
        let stamp = {
            use std::os::unix::fs::MetadataExt;
            (stamp, self.opened.ino(), self.opened.ctime(), self.opened.ctime_nsec())
        };
        hash(stamp)
    }

    fn read_at(&self, offset: u64, buffer: &mut [u8]) -> io::Result<usize> {
        let (file, _) = &mut *self.handle();
        file.seek(SeekFrom::Start(offset))?;
        file.take(self.size().saturating_sub(offset)).read(buffer)
    }

    fn is_overwritten(&self) -> bool {
        let (file, is_copy) = &*self.handle();
        let stamp = |metadata: &Metadata| (metadata.len(), metadata.modified().ok());
        !is_copy && file.metadata().is_ok_and(|now| stamp(&now) != stamp(&self.opened))
    }

    #[cfg(feature = "watch")]
    fn keep(&self) {
        let is_copy = self.handle().1;
        if !is_copy && let Ok(copy) = self.copy() {
            *self.handle() = (copy, true);
        }
    }
}
