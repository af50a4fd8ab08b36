//! Turning packets into samples, and any number of channels into two.

use std::f32::consts::FRAC_1_SQRT_2;

use symphonia::core::audio::{Channels, Position};
use symphonia::core::codecs::audio::well_known::{
    CODEC_ID_AAC, CODEC_ID_ALAC, CODEC_ID_MP3, CODEC_ID_OPUS, CODEC_ID_VORBIS,
};
use symphonia::core::codecs::audio::{AudioCodecParameters, AudioDecoder, AudioDecoderOptions};
use symphonia::core::errors::Error;
use symphonia::core::packet::Packet;
use symphonia::core::units::{Duration, Timestamp};

use super::opus::{GAIN_AT, Opus};
use super::stream::{Fault, Outcome, big_endian};
use super::surround_aac::SurroundAac;
use super::surround_vorbis::reverse_couplings;

const MAX_CHANNELS: usize = 32;

/// The frames before a wanted one that must be decoded, for the decoder to reach the state of a straight run.
pub fn run_up(codec: &AudioCodecParameters) -> i64 {
    match codec.codec {
        // Each 20 ms halves the error of the predicted loudness.
        CODEC_ID_OPUS => 19_200,
        // At the lowest bit rates a frame's data begins many frames earlier.
        CODEC_ID_MP3 if codec.sample_rate < Some(32_000) => 51_840,
        CODEC_ID_MP3 => 13_824,
        CODEC_ID_VORBIS => 8192,
        CODEC_ID_AAC => 2048,
        _ => 0,
    }
}

/// Puts right what a container's reader has made of the codec's own header. An MP4 track has only 16 bits for the rate.
pub fn complete(codec: &mut AudioCodecParameters, is_in_mp4: bool) -> Outcome<()> {
    let channels = codec.channels.as_ref().map_or(0, Channels::count);
    match (codec.codec, codec.extra_data.as_deref_mut()) {
        (CODEC_ID_OPUS, Some(head)) if is_in_mp4 => {
            head.get_mut(GAIN_AT..GAIN_AT + 2).ok_or(Fault::Damaged)?.reverse();
            codec.sample_rate = Some(48_000);
        }
        (CODEC_ID_AAC, Some(config)) => {
            const RATES: [u32; 13] =
                [96_000, 88_200, 64_000, 48_000, 44_100, 32_000, 24_000, 22_050, 16_000, 12_000, 11_025, 8000, 7350];
            let stated = big_endian(config, 0, 2).and_then(|config| RATES.get(config as usize >> 7 & 15));
            codec.sample_rate = stated.copied().or(codec.sample_rate);
        }
        (CODEC_ID_VORBIS, Some(headers)) if channels > 2 => reverse_couplings(headers, channels),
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
    Opus(Opus),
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
            Codec::Opus(Opus::new(parameters.extra_data.as_deref().unwrap_or_default())?)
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
            Codec::Opus(decoder) => decoder.decode(&data, &mut self.planes)?,
        };
        let shares = match self.planes.len() {
            1 => vec![[1.0, 1.0]],
            2 => vec![[1.0, 0.0], [0.0, 1.0]],
            _ => speakers.into_iter().map(shares).collect(),
        };
        Ok(self.planes.iter().map(Vec::as_slice).zip(shares).collect())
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
