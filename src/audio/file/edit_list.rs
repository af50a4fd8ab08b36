//! Which part of an MP4 track is meant to be heard. Symphonia does not report it, so AAC would start late.

use super::stream::{Bytes, Outcome, big_endian};

const MAX_MOVIE_BYTES: u64 = 64 << 20;

/// In seconds.
#[derive(Default)]
pub struct Edit {
    /// Where in the track the sound starts. It is below 0 if silence comes first.
    pub start: f64,
    /// The length, and by how much it may have been rounded.
    pub length: Option<(f64, f64)>,
}

/// `unit` is the seconds in one step of the track's own clock.
pub fn read(bytes: &Bytes, track: u32, unit: f64) -> Outcome<Edit> {
    let mut offset = 0;
    while let Some((name, body)) = head(&bytes.at(offset, 16)?, bytes.size() - offset) {
        if name == *b"moov" {
            let movie = bytes.at(offset + body.start, (body.end - body.start).min(MAX_MOVIE_BYTES))?;
            return Ok(from_edit_list(&movie, track, unit)
                .or_else(|| from_apple_tag(&movie, unit))
                .unwrap_or_default());
        }
        offset += body.end;
    }
    Ok(Edit::default())
}

/// The name of the box that `bytes` begin with, and where its content lies within `room` bytes.
fn head(bytes: &[u8], room: u64) -> Option<([u8; 4], std::ops::Range<u64>)> {
    let body = match big_endian(bytes, 0, 4)? {
        0 => 8..room,
        1 => 16..big_endian(bytes, 8, 8)?.min(room),
        size => 8..size.min(room),
    };
    (body.start <= body.end).then_some((bytes.get(4..8)?.try_into().ok()?, body))
}

fn boxes<'a>(mut bytes: &'a [u8], wanted: &'a [u8; 4]) -> impl Iterator<Item = &'a [u8]> {
    let all = std::iter::from_fn(move || {
        let (name, body) = head(bytes, bytes.len() as u64)?;
        let (whole, rest) = bytes.split_at(body.end as usize);
        bytes = rest;
        Some((name, &whole[body.start as usize..]))
    });
    all.filter(move |(name, _)| name == wanted).map(|(_, body)| body)
}

/// The size of the times in a box, which its version decides.
fn time_bytes(body: &[u8]) -> usize {
    if body.first() == Some(&1) { 8 } else { 4 }
}

fn from_edit_list(movie: &[u8], track: u32, unit: f64) -> Option<Edit> {
    let after_dates = |body: &[u8]| big_endian(body, 4 + 2 * time_bytes(body), 4);
    let movie_unit = 1.0 / after_dates(boxes(movie, b"mvhd").next()?).filter(|&scale| scale > 0)? as f64;
    let is_wanted = |body: &&[u8]| boxes(body, b"tkhd").next().and_then(after_dates) == Some(track.into());
    let list = boxes(boxes(boxes(movie, b"trak").find(is_wanted)?, b"edts").next()?, b"elst").next()?;
    let (size, mut silence) = (time_bytes(list), 0.0);
    let mut entries = list.get(8..)?.chunks_exact(2 * size + 4);
    while let Some(entry) = entries.next() {
        let length = big_endian(entry, 0, size)? as f64 * movie_unit;
        if entry[size] < 0x80 {
            let is_known = length > 0.0 && entries.len() == 0;
            let start = big_endian(entry, size, size)? as f64 * unit - silence;
            return Some(Edit { start, length: is_known.then_some((silence + length, movie_unit)) });
        }
        silence += length;
    }
    None
}

/// Apple's encoders write the delay, the padding and the length as hexadecimal words in a tag.
fn from_apple_tag(movie: &[u8], unit: f64) -> Option<Edit> {
    const NAME: &[u8] = b"iTunSMPB";
    let tags = boxes(movie, b"udta").next()?;
    let after_name = &tags[tags.windows(NAME.len()).position(|bytes| bytes == NAME)? + NAME.len()..];
    let text = std::str::from_utf8(boxes(after_name, b"data").next()?.get(8..)?).ok()?;
    let seconds = |word| Some(u64::from_str_radix(text.split_whitespace().nth(word)?, 16).ok()? as f64 * unit);
    Some(Edit { start: seconds(1)?, length: seconds(3).filter(|&length| length > 0.0).map(|length| (length, 0.0)) })
}
