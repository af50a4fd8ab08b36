//! Keyframes: a value as a pure function of time, so that seeking needs no state.

use std::rc::Rc;

use glam::DVec3;

use super::blend::{mix, progress, wrap};
use super::easing::{Easing, checked_seconds};
use super::selection::{expect_same_kind, gather};
use super::{Each, Operand, kernels, number, vector};
use crate::format::Color;
use crate::script::budget;
use crate::script::failure::{Outcome, fail, fail_with};
use crate::script::registry::Registry;
use crate::script::value::{Array, Tag, Text, Value};

const KEY_BYTES: usize = 64;

#[derive(Clone, PartialEq)]
pub struct Sequence {
    /// In order of time. There is at least one.
    keys: Rc<Vec<Key>>,
    is_looped: bool,
}

#[derive(Clone, PartialEq)]
struct Key {
    seconds: f64,
    value: Operand,
    /// For the move that ends at this key.
    easing: Easing,
}

pub fn register(api: &mut Registry) {
    api.heading("Sequences");
    let description = "Starts a sequence of moves at time 0.";
    api.function("sequence(first) -> Sequence", description, |first: Value| {
        read_value(first).map(|value| Sequence::new(Key { seconds: 0.0, value, easing: Easing::Linear }))
    });
    let description = "A sequence from `[time, value]` pairs, with straight moves between them. A third item names \
        the easing of the move to that key.";
    api.function("keyframes(keys: array) -> Sequence", description, keyframes);

    let signature = "to(sequence: Sequence, value, seconds) -> Sequence";
    api.function(signature, "Adds a smooth move.", |sequence: Sequence, value: Value, seconds: Value| {
        sequence.then(read_value(value)?, &seconds, Easing::Smooth)
    });
    api.function(
        "to(sequence: Sequence, value, seconds, easing: easing) -> Sequence",
        "Adds a move along a named curve.",
        |sequence: Sequence, value: Value, seconds: Value, easing: Text| {
            sequence.then(read_value(value)?, &seconds, Easing::named(&easing)?)
        },
    );
    let signature = "wait(sequence: Sequence, seconds) -> Sequence";
    api.function(signature, "Adds a pause.", |sequence: Sequence, seconds: Value| {
        let value = sequence.last().value.clone();
        sequence.then(value, &seconds, Easing::Step)
    });
    let signature = "wait_until(sequence: Sequence, time) -> Sequence";
    api.function(signature, "Adds a pause that ends at a time.", |sequence: Sequence, time: Value| {
        let value = sequence.last().value.clone();
        sequence.with(Key { seconds: number(&time)?, value, easing: Easing::Step })
    });
    let description = "The same sequence, starting again whenever it ends.";
    api.function("looped(sequence: Sequence) -> Sequence", description, |sequence: Sequence| Sequence {
        is_looped: true,
        ..sequence
    });
    let description = "The time of the last key.";
    api.function("get duration(sequence: Sequence) -> number", description, |sequence: Sequence| {
        sequence.last().seconds
    });
    let description =
        "The value at a time, or at a column of times. Booleans and text change when their key is reached.";
    api.function("at(sequence: Sequence, t) -> value", description, |sequence: Sequence, t: Value| {
        match t.number().and_then(|seconds| sequence.single_at(seconds)) {
            Some(value) => Ok(value),
            None => sequence.at(Operand::read(t)?.floats()?)?.into_value(),
        }
    });
}

/// An array of three numbers, as a data table gives it, is a vector.
fn read_value(value: Value) -> Outcome<Operand> {
    if value.is(Tag::Array) { Operand::from_points(Each::One(vector(&value)?)) } else { Operand::read(value) }
}

fn keyframes(keys: Array) -> Outcome<Sequence> {
    const HINT: &str = "write `keyframes([[0, first], [2, second, \"cubic_out\"]])`";
    let mut keys = keys.iter().map(|key| {
        let (time, value, easing) = match key.get::<Array>().map(|parts| &parts[..]) {
            Some([time, value]) => (number(time)?, value.clone(), Easing::Linear),
            Some([time, value, Value::Text(easing)]) => (number(time)?, value.clone(), Easing::named(easing)?),
            _ => return Err(fail_with("each key is an array of a time, a value and perhaps an easing", HINT)),
        };
        budget::charge(30)?;
        Ok(Key { seconds: time, value: read_value(value)?, easing })
    });
    let first = keys.next().ok_or_else(|| fail_with("there are no keys", HINT))??;
    keys.try_fold(Sequence::new(first), |sequence, key| sequence.with(key?))
}

impl Sequence {
    fn new(first: Key) -> Self {
        Self { keys: Rc::new(vec![first]), is_looped: false }
    }

    pub fn bytes(&self) -> usize {
        self.keys.iter().map(|key| KEY_BYTES + key.value.bytes()).sum()
    }

    fn last(&self) -> &Key {
        &self.keys[self.keys.len() - 1]
    }

    fn then(self, value: Operand, seconds: &Value, easing: Easing) -> Outcome<Self> {
        let seconds = self.last().seconds + checked_seconds(number(seconds)?)?;
        self.with(Key { seconds, value, easing })
    }

    fn with(mut self, mut key: Key) -> Outcome<Self> {
        // Lengths such as 0.1 + 0.2 add up to a little more than was meant.
        const ROUNDING_SECONDS: f64 = 1e-9;
        let end = self.last().seconds;
        if !(key.seconds.is_finite() && key.seconds >= end - ROUNDING_SECONDS) {
            return Err(fail(format!("keys must be in order of time, but {} follows {end}", key.seconds)));
        }
        key.seconds = key.seconds.max(end);
        expect_same_kind(&self.last().value, &key.value)?;
        if Rc::strong_count(&self.keys) > 1 {
            budget::take(self.keys.len() * KEY_BYTES)?;
        }
        budget::take(8 * KEY_BYTES)?;
        Rc::make_mut(&mut self.keys).push(key);
        Ok(self)
    }

    /// The keys before and after a time, and how far the move between them has got.
    fn place(&self, seconds: f64) -> (usize, usize, f64) {
        let seconds = if self.is_looped { wrap(seconds, 0.0, self.last().seconds) } else { seconds };
        let reached = self.keys.partition_point(|key| key.seconds <= seconds);
        let (before, after) = (reached.saturating_sub(1), reached.min(self.keys.len() - 1));
        let (from, to) = (&self.keys[before], &self.keys[after]);
        (before, after, to.easing.apply(progress(seconds, from.seconds, to.seconds - from.seconds)))
    }

    /// As `at`, for keys that are single floats or vectors.
    fn single_at(&self, seconds: f64) -> Option<Value> {
        let (before, after, amount) = self.place(seconds);
        let single = |value: &Operand| match *value {
            Operand::Floats(Each::One(number)) => Some(Value::Float(number)),
            Operand::Integers(Each::One(whole)) => Some(Value::Float(whole as f64)),
            Operand::Vectors([Each::One(x), Each::One(y), Each::One(z)]) => Some(DVec3::new(x, y, z).into()),
            _ => None,
        };
        match (single(&self.keys[before].value)?, single(&self.keys[after].value)?) {
            (Value::Float(from), Value::Float(to)) => Some(kernels::between([from, to, amount]).into()),
            (Value::Vector(from), Value::Vector(to)) => Some(kernels::between_vectors(from, to, amount).into()),
            _ => None,
        }
    }

    fn at(&self, times: Each<f64>) -> Outcome<Operand> {
        if let Each::One(seconds) = times {
            let (before, after, amount) = self.place(seconds);
            return between(self.keys[before].value.clone(), self.keys[after].value.clone(), amount.into());
        }
        if self.keys.iter().any(|key| key.value.rows().is_some()) {
            return Err(fail_with("a sequence of columns takes one time", "`tween` takes columns everywhere"));
        }
        let values: Outcome<Array> = self.keys.iter().map(|key| key.value.clone().into_value()).collect();
        let values = Operand::read(values?.into())?;
        budget::charge(8 * (times.values().len() + self.keys.len()))?;
        let places: Vec<_> = times.values().iter().map(|&seconds| self.place(seconds)).collect();
        let from = gather(&values, &Each::tabulate(times.rows(), |row| places[row].0 as i64)?)?;
        let to = gather(&values, &Each::tabulate(times.rows(), |row| places[row].1 as i64)?)?;
        between(from, to, Operand::Floats(Each::tabulate(times.rows(), |row| places[row].2)?))
    }
}

fn between(from: Operand, to: Operand, amount: Operand) -> Outcome<Operand> {
    let blends = |value: &Operand| match value {
        Operand::Booleans(_) => false,
        Operand::Text(text) => Color::parse(text).is_ok(),
        _ => true,
    };
    if blends(&from) && blends(&to) { mix([from, to, amount]) } else { Ok(from) }
}
