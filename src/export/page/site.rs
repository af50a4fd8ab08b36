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

fn is_litter(name: &OsString) -> bool {
    LITTER.iter().any(|litter| name == litter)
}

type Record = BTreeMap<String, u64>;

/// Later releases must get the same. It ignores returns, which Git on Windows adds.
fn fingerprint(content: &[u8]) -> u64 {
    let mut hasher = siphasher::sip::SipHasher13::new();
    content.split(|&byte| byte == b'\r').for_each(|stretch| hasher.write(stretch));
    hasher.finish()
}

pub fn write(folder: &Path, files: &[SiteFile]) -> Result<(), Diagnostic> {
    let record = Record::from_iter(files.iter().map(|(path, content)| (path.clone(), fingerprint(content))));
    let outdated = outdated_in(folder, &record)?;
    let write_all = || -> io::Result<()> {
        let pending = PendingFolder::create(folder)?;
        files.iter().try_for_each(|(path, content)| pending.write(path, content))?;
        pending.write(RECORD, &serde_json::to_vec_pretty(&record)?)?;
        pending.commit(&outdated)
    };
    write_all().map_err(|error| cannot_write(folder, error))
}

/// The entries of an earlier site, without what the user has put beside them. It fails unless all may be replaced.
fn outdated_in(folder: &Path, next: &Record) -> Result<Vec<OsString>, Diagnostic> {
    let names = match folder.read_dir().and_then(|entries| entries.map(|entry| Ok(entry?.file_name())).collect()) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Vec::new(),
        names => names.map_err(|error| cannot_write(folder, error))?,
    };
    if names.iter().all(|name: &OsString| name == ".git" || is_litter(name)) {
        return Ok(Vec::new());
    }
    let record = Disk.read(&folder.join(RECORD), MAX_FILE_BYTES).ok();
    let mut record: Record = record.and_then(|json| serde_json::from_slice(&json).ok()).ok_or_else(|| {
        let problem = format!("`{}` is not a site that pinwheel wrote, so it is left as it is", folder.display());
        Diagnostic::error(problem).hint("name a new folder, or an empty one")
    })?;
    // A file that is already as it will be, such as the user's own `.nojekyll`, is no loss.
    next.iter().for_each(|(path, new)| _ = record.entry(path.clone()).or_insert(*new));
    let ours = names.into_iter().filter(|name| record.keys().any(|path| Path::new(path).starts_with(name)));
    let checked = ours.map(|name| check_unchanged(folder, &name.to_string_lossy(), &record).map(|()| name));
    checked.chain([Ok(RECORD.into())]).collect()
}

fn check_unchanged(folder: &Path, name: &str, record: &Record) -> Result<(), Diagnostic> {
    let path = folder.join(name);
    if path.is_dir() && !path.is_symlink() {
        let mut inner = Disk.names_in(&path).into_iter().filter(|name| !is_litter(name));
        return inner.try_for_each(|inner| check_unchanged(folder, &format!("{name}/{}", inner.display()), record));
    }
    if Disk.read(&path, MAX_FILE_BYTES).is_ok_and(|content| record.get(name) == Some(&fingerprint(&content))) {
        return Ok(());
    }
    let problem = format!("`{}` is not as pinwheel wrote it, so the site is left as it is", path.display());
    Err(Diagnostic::error(problem).hint("move that file away or delete it, or name another folder"))
}
