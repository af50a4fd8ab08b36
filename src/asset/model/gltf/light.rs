//! glTF's lights and cameras.

use std::f64::consts::PI;

use glam::Vec3;
use gltf::json::extensions::scene::khr_lights_punctual as punctual;
use gltf::json::{self, Index};

use super::Importer;
use super::document::known;
use crate::asset::model::damaged;
use crate::asset::model::surface::{finite, fraction, unit_color};
use crate::diagnostic::Diagnostic;
use crate::format::{Amount, Color, Directional, Falloff, Lens, Light, Opening, Point, Positive, Spot};

/// An `intensity` of 1 shows a white matt surface as white, which in glTF takes π lux, or π candela at a distance of 1.
pub const LUX_PER_INTENSITY: f64 = PI;

fn positive(number: f32) -> Option<Positive> {
    Some(Positive(finite(number))).filter(|number| number.0 >= 1e-15)
}

fn opening(radians: f32) -> Opening {
    Opening(finite(radians.to_degrees()).clamp(0.01, 179.9))
}

impl Importer<'_, '_> {
    pub(super) fn lens(&self, index: Index<json::Camera>) -> Result<Lens, Diagnostic> {
        let camera = self.document.get(index)?;
        let (lens, near, far) = match (&camera.perspective, &camera.orthographic) {
            (Some(view), _) => (Lens { fov: opening(view.yfov), ..Lens::default() }, view.znear, view.zfar),
            (_, Some(view)) => {
                (Lens { orthographic: positive(2.0 * view.ymag.abs()), ..Lens::default() }, view.znear, Some(view.zfar))
            }
            _ => return Err(damaged(format_args!("camera {index} has no projection"))),
        };
        Ok(Lens { near: positive(near), far: far.filter(|&far| far > near).and_then(positive), ..lens })
    }

    pub(super) fn add_lights(&mut self, placed: &[(usize, &json::Node)]) -> Result<(), Diagnostic> {
        for &(node, source) in placed {
            let Some(link) = source.extensions.as_ref().and_then(|all| all.khr_lights_punctual.as_ref()) else {
                continue;
            };
            let light = self.document.get(link.light)?;
            self.loader.model.nodes[node].light = Some(convert(light, known(light.type_, "a light's type")?));
        }
        Ok(())
    }
}

fn convert(light: &punctual::Light, kind: punctual::Type) -> Light {
    let color = Color::from_linear(unit_color(Vec3::from(light.color).extend(1.0)));
    let (intensity, falloff) = (Amount(finite(light.intensity).max(0.0) / LUX_PER_INTENSITY), Falloff::InverseSquare);
    let range = light.range.and_then(positive);
    match kind {
        punctual::Type::Directional => Light::Directional(Directional { color, intensity, ..Directional::default() }),
        punctual::Type::Point => Light::Point(Point { color, intensity, range, falloff, ..Point::default() }),
        punctual::Type::Spot => {
            let cone = light.spot.as_ref().map(|spot| (spot.inner_cone_angle, spot.outer_cone_angle));
            let (inner, outer) = cone.unwrap_or((0.0, std::f32::consts::FRAC_PI_4));
            let (angle, softness) = (opening(2.0 * outer), fraction(1.0 - inner / outer));
            Light::Spot(Spot { color, intensity, range, falloff, angle, softness, ..Spot::default() })
        }
    }
}
