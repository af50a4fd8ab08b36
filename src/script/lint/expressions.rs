//! What each kind of expression gives, operators and assignments included.

use rhai::{Expr, FnCallExpr, FnPtr, OpAssignment, Position, Stmt, StmtBlock};

use super::facts::{Detail, Known, Limit, Use};
use super::variables::Write;
use super::{Linter, chains::spelling, division};
use crate::diagnostic::Diagnostic;
use crate::script::reference::Type;

/// An expression, and what is known about its value.
pub type Operand<'e> = (&'e Expr, Known);

/// What an assignment stores.
pub struct Stored<'e> {
    pub value: Operand<'e>,
    /// The operator in `+=` and the like.
    pub operator: Option<&'static str>,
}

impl Linter<'_> {
    pub(super) fn expression(&mut self, expression: &Expr) -> Known {
        match expression {
            Expr::BoolConstant(..) => Type::Bool.into(),
            Expr::IntegerConstant(whole, _) => Known::new(Type::Int, Detail::Whole(*whole)),
            Expr::FloatConstant(..) => Type::Number.into(),
            Expr::StringConstant(text, _) => {
                self.facts.note(Use::Key, text);
                Known::new(Type::Text, Detail::Text(text.clone()))
            }
            Expr::InterpolatedString(pieces, _) => {
                pieces.iter().for_each(|piece| drop(self.expression(piece)));
                Type::Text.into()
            }
            Expr::Array(items, _) => {
                let empty = Known::new(Type::Array, Detail::Empty);
                items.iter().fold(empty, |array, item| array.or(Known::array_of(self.expression(item))))
            }
            Expr::Map(parts, _) => {
                parts.1.keys().for_each(|key| self.facts.note(Use::Key, &key.as_str().into()));
                parts.0.iter().for_each(|(_, value)| drop(self.expression(value)));
                Type::Map.into()
            }
            Expr::Variable(variable, _, position) if variable.2.is_empty() => {
                self.frame.note_read(&variable.1, true);
                self.look_up(&variable.1, *position)
            }
            Expr::DynamicConstant(..) => self.function_pointer(expression, 0),
            Expr::Stmt(block) => self.capturing_closure(block).unwrap_or_else(|| self.block(block)),
            Expr::FnCall(call, position) => self.call(call, *position),
            Expr::Dot(..) | Expr::Index(..) => self.chain(expression, None),
            Expr::And(conditions, _) | Expr::Or(conditions, _) => {
                conditions.iter().for_each(|condition| self.condition(condition));
                Type::Bool.into()
            }
            Expr::Coalesce(choices, _) => {
                for (place, choice) in choices.iter().enumerate() {
                    _ = if place + 1 < choices.len() { self.optional(choice) } else { self.expression(choice) };
                }
                Known::default()
            }
            _ => Known::default(),
        }
    }

    /// A read that is allowed to find nothing.
    fn optional(&mut self, read: &Expr) -> Known {
        super::chains::property_names(read).for_each(|name| self.facts.note(Use::Key, name));
        self.expression(read)
    }

    pub(super) fn condition(&mut self, condition: &Expr) {
        let kind = self.expression(condition).kind;
        let hint = match kind {
            Type::Int | Type::Number => "compare it, as in `x != 0`",
            Type::Array | Type::Text | Type::Group => "compare its length, as in `x.len > 0`",
            Type::Node | Type::Map => "to see whether it is there, write `x != ()`",
            _ => return,
        };
        let problem = format!("a condition must be `true` or `false`, and this is {kind}");
        self.check(condition.start_position(), |_| Some(Diagnostic::error(problem).hint(hint)));
    }

    /// Rhai writes one as a block that shares the captured variables, and then curries them.
    fn capturing_closure(&mut self, block: &StmtBlock) -> Option<Known> {
        let [Stmt::Share(captured), Stmt::Expr(curried)] = block.statements() else { return None };
        let Expr::FnCall(curry, _) = &**curried else { return None };
        captured.iter().for_each(|(variable, _)| self.frame.note_shared(&variable.name));
        Some(self.function_pointer(curry.args.first()?, captured.len()))
    }

    fn function_pointer(&mut self, constant: &Expr, captured: usize) -> Known {
        let Expr::DynamicConstant(value, _) = constant else { return Known::default() };
        let Some(pointer) = value.read_lock::<FnPtr>() else { return Known::default() };
        match self.file().functions.get(pointer.fn_name()).map(Vec::as_slice) {
            Some([closure]) if pointer.is_anonymous() => self.closure(closure, captured),
            _ => self.facts.note(Use::Key, &pointer.fn_name().into()),
        }
        Type::Function.into()
    }

    pub(super) fn operator(&mut self, call: &FnCallExpr, position: Position) -> Known {
        match (call.name.as_str(), call.args.as_slice()) {
            ("==" | "!=", [read, Expr::Unit(_)] | [Expr::Unit(_), read]) => {
                self.optional(read);
                Type::Bool.into()
            }
            (symbol, [left, right]) => {
                let operands = [(left, self.expression(left)), (right, self.expression(right))];
                self.binary(symbol, &operands, position)
            }
            (symbol, operands) => {
                let operand = operands.iter().fold(Known::default(), |_, operand| self.expression(operand));
                if symbol == "!" { Type::Bool.into() } else { operand.kind.into() }
            }
        }
    }

    pub(super) fn binary(&mut self, symbol: &str, operands: &[Operand; 2], position: Position) -> Known {
        let [(_, left), (written_right, right)] = operands;
        match symbol {
            "==" | "!=" => {
                self.compared_option(left, &operands[1]);
                self.compared_option(right, &operands[0]);
                return Type::Bool.into();
            }
            "<" | "<=" | ">" | ">=" => return Type::Bool.into(),
            "^" if left.kind == Type::Number || right.kind == Type::Number => self.check(position, |_| {
                Some(Diagnostic::error("`^` is not a power in Rhai").hint("write `**`, as in `x ** 2`"))
            }),
            "^" if matches!(written_right, Expr::IntegerConstant(2.., _)) => self.check(position, |_| {
                Some(Diagnostic::warning("`^` flips bits, and is not a power").hint("write `**`, as in `2 ** 3`"))
            }),
            "/" => self.check(position, |_| division::lost_remainder(operands)),
            _ => {}
        }
        let is_scale = |kind: Type| kind.is_number() || kind == Type::Unknown;
        match (left.kind, right.kind) {
            _ if !matches!(symbol, "+" | "-" | "*" | "/" | "%" | "**") => Known::default(),
            (Type::Int, Type::Int) if symbol == "%" => {
                Known::new(Type::Int, Detail::Below(Limit { value: right.whole(), spelling: spelling(written_right) }))
            }
            (Type::Int, Type::Int) => {
                let whole = left.whole().zip(right.whole()).and_then(|(left, right)| match symbol {
                    "+" => left.checked_add(right),
                    "-" => left.checked_sub(right),
                    "*" => left.checked_mul(right),
                    _ => None,
                });
                Known::new(Type::Int, whole.map_or(Detail::None, Detail::Whole))
            }
            (own, other) if own.is_number() && other.is_number() => Type::Number.into(),
            (Type::Array, Type::Array) => left.clone().or(right.clone()),
            (Type::Array, Type::Unknown) => Type::Array.into(),
            (Type::Array, _) => left.clone().or(Known::array_of(right.clone())),
            (Type::Text, _) | (Type::Int | Type::Number, Type::Text) => Type::Text.into(),
            (kind @ (Type::Vector | Type::Color), other) if other == kind || is_scale(other) => kind.into(),
            (other, kind @ (Type::Vector | Type::Color)) if other.is_number() => kind.into(),
            _ => Known::default(),
        }
    }

    pub(super) fn assignment(&mut self, how: &OpAssignment, target: &Expr, value: &Expr) {
        let operator = how.get_op_assignment_info().map(|(.., symbol)| symbol);
        let stored = Stored { value: (value, self.expression(value)), operator };
        let Expr::Variable(variable, _, position) = target else { return drop(self.chain(target, Some(&stored))) };
        if !variable.2.is_empty() {
            return;
        }
        let before = self.look_up(&variable.1, *position);
        let after = match operator {
            Some(symbol) => self.binary(symbol, &[(target, before.clone()), stored.value.clone()], how.position()),
            None => stored.value.1.clone(),
        };
        if let Some(slot) = self.frame.slot(&variable.1) {
            self.facts.learn(slot, after.loosened());
        }
        if matches!(before.kind, Type::Int | Type::Number | Type::Vector | Type::Color | Type::Bool) {
            self.frame.note_write(&variable.1, stored.write(*position, String::new()));
        }
    }
}

impl Stored<'_> {
    pub fn write(&self, position: Position, path: String) -> Write {
        let mut uses_dt = false;
        self.value.0.walk(&mut Vec::new(), &mut |path| {
            uses_dt |= matches!(path.last(), Some(rhai::ASTNode::Expr(Expr::Variable(name, ..))) if name.1 == "dt");
            !uses_dt
        });
        Write { position, path, accumulates: self.operator.is_some() && uses_dt, seen_from: 0 }
    }
}
