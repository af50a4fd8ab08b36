//! The mix in WAV files and films.

use super::*;
use crate::support::{Finished, run};

/// A sweep from 0.25 s on, and a ring of half a second that is cued at 0.5 s.
fn project() -> Project {
    let script = r#"print("top"); fn tick(t, dt) { if t == 0.5 { scene.play_sound("ring", 0.5); } }"#;
    let project = Project::new(&[("cue.rhai", script)]);
    project.write("sweep.wav", mono(2 * RATE, |at| sweep(RATE, at, 0)));
    project.write("ring.wav", mono(RATE / 2, |at| sweep(RATE, at, 9)));
    open(
        &project,
        r#"duration: 1.5, audio: [(file: "sweep.wav", at: 0.25)], sounds: {"ring": "ring.wav"}, scripts: ["cue.rhai"]"#,
    );
    project
}

fn expected(at: usize) -> f64 {
    let ring = if (RATE / 2..RATE).contains(&at) { 0.5 * sweep(RATE, at - RATE / 2, 9) } else { 0.0 };
    ring + at.checked_sub(RATE / 4).map_or(0.0, |at| sweep(RATE, at, 0))
}

fn render(project: &Project, arguments: &str) -> Finished {
    project.run(&words(&format!("render scene.ron --size 16x16 --samples 1 {arguments}")))
}

fn probe(project: &Project, arguments: &str) -> Vec<f64> {
    let found = project.tool("ffprobe", &words(&format!("-v error -of default=nw=1:nk=1 {arguments}"))).stdout;
    found.lines().map(|line| line.parse().unwrap()).collect()
}

#[test]
fn a_wav_has_the_mix_to_the_sample_and_needs_no_other_program() {
    let project = project();
    for (options, start, count, tolerance) in [
        ("", 0, 72_000, 2e-5),
        ("--lossless --time 0.7001 --duration 0.61", 33_605, 29_280, 1e-7),
        ("--frames 18..30 --fps 24", 36_000, 24_000, 2e-5),
    ] {
        let mut command = project.command(&words(&format!("render scene.ron -o mix.WAV {options}")));
        let finished = run(command.envs([("PATH", ""), ("WGPU_BACKEND", "none")])).succeeded();
        assert_eq!(finished.stderr.matches("top").count(), 1);
        let samples = decoded(&project, "mix.WAV", "");
        assert_eq!(samples.len(), count);
        assert_samples(&samples, tolerance, |at| expected(start + at));
    }
}

#[test]
fn a_film_has_the_mix_in_step_with_its_pictures() {
    let project = project();
    for (name, options, start, count, tolerance) in [
        ("a.mp4", "", 0, 72_000, 0.003),
        ("a.webm", "", 0, 72_000, 0.003),
        ("b.mp4", "--lossless --time 0.75 --duration 0.5 --fps 24 --motion-blur 2", 36_000, 24_000, 1e-6),
        ("b.webm", "--frames 20..40 --fps 30000/1001", 32_032, 32_032, 0.004),
    ] {
        let finished = render(&project, &format!("-o {name} {options}")).succeeded();
        assert_eq!(finished.stderr.matches("top").count(), 1);
        let samples = decoded(&project, name, "");
        // ffmpeg does not trim the last packet of AAC.
        assert!(
            (count..count + if name == "a.mp4" { 1024 } else { 1 }).contains(&samples.len()),
            "{name}: {}",
            samples.len()
        );
        let error = difference(&samples, &Vec::from_iter((start..start + count).map(|at| [expected(at) as f32; 2])));
        assert!(error < tolerance, "{name} is off by {error}");
        // Opus's first packet starts with its delay of 6.5 ms, which is not heard.
        let starts = probe(&project, &format!("-show_entries stream=start_time {name}"));
        assert!(
            starts[0] == 0.0 && (starts[1] == 0.0 || name.ends_with("webm") && starts[1] == -0.007),
            "{name}: {starts:?}"
        );
    }
    assert!(project.list("").iter().all(|name| !name.starts_with('.')));
}

#[test]
fn overs_do_not_wrap() {
    let project = project();
    open(&project, r#"duration: 0.2, audio: [(file: "sweep.wav", volume: 20)]"#);
    render(&project, "-o mix.wav").succeeded();
    assert_samples(&decoded(&project, "mix.wav", ""), 4e-5, |at| (20.0 * sweep(RATE, at, 0)).clamp(-1.0, 1.0));
}

#[test]
fn with_no_duration_a_film_ends_with_its_sound() {
    let project = project();
    open(&project, r#"audio: [(file: "ring.wav", at: 0.21), (file: "sweep.wav", looped: true)]"#);
    render(&project, "-o mix.wav").succeeded();
    assert_eq!(decoded(&project, "mix.wav", "").len(), 34_080);
    assert!(render(&project, "-o a.mp4").succeeded().stderr.contains("it ends with its sound, at 0.71 s"));
    assert_eq!(probe(&project, "-select_streams v -show_entries stream=nb_frames a.mp4"), [22.0]);
}

#[test]
fn files_that_hold_no_sound_say_so() {
    let project = project();
    assert!(render(&project, "-o a.gif --duration 0.1").succeeded().stderr.contains("holds no sound"));
    assert!(project.run(&["export", "scene.ron", "-o", "a.glb"]).succeeded().stderr.contains("the scene's sound"));
    open(&project, "duration: 0.1");
    assert!(render(&project, "-o mix.wav").succeeded().stderr.contains("the file is silent"));
    render(&project, "-o a.mp4").succeeded();
    assert_eq!(probe(&project, "-show_entries format=nb_streams a.mp4"), [1.0]);
}

#[test]
fn a_failure_leaves_the_earlier_file_and_nothing_else() {
    let project = project();
    render(&project, "-o sweep.wav").failed(1, "one of the scene's own files");
    render(&project, "-o long.wav --duration 30000").failed(1, "holds at most");
    project.edit("cue.rhai", "if t ==", r#"if t > 1 { throw "no"; } if t =="#);
    for name in ["out/mix.wav", "out/film.mp4"] {
        project.write(name, "earlier");
        render(&project, &format!("-o {name}")).failed(1, "cue.rhai");
        assert_eq!(project.read(name), "earlier");
    }
    assert_eq!(project.list("out"), ["film.mp4", "mix.wav"]);
}
