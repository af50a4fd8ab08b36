//! Follows a place exactly among the texts that the panel has made from one save of the editor.

use std::cell::RefCell;
use std::sync::Arc;

use foldhash::HashMap;

use super::change::Place;
use crate::format::Step;
use crate::source::hash;

/// What changes the steps that lead to values. A move is a `Take` and a `Put` with the same id.
pub enum Shift {
    Take(Vec<Step>, u64),
    Put(Vec<Step>, u64),
    /// Two names of a table change places, which is how an entry is renamed.
    Swap([Vec<Step>; 2]),
}

impl Shift {
    fn cross(&self, place: &mut Place, is_forward: bool) {
        let (item, id, is_put) = match self {
            Self::Take(item, id) => (item, *id, !is_forward),
            Self::Put(item, id) => (item, *id, is_forward),
            Self::Swap(entries) => {
                let side = entries.iter().position(|entry| place.within.is_none() && place.steps.starts_with(entry));
                if let Some(side) = side {
                    place.steps.splice(..entries[side].len(), entries[1 - side].iter().cloned());
                }
                return;
            }
        };
        let Some((&Step::Index(index), list)) = item.split_last() else { return };
        if is_put && place.within == Some(id) {
            place.within = None;
            place.steps.splice(..0, item.iter().cloned());
        } else if place.within.is_none()
            && place.steps.starts_with(list)
            && let Some(Step::Index(own)) = place.steps.get_mut(list.len()).filter(|own| is_from(own, index))
        {
            if is_put {
                *own += 1;
            } else if *own > index {
                *own -= 1;
            } else {
                place.within = Some(id);
                place.steps.drain(..item.len());
            }
        }
    }
}

fn is_from(step: &Step, first: usize) -> bool {
    matches!(step, Step::Index(index) if *index >= first)
}

/// A version is a count of shifts. A [`Place`] that is kept anywhere else belongs to version 0, the editor's save.
pub struct Versions {
    shifts: Vec<Shift>,
    /// The last version that had each text, by its hash.
    texts: HashMap<u64, usize>,
    /// The version that is on the disk.
    saved: usize,
    /// The text that was last asked about and its hash, since each frame asks about one text many times.
    last_asked: RefCell<(Arc<str>, u64)>,
}

impl Versions {
    pub fn new(text: &Arc<str>) -> Self {
        let print = hash(text);
        Self {
            shifts: Vec::new(),
            texts: HashMap::from_iter([(print, 0)]),
            saved: 0,
            last_asked: (text.clone(), print).into(),
        }
    }

    pub fn shift(&mut self, shift: Shift) {
        self.shifts.push(shift);
    }

    /// Notes a text that the newest version has.
    pub fn note(&mut self, text: &Arc<str>) {
        self.texts.insert(hash(text), self.shifts.len());
    }

    pub fn mark_saved(&mut self) {
        self.saved = self.shifts.len();
    }

    pub fn of(&self, text: &Arc<str>) -> Option<usize> {
        let mut last = self.last_asked.borrow_mut();
        if !Arc::ptr_eq(&last.0, text) {
            *last = (text.clone(), hash(text));
        }
        self.texts.get(&last.1).copied()
    }

    /// A place of that version, as version 0 names it.
    pub fn first(&self, version: usize, mut place: Place) -> Place {
        if place.lost_in.is_none() {
            self.shifts[..version].iter().rev().for_each(|shift| shift.cross(&mut place, false));
        }
        place
    }

    /// The place that these steps lead to in the newest text.
    pub fn place(&self, steps: &[Step]) -> Place {
        self.first(self.shifts.len(), Place::at(steps))
    }

    /// A place as the newest version names it.
    pub fn newest(&self, place: &Place) -> Place {
        let mut place = place.clone();
        if place.lost_in.is_none() {
            self.shifts.iter().for_each(|shift| shift.cross(&mut place, true));
        }
        place
    }

    /// The steps to a place in the newest text, if that has it.
    pub fn steps(&self, place: &Place) -> Option<Vec<Step>> {
        let Place { within: None, steps, lost_in: None } = self.newest(place) else { return None };
        Some(steps)
    }

    /// A place as the version on the disk names it. Going by way of the newest gives an item that has two names one.
    pub fn as_saved(&self, place: &Place) -> Place {
        let mut place = self.newest(place);
        if place.lost_in.is_none() {
            self.shifts[self.saved..].iter().rev().for_each(|shift| shift.cross(&mut place, false));
        }
        place
    }
}
