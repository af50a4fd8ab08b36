//! Running a script's top-level code with no scene, to compare it with Rhai.

use std::path::Path;
use std::rc::Rc;

use super::budget;
use super::eval::Machine;
use super::failure::Outcome;
use super::instance::run_top_level;
use super::value::{Map, Value};
use super::{Host, Script, prints};
use crate::diagnostic::Diagnostic;
use crate::source::Sources;

pub struct Evaluated {
    pub script: Rc<Script>,
    /// What its last line gives.
    pub value: Outcome<Value>,
    pub prints: Vec<String>,
    pub steps: u64,
}

impl Host {
    /// The script must not touch the scene. It sees `data` under that name.
    pub fn evaluate(&self, sources: &mut Sources, path: &Path, data: Value, most_steps: u64) -> Result<Evaluated, Vec<Diagnostic>> {
        let script = self.compile(sources, path)?;
        let machine = Machine::new(&script, Map::default(), data, self.native);
        let (value, steps) = budget::metered(most_steps, 0, || run_top_level(&machine).map(|(value, _)| value));
        Ok(Evaluated { value, prints: prints::take_from(0), steps, script })
    }
}
