//! Walks files, functions and statements.

use rhai::{ASTFlags, Expr, FlowControl, Ident, Position, ScriptFuncDef, Stmt, StmtBlock};

use super::chains::spelling;
use super::facts::{Detail, Known, Limit, Slot, Use};
use super::variables::{Frame, Origin};
use super::{Linter, Place, habits, span_at};
use crate::diagnostic::SourceText;
use crate::script::link::body_of;
use crate::script::reference::Type;

/// How many calls deep arguments are followed at once. Deeper ones wait for their turn in the pass.
const MAX_CALL_DEPTH: usize = 32;

/// Rhai keeps only the position of a function's body.
fn name_position(source: &SourceText, function: &ScriptFuncDef) -> Position {
    let body = span_at(source, body_of(function).position()).start;
    let name =
        source.text[..body].rfind(&format!("fn {}", function.name)).map_or(body, |keyword| keyword + "fn ".len());
    let (line, column) = source.line_and_column(name);
    Position::new(line.try_into().unwrap_or(u16::MAX), column.try_into().unwrap_or(u16::MAX))
}

impl<'a> Linter<'a> {
    pub(super) fn top_level(&mut self, file: usize) {
        self.frame = Frame::new(file);
        let names = &self.file().script.names;
        for statement in self.file().script.ast.statements() {
            self.statement(statement);
            if let Stmt::Var(parts, ..) = statement
                && let Some((&number, slot)) = names.constants.get(&parts.0.name).zip(self.frame.slot(&parts.0.name))
            {
                self.facts.learn(Slot::Constant(file, number), self.facts.get(slot));
            }
        }
        names.exports.values().for_each(|(name, _)| self.frame.note_shared(name));
        let ticks = self.file().functions.get("tick").filter(|_| self.is_in_own_file());
        for tick in ticks.into_iter().flatten() {
            let body = (file, body_of(tick).position());
            self.walked.insert(body);
            (0..tick.params.len())
                .for_each(|place| self.facts.learn(Slot::Parameter(body, place), Type::Number.into()));
            // It runs again and again with the same variables, as the body of a loop does.
            self.looping(|linter| linter.body(tick, body, 0));
        }
        self.close_scope(0);
    }

    pub(super) fn uncalled_functions(&mut self, file: usize) {
        self.frame = Frame::new(file);
        let lacks_tick = self.is_in_own_file() && !self.file().functions.contains_key("tick");
        for function in self.file().script.names.functions.iter().filter(|function| !function.name.contains('$')) {
            let body = (file, body_of(function).position());
            if self.walked.contains(&body) {
                continue;
            }
            let is_used = self.facts.has(Use::Key, &function.name);
            self.frame.suits_scene = self.is_in_own_file() || is_used;
            self.enter(file, function, &[]);
            if let Some(problem) = habits::meant_as_tick(&function.name).filter(|_| lacks_tick && !is_used) {
                self.check(name_position(&self.file().script.source, function), |_| Some(problem));
            }
        }
    }

    /// Follows a call into a script's function. Arguments that are left out are unknown.
    pub(super) fn enter(&mut self, file: usize, function: &'a ScriptFuncDef, arguments: &[Known]) -> Known {
        let body = (file, body_of(function).position());
        let arguments = if self.facts.has(Use::Key, &function.name) { &[] } else { arguments };
        for place in 0..function.params.len() {
            self.facts
                .learn(Slot::Parameter(body, place), arguments.get(place).cloned().unwrap_or_default().loosened());
        }
        if self.call_depth < MAX_CALL_DEPTH && self.walked.insert(body) {
            let caller = std::mem::replace(&mut self.frame, Frame::new(file));
            self.frame.suits_scene = caller.suits_scene;
            self.frame.borrows_scope = self.facts.has(Use::InCallersScope, &function.name);
            self.call_depth += 1;
            self.body(function, body, 0);
            self.call_depth -= 1;
            self.frame = caller;
        }
        self.facts.get(Slot::Result(body))
    }

    /// A closure's first parameters are the variables that it captures, which this frame has already.
    pub(super) fn closure(&mut self, function: &ScriptFuncDef, captured: usize) {
        self.body(function, (self.frame.file, body_of(function).position()), captured);
    }

    fn body(&mut self, function: &ScriptFuncDef, body: Place, first_parameter: usize) {
        let (depth, outer) = (self.frame.depth(), self.frame.body.replace(body));
        for (place, name) in function.params.iter().enumerate().skip(first_parameter) {
            self.declare(name, Slot::Parameter(body, place), Origin::Argument);
        }
        let result = self.block(body_of(function));
        self.facts.learn(Slot::Result(body), result.loosened());
        self.close_scope(depth);
        self.frame.body = outer;
    }

    pub(super) fn block(&mut self, block: &StmtBlock) -> Known {
        let depth = self.frame.depth();
        let last = block.iter().fold(Known::default(), |_, statement| self.statement(statement));
        self.close_scope(depth);
        last
    }

    fn statement(&mut self, statement: &Stmt) -> Known {
        match statement {
            Stmt::Expr(expression) => return self.expression(expression),
            Stmt::FnCall(call, position) => return self.call(call, *position),
            Stmt::Block(block) => return self.block(block),
            Stmt::If(flow, _) => {
                self.condition(&flow.expr);
                return self.block(&flow.body).or(self.block(&flow.branch));
            }
            Stmt::Return(value, flags, _) => {
                let value = value.as_ref().map(|value| self.expression(value)).unwrap_or_default();
                if let Some(body) = self.frame.body.filter(|_| !flags.contains(ASTFlags::BREAK)) {
                    self.facts.learn(Slot::Result(body), value.clone().loosened());
                    return value;
                }
            }
            Stmt::Var(parts, ..) => {
                let value = self.expression(&parts.1);
                let is_place = matches!(parts.1, Expr::Dot(..) | Expr::Index(..));
                let place = spelling(&parts.1)
                    .filter(|place| is_place && !place.contains('(') && !place.starts_with("params."));
                self.define(&parts.0.name, parts.0.pos, value, place.map_or(Origin::Nothing, Origin::Place));
            }
            Stmt::Assignment(parts) => self.assignment(&parts.0, &parts.1.lhs, &parts.1.rhs),
            Stmt::While(flow, _) | Stmt::Do(flow, ..) => self.looping(|linter| {
                linter.condition(&flow.expr);
                linter.block(&flow.body);
            }),
            Stmt::For(parts, _) => self.for_loop(&parts.0, parts.1.as_ref(), &parts.2),
            Stmt::Switch(parts, _) => {
                self.expression(&parts.0);
                for case in &parts.1.expressions {
                    self.expression(&case.lhs);
                    self.expression(&case.rhs);
                }
            }
            Stmt::TryCatch(flow, _) => self.try_catch(flow),
            Stmt::BreakLoop(Some(value), ..) => drop(self.expression(value)),
            _ => {}
        }
        Known::default()
    }

    fn looping(&mut self, walk: impl FnOnce(&mut Self)) {
        let start = self.frame.now();
        self.frame.loops.push(start);
        walk(self);
        self.frame.loops.pop();
    }

    fn for_loop(&mut self, item: &Ident, counter: Option<&Ident>, flow: &FlowControl) {
        let (value, origin) = match &flow.expr {
            Expr::FnCall(range, _) if matches!(range.name.as_str(), ".." | "..=") => {
                let (start, end) = (self.expression(&range.args[0]), self.expression(&range.args[1]));
                let limit = Limit { value: end.whole(), spelling: spelling(&range.args[1]) };
                let counts_up = start.whole().is_some_and(|start| start >= 0);
                (Known::new(Type::Int, if counts_up { Detail::Below(limit) } else { Detail::None }), Origin::Nothing)
            }
            items => (self.expression(items).item(), spelling(items).map_or(Origin::Nothing, Origin::Item)),
        };
        let limit = Limit { value: None, spelling: spelling(&flow.expr).map(|items| format!("{items}.len")) };
        self.looping(|linter| {
            let depth = linter.frame.depth();
            linter.define(&item.name, item.pos, value, origin);
            if let Some(counter) = counter {
                linter.define(&counter.name, counter.pos, Known::new(Type::Int, Detail::Below(limit)), Origin::Nothing);
            }
            linter.block(&flow.body);
            linter.close_scope(depth);
        });
    }

    fn try_catch(&mut self, flow: &FlowControl) {
        let suits_scene = std::mem::replace(&mut self.frame.suits_scene, false);
        self.block(&flow.body);
        self.frame.suits_scene = suits_scene;
        let depth = self.frame.depth();
        if let Expr::Variable(caught, _, position) = &flow.expr {
            self.define(&caught.1, *position, Known::default(), Origin::Nothing);
        }
        self.block(&flow.branch);
        self.close_scope(depth);
    }
}
