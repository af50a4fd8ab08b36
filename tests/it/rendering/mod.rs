//! The renderer through the library, held to formulas and geometry.

mod caches;
mod clean;
mod device;
#[cfg(target_os = "linux")]
mod drivers;
mod effects;
mod hints;
mod layouts;
mod light;
mod loops;
mod materials;
mod mirrors;
mod node_color;
mod numbers;
mod refining;
mod see_through;
mod shaders;
mod shadows;
mod surfaces;
mod text;

use std::io::Cursor;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use glam::{DVec3, UVec2, Vec2, vec2};
use image::{DynamicImage, ImageFormat, RgbaImage};
use pinwheel::internals::player::{Options, Player};
use pinwheel::internals::render::{Gpu, Offscreen, Quality, Stats};
use pinwheel::internals::source::Sources;

use crate::support::{Rgb, color_at, is_near};

pub static GPU: LazyLock<Gpu> = LazyLock::new(|| Gpu::headless().unwrap());

const SIZE: UVec2 = UVec2::new(160, 120);
pub const UNSMOOTHED: Quality = Quality { samples: 1, full_detail: false, transparent_background: false, passes: None };
/// Sees x from -4/3 to 4/3 and y from -1 to 1, at 60 pixels to the unit.
pub const FLAT_CAMERA: &str = "camera: (position: (0, 0, 5), orthographic: 2)";
/// Fills the picture of `FLAT_CAMERA`.
pub const WALL: &str = "shape: Plane(size: (4, 4)), rotation: (90, 0, 0)";

/// A player and a renderer on files in memory.
pub struct Easel {
    pub player: Player,
    offscreen: Offscreen,
    pub size: UVec2,
}

impl Easel {
    /// `fields` are those of the scene.
    #[track_caller]
    pub fn new(fields: &str, files: &[(&str, &[u8])]) -> Self {
        let mut sources = Sources::default();
        sources.overlay("/studio/scene.ron", format!("Scene({fields})"));
        files.iter().for_each(|(name, bytes)| sources.overlay(Path::new("/studio").join(name), *bytes));
        let player = Player::open(sources, Path::new("/studio/scene.ron"), &Options::default());
        Self { player, offscreen: Offscreen::new(&GPU, UNSMOOTHED), size: SIZE }
    }

    pub fn with_quality(self, quality: Quality) -> Self {
        Self { offscreen: Offscreen::new(&GPU, quality), ..self }
    }

    fn save(&mut self, name: &str, content: impl Into<Vec<u8>>) {
        let path = PathBuf::from("/studio").join(name);
        self.player.sources_mut().overlay(&path, content);
        self.player.reload(&[path]);
        self.player.replay();
    }

    pub fn save_scene(&mut self, fields: &str) {
        self.save("scene.ron", format!("Scene({fields})"));
    }

    pub fn problems(&self) -> String {
        [self.player.problems(), self.offscreen.renderer().problems()]
            .concat()
            .iter()
            .map(ToString::to_string)
            .collect()
    }

    pub fn stats(&self) -> Stats {
        self.offscreen.renderer().stats()
    }

    #[track_caller]
    fn picture_despite_problems(&mut self) -> RgbaImage {
        self.offscreen.picture(&self.player.frame(), self.size).unwrap_or_else(|problem| panic!("{problem}"))
    }

    #[track_caller]
    pub fn picture(&mut self) -> RgbaImage {
        let picture = self.picture_despite_problems();
        assert!(self.problems().is_empty(), "{}", self.problems());
        picture
    }

    /// The picture of another scene, with the pipelines that are already built.
    #[track_caller]
    pub fn picture_of(&mut self, fields: &str) -> RgbaImage {
        self.save_scene(fields);
        self.picture()
    }

    /// The origin and direction of the ray through a pixel's centre.
    fn rays(&mut self) -> impl Fn(u32, u32) -> (DVec3, DVec3) + use<> {
        let (view, size) = (self.player.frame().view, self.size.as_vec2());
        move |x, y| {
            let point = ((vec2(x as f32, y as f32) + 0.5) / size * 2.0 - Vec2::ONE) * vec2(1.0, -1.0);
            let (origin, direction) = view.ray(point, size.x / size.y);
            (view.in_world(origin), direction.as_dvec3())
        }
    }
}

#[track_caller]
fn draw(fields: &str) -> RgbaImage {
    Easel::new(fields, &[]).picture()
}

/// Linear light as an sRGB byte.
pub fn encode(light: f64) -> u8 {
    let light = light.clamp(0.0, 1.0);
    (255.0 * if light <= 0.003_130_8 { 12.92 * light } else { 1.055 * light.powf(1.0 / 2.4) - 0.055 }).round() as u8
}

pub fn decode(byte: u8) -> f64 {
    let value = f64::from(byte) / 255.0;
    if value <= 0.04045 { value / 12.92 } else { ((value + 0.055) / 1.055).powf(2.4) }
}

fn encoded(light: DVec3) -> Rgb {
    light.to_array().map(encode)
}

/// Where a ray first meets a ball, and how far from its centre the ray passes, as a share of the radius.
fn hit_ball((origin, direction): (DVec3, DVec3), center: DVec3, radius: f64) -> (DVec3, f64) {
    let nearest = origin + direction * (center - origin).dot(direction);
    let miss = nearest.distance(center);
    (nearest - direction * (radius * radius - miss * miss).max(0.0).sqrt(), miss / radius)
}

#[track_caller]
pub fn assert_color(picture: &RgbaImage, (x, y): (u32, u32), expected: Rgb, levels: u8) {
    let found = color_at(picture, x, y);
    assert!(is_near(found, expected, levels), "at ({x}, {y}): {found:?}, expected {expected:?}");
}

/// Checks each pixel that `expected` gives a colour for, of which there must be many.
#[track_caller]
fn assert_picture(picture: &RgbaImage, levels: u8, expected: impl Fn(u32, u32) -> Option<Rgb>) {
    let mut checked = 0;
    for (x, y, _) in picture.enumerate_pixels() {
        if let Some(color) = expected(x, y) {
            assert_color(picture, (x, y), color, levels);
            checked += 1;
        }
    }
    assert!(checked > 200, "only {checked} pixels were checked");
}

/// The share of pixels in which a channel differs by more than `levels`.
pub fn share_apart(one: &RgbaImage, other: &RgbaImage, levels: u8) -> f64 {
    let apart =
        one.enumerate_pixels().filter(|&(x, y, _)| !is_near(color_at(one, x, y), color_at(other, x, y), levels));
    apart.count() as f64 / f64::from(one.width() * one.height())
}

fn file(picture: impl Into<DynamicImage>, format: ImageFormat) -> Vec<u8> {
    let mut bytes = Cursor::new(Vec::new());
    picture.into().write_to(&mut bytes, format).unwrap();
    bytes.into_inner()
}

fn png(width: u32, height: u32, pixel: impl Fn(u32, u32) -> [u8; 4]) -> Vec<u8> {
    file(RgbaImage::from_fn(width, height, |x, y| pixel(x, y).into()), ImageFormat::Png)
}
