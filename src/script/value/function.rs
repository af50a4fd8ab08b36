//! Functions as values.

use std::rc::Rc;

use super::{Array, Text, Value};
use crate::script::ir::{FileId, FunctionId};

#[derive(Clone)]
pub struct Function {
    pub name: Text,
    /// `None` for a pointer, which finds a function by its name when it is called.
    pub closure: Option<FunctionId>,
    /// Where it was made, and so whose functions a pointer finds.
    pub file: FileId,
    /// What a closure has captured, and then the arguments that `curry` gave it.
    pub held: Array,
}

impl Function {
    pub fn pointer(name: Text, file: FileId) -> Value {
        Value::Function(Rc::new(Self { name, closure: None, file, held: Array::default() }))
    }
}
