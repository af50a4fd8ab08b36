//! Reading and changing what is inside a variable: items, entries, components and properties.

use rhai::{EvalAltResult, Position};

use super::operators::arithmetic;
use super::{Frame, Machine};
use crate::script::api::{self, FieldSite, Fields};
use crate::script::budget;
use crate::script::code::{Key, Member, Path, Register, Root, Source, Step};
use crate::script::failure::{At, Failure, Outcome, fail_with, mismatch};
use crate::script::ir::{Binary, ConstantId};
use crate::script::registry::{Forms, Property, Quick};
use crate::script::standard::bridge;
use crate::script::value::{Tag, Tags, Value};

/// What calling a general form costs, besides what it charges itself.
pub const STEPS_PER_NATIVE: usize = 8;

/// What is done at the end of a path.
pub enum Change<'a> {
    Assign(Option<Binary>, Value),
    /// A method, which says whether it changed its receiver. A script's own never reaches the owner of a property.
    Call {
        method: &'a mut dyn FnMut(&mut Value) -> Outcome<bool>,
        is_own: bool,
        name: &'a str,
    },
}

fn is_handle(value: &Value) -> bool {
    Tags::HANDLE.has(value.tag())
}

/// Where a step leads in an array or a map.
#[inline(always)]
fn position(value: &Value, step: &Step, frame: &Frame) -> Option<usize> {
    match (value, &step.key) {
        (Value::Array(items), &Key::Index(index)) => items.position(*frame.get(index).get()?),
        (Value::Map(map), Key::Name(member)) => map.position_near(&member.name, &member.position),
        (Value::Map(map), &Key::Index(index)) => {
            let Value::Text(name) = frame.get(index) else { return None };
            budget::record(map.steps_to_find(name));
            map.position(name)
        }
        _ => None,
    }
}

impl Machine<'_> {
    /// What a step leads to, if that is stored and need not be worked out.
    #[inline(always)]
    pub fn stored<'v>(&'v self, value: &'v Value, step: &Step, frame: &Frame) -> Option<&'v Value> {
        match value {
            Value::Array(items) => items.get(position(value, step, frame)?),
            Value::Map(map) => Some(&map.entries()[position(value, step, frame)?].value),
            Value::Params => {
                let Value::Map(map) = &self.params else { return None };
                Some(&map.entries()[position(&self.params, step, frame)?].value)
            }
            _ => None,
        }
    }

    pub(super) fn get(&self, path: &Path, frame: &mut Frame, to: Register) -> Outcome<()> {
        let value = self.read_path(path, frame)?;
        if let Root::Source(root) = path.root {
            frame.release(root);
        }
        frame.set(to, value);
        Ok(())
    }

    #[inline(always)]
    fn read_path(&self, path: &Path, frame: &Frame) -> Outcome<Value> {
        let value = match path.root {
            Root::Constant(id) => self.read(self.published(&self.constants.borrow(), id)?, &path.steps, frame),
            Root::Cell(register) => match &frame.registers[register as usize] {
                Value::Cell(cell) => self.read(&*cell.try_borrow().map_err(|_| data_race())?, &path.steps, frame),
                value => self.read(value, &path.steps, frame),
            },
            Root::Source(source) => self.read(frame.get(source), &path.steps, frame),
        };
        if path.is_optional { or_unit(value) } else { value }
    }

    fn published<'v>(&self, constants: &'v [Value], id: ConstantId) -> Outcome<&'v Value> {
        Some(&constants[id.0 as usize]).filter(|value| !matches!(value, Value::Unset)).ok_or_else(|| {
            let name = &self.script.ir[id].name;
            fail_with(format!("`{name}` is used before it has a value"), "move the constant further up")
        })
    }

    #[inline(always)]
    fn read(&self, root: &Value, steps: &[Step], frame: &Frame) -> Outcome<Value> {
        let (mut value, mut steps) = (root, steps);
        while let [step, rest @ ..] = steps {
            match (self.stored(value, step, frame), value, &step.key, rest) {
                (Some(item), ..) => (value, steps) = (item, rest),
                (_, Value::Vector(vector), Key::Name(Member { axis: Some(axis), .. }), []) => {
                    return Ok(Value::Float(vector[*axis]));
                }
                _ => return self.read_computed(value, steps, frame),
            }
        }
        Ok(value.copy())
    }

    #[inline(never)]
    fn read_computed(&self, owner: &Value, steps: &[Step], frame: &Frame) -> Outcome<Value> {
        let (value, rest) = self.compute(owner, steps, frame)?;
        if rest.is_empty() { Ok(value) } else { self.read(&value, rest, frame) }
    }

    /// Takes one step or more that are not into stored values, and gives the steps that are left.
    #[inline(always)]
    fn compute<'s>(&self, owner: &Value, steps: &'s [Step], frame: &Frame) -> Outcome<(Value, &'s [Step])> {
        let step = &steps[0];
        let member = match (owner, &step.key) {
            (Value::Array(items), Key::Name(member)) if member.is_len => {
                return Ok(((items.len() as i64).into(), &steps[1..]));
            }
            (Value::Group(group), Key::Name(member)) if member.is_len => {
                return Ok(((group.count() as i64).into(), &steps[1..]));
            }
            (Value::Map(_), _) | (Value::Array(_), Key::Index(_)) => return Err(missing(owner, step, frame)),
            (Value::Scene, &Key::Index(index)) if let Value::Text(name) = frame.get(index) => {
                return Ok((api::find_one(name, None).at(step.sign)?.into(), &steps[1..]));
            }
            (_, &Key::Index(index)) => return Ok((self.index(owner, frame.get(index).copy(), step)?, &steps[1..])),
            (_, Key::Name(member)) => member,
        };
        let (property, rest) = property_of(member, owner.tag(), steps);
        if let Some(value) = Quick::call(&property.getters.quick, |_| owner) {
            return Ok((value, rest));
        }
        if let Some(field) = field_at(owner, steps) {
            return Ok((field.read().at(steps[steps.len() - 1].place)?, &[]));
        }
        let value = match self.apply(&property.getters, &mut [owner.clone()]) {
            Some(value) => value.at(step.place),
            // An unknown property is handed to the indexer.
            None if is_handle(owner) => self.index(owner, member.name.clone().into(), step),
            None => bridge::property(owner, &member.name).at(step.place),
        };
        Ok((value?, rest))
    }

    /// Calls the general form that fits, if one does.
    #[inline]
    pub(super) fn apply(&self, forms: &Forms, arguments: &mut [Value]) -> Option<Outcome<Value>> {
        let form = forms.fitting(arguments)?;
        Some(budget::charge(STEPS_PER_NATIVE).and_then(|()| (form.code)(self, arguments)))
    }

    fn index(&self, owner: &Value, index: Value, step: &Step) -> Outcome<Value> {
        if let (Value::Group(group), &Value::Int(row)) = (owner, &index)
            && let Some(node) = group.node(row)
        {
            return Ok(node.into());
        }
        let mut arguments = [owner.copy(), index];
        match self.apply(&self.script.code.registry.indexer.getters, &mut arguments) {
            Some(value) => value.at(step.sign),
            None => bridge::index(&arguments[0], &arguments[1], [step.place, step.sign]),
        }
    }

    #[inline]
    pub(super) fn set(&self, path: &Path, operator: Option<Binary>, value: Source, frame: &mut Frame) -> Outcome<()> {
        let value = frame.fetch(value);
        self.change(path, frame, &mut Change::Assign(operator, value))
    }

    pub(super) fn change(&self, path: &Path, frame: &mut Frame, change: &mut Change) -> Outcome<()> {
        let register = match path.root {
            Root::Source(source) if path.constant.is_none() => source.as_register(),
            Root::Cell(register) => Some(register),
            _ => None,
        };
        let Some(register) = register else { return self.change_copy(path, frame, change) };
        // The indices are in the other registers.
        let mut root = frame.registers[register as usize].take();
        let changed = match (&mut root, path.root) {
            (Value::Cell(cell), Root::Cell(_)) => match cell.try_borrow_mut() {
                Ok(mut inner) => self.change_inside(&mut inner, &path.steps, frame, change),
                Err(_) => Err(data_race().at(path.place)),
            },
            (root, _) => self.change_inside(root, &path.steps, frame, change),
        };
        frame.set(register, root);
        changed.map(drop)
    }

    /// A constant cannot change, but the scene can, through a handle that it holds.
    fn change_copy(&self, path: &Path, frame: &Frame, change: &mut Change) -> Outcome<()> {
        let mut copy = match path.root {
            Root::Source(source) => frame.get(source).copy(),
            Root::Constant(id) => self.published(&self.constants.borrow(), id).at(path.place)?.copy(),
            Root::Cell(register) => frame.registers[register as usize].uncelled(),
        };
        let is_changed = self.change_inside(&mut copy, &path.steps, frame, change)?;
        match (path.constant.as_ref().filter(|_| is_changed), change) {
            (None, _) => Ok(()),
            (Some(name), Change::Assign(..)) => {
                Err(Box::<Failure>::from(EvalAltResult::ErrorAssignmentToConstant(name.to_string(), Position::NONE))
                    .at(path.place))
            }
            (_, Change::Call { name, .. }) => {
                Err(EvalAltResult::ErrorNonPureMethodCallOnConstant(name.to_string(), Position::NONE).into())
            }
        }
    }

    /// Says whether the target itself has changed, rather than the scene.
    #[inline]
    fn change_inside(
        &self,
        mut target: &mut Value,
        mut steps: &[Step],
        frame: &Frame,
        change: &mut Change,
    ) -> Outcome<bool> {
        while let [step, rest @ ..] = steps {
            let Some(position) = position(target, step, frame) else {
                let changed = self.change_computed(target, steps, frame, change);
                if let Value::Fields(fields) = target {
                    *target = fields.handle();
                }
                return changed;
            };
            let is_shared = matches!(target, Value::Array(items) if items.is_shared())
                || matches!(target, Value::Map(map) if map.is_shared());
            if is_shared && let Some((mut handle, rest)) = self.handle_ahead(target, steps, frame, change) {
                return self.change_inside(&mut handle, rest, frame, change).map(|_| false);
            }
            target = match target {
                Value::Array(items) => &mut items.items_mut()?[position],
                Value::Map(map) => map.value_mut(position)?,
                _ => unreachable!("nothing else has positions"),
            };
            steps = rest;
        }
        self.finish(target, change)
    }

    #[inline(always)]
    fn finish(&self, target: &mut Value, change: &mut Change) -> Outcome<bool> {
        match change {
            Change::Assign(None, value) => target.put(value.take()),
            Change::Assign(Some(operator), value) => match arithmetic(*operator, target, value) {
                Some(result) => target.put(result),
                None => self.update(*operator, target, value.take())?,
            },
            Change::Call { method, .. } => return method(target),
        }
        Ok(true)
    }

    /// The handle that a change goes through, if there is one. What holds it then needs no copy.
    fn handle_ahead<'s>(
        &self,
        root: &Value,
        steps: &'s [Step],
        frame: &Frame,
        change: &Change,
    ) -> Option<(Value, &'s [Step])> {
        let (mut value, mut steps) = (root, steps);
        while let [step, rest @ ..] = steps
            && !is_handle(value)
        {
            (value, steps) = (self.stored(value, step, frame)?, rest);
        }
        let goes_through = !steps.is_empty() || matches!(change, Change::Call { is_own: false, .. });
        (is_handle(value) && goes_through && !matches!(value, Value::Fields(_))).then(|| (value.copy(), steps))
    }

    #[inline(never)]
    fn change_computed(&self, owner: &mut Value, steps: &[Step], frame: &Frame, change: &mut Change) -> Outcome<bool> {
        let step = &steps[0];
        let is_assigned = matches!(change, Change::Assign(..));
        let (property, rest) = match (&mut *owner, &step.key) {
            (Value::Vector(vector), Key::Name(Member { axis: Some(axis), .. })) if is_assigned && steps.len() == 1 => {
                let mut component = Value::Float(vector[*axis]);
                self.finish(&mut component, change)?;
                vector[*axis] = crate::script::library::number(&component).at(step.place)?;
                return Ok(true);
            }
            (Value::Map(map), key) if is_assigned && steps.len() == 1 => {
                let name = match key {
                    Key::Name(member) => &member.name,
                    &Key::Index(index) => {
                        frame.get(index).get().ok_or_else(|| mismatch("string", frame.get(index))).at(step.place)?
                    }
                };
                return self.finish(map.entry(name)?, change);
            }
            (Value::Map(_), _) | (Value::Array(_), Key::Index(_)) => return Err(missing(owner, step, frame)),
            (owner, Key::Name(member)) => property_of(member, owner.tag(), steps),
            _ => (&*self.script.code.registry.indexer, &steps[1..]),
        };
        if let Change::Assign(None, value) = change
            && rest.is_empty()
            && Quick::call(&property.setters.quick, |index| if index == 0 { owner } else { value }).is_some()
        {
            return Ok(!is_handle(owner));
        }
        if let Change::Assign(operator, value) = change
            && let Some(field) = field_at(owner, steps)
        {
            let place = steps[steps.len() - 1].place;
            if let Some(operator) = *operator {
                let mut current = field.read().at(place)?;
                self.update(operator, &mut current, value.take())?;
                *value = current;
            }
            return field.write(value).map(|()| false).at(place);
        }

        let value = match change {
            Change::Assign(None, value) if rest.is_empty() => value.take(),
            _ => {
                let mut value = self.compute(owner, &steps[..steps.len() - rest.len()], frame)?.0;
                let is_changed = self.change_inside(&mut value, rest, frame, change)?;
                if !is_changed
                    || matches!(change, Change::Call { is_own: true, .. }) && matches!(step.key, Key::Name(_))
                {
                    return Ok(false);
                }
                value
            }
        };
        self.store(owner, property, step, value, frame).map(|()| !is_handle(owner))
    }

    fn store(&self, owner: &mut Value, property: &Property, step: &Step, value: Value, frame: &Frame) -> Outcome<()> {
        let (index, value) = match &step.key {
            &Key::Index(index) => (frame.get(index).copy(), value),
            Key::Name(member) => {
                if Quick::call(&property.setters.quick, |index| if index == 0 { owner } else { &value }).is_some() {
                    return Ok(());
                }
                let mut arguments = [owner.take(), value];
                let stored = self.apply(&property.setters, &mut arguments);
                *owner = arguments[0].take();
                match stored {
                    Some(stored) => return stored.map(drop).at(step.place),
                    None if is_handle(owner) => (member.name.clone().into(), arguments[1].take()),
                    None => return Err(bridge::no_property(&member.name, owner, Some(&arguments[1])).at(step.place)),
                }
            }
        };
        let mut arguments = [owner.take(), index, value];
        let stored = self.apply(&self.script.code.registry.indexer.setters, &mut arguments);
        *owner = arguments[0].take();
        match stored {
            Some(stored) => stored.map(drop).at(step.sign),
            None => bridge::set_index(owner, &arguments[1], &arguments[2], [step.place, step.sign]),
        }
    }
}

/// The field of the scene that all the steps lead to, if they are names of one.
#[inline]
fn field_at(owner: &Value, steps: &[Step]) -> Option<Fields> {
    let site = || {
        let names =
            steps.iter().map(|step| if let Key::Name(member) = &step.key { Some(member.name.as_str()) } else { None });
        names.collect::<Option<Vec<_>>>().map(|names| FieldSite::new(&names))
    };
    is_handle(owner).then(|| steps[0].fields.get_or_init(site).as_ref()?.from(owner))?
}

/// The property that a name, or it and the next together, stand for, and the steps after that.
#[inline(always)]
pub fn property_of<'s>(member: &'s Member, owner: Tag, steps: &'s [Step]) -> (&'s Property, &'s [Step]) {
    match &member.pair {
        Some(pair) if steps.len() > 1 && matches!(owner, Tag::Node | Tag::Group) => (pair, &steps[2..]),
        _ => (&member.property, &steps[1..]),
    }
}

fn or_unit(read: Outcome<Value>) -> Outcome<Value> {
    match read {
        Err(failure) if matches!(failure.language(), Some(EvalAltResult::ErrorPropertyNotFound(..))) => {
            budget::charge(30).map(|()| Value::Unit)
        }
        read => read,
    }
}

/// Why a step into an array or a map leads nowhere.
#[cold]
fn missing(owner: &Value, step: &Step, frame: &Frame) -> Box<Failure> {
    let not_found = |name: &str| EvalAltResult::ErrorPropertyNotFound(name.to_owned(), Position::NONE).into();
    let failure: Box<Failure> = match (owner, &step.key) {
        (_, Key::Name(member)) => not_found(&member.name),
        (_, &Key::Index(index)) => match (owner, frame.get(index)) {
            (Value::Array(items), &Value::Int(index)) => {
                EvalAltResult::ErrorArrayBounds(items.len(), index, Position::NONE).into()
            }
            (Value::Array(_), other) => mismatch("i64", other),
            (_, Value::Text(name)) => not_found(name),
            (_, other) => mismatch("string", other),
        },
    };
    failure.at(step.place)
}

#[cold]
fn data_race() -> Box<Failure> {
    EvalAltResult::ErrorDataRace(String::new(), Position::NONE).into()
}
