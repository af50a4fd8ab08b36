//! Access to the values that scripts read and write whole.

use super::containers::read_tuple;
use super::{Access, FieldValue, Fit, Reading, written_whole};
use crate::format::{
    Amount, Color, Count, Focus, Named, Pair, Positive, Prefab, Raw, Real, Scale, Tint, Triple, Uniform,
};

// These types occur only in nodes and whole scenes, which scripts never write field by field.
impl<T> Access for Named<T> {}
impl Access for Prefab {}
impl Access for Raw {}
impl Access for Scale {}
impl Access for u64 {}

impl Access for bool {
    written_whole!();

    fn read(&self) -> Reading<'_> {
        Reading::Bool(*self)
    }

    fn from_value(value: FieldValue) -> Option<Self> {
        if let FieldValue::Bool(flag) = value { Some(flag) } else { None }
    }
}

impl Access for Focus {
    written_whole!();

    fn read(&self) -> Reading<'_> {
        match self {
            Self::Distance(distance) => distance.read(),
            Self::Node(name) => name.read(),
        }
    }

    fn from_value(value: FieldValue) -> Option<Self> {
        String::from_value(value).map(Self::Node).or_else(|| Positive::from_value(value).map(Self::Distance))
    }
}

impl Access for i64 {
    written_whole!();

    fn read(&self) -> Reading<'_> {
        Reading::Integer(*self)
    }

    #[inline]
    fn from_value(value: FieldValue) -> Option<Self> {
        if let FieldValue::Integer(integer) = value { Some(integer) } else { None }
    }
}

impl Access for u32 {
    written_whole!();

    fn read(&self) -> Reading<'_> {
        Reading::Integer((*self).into())
    }

    #[inline]
    fn from_value(value: FieldValue) -> Option<Self> {
        i64::from_value(value)?.try_into().ok()
    }
}

impl<const MIN: u32, const MAX: u32> Access for Count<MIN, MAX> {
    written_whole!();

    fn read(&self) -> Reading<'_> {
        self.0.read()
    }

    fn from_value(value: FieldValue) -> Option<Self> {
        Self::new(value.number()?)
    }
}

impl Access for String {
    fn read(&self) -> Reading<'_> {
        Reading::Text(self)
    }

    fn compare(&self, value: FieldValue) -> Fit {
        if let FieldValue::Text(text) = value { Fit::same_if(self == text) } else { Fit::Unknown }
    }

    fn write(&mut self, value: FieldValue) {
        if let FieldValue::Text(text) = value {
            text.clone_into(self);
        }
    }

    fn is_string(&self) -> bool {
        true
    }

    fn heap_bytes(&self) -> usize {
        self.len()
    }

    fn from_value(value: FieldValue) -> Option<Self> {
        if let FieldValue::Text(text) = value { Some(text.to_owned()) } else { None }
    }
}

macro_rules! tuple {
    ($name:ident) => {
        impl Access for $name {
            written_whole!();

            fn field(&self, name: &str) -> Option<&dyn Access> {
                self.0.field(name)
            }

            fn field_mut(&mut self, name: &str) -> Option<&mut dyn Access> {
                self.0.field_mut(name)
            }

            fn read(&self) -> Reading<'_> {
                self.0.read()
            }

            #[inline]
            fn from_value(value: FieldValue) -> Option<Self> {
                Access::from_value(value).map(Self)
            }
        }
    };
}

tuple!(Pair);
tuple!(Triple);

impl Access for Color {
    written_whole!();

    fn read(&self) -> Reading<'_> {
        Reading::Color(*self)
    }

    #[inline]
    fn from_value(value: FieldValue) -> Option<Self> {
        match value {
            FieldValue::Color(color) => color.clamped(),
            FieldValue::Text(css) => Self::parse(css).ok(),
            _ if value.item_count() == Some(3) => Self::from_channels(&<[Real; 3]>::from_value(value)?).ok(),
            _ => Self::from_channels(&<[Real; 4]>::from_value(value)?).ok(),
        }
    }
}

impl Access for Tint {
    written_whole!();

    fn read(&self) -> Reading<'_> {
        match self {
            Self::Amount(amount) => amount.read(),
            Self::Color(color) => color.read(),
        }
    }

    fn from_value(value: FieldValue) -> Option<Self> {
        Amount::from_value(value).map(Self::Amount).or_else(|| Color::from_value(value).map(Self::Color))
    }
}

/// A shader is built for the types of its uniforms, so only a value of the same type fits.
impl Access for Uniform {
    fn field(&self, name: &str) -> Option<&dyn Access> {
        if let Self::Vector(numbers) = self { numbers.field(name) } else { None }
    }

    fn field_mut(&mut self, name: &str) -> Option<&mut dyn Access> {
        if let Self::Vector(numbers) = self { numbers.field_mut(name) } else { None }
    }

    fn read(&self) -> Reading<'_> {
        match self {
            Self::Number(number) => number.read(),
            Self::Vector(numbers) => read_tuple(numbers),
            Self::Color(color) => color.read(),
        }
    }

    fn compare(&self, value: FieldValue) -> Fit {
        match (self, value.item_count()) {
            (Self::Number(number), None) => number.compare(value),
            (Self::Vector(numbers), Some(count)) if count == numbers.len() => numbers.compare(value),
            (Self::Color(color), None) => color.compare(value),
            _ => Fit::Unknown,
        }
    }

    fn write(&mut self, value: FieldValue) {
        match self {
            Self::Number(number) => number.write(value),
            Self::Vector(numbers) => (0..).zip(numbers).for_each(|(index, number)| number.write(value.item(index))),
            Self::Color(color) => color.write(value),
        }
    }
}
