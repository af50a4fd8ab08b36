//! Every case of every instruction that does not jump. Native code calls this for what it does not do itself.

use std::rc::Rc;

use compact_str::CompactString;
use rhai::{EvalAltResult, Position};

use super::iterate::{count_from, start_loop};
use super::{Frame, Machine};
use crate::script::code::{Made, Op, Source, THIS};
use crate::script::failure::{Cause, Failure, Outcome, fail_with, mismatch};
use crate::script::ir::{Binary, Global};
use crate::script::value::{Entry, Function, Map, Text, Value};
use crate::script::{budget, show};
use crate::world::NodeId;

impl Machine<'_> {
    #[inline(never)]
    pub fn execute(&self, op: &Op, frame: &mut Frame) -> Outcome<()> {
        let (to, value) = match *op {
            Op::Move { to, from } => (to, frame.fetch(from)),
            Op::Unary { operator, to, a } => (to, self.unary(operator, frame.fetch(a))?),
            Op::Binary { operator, to, a, b } => (to, self.binary(operator, frame.fetch(a), frame.fetch(b))?),
            Op::Update { operator, variable, value } => {
                let value = frame.fetch(value);
                return self.update(operator, &mut frame.registers[variable as usize], value);
            }
            Op::Get { to, ref path } => return self.get(path, frame, to),
            Op::Set { ref path, operator, value } => return self.set(path, operator, value, frame),
            Op::Call { to, ref site } => return self.call(site, frame, to),
            Op::Make { to, ref what, ref parts } => (to, self.make(what, parts, frame)?),
            Op::Global { to, name: Global::Data } => (to, self.data.clone()),
            Op::Global { to, name } => (to, self.own_node(name.name())?.into()),
            Op::Publish { constant, from } => {
                Rc::make_mut(&mut self.constants.borrow_mut())[constant.0 as usize] = frame.fetch(from);
                return Ok(());
            }
            Op::NeedThis if matches!(frame.registers[THIS as usize], Value::Unset) => {
                return Err(EvalAltResult::ErrorUnboundThis(Position::NONE).into());
            }
            Op::NeedThis => return Ok(()),
            Op::Throw { value } => {
                return Err(match frame.fetch(value) {
                    Value::Failure(failure) => failure.cause.clone().into(),
                    value => Cause::Thrown(value).into(),
                });
            }
            Op::Fail(ref failure) => return Err(Failure::clone(failure).into()),
            Op::Iterate { state, items } => return start_loop(frame, state, items),
            Op::CountFrom { state, operator, a, b } => return count_from(frame, state, operator, a, b),
            _ => unreachable!("the caller follows jumps"),
        };
        frame.set(to, value);
        Ok(())
    }

    /// `asked_for` is the name that the script used.
    pub fn own_node(&self, asked_for: &str) -> Outcome<NodeId> {
        Some(self.node).filter(|&node| node != NodeId::GONE).ok_or_else(|| {
            fail_with(
                format!("there is no `{asked_for}` in one of the scene's own scripts"),
                "find a node with `scene[\"name\"]`, or name this file in a node's `script`",
            )
        })
    }

    /// A comparison that decides a jump.
    #[inline(never)]
    pub fn condition(&self, operator: Binary, a: Source, b: Source, frame: &mut Frame) -> Outcome<bool> {
        match self.binary(operator, frame.fetch(a), frame.fetch(b))? {
            Value::Bool(holds) => Ok(holds),
            other => Err(mismatch("bool", &other)),
        }
    }

    fn make(&self, what: &Made, parts: &[Source], frame: &mut Frame) -> Outcome<Value> {
        let mut parts = parts.iter().map(|&part| frame.fetch(part));
        Ok(match what {
            Made::Array => Value::Array(parts.collect()),
            Made::Map(names) => {
                let entries = names.iter().zip(parts).map(|(name, value)| Entry { name: name.clone(), value });
                Map::of_distinct(entries.collect()).into()
            }
            Made::Template => {
                let mut text = CompactString::default();
                parts.try_for_each(|piece| show::write(&mut text, &piece))?;
                budget::take(text.len())?;
                Text::from(text).into()
            }
            &Made::Closure(closure) => {
                let function = &self.script.ir[closure];
                budget::record(16);
                let (name, file) = (function.name.as_ref().into(), function.place.file);
                Rc::new(Function { name, closure: Some(closure), file, held: parts.collect() }).into()
            }
            Made::Cell => Value::cell(parts.next().unwrap_or_default()),
            Made::Caught => match parts.next() {
                Some(Value::Failure(failure)) => {
                    budget::record(200);
                    failure.caught()
                }
                _ => Value::Unit,
            },
        })
    }
}
