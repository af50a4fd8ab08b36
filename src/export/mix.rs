//! A scene's sound as a file: alone as WAV, or as plain samples for a film's encoder.

use std::io::{BufWriter, Write};
use std::ops::Range;
use std::path::Path;

use hound::{SampleFormat, WavSpec, WavWriter};

use crate::atomic::{self, PendingFile, cannot_write};
use crate::audio::{Mixer, SAMPLE_RATE, Stereo, sample_at, time_of};
use crate::diagnostic::Diagnostic;
use crate::player::Player;
use crate::world::TICKS_PER_SECOND;

const SAMPLES_PER_TICK: i64 = SAMPLE_RATE as i64 / TICKS_PER_SECOND as i64;
/// Scripts are played, and their problems looked at, this many samples at a time.
const STEP: i64 = 6 * SAMPLES_PER_TICK;
/// A WAV file's sizes have 32 bits.
const MAX_WAV_BYTES: i64 = u32::MAX as i64 - 100;

/// Writes some seconds of the mix, in 16 bits or else as floats.
pub fn write_wav(
    player: &mut Player,
    seconds: Range<f64>,
    output: &Path,
    as_floats: bool,
) -> Result<(), Vec<Diagnostic>> {
    let (bits_per_sample, sample_format) = if as_floats { (32, SampleFormat::Float) } else { (16, SampleFormat::Int) };
    let longest = MAX_WAV_BYTES / i64::from(bits_per_sample / 4) / i64::from(SAMPLE_RATE);
    if seconds.end - seconds.start > longest as f64 {
        let problem = Diagnostic::error(format!("a WAV file holds at most {longest} seconds of this sound"));
        return Err(problem.hint("write it in parts, with --time and --duration").into());
    }
    atomic::refuse_input(output, player.files())?;
    let pending = PendingFile::create(output)?;
    let spec = WavSpec { channels: 2, sample_rate: SAMPLE_RATE, bits_per_sample, sample_format };
    let failed = |error| cannot_write(output, error);
    let mut writer = WavWriter::new(BufWriter::new(pending.file()), spec).map_err(failed)?;
    mix(player, seconds, |samples| {
        let write = |&sample: &f32| match as_floats {
            true => writer.write_sample(sample),
            // The cast saturates, and a file of 16 bits comes through unchanged.
            false => writer.write_sample((sample * 32_768.0).round() as i16),
        };
        samples.as_flattened().iter().try_for_each(write).map_err(failed)
    })?;
    writer.finalize().map_err(failed)?;
    Ok(pending.commit()?)
}

/// Writes some seconds of the mix as little-endian floats, into a hidden file beside `film` that goes when dropped.
pub(super) fn write_for_film(
    player: &mut Player,
    seconds: Range<f64>,
    film: &Path,
) -> Result<PendingFile, Vec<Diagnostic>> {
    let pending = PendingFile::create(film)?;
    mix(player, seconds, |samples| {
        let bytes = Vec::from_iter(samples.as_flattened().iter().map(|sample| sample.to_le_bytes()));
        pending.file().write_all(bytes.as_flattened()).map_err(|error| cannot_write(film, error))
    })?;
    // The run for the pictures prints it all again.
    if player.time() > 0.0 {
        player.take_prints();
        player.seek(0.0);
    }
    Ok(pending)
}

/// Scripts are played only if the scene has sounds for them to cue.
fn mix(
    player: &mut Player,
    seconds: Range<f64>,
    mut write: impl FnMut(&[Stereo]) -> Result<(), Diagnostic>,
) -> Result<(), Vec<Diagnostic>> {
    let soundtrack = player.scene().soundtrack.clone();
    let (start, end) = (sample_at(seconds.start), sample_at(seconds.end));
    let tick_before = |sample: i64| time_of(sample.max(0) / SAMPLES_PER_TICK * SAMPLES_PER_TICK);
    let longest = soundtrack.sounds.keys().filter_map(|name| Some(soundtrack.sound(name)?.samples())).max();
    // A sound that is cued before the start rings into it.
    let first = (start - longest.unwrap_or(0)).max(0);
    if longest.is_some() {
        player.seek(tick_before(first));
        player.take_cues();
    }
    let (mut mixer, mut samples) = (Mixer::default(), Vec::new());
    for at in (first..end).step_by(STEP as usize) {
        let until = end.min(at + STEP);
        if longest.is_some() {
            player.play_to(tick_before(until - 1));
            player.take_cues().iter().for_each(|cue| mixer.cue(cue));
        }
        if until > start {
            samples.resize((until - at.max(start)) as usize, [0.0; 2]);
            mixer.fill(&soundtrack, at.max(start), &mut samples);
            write(&samples)?;
        }
        let problems = player.problems();
        if problems.iter().any(Diagnostic::is_error) {
            return Err(problems);
        }
    }
    Ok(())
}
