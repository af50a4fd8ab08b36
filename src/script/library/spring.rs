//! Values that chase a target. Both kinds use exact solutions, so the size of the step does not matter.

use std::f64::consts::TAU;

use rhai::Dynamic;

use super::blend::lerp;
use super::easing::checked_seconds;
use super::formula::Formula::Plain;
use super::selection::expect_same_kind;
use super::{Outcome, Topic, Value, fail, number};

#[derive(Clone, PartialEq)]
pub struct Spring {
    value: Value,
    velocity: Value,
    radians_per_second: f64,
    damping: f64,
}

pub fn register(api: &mut Topic) {
    api.heading("Springs");
    api.engine.register_type_with_name::<Spring>("Spring");
    let description = "Closes half of the gap to `target` every `half_life` seconds.";
    api.formula("damp(current, target, half_life, dt) -> value", description, |[current, target, half_life, dt]| {
        let closed = |[half_life, dt]: [f64; 2]| if half_life > 0.0 { 1.0 - (-dt / half_life).exp2() } else { 1.0 };
        lerp([current, target, Plain(&closed).apply([half_life, dt])?])
    });
    let description = "A spring at rest, to keep in a top-level variable. It swings `frequency` times a second. \
        Damping 0 swings for ever, and 1 is the quickest that does not overshoot.";
    api.function("spring(value, frequency, damping) -> Spring", description, Spring::new);
    let description = "Pulls the spring towards `target` for `dt` seconds, and returns its value.";
    api.mutator("follow(spring: Spring, target, dt) -> value", description, Spring::follow);

    api.function("get value(spring: Spring) -> value", "Where it is.", |spring: Spring| spring.value.into_dynamic());
    api.mutator("set value(spring: Spring, value)", "", |spring: &mut Spring, value: Dynamic| {
        spring.of_own_kind(value).map(|value| spring.value = value)
    });
    let description = "How fast it moves, per second. Add to it for a kick.";
    api.function("get velocity(spring: Spring) -> value", description, |spring: Spring| spring.velocity.into_dynamic());
    api.mutator("set velocity(spring: Spring, value)", "", |spring: &mut Spring, velocity: Dynamic| {
        spring.of_own_kind(velocity).map(|velocity| spring.velocity = velocity)
    });
}

impl Spring {
    fn new(value: Dynamic, frequency: Dynamic, damping: Dynamic) -> Outcome<Self> {
        let (frequency, damping) = (number(&frequency)?, number(&damping)?);
        if !(frequency > 0.0 && damping >= 0.0) {
            return Err(fail("a spring needs a frequency above 0 and a damping of 0 or more"));
        }
        let value = Plain(&|[value]| value).apply([Value::read(value)?])?;
        let velocity = Plain(&|[_]| 0.0).apply([value.clone()])?;
        Ok(Self { value, velocity, radians_per_second: TAU * frequency, damping })
    }

    pub fn bytes(&self) -> usize {
        self.value.bytes() + self.velocity.bytes()
    }

    fn of_own_kind(&self, value: Dynamic) -> Outcome<Value> {
        let value = Value::read(value)?;
        expect_same_kind(&self.value, &value).map(|()| value)
    }

    fn follow(&mut self, target: Dynamic, dt: Dynamic) -> Outcome<Dynamic> {
        let state = [self.value.clone(), self.velocity.clone(), self.of_own_kind(target)?];
        let (cosine, sine) = self.decayed_swing(checked_seconds(number(&dt)?)?);
        let (stiffness, decay) = (self.radians_per_second.powi(2), self.damping * self.radians_per_second);
        let value = |[x, v, target]: [f64; 3]| target + (x - target) * (cosine + decay * sine) + v * sine;
        let velocity = |[x, v, target]: [f64; 3]| v * (cosine - decay * sine) - (x - target) * stiffness * sine;
        (self.value, self.velocity) = (Plain(&value).apply(state.clone())?, Plain(&velocity).apply(state)?);
        self.value.clone().into_dynamic()
    }

    /// The damped oscillator's two basic motions after a time: `e^(-ζωt)` times `cos(ω't)` and `sin(ω't) / ω'`.
    fn decayed_swing(&self, seconds: f64) -> (f64, f64) {
        let decay = self.damping * self.radians_per_second;
        let swing = self.radians_per_second * (1.0 - self.damping * self.damping).abs().sqrt();
        let envelope = (-decay * seconds).exp();
        if swing * seconds < 1e-6 {
            (envelope, envelope * seconds)
        } else if self.damping < 1.0 {
            (envelope * (swing * seconds).cos(), envelope * (swing * seconds).sin() / swing)
        } else {
            // cosh and sinh, folded into the envelope so that neither overflows.
            let (slow, fast) = (((swing - decay) * seconds).exp(), ((-swing - decay) * seconds).exp());
            ((slow + fast) / 2.0, (slow - fast) / (2.0 * swing))
        }
    }
}
