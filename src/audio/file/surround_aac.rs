//! AAC with more than two channels, which Symphonia refuses.
//!
//! Such a packet is a row of mono and stereo elements, so each goes to a decoder of its own. Nothing marks where one
//! ends: its length is the fewest bits that a decoder can read without running out.

use symphonia::core::audio::Position;
use symphonia::core::codecs::audio::well_known::CODEC_ID_AAC;
use symphonia::core::codecs::audio::{AudioCodecParameters, AudioDecoder};
use symphonia::core::errors::Error;
use symphonia::core::packet::Packet;
use symphonia::core::units::{Duration, Timestamp};
use symphonia::default::codecs::AacDecoder;

use super::stream::{Fault, Outcome, big_endian};

/// The kinds of element in ISO 14496-3 that hold no sound.
const DATA: usize = 4;
const FILL: usize = 6;
const ELEMENT_HEAD_BITS: usize = 7;
/// The most that one channel may take.
const MAX_CHANNEL_BITS: usize = 6144;

type Speakers = &'static [Position];
const CENTRE: Speakers = &[Position::FRONT_CENTER];
const FRONT: Speakers = &[Position::FRONT_LEFT, Position::FRONT_RIGHT];
const REAR: Speakers = &[Position::REAR_LEFT, Position::REAR_RIGHT];

struct Element {
    speakers: Speakers,
    decoder: AacDecoder,
    /// Trials change a decoder's state, so they have their own.
    trial: AacDecoder,
}

pub struct SurroundAac(Vec<Element>);

impl SurroundAac {
    /// `None` for any other kind of sound.
    pub fn new(parameters: &AudioCodecParameters) -> Outcome<Option<Self>> {
        const LOW_COMPLEXITY: u64 = 2;
        let config = parameters.extra_data.as_deref().and_then(|config| big_endian(config, 0, 2));
        let Some(config) = config.filter(|it| parameters.codec == CODEC_ID_AAC && it >> 11 == LOW_COMPLEXITY) else {
            return Ok(None);
        };
        // The bass effects come last, and are not wanted.
        let layout: &[_] = match config >> 3 & 15 {
            0 => &listed_layout(parameters.extra_data.as_deref().unwrap_or_default())?,
            3 => &[CENTRE, FRONT],
            4 => &[CENTRE, FRONT, &[Position::REAR_CENTER]],
            5 | 6 => &[CENTRE, FRONT, REAR],
            7 => &[CENTRE, FRONT, REAR, REAR],
            _ => return Ok(None),
        };
        let element = |&speakers: &Speakers| {
            let config = (config as u16 & !(15 << 3) | (speakers.len() as u16) << 3).to_be_bytes();
            let parameters = AudioCodecParameters { extra_data: Some(config.into()), ..parameters.clone() };
            let decoder = || AacDecoder::try_new(&parameters, &Default::default());
            Ok(Element { speakers, decoder: decoder()?, trial: decoder()? })
        };
        layout.iter().map(element).collect::<Outcome<_>>().map(|elements| Some(Self(elements)))
    }

    /// Gives the speaker of each plane.
    pub fn decode(&mut self, data: &[u8], planes: &mut Vec<Vec<f32>>) -> Outcome<Vec<Position>> {
        planes.clear();
        let mut start = 0;
        for Element { speakers, decoder, trial } in &mut self.0 {
            start = next_sound(data, start);
            let room = (8 * data.len()).checked_sub(start).ok_or(Fault::Damaged)?;
            // The decoder takes three bits or fewer for no element at all.
            let (mut too_few, mut enough) = (3, room.min(2 * MAX_CHANNEL_BITS * speakers.len()));
            while enough > too_few + 1 {
                let bits = (too_few + enough) / 2;
                let ran_out = matches!(trial.decode(&packet_of(data, start, bits)), Err(Error::IoError(_)));
                *(if ran_out { &mut too_few } else { &mut enough }) = bits;
            }
            // Halving can also stop just after the next element's kind and tag, which the decoder refuses.
            if trial.decode(&packet_of(data, start, enough)).is_err() {
                enough = enough.checked_sub(ELEMENT_HEAD_BITS).ok_or(Fault::Damaged)?;
            }
            let mut own = Vec::new();
            decoder.decode(&packet_of(data, start, enough)).map_err(|_| Fault::Damaged)?.copy_to_vecs_planar(&mut own);
            planes.append(&mut own);
            start += enough;
        }
        Ok(self.0.iter().flat_map(|element| element.speakers).copied().collect())
    }
}

/// The elements that the program configuration after the first two bytes lists: at the front, the sides and the back.
fn listed_layout(config: &[u8]) -> Outcome<Vec<Speakers>> {
    let [front, side, back] = [26, 30, 34].map(|at| bits_at(config, at, 4));
    // Three hints for mixing down follow the counts, each of them behind a flag.
    let first = [4, 4, 3].into_iter().fold(47, |at, size| at + 1 + size * bits_at(config, at, 1));
    let speakers = |index: usize| match (bits_at(config, first + 5 * index, 1) == 1, index) {
        (true, _) => {
            if index < front {
                FRONT
            } else {
                REAR
            }
        }
        (false, _) if index < front => CENTRE,
        // This is where ffmpeg puts the bass effects.
        (false, _) if index < front + side => &[Position::LFE1],
        (false, _) => &[Position::REAR_CENTER],
    };
    let count = Some(front + side + back).filter(|count| (1..=8).contains(count)).ok_or(Fault::Damaged)?;
    Ok((0..count).map(speakers).collect())
}

/// Up to 8 bits, with zeros after the end.
fn bits_at(data: &[u8], start: usize, count: usize) -> usize {
    let byte = |index: usize| usize::from(data.get(index).copied().unwrap_or(0));
    (byte(start / 8) << 8 | byte(start / 8 + 1)) >> (16 - start % 8 - count) & ((1 << count) - 1)
}

/// Passes over the elements that hold no sound.
fn next_sound(data: &[u8], mut at: usize) -> usize {
    loop {
        let bits = |offset, count| bits_at(data, at + offset, count);
        at = match (bits(0, 3), bits(3, 4)) {
            (FILL, 15) => at + 15 + 8 * (14 + bits(7, 8)),
            (FILL, count) => at + 7 + 8 * count,
            (DATA, _) => {
                let (head, count) = if bits(8, 8) == 255 { (24, 255 + bits(16, 8)) } else { (16, bits(8, 8)) };
                (at + head).next_multiple_of(if bits(7, 1) == 1 { 8 } else { 1 }) + 8 * count
            }
            _ => return at,
        };
    }
}

/// A packet that ends with exactly these bits. Empty fill elements, of 7 bits each, make it up to whole bytes.
fn packet_of(data: &[u8], start: usize, count: usize) -> Packet {
    let odd_bits = count % 8;
    let fills = odd_bits;
    let head = (0..fills).fold(0, |head, _| head << 7 | (FILL as u64) << 4) << odd_bits;
    let head = (head | bits_at(data, start, odd_bits) as u64).to_be_bytes();
    let rest = (0..count / 8).map(|byte| bits_at(data, start + odd_bits + 8 * byte, 8) as u8);
    Packet::new(0, Timestamp::ZERO, Duration::ZERO, Vec::from_iter(head[8 - fills..].iter().copied().chain(rest)))
}
