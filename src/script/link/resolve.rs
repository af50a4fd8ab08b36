//! Rewrites one file's code so that its names lead straight to what they mean.

use std::num::NonZeroUsize;

use rhai::{Expr, FnCallExpr, FnCallHashes, FnPtr, ImmutableString, Namespace, Position, Stmt};

use super::names::Names;
use super::walk::Visitor;
use super::{Closure, block_of, constant_expression, guard};
use crate::diagnostic::{Diagnostic, SourceText};
use crate::script::failure::at;
use crate::script::globals;
use crate::script::library::CONSTANTS;

/// Rhai's methods that run script code while they hold their receiver.
const CALLING_METHODS: [&str; 14] = [
    "all",
    "call",
    "filter",
    "find",
    "find_map",
    "for_each",
    "index_of",
    "map",
    "order",
    "order_by",
    "reduce",
    "reduce_rev",
    "some",
    "zip",
];

pub struct Resolver<'a> {
    source: &'a SourceText,
    file: &'a ImmutableString,
    names: &'a Names,
    pub closures: Vec<(Position, Closure)>,
    pub problems: Vec<Diagnostic>,
    pub reads_input: bool,
}

impl<'a> Resolver<'a> {
    pub fn new(source: &'a SourceText, file: &'a ImmutableString, names: &'a Names) -> Self {
        Self { source, file, names, closures: Vec::new(), problems: Vec::new(), reads_input: false }
    }

    fn report(&mut self, problem: Diagnostic, position: Position) {
        self.problems.push(at(problem, self.source, position));
    }

    /// The number that stands for a name which is not a local variable.
    fn global_index(&mut self, name: &ImmutableString) -> Option<NonZeroUsize> {
        if self.names.variables.contains(name) {
            return None;
        }
        self.reads_input |= name == "input";
        let constant = self.names.constants.get(name).map(|&slot| globals::index_of_constant(slot));
        constant.or_else(|| globals::index_of_built_in(name))
    }

    fn module(&mut self, namespace: &Namespace) -> Option<&'a Names> {
        namespace.path.iter().try_fold(self.names, |names, step| {
            let module = names.imports.get(&step.name);
            if module.is_none() {
                let problem = Diagnostic::error(format!("there is no import named `{}`", step.name))
                    .hint(format!("write `import \"{0}.rhai\" as {0};` at the top", step.name));
                let mut aliases: Vec<_> = names.imports.keys().collect();
                aliases.sort();
                self.report(problem.suggest(&step.name, aliases), step.pos);
            }
            module.map(|names| &**names)
        })
    }

    fn qualified_index(
        &mut self,
        namespace: &Namespace,
        name: &ImmutableString,
        position: Position,
    ) -> Option<NonZeroUsize> {
        let is_own = namespace.path.len() == 1 && namespace.root() == "global";
        let module = if is_own { self.names } else { self.module(namespace)? };
        let slot = if is_own { module.constants.get(name) } else { module.exports.get(name).map(|(_, slot)| slot) };
        if slot.is_none() {
            let problem = Diagnostic::error(format!("there is no constant `{namespace}::{name}`"));
            let problem = match (is_own, module.constants.contains_key(name)) {
                (true, _) => problem.suggest(name, module.constants.keys()),
                (false, true) => problem.hint(format!("write `export const {name}` in that file")),
                (false, false) => problem.hint("`export` it in that file").suggest(name, module.exports.keys()),
            };
            self.report(problem, position);
        }
        slot.map(|&slot| globals::index_of_constant(slot))
    }

    fn variable(&mut self, expression: &mut Expr) {
        let Expr::Variable(variable, None, position) = expression else { return };
        let (index @ None, name, namespace, _) = &mut **variable else { return };
        if !namespace.is_empty() {
            *index = self.qualified_index(&std::mem::take(namespace), name, *position);
            return;
        }
        *index = self.global_index(name);
        if index.is_none() && !self.names.variables.contains(name) {
            self.function_pointer(name, *position).into_iter().for_each(|pointer| *expression = pointer);
        }
    }

    fn is_library_constant(&self, name: &ImmutableString) -> bool {
        CONSTANTS.iter().any(|(constant, ..)| name == constant) && !self.names.variables.contains(name)
    }

    fn function_pointer(&self, name: &str, position: Position) -> Option<Expr> {
        let linked_name = self.names.linked_name(name);
        let is_renamed = self.names.has_function(name) && linked_name != name;
        is_renamed.then(|| Some(constant_expression(FnPtr::new(linked_name).ok()?, position)))?
    }

    fn call(&mut self, call: &mut FnCallExpr, position: Position, is_method: bool) {
        let namespace = std::mem::take(&mut call.namespace);
        let Some(module) = self.module(&namespace) else { return };
        let function = match module.function(&call.name, call.args.len()) {
            Some(function) if namespace.is_empty() || function.access.is_public() => function,
            _ if namespace.is_empty() && is_method => return,
            // Or else an imported file would reach the importing script's function of that name.
            _ if namespace.is_empty() => return call.hashes = FnCallHashes::from_native_only(call.hashes.native()),
            _ => return self.report(no_such_function(&namespace, module, call), position),
        };
        call.hashes = FnCallHashes::from_script_and_native(module.linked_hash(function), call.hashes.native());
    }

    fn note_closure(&mut self, pointer: FnPtr, position: Position) {
        if let Some(definition) = self.names.functions.iter().find(|function| function.name == pointer.fn_name()) {
            self.closures.push((position, Closure::new(pointer, self.file.clone(), definition)));
        }
    }

    /// Whether script code may run while a chain holds the value that it starts from.
    fn calls_back(&self, chain: &Expr) -> bool {
        match chain {
            Expr::MethodCall(call, _) => {
                CALLING_METHODS.contains(&call.name.as_str()) || self.names.has_function(&call.name)
            }
            Expr::Dot(pair, ..) | Expr::Index(pair, ..) => self.calls_back(&pair.lhs) || self.calls_back(&pair.rhs),
            _ => false,
        }
    }

    fn chain(&self, chain: &mut Expr) {
        let (Expr::Dot(pair, ..) | Expr::Index(pair, ..)) = chain else { return };
        let Expr::Variable(variable, ..) = &pair.lhs else { return };
        if variable.0 == globals::index_of_built_in("params") {
            property_as_index(chain);
        } else if variable.0.is_some_and(|index| globals::of_index(index.get()).is_some()) && self.calls_back(&pair.rhs)
        {
            // A block gives a copy, so that the code can read the constant too.
            pair.lhs = block_of(Stmt::Expr(pair.lhs.take().into()));
        }
    }
}

impl Visitor for Resolver<'_> {
    fn statement(&mut self, statement: &mut Stmt) {
        self.parts_of_statement(statement);
        match statement {
            Stmt::Import(_, position) | Stmt::Export(_, position) => *statement = Stmt::Noop(*position),
            Stmt::While(..) | Stmt::Do(..) | Stmt::For(..) => {
                *statement = Stmt::Expr(guard::around_loop(block_of(statement.take()), self.file).into());
            }
            Stmt::Share(captured) => {
                // Rhai can read `PI` but not capture it, since it is in no scope.
                captured.retain(|(variable, index)| index.is_some() || !self.is_library_constant(&variable.name));
                for (variable, index) in captured.iter_mut() {
                    *index = index.or_else(|| self.global_index(&variable.name));
                }
                if captured.is_empty() {
                    *statement = Stmt::Noop(Position::NONE);
                }
            }
            _ => {}
        }
    }

    fn expression(&mut self, expression: &mut Expr) {
        self.parts_of_expression(expression);
        let is_method = matches!(expression, Expr::MethodCall(..));
        match expression {
            Expr::Variable(..) => self.variable(expression),
            Expr::Dot(..) | Expr::Index(..) => self.chain(expression),
            Expr::DynamicConstant(value, position) if value.is_fnptr() => {
                self.note_closure(value.clone_cast(), *position)
            }
            Expr::Coalesce(choices, _) => choices.iter_mut().rev().skip(1).for_each(allow_missing),
            Expr::FnCall(call, position) | Expr::MethodCall(call, position) => {
                self.call(call, *position, is_method);
                match (call.name.as_str(), call.args.as_mut_slice()) {
                    ("==" | "!=", [read, Expr::Unit(_)] | [Expr::Unit(_), read]) => allow_missing(read),
                    ("Fn", [Expr::StringConstant(name, _)]) if self.names.has_function(name) => {
                        *name = self.names.linked_name(name);
                    }
                    _ => {}
                }
            }
            _ => {}
        }
    }
}

fn allow_missing(read: &mut Expr) {
    if matches!(read, Expr::Dot(..) | Expr::Index(..)) {
        *read = guard::around_optional(read.take());
    }
}

/// Turns `a.b` into `a["b"]`. Rhai would get there too, but only after formatting an error.
fn property_as_index(chain: &mut Expr) {
    let Expr::Dot(pair, flags, position) = chain else { return };
    let first = match &mut pair.rhs {
        Expr::Dot(rest, ..) | Expr::Index(rest, ..) => &mut rest.lhs,
        last => last,
    };
    if let Expr::Property(property, name_position) = first {
        *first = Expr::StringConstant(property.2.clone(), *name_position);
        *chain = Expr::Index(pair.clone(), *flags, *position);
    }
}

fn no_such_function(namespace: &Namespace, module: &Names, call: &FnCallExpr) -> Diagnostic {
    let (name, count) = (&call.name, call.args.len());
    match module.public_functions().find(|function| function.name == name) {
        Some(function) => Diagnostic::error(format!("`{namespace}::{name}` does not take {count} arguments"))
            .hint(format!("it is `{function}`")),
        None if module.has_function(name) => {
            Diagnostic::error(format!("`{namespace}::{name}` is private")).hint("remove `private` in that file")
        }
        None => Diagnostic::error(format!("there is no function `{namespace}::{name}`"))
            .hint("define it in that file")
            .suggest(name, module.public_functions().map(|function| &function.name)),
    }
}
