//! Recognising a closure in a later version of its file. Rhai's own name for one changes with its line.

use std::hash::Hash;
use std::mem::discriminant;

use rhai::{Expr, FnPtr, ImmutableString, ScriptFuncDef, Stmt};

use super::body_of;
use super::walk::Visitor;
use crate::source;

#[derive(Clone)]
pub struct Closure {
    /// A pointer to it with nothing captured.
    pub pointer: FnPtr,
    pub file: ImmutableString,
    /// The captured variables, then its own parameters.
    parameters: Vec<ImmutableString>,
    /// A hash of its code, without positions.
    code: u64,
}

impl Closure {
    pub fn new(pointer: FnPtr, file: ImmutableString, definition: &ScriptFuncDef) -> Self {
        let mut fingerprint = Fingerprint(0);
        fingerprint.block(&mut body_of(definition).clone());
        Self { pointer, file, parameters: definition.params.to_vec(), code: fingerprint.0 }
    }

    pub fn is_unedited(&self, later: &Self) -> bool {
        self.fits(later) && self.code == later.code
    }

    fn fits(&self, later: &Self) -> bool {
        self.file == later.file && self.parameters == later.parameters
    }

    /// The closure with the same code, or else the one in its place if none has come or gone.
    pub fn successor<'a>(&self, earlier: &[Self], later: &'a [Self]) -> Option<&'a Self> {
        later.iter().find(|later| self.is_unedited(later)).or_else(|| {
            let place = earlier.iter().position(|closure| closure.pointer.fn_name() == self.pointer.fn_name())?;
            later.get(place).filter(|candidate| earlier.len() == later.len() && self.fits(candidate))
        })
    }
}

struct Fingerprint(u64);

impl Fingerprint {
    fn add(&mut self, part: impl Hash) {
        self.0 = source::hash((self.0, part));
    }
}

impl Visitor for Fingerprint {
    fn statement(&mut self, statement: &mut Stmt) {
        self.add((discriminant(statement), statement.options()));
        if let Stmt::Assignment(parts) = statement {
            self.add(parts.0.get_op_assignment_info().map(|(hash, ..)| hash));
        }
        self.parts_of_statement(statement);
    }

    fn expression(&mut self, expression: &mut Expr) {
        self.add(discriminant(expression));
        match &*expression {
            Expr::Variable(variable, ..) => self.add(&variable.1),
            Expr::Property(property, _) => self.add(&property.2),
            Expr::FnCall(call, _) | Expr::MethodCall(call, _) => self.add((&call.name, call.args.len())),
            Expr::Map(parts, _) => parts.1.keys().for_each(|key| self.add(key)),
            Expr::BoolConstant(value, _) => self.add(value),
            Expr::IntegerConstant(value, _) => self.add(value),
            Expr::FloatConstant(value, _) => self.add(value),
            Expr::CharConstant(value, _) => self.add(value),
            Expr::StringConstant(value, _) => self.add(value),
            _ => {}
        }
        self.parts_of_expression(expression);
    }
}
