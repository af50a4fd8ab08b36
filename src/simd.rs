//! Sines and cosines without branches or calls, so that loops over them become vector instructions.
//!
//! Only IEEE addition and multiplication are used, never a fused multiply-add, so every instruction
//! set gives the same bits. Call these from a `#[multiversion]` function to use the widest one.

use std::f64::consts::{FRAC_2_PI, PI};

/// The largest angle that [`sin_cos_near_zero`] reduces exactly.
pub const NEAR_ZERO_RADIANS: f64 = 1e6;

/// Adding this rounds to a whole number and leaves that number in the lowest bits.
const ROUNDER: f64 = 1.5 * (1u64 << 52) as f64;

/// π/2 as a sum (Cody and Waite). The first two have 33 bits, so that their multiples are exact.
const QUARTER_TURN: [f64; 3] = [1.570_796_326_734_125_6, 6.077_100_506_303_966e-11, 2.022_266_248_795_950_6e-21];

/// Minimax coefficients of `(sin x - x) / x³` in `x²` on ±π/4, from fdlibm.
const SINE: [f64; 6] = [
    -1.666_666_666_666_663_2e-1,
    8.333_333_333_322_49e-3,
    -1.984_126_982_985_795e-4,
    2.755_731_370_707_006_8e-6,
    -2.505_076_025_340_686_3e-8,
    1.589_690_995_211_55e-10,
];

/// The same for `(cos x - 1 + x²/2) / x⁴`.
const COSINE: [f64; 6] = [
    4.166_666_666_666_66e-2,
    -1.388_888_888_887_411e-3,
    2.480_158_728_947_673e-5,
    -2.755_731_435_139_066_3e-7,
    2.087_572_321_298_175e-9,
    -1.135_964_755_778_819_5e-11,
];

/// The sine and cosine of any angle, within 1e-15.
#[inline]
pub fn sin_cos(radians: f64) -> (f64, f64) {
    if radians.abs() <= NEAR_ZERO_RADIANS { sin_cos_near_zero(radians) } else { libm::sincos(radians) }
}

/// The part of [`sin_cos`] that vectorises, for angles up to [`NEAR_ZERO_RADIANS`].
#[inline(always)]
pub fn sin_cos_near_zero(radians: f64) -> (f64, f64) {
    sin_cos_of_reduced(radians, reduced(radians))
}

/// The first half of [`sin_cos_near_zero`]: what is left of an angle after the nearest quarter turn.
#[inline(always)]
pub fn reduced(radians: f64) -> f64 {
    let quarters = radians * FRAC_2_PI + ROUNDER - ROUNDER;
    radians - quarters * QUARTER_TURN[0] - quarters * QUARTER_TURN[1] - quarters * QUARTER_TURN[2]
}

/// The second half, where `x` is the reduced angle.
#[inline(always)]
pub fn sin_cos_of_reduced(radians: f64, x: f64) -> (f64, f64) {
    let square = x * x;
    let sine = x + x * square * polynomial(square, SINE);
    let cosine = 1.0 + square * (square * polynomial(square, COSINE) - 0.5);

    let quadrant = (radians * FRAC_2_PI + ROUNDER).to_bits();
    let (sine, cosine) = if quadrant & 1 == 0 { (sine, cosine) } else { (cosine, sine) };
    let signed = |value: f64, quadrant: u64| f64::from_bits(value.to_bits() ^ ((quadrant & 2) << 62));
    (signed(sine, quadrant), signed(cosine, quadrant.wrapping_add(1)))
}

/// The radians by which an angle in degrees is past the nearest quarter turn, and which quarter that is.
///
/// Whole turns are removed without error. Past 1e16 degrees an f64 no longer tells one degree from
/// the next, and the angle counts as 0.
#[inline(always)]
pub fn reduced_degrees(degrees: f64) -> (f32, u32) {
    let degrees = if degrees.abs() < 1e16 { degrees } else { 0.0 };
    let rounded = degrees * (1.0 / 90.0) + ROUNDER;
    (((degrees - (rounded - ROUNDER) * 90.0) * (PI / 180.0)) as f32, rounded.to_bits() as u32)
}

/// The sine and cosine of that angle, within 2e-7, and exact at every multiple of 90 degrees. A loop of
/// this alone has no 64-bit numbers, and so gets twice the lanes.
#[inline(always)]
pub fn sin_cos_in_quadrant((x, quadrant): (f32, u32)) -> (f32, f32) {
    let square = x * x;
    // Minimax coefficients for single precision, from Cephes.
    let sine = x + x * square * (-0.166_666_55 + square * (8.332_161e-3 + square * -1.951_529_6e-4));
    let tail = 4.166_664_6e-2 + square * (-1.388_731_6e-3 + square * 2.443_315_7e-5);
    let cosine = 1.0 + square * (square * tail - 0.5);

    let (sine, cosine) = if quadrant & 1 == 0 { (sine, cosine) } else { (cosine, sine) };
    let signed = |value: f32, quadrant: u32| f32::from_bits(value.to_bits() ^ ((quadrant & 2) << 30));
    (signed(sine, quadrant), signed(cosine, quadrant.wrapping_add(1)))
}

/// `base` to any power, with the same bits on every platform.
#[inline]
pub fn power(base: f64, exponent: f64) -> f64 {
    // A product is rounded once, so this is the nearest float too.
    if exponent == 2.0 { base * base } else { libm::pow(base, exponent) }
}

/// In Estrin's order, whose steps wait less for each other than Horner's.
#[inline(always)]
fn polynomial(x: f64, [a, b, c, d, e, f]: [f64; 6]) -> f64 {
    let square = x * x;
    (a + x * b) + square * ((c + x * d) + square * (e + x * f))
}
