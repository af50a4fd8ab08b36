//! FLAC, Ogg and MP4, through Symphonia's readers.

use symphonia::core::codecs::audio::well_known::{CODEC_ID_AAC, CODEC_ID_OPUS};
use symphonia::core::formats::{FormatReader, SeekMode, SeekTo, Track, TrackType};
use symphonia::core::units::Timestamp;
use symphonia::default::formats::{AiffReader, FlacReader, IsoMp4Reader, OggReader};

use super::edit_list;
use super::stream::{Bytes, Fault, Header, Outcome, Packet, Packets};

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Aiff,
    Flac,
    Ogg,
    Mp4,
}

struct Container {
    kind: Kind,
    bytes: Bytes,
    reader: Box<dyn FormatReader>,
    /// Whether the reader is still at the first packet.
    is_fresh: bool,
    track: u32,
    rate: i64,
    /// The frames in one step of the track's clock.
    frames_per_step: f64,
    /// The frames of the track's clock at which its first packet starts, and at which the sound does.
    first: i64,
    origin: i64,
    /// Every packet's length is a multiple of this. Times that were once rounded to milliseconds are snapped to it.
    grain: i64,
}

fn reader(kind: Kind, bytes: &Bytes) -> Outcome<Box<dyn FormatReader>> {
    let (stream, options) = (bytes.stream(), Default::default());
    Ok(match kind {
        Kind::Aiff => Box::new(AiffReader::try_new(stream, options)?),
        Kind::Flac => Box::new(FlacReader::try_new(stream, options)?),
        Kind::Ogg => Box::new(OggReader::try_new(stream, options)?),
        Kind::Mp4 => Box::new(IsoMp4Reader::try_new(stream, options)?),
    })
}

pub fn open(kind: Kind, bytes: &Bytes) -> Outcome<(Header, Box<dyn Packets>)> {
    let reader = reader(kind, bytes)?;
    let codec_of = |track: &Track| track.codec_params.as_ref()?.audio().cloned();
    // Symphonia never comes back from a seek in such a file.
    if kind == Kind::Ogg && reader.tracks().iter().filter_map(codec_of).count() > 1 {
        return Err(Fault::Unsupported("has several sound tracks".into()));
    }
    let no_track = || Fault::Unsupported("has no sound track of a kind that pinwheel plays".into());
    let track = reader.default_track(TrackType::Audio).ok_or_else(no_track)?.clone();
    let mut codec = codec_of(&track).ok_or_else(no_track)?;
    super::codec::complete(&mut codec, kind == Kind::Mp4)?;
    let rate = f64::from(codec.sample_rate.ok_or(Fault::Damaged)?);
    let unit = track.time_base.map_or(1.0 / rate, |base| f64::from(base.numer.get()) / f64::from(base.denom.get()));
    let frames_in = |seconds: f64| (seconds * rate).round().clamp(-1e15, 1e15) as i64;
    let first = frames_in(track.start_ts.get() as f64 * unit);
    let end = track.duration.map(|steps| frames_in(steps.get() as f64 * unit)).filter(|&end| end > 0);
    let (origin, frames) = if kind == Kind::Mp4 {
        let edit = edit_list::read(bytes, track.id, unit)?;
        let rest = end.map(|end| end - frames_in(edit.start));
        // The edit's length is usually in milliseconds, so the track's own is better where the two agree.
        let shorter = edit.length.filter(|(length, error)| rest.is_none_or(|rest| frames_in(length + error) < rest));
        (frames_in(edit.start), shorter.map(|(length, _)| frames_in(length)).or(rest))
    } else {
        let origin = (first + i64::from(track.delay.unwrap_or(0))).max(0);
        (origin, end.map(|end| end - origin))
    };
    // Only the last page of an Ogg file gives its length.
    if kind == Kind::Ogg && frames.is_none() {
        return Err(Fault::CutShort);
    }
    let grain = match codec.codec {
        CODEC_ID_AAC => 1024,
        CODEC_ID_OPUS => 120,
        _ => 1,
    };
    let (bytes, track, rate, frames_per_step) = (bytes.clone(), track.id, rate as i64, unit * rate);
    let container =
        Container { kind, bytes, reader, is_fresh: true, track, rate, frames_per_step, first, origin, grain };
    Ok((Header { codec, frames, is_whole: false, may_have_gaps: kind == Kind::Mp4 }, Box::new(container)))
}

impl Container {
    fn frames_in(&self, steps: f64) -> i64 {
        (steps * self.frames_per_step).round().clamp(-1e15, 1e15) as i64
    }

    fn start_again(&mut self) -> Outcome<()> {
        (self.reader, self.is_fresh) = (reader(self.kind, &self.bytes)?, true);
        Ok(())
    }

    /// Whether the reader got to a packet that is not after `frame` of the track's clock.
    fn try_seek(&mut self, frame: i64) -> bool {
        self.is_fresh = false;
        let ts = Timestamp::new((frame as f64 / self.frames_per_step) as i64);
        let sought = self.reader.seek(SeekMode::Accurate, SeekTo::Timestamp { ts, track_id: self.track });
        sought.is_ok_and(|sought| sought.actual_ts <= ts)
    }
}

impl Packets for Container {
    /// A seek can fail near the end of a file that is sound, so earlier and earlier ones are tried.
    fn seek(&mut self, frame: i64) -> Outcome<()> {
        let mut margin = self.grain;
        while frame + self.origin - margin > self.first.max(0) {
            if self.try_seek(frame + self.origin - margin) {
                return Ok(());
            }
            margin = 2 * margin + self.rate;
        }
        if !self.is_fresh {
            self.start_again()?;
        }
        Ok(())
    }

    fn next(&mut self) -> Outcome<Option<Packet>> {
        self.is_fresh = false;
        while let Some(packet) = self.reader.next_packet()? {
            if packet.track_id == self.track {
                let since_first = self.frames_in(packet.pts.get() as f64) - self.first;
                let start =
                    self.first + (since_first + self.grain / 2).div_euclid(self.grain) * self.grain - self.origin;
                let length = self.frames_in(packet.block_dur().get() as f64);
                return Ok(Some(Packet { frames: start..start + length, data: packet.data }));
            }
        }
        // The MP4 reader cannot come back from the end.
        self.start_again().map(|()| None)
    }

    /// Finds by halving a late second that can be sought, and reads on from there.
    fn count_frames(&mut self) -> Outcome<i64> {
        let (mut reached, mut beyond) = (0, super::MAX_SECONDS + 2);
        while beyond - reached > 1 {
            let middle = (reached + beyond) / 2;
            *(if self.try_seek(middle * self.rate) { &mut reached } else { &mut beyond }) = middle;
        }
        // A failed seek can leave the reader unable to go on.
        self.start_again()?;
        self.seek((reached - 1) * self.rate - self.origin)?;
        let mut end = 0;
        while let Some(packet) = self.next()?.filter(|_| end <= super::MAX_SECONDS * self.rate) {
            end = packet.frames.end;
        }
        Ok(end)
    }
}
