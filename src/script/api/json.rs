//! Between script values and the JSON in which the format's fields and the scene's tables are held.

use glam::DVec3;
use rhai::{Array, Dynamic, ImmutableString, Map};
use serde_json::Value as Json;

use super::fields::Fields;
use super::transform::in_range;
use crate::format::syntax::quote;
use crate::format::{Color, Uniform};
use crate::script::library::{self, Outcome, Value, Vec3, fail};

/// Deeper than any field of the format.
const MAX_DEPTH: usize = 32;
/// Among these only strings are colours.
const UNIFORMS: &str = "uniforms";
/// Rows of plain numbers, however many each has.
const HEIGHTS: &str = "heights";

pub fn from_table(table: &Json) -> Dynamic {
    match table {
        Json::Null => Dynamic::UNIT,
        Json::Bool(flag) => (*flag).into(),
        Json::Number(number) => {
            number.as_i64().map_or_else(|| number.as_f64().unwrap_or_default().into(), Dynamic::from)
        }
        Json::String(text) => text.into(),
        Json::Array(items) => items.iter().map(from_table).collect::<Array>().into(),
        Json::Object(entries) => {
            entries.iter().map(|(name, item)| (name.into(), from_table(item))).collect::<Map>().into()
        }
    }
}

/// Vectors and colours get their types back.
pub fn from_field(value: &Json, path: &[ImmutableString]) -> Dynamic {
    let is_within = |name| path.iter().any(|step| step == name);
    match value {
        Json::String(css) if is_within(UNIFORMS) => Color::parse(css).map_or_else(|_| css.into(), Dynamic::from),
        Json::Array(items) if !is_within(HEIGHTS) => {
            let floats: Option<Vec<_>> = items.iter().map(|item| item.as_f64().filter(|_| item.is_f64())).collect();
            match floats.as_deref() {
                Some(&[x, y, z]) => Dynamic::from(Vec3::from(DVec3::new(x, y, z))),
                Some(&[r, g, b, a]) if !is_within(UNIFORMS) => {
                    Dynamic::from(Color([r, g, b, a].map(|part| part as f32)))
                }
                _ => items.iter().map(|item| from_field(item, path)).collect::<Array>().into(),
            }
        }
        _ => from_table(value),
    }
}

pub fn to_field(value: &Dynamic, path: &[ImmutableString]) -> Outcome<Json> {
    // Labels mostly show numbers.
    if path.last().is_some_and(|name| name == "text") && (value.is_int() || value.is_float()) {
        return Ok(value.to_string().into());
    }
    to_json(value, path.iter().any(|step| step == UNIFORMS), 0)
}

fn to_json(value: &Dynamic, colors_as_css: bool, depth: usize) -> Outcome<Json> {
    if depth > MAX_DEPTH {
        return Err(fail("this value is nested deeper than anything in a scene"));
    }
    let number = |number: f64| in_range(number, "a number here").map(Json::from);
    let list = |items: &Array| items.iter().map(|item| to_json(item, colors_as_css, depth + 1)).collect();
    if let Ok(items) = value.as_array_ref() {
        return list(&items);
    }
    if let Ok(entries) = value.as_map_ref() {
        let entry = |(name, item): (&_, _)| {
            let name = ToString::to_string(name);
            to_json(item, colors_as_css || name == UNIFORMS, depth + 1).map(|item| (name, item))
        };
        return entries.iter().map(entry).collect::<Outcome<_>>().map(Json::Object);
    }
    if let Some(fields) = value.read_lock::<Fields>() {
        return fields.to_json();
    }
    match value.flatten_clone() {
        value if value.is_unit() => Ok(Json::Null),
        value if value.is_bool() => Ok(value.cast::<bool>().into()),
        value if value.is_int() => Ok(value.cast::<i64>().into()),
        value if value.is_float() => number(value.cast()),
        value if value.is_string() || value.is_char() => Ok(value.to_string().into()),
        value if value.is::<Vec3>() => library::vector(&value)?.to_array().into_iter().map(number).collect(),
        value if value.is::<Color>() => {
            let color = library::color(&value)?;
            let channels = color.0.into_iter().map(|channel| number(channel.into())).collect::<Outcome<Json>>()?;
            Ok(if colors_as_css { serde_json::to_value(Uniform::Color(color)).unwrap_or_default() } else { channels })
        }
        value if library::column_types().any(|id| id == value.type_id()) => {
            let column = Value::read(value)?;
            list(&(0..column.rows().unwrap_or(0)).map(|row| column.row(row).into_dynamic()).collect::<Outcome<_>>()?)
        }
        value => Err(library::unexpected("a value that a scene can hold", &value)),
    }
}

/// A prefab's argument, as a scene file would spell it.
pub fn to_ron(value: &Dynamic) -> Outcome<String> {
    spell(&to_json(value, true, 0)?)
}

fn spell(value: &Json) -> Outcome<String> {
    let joined = |parts: Outcome<Vec<String>>| parts.map(|parts| parts.join(", "));
    Ok(match value {
        Json::Null => "None".to_owned(),
        Json::Bool(_) | Json::Number(_) => value.to_string(),
        Json::String(text) => quote(text),
        Json::Array(items) => {
            let is_tuple = (2..=4).contains(&items.len()) && items.iter().all(Json::is_number);
            let items = joined(items.iter().map(spell).collect())?;
            if is_tuple { format!("({items})") } else { format!("[{items}]") }
        }
        Json::Object(entries) => {
            if let Some(name) = entries.keys().find(|name| !rhai::is_valid_identifier(name)) {
                return Err(fail(format!("{name:?} is not the name of a field")));
            }
            match entries.iter().next().filter(|(name, _)| entries.len() == 1 && name.starts_with(char::is_uppercase)) {
                Some((variant, Json::Null)) => variant.clone(),
                Some((variant, fields)) => format!("{variant}{}", spell(fields)?),
                None => format!("({})", joined(entries.iter().map(|(name, item)| spell_field(name, item)).collect())?),
            }
        }
    })
}

fn spell_field(name: &str, value: &Json) -> Outcome<String> {
    let Some(table) = value.as_object().filter(|_| [UNIFORMS, "textures"].contains(&name)) else {
        return Ok(format!("{name}: {}", spell(value)?));
    };
    let entries = table.iter().map(|(key, item)| Ok(format!("{}: {}", quote(key), spell(item)?)));
    Ok(format!("{name}: {{{}}}", entries.collect::<Outcome<Vec<_>>>()?.join(", ")))
}
