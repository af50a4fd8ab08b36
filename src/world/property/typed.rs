//! Reading and writing one field with no JSON, as scripts do in every tick.

use std::sync::Arc;

use super::{Part, Target};
use crate::diagnostic::Diagnostic;
use crate::format::{Access, FieldPath, FieldValue, Fit, Material, Reading, Settings, Shape, Tail};
use crate::plan::Paint;
use crate::world::storage::effort;
use crate::world::{NodeId, World};

impl World {
    /// As `property`, with the same problems.
    #[inline]
    pub fn read_field(&self, target: Target, path: &FieldPath) -> Result<Reading<'_>, Diagnostic> {
        match self.find_field(target, path) {
            Some(field) => Ok(field.read()),
            None if path.is_empty() => Ok(Reading::Nothing),
            None => Err(self.missing_field(target, path)),
        }
    }

    /// As `set_property`, with the same checks and problems. A problem leaves all as it was.
    #[inline]
    pub fn write_field(&mut self, target: Target, path: &FieldPath, value: FieldValue) -> Result<(), Diagnostic> {
        self.store_field(target, path, value).map(|()| self.note_property(target, path))
    }

    /// As `write_field`, for a write that no script made.
    #[inline]
    pub(in crate::world) fn store_field(
        &mut self,
        target: Target,
        path: &FieldPath,
        value: FieldValue,
    ) -> Result<(), Diagnostic> {
        let fit = self.find_field(target, path).map_or(Fit::Unknown, |field| field.compare(value));
        self.write_fitted(target, path, value, fit)
    }

    /// As `write_field`, for the end of a list. Does nothing and gives `None` if the value needs the JSON route.
    pub fn write_tail(&mut self, target: Target, path: &FieldPath, tail: &Tail) -> Option<Result<(), Diagnostic>> {
        let fit = self.find_field(target, path)?.compare(FieldValue::Tail(tail));
        let written = (fit != Fit::Unknown).then(|| self.write_fitted(target, path, FieldValue::Tail(tail), fit))?;
        Some(written.map(|()| self.note_property(target, path)))
    }

    #[inline]
    fn write_fitted(
        &mut self,
        target: Target,
        path: &FieldPath,
        value: FieldValue,
        fit: Fit,
    ) -> Result<(), Diagnostic> {
        match fit {
            Fit::Same => self.give_own_material(target),
            // The strings in materials and settings name files, which must be resolved.
            Fit::Different if target.is_resolved() && self.find_field(target, path).is_some_and(Access::is_string) => {
                self.write_through_json(target, path, value)?;
            }
            Fit::Different => {
                self.give_own_material(target);
                self.change_field(target, path, value)?;
            }
            Fit::Unknown if self.has_named_material(target, path, value) => {}
            Fit::Unknown => self.write_through_json(target, path, value)?,
        }
        Ok(())
    }

    #[inline]
    pub fn has_field(&self, target: Target, path: &FieldPath) -> bool {
        self.find_field(target, path).is_some()
    }

    #[inline]
    fn find_field(&self, target: Target, path: &FieldPath) -> Option<&dyn Access> {
        path.find(match target {
            Target::Settings => &*self.settings,
            Target::Material(index) => &*self.materials[index],
            Target::Node(node, Part::Material) => &**self.material(node),
            Target::Node(node, part) => self.content(node).part(part)?,
        })
    }

    fn change_field(&mut self, target: Target, path: &FieldPath, value: FieldValue) -> Result<(), Diagnostic> {
        match target {
            Target::Settings => path.write(Arc::<Settings>::make_mut(&mut self.settings), value),
            Target::Material(index) => {
                path.write(Arc::<Material>::make_mut(&mut Arc::make_mut(&mut self.materials)[index]), value);
            }
            Target::Node(node, part) => {
                effort::add(if part == Part::Shape { self.steps_to_check_shape(node, path) } else { 0 });
                Arc::make_mut(self.contents.get_mut(node.index())).write_field(part, path, value, &self.catalog)?;
                self.follow_part(node, part);
            }
        }
        Ok(())
    }

    /// An upper bound on the steps that `check_shape` takes after a write to `path`.
    fn steps_to_check_shape(&self, node: NodeId, path: &FieldPath) -> usize {
        let Some(shape) = self.content(node).drawing.as_ref().and_then(|drawing| drawing.shape.as_deref()) else {
            return 0;
        };
        let (bytes, mut steps) = (shape.heap_bytes(), path.steps());
        let (field, is_of_item) = (steps.next().unwrap_or_default(), steps.next().is_some());
        let looking = match shape {
            // An outline is checked by filling it in.
            Shape::Extrusion(_) if matches!(field, "points" | "holes") => 8 * bytes,
            Shape::Line(line) if !line.curved && bytes < 1 << 23 => 0,
            Shape::Tube(tube) if !tube.curved && bytes < 1 << 20 => bytes / 256,
            Shape::Mesh(_) if is_of_item && !matches!(field, "indices" | "normals") => 0,
            Shape::Points(_) => 0,
            Shape::HeightField(land) => 8 * land.heights.len(),
            _ => bytes / 16,
        };
        100 + looking + if is_of_item { 200 } else { 0 }
    }

    /// Whether the write gives a node the named material that it has.
    fn has_named_material(&self, target: Target, path: &FieldPath, value: FieldValue) -> bool {
        let (Target::Node(node, Part::Material), FieldValue::Text(name)) = (target, value) else { return false };
        path.is_empty()
            && matches!(self.content(node).paint, Some(Paint::Named(_)))
            && self.material_name(node) == Some(name)
    }

    #[cold]
    fn write_through_json(&mut self, target: Target, path: &FieldPath, value: FieldValue) -> Result<(), Diagnostic> {
        let steps = Vec::from_iter(path.steps());
        let json = value.to_json(steps.contains(&"uniforms")).map_err(|error| Diagnostic::error(error.to_string()))?;
        self.store_at(target, &steps, json)
    }

    #[cold]
    fn missing_field(&self, target: Target, path: &FieldPath) -> Diagnostic {
        let steps = Vec::from_iter(path.steps());
        // If JSON finds the path, it names a colour's channel by index, which only the JSON form allows.
        let channel = || Diagnostic::error(format!("there is no field `{}` here", steps[steps.len() - 1]));
        self.property(target, &steps).err().unwrap_or_else(channel)
    }
}
