//! The command line: which command to run, on which thread, and with what exit status.

pub mod args;
mod bench;
mod check;
mod examples;
mod export;
mod fmt;
mod inspect;
mod interrupt;
mod lsp;
mod new;
mod page;
mod patterns;
mod play;
mod progress;
mod render;
pub mod terminal;

use std::error::Error;
use std::path::Path;
use std::process::ExitCode;

use clap::error::ErrorKind;
use clap::{CommandFactory, Parser, Subcommand};

use crate::diagnostic::{Diagnostic, suggestion};
use crate::format::STACK_BYTES;

/// The problems in an `Err` are printed, and the exit status is 1. The list is empty if the command
/// has shown them itself.
pub type Outcome = Result<(), Vec<Diagnostic>>;

const EXAMPLES: &str = "\
Examples:
  pinwheel                                  Play the built-in windmill
  pinwheel new garden                       Start a project
  pinwheel garden/scene.ron                 Play it, following every save
  pinwheel check garden/scene.ron           List its problems
  pinwheel render garden/scene.ron -o garden.gif --duration 4 --size 640x360
  pinwheel export garden/scene.ron -o garden.html

Exit status: 0 done, 1 a problem in your files or machine, 2 a wrong command line.";

/// Plays 3D scenes written as text, and follows every save of a scene, script or shader.
#[derive(Parser)]
#[command(name = "pinwheel", version, after_help = EXAMPLES)]
#[command(args_conflicts_with_subcommands = true, args_override_self = true)]
struct Cli {
    #[command(subcommand)]
    command: Option<Command>,
    #[command(flatten)]
    play: args::PlayArgs,
}

#[derive(Subcommand)]
enum Command {
    /// Open a window that follows every save (the default)
    #[command(
        after_help = "Examples:\n  pinwheel play scene.ron\n  pinwheel play scene.ron --paused --time 2 --set yaw=40"
    )]
    Play(args::PlayArgs),
    /// Draw a still or a film with no window
    Render(render::RenderArgs),
    /// Write a scene as a web page that plays it, or as glTF with its motion baked into a clip
    Export(export::ExportArgs),
    /// Serve a web page that follows every save; needs no GPU
    Serve(page::serve::ServeArgs),
    /// List every problem in some scenes and all that they use; needs no GPU
    #[command(after_help = "Examples:\n  pinwheel check scenes/*.ron\n  pinwheel check scenes/windmill.ron --json")]
    Check(check::CheckArgs),
    /// Print the state at one moment as JSON; needs no GPU
    #[command(after_help = "Example:\n  pinwheel inspect scenes/windmill.ron --time 1.25 --set yaw=40")]
    Inspect(inspect::InspectArgs),
    /// Time a scene's frames, and say where the time goes
    #[command(
        after_help = "Examples:\n  pinwheel bench scenes/windmill.ron\n  pinwheel bench scenes/windmill.ron --update-only --json"
    )]
    Bench(bench::BenchArgs),
    /// Start a project, or copy an example
    New(new::NewArgs),
    /// Copy the built-in library of prefabs and scripts, to read or to change
    #[command(after_help = "Example:\n  pinwheel library garden/library")]
    Library {
        /// The folder to copy it into, which is made if it is missing
        #[arg(value_name = "DIR", value_hint = clap::ValueHint::DirPath)]
        folder: std::path::PathBuf,
    },
    /// Tidy the layout of scene files, keeping their comments
    Fmt(fmt::FmtArgs),
    /// Run the language server for an editor
    Lsp(lsp::LspArgs),
    /// Print a completion script for a shell
    #[command(
        after_help = "Example:\n  pinwheel completions bash > ~/.local/share/bash-completion/completions/pinwheel"
    )]
    Completions { shell: clap_complete::Shell },
}

impl Command {
    fn run(self) -> Outcome {
        interrupt::clean_up_when_interrupted()?;
        match self {
            Self::Play(args) => play::run(args),
            Self::Render(args) => render::run(args),
            Self::Export(args) => export::run(args),
            Self::Serve(args) => page::serve::run(args),
            Self::Check(args) => check::run(args),
            Self::Inspect(args) => inspect::run(args),
            Self::Bench(args) => bench::run(args),
            Self::New(args) => new::run(args),
            Self::Library { folder } => new::copy_library(&folder),
            Self::Fmt(args) => fmt::run(args),
            Self::Lsp(_) => lsp::run(),
            Self::Completions { shell } => print_completions(shell),
        }
    }
}

/// Runs the command that the process was started with.
pub fn main() -> ExitCode {
    refuse_mistyped_command();
    let outcome = parse().and_then(|command| match command {
        // On macOS only the main thread may own a window, so `build.rs` has the linker enlarge that thread's stack.
        Command::Play(_) if cfg!(target_os = "macos") => command.run(),
        _ => on_deep_stack(|| command.run()),
    });
    match outcome {
        Ok(()) => ExitCode::SUCCESS,
        Err(problems) => {
            terminal::report(&problems);
            ExitCode::FAILURE
        }
    }
}

fn parse() -> Result<Command, Vec<Diagnostic>> {
    // A pattern that fits no file is a problem like a missing file, and not a wrong command line.
    let cli = Cli::try_parse().map_err(|error| match error.source().and_then(|cause| cause.downcast_ref()) {
        Some(problem) => Diagnostic::clone(problem),
        None => error.exit(),
    })?;
    Ok(cli.command.unwrap_or(Command::Play(cli.play)))
}

/// Ends the program as for any wrong command line, with status 2.
pub fn usage_error(message: impl std::fmt::Display) -> ! {
    clap::Error::raw(ErrorKind::InvalidValue, format!("{message}\n\nFor more information, try '--help'.\n")).exit()
}

/// Without this, `pinwheel rendr` would wait for a scene of that name to be saved.
fn refuse_mistyped_command() {
    let Some(word) = std::env::args_os().nth(1).and_then(|word| word.into_string().ok()) else { return };
    if word.starts_with('-') || word.contains(['.', '/', '\\', '*', '?']) || word == "help" || Path::new(&word).exists()
    {
        return;
    }
    let cli = Cli::command();
    if cli.find_subcommand(&word).is_none() {
        let hint = suggestion(&word, cli.get_subcommands().map(clap::Command::get_name)).unwrap_or_default();
        usage_error(format!("`{word}` is neither a command nor a file; {hint}"));
    }
}

fn on_deep_stack(command: impl FnOnce() -> Outcome + Send) -> Outcome {
    std::thread::scope(|scope| {
        let thread = std::thread::Builder::new().name("command".into()).stack_size(STACK_BYTES);
        let running = thread.spawn_scoped(scope, command);
        let running = running.map_err(|error| Diagnostic::error(format!("cannot start a thread: {error}")))?;
        running.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    })
}

fn print_completions(shell: clap_complete::Shell) -> Outcome {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Cli::command(), "pinwheel", &mut script);
    terminal::print(String::from_utf8_lossy(&script).trim_end())
}
