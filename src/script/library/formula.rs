//! Applies a function of numbers to every row and every component of its arguments.

use std::mem::take;

use super::each::common_rows;
use super::failure::try_array;
use super::kernels::Kernel;
use super::{Each, Element, Outcome, Value, colors, fail, work};

/// Columns are worked in blocks that stay in the first-level cache.
const BLOCK: usize = 512;

#[derive(Clone, Copy)]
pub enum Formula<'a, const N: usize> {
    Vectorised(Kernel<N>),
    Plain(&'a dyn Fn([f64; N]) -> f64),
}

impl<const N: usize> Formula<'_, N> {
    /// Works on numbers, on vectors axis by axis, and on colours channel by channel.
    pub fn apply(self, mut inputs: [Value; N]) -> Outcome<Value> {
        let is_color = |input: &Value| matches!(input, Value::Colors(_) | Value::Text(_));
        let has_vector = inputs.iter().any(|input| matches!(input, Value::Vectors(_)));
        match (has_vector, inputs.iter().any(is_color)) {
            (false, false) => self.on_numbers(try_array(|index| take(&mut inputs[index]).floats())?).map(Value::Floats),
            (true, false) => self.on_components(inputs, Value::axes).map(Value::Vectors),
            (false, true) => colors::from_channels(self.on_components(inputs, colors::channels)?),
            (true, true) => Err(fail("a vec3 cannot be combined with a colour or a string")),
        }
    }

    /// As [`Self::apply`], but whole numbers give a whole number, as they do in Rhai.
    pub fn apply_or_integer(self, mut inputs: [Value; N], integer: fn([i64; N]) -> Outcome<i64>) -> Outcome<Value> {
        if !inputs.iter().all(|input| matches!(input, Value::Integers(_))) {
            return self.apply(inputs);
        }
        let inputs: [Each<i64>; N] = try_array(|index| take(&mut inputs[index]).integers())?;
        let rows = common_rows(inputs.each_ref().map(Each::rows))?;
        Each::try_tabulate(rows, |row| integer(inputs.each_ref().map(|input| input.at(row)))).map(Value::Integers)
    }

    fn on_components<const M: usize>(
        self,
        mut inputs: [Value; N],
        split: fn(Value) -> Outcome<[Each<f64>; M]>,
    ) -> Outcome<[Each<f64>; M]> {
        common_rows(inputs.each_ref().map(Value::rows))?;
        let mut components: [[Each<f64>; M]; N] = std::array::from_fn(|_| std::array::from_fn(|_| Each::default()));
        for (components, input) in components.iter_mut().zip(inputs.iter_mut().map(take)) {
            *components = if input.is_number() { repeated(input.floats()?) } else { split(input)? };
        }
        try_array(|component| self.on_numbers(components.each_mut().map(|input| take(&mut input[component]))))
    }

    pub fn on_numbers(self, inputs: [Each<f64>; N]) -> Outcome<Each<f64>> {
        let Some(len) = common_rows(inputs.each_ref().map(Each::rows))? else {
            let mut out = [0.0];
            self.run(inputs.each_ref().map(Each::values), &mut out);
            return Ok(Each::One(out[0]));
        };
        let is_vectorised = matches!(self, Self::Vectorised(_));
        work::charge_loop(len, if is_vectorised { work::VECTORISED_PER_UNIT } else { work::PLAIN_PER_UNIT })?;
        Ok(self.on_columns(inputs, len))
    }

    /// The result overwrites an input that nothing else holds, so a chain of operations stays in one buffer.
    fn on_columns(self, mut inputs: [Each<f64>; N], len: usize) -> Each<f64> {
        let reused = inputs.iter().position(|input| matches!(input, Each::Many(column) if column.is_unshared()));
        let mut fresh = if reused.is_none() { f64::buffer(len) } else { Vec::new() };
        let singles = inputs.each_ref().map(|input| input.rows().map_or_else(|| vec![input.at(0); BLOCK], |_| vec![]));
        let mut block = [0.0; BLOCK];
        for start in (0..len).step_by(BLOCK) {
            let rows = start..len.min(start + BLOCK);
            let out = &mut block[..rows.len()];
            let blocks = std::array::from_fn(|index| match &inputs[index] {
                Each::One(_) => &singles[index][..rows.len()],
                Each::Many(column) => &column.values()[rows.clone()],
            });
            self.run(blocks, out);
            match reused.map(|index| &mut inputs[index]) {
                Some(Each::Many(column)) => column.values_mut()[rows].copy_from_slice(out),
                _ => fresh.extend_from_slice(out),
            }
        }
        reused.map_or_else(|| fresh.into(), |index| take(&mut inputs[index]))
    }

    #[inline]
    pub fn run(self, inputs: [&[f64]; N], out: &mut [f64]) {
        match self {
            Self::Vectorised(kernel) => kernel(inputs, out),
            Self::Plain(function) => {
                for (row, out) in out.iter_mut().enumerate() {
                    *out = function(inputs.map(|input| input[row]));
                }
            }
        }
    }
}

fn repeated<const M: usize>(number: Each<f64>) -> [Each<f64>; M] {
    std::array::from_fn(|_| number.clone())
}
