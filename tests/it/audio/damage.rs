//! Damaged files are named, and none makes the player panic, hang or take much memory.

use super::*;
use crate::support::fuzz_seeds;

const NAMES: [&str; 6] = ["a.wav", "a.flac", "a.mp3", "a.ogg", "a.opus", "a.m4a"];

fn noise(seconds: f64) -> Project {
    let project = Project::new(&[]);
    ffmpeg(&project, &format!("-f lavfi -i anoisesrc=duration={seconds}:seed=1:amplitude=0.3 {}", NAMES.join(" ")));
    project
}

#[test]
fn a_file_that_is_cut_short_is_refused_at_once() {
    let project = noise(4.0);
    for name in NAMES {
        let whole = bytes(&project, name);
        for length in [0, 3, 30, whole.len() / 2, whole.len() * 9 / 10] {
            project.write(name, &whole[..length]);
            let found = problems(&open_file(&project, name));
            assert!(
                found.contains(&format!("{name}` is")) && found.contains("scene.ron:1:"),
                "{name} of {length}: {found}"
            );
        }
    }
}

#[test]
fn check_and_render_find_damage_deep_in_a_file() {
    let project = noise(30.0);
    for name in &NAMES[1..] {
        let mut file = bytes(&project, name);
        let (middle, mut random) = (file.len() / 2, fastrand::Rng::with_seed(1));
        random.fill(&mut file[middle..middle + 3000]);
        project.write(name, file);
        open_file(&project, name);
        project.run(&["check", "scene.ron"]).failed(1, &format!("{name}` is damaged between 10 s and 20 s"));
        project.run(&["render", "scene.ron", "-o", "out/mix.wav"]).failed(1, &format!("{name}` is damaged between 1"));
        assert_eq!(project.list("out"), [""; 0]);
    }
}

#[test]
fn ogg_files_joined_end_to_end_are_refused() {
    let project = noise(2.0);
    project.write("b.ogg", [bytes(&project, "a.ogg"), bytes(&project, "a.opus")].concat());
    assert!(problems(&open_file(&project, "b.ogg")).contains("joined end to end"));
}

#[test]
fn a_panic_in_a_decoder_is_reported_as_damage_alone() {
    let project = noise(0.3);
    ffmpeg(&project, "-i a.wav -movflags empty_moov b.m4a");
    let mut file = bytes(&project, "b.m4a");
    // The first byte of the place where a fragment's data begins.
    let at = file.windows(4).position(|name| name == b"tfhd").unwrap() + 12;
    file[at] = 0xf0;
    project.write("b.m4a", file);
    open_file(&project, "b.m4a");
    assert!(!project.run(&["check", "scene.ron"]).failed(1, "b.m4a` is damaged").stderr.contains("panicked"));
}

#[test]
fn what_is_no_number_in_a_file_is_silence() {
    let project = Project::new(&[]);
    project.write("a.wav", mono(4, |frame| [f64::NAN, f64::INFINITY, 3e38, 0.5][frame]));
    assert_samples(&mix(&open_file(&project, "a.wav"), 0, 4), 0.0, |at| [0.0, 0.0, 0.0, 0.5][at]);
}

/// Ogg's checksums would keep every change from the decoders, so they are made right again.
fn mend_checksums(file: &mut [u8]) {
    let starts = Vec::from_iter((0..file.len()).filter(|&at| file[at..].starts_with(b"OggS")).chain([file.len()]));
    for page in starts.windows(2).filter(|page| page[1] - page[0] > 26) {
        let page = &mut file[page[0]..page[1]];
        page[22..26].fill(0);
        let shift = |sum: u32, _| sum << 1 ^ if sum >> 31 == 1 { 0x04c1_1db7 } else { 0 };
        let sum = page.iter().fold(0, |sum, &byte| (0..8).fold(sum ^ u32::from(byte) << 24, shift));
        page[22..26].copy_from_slice(&sum.to_le_bytes());
    }
}

#[test]
fn no_mutation_of_a_sound_file_brings_down_the_player() {
    let project = noise(0.3);
    let more = "-c:a adpcm_ms b.wav -c:a alac b.m4a -ac 6 c.m4a -ac 6 b.opus b.aiff -movflags empty_moov d.m4a";
    ffmpeg(&project, &format!("-i a.wav -ar 8000 {more}"));
    let files = Vec::from_iter(project.list("").iter().map(|name| bytes(&project, name)));
    fuzz_seeds(1500, |random| {
        let mut file = random.choice(&files).unwrap().clone();
        for _ in 0..random.usize(1..4) {
            // Headers lie at either end.
            let (length, near) = (file.len(), random.usize(..file.len().min(900)));
            let at = *random.choice(&[near, near % 100, length - 1 - near, random.clone().usize(..length)]).unwrap();
            match random.u8(..8) {
                0 => file.truncate(at + 1),
                1 => file[at..length.min(at + 4)].fill(0xff),
                2 => file[at..length.min(at + 4)].fill(0),
                3 => file.insert(at, random.u8(..)),
                _ => file[at] = random.u8(..),
            }
        }
        mend_checksums(&mut file);
        let mut sources = Sources::default();
        sources.overlay(project.path("scene.ron"), r#"Scene(audio: [(file: "sound")])"#);
        sources.overlay(project.path("sound"), file);
        let player = Player::open(sources, &project.path("scene.ron"), &Options::default());
        assert!(mix(&player, 0, 2000).as_flattened().iter().all(|sample| sample.abs() <= 1.0));
        assert!(player.check(1000).0.iter().all(|problem| problem.message.contains("sound`")));
    });
}
