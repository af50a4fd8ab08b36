//! What may be written where: the format's types as data, for diagnostics, the inspector, the
//! language server and the reference page. It is read from their `JsonSchema`, never written twice.

mod read;
mod write;

use std::fmt;
use std::ops::Bound;
use std::sync::LazyLock;

use indexmap::IndexMap;
pub use write::TABLE_FIELDS;

/// What a field can hold.
#[derive(Clone, Debug, PartialEq)]
pub enum Kind {
    Number(Limits),
    Bool,
    Text,
    /// A CSS string, or three or four numbers.
    Color,
    /// A colour or an amount.
    Tint,
    /// One number or three.
    Scale,
    /// A number, two to four numbers, or a CSS string.
    Uniform,
    Tuple(Vec<Kind>),
    List(Box<Kind>),
    Table(Box<Kind>),
    /// A string, or the value written in place.
    Named(Box<Kind>),
    /// A struct, by the name that [`record`] takes.
    Record(String),
    /// An enum, by the name that [`choice`] takes.
    Choice(String),
    /// A node in which `Arg("name")` may stand for any value.
    Prefab,
    /// A list of keys, or the struct that has such a list among its fields.
    Track,
    Any,
    /// A value that no field describes yet, such as a prefab's argument. It is written as its shape suggests.
    Guessed,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Limits {
    pub whole: bool,
    pub min: Bound<f64>,
    pub max: Bound<f64>,
}

#[derive(Debug)]
pub struct Record {
    pub name: String,
    pub doc: String,
    pub fields: Vec<Field>,
}

#[derive(Debug)]
pub struct Field {
    pub name: String,
    pub doc: String,
    pub kind: Kind,
    /// As `serde_json` writes it. Null for an optional field, whose doc says what leaving it out does.
    pub default: serde_json::Value,
}

#[derive(Debug)]
pub struct Choice {
    pub name: String,
    pub doc: String,
    pub variants: Vec<Variant>,
}

#[derive(Debug)]
pub struct Variant {
    pub name: String,
    pub doc: String,
    /// What goes in its brackets, if it has any.
    pub content: Option<Kind>,
}

#[derive(Debug, Default)]
struct Definitions {
    records: IndexMap<String, Record>,
    choices: IndexMap<String, Choice>,
}

static DEFINITIONS: LazyLock<Definitions> = LazyLock::new(read::definitions);

/// A struct of the format, such as "Scene", "Node" or "Lens".
pub fn record(name: &str) -> Option<&'static Record> {
    DEFINITIONS.records.get(name)
}

/// An enum of the format, such as "Shape", "Material" or "Light".
pub fn choice(name: &str) -> Option<&'static Choice> {
    DEFINITIONS.choices.get(name)
}

impl Kind {
    pub const REAL: Self = Self::Number(Limits { whole: false, min: Bound::Unbounded, max: Bound::Unbounded });

    /// The kind of a whole file.
    pub fn scene() -> &'static Self {
        static SCENE: LazyLock<Kind> = LazyLock::new(|| Kind::Record("Scene".into()));
        &SCENE
    }

    /// The struct that can be written here.
    pub fn record(&self) -> Option<&'static Record> {
        match self {
            Self::Record(name) => record(name),
            Self::Prefab => record("Node"),
            Self::Track => record("Track"),
            Self::Named(inner) => inner.record(),
            _ => None,
        }
    }

    /// The enum that can be written here.
    pub fn choice(&self) -> Option<&'static Choice> {
        match self {
            Self::Choice(name) => choice(name),
            Self::Named(inner) => inner.choice(),
            _ => None,
        }
    }

    /// What is between the brackets of a value of this kind, given the name in front of them.
    pub fn content(&self, name: Option<&str>) -> Option<&Kind> {
        match self {
            Self::Named(inner) => inner.content(name),
            Self::Choice(_) => self.choice()?.variant(name?)?.content.as_ref(),
            _ => Some(self),
        }
    }

    /// The kind of an item of this content, which has that key or else that index.
    pub fn item(&self, key: Option<&str>, index: usize) -> Option<&Kind> {
        match self {
            Self::List(item) | Self::Table(item) => Some(item),
            Self::Tuple(items) => items.get(index),
            Self::Track if key.is_none() => self.item(Some("keys"), 0)?.item(None, index),
            Self::Color | Self::Tint | Self::Scale | Self::Uniform => Some(&Self::REAL),
            _ => Some(&self.record()?.field(key?)?.kind),
        }
    }
}

impl Record {
    pub fn field(&self, name: &str) -> Option<&Field> {
        self.fields.iter().find(|field| field.name == name)
    }
}

impl Field {
    pub fn is_optional(&self) -> bool {
        self.default.is_null()
    }

    /// The default as it would be written in a scene.
    pub fn default_ron(&self) -> Option<String> {
        (!self.is_optional()).then(|| self.kind.to_ron(&self.default))
    }
}

impl Choice {
    pub fn variant(&self, name: &str) -> Option<&Variant> {
        self.variants.iter().find(|variant| variant.name == name)
    }
}

impl Variant {
    pub fn record(&self) -> Option<&'static Record> {
        self.content.as_ref()?.record()
    }

    /// The shortest way to write it: `Sphere()` or `Z`.
    pub fn spelling(&self) -> String {
        format!("{}{}", self.name, if self.content.is_some() { "()" } else { "" })
    }
}

impl Limits {
    pub fn allow(&self, number: f64) -> bool {
        std::ops::RangeBounds::contains(&(self.min, self.max), &number) && (!self.whole || number.fract() == 0.0)
    }
}

impl fmt::Display for Limits {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        use Bound::{Excluded, Included};
        out.write_str(if self.whole { "a whole number" } else { "a number" })?;
        match (self.min, self.max) {
            (Included(min), Included(max)) => write!(out, " from {min} to {max}"),
            (Included(min) | Excluded(min), Excluded(max)) => write!(out, " between {min} and {max}"),
            (Excluded(min), Included(max)) => write!(out, " above {min} and up to {max}"),
            (Included(min), _) => write!(out, " that is {min} or more"),
            (Excluded(min), _) => write!(out, " above {min}"),
            (_, Included(max)) => write!(out, " up to {max}"),
            (_, Excluded(max)) => write!(out, " below {max}"),
            _ => Ok(()),
        }
    }
}

/// Completes the sentence "expected ..".
impl fmt::Display for Kind {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Number(limits) => limits.fmt(out),
            Self::Bool => out.write_str("`true` or `false`"),
            Self::Text => out.write_str("a string"),
            Self::Color => out.write_str("a colour"),
            Self::Tint => out.write_str("a colour or a number that is 0 or more"),
            Self::Scale => out.write_str("one number or 3"),
            Self::Uniform => out.write_str("a number, 2 to 4 numbers or a colour string"),
            Self::Tuple(items) => match items.first() {
                Some(Self::Number(limits)) if limits.whole => write!(out, "{} whole numbers", items.len()),
                Some(Self::Number(_)) => write!(out, "{} numbers", items.len()),
                _ => write!(out, "{} values", items.len()),
            },
            Self::List(_) => out.write_str("a list"),
            Self::Table(_) => out.write_str("a table"),
            Self::Named(inner) => write!(out, "a string or {inner}"),
            Self::Record(name) | Self::Choice(name) => {
                write!(out, "{} `{name}`", if name.starts_with(['A', 'E', 'I', 'O']) { "an" } else { "a" })
            }
            Self::Prefab => out.write_str("a `Node`"),
            Self::Track => out.write_str("a list of keys"),
            Self::Any | Self::Guessed => out.write_str("any value"),
        }
    }
}
