//! Short and simple expressions as text, for messages and for telling whether two are written alike.

use crate::script::ir::{Expr, Kind, Literal, Program, Step, StepKind};

const MAX_BYTES: usize = 60;

pub fn spelling(program: &Program, expr: &Expr) -> Option<String> {
    let text = match &expr.kind {
        Kind::Variable(variable) => program[*variable].name.to_string(),
        Kind::Constant(constant) => program[*constant].name.to_string(),
        Kind::Global(global) => global.name().to_owned(),
        Kind::This => "this".to_owned(),
        Kind::Literal(Literal::Int(whole)) => whole.to_string(),
        Kind::Literal(Literal::Text(text)) => format!("{text:?}"),
        Kind::Binary(operator, operands) if !operands.iter().any(is_operation) => {
            format!("{} {} {}", spelling(program, &operands[0])?, operator.symbol(), spelling(program, &operands[1])?)
        }
        Kind::Call(call) if call.arguments.len() == 1 => {
            format!("{}({})", call.name, spelling(program, &call.arguments[0])?)
        }
        Kind::Chain(chain) => chain_spelling(program, &chain.root, &chain.steps)?,
        _ => return None,
    };
    Some(text).filter(|text| text.len() <= MAX_BYTES)
}

pub fn chain_spelling(program: &Program, root: &Expr, steps: &[Step]) -> Option<String> {
    Some(spelling(program, root).filter(|_| !is_operation(root))? + path(program, steps)?.as_str())
}

pub fn path(program: &Program, steps: &[Step]) -> Option<String> {
    let spell = |step: &Step| match &step.kind {
        StepKind::Property(name) => Some(format!(".{name}")),
        StepKind::Index(index) => Some(format!("[{}]", spelling(program, index)?)),
        StepKind::Method(call) => match &call.arguments[..] {
            [] => Some(format!(".{}()", call.name)),
            [argument] => Some(format!(".{}({})", call.name, spelling(program, argument)?)),
            _ => None,
        },
    };
    steps.iter().map(spell).collect()
}

fn is_operation(expr: &Expr) -> bool {
    matches!(expr.kind, Kind::Binary(..))
}
