//! KTX2 textures in Basis Universal's formats, which turn quickly into whichever compressed format a device has.

use basisu::{DecodeFlags, TargetFormat, Transcoder};
use image::error::{DecodingError, ImageFormatHint};
use image::{ColorType, ImageDecoder, ImageError, ImageResult};

use super::{Image, MAX_IMAGE_BYTES, MAX_IMAGE_SIDE, damaged, too_large};
use crate::diagnostic::Diagnostic;

pub fn is_ktx2(bytes: &[u8]) -> bool {
    bytes.starts_with(b"\xabKTX 20\xbb")
}

/// A compressed format of devices, with 16 bytes to each block of 4 by 4 pixels.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Blocks {
    Bc7,
    Astc,
    Etc2,
}

impl Image {
    /// Each mipmap level as blocks, largest first. `None` unless the picture is from a KTX2 file and is of whole blocks.
    /// With `mipmaps`, the file must have some of its own, since a device cannot draw into blocks.
    pub fn as_blocks(&self, blocks: Blocks, mipmaps: bool) -> Option<Vec<Vec<u8>>> {
        let file = Transcoder::new(self.ktx2_file.as_ref()?).ok()?;
        let levels = if mipmaps { file.level_count().min(self.width.max(self.height).ilog2() + 1) } else { 1 };
        if !self.width.is_multiple_of(4) || !self.height.is_multiple_of(4) || (mipmaps && levels == 1) {
            return None;
        }
        let target = match blocks {
            Blocks::Bc7 => TargetFormat::Bc7Rgba,
            Blocks::Astc => TargetFormat::Astc4x4Rgba,
            Blocks::Etc2 => TargetFormat::Etc2Rgba,
        };
        (0..levels).map(|level| file.transcode(level, target, DecodeFlags::NONE).ok()).collect()
    }
}

pub(super) struct Ktx2<'a>(Transcoder<'a>);

impl<'a> Ktx2<'a> {
    pub fn open(bytes: &'a [u8]) -> Result<Self, Diagnostic> {
        let number = |at: usize| Some(u32::from_le_bytes(*bytes.get(at..)?.first_chunk()?));
        let [Some(device_format), Some(width), Some(height)] = [12, 20, 24].map(number) else { return Err(damaged()) };
        if width.max(height) > MAX_IMAGE_SIDE {
            return Err(too_large());
        }
        if !has_plausible_levels(bytes, width, height) {
            return Err(damaged());
        }
        match Transcoder::new(bytes) {
            Ok(file)
                if file.supports(TargetFormat::Rgba32)
                    && !file.is_video()
                    && file.layer_count().max(file.face_count()) <= 1 =>
            {
                Ok(Self(file))
            }
            Err(_) if device_format == 0 => Err(damaged()),
            _ => Err(Diagnostic::error("this KTX2 file is not an ordinary picture in a Basis Universal format")
                .hint("encode it as ETC1S or UASTC, or save it as PNG")),
        }
    }
}

/// The transcoder allocates whatever size the index of levels claims, so that is checked first.
fn has_plausible_levels(bytes: &[u8], width: u32, height: u32) -> bool {
    const LEVEL_COUNT: usize = 40;
    const INDEX: usize = 80;
    // Enough for six faces of four floats, which are refused later with a better message.
    let most = 96 * u64::from(width.next_multiple_of(12)) * u64::from(height.next_multiple_of(12));
    let fits = |level: &[u8; 24]| {
        let [start, length, unpacked] = [0, 1, 2].map(|field| u64::from_le_bytes(level.as_chunks().0[field]));
        start.saturating_add(length) <= bytes.len() as u64 && unpacked <= most.min(MAX_IMAGE_BYTES)
    };
    let levels = || {
        let count = u32::from_le_bytes(*bytes.get(LEVEL_COUNT..)?.first_chunk()?).max(1);
        bytes.get(INDEX..)?.as_chunks().0.get(..count as usize).filter(|_| count <= MAX_IMAGE_SIDE.ilog2() + 1)
    };
    levels().is_some_and(|levels| levels.iter().all(fits))
}

impl ImageDecoder for Ktx2<'_> {
    fn dimensions(&self) -> (u32, u32) {
        self.0.base_dimensions()
    }

    fn color_type(&self) -> ColorType {
        ColorType::Rgba8
    }

    fn read_image(self, pixels: &mut [u8]) -> ImageResult<()> {
        let read = self.0.transcode_into(0, TargetFormat::Rgba32, DecodeFlags::NONE, pixels);
        read.map_err(|_| ImageError::Decoding(DecodingError::from_format_hint(ImageFormatHint::Unknown)))
    }

    fn read_image_boxed(self: Box<Self>, pixels: &mut [u8]) -> ImageResult<()> {
        (*self).read_image(pixels)
    }
}
