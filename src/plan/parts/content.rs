//! The parts that a node can have. Each is declared once, here, and held as `held.rs` describes.

use std::sync::Arc;

use serde_json::Value as Json;

use super::held::{Context, Held};
use super::morph::Morphing;
use crate::asset::Model;
use crate::diagnostic::Diagnostic;
use crate::format::{
    Access, Animation, Body, Combine, FieldPath, FieldValue, Fraction, Joint, Lens, Light, ModelPoints, Node, Section,
    Trail,
};
use crate::plan::{Catalog, Drawing, Paint};

/// Each line gives a variant of `Part`, the field of `Node` that it is written in, and its field of `Content`.
macro_rules! parts {
    ($($(#[$meta:meta])* $part:ident($written:ident) => $field:ident: $type:ty,)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum Part {
            $($(#[$meta])* $part,)*
        }

        impl Part {
            pub const ALL: [Self; [$(Part::$part),*].len()] = [$(Self::$part),*];

            /// The node's field that holds it.
            pub fn name(self) -> &'static str {
                match self {
                    $(Self::$part => stringify!($written),)*
                }
            }
        }

        /// What is at a node, apart from its place.
        #[derive(Clone, Debug, Default)]
        pub struct Content {
            $($(#[$meta])* pub $field: Option<$type>,)*
            pub model: Option<Arc<Model>>,
        }

        impl Content {
            /// Takes those of a written node's parts that the planner need not resolve.
            pub(crate) fn take_plain_parts(&mut self, node: &Node) {
                $(if let Some(part) = node.$written.as_ref().and_then(<$type>::as_written) {
                    self.$field = Some(part);
                })*
            }

            /// One `Part`, for access by field. For a material it gives only the node's own.
            #[inline]
            pub fn part(&self, part: Part) -> Option<&dyn Access> {
                match part {
                    $(Part::$part => Some(<$type>::value(self.$field.as_ref(), self)?),)*
                }
            }

            /// The `part` as serde writes it, or null.
            pub fn part_as_json(&self, part: Part) -> Json {
                let json = match part {
                    $(Part::$part => serde_json::to_value(<$type>::value(self.$field.as_ref(), self)),)*
                };
                json.unwrap_or_default()
            }

            /// This with one part replaced, or removed by null. `None` if that changes nothing.
            pub fn with_part(&self, part: Part, json: Json, catalog: &Arc<Catalog>) -> Result<Option<Self>, Diagnostic> {
                let context = Context { catalog, model: self.model.as_deref() };
                match part {
                    $(Part::$part => {
                        let old = self.$field.as_ref();
                        let new = (!json.is_null()).then(|| <$type>::from_json(json, old, context)).transpose()?;
                        let is_same = <$type>::is_same(old, new.as_ref(), self);
                        (!is_same).then(|| Self { $field: new, ..self.clone() }.after_change_to(part)).transpose()
                    })*
                }
            }

            #[inline]
            fn write_one_part(
                &mut self,
                part: Part,
                path: &FieldPath,
                value: FieldValue,
                catalog: &Arc<Catalog>,
            ) -> Result<(), Diagnostic> {
                let context = Context { catalog, model: self.model.as_deref() };
                match part {
                    $(Part::$part => <$type>::write_field(&mut self.$field, path, value, context),)*
                }
            }
        }
    };
}

parts! {
    Light(light) => light: Arc<Light>,
    Lens(camera) => lens: Arc<Lens>,
    Shape(shape) => drawing: Arc<Drawing>,
    /// While there is one, `drawing` is the shape as it has morphed.
    Morph(morph) => morph: Arc<Morphing>,
    /// It passes down to descendants. Writing a field gives the node a material of its own, and the whole may
    /// also be set to a name.
    Material(material) => paint: Paint,
    Mirror(mirror) => mirror: bool,
    Combine(combine) => combine: Arc<Combine>,
    Body(body) => body: Arc<Body>,
    Joint(joint) => joint: Arc<Joint>,
    Trail(trail) => trail: Arc<Trail>,
    Animation(animation) => animation: Arc<Animation>,
    ModelPoints(model_points) => model_points: Arc<ModelPoints>,
    Variant(variant) => variant: Arc<String>,
    Opacity(opacity) => opacity: Fraction,
    Section(section) => section: Arc<Section>,
}

impl Content {
    /// Writes a value that `Access::compare` has found `Different`. On an error nothing changes.
    #[inline]
    pub fn write_field(
        &mut self,
        part: Part,
        path: &FieldPath,
        value: FieldValue,
        catalog: &Arc<Catalog>,
    ) -> Result<(), Diagnostic> {
        if self.morph.is_none() {
            return self.write_one_part(part, path, value, catalog);
        }
        let mut changed = self.clone();
        changed.write_one_part(part, path, value, catalog)?;
        changed.after_change_to(part).map(|changed| *self = changed)
    }

    fn after_change_to(mut self, part: Part) -> Result<Self, Diagnostic> {
        if matches!(part, Part::Shape | Part::Morph) {
            self.apply_morph()?;
        }
        Ok(self)
    }

    pub(crate) fn apply_morph(&mut self) -> Result<(), Diagnostic> {
        self.drawing = self.drawing.as_ref().map(|drawing| drawing.under(self.morph.as_ref())).transpose()?;
        Ok(())
    }

    /// Roughly the memory of the parts that `other` does not share, leaving out any mesh built from them.
    pub fn bytes_apart_from(&self, other: &Self) -> usize {
        let own = Part::ALL.into_iter().filter_map(|part| {
            self.part(part).filter(|&own| other.part(part).is_none_or(|theirs| !std::ptr::addr_eq(own, theirs)))
        });
        let drape = self.drawing.as_ref().and_then(|drawing| drawing.drape());
        own.map(|part| size_of_val(part) + part.heap_bytes()).sum::<usize>()
            + drape.map_or(0, |(_, places)| size_of_val(&**places))
    }

    pub fn concerns_physics(&self) -> bool {
        self.body.is_some() || self.joint.is_some()
    }

    /// The node's own, before that of the nodes above it is multiplied in.
    #[inline]
    pub fn opacity(&self) -> f64 {
        self.opacity.map_or(1.0, |opacity| opacity.0)
    }

    /// Lines, labels, captions and flat shapes have colours of their own, which a material from above would spoil.
    pub fn takes_paint_from_above(&self) -> bool {
        self.drawing.as_ref().is_none_or(|drawing| drawing.is_lit() || drawing.model_cloud().is_some())
    }

    /// Whether a script's colour for an ancestor applies here: it does to solids and a model's lines, not to lights.
    pub fn takes_color_from_above(&self) -> bool {
        self.paint.is_none()
            && self.drawing.as_ref().map_or(self.light.is_none(), |drawing| drawing.shape.is_none() || drawing.is_lit())
    }

    /// Whether a script's colour for the node is meant for what is below it.
    pub fn passes_color_down(&self) -> bool {
        self.model.is_some() || (self.drawing.is_none() && self.light.is_none())
    }
}
