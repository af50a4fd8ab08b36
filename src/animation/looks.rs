//! The materials of a model's parts, as its variant and its clips have them.

use std::sync::Arc;

use foldhash::HashMap;
use glam::DVec4;

use crate::asset::{Model, Pointer, Subject, Unit};
use crate::diagnostic::Diagnostic;
use crate::format::{Color, FieldValue, Fit, Material};

/// Checks that the model has a variant. `""` stands for its own materials.
pub fn check_variant(model: &Model, name: &str) -> Result<(), Diagnostic> {
    let names = &model.rig.variants;
    if name.is_empty() || names.iter().any(|known| known == name) {
        return Ok(());
    }
    let problem = Diagnostic::error(format!("this model has no variant named `{name}`"));
    Err(problem.hint("it has no variants at all").suggest(name, names))
}

/// Calls `write` with the value in pinwheel's units. If that refuses, as when a curve overshoots, it tries 0 to 1.
pub fn write_pointed(pointer: &Pointer, value: DVec4, mut write: impl FnMut(FieldValue) -> bool) {
    match pointer.unit {
        Unit::LinearColor => write(FieldValue::Color(Color::from_linear(value.max(DVec4::ZERO).as_vec4()))),
        Unit::Pair => write(FieldValue::Numbers(&[value.x, value.y])),
        Unit::Number { factor, offset } => {
            let number = value.x * factor + offset;
            write(FieldValue::Number(number)) || write(FieldValue::Number(number.clamp(0.0, 1.0)))
        }
    };
}

/// Each node whose material can change, and the one that it has now. `values` are those of `pointed`.
pub fn materials(model: &Model, variant: &str, values: &[(&Pointer, DVec4)]) -> Vec<(usize, Option<Arc<Material>>)> {
    let rig = &model.rig;
    let mut changed = HashMap::default();
    for &(pointer, value) in values {
        let Subject::Material(index) = pointer.subject else { continue };
        let material: &mut Arc<Material> = changed.entry(index).or_insert_with(|| rig.materials[&index].clone());
        write_pointed(pointer, value, |value| {
            let fit = pointer.path.find(&**material).map_or(Fit::Unknown, |field| field.compare(value));
            if fit == Fit::Different {
                pointer.path.write(Arc::<Material>::make_mut(material), value);
            }
            fit != Fit::Unknown
        });
    }
    let variant = rig.variants.iter().position(|known| known == variant);
    let material = |index| changed.get(&index).unwrap_or_else(|| &rig.materials[&index]).clone();
    let nodes = rig.repainted.iter().map(|part| {
        let chosen = part.variants.iter().find(|(own, _)| Some(*own) == variant).map(|&(_, index)| index);
        (part.node, chosen.or(part.material).map(material))
    });
    nodes.collect()
}
