//! MP3's frames. Symphonia's reader goes through the whole file for each seek back, guesses the length of a file
//! with no Xing header, and passes over damage in silence.

use symphonia::core::audio::Channels;
use symphonia::core::codecs::audio::AudioCodecParameters;
use symphonia::core::codecs::audio::well_known::CODEC_ID_MP3;

use super::stream::{Bytes, Fault, Header, ID3V1_BYTES, Outcome, Packet, Packets, big_endian, tag_size};

/// How much is read at once while looking for frames.
const WINDOW_BYTES: u64 = 128 << 10;
/// So many headers, each where the one before says, are no accident.
const CONVINCING_RUN: usize = 4;
const MAX_FRAME_BYTES: usize = 1441;
/// The samples by which every decoder lags.
const DECODER_DELAY: i64 = 529;

/// The header of a frame of layer III, as ISO 11172-3 and 13818-3 define it.
#[derive(Clone, Copy)]
struct Frame {
    rate: u32,
    channels: u16,
    bytes: usize,
}

impl Frame {
    fn read(bytes: &[u8]) -> Option<Self> {
        const KILOBITS: [[u32; 14]; 2] = [
            [32, 40, 48, 56, 64, 80, 96, 112, 128, 160, 192, 224, 256, 320],
            [8, 16, 24, 32, 40, 48, 56, 64, 80, 96, 112, 128, 144, 160],
        ];
        let &[0xff, version, rates, mode] = bytes.get(..4)? else { return None };
        let divisor = match version & 0xfe {
            0xfa => 1,
            0xf2 => 2,
            0xe2 => 4,
            _ => return None,
        };
        let rate = [44_100, 48_000, 32_000].get(usize::from(rates >> 2 & 3))? / divisor;
        let kilobits = KILOBITS[usize::from(divisor > 1)].get(usize::from(rates >> 4).checked_sub(1)?)?;
        let bytes = if divisor == 1 { 144_000 } else { 72_000 } * kilobits / rate + u32::from(rates >> 1 & 1);
        Some(Self { rate, channels: if mode >> 6 == 3 { 1 } else { 2 }, bytes: bytes as usize })
    }

    fn samples(self) -> i64 {
        if self.rate >= 32_000 { 1152 } else { 576 }
    }

    fn is_like(&self, other: &Self) -> bool {
        (self.rate, self.channels) == (other.rate, other.channels)
    }

    /// The Xing or Info header that this frame holds in place of sound, if it does.
    fn summary(self, bytes: &[u8]) -> Option<Summary> {
        if bytes.get(36..40) == Some(b"VBRI") {
            return Some(Summary::default());
        }
        let side_bytes = [[9, 17], [17, 32]][usize::from(self.rate >= 32_000)][usize::from(self.channels) - 1];
        let tag = bytes.get(4 + side_bytes..)?;
        let tag = tag.strip_prefix(b"Xing").or_else(|| tag.strip_prefix(b"Info"))?;
        let (flags, mut next) = (big_endian(tag, 0, 4)?, 4);
        let [frames, bytes, ..] = [(1, 4), (2, 4), (4, 100), (8, 4)].map(|(flag, size)| {
            let at = (flags & flag != 0).then_some(next)?;
            next += size;
            big_endian(tag, at, 4).filter(|&number| number > 0)
        });
        let is_lame = matches!(tag.get(next..next + 4), Some(b"LAME" | b"Lavf" | b"Lavc"));
        let gaps = big_endian(tag, next + 21, 3).filter(|_| is_lame).map(|gaps| gaps as i64);
        let delay = gaps.map_or(0, |gaps| (gaps >> 12) + DECODER_DELAY);
        Some(Summary { frames, bytes, delay, padding: gaps.map_or(0, |gaps| ((gaps & 0xfff) - DECODER_DELAY).max(0)) })
    }
}

#[derive(Clone, Copy, Default)]
struct Summary {
    frames: Option<u64>,
    bytes: Option<u64>,
    delay: i64,
    padding: i64,
}

/// Where the first run of frames in `window` begins. A shorter run will do if it is all that a file holds.
fn find_run(window: &[u8], is_whole_file: bool) -> Option<usize> {
    (0..window.len()).filter(|&start| window[start] == 0xff).find(|&start| {
        let Some(first) = Frame::read(&window[start..]) else { return false };
        let after = |&at: &usize| Some(at + Frame::read(window.get(at..)?).filter(|it| it.is_like(&first))?.bytes);
        let ends = Vec::from_iter(std::iter::successors(Some(start), after).skip(1).take(CONVINCING_RUN));
        ends.len() == CONVINCING_RUN || is_whole_file && start == 0 && ends.last() == Some(&window.len())
    })
}

struct Mp3 {
    bytes: Bytes,
    first: Frame,
    summary: Summary,
    /// Where each frame that has been found begins, and its size.
    frames: Vec<(u64, u16)>,
    /// Where the search goes on, or `None` after the last frame.
    searched: Option<u64>,
    next: usize,
}

pub fn open(bytes: &Bytes) -> Outcome<(Header, Box<dyn Packets>)> {
    let window = bytes.at(0, WINDOW_BYTES)?;
    let start = find_run(&window, bytes.size() <= WINDOW_BYTES).ok_or(Fault::NotSound)?;
    // A file that was cut from a broadcast begins within a frame. More than that is only ever a tag's padding.
    if window[..start].iter().filter(|&&byte| byte != 0).count() > MAX_FRAME_BYTES {
        return Err(Fault::Damaged);
    }
    let first = Frame::read(&window[start..]).ok_or(Fault::NotSound)?;
    let (bytes, found) = (bytes.after(start as u64), first.summary(&window[start..]));
    let summary = found.unwrap_or_default();
    if summary.bytes.is_some_and(|size| size > bytes.size() + MAX_FRAME_BYTES as u64) {
        return Err(Fault::CutShort);
    }
    // What follows the stated size may be a tag or more frames, and only counting tells.
    let stated = summary.frames.filter(|_| summary.bytes.is_some_and(|size| size + ID3V1_BYTES >= bytes.size()));
    let mut codec = AudioCodecParameters::new();
    codec.for_codec(CODEC_ID_MP3).with_sample_rate(first.rate).with_channels(Channels::Discrete(first.channels));
    let searched = Some(if found.is_some() { first.bytes as u64 } else { 0 });
    let mp3 = Mp3 { bytes, first, summary, frames: Vec::new(), searched, next: 0 };
    let frames = stated.map(|frames| mp3.length_of(frames));
    Ok((Header { codec, frames, is_whole: true, may_have_gaps: false }, Box::new(mp3)))
}

impl Mp3 {
    fn length_of(&self, frames: u64) -> i64 {
        frames as i64 * self.first.samples() - self.summary.delay - self.summary.padding
    }

    /// Searches until frame number `wanted` is found or the file ends.
    fn find(&mut self, wanted: usize) -> Outcome<()> {
        while let Some(start) = self.searched.filter(|_| self.frames.len() <= wanted) {
            let window = self.bytes.at(start, WINDOW_BYTES)?;
            let mut at = 0;
            while let Some(frame) = Frame::read(&window[at..]).filter(|frame| frame.is_like(&self.first))
                && let Some(data) = window.get(at..at + frame.bytes)
            {
                // Files that were joined end to end keep their headers.
                if frame.summary(data).is_none() {
                    self.frames.push((start + at as u64, frame.bytes as u16));
                }
                at += frame.bytes;
            }
            let tag = tag_size(&window).or(window.starts_with(b"TAG").then_some(ID3V1_BYTES));
            self.searched = match Some(at as u64).filter(|&at| at > 0).or(tag) {
                Some(step) => Some(start + step),
                None => self.check_end(start).map(|()| None)?,
            };
        }
        Ok(())
    }

    /// Fails if more frames come after `end`, or if fewer were found than the header states.
    fn check_end(&self, end: u64) -> Outcome<()> {
        let step = WINDOW_BYTES as usize - CONVINCING_RUN * MAX_FRAME_BYTES;
        for start in (end..self.bytes.size()).step_by(step) {
            if find_run(&self.bytes.at(start, WINDOW_BYTES)?, false).is_some() {
                return Err(Fault::Damaged);
            }
        }
        // Encoders differ on whether the header's own frame counts.
        let is_short = self.summary.frames.is_some_and(|stated| stated > self.frames.len() as u64 + 1);
        if is_short { Err(Fault::CutShort) } else { Ok(()) }
    }
}

impl Packets for Mp3 {
    fn seek(&mut self, frame: i64) -> Outcome<()> {
        self.next = ((frame + self.summary.delay).max(0) / self.first.samples()) as usize;
        Ok(())
    }

    fn next(&mut self) -> Outcome<Option<Packet>> {
        self.find(self.next)?;
        let Some(&(offset, size)) = self.frames.get(self.next) else { return Ok(None) };
        let start = self.next as i64 * self.first.samples() - self.summary.delay;
        self.next += 1;
        let data = self.bytes.at(offset, size.into())?.into();
        Ok(Some(Packet { frames: start..start + self.first.samples(), data }))
    }

    fn count_frames(&mut self) -> Outcome<i64> {
        self.find(usize::MAX).map(|()| self.length_of(self.frames.len() as u64))
    }
}
