//! The directions from which a pass tests whether the sky is seen, and how much light each stands for.
//!
//! Six are spread over the whole sky, so that any surface faces some. A seventh seeks out whatever is far brighter than
//! the rest of a panorama, such as its sun. A shader weighs them for its surface, and dims the sky's light by the result.

use std::f32::consts::{PI, TAU};

use glam::{Vec2, Vec3, Vec4, vec2, vec3};

use super::pass::{Aspect, GOLDEN_ANGLE, Pass};
use crate::asset::{Image, Pixels};
use crate::format::{Color, Sky};
use crate::render::light::studio::panorama_of;
use crate::world::Frame;

pub const SKY_DIRECTIONS: usize = 7;
/// The columns and rows that a panorama is summed into.
const CELLS: [usize; 2] = [128, 64];
/// What is more than this many times as bright as the mean is left to the seventh direction.
const BRIGHTEST_EVEN: f32 = 2.0;
const LUMINANCE: Vec3 = vec3(0.2126, 0.7152, 0.0722);

#[derive(Default)]
pub struct SkyDirections {
    /// By the id of the last panorama's image.
    known: Option<(u64, Brightness)>,
}

impl SkyDirections {
    /// Each direction towards the sky, with its weight. Empty unless the sky casts shadows.
    pub fn of(&mut self, frame: &Frame, pass: Pass) -> Vec<(Vec3, f32)> {
        let Some(sky) = frame.settings.sky.as_ref().filter(|sky| sky.casts_shadows() && pass.count > 1) else {
            return Vec::new();
        };
        let even = spread(pass);
        let Some((image, turn)) = panorama_of(frame) else {
            return even.map(|way| (way, brightness(sky, way))).collect();
        };
        self.known.take_if(|(id, _)| *id != image.id);
        let (_, cells) = self.known.get_or_insert_with(|| (image.id, Brightness::of(image)));
        // As `turned_with_sky` in frame.wgsl.
        let turned = |way: Vec3, sign: f32| {
            let level = Vec2::from_angle(sign * turn).rotate(vec2(way.x, way.z));
            vec3(level.x, way.y, level.y)
        };
        let brightest = cells.brightest(pass.share(Aspect::Sky)).map(|(way, weight)| (turned(way, -1.0), weight));
        even.map(|way| (way, cells.even_part(turned(way, 1.0)))).chain(brightest).collect()
    }
}

/// One direction from each of six bands of equal area. Over all passes, each band is covered evenly.
fn spread(pass: Pass) -> impl Iterator<Item = Vec3> {
    let (share, turn) = (pass.share(Aspect::Sky), GOLDEN_ANGLE * pass.rank(Aspect::Sky) as f32);
    [share, 2.0 - share, 2.0 + share].into_iter().zip(0_u8..).flat_map(move |(thirds, band)| {
        let height = thirds / 3.0;
        let level = Vec2::from_angle(turn + TAU * f32::from(band) / 3.0) * (1.0 - height * height).sqrt();
        [1.0, -1.0].map(|side| side * vec3(level.x, height, level.y))
    })
}

/// Roughly how bright a computed sky is. Only the ratios between directions matter.
fn brightness(sky: &Sky, way: Vec3) -> f32 {
    let Sky::Gradient(gradient) = sky else { return if way.y > 0.0 { 1.0 } else { 0.3 } };
    let of = |color: Color| color.linear().truncate().dot(LUMINANCE);
    let pole = if way.y > 0.0 { gradient.top } else { gradient.bottom.unwrap_or(gradient.horizon) };
    // As `sky_radiance` in skies.wgsl.
    1e-3 + of(pole) + (of(gradient.horizon) - of(pole)) * (1.0 - way.y.abs()).powi(3)
}

/// A small copy of a panorama, in multiples of its mean brightness.
struct Brightness {
    cells: Vec<f32>,
    /// For each cell that is brighter than `BRIGHTEST_EVEN`: where its light comes from, and the sum of that excess so
    /// far, as a share of the whole sky's light.
    excess: Vec<(Vec3, f32)>,
}

impl Brightness {
    fn of(image: &Image) -> Self {
        let (width, height) = (image.width as usize, image.height as usize);
        let [columns, rows] = CELLS;
        let linear: [f32; 256] = std::array::from_fn(|level| Color([level as f32 / 255.0; 4]).linear().x);
        let luminance = |at: usize| match &image.pixels {
            Pixels::Rgba8(bytes) => {
                Vec3::from([0, 1, 2].map(|it| linear[usize::from(bytes[4 * at + it])])).dot(LUMINANCE)
            }
            Pixels::Rgba32F(channels) => Vec3::from_slice(&channels[4 * at..]).dot(LUMINANCE),
        };
        let pixels = |cell: usize, cells: usize, pixels: usize| {
            let first = cell * pixels / cells;
            first..((cell + 1) * pixels / cells).max(first + 1)
        };
        // For each cell: the centre of its light as UV, its mean brightness, and its share of the sphere.
        let measure = |cell: usize| {
            let (xs, ys) = (pixels(cell % columns, columns, width), pixels(cell / columns, rows, height));
            let all = ys.clone().flat_map(|y| xs.clone().map(move |x| (x, y)));
            let sum: Vec3 =
                all.map(|(x, y)| vec3(x as f32 + 0.5, y as f32 + 0.5, 1.0) * luminance(y * width + x)).sum();
            let area = (PI * ((cell / columns) as f32 + 0.5) / rows as f32).sin() * PI / (2 * rows * columns) as f32;
            let center = sum.truncate() / sum.z / vec2(width as f32, height as f32);
            center.extend(sum.z / (xs.len() * ys.len()) as f32).extend(area)
        };
        let cells: Vec<Vec4> = (0..columns * rows).map(measure).collect();
        let mean = cells.iter().map(|cell| cell.z * cell.w).sum::<f32>().max(f32::MIN_POSITIVE);
        let excess = cells.iter().filter(|cell| cell.z / mean > BRIGHTEST_EVEN).scan(0.0, |sum, cell| {
            *sum += (cell.z / mean - BRIGHTEST_EVEN) * cell.w;
            let (level, (sine, cosine)) = (Vec2::from_angle(TAU * (cell.x - 0.5)), (PI * cell.y).sin_cos());
            Some((vec3(level.x * sine, cosine, level.y * sine), *sum))
        });
        Self { excess: excess.collect(), cells: cells.iter().map(|cell| cell.z / mean).collect() }
    }

    /// The weight of one of the six directions.
    fn even_part(&self, way: Vec3) -> f32 {
        let uv = [way.z.atan2(way.x) / TAU + 0.5, way.y.clamp(-1.0, 1.0).acos() / PI];
        let [column, row] = [0, 1].map(|axis| ((uv[axis] * CELLS[axis] as f32) as usize).min(CELLS[axis] - 1));
        self.cells[row * CELLS[0] + column].clamp(1e-4, BRIGHTEST_EVEN) / 6.0
    }

    /// The seventh direction and its weight. Brighter cells take more of the range of `share`.
    fn brightest(&self, share: f32) -> Option<(Vec3, f32)> {
        let &(_, total) = self.excess.last()?;
        let &(way, _) = self.excess.iter().find(|(_, so_far)| *so_far >= share * total)?;
        Some((way, total)).filter(|_| way.is_finite() && total.is_finite())
    }
}
