//! How a native function tells a script's author what went wrong.

use rhai::{EvalAltResult, Position};

pub type Outcome<T> = Result<T, Box<EvalAltResult>>;

/// Stands between the message and the hint in the text of a script's error.
pub const HINT: &str = "\nhint: ";

/// An error that Rhai places at the call.
pub fn fail(message: impl Into<String>) -> Box<EvalAltResult> {
    EvalAltResult::ErrorRuntime(message.into().into(), Position::NONE).into()
}

pub fn fail_with(message: impl Into<String>, hint: impl AsRef<str>) -> Box<EvalAltResult> {
    fail(message.into() + HINT + hint.as_ref())
}

/// `std::array::from_fn` for a function that can fail.
pub fn try_array<T: Default, const N: usize>(mut make: impl FnMut(usize) -> Outcome<T>) -> Outcome<[T; N]> {
    let mut items = std::array::from_fn(|_| T::default());
    for (index, item) in items.iter_mut().enumerate() {
        *item = make(index)?;
    }
    Ok(items)
}
