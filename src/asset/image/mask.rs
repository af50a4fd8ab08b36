//! Pictures made from others: one whose opacity is MTL's `map_d`, and a roughness map from a glossiness map.

use std::sync::Arc;

use image::RgbaImage;
use image::imageops::{self, FilterType};

use super::{Image, Pixels};
use crate::format::Color;
use crate::source;

impl Image {
    /// `colors`, or white, with its alpha taken from `mask`: from the mask's alpha, or its brightness if it has none.
    /// `earlier` is reused if it was made from the same images.
    pub(in crate::asset) fn masked(
        colors: Option<&Arc<Self>>,
        mask: &Arc<Self>,
        earlier: Option<&Arc<Self>>,
    ) -> Arc<Self> {
        let mask = mask.as_data();
        let id = source::hash((colors.map(|colors| colors.id), mask.id, "masked"));
        if let Some(earlier) = earlier.filter(|earlier| earlier.id == id) {
            return earlier.clone();
        }
        let larger = colors.filter(|colors| colors.width * colors.height > mask.width * mask.height).unwrap_or(mask);
        let (width, height) = (larger.width, larger.height);
        let white = || RgbaImage::from_pixel(width, height, [u8::MAX; 4].into());
        let encode = |light: [f32; 4]| Color::from_linear(light.into()).0;
        let mut pixels = colors.map_or_else(white, |colors| colors.bytes_at_size(width, height, encode));
        for (pixel, opacity) in pixels.pixels_mut().zip(mask.bytes_at_size(width, height, |data| data).pixels()) {
            let brightness = opacity.0[..3].iter().copied().map(u16::from).sum::<u16>() / 3;
            let opacity = if mask.has_alpha { opacity[3].into() } else { brightness };
            // A mask with alpha is often a copy of the picture's own, and must not fade it twice.
            pixel[3] = pixel[3].min(opacity as u8);
        }
        Arc::new(Self::new(id, width, height, Pixels::Rgba8(pixels.into_raw())))
    }

    /// A map whose green is 1 less this picture's alpha times `glossiness`.
    pub(in crate::asset) fn roughness_from_gloss(&self, glossiness: f32) -> Self {
        let mut pixels = self.bytes_at_size(self.width, self.height, |data| data);
        for pixel in pixels.pixels_mut() {
            pixel.0 = [u8::MAX, u8::MAX - (f32::from(pixel[3]) * glossiness).round() as u8, u8::MAX, u8::MAX];
        }
        let id = source::hash((self.id, glossiness.to_bits(), "roughness"));
        Self::new(id, self.width, self.height, Pixels::Rgba8(pixels.into_raw()))
    }

    fn bytes_at_size(&self, width: u32, height: u32, encode: impl Fn([f32; 4]) -> [f32; 4]) -> RgbaImage {
        let bytes = match &self.pixels {
            Pixels::Rgba8(bytes) => bytes.clone(),
            Pixels::Rgba32F(floats) => {
                let channels = floats.as_chunks().0.iter().copied().flat_map(encode);
                channels.map(|channel| (channel * 255.0).round() as u8).collect()
            }
        };
        let own = RgbaImage::from_raw(self.width, self.height, bytes).expect("there are four channels to a pixel");
        if own.dimensions() == (width, height) {
            own
        } else {
            imageops::resize(&own, width, height, FilterType::Triangle)
        }
    }
}
