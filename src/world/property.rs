//! Reading and writing any field of a light, a material, a shape or the scene's settings by its name.
//!
//! Values pass through the format's own serde types, so scripts get the names and checks that files do.
//! They are JSON: an enum is `{"Phong": {..}}`, though a field's path skips the variant's name.

use std::sync::Arc;

use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

use super::writes::Written;
use super::{NodeId, World};
use crate::animation;
use crate::diagnostic::Diagnostic;
use crate::format::{Animation, Lens, Material, Settings, Shape};
use crate::plan::{Content, Paint, check_lens};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Part {
    Light,
    Lens,
    Shape,
    /// Writing a field gives the node a material of its own. The whole may also be set to a name.
    Material,
    Trail,
    Animation,
}

impl Part {
    pub const ALL: [Self; 6] = [Self::Light, Self::Lens, Self::Shape, Self::Material, Self::Trail, Self::Animation];

    /// The node's field that holds it.
    pub fn name(self) -> &'static str {
        match self {
            Self::Light => "light",
            Self::Lens => "camera",
            Self::Shape => "shape",
            Self::Material => "material",
            Self::Trail => "trail",
            Self::Animation => "animation",
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Target {
    Node(NodeId, Part),
    /// One of the scene's `materials`, by `Catalog::material_index`.
    Material(usize),
    Settings,
}

impl World {
    /// The value at a path of field names and list indices. The empty path gives the whole, which
    /// is null if the node has none. A problem has no place.
    pub fn property(&self, target: Target, path: &[&str]) -> Result<Value, Diagnostic> {
        let mut whole = self.whole(target);
        self.check_present(target, &whole, path)?;
        Ok(descend(&mut whole, path, false)?.take())
    }

    /// Null removes what is optional.
    pub fn set_property(&mut self, target: Target, path: &[&str], value: Value) -> Result<(), Diagnostic> {
        let mut whole = self.whole(target);
        if !matches!(target, Target::Node(_, Part::Trail)) {
            self.check_present(target, &whole, path)?;
        }
        let field = descend(&mut whole, path, true)?;
        if *field != value {
            *field = value;
            self.store(target, whole)?;
        }
        self.writes.note(Written::Property(Arc::new((target, path.iter().map(|&step| step.to_owned()).collect()))));
        Ok(())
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
                let material = self.resolved_material(whole)?;
                if self.materials[index] != material {
                    Arc::make_mut(&mut self.materials)[index] = material;
                }
            }
            Target::Node(node, part) => self.store_part(node, part, whole)?,
        }
        Ok(())
    }

    fn store_part(&mut self, node: NodeId, part: Part, whole: Value) -> Result<(), Diagnostic> {
        let mut content = self.content(node).clone();
        match part {
            Part::Light => content.light = from_json(whole)?,
            Part::Trail => content.trail = from_json(whole)?,
            Part::Lens => {
                content.lens = from_json::<Option<Arc<Lens>>>(whole)?;
                content.lens.as_deref().map_or(Ok(()), check_lens)?;
            }
            Part::Shape => {
                content.drawing =
                    from_json::<Option<Shape>>(whole)?.map(|shape| self.catalog.drawing(shape)).transpose()?;
            }
            Part::Animation => {
                content.animation = from_json(whole)?;
                if let Some((model, playback)) = content.model.as_ref().zip(content.animation.as_ref()) {
                    animation::check(model, playback).map_err(|(_, problem)| problem)?;
                }
            }
            Part::Material => {
                content.paint = match whole {
                    Value::Null => None,
                    Value::String(name) => Some(Paint::Named(self.catalog.material_index(&name)?)),
                    whole => Some(Paint::own(self.resolved_material(whole)?)),
                };
            }
        }
        // Scripts often write what is already there, and any change here regroups all that is drawn.
        let old = self.content(node);
        let unchanged = match part {
            Part::Material => old.paint == content.paint,
            _ => part_of(old, part) == part_of(&content, part),
        };
        if !unchanged {
            self.follow_with_trail(node.slot(), content.trail.is_some());
            *self.contents.get_mut(node.index()) = Arc::new(content);
            if part == Part::Animation {
                self.play_clip(node.slot());
            }
        }
        Ok(())
    }

    fn resolved_material(&self, whole: Value) -> Result<Arc<Material>, Diagnostic> {
        let mut material = from_json(whole)?;
        self.catalog.resolve_material(&mut material)?;
        Ok(Arc::new(material))
    }
}

/// For a material, only the node's own, and null for a name.
pub(super) fn part_of(content: &Content, part: Part) -> Value {
    match part {
        Part::Light => to_json(&content.light),
        Part::Lens => to_json(&content.lens),
        Part::Shape => to_json(&content.drawing.as_ref().map(|drawing| &drawing.shape)),
        Part::Trail => to_json(&content.trail),
        Part::Animation => {
            to_json(&content.model.as_ref().map(|_| Animation::clone(&content.animation.clone().unwrap_or_default())))
        }
        Part::Material => match &content.paint {
            Some(Paint::Own { material, .. }) => to_json(material),
            _ => Value::Null,
        },
    }
}

fn to_json(value: &impl Serialize) -> Value {
    serde_json::to_value(value).unwrap_or_default()
}

fn from_json<T: DeserializeOwned>(value: Value) -> Result<T, Diagnostic> {
    serde_json::from_value(value).map_err(|error| Diagnostic::error(error.to_string()))
}

/// With `create`, what is left out on the way, such as the fog, is made with its defaults.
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
