//! The types of a script's values, as far as its text shows them.

use std::fmt;

use crate::format::schema::{self, Field, Kind};

/// A single value and a column of them are one type here, since they take the same functions.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Type {
    #[default]
    Unknown,
    Bool,
    Int,
    Number,
    Vector,
    Color,
    Text,
    Array,
    Map,
    Function,
    Scene,
    Node,
    Group,
    Params,
    Data,
    Input,
    Materials,
    Audio,
    Spring,
    Sequence,
    Neighbors,
    /// A handle on a value of the scene format, such as a light.
    Fields(&'static Kind),
}

/// Each type's names in signatures, and what messages call it.
const NAMES: [(Type, &[&str], &str); 20] = [
    (Type::Bool, &["bool", "Booleans"], "a boolean"),
    (Type::Int, &["int", "Integers"], "a number"),
    (Type::Number, &["number", "Numbers"], "a number"),
    (Type::Vector, &["vec3", "Vectors"], "a vec3"),
    (Type::Color, &["color", "Colors"], "a colour"),
    (Type::Text, &["string"], "a string"),
    (Type::Array, &["array"], "an array"),
    (Type::Map, &["map"], "a map"),
    (Type::Function, &["function"], "a function"),
    (Type::Scene, &["Scene"], "the scene"),
    (Type::Node, &["Node"], "a node"),
    (Type::Group, &["Group"], "a group"),
    (Type::Params, &["Params"], "`params`"),
    (Type::Data, &["Data"], "`data`"),
    (Type::Input, &["Input"], "`input`"),
    (Type::Materials, &["Materials"], "`scene.materials`"),
    (Type::Audio, &["Audio"], "`scene.audio`"),
    (Type::Spring, &["Spring"], "a spring"),
    (Type::Sequence, &["Sequence"], "a sequence"),
    (Type::Neighbors, &["Neighbors"], "a list of neighbours"),
];

impl Type {
    pub fn named(name: &str) -> Self {
        if let Some((kind, ..)) = NAMES.iter().find(|(_, names, _)| names.contains(&name)) {
            return *kind;
        }
        let is_meant = |kind: &&Kind| {
            kind.record().is_some_and(|record| record.name == name)
                || kind.choice().is_some_and(|choice| choice.name == name)
        };
        let fields = ["Node", "Scene"].into_iter().filter_map(schema::record).flat_map(|record| &record.fields);
        let kinds = name.starts_with(char::is_uppercase).then(|| fields.map(|field| &field.kind).find(is_meant));
        kinds.flatten().map_or(Self::Unknown, Self::Fields)
    }

    /// Whether it is a way into the scene, and so has few functions.
    pub fn is_handle(self) -> bool {
        matches!(
            self,
            Self::Scene | Self::Node | Self::Group | Self::Params | Self::Input | Self::Materials | Self::Audio
        )
    }

    /// What `group[rows]` is taken to be may be the other of the two.
    pub fn counterpart(self) -> Self {
        if self == Self::Node { Self::Group } else { self }
    }

    pub fn is_number(self) -> bool {
        matches!(self, Self::Int | Self::Number)
    }

    /// Whether a value of this type may be given where a signature has `type_name`.
    pub(super) fn fits(self, type_name: &str) -> bool {
        let is_called = |kind| NAMES.iter().any(|(known, names, _)| *known == kind && names.contains(&type_name));
        match (self, type_name) {
            (Self::Unknown, _) | (_, "" | "value") | (Self::Fields(_), "Fields") | (Self::Data, "map") => true,
            (Self::Bool | Self::Int | Self::Number | Self::Vector | Self::Color, "column") => true,
            (Self::Text, _) if Meaning::named(type_name).is_some() => true,
            (Self::Int | Self::Number, _) => is_called(Self::Int) || is_called(Self::Number),
            _ => is_called(self),
        }
    }

    /// The type that both are, if they are one.
    pub fn or(self, other: Self) -> Self {
        if self == other { self } else { Self::Unknown }
    }

    pub(super) fn of_kind(kind: &'static Kind) -> Self {
        match kind {
            Kind::Table(_) => Self::Fields(kind),
            Kind::List(item) if item.record().is_some() => Self::Fields(kind),
            _ if !Self::Fields(kind).fields().is_empty() => Self::Fields(kind),
            Kind::Color => Self::Color,
            Kind::Tuple(items) if matches!(items[..], [Kind::Number(limits), _, _] if !limits.whole) => Self::Vector,
            _ => Self::Unknown,
        }
    }

    /// The format's fields that it has, in any of its variants.
    pub(super) fn fields(self) -> Vec<&'static Field> {
        let Self::Fields(kind) = self else { return Vec::new() };
        let variants = kind.choice().into_iter().flat_map(|choice| &choice.variants);
        let records = kind.record().into_iter().chain(variants.filter_map(schema::Variant::record));
        records.flat_map(|record| &record.fields).collect()
    }

    /// Whether the user names its properties, so that no list of them is complete.
    pub fn is_open(self) -> bool {
        matches!(self, Self::Unknown | Self::Map | Self::Params | Self::Data | Self::Materials)
            || matches!(self, Self::Fields(Kind::Table(_) | Kind::List(_)))
    }

    /// The type of one of the things that the user has named in it.
    pub fn entry(self) -> Self {
        match self {
            Self::Materials => Self::named("Material"),
            Self::Fields(Kind::Table(entry) | Kind::List(entry)) => Self::of_kind(entry),
            _ => Self::Unknown,
        }
    }

    /// The type of `self[index]`.
    pub fn item(self, index: Self) -> Self {
        match self {
            Self::Group if matches!(index, Self::Text | Self::Bool) => Self::Group,
            Self::Scene | Self::Node | Self::Group => Self::Node,
            _ => self.entry(),
        }
    }

    /// Whether it has a field of this name, or holds something that does.
    pub(super) fn holds_field(self, name: &str) -> bool {
        let holds = |field: &&'static Field| field.name == name || Self::of_kind(&field.kind).holds_field(name);
        self.fields().iter().any(holds) || matches!(self, Self::Fields(_)) && self.entry().holds_field(name)
    }
}

impl fmt::Display for Type {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Fields(Kind::Named(inner)) => inner.fmt(out),
            Self::Fields(kind) => kind.fmt(out),
            _ => out.write_str(NAMES.iter().find(|(kind, ..)| kind == self).map_or("a value", |(.., spoken)| spoken)),
        }
    }
}

/// What a string stands for, where a signature gives that as its type.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Meaning {
    /// Exactly one node.
    Node,
    /// Any number of nodes.
    Nodes,
    /// A node that may not be there.
    OptionalNode,
    /// A node above this one.
    Ancestor,
    Prefab,
    Sound,
    Buffer,
    Key,
    Easing,
}

impl Meaning {
    pub(super) fn named(type_name: &str) -> Option<Self> {
        Some(match type_name {
            "node_name" => Self::Node,
            "node_pattern" => Self::Nodes,
            "node_query" => Self::OptionalNode,
            "ancestor_name" => Self::Ancestor,
            "prefab_name" => Self::Prefab,
            "sound_name" => Self::Sound,
            "buffer_name" => Self::Buffer,
            "key_name" => Self::Key,
            "easing" => Self::Easing,
            _ => return None,
        })
    }
}
