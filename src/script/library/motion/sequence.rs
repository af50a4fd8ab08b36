//! Keyframes: a value as a pure function of time, so that seeking needs no state.

use std::cell::{Ref, RefCell};
use std::rc::Rc;

use glam::DVec3;

use super::easing::checked_seconds;
use crate::animation::{Easing, Span};
use crate::format::Color;
use crate::script::budget;
use crate::script::failure::{Outcome, fail, fail_with};
use crate::script::library::blend::{mix, wrap};
use crate::script::library::rows::kernels;
use crate::script::library::rows::selection::{expect_same_kind, gather};
use crate::script::library::{Each, Operand, number, vector};
use crate::script::registry::Registry;
use crate::script::value::{Array, Tag, Text, Value};

const KEY_BYTES: usize = 64;

#[derive(Clone)]
pub struct Sequence {
    /// The keys, in order of time. A longer sequence made from this one appends to the same list, to avoid a copy.
    shared: Rc<RefCell<Vec<Key>>>,
    /// How many of the `shared` keys belong to this sequence. There is at least one.
    len: usize,
    is_looped: bool,
}

impl PartialEq for Sequence {
    fn eq(&self, other: &Self) -> bool {
        self.is_looped == other.is_looped && *self.keys() == *other.keys()
    }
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
        let value = sequence.last().value;
        sequence.then(value, &seconds, Easing::Step)
    });
    let signature = "wait_until(sequence: Sequence, time) -> Sequence";
    api.function(signature, "Adds a pause that ends at a time.", |sequence: Sequence, time: Value| {
        let value = sequence.last().value;
        sequence.with(Key { seconds: number(&time)?, value, easing: Easing::Step })
    });
    let description = "The same sequence, starting again whenever it ends.";
    api.function("looped(sequence: Sequence) -> Sequence", description, |sequence: Sequence| Sequence {
        is_looped: true,
        ..sequence
    });
    let description = "The time of the last key.";
    api.function("get duration(sequence: Sequence) -> number", description, |sequence: Sequence| sequence.duration());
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
        Self { shared: Rc::new(vec![first].into()), len: 1, is_looped: false }
    }

    pub fn bytes(&self) -> usize {
        self.shared.borrow().iter().map(|key| KEY_BYTES + key.value.bytes()).sum()
    }

    fn keys(&self) -> Ref<'_, [Key]> {
        Ref::map(self.shared.borrow(), |keys| &keys[..self.len])
    }

    fn last(&self) -> Key {
        self.keys()[self.len - 1].clone()
    }

    fn duration(&self) -> f64 {
        self.keys()[self.len - 1].seconds
    }

    fn then(self, value: Operand, seconds: &Value, easing: Easing) -> Outcome<Self> {
        let seconds = self.duration() + checked_seconds(number(seconds)?)?;
        self.with(Key { seconds, value, easing })
    }

    fn with(mut self, mut key: Key) -> Outcome<Self> {
        // Lengths such as 0.1 + 0.2 add up to a little more than was meant.
        const ROUNDING_SECONDS: f64 = 1e-9;
        let end = self.duration();
        if !(key.seconds.is_finite() && key.seconds >= end - ROUNDING_SECONDS) {
            return Err(fail(format!("keys must be in order of time, but {} follows {end}", key.seconds)));
        }
        key.seconds = key.seconds.max(end);
        expect_same_kind(&self.last().value, &key.value)?;
        if self.shared.borrow().len() > self.len {
            budget::take(self.len * KEY_BYTES)?;
            let own = self.keys().to_vec();
            self.shared = Rc::new(own.into());
        }
        budget::take(8 * KEY_BYTES)?;
        self.shared.borrow_mut().push(key);
        self.len += 1;
        Ok(self)
    }

    /// The keys before and after a time, and how far the move between them has got.
    fn place(&self, seconds: f64) -> (usize, usize, f64) {
        let seconds = if self.is_looped { wrap(seconds, 0.0, self.duration()) } else { seconds };
        let keys = self.keys();
        let Span { from, to, progress, .. } = Span::find(&keys[..], |key| key.seconds, seconds, 0.0);
        (from, to, keys[to].easing.apply(progress))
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
        let keys = self.keys();
        match (single(&keys[before].value)?, single(&keys[after].value)?) {
            (Value::Float(from), Value::Float(to)) => Some(kernels::between([from, to, amount]).into()),
            (Value::Vector(from), Value::Vector(to)) => Some(kernels::between_vectors(from, to, amount).into()),
            _ => None,
        }
    }

    fn at(&self, times: Each<f64>) -> Outcome<Operand> {
        let keys = self.keys();
        if let Each::One(seconds) = times {
            let (before, after, amount) = self.place(seconds);
            return between(keys[before].value.clone(), keys[after].value.clone(), amount.into());
        }
        budget::charge(8 * times.values().len())?;
        let mut places: Vec<_> = times.values().iter().map(|&seconds| self.place(seconds)).collect();
        // When there are few times and many keys, gather only the keys that those times use.
        let mut used = Vec::new();
        if places.is_empty() || keys.len() <= 2 * places.len() {
            used.extend(keys.iter());
        } else {
            for (before, after, _) in &mut places {
                used.extend([&keys[*before], &keys[*after]]);
                (*before, *after) = (used.len() - 2, used.len() - 1);
            }
        }
        if used.iter().any(|key| key.value.rows().is_some()) {
            return Err(fail_with("a sequence of columns takes one time", "`tween` takes columns everywhere"));
        }
        budget::charge(8 * used.len())?;
        let values: Outcome<Array> = used.iter().map(|key| key.value.clone().into_value()).collect();
        let values = Operand::read(values?.into())?;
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
