//! Scripts that run with no scene.

use std::path::Path;
use std::rc::Rc;

use pinwheel::script::budget::WORK_PER_TICK;
use pinwheel::script::failure::{Cause, Failure};
use pinwheel::script::value::Value;
use pinwheel::script::{Evaluated, Host, Native, show};
use pinwheel::{Diagnostic, Sources};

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

/// Without the explanation that the player adds.
pub fn message(failure: &Failure) -> String {
    match &failure.cause {
        Cause::Thrown(Value::Text(text)) => text.to_string(),
        Cause::Thrown(value) | Cause::Exit(value) => show::brief(value),
        Cause::Language(error) => error.to_string(),
        Cause::Overrun(overrun) => format!("{overrun:?}"),
    }
}

/// Runs a script that must compile on the evaluator.
#[track_caller]
pub fn evaluate(script: &str) -> Evaluated {
    Code::of(script).evaluate(false, WORK_PER_TICK).unwrap_or_else(|problems| panic!("{problems:?}\nin: {script}"))
}
