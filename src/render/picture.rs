//! A picture that has been read back from the device.

use std::sync::LazyLock;

use glam::{UVec2, Vec4, vec4};
use half::f16;
use image::RgbaImage;

use crate::format::{Color, ColorSpace};

pub struct Picture {
    pub size: UVec2,
    /// Whether it holds half floats as they were drawn. If not, it holds sRGB bytes, with straight alpha once finished.
    pub is_deep: bool,
    color_space: ColorSpace,
    pub(super) bytes: Vec<u8>,
}

impl Picture {
    pub(super) fn new(size: UVec2, is_deep: bool, color_space: ColorSpace) -> Self {
        let mut picture = Self { size, is_deep, color_space, bytes: Vec::new() };
        picture.bytes = vec![0; size.element_product() as usize * picture.pixel_bytes()];
        picture
    }

    pub(super) fn pixel_bytes(&self) -> usize {
        if self.is_deep { 8 } else { 4 }
    }

    /// A pixel as linear light that is multiplied by its alpha.
    pub fn light(&self, x: u32, y: u32) -> Vec4 {
        static LINEAR: LazyLock<[f32; 256]> =
            LazyLock::new(|| std::array::from_fn(|level| Color([level as f32 / 255.0; 4]).linear().x));
        let at = y as usize * self.size.x as usize + x as usize;
        if !self.is_deep {
            let [red, green, blue, alpha] = self.bytes.as_chunks::<4>().0[at].map(usize::from);
            return vec4(LINEAR[red], LINEAR[green], LINEAR[blue], 1.0) * (alpha as f32 / 255.0);
        }
        let halves = self.bytes.as_chunks().0[4 * at..].iter().map(|&bytes| f16::from_ne_bytes(bytes).to_f32());
        let mut drawn = Vec4::ZERO;
        drawn.as_mut().iter_mut().zip(halves).for_each(|(channel, half)| *channel = half);
        // Layers that add their light can overflow.
        let drawn = drawn.min(Vec4::splat(f16::MAX.to_f32()));
        match self.color_space {
            ColorSpace::Display if drawn.w > 0.0 => Color((drawn / drawn.w).to_array()).linear() * drawn.w,
            _ => drawn,
        }
    }

    /// It must not be deep.
    pub fn into_image(self) -> RgbaImage {
        RgbaImage::from_vec(self.size.x, self.size.y, self.bytes).expect("it has four bytes to a pixel")
    }

    /// This at `corner` of a larger picture that is otherwise black, or clear.
    pub(super) fn within_bars(self, size: UVec2, corner: UVec2, are_clear: bool) -> Self {
        if size == self.size {
            return self;
        }
        let bar = match self.is_deep {
            _ if are_clear => vec![0; self.pixel_bytes()],
            true => [f16::ZERO, f16::ZERO, f16::ZERO, f16::ONE].map(f16::to_ne_bytes).concat(),
            false => vec![0, 0, 0, 255],
        };
        let mut bytes = bar.repeat(size.element_product() as usize);
        let rows = bytes.chunks_exact_mut(size.x as usize * bar.len()).skip(corner.y as usize);
        for (row, own) in rows.zip(self.bytes.chunks_exact(self.size.x as usize * bar.len())) {
            row[corner.x as usize * bar.len()..][..own.len()].copy_from_slice(own);
        }
        Self { size, bytes, ..self }
    }

    /// Undoes the premultiplied alpha that blending leaves, in the same colour space, since files hold straight alpha.
    pub(super) fn straighten_alpha(&mut self) {
        let pixels = self.bytes.as_chunks_mut::<4>().0.iter_mut().take_while(|_| !self.is_deep);
        for pixel in pixels.filter(|pixel| !matches!(pixel[3], 0 | 255)) {
            let blended = Color(pixel.map(|channel| f32::from(channel) / 255.0)).in_space(self.color_space);
            let straight = (blended.truncate() / blended.w).extend(blended.w).min(Vec4::ONE);
            let stored = match self.color_space {
                ColorSpace::Linear => Color::from_linear(straight).0,
                ColorSpace::Display => straight.to_array(),
            };
            *pixel = stored.map(|channel| (channel * 255.0).round() as u8);
        }
    }
}
