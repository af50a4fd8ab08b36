//! Clips of sound in the timeline, worked with the mouse.

use glam::{IVec2, ivec2};

use super::{Window, scene};
use crate::listening::wav;
use crate::support::Project;

/// The heights of the sound's heading, and of the first clip's middle and top.
const HEADING: i32 = 549;
const CLIP: i32 = 579;
const CLIP_TOP: i32 = 566;
const WAVE: [u8; 3] = [0x5f, 0xc9, 0xa8];
/// The period among the selected clip's fields.
const EVERY: IVec2 = ivec2(1050, 181);

/// Where a time is, while all 8 seconds show.
fn at(seconds: f32, y: i32) -> IVec2 {
    ivec2(213 + (seconds * 97.0).round() as i32, y)
}

fn with_clips(clips: &str) -> String {
    scene(&format!("duration: 8,\n    markers: {{\"go\": 5}},\n    audio: [{clips}],"))
}

fn open(clips: &str) -> Window {
    let project = Project::with_scene(&with_clips(clips));
    project.write("a.wav", wav(2.0, |time| [0.5 * (time * 3000.0).sin(); 2]));
    Window::open(project, &["--paused"])
}

#[test]
fn a_clip_is_dragged_trimmed_and_faded_in_one_step_each() {
    let window = open(r#"(file: "a.wav", at: 1)"#);
    window.key("a");
    window.wait_for(at(2.0, CLIP), WAVE);
    window.drag(1, at(2.0, CLIP), at(5.97, CLIP));
    window.wait_for(at(6.0, CLIP), WAVE);
    window.drag(1, at(7.0, CLIP), at(6.5, CLIP));
    window.drag(1, at(5.04, CLIP_TOP), at(5.54, CLIP_TOP));
    window.save_expecting("scene.ron", &with_clips(r#"(file: "a.wav", at: "go", to: 1.5, fade_in: 0.5)"#));
    window.key("ctrl+d Delete ctrl+z ctrl+z ctrl+z ctrl+z");
    window.save_expecting("scene.ron", &with_clips(r#"(file: "a.wav", at: "go")"#));
}

#[test]
fn a_sound_from_the_menu_is_made_to_repeat_at_an_exact_period() {
    let window = open("");
    window.key("a");
    window.click(ivec2(189, HEADING));
    window.click(ivec2(215, HEADING + 27));
    window.wait_for(at(1.0, CLIP), WAVE);
    window.fill(EVERY, "2.083333");
    window.save_expecting("scene.ron", &with_clips(r#"(file: "a.wav", looped: true, to: 2.083333)"#));
    window.wait_for(at(7.0, CLIP), WAVE);
}

#[test]
fn dropped_sound_and_subtitles_join_the_scene() {
    let window = open("");
    window.project.write("a b.SRT", "0:00 --> 0:01\nHello");
    window.drop_file("a b.SRT");
    window.drop_file("a.wav");
    window.wait_for(at(1.0, CLIP), WAVE);
    window.key("ctrl+s");
    let is_added =
        |text: &str| text.contains(r#"(shape: Caption(file: "a b.SRT"))"#) && text.contains(r#"(file: "a.wav")"#);
    crate::support::wait_until("both to be saved", || is_added(&window.project.read("scene.ron")));
}
