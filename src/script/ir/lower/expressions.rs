//! Lowers expressions.

use foldhash::HashSet;
use rhai::{ASTFlags, Expr as Written, FnCallExpr, FnPtr, Ident, Position, Stmt, StmtBlock};

use super::{Lowering, body_of};
use crate::diagnostic::Diagnostic;
use crate::script::ir::{Binary, Call, Chain, Expr, Kind, Literal, Origin, ScopedCall, Step, StepKind, Unary};

/// Each `name!()` gets a copy of the function's body, so their nesting must end.
const MAX_SCOPED_CALL_DEPTH: usize = 4;

impl Lowering<'_> {
    pub(super) fn expression(&mut self, written: &Written) -> Expr {
        let position = written.position();
        let kind = match written {
            Written::BoolConstant(flag, _) => Kind::Literal(Literal::Bool(*flag)),
            Written::IntegerConstant(whole, _) => Kind::Literal(Literal::Int(*whole)),
            Written::FloatConstant(float, _) => Kind::Literal(Literal::Float(**float)),
            Written::CharConstant(character, _) => Kind::Literal(Literal::Char(*character)),
            Written::StringConstant(text, _) => Kind::Literal(Literal::Text(text.as_str().into())),
            Written::InterpolatedString(pieces, _) => Kind::Template(self.expressions(pieces)),
            Written::Array(items, _) => Kind::Array(self.expressions(items)),
            Written::Map(parts, _) => self.map(&parts.0, &parts.1, position),
            Written::Variable(variable, ..) if variable.2.is_empty() => self.name(&variable.1, position),
            Written::Variable(variable, ..) => {
                self.qualified_name(&variable.2, &variable.1, position).unwrap_or(Kind::Literal(Literal::Unit))
            }
            Written::ThisPtr(_) => Kind::This,
            Written::DynamicConstant(..) => self.closure(written, 0).unwrap_or(Kind::Literal(Literal::Unit)),
            Written::Stmt(block) => match self.capturing_closure(block) {
                Some(closure) => return closure,
                None => Kind::Block(self.block(block)),
            },
            Written::FnCall(call, _) => return self.call(call, position),
            Written::Dot(pair, ..) | Written::Index(pair, ..) => {
                let chain = Chain { root: self.expression(&pair.lhs), steps: self.steps(written) };
                match &chain.steps[..] {
                    [Step { kind: StepKind::Method(call), .. }] if &*call.name == "is_shared" => {
                        self.is_shared(&chain.root)
                    }
                    _ => Kind::Chain(chain.into()),
                }
            }
            Written::And(conditions, _) => Kind::And(self.expressions(conditions)),
            Written::Or(conditions, _) => Kind::Or(self.expressions(conditions)),
            Written::Coalesce(choices, _) => {
                let mut choices = self.expressions(choices);
                let last = choices.pop();
                Kind::Coalesce(choices.into_iter().map(optional).chain(last).collect())
            }
            _ => Kind::Literal(Literal::Unit),
        };
        self.expr(kind, position)
    }

    fn expressions(&mut self, written: &[Written]) -> Vec<Expr> {
        written.iter().map(|written| self.expression(written)).collect()
    }

    /// Rhai keeps the constant entries apart, as values in a template that has every key.
    fn map(&mut self, computed: &[(Ident, Written)], template: &rhai::Map, position: Position) -> Kind {
        let keys: HashSet<_> = computed.iter().map(|(key, _)| key.as_str()).collect();
        let constants = template.iter().filter(|(key, _)| !keys.contains(key.as_str()));
        let mut entries: Vec<_> =
            constants.filter_map(|(key, value)| Some((key.as_str().into(), self.constant(value, position)?))).collect();
        entries.extend(computed.iter().map(|(key, value)| (key.as_str().into(), self.expression(value))));
        Kind::Map(entries)
    }

    /// Rhai parses a capturing closure as a block that shares the captured variables, and then curries them.
    pub(super) fn capturing_closure(&mut self, block: &StmtBlock) -> Option<Expr> {
        let [Stmt::Share(captured), Stmt::Expr(curried)] = block.statements() else { return None };
        let Written::FnCall(curry, position) = &**curried else { return None };
        let closure = self.closure(curry.args.first()?, captured.len())?;
        Some(self.expr(closure, *position))
    }

    fn closure(&mut self, constant: &Written, captured: usize) -> Option<Kind> {
        let Written::DynamicConstant(value, _) = constant else { return None };
        let definition = self.closures.get(value.read_lock::<FnPtr>()?.fn_name())?.clone();
        let id = self.new_function(Origin::Closure, &definition, captured);
        self.function_body(id, body_of(&definition));
        Some(Kind::Closure(id))
    }

    pub(super) fn call(&mut self, call: &FnCallExpr, position: Position) -> Expr {
        let name = call.name.as_str();
        let kind = match (Unary::named(name), Binary::named(name), call.args.as_slice()) {
            (Some(operator), _, [operand]) => Kind::Unary(operator, self.expression(operand).into()),
            (_, Some(operator), [left, right]) => {
                let asks_if_missing = matches!(operator, Binary::Equal | Binary::Unequal)
                    && [left, right].iter().any(|operand| matches!(operand, Written::Unit(_)));
                let operands = [self.expression(left), self.expression(right)];
                Kind::Binary(operator, if asks_if_missing { operands.map(optional) } else { operands }.into())
            }
            (.., [variable]) if name == "is_def_var" => {
                let names = self.visible_names().into_iter();
                let names = names.map(|name| self.expr(Kind::Literal(Literal::Text(name)), position)).collect();
                let arguments = vec![self.expr(Kind::Array(names), position), self.expression(variable)];
                Kind::Call(Call { name: "contains".into(), function: None, arguments }.into())
            }
            (.., [variable]) if name == "is_shared" => {
                let variable = self.expression(variable);
                self.is_shared(&variable)
            }
            _ => {
                let lowered = self.plain_call(call, position);
                if call.capture_parent_scope { self.in_scope(lowered, position) } else { Kind::Call(lowered.into()) }
            }
        };
        self.expr(kind, position)
    }

    fn is_shared(&self, variable: &Expr) -> Kind {
        Kind::Literal(Literal::Bool(matches!(variable.kind, Kind::Variable(id) if self.is_captured(id))))
    }

    fn plain_call(&mut self, call: &FnCallExpr, position: Position) -> Call {
        let arguments = self.expressions(&call.args);
        Call { name: call.name.as_str().into(), function: self.callee(call, position), arguments }
    }

    fn in_scope(&mut self, call: Call, position: Position) -> Kind {
        let own = call.function.and_then(|id| Some((id, self.definitions.get(&id)?.clone())));
        let Some((id, definition)) = own else { return Kind::Call(call.into()) };
        self.program[id].is_called_in_scope = true;
        if self.scoped_calls.contains(&id) || self.scoped_calls.len() == MAX_SCOPED_CALL_DEPTH {
            let problem = format!("calls with `!` cannot be recursive, or nested over {MAX_SCOPED_CALL_DEPTH} deep");
            self.report(Diagnostic::error(problem).hint("leave out the `!`, and pass what it needs"), position);
            return Kind::Call(call.into());
        }
        self.scoped_calls.push(id);
        let parameters = self.parameters(&definition, 0);
        let body = self.block_with(&parameters, body_of(&definition));
        self.scoped_calls.pop();
        Kind::CallInScope(ScopedCall { call, parameters, body }.into())
    }

    /// Rhai nests the steps of a chain to the right.
    fn steps(&mut self, chain: &Written) -> Vec<Step> {
        let (mut steps, mut link) = (Vec::new(), Some(chain));
        while let Some(outer @ (Written::Dot(pair, flags, sign) | Written::Index(pair, flags, sign))) = link {
            let step = match &pair.rhs {
                Written::Dot(inner, ..) | Written::Index(inner, ..) if !flags.contains(ASTFlags::BREAK) => {
                    link = Some(&pair.rhs);
                    &inner.lhs
                }
                last => {
                    link = None;
                    last
                }
            };
            let kind = match (outer, step) {
                (Written::Dot(..), Written::Property(property, _)) => {
                    self.program.reads_contacts |= matches!(property.2.as_str(), "touching" | "impact" | "contacts");
                    StepKind::Property(property.2.as_str().into())
                }
                (Written::Dot(..), Written::MethodCall(call, position)) => {
                    StepKind::Method(self.plain_call(call, *position))
                }
                _ => StepKind::Index(self.expression(step)),
            };
            let (place, sign) = (self.place(step.start_position()), self.place(*sign));
            steps.push(Step { kind, place, sign, is_optional: flags.contains(ASTFlags::NEGATED) });
        }
        steps
    }
}

fn optional(read: Expr) -> Expr {
    if matches!(read.kind, Kind::Chain(_)) {
        Expr { place: read.place, kind: Kind::Optional(read.into()) }
    } else {
        read
    }
}
