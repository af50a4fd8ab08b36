//! Opus with any number of channels. rusty-opus's own decoder for several streams misreads all but the last.

use rusty_opus::OpusDecoder;
use rusty_opus::repacketizer::parse_packet;
use symphonia::core::audio::Position;

use super::stream::{Fault, Outcome, little_endian};

/// 120 ms.
const MAX_FRAMES: usize = 5760;
/// Places in the identification header of RFC 7845.
const CHANNELS_AT: usize = 9;
pub const GAIN_AT: usize = 16;
const FAMILY_AT: usize = 18;

pub struct Opus {
    /// Each stream's decoder and its number of channels.
    streams: Vec<(OpusDecoder, usize)>,
    /// For each channel of the file, its number among those of all the streams.
    mapping: Vec<u8>,
    gain: f32,
    interleaved: Vec<f32>,
}

impl Opus {
    pub fn new(head: &[u8]) -> Outcome<Self> {
        let (streams, pairs, mapping) = match (head.get(CHANNELS_AT), head.get(FAMILY_AT..)) {
            (Some(1), Some([0, ..])) => (1, 0, &[0][..]),
            (Some(2), Some([0, ..])) => (1, 1, &[0, 1][..]),
            (Some(&channels @ 1..=8), Some([1 | 255, streams @ 1..=8, pairs, mapping @ ..])) => {
                (*streams, *pairs, mapping.get(..channels.into()).ok_or(Fault::Damaged)?)
            }
            _ => return Err(Fault::Unsupported("has an unusual layout of Opus channels".into())),
        };
        let stream = |index| {
            let channels = if index < pairs { 2 } else { 1 };
            Ok((OpusDecoder::new(48_000, channels).map_err(|_| Fault::Damaged)?, channels))
        };
        let decibels = f32::from(little_endian(head, GAIN_AT, 2).unwrap_or(0) as i16) / 256.0;
        Ok(Self {
            streams: (0..streams).map(stream).collect::<Outcome<_>>()?,
            mapping: mapping.to_vec(),
            gain: libm::powf(10.0, decibels / 20.0),
            interleaved: vec![0.0; 2 * MAX_FRAMES],
        })
    }

    /// Gives the speaker of each plane.
    pub fn decode(&mut self, mut data: &[u8], planes: &mut Vec<Vec<f32>>) -> Outcome<Vec<Position>> {
        let (mut decoded, last) = (Vec::<Vec<f32>>::new(), self.streams.len() - 1);
        for (index, (decoder, channels)) in self.streams.iter_mut().enumerate() {
            let packet = if index < last { &take_packet(&mut data)? } else { data };
            let count = decoder.decode(packet, MAX_FRAMES, &mut self.interleaved).map_err(|_| Fault::Damaged)?;
            let frames = self.interleaved[..count * *channels].chunks_exact(*channels);
            decoded.extend((0..*channels).map(|side| frames.clone().map(|frame| frame[side] * self.gain).collect()));
        }
        let count = decoded[0].len();
        if decoded.iter().any(|plane| plane.len() != count) {
            return Err(Fault::Damaged);
        }
        let plane = |&number: &u8| decoded.get(usize::from(number)).cloned().unwrap_or_else(|| vec![0.0; count]);
        *planes = self.mapping.iter().map(plane).collect();
        Ok(speakers(planes.len()))
    }
}

/// Takes a packet that states its own length from the front of `data`, and writes it in the usual way of RFC 6716.
fn take_packet(data: &mut &[u8]) -> Outcome<Vec<u8>> {
    const ANY_NUMBER_OF_FRAMES: u8 = 3;
    const OF_ANY_SIZES: u8 = 0x80;
    let (kind, frames, end) = parse_packet(data, true).map_err(|_| Fault::Damaged)?;
    let mut packet = vec![kind | ANY_NUMBER_OF_FRAMES, OF_ANY_SIZES | frames.len() as u8];
    for &(_, size) in &frames[..frames.len().saturating_sub(1)] {
        match size.checked_sub(252) {
            Some(rest) => packet.extend([252 + rest % 4, rest / 4].map(|byte| byte as u8)),
            None => packet.push(size as u8),
        }
    }
    frames.iter().for_each(|&(start, size)| packet.extend(&data[start..start + size]));
    *data = &data[end..];
    Ok(packet)
}

/// The order that Opus takes from Vorbis.
fn speakers(channels: usize) -> Vec<Position> {
    let [left, centre, right] = [Position::FRONT_LEFT, Position::FRONT_CENTER, Position::FRONT_RIGHT];
    let [rear_left, rear_right, bass] = [Position::REAR_LEFT, Position::REAR_RIGHT, Position::LFE1];
    match channels {
        4 => vec![left, right, rear_left, rear_right],
        7 => vec![left, centre, right, rear_left, rear_right, Position::REAR_CENTER, bass],
        8 => vec![left, centre, right, rear_left, rear_right, rear_left, rear_right, bass],
        _ => vec![left, centre, right, rear_left, rear_right, bass],
    }
}
