//! Clips of sound: what each edit and drag writes.

use pinwheel::internals::window::animating::{Axis, ClipDrag, ClipEdit, ClipPart, Clips, Snap, files, repeated_every};

use super::Desk;
use crate::listening::wav;
use crate::support::{Project, eventually};

/// A hundred points to the second.
const AXIS: Axis = Axis { left: 0.0, right: 1000.0, start: 0.0, end: 10.0 };

/// A scene with a marker at 6 s and these clips of a file that lasts 2 s.
fn open(clips: &str) -> (Desk, Clips) {
    let project = Project::with_scene(&format!("Scene(\n    markers: {{\"go\": 6}},\n{clips})\n"));
    project.write("a.wav", wav(2.0, |time| [if time < 1.0 { 0.25 } else { -0.5 }; 2]));
    let (mut desk, mut clips) = (Desk::open(project, None), Clips::default());
    clips.follow(&mut desk.editing, &desk.snapshot.scene);
    (desk, clips)
}

fn list(fields: &str) -> String {
    format!("    audio: [\n        (file: \"a.wav\"{fields}), // A remark.\n    ],\n")
}

/// Drags a part of a clip through some times, and checks the fields that it then has and that one undo restores all.
#[track_caller]
fn check_drag(before: &str, part: ClipPart, times: &[f64], after: &str) {
    let (mut desk, mut clips) = open(&list(before));
    let drag = ClipDrag { clip: clips.list[0].clip.clone().unwrap(), part };
    for &time in times {
        let (new, _) =
            drag.moved_to(time, &Snap { axis: AXIS, markers: &desk.timeline.markers, others: &[], is_on: true });
        clips.edit(&mut desk.editing, &desk.snapshot.scene, ClipEdit::Set(0, new)).unwrap();
    }
    desk.finish(());
    desk.load();
    desk.assert_has(&list(after));
    desk.assert_undoes();
}

#[test]
fn a_dragged_clip_snaps_and_is_tied_to_the_marker_that_it_starts_on() {
    check_drag("", ClipPart::Whole, &[3.0, 1.512], ", at: 1.5");
    check_drag(", at: 1", ClipPart::Whole, &[5.97], ", at: \"go\"");
    check_drag(", at: \"go\"", ClipPart::Whole, &[7.0], ", at: 7");
    check_drag(", at: \"go\"", ClipPart::Whole, &[7.0, 6.02], ", at: \"go\"");
    check_drag(", at: 1", ClipPart::Whole, &[-3.0], "");
    check_drag(", at: 1, to: 1.23", ClipPart::Whole, &[4.79], ", at: 4.77, to: 1.23");
    check_drag(", at: 1, looped: true, until: 4", ClipPart::Whole, &[2.0], ", at: 2, looped: true, until: 5");
    check_drag(", at: 1, until: \"go\"", ClipPart::Whole, &[9.0], ", at: 5.999, until: \"go\"");
}

#[test]
fn trimming_leaves_the_sound_where_it_is_and_stops_at_the_ends_of_the_file() {
    check_drag(", at: 1", ClipPart::Start, &[1.5], ", at: 1.5, from: 0.5");
    check_drag(", at: 1.5, from: 0.5", ClipPart::Start, &[0.2], ", at: 1");
    check_drag(", at: 1, from: 0.5", ClipPart::End, &[2.0], ", at: 1, from: 0.5, to: 1.5");
    check_drag(", at: 1, to: 1", ClipPart::End, &[9.0], ", at: 1");
    check_drag(", at: 1", ClipPart::End, &[0.0], ", at: 1, to: 0.001");
    check_drag(", at: 5", ClipPart::End, &[6.0], ", at: 5, until: \"go\"");
    check_drag(", looped: true", ClipPart::End, &[8.0], ", looped: true, until: 8");
}

#[test]
fn corners_set_fades_and_a_loop_s_period() {
    check_drag(", at: 1", ClipPart::FadeIn, &[1.3], ", at: 1, fade_in: 0.3");
    check_drag(", at: 1", ClipPart::FadeOut, &[0.0], ", at: 1, fade_out: 2");
    check_drag(", at: 1, fade_out: 1", ClipPart::FadeOut, &[4.0], ", at: 1");
    check_drag(", at: 1, looped: true", ClipPart::Period, &[3.5], ", at: 1, looped: true, to: 2.5");
}

#[test]
fn a_clip_is_added_repeated_duplicated_and_deleted_without_waiting_for_the_player() {
    let (mut desk, mut clips) = open("");
    let mut edit = |desk: &mut Desk, edit: &dyn Fn(&Clips) -> ClipEdit| {
        let edit = edit(&clips);
        let outcome = clips.edit(&mut desk.editing, &desk.snapshot.scene, edit);
        desk.finish(outcome.map(|()| clips.selected).map_err(|problem| problem.message))
    };
    let (file, scene) = (desk.project.path("a.wav"), desk.project.path("scene.ron"));
    assert!(edit(&mut desk, &|_| ClipEdit::Add(scene.clone(), 0.0)).unwrap_err().contains("not a sound file"));
    assert_eq!(edit(&mut desk, &|_| ClipEdit::Add(file.clone(), 6.0)), Ok(Some(0)));
    assert_eq!(edit(&mut desk, &|_| ClipEdit::Add(file.clone(), 0.0)), Ok(Some(1)));
    assert_eq!(edit(&mut desk, &|all| ClipEdit::Set(1, repeated_every(&all.list[1].written, 2.125))), Ok(Some(1)));
    desk.load();
    assert_eq!(edit(&mut desk, &|_| ClipEdit::Duplicate(0)), Ok(Some(1)));
    assert_eq!(edit(&mut desk, &|_| ClipEdit::Delete(0)), Ok(None));
    let ends_early = |all: &Clips| {
        let mut written = all.list[0].written.clone();
        written.until = Some(all.read_at("7,5 s"));
        ClipEdit::Set(0, written)
    };
    assert!(edit(&mut desk, &ends_early).unwrap_err().contains("does not start until 8 s"));
    desk.load();
    let played = desk.snapshot.scene.soundtrack.clips.iter().map(|clip| (clip.start, clip.period(), clip.end()));
    assert_eq!(Vec::from_iter(played), [(8.0, 2.0, Some(10.0)), (0.0, 2.125, None)]);
    (0..4).for_each(|_| desk.editing.undo());
    desk.assert_has(r#"(file: "a.wav", at: "go")"#);
    desk.assert_undoes();
}

#[test]
fn a_waveform_arrives_from_its_thread() {
    let (_desk, mut clips) = open(&list(""));
    let sound = clips.list[0].clip.as_ref().unwrap().sound.clone();
    let (waveform, _) = eventually(|| Some(clips.waveforms.of(&sound)).filter(|it| it.1).ok_or_else(String::new));
    let [low, high] = waveform.peak(0.0..2.0).unwrap();
    assert!((low + 0.5).abs() < 1e-3 && (high - 0.25).abs() < 1e-3);
}

#[test]
fn sound_files_are_found_near_the_scene_and_named_from_it() {
    let names =
        ["in/b.WAV", "in/A.mp3", "in/notes.txt", "in/.old/c.wav", "in/x/y/é d.ogg", "in/x/y/z/far.wav", "out/e.wav"];
    let project = Project::new(&names.map(|name| (name, "")));
    let scene = project.path("in/scene.ron");
    let found = files::sounds_near(&scene);
    assert_eq!(Vec::from_iter(found.iter().map(|(name, _)| name)), ["A.mp3", "b.WAV", "x/y/é d.ogg"]);
    assert!(found.iter().all(|(name, path)| *name == files::as_written(path, &scene)));
    assert_eq!(files::as_written(&project.path("out/e.wav"), &scene), "../out/e.wav");
}
