//! Works out formulas. `None` leaves one to Rhai.

use glam::DVec3;
use rhai::{Dynamic, Scope};

use super::formula::{Formula, Known, Operator, Place, Root, Step, Target};
use crate::format::ParamValue;
use crate::script::api::{GroupHandle, NodeHandle, is_in_range};
use crate::script::globals::Global;
use crate::script::library::{Column, Vec3};
use crate::script::session::{self, Session};
use crate::world::{NodeId, Transform};

/// A value that needs no box.
#[derive(Clone, Copy)]
pub enum Small {
    Integer(i64),
    Float(f64),
    Vector(DVec3),
    /// One that is still there.
    Node(NodeId),
}

pub fn value(formula: &Formula, scope: &Scope) -> Option<Dynamic> {
    session::with(|session| Frame { scope, session }.evaluate(formula)).map(Small::into_dynamic)
}

pub fn assign(target: &Target, formula: &Formula, scope: &mut Scope) -> Option<()> {
    session::with(|session| {
        let frame = Frame { scope, session };
        let value = frame.evaluate(formula)?;
        match target {
            Target::Local(name, operator) => {
                let value =
                    operator.map_or(Some(value), |operator| operator.apply(frame.small(scope.get(name)?)?, value))?;
                let mut variable =
                    scope.get_mut(name).filter(|variable| !variable.is_read_only())?.write_lock::<Dynamic>()?;
                if let Small::Vector(value) = value
                    && let Some(mut vector) = variable.write_lock::<Vec3>()
                {
                    *vector = value.into();
                    return Some(());
                }
                *variable = value.into_dynamic();
            }
            Target::Transform(place, transform, Some(axis), operator) => {
                let (node, channel) = (frame.read(place)?.node()?, transform.channels()[*axis]);
                let old = || Small::Float(session.world.get(node, channel));
                let number = operator.map_or(Some(value), |operator| operator.apply(old(), value))?.float()?;
                is_in_range(number).then(|| session.set(node, channel, number))?;
            }
            Target::Transform(place, transform, None, operator) => {
                let node = frame.read(place)?.node()?;
                let old = || Small::Vector(session.world.vector(node, *transform));
                let value = operator.map_or(Some(value), |operator| operator.apply(old(), value))?;
                let is_allowed = matches!(value, Small::Vector(_)) || *transform == Transform::Scale;
                let numbers = value.axes()?.to_array();
                (is_allowed && numbers.into_iter().all(is_in_range)).then_some(())?;
                transform
                    .channels()
                    .into_iter()
                    .zip(numbers)
                    .for_each(|(channel, number)| session.set(node, channel, number));
            }
        }
        Some(())
    })
}

struct Frame<'a, 's> {
    scope: &'a Scope<'s>,
    session: &'a Session,
}

impl Frame<'_, '_> {
    /// Most parts are a literal, `t` or `p.x`, which are worth finding with no call.
    #[inline(always)]
    fn evaluate(&self, formula: &Formula) -> Option<Small> {
        match formula {
            Formula::Constant(value) => Some(*value),
            Formula::Read(Place { root: Root::Local(name), steps }) => {
                let variable = self.scope.get(name)?;
                match steps.as_slice() {
                    [] if let Ok(float) = variable.as_float() => Some(Small::Float(float)),
                    [Step::Property(_, Some(Known::Axis(axis)))] if let Some(vector) = variable.read_lock::<Vec3>() => {
                        Some(Small::Float(vector.value[*axis]))
                    }
                    _ => self.read_within(variable, steps),
                }
            }
            _ => self.compute(formula),
        }
    }

    fn compute(&self, formula: &Formula) -> Option<Small> {
        match formula {
            Formula::Constant(value) => Some(*value),
            Formula::Read(place) => self.read(place),
            Formula::Arithmetic(operator, operands) => {
                operator.apply(self.evaluate(&operands[0])?, self.evaluate(&operands[1])?)
            }
            Formula::Function(function, argument) => {
                Some(Small::Float(function.apply(self.evaluate(argument)?.float()?)))
            }
            Formula::Vector(parts) => {
                let part = |axis: usize| self.evaluate(&parts[axis])?.float();
                Some(Small::Vector(DVec3::new(part(0)?, part(1)?, part(2)?)))
            }
            Formula::Negate(operand) => match self.evaluate(operand)? {
                Small::Integer(integer) => integer.checked_neg().map(Small::Integer),
                Small::Float(float) => Some(Small::Float(-float)),
                Small::Vector(vector) => Some(Small::Vector(-vector)),
                Small::Node(_) => None,
            },
        }
    }

    fn read(&self, place: &Place) -> Option<Small> {
        let Session { copy, params, data, .. } = self.session;
        let own_node = || Some(Small::Node(NodeHandle::from(copy.node?).living(&self.session.world)?));
        let (first, steps) = match (&place.root, place.steps.as_slice()) {
            (Root::Local(name), steps) => return self.read_within(self.scope.get(name)?, steps),
            (Root::Global(Global::Constant(slot)), steps) => {
                return self.read_within(copy.constants[*slot].as_ref()?, steps);
            }
            (Root::Global(Global::Data), steps) => return self.read_within(data, steps),
            (Root::Global(Global::Node), steps) => (own_node()?, steps),
            (Root::Global(Global::Index), steps) => (self.index(own_node()?.node()?), steps),
            (Root::Global(Global::Scene), [Step::Name(name), steps @ ..]) => (self.find(name, None)?, steps),
            (Root::Global(Global::Params), [Step::Name(name), steps @ ..]) => match params.get(name.as_str())? {
                ParamValue::Number(number) => (Small::Float(*number), steps),
                ParamValue::Integer(integer) => (Small::Integer(*integer), steps),
                _ => return None,
            },
            _ => return None,
        };
        self.follow(first, steps)
    }

    fn read_within(&self, value: &Dynamic, steps: &[Step]) -> Option<Small> {
        match steps {
            [Step::Property(name, _) | Step::Name(name), steps @ ..] if value.is_map() => {
                self.read_within(value.as_map_ref().ok()?.get(name.as_str())?, steps)
            }
            [Step::Row(row), steps @ ..] => {
                let Small::Integer(row) = self.evaluate(row)? else { return None };
                let row = usize::try_from(row).ok()?;
                if let Ok(items) = value.as_array_ref() {
                    return self.read_within(items.get(row)?, steps);
                }
                let item = match value.read_lock::<GroupHandle>() {
                    Some(group) => Small::Node(*self.session.world.living(&group.0).nodes().get(row)?),
                    None => Small::Float(*value.read_lock::<Column<f64>>()?.values().get(row)?),
                };
                self.follow(item, steps)
            }
            _ => self.follow(self.small(value)?, steps),
        }
    }

    #[inline(always)]
    fn small(&self, value: &Dynamic) -> Option<Small> {
        if let Some(node) = value.read_lock::<NodeHandle>() {
            return node.living(&self.session.world).map(Small::Node);
        }
        if let Some(vector) = value.read_lock::<Vec3>() {
            return Some(Small::Vector(vector.value));
        }
        value.as_float().map(Small::Float).or_else(|_| value.as_int().map(Small::Integer)).ok()
    }

    #[inline(always)]
    fn follow(&self, first: Small, steps: &[Step]) -> Option<Small> {
        let mut value = first;
        for step in steps {
            value = match (value, step) {
                (Small::Vector(vector), Step::Property(_, Some(Known::Axis(axis)))) => {
                    Some(Small::Float(vector[*axis]))
                }
                (Small::Node(node), Step::Property(_, Some(Known::Transform(transform)))) => {
                    Some(Small::Vector(self.session.world.vector(node, *transform)))
                }
                (Small::Node(node), Step::Property(_, Some(Known::Index))) => Some(self.index(node)),
                (Small::Node(node), Step::Name(name)) => self.find(name, Some(node)),
                _ => None,
            }?;
        }
        Some(value)
    }

    fn index(&self, node: NodeId) -> Small {
        Small::Integer(self.session.world.copy_number(node, None).map_or(0, |(index, _)| index.into()))
    }

    fn find(&self, pattern: &str, below: Option<NodeId>) -> Option<Small> {
        match self.session.world.find(pattern, below).nodes() {
            [node] => Some(Small::Node(*node)),
            _ => None,
        }
    }
}

impl Small {
    #[inline]
    fn float(self) -> Option<f64> {
        match self {
            Self::Integer(integer) => Some(integer as f64),
            Self::Float(float) => Some(float),
            _ => None,
        }
    }

    /// A number stands for itself on every axis.
    fn axes(self) -> Option<DVec3> {
        if let Self::Vector(vector) = self { Some(vector) } else { self.float().map(DVec3::splat) }
    }

    fn node(self) -> Option<NodeId> {
        if let Self::Node(node) = self { Some(node) } else { None }
    }

    #[inline]
    fn into_dynamic(self) -> Dynamic {
        match self {
            Self::Integer(integer) => integer.into(),
            Self::Float(float) => float.into(),
            Self::Vector(vector) => Dynamic::from(Vec3::from(vector)),
            Self::Node(node) => NodeHandle::wrap(node),
        }
    }
}

impl Operator {
    #[inline(always)]
    fn apply(self, a: Small, b: Small) -> Option<Small> {
        match (a, b) {
            (Small::Integer(a), Small::Integer(b)) => self.on_integers(a, b).map(Small::Integer),
            (Small::Vector(_), _) | (_, Small::Vector(_)) => Some(Small::Vector(self.on_vectors(a.axes()?, b.axes()?))),
            _ => Some(Small::Float(self.on_floats(a.float()?, b.float()?))),
        }
    }

    fn on_vectors(self, a: DVec3, b: DVec3) -> DVec3 {
        DVec3::new(self.on_floats(a.x, b.x), self.on_floats(a.y, b.y), self.on_floats(a.z, b.z))
    }

    #[inline]
    fn on_integers(self, a: i64, b: i64) -> Option<i64> {
        match self {
            Self::Add => a.checked_add(b),
            Self::Subtract => a.checked_sub(b),
            Self::Multiply => a.checked_mul(b),
            Self::Divide => a.checked_div(b),
            Self::Remainder => a.checked_rem(b),
            Self::Power => a.checked_pow(b.try_into().ok()?),
        }
    }

    #[inline]
    fn on_floats(self, a: f64, b: f64) -> f64 {
        match self {
            Self::Add => a + b,
            Self::Subtract => a - b,
            Self::Multiply => a * b,
            Self::Divide => a / b,
            Self::Remainder => a % b,
            Self::Power => a.powf(b),
        }
    }
}
