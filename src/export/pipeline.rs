//! Runs a job. The scripts, the device, the scaling down and the encoder work on different frames at
//! once, with short queues between them, so the slowest sets the pace and memory stays level.

use std::rc::Rc;
use std::sync::Arc;
use std::sync::mpsc::{SyncSender, sync_channel};

use super::develop::develop;
use super::job::Job;
use super::output::Depth;
use super::palette::{Palette, opaque_colors};
use super::{encode, join, mix};
use crate::atomic::{self, PendingFile};
use crate::diagnostic::Diagnostic;
use crate::format::ToneMapping;
use crate::player::Player;
use crate::render::{Moments, Offscreen, PendingPicture, Picture};
use crate::world::{TAPE_BYTES, TICKS_PER_SECOND, Tape};

/// How many pictures may wait between two stages.
const QUEUE_LENGTH: usize = 2;
/// How many pixels, from all over a film, choose its palette.
const PALETTE_SAMPLES: usize = 1 << 19;

/// Told how a job is going, from several threads.
pub trait Observer: Sync {
    /// One more frame has reached the encoder.
    fn frame_done(&self);
    fn script_printed(&self, line: &str);
}

/// A scene and the device to draw it with.
pub struct Exporter {
    pub player: Player,
    pub offscreen: Offscreen,
    /// Errors that do not stop a job, since the player has a good version of the file to fall back on.
    pub tolerated: Vec<Diagnostic>,
}

impl Exporter {
    pub fn new(player: Player, mut offscreen: Offscreen) -> Self {
        // Time hardly ever goes back in a film.
        offscreen.simulation.checkpoint_bytes = 0;
        Self { player, offscreen, tolerated: Vec::new() }
    }

    /// The player's and the renderer's, warnings too.
    pub fn problems(&self) -> Vec<Diagnostic> {
        [self.player.problems(), self.offscreen.problems()].concat()
    }

    pub fn render(&mut self, job: &Job, observer: &dyn Observer) -> Result<(), Vec<Diagnostic>> {
        self.stop_on(self.player.problems())?;
        job.files().try_for_each(|file| atomic::refuse_input(&file, self.player.files()))?;
        let seconds = job.seconds_of_sound().filter(|_| !self.player.scene().soundtrack.is_empty());
        let sound = seconds.map(|seconds| mix::write_for_film(&mut self.player, seconds, &job.output)).transpose()?;
        let encoder =
            encode::prepare(job, sound.as_ref().map(PendingFile::temporary_path), || self.choose_palette(job))?;

        let (to_develop, drawn) = sync_channel(QUEUE_LENGTH);
        let (to_encode, developed) = sync_channel(QUEUE_LENGTH);
        let finished = std::thread::scope(|scope| {
            scope.spawn(move || {
                let mut frames = drawn.into_iter().map(|picture| develop(picture, job.supersampling, job.depth()));
                frames.try_for_each(|frame| to_encode.send(frame)).ok()
            });
            let encoding = scope.spawn(|| encoder(Box::new(developed.into_iter().inspect(|_| observer.frame_done()))));
            let drawing = self.draw(job, to_develop, observer);
            let encoded = join(encoding);
            // If drawing failed, the encoder's complaint is only that it ran out of frames.
            drawing.and(encoded.map_err(Vec::from))
        })?;
        Ok(finished.map_or(Ok(()), PendingFile::commit)?)
    }

    /// Stops early, and with no error of its own, if the encoder has failed.
    fn draw(&mut self, job: &Job, drawn: SyncSender<Picture>, observer: &dyn Observer) -> Result<(), Vec<Diagnostic>> {
        let times = (0..job.frame_count()).map(|index| job.time_of(index));
        let mut in_flight = None;
        for time in times.map(Some).chain([None]) {
            let begun = time.map(|time| self.begin(job, time)).transpose();
            self.player.take_prints().iter().for_each(|line| observer.script_printed(line));
            let (begun, failure) = begun.map_or_else(|problems| (None, Err(problems)), |begun| (begun, Ok(())));
            if let Some(earlier) = std::mem::replace(&mut in_flight, begun)
                && drawn.send(self.offscreen.finish(earlier)?).is_err()
            {
                break;
            }
            failure?;
        }
        Ok(())
    }

    /// The buffers are brought along wherever scripts give them so much that the tape would forget some on the way.
    fn seek(&mut self, time: f64) {
        let Self { player, offscreen, .. } = self;
        let taped = |player: &Player| player.world().tape().map(Tape::recorded_bytes);
        if time < player.time() && taped(player).is_some() {
            player.seek(0.0);
        }
        let mut taken = taped(player).unwrap_or(0);
        let ticks = (player.time() * TICKS_PER_SECOND) as u64 + 1..(time * TICKS_PER_SECOND) as u64;
        for tick in ticks {
            let Some(bytes) = taped(player) else { break };
            if bytes.abs_diff(taken) > TAPE_BYTES / 4 {
                // A device that has failed is dealt with when the picture is drawn.
                offscreen.simulation.finish(&player.frame()).ok();
                taken = bytes;
            }
            player.seek(tick as f64 / TICKS_PER_SECOND);
        }
        player.seek(time);
    }

    fn begin(&mut self, job: &Job, time: f64) -> Result<PendingPicture, Vec<Diagnostic>> {
        self.seek(time);
        let first = if job.clock.shutter.is_some() { self.player.frame_in_motion()() } else { self.player.frame() };
        let mut moments = Moments::from(first);
        for later in job.clock.later_times(time, self.offscreen.quality().moving_passes(&moments.first)) {
            // A frame that a cut falls in shows only the shot before it.
            if !self.player.world().cuts_between(time, later) {
                self.player.seek(later);
            }
            moments.later.push(Rc::new(self.player.frame_in_motion()));
        }
        self.stop_on(self.player.problems())?;
        self.offscreen.is_deep = job.depth() != Depth::Bits8;
        if job.depth() == Depth::Light {
            Arc::make_mut(&mut moments.first.settings).tone_mapping = ToneMapping::Off;
        }
        self.offscreen.supersampling = job.supersampling;
        let begun = self.offscreen.begin(moments, job.size * job.supersampling)?;
        self.stop_on(self.problems()).map(|()| begun)
    }

    fn stop_on(&self, problems: Vec<Diagnostic>) -> Result<(), Vec<Diagnostic>> {
        let is_tolerated = |problem: &Diagnostic| {
            self.tolerated.iter().any(|known| known.message == problem.message && known.file() == problem.file())
        };
        if problems.iter().any(|problem| problem.is_error() && !is_tolerated(problem)) { Err(problems) } else { Ok(()) }
    }

    /// Draws a few frames from all along the film beforehand, since keeping them all would fill memory.
    fn choose_palette(&mut self, job: &Job) -> Result<Palette, Vec<Diagnostic>> {
        let frame_count = u64::from(job.frame_count());
        let looks = (frame_count / 10).clamp(12, 64).min(frame_count);
        let mut random = fastrand::Rng::with_seed(0);
        let mut samples = Vec::new();
        for look in 0..looks {
            let index = look * (frame_count - 1) / (looks - 1).max(1);
            let begun = self.begin(job, job.time_of(index as u32))?;
            let picture = self.offscreen.finish(begun)?.into_image();
            let pixels = picture.len() / 4;
            let is_sampled = |_: &_| random.usize(..pixels) < PALETTE_SAMPLES / looks as usize;
            samples.extend(opaque_colors(&picture).filter(is_sampled));
        }
        if looks > 1 {
            // Discard what scripts printed, since the real run prints it all again.
            self.player.take_prints();
        }
        Ok(Palette::for_colors(&samples))
    }
}
