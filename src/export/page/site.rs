//! Writing a site's folder. It is replaced whole or not at all, and nothing that pinwheel did not write is lost.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::hash::Hasher;
use std::io;
use std::path::Path;

use super::SiteFile;
use crate::atomic::{PendingFolder, cannot_write};
use crate::diagnostic::Diagnostic;
use crate::source::{Disk, FileSystem, MAX_FILE_BYTES};

/// Lists each file that was written, with its fingerprint.
const RECORD: &str = ".pinwheel-site";
/// What file managers leave in any folder that they show.
const LITTER: [&str; 3] = [".DS_Store", "Thumbs.db", "desktop.ini"];

type Record = BTreeMap<String, u64>;

/// Later releases must get the same.
fn fingerprint(content: &[u8]) -> u64 {
    let mut hasher = siphasher::sip::SipHasher13::new();
    hasher.write(content);
    hasher.finish()
}

pub fn write(folder: &Path, files: &[SiteFile]) -> Result<(), Diagnostic> {
    let record = Record::from_iter(files.iter().map(|(path, content)| (path.clone(), fingerprint(content))));
    let kept = others_in(folder, &record)?;
    let write_all = || -> io::Result<()> {
        let pending = PendingFolder::create(folder)?;
        files.iter().try_for_each(|(path, content)| pending.write(path, content))?;
        pending.write(RECORD, &serde_json::to_vec_pretty(&record)?)?;
        pending.commit(&kept)
    };
    write_all().map_err(|error| cannot_write(folder, error))
}

/// What the user has put beside an earlier site, such as `.git` or `CNAME`. It fails unless all else may be replaced.
fn others_in(folder: &Path, next: &Record) -> Result<Vec<OsString>, Diagnostic> {
    let names = match folder.read_dir().and_then(|entries| entries.map(|entry| Ok(entry?.file_name())).collect()) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Vec::new(),
        names => names.map_err(|error| cannot_write(folder, error))?,
    };
    if names.is_empty() {
        return Ok(names);
    }
    let record = Disk.read(&folder.join(RECORD), MAX_FILE_BYTES).ok();
    let record: Record = record.and_then(|json| serde_json::from_slice(&json).ok()).ok_or_else(|| {
        let problem = format!("`{}` is not a site that pinwheel wrote, so it is left as it is", folder.display());
        Diagnostic::error(problem).hint("name a new folder, or an empty one")
    })?;
    let is_ours = |name: &OsString| record.keys().chain(next.keys()).any(|path| Path::new(path).starts_with(name));
    let (ours, others): (Vec<_>, _) = names.into_iter().filter(|name| name != RECORD).partition(is_ours);
    ours.iter().try_for_each(|name| check_unchanged(folder, &name.to_string_lossy(), &record)).map(|()| others)
}

fn check_unchanged(folder: &Path, name: &str, record: &Record) -> Result<(), Diagnostic> {
    let path = folder.join(name);
    if path.is_dir() && !path.is_symlink() {
        let mut inner = Disk.names_in(&path).into_iter().filter(|name| !LITTER.iter().any(|litter| name == litter));
        return inner.try_for_each(|inner| check_unchanged(folder, &format!("{name}/{}", inner.display()), record));
    }
    if Disk.read(&path, MAX_FILE_BYTES).is_ok_and(|content| record.get(name) == Some(&fingerprint(&content))) {
        return Ok(());
    }
    let problem = format!("`{}` is not as pinwheel wrote it, so the site is left as it is", path.display());
    Err(Diagnostic::error(problem).hint("move that file away or delete it, or name another folder"))
}
