//! The frame's lights as the shaders take them. The first directional light is the sun; all others are lamps.

use bytemuck::{Pod, Zeroable};
use glam::{Vec2, Vec3, vec2, vec3};

use crate::diagnostic::Diagnostic;
use crate::format::{Amount, Color, ColorSpace, Directional, Falloff, Light, Sky};
use crate::render::visibility::viewpoint::Viewpoint;
use crate::shader::Features as F;
use crate::world::{Frame, PlacedLight};

/// The most lamps that light one picture. Those whose range is out of view do not count.
pub const MAX_LAMPS: usize = 256;
/// The most lamps that cast shadows.
pub const MAX_SHADOW_LAMPS: usize = 8;
/// The picture is cut into this many columns and rows, each cell with its own list of lamps.
const CELLS: [usize; 2] = [32, 16];
pub const CELL_BYTES: usize = CELLS[0] * CELLS[1] * MAX_LAMPS / 8;

/// The direction to the default light of a scene without lights, along the camera's right, up and forward axes.
const OVER_THE_SHOULDER: Vec3 = vec3(-0.4, 0.6, -0.7);
/// Towards the sun of a daylight sky, if the scene has no directional light.
const AFTERNOON: Vec3 = vec3(0.5, 0.7, 0.5);

pub struct Sun {
    pub towards: Vec3,
    pub color: Vec3,
    pub specular: Vec3,
    pub casts_shadows: bool,
    /// The angle across it, in degrees.
    pub size: f32,
}

/// Mirrors lights.wgsl.
#[repr(C)]
#[derive(Clone, Copy, Default, Pod, Zeroable)]
pub struct Lamp {
    pub position: Vec3,
    pub nearby: f32,
    pub direction: Vec3,
    pub inverse_range_squared: f32,
    pub color: Vec3,
    pub cone_scale: f32,
    pub specular: Vec3,
    pub cone_offset: f32,
}

fn is_inverse_square(light: &Light) -> bool {
    match light {
        Light::Directional(_) => false,
        Light::Point(lamp) => lamp.falloff == Falloff::InverseSquare,
        Light::Spot(lamp) => lamp.falloff == Falloff::InverseSquare,
    }
}

/// What all kinds of light have.
pub struct Common {
    color: Color,
    intensity: Amount,
    specular: Option<Color>,
    shadows: bool,
    pub size: f32,
    pub range: Option<f32>,
}

impl Common {
    pub fn of(light: &Light) -> Self {
        macro_rules! common {
            ($light:ident, $range:expr) => {
                Self {
                    color: $light.color,
                    intensity: $light.intensity,
                    specular: $light.specular,
                    shadows: $light.shadows,
                    size: $light.size.f32(),
                    range: $range,
                }
            };
        }
        match light {
            Light::Directional(light) => common!(light, None),
            Light::Point(light) => common!(light, light.range.map(|range| range.f32())),
            Light::Spot(light) => common!(light, light.range.map(|range| range.f32())),
        }
    }

    pub fn has_soft_shadows(&self) -> bool {
        self.shadows && self.size > 0.0
    }

    /// The diffuse and specular colours, scaled by the intensity.
    fn colors(&self, space: ColorSpace) -> [Vec3; 2] {
        [self.color, self.specular.unwrap_or(self.color)]
            .map(|color| color.in_space(space).truncate() * self.intensity.f32())
    }
}

pub struct Lights<'a> {
    pub sun: Sun,
    /// Those that cast shadows come first.
    pub lamps: Vec<&'a PlacedLight>,
    pub shadow_lamps: usize,
    pub features: F,
    pub warning: Option<Diagnostic>,
}

impl<'a> Lights<'a> {
    pub fn new(frame: &'a Frame, camera: &Viewpoint) -> Self {
        let first_directional = frame.lights.iter().position(|placed| matches!(*placed.light, Light::Directional(_)));
        let (towards, common) = match first_directional.map(|index| &frame.lights[index]) {
            Some(sun) => (-sun.direction, Common::of(&sun.light)),
            None => {
                let is_daylight = matches!(frame.settings.sky, Some(Sky::Daylight(_)));
                let towards = if is_daylight {
                    AFTERNOON
                } else {
                    camera.view_from_offset.transpose().mul_vec3(OVER_THE_SHOULDER)
                };
                (towards.normalize(), Common::of(&Light::Directional(Directional::default())))
            }
        };
        let has_sun = first_directional.is_some() || frame.default_lighting;
        let [color, specular] = if has_sun { common.colors(frame.settings.color_space) } else { [Vec3::ZERO; 2] };
        let sun = Sun { towards, color, specular, casts_shadows: common.shadows, size: common.size };

        let sees = camera.frustum();
        let in_view = |lamp: &&PlacedLight| {
            // A mirror may show what is out of view.
            let range = Common::of(&lamp.light).range.filter(|_| frame.mirrors.is_empty());
            range.is_none_or(|range| sees(camera.in_view_space(lamp.position), range))
        };
        let others = frame.lights.iter().enumerate().filter(|(index, _)| Some(*index) != first_directional);
        let mut lamps: Vec<_> = others.map(|(_, lamp)| lamp).filter(in_view).collect();
        let casts = |lamp: &PlacedLight| Common::of(&lamp.light).shadows;
        let casting = lamps.iter().filter(|lamp| casts(lamp)).count();
        let warning = [(lamps.len(), MAX_LAMPS, "give light"), (casting, MAX_SHADOW_LAMPS, "cast shadows")]
            .into_iter()
            .find(|(count, most, _)| count > most)
            .map(|(_, most, what)| {
                Diagnostic::warning(format!("of the lights in view besides the sun, only the nearest {most} {what}"))
                    .hint("give lights a `range`, so that those out of view do not count")
            });
        if warning.is_some() {
            let distance = |lamp: &PlacedLight| {
                if matches!(*lamp.light, Light::Directional(_)) { 0.0 } else { lamp.position.distance(camera.eye) }
            };
            lamps.sort_by(|a, b| distance(a).total_cmp(&distance(b)));
            lamps.truncate(MAX_LAMPS);
        }
        lamps.sort_by_key(|lamp| !casts(lamp));
        let shadow_lamps = lamps.iter().take(MAX_SHADOW_LAMPS).filter(|lamp| casts(lamp)).count();
        // Lamps out of view count too, so that no new pipeline is needed when the camera turns.
        let has_lamps = frame.lights.len() > usize::from(first_directional.is_some());
        let falloff = F::INVERSE_SQUARE.when(frame.lights.iter().any(|placed| is_inverse_square(&placed.light)));
        let features = F::SUN.when(has_sun) | F::LAMPS.when(has_lamps) | falloff;
        Self { sun, lamps, shadow_lamps, features, warning }
    }

    pub fn lamp_uniforms(&self, camera: &Viewpoint, space: ColorSpace) -> Vec<Lamp> {
        let uniform = |placed: &&PlacedLight| {
            let common = Common::of(&placed.light);
            let [color, specular] = common.colors(space);
            let inverse_range_squared = common.range.map_or(0.0, |range| range.powi(-2));
            let (position, direction) = (placed.position - camera.eye, placed.direction);
            let point = Lamp {
                position,
                nearby: if is_inverse_square(&placed.light) { 2.0 } else { 1.0 },
                direction,
                inverse_range_squared,
                color,
                cone_scale: 0.0,
                specular,
                cone_offset: 1.0,
            };
            match &*placed.light {
                Light::Point(_) => point,
                Light::Directional(_) => Lamp { position: -direction, nearby: 0.0, ..point },
                Light::Spot(spot) => {
                    let half_angle = spot.angle.f32().to_radians() / 2.0;
                    let (outer, inner) = (half_angle.cos(), (half_angle * (1.0 - spot.softness.f32())).cos());
                    let cone_scale = 1.0 / (inner - outer).max(1e-5);
                    Lamp { cone_scale, cone_offset: -outer * cone_scale, ..point }
                }
            }
        };
        self.lamps.iter().map(uniform).collect()
    }

    /// For each cell, one bit for each lamp that reaches into it.
    pub fn cells(&self, camera: &Viewpoint) -> Vec<[u32; MAX_LAMPS / 32]> {
        let strips = |axis: usize| {
            let step = Vec2::AXES[axis] / CELLS[axis] as f32;
            let across = vec2(1.0, 1.0) - Vec2::AXES[axis];
            let masks = (0..CELLS[axis]).map(|strip| {
                let window = camera.window(step * strip as f32, step * (strip + 1) as f32 + across);
                let (sees, mut mask) = (window.frustum(), [0_u32; MAX_LAMPS / 32]);
                for (index, lamp) in self.lamps.iter().enumerate() {
                    let reaches = Common::of(&lamp.light)
                        .range
                        .is_none_or(|range| sees(camera.in_view_space(lamp.position), range));
                    mask[index / 32] |= u32::from(reaches) << (index % 32);
                }
                mask
            });
            masks.collect::<Vec<_>>()
        };
        let (columns, rows) = (strips(0), strips(1));
        let cell = |row: [u32; 8], column: &[u32; 8]| std::array::from_fn(|word| row[word] & column[word]);
        rows.iter().flat_map(|&row| columns.iter().map(move |column| cell(row, column))).collect()
    }
}
