//! Every kind of file starts and ends on the right sample, wherever it is entered.

use rayon::prelude::*;

use super::*;
use crate::support::plain_png;

const COVER: &str = "-i cover.png -map 0 -map 1 -c:v copy -disposition:v attached_pic -metadata title=Ünïcode";

/// The name, the rate, the channels, and ffmpeg's options. A name that starts with `piped` is written to a pipe.
const CASES: &[(&str, usize, usize, &str)] = &[
    ("16.wav", 48_000, 2, ""),
    ("8.WAV", 8000, 1, "-c:a pcm_u8"),
    ("24.wav", 96_000, 2, "-c:a pcm_s24le -metadata title=odd -write_bext 1"),
    ("32.wav", 44_100, 6, "-c:a pcm_s32le"),
    ("64.wav", 22_254, 1, "-c:a pcm_f64le"),
    ("law.wav", 8000, 1, "-c:a pcm_mulaw"),
    ("ima.wav", 22_050, 2, "-c:a adpcm_ima_wav"),
    ("ms.wav", 22_050, 1, "-c:a adpcm_ms"),
    ("large.wav", 44_100, 2, "-rf64 always"),
    ("piped.wav", 22_050, 1, "-f wav"),
    ("a.aiff", 44_100, 2, ""),
    ("a.flac", 44_100, 2, COVER),
    ("surround.flac", 192_000, 6, ""),
    ("piped.flac", 48_000, 1, "-f flac"),
    ("flac.oga", 48_000, 2, ""),
    ("a.MP3", 44_100, 2, COVER),
    ("varying.mp3", 48_000, 2, "-q:a 2 -write_id3v1 1 -metadata title=a"),
    ("low.mp3", 24_000, 2, "-b:a 8k"),
    ("lowest.mp3", 8000, 1, ""),
    ("piped.mp3", 44_100, 1, "-q:a 4 -f mp3"),
    ("a.ogg", 44_100, 2, "-metadata title=a"),
    ("mono.ogg", 11_025, 1, ""),
    ("surround.ogg", 48_000, 6, ""),
    ("cover.ogg", 44_100, 2, "-i cover.png"),
    ("a.opus", 48_000, 2, ""),
    ("voice.opus", 48_000, 1, "-b:a 12k -application voip -frame_duration 60"),
    ("surround.opus", 48_000, 6, ""),
    ("three.opus", 48_000, 3, "-af channelmap=channel_layout=3.0 -frame_duration 60 -b:a 400k"),
    ("a.m4a", 44_100, 2, COVER),
    ("early.m4a", 48_000, 1, "-movflags +faststart -aac_pns 0"),
    ("surround.m4a", 48_000, 6, ""),
    ("quad.m4a", 96_000, 4, "-af channelmap=channel_layout=quad"),
    ("five.m4a", 44_100, 5, ""),
    ("lossless.m4a", 96_000, 2, "-c:a alac"),
    ("lossless-surround.m4a", 48_000, 6, "-c:a alac"),
    ("fragments.m4a", 44_100, 2, "-movflags empty_moov -frag_duration 500000"),
    ("opus.mp4", 48_000, 2, "-c:a libopus"),
    ("film.mp4", 48_000, 2, "-f lavfi -i color=size=16x16:duration=1"),
    ("misnamed.wav", 44_100, 2, "-f mp3"),
];

/// These do not say how much padding they have.
const PADDED: [&str; 4] = ["piped.mp3", "fragments.m4a", "ima.wav", "ms.wav"];

fn failure(&(name, rate, channels, options): &(&str, usize, usize, &str)) -> Option<String> {
    let (project, frames) = (Project::new(&[]), 2 * rate + rate / 3 + 7);
    project.write("source.wav", wav(rate, channels, frames, |frame, channel| sweep(rate, frame, channel)));
    project.write("cover.png", plain_png([9, 9, 9]));
    if name.starts_with("piped") {
        project.tool("sh", &["-c", &format!("ffmpeg -v error -i source.wav {options} - | cat > {name}")]);
    } else {
        ffmpeg(&project, &format!("-i source.wav {options} {name}"));
    }
    let expected =
        decoded(&project, name, if channels == 1 { "-af pan=stereo|c0=c0|c1=c0" } else { "-af aformat=flt" });
    let player = open_file(&project, name);
    let Some(clip) = player.scene().soundtrack.clips.first() else { return Some(problems(&player)) };
    let length = (frames * RATE).div_ceil(rate);
    let (found, whole) = (clip.sound.samples() as usize, mix(&player, 0, 3 * RATE));
    let is_right =
        if PADDED.contains(&name) { found >= length && found <= expected.len() + 1 } else { found == length };
    // To be one sample late would make a difference of 0.008 or more.
    let error = difference(&whole[..length], &expected);
    let is_pure = [RATE + 5, 2 * RATE - 100].iter().all(|&start| mix(&player, start, 9000) == whole[start..][..9000]);
    clip.sound.check(|| true);
    let is_good = is_right && error < 0.002 && is_pure && whole[found..].iter().all(|sample| *sample == [0.0; 2]);
    let report = format!("{name}: {found} samples for {length}, off by {error}, pure: {is_pure} {}", problems(&player));
    (!is_good || !player.problems().is_empty()).then_some(report)
}

#[test]
fn every_format_has_the_samples_that_ffmpeg_finds_and_the_length_of_its_source() {
    let failures: Vec<_> = CASES.par_iter().filter_map(failure).collect();
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}

#[test]
fn a_sound_shorter_than_one_packet_keeps_its_length() {
    let project = Project::new(&[]);
    for frames in [100, 1500] {
        project.write("source.wav", mono(frames, |frame| 0.5 * sine(1000.0, frame, RATE)));
        for name in ["a.wav", "a.flac", "a.mp3", "a.ogg", "a.opus", "a.m4a"] {
            ffmpeg(&project, &format!("-i source.wav {name}"));
            let player = open_file(&project, name);
            assert_eq!(problems(&player), "");
            assert_eq!(player.scene().soundtrack.clips[0].sound.samples(), frames as i64, "{name}");
            assert!(
                difference(&mix(&player, 0, frames), &decoded(&project, "source.wav", "-af pan=stereo|c0=c0|c1=c0"))
                    < 0.15,
                "{name}"
            );
        }
    }
}

#[test]
fn a_seek_far_into_a_long_file_lands_on_the_sample() {
    let project = Project::new(&[]);
    ffmpeg(&project, "-f lavfi -i anoisesrc=duration=30:seed=1:amplitude=0.3 -ac 2 source.wav");
    ["a.flac", "a.mp3", "a.ogg", "a.opus", "a.m4a"].iter().for_each(|name| {
        let options = if name.ends_with("m4a") { "-aac_pns 0" } else { "" };
        ffmpeg(&project, &format!("-i source.wav {options} -b:a 192k {name}"));
        let (player, expected) = (open_file(&project, name), decoded(&project, name, ""));
        for second in [29, 3, 17, 28, 0] {
            let error = difference(&mix(&player, second * RATE, RATE), &expected[second * RATE..]);
            assert!(error < 0.002, "{name} is off by {error} at {second} s");
        }
        assert_eq!(problems(&player), "");
    });
}

#[test]
fn a_wav_with_any_stand_in_for_its_size_plays_to_its_end() {
    let project = Project::new(&[]);
    for size in [0, 0x7fff_f000, 0x7fff_ffff, u32::MAX] {
        let mut file = mono(5000, |_| 0.25);
        file[4..8].copy_from_slice(&size.saturating_add(36).to_le_bytes());
        file[40..44].copy_from_slice(&size.to_le_bytes());
        project.write("a.wav", file);
        assert_samples(&mix(&open_file(&project, "a.wav"), 0, 6000), 0.0, |at| if at < 5000 { 0.25 } else { 0.0 });
    }
}

#[test]
fn the_sides_of_a_surround_m4a_are_mixed_as_its_sources_are() {
    let project = Project::new(&[]);
    project.write("six.wav", wav(RATE, 6, RATE, |frame, channel| sweep(RATE, frame, channel)));
    ffmpeg(&project, "-i six.wav -af channelmap=channel_layout=5.1(side) side.m4a");
    assert!(difference(&mix(&open_file(&project, "side.m4a"), 0, RATE), &decoded(&project, "six.wav", "")) < 0.01);
}

#[test]
fn tags_from_mp3_around_a_flac_are_passed_over() {
    let project = Project::new(&[]);
    project.write("source.wav", mono(9000, |_| 0.25));
    ffmpeg(&project, "-i source.wav a.flac");
    project.write("a.flac", [b"ID3\x03\0\0\0\0\0\x02ab", &bytes(&project, "a.flac")[..], b"TAG", &[0; 125]].concat());
    assert_samples(&mix(&open_file(&project, "a.flac"), 0, 9000), 0.0, |_| 0.25);
}

#[test]
fn mp3_files_joined_end_to_end_play_in_turn() {
    let project = Project::new(&[]);
    project.write("source.wav", mono(RATE, |frame| sweep(RATE, frame, 0)));
    ffmpeg(&project, "-i source.wav -write_id3v1 1 -metadata title=a a.mp3");
    project.write("twice.mp3", bytes(&project, "a.mp3").repeat(2));
    let player = open_file(&project, "twice.mp3");
    assert!((2.0..2.1).contains(&player.scene().soundtrack.clips[0].sound.seconds()));
    assert_eq!(player.check(1000).0, []);
}

#[test]
fn an_m4a_from_apple_is_trimmed_by_its_tag() {
    let project = Project::new(&[]);
    project.write("source.wav", mono(RATE, |frame| sweep(RATE, frame, 0)));
    ffmpeg(&project, "-i source.wav -use_editlist 0 a.m4a");
    let boxed = |name: &[u8], body: &[u8]| [&(8 + body.len() as u32).to_be_bytes(), name, body].concat();
    let value = boxed(b"data", b"\0\0\0\x01\0\0\0\0 00000000 00000400 00000000 000000000000BB80");
    let tag = boxed(
        b"----",
        &[boxed(b"mean", b"\0\0\0\0com.apple.iTunes"), boxed(b"name", b"\0\0\0\0iTunSMPB"), value].concat(),
    );
    // The list of tags is the last box in each of those around it.
    let mut file = bytes(&project, "a.m4a");
    for name in [b"moov", b"udta", b"meta", b"ilst"] {
        let at = file.windows(4).rposition(|bytes| bytes == name).unwrap() - 4;
        let size = (file.len() - at + tag.len()) as u32;
        file[at..at + 4].copy_from_slice(&size.to_be_bytes());
    }
    project.write("a.m4a", [file, tag].concat());
    let samples = mix(&open_file(&project, "a.m4a"), 0, RATE + 500);
    assert!(difference(&samples, &decoded(&project, "source.wav", "-af pan=stereo|c0=c0|c1=c0")) < 0.004);
    assert_samples(&samples[RATE..], 0.0, |_| 0.0);
}

#[test]
fn resampling_keeps_a_tone_and_drops_what_the_mix_cannot_hold() {
    let project = Project::new(&[]);
    for (rate, hz, share) in [
        (44_100, 1e3, 1.0),
        (44_100, 19e3, 1.0),
        (11_025, 4e3, 1.0),
        (44_101, 9e3, 1.0),
        (96_000, 20e3, 1.0),
        (96_000, 26e3, 0.0),
    ] {
        project.write("a.wav", wav(rate, 1, 2 * rate, |frame, _| 0.5 * sine(hz, frame, rate)));
        let samples = mix(&open_file(&project, "a.wav"), RATE - 1000, 2000);
        assert_samples(&samples, 5e-5, |at| share * 0.5 * sine(hz, RATE - 1000 + at, RATE));
    }
}
