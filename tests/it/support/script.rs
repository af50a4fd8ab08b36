//! Scripts that run with no scene.

use std::path::Path;
use std::rc::Rc;

use pinwheel::script::{Evaluated, Host, Native, Value};
use pinwheel::{Diagnostic, Sources};

/// Enough for any test that is meant to end.
pub const AMPLE_STEPS: u64 = 300_000_000;

thread_local! {
    static HOSTS: [Rc<Host>; 2] = [Native::Never, Native::AtOnce].map(Host::with);
}

/// A script, and the file that it can import as `"module"`.
#[derive(Clone, Default)]
pub struct Code {
    pub script: String,
    pub module: String,
    pub data: Value,
}

impl Code {
    pub fn of(script: &str) -> Self {
        Self { script: script.to_owned(), ..Self::default() }
    }

    pub fn evaluate(&self, is_native: bool, most_steps: u64) -> Result<Evaluated, Vec<Diagnostic>> {
        let mut sources = Sources::default();
        sources.overlay("/pinwheel-test/script.rhai", self.script.as_str());
        sources.overlay("/pinwheel-test/module.rhai", self.module.as_str());
        let path = Path::new("/pinwheel-test/script.rhai");
        HOSTS.with(|hosts| hosts[usize::from(is_native)].evaluate(&mut sources, path, self.data.clone(), most_steps))
    }
}

/// Runs a script that must compile on the evaluator.
#[track_caller]
pub fn evaluate(script: &str) -> Evaluated {
    Code::of(script).evaluate(false, AMPLE_STEPS).unwrap_or_else(|problems| panic!("{problems:?}\nin: {script}"))
}
