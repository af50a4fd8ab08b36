//! Instructions for calls. A small function's body is put in place of the call.

use super::emit::{Body, Emitter, Exits, Location, Selector};
use super::{CallSite, Op, Register, Root, Shortcut, Source};
use crate::script::ir::{Block, Call, Expr, FunctionId, Kind, Place, ScopedCall, VariableId};
use crate::script::value::Text;

/// The most expressions in a function that is put in place of a call.
const MAX_INLINED_SIZE: usize = 250;
const MAX_INLINED_DEPTH: usize = 4;
/// Past this many instructions or registers, no more functions are inlined into a routine.
const MAX_OPS: usize = 1500;
const MAX_REGISTERS: Register = 160;

impl Emitter<'_> {
    pub fn function_call(&mut self, call: &Call, to: Option<Register>, place: Place) {
        // As in Rhai, a variable as first argument is read last, and a library function can change it.
        let (first, arguments) = match call.arguments.split_first() {
            Some((first, rest)) if matches!(first.kind, Kind::Variable(_) | Kind::This | Kind::Constant(_)) => {
                let rest = self.sources(rest);
                (Some(self.location(first)), rest)
            }
            _ => (None, self.sources(&call.arguments)),
        };
        let changes = self.code.facts.changes_first(self.program, &self.code.registry, call, false);
        let (receiver, first) = if changes { (first, None) } else { (None, first.map(|first| self.read(first))) };
        let arguments: Vec<_> = first.into_iter().chain(arguments).collect();
        match call.function.filter(|&function| self.can_inline(function)) {
            Some(function) => self.inline(function, None, &arguments, to, place),
            None => {
                let to = to.unwrap_or_else(|| self.register());
                // Only its argument can make `Fn` fail.
                let place = call.arguments.first().filter(|_| &*call.name == "Fn").map_or(place, Expr::start);
                self.call_site(call, false, receiver, arguments, to, place);
            }
        }
    }

    /// Emits a method call. `is_optional` says whether a name that a map lacks gives `()`.
    pub fn method_call(
        &mut self,
        call: &Call,
        (receiver, is_optional): (Location, bool),
        mut arguments: Vec<Source>,
        to: Register,
        place: Place,
    ) {
        let (program, facts) = (self.program, &self.code.facts);
        let has_rival =
            facts.keys.contains(&call.name) || program.typed_methods(&call.name, arguments.len()).next().is_some();
        let inlined = call.function.filter(|&function| !has_rival && self.can_inline(function));
        if !facts.changes_first(program, &self.code.registry, call, true) {
            let value = self.read_or_unit(receiver, is_optional);
            if let Some(function) = inlined {
                return self.inline(
                    function,
                    Some(Location::of(Root::Source(value), place)),
                    &arguments,
                    Some(to),
                    place,
                );
            }
            arguments.insert(0, value);
            return self.call_site(call, true, None, arguments, to, place);
        }
        // What a property of the library gives is a copy, so a method's writes must not reach its owner.
        let is_stored = |(selector, _): &(Selector, _)| match selector {
            Selector::Name(name) => self.code.registry.property(name).is_none(),
            Selector::Index(_) => true,
        };
        let is_variable = !matches!(receiver.root, Root::Source(source) if source.is_literal());
        match inlined.filter(|_| is_variable && receiver.steps.iter().all(is_stored)) {
            Some(function) => {
                if !receiver.steps.is_empty() {
                    let must_exist = self.read(receiver.clone());
                    self.put_unit(must_exist.as_register(), place);
                }
                let arguments: Vec<_> = arguments.into_iter().map(|it| self.apart_from(&receiver, it)).collect();
                self.inline(function, Some(receiver), &arguments, Some(to), place);
            }
            None => self.call_site(call, true, Some(receiver), arguments, to, place),
        }
    }

    pub fn call_site(
        &mut self,
        call: &Call,
        is_method: bool,
        mut receiver: Option<Location>,
        mut arguments: Vec<Source>,
        to: Register,
        place: Place,
    ) {
        if let Some(location) = &mut receiver {
            let whole = location.clone();
            let indices = location.steps.iter_mut().filter_map(|(selector, _)| match selector {
                Selector::Index(index) => Some(index),
                Selector::Name(_) => None,
            });
            indices.chain(&mut arguments).for_each(|operand| *operand = self.apart_from(&whole, *operand));
        }
        let count = arguments.len() + usize::from(receiver.is_some());
        let typed_methods: Vec<_> =
            self.program.typed_methods(&call.name, call.arguments.len()).filter(|_| is_method).collect();
        let shortcut = match (&*call.name, count, receiver.is_some()) {
            _ if call.function.is_some() || !typed_methods.is_empty() => None,
            ("len", 1, false) => Some(Shortcut::Len),
            ("is_empty", 1, false) => Some(Shortcut::IsEmpty),
            ("push", 2, true) => Some(Shortcut::Push),
            _ => None,
        };
        let site = CallSite {
            name: Text::interned(&call.name),
            place,
            is_method,
            receiver: receiver.map(|location| *self.path(location, false)),
            arguments,
            function: call.function,
            typed_methods,
            forms: self.code.registry.forms(&call.name, count),
            shortcut,
        };
        self.push(Op::Call { to, site: site.into() }, place);
    }

    fn can_inline(&self, function: FunctionId) -> bool {
        // A call into the built-in library stays a call, since that is where its failures are shown.
        let is_built_in = |function: FunctionId| self.program.is_built_in(self.program[function].place.file);
        let enters_library = is_built_in(function) && !self.open.last().is_some_and(|&caller| is_built_in(caller));
        !enters_library && self.program[function].captures.is_empty() && self.has_room_for(function)
    }

    pub fn has_room_for(&self, function: FunctionId) -> bool {
        self.code.facts.sizes[function.0 as usize] <= MAX_INLINED_SIZE
            && !self.open.contains(&function)
            && self.open.len() <= MAX_INLINED_DEPTH
            && self.ops.len() < MAX_OPS
            && self.free < MAX_REGISTERS
    }

    pub fn inline(
        &mut self,
        id: FunctionId,
        this: Option<Location>,
        arguments: &[Source],
        to: Option<Register>,
        place: Place,
    ) {
        let function = &self.program[id];
        for (&parameter, &argument) in function.parameters.iter().zip(arguments) {
            if self.code.facts.is_written[parameter.0 as usize] || self.is_cell(parameter) {
                self.copy_argument(parameter, argument, place);
            } else {
                self.bindings.insert(parameter, Root::Source(argument));
            }
        }
        self.in_place(id, &function.body, this, to, place);
    }

    pub fn scoped_call(&mut self, scoped: &ScopedCall, to: Option<Register>, place: Place) {
        for (&parameter, argument) in scoped.parameters.iter().zip(self.sources(&scoped.call.arguments)) {
            self.copy_argument(parameter, argument, place);
        }
        self.in_place(scoped.call.function.unwrap_or_default(), &scoped.body, None, to, place);
    }

    fn copy_argument(&mut self, parameter: VariableId, argument: Source, place: Place) {
        let register = self.register();
        self.put(Some(register), argument, place);
        self.declare(parameter, register);
    }

    fn in_place(&mut self, id: FunctionId, block: &Block, this: Option<Location>, to: Option<Register>, place: Place) {
        let body = Body { this, returns: Some(Exits { to, jumps: Vec::new() }), ..Body::default() };
        let caller = std::mem::replace(&mut self.body, body);
        self.open.push(id);
        self.block(block, to, place);
        self.open.pop();
        let returns = std::mem::replace(&mut self.body, caller).returns;
        self.land(returns.unwrap_or_default().jumps);
    }
}
