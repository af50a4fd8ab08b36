//! The one door to users' files. What it was asked for, found or not, is the watch list.

mod change;
mod file_system;
pub mod library;
mod literal;
pub mod network;
mod open_file;

use std::borrow::Cow;
use std::hash::{BuildHasher, Hasher};
use std::io::{self, ErrorKind};
use std::path::{Component, Path, PathBuf};
use std::sync::Arc;

use foldhash::{HashMap, HashSet};
use indexmap::IndexSet;

pub use change::Change;
pub use file_system::{Disk, FileSystem};
pub use literal::point_into_literal;
pub use open_file::OpenFile;

use crate::diagnostic::{Diagnostic, SourceText, closest};

/// The largest file that is read.
pub const MAX_FILE_BYTES: u64 = 1 << 30;
/// The largest scene, script, shader or table.
pub const MAX_TEXT_BYTES: u64 = 256 << 20;

/// The longest chain of links that systems follow.
pub const MAX_LINKS: usize = 40;
/// Each search for a near name reads a whole folder, so only the first missing files get one.
const MAX_SEARCHES: usize = 50;
const MISSING_HINT: &str = "a path is relative to the file that names it";

/// Identifies a file's content. `None` stands for a file that could not be read.
pub type Fingerprint = Option<u64>;

/// Where a scene's files come from: a [`FileSystem`], which by default is the disk, with overlays from memory.
pub struct Sources {
    pub(crate) system: Arc<dyn FileSystem>,
    overlay: HashMap<PathBuf, Arc<Vec<u8>>>,
    /// The content of each file when it was last read.
    fingerprints: HashMap<PathBuf, Fingerprint>,
    requested: IndexSet<PathBuf>,
    /// The files that any read has found changed. A save can land between two reads of one load, and must not be missed.
    changed: HashSet<PathBuf>,
    /// The files that are read in parts, and so are never read whole to see whether they changed.
    opened: HashSet<PathBuf>,
    /// How many folders have been searched for a near name since the last `refresh`.
    searches: usize,
}

impl Default for Sources {
    fn default() -> Self {
        Self::new(Disk)
    }
}

impl Sources {
    /// Reads all that has no overlay from `system`.
    pub fn new(system: impl FileSystem + 'static) -> Self {
        Self::sharing(Arc::new(system))
    }

    pub(crate) fn sharing(system: Arc<dyn FileSystem>) -> Self {
        let (overlay, fingerprints, requested, changed, opened) = Default::default();
        Self { system, overlay, fingerprints, requested, changed, opened, searches: 0 }
    }

    /// Serves `content` for `path`, in place of any file there.
    pub fn overlay(&mut self, path: impl Into<PathBuf>, content: impl Into<Vec<u8>>) {
        self.overlay.insert(path.into(), Arc::new(content.into()));
    }

    /// Goes back to the file itself.
    pub fn remove_overlay(&mut self, path: &Path) {
        self.overlay.remove(path);
    }

    /// A failure has no place: the caller points it at the text that named the file.
    pub(crate) fn bytes(&mut self, path: &Path) -> Result<Arc<Vec<u8>>, Diagnostic> {
        self.read(path, MAX_FILE_BYTES).map_err(|problem| self.with_near_name(problem, path))
    }

    /// As [`Self::bytes`], for a file that may be too large to read at once.
    pub(crate) fn open(&mut self, path: &Path) -> Result<Arc<dyn OpenFile>, Diagnostic> {
        self.open_or_read(path).map_err(|problem| self.with_near_name(problem, path))
    }

    fn open_or_read(&mut self, path: &Path) -> Result<Arc<dyn OpenFile>, Diagnostic> {
        network::check(path)?;
        self.opened.insert(path.to_owned());
        let large = if self.overlay.contains_key(path) { Ok(None) } else { self.system.open(path) };
        let Some(large) = large.transpose() else { return Ok(self.read(path, MAX_FILE_BYTES)?) };
        self.record(path, large.as_ref().ok().map(|file| file.version()));
        large.map_err(|error| unreadable(path, MAX_FILE_BYTES, &error))
    }

    /// Reads a text file: UTF-8 or, after a byte-order mark, UTF-16.
    pub fn text(&mut self, path: &Path) -> Result<SourceText, Diagnostic> {
        let bytes = self.read(path, MAX_TEXT_BYTES).map_err(|problem| self.with_near_name(problem, path))?;
        let (text, _, malformed) = encoding_rs::UTF_8.decode(&bytes);
        if malformed {
            let line = text.split(char::REPLACEMENT_CHARACTER).next().map(|good| good.split('\n').count());
            let problem = Diagnostic::error("this file is not UTF-8 or UTF-16 text");
            return Err(problem.hint("save it with the encoding UTF-8").in_file(path, line));
        }
        Ok(SourceText::new(path, &without_lone_returns(text)))
    }

    /// The text of a scene, script or shader. Files with another extension are refused unread, so
    /// that a stranger's scene cannot have private files quoted in a diagnostic.
    pub(crate) fn code(&mut self, path: &Path, expected_extension: &str) -> Result<SourceText, Diagnostic> {
        network::check(path)?;
        if extension(path) != expected_extension {
            let problem = format!("`{}` is not a .{expected_extension} file", path.display());
            return Err(Diagnostic::error(problem).hint(format!("its name must end in `.{expected_extension}`")));
        }
        let target = self.system.real_path(path).filter(|target| extension(target) != expected_extension);
        if target.is_some() && !self.overlay.contains_key(path) {
            self.requested.insert(path.to_owned());
            let problem =
                format!("`{}` is a link to something other than a .{expected_extension} file", path.display());
            return Err(
                Diagnostic::error(problem).hint(format!("the link's target must end in `.{expected_extension}` too"))
            );
        }
        self.text(path)
    }

    /// Whether a file is there. Asking puts it on the watch list.
    pub(crate) fn exists(&mut self, path: &Path) -> bool {
        if self.opened.contains(path) {
            self.open_or_read(path).is_ok()
        } else {
            self.read(path, MAX_FILE_BYTES).is_ok()
        }
    }

    fn read(&mut self, path: &Path, limit: u64) -> Result<Arc<Vec<u8>>, Diagnostic> {
        network::check(path)?;
        // These never change, so they stay off the watch list.
        if library::holds(path) {
            return library::read(path).map(|text| Arc::new(text.into()));
        }
        let content = match self.overlay.get(path) {
            Some(content) => Ok(content.clone()),
            None if self.fingerprint(path).is_some() => self.system.read_again(path, limit).map(Arc::new),
            None => self.system.read(path, limit).map(Arc::new),
        };
        let content = content.map_err(|error| unreadable(path, limit, &error));
        self.record(path, content.as_ref().ok().map(|bytes| hash(bytes.as_slice())));
        content
    }

    fn record(&mut self, path: &Path, fingerprint: Fingerprint) {
        if self.fingerprints.insert(path.to_owned(), fingerprint).is_some_and(|before| before != fingerprint) {
            self.changed.insert(path.to_owned());
        }
        self.requested.insert(path.to_owned());
    }

    /// Hints at the file that a missing one probably meant.
    fn with_near_name(&mut self, problem: Diagnostic, path: &Path) -> Diagnostic {
        if problem.hint.as_deref() != Some(MISSING_HINT) || self.searches == MAX_SEARCHES {
            return problem;
        }
        self.searches += 1;
        let siblings = self.system.names_in(path.parent().unwrap_or(path)).into_iter().take(10_000);
        match closest(&file_name(path), siblings.filter_map(|name| name.into_string().ok())) {
            Some(name) => problem.hint(format!("did you mean `{name}`?")),
            None => problem,
        }
    }

    /// Reads `paths` again and says whether any differs from when it was last read.
    pub(crate) fn refresh<'a>(&mut self, paths: impl IntoIterator<Item = &'a PathBuf>) -> bool {
        self.searches = 0;
        paths.into_iter().fold(false, |changed, path| {
            let before = self.fingerprint(path);
            self.exists(path);
            changed | self.changed.remove(path) | (before != self.fingerprint(path))
        })
    }

    /// The content of `path` when it was last read.
    pub(crate) fn fingerprint(&self, path: &Path) -> Fingerprint {
        self.fingerprints.get(path).copied().flatten()
    }

    /// Runs `load` and also returns the files that it asked for.
    pub(crate) fn recording<T>(&mut self, load: impl FnOnce(&mut Self) -> T) -> (T, Vec<PathBuf>) {
        let earlier = std::mem::take(&mut self.requested);
        let loaded = load(self);
        let asked_for: Vec<_> = std::mem::replace(&mut self.requested, earlier).into_iter().collect();
        self.request(&asked_for);
        (loaded, asked_for)
    }

    /// Keeps files on the watch list without reading them.
    pub(crate) fn request(&mut self, paths: &[PathBuf]) {
        self.requested.extend(paths.iter().cloned());
    }
}

fn unreadable(path: &Path, limit: u64, error: &io::Error) -> Diagnostic {
    let name = path.display();
    if let Some(problem) = error.get_ref().and_then(|cause| cause.downcast_ref::<Diagnostic>()) {
        return problem.clone();
    }
    match error.kind() {
        ErrorKind::NotFound => Diagnostic::error(format!("there is no file `{name}`")).hint(MISSING_HINT),
        ErrorKind::IsADirectory => Diagnostic::error(format!("`{name}` is not an ordinary file"))
            .hint("name a file, not a folder, a device or a pipe"),
        ErrorKind::FileTooLarge => {
            Diagnostic::error(format!("`{name}` is larger than the limit of {} MiB", limit >> 20))
        }
        _ => Diagnostic::error(format!("cannot read `{name}`: {error}")),
    }
}

/// Editors show a return with no line feed as a line's end, but parsers let a comment run past it. No byte moves.
pub fn without_lone_returns(text: Cow<str>) -> Cow<str> {
    let is_lone = |(at, _): (usize, &str)| !text[at + 1..].starts_with('\n');
    if !text.match_indices('\r').any(is_lone) {
        return text;
    }
    Vec::from_iter(text.split("\r\n").map(|line| line.replace('\r', "\n"))).join("\r\n").into()
}

/// The file that `written` names inside the file `referrer`. Backslashes count as slashes. For a file on
/// another computer it gives a path that nothing can open, and that `Sources` explains.
pub fn resolve(system: &dyn FileSystem, referrer: &Path, written: &str) -> PathBuf {
    if let Some(path) = library::resolve(referrer, written) {
        return path;
    }
    if network::is_foreign(system, written, referrer) {
        return network::refused(written);
    }
    let mut path = referrer.parent().unwrap_or(Path::new("")).to_owned();
    for component in Path::new(&network::plain(written)).components() {
        match component {
            Component::CurDir => {}
            // Above a linked folder is its target's parent, which only the system can find.
            Component::ParentDir if path.file_name().is_some() && !system.is_link(&path) => drop(path.pop()),
            component => path.push(component),
        }
        // Windows can also be led there step by step, as by `/a/../??/UNC/host/share`.
        if cfg!(windows) && network::is_foreign(system, &path.to_string_lossy(), referrer) {
            return network::refused(written);
        }
    }
    path
}

/// The last part of a path, or all of it if that is no name.
pub fn file_name(path: &Path) -> Cow<'_, str> {
    path.file_name().unwrap_or(path.as_os_str()).to_string_lossy()
}

/// The extension in lower case, or an empty string.
pub fn extension(path: &Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_lowercase()
}

/// For nodes' keys and scripts' random seeds, which pictures depend on. Unlike [`hash`], its algorithm is fixed.
pub fn stable_hash(name: &str, numbers: &[u64]) -> u64 {
    let mut hasher = siphasher::sip::SipHasher13::new();
    numbers.iter().for_each(|number| hasher.write(&number.to_le_bytes()));
    hasher.write(name.as_bytes());
    hasher.finish()
}

/// For caches keyed by content.
pub fn hash(content: impl std::hash::Hash) -> u64 {
    foldhash::quality::FixedState::default().hash_one(content)
}

pub fn is_word_character(character: char) -> bool {
    character.is_alphanumeric() || character == '_'
}
