//! Sound with no device. ffmpeg makes the files, and is the oracle for what they hold.

mod damage;
mod films;
mod formats;
mod mixing;
mod saves;
mod scripts;

use std::f64::consts::TAU;

use pinwheel::internals::audio::{Mixer, Stereo};
use pinwheel::internals::player::{Options, Player};
use pinwheel::internals::source::Sources;

use crate::support::Project;

const RATE: usize = 48_000;

/// A WAV file of floats.
fn wav(rate: usize, channels: usize, frames: usize, sample: impl Fn(usize, usize) -> f64) -> Vec<u8> {
    let (size, block) = ((4 * channels * frames) as u32, 4 * channels as u32);
    let words = [16, 3 | (channels as u32) << 16, rate as u32, rate as u32 * block, block | 32 << 16];
    let format = words.map(u32::to_le_bytes).concat();
    let mut bytes =
        [b"RIFF", &(size + 36).to_le_bytes()[..], b"WAVEfmt ", &format, b"data", &size.to_le_bytes()].concat();
    (0..frames * channels).for_each(|at| bytes.extend((sample(at / channels, at % channels) as f32).to_le_bytes()));
    bytes
}

fn mono(frames: usize, sample: impl Fn(usize) -> f64) -> Vec<u8> {
    wav(RATE, 1, frames, |frame, _| sample(frame))
}

fn sine(hz: f64, frame: usize, rate: usize) -> f64 {
    (TAU * hz * frame as f64 / rate as f64).sin()
}

/// A rising tone, which matches itself at no other offset. Each channel has its own.
fn sweep(rate: usize, frame: usize, channel: usize) -> f64 {
    let time = frame as f64 / rate as f64;
    0.2 * (TAU * (200.0 + 130.0 * channel as f64 + 150.0 * time) * time).sin()
}

fn words(text: &str) -> Vec<&str> {
    text.split_whitespace().collect()
}

fn ffmpeg(project: &Project, arguments: &str) {
    project.tool("ffmpeg", &words(&format!("-v error -y {arguments}")));
}

fn bytes(project: &Project, name: &str) -> Vec<u8> {
    std::fs::read(project.path(name)).unwrap()
}

/// A file's sound as ffmpeg decodes it, after these options.
fn decoded(project: &Project, name: &str, options: &str) -> Vec<Stereo> {
    // ffmpeg's own decoder has another delay for speech than the reference has.
    let decoder = if name.ends_with(".opus") { "-c:a libopus -request_sample_fmt flt" } else { "" };
    ffmpeg(project, &format!("{decoder} -i {name} -vn {options} -ar 48000 -ac 2 -f f32le decoded"));
    bytemuck::pod_collect_to_vec(&bytes(project, "decoded"))
}

/// Saves a scene with these fields, and opens it.
fn open(project: &Project, fields: &str) -> Player {
    project.write("scene.ron", format!("Scene({fields})"));
    Player::open(Sources::default(), &project.path("scene.ron"), &Options::default())
}

fn open_file(project: &Project, name: &str) -> Player {
    open(project, &format!("audio: [(file: {name:?})]"))
}

fn problems(player: &Player) -> String {
    player.problems().iter().map(|problem| format!("{problem}\n")).collect()
}

/// A part of the timeline's mix, from a mixer that has done nothing else.
fn mix(player: &Player, start: usize, count: usize) -> Vec<Stereo> {
    let mut samples = vec![[0.0; 2]; count];
    Mixer::default().fill(&player.scene().soundtrack, start as i64, &mut samples);
    samples
}

/// The root mean square of the difference, over the length of the shorter.
fn difference(one: &[Stereo], other: &[Stereo]) -> f64 {
    let pairs = one.as_flattened().iter().zip(other.as_flattened());
    let count = pairs.len() as f64;
    (pairs.map(|(a, b)| f64::from(a - b).powi(2)).sum::<f64>() / count).sqrt()
}

/// Checks both channels of every sample.
#[track_caller]
fn assert_samples(samples: &[Stereo], tolerance: f64, expected: impl Fn(usize) -> f64) {
    for (index, sample) in samples.iter().enumerate() {
        let is_near = sample.iter().all(|&side| (f64::from(side) - expected(index)).abs() <= tolerance);
        assert!(is_near, "sample {index} is {sample:?}, not {}", expected(index));
    }
}
