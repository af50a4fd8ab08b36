//! A temporary folder of files to run pinwheel in.

use std::path::{Path, PathBuf};
use std::process::Command;

use image::RgbaImage;
use tempfile::TempDir;

use super::{Finished, Running, pinwheel, read_picture, run};

pub struct Project {
    folder: TempDir,
}

impl Project {
    /// Each file is a path inside the project and its text.
    pub fn new(files: &[(&str, &str)]) -> Self {
        let project = Self { folder: tempfile::Builder::new().prefix("pinwheel-test-").tempdir().unwrap() };
        for (name, text) in files {
            project.write(name, text);
        }
        project
    }

    /// A project of one file, `scene.ron`.
    pub fn with_scene(text: &str) -> Self {
        Self::new(&[("scene.ron", text)])
    }

    pub fn root(&self) -> &Path {
        self.folder.path()
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.root().join(name)
    }

    /// Writes in place, making folders as needed.
    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        let path = self.path(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, content).unwrap();
    }

    pub fn read(&self, name: &str) -> String {
        std::fs::read_to_string(self.path(name)).unwrap_or_else(|error| panic!("cannot read {name}: {error}"))
    }

    /// Saves a file with `old`, which must be in it, changed to `new`.
    #[track_caller]
    pub fn edit(&self, name: &str, old: &str, new: &str) {
        let text = self.read(name);
        assert!(text.contains(old), "{name} does not contain {old}");
        self.write(name, text.replace(old, new));
    }

    pub fn picture(&self, name: &str) -> RgbaImage {
        read_picture(self.path(name))
    }

    /// The sorted names in one of its folders, hidden ones too.
    pub fn list(&self, folder: &str) -> Vec<String> {
        let entries = self.path(folder).read_dir().unwrap();
        let mut names: Vec<_> = entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
        names.sort();
        names
    }

    /// The binary, ready to run in this folder with no display.
    pub fn command(&self, arguments: &[&str]) -> Command {
        let mut command = pinwheel(arguments);
        command.current_dir(self.root());
        command
    }

    /// Runs the binary to its end.
    pub fn run(&self, arguments: &[&str]) -> Finished {
        run(&mut self.command(arguments))
    }

    /// Starts the binary and leaves it running.
    pub fn start(&self, arguments: &[&str]) -> Running {
        Running::start(&mut self.command(arguments))
    }

    /// Runs another program in this folder, which must succeed.
    #[track_caller]
    pub fn tool(&self, program: &str, arguments: &[&str]) -> Finished {
        run(Command::new(program).args(arguments).current_dir(self.root())).succeeded()
    }

    /// The picture that `pinwheel render scene.ron` draws with these further arguments.
    #[track_caller]
    pub fn render(&self, arguments: &[&str]) -> RgbaImage {
        self.run(&[&["render", "scene.ron", "-o", "rendered.png"], arguments].concat()).succeeded();
        self.picture("rendered.png")
    }
}
