//! Printing, and the functions that ask about values and about the script itself.

use std::rc::Rc;

use compact_str::CompactString;

use crate::script::eval::Machine;
use crate::script::failure::{Cause, Outcome, fail_with};
use crate::script::ir::{FunctionId, Origin};
use crate::script::registry::{Effect, Registry};
use crate::script::value::{Array, Function, Map, Tag, Tags, Text, Value};
use crate::script::{budget, prints, show};

pub fn register(api: &mut Registry) {
    type Write = fn(&mut CompactString, &Value) -> Outcome<()>;
    let styles: [(&str, &str, Write); 2] =
        [("to_string", "print", show::write), ("to_debug", "debug", show::write_debug)];
    for (name, printing, write) in styles {
        let shown = move |value: Value| {
            let mut text = CompactString::default();
            write(&mut text, &value).and_then(|()| budget::take(text.len())).map(|()| Text::from(text))
        };
        api.function(name, "", shown);
        api.function(printing, "", move |value: Value| prints::add(&shown(value)?));
        api.function(printing, "", || prints::add(""));
    }
    api.function("type_of", "", |value: Value| Text::interned(value.type_name()));
    api.raw_mutator(&[Tags::ANY], "take", "", |arguments| Ok(arguments[0].take()));
    api.function("exit", "", |value: Value| -> Outcome<()> { Err(Cause::Exit(value).into()) });
    api.function("exit", "", || -> Outcome<()> { Err(Cause::Exit(Value::Unit).into()) });
    api.changing_in_rhai(Tag::Int, &[("set_bit", &[2]), ("set_bits", &[2, 3])]);
    for role in ["", "get "] {
        api.function(&format!("{role}name"), "", |function: Rc<Function>| function.name.clone());
        api.function(&format!("{role}is_anonymous"), "", |function: Rc<Function>| function.closure.is_some());
    }
    register_reflection(api);
    register_refusals(api);
}

fn register_refusals(api: &mut Registry) {
    let no_blob = ("there is no `blob` here", "use an array, or a column of numbers");
    let no_tag = ("values have no tags here", "keep the value and its tag in a map");
    let refusals: [(&str, &[usize], _); 6] = [
        (
            "sleep",
            &[1],
            ("a script cannot `sleep`", "`tick` runs 60 times a second: compare `t` with the time to wait for"),
        ),
        ("eval", &[1], ("there is no `eval` here", "scripts cannot run text as code: write a function")),
        ("blob", &[0, 1, 2], no_blob),
        ("to_blob", &[1], no_blob),
        ("set_tag", &[2], no_tag),
        ("set tag", &[2], no_tag),
    ];
    for (name, counts, (message, hint)) in refusals {
        for &count in counts {
            api.raw(&vec![Tags::ANY; count], name, "", move |_| Err(fail_with(message, hint)));
        }
    }
}

fn register_reflection(api: &mut Registry) {
    let [text, whole] = [Tag::Text, Tag::Int].map(Tags::from);
    for parameters in [&[text, whole][..], &[text, text, whole]] {
        let is_defined = |machine: &Machine, arguments: &mut [Value]| {
            let (owner, query) = arguments.split_at(arguments.len() - 2);
            let owner = owner.first().and_then(Value::get::<Text>).map(Text::as_str);
            let found = functions(machine, query)?;
            Ok(found.into_iter().any(|id| machine.script.ir[id].this_type.as_deref() == owner).into())
        };
        api.native(parameters, "is_def_fn", "", Effect::None, Rc::new(is_defined));
    }
    for parameters in [&[][..], &[text], &[text, whole]] {
        let list = |machine: &Machine, query: &mut [Value]| {
            Ok(Array::from_iter(functions(machine, query)?.into_iter().map(|id| described(machine, id))).into())
        };
        api.native(parameters, "get_fn_metadata_list", "", Effect::None, Rc::new(list));
    }
}

/// The script's functions, or those with a name, and perhaps a number of parameters.
fn functions(machine: &Machine, query: &[Value]) -> Outcome<Vec<FunctionId>> {
    let program = &machine.script.ir;
    budget::charge(2 * program.functions.len())?;
    let fits = |&id: &FunctionId| {
        let function = &program[id];
        function.origin == Origin::Named
            && query.first().and_then(Value::get::<Text>).is_none_or(|name| **name == *function.name)
            && query.get(1).and_then(Value::get::<i64>).is_none_or(|&count| count == function.parameters.len() as i64)
    };
    Ok((0..program.functions.len() as u32).map(FunctionId).filter(fits).collect())
}

fn described(machine: &Machine, id: FunctionId) -> Value {
    let (program, function) = (&machine.script.ir, &machine.script.ir[id]);
    budget::record(200);
    let parameters =
        Array::from_iter(function.parameters.iter().map(|&parameter| Value::from(&*program[parameter].name)));
    let entries = [
        ("name", Value::from(&*function.name)),
        ("access", if function.is_private { "private" } else { "public" }.into()),
        ("is_anonymous", false.into()),
        ("params", parameters.into()),
    ];
    Map::from_iter(entries.into_iter().chain(function.this_type.as_deref().map(|name| ("this_type", name.into()))))
        .into()
}
