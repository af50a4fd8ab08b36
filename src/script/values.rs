//! Walking, measuring and copying script values, whose closures can share cells and form cycles.

use foldhash::{HashMap, HashSet};
use rhai::{Array, Dynamic, FnPtr, Map};

use super::api::GroupHandle;
use super::budget::{MAX_VALUE_DEPTH, Overrun};
use super::library;

/// A map keeps its entries in blocks of this many, however few it has.
const MAP_BLOCK_ENTRIES: usize = 11;
const MAP_ENTRY_BYTES: usize = 48;
/// The two boxes that Rhai puts around a native value.
const BOX_BYTES: usize = 64;

/// What identifies a variable that a closure has captured.
pub fn cell_address(cell: &Dynamic) -> Option<usize> {
    let inner = cell.is_shared().then(|| cell.read_lock::<Dynamic>())??;
    Some(std::ptr::from_ref::<Dynamic>(&inner).addr())
}

/// Whether `test` holds for some values and all that they hold. It is given each one's depth.
pub fn all<'a>(values: impl IntoIterator<Item = &'a Dynamic>, mut test: impl FnMut(&Dynamic, usize) -> bool) -> bool {
    let mut seen = HashSet::default();
    values.into_iter().all(|value| all_within(value, 0, &mut seen, &mut test))
}

fn all_within(
    value: &Dynamic,
    depth: usize,
    seen: &mut HashSet<usize>,
    test: &mut impl FnMut(&Dynamic, usize) -> bool,
) -> bool {
    if value.is_shared() {
        let inner = cell_address(value).filter(|&address| seen.insert(address)).and_then(|_| value.read_lock());
        return inner.is_none_or(|inner| all_within(&inner, depth, seen, test));
    }
    if !test(value, depth) {
        return false;
    }
    let holds = |item| all_within(item, depth + 1, seen, test);
    if let Some(items) = value.read_lock::<Array>() {
        items.iter().all(holds)
    } else if let Some(entries) = value.read_lock::<Map>() {
        entries.values().all(holds)
    } else if let Some(function) = value.read_lock::<FnPtr>() {
        function.iter_curry().all(holds)
    } else {
        true
    }
}

/// Roughly the memory that some values hold, unless one is nested too deep.
pub fn measure<'a>(values: impl IntoIterator<Item = &'a Dynamic>) -> Result<usize, Overrun> {
    let mut bytes = 0;
    let is_shallow = all(values, |value, depth| {
        bytes += size_of::<Dynamic>() + bytes_beside(value);
        depth <= MAX_VALUE_DEPTH
    });
    if is_shallow { Ok(bytes) } else { Err(Overrun::Nesting) }
}

fn bytes_beside(value: &Dynamic) -> usize {
    if value.is_variant() {
        let group = || value.read_lock::<GroupHandle>().map(|group| group.bytes());
        BOX_BYTES + library::approximate_bytes(value).or_else(group).unwrap_or(0)
    } else if let Ok(text) = value.as_immutable_string_ref() {
        text.len()
    } else if let Ok(entries) = value.as_map_ref() {
        entries.len().next_multiple_of(MAP_BLOCK_ENTRIES) * MAP_ENTRY_BYTES
    } else if value.is_array() || value.is_fnptr() {
        BOX_BYTES
    } else {
        0
    }
}

/// Turns clones, which still share the cells that closures captured, into copies that share nothing
/// with the originals, and with each other exactly what the originals did.
pub struct Copier<F> {
    /// The copy of each cell, by the original's address.
    cells: HashMap<usize, Dynamic>,
    /// Sees every value that is not a cell, and may change it or, with `None`, refuse it.
    adapt: F,
    /// Set where cells that cannot be written hold no others that can.
    shares_constants: bool,
}

impl<F: FnMut(&mut Dynamic) -> Option<()>> Copier<F> {
    pub fn new(shares_constants: bool, adapt: F) -> Self {
        Self { cells: HashMap::default(), adapt, shares_constants }
    }

    /// Makes what captured the cell `original` capture `replacement`.
    pub fn redirect(&mut self, original: &Dynamic, replacement: &Dynamic) {
        self.cells.extend(cell_address(original).map(|address| (address, replacement.clone())));
    }

    pub fn detach(&mut self, clone: &mut Dynamic) -> Option<()> {
        if let Some(address) = cell_address(clone) {
            return self.detach_cell(clone, address);
        }
        (self.adapt)(clone)?;
        if let Some(mut items) = clone.write_lock::<Array>() {
            return items.iter_mut().try_for_each(|item| self.detach(item));
        }
        if let Some(mut entries) = clone.write_lock::<Map>() {
            return entries.values_mut().try_for_each(|item| self.detach(item));
        }
        let function = clone.write_lock::<FnPtr>();
        function.map_or(Some(()), |mut function| function.iter_curry_mut().try_for_each(|item| self.detach(item)))
    }

    fn detach_cell(&mut self, cell: &mut Dynamic, address: usize) -> Option<()> {
        let is_constant = cell.is_read_only();
        if is_constant && self.shares_constants {
            return Some(());
        }
        if let Some(copy) = self.cells.get(&address) {
            *cell = copy.clone();
            return Some(());
        }
        // The copy is known before it is filled, since a closure may capture the variable that holds it.
        let mut inner = cell.flatten_clone();
        *cell = Dynamic::UNIT.into_shared();
        self.cells.insert(address, cell.clone());
        if self.detach(&mut inner).is_none() {
            self.cells.remove(&address);
            return None;
        }
        assign(cell, if is_constant { inner.into_read_only() } else { inner });
        Some(())
    }
}

/// Sets a variable so that closures which captured it see the new value.
pub fn assign(variable: &mut Dynamic, value: Dynamic) {
    if let Some(mut inner) = variable.write_lock::<Dynamic>() {
        *inner = value;
    }
}
