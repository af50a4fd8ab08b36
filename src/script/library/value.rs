//! The types that scripts compute with, and their conversion to and from Rhai's `Dynamic`.

use std::any::TypeId;
use std::fmt;

use glam::DVec3;
use rhai::{Array, Dynamic, EvalAltResult, ImmutableString};

use super::each::common_rows;
use super::failure::try_array;
use super::{Column, Each, Element, Outcome, Topic, fail, fail_with, work};
use crate::format::Color;

/// A vector in a script.
#[derive(Clone, Copy, Debug)]
pub struct Vec3 {
    pub value: DVec3,
    /// The components set one by one since the vector was made. Rhai turns `node.position.y = 1`
    /// into a write of the whole vector, and this tells which part the script meant.
    pub assigned: [bool; 3],
}

impl From<DVec3> for Vec3 {
    fn from(value: DVec3) -> Self {
        Self { value, assigned: [false; 3] }
    }
}

/// A column of vectors, kept by axis so that one axis is read or replaced without touching the others.
#[derive(Clone)]
pub struct Vectors {
    pub axes: [Column<f64>; 3],
    /// As in [`Vec3`].
    pub assigned: [bool; 3],
}

/// An argument or result of a library function.
#[derive(Clone, PartialEq)]
pub enum Value {
    Booleans(Each<bool>),
    Integers(Each<i64>),
    Floats(Each<f64>),
    /// By axis. The axes that are columns have one length.
    Vectors([Each<f64>; 3]),
    Colors(Each<Color>),
    /// A name, or a CSS colour.
    Text(ImmutableString),
}

impl Default for Value {
    fn default() -> Self {
        Self::Floats(Each::One(0.0))
    }
}

impl From<f64> for Value {
    fn from(number: f64) -> Self {
        Self::Floats(Each::One(number))
    }
}

/// The types of [`Value`] that Rhai does not have itself.
pub fn own_types() -> [TypeId; 7] {
    let [vector, color, vectors] = [TypeId::of::<Vec3>(), TypeId::of::<Color>(), TypeId::of::<Vectors>()];
    [vector, color, vectors, column_id::<f64>(), column_id::<i64>(), column_id::<bool>(), column_id::<Color>()]
}

pub fn column_types() -> impl Iterator<Item = TypeId> {
    own_types().into_iter().skip(2)
}

fn column_id<T: Element>() -> TypeId {
    TypeId::of::<Column<T>>()
}

pub fn register(api: &mut Topic) {
    api.engine.register_type_with_name::<Vec3>("vec3");
    api.engine.register_type_with_name::<Color>("color");
    api.engine.register_type_with_name::<Vectors>("Vectors");
    api.engine.register_type_with_name::<Column<f64>>("Numbers");
    api.engine.register_type_with_name::<Column<i64>>("Integers");
    api.engine.register_type_with_name::<Column<bool>>("Booleans");
    api.engine.register_type_with_name::<Column<Color>>("Colors");
    for signature in ["to_string(value) -> string", "to_debug(value) -> string"] {
        api.formula_on(own_types(), signature, "", |[value]| Ok(Value::Text(value.to_string().into())));
    }
}

impl Value {
    /// An array becomes a column.
    pub fn read(value: Dynamic) -> Outcome<Self> {
        if let Ok(number) = value.as_float() {
            return Ok(number.into());
        }
        if let Ok(integer) = value.as_int() {
            return Ok(Self::Integers(Each::One(integer)));
        }
        Ok(match value.type_id() {
            id if id == TypeId::of::<Vec3>() => Self::Vectors(value.cast::<Vec3>().value.to_array().map(Each::One)),
            id if id == TypeId::of::<Color>() => Self::Colors(Each::One(value.cast())),
            id if id == TypeId::of::<bool>() => Self::Booleans(Each::One(value.cast())),
            id if id == TypeId::of::<Vectors>() => Self::Vectors(value.cast::<Vectors>().axes.map(Each::Many)),
            id if id == column_id::<f64>() => Self::Floats(Each::Many(value.cast())),
            id if id == column_id::<i64>() => Self::Integers(Each::Many(value.cast())),
            id if id == column_id::<bool>() => Self::Booleans(Each::Many(value.cast())),
            id if id == column_id::<Color>() => Self::Colors(Each::Many(value.cast())),
            id if id == TypeId::of::<ImmutableString>() => Self::Text(value.cast()),
            id if id == TypeId::of::<Array>() => Self::from_items(&value.cast::<Array>())?,
            _ => return Err(unexpected("a number, a vec3, a colour or a column", &value)),
        })
    }

    fn from_items(items: &[Dynamic]) -> Outcome<Self> {
        fn all<T: Element>(items: &[Dynamic], read: fn(&Dynamic) -> Outcome<T>) -> Outcome<Each<T>> {
            Each::try_tabulate(Some(items.len()), |row| read(&items[row]))
        }
        let Some(first) = items.first() else { return Ok(Self::Integers(Vec::new().into())) };
        if items.iter().all(Dynamic::is_int) {
            all(items, |item| Ok(item.clone_cast())).map(Self::Integers)
        } else if first.is_bool() {
            all(items, |item| item.as_bool().map_err(|_| unexpected("true or false", item))).map(Self::Booleans)
        } else if first.is::<Vec3>() || first.is_array() {
            Self::from_points(all(items, vector)?)
        } else if first.is::<Color>() || first.is_string() {
            all(items, color).map(Self::Colors)
        } else {
            all(items, number).map(Self::Floats)
        }
    }

    pub fn into_dynamic(self) -> Outcome<Dynamic> {
        fn wrap<T: Element>(each: Each<T>) -> Dynamic {
            match each {
                Each::One(value) => Dynamic::from(value),
                Each::Many(column) => Dynamic::from(column),
            }
        }
        Ok(match self {
            Self::Booleans(each) => wrap(each),
            Self::Integers(each) => wrap(each),
            Self::Floats(each) => wrap(each),
            Self::Colors(each) => wrap(each),
            Self::Text(text) => text.into(),
            Self::Vectors([x, y, z]) => match common_rows([x.rows(), y.rows(), z.rows()])? {
                None => Dynamic::from(Vec3::from(DVec3::new(x.at(0), y.at(0), z.at(0)))),
                Some(len) => {
                    let axes = [x.into_column(len)?, y.into_column(len)?, z.into_column(len)?];
                    Dynamic::from(Vectors { axes, assigned: [false; 3] })
                }
            },
        })
    }

    /// The length of a column, or `None` for a single value.
    pub fn rows(&self) -> Option<usize> {
        match self {
            Self::Booleans(each) => each.rows(),
            Self::Integers(each) => each.rows(),
            Self::Floats(each) => each.rows(),
            Self::Colors(each) => each.rows(),
            Self::Vectors(axes) => axes.iter().find_map(Each::rows),
            Self::Text(_) => None,
        }
    }

    /// One row of a column. A single value is every row.
    pub fn row(&self, row: usize) -> Self {
        match self {
            Self::Booleans(each) => Self::Booleans(Each::One(each.at(row))),
            Self::Integers(each) => Self::Integers(Each::One(each.at(row))),
            Self::Floats(each) => each.at(row).into(),
            Self::Colors(each) => Self::Colors(Each::One(each.at(row))),
            Self::Vectors(axes) => Self::Vectors(axes.each_ref().map(|axis| Each::One(axis.at(row)))),
            Self::Text(_) => self.clone(),
        }
    }

    pub fn is_number(&self) -> bool {
        matches!(self, Self::Integers(_) | Self::Floats(_))
    }

    pub fn floats(self) -> Outcome<Each<f64>> {
        match self {
            Self::Floats(each) => Ok(each),
            Self::Integers(each) => each.map(|integer| integer as f64),
            other => Err(other.unexpected("a number")),
        }
    }

    pub fn integers(self) -> Outcome<Each<i64>> {
        match self {
            Self::Integers(each) => Ok(each),
            Self::Floats(_) => Err(fail_with("expected a whole number, found a float", "convert it with `to_int`")),
            other => Err(other.unexpected("a whole number")),
        }
    }

    pub fn bools(self) -> Outcome<Each<bool>> {
        match self {
            Self::Booleans(each) => Ok(each),
            other => Err(other.unexpected("true or false")),
        }
    }

    /// Sums and products of colours can lie outside 0 to 1.
    pub fn colors(self) -> Outcome<Each<Color>> {
        match self {
            Self::Colors(each) => Ok(each),
            Self::Text(text) => parse_color(&text).map(Each::One),
            other => Err(other.unexpected("a colour")),
        }
    }

    pub fn axes(self) -> Outcome<[Each<f64>; 3]> {
        match self {
            Self::Vectors(axes) => Ok(axes),
            other => Err(fail_with(format!("expected a vec3, found {}", other.kind()), VEC3_HINT)),
        }
    }

    /// Whole vectors, for functions that mix the axes.
    pub(super) fn points(self) -> Outcome<Each<DVec3>> {
        let rows = self.rows();
        let [x, y, z] = self.axes()?;
        Each::tabulate(rows, |row| DVec3::new(x.at(row), y.at(row), z.at(row)))
    }

    pub(super) fn from_points(points: Each<DVec3>) -> Outcome<Self> {
        try_array(|axis| points.map(|point| point[axis])).map(Self::Vectors)
    }

    pub(super) fn single_number(self) -> Outcome<f64> {
        match self.floats()? {
            Each::One(number) => Ok(number),
            Each::Many(_) => Err(fail("expected one number, found a column of them")),
        }
    }

    /// What this is, for messages.
    pub(super) fn kind(&self) -> &'static str {
        let (one, many) = match self {
            Self::Booleans(_) => ("a boolean", "a column of booleans"),
            Self::Integers(_) | Self::Floats(_) => ("a number", "a column of numbers"),
            Self::Vectors(_) => ("a vec3", "a column of vectors"),
            Self::Colors(_) => ("a colour", "a column of colours"),
            Self::Text(_) => return "a string",
        };
        if self.rows().is_some() { many } else { one }
    }

    pub(super) fn unexpected(&self, expected: &str) -> Box<EvalAltResult> {
        fail(format!("expected {expected}, found {}", self.kind()))
    }

    pub(super) fn bytes(&self) -> usize {
        match self {
            Self::Booleans(each) => each.bytes(),
            Self::Integers(each) => each.bytes(),
            Self::Floats(each) => each.bytes(),
            Self::Colors(each) => each.bytes(),
            Self::Vectors(axes) => axes.iter().map(Each::bytes).sum(),
            Self::Text(text) => text.len(),
        }
    }
}

impl fmt::Display for Value {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        const SHOWN: usize = 8;
        if let Some(len) = self.rows() {
            let shown: Vec<_> = (0..len.min(SHOWN)).map(|row| self.row(row).to_string()).collect();
            let rest = if len > SHOWN { format!(", and {} more", len - SHOWN) } else { String::new() };
            return write!(formatter, "[{}{rest}]", shown.join(", "));
        }
        match self {
            Self::Booleans(each) => write!(formatter, "{}", each.at(0)),
            Self::Integers(each) => write!(formatter, "{}", each.at(0)),
            Self::Floats(each) => write!(formatter, "{:?}", each.at(0)),
            Self::Colors(each) => formatter.write_str(&clamped(each.at(0)).to_hex()),
            Self::Vectors([x, y, z]) => write!(formatter, "vec3({}, {}, {})", x.at(0), y.at(0), z.at(0)),
            Self::Text(text) => formatter.write_str(text),
        }
    }
}

const VEC3_HINT: &str = "make one with `vec3(x, y, z)`";

/// A float or an integer.
#[inline]
pub fn number(value: &Dynamic) -> Outcome<f64> {
    let integer = |_| value.as_int().map(|integer| integer as f64);
    value.as_float().or_else(integer).map_err(|_| unexpected("a number", value))
}

/// A `vec3`, or an array of three numbers.
pub fn vector(value: &Dynamic) -> Outcome<DVec3> {
    if let Some(vector) = value.read_lock::<Vec3>() {
        return Ok(vector.value);
    }
    match value.read_lock::<Array>().as_deref().map(Vec::as_slice) {
        Some([x, y, z]) => Ok(DVec3::new(number(x)?, number(y)?, number(z)?)),
        _ => Err(fail_with(format!("expected a vec3, found {}", kind_of(value)), VEC3_HINT)),
    }
}

/// A colour or a CSS string, clamped to 0 to 1.
pub fn color(value: &Dynamic) -> Outcome<Color> {
    if let Some(color) = value.read_lock::<Color>() {
        return Ok(clamped(*color));
    }
    parse_color(&value.as_immutable_string_ref().map_err(|_| unexpected("a colour", value))?)
}

pub(super) fn clamped(color: Color) -> Color {
    Color(color.0.map(|channel| channel.clamp(0.0, 1.0)))
}

fn parse_color(text: &str) -> Outcome<Color> {
    work::charge_loop(text.len(), work::PLAIN_PER_UNIT)?;
    Color::parse(text).map_err(|message| fail_with(message, "write a CSS colour, such as \"orange\" or \"#ff8800\""))
}

pub fn unexpected(expected: &str, found: &Dynamic) -> Box<EvalAltResult> {
    fail(format!("expected {expected}, found {}", kind_of(found)))
}

fn kind_of(value: &Dynamic) -> String {
    let is_plain = value.is_int() || value.is_float() || value.is_bool() || value.is_string();
    let own = (is_plain || own_types().contains(&value.type_id())).then(|| Value::read(value.clone()));
    match (own, value.type_name().rsplit("::").next().unwrap_or_default()) {
        (Some(Ok(own)), _) => own.kind().to_owned(),
        (_, "()") => "nothing, `()`".to_owned(),
        (_, "array") => "an array".to_owned(),
        (_, "Fn") => "a function".to_owned(),
        (_, name) => format!("a {name}"),
    }
}
