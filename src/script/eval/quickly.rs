//! The commonest cases of reads, writes and calls, done in place. Each gives `None`, with nothing changed, for the rest.

use super::operators::with_arithmetic;
use super::paths::property_of;
use super::{Frame, Machine};
use crate::script::code::{CallSite, Key, Member, Path, Register, Root, Shortcut, Source, Step};
use crate::script::ir::Binary;
use crate::script::registry::{Quick, Words, with_result};
use crate::script::value::{Tag, Value, with_copy};
use crate::world::NodeId;

/// The registers and the literals, less one register that is being changed.
#[derive(Clone, Copy)]
struct Others<'a> {
    before: &'a [Value],
    after: &'a [Value],
    literals: &'a [Value],
}

impl<'a> Others<'a> {
    #[inline(always)]
    fn get(self, source: Source) -> Option<&'a Value> {
        if source.is_literal() {
            return self.literals.get(source.index());
        }
        self.before.get(source.index()).or_else(|| self.after.get(source.index().wrapping_sub(self.before.len() + 1)))
    }
}

impl Machine<'_> {
    #[inline(always)]
    pub(super) fn get_quickly(&self, path: &Path, frame: &mut Frame, to: Register) -> Option<()> {
        let Root::Source(root) = path.root else { return None };
        let (mut value, mut steps) = (frame.get(root), &path.steps[..]);
        macro_rules! give {
            ($value:expr) => {{
                let value = $value;
                frame.set_from(to, value, root);
                return Some(());
            }};
        }
        while let [step, rest @ ..] = steps {
            value = match (value, &step.key) {
                (Value::Array(items), &Key::Index(index)) => &items[items.position(*frame.get(index).get()?)?],
                (Value::Map(map), Key::Name(member)) => map.get_near(&member.name, &member.position)?,
                (Value::Vector(vector), Key::Name(Member { axis: Some(axis), .. })) if rest.is_empty() => {
                    give!(Value::Float(vector[*axis]))
                }
                (Value::Node(_), Key::Name(member)) => {
                    let ((property, []), mut words) = (property_of(member, Tag::Node, steps), Words::default()) else {
                        return None;
                    };
                    let tag = Quick::run(&property.getters.quick, |_| value, &mut words)?;
                    with_result!(tag, words, |result| give!(result))
                }
                (Value::Group(group), &Key::Index(index)) if rest.is_empty() => {
                    give!(Value::Node(group.node(*frame.get(index).get()?)?))
                }
                (Value::Params, Key::Name(_)) => self.stored(value, step, frame)?,
                _ => return None,
            };
            steps = rest;
        }
        with_copy!(value, |copy| give!(copy))
    }

    #[inline(always)]
    pub(super) fn set_quickly(
        &self,
        path: &Path,
        operator: Option<Binary>,
        source: Source,
        frame: &mut Frame,
    ) -> Option<()> {
        let Root::Source(root) = path.root else { return None };
        let (before, rest) = frame.registers.split_at_mut(root.as_register()? as usize);
        let (mut target, after) = rest.split_first_mut()?;
        let others = Others { before, after, literals: frame.literals };
        let (value, mut steps, is_variable) = (others.get(source)?, &path.steps[..], path.constant.is_none());
        while let [step, rest @ ..] = steps {
            target = match (target, &step.key) {
                (Value::Array(items), &Key::Index(index)) if is_variable => {
                    let position = items.position(*others.get(index)?.get()?)?;
                    &mut items.unshared()?[position]
                }
                (Value::Map(map), Key::Name(member)) if is_variable => {
                    map.unshared_near(&member.name, &member.position)?
                }
                (Value::Vector(vector), Key::Name(Member { axis: Some(axis), .. }))
                    if is_variable && rest.is_empty() =>
                {
                    let (old, new) = (vector[*axis], value.number()?);
                    vector[*axis] = operator.map_or(Some(new), |operator| operator.of_floats(old, new))?;
                    return Some(());
                }
                (&mut Value::Node(node), _) => return set_property(node, steps, operator, value),
                (Value::Group(group), &Key::Index(index)) => {
                    return set_property(group.node(*others.get(index)?.get()?)?, rest, operator, value);
                }
                _ => return None,
            };
            steps = rest;
        }
        match operator {
            _ if !is_variable => return None,
            Some(operator) => with_arithmetic!(operator, &*target, value, |result| target.put(result))?,
            None => with_copy!(value, |copy| target.put(copy)),
        }
        frame.release(source);
        Some(())
    }

    #[inline(always)]
    pub(super) fn call_quickly(&self, site: &CallSite, frame: &mut Frame, to: Register) -> Option<()> {
        if site.receiver.is_some() || site.function.is_some() || !site.typed_methods.is_empty() {
            return None;
        }
        if let Some(shortcut @ (Shortcut::Len | Shortcut::IsEmpty)) = site.shortcut {
            let Value::Array(items) = frame.get(site.arguments[0]) else { return None };
            let len = items.len() as i64;
            frame.release(site.arguments[0]);
            if shortcut == Shortcut::Len {
                frame.set(to, len.into())
            } else {
                frame.set(to, (len == 0).into())
            }
            return Some(());
        }
        let mut words = Words::default();
        let tag = Quick::run(&site.forms.quick, |index| frame.get(site.arguments[index]), &mut words)?;
        with_result!(tag, words, |result| frame.set(to, result));
        Some(())
    }
}

#[inline(always)]
fn set_property(node: NodeId, steps: &[Step], operator: Option<Binary>, value: &Value) -> Option<()> {
    let (node, Key::Name(member)) = (Value::Node(node), &steps.first()?.key) else { return None };
    let (property, []) = property_of(member, Tag::Node, steps) else { return None };
    let mut changed = Value::Unit;
    if let Some(operator) = operator {
        let old = Quick::call(&property.getters.quick, |_| &node)?;
        with_arithmetic!(operator, &old, value, |result| changed.put(result))?;
    }
    let arguments = [&node, if operator.is_some() { &changed } else { value }];
    Quick::run(&property.setters.quick, |index| arguments[index], &mut Words::default()).map(drop)
}
