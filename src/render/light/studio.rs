//! The studio's soft boxes, painted into a panorama so that they light a scene as any other does.

use std::f32::consts::{PI, TAU};
use std::sync::{Arc, LazyLock};

use glam::{Mat3, Vec2, Vec3, vec2, vec3};

use crate::asset::{Image, Pixels};
use crate::format::Sky;
use crate::source::hash;
use crate::world::Frame;

const WIDTH: u32 = 512;
const HEIGHT: u32 = WIDTH / 2;

/// A glowing rectangle that faces the origin from a distance of 1.
struct SoftBox {
    towards: Vec3,
    half_size: Vec2,
    /// How far to each side of its edge it fades.
    fade: f32,
    brightness: f32,
}

const fn soft_box(towards: [f32; 3], half_size: [f32; 2], fade: f32, brightness: f32) -> SoftBox {
    SoftBox { towards: Vec3::from_array(towards), half_size: Vec2::from_array(half_size), fade, brightness }
}

/// Together they show a white matt surface that faces the first as just white.
const SOFT_BOXES: [SoftBox; 10] = [
    // The main light, and one overhead.
    soft_box([-0.65, 0.65, 0.6], [0.36, 0.27], 0.02, 5.6),
    soft_box([0.1, 1.0, -0.2], [0.45, 0.2], 0.02, 3.2),
    // The strips reach far below the horizon, which is what an upright surface reflects when it is seen from above.
    soft_box([0.8, -0.05, 0.6], [0.15, 0.8], 0.03, 2.2),
    soft_box([-0.9, -0.15, 0.3], [0.09, 0.6], 0.03, 2.2),
    soft_box([0.75, 0.0, -0.7], [0.06, 0.8], 0.015, 4.5),
    soft_box([-0.75, 0.0, -0.7], [0.06, 0.8], 0.015, 3.5),
    // Wide glows all round, so that flat metal is not black.
    soft_box([0.0, 0.3, -1.0], [0.7, 0.45], 0.45, 0.7),
    soft_box([-0.1, -0.25, 1.0], [0.7, 0.55], 0.5, 0.6),
    soft_box([1.0, -0.2, 0.15], [0.45, 0.3], 0.3, 0.5),
    soft_box([-1.0, -0.2, -0.25], [0.45, 0.3], 0.3, 0.3),
];

static PICTURE: LazyLock<Arc<Image>> = LazyLock::new(|| {
    let boxes = SOFT_BOXES.map(|soft_box| {
        let ahead = soft_box.towards.normalize();
        let across = Vec3::Y.cross(ahead).normalize();
        (Mat3::from_cols(across, ahead.cross(across), ahead).transpose(), soft_box)
    });
    let columns = Vec::from_iter((0..WIDTH).map(|x| Vec2::from_angle(TAU * ((x as f32 + 0.5) / WIDTH as f32 - 0.5))));
    let mut channels = Vec::with_capacity((4 * WIDTH * HEIGHT) as usize);
    for y in 0..HEIGHT {
        let (level, height) = (PI * (y as f32 + 0.5) / HEIGHT as f32).sin_cos();
        let (floor, wall) = (0.14 + 0.18 * smoothstep(0.3, 1.0, -height), 0.05 + 0.15 * smoothstep(0.0, 0.9, height));
        let room = floor + (wall - floor) * smoothstep(-0.05, 0.03, height);
        for column in &columns {
            let way = vec3(column.x * level, height, column.y * level);
            let light = boxes.iter().fold(room, |sum, (own_from_world, it)| sum + it.light(*own_from_world * way));
            channels.extend([light, light, light, 1.0]);
        }
    }
    Arc::new(Image::new(hash("studio"), WIDTH, HEIGHT, Pixels::Rgba32F(channels)))
});

impl SoftBox {
    /// `way` is in its own space, where it lies along +Z.
    fn light(&self, way: Vec3) -> f32 {
        let at = vec2(way.x.abs(), way.y.abs()) / way.z.max(1e-6);
        let beyond = at - self.half_size;
        if beyond.max_element() >= self.fade {
            return 0.0;
        }
        let inside = |beyond: f32| smoothstep(self.fade, -self.fade, beyond);
        // Like a real one, it is brightest in the middle.
        let glow = 1.0 - 0.25 * (at / self.half_size).length_squared().min(2.0);
        self.brightness * glow * inside(beyond.x) * inside(beyond.y)
    }
}

fn smoothstep(from: f32, to: f32, value: f32) -> f32 {
    let share = ((value - from) / (to - from)).clamp(0.0, 1.0);
    share * share * (3.0 - 2.0 * share)
}

/// The panorama that the frame's sky is lit by, if it is of such a kind, and its turn about Y in radians.
pub fn panorama_of(frame: &Frame) -> Option<(&Arc<Image>, f32)> {
    match frame.settings.sky.as_ref()? {
        Sky::Studio(studio) => Some((&PICTURE, studio.rotation.f32().to_radians())),
        Sky::Panorama(it) => Some((frame.library.images.get(&it.file)?, it.rotation.f32().to_radians())),
        _ => None,
    }
}
