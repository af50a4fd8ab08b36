//! `pinwheel new` and `pinwheel library`: a starter project, or a copy of what is built in. They never overwrite.

use std::io::Write;
use std::path::{Path, PathBuf};

use clap::builder::PossibleValuesParser;
use clap::{Args, ValueHint};

use super::args::MAIN_SCENE;
use super::examples::{self, ExampleFile};
use super::{Outcome, terminal};
use crate::atomic::cannot_write;
use crate::diagnostic::Diagnostic;
use crate::source::library;

const STARTER: [(&str, &[u8]); 3] = [
    (MAIN_SCENE, include_bytes!("starter/scene.ron")),
    ("motion.rhai", include_bytes!("starter/motion.rhai")),
    ("stripes.wgsl", include_bytes!("starter/stripes.wgsl")),
];

#[derive(Args, Debug)]
#[command(after_help = "Examples:\n  pinwheel new garden\n  pinwheel new mill --example windmill")]
pub struct NewArgs {
    /// The project's folder, which is made if it is missing
    #[arg(value_name = "DIR", value_hint = ValueHint::DirPath)]
    folder: PathBuf,
    /// Copy this example, with every file that it uses
    #[arg(long, alias = "from", value_name = "NAME", value_parser = PossibleValuesParser::new(example_names()))]
    example: Option<String>,
}

/// The names are leaked, since clap needs `'static` strings.
fn example_names() -> impl Iterator<Item = &'static str> {
    examples::names().into_iter().map(|name| &*name.leak())
}

pub fn run(args: NewArgs) -> Outcome {
    let (scene, files): (PathBuf, Vec<ExampleFile>) = match &args.example {
        Some(name) => (examples::scene_file(name), examples::files_of(name)),
        None => (MAIN_SCENE.into(), STARTER.map(|(name, content)| (name.into(), content)).into()),
    };
    write_all(&args.folder, files)?;
    terminal::note(format_args!("\nplay it with: pinwheel {}", as_argument(&args.folder.join(scene))));
    Ok(())
}

pub fn copy_library(folder: &Path) -> Outcome {
    write_all(
        folder,
        Vec::from_iter(library::FILES.iter().map(|(name, text)| (PathBuf::from(name), text.as_bytes()))),
    )?;
    terminal::note(format_args!("\nto use the copy, write the paths of its files in place of `{}..`", library::PREFIX));
    Ok(())
}

fn write_all(folder: &Path, files: Vec<ExampleFile>) -> Outcome {
    let files: Vec<_> = files.into_iter().map(|(name, content)| (folder.join(name), content)).collect();
    if let Some((taken, _)) = files.iter().find(|(path, _)| path.symlink_metadata().is_ok()) {
        let problem = Diagnostic::error(format!("`{}` already exists, so nothing was written", taken.display()));
        return Err(problem.hint("name another folder").into());
    }
    for (path, content) in &files {
        create(path, content).map_err(|error| cannot_write(path, error))?;
        terminal::print(path.display())?;
    }
    Ok(())
}

fn create(path: &Path, content: &[u8]) -> std::io::Result<()> {
    std::fs::create_dir_all(path.parent().unwrap_or(path))?;
    std::fs::File::create_new(path)?.write_all(content).inspect_err(|_| drop(std::fs::remove_file(path)))
}

/// A path as it can be pasted into a shell.
fn as_argument(path: &Path) -> String {
    let text = path.display().to_string();
    let is_plain = |character: char| {
        character.is_alphanumeric() || "._-/".contains(character) || std::path::is_separator(character)
    };
    if text.chars().all(is_plain) {
        text
    } else if cfg!(windows) {
        // The Command Prompt knows no other quotes.
        format!("\"{text}\"")
    } else {
        format!("'{}'", text.replace('\'', r"'\''"))
    }
}
