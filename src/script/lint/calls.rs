//! Calls of functions and methods: whether they exist, and whether they take that many arguments.

use indexmap::IndexSet;
use rhai::{Expr, FnCallExpr, ImmutableString, Position, ScriptFuncDef};

use super::expressions::Operand;
use super::facts::{Detail, Known, Use};
use super::{Linter, habits};
use crate::diagnostic::{Diagnostic, closest, suggestion};
use crate::script::reference::{Function, Role, Type};

/// Rhai's functions that take any number of arguments.
const VARIADIC: [&str; 2] = ["call", "curry"];
/// Rhai's functions that can put something into an array, besides `push`.
const FILLERS: [&str; 6] = ["append", "insert", "pad", "splice", "set", "for_each"];

impl<'a> Linter<'a> {
    pub(super) fn call(&mut self, call: &FnCallExpr, position: Position) -> Known {
        if call.op_token.is_some() || !rhai::is_valid_identifier(&call.name) {
            return self.operator(call, position);
        }
        let arguments = self.arguments(call);
        if call.capture_parent_scope {
            self.facts.note(Use::InCallersScope, &call.name);
            self.lend_scope();
        }
        let file = call.namespace.path.iter().try_fold(self.frame.file, |file, step| self.imported(file, &step.name));
        let values: Vec<_> = arguments.iter().map(|(_, value)| value.clone()).collect();
        match file.and_then(|file| Some((file, self.own_function(file, &call.name, values.len())?))) {
            Some((file, function)) => return self.enter(file, function, &values),
            // Linking has reported it.
            None if !call.namespace.is_empty() => return Known::default(),
            None => {}
        }
        if let Some(Expr::Variable(variable, ..)) = call.args.first() {
            self.note_change(&variable.1, &call.name, &values[1..]);
        }
        let (first, rest) = arguments.split_first().map_or((None, &[][..]), |(first, rest)| (Some(&first.1), rest));
        if let ("color", [css]) = (call.name.as_str(), arguments.as_slice()) {
            self.color_name(css);
        }
        self.native(&call.name, first, rest, position, false)
    }

    /// `root` is the variable that the chain starts from, and `is_direct` says that it is the receiver.
    pub(super) fn method(
        &mut self,
        root: Option<&ImmutableString>,
        is_direct: bool,
        receiver: Known,
        call: &FnCallExpr,
        position: Position,
    ) -> Known {
        let arguments = self.arguments(call);
        let values: Vec<_> = arguments.iter().map(|(_, value)| value.clone()).collect();
        let own = self.own_function(self.frame.file, &call.name, values.len());
        let is_closure_in_map = receiver.kind.is_open() && self.facts.has(Use::Key, &call.name);
        let is_typed = |function: &&ScriptFuncDef| function.this_type.is_some();
        let has_typed = self.files.iter().filter_map(|file| file.functions.get(&call.name)).flatten().any(is_typed);
        if own.is_some() || has_typed || call.name == "call" {
            // Through `this`, it can replace what it is called on.
            root.and_then(|root| self.frame.slot(root))
                .into_iter()
                .for_each(|slot| self.facts.learn(slot, Known::default()));
        }
        match own {
            _ if has_typed || is_closure_in_map && own.is_none() => Known::default(),
            Some(function) => self.enter(self.frame.file, function, &values),
            None => {
                root.filter(|_| is_direct).into_iter().for_each(|root| self.note_change(root, &call.name, &values));
                self.native(&call.name, Some(&receiver), &arguments, position, true)
            }
        }
    }

    fn arguments<'e>(&mut self, call: &'e FnCallExpr) -> Vec<Operand<'e>> {
        call.args.iter().map(|argument| (argument, self.expression(argument))).collect()
    }

    fn imported(&self, file: usize, alias: &str) -> Option<usize> {
        let names = self.files[file].script.names.imports.get(alias)?;
        self.files.iter().position(|file| std::rc::Rc::ptr_eq(&file.script.names, names))
    }

    fn own_function(&self, file: usize, name: &str, count: usize) -> Option<&'a ScriptFuncDef> {
        let fits = |function: &&ScriptFuncDef| function.params.len() == count && function.this_type.is_none();
        self.files[file].functions.get(name)?.iter().copied().find(fits)
    }

    /// A native function may change a variable that is its first argument.
    fn note_change(&mut self, variable: &str, function: &str, rest: &[Known]) {
        let Some(slot) = self.frame.slot(variable) else { return };
        match (self.facts.get(slot).kind, rest) {
            (Type::Array, [item]) if function == "push" => self.facts.learn(slot, Known::array_of(item.clone())),
            (Type::Array, _) if FILLERS.contains(&function) => self.facts.learn(slot, Type::Array.into()),
            (Type::Text, _) => self.facts.learn(slot, Type::Text.into()),
            _ => {}
        }
    }

    fn native(
        &mut self,
        name: &str,
        first: Option<&Known>,
        rest: &[Operand],
        position: Position,
        is_method: bool,
    ) -> Known {
        if VARIADIC.contains(&name) {
            return Known::default();
        }
        let (api, count) = (self.api, rest.len() + usize::from(first.is_some()));
        let receiver = first.map_or(Type::Unknown, |first| first.kind);
        let candidates =
            if receiver.is_handle() { [receiver, receiver.counterpart()] } else { [receiver, Type::Unknown] };
        let Some(form) = candidates.into_iter().find_map(|receiver| api.forms(name, receiver, count).next()) else {
            self.check(position, |linter| Some(linter.no_such_call(name, receiver, count, is_method)));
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

    fn no_such_call(&self, name: &str, receiver: Type, count: usize, is_method: bool) -> Diagnostic {
        const LISTED: usize = 3;
        let written = count - usize::from(is_method);
        let wrong_count = format!("`{name}` does not take {written} argument{}", if written == 1 { "" } else { "s" });
        if let Some([own, ..]) = self.file().functions.get(name).map(Vec::as_slice) {
            let is_plain_function = is_method && own.params.len() == count;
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
        problem.hint(self.missing_function_hint(name, if is_method { receiver } else { Type::Unknown }))
    }

    fn missing_function_hint(&self, name: &str, receiver: Type) -> String {
        let names = &self.file().script.names;
        if self.frame.slot(name).is_some() || names.constants.contains_key(name) {
            return format!("`{name}` is a variable: to call a closure in it, write `{name}.call(..)`");
        }
        if let Some(alias) =
            names.imports.iter().filter(|(_, file)| file.has_function(name)).map(|(alias, _)| alias).min()
        {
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
        let own = names.functions.iter().map(|function| function.name.as_str());
        let close = closest(name, own.chain(natives.iter().copied())).map(|close| format!("did you mean `{close}`?"));
        let listed = || suggestion(name, &natives).filter(|_| receiver.is_handle());
        close.or_else(listed).unwrap_or_else(|| format!("define it with `fn {name}(..) {{ .. }}`"))
    }
}
