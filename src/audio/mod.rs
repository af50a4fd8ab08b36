//! Sound as a function of files and time: decoding, the mix and its loudness. Never touches a sound device.
//!
//! Files are decoded a second at a time as they are needed, so a long one costs no more than a short one.

mod analysis;
mod clip;
mod file;
mod mixer;
mod resample;
mod sound;
mod soundtrack;
mod waveform;

pub use analysis::{Analyser, Spectrum};
pub use clip::Clip;
pub use file::is_decoder_panic;
pub use mixer::Mixer;
pub use sound::Sound;
pub use soundtrack::{Cue, Soundtrack};
pub use waveform::Waveform;

/// The samples in a second of the mix.
pub const SAMPLE_RATE: u32 = 48_000;

pub const EXTENSIONS: &[&str] = &["wav", "aif", "aiff", "flac", "mp3", "ogg", "oga", "opus", "m4a"];

/// One sample of the left and the right channel. Full scale is from -1 to 1.
pub type Stereo = [f32; 2];

/// The sample of the mix that is nearest to a time.
pub fn sample_at(seconds: f64) -> i64 {
    // Sums of a few such numbers cannot overflow.
    (seconds * f64::from(SAMPLE_RATE)).round().clamp(-1e18, 1e18) as i64
}

pub fn time_of(sample: i64) -> f64 {
    sample as f64 / f64::from(SAMPLE_RATE)
}
