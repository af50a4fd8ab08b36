//! Rhai's operators, but for those that may skip their right side.

use std::ops::{Add, Div, Mul, Sub};

macro_rules! operators {
    ($name:ident { $($variant:ident $symbol:literal),* }) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd)]
        pub enum $name { $($variant),* }

        impl $name {
            pub fn named(symbol: &str) -> Option<Self> {
                match symbol {
                    $($symbol => Some(Self::$variant),)*
                    _ => None,
                }
            }

            pub fn symbol(self) -> &'static str {
                match self { $(Self::$variant => $symbol),* }
            }
        }
    };
}

operators!(Unary { Minus "-", Plus "+", Not "!" });

operators!(Binary {
    Add "+", Subtract "-", Multiply "*", Divide "/", Remainder "%", Power "**",
    And "&", Or "|", Xor "^", ShiftLeft "<<", ShiftRight ">>",
    Equal "==", Unequal "!=", Less "<", AtMost "<=", Greater ">", AtLeast ">=",
    Range "..", RangeThrough "..="
});

impl Binary {
    pub fn is_comparison(self) -> bool {
        matches!(self, Self::Equal | Self::Unequal | Self::Less | Self::AtMost | Self::Greater | Self::AtLeast)
    }

    /// What a comparison gives. Floats compare exactly.
    #[inline(always)]
    pub fn holds<T: PartialOrd>(self, a: T, b: T) -> bool {
        // Here and below, ranges keep the commonest cases clear of a jump through a table: see `with_copy`.
        if self <= Self::Unequal {
            (a == b) == (self == Self::Equal)
        } else if self <= Self::AtMost {
            if self == Self::Less { a < b } else { a <= b }
        } else if self == Self::Greater {
            a > b
        } else {
            a >= b
        }
    }

    /// Arithmetic on whole numbers. `None` if it overflows or divides by zero, or for another operator.
    #[inline(always)]
    pub fn of_integers(self, a: i64, b: i64) -> Option<i64> {
        if self <= Self::Subtract {
            return if self == Self::Add { a.checked_add(b) } else { a.checked_sub(b) };
        }
        if self <= Self::Remainder {
            return match self {
                Self::Multiply => a.checked_mul(b),
                Self::Divide => a.checked_div(b),
                _ => a.checked_rem(b),
            };
        }
        match self {
            Self::Power => a.checked_pow(b.try_into().ok()?),
            Self::And => Some(a & b),
            Self::Or => Some(a | b),
            Self::Xor => Some(a ^ b),
            Self::ShiftLeft if (0..64).contains(&b) => Some(a << b),
            Self::ShiftRight if (0..64).contains(&b) => Some(a >> b),
            _ => None,
        }
    }

    /// Arithmetic on floats. `None` for another operator.
    #[inline(always)]
    pub fn of_floats(self, a: f64, b: f64) -> Option<f64> {
        match self {
            Self::Remainder => Some(a % b),
            Self::Power => Some(crate::simd::power(a, b)),
            _ => self.of_axes(a, b),
        }
    }

    /// The four operators that work on vectors too. `None` for another.
    #[inline(always)]
    pub fn of_axes<T>(self, a: T, b: T) -> Option<T>
    where
        T: Add<Output = T> + Sub<Output = T> + Mul<Output = T> + Div<Output = T>,
    {
        if self <= Self::Subtract {
            Some(if self == Self::Add { a + b } else { a - b })
        } else if self <= Self::Divide {
            Some(if self == Self::Multiply { a * b } else { a / b })
        } else {
            None
        }
    }
}
