//! The Rhai engine, with pinwheel's functions added and all ways to the outside taken away.

use std::path::Path;
use std::rc::Rc;

use rhai::module_resolvers::DummyModuleResolver;
use rhai::{Engine, OptimizationLevel};

use super::{Script, api, budget, compile, globals, library, link, session};
use crate::diagnostic::Diagnostic;
use crate::source::Sources;

/// Made once for each thread that runs scripts. That thread needs `format::STACK_BYTES` of stack.
pub struct Host {
    engine: Engine,
}

impl Host {
    pub fn new() -> Rc<Self> {
        let mut engine = Engine::new();
        // The optimiser would hide mistakes from the lint, and folds constants with no budget.
        engine.set_optimization_level(OptimizationLevel::None);
        engine.set_module_resolver(DummyModuleResolver).set_fail_on_invalid_map_property(true);
        engine.on_print(session::print).on_debug(|line, _, _| session::print(line));
        library::register(&mut engine);
        api::register(&mut engine);
        globals::register(&mut engine);
        link::register(&mut engine);
        budget::register(&mut engine);
        Rc::new(Self { engine })
    }

    /// For its list of functions and its parser. Scripts run only through a `Runtime`.
    pub fn engine(&self) -> &Engine {
        &self.engine
    }

    /// A script with its imports. A problem with no place is for the caller to point at what named the file.
    pub fn compile(&self, sources: &mut Sources, path: &Path) -> Result<Rc<Script>, Vec<Diagnostic>> {
        compile::compile(&self.engine, sources, path)
    }
}
