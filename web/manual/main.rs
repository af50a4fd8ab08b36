//! Writes the manual as a book for mdBook, in which every example and gallery scene plays. `scripts/manual.sh` runs it.

mod examples;
#[expect(dead_code, reason = "the tests read more of a page")]
mod page;

use std::collections::BTreeMap;
use std::error::Error;
use std::fs;
use std::ops::Range;
use std::path::{Path, PathBuf};

use pinwheel::internals::export::page::{self as web, Bundle, BundledFile, ProjectFolder, Style, player};
use pinwheel::internals::player::Player;
use pinwheel::internals::source::{extension, resolve};
use pinwheel::{Disk, Options, STACK_BYTES, Sources};

use examples::{Example, examples};
use page::Page;

type Outcome<T = ()> = Result<T, Box<dyn Error + Send + Sync>>;

/// The book's folder for the player, the scenes' files and their editors.
const PLAY: &str = "play";

fn main() -> Outcome {
    let book = Book(std::env::args_os().nth(1).ok_or("name a folder for the book's source")?.into());
    std::thread::Builder::new()
        .stack_size(STACK_BYTES)
        .spawn(move || book.write_all())?
        .join()
        .map_err(|_| "it crashed")?
}

/// The folder of its source, which is laid out as the repository is, so that links hold.
struct Book(PathBuf);

impl Book {
    fn write_all(&self) -> Outcome {
        player::files()?.try_for_each(|(name, content)| self.write(format!("{PLAY}/{name}"), content))?;
        let readme = Page::read("README.md");
        let chapters = readme.links.iter().map(|link| &*link.target).filter(|path| path.ends_with(".md"));
        // The README's last links are its table of contents.
        let mut paths = Vec::from_iter(chapters.rev());
        let mut seen = std::collections::HashSet::new();
        paths.retain(|path| seen.insert(*path));
        let mut summary = String::new();
        for path in ["README.md"].into_iter().chain(paths.into_iter().rev()).chain(["CHANGELOG.md"]) {
            let page = Page::read(path);
            summary += &format!("- [{}]({path})\n", page.sections[0].heading);
            self.write_page(&page)?;
        }
        self.write("SUMMARY.md", summary)
    }

    fn write(&self, path: impl AsRef<Path>, content: impl AsRef<[u8]>) -> Outcome {
        let path = self.0.join(path);
        fs::create_dir_all(path.parent().unwrap_or(&path))?;
        Ok(fs::write(path, content)?)
    }

    fn write_page(&self, page: &Page) -> Outcome {
        let play = format!("{}{PLAY}", "../".repeat(page.path.iter().count() - 1));
        let mut changes: Vec<(Range<usize>, String)> = Vec::new();
        for example in examples(page) {
            let name = format!("{}-{}", page.path.file_stem().unwrap_or_default().display(), example.line);
            let scene = self.write_scene(name.to_lowercase(), bundle_of(page, &example))?;
            let end = page.blocks.iter().find(|block| block.line == example.line).map_or(0, |block| block.end);
            let player =
                format!(r#"<pinwheel-player src="{play}/{}" controls autoplay></pinwheel-player>"#, scene.source());
            let html = format!("<details><summary>Play</summary>{player}</details>{}", editor_link(&play, &scene));
            changes.push((end..end, format!("\n\n<div class=\"example\">{html}</div>\n")));
        }
        for (index, link) in page.links.iter().enumerate() {
            let target = resolve(&Disk, &page.path, link.target.split('#').next().unwrap_or_default());
            // In the gallery, a picture is inside the link to its scene.
            let picture = page.links.get(index + 1).filter(|next| link.span.contains(&next.span.start));
            match picture.filter(|_| extension(&target) == "ron") {
                Some(picture) => {
                    changes.push((link.span.clone(), self.gallery_entry(&play, &target, &picture.target)?))
                }
                None if extension(&target) != "md" && target.is_file() => self.write(&target, fs::read(&target)?)?,
                None if link.target.contains("://") || link.target.starts_with('#') || is_chapter(&target) => {}
                None => {
                    let words = page.text[link.span.clone()].rsplit_once("](").unwrap_or_default().0;
                    changes
                        .push((link.span.clone(), format!("{} (`{}` in the source)", &words[1..], target.display())));
                }
            }
        }
        changes.sort_by_key(|(span, _)| span.start);
        let mut text = page.text.clone();
        changes.into_iter().rev().for_each(|(span, new)| text.replace_range(span, &new));
        // mdBook names the README's page `index.html`, and leaves links to it alone.
        let text = text.replace("](../README.md", "](../index.md");
        // It cannot colour our three languages, and would hide the lines of Rust that start with `#`.
        let is_ours = |line: &str| ["```ron", "```rhai", "```wgsl"].iter().any(|fence| line.starts_with(fence));
        let text = Vec::from_iter(text.lines().map(|line| if is_ours(line) { "```js" } else { line })).join("\n");
        self.write(
            &page.path,
            format!("{text}\n\n<script type=\"module\" src=\"{play}/{}\"></script>\n", player::SCRIPT),
        )
    }

    fn gallery_entry(&self, play: &str, scene: &Path, poster: &str) -> Outcome<String> {
        let project = ProjectFolder::of(scene, None)?;
        let name = Path::new(poster).file_stem().unwrap_or_default().display().to_string();
        let scene = self.write_scene(name, project.bundle(&project.open(&Options::default())))?;
        let attributes = format!(r#"src="{play}/{}" poster="{poster}" aria-label="{}""#, scene.source(), scene.name);
        let player = format!(r#"<pinwheel-player {attributes} controls preload="none"></pinwheel-player>"#);
        Ok(format!("{player}{}", editor_link(play, &scene)))
    }

    fn write_scene(&self, name: String, bundle: Bundle) -> Outcome<web::Page> {
        let style = Style { has_controls: true, has_editor: true, ..Style::default() };
        let page = web::Page { name, bundle, style, poster: None };
        page.scene_files().try_for_each(|(path, content)| self.write(format!("{PLAY}/{path}"), content))?;
        self.write(format!("{PLAY}/{}.html", page.folder()), page.html()).map(|()| page)
    }
}

fn is_chapter(path: &Path) -> bool {
    extension(path) == "md" && path.parent().is_some_and(|folder| ["", "docs"].map(Path::new).contains(&folder))
}

fn editor_link(play: &str, scene: &web::Page) -> String {
    format!(r#"<a class="edit" href="{play}/{}.html">Open in the editor</a>"#, scene.folder())
}

/// The example's own files that it uses, and those of the repository that it names.
fn bundle_of(page: &Page, example: &Example) -> Bundle {
    let beside = |name: &str| page.path.with_file_name(name);
    let own = BTreeMap::from_iter(example.files.iter().map(|(name, text)| (beside(name), text.as_bytes())));
    let mut sources = Sources::default();
    own.iter().for_each(|(path, text)| sources.overlay(path, *text));
    let player = Player::open(sources, &beside(&example.scene), &Options::default());
    // Only the built-in shaders are looked for by absolute paths.
    let files = player.files().iter().filter(|path| path.is_relative()).filter_map(|path| {
        let content = own.get(path).map(|text| text.to_vec()).or_else(|| fs::read(path).ok())?;
        Some((web::with_slashes(path), BundledFile::new(path, content)))
    });
    Bundle { scene: web::with_slashes(&beside(&example.scene)), files: files.collect() }
}
