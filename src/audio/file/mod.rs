//! Decoding any part of a sound file, at its own rate.
//!
//! Opus and AAC decoders never quite forget what they have decoded. So each part gets a new decoder and the same
//! run-up, which makes its samples the same whatever was read before.

mod codec;
mod container;
mod edit_list;
mod mp3;
mod opus;
mod stream;
mod surround_aac;
mod surround_vorbis;
mod wav;

use std::cell::Cell;
use std::ops::{Range, RangeInclusive};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use symphonia::core::codecs::audio::well_known::CODEC_ID_VORBIS;

pub use stream::{Fault, Outcome};

use crate::source::OpenFile;
use codec::Decoder;
use container::Kind;
use stream::{Bytes, Header, Packets, tag_size};

pub const MAX_SECONDS: i64 = 24 * 3600;
pub const RATES: RangeInclusive<u32> = 1000..=768_000;
/// Packets that lie further apart than so many frames have lost others between them.
const MAX_GAP: i64 = 128;
const MAX_PADDING: i64 = 16_384;
/// A file of floats can hold anything, and sums of such samples must stay finite.
const MAX_SAMPLE: f32 = 1e6;

pub struct SoundFile {
    pub source: Arc<dyn OpenFile>,
    pub rate: u32,
    header: Header,
    frames: OnceLock<Outcome<i64>>,
    /// Readers that are not in use. Each thread takes its own, so that none waits for another.
    readers: Mutex<Vec<Box<dyn Packets>>>,
}

/// Tells the kind of file from its first bytes, since names are often wrong.
fn open_packets(source: &Arc<dyn OpenFile>) -> Outcome<(Header, Box<dyn Packets>)> {
    let mut bytes = Bytes::new(source.clone());
    while let Some(size) = tag_size(&bytes.at(0, 10)?) {
        bytes = Some(bytes.after(size)).filter(|rest| rest.size() > 0).ok_or(Fault::CutShort)?;
    }
    let start = bytes.at(0, 12)?;
    match start.as_chunks::<4>().0.iter().collect::<Vec<_>>()[..] {
        [b"RIFF" | b"RF64" | b"BW64", _, b"WAVE"] => wav::open(&bytes),
        [b"FORM", _, b"AIFF" | b"AIFC"] => container::open(Kind::Aiff, &bytes),
        [b"fLaC", ..] => container::open(Kind::Flac, &bytes.untagged()?),
        [b"OggS", ..] => container::open(Kind::Ogg, &bytes),
        [_, b"ftyp", ..] => container::open(Kind::Mp4, &bytes),
        _ => mp3::open(&bytes),
    }
}

thread_local! {
    static IS_GUARDED: Cell<bool> = const { Cell::new(false) };
}

/// Whether a panic on this thread will be reported as a damaged file, so that a panic hook need not print it.
pub fn is_decoder_panic() -> bool {
    IS_GUARDED.get()
}

/// A panic in another crate's decoder must not bring down the player.
fn guarded<T>(source: &dyn OpenFile, work: impl FnOnce() -> Outcome<T>) -> Outcome<T> {
    IS_GUARDED.set(true);
    let outcome = catch_unwind(AssertUnwindSafe(work)).unwrap_or(Err(Fault::Damaged));
    IS_GUARDED.set(false);
    if source.is_overwritten() { Err(Fault::Unreadable("it was overwritten while in use".into())) } else { outcome }
}

impl SoundFile {
    /// Reads only the file's two ends.
    pub fn open(source: Arc<dyn OpenFile>) -> Outcome<Self> {
        let (header, packets) = guarded(&*source, || open_packets(&source))?;
        let rate = header.codec.sample_rate.unwrap_or(0);
        if !RATES.contains(&rate) {
            let (least, most) = RATES.into_inner();
            return Err(Fault::OutOfLimits(format!("has {rate} samples a second, and not from {least} to {most}")));
        }
        let file = Self { source, rate, header, frames: OnceLock::new(), readers: Mutex::new(vec![packets]) };
        file.decode(0..1)?;
        if file.header.frames.is_some() {
            let frames = file.frames()?;
            if !file.header.is_whole {
                // Reading on past the padding finds another Ogg file that has been joined to this one.
                file.decode(frames - 1..frames + MAX_PADDING)?;
            }
        }
        Ok(file)
    }

    /// The length. Where the header leaves it out, the first call goes through the file.
    pub fn frames(&self) -> Outcome<i64> {
        let count = || match self.header.frames.map_or_else(|| self.with_reader(|it| it.count_frames()), Ok)? {
            ..=0 => Err(Fault::Empty),
            frames if frames > MAX_SECONDS * i64::from(self.rate) => {
                Err(Fault::OutOfLimits(format!("is longer than the limit of {} hours", MAX_SECONDS / 3600)))
            }
            frames => Ok(frames),
        };
        self.frames.get_or_init(count).clone()
    }

    pub fn is_measured(&self) -> bool {
        self.frames.get().is_some()
    }

    fn with_reader<T>(&self, work: impl FnOnce(&mut dyn Packets) -> Outcome<T>) -> Outcome<T> {
        let readers = || self.readers.lock().unwrap_or_else(PoisonError::into_inner);
        let idle = readers().pop();
        guarded(&*self.source, || {
            let mut reader = idle.map_or_else(|| open_packets(&self.source).map(|(_, reader)| reader), Ok)?;
            let result = work(&mut *reader)?;
            readers().push(reader);
            Ok(result)
        })
    }

    /// The left and the right channel. `wanted` must not start below 0, and what is past the end is to be ignored.
    pub fn decode(&self, wanted: Range<i64>) -> Outcome<[Vec<f32>; 2]> {
        let mut sides = [(); 2].map(|()| vec![0.0; (wanted.end - wanted.start) as usize]);
        self.with_reader(|packets| self.decode_into(packets, wanted, &mut sides))?;
        Ok(sides)
    }

    fn decode_into(&self, packets: &mut dyn Packets, wanted: Range<i64>, sides: &mut [Vec<f32>; 2]) -> Outcome<()> {
        let Header { codec, frames, may_have_gaps, .. } = &self.header;
        let (mut decoder, first) = (Decoder::new(codec)?, wanted.start - codec::run_up(codec));
        packets.seek(first)?;
        let (mut reached, mut count) = (wanted.start, 0);
        while reached < wanted.end {
            let Some(packet) = packets.next()? else {
                let is_short =
                    frames.is_some_and(|frames| reached + MAX_GAP + i64::from(*may_have_gaps) * 1024 < frames);
                return if is_short { Err(Fault::CutShort) } else { Ok(()) };
            };
            let Range { start, end } = packet.frames;
            if end <= first {
                continue;
            }
            count += 1;
            let is_endless = count > wanted.end - first + MAX_GAP;
            if is_endless || start > reached + MAX_GAP && !may_have_gaps {
                return Err(Fault::Damaged);
            }
            if start >= wanted.end {
                break;
            }
            let channels = match decoder.decode(packet.data, (end - start) as u64) {
                // The run-up may refer to packets before it.
                Err(_) if end <= wanted.start => continue,
                decoded => decoded?,
            };
            let length = channels.first().map_or(0, |(samples, _)| samples.len() as i64);
            // Only the end of a Vorbis packet is known without the one before it.
            let start = if codec.codec == CODEC_ID_VORBIS { end - length } else { start };
            let (from, to) = (start.max(reached), (start + length).min(wanted.end));
            for (samples, shares) in channels.into_iter().filter(|_| from < to) {
                let samples = &samples[(from - start) as usize..(to - start) as usize];
                for (side, share) in sides.iter_mut().zip(shares).filter(|&(_, share)| share > 0.0) {
                    for (sum, &sample) in side[(from - wanted.start) as usize..].iter_mut().zip(samples) {
                        *sum += if sample.abs() <= MAX_SAMPLE { share * sample } else { 0.0 };
                    }
                }
            }
            reached = reached.max(to);
        }
        Ok(())
    }
}
