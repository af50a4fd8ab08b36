//! Keeps unsaved changes in the user's state folder, so that they outlive a crash.
//!
//! Each window that has any has a folder there, and holds a lock in it. The system drops the lock however the
//! program ends, so a folder whose lock is free belongs to a window that is gone.

use std::ffi::OsString;
use std::fs::{File, TryLockError};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::mpsc::{self, Receiver, Sender};
use std::thread::JoinHandle;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::change::Change;
use crate::atomic;
use crate::diagnostic::Diagnostic;
use crate::source::stable_hash;

const CHANGES: &str = "changes.json";
const LOCK: &str = "lock";
/// The shortest and longest pause after a write, in milliseconds.
const REST: (u64, u64) = (100, 1000);
/// The pause grows with the record's size, so that a drag in a large file does not keep the disk busy.
const BYTES_PER_MILLISECOND: u64 = 2000;

/// One file's unsaved changes, and the text that they were made to.
#[derive(Serialize, Deserialize)]
pub struct Unsaved {
    /// Not a `PathBuf`, which serde writes only if it is Unicode.
    pub(super) path: OsString,
    pub(super) base: Arc<str>,
    pub(super) changes: Vec<Change>,
}

impl Unsaved {
    /// This file's path as `files` spells it, since the scene may now be opened from another folder or by a link.
    pub(super) fn path_among(&self, files: &[PathBuf]) -> PathBuf {
        files.iter().find(|file| full_path(file) == self.path).cloned().unwrap_or_else(|| self.path.clone().into())
    }
}

fn full_path(path: &Path) -> PathBuf {
    path.canonicalize().or_else(|_| std::path::absolute(path)).unwrap_or_else(|_| path.to_owned())
}

/// One window's record for one scene. Dropping it waits for the last writing, and leaves the record in place.
pub struct Journal {
    /// Until the first writing, which hands it to a thread.
    store: Option<Store>,
    writer: Option<(Sender<Vec<Unsaved>>, JoinHandle<()>)>,
    problems: Receiver<Diagnostic>,
}

impl Journal {
    /// `PINWHEEL_STATE_DIR`, or else the system's place for what programs remember.
    pub fn usual_folder() -> PathBuf {
        let chosen = std::env::var_os("PINWHEEL_STATE_DIR").filter(|folder| !folder.is_empty());
        let system = || dirs::state_dir().or_else(dirs::data_local_dir).unwrap_or_else(std::env::temp_dir);
        chosen.map_or_else(|| system().join("pinwheel"), PathBuf::from)
    }

    /// Opens a scene's journal, and returns the changes that crashed windows left unsaved for it, oldest first.
    pub fn open(state_folder: &Path, scene: &Path) -> (Self, Vec<Unsaved>) {
        let (report, problems) = mpsc::channel();
        let prefix = format!("{:016x}-", stable_hash(&full_path(scene).to_string_lossy(), &[]));
        let mut store = Store { folder: state_folder.join("unsaved"), prefix, records: Vec::new(), report };
        let unsaved = store.take_over();
        (Self { store: Some(store), writer: None, problems }, unsaved)
    }

    /// Replaces the record, or removes it if nothing is unsaved. It does not wait for the disk.
    pub fn write(&mut self, unsaved: Vec<Unsaved>) {
        if let Some(store) = self.store.take_if(|store| !unsaved.is_empty() || !store.records.is_empty()) {
            let ((sender, inbox), report) = (mpsc::channel(), store.report.clone());
            match std::thread::Builder::new().name("journal".into()).spawn(move || store.run(&inbox)) {
                Ok(thread) => self.writer = Some((sender, thread)),
                Err(error) => drop(report.send(unprotected(error))),
            }
        }
        if let Some((sender, _)) = &self.writer {
            sender.send(unsaved).ok();
        }
    }

    pub fn take_problem(&self) -> Option<Diagnostic> {
        self.problems.try_recv().ok()
    }
}

impl Drop for Journal {
    fn drop(&mut self) {
        if let Some((sender, thread)) = self.writer.take() {
            drop(sender);
            thread.join().ok();
        }
    }
}

fn unprotected(cause: impl std::fmt::Display) -> Diagnostic {
    Diagnostic::warning(format!("unsaved changes would not survive a crash: {cause}"))
        .hint("save them often, or set `PINWHEEL_STATE_DIR` to a folder that can be written")
}

/// A window's folder, locked for as long as this lives.
struct Record {
    folder: PathBuf,
    lock: File,
}

impl Record {
    /// Fails while another window has it. On a file system that has no locks, every record counts as free.
    fn claim(folder: PathBuf) -> io::Result<Self> {
        let lock = File::options().write(true).create(true).truncate(false).open(folder.join(LOCK))?;
        match lock.try_lock() {
            Err(TryLockError::WouldBlock) => Err(io::ErrorKind::WouldBlock.into()),
            _ => Ok(Self { folder, lock }),
        }
    }

    fn remove(self) {
        // Delete the changes under the lock, then release it, since Windows cannot remove a locked folder.
        std::fs::remove_file(self.folder.join(CHANGES)).ok();
        let folder = self.folder.clone();
        drop(self);
        std::fs::remove_dir_all(folder).ok();
    }
}

impl Drop for Record {
    /// Unlocks explicitly, since a child process that is being spawned shares the file and would keep the lock.
    fn drop(&mut self) {
        self.lock.unlock().ok();
    }
}

struct Store {
    folder: PathBuf,
    /// How the names of this scene's records start.
    prefix: String,
    /// The first record is this window's. Others came from crashed windows, and are removed once it has their changes.
    records: Vec<Record>,
    report: Sender<Diagnostic>,
}

impl Store {
    fn take_over(&mut self) -> Vec<Unsaved> {
        let entries = self.folder.read_dir().into_iter().flatten().flatten();
        let ours = entries.filter(|entry| entry.file_name().to_string_lossy().starts_with(&self.prefix));
        let dated =
            ours.filter_map(|entry| Some((entry.path().join(CHANGES).metadata().ok()?.modified().ok(), entry.path())));
        let mut folders = Vec::from_iter(dated);
        folders.sort();
        let mut unsaved = Vec::new();
        for record in folders.into_iter().filter_map(|(_, folder)| Record::claim(folder).ok()) {
            let path = record.folder.join(CHANGES);
            let Ok(bytes) = std::fs::read(&path) else { continue };
            match serde_json::from_slice::<Vec<Unsaved>>(&bytes) {
                Ok(files) => {
                    unsaved.extend(files);
                    self.records.push(record);
                }
                Err(error) => {
                    let aside = path.with_extension("damaged");
                    std::fs::rename(&path, &aside).ok();
                    let problem = Diagnostic::warning(format!("cannot restore earlier unsaved changes: {error}"));
                    self.report.send(problem.hint(format!("what is left of them is in `{}`", aside.display()))).ok();
                }
            }
        }
        unsaved
    }

    fn run(mut self, inbox: &Receiver<Vec<Unsaved>>) {
        let mut has_failed = false;
        while let Ok(first) = inbox.recv() {
            let unsaved = inbox.try_iter().last().unwrap_or(first);
            let bytes: u64 = unsaved.iter().map(|file| file.base.len() as u64).sum();
            let written = self.write(unsaved);
            if let Some(error) = written.as_ref().err().filter(|_| !has_failed) {
                self.report.send(unprotected(atomic::cannot_write(&self.folder, error).message)).ok();
            }
            has_failed = written.is_err();
            std::thread::sleep(Duration::from_millis((bytes / BYTES_PER_MILLISECOND).clamp(REST.0, REST.1)));
        }
    }

    fn write(&mut self, mut unsaved: Vec<Unsaved>) -> io::Result<()> {
        if !unsaved.is_empty() {
            if self.records.is_empty() {
                let record = self.new_record()?;
                self.records.push(record);
            }
            unsaved.iter_mut().for_each(|file| file.path = full_path(file.path.as_ref()).into());
            atomic::write_own(&self.records[0].folder.join(CHANGES), &serde_json::to_vec(&unsaved)?)?;
        }
        self.records.drain(usize::from(!unsaved.is_empty())..).for_each(Record::remove);
        Ok(())
    }

    fn new_record(&self) -> io::Result<Record> {
        std::fs::create_dir_all(&self.folder)?;
        let mut builder = tempfile::Builder::new();
        // It holds the scene's text, which others may not be allowed to read.
        #[cfg(unix)]
        builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o700));
        Record::claim(builder.prefix(&self.prefix).tempdir_in(&self.folder)?.keep())
    }
}
