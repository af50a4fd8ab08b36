//! Which functions run as native code, and why the others do not.

use std::collections::BTreeSet;

use super::Native;
use crate::script::Script;
use crate::script::code::Routine;
use crate::script::ir::{Origin, Place};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Miss {
    TurnedOff,
    Cold,
    TooLarge,
    Unsupported,
    MemoryRefused,
}

impl Miss {
    fn reason(self) -> &'static str {
        match self {
            Self::TurnedOff => "native code is turned off",
            Self::Cold => "it has run too little to repay compiling",
            Self::TooLarge => "it is too long, or has too many variables: split it",
            Self::Unsupported => "there is no native code for this processor",
            Self::MemoryRefused => "the system refuses executable memory",
        }
    }
}

/// How one function runs. Small functions are part of those that call them.
#[derive(Clone, Debug, serde::Serialize)]
pub struct Standing {
    pub name: String,
    /// A file and a line.
    pub place: String,
    /// Why it is not native code.
    pub missed: Option<&'static str>,
    /// Where its native code calls the evaluator: for strings, columns, new arrays and maps, or types that vary.
    pub evaluated_at: Vec<String>,
}

/// For each function that has been called.
pub fn standings(script: &Script, native: Native) -> impl Iterator<Item = Standing> {
    let program = &script.ir;
    let named = |place: Place| format!("{}:{}", crate::source::file_name(&program[place.file].source.path), place.line);
    let standing = move |routine: &Routine| {
        let (function, versions) = (&program[routine.function], routine.tier.versions.borrow());
        let ops = versions.iter().flat_map(|(_, version)| &version.evaluated);
        let places = ops.map(|&at| Place { column: 0, ..routine.places[at] });
        let lines: BTreeSet<_> = places.filter(|place| place.line > 0).collect();
        let miss = (native == Native::Never).then_some(Miss::TurnedOff).or(routine.tier.miss.get());
        Standing {
            name: if function.origin == Origin::Closure { "a closure".to_owned() } else { function.name.to_string() },
            place: named(function.place),
            missed: versions.is_empty().then(|| miss.unwrap_or(Miss::Cold).reason()),
            evaluated_at: lines.into_iter().map(named).collect(),
        }
    };
    script.code.routines().filter(|routine| program[routine.function].origin != Origin::TopLevel).map(standing)
}
