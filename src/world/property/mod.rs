//! Reading and writing any field of a light, a material, a shape or the scene's settings by its name.
//!
//! Values pass through the format's own serde types, so scripts get the names and checks that files do.
//! They are JSON: an enum is `{"Phong": {..}}`, though a field's path skips the variant's name.
//! `typed.rs` is the quick way to one field, and comes here for whatever is wrong or unusual.

mod kept;
mod typed;

use std::sync::Arc;

use serde::Serialize;
use serde_json::Value;

pub use kept::Kept;

use super::writes::Written;
use super::{NodeId, World};
use crate::diagnostic::Diagnostic;
use crate::format::{FieldPath, Settings};
pub use crate::plan::Part;
use crate::plan::{Content, Paint, from_json};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Target {
    Node(NodeId, Part),
    /// One of the scene's `materials`, by `Catalog::material_index`.
    Material(usize),
    Settings,
}

impl Target {
    /// Whether the target can name files, which the catalog must resolve.
    fn is_resolved(self) -> bool {
        matches!(self, Self::Node(_, Part::Material) | Self::Material(_) | Self::Settings)
    }
}

impl World {
    /// The value at a path of field names and list indices. The empty path gives the whole, which
    /// is null if the node has none. An error has no source location.
    pub fn property(&self, target: Target, path: &[&str]) -> Result<Value, Diagnostic> {
        let mut whole = self.whole(target);
        self.check_present(target, &whole, path)?;
        Ok(descend(&mut whole, path, false)?.take())
    }

    /// Writes the value at a path. Null removes an optional field.
    pub fn set_property(&mut self, target: Target, path: &[&str], value: Value) -> Result<(), Diagnostic> {
        self.store_at(target, path, value)?;
        self.note_property(target, &FieldPath::new(path));
        Ok(())
    }

    /// A write to an item of a shape's list counts as one to the list, which a save then keeps or drops as a whole.
    #[inline]
    fn note_property(&mut self, target: Target, path: &FieldPath) {
        let mut steps = path.steps();
        let path = match (target, steps.next(), steps.next()) {
            (Target::Node(_, Part::Shape), Some(list), Some(step)) if step.parse::<usize>().is_ok() => {
                FieldPath::new(&[list])
            }
            _ => path.clone(),
        };
        self.writes.note(Written::Property(target, path));
    }

    pub(super) fn store_at(&mut self, target: Target, path: &[&str], value: Value) -> Result<(), Diagnostic> {
        // A node's material is compared first, below, so that setting the one it shows does not give it a copy.
        if path.is_empty() && !matches!(target, Target::Node(_, Part::Material)) {
            return self.store(target, value);
        }
        let mut whole = self.whole(target);
        if !matches!(target, Target::Node(_, Part::Trail)) {
            self.check_present(target, &whole, path)?;
        }
        let field = descend(&mut whole, path, true)?;
        if *field != value {
            *field = value;
            self.store(target, whole)?;
        } else if !path.is_empty() {
            self.give_own_material(target);
        }
        Ok(())
    }

    /// Gives a node its own copy of a named or inherited material. Any write to a field does, even of an equal value.
    #[inline]
    fn give_own_material(&mut self, target: Target) {
        if let Target::Node(node, Part::Material) = target
            && !matches!(self.content(node).paint, Some(Paint::Own { .. }))
        {
            let paint = Paint::own(self.material(node).clone());
            Arc::make_mut(self.contents.get_mut(node.index())).paint = Some(paint);
        }
    }

    fn check_present(&self, target: Target, whole: &Value, path: &[&str]) -> Result<(), Diagnostic> {
        match target {
            Target::Node(node, part) if whole.is_null() && !path.is_empty() => {
                let problem = Diagnostic::error(format!("`{}` has no {}", self.path(node), part.name()));
                Err(problem.hint(format!("give it `{}` in the scene", part.name())))
            }
            _ => Ok(()),
        }
    }

    pub(super) fn whole(&self, target: Target) -> Value {
        match target {
            Target::Settings => to_json(&self.settings),
            Target::Material(index) => to_json(&self.materials[index]),
            Target::Node(node, Part::Material) => to_json(self.material(node)),
            Target::Node(node, part) => part_of(self.content(node), part),
        }
    }

    pub(super) fn store(&mut self, target: Target, whole: Value) -> Result<(), Diagnostic> {
        match target {
            Target::Settings => {
                let mut settings: Settings = from_json(whole)?;
                self.catalog.resolve_settings(&mut settings)?;
                if *self.settings != settings {
                    self.settings = Arc::new(settings);
                }
            }
            Target::Material(index) => {
                let mut material = from_json(whole)?;
                self.catalog.resolve_material(&mut material)?;
                if *self.materials[index] != material {
                    Arc::make_mut(&mut self.materials)[index] = Arc::new(material);
                }
            }
            Target::Node(node, part) => {
                if let Some(content) = self.content(node).with_part(part, whole, &self.catalog)? {
                    *self.contents.get_mut(node.index()) = Arc::new(content);
                    self.follow_part(node, part);
                }
            }
        }
        Ok(())
    }

    /// Brings up to date what depends on a part that has changed.
    fn follow_part(&mut self, node: NodeId, part: Part) {
        match part {
            Part::Trail => self.follow_with_trail(node.slot(), self.content(node).trail.is_some()),
            Part::Animation => self.play_clip(node.slot()),
            Part::Body | Part::Joint => self.bodies.list(node.slot(), true),
            Part::Combine => self.has_operands = true,
            Part::Variant => self.update_looks(node.slot()),
            _ => {}
        }
    }
}

/// A `Part` as JSON. For a material it gives only the node's own, and null for a named one.
pub(super) fn part_of(content: &Content, part: Part) -> Value {
    counted(content.part_as_json(part))
}

/// Charges the script for making this JSON, and for reading it back, which usually follows.
fn counted(json: Value) -> Value {
    fn size(json: &Value) -> usize {
        match json {
            Value::Array(items) => 1 + items.iter().map(size).sum::<usize>(),
            Value::Object(fields) => 1 + fields.values().map(|field| 3 + size(field)).sum::<usize>(),
            _ => 1,
        }
    }
    super::storage::effort::add(20 * size(&json));
    json
}

fn to_json(value: &impl Serialize) -> Value {
    counted(serde_json::to_value(value).unwrap_or_default())
}

/// Follows `path` into `value`. With `create`, missing parents, such as the fog, are made with their defaults.
pub(super) fn descend<'a>(mut value: &'a mut Value, path: &[&str], create: bool) -> Result<&'a mut Value, Diagnostic> {
    for (depth, &step) in path.iter().enumerate() {
        // A scene need not list a morph target for a script to set it.
        let may_be_new = create && path[..depth].last() == Some(&"morphs");
        let is_variant = |name: &String| name != step && name.starts_with(char::is_uppercase);
        if value.as_object().is_some_and(|fields| {
            fields.len() == 1 && fields.keys().all(is_variant) && fields.values().all(Value::is_object)
        }) {
            value = value.as_object_mut().and_then(|variant| variant.values_mut().next()).expect("checked above");
        }
        let missing = || Diagnostic::error(format!("there is no field `{step}` here"));
        value = match value {
            Value::Null if create => &mut value[step],
            Value::Null => return Err(missing().hint("what holds it is not set in the scene")),
            Value::Object(fields) if !fields.contains_key(step) && !may_be_new => {
                return Err(missing().suggest(step, fields.keys()));
            }
            Value::Object(fields) => fields.entry(step).or_insert(Value::Null),
            Value::Array(items) => {
                step.parse().ok().and_then(|index: usize| items.get_mut(index)).ok_or_else(missing)?
            }
            _ => return Err(missing()),
        };
    }
    Ok(value)
}
