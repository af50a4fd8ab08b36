//! Calls of functions and methods: whether they exist, and whether they take that many arguments.

use indexmap::IndexSet;

use super::Linter;
use super::checks::habits;
use super::facts::{Detail, Known, Operand, Slot, Use};
use crate::diagnostic::{Diagnostic, closest, suggestion};
use crate::script::ir::{Call, Expr, Kind, Place, VariableId};
use crate::script::reference::{Function, Role, Type};

/// Rhai's functions that take any number of arguments.
const VARIADIC: [&str; 2] = ["call", "curry"];
/// Rhai's functions that can put something into an array, besides `push`.
const FILLERS: [&str; 6] = ["append", "insert", "pad", "splice", "set", "for_each"];

impl<'a> Linter<'a> {
    pub(super) fn call(&mut self, call: &'a Call, place: Place, is_used: bool) -> Known {
        if let Some(function) = call.function {
            let values: Vec<_> = call.arguments.iter().map(|argument| self.expression(argument)).collect();
            let outer = self.library_call;
            self.library_call = outer.or(self.program.is_built_in(self.program[function].place.file).then_some(place));
            let result = self.enter(function, &values);
            self.library_call = outer;
            return result;
        }
        let Some((written, rest)) = call.arguments.split_first() else {
            return self.native(&call.name, None, &[], place, false);
        };
        let variable = if let Kind::Variable(variable) = written.kind { Some(variable) } else { None };
        let first = variable.map(|id| self.facts.get(Slot::Variable(id))).unwrap_or_else(|| self.expression(written));
        let mut arguments = vec![(written, first.clone())];
        arguments.extend(self.operands(rest));
        variable.into_iter().for_each(|variable| self.note_filling(variable, &call.name, &arguments[1..]));
        self.note_first_argument(written, first.kind, call, is_used);
        self.color_arguments(&call.name, &arguments);
        match (&*call.name, &first.detail) {
            ("column", Detail::Range(_)) => first.item(),
            _ => self.native(&call.name, Some(&first), &arguments[1..], place, false),
        }
    }

    /// `root` is the variable that the chain starts from, and `is_direct` says that it is the receiver.
    pub(super) fn method(
        &mut self,
        root: Option<VariableId>,
        is_direct: bool,
        receiver: &Known,
        call: &'a Call,
        place: Place,
    ) -> Known {
        let arguments = self.operands(&call.arguments);
        let has_typed = self.program.typed_methods(&call.name, arguments.len()).next().is_some();
        let result = match call.function {
            _ if has_typed => Known::default(),
            Some(function) => self.enter(function, &Vec::from_iter(arguments.into_iter().map(|(_, value)| value))),
            None if receiver.kind.is_open() && self.facts.has(Use::Key, &call.name) => Known::default(),
            None => {
                root.filter(|_| is_direct).into_iter().for_each(|id| self.note_filling(id, &call.name, &arguments));
                self.native(&call.name, Some(receiver), &arguments, place, true)
            }
        };
        if let Some(slot) = root.map(Slot::Variable) {
            // Through `this`, a script's method can replace its receiver, or what the receiver holds.
            if self.facts.has(Use::ReplacesThis, &call.name) || &*call.name == "call" {
                self.facts.learn(slot, Known::default());
            } else if call.function.is_some() || has_typed {
                self.facts.learn(slot, self.facts.get(slot).kind.into());
            }
        }
        result
    }

    fn operands(&mut self, written: &'a [Expr]) -> Vec<Operand<'a>> {
        written.iter().map(|argument| (argument, self.expression(argument))).collect()
    }

    /// A native function may change what a variable that is its first argument holds.
    fn note_filling(&mut self, variable: VariableId, function: &str, rest: &[Operand]) {
        let slot = Slot::Variable(variable);
        match (self.facts.get(slot).kind, rest) {
            (Type::Array, [(_, item)]) if function == "push" => self.facts.learn(slot, Known::array_of(item.clone())),
            (Type::Array, _) if FILLERS.contains(&function) => self.facts.learn(slot, Type::Array.into()),
            (Type::Text, _) => self.facts.learn(slot, Type::Text.into()),
            _ => {}
        }
    }

    fn native(&mut self, name: &str, first: Option<&Known>, rest: &[Operand], place: Place, is_method: bool) -> Known {
        if VARIADIC.contains(&name) {
            return Known::default();
        }
        let (api, count) = (self.api, rest.len() + usize::from(first.is_some()));
        let receiver = first.map_or(Type::Unknown, |first| first.kind);
        let candidates =
            if receiver.is_handle() { [receiver, receiver.counterpart()] } else { [receiver, Type::Unknown] };
        let Some(form) = candidates.into_iter().find_map(|receiver| api.forms(name, receiver, count).next()) else {
            self.check(place, |linter| Some(linter.no_such_call(place, name, receiver, count, is_method)));
            return Known::default();
        };
        let mut detail = Detail::None;
        for (parameter, argument) in form.parameters.iter().skip(1).zip(rest) {
            if let Some((meaning, receiver)) = parameter.meaning().zip(first) {
                detail = self.named_argument(meaning, receiver, argument);
            }
        }
        Known::new(api.result(name, receiver, count), detail)
    }

    fn no_such_call(&self, place: Place, name: &str, receiver: Type, count: usize, is_method: bool) -> Diagnostic {
        const LISTED: usize = 3;
        let written = count - usize::from(is_method);
        let wrong_count = format!("`{name}` does not take {written} argument{}", if written == 1 { "" } else { "s" });
        if let Some(&[own, ..]) = self.program[place.file].functions.get(name).map(Vec::as_slice) {
            let is_plain_function = is_method && self.program[own].parameters.len() == count;
            let own = self.program.signature(own);
            let hint =
                if is_plain_function { format!("call it without the dot: `{own}`") } else { format!("it is `{own}`") };
            return Diagnostic::error(wrong_count).hint(hint);
        }
        if is_method
            && self.api.property(receiver, name).is_some()
            && self.api.on(receiver, Role::Call, name).next().is_none()
        {
            let problem = Diagnostic::error(format!("`{name}` is a property, not a function"));
            return problem.hint(format!("read it as `.{name}`, and set it with `.{name} = ..`"));
        }
        let applies = |form: &&Function| !(is_method || receiver.is_handle()) || form.accepts(receiver);
        let mut forms: Vec<_> = self.api.named(Role::Call, name).filter(applies).collect();
        forms.sort_by_key(|form| (form.topic.is_none(), !form.is_listed()));
        forms.retain({
            let mut counts = IndexSet::new();
            move |form| counts.insert(form.parameters.len())
        });
        if !forms.is_empty() {
            let forms: Vec<_> = forms.iter().take(LISTED).map(|form| format!("`{}`", form.usage())).collect();
            return Diagnostic::error(wrong_count).hint(format!("it is {}", forms.join(", or ")));
        }
        let problem = match is_method && receiver != Type::Unknown {
            true => Diagnostic::error(format!("{receiver} has no function `{name}`")),
            false => Diagnostic::error(format!("there is no function `{name}`")),
        };
        problem.hint(self.missing_function_hint(place, name, if is_method { receiver } else { Type::Unknown }))
    }

    fn missing_function_hint(&self, place: Place, name: &str, receiver: Type) -> String {
        let (program, file) = (self.program, &self.program[place.file]);
        if program.visible_at(place).any(|id| *program[id].name == *name) || file.constants.contains_key(name) {
            return format!("`{name}` is a variable: to call a closure in it, write `{name}.call(..)`");
        }
        if let Some((alias, _)) = file.imports.iter().find(|(_, file)| program[**file].functions.contains_key(name)) {
            return format!("write `{alias}::{name}(..)`");
        }
        if let Some(hint) = habits::function(name, receiver) {
            return hint.to_owned();
        }
        let applies = |form: &&Function| match receiver {
            Type::Unknown => true,
            _ if receiver.is_handle() => form.is_only_for(receiver),
            _ => form.accepts(receiver),
        };
        let mut natives: Vec<_> = self.api.all(Role::Call).filter(applies).collect();
        natives.sort_by_key(|form| form.topic.is_none());
        let natives: IndexSet<_> = natives.iter().map(|form| form.name.as_str()).collect();
        let own = file.functions.keys().map(|name| &**name);
        let close = closest(name, own.chain(natives.iter().copied())).map(|close| format!("did you mean `{close}`?"));
        let listed = || suggestion(name, &natives).filter(|_| receiver.is_handle());
        close.or_else(listed).unwrap_or_else(|| format!("define it with `fn {name}(..) {{ .. }}`"))
    }
}
