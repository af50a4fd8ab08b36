//! Joins a script and its imports into one program, with each name resolved before it runs.
//!
//! Rhai alone forgets constants and imports between calls, and looks for them by name.

mod closures;
mod guard;
mod names;
mod resolve;
mod shortcut;
mod walk;

use std::cell::RefCell;
use std::rc::Rc;

use rhai::{
    AST, Caches, Dynamic, Engine, EvalAltResult, EvalContext, Expr, GlobalRuntimeState, ImmutableString, Module, Scope,
    ScriptFuncDef, ScriptFuncPayload, Stmt, StmtBlock,
};

pub use closures::Closure;
pub use guard::Halt;
pub use names::Names;

use super::failure::at;
use super::library::Outcome;
use crate::diagnostic::{Diagnostic, SourceText};
use resolve::Resolver;
use shortcut::Shortcuts;
use walk::Visitor;

pub fn register(engine: &mut Engine) {
    guard::register(engine);
}

#[derive(Default)]
pub struct Program {
    /// Each file after those that it imports, so the script itself is last.
    pub files: Vec<LinkedFile>,
    pub tick: Option<Tick>,
    pub slot_count: usize,
    /// In the order written.
    pub closures: Vec<Closure>,
    pub reads_input: bool,
    functions: Rc<Module>,
    /// Kept from call to call, so that Rhai resolves each function once.
    interpreter: RefCell<Option<Box<(GlobalRuntimeState, Caches)>>>,
}

pub struct LinkedFile {
    pub source: SourceText,
    /// How errors name this file.
    pub key: ImmutableString,
    pub names: Rc<Names>,
    /// The top-level statements, each with the name of the constant that it defines.
    pub statements: Vec<(Expr, Option<ImmutableString>)>,
}

pub struct Tick {
    pub parameters: Vec<ImmutableString>,
    pub body: Expr,
}

impl Program {
    /// Adds a file whose imports have been added.
    pub fn link(&mut self, source: &SourceText, ast: &AST, names: Rc<Names>) -> Vec<Diagnostic> {
        let key = ImmutableString::from(source.path.display().to_string());
        let mut resolver = Resolver::new(source, &key, &names);
        let mut statements = Vec::new();
        for statement in ast.statements() {
            let constant = match statement {
                Stmt::Var(parts, ..) if names.constants.contains_key(&parts.0.name) => Some(parts.0.name.clone()),
                _ => None,
            };
            let mut statement = statement.clone();
            resolver.statement(&mut statement);
            Shortcuts(&names).statement(&mut statement);
            statements.push((block_of(statement), constant));
        }
        self.tick = None;
        for function in &names.functions {
            let mut block = body_of(function).clone();
            resolver.block(&mut block);
            Shortcuts(&names).block(&mut block);
            let body = guard::around_body(Expr::Stmt(block.into()), &key);
            // Among namesakes, the one that takes most of `(t, dt)`.
            let rank = |parameters: usize| (parameters <= 2, parameters);
            let is_best =
                self.tick.as_ref().is_none_or(|tick| rank(tick.parameters.len()) < rank(function.params.len()));
            if function.name == "tick" && function.this_type.is_none() && is_best {
                self.tick = Some(Tick { parameters: function.params.to_vec(), body: body.clone() });
            }
            let position = body.position();
            let body = ScriptFuncPayload::Statements(StmtBlock::new([Stmt::Expr(body.into())], position, position));
            Rc::make_mut(&mut self.functions).set_script_fn(ScriptFuncDef { body, ..names.linked(function) });
        }
        let Resolver { mut closures, problems, reads_input, .. } = resolver;
        closures.sort_by_key(|(position, _)| *position);
        self.closures.extend(closures.into_iter().map(|(_, closure)| closure));
        self.reads_input |= reads_input;
        self.files.push(LinkedFile { source: source.clone(), key, names, statements });
        problems
    }

    /// The problem with the script's `tick`, if it takes more than it can be given.
    pub fn check_tick(&self) -> Option<Diagnostic> {
        let tick = self.tick.as_ref().filter(|tick| tick.parameters.len() > 2)?;
        let problem = Diagnostic::error("`tick` has too many parameters").hint("write `fn tick(t, dt)`");
        Some(at(problem, &self.files.last()?.source, tick.body.position()))
    }

    pub fn has_function(&self, linked_name: &str) -> bool {
        self.functions.iter_script_fn_info().any(|(_, _, name, ..)| name == linked_name)
    }

    /// Runs a part of this program. Variables that it declares outside a block stay in `scope`.
    /// Gives `false` if it ended with `return` or `exit`.
    pub fn run(&self, engine: &Engine, scope: &mut Scope, code: &Expr) -> Outcome<bool> {
        let mut interpreter = self.interpreter.take().unwrap_or_else(|| {
            let mut global = engine.new_global_runtime_state();
            global.lib.push(self.functions.clone());
            // At level 0, Rhai would keep a copy of each constant.
            global.scope_level = 1;
            Box::new((global, Caches::new()))
        });
        let (global, caches) = &mut *interpreter;
        let mut context = EvalContext::new(engine, global, caches, scope, None);
        let reached_end = match context.eval_expression_tree_raw(&code.into(), false) {
            Ok(_) => true,
            Err(error) if matches!(*error, EvalAltResult::Return(..) | EvalAltResult::Exit(..)) => false,
            Err(error) => return Err(error),
        };
        self.interpreter.replace(Some(interpreter));
        Ok(reached_end)
    }
}

pub fn body_of(function: &ScriptFuncDef) -> &StmtBlock {
    let ScriptFuncPayload::Statements(block) = &function.body else { unreachable!("nothing is compiled to bytecode") };
    block
}

fn block_of(statement: Stmt) -> Expr {
    let position = statement.position();
    Expr::Stmt(StmtBlock::new([statement], position, position).into())
}

fn constant_expression(value: impl Into<Dynamic>, position: rhai::Position) -> Expr {
    Expr::DynamicConstant(Box::new(value.into()), position)
}
