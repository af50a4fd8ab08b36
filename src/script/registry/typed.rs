//! Rust closures as functions of script values.

use crate::script::failure::{Outcome, mismatch};
use crate::script::value::{Payload, Tags, Value};

pub trait Argument: Sized {
    const TAGS: Tags;
    fn take(value: &mut Value) -> Outcome<Self>;
}

impl Argument for Value {
    const TAGS: Tags = Tags::ANY;

    fn take(value: &mut Value) -> Outcome<Self> {
        Ok(value.take())
    }
}

impl<T: Payload> Argument for T {
    const TAGS: Tags = Tags::of(&[T::TAG]);

    #[inline]
    fn take(value: &mut Value) -> Outcome<Self> {
        T::from_value(value.take()).map_err(|found| mismatch(T::TAG.name(), &found))
    }
}

pub trait Gives {
    fn outcome(self) -> Outcome<Value>;
}

impl<T: Into<Value>> Gives for T {
    fn outcome(self) -> Outcome<Value> {
        Ok(self.into())
    }
}

impl<T: Into<Value>> Gives for Outcome<T> {
    fn outcome(self) -> Outcome<Value> {
        self.map(Into::into)
    }
}

pub trait Typed<A>: 'static {
    const PARAMETERS: &[Tags];
    fn call(&self, arguments: &mut [Value]) -> Outcome<Value>;
}

pub trait Mutator<T, A>: 'static {
    const PARAMETERS: &[Tags];
    fn call(&self, arguments: &mut [Value]) -> Outcome<Value>;
}

macro_rules! typed {
    ($($type:ident $name:ident),*) => {
        impl<F: Fn($($type),*) -> R + 'static, R: Gives, $($type: Argument),*> Typed<($($type,)*)> for F {
            const PARAMETERS: &[Tags] = &[$($type::TAGS),*];

            fn call(&self, arguments: &mut [Value]) -> Outcome<Value> {
                let [$($name),*] = arguments else { unreachable!("forms are kept by their number of arguments") };
                self($($type::take($name)?),*).outcome()
            }
        }

        impl<F: Fn(&mut T, $($type),*) -> R + 'static, R: Gives, T: Payload, $($type: Argument),*>
            Mutator<T, ($($type,)*)> for F
        {
            const PARAMETERS: &[Tags] = &[<T as Argument>::TAGS, $($type::TAGS),*];

            fn call(&self, arguments: &mut [Value]) -> Outcome<Value> {
                let [first, $($name),*] = arguments else { unreachable!("forms are kept by their number of arguments") };
                self(T::of_mut(first).expect("the form fits"), $($type::take($name)?),*).outcome()
            }
        }
    };
}

typed!();
typed!(A a);
typed!(A a, B b);
typed!(A a, B b, C c);
typed!(A a, B b, C c, D d);
