//! What can follow a dot, and what a call gives.

use super::{Api, Function, INDEXER, Role, Type};
use crate::format::schema::{self, Field};

pub struct Property {
    pub name: &'static str,
    pub kind: Type,
    pub description: &'static str,
}

impl Api {
    /// Its own, and then those that it has from the scene format. A name can come twice.
    pub fn properties(&'static self, owner: Type) -> impl Iterator<Item = Property> {
        let getters = self.all(Role::Getter).filter(move |getter| getter.name != INDEXER && getter.is_only_for(owner));
        let own = getters.map(move |getter| self.property_of(owner, getter));
        own.chain(owner.fields().into_iter().map(Property::from))
    }

    pub fn property(&'static self, owner: Type, name: &str) -> Option<Property> {
        let own = self.on(owner, Role::Getter, name).map(|getter| self.property_of(owner, getter));
        let fields = owner.fields().into_iter().filter(|field| field.name == name).map(Property::from);
        own.chain(fields).reduce(|first, other| Property { kind: first.kind.or(other.kind), ..first })
    }

    fn property_of(&'static self, owner: Type, getter: &'static Function) -> Property {
        if let Some(setting) = schema::record("Scene").and_then(|scene| scene.field(&getter.name))
            && owner == Type::Scene
            && !Type::named(&getter.result).is_handle()
        {
            return setting.into();
        }
        let description = &self.described(getter).description;
        Property { name: &getter.name, kind: Type::named(&getter.result), description }
    }

    pub fn is_read_only(&'static self, owner: Type, name: &str) -> bool {
        let has_getter = !owner.is_open() && self.on(owner, Role::Getter, name).next().is_some();
        has_getter && self.on(owner, Role::Setter, name).all(Function::refuses_writes)
    }

    /// Whether the scene or anything in it has a property of this name.
    pub fn is_in_scene(&'static self, name: &str) -> bool {
        let mut properties = [Type::Scene, Type::Node].into_iter().flat_map(|owner| self.properties(owner));
        properties.any(|property| property.name == name || property.kind.holds_field(name))
    }

    /// Whether it is a property of anything, or a key of a map that a function describes.
    pub fn mentions(&'static self, name: &str) -> bool {
        let quoted = format!("`{name}`");
        let is_key = |function: &Function| function.result == "map" && function.description.contains(&quoted);
        self.named(Role::Getter, name).next().is_some() || self.functions.iter().any(is_key) || self.is_in_scene(name)
    }

    /// The forms of a function that take this many arguments, of which the first has the type `first`.
    pub fn forms(&'static self, name: &str, first: Type, count: usize) -> impl Iterator<Item = &'static Function> {
        let fits = move |form: &&Function| form.parameters.len() == count && (count == 0 || form.accepts(first));
        self.named(Role::Call, name).filter(fits)
    }

    /// The form that describes this one: a group's property or function is described once, for a node.
    pub fn described(&'static self, form: &'static Function) -> &'static Function {
        let is_alike = |other: &&Function| other.is_listed() && other.parameters.len() == form.parameters.len();
        let for_node = || self.on(Type::Node, form.role, &form.name).find(is_alike);
        if form.is_listed() || form.topic.is_none() { form } else { for_node().unwrap_or(form) }
    }

    /// The type that a call gives.
    pub fn result(&'static self, name: &str, first: Type, count: usize) -> Type {
        self.forms(name, first, count).map(|form| Type::named(&form.result)).reduce(Type::or).unwrap_or_default()
    }
}

impl From<&'static Field> for Property {
    fn from(field: &'static Field) -> Self {
        Self { name: &field.name, kind: Type::of_kind(&field.kind), description: &field.doc }
    }
}
