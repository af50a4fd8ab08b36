//! Sound on Windows and macOS, through cpal.
//!
//! The system's callback must not wait for a decoder, so it only takes frames from a short queue.

use std::collections::VecDeque;
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use cpal::traits::{DeviceTrait, HostTrait, StreamTrait};
use cpal::{ErrorKind, OutputCallbackInfo};

use super::device::{Device, PATIENCE, Room, Stream};
use crate::audio::Stereo;

/// How much sound waits in the queue, beyond what the callback takes at once.
const SPARE_SECONDS: f64 = 0.03;

/// The system's default output.
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct SystemDevice {}

#[derive(Default)]
struct Queue {
    frames: VecDeque<Stereo>,
    /// When the first of `frames` will be heard.
    heard_at: Option<Instant>,
    /// How many frames the callback last took.
    taken: usize,
    failure: Option<String>,
}

#[derive(Default)]
struct Shared {
    queue: Mutex<Queue>,
    changed: Condvar,
}

impl Shared {
    fn queue(&self) -> MutexGuard<'_, Queue> {
        self.queue.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn play(&self, samples: &mut [f32], channels: usize, rate: u32, info: &OutputCallbackInfo) {
        let (mut queue, stamp) = (self.queue(), info.timestamp());
        for output in samples.chunks_exact_mut(channels) {
            let [left, right] = queue.frames.pop_front().unwrap_or_default();
            output.fill(0.0);
            match output {
                [first, second, ..] => (*first, *second) = (left, right),
                mono => mono.fill((left + right) / 2.0),
            }
        }
        queue.taken = samples.len() / channels;
        let latency = stamp.playback.saturating_duration_since(stamp.callback);
        queue.heard_at = Some(Instant::now() + latency + length(queue.taken, rate));
        self.changed.notify_one();
    }

    fn fail(&self, error: &cpal::Error) {
        // After these the stream plays on.
        if !matches!(error.kind(), ErrorKind::DeviceChanged | ErrorKind::Xrun | ErrorKind::RealtimeDenied) {
            self.queue().failure = Some(error.to_string());
            self.changed.notify_one();
        }
    }
}

fn length(frames: usize, rate: u32) -> Duration {
    Duration::from_secs_f64(frames as f64 / f64::from(rate))
}

struct Output {
    _stream: cpal::Stream,
    shared: Arc<Shared>,
    rate: u32,
}

impl Output {
    fn open(device: &cpal::Device) -> Result<Self, cpal::Error> {
        // The device keeps its own rate, since on macOS another would change it for every program.
        let config: cpal::StreamConfig = device.default_output_config()?.into();
        let (channels, rate) = (usize::from(config.channels).max(1), config.sample_rate);
        let shared = Arc::new(Shared::default());
        let (playing, failing) = (shared.clone(), shared.clone());
        let stream = device.build_output_stream(
            config,
            move |samples: &mut [f32], info: &OutputCallbackInfo| playing.play(samples, channels, rate, info),
            move |error| failing.fail(&error),
            Some(PATIENCE),
        )?;
        stream.play()?;
        Ok(Self { _stream: stream, shared, rate })
    }
}

impl Device for SystemDevice {
    fn open(&self) -> Result<Box<dyn Stream>, String> {
        let device = cpal::default_host().default_output_device().ok_or("no sound device was found")?;
        Ok(Box::new(Output::open(&device).map_err(|error| error.to_string())?))
    }
}

impl Stream for Output {
    fn rate(&self) -> u32 {
        self.rate
    }

    fn wait(&mut self) -> Result<Room, String> {
        let spare = (SPARE_SECONDS * f64::from(self.rate)) as usize;
        let room = |queue: &Queue| (queue.taken + spare).saturating_sub(queue.frames.len());
        let is_full = |queue: &mut Queue| queue.failure.is_none() && room(queue) == 0;
        let waited = self.shared.changed.wait_timeout_while(self.shared.queue(), PATIENCE, is_full);
        let (mut queue, wait) = waited.unwrap_or_else(PoisonError::into_inner);
        if let Some(failure) = queue.failure.take() {
            return Err(failure);
        }
        if wait.timed_out() {
            return Err("the sound device does not answer".to_owned());
        }
        let heard_at = queue.heard_at.map(|first| first + length(queue.frames.len(), self.rate));
        Ok(Room { frames: room(&queue), heard_at })
    }

    fn write(&mut self, frames: &[Stereo]) -> Result<(), String> {
        self.shared.queue().frames.extend(frames);
        Ok(())
    }
}
