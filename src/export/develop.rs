//! Averages several drawn pictures, or one large one, into a frame: motion blur and supersampling.
//!
//! Light is averaged as a camera does it: linearly, and weighted by coverage.

use std::sync::LazyLock;

use glam::{UVec2, Vec4, vec4};
use image::RgbaImage;
use quantette::deps::palette::{LinLuma, SrgbLuma};
use rayon::prelude::*;

static LINEAR_FROM_SRGB: LazyLock<[f32; 256]> =
    LazyLock::new(|| std::array::from_fn(|level| SrgbLuma::new(level as u8).into_linear::<f32>().luma));

/// Each run of `exposures` pictures, each `scale` times as wide and high as `size`, gives one frame.
pub fn develop(
    mut drawn: impl Iterator<Item = RgbaImage>,
    size: UVec2,
    scale: u32,
    exposures: u32,
) -> impl Iterator<Item = RgbaImage> {
    std::iter::from_fn(move || {
        if scale == 1 && exposures == 1 {
            return drawn.next();
        }
        let mut light = vec![Vec4::ZERO; size.element_product() as usize];
        for _ in 0..exposures {
            expose(&mut light, &drawn.next()?, scale as usize);
        }
        let samples = (scale * scale * exposures) as f32;
        let pixels: Vec<[u8; 4]> = light.par_iter().map(|&sum| encode(sum, samples)).collect();
        RgbaImage::from_vec(size.x, size.y, pixels.into_flattened())
    })
}

fn expose(light: &mut [Vec4], picture: &RgbaImage, scale: usize) {
    let linear = &*LINEAR_FROM_SRGB;
    let width = picture.width() as usize;
    let bands = picture.as_chunks::<4>().0.par_chunks(width * scale);
    light.par_chunks_mut(width / scale).zip(bands).for_each(|(sums, band)| {
        for row in band.chunks(width) {
            for (sum, pixels) in sums.iter_mut().zip(row.chunks(scale)) {
                for &[red, green, blue, alpha] in pixels {
                    let color = vec4(linear[red as usize], linear[green as usize], linear[blue as usize], 1.0);
                    *sum += color * f32::from(alpha);
                }
            }
        }
    });
}

fn encode(sum: Vec4, samples: f32) -> [u8; 4] {
    if sum.w == 0.0 {
        return [0; 4];
    }
    let level = |light: f32| SrgbLuma::<u8>::from_linear(LinLuma::new(light / sum.w)).luma;
    [level(sum.x), level(sum.y), level(sum.z), (sum.w / samples).round() as u8]
}
