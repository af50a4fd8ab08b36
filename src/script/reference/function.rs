//! One form of a function, property or indexer.

use std::fmt;

use rhai::FuncMetadata;

use super::{INDEXER, Meaning, Type};
use crate::script::registry::{Description, READ_ONLY};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Role {
    Getter,
    Setter,
    Call,
}

#[derive(Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Function {
    pub name: String,
    pub role: Role,
    /// A property's first is the value that has it.
    pub parameters: Vec<Parameter>,
    pub result: String,
    /// Empty for a form that only makes another one faster, or extends it to another type.
    pub description: String,
    /// Its heading in the reference. `None` for Rhai's own.
    pub topic: Option<String>,
}

#[derive(Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Parameter {
    /// Empty if it takes any type.
    pub type_name: String,
    pub name: String,
}

impl Parameter {
    fn read(written: &str) -> Self {
        let (name, type_name) = written.split_once(": ").unwrap_or((written, ""));
        Self { name: name.to_owned(), type_name: plain_type(type_name) }
    }

    pub fn meaning(&self) -> Option<Meaning> {
        Meaning::named(&self.type_name)
    }
}

/// A Rust type as a script's author knows it.
fn plain_type(written: &str) -> String {
    let fallible = ["RhaiResultOf<", "Result<"].iter().find_map(|start| written.strip_prefix(start));
    let inner = fallible.and_then(|rest| rest.split([',', '>']).next()).unwrap_or(written);
    match inner.trim_start_matches('&').trim_start_matches("mut ").trim_start_matches("crate::").trim() {
        "INT" | "i64" => "int",
        "FLOAT" | "f64" => "number",
        "str" | "String" | "ImmutableString" => "string",
        "Array" => "array",
        "Map" => "map",
        "FnPtr" => "function",
        "Dynamic" | "RhaiResult" => "",
        other => other,
    }
    .to_owned()
}

impl Function {
    /// `None` for an operator.
    pub(super) fn of_rhai(metadata: &FuncMetadata) -> Option<Self> {
        let (role, name) = match metadata.name.as_str() {
            "index$get$" => (Role::Getter, INDEXER),
            "index$set$" => (Role::Setter, INDEXER),
            name if let Some(property) = name.strip_prefix("get$") => (Role::Getter, property),
            name if let Some(property) = name.strip_prefix("set$") => (Role::Setter, property),
            name if name.starts_with(char::is_alphabetic) => (Role::Call, name),
            _ => return None,
        };
        let parameter =
            |place: usize| Parameter::read(metadata.params_info.get(place).map_or("value", |info| info.as_str()));
        Some(Self {
            name: name.to_owned(),
            role,
            parameters: (0..metadata.num_params).map(parameter).collect(),
            result: plain_type(&metadata.return_type),
            description: first_paragraph(metadata.comments.iter().flat_map(|comment| comment.lines())),
            topic: None,
        })
    }

    /// One of pinwheel's own. `None` for an operator.
    pub(super) fn described(Description { signature, text, topic }: &Description) -> Option<Self> {
        let (head, result) = signature.split_once(" -> ").unwrap_or((signature, "()"));
        let (name, parameters) = head.strip_suffix(')')?.split_once('(')?;
        let (role, name) = match name.split_once(' ') {
            Some((role, name)) => (if role == "get" { Role::Getter } else { Role::Setter }, name),
            None => (Role::Call, Some(name).filter(|name| name.starts_with(char::is_alphabetic))?),
        };
        Some(Self {
            name: name.to_owned(),
            role,
            parameters: parameters.split_terminator(", ").map(Parameter::read).collect(),
            result: plain_type(result),
            description: text.clone(),
            topic: Some((*topic).to_owned()),
        })
    }

    /// Its name and its parameters, with their types.
    pub fn signature(&self) -> String {
        let typed = |Parameter { name, type_name }: &Parameter| match type_name.as_str() {
            "" => name.clone(),
            _ => format!("{name}: {type_name}"),
        };
        format!("{}({})", self.name, Vec::from_iter(self.parameters.iter().map(typed)).join(", "))
    }

    /// Whether its first argument may be of this type.
    pub fn accepts(&self, receiver: Type) -> bool {
        self.parameters.first().is_some_and(|first| receiver.fits(&first.type_name))
    }

    /// As [`Self::accepts`], but false if it takes every type.
    pub fn is_only_for(&self, receiver: Type) -> bool {
        self.accepts(receiver) && !self.parameters[0].type_name.is_empty()
    }

    pub fn refuses_writes(&self) -> bool {
        self.description == READ_ONLY
    }

    /// Whether the reference and the editor show it.
    pub fn is_listed(&self) -> bool {
        !self.description.is_empty() && self.role != Role::Setter
    }

    /// Whether it reads best with its first argument before a dot.
    pub fn is_method(&self) -> bool {
        let owner = self.parameters.first().map_or("", |first| &first.type_name);
        owner.starts_with(char::is_uppercase)
            || owner == "column"
            || self.topic.is_none() && matches!(owner, "array" | "map" | "string")
    }

    /// How it is written: `lerp(from, to, amount)`, `node.position`, `scene[name]` or `scene.all(pattern)`.
    pub fn usage(&self) -> String {
        let names: Vec<_> = self.parameters.iter().map(|parameter| parameter.name.as_str()).collect();
        match (self.role, names.as_slice()) {
            (Role::Call, [receiver, rest @ ..]) if self.is_method() => {
                format!("{receiver}.{}({})", self.name, rest.join(", "))
            }
            (Role::Call, _) | (_, []) => format!("{}({})", self.name, names.join(", ")),
            (_, [receiver, index, ..]) if self.name == INDEXER => format!("{receiver}[{index}]"),
            (_, [receiver, ..]) => format!("{receiver}.{}", self.name),
        }
    }

    /// The type of its result, if that says anything.
    pub fn gives(&self) -> Option<&str> {
        Some(self.result.as_str()).filter(|result| !matches!(*result, "" | "()"))
    }
}

impl fmt::Display for Function {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(&self.usage())?;
        self.gives().map_or(Ok(()), |result| write!(out, " -> {result}"))
    }
}

fn first_paragraph<'a>(lines: impl Iterator<Item = &'a str>) -> String {
    let text = lines.map(|line| line.trim_start_matches('/').trim()).take_while(|line| !line.is_empty());
    text.collect::<Vec<_>>().join(" ")
}

/// The functions that are part of Rhai's syntax, which the engine does not list.
pub(super) fn keywords() -> impl Iterator<Item = Function> {
    const KEYWORDS: [(&str, &[&str], &str, &str); 6] = [
        ("type_of", &["value"], "string", "The name of a value's type."),
        ("Fn", &["name"], "function", "A pointer to the function of that name."),
        ("is_shared", &["value"], "bool", "Whether a closure has captured a variable."),
        ("is_def_var", &["name"], "bool", "Whether there is a variable of that name."),
        ("is_def_fn", &["name", "parameters"], "bool", "Whether the script defines that function."),
        ("is_def_fn", &["type", "name", "parameters"], "bool", "Whether the script defines that method."),
    ];
    KEYWORDS.into_iter().map(|(name, parameters, result, description)| Function {
        name: name.to_owned(),
        role: Role::Call,
        parameters: parameters.iter().copied().map(Parameter::read).collect(),
        result: result.to_owned(),
        description: description.to_owned(),
        topic: None,
    })
}
