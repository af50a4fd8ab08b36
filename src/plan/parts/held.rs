//! How each kind of part is held in a `Content`, and checked when a script changes it.

use std::sync::{Arc, LazyLock};

use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value as Json;

use super::morph::Morphing;
use crate::animation;
use crate::asset::Model;
use crate::diagnostic::Diagnostic;
use crate::format::{
    Access, Animation, Body, Combine, FieldPath, FieldValue, Fraction, Joint, Lens, Light, Material, ModelPoints,
    Morph, Named, Section, Shape, Trail,
};
use crate::plan::{Catalog, Content, Drawing, Paint, check_lens};

/// What a part is checked against.
#[derive(Clone, Copy)]
pub(super) struct Context<'a> {
    pub catalog: &'a Arc<Catalog>,
    pub model: Option<&'a Model>,
}

pub(super) trait Held: Sized {
    /// As a `Node` has it.
    type Written;
    /// As scripts see it.
    type Value: Access + Serialize + PartialEq;

    /// `None` if the planner must resolve it.
    fn as_written(_written: &Self::Written) -> Option<Self> {
        None
    }

    fn value<'a>(held: Option<&'a Self>, content: &Content) -> Option<&'a Self::Value>;

    fn is_same(old: Option<&Self>, new: Option<&Self>, content: &Content) -> bool {
        Self::value(old, content) == Self::value(new, content)
    }

    fn from_json(json: Json, old: Option<&Self>, context: Context) -> Result<Self, Diagnostic>;

    fn write_field(
        held: &mut Option<Self>,
        path: &FieldPath,
        value: FieldValue,
        context: Context,
    ) -> Result<(), Diagnostic>;
}

/// Parses a type of the scene format from JSON. An error has no source location.
pub fn from_json<T: DeserializeOwned>(json: Json) -> Result<T, Diagnostic> {
    serde_json::from_value(json).map_err(|error| Diagnostic::error(error.to_string()))
}

/// A part that is held just as it is written.
pub(super) trait Plain: Access + Clone + PartialEq + Serialize + DeserializeOwned + 'static {
    /// The value that applies to a node, which may be a default where it holds none.
    fn in_effect(held: Option<&Self>, _has_model: bool) -> Option<&Self> {
        held
    }

    /// Checks the rules that need more than one field's value.
    fn check(&self, _context: Context) -> Result<(), Diagnostic> {
        Ok(())
    }
}

impl Plain for Light {}

impl Plain for Combine {}

impl Plain for Trail {}

impl Plain for Section {}

impl Plain for Body {}

impl Plain for Joint {
    fn check(&self, _: Context) -> Result<(), Diagnostic> {
        self.fault().map_or(Ok(()), |(_, problem)| Err(problem))
    }
}

impl Plain for Lens {
    fn check(&self, _: Context) -> Result<(), Diagnostic> {
        check_lens(self)
    }
}

impl Plain for Animation {
    fn in_effect(held: Option<&Self>, has_model: bool) -> Option<&Self> {
        static FIRST_CLIP: LazyLock<Animation> = LazyLock::new(Animation::default);
        has_model.then(|| held.unwrap_or(&FIRST_CLIP))
    }

    fn check(&self, context: Context) -> Result<(), Diagnostic> {
        context.model.map_or(Ok(()), |model| animation::check(model, self).map_err(|(_, problem)| problem))
    }
}

/// The name of a model's variant.
impl Plain for String {
    fn in_effect(held: Option<&Self>, has_model: bool) -> Option<&Self> {
        static OWN_MATERIALS: String = String::new();
        has_model.then(|| held.unwrap_or(&OWN_MATERIALS))
    }

    fn check(&self, context: Context) -> Result<(), Diagnostic> {
        context.model.map_or(Ok(()), |model| animation::check_variant(model, self))
    }
}

impl Plain for ModelPoints {
    fn in_effect(held: Option<&Self>, has_model: bool) -> Option<&Self> {
        has_model.then(|| held.unwrap_or(&Self { size: None, pixels: None }))
    }
}

impl<T: Plain> Held for Arc<T> {
    type Written = Self;
    type Value = T;

    fn as_written(written: &Self) -> Option<Self> {
        Some(written.clone())
    }

    #[inline]
    fn value<'a>(held: Option<&'a Self>, content: &Content) -> Option<&'a T> {
        T::in_effect(held.map(Arc::as_ref), content.model.is_some())
    }

    fn from_json(json: Json, _: Option<&Self>, context: Context) -> Result<Self, Diagnostic> {
        let part: T = from_json(json)?;
        part.check(context).map(|()| Arc::new(part))
    }

    fn write_field(
        held: &mut Option<Self>,
        path: &FieldPath,
        value: FieldValue,
        context: Context,
    ) -> Result<(), Diagnostic> {
        let Some(mut part) = T::in_effect(held.as_deref(), context.model.is_some()).cloned() else { return Ok(()) };
        path.write(&mut part, value);
        part.check(context)?;
        match held.as_mut().and_then(Arc::get_mut) {
            Some(unshared) => *unshared = part,
            None => *held = Some(Arc::new(part)),
        }
        Ok(())
    }
}

/// A part that is one small value, which every node has.
pub(super) trait Scalar: Access + Copy + PartialEq + Serialize + DeserializeOwned + 'static {
    /// What a node that holds none has.
    const USUAL: &'static Self;
}

/// Whether a node is a mirror.
impl Scalar for bool {
    const USUAL: &'static Self = &false;
}

/// A node's opacity.
impl Scalar for Fraction {
    const USUAL: &'static Self = &Self(1.0);
}

impl<T: Scalar> Held for T {
    type Written = Self;
    type Value = Self;

    fn as_written(written: &Self) -> Option<Self> {
        Some(*written)
    }

    fn value<'a>(held: Option<&'a Self>, _: &Content) -> Option<&'a Self> {
        held.or(Some(T::USUAL))
    }

    fn from_json(json: Json, _: Option<&Self>, _: Context) -> Result<Self, Diagnostic> {
        from_json(json)
    }

    fn write_field(held: &mut Option<Self>, path: &FieldPath, value: FieldValue, _: Context) -> Result<(), Diagnostic> {
        path.write(held.get_or_insert(*T::USUAL), value);
        Ok(())
    }
}

impl Held for Arc<Drawing> {
    type Written = Arc<Shape>;
    type Value = Shape;

    #[inline]
    fn value<'a>(held: Option<&'a Self>, _: &Content) -> Option<&'a Shape> {
        held?.shape.as_deref()
    }

    fn from_json(json: Json, old: Option<&Self>, context: Context) -> Result<Self, Diagnostic> {
        Drawing::scripted(from_json(json)?, old.map(Arc::as_ref), context.catalog).map(Arc::new)
    }

    fn write_field(
        held: &mut Option<Self>,
        path: &FieldPath,
        value: FieldValue,
        context: Context,
    ) -> Result<(), Diagnostic> {
        // A shape's lists are shared, so this copies none of them.
        let Some(mut shape) = held.as_ref().and_then(|old| old.shape.as_deref()).cloned() else { return Ok(()) };
        path.write(&mut shape, value);
        *held = Some(Arc::new(Drawing::scripted(shape, held.as_deref(), context.catalog)?));
        Ok(())
    }
}

impl Held for Arc<Morphing> {
    type Written = Arc<Morph>;
    type Value = Morph;

    fn value<'a>(held: Option<&'a Self>, _: &Content) -> Option<&'a Morph> {
        Some(&held?.written)
    }

    fn from_json(json: Json, old: Option<&Self>, context: Context) -> Result<Self, Diagnostic> {
        Morphing::scripted(from_json(json)?, old.map(Arc::as_ref), context.catalog).map(Arc::new)
    }

    fn write_field(
        held: &mut Option<Self>,
        path: &FieldPath,
        value: FieldValue,
        context: Context,
    ) -> Result<(), Diagnostic> {
        let Some(mut morph) = held.as_ref().map(|old| old.written.clone()) else { return Ok(()) };
        path.write(&mut morph, value);
        *held = Some(Arc::new(Morphing::scripted(morph, held.as_deref(), context.catalog)?));
        Ok(())
    }
}

impl Held for Paint {
    type Written = Named<Material>;
    type Value = Material;

    #[inline]
    fn value<'a>(held: Option<&'a Self>, _: &Content) -> Option<&'a Material> {
        if let Some(Self::Own { material, .. }) = held { Some(material) } else { None }
    }

    fn is_same(old: Option<&Self>, new: Option<&Self>, _: &Content) -> bool {
        old == new
    }

    fn from_json(json: Json, _: Option<&Self>, context: Context) -> Result<Self, Diagnostic> {
        if let Json::String(name) = &json {
            return context.catalog.material_index(name).map(Self::Named);
        }
        let mut material = from_json(json)?;
        context.catalog.resolve_material(&mut material)?;
        Ok(Self::own(Arc::new(material)))
    }

    fn write_field(held: &mut Option<Self>, path: &FieldPath, value: FieldValue, _: Context) -> Result<(), Diagnostic> {
        if let Some(Self::Own { material, family }) = held {
            path.write(Arc::<Material>::make_mut(material), value);
            family.take();
        }
        Ok(())
    }
}
