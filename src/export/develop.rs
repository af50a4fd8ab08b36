//! Turns a drawn picture into the numbers that a file holds, and scales it down if it is supersampled.
//!
//! Light is averaged as a camera does it: linearly, and weighted by coverage.

use glam::{UVec2, Vec4};
use image::{DynamicImage, ImageBuffer, Pixel, Rgba};
use rayon::prelude::*;

use super::output::Depth;
use crate::format::Color;
use crate::render::Picture;

/// `picture` is `scale` times as wide and high as the result.
pub fn develop(picture: Picture, scale: u32, depth: Depth) -> DynamicImage {
    let size = picture.size / scale;
    let mean = |x: u32, y: u32, brightest: f32| {
        let samples = (0..scale * scale).map(|at| picture.light(x * scale + at % scale, y * scale + at / scale));
        samples.map(|light| light.min(Vec4::splat(brightest))).sum::<Vec4>() / (scale * scale) as f32
    };
    match depth {
        Depth::Bits8 if scale == 1 => picture.into_image().into(),
        Depth::Bits8 => image(size, |x, y| {
            // The pattern of `dithered` in frame.wgsl, without which rounding would bring the bands back.
            let noise = ((12 * x + 9 * y + 10) % 16) as f32 / 16.0 - 15.0 / 32.0;
            (straight(mean(x, y, 1.0)) * 255.0 + Vec4::splat(noise).with_w(0.0)).round().as_u8vec4().to_array()
        })
        .into(),
        Depth::Bits16 => {
            image(size, |x, y| (straight(mean(x, y, 1.0)) * 65535.0).round().as_u16vec4().to_array()).into()
        }
        Depth::Light => image(size, |x, y| mean(x, y, f32::INFINITY).to_array()).into(),
    }
}

fn image<T: Send + Sync>(size: UVec2, pixel: impl Fn(u32, u32) -> [T; 4] + Sync) -> ImageBuffer<Rgba<T>, Vec<T>>
where
    Rgba<T>: Pixel<Subpixel = T>,
{
    let pixels: Vec<_> =
        (0..size.element_product()).into_par_iter().map(|at| pixel(at % size.x, at / size.x)).collect();
    ImageBuffer::from_vec(size.x, size.y, pixels.into_flattened()).expect("it has four numbers to a pixel")
}

/// Linear light that is multiplied by its alpha, as sRGB that is not.
fn straight(light: Vec4) -> Vec4 {
    if light.w <= 0.0 {
        return Vec4::ZERO;
    }
    Color::from_linear((light / light.w).with_w(light.w).clamp(Vec4::ZERO, Vec4::ONE)).0.into()
}
