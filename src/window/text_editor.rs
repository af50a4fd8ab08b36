//! Opens a place in a file in the user's editor. No shell is involved, so a file's name is only ever a name.

use std::ffi::OsString;
use std::io::IsTerminal;
use std::path::Path;
use std::process::Command;

use crate::diagnostic::Diagnostic;

/// The first of these that is set names the editor, with any arguments.
const VARIABLES: [&str; 3] = ["PINWHEEL_EDITOR", "VISUAL", "EDITOR"];
const HINT: &str = "set VISUAL to your editor's command, such as `code`, `zed`, `subl` or `gvim`";
/// Editors that take over the terminal that started the player.
const TERMINAL_EDITORS: [&str; 8] = ["vi", "vim", "nvim", "nano", "hx", "helix", "micro", "kak"];

pub fn open(file: &Path, line: usize, column: usize) -> Result<(), Diagnostic> {
    let failed =
        |reason: String| Diagnostic::error(format!("cannot open {}:{line}: {reason}", file.display())).hint(HINT);
    let setting = VARIABLES.iter().filter_map(|name| std::env::var(name).ok()).find(|value| !value.trim().is_empty());
    let setting = setting.ok_or_else(|| failed("no editor is set".to_owned()))?;
    // The whole setting may be a path with spaces in it.
    let words: Vec<_> =
        if Path::new(&setting).is_file() { vec![&*setting] } else { setting.split_whitespace().collect() };
    let editor = Path::new(words[0]).file_stem().unwrap_or_default().to_string_lossy().to_lowercase();
    if TERMINAL_EDITORS.contains(&editor.as_str()) && !std::io::stdin().is_terminal() {
        return Err(failed(format!("`{editor}` needs a terminal")));
    }
    // An absolute path cannot be mistaken for an option.
    let file =
        file.canonicalize().and_then(|_| std::path::absolute(file)).map_err(|error| failed(error.to_string()))?;
    let mut child = Command::new(words[0])
        .args(&words[1..])
        .args(place_arguments(&editor, file.into(), line, column))
        .spawn()
        .map_err(|error| failed(format!("`{}` did not start ({error})", words[0])))?;
    std::thread::spawn(move || child.wait());
    Ok(())
}

fn place_arguments(editor: &str, file: OsString, line: usize, column: usize) -> Vec<OsString> {
    let mut with_place = file.clone();
    with_place.push(format!(":{line}:{column}"));
    match editor {
        "code" | "code-insiders" | "codium" | "cursor" => vec!["--goto".into(), with_place],
        "zed" | "zeditor" | "subl" | "hx" | "helix" | "kate" => vec![with_place],
        "idea" | "rustrover" | "clion" | "mate" => vec!["--line".into(), line.to_string().into(), file],
        "notepad++" => vec![format!("-n{line}").into(), file],
        "notepad" | "open" | "xdg-open" => vec![file],
        _ => vec![format!("+{line}").into(), file],
    }
}
