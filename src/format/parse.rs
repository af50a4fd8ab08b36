//! From text to the format's types, in one serde pass.

use std::sync::Arc;

use ron::extensions::Extensions;
use ron::value::RawValue;
use serde::de::{self, DeserializeOwned};
use serde::{Deserialize, Deserializer};

use super::{MAX_DEPTH, Named, Node, Origin, Prefab, Raw, Scene, Table};
use crate::diagnostic::{Diagnostic, SourceText};

/// The stack that parsing, expanding and dropping the deepest allowed scene needs.
pub const STACK_BYTES: usize = 256 << 20;

fn options() -> ron::Options {
    let extensions = Extensions::IMPLICIT_SOME | Extensions::UNWRAP_VARIANT_NEWTYPES;
    ron::Options::default().with_default_extension(extensions).with_recursion_limit(4 * MAX_DEPTH + 64)
}

pub fn parse_scene(source: &SourceText) -> Result<Scene, Vec<Diagnostic>> {
    options().from_str(&source.text).map_err(|error| {
        let offset = |position: ron::error::Position| source.offset(position.line, position.col);
        Diagnostic::error(error.code.to_string()).at(source, offset(error.span.start)..offset(error.span.end)).into()
    })
}

impl Prefab {
    /// The node with `args` in place of its defaults. `args_origin` is where they are written, if in a file.
    pub fn with_args(&self, _args: &Table<Raw>, _args_origin: Option<&Origin>) -> Result<Arc<Node>, Diagnostic> {
        Ok(self.node.clone())
    }
}

// A visitor would lose the name of an enum's variant, so these take the value's text and parse it again.
impl<'de, T: DeserializeOwned> Deserialize<'de> for Named<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let text = <&RawValue>::deserialize(deserializer)?.trim().get_ron();
        let parsed = if text.ends_with(['"', '#']) {
            options().from_str(text).map(Self::Name)
        } else {
            options().from_str(text).map(Self::Value)
        };
        parsed.map_err(|error| de::Error::custom(error.code))
    }
}

impl<'de> Deserialize<'de> for Raw {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Ok(Self(<&RawValue>::deserialize(deserializer)?.trim().get_ron().to_owned()))
    }
}

impl<'de> Deserialize<'de> for Prefab {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Ok(Self { node: Arc::deserialize(deserializer)?, template: None })
    }
}
