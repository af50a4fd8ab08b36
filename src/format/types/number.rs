//! Numbers that check their own range, so that a wrong one is an error at its place in the text.

use std::borrow::Cow;
use std::fmt;
use std::hash::{Hash, Hasher};

use glam::{DVec2, DVec3, Vec2, Vec3};
use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::de::{self, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize};

use crate::format::access::written_whole;
use crate::format::{Access, FieldValue, Reading};

/// Larger numbers would overflow when the GPU squares them.
pub const MAX_MAGNITUDE: f64 = 1e15;

macro_rules! checked_number {
    ($(#[$meta:meta])* $name:ident, $range:expr, $expected:literal, $schema:tt) => {
        $(#[$meta])*
        #[derive(Clone, Copy, Debug, Default, PartialEq, PartialOrd, Serialize)]
        #[serde(transparent)]
        pub struct $name(pub f64);

        impl $name {
            pub fn f32(self) -> f32 {
                self.0 as f32
            }

            #[inline]
            fn new(value: f64) -> Option<Self> {
                $range.contains(&value).then_some(Self(value))
            }

            pub(crate) fn checked<E: de::Error>(value: f64) -> Result<Self, E> {
                Self::new(value).ok_or_else(|| E::custom(format_args!("expected {}, found {value}", $expected)))
            }
        }

        impl Access for $name {
            written_whole!();

            fn read(&self) -> Reading<'_> {
                Reading::Number(self.0)
            }

            #[inline]
            fn from_value(value: FieldValue) -> Option<Self> {
                Self::new(value.number()?)
            }
        }

        impl<'de> Deserialize<'de> for $name {
            fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                Self::checked(f64::deserialize(deserializer)?)
            }
        }

        impl Eq for $name {}

        impl Hash for $name {
            fn hash<H: Hasher>(&self, state: &mut H) {
                // Adding zero turns -0 into 0, which it equals.
                (self.0 + 0.0).to_bits().hash(state);
            }
        }

        impl JsonSchema for $name {
            fn schema_name() -> Cow<'static, str> {
                stringify!($name).into()
            }

            fn json_schema(_: &mut SchemaGenerator) -> Schema {
                json_schema!($schema)
            }
        }
    };
}

checked_number!(
    /// Any finite number.
    Real, (-MAX_MAGNITUDE..=MAX_MAGNITUDE), "a finite number, at most 1e15 in size", {"type": "number"});
checked_number!(
    /// A number above 0.
    Positive, (1e-15..=MAX_MAGNITUDE), "a number above 0", {"type": "number", "exclusiveMinimum": 0});
checked_number!(
    /// A number that is 0 or more.
    Amount, (0.0..=MAX_MAGNITUDE), "a number that is 0 or more", {"type": "number", "minimum": 0});
checked_number!(
    /// A number from 0 to 1.
    Fraction, (0.0..=1.0), "a number from 0 to 1", {"type": "number", "minimum": 0, "maximum": 1});
checked_number!(
    /// An index of refraction.
    Ior, (1.0..=MAX_MAGNITUDE), "a number that is 1 or more", {"type": "number", "minimum": 1});
checked_number!(
    /// The opening of a cone of view or light, in degrees.
    Opening, (1e-3..180.0), "an angle from 0.001 to below 180 degrees",
    {"type": "number", "minimum": 0.001, "exclusiveMaximum": 180});

/// A whole number from `MIN` to `MAX`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize)]
#[serde(transparent)]
pub struct Count<const MIN: u32, const MAX: u32>(pub u32);

impl<const MIN: u32, const MAX: u32> Count<MIN, MAX> {
    pub(crate) fn new(value: f64) -> Option<Self> {
        (value.fract() == 0.0 && (f64::from(MIN)..=f64::from(MAX)).contains(&value)).then_some(Self(value as u32))
    }
}

impl<'de, const MIN: u32, const MAX: u32> Deserialize<'de> for Count<MIN, MAX> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let value = f64::deserialize(deserializer)?;
        let wrong = || de::Error::custom(format_args!("expected a whole number from {MIN} to {MAX}, found {value}"));
        Self::new(value).ok_or_else(wrong)
    }
}

impl<const MIN: u32, const MAX: u32> JsonSchema for Count<MIN, MAX> {
    fn schema_name() -> Cow<'static, str> {
        format!("Count{MIN}To{MAX}").into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        json_schema!({"type": "integer", "minimum": MIN, "maximum": MAX})
    }
}

/// Two numbers, `(x, y)`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(transparent)]
pub struct Pair(pub [Real; 2]);

impl Pair {
    pub const fn new(x: f64, y: f64) -> Self {
        Self([Real(x), Real(y)])
    }

    pub fn dvec2(self) -> DVec2 {
        DVec2::from_array(self.0.map(|number| number.0))
    }

    pub fn vec2(self) -> Vec2 {
        self.dvec2().as_vec2()
    }
}

/// Three numbers, `(x, y, z)`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(transparent)]
pub struct Triple(pub [Real; 3]);

impl Triple {
    pub const fn new(x: f64, y: f64, z: f64) -> Self {
        Self([Real(x), Real(y), Real(z)])
    }

    pub fn dvec3(self) -> DVec3 {
        DVec3::from_array(self.0.map(|number| number.0))
    }

    pub fn vec3(self) -> Vec3 {
        self.dvec3().as_vec3()
    }
}

impl From<DVec3> for Triple {
    fn from(vector: DVec3) -> Self {
        Self(vector.to_array().map(Real))
    }
}

/// One number for all three axes, or `(x, y, z)`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, JsonSchema)]
#[serde(transparent)]
pub struct Scale(pub Triple);

impl<'de> Deserialize<'de> for Scale {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        const EXPECTED: &str = "a number or (x, y, z)";
        match Loose::read(deserializer, EXPECTED)? {
            Loose::Number(all) => Ok(Self(Triple([all; 3]))),
            Loose::Numbers(axes) if axes.len() == 3 => Ok(Self(Triple([axes[0], axes[1], axes[2]]))),
            other => Err(other.unexpected(EXPECTED)),
        }
    }
}

/// What a field with several spellings can hold, before it is given its meaning.
pub(super) enum Loose {
    Number(Real),
    Numbers(Vec<Real>),
    Text(String),
}

impl Loose {
    pub(crate) fn read<'de, D: Deserializer<'de>>(deserializer: D, expected: &'static str) -> Result<Self, D::Error> {
        deserializer.deserialize_any(LooseVisitor(expected))
    }

    pub(super) fn unexpected<E: de::Error>(&self, expected: &str) -> E {
        let found = match self {
            Self::Number(number) => format!("the number {}", number.0),
            Self::Numbers(numbers) => format!("{} numbers", numbers.len()),
            Self::Text(text) => format!("the string {text:?}"),
        };
        E::custom(format_args!("expected {expected}, found {found}"))
    }
}

struct LooseVisitor(&'static str);

impl<'de> Visitor<'de> for LooseVisitor {
    type Value = Loose;

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(self.0)
    }

    fn visit_f64<E: de::Error>(self, value: f64) -> Result<Loose, E> {
        Real::checked(value).map(Loose::Number)
    }

    fn visit_i64<E: de::Error>(self, value: i64) -> Result<Loose, E> {
        self.visit_f64(value as f64)
    }

    fn visit_u64<E: de::Error>(self, value: u64) -> Result<Loose, E> {
        self.visit_f64(value as f64)
    }

    fn visit_str<E: de::Error>(self, text: &str) -> Result<Loose, E> {
        Ok(Loose::Text(text.to_owned()))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<Loose, A::Error> {
        std::iter::from_fn(|| items.next_element().transpose()).collect::<Result<_, _>>().map(Loose::Numbers)
    }
}
