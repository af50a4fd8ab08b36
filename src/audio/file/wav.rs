//! WAV and RF64. Symphonia reads the format chunk, but cannot seek in a file that was written to a pipe, or in ADPCM.

use std::io::Cursor;

use symphonia::core::codecs::audio::AudioCodecParameters;
use symphonia::core::formats::FormatReader;
use symphonia::core::io::MediaSourceStream;
use symphonia::default::formats::WavReader;

use super::stream::{Bytes, Fault, Header, Outcome, Packet, Packets, little_endian};

const MAX_CHUNKS: usize = 1000;
/// A program that cannot go back to write the size leaves one near 2 or 4 GiB in its place.
const UNKNOWN_SIZES: [std::ops::RangeInclusive<u64>; 2] = [0x7ff0_0000..=0x8000_0000, 0xfff0_0000..=0xffff_ffff];

struct Wav {
    data: Bytes,
    block_bytes: u64,
    block_frames: u64,
    packet_blocks: u64,
    blocks: u64,
    next_block: u64,
}

pub fn open(bytes: &Bytes) -> Outcome<(Header, Box<dyn Packets>)> {
    let (mut offset, mut format, mut large_size, mut stated_frames) = (12, None, None, None);
    for _ in 0..MAX_CHUNKS {
        let head = bytes.at(offset, 8)?;
        let size = little_endian(&head, 4, 4).ok_or(Fault::CutShort)?;
        let body = bytes.at(offset + 8, size.min(1024))?;
        match &head[..4] {
            b"fmt " => format = Some(body),
            b"ds64" => large_size = little_endian(&body, 8, 8).filter(|&size| size > 0),
            b"fact" => stated_frames = little_endian(&body, 0, 4),
            b"data" => {
                let (data, size) = (bytes.after(offset + 8), large_size.unwrap_or(size));
                let is_finished = little_endian(&bytes.at(4, 4)?, 0, 4) == Some(bytes.size() - 8);
                let is_unknown = (size == 0 || UNKNOWN_SIZES.iter().any(|it| it.contains(&size))) && !is_finished;
                // Some programs count a byte of padding that they do not write.
                if size > data.size() + 1 && !is_unknown {
                    return Err(Fault::CutShort);
                }
                let size = if is_unknown { data.size() } else { size.min(data.size()) };
                return with_format(&format.ok_or(Fault::Damaged)?, data, size, stated_frames);
            }
            _ => {}
        }
        offset += 8 + size.next_multiple_of(2);
    }
    Err(Fault::Damaged)
}

fn with_format(format: &[u8], data: Bytes, size: u64, stated: Option<u64>) -> Outcome<(Header, Box<dyn Packets>)> {
    let codec = read_format(format)?;
    let block_bytes = little_endian(format, 12, 2).filter(|&bytes| bytes > 0).ok_or(Fault::Damaged)?;
    let block_frames = codec.frames_per_block.unwrap_or(1).max(1);
    let packet_blocks = (codec.max_frames_per_packet.unwrap_or(1) / block_frames).max(1);
    let blocks = size / block_bytes;
    // The last block of ADPCM is padded.
    let frames = blocks * block_frames;
    let frames = stated.filter(|&stated| stated <= frames && frames - stated < block_frames).unwrap_or(frames);
    let header = Header { codec, frames: Some(frames as i64), is_whole: true, may_have_gaps: false };
    Ok((header, Box::new(Wav { data, block_bytes, block_frames, packet_blocks, blocks, next_block: 0 })))
}

/// Has Symphonia read a file that holds only this format chunk.
fn read_format(format: &[u8]) -> Outcome<AudioCodecParameters> {
    let (size, padding) = ((format.len() as u32).to_le_bytes(), &[0][..format.len() % 2]);
    let file = [b"RIFF\xff\xff\xff\xffWAVEfmt ", &size[..], format, padding, b"data\0\0\0\0"].concat();
    let stream = MediaSourceStream::new(Box::new(Cursor::new(file)), Default::default());
    let reader = WavReader::try_new(stream, Default::default()).map_err(|error| match error {
        symphonia::core::errors::Error::Unsupported(_) => Fault::Unsupported("is a rare kind of WAV".into()),
        _ => Fault::Damaged,
    })?;
    reader.tracks().first().and_then(|track| track.codec_params.as_ref()?.audio().cloned()).ok_or(Fault::Damaged)
}

impl Packets for Wav {
    fn seek(&mut self, frame: i64) -> Outcome<()> {
        self.next_block = frame.max(0) as u64 / self.block_frames;
        Ok(())
    }

    fn next(&mut self) -> Outcome<Option<Packet>> {
        let (first, count) = (self.next_block, self.packet_blocks.min(self.blocks.saturating_sub(self.next_block)));
        self.next_block += count;
        let frames = (first * self.block_frames) as i64..(self.next_block * self.block_frames) as i64;
        let data = self.data.at(first * self.block_bytes, count * self.block_bytes)?.into();
        Ok((count > 0).then_some(Packet { frames, data }))
    }

    fn count_frames(&mut self) -> Outcome<i64> {
        Ok((self.blocks * self.block_frames) as i64)
    }
}
