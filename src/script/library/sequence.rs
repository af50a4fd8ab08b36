//! Keyframes: a value as a pure function of time, so that seeking needs no state.

use std::rc::Rc;

use rhai::{Array, Dynamic};

use super::blend::{mix, progress, wrap};
use super::easing::{Easing, checked_seconds};
use super::selection::{expect_same_kind, gather};
use super::{Each, Outcome, Topic, Value, fail, fail_with, number, vector, work};
use crate::format::Color;

#[derive(Clone, PartialEq)]
pub struct Sequence {
    /// In order of time. There is at least one.
    keys: Rc<Vec<Key>>,
    is_looped: bool,
}

#[derive(Clone, PartialEq)]
struct Key {
    seconds: f64,
    value: Value,
    /// For the move that ends at this key.
    easing: Easing,
}

pub fn register(api: &mut Topic) {
    api.heading("Sequences");
    api.engine.register_type_with_name::<Sequence>("Sequence");
    let description = "Starts a sequence of moves at time 0.";
    api.function("sequence(first) -> Sequence", description, |first: Dynamic| {
        read_value(first).map(|value| Sequence::new(Key { seconds: 0.0, value, easing: Easing::Linear }))
    });
    let description = "A sequence from `[time, value]` pairs, with straight moves between them. A third item names \
        the easing of the move to that key.";
    api.function("keyframes(keys: array) -> Sequence", description, keyframes);

    let signature = "to(sequence: Sequence, value, seconds) -> Sequence";
    api.function(signature, "Adds a smooth move.", |sequence: Sequence, value: Dynamic, seconds: Dynamic| {
        sequence.then(read_value(value)?, &seconds, Easing::Smooth)
    });
    api.function(
        "to(sequence: Sequence, value, seconds, easing: easing) -> Sequence",
        "Adds a move along a named curve.",
        |sequence: Sequence, value: Dynamic, seconds: Dynamic, easing: &str| {
            sequence.then(read_value(value)?, &seconds, Easing::named(easing)?)
        },
    );
    let signature = "wait(sequence: Sequence, seconds) -> Sequence";
    api.function(signature, "Adds a pause.", |sequence: Sequence, seconds: Dynamic| {
        let value = sequence.last().value.clone();
        sequence.then(value, &seconds, Easing::Step)
    });
    let signature = "wait_until(sequence: Sequence, time) -> Sequence";
    api.function(signature, "Adds a pause that ends at a time.", |sequence: Sequence, time: Dynamic| {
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
    api.function("at(sequence: Sequence, t) -> value", description, |sequence: Sequence, t: Dynamic| {
        sequence.at(Value::read(t)?.floats()?)?.into_dynamic()
    });
}

/// An array of three numbers, as a data table gives it, is a vector.
fn read_value(value: Dynamic) -> Outcome<Value> {
    if value.is_array() { Value::from_points(Each::One(vector(&value)?)) } else { Value::read(value) }
}

fn keyframes(keys: Array) -> Outcome<Sequence> {
    const HINT: &str = "write `keyframes([[0, first], [2, second, \"cubic_out\"]])`";
    let mut keys = keys.into_iter().map(|key| {
        let (time, value, easing) = match key.into_array().as_deref() {
            Ok([time, value]) => (number(time)?, value.clone(), Easing::Linear),
            Ok([time, value, easing]) => (number(time)?, value.clone(), Easing::named(&easing.to_string())?),
            _ => return Err(fail_with("each key is an array of a time, a value and perhaps an easing", HINT)),
        };
        work::charge(1)?;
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
        self.keys.iter().map(|key| size_of::<Key>() + key.value.bytes()).sum()
    }

    fn last(&self) -> &Key {
        &self.keys[self.keys.len() - 1]
    }

    fn then(self, value: Value, seconds: &Dynamic, easing: Easing) -> Outcome<Self> {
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
            work::charge_loop(self.keys.len(), work::PLAIN_PER_UNIT)?;
        }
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

    fn at(&self, times: Each<f64>) -> Outcome<Value> {
        if let Each::One(seconds) = times {
            let (before, after, amount) = self.place(seconds);
            return between(self.keys[before].value.clone(), self.keys[after].value.clone(), amount.into());
        }
        if self.keys.iter().any(|key| key.value.rows().is_some()) {
            return Err(fail_with("a sequence of columns takes one time", "`tween` takes columns everywhere"));
        }
        let values: Outcome<Array> = self.keys.iter().map(|key| key.value.clone().into_dynamic()).collect();
        let values = Value::read(values?.into())?;
        work::charge(times.values().len() as u64)?;
        let places: Vec<_> = times.values().iter().map(|&seconds| self.place(seconds)).collect();
        let from = gather(&values, &Each::tabulate(times.rows(), |row| places[row].0 as i64)?)?;
        let to = gather(&values, &Each::tabulate(times.rows(), |row| places[row].1 as i64)?)?;
        between(from, to, Value::Floats(Each::tabulate(times.rows(), |row| places[row].2)?))
    }
}

fn between(from: Value, to: Value, amount: Value) -> Outcome<Value> {
    let blends = |value: &Value| match value {
        Value::Booleans(_) => false,
        Value::Text(text) => Color::parse(text).is_ok(),
        _ => true,
    };
    if blends(&from) && blends(&to) { mix([from, to, amount]) } else { Ok(from) }
}
