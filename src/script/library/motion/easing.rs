//! Easing for scripts, and single moves as functions of time.

use glam::DVec3;

use crate::animation::Easing;
use crate::script::failure::{Outcome, fail};
use crate::script::library::Operand;
use crate::script::library::blend::{mix, progress};
use crate::script::library::rows::formula::Formula::Plain;
use crate::script::library::rows::kernels;
use crate::script::registry::Registry;

fn read_easing(name: Operand) -> Outcome<Easing> {
    match name {
        Operand::Text(name) => Ok(Easing::named(&name)?),
        other => Err(other.unexpected("the name of an easing, such as \"cubic_out\"")),
    }
}

fn eased(easing: Easing, amount: Operand) -> Outcome<Operand> {
    Plain(&|[amount]| easing.apply(amount)).apply([amount])
}

pub fn register(api: &mut Registry) {
    api.heading("Motion");
    let description = "0 until `start`, rising evenly to 1 over `seconds`.";
    api.formula("progress(t, start, seconds) -> value", description, progress_of);
    api.formula("ease(amount) -> value", "Starts and ends an amount from 0 to 1 gently.", |[amount]| {
        eased(Easing::Smooth, amount)
    });
    let description = "An amount from 0 to 1, bent by a named curve.";
    api.formula("ease(amount, easing: easing) -> value", description, |[amount, easing]| {
        eased(read_easing(easing)?, amount)
    });
    let description = "`from` until `start`, then a smooth move to `to` that takes `seconds`.";
    api.formula("tween(t, start, seconds, from, to) -> value", description, |inputs| tween(inputs, Easing::Smooth));
    let signature = "tween(t, start, seconds, from, to, easing: easing) -> value";
    api.formula(signature, "The same along a named curve.", |[t, start, seconds, from, to, easing]| {
        tween([t, start, seconds, from, to], read_easing(easing)?)
    });

    let share = |t: f64, start: f64, seconds: f64| Some(progress(t, start, checked_seconds(seconds).ok()?));
    api.quick("progress", share);
    api.quick("ease", |amount: f64| Some(Easing::Smooth.apply(amount)));
    api.quick("tween", move |t, start, seconds, from: f64, to: f64| {
        Some(kernels::between([from, to, Easing::Smooth.apply(share(t, start, seconds)?)]))
    });
    api.quick("tween", move |t, start, seconds, from: DVec3, to: DVec3| {
        Some(kernels::between_vectors(from, to, Easing::Smooth.apply(share(t, start, seconds)?)))
    });
}

fn progress_of([t, start, seconds]: [Operand; 3]) -> Outcome<Operand> {
    let seconds = seconds.floats()?;
    seconds.values().iter().try_for_each(|&seconds| checked_seconds(seconds).map(drop))?;
    Plain(&|[t, start, seconds]| progress(t, start, seconds))
        .on_numbers([t.floats()?, start.floats()?, seconds])
        .map(Operand::Floats)
}

fn tween([t, start, seconds, from, to]: [Operand; 5], easing: Easing) -> Outcome<Operand> {
    mix([from, to, eased(easing, progress_of([t, start, seconds])?)?])
}

pub fn checked_seconds(seconds: f64) -> Outcome<f64> {
    let is_valid = seconds >= 0.0 && seconds.is_finite();
    if is_valid { Ok(seconds) } else { Err(fail(format!("expected 0 or more seconds, found {seconds}"))) }
}
