//! Registers a function together with its signature and description, which the reference page, the
//! lint and the language server read back from the engine.

use std::any::TypeId;
use std::rc::Rc;

use rhai::{Dynamic, Engine, FuncRegistration, Module, RhaiFunc, RhaiNativeFunc, Variant};

use super::failure::try_array;
use super::{Outcome, Value};

/// The description of a setter that exists only to refuse or ignore a write.
pub const READ_ONLY: &str = "Read-only.";

// How Rhai names the functions behind properties and indexing.
pub const GETTER: &str = "get$";
pub const SETTER: &str = "set$";
pub const INDEX_GETTER: &str = "index$get$";
pub const INDEX_SETTER: &str = "index$set$";

/// A function that takes Rhai's arguments as they are.
type Raw = dyn Fn(&mut [&mut Dynamic]) -> Outcome<Dynamic>;

/// Functions that the reference lists under one heading.
///
/// A signature is `name(parameter: type, ..) -> type`. The name may be `get NAME` or `set NAME` for a
/// property, where the name `[]` is the indexer. A function with an empty description is not listed.
pub struct Topic<'a> {
    pub(super) engine: &'a mut Engine,
    title: &'static str,
    /// Untyped functions can join an engine only as a module, which they do when this is dropped.
    raw: Option<Module>,
}

impl<'a> Topic<'a> {
    pub fn new(engine: &'a mut Engine, title: &'static str) -> Self {
        Self { engine, title, raw: None }
    }

    /// Goes on under another heading.
    pub fn heading(&mut self, title: &'static str) {
        self.title = title;
    }

    /// A typed function. It may be called on a constant.
    pub fn function<A: 'static, const N: usize, const X: bool, R: Variant + Clone, const F: bool>(
        &mut self,
        signature: &str,
        description: &str,
        function: impl RhaiNativeFunc<A, N, X, R, F> + 'static,
    ) {
        self.describe(signature, description).with_purity(true).register_into_engine(self.engine, function);
    }

    /// A typed function that changes its first argument, which therefore cannot be a constant.
    pub fn mutator<A: 'static, const N: usize, const X: bool, R: Variant + Clone, const F: bool>(
        &mut self,
        signature: &str,
        description: &str,
        function: impl RhaiNativeFunc<A, N, X, R, F> + 'static,
    ) {
        self.describe(signature, description).with_purity(false).register_into_engine(self.engine, function);
    }

    /// A function of any values.
    pub fn formula<const N: usize>(
        &mut self,
        signature: &str,
        description: &str,
        function: impl Fn([Value; N]) -> Outcome<Value> + 'static,
    ) {
        self.formula_on([TypeId::of::<Dynamic>()], signature, description, function);
    }

    /// A function whose first argument is of one of the types in `receivers`.
    pub(super) fn formula_on<const N: usize>(
        &mut self,
        receivers: impl IntoIterator<Item = TypeId>,
        signature: &str,
        description: &str,
        function: impl Fn([Value; N]) -> Outcome<Value> + 'static,
    ) {
        let function = on_values(Box::new(function));
        for receiver in receivers {
            let mut types = [TypeId::of::<Dynamic>(); N];
            types[0] = receiver;
            self.raw(&types, signature, description, function.clone());
        }
    }

    pub fn raw(&mut self, types: &[TypeId], signature: &str, description: &str, function: RhaiFunc) {
        let registration = self.describe(signature, description).in_global_namespace();
        registration.set_into_module_raw(self.module(), types, function);
    }

    pub(super) fn module(&mut self) -> &mut Module {
        self.raw.get_or_insert_default()
    }

    fn describe(&self, signature: &str, description: &str) -> FuncRegistration {
        let (head, result) = signature.split_once(" -> ").unwrap_or((signature, "()"));
        let (name, parameters) = head.trim_end_matches(')').split_once('(').unwrap_or((head, ""));
        let registration = match name.split_once(' ') {
            Some(("get", "[]")) => FuncRegistration::new(INDEX_GETTER),
            Some(("set", "[]")) => FuncRegistration::new(INDEX_SETTER),
            Some(("get", property)) => FuncRegistration::new(format!("{GETTER}{property}")),
            Some(("set", property)) => FuncRegistration::new(format!("{SETTER}{property}")),
            _ => FuncRegistration::new(name),
        };
        let parameters = parameters.split(", ").filter(|parameter| !parameter.is_empty());
        registration.with_params_info(parameters.chain([result])).with_comments([description, self.title])
    }
}

impl Drop for Topic<'_> {
    fn drop(&mut self) {
        if let Some(module) = self.raw.take() {
            self.engine.register_global_module(module.into());
        }
    }
}

/// A function that may consume its arguments.
pub fn consuming(function: Box<Raw>) -> RhaiFunc {
    let func = Rc::new(move |_: Option<rhai::NativeCallContext>, arguments: &mut [&mut Dynamic]| function(arguments));
    RhaiFunc::Pure { func, has_context: false, is_pure: true, is_volatile: false }
}

/// A function that changes its first argument.
pub fn mutating(function: Box<Raw>) -> RhaiFunc {
    let func = Rc::new(move |_: Option<rhai::NativeCallContext>, arguments: &mut [&mut Dynamic]| function(arguments));
    RhaiFunc::Method { func, has_context: false, is_pure: false, is_volatile: false }
}

pub fn on_values<const N: usize>(function: Box<dyn Fn([Value; N]) -> Outcome<Value>>) -> RhaiFunc {
    consuming(Box::new(move |arguments| {
        function(try_array(|index| Value::read(arguments[index].take()))?)?.into_dynamic()
    }))
}
