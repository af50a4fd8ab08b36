//! Scales a supersampled picture down.
//!
//! Light is averaged as a camera does it: linearly, and weighted by coverage.

use std::sync::LazyLock;

use glam::{UVec2, Vec4, vec4};
use image::RgbaImage;
use rayon::prelude::*;

use crate::format::Color;

static LINEAR_FROM_SRGB: LazyLock<[f32; 256]> =
    LazyLock::new(|| std::array::from_fn(|level| Color([level as f32 / 255.0; 4]).linear().x));

/// `picture` is `scale` times as wide and high as `size`.
pub fn develop(picture: RgbaImage, size: UVec2, scale: u32) -> RgbaImage {
    if scale == 1 {
        return picture;
    }
    let linear = &*LINEAR_FROM_SRGB;
    let light = |x, y| {
        let [red, green, blue, alpha] = picture.get_pixel(x, y).0.map(usize::from);
        vec4(linear[red], linear[green], linear[blue], 1.0) * (alpha as f32 / 255.0)
    };
    let mut scaled = RgbaImage::new(size.x, size.y);
    scaled.as_chunks_mut::<4>().0.par_chunks_mut(size.x as usize).enumerate().for_each(|(y, row)| {
        for (x, pixel) in (0..).zip(row) {
            // The pattern of `dithered` in frame.wgsl, without which rounding would bring the bands back.
            let noise = ((12 * x + 9 * y as u32 + 10) % 16) as f32 / 16.0 - 15.0 / 32.0;
            let color = straight(mean(light, x, y as u32, scale)) * 255.0 + Vec4::splat(noise).with_w(0.0);
            *pixel = color.round().as_u8vec4().to_array();
        }
    });
    scaled
}

fn mean(light: impl Fn(u32, u32) -> Vec4, x: u32, y: u32, scale: u32) -> Vec4 {
    let samples = (0..scale * scale).map(|sample| light(x * scale + sample % scale, y * scale + sample / scale));
    samples.sum::<Vec4>() / (scale * scale) as f32
}

/// Linear light that is multiplied by its alpha, as sRGB that is not.
fn straight(light: Vec4) -> Vec4 {
    if light.w <= 0.0 {
        return Vec4::ZERO;
    }
    Color::from_linear((light / light.w).with_w(light.w).clamp(Vec4::ZERO, Vec4::ONE)).0.into()
}
