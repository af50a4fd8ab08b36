//! Playing sounds, and measuring the timeline's.

use std::rc::Rc;
use std::sync::Arc;

use super::{Receiver, text};
use crate::audio::Spectrum;
use crate::format::MAX_MAGNITUDE;
use crate::script::failure::{Outcome, fail_with};
use crate::script::registry::Registry;
use crate::script::value::Value;
use crate::script::{budget, library, session};

const STEPS_PER_CALL: usize = 30;

pub fn register(api: &mut Registry) {
    let (scene, audio) = (Receiver::SCENE, Receiver::AUDIO);
    let description = "Starts one of the scene's `sounds` at this tick. It is never heard during a seek.";
    scene.method(api, "play_sound(name: sound_name)", description, |_, [name]| play(name, 1.0));
    let description = "The same, with its samples multiplied by `volume`.";
    scene.method(api, "play_sound(name: sound_name, volume: number)", description, |_, [name, volume]| {
        play(name, amount(&volume, "a volume")?)
    });
    let description = "The mix of the scene's `audio` around this tick, without what `play_sound` adds.";
    scene.read_only(api, "audio", "Audio", description, Rc::new(|_| Ok(Value::Audio)));
    let description = "How loud it is, as a root mean square: 0 for silence, and 0.707 for a sine at full scale.";
    audio.read_only(api, "level", "number", description, Rc::new(|_| Ok(spectrum()?.level.into())));
    let description = "The `level` of the part between two frequencies: `scene.audio.band(20, 200)` is the bass.";
    audio.method(api, "band(low_hz: number, high_hz: number) -> number", description, |_, [low, high]| {
        let (low, high) = (amount(&low, "a frequency")?, amount(&high, "a frequency")?);
        if low > high {
            return Err(fail_with(
                format!("no band goes from {low} Hz up to {high} Hz"),
                "give the lower frequency first",
            ));
        }
        Ok(spectrum()?.band(low, high).into())
    });
}

fn amount(value: &Value, what: &str) -> Outcome<f64> {
    let number = match *value {
        Value::Int(whole) => whole as f64,
        Value::Float(number) => number,
        _ => return Err(library::unexpected("a number", value)),
    };
    let wrong = || fail_with(format!("{what} cannot be {number}"), "it must be a finite number, 0 or more");
    (0.0..=MAX_MAGNITUDE).contains(&number).then_some(number).ok_or_else(wrong)
}

/// The work of measuring is not charged, since it falls on whichever script asks first.
fn spectrum() -> Outcome<Arc<Spectrum>> {
    budget::charge(STEPS_PER_CALL)?;
    Ok(session::with(|session| session.exchange.audio.at(session.exchange.time)))
}

fn play(name: Value, volume: f64) -> Outcome<Value> {
    budget::charge(STEPS_PER_CALL)?;
    let name = text(name, "a sound's name")?;
    let sound = session::with(|session| session.exchange.audio.soundtrack.find_name(&name).cloned())?;
    session::with(|session| *session.exchange.cues.entry(sound).or_default() += volume);
    Ok(Value::Unit)
}
