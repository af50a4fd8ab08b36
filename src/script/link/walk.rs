//! Visits the parts of Rhai's syntax tree so that they can be changed, which Rhai's own walk does not allow.

use rhai::{Expr, FlowControl, Stmt, StmtBlock};

pub trait Visitor: Sized {
    fn statement(&mut self, statement: &mut Stmt);

    fn expression(&mut self, expression: &mut Expr);

    fn block(&mut self, block: &mut StmtBlock) {
        block.statements_mut().iter_mut().for_each(|statement| self.statement(statement));
    }

    fn parts_of_flow(&mut self, flow: &mut FlowControl) {
        self.expression(&mut flow.expr);
        self.block(&mut flow.body);
        self.block(&mut flow.branch);
    }

    fn parts_of_statement(&mut self, statement: &mut Stmt) {
        match statement {
            Stmt::If(flow, _) | Stmt::While(flow, _) | Stmt::Do(flow, ..) => self.parts_of_flow(flow),
            Stmt::For(parts, _) => self.parts_of_flow(&mut parts.2),
            // Its expression is the name that `catch` declares.
            Stmt::TryCatch(flow, _) => {
                self.block(&mut flow.body);
                self.block(&mut flow.branch);
            }
            Stmt::Switch(parts, _) => {
                self.expression(&mut parts.0);
                for case in &mut parts.1.expressions {
                    self.expression(&mut case.lhs);
                    self.expression(&mut case.rhs);
                }
            }
            Stmt::Var(parts, ..) => self.expression(&mut parts.1),
            Stmt::Assignment(parts) => {
                self.expression(&mut parts.1.lhs);
                self.expression(&mut parts.1.rhs);
            }
            Stmt::FnCall(call, position) => {
                let mut expression = Expr::FnCall(call.clone(), *position);
                self.expression(&mut expression);
                *statement = Stmt::Expr(expression.into());
            }
            Stmt::Block(block) => self.block(block),
            Stmt::Expr(value) | Stmt::BreakLoop(Some(value), ..) | Stmt::Return(Some(value), ..) => {
                self.expression(value)
            }
            _ => {}
        }
    }

    fn parts_of_expression(&mut self, expression: &mut Expr) {
        match expression {
            Expr::InterpolatedString(items, _) | Expr::Array(items, _) => {
                items.iter_mut().for_each(|item| self.expression(item));
            }
            Expr::And(items, _) | Expr::Or(items, _) | Expr::Coalesce(items, _) => {
                items.iter_mut().for_each(|item| self.expression(item));
            }
            Expr::Map(parts, _) => parts.0.iter_mut().for_each(|(_, value)| self.expression(value)),
            Expr::FnCall(call, _) | Expr::MethodCall(call, _) => {
                call.args.iter_mut().for_each(|argument| self.expression(argument));
            }
            Expr::Dot(pair, ..) | Expr::Index(pair, ..) => {
                self.expression(&mut pair.lhs);
                self.expression(&mut pair.rhs);
            }
            Expr::Stmt(block) => self.block(block),
            Expr::Custom(wrapper, _) => wrapper.inputs.iter_mut().for_each(|input| self.expression(input)),
            _ => {}
        }
    }
}
