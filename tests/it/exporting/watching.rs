//! `render --watch`, and the preview picture that `play` keeps when there is no display.

use std::path::{Path, PathBuf};

use super::{ORANGE, SKY, decode, sliding_square};
use crate::support::{Project, Rgb, Running, color_at, eventually, pause, read_picture, wait_until};

#[track_caller]
fn wait_for_square(picture: &Path, expected: Rgb) {
    eventually(|| match picture.exists().then(|| color_at(&read_picture(picture), 32, 32)) {
        Some(color) if color == expected => Ok(()),
        color => Err(format!("{expected:?} in a picture that has {color:?}")),
    });
}

fn watch(project: &Project, output: &str) -> Running {
    project.start(&["render", "scene.ron", "-o", output, "--size", super::SIZE, "--fps=4", "--watch"])
}

#[test]
fn a_still_follows_good_saves_and_outlasts_bad_ones() {
    let project = sliding_square();
    let (running, output) = (watch(&project, "out.png"), project.path("out.png"));
    wait_for_square(&output, ORANGE);
    project.edit("scene.ron", "#ff8800", "blue");
    wait_for_square(&output, [0, 0, 255]);

    project.edit("slide.rhai", "4 * t", "4 * ");
    running.wait_for_stderr("slide.rhai:1");
    wait_for_square(&output, [0, 0, 255]);
    project.edit("scene.ron", "blue", "lime");
    wait_for_square(&output, [0, 255, 0]);

    project.edit("slide.rhai", "-2 + 4 * ", "2");
    wait_for_square(&output, SKY);
    running.wait_for_stderr("fixed");
    pause(1000);
    let stderr = running.stderr();
    assert_eq!([stderr.matches("wrote").count(), stderr.matches("error:").count()], [4, 1], "{stderr}");
}

#[test]
fn a_good_save_shows_though_a_bad_one_came_with_it() {
    let project = sliding_square();
    let (running, output) = (watch(&project, "out.png"), project.path("out.png"));
    wait_for_square(&output, ORANGE);
    project.edit("slide.rhai", "4 * t", "4 * ");
    project.edit("scene.ron", "#ff8800", "blue");
    running.wait_for_stderr("slide.rhai:1");
    wait_for_square(&output, [0, 0, 255]);
}

#[test]
fn a_scene_that_is_broken_at_the_start_writes_nothing_until_it_is_mended() {
    let project = sliding_square();
    project.edit("scene.ron", "duration:", "duration");
    let running = watch(&project, "out.gif");
    running.wait_for_stderr("scene.ron:4");
    assert_eq!(project.list(""), ["scene.ron", "slide.rhai"]);
    project.edit("scene.ron", "duration 1", "duration: 2");
    wait_until("the film", || project.path("out.gif").exists());
    assert_eq!(decode(&project, "out.gif").len(), 8);
}

fn preview_path(running: &Running) -> PathBuf {
    running.wait_for_stderr("preview.png\n");
    running.stderr().lines().find_map(|line| line.split_once("follows every save: ")).unwrap().1.into()
}

#[test]
fn with_no_display_play_keeps_a_preview_that_overwrites_nothing() {
    let project = sliding_square();
    project.write("preview.png", "mine");
    let running = Running::start(project.command(&["scene.ron", "--size", super::SIZE]).env("TMPDIR", project.root()));
    let preview = preview_path(&running);
    wait_for_square(&preview, ORANGE);
    project.edit("scene.ron", "#ff8800", "blue");
    wait_for_square(&preview, [0, 0, 255]);
    assert_eq!(project.read("preview.png"), "mine");
    running.wait_for_stderr("use `pinwheel serve`");
}

#[test]
fn a_bare_pinwheel_plays_the_windmill_from_any_folder() {
    let project = Project::new(&[]);
    let running = Running::start(project.command(&["--size", super::SIZE]).env("TMPDIR", project.root()));
    let preview = preview_path(&running);
    running.wait_for_stderr("wrote");
    let scene = crate::support::repository("scenes/windmill.ron");
    project.run(&["render", scene.to_str().unwrap(), "-o", "shipped.png", "--size", super::SIZE]).succeeded();
    assert!(read_picture(preview) == project.picture("shipped.png"));
}
