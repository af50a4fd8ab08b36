//! PNG files: stills and animations.

use std::fs::File;
use std::io::{BufWriter, Write};

use glam::UVec2;
use image::{DynamicImage, RgbaImage};
use png::{BitDepth, ColorType, Compression, Encoder, EncodingError, SrgbRenderingIntent};

use super::changed_area::ChangedArea;

#[derive(Clone, Copy)]
pub struct PngStyle {
    pub has_alpha: bool,
    /// Larger files, sooner: for a preview that follows saves.
    pub hurried: bool,
}

impl PngStyle {
    fn encoder<W: Write>(self, writer: W, size: UVec2) -> Encoder<'static, W> {
        let mut encoder = Encoder::new(writer, size.x, size.y);
        encoder.set_color(if self.has_alpha { ColorType::Rgba } else { ColorType::Rgb });
        encoder.set_compression(if self.hurried { Compression::Fast } else { Compression::Balanced });
        encoder.set_source_srgb(SrgbRenderingIntent::Perceptual);
        encoder
    }

    fn channels<T>(self, pixels: impl Iterator<Item = [T; 4]>) -> Vec<T> {
        if self.has_alpha {
            pixels.collect::<Vec<_>>().into_flattened()
        } else {
            pixels.map(|[red, green, blue, _]| [red, green, blue]).collect::<Vec<_>>().into_flattened()
        }
    }

    /// `picture` has four channels, of 8 or 16 bits.
    pub fn write_still(self, picture: &DynamicImage, mut file: impl Write) -> Result<(), EncodingError> {
        let mut encoder = self.encoder(&mut file, (picture.width(), picture.height()).into());
        let bytes = match picture.as_rgba16() {
            Some(deep) => {
                encoder.set_depth(BitDepth::Sixteen);
                self.channels(deep.pixels().map(|pixel| pixel.0.map(u16::to_be_bytes))).into_flattened()
            }
            None => self.channels(picture.as_bytes().as_chunks().0.iter().copied()),
        };
        let mut writer = encoder.write_header()?;
        writer.write_image_data(&bytes)?;
        writer.finish()
    }

    pub fn write_animation(
        self,
        pictures: impl Iterator<Item = RgbaImage>,
        file: &File,
        size: UVec2,
        frame_count: u32,
        frames_per_second: f64,
    ) -> Result<(), EncodingError> {
        const FOR_EVER: u32 = 0;
        let mut file = BufWriter::new(file);
        let mut encoder = self.encoder(&mut file, size);
        encoder.set_animated(frame_count, FOR_EVER)?;
        let (seconds, frames) = nearest_fraction(1.0 / frames_per_second);
        encoder.set_frame_delay(seconds, frames)?;
        let mut writer = encoder.write_header()?;

        let width = size.x as usize;
        let mut previous: Option<RgbaImage> = None;
        for picture in pictures {
            let pixels = picture.as_chunks::<4>().0;
            let area = ChangedArea::between(previous.as_ref().map(|previous| previous.as_chunks().0), pixels, width);
            writer.reset_frame_position()?;
            writer.set_frame_dimension(area.columns.len() as u32, area.rows.len() as u32)?;
            writer.set_frame_position(area.columns.start as u32, area.rows.start as u32)?;
            writer.write_image_data(&self.channels(area.indices(width).map(|index| pixels[index])))?;
            previous = Some(picture);
        }
        writer.finish()?;
        Ok(file.flush()?)
    }
}

/// The simplest of the fractions nearest to `value`.
fn nearest_fraction(value: f64) -> (u16, u16) {
    let fractions = (1..=u16::MAX).map(|denominator| ((value * f64::from(denominator)).round() as u16, denominator));
    let error = |&(numerator, denominator): &(u16, u16)| (f64::from(numerator) / f64::from(denominator) - value).abs();
    fractions.min_by(|a, b| error(a).total_cmp(&error(b))).unwrap_or_default()
}
