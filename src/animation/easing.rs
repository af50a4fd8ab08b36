//! Easing curves, with the same bits on every platform. The named ones are Robert Penner's.

use std::f64::consts::{FRAC_PI_2, TAU};

use crate::diagnostic::Diagnostic;

/// How far a `back` curve pulls back.
const PULL: f64 = 1.70158;
/// The greatest size of a Bézier curve's `y1` and `y2`.
const MAX_BEZIER_HEIGHT: f64 = 1000.0;

/// A family's names, its `in` curve, and the curve that each half of its `in_out` follows.
type Family = ([&'static str; 3], fn(f64) -> f64, fn(f64) -> f64);

macro_rules! families {
    ($($name:literal: $rise:expr $(, $half:expr)?;)*) => {
        [$((
            [concat!($name, "_in"), concat!($name, "_out"), concat!($name, "_in_out")],
            $rise,
            families!(@first $($half,)? $rise),
        )),*]
    };
    (@first $first:expr $(, $rest:expr)?) => { $first };
}

const FAMILIES: [Family; 10] = families! {
    "sine": |t| 1.0 - libm::cos(t * FRAC_PI_2);
    "quad": |t| t * t;
    "cubic": |t| t * t * t;
    "quart": |t| t * t * t * t;
    "quint": |t| t * t * t * t * t;
    "expo": |t| libm::exp2(10.0 * t - 10.0);
    "circ": |t| 1.0 - (1.0 - t * t).sqrt();
    "back": |t| back(t, PULL), |t| back(t, 1.525 * PULL);
    "elastic": |t| elastic(t, 0.3), |t| elastic(t, 0.45);
    "bounce": |t| 1.0 - bounce_out(1.0 - t);
};

fn back(t: f64, pull: f64) -> f64 {
    t * t * ((pull + 1.0) * t - pull)
}

fn elastic(t: f64, period: f64) -> f64 {
    libm::exp2(10.0 * t - 10.0) * libm::cos((t - 1.0) * TAU / period)
}

/// Four parabolas, each a quarter as deep as the one before.
fn bounce_out(t: f64) -> f64 {
    let x = 2.75 * t;
    let (middle, lowest) = match x {
        ..1.0 => (0.0, 0.0),
        ..2.0 => (1.5, 0.75),
        ..2.5 => (2.25, 0.9375),
        _ => (2.625, 0.984375),
    };
    (x - middle) * (x - middle) + lowest
}

/// How a move gets from 0 to 1.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Easing {
    Linear,
    Smooth,
    /// Waits, and jumps at the end.
    Step,
    /// An index into `FAMILIES`, and one into that family's names.
    Curve(u8, u8),
    /// CSS's `cubic-bezier(x1, y1, x2, y2)`.
    Bezier([f64; 4]),
}

impl Easing {
    fn all() -> impl Iterator<Item = (&'static str, Self)> {
        let plain = [("linear", Self::Linear), ("smooth", Self::Smooth), ("step", Self::Step)];
        let curves = (0..).zip(FAMILIES).flat_map(|(family, (names, ..))| {
            (0..).zip(names).map(move |(way, name)| (name, Self::Curve(family, way)))
        });
        plain.into_iter().chain(curves)
    }

    pub fn names() -> impl Iterator<Item = &'static str> {
        Self::all().map(|(name, _)| name)
    }

    /// One of `names`, or a `cubic-bezier(..)`. An error has no source location.
    pub fn named(name: &str) -> Result<Self, Diagnostic> {
        if let Some(numbers) = name.trim().strip_prefix("cubic-bezier") {
            return Self::bezier(numbers);
        }
        Self::all().find(|(known, _)| *known == name).map(|(_, easing)| easing).ok_or_else(|| {
            let problem = Diagnostic::error(format!("there is no easing `{name}`"));
            let as_in_css = name.replace('-', "_").strip_prefix("ease").map(|way| match way {
                "" => "smooth".to_owned(),
                way => format!("sine{way}"),
            });
            problem.suggest(
                as_in_css.as_deref().filter(|it| Self::names().any(|known| known == *it)).unwrap_or(name),
                Self::names(),
            )
        })
    }

    fn bezier(bracketed: &str) -> Result<Self, Diagnostic> {
        let inside = bracketed.trim_start().strip_prefix('(').and_then(|rest| rest.strip_suffix(')'));
        let numbers = inside.and_then(|inside| inside.split(',').map(|it| it.trim().parse().ok()).collect());
        let problem = match numbers.and_then(|numbers: Vec<f64>| <[f64; 4]>::try_from(numbers).ok()) {
            None => "`cubic-bezier` takes four numbers".to_owned(),
            Some([x1, _, x2, _]) if ![x1, x2].iter().all(|x| (0.0..=1.0).contains(x)) => {
                "the first and third numbers of `cubic-bezier` run from 0 to 1".to_owned()
            }
            Some(numbers) if numbers.iter().all(|it| it.abs() <= MAX_BEZIER_HEIGHT) => {
                return Ok(Self::Bezier(numbers));
            }
            Some(_) => format!("the numbers of `cubic-bezier` are at most {MAX_BEZIER_HEIGHT} in size"),
        };
        Err(Diagnostic::error(problem).hint("write it as in CSS: \"cubic-bezier(0.25, 0.1, 0.25, 1)\""))
    }

    #[inline]
    pub fn apply(self, amount: f64) -> f64 {
        let amount = amount.clamp(0.0, 1.0);
        match self {
            Self::Smooth => smooth(amount),
            Self::Step => amount.floor(),
            Self::Curve(family, way) if amount > 0.0 && amount < 1.0 => {
                let (_, rise, half) = FAMILIES[usize::from(family)];
                match way {
                    0 => rise(amount),
                    1 => 1.0 - rise(1.0 - amount),
                    _ if amount < 0.5 => half(2.0 * amount) / 2.0,
                    _ => 1.0 - half(2.0 - 2.0 * amount) / 2.0,
                }
            }
            Self::Bezier(handles) if amount > 0.0 && amount < 1.0 => bezier_height(handles, amount),
            _ => amount,
        }
    }

    /// How steeply it leaves 0, and how steeply it arrives at 1.
    pub(super) fn end_slopes(self) -> [f64; 2] {
        // Both points lie inside, as some curves jump by a thousandth at their very ends.
        const NEAR: f64 = 1.0 / (1_u64 << 24) as f64;
        [NEAR, 1.0 - 2.0 * NEAR].map(|from| (self.apply(from + NEAR) - self.apply(from)) / NEAR)
    }
}

#[inline]
pub fn smooth(amount: f64) -> f64 {
    amount * amount * (3.0 - 2.0 * amount)
}

/// Finds where the curve reaches `x` by Newton's method, and halves the range whenever a step would leave it.
fn bezier_height([x1, y1, x2, y2]: [f64; 4], x: f64) -> f64 {
    let coefficients =
        |first: f64, second: f64| [3.0 * (first - second) + 1.0, 3.0 * second - 6.0 * first, 3.0 * first];
    let at = |[a, b, c]: [f64; 3], t: f64| ((a * t + b) * t + c) * t;
    let across @ [a, b, c] = coefficients(x1, x2);
    let (mut low, mut high, mut t) = (0.0, 1.0, x);
    for _ in 0..64 {
        let miss = at(across, t) - x;
        if miss.abs() < 1e-13 {
            break;
        }
        (low, high) = if miss > 0.0 { (low, t) } else { (t, high) };
        let guess = t - miss / ((3.0 * a * t + 2.0 * b) * t + c);
        t = if guess > low && guess < high { guess } else { (low + high) / 2.0 };
    }
    at(coefficients(y1, y2), t)
}
