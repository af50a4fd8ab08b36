//! Rhai's own functions whose one call can take any time or memory: each pays first, or is taken away.

use std::any::TypeId;
use std::cell::LazyCell;
use std::rc::Rc;

use rhai::{Array, Caches, Dynamic, Engine, EvalContext, FuncRegistration, ImmutableString, Module, RhaiFunc, Scope};

use super::{charge, make_room};
use crate::script::library::{Outcome, Topic, fail_with};
use crate::script::values;

/// How many bytes are moved or searched for one unit of work.
const BYTES_PER_UNIT: usize = 256;
/// The memory of one piece of a split string.
const PIECE_BYTES: usize = 96;

type Pay = fn(&[&mut Dynamic]) -> Outcome<()>;

pub fn register(engine: &mut Engine) {
    let [array, text, character] = [TypeId::of::<Array>(), TypeId::of::<ImmutableString>(), TypeId::of::<char>()];
    let [integer, any] = [TypeId::of::<i64>(), TypeId::of::<Dynamic>()];
    let changing: [(&str, &[TypeId], Pay); 11] = [
        ("pad", &[array, integer, any], pay_for_padding),
        ("pad", &[text, integer, text], pay_for_padding),
        ("pad", &[text, integer, character], pay_for_padding),
        ("replace", &[text, text, text], pay_for_replacing),
        ("replace", &[text, character, text], pay_for_replacing),
        ("reverse", &[array], pay_for_a_pass),
        ("sort", &[array], pay_for_sorting),
        ("shift", &[array], pay_for_a_pass),
        ("insert", &[array, integer, any], pay_for_a_pass),
        ("remove", &[array, integer], pay_for_a_pass),
        ("remove", &[text, text], pay_for_a_pass),
    ];
    let reading: [(&str, &[TypeId], Pay); 9] = [
        ("contains", &[text, text], pay_for_a_pass),
        ("contains", &[text, character], pay_for_a_pass),
        ("index_of", &[text, text], pay_for_a_pass),
        ("to_chars", &[text], pay_for_splitting),
        ("split", &[text], pay_for_splitting),
        ("split", &[text, text], pay_for_splitting),
        ("split", &[text, character], pay_for_splitting),
        ("split_rev", &[text, text], pay_for_splitting),
        ("split_rev", &[text, character], pay_for_splitting),
    ];
    let original = Rc::new(LazyCell::new(Engine::new));
    let mut module = Module::new();
    for (functions, is_pure) in [(changing.as_slice(), false), (reading.as_slice(), true)] {
        for &(name, types, pay) in functions {
            let original = original.clone();
            let func = Rc::new(move |_: Option<rhai::NativeCallContext>, arguments: &mut [&mut Dynamic]| {
                pay(arguments)?;
                let (mut global, mut caches, mut scope) =
                    (original.new_global_runtime_state(), Caches::new(), Scope::new());
                EvalContext::new(&original, &mut global, &mut caches, &mut scope, None)
                    .call_native_fn_raw(name, true, arguments)
            });
            let function = RhaiFunc::Method { func, has_context: false, is_pure, is_volatile: false };
            FuncRegistration::new(name).in_global_namespace().set_into_module_raw(&mut module, types, function);
        }
    }
    engine.register_global_module(module.into());
    register_replacements(engine);
}

fn register_replacements(engine: &mut Engine) {
    engine.disable_symbol("eval");
    let mut api = Topic::new(engine, "Rhai");
    for signature in ["len(text: string) -> int", "get len(text: string) -> int"] {
        api.function(signature, "", |text: &mut ImmutableString| -> Outcome<i64> {
            charge(text.len() / BYTES_PER_UNIT).map(|()| text.chars().count() as i64)
        });
    }
    let no_sleep = || -> Outcome<()> {
        Err(fail_with(
            "a script cannot `sleep`",
            "`tick` runs 60 times a second: compare `t` with the time to wait for",
        ))
    };
    api.function("sleep(seconds: int)", "", move |_: i64| no_sleep());
    api.function("sleep(seconds: float)", "", move |_: f64| no_sleep());
    let no_blob =
        || -> Outcome<()> { Err(fail_with("there is no `blob` here", "use an array, or a column of numbers")) };
    api.function("blob()", "", no_blob);
    api.function("blob(len: int)", "", move |_: i64| no_blob());
    api.function("blob(len: int, value: int)", "", move |_: i64, _: i64| no_blob());
    api.function("to_blob(text: string)", "", move |_: ImmutableString| no_blob());
}

/// The bytes of a string, or of an array without what its items hold.
fn own_bytes(value: &Dynamic) -> usize {
    let text = |_| value.as_immutable_string_ref().map(|text| text.len());
    value.as_array_ref().map(|items| size_of_val(items.as_slice())).or_else(text).unwrap_or(1)
}

fn pay_for_a_pass(arguments: &[&mut Dynamic]) -> Outcome<()> {
    charge(own_bytes(arguments[0]) / BYTES_PER_UNIT)
}

fn pay_for_sorting(arguments: &[&mut Dynamic]) -> Outcome<()> {
    charge(own_bytes(arguments[0]) / size_of::<Dynamic>())
}

fn pay_for_padding(arguments: &[&mut Dynamic]) -> Outcome<()> {
    let len = usize::try_from(arguments[1].as_int().unwrap_or(0)).unwrap_or(0);
    let item_bytes = if arguments[0].is_array() { values::measure([&*arguments[2]])? } else { char::MAX.len_utf8() };
    Ok(make_room(len.saturating_mul(item_bytes))?)
}

fn pay_for_replacing(arguments: &[&mut Dynamic]) -> Outcome<()> {
    let found = count_in(arguments[0], arguments[1])?;
    Ok(make_room(found.saturating_mul(own_bytes(arguments[2])))?)
}

fn pay_for_splitting(arguments: &[&mut Dynamic]) -> Outcome<()> {
    let pieces = match arguments {
        [text, separator] => count_in(text, separator)?,
        _ => own_bytes(arguments[0]),
    };
    Ok(make_room(pieces.saturating_mul(PIECE_BYTES))?)
}

fn count_in(text: &Dynamic, part: &Dynamic) -> Outcome<usize> {
    charge(own_bytes(text) / BYTES_PER_UNIT)?;
    Ok(text.as_immutable_string_ref().map_or(0, |text| text.matches(&part.to_string()).count()))
}
