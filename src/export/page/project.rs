//! The folder that a page may take its files from, with the names that they have in the page.
//!
//! A scene is loaded through this by those names, so it loads here just as it will there, and cannot reach further.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::io;
use std::path::{Component, Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use super::bundle::{Bundle, BundledFile, with_slashes};
use crate::atomic;
use crate::diagnostic::{Diagnostic, Place, SourceText};
use crate::player::{Options, Player};
use crate::shader::{BUILTINS_FOLDER, Builtins};
use crate::source::{Disk, FileSystem, Sources};

#[derive(Debug)]
pub struct ProjectFolder {
    /// With links followed.
    root: PathBuf,
    /// The folders that lead from a wider root down to the project. Pages do not get their names, as one may be the user's.
    hidden: Vec<OsString>,
    /// Whether the user has named the root. If not, hidden folders, where programs keep their secrets, are out of bounds.
    is_named: bool,
    scene: PathBuf,
    read: Mutex<BTreeMap<PathBuf, Result<BundledFile, Diagnostic>>>,
}

fn stand_in(level: usize) -> String {
    format!("unnamed-{}", level + 1)
}

/// The scene's folder or, below a folder named `scenes`, that one's parent, unless that would be all of a user's files.
fn project_of(folder: &Path) -> &Path {
    let Some(scenes) = folder.ancestors().find(|above| above.ends_with("scenes")) else { return folder };
    let home = std::env::home_dir().and_then(|home| Disk.real_path(&home));
    scenes.parent().filter(|parent| parent.parent().is_some() && Some(*parent) != home.as_deref()).unwrap_or(scenes)
}

/// Relative to the working folder, if it is below that.
fn shortened(path: &Path) -> PathBuf {
    let below = Disk.real_path(Path::new(".")).and_then(|here| Some(path.strip_prefix(here).ok()?.to_owned()));
    below.map_or_else(|| path.to_owned(), |below| if below.as_os_str().is_empty() { ".".into() } else { below })
}

impl ProjectFolder {
    pub fn of(scene: &Path, wider_root: Option<&Path>) -> Result<Arc<Self>, Diagnostic> {
        let real = |folder: &Path| {
            let found = Disk.real_path(&Path::new(".").join(folder)).filter(|found| found.is_dir());
            found.ok_or_else(|| Diagnostic::error(format!("there is no folder `{}`", folder.display())))
        };
        let folder = real(scene.parent().unwrap_or(scene))?;
        let project = project_of(&folder);
        let root = wider_root.map_or_else(|| Ok(project.to_owned()), real)?;
        let Ok(below_root) = folder.strip_prefix(&root) else {
            let problem = Diagnostic::error(format!("the scene is not inside `{}`", shortened(&root).display()));
            return Err(problem.hint("--root names a folder that holds the scene and all its files"));
        };
        let hidden = Vec::from_iter(project.strip_prefix(&root).into_iter().flatten().map(OsString::from));
        let mut page_scene = PathBuf::from_iter((0..hidden.len()).map(stand_in));
        page_scene.extend(below_root.iter().skip(hidden.len()).chain(scene.file_name()));
        Ok(Arc::new(Self { root, hidden, is_named: wider_root.is_some(), scene: page_scene, read: Mutex::default() }))
    }

    pub fn open(self: &Arc<Self>, options: &Options) -> Player {
        Player::open(Sources::sharing(self.clone()), &self.scene, options)
    }

    /// What the page is called: the scene's name, or its folder's if it has the usual one.
    pub fn name(&self) -> String {
        let scene = self.on_disk(&self.scene);
        let folder = scene.parent().filter(|folder| Some(*folder) != std::env::home_dir().as_deref());
        let name = scene.file_stem().filter(|stem| *stem != "scene").or_else(|| folder?.file_name());
        name.map_or("scene".into(), |name| name.to_string_lossy().into())
    }

    pub fn on_disk(&self, path: &Path) -> PathBuf {
        let is_stand_in = |(level, step): &(usize, &std::ffi::OsStr)| **step == *stand_in(*level);
        let levels = path.iter().take(self.hidden.len()).enumerate().take_while(is_stand_in).count();
        let steps = self.hidden[..levels].iter().map(|step| &**step).chain(path.iter().skip(levels));
        self.root.join(PathBuf::from_iter(steps))
    }

    /// As the user would type it.
    pub fn shown(&self, path: &Path) -> PathBuf {
        if crate::source::library::holds(path) { path.to_owned() } else { shortened(&self.on_disk(path)) }
    }

    fn files_read(&self) -> MutexGuard<'_, BTreeMap<PathBuf, Result<BundledFile, Diagnostic>>> {
        self.read.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// The player's problems at their places on the disk, and an error for each file that the page would lack.
    pub fn problems(&self, player: &Player) -> Vec<Diagnostic> {
        let mut problems = player.problems();
        for problem in &mut problems {
            match &mut *problem.place {
                Place::Nowhere => {}
                Place::File(path, _) => *path = self.shown(path),
                Place::Text(SourceText { path, .. }, _) => *path = self.shown(path).into(),
            }
        }
        // A model does without a picture that it cannot have, and a built-in shader is only looked for.
        let replacements =
            Builtins::load(&mut Sources::default(), &self.on_disk(&self.scene)).map(|it| it.replacements);
        let above = replacements.into_iter().flatten().filter(|file| !file.starts_with(&self.root));
        let read = self.files_read();
        let refusals = player.files().iter().filter_map(|path| read.get(path)?.clone().err());
        for refusal in refusals.chain(above.map(|file| self.outside(&file))) {
            let is_told = problems.iter().any(|known| known.is_error() && known.message.contains(&refusal.message));
            problems.extend((!is_told).then_some(refusal));
        }
        problems
    }

    /// The files that the player has in use, as it read them.
    pub fn bundle(&self, player: &Player) -> Bundle {
        let (mut read, replacements) = (self.files_read(), &player.scene().shader_replacements);
        let used = foldhash::HashSet::from_iter(player.files());
        read.retain(|path, _| used.contains(path));
        let is_idle_copy = |path: &PathBuf| {
            path.parent().is_some_and(|it| it.ends_with(BUILTINS_FOLDER)) && !replacements.contains(path)
        };
        let files = read.iter().filter(|(path, _)| !is_idle_copy(path));
        let files = files.filter_map(|(path, file)| Some((with_slashes(path), file.clone().ok()?)));
        Bundle { scene: with_slashes(&self.scene), files: files.collect() }
    }

    /// Refuses an output that would replace one of the scene's files.
    pub fn check_output(&self, output: &Path, bundle: &Bundle) -> Result<(), Diagnostic> {
        let files = Vec::from_iter(bundle.files.keys().map(|path| self.on_disk(Path::new(path))));
        if Disk
            .real_path(output)
            .is_some_and(|folder| folder.is_dir() && files.iter().any(|it| it.starts_with(&folder)))
        {
            let problem = format!("`{}` holds the scene's own files, and would be replaced", output.display());
            return Err(Diagnostic::error(problem).hint("choose another folder for the site"));
        }
        atomic::refuse_input(output, &files)
    }

    fn outside(&self, file: &Path) -> Diagnostic {
        let wide_enough = self.root.ancestors().position(|folder| file.starts_with(folder)).unwrap_or_default();
        let root = self.root.ancestors().nth(wide_enough).unwrap_or(&self.root);
        Diagnostic::error(format!("`{}` is outside the project, so it is not published", file.display())).hint(format!(
            "if it is yours to share, copy it into `{}`, or pass `--root {}`",
            shortened(&self.root).display(),
            shortened(root).display()
        ))
    }

    /// Whether the way from the scene's folder to a file leads through a name that starts with a dot.
    fn is_concealed(&self, real: &Path) -> bool {
        let scene = self.on_disk(&self.scene);
        let mut own_steps = real.ancestors().take_while(|above| !scene.starts_with(above)).filter_map(Path::file_name);
        own_steps.any(|step| step.as_encoded_bytes().starts_with(b"."))
    }

    /// `real` is where the path leads.
    fn refusal(&self, path: &Path, real: &Path) -> Option<Diagnostic> {
        let name = path.display();
        if path.has_root() || matches!(path.components().next(), Some(Component::Prefix(_))) {
            let problem = Diagnostic::error(format!("`{name}` is an absolute path, which a page must not give away"));
            Some(problem.hint("write it relative to the file that names it"))
        } else if !real.starts_with(&self.root) {
            Some(self.outside(real))
        } else if !self.is_named && self.is_concealed(real) {
            let problem = Diagnostic::error(format!("`{}` is a hidden file, so it is not published", real.display()));
            Some(problem.hint(format!("if it is yours to share, pass `--root {}`", shortened(&self.root).display())))
        } else if path.components().any(|step| step == Component::ParentDir) {
            let problem = Diagnostic::error(format!("`{name}` goes up from a link or out of the project and back"));
            Some(problem.hint("a page cannot follow that; write the direct path"))
        } else if path == self.scene.with_added_extension("json") {
            Some(
                Diagnostic::error(format!("a page needs the name `{name}` for its list of files"))
                    .hint("rename the file"),
            )
        } else {
            path.to_str().is_none().then(|| Diagnostic::error(format!("the name `{name}` is not Unicode")))
        }
    }

    fn read_with(&self, path: &Path, read: impl FnOnce(&Path) -> io::Result<Vec<u8>>) -> io::Result<Vec<u8>> {
        self.files_read().remove(path);
        let real = Disk.real_path(&self.on_disk(path)).ok_or(io::ErrorKind::NotFound)?;
        let content = match self.refusal(path, &real) {
            Some(refusal) => Err(refusal),
            None => Ok(read(&real)?),
        };
        let kept = content.clone().map(|content| BundledFile::new(path, content));
        self.files_read().insert(path.to_owned(), kept);
        content.map_err(io::Error::other)
    }
}

impl FileSystem for ProjectFolder {
    fn read(&self, path: &Path, limit: u64) -> io::Result<Vec<u8>> {
        self.read_with(path, |real| Disk.read(real, limit))
    }

    fn read_again(&self, path: &Path, limit: u64) -> io::Result<Vec<u8>> {
        self.read_with(path, |real| Disk.read_again(real, limit))
    }

    fn names_in(&self, folder: &Path) -> Vec<OsString> {
        Disk.names_in(&self.on_disk(folder))
    }

    /// A folder is its own name here. A file keeps its folder and takes its target's name, by which its kind is checked.
    fn real_path(&self, path: &Path) -> Option<PathBuf> {
        let path = path.strip_prefix(".").unwrap_or(path);
        let real = Disk.real_path(&self.on_disk(path))?;
        Some(if real.is_dir() { path.to_owned() } else { path.with_file_name(real.file_name()?) })
    }

    fn is_link(&self, path: &Path) -> bool {
        Disk.is_link(&self.on_disk(path))
    }
}
