//! Turns the JSON Schema that `schemars` derives into the kinds that RON distinguishes.

use std::ops::Bound;

use serde_json::Value as Json;

use super::{Choice, Definitions, Field, Kind, Limits, Record, Variant};
use crate::format::Scene;

pub fn definitions() -> Definitions {
    let mut generator = schemars::SchemaGenerator::default();
    generator.subschema_for::<Scene>();
    let reader = Reader { schemas: generator.definitions() };
    let mut definitions = Definitions::default();
    for (name, schema) in reader.schemas {
        let (name, doc) = (name.clone(), doc(schema));
        if let Some(properties) = schema["properties"].as_object() {
            let fields = properties.iter().map(|(name, schema)| reader.field(name, schema)).collect();
            definitions.records.insert(name.clone(), Record { name, doc, fields });
        } else if is_choice(schema) {
            let variants = reader.variants(schema);
            definitions.choices.insert(name.clone(), Choice { name, doc, variants });
        }
    }
    definitions
}

struct Reader<'s> {
    schemas: &'s serde_json::Map<String, Json>,
}

impl Reader<'_> {
    fn field(&self, name: &str, schema: &Json) -> Field {
        Field { name: name.to_owned(), doc: doc(schema), kind: self.kind(schema), default: schema["default"].clone() }
    }

    fn variants(&self, schema: &Json) -> Vec<Variant> {
        if let Some(alternatives) = schema["oneOf"].as_array() {
            return alternatives.iter().flat_map(|alternative| self.variants(alternative)).collect();
        }
        if let Some((name, content)) = schema["properties"].as_object().and_then(|tagged| tagged.iter().next()) {
            // A variant with fields is usually documented on its struct.
            let documented = if schema["description"].is_string() { schema } else { self.referred(content) };
            return vec![Variant { name: name.clone(), doc: doc(documented), content: Some(self.kind(content)) }];
        }
        let names = list(&schema["enum"]).iter().chain([&schema["const"]]).filter_map(Json::as_str);
        names.map(|name| Variant { name: name.to_owned(), doc: doc(schema), content: None }).collect()
    }

    fn referred<'j>(&'j self, schema: &'j Json) -> &'j Json {
        reference(schema).and_then(|name| self.schemas.get(name)).unwrap_or(schema)
    }

    fn kind(&self, schema: &Json) -> Kind {
        if let Some(name) = reference(schema) {
            return self.named_kind(name, self.referred(schema));
        }
        if let Some(alternatives) = schema["anyOf"].as_array() {
            let written = alternatives.iter().filter(|alternative| alternative["type"] != "null");
            return match &written.map(|alternative| self.kind(alternative)).collect::<Vec<_>>()[..] {
                [only] => only.clone(),
                [Kind::Text, inner] => Kind::Named(Box::new(inner.clone())),
                _ => Kind::Any,
            };
        }
        let types = list(&schema["type"]).iter().chain([&schema["type"]]);
        match types.filter_map(Json::as_str).find(|name| *name != "null") {
            Some(number @ ("number" | "integer")) => Kind::Number(Limits {
                whole: number == "integer",
                min: bound(&schema["minimum"], &schema["exclusiveMinimum"]),
                max: bound(&schema["maximum"], &schema["exclusiveMaximum"]),
            }),
            Some("boolean") => Kind::Bool,
            Some("string") => Kind::Text,
            Some("array") => self.sequence(schema),
            Some("object") => Kind::Table(Box::new(self.kind(&schema["additionalProperties"]))),
            _ => Kind::Any,
        }
    }

    /// The types named here have a custom `Deserialize`, which accepts spellings that their schema does not show.
    fn named_kind(&self, name: &str, schema: &Json) -> Kind {
        match name {
            "Color" => Kind::Color,
            "Tint" => Kind::Tint,
            "Scale" => Kind::Scale,
            "Uniform" => Kind::Uniform,
            "Prefab" => Kind::Prefab,
            "WrittenTrack" => Kind::Track,
            "Raw" => Kind::Any,
            "Texture" => Kind::Named(Box::new(self.kind(schema))),
            _ if schema["properties"].is_object() => Kind::Record(name.to_owned()),
            _ if is_choice(schema) => Kind::Choice(name.to_owned()),
            _ => self.kind(schema),
        }
    }

    fn sequence(&self, schema: &Json) -> Kind {
        match (schema["prefixItems"].as_array(), schema["maxItems"].as_u64()) {
            (Some(items), _) => Kind::Tuple(items.iter().map(|item| self.kind(item)).collect()),
            (None, Some(length)) if schema["minItems"] == length => {
                Kind::Tuple(vec![self.kind(&schema["items"]); length as usize])
            }
            _ => Kind::List(Box::new(self.kind(&schema["items"]))),
        }
    }
}

fn is_choice(schema: &Json) -> bool {
    schema["oneOf"].is_array() || schema["enum"].is_array()
}

fn reference(schema: &Json) -> Option<&str> {
    schema["$ref"].as_str()?.rsplit('/').next()
}

fn list(json: &Json) -> &[Json] {
    json.as_array().map_or(&[], Vec::as_slice)
}

fn doc(schema: &Json) -> String {
    schema["description"].as_str().unwrap_or_default().split_whitespace().collect::<Vec<_>>().join(" ")
}

fn bound(included: &Json, excluded: &Json) -> Bound<f64> {
    included.as_f64().map(Bound::Included).or(excluded.as_f64().map(Bound::Excluded)).unwrap_or(Bound::Unbounded)
}
