//! Finds shaders that are valid but would hang the driver, which nothing could then interrupt.

use naga::{Block, Expression, Function, Handle, Literal, LocalVariable, Module, Span, Statement};

use crate::diagnostic::Diagnostic;

/// Drivers copy a function into each place that calls it. This is the most that those copies may add up to.
const MAX_INLINED_EXPRESSIONS: usize = 250_000;
const MAX_TYPE_BYTES: u32 = 64 << 10;

pub fn find(module: &Module) -> Option<(Span, Diagnostic)> {
    endless_loop(module).or_else(|| huge_function(module)).or_else(|| huge_variable(module))
}

fn endless_loop(module: &Module) -> Option<(Span, Diagnostic)> {
    let span = module.functions.iter().find_map(|(_, function)| {
        let mut loops = statements(&function.body).into_iter();
        loops.find(|(statement, _)| is_endless(module, function, statement)).map(|(_, span)| span)
    })?;
    let hint = "change what its condition tests inside it, as in `for (var i = 0; i < 8; i++)`";
    Some((span, Diagnostic::error("this loop never ends").hint(hint)))
}

fn huge_function(module: &Module) -> Option<(Span, Diagnostic)> {
    // naga puts each function after those that it calls.
    let mut sizes: Vec<usize> = Vec::new();
    for (handle, function) in module.functions.iter() {
        let calls = statements(&function.body).into_iter().map(|(statement, _)| match statement {
            Statement::Call { function, .. } => sizes[function.index()],
            _ => 0,
        });
        let size = calls.sum::<usize>() + function.expressions.len() + 1;
        if size > MAX_INLINED_EXPRESSIONS {
            let problem = Diagnostic::error("this function is too large, with all that it calls");
            return Some((module.functions.get_span(handle), problem.hint("make repeated calls from a loop")));
        }
        sizes.push(size);
    }
    None
}

fn huge_variable(module: &Module) -> Option<(Span, Diagnostic)> {
    let is_huge = |ty: Handle<naga::Type>| module.types[ty].inner.size(module.to_ctx()) > MAX_TYPE_BYTES;
    let globals = &module.global_variables;
    let global = globals.iter().find(|(_, variable)| is_huge(variable.ty)).map(|(handle, _)| globals.get_span(handle));
    let local = module.functions.iter().find_map(|(_, function)| {
        let locals = &function.local_variables;
        locals.iter().find(|(_, variable)| is_huge(variable.ty)).map(|(handle, _)| locals.get_span(handle))
    });
    let problem = Diagnostic::error(format!("this variable is larger than {} KiB", MAX_TYPE_BYTES >> 10));
    Some((global.or(local)?, problem.hint("every pixel has its own copy: put large tables in a texture")))
}

fn inner_blocks(statement: &Statement) -> Vec<&Block> {
    match statement {
        Statement::Block(block) => vec![block],
        Statement::If { accept, reject, .. } => vec![accept, reject],
        Statement::Switch { cases, .. } => cases.iter().map(|case| &case.body).collect(),
        Statement::Loop { body, continuing, .. } => vec![body, continuing],
        _ => Vec::new(),
    }
}

/// Those of a block and of all blocks inside it.
fn statements(block: &Block) -> Vec<(&Statement, Span)> {
    let mut all: Vec<_> = block.span_iter().map(|(statement, span)| (statement, *span)).collect();
    let mut next = 0;
    while let Some(&(statement, _)) = all.get(next) {
        let inner = inner_blocks(statement).into_iter().flat_map(Block::span_iter);
        all.extend(inner.map(|(statement, span)| (statement, *span)));
        next += 1;
    }
    all
}

fn is_endless(module: &Module, function: &Function, statement: &Statement) -> bool {
    let Statement::Loop { body, continuing, break_if } = statement else { return false };
    let mut cycle = Cycle { module, function, written: Vec::new() };
    for (statement, _) in statements(body).into_iter().chain(statements(continuing)) {
        let pointers = match statement {
            Statement::Store { pointer, .. } => std::slice::from_ref(pointer),
            Statement::Call { arguments, .. } => arguments,
            _ => &[],
        };
        cycle.written.extend(pointers.iter().filter_map(|&pointer| local_behind(function, pointer)));
    }
    !cycle.can_leave(body, true) && !break_if.is_some_and(|condition| cycle.can_become(condition, true))
}

fn local_behind(function: &Function, pointer: Handle<Expression>) -> Option<Handle<LocalVariable>> {
    match function.expressions[pointer] {
        Expression::LocalVariable(local) => Some(local),
        Expression::Access { base, .. } | Expression::AccessIndex { base, .. } => local_behind(function, base),
        _ => None,
    }
}

/// One loop, and the variables that it writes.
struct Cycle<'a> {
    module: &'a Module,
    function: &'a Function,
    written: Vec<Handle<LocalVariable>>,
}

impl Cycle<'_> {
    fn can_leave(&self, block: &Block, break_leaves: bool) -> bool {
        block.iter().any(|statement| match statement {
            Statement::Break => break_leaves,
            Statement::Return { .. } | Statement::Kill => true,
            Statement::Block(block) => self.can_leave(block, break_leaves),
            Statement::If { condition, accept, reject } => [(accept, true), (reject, false)]
                .iter()
                .any(|&(branch, value)| self.can_become(*condition, value) && self.can_leave(branch, break_leaves)),
            _ => inner_blocks(statement).iter().any(|block| self.can_leave(block, false)),
        })
    }

    /// A condition on variables that the loop leaves alone ends it at once or never, which counts as never.
    fn can_become(&self, condition: Handle<Expression>, value: bool) -> bool {
        let expression = match self.function.expressions[condition] {
            Expression::Constant(constant) => &self.module.global_expressions[self.module.constants[constant].init],
            ref other => other,
        };
        match *expression {
            Expression::Literal(Literal::Bool(always)) => always == value,
            Expression::Binary { left, right, .. } => {
                let tests_variable = [left, right].iter().any(|&side| self.loaded_local(side).is_some());
                !(tests_variable && self.is_fixed(left) && self.is_fixed(right))
            }
            _ => true,
        }
    }

    fn loaded_local(&self, expression: Handle<Expression>) -> Option<Handle<LocalVariable>> {
        let Expression::Load { pointer } = self.function.expressions[expression] else { return None };
        let Expression::LocalVariable(local) = self.function.expressions[pointer] else { return None };
        Some(local)
    }

    fn is_fixed(&self, expression: Handle<Expression>) -> bool {
        matches!(self.function.expressions[expression], Expression::Literal(_) | Expression::Constant(_))
            || self.loaded_local(expression).is_some_and(|local| !self.written.contains(&local))
    }
}
