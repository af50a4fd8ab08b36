//! Properties, and the strings that name something in the scene.

use serde_json::Value as Json;

use super::Linter;
use super::checks::habits;
use super::facts::{Detail, Known, Limit, Operand, Use};
use crate::animation::Easing;
use crate::diagnostic::{Diagnostic, closest};
use crate::format::Param;
use crate::format::schema::Kind;
use crate::script::check_key;
use crate::script::ir::{Name, Place};
use crate::script::reference::{Meaning, Type};

impl Linter<'_> {
    /// `is_replaced` says that the property is assigned without being read.
    pub(super) fn property(&mut self, owner: &Known, name: &Name, place: Place, is_replaced: bool) -> Known {
        match owner.kind {
            Type::Params => return self.parameter(name, place),
            Type::Data => return self.table(name, place),
            Type::Unknown | Type::Map if is_replaced => self.facts.note(Use::Key, name),
            Type::Unknown | Type::Map => self.check(place, |linter| linter.misspelt_property(owner.kind, name)),
            Type::Materials => self.material_name(name, place),
            Type::Fields(Kind::Table(entry)) if **entry == Kind::Uniform => self.uniform_name(name, place),
            _ => {}
        }
        if owner.kind.is_open() {
            return owner.kind.entry().into();
        }
        let property =
            [owner.kind, owner.kind.counterpart()].into_iter().find_map(|kind| self.api.property(kind, name));
        match property {
            Some(_) if &**name == "index" => self.copy_number(owner, None),
            Some(property) => property.kind.into(),
            // A field's path may name the variant that it is in.
            None if matches!(owner.kind, Type::Fields(_)) && name.starts_with(char::is_uppercase) => Known::default(),
            None => {
                // Rhai hands an unknown property to the indexer, which looks for a node of that name.
                let may_be_node = !is_replaced && matches!(owner.kind, Type::Scene | Type::Node | Type::Group);
                self.check(place, |linter| {
                    (!may_be_node || !linter.surroundings.may_have(name))
                        .then(|| linter.no_such_property(owner.kind, name))
                });
                Known::default()
            }
        }
    }

    /// The `index` of a node or group. `spelling` is how its number of copies would be written.
    pub(super) fn copy_number(&self, owner: &Known, spelling: Option<String>) -> Known {
        let counts = owner.nodes().into_iter().flatten().filter_map(|&node| self.surroundings.copies(node));
        Known::new(Type::Int, Detail::Below(Limit { value: counts.max(), spelling }))
    }

    fn no_such_property(&self, owner: Type, name: &str) -> Diagnostic {
        let problem = Diagnostic::error(format!("{owner} has no property `{name}`"));
        let names: indexmap::IndexSet<_> = self.api.properties(owner).map(|property| property.name).collect();
        let habit = habits::property(name).filter(|(meant, _)| names.contains(meant));
        match habit {
            Some((_, hint)) => problem.hint(hint),
            None if closest(name, &names).is_none() && self.api.forms(name, owner, 1).next().is_some() => {
                problem.hint(format!("it is a function: write `.{name}()`"))
            }
            None if owner != Type::Unknown
                && self.api.forms(name, owner, 2).next().is_some()
                && closest(name, &names).is_none() =>
            {
                problem.hint(format!("it is a function: write `.{name}(..)`"))
            }
            None => problem.suggest(name, names),
        }
    }

    /// On a value of unknown type, a property is reported only if its name is unknown but close to a known one.
    fn misspelt_property(&self, owner: Type, name: &Name) -> Option<Diagnostic> {
        let stem = name.trim_end_matches(|last: char| last.is_ascii_digit() || last == '_');
        if name.len() < 3
            || [name, &stem.into()].iter().any(|key| self.facts.has(Use::Key, key))
            || self.api.mentions(name)
        {
            return None;
        }
        let likely = if owner == Type::Map { [].as_slice() } else { &[Type::Node, Type::Vector] };
        let properties = likely.iter().flat_map(|&owner| self.api.properties(owner)).map(|property| property.name);
        let tables = self.surroundings.environment.data.values();
        let rows = tables.filter_map(|table| table.get(0).unwrap_or(table).as_object());
        let keys = rows.flat_map(|row| row.keys().map(String::as_str)).chain(self.facts.all(Use::Key));
        let close = closest(name, keys.chain(properties)).filter(|_| !self.surroundings.uses_name(name))?;
        let problem = Diagnostic::warning(format!("nothing here has a property `{name}`"));
        Some(problem.hint(format!("did you mean `{close}`?")))
    }

    fn parameter(&mut self, name: &Name, place: Place) -> Known {
        let params = self.surroundings.params;
        match params.get(&**name) {
            Some(Param::Number(_)) => Type::Number.into(),
            Some(Param::Integer(_)) => Type::Int.into(),
            Some(Param::Toggle(_)) => Type::Bool.into(),
            Some(Param::Color(_)) => Type::Color.into(),
            Some(Param::Vector(_)) => Type::Vector.into(),
            Some(Param::Choice(_)) => Known::new(Type::Text, Detail::Choice(name.clone())),
            None => {
                self.check_against_scene(place, |_| {
                    let problem = Diagnostic::error(format!("there is no parameter `{name}`"));
                    Some(problem.hint("add it to the scene's `params`").suggest(name, params.keys()))
                });
                Known::default()
            }
        }
    }

    pub(super) fn compared_option(&mut self, choice: &Known, (written, option): &Operand) {
        let (Detail::Choice(name), Some(option)) = (&choice.detail, option.text()) else { return };
        let Some(Param::Choice(choice)) = self.surroundings.params.get(&**name) else { return };
        self.check_against_scene(written.place, |_| {
            let problem = Diagnostic::warning(format!("the parameter `{name}` is never `{option}`"));
            choice.options.iter().all(|known| **known != **option).then(|| problem.suggest(option, &choice.options))
        });
    }

    fn table(&mut self, name: &Name, place: Place) -> Known {
        let tables = &self.surroundings.environment.data;
        match tables.get(&**name).map(|table| &**table) {
            Some(Json::Array(rows))
                if rows.first().is_some_and(Json::is_object) && rows.iter().all(Json::is_object) =>
            {
                return Known::array_of(Type::Map.into());
            }
            Some(Json::Object(_)) => return Type::Map.into(),
            None if !self.facts.has(Use::Key, name) => self.check_against_scene(place, |_| {
                let problem = Diagnostic::error(format!("there is no table `{name}`"));
                Some(problem.hint("name its file in the scene's `data`").suggest(name, tables.keys()))
            }),
            _ => {}
        }
        Known::default()
    }

    fn material_name(&mut self, name: &str, place: Place) {
        self.check_against_scene(place, |linter| linter.surroundings.environment.catalog.material_index(name).err());
    }

    fn uniform_name(&mut self, name: &str, place: Place) {
        self.check_against_scene(place, |linter| {
            let problem =
                Diagnostic::error(format!("there is no uniform `{name}`")).hint("add it to the shader's `uniforms`");
            let names = || linter.surroundings.uniform_names();
            names().all(|known| known != name).then(|| problem.suggest(name, names()))
        });
    }

    /// A string that is stored in a property of this name and type.
    pub(super) fn stored_name(&mut self, property: &str, kind: Type, value: &Operand) {
        match (property, kind, value.1.text()) {
            (_, Type::Color, _) => self.color(value),
            ("material", Type::Fields(_), Some(name)) => self.material_name(name, value.0.place),
            ("camera", Type::Node, Some(name)) => {
                drop(self.nodes(&Known::default(), name, Meaning::Node, value.0.place))
            }
            _ => {}
        }
    }

    /// Gives the nodes that the argument finds, if it names any.
    pub(super) fn named_argument(&mut self, meaning: Meaning, receiver: &Known, (written, value): &Operand) -> Detail {
        let (Some(name), place) = (value.text(), written.place) else { return Detail::None };
        match meaning {
            Meaning::Easing => self.check(place, |_| Easing::named(name).err()),
            Meaning::Key => self.check(place, |_| check_key(name).err()),
            Meaning::OptionalNode => self.facts.note(Use::OptionalNode, name),
            // With an unknown receiver, this may be another type's method of the same name.
            _ if receiver.kind == Type::Unknown => {}
            Meaning::Prefab => self.check_against_scene(place, |linter| {
                let catalog = &linter.surroundings.environment.catalog;
                catalog.prefab_origin(name).is_none().then(|| catalog.prefab(name, None).err())?
            }),
            Meaning::Sound => self.check_against_scene(place, |linter| {
                linter.surroundings.environment.audio.soundtrack.find_name(name).err()
            }),
            Meaning::Buffer => self
                .check_against_scene(place, |linter| linter.surroundings.environment.catalog.find_buffer(name).err()),
            Meaning::Ancestor => drop(self.nodes(&Known::default(), name, Meaning::Node, place)),
            Meaning::Node | Meaning::Nodes => return self.nodes(receiver, name, meaning, place),
        }
        Detail::None
    }
}
