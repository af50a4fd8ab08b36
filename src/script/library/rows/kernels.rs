//! The loops that are compiled for each level of vector instructions. All levels give the same bits.

use glam::DVec3;
use multiversion::multiversion;

pub use crate::animation::between;
use crate::script::budget::{self, Pace};
use crate::simd;

/// Fills `out` from inputs of the same length.
pub type Kernel<const N: usize> = fn([&[f64]; N], &mut [f64]);

macro_rules! vectorised {
    ($($function:item)*) => {$(
        #[multiversion(targets("x86_64+avx512f+avx512dq+avx512vl", "x86_64+avx2"))]
        $function
    )*};
}

macro_rules! kernels {
    ($($name:ident($($input:ident),+): $count:literal = $formula:expr;)*) => {$(
        vectorised! {
            pub fn $name(inputs: [&[f64]; $count], out: &mut [f64]) {
                let [$($input),+] = inputs;
                $(let $input = &$input[..out.len()];)+
                for row in 0..out.len() {
                    $(let $input = $input[row];)+
                    out[row] = $formula;
                }
            }
        }
    )*};
}

kernels! {
    add(a, b): 2 = a + b;
    subtract(a, b): 2 = a - b;
    multiply(a, b): 2 = a * b;
    divide(a, b): 2 = a / b;
    min(a, b): 2 = smaller(a, b);
    max(a, b): 2 = larger(a, b);
    negate(x): 1 = -x;
    abs(x): 1 = x.abs();
    sqrt(x): 1 = x.sqrt();
    floor(x): 1 = x.floor();
    lerp(from, to, amount): 3 = between([from, to, amount]);
    reduce(radians): 1 = simd::reduced(radians);
}

#[inline(always)]
pub fn smaller(a: f64, b: f64) -> f64 {
    if a <= b { a } else { b }
}

#[inline(always)]
pub fn larger(a: f64, b: f64) -> f64 {
    if a >= b { a } else { b }
}

pub fn between_vectors(from: DVec3, to: DVec3, amount: f64) -> DVec3 {
    DVec3::from_array([0, 1, 2].map(|axis| between([from[axis], to[axis], amount])))
}

// This last stage is a third quicker as a separate loop, since the processor overlaps short iterations better.
vectorised! {
    fn finish_sines(radians: &[f64], reduced: &mut [f64]) {
        for (x, &radians) in reduced.iter_mut().zip(radians) {
            *x = simd::sin_cos_of_reduced(radians, *x).0;
        }
    }

    fn finish_cosines(radians: &[f64], reduced: &mut [f64]) {
        for (x, &radians) in reduced.iter_mut().zip(radians) {
            *x = simd::sin_cos_of_reduced(radians, *x).1;
        }
    }
}

vectorised! {
    /// False if there is a NaN.
    pub fn all_within(values: &[f64], limit: f64) -> bool {
        values.iter().fold(true, |all, value| all & (value.abs() <= limit))
    }
}

/// Whether there is no NaN and no infinity.
pub fn all_finite(values: &[f64]) -> bool {
    all_within(values, f64::MAX)
}

pub fn sin([radians]: [&[f64]; 1], out: &mut [f64]) {
    reduce([radians], out);
    finish_sines(radians, out);
    redo_far_angles(radians, out, libm::sin);
}

pub fn cos([radians]: [&[f64]; 1], out: &mut [f64]) {
    reduce([radians], out);
    finish_cosines(radians, out);
    redo_far_angles(radians, out, libm::cos);
}

fn redo_far_angles(radians: &[f64], out: &mut [f64], exact: fn(f64) -> f64) {
    if all_within(radians, simd::NEAR_ZERO_RADIANS) {
        return;
    }
    for (out, &angle) in out.iter_mut().zip(radians).filter(|(_, angle)| angle.abs() > simd::NEAR_ZERO_RADIANS) {
        budget::record(budget::steps_for(5, Pace::Slow));
        *out = exact(angle);
    }
}
