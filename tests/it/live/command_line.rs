//! What every command shares: help, exit statuses, colours and pipes.

use std::process::Stdio;

use crate::support::{Project, pinwheel, run};

#[test]
fn version_and_help_go_to_stdout() {
    let version = run(&mut pinwheel(&["--version"])).succeeded();
    assert_eq!(version.stdout.trim(), concat!("pinwheel ", env!("CARGO_PKG_VERSION")));
    let help = run(&mut pinwheel(&["--help"])).succeeded();
    assert!(help.stdout.contains("Examples:") && help.stdout.contains("--no-vsync"), "{}", help.stdout);
}

#[test]
fn a_mistyped_command_is_not_taken_for_a_scene() {
    Project::new(&[]).run(&["paly", "scene.ron"]).failed(2, "did you mean `play`?");
}

#[test]
fn wrong_values_are_refused_with_status_2() {
    for (option, value, message) in [
        ("--size", "1280", "such as 1280x720"),
        ("--size", "0x10", "from 1 to"),
        ("--size", "30000x30000", "at most"),
        ("--time", "-1", "seconds from 0"),
        ("--time", "NaN", "seconds from 0"),
        ("--samples", "3", "1, 2, 4, 8 or 16"),
        ("--set", "yaw", "NAME=VALUE"),
    ] {
        run(&mut pinwheel(&["play", option, value])).failed(2, message);
    }
}

#[test]
fn bash_accepts_the_completions() {
    let project = Project::new(&[]);
    project.write("completions", project.run(&["completions", "bash"]).succeeded().stdout);
    let ask =
        r#". ./completions; COMP_WORDS=(pinwheel pl); COMP_CWORD=1; _pinwheel pinwheel pl pinwheel; echo "$COMPREPLY""#;
    assert_eq!(project.tool("bash", &["-c", ask]).stdout.trim(), "play");
}

#[test]
fn a_closed_pipe_ends_quietly() {
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let output = pinwheel(&["completions", "zsh"]).stdout(writer).stderr(Stdio::piped()).output().unwrap();
    assert_eq!((output.status.code(), output.stderr), (Some(0), Vec::new()));
}
