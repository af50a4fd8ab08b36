//! Turning packets into samples, and any number of channels into two.

use std::f32::consts::FRAC_1_SQRT_2;

use rusty_opus::multistream::OpusMSDecoder;
use symphonia::core::audio::{Channels, Position};
use symphonia::core::codecs::audio::well_known::{
    CODEC_ID_AAC, CODEC_ID_ALAC, CODEC_ID_MP3, CODEC_ID_OPUS, CODEC_ID_VORBIS,
};
use symphonia::core::codecs::audio::{AudioCodecParameters, AudioDecoder, AudioDecoderOptions};
use symphonia::core::errors::Error;
use symphonia::core::packet::Packet;
use symphonia::core::units::{Duration, Timestamp};

use super::stream::{Fault, Outcome, big_endian, little_endian};
use super::surround_aac::SurroundAac;

const MAX_CHANNELS: usize = 32;
/// 120 ms.
const MAX_OPUS_FRAMES: usize = 5760;
const OPUS_GAIN_AT: usize = 16;
const OPUS_FAMILY_AT: usize = 18;

/// The frames before a wanted one that must be decoded, for the decoder to reach the state of a straight run.
pub fn run_up(codec: &AudioCodecParameters) -> i64 {
    match codec.codec {
        // Each 20 ms halves the error of the predicted loudness.
        CODEC_ID_OPUS => 19_200,
        // At the lowest bit rates a frame's data begins many frames earlier.
        CODEC_ID_MP3 => 18_432,
        CODEC_ID_VORBIS => 8192,
        CODEC_ID_AAC => 2048,
        _ => 0,
    }
}

/// Puts right what an MP4 file's track says of its sound, from the codec's own header.
pub fn complete(codec: &mut AudioCodecParameters, is_in_mp4: bool) -> Outcome<()> {
    match (codec.codec, codec.extra_data.as_deref_mut()) {
        (CODEC_ID_OPUS, Some(head)) if is_in_mp4 => {
            head.get_mut(OPUS_GAIN_AT..OPUS_GAIN_AT + 2).ok_or(Fault::Damaged)?.reverse();
            codec.sample_rate = Some(48_000);
        }
        // The track's own field has only 16 bits for the rate.
        (CODEC_ID_ALAC, Some(cookie)) => {
            big_endian(cookie, 0, 4).filter(|&frames| frames <= 1 << 16).ok_or(Fault::Damaged)?;
            codec.sample_rate = big_endian(cookie, 20, 4).map(|rate| rate as u32);
        }
        _ => {}
    }
    Ok(())
}

enum Codec {
    Symphonia(Box<dyn AudioDecoder>),
    SurroundAac(SurroundAac),
    Opus { decoder: OpusMSDecoder, channels: usize, gain: f32, interleaved: Vec<f32> },
}

pub struct Decoder {
    codec: Codec,
    planes: Vec<Vec<f32>>,
}

impl Decoder {
    pub fn new(parameters: &AudioCodecParameters) -> Outcome<Self> {
        if parameters.channels.as_ref().is_some_and(|channels| channels.count() > MAX_CHANNELS) {
            return Err(Fault::Unsupported(format!("has more than {MAX_CHANNELS} channels")));
        }
        let codec = if parameters.codec == CODEC_ID_OPUS {
            opus(parameters.extra_data.as_deref().unwrap_or_default())?
        } else if let Some(surround) = SurroundAac::new(parameters)? {
            Codec::SurroundAac(surround)
        } else {
            let options = AudioDecoderOptions::default().gapless(false);
            let made = symphonia::default::get_codecs().make_audio_decoder(parameters, &options);
            Codec::Symphonia(made.map_err(|error| match error {
                Error::Unsupported(_) if parameters.codec == CODEC_ID_AAC => {
                    Fault::Unsupported("is HE-AAC, or another kind than plain AAC".into())
                }
                Error::Unsupported(_) => Fault::Unsupported("is coded in a way that pinwheel cannot play".into()),
                _ => Fault::Damaged,
            })?)
        };
        Ok(Self { codec, planes: Vec::new() })
    }

    /// Each channel's samples, with its share in the left and the right channel.
    pub fn decode(&mut self, data: Box<[u8]>, frames: u64) -> Outcome<Vec<(&[f32], [f32; 2])>> {
        let speakers = match &mut self.codec {
            Codec::Symphonia(decoder) => {
                let packet = Packet::new(0, Timestamp::ZERO, Duration::new(frames), data);
                let decoded = decoder.decode(&packet).map_err(|_| Fault::Damaged)?;
                decoded.copy_to_vecs_planar(&mut self.planes);
                match decoded.spec().channels() {
                    Channels::Positioned(positions) => positions.iter().collect(),
                    _ => Vec::from_iter(Position::all().iter()),
                }
            }
            Codec::SurroundAac(decoder) => decoder.decode(&data, &mut self.planes)?,
            Codec::Opus { decoder, channels, gain, interleaved } => {
                let count = decoder.decode(&data, MAX_OPUS_FRAMES, interleaved).map_err(|_| Fault::Damaged)?;
                let frames = interleaved[..count * *channels].chunks_exact(*channels);
                let plane = |channel: usize| frames.clone().map(|frame| frame[channel] * *gain).collect();
                self.planes = (0..*channels).map(plane).collect();
                vorbis_order(*channels)
            }
        };
        let shares = match self.planes.len() {
            1 => vec![[1.0, 1.0]],
            2 => vec![[1.0, 0.0], [0.0, 1.0]],
            _ => speakers.into_iter().map(shares).collect(),
        };
        Ok(self.planes.iter().map(Vec::as_slice).zip(shares).collect())
    }
}

/// `head` is the identification header of RFC 7845.
fn opus(head: &[u8]) -> Outcome<Codec> {
    let (Some(&channels), Some(&family)) = (head.get(9), head.get(OPUS_FAMILY_AT)) else { return Err(Fault::Damaged) };
    let channels = usize::from(channels);
    let unusual = || Fault::Unsupported("has an unusual layout of Opus channels".into());
    let layout = rusty_opus::multistream::ChannelLayout::surround(channels, family.into()).map_err(|_| unusual())?;
    let usual = [&[layout.nb_streams as u8, layout.nb_coupled_streams as u8][..], &layout.mapping].concat();
    if family != 0 && !head[OPUS_FAMILY_AT + 1..].starts_with(&usual) {
        return Err(unusual());
    }
    let decoder = OpusMSDecoder::new(48_000, channels, family.into()).map_err(|_| unusual())?;
    let decibels = f32::from(little_endian(head, OPUS_GAIN_AT, 2).unwrap_or(0) as i16) / 256.0;
    let (gain, interleaved) = (libm::powf(10.0, decibels / 20.0), vec![0.0; MAX_OPUS_FRAMES * channels]);
    Ok(Codec::Opus { decoder, channels, gain, interleaved })
}

fn vorbis_order(channels: usize) -> Vec<Position> {
    let [left, centre, right] = [Position::FRONT_LEFT, Position::FRONT_CENTER, Position::FRONT_RIGHT];
    let [rear_left, rear_right, bass] = [Position::REAR_LEFT, Position::REAR_RIGHT, Position::LFE1];
    match channels {
        4 => vec![left, right, rear_left, rear_right],
        7 => vec![left, centre, right, rear_left, rear_right, Position::REAR_CENTER, bass],
        8 => vec![left, centre, right, rear_left, rear_right, rear_left, rear_right, bass],
        _ => vec![left, centre, right, rear_left, rear_right, bass],
    }
}

/// The downmix of ITU-R BS.775, which leaves out the bass effects.
fn shares(speaker: Position) -> [f32; 2] {
    match speaker {
        Position::FRONT_LEFT | Position::FRONT_LEFT_CENTER => [1.0, 0.0],
        Position::FRONT_RIGHT | Position::FRONT_RIGHT_CENTER => [0.0, 1.0],
        Position::FRONT_CENTER => [FRAC_1_SQRT_2; 2],
        Position::REAR_LEFT | Position::SIDE_LEFT => [FRAC_1_SQRT_2, 0.0],
        Position::REAR_RIGHT | Position::SIDE_RIGHT => [0.0, FRAC_1_SQRT_2],
        Position::LFE1 | Position::LFE2 => [0.0; 2],
        _ => [0.5; 2],
    }
}
