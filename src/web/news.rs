//! What the page's controls are told. Each fact is sent only when it has changed.

use serde_json::{Map, Value, json};

use crate::diagnostic::Diagnostic;
use crate::format::{Param, Real};
use crate::player::Snapshot;
use crate::player::report::param_json;

/// A page shows no more than this.
const MAX_PROBLEMS: usize = 20;

#[derive(Default)]
pub struct News {
    known: Map<String, Value>,
    unsent: Map<String, Value>,
    problems: Vec<Diagnostic>,
}

impl News {
    pub fn tell(&mut self, name: &str, fact: impl Into<Value>) {
        let fact = fact.into();
        if self.known.get(name) != Some(&fact) {
            self.known.insert(name.into(), fact.clone());
            self.unsent.insert(name.into(), fact);
        }
    }

    /// `None` if nothing has changed.
    pub fn take(&mut self) -> Option<String> {
        (!self.unsent.is_empty()).then(|| Value::from(std::mem::take(&mut self.unsent)).to_string())
    }

    pub fn tell_snapshot(&mut self, snapshot: &Snapshot) {
        let scene = &snapshot.scene;
        self.tell("time", snapshot.time);
        self.tell("markers", json!(scene.markers));
        self.tell("params", Value::from_iter(scene.params.iter().map(|(name, param)| control(name, param))));
        self.tell("values", Map::from_iter(snapshot.params.iter().map(|(name, it)| (name.clone(), param_json(it)))));
        self.tell("asked", json!(snapshot.inputs_asked));
        self.tell("readsInput", snapshot.reads_input);
        self.tell("isLoaded", snapshot.is_loaded);
        if !snapshot.prints.is_empty() {
            let prints = self.unsent.entry("prints").or_insert_with(|| json!([])).as_array_mut();
            prints.into_iter().for_each(|prints| prints.extend(snapshot.prints.iter().cloned().map(Value::from)));
        }
    }

    pub fn tell_problems<'a>(&mut self, problems: impl Iterator<Item = &'a Diagnostic> + Clone) {
        let errors = problems.filter(|problem| problem.is_error()).take(MAX_PROBLEMS);
        if !errors.clone().eq(&self.problems) {
            self.problems = errors.cloned().collect();
            self.tell("errors", Value::from_iter(self.problems.iter().map(|problem| problem.render(false))));
        }
    }
}

fn control(name: &str, param: &Param) -> Value {
    let real = |limit: Option<Real>| limit.map(|limit| limit.0);
    let mut control = match param {
        Param::Number(it) => {
            json!({"kind": "number", "min": real(it.min), "max": real(it.max), "step": it.step.map(|step| step.0)})
        }
        Param::Integer(it) => json!({"kind": "number", "min": it.min, "max": it.max, "step": 1}),
        Param::Toggle(_) => json!({"kind": "toggle"}),
        Param::Choice(it) => json!({"kind": "choice", "options": it.options}),
        Param::Color(_) => json!({"kind": "color"}),
        Param::Vector(it) => json!({"kind": "vector", "min": real(it.min), "max": real(it.max)}),
    };
    control["name"] = name.into();
    control
}
