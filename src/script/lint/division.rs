//! `/` on whole numbers, where dropping the remainder cannot be what was meant.
//!
//! `i / columns` is a common way to find a row, so only a division that has one result is reported.

use rhai::Expr;

use super::chains::spelling;
use super::expressions::Operand;
use super::facts::{Detail, Limit};
use crate::diagnostic::Diagnostic;
use crate::script::reference::Type;

pub fn lost_remainder([(written_top, top), (written_bottom, bottom)]: &[Operand; 2]) -> Option<Diagnostic> {
    if (top.kind, bottom.kind) != (Type::Int, Type::Int) {
        return None;
    }
    let is_literal = matches!(written_top, Expr::IntegerConstant(..));
    let result = match (&top.detail, bottom.whole()) {
        (&Detail::Whole(top), Some(bottom)) => {
            let quotient = top.checked_div(bottom).filter(|quotient| quotient * bottom != top)?;
            (is_literal || quotient == 0).then_some(quotient)?
        }
        (Detail::Whole(1), None) if is_literal => 0,
        (Detail::Below(limit), value) if is_limit(limit, written_bottom, value) => 0,
        _ => return None,
    };
    let [top, bottom] = [written_top, written_bottom].map(|operand| match (spelling(operand), operand) {
        (Some(text), Expr::FnCall(..)) => format!("({text})"),
        (text, _) => text.unwrap_or_else(|| "(..)".to_owned()),
    });
    let fix = match top.strip_suffix(".index") {
        _ if is_literal => format!("{top}.0 / {bottom}"),
        Some(node) => format!("{node}.fraction`, or `to_float({top}) / {bottom}"),
        None => format!("to_float({top}) / {bottom}"),
    };
    let problem = format!("`{top} / {bottom}` is {result}, because `/` on whole numbers drops the remainder");
    Some(Diagnostic::warning(problem).hint(format!("write `{fix}`")))
}

/// Whether a divisor is the count that the dividend runs up to, or is written as one less.
fn is_limit(limit: &Limit, divisor: &Expr, value: Option<i64>) -> bool {
    if let Expr::FnCall(difference, _) = divisor
        && let ("-", [count, Expr::IntegerConstant(1, _)]) = (difference.name.as_str(), difference.args.as_slice())
        && is_limit(limit, count, value.and_then(|value| value.checked_add(1)))
    {
        return true;
    }
    let without_call = |text: &str| text.trim_end_matches("()").to_owned();
    let is_written_alike = |(limit, divisor): (&str, String)| without_call(limit) == without_call(&divisor);
    limit.value.zip(value).is_some_and(|(limit, value)| (2..=value).contains(&limit))
        || limit.spelling.as_deref().zip(spelling(divisor)).is_some_and(is_written_alike)
}
