//! Runs arithmetic on numbers, vectors and nodes without Rhai, which boxes each vector and looks up each call.
//!
//! A shortcut has no effect until it has its answer. If it meets any other type, or anything that
//! is an error, it gives up and Rhai runs the code as written. So Rhai alone defines what code means.

mod evaluate;
mod formula;

use rhai::{ASTFlags, Dynamic, EvalContext, Expr, Expression, Stmt};

use super::guard;
use super::names::Names;
use super::walk::Visitor;
use crate::script::library::{Outcome, work};
use formula::{Formula, Reader, Target};

pub const KEY: &str = "$";
/// What a write to the world costs, besides working out its value.
const WORK_PER_WRITE: u64 = 12;

#[derive(Clone)]
struct Shortcut {
    formula: Formula,
    /// Where an assignment puts the result.
    target: Option<Target>,
    work: u64,
}

pub fn run(context: &mut EvalContext, original: &[Expression], shortcut: &Dynamic) -> Outcome<Dynamic> {
    let shortcut = shortcut.read_lock::<Shortcut>().expect("linking gives each shortcut its formula");
    let result = match &shortcut.target {
        None => evaluate::value(&shortcut.formula, context.scope()),
        Some(target) => evaluate::assign(target, &shortcut.formula, context.scope_mut()).map(Dynamic::from),
    };
    match result {
        Some(result) => work::charge(shortcut.work).map(|()| result),
        // Rhai marks a constant's value as read-only, and would keep the mark in a map or an argument. A clone drops it.
        None => context
            .eval_expression_tree(&original[0])
            .map(|value| if value.is_read_only() && !value.is_shared() { value.clone() } else { value }),
    }
}

/// Adds shortcuts to code whose names are resolved.
pub struct Shortcuts<'a>(pub &'a Names);

impl Shortcuts<'_> {
    /// Goes along a chain such as `.a[b].c(d)`, whose links look like expressions but are not.
    fn links(&mut self, chain: &mut Expr) {
        let is_index = matches!(chain, Expr::Index(..));
        let (Expr::Dot(pair, flags, _) | Expr::Index(pair, flags, _)) = chain else { return };
        let goes_on = !flags.contains(ASTFlags::BREAK);
        match &mut pair.rhs {
            Expr::Dot(rest, ..) | Expr::Index(rest, ..) if goes_on => self.link(&mut rest.lhs, is_index),
            last => return self.link(last, is_index),
        }
        self.links(&mut pair.rhs);
    }

    fn link(&mut self, link: &mut Expr, is_index: bool) {
        if is_index { self.expression(link) } else { self.parts_of_expression(link) }
    }
}

impl Visitor for Shortcuts<'_> {
    fn statement(&mut self, statement: &mut Stmt) {
        let Stmt::Assignment(parts) = statement else { return self.parts_of_statement(statement) };
        let mut reader = Reader::new(self.0);
        let (operator, sides) = &mut **parts;
        if let Some((target, formula)) = reader.target(&sides.lhs, operator).zip(reader.formula(&sides.rhs)) {
            let work = reader.size + if matches!(target, Target::Transform(..)) { WORK_PER_WRITE } else { 0 };
            let shortcut = Dynamic::from(Shortcut { formula, target: Some(target), work });
            // The original needs no shortcut of its own, since an assignment drops the mark of a constant.
            *statement = Stmt::Expr(guard::wrap(KEY, super::block_of(statement.take()), shortcut).into());
        } else {
            self.links(&mut sides.lhs);
            self.expression(&mut sides.rhs);
        }
    }

    fn expression(&mut self, expression: &mut Expr) {
        let mut reader = Reader::new(self.0);
        match reader.formula(expression) {
            Some(formula) if formula.is_trivial() => {}
            Some(formula) => {
                let shortcut = Dynamic::from(Shortcut { formula, target: None, work: reader.size });
                *expression = guard::wrap(KEY, expression.take(), shortcut);
            }
            None => match expression {
                Expr::Dot(pair, ..) | Expr::Index(pair, ..) => {
                    if !matches!(pair.lhs, Expr::Variable(..)) {
                        self.expression(&mut pair.lhs);
                    }
                    self.links(expression);
                }
                _ => self.parts_of_expression(expression),
            },
        }
    }
}
