//! Spells a value the way a person would write it in a scene.

use serde_json::Value as Json;

use super::{Kind, Record};
use crate::format::Color;
use crate::format::syntax::quote;

/// The fields that hold tables, which in JSON look the same as records.
pub const TABLE_FIELDS: [&str; 2] = ["uniforms", "textures"];

impl Kind {
    /// RON for a value of this kind, given as `serde_json` writes it. Fields at their default are left out.
    pub fn to_ron(&self, value: &Json) -> String {
        match (self, value) {
            (_, Json::Null) => "None".to_owned(),
            (Self::Any, Json::String(raw)) => raw.clone(),
            (Self::Choice(_), Json::String(variant)) => variant.clone(),
            (_, Json::String(text)) => quote(text),
            (_, Json::Bool(flag)) => flag.to_string(),
            (_, Json::Number(number)) => match number.as_f64() {
                Some(real) if number.is_f64() && *self != Self::Guessed => (real + 0.0).to_string(),
                _ => number.to_string(),
            },
            (Self::Guessed, Json::Array(items)) => {
                let is_tuple = (2..=4).contains(&items.len()) && items.iter().all(Json::is_number);
                let kind = if is_tuple {
                    Self::Tuple(vec![Self::Guessed; items.len()])
                } else {
                    Self::List(Box::new(Self::Guessed))
                };
                kind.to_ron(value)
            }
            (Self::Guessed, Json::Object(entries)) => guessed_record(entries),
            (Self::Named(inner), _) => inner.to_ron(value),
            (Self::Color | Self::Tint, Json::Array(_))
                if let Ok(color) = serde_json::from_value::<Color>(value.clone()) =>
            {
                if color == Color::WHITE {
                    quote("white")
                } else {
                    quote(&color.to_hex())
                }
            }
            (Self::Scale, Json::Array(axes)) if axes.len() == 3 && axes.iter().all(|axis| *axis == axes[0]) => {
                self.to_ron(&axes[0])
            }
            (_, Json::Array(items)) => {
                let spell = |(index, item)| self.item(None, index).unwrap_or(&Self::Any).to_ron(item);
                let items = joined(items.iter().enumerate().map(spell));
                if matches!(self, Self::List(_) | Self::Track) { format!("[{items}]") } else { format!("({items})") }
            }
            (Self::Choice(_), Json::Object(tagged)) => joined(tagged.iter().map(|(name, content)| {
                let content = self.content(Some(name)).unwrap_or(&Self::Any).to_ron(content);
                if content.starts_with('(') { format!("{name}{content}") } else { format!("{name}({content})") }
            })),
            (_, Json::Object(fields)) if let Some(record) = self.record() => record.to_ron(fields),
            (_, Json::Object(entries)) => {
                let kind = self.item(None, 0).unwrap_or(&Self::Any);
                let entries = entries.iter().map(|(key, entry)| format!("{}: {}", quote(key), kind.to_ron(entry)));
                format!("{{{}}}", joined(entries))
            }
        }
    }
}

impl Record {
    fn to_ron(&self, values: &serde_json::Map<String, Json>) -> String {
        let changed = self.fields.iter().filter_map(|field| {
            let value = field.kind.to_ron(values.get(&field.name)?);
            (value != field.kind.to_ron(&field.default)).then(|| format!("{}: {value}", field.name))
        });
        format!("({})", joined(changed))
    }
}

/// One entry whose name starts with a capital is a variant.
fn guessed_record(entries: &serde_json::Map<String, Json>) -> String {
    let field = |(name, value): (&String, &Json)| {
        let is_table = value.is_object() && TABLE_FIELDS.contains(&name.as_str());
        format!("{name}: {}", if is_table { Kind::Table(Box::new(Kind::Guessed)) } else { Kind::Guessed }.to_ron(value))
    };
    match entries.iter().next().filter(|(name, _)| entries.len() == 1 && name.starts_with(char::is_uppercase)) {
        Some((variant, Json::Null)) => variant.clone(),
        Some((variant, fields)) => format!("{variant}{}", Kind::Guessed.to_ron(fields)),
        None => format!("({})", joined(entries.iter().map(field))),
    }
}

fn joined(parts: impl Iterator<Item = String>) -> String {
    parts.collect::<Vec<_>>().join(", ")
}
