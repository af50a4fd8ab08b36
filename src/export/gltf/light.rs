//! Lights and cameras as glTF describes them.

use glam::Vec3;
use serde_json::{Value, json};

use super::losses::unheld_fields;
use crate::asset::LUX_PER_INTENSITY;
use crate::format::{Falloff, Lens, Light, Point, Spot};
use crate::geometry::Bounds;

/// glTF gives an orthographic camera a width, which ours take from the picture.
const ORTHOGRAPHIC_ASPECT: f64 = 16.0 / 9.0;

/// The fields that are written.
const LIGHT_FIELDS: [&str; 6] = ["color", "intensity", "range", "falloff", "angle", "softness"];
pub(super) const LENS_FIELDS: [&str; 4] = ["fov", "orthographic", "near", "far"];

/// Whether it is a lamp that does not fade as glTF's do.
fn is_even(light: &Light) -> bool {
    matches!(light, Light::Point(Point { falloff: Falloff::Off, .. }) | Light::Spot(Spot { falloff: Falloff::Off, .. }))
}

/// What glTF loses of a light.
pub(super) fn losses(light: &Light) -> Vec<String> {
    let fading = "the even brightness of lamps without `falloff`, as glTF's fade with the square of distance";
    unheld_fields("light", light, &LIGHT_FIELDS).into_iter().chain(is_even(light).then(|| fading.to_owned())).collect()
}

/// glTF has no lamp that does not fade, so such a one is made as bright as ours in the middle of `scene`.
pub(super) fn light(light: &Light, position: Vec3, scene: Bounds) -> Value {
    let (kind, color, intensity, range) = match light {
        Light::Directional(sun) => ("directional", sun.color, sun.intensity, None),
        Light::Point(lamp) => ("point", lamp.color, lamp.intensity, lamp.range),
        Light::Spot(lamp) => ("spot", lamp.color, lamp.intensity, lamp.range),
    };
    let distance = if is_even(light) && !scene.is_empty() {
        // A lamp in the middle of a room shines on its walls.
        let distance = f64::from(position.distance(scene.center()).max(scene.half_size().min_element()));
        range.map_or(distance, |range| distance.min(range.0 / 2.0))
    } else {
        1.0
    };
    let mut written = json!({
        "type": kind,
        "color": color.linear().truncate().clamp(Vec3::ZERO, Vec3::ONE).to_array(),
        "intensity": intensity.0 * LUX_PER_INTENSITY * distance * distance,
        "range": range,
    });
    if let Light::Spot(spot) = light {
        let outer = spot.angle.0.to_radians() / 2.0;
        // The inner cone must be the narrower.
        written["spot"] =
            json!({"innerConeAngle": outer * (1.0 - spot.softness.0).min(0.999), "outerConeAngle": outer});
    }
    written
}

/// glTF's cameras must clip, so limits that are left out are set well clear of `seen`.
pub(super) fn camera(name: &str, lens: &Lens, seen: Bounds) -> Value {
    let reach = Some(f64::from(seen.half_size().length())).filter(|reach| reach.is_normal()).unwrap_or(1.0);
    let (near, far) = (lens.near.map(|near| near.0), lens.far.map(|far| far.0));
    match lens.orthographic {
        Some(height) => {
            let (half, near) = (height.0 / 2.0, near.unwrap_or(0.0));
            let far = far.unwrap_or(near + 1000.0 * reach);
            let view = json!({"xmag": half * ORTHOGRAPHIC_ASPECT, "ymag": half, "znear": near, "zfar": far});
            json!({"name": name, "type": "orthographic", "orthographic": view})
        }
        None => {
            let near = near.unwrap_or((reach / 100.0).min(0.1).min(far.unwrap_or(f64::INFINITY) / 1000.0));
            let view = json!({"yfov": lens.fov.0.to_radians(), "znear": near, "zfar": far});
            json!({"name": name, "type": "perspective", "perspective": view})
        }
    }
}
