//! Between script values and the JSON in which the format's fields and the scene's tables are held.

use glam::DVec3;
use serde_json::Value as Json;

use super::fields::Fields;
use super::transform::in_range;
use crate::format::syntax::quote;
use crate::format::{Color, FieldPath, FieldValue, Reading, Uniform};
use crate::script::library::{self, Column, Outcome, Operand, Vec3, fail};

/// Deeper than any field of the format.
const MAX_DEPTH: usize = 32;
/// Among these only strings are colours.
const UNIFORMS: &str = "uniforms";

pub fn from_table(table: &Json) -> Value {
    match table {
        Json::Null => Value::Unit,
        Json::Bool(flag) => (*flag).into(),
        Json::Number(number) => {
            number.as_i64().map_or_else(|| number.as_f64().unwrap_or_default().into(), Value::from)
        }
        Json::String(text) => text.into(),
        Json::Array(items) => items.iter().map(from_table).collect::<Array>().into(),
        Json::Object(entries) => {
            entries.iter().map(|(name, item)| (name.into(), from_table(item))).collect::<Map>().into()
        }
    }
}

pub fn from_field(reading: Reading) -> Value {
    match reading {
        Reading::Nothing | Reading::Fields => Value::Unit,
        Reading::Bool(flag) => flag.into(),
        Reading::Integer(integer) => integer.into(),
        Reading::Number(number) => number.into(),
        Reading::Text(text) => text.into(),
        Reading::Vector(vector) => Value::from(vector),
        Reading::Color(color) => Value::from(color),
        Reading::List(items) => items.iter().map(from_field).collect::<Array>().into(),
    }
}

/// A value that reaches its field with no JSON.
pub enum Typed {
    One(FieldValue<'static>),
    Text(Text),
    Integers(Vec<i64>),
    Numbers(Vec<f64>),
    Vectors(Vec<DVec3>),
    Colors(Vec<Color>),
}

impl Typed {
    /// `None` for an array, a map, or what no field can hold.
    pub fn read(value: &Value, path: &FieldPath) -> Outcome<Option<Self>> {
        let value = value.flatten_clone();
        let is_number = value.is_int() || value.is_float();
        Ok(Some(match value {
            value if value.is_unit() => Self::One(FieldValue::Nothing),
            // Labels mostly show numbers.
            value if is_number && path.steps().next_back() == Some("text") => Self::Text(value.to_string().into()),
            value if is_number || value.is_bool() || value.is_string() => Self::of(Operand::read(value)?),
            value if value.is::<Vec3>() || value.is::<Color>() => Self::of(Operand::read(value)?),
            value if value.is::<Column<bool>>() => return Ok(None),
            value if library::column_types().any(|id| id == value.type_id()) => Self::of(Operand::read(value)?),
            _ => return Ok(None),
        }))
    }

    fn of(value: Operand) -> Self {
        match (value.rows(), value) {
            (_, Operand::Text(text)) => Self::Text(text),
            (_, Operand::Booleans(each)) => Self::One(FieldValue::Bool(each.at(0))),
            (None, Operand::Integers(each)) => Self::One(FieldValue::Integer(each.at(0))),
            (None, Operand::Floats(each)) => Self::One(FieldValue::Number(each.at(0))),
            (None, Operand::Colors(each)) => Self::One(FieldValue::Color(each.at(0))),
            (None, Operand::Vectors(axes)) => Self::One(FieldValue::Vector(axes.map(|axis| axis.at(0)).into())),
            (Some(_), Operand::Integers(each)) => Self::Integers(each.values().to_vec()),
            (Some(_), Operand::Floats(each)) => Self::Numbers(each.values().to_vec()),
            (Some(_), Operand::Colors(each)) => Self::Colors(each.values().to_vec()),
            (Some(rows), Operand::Vectors([x, y, z])) => {
                Self::Vectors((0..rows).map(|row| DVec3::new(x.at(row), y.at(row), z.at(row))).collect())
            }
        }
    }

    pub fn as_field(&self) -> FieldValue<'_> {
        match self {
            Self::One(value) => *value,
            Self::Text(text) => FieldValue::Text(text),
            Self::Integers(items) => FieldValue::Integers(items),
            Self::Numbers(items) => FieldValue::Numbers(items),
            Self::Vectors(items) => FieldValue::Vectors(items),
            Self::Colors(items) => FieldValue::Colors(items),
        }
    }
}

pub fn to_field(value: &Value, path: &FieldPath) -> Outcome<Json> {
    to_json(value, path.steps().any(|step| step == UNIFORMS), 0)
}

fn to_json(value: &Value, colors_as_css: bool, depth: usize) -> Outcome<Json> {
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
            let column = Operand::read(value)?;
            list(&(0..column.rows().unwrap_or(0)).map(|row| column.row(row).into_value()).collect::<Outcome<_>>()?)
        }
        value => Err(library::unexpected("a value that a scene can hold", &value)),
    }
}

/// A prefab's argument, as a scene file would spell it.
pub fn to_ron(value: &Value) -> Outcome<String> {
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
