//! One version of a sound file, as the mix hears it: a second at a time, at 48 kHz.

use std::fmt;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};

use super::file::{Fault, Outcome, SoundFile};
use super::resample::Resampler;
use super::{SAMPLE_RATE, Stereo};
use crate::diagnostic::Diagnostic;
use crate::source::{self, Sources};

/// A saved sound of up to so many seconds is decoded before it takes over. That takes some tens of milliseconds.
const CHECKED_AT_ONCE: f64 = 20.0;
/// The seconds that are decoded in one go when going through a whole file.
pub(super) const PASS_SECONDS: i64 = 10;

/// Cheap to clone. Two are equal if they are the same load of the same file.
#[derive(Clone)]
pub struct Sound(Arc<Shared>);

struct Shared {
    path: PathBuf,
    file: SoundFile,
    resampler: OnceLock<Resampler>,
    /// The first fault that any reader has met.
    damage: OnceLock<Diagnostic>,
    is_checked: AtomicBool,
    /// The version to go back to, for as long as this one may turn out to be damaged.
    earlier: Mutex<Option<Sound>>,
}

impl Sound {
    /// A failure has no place. `earlier` is the version that this replaces.
    pub fn load(sources: &mut Sources, path: &Path, earlier: Option<Self>) -> Result<Self, Diagnostic> {
        let file = SoundFile::open(sources.open(path)?).map_err(|fault| explain(path, fault, None))?;
        // A version that has not been found good is never one to go back to, unless it was the first.
        let earlier = earlier.map(|sound| sound.earlier().clone().unwrap_or_else(|| sound.clone()));
        let is_short = || file.frames().is_ok_and(|frames| frames as f64 <= CHECKED_AT_ONCE * f64::from(file.rate));
        let checks_now = earlier.is_some() && is_short();
        let (resampler, damage, is_checked) = Default::default();
        let earlier = Mutex::new(earlier);
        let sound = Self(Arc::new(Shared { path: path.to_owned(), file, resampler, damage, is_checked, earlier }));
        if checks_now {
            sound.check(|| true);
        }
        Ok(sound)
    }

    pub fn path(&self) -> &Path {
        &self.0.path
    }

    /// The length in seconds. For a file that does not state it, the first call goes through the file.
    pub fn seconds(&self) -> f64 {
        self.file_frames() as f64 / f64::from(self.rate())
    }

    /// Whether its length is known, so that asking for it takes no time.
    pub fn is_measured(&self) -> bool {
        self.0.file.is_measured()
    }

    /// The length in samples of the mix.
    pub fn samples(&self) -> i64 {
        (self.file_frames() as u64 * u64::from(SAMPLE_RATE)).div_ceil(self.rate().into()) as i64
    }

    /// What is wrong with the parts that have been read so far. They are heard as silence.
    pub fn damage(&self) -> Option<&Diagnostic> {
        self.0.damage.get()
    }

    /// This version or, if it has turned out to be damaged, the one before it.
    pub fn last_good(&self) -> Self {
        self.damage().and_then(|_| self.earlier().clone()).unwrap_or_else(|| self.clone())
    }

    /// Whether this has replaced another version, and has not been found good.
    pub fn has_earlier_version(&self) -> bool {
        self.earlier().is_some()
    }

    pub fn file_bytes(&self) -> u64 {
        self.0.file.source.size()
    }

    /// Decodes all of it, for as long as `go_on` allows, so that `damage` tells of any.
    pub fn check(&self, mut go_on: impl FnMut() -> bool) {
        let (frames, step) = (self.file_frames(), PASS_SECONDS * i64::from(self.rate()));
        for start in (0..frames).step_by(step as usize) {
            if self.0.is_checked.load(Ordering::Relaxed) || self.damage().is_some() || !go_on() {
                return;
            }
            self.decode(start..frames.min(start + step));
        }
        if self.damage().is_none() {
            self.0.is_checked.store(true, Ordering::Relaxed);
            *self.earlier() = None;
        }
    }

    /// Makes this version outlast its file being overwritten. For a large file that takes seconds.
    pub fn keep(&self) {
        self.0.file.source.keep();
    }

    fn earlier(&self) -> MutexGuard<'_, Option<Self>> {
        self.0.earlier.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub(super) fn rate(&self) -> u32 {
        self.0.file.rate
    }

    pub(super) fn file_frames(&self) -> i64 {
        self.noting(self.0.file.frames(), None).unwrap_or(0)
    }

    fn noting<T>(&self, outcome: Outcome<T>, frames: Option<&Range<i64>>) -> Option<T> {
        let rate = f64::from(self.rate());
        let seconds = frames.map(|frames| (frames.start as f64 / rate).floor()..(frames.end as f64 / rate).ceil());
        outcome.map_err(|fault| self.0.damage.set(explain(self.path(), fault, seconds))).ok()
    }

    /// The left and the right channel at the file's own rate.
    pub(super) fn decode(&self, frames: Range<i64>) -> [Vec<f32>; 2] {
        let silence = || [(); 2].map(|()| vec![0.0; (frames.end - frames.start) as usize]);
        self.noting(self.0.file.decode(frames.clone()), Some(&frames)).unwrap_or_else(silence)
    }

    /// One second of it, or less at the end. At any rate, a second begins exactly on one of the file's samples.
    pub(super) fn second(&self, second: i64) -> Vec<Stereo> {
        let (rate, frames) = (i64::from(self.rate()), self.file_frames());
        let count = (self.samples() - second * i64::from(SAMPLE_RATE)).clamp(0, SAMPLE_RATE.into()) as usize;
        if count == 0 {
            return Vec::new();
        }
        let own = second * rate..frames.min((second + 1) * rate);
        let [left, right] = if self.rate() == SAMPLE_RATE {
            self.decode(own)
        } else {
            let resampler = self.0.resampler.get_or_init(|| Resampler::new(self.rate()));
            let needed = own.start - resampler.margin() as i64..own.end + resampler.margin() as i64;
            let present = needed.start.max(0)..needed.end.min(frames);
            // Mirroring the file at its ends keeps the seam of a loop free of a click.
            let mirrored = |frame: i64| frame.abs().min(2 * (frames - 1) - frame).clamp(present.start, present.end - 1);
            let resampled = |side: &[f32]| {
                let sample = |frame| side[(mirrored(frame) - present.start) as usize];
                let (before, after) =
                    ((needed.start..present.start).map(sample), (present.end..needed.end).map(sample));
                resampler.resample(&[&Vec::from_iter(before), side, &Vec::from_iter(after)].concat(), count)
            };
            let [left, right] = self.decode(present.clone());
            let new_left = resampled(&left);
            [new_left.clone(), if left == right { new_left } else { resampled(&right) }]
        };
        left.into_iter().zip(right).map(Stereo::from).collect()
    }
}

fn explain(path: &Path, fault: Fault, seconds: Option<Range<f64>>) -> Diagnostic {
    let (name, file) = (path.display(), source::file_name(path));
    let convert = format!("`ffmpeg -i \"{file}\" new.flac`");
    let mend = format!("save it again, or rescue what is left with {convert}");
    let place = seconds.map(|Range { start, end }| format!(" between {start} s and {end} s")).unwrap_or_default();
    match fault {
        Fault::NotSound => Diagnostic::error(format!("`{name}` is not a sound file that pinwheel can read"))
            .hint("it reads WAV, AIFF, FLAC, MP3, Ogg Vorbis, Opus and M4A"),
        Fault::CutShort => Diagnostic::error(format!("`{name}` is damaged: it ends too soon")).hint(mend),
        Fault::Damaged => Diagnostic::error(format!("`{name}` is damaged{place}")).hint(mend),
        Fault::Empty => Diagnostic::error(format!("`{name}` holds no sound")),
        Fault::Unsupported(what) => {
            Diagnostic::error(format!("`{name}` {what}")).hint(format!("convert it with {convert}"))
        }
        Fault::OutOfLimits(what) => Diagnostic::error(format!("`{name}` {what}")),
        Fault::Unreadable(why) => Diagnostic::error(format!("cannot read `{name}`: {why}")),
    }
}

impl PartialEq for Sound {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

impl Eq for Sound {}

impl std::hash::Hash for Sound {
    fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
        Arc::as_ptr(&self.0).hash(state);
    }
}

impl fmt::Debug for Sound {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.debug_tuple("Sound").field(&self.path()).finish()
    }
}
