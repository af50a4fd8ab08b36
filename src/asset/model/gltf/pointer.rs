//! `KHR_animation_pointer`: clips that change materials, lights, cameras and visibility.

use std::f64::consts::PI;

use gltf::json::{self, Index};

use super::Importer;
use super::light::LUX_PER_INTENSITY;
use crate::asset::model::{Pointer, Subject, Unit};
use crate::format::{Access, FieldPath, Light};

const SAME: Unit = Unit::times(1.0);
const DEGREES: Unit = Unit::times(180.0 / PI);

impl Importer<'_, '_> {
    /// The fields of the model that a JSON pointer stands for, or `None` if pinwheel has no such field.
    pub(super) fn pointed_at(&self, pointer: &str, placed: &[(usize, &json::Node)]) -> Option<Vec<Pointer>> {
        let steps = Vec::from_iter(pointer.split('/'));
        let at = |subject, field: &str, unit| Pointer { subject, path: FieldPath::new(&[field]), unit };
        Some(match steps[..] {
            ["", "materials", index, ref rest @ ..] => {
                let (index, (path, unit)) = (index.parse().ok()?, material_field(rest)?);
                // A material that nothing in the scene has is not read.
                let Some(material) = self.materials.get(&index) else { return Some(Vec::new()) };
                path.find(&**material as &dyn Access)?;
                vec![Pointer { subject: Subject::Material(index), path, unit }]
            }
            ["", "nodes", index, "extensions", "KHR_node_visibility", "visible"] => {
                let node = self.nodes.get(&index.parse().ok()?);
                Vec::from_iter(node.map(|&node| at(Subject::Visibility(node), "visible", SAME)))
            }
            ["", "cameras", index, _, name] => {
                let (field, unit) = match name {
                    "yfov" => ("fov", DEGREES),
                    "ymag" => ("orthographic", Unit::times(2.0)),
                    "znear" => ("near", SAME),
                    "zfar" => ("far", SAME),
                    _ => return None,
                };
                let camera = Some(Index::new(index.parse().ok()?));
                let users = placed.iter().filter(|(_, source)| source.camera == camera);
                users.map(|&(node, _)| at(Subject::Lens(node), field, unit)).collect()
            }
            ["", "extensions", "KHR_lights_punctual", "lights", index, .., name] => {
                let light = Some(Index::new(index.parse().ok()?));
                let light_of = |node: &json::Node| Some(node.extensions.as_ref()?.khr_lights_punctual.as_ref()?.light);
                let users = placed.iter().filter(|(_, source)| light_of(source) == light);
                let pointer = |&(node, _): &(usize, _)| {
                    let (field, unit) = light_field(name, self.loader.model.nodes[node].light.as_ref()?)?;
                    Some(at(Subject::Light(node), field, unit))
                };
                users.map(pointer).collect::<Option<_>>()?
            }
            _ => return None,
        })
    }
}

fn light_field(name: &str, light: &Light) -> Option<(&'static str, Unit)> {
    Some(match (name, light) {
        ("color", _) => ("color", Unit::LinearColor),
        ("intensity", _) => ("intensity", Unit::times(1.0 / LUX_PER_INTENSITY)),
        ("range", _) => ("range", SAME),
        ("outerConeAngle", _) => ("angle", Unit::times(360.0 / PI)),
        ("innerConeAngle", Light::Spot(spot)) => {
            ("softness", Unit::Number { factor: -2.0 / spot.angle.0.to_radians(), offset: 1.0 })
        }
        _ => return None,
    })
}

/// Most fields of `Pbr` have glTF's names, in snake case and without "Factor".
fn material_field(steps: &[&str]) -> Option<(FieldPath, Unit)> {
    if let [.., texture, "extensions", "KHR_texture_transform", name] = *steps {
        let (field, unit) = match name {
            "offset" => ("offset", Unit::Pair),
            "scale" => ("tiling", Unit::Pair),
            "rotation" => ("rotation", DEGREES),
            _ => return None,
        };
        let is_base = matches!(texture, "baseColorTexture" | "diffuseTexture");
        return Some((FieldPath::new(&[&if is_base { "texture".into() } else { snake_case(texture) }, field]), unit));
    }
    let (field, unit) = match *steps {
        [.., "baseColorFactor" | "diffuseFactor"] => ("color".into(), Unit::LinearColor),
        [.., "emissiveFactor"] => ("emissive".into(), Unit::LinearColor),
        [.., "alphaCutoff"] => ("cutoff".into(), SAME),
        [.., "anisotropyStrength"] => ("anisotropy".into(), SAME),
        [.., "anisotropyRotation"] => ("anisotropy_rotation".into(), DEGREES),
        [.., "iridescenceThicknessMinimum"] => ("iridescence_thickness_min".into(), SAME),
        [.., "iridescenceThicknessMaximum"] => ("iridescence_thickness".into(), SAME),
        [.., texture, "scale" | "strength"] => (snake_case(texture.strip_suffix("Texture")?) + "_strength", SAME),
        [.., name] => {
            let field = snake_case(name.trim_end_matches("Factor"));
            let unit = if field.ends_with("_color") { Unit::LinearColor } else { SAME };
            (field, unit)
        }
        [] => return None,
    };
    Some((FieldPath::new(&[&field]), unit))
}

fn snake_case(name: &str) -> String {
    let spell =
        |letter: char| letter.is_ascii_uppercase().then_some('_').into_iter().chain([letter.to_ascii_lowercase()]);
    name.chars().flat_map(spell).collect()
}
