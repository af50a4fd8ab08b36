//! A page of the manual, taken apart into code blocks, links and headings.

use std::ops::Range;
use std::path::{Path, PathBuf};

use pulldown_cmark::{CodeBlockKind, Event, Options, Parser, Tag, TagEnd};

pub struct Page {
    pub path: PathBuf,
    pub text: String,
    pub blocks: Vec<Block>,
    /// Pictures are links too.
    pub links: Vec<Link>,
    pub sections: Vec<Section>,
}

pub struct Block {
    pub line: usize,
    /// Where it ends in the page's text.
    pub end: usize,
    pub language: String,
    /// The file that it is, from a tag such as `rhai name=spin.rhai`.
    pub name: Option<String>,
    /// The file that it changes, from a tag such as `diff of=spin.rhai`.
    pub changed_file: Option<String>,
    pub text: String,
}

pub struct Link {
    pub line: usize,
    /// Where it is in the page's text.
    pub span: Range<usize>,
    pub target: String,
    pub title: String,
}

pub struct Section {
    pub line: usize,
    pub heading: String,
    /// Its paragraphs and lists on one line, without their markup.
    pub prose: String,
}

impl Page {
    pub fn read(path: impl AsRef<Path>) -> Self {
        let text = std::fs::read_to_string(&path).unwrap().replace("\r\n", "\n");
        let mut page =
            Self { path: path.as_ref().into(), text: text.clone(), blocks: vec![], links: vec![], sections: vec![] };
        let mut words = String::new();
        for (event, range) in Parser::new_ext(&text, Options::ENABLE_TABLES).into_offset_iter() {
            let line = || 1 + text[..range.start].matches('\n').count();
            match event {
                Event::Text(more) | Event::Code(more) => words += &more,
                Event::SoftBreak => words += " ",
                Event::Start(Tag::Link { dest_url, title, .. } | Tag::Image { dest_url, title, .. }) => {
                    page.links.push(Link {
                        line: line(),
                        span: range.clone(),
                        target: dest_url.to_string(),
                        title: title.to_string(),
                    });
                }
                Event::Start(Tag::Heading { .. }) => words.clear(),
                Event::End(TagEnd::Heading(_)) => {
                    let heading = std::mem::take(&mut words);
                    page.sections.push(Section { line: line(), heading, prose: String::new() });
                }
                Event::End(TagEnd::Paragraph | TagEnd::Item) => {
                    if let Some(section) = page.sections.last_mut() {
                        section.prose += &format!("{} ", std::mem::take(&mut words));
                    }
                }
                Event::Start(Tag::CodeBlock(kind)) => {
                    let tag = if let CodeBlockKind::Fenced(tag) = &kind { tag } else { "" };
                    page.blocks.push(Block::tagged(tag, line(), range.end));
                    words.clear();
                }
                Event::End(TagEnd::CodeBlock) => page.blocks.last_mut().unwrap().text = std::mem::take(&mut words),
                _ => {}
            }
        }
        page
    }
}

impl Block {
    fn tagged(tag: &str, line: usize, end: usize) -> Self {
        let (language, setting) = tag.split_once(' ').unwrap_or((tag, ""));
        let [name, changed_file] = ["name=", "of="].map(|key| setting.strip_prefix(key).map(str::to_owned));
        Self { line, end, language: language.into(), name, changed_file, text: String::new() }
    }
}
