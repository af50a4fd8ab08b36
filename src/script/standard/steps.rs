//! `range(from, to, step)`.

use std::rc::Rc;

use rhai::{EvalAltResult, Position};

use crate::script::failure::Outcome;
use crate::script::registry::Registry;
use crate::script::value::{Range, Value};

#[derive(PartialEq)]
pub enum Steps {
    Whole([i64; 3]),
    Float([f64; 3]),
}

pub fn register(api: &mut Registry) {
    api.function("range", "", |start: i64, end: i64| Range { start, end, includes_end: false });
    api.function("range", "", |from: i64, to: i64, step: i64| Steps::Whole([from, to, step]).checked());
    api.function("range", "", |from: f64, to: f64, step: f64| Steps::Float([from, to, step]).checked());
    api.function("range", "", |range: Range, step: i64| Steps::Whole([range.start, range.stop(), step]).checked());
}

impl Steps {
    fn checked(self) -> Outcome<Value> {
        let goes_nowhere = match self {
            Self::Whole([.., step]) => step == 0,
            Self::Float([from, _, step]) => from + step == from,
        };
        if goes_nowhere {
            return Err(EvalAltResult::ErrorArithmetic("step value cannot be zero".into(), Position::NONE).into());
        }
        Ok(Rc::new(self).into())
    }

    pub fn first(&self) -> Value {
        match *self {
            Self::Whole([from, ..]) => from.into(),
            Self::Float([from, ..]) => from.into(),
        }
    }

    /// Gives the number at the cursor, unless that has reached the end, and moves the cursor on.
    pub fn advance(&self, cursor: &mut Value) -> Option<Value> {
        fn is_within<T: PartialOrd + Default>(at: T, to: T, step: T) -> bool {
            step > T::default() && at < to || step < T::default() && at > to
        }
        let next = match (self, &*cursor) {
            (&Self::Whole([_, to, step]), &Value::Int(at)) if is_within(at, to, step) => at.saturating_add(step).into(),
            (&Self::Float([_, to, step]), &Value::Float(at)) if is_within(at, to, step) => (at + step).into(),
            _ => return None,
        };
        Some(std::mem::replace(cursor, next))
    }
}
