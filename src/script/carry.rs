//! Carrying a script's variables over a save: one keeps its running value if its initial value is what it was.

use std::rc::Rc;

use foldhash::HashSet;
use rhai::{Array, Dynamic, FnPtr, Map};

use super::api::{self, is_in_range};
use super::instance::{Instance, copy_scope};
use super::library::{self, Column, Vec3, Vectors};
use super::link::{Closure, Program};
use super::values::{self, Copier, cell_address};
use crate::world::{NodeId, World};

/// How the old run's nodes are found in the new world.
#[derive(Clone, Copy)]
pub struct Succession<'a> {
    pub new_id: &'a dyn Fn(NodeId) -> Option<NodeId>,
    pub world: &'a World,
}

impl Instance {
    pub fn carry_from(&mut self, old: &Self, succession: Succession) {
        let Some(old_initial) = &old.initial else { return };
        let Some(new_initial) = self.initial.clone() else { return self.hold_for_next_save(old, succession) };
        self.copy.random = old.copy.random.clone();
        self.started_late = old.started_late;
        let script = self.script.clone();
        let versions = Versions { old: &old.script.program, new: &script.program, succession };
        let mut copier = Copier::new(false, |value| versions.adapt(value));
        for (name, _, cell) in old.variables.iter_raw().filter(|(.., value)| value.is_shared()) {
            if let Some(variable) = self.variables.get_mut(name) {
                *variable = variable.take().into_shared();
                copier.redirect(cell, variable);
            }
        }
        // Top-level code that first ran at a later moment gives other values now, though nothing was edited.
        let keeps_all = old.started_late && old.script.has_same_code(&script);
        for (name, _, running) in old.variables.iter_raw() {
            let initials = old_initial.get(name).zip(new_initial.get(name));
            let is_unedited =
                keeps_all || initials.is_some_and(|(old, new)| versions.same(old, new, &mut HashSet::default()));
            // A number that ran out of range would stop the mended script again.
            if !is_unedited || (old.stopped && !values::all([running], |value, _| has_sound_numbers(value))) {
                continue;
            }
            let mut value = running.flatten_clone();
            if let Some(((), variable)) = copier.detach(&mut value).zip(self.variables.get_mut(name)) {
                values::assign(variable, value);
            }
        }
        self.bytes = self.bytes.max(old.bytes);
    }

    /// The new top-level code failed, so the old state waits for the save that mends it.
    fn hold_for_next_save(&mut self, old: &Self, succession: Succession) {
        let mut copier = Copier::new(false, |value| {
            api::follow_nodes(value, succession);
            Some(())
        });
        self.variables = copy_scope(&old.variables, &mut copier);
        self.initial = old.initial.as_ref().map(|initial| Rc::new(copy_scope(initial, &mut copier)));
        self.script = old.script.clone();
        self.copy.random = old.copy.random.clone();
        self.started_late = old.started_late;
    }
}

struct Versions<'a> {
    old: &'a Program,
    new: &'a Program,
    succession: Succession<'a>,
}

fn closure_of<'a>(program: &'a Program, pointer: &FnPtr) -> Option<&'a Closure> {
    program.closures.iter().find(|closure| closure.pointer.fn_name() == pointer.fn_name())
}

impl Versions<'_> {
    /// Points a value of the old run at the new run's nodes and code. `None` if its code is gone.
    fn adapt(&self, value: &mut Dynamic) -> Option<()> {
        api::follow_nodes(value, self.succession);
        let Some(mut pointer) = value.write_lock::<FnPtr>() else { return Some(()) };
        let name = pointer.fn_name();
        let mut successor = match closure_of(self.old, &pointer) {
            Some(closure) => closure.successor(&self.old.closures, &self.new.closures)?.pointer.clone(),
            None if self.old.has_function(name) && !self.new.has_function(name) => return None,
            None => FnPtr::new(name).ok()?,
        };
        successor.set_curry(pointer.iter_curry_mut().map(Dynamic::take));
        *pointer = successor;
        Some(())
    }

    /// `compared` holds the cells already reached, which ends cycles.
    fn same(&self, old: &Dynamic, new: &Dynamic, compared: &mut HashSet<usize>) -> bool {
        if cell_address(old).is_some_and(|address| !compared.insert(address)) {
            return true;
        }
        let mut same_items = |old: &[Dynamic], new: &[Dynamic]| {
            old.len() == new.len() && old.iter().zip(new).all(|(old, new)| self.same(old, new, compared))
        };
        if let Some((old, new)) = old.read_lock::<Array>().zip(new.read_lock::<Array>()) {
            return same_items(&old, &new);
        }
        if let Some((old, new)) = old.read_lock::<FnPtr>().zip(new.read_lock::<FnPtr>()) {
            return self.same_code(&old, &new) && same_items(old.curry(), new.curry());
        }
        if let Some((old, new)) = old.read_lock::<Map>().zip(new.read_lock::<Map>()) {
            return old.keys().eq(new.keys())
                && old.values().zip(new.values()).all(|(old, new)| self.same(old, new, compared));
        }
        old.type_id() == new.type_id() && self.same_single(old.flatten_clone(), &new.flatten_clone())
    }

    fn same_code(&self, old: &FnPtr, new: &FnPtr) -> bool {
        match closure_of(self.old, old).zip(closure_of(self.new, new)) {
            Some((old, new)) => old.is_unedited(new),
            None => old.fn_name() == new.fn_name(),
        }
    }

    fn same_single(&self, mut old: Dynamic, new: &Dynamic) -> bool {
        if let (Ok(old), Ok(new)) = (old.as_float(), new.as_float()) {
            return old.to_bits() == new.to_bits();
        }
        if let (Ok(old), Ok(new)) = (old.as_int(), new.as_int()) {
            return old == new;
        }
        api::follow_nodes(&mut old, self.succession);
        let same_handle = || api::same_handle(&old, new, self.succession.world);
        library::same_value(&old, new).or_else(same_handle).unwrap_or_else(|| old.to_string() == new.to_string())
    }
}

fn has_sound_numbers(value: &Dynamic) -> bool {
    let is_sound = |column: &Column<f64>| column.values().iter().copied().all(is_in_range);
    value.as_float().ok().is_none_or(is_in_range)
        && value.read_lock::<Vec3>().is_none_or(|vector| vector.value.to_array().into_iter().all(is_in_range))
        && value.read_lock::<Column<f64>>().is_none_or(|column| is_sound(&column))
        && value.read_lock::<Vectors>().is_none_or(|vectors| vectors.axes.iter().all(is_sound))
}
