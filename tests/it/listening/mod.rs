//! Sound as it is played, and subtitles.

mod clock;
mod following;
#[cfg(target_os = "linux")]
pub mod server;
mod subtitles;

use std::f64::consts::TAU;

const RATE: f64 = 48_000.0;

/// A WAV file of floats, with the left and the right channel as functions of time.
pub fn wav(seconds: f64, sample: impl Fn(f64) -> [f64; 2]) -> Vec<u8> {
    let (mut file, sample_format) = (std::io::Cursor::new(Vec::new()), hound::SampleFormat::Float);
    let spec = hound::WavSpec { channels: 2, sample_rate: RATE as u32, bits_per_sample: 32, sample_format };
    let mut writer = hound::WavWriter::new(&mut file, spec).unwrap();
    for index in 0..(seconds * RATE).round() as usize {
        sample(index as f64 / RATE).into_iter().for_each(|side| writer.write_sample(side as f32).unwrap());
    }
    writer.finalize().unwrap();
    file.into_inner()
}

/// How many seconds `clock_wav` lasts.
const CLOCK_SECONDS: f64 = 8.0;

/// A sound whose left channel tells the time, by `time_told`. Its right channel is silent.
fn clock_wav() -> Vec<u8> {
    wav(CLOCK_SECONDS, |time| [0.1 + time / 10.0, 0.0])
}

/// `None` in silence.
fn time_told([left, _]: [f32; 2]) -> Option<f64> {
    (left != 0.0).then(|| (f64::from(left) - 0.1) * 10.0)
}

/// 20 ms at half of full scale, in the right channel alone.
fn click_wav() -> Vec<u8> {
    wav(0.02, |_| [0.0, 0.5])
}

/// The frames at which `click_wav` starts.
fn clicks(frames: &[[f32; 2]]) -> Vec<usize> {
    (1..frames.len()).filter(|&index| frames[index][1] > 0.25 && frames[index - 1][1] <= 0.25).collect()
}

fn tone(hertz: f64, time: f64) -> f64 {
    0.5 * (TAU * hertz * time).sin()
}
