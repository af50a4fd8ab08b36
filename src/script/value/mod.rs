//! The values that scripts compute with.
//!
//! Numbers, vectors and nodes are held in place. Everything larger is shared until it is written, so a copy is
//! cheap, and is never changed by work on another.

mod array;
mod function;
mod map;
mod tally;
mod text;
pub mod walk;

use std::cell::RefCell;
use std::mem::ManuallyDrop;
use std::rc::Rc;

use glam::DVec3;

pub use array::{Array, Items};
pub use function::Function;
pub use map::{Entries, Entry, Map};
pub use tally::{Tally, live_bytes};
pub use text::Text;

use super::api::{Fields, GroupHandle};
use super::failure::Failure;
use super::ir::Literal;
use super::library::{Column, Neighbors, Sequence, Spring, Vectors};
use super::standard::Steps;
use crate::format::Color;
use crate::world::NodeId;

/// What one value counts as in an array, on every platform.
pub const VALUE_BYTES: usize = 32;

macro_rules! values {
    ($($(#[$meta:meta])* $name:ident $(($payload:ty))? $type_name:literal,)*) => {
        /// Native code relies on this layout: a `Tag`, and then the payload.
        #[derive(Clone, Default)]
        #[repr(u64)]
        pub enum Value {
            $($(#[$meta])* $name $(($payload))?,)*
        }

        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
        pub enum Tag { $($name,)* }

        impl Tag {
            pub const ALL: &[Self] = &[$(Self::$name,)*];

            /// What `type_of` gives.
            pub fn name(self) -> &'static str {
                match self { $(Self::$name => $type_name,)* }
            }
        }

        impl Value {
            #[inline(always)]
            pub fn tag(&self) -> Tag {
                match self { $(Self::$name { .. } => Tag::$name,)* }
            }
        }

        $($(
            impl From<$payload> for Value {
                #[inline(always)]
                fn from(payload: $payload) -> Self {
                    Self::$name(payload)
                }
            }

            impl Payload for $payload {
                const TAG: Tag = Tag::$name;

                #[inline(always)]
                fn of(value: &Value) -> Option<&Self> {
                    if let Value::$name(payload) = value { Some(payload) } else { None }
                }

                #[inline(always)]
                fn of_mut(value: &mut Value) -> Option<&mut Self> {
                    if let Value::$name(payload) = value { Some(payload) } else { None }
                }

                #[inline(always)]
                fn from_value(value: Value) -> Result<Self, Value> {
                    if let Value::$name(payload) = value { Ok(payload) } else { Err(value) }
                }
            }
        )?)*
    };
}

values! {
    #[default]
    Unit "()",
    Bool(bool) "bool",
    Int(i64) "i64",
    Float(f64) "f64",
    Vector(DVec3) "vec3",
    Color(Color) "color",
    Node(NodeId) "Node",
    Char(char) "char",
    Range(Range) "range",
    Scene "Scene",
    Params "Params",
    Input "Input",
    Materials "Materials",
    Audio "Audio",
    /// A constant before its line has run, or `this` outside a method. Scripts never get hold of it.
    Unset "()",

    // The variants from here on own heap memory.
    Text(Text) "string",
    Array(Array) "array",
    Map(Map) "map",
    Function(Rc<Function>) "Fn",
    Group(GroupHandle) "Group",
    Fields(Rc<Fields>) "Fields",
    Numbers(Column<f64>) "Numbers",
    Integers(Column<i64>) "Integers",
    Booleans(Column<bool>) "Booleans",
    Colors(Column<Color>) "Colors",
    Vectors(Vectors) "Vectors",
    Spring(Rc<Spring>) "Spring",
    Sequence(Sequence) "Sequence",
    Neighbors(Neighbors) "Neighbors",
    Steps(Rc<Steps>) "range",
    /// A variable that closures share. It stands only in registers and among a closure's captures.
    Cell(Rc<RefCell<Value>>) "()",
    /// What a `catch` is handling, in a register.
    Failure(Rc<Failure>) "()",
}

/// Runs `$then` on a copy of a value, with a separate arm for each common type. A generic copy reads all the value's
/// bytes, which stalls the processor if some were just written, for longer than an evaluator instruction takes.
macro_rules! with_copy {
    ($value:expr, |$copy:ident| $then:expr) => {
        with_copy!($value, $copy, $then, Float Int Vector Bool Node Map Array Text)
    };
    ($value:expr, $copy:ident, $then:expr, $($kind:ident)*) => {
        match $value {
            $(Value::$kind(payload) => {
                let $copy = Value::$kind(Clone::clone(payload));
                $then
            })*
            other => {
                let $copy = other.clone();
                $then
            }
        }
    };
}
pub(crate) use with_copy;

/// What one kind of value holds.
pub trait Payload: Clone + Into<Value> + 'static {
    const TAG: Tag;
    fn of(value: &Value) -> Option<&Self>;
    fn of_mut(value: &mut Value) -> Option<&mut Self>;
    fn from_value(value: Value) -> Result<Self, Value>;
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Range {
    pub start: i64,
    pub end: i64,
    pub includes_end: bool,
}

impl Range {
    /// The first number after the range.
    pub fn stop(self) -> i64 {
        self.end.saturating_add(self.includes_end.into())
    }

    pub fn contains(self, whole: i64) -> bool {
        whole >= self.start && (whole < self.end || self.includes_end && whole == self.end)
    }
}

impl Tag {
    /// The first tag whose values own heap memory.
    pub const FIRST_OWNING: Self = Self::Text;
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Tags(u32);

impl Tags {
    pub const ANY: Self = Self(u32::MAX);
    pub const NUMBER: Self = Self::of(&[Tag::Int, Tag::Float]);
    pub const COLUMN: Self = Self::of(&[Tag::Numbers, Tag::Integers, Tag::Booleans, Tag::Colors, Tag::Vectors]);
    /// The types that the maths adds to Rhai's.
    pub const MATHS: Self = Self(Self::COLUMN.0 | Self::of(&[Tag::Vector, Tag::Color]).0);
    /// Ways into the scene. A write through one changes the scene, and not the value.
    pub const HANDLE: Self = Self::of(&[
        Tag::Node,
        Tag::Group,
        Tag::Fields,
        Tag::Scene,
        Tag::Params,
        Tag::Input,
        Tag::Materials,
        Tag::Audio,
    ]);

    pub const fn of(tags: &[Tag]) -> Self {
        match tags {
            [] => Self(0),
            [first, rest @ ..] => Self(1 << *first as u32 | Self::of(rest).0),
        }
    }

    #[inline(always)]
    pub fn has(self, tag: Tag) -> bool {
        self.0 >> tag as u32 & 1 == 1
    }

    pub fn add(&mut self, tag: Tag) {
        self.0 |= 1 << tag as u32;
    }

    pub fn count(self) -> u32 {
        self.0.count_ones()
    }

    pub fn iter(self) -> impl Iterator<Item = Tag> {
        Tag::ALL.iter().copied().filter(move |&tag| self.has(tag))
    }

    pub fn single(self) -> Option<Tag> {
        self.iter().next().filter(|_| self.count() == 1)
    }

    /// Whether it has some tags, and all of them are in `other`.
    pub fn is_within(self, other: Self) -> bool {
        self.0 != 0 && self.0 & !other.0 == 0
    }
}

impl From<Tag> for Tags {
    fn from(tag: Tag) -> Self {
        Self::of(&[tag])
    }
}

impl Value {
    #[inline(always)]
    pub fn get<T: Payload>(&self) -> Option<&T> {
        T::of(self)
    }

    #[inline(always)]
    pub fn is(&self, tag: Tag) -> bool {
        self.tag() == tag
    }

    #[inline(always)]
    pub fn is_unit(&self) -> bool {
        matches!(self, Self::Unit)
    }

    #[inline(always)]
    pub fn owns_memory(&self) -> bool {
        self.tag() >= Tag::FIRST_OWNING
    }

    #[inline(always)]
    pub fn take(&mut self) -> Self {
        std::mem::take(self)
    }

    /// As assignment, but skips the call to `drop` when the old value holds no memory.
    #[inline(always)]
    pub fn put(&mut self, value: Self) {
        // With nothing to drop on a panic, the value stays in the processor's registers.
        let value = ManuallyDrop::new(value);
        self.let_go();
        std::mem::forget(std::mem::replace(self, ManuallyDrop::into_inner(value)));
    }

    /// Makes it `()` if it holds memory.
    #[inline(always)]
    pub fn let_go(&mut self) {
        #[inline(never)]
        fn clear(value: &mut Value) {
            match std::mem::take(value) {
                Value::Array(items) => drop(items),
                Value::Map(map) => drop(map),
                Value::Text(text) => drop(text),
                other => drop(other),
            }
        }
        if self.owns_memory() {
            clear(self);
        }
    }

    /// Takes over another's value. What is left there holds no memory.
    #[inline(always)]
    pub fn move_from(&mut self, other: &mut Self) {
        match *other {
            Self::Float(float) => self.put(Self::Float(float)),
            Self::Int(whole) => self.put(Self::Int(whole)),
            Self::Bool(truth) => self.put(Self::Bool(truth)),
            Self::Node(node) => self.put(Self::Node(node)),
            Self::Vector(vector) => self.put(Self::Vector(vector)),
            _ => {
                self.let_go();
                std::mem::swap(self, other);
            }
        }
    }

    /// As `clone`, but inlined for the commonest types.
    #[inline(always)]
    pub fn copy(&self) -> Self {
        match *self {
            Self::Float(float) => Self::Float(float),
            Self::Int(whole) => Self::Int(whole),
            Self::Vector(vector) => Self::Vector(vector),
            Self::Node(node) => Self::Node(node),
            _ => self.clone(),
        }
    }

    /// A float or an integer.
    #[inline(always)]
    pub fn number(&self) -> Option<f64> {
        match *self {
            Self::Float(float) => Some(float),
            Self::Int(whole) => Some(whole as f64),
            _ => None,
        }
    }

    pub fn type_name(&self) -> &'static str {
        match self {
            Self::Range(range) if range.includes_end => "range=",
            _ => self.tag().name(),
        }
    }

    pub fn cell(value: Self) -> Self {
        Self::Cell(Rc::new(RefCell::new(value)))
    }

    /// A variable's value, whether or not closures share it.
    pub fn uncelled(&self) -> Self {
        self.get::<Rc<RefCell<Self>>>().map_or_else(|| self.clone(), |cell| cell.borrow().clone())
    }
}

impl From<()> for Value {
    fn from((): ()) -> Self {
        Self::Unit
    }
}

impl From<&str> for Value {
    fn from(text: &str) -> Self {
        Self::Text(text.into())
    }
}

impl From<String> for Value {
    fn from(text: String) -> Self {
        text.as_str().into()
    }
}

impl From<Vec<Self>> for Value {
    fn from(items: Vec<Self>) -> Self {
        Self::Array(items.into())
    }
}

impl<T: Into<Self>> From<Option<T>> for Value {
    fn from(value: Option<T>) -> Self {
        value.map_or(Self::Unit, Into::into)
    }
}

impl From<&Literal> for Value {
    fn from(literal: &Literal) -> Self {
        match *literal {
            Literal::Unit => Self::Unit,
            Literal::Bool(flag) => flag.into(),
            Literal::Int(whole) => whole.into(),
            Literal::Float(float) => float.into(),
            Literal::Char(character) => character.into(),
            Literal::Text(ref text) => Text::interned(text).into(),
        }
    }
}
