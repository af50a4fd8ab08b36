//! The functions of maps.

use super::callbacks::{FUNCTION, add, holds};
use crate::script::budget;
use crate::script::eval::{Machine, Offers};
use crate::script::failure::Outcome;
use crate::script::registry::{Effect, Registry};
use crate::script::value::{Array, Entry, Map, Text, Value};

pub fn register(api: &mut Registry) {
    api.function("len", "", |map: Map| map.len() as i64);
    api.function("is_empty", "", |map: Map| map.is_empty());
    api.function("contains", "", |map: Map, name: Text| paid(&map, &name).map(|()| map.get(&name).is_some()));
    api.function("get", "", |map: Map, name: Text| paid(&map, &name).map(|()| map.get(&name).cloned()));
    api.function("keys", "", |map: Map| Array::from_iter(map.sorted().into_iter().map(|it| it.name.clone().into())));
    api.function("values", "", |map: Map| Array::from_iter(map.sorted().into_iter().map(|it| it.value.clone())));

    api.mutator("set", "", |map: &mut Map, name: Text, value: Value| map.entry(&name).map(|own| *own = value));
    api.mutator("remove", "", |map: &mut Map, name: Text| paid(map, &name).and_then(|()| map.remove(&name)));
    api.mutator("clear", "", |map: &mut Map| *map = Map::default());
    api.mutator("mixin", "", |map: &mut Map, other: Map| map.mix_in(&other));
    api.mutator("fill_with", "", |map: &mut Map, mut other: Map| other.mix_in(map).map(|()| *map = other));

    add(api, "map", &[FUNCTION], Effect::CallsBack, |machine, map: &mut Map, with| {
        let results = each_entry(machine, map, &with[0])?.into_iter();
        Ok(Map::of_distinct(results.map(|(entry, value)| Entry { value, ..entry }).collect()).into())
    });
    add(api, "filter", &[FUNCTION], Effect::CallsBack, |machine, map: &mut Map, with| {
        partition(machine, map, &with[0]).map(|[_, passed]| passed.into())
    });
    for (name, keeps) in [("drain", false), ("retain", true)] {
        add(api, name, &[FUNCTION], Effect::ChangesAndCallsBack, move |machine, map: &mut Map, with| {
            let parts = partition(machine, map, &with[0])?;
            *map = parts[usize::from(keeps)].clone();
            Ok(parts[usize::from(!keeps)].clone().into())
        });
    }
}

fn paid(map: &Map, name: &Text) -> Outcome<()> {
    budget::charge(map.steps_to_find(name))
}

/// Each entry in the order of names, with what a function gives for it.
fn each_entry(machine: &Machine, map: &mut Map, function: &Value) -> Outcome<Vec<(Entry, Value)>> {
    let mut function = machine.callback(function, 1, Offers { item: true, index: false })?;
    budget::take(2 * map.bytes())?;
    budget::charge(16 * map.len())?;
    let entries: Vec<_> = map.sorted().into_iter().cloned().collect();
    let result = |mut entry: Entry| {
        let name = entry.name.clone().into();
        if !function.writes_item() {
            let result = function.show(&mut [name], &entry.value, 0)?.take();
            return Ok((entry, result));
        }
        let result = function.call([name], Some(&mut entry.value), 0)?;
        *map.entry(&entry.name)? = entry.value.clone();
        Ok((entry, result))
    };
    entries.into_iter().map(result).collect()
}

/// The entries that fail a test, and those that pass.
fn partition(machine: &Machine, map: &mut Map, test: &Value) -> Outcome<[Map; 2]> {
    let mut parts = [Vec::new(), Vec::new()];
    for (entry, result) in each_entry(machine, map, test)? {
        parts[usize::from(holds(&result)?)].push(entry);
    }
    Ok(parts.map(Map::of_distinct))
}
