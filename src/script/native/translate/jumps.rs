//! Jumps, joins and loops.

use cranelift_codegen::ir::InstBuilder;
use cranelift_codegen::ir::condcodes::IntCC;

use super::emit::Address;
use super::values::{Content, Item, PAYLOAD, Slot, Typed};
use super::{Run, Translator, Word, helpers};
use crate::script::code::{Op, Register, Source};
use crate::script::ir::Binary;
use crate::script::value::{Tag, Value};
use crate::world::NodeId;

impl Translator<'_> {
    /// Moves on to an instruction. Gives `false` if the present run of code ends with that.
    pub fn go_to(&mut self, at: usize) -> bool {
        (self.at, self.exit) = (at, None);
        let Some(seen) = &self.seen[at] else {
            self.end(false);
            return false;
        };
        if self.joins[at].0 <= 1 {
            return true;
        }
        let live = self.routine.live[at];
        let wanted = Vec::from_iter((0..).zip(&seen.registers).map(|(register, &tags)| match Content::of(tags) {
            content if live.has(register) => content,
            // What a dead register holds matters only when it is written again.
            content => {
                if content.may_own() {
                    Content::Any
                } else {
                    Content::Plain
                }
            }
        }));
        self.flush();
        (0..).zip(&wanted).for_each(|(register, &content)| self.require_register(register, content));
        let block = self.joins[at].1.unwrap_or_else(|| {
            let block = self.builder.create_block();
            self.runs.push(Run::new(block, at, wanted.into_iter().map(Slot::in_frame).collect()));
            *self.joins[at].1.insert(block)
        });
        self.builder.ins().jump(block, &[]);
        false
    }

    pub fn pay_toll(&mut self, target: usize) {
        let toll = self.routine.toll(self.at, target).into();
        self.spend(toll);
        if target <= self.at {
            let fuel = self.builder.use_var(self.fuel);
            let is_empty = self.test(fuel, IntCC::SignedLessThan, 0);
            self.seldom(is_empty, |this| {
                let (routine, at, toll) = (this.address_of(this.routine).0, this.int(this.at as i64), this.int(toll));
                let answer =
                    this.call_metered(helpers::refuel as *const (), &[this.machine, this.pending, routine, at, toll]);
                this.stop_if_failed(answer);
            });
        }
    }

    /// Jumps if `word` is not 0, after the code that `prepare` emits.
    pub fn branch(&mut self, word: Word, target: usize, prepare: impl FnOnce(&mut Self)) {
        self.branch_when(word, true, target, prepare);
    }

    fn branch_when(&mut self, word: Word, when: bool, target: usize, prepare: impl FnOnce(&mut Self)) {
        let [taken, passed] = [target, self.at + 1].map(|at| match self.seen[at] {
            Some(_) => self.builder.create_block(),
            None => self.cold_block(),
        });
        let (yes, no) = if when { (taken, passed) } else { (passed, taken) };
        self.builder.ins().brif(word, yes, &[], no, &[]);
        let passing = self.continuation(passed);
        self.builder.switch_to_block(taken);
        prepare(self);
        self.pay_toll(target);
        if self.go_to(target) {
            // A loop's body follows its head at once, and the other side of an `if` comes later.
            if target <= passing.at {
                self.translate_run();
            } else {
                let block = self.builder.create_block();
                self.builder.ins().jump(block, &[]);
                self.runs.push(self.continuation(block));
            }
        }
        self.resume(passing);
        self.extra_steps = 0;
    }

    /// The instructions that jump, or start a loop.
    pub fn control(&mut self, op: &Op) -> Option<()> {
        let (holds, when) = match *op {
            Op::Branch { condition, when, .. } => (self.word(condition, Tag::Bool)?, when),
            Op::Compare { operator, a, b, when, .. } => (self.compare(operator, a, b)?, when),
            Op::Match { value, pattern, when, .. } => (self.fits(value, pattern)?, when),
            Op::Unless { value, tag, .. } => (self.is_of_kind(value, tag), false),
            Op::CountFrom { state, operator, a, b } => return self.count_from(state, operator, a, b),
            Op::Count { state, item, target } => {
                self.count(state, item, target as usize);
                return Some(());
            }
            Op::Iterate { state, items } => {
                let array = Item::from(Typed::one(Tag::Array, self.word(items, Tag::Array)?));
                self.fetch(items, array);
                self.define(state, array);
                let first = self.int(0);
                self.define(state + 1, Typed::one(Tag::Int, first));
                return Some(());
            }
            Op::Next { state, item, target } => return self.next(state, item, target as usize),
            _ => return None,
        };
        self.branch_when(holds, when, op.target()?, |_| {});
        Some(())
    }

    fn fits(&mut self, value: Source, pattern: Source) -> Option<Word> {
        match *self.literal(pattern)? {
            Value::Unit => self.compare(Binary::Equal, value, pattern),
            ref literal @ (Value::Int(_) | Value::Bool(_) | Value::Text(_))
                if self.tags(value) == literal.tag().into() =>
            {
                self.compare(Binary::Equal, value, pattern)
            }
            Value::Range(range) => {
                let whole = self.word(value, Tag::Int)?;
                let from = self.test(whole, IntCC::SignedGreaterThanOrEqual, range.start);
                let to = self.test(whole, IntCC::SignedLessThan, range.stop());
                Some(self.builder.ins().band(from, to))
            }
            _ => None,
        }
    }

    fn count_from(&mut self, state: Register, operator: Binary, a: Source, b: Source) -> Option<()> {
        let (start, mut stop) = (self.word(a, Tag::Int)?, self.word(b, Tag::Int)?);
        if operator == Binary::RangeThrough {
            self.require_that(stop, IntCC::NotEqual, i64::MAX);
            stop = self.add(stop, 1);
        }
        self.define(state, Typed::one(Tag::Int, stop));
        self.define(state + 1, Typed::one(Tag::Int, start));
        Some(())
    }

    fn count(&mut self, state: Register, item: Register, target: usize) {
        let [stop, next] = [state, state + 1].map(|it| self.word(it.into(), Tag::Int).expect("a count is of integers"));
        let goes_on = self.builder.ins().icmp(IntCC::SignedLessThan, next, stop);
        self.branch(goes_on, target, |this| {
            let after = this.add(next, 1);
            this.define(state + 1, Typed::one(Tag::Int, after));
            this.define(item, Typed::one(Tag::Int, next));
        });
    }

    fn next_of_group(&mut self, group: Word, cursor: Register, item: Register, target: usize) {
        self.flush();
        self.require_register(cursor, Content::Exactly(Tag::Int));
        self.slots[cursor as usize].held = None;
        let cursor = self.pointer(self.home(cursor).plus(PAYLOAD));
        let node = self.call_metered(helpers::next_of_group as *const (), &[group, cursor]);
        let goes_on = self.test(node, IntCC::NotEqual, bytemuck::cast(NodeId::GONE));
        self.branch(goes_on, target, |this| this.define(item, Typed::one(Tag::Node, node)));
    }

    fn next(&mut self, state: Register, item: Register, target: usize) -> Option<()> {
        if let Some(group) = self.word(state.into(), Tag::Group) {
            self.next_of_group(group, state + 1, item, target);
            return Some(());
        }
        let tags = self.seen().trail.first()?.tags;
        (tags.single().is_some_and(Typed::can_hold) || !Content::of(tags).may_own()).then_some(())?;
        let (array, cursor) = (self.word(state.into(), Tag::Array)?, self.word((state + 1).into(), Tag::Int)?);
        let len = self.array_len(array);
        let goes_on = self.builder.ins().icmp(IntCC::UnsignedLessThan, cursor, len);
        self.branch(goes_on, target, |this| {
            let address = this.array_item(array, cursor);
            let next = this.peek_at(address, tags).expect("its types have been checked");
            // As in the evaluator, what only the loop holds is moved out.
            if Content::of(tags).may_own() {
                let count = this.load(Address(array, 0));
                let is_alone = this.test(count, IntCC::Equal, 1);
                this.reached.clear();
                this.choose(is_alone, |this| this.empty(address), |this| this.retain(next));
            }
            let after = this.add(cursor, 1);
            this.define(state + 1, Typed::one(Tag::Int, after));
            this.define(item, next);
        });
        Some(())
    }
}
