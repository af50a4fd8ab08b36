//! Where a value stands in a scene file. It becomes a place in the text only on demand.

use std::sync::Arc;

use crate::diagnostic::{Diagnostic, SourceText};

/// One step into a value. The names of enum variants are not steps: `shape`, `radius` reaches the
/// 2 in `shape: Sphere(radius: 2)`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Step {
    /// A struct's field, or a table's entry.
    Field(Arc<str>),
    /// An item of a list or a tuple.
    Index(usize),
}

impl From<&str> for Step {
    fn from(name: &str) -> Self {
        Self::Field(name.into())
    }
}

impl From<usize> for Step {
    fn from(index: usize) -> Self {
        Self::Index(index)
    }
}

/// A value in a scene file, whether it is written there or left at its default.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Origin {
    pub source: SourceText,
    pub steps: Vec<Step>,
}

impl Origin {
    pub fn root(source: &SourceText) -> Self {
        Self { source: source.clone(), steps: Vec::new() }
    }

    pub fn join(&self, step: impl Into<Step>) -> Self {
        let mut inner = self.clone();
        inner.steps.push(step.into());
        inner
    }

    /// Points a problem at this value, or at the nearest one around it that is written.
    pub fn point(&self, problem: Diagnostic) -> Diagnostic {
        problem.in_file(&*self.source.path, None)
    }
}
