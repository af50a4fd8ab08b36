//! What the tests need of a page of the manual, beyond what the builder of its site does.

#[path = "../../../web/manual/page.rs"]
#[expect(dead_code, reason = "only the site's builder needs places in the text")]
mod parsed;

pub use parsed::{Block, Link, Page};

use crate::support::{Project, repository};

impl Page {
    /// The README, the changelog and all of `docs`.
    pub fn all() -> Vec<Self> {
        let folders = [repository(""), repository("docs")];
        let files = folders.iter().flat_map(|folder| folder.read_dir().unwrap()).map(|entry| entry.unwrap().path());
        let pages = Vec::from_iter(files.filter(|path| path.extension() == Some("md".as_ref())).map(Self::read));
        assert!(!pages.is_empty());
        pages
    }

    /// The prose and the blocks from a heading to the next.
    #[track_caller]
    pub fn section(&self, heading: &str) -> (&str, Vec<&Block>) {
        let index = self.sections.iter().position(|section| section.heading == heading);
        let index = index.unwrap_or_else(|| panic!("{} has no heading `{heading}`", self.path.display()));
        let lines = self.sections[index].line..self.sections.get(index + 1).map_or(usize::MAX, |next| next.line);
        (&self.sections[index].prose, self.blocks.iter().filter(|block| lines.contains(&block.line)).collect())
    }

    /// A folder with the first version of each file that the page names.
    pub fn project(&self) -> Project {
        let files = self.blocks.iter().rev().filter_map(|block| Some((block.name.as_deref()?, &*block.text)));
        Project::new(&Vec::from_iter(files))
    }

    pub fn place(&self, line: usize) -> String {
        format!("{}:{line}", self.path.display())
    }
}

impl Block {
    /// The file that a `diff` block changes, with the lines before the change and after it.
    pub fn change(&self) -> Option<(String, [String; 2])> {
        let without = |mark: char| {
            self.text.lines().filter(|line| !line.starts_with(mark)).map(|line| format!("{}\n", &line[1..])).collect()
        };
        Some((self.changed_file.clone()?, ['+', '-'].map(without)))
    }
}
