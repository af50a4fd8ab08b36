//! The pages on commands and on export: their examples run, and they cover every option.

use std::process::Command;

use super::page::Page;
use crate::support::{BINARY, Project, pinwheel, repository, run};

fn page(name: &str) -> String {
    std::fs::read_to_string(repository("docs").join(name)).unwrap()
}

/// Runs each `sh` block, with pictures made small.
fn run_examples(name: &str, project: &Project) {
    let small = r#"[ "$1" != render ] || set -- "$@" --size 16x16 --samples 1; exec "$BINARY" "$@""#;
    project.write("bin/pinwheel", format!("#!/bin/sh\n{small}"));
    project.tool("chmod", &["+x", "bin/pinwheel"]);
    let path = format!("{}:{}", project.path("bin").display(), std::env::var("PATH").unwrap());
    for block in page(name).split("```sh\n").skip(1) {
        let mut shell = Command::new("bash");
        shell.args(["-euc", block.split_once("```").unwrap().0]).current_dir(project.root());
        run(shell.envs([("PATH", &*path), ("BINARY", BINARY), ("SLURM_ARRAY_TASK_ID", "2")])).succeeded();
    }
}

#[test]
fn the_examples_of_commands_run() {
    let project = Project::new(&[]);
    run_examples("commands.md", &project);
    assert!(project.path("garden.gif").exists() && project.path("garden.glb").exists());
}

#[test]
fn the_examples_of_export_run() {
    let project = Page::read(repository("docs/export.md")).project();
    run_examples("export.md", &project);
    assert_eq!(project.list("frames").len(), 120);
    // Both ways of joining shards give every frame at its time, and the sound from the start.
    for film in ["joined.mp4", "spliced.mp4"] {
        let arguments = ["-v", "error", "-show_entries", "stream=start_time,duration", "-of", "csv=p=0", film];
        assert_eq!(Vec::from_iter(project.tool("ffprobe", &arguments).stdout.lines()), ["0.000000,4.000000"; 2]);
    }
}

#[test]
fn every_option_is_in_the_manual() {
    let manual = [page("commands.md"), page("export.md")].concat();
    for command in ["play", "new", "render", "export", "serve", "check", "inspect", "bench", "fmt"] {
        let help = run(&mut pinwheel(&[command, "--help"])).succeeded().stdout;
        assert!(help.contains("Example"), "`{command}` shows no example");
        let options = help.split([' ', '\n', ',', ']']).filter(|word| word.starts_with("--"));
        let missing: Vec<_> = options.filter(|option| !manual.contains(option)).collect();
        assert!(missing.is_empty(), "{command}: {missing:?}");
    }
}
