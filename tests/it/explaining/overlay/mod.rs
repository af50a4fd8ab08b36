//! The overlay, and the picture's fixed shape.

mod aspect;
mod drawing;
mod nodes;

use std::sync::LazyLock;

use glam::{UVec2, uvec2};
use image::RgbaImage;
use pinwheel::internals::render::{Gpu, Offscreen, Quality};

use crate::playing::Studio;
use crate::support::{Rgb, color_at, is_near};

static GPU: LazyLock<Gpu> = LazyLock::new(|| Gpu::headless().unwrap());

const SIZE: UVec2 = uvec2(400, 200);
const RED: Rgb = [255, 0, 0];
const LIME: Rgb = [0, 255, 0];

/// `'` in the scene's fields stands for `"`.
#[track_caller]
fn open(fields: &str) -> Studio {
    Studio::new(&[("scene.ron", &format!("Scene({})", fields.replace('\'', "\"")))])
}

fn offscreen() -> Offscreen {
    Offscreen::new(&GPU, Quality::default())
}

#[track_caller]
fn draw_with(offscreen: &mut Offscreen, studio: &mut Studio, size: UVec2) -> RgbaImage {
    let picture = offscreen.picture(&studio.player.frame(), size).unwrap();
    assert_eq!(offscreen.problems(), []);
    picture
}

#[track_caller]
fn draw(fields: &str) -> RgbaImage {
    draw_with(&mut offscreen(), &mut open(fields), SIZE)
}

/// The left, top, right and bottom of the pixels that are mostly of a colour.
#[track_caller]
fn extent(picture: &RgbaImage, color: Rgb) -> [u32; 4] {
    let pixels = picture.enumerate_pixels().filter(|&(x, y, _)| is_near(color_at(picture, x, y), color, 128));
    let boxes = pixels.map(|(x, y, _)| (uvec2(x, y), uvec2(x, y) + 1));
    let (min, max) = boxes.reduce(|one, other| (one.0.min(other.0), one.1.max(other.1))).expect("the colour is there");
    [min.x, min.y, max.x, max.y]
}

#[track_caller]
fn assert_extent(picture: &RgbaImage, color: Rgb, expected: [u32; 4]) {
    let found = extent(picture, color);
    assert!(
        found.iter().zip(expected).all(|(found, expected)| found.abs_diff(expected) <= 1),
        "{found:?}, not {expected:?}"
    );
}

/// How many pixels' worth of a channel a picture on black has.
fn area(picture: &RgbaImage, channel: usize) -> f64 {
    picture.pixels().map(|pixel| f64::from(pixel[channel]) / 255.0).sum()
}
