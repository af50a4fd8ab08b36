//! Parameters' values: the file's or their keys', unless set by hand.

use std::sync::Arc;

use foldhash::{HashMap, HashSet};

use crate::diagnostic::Diagnostic;
use crate::format::{Param, ParamValue};
use crate::project::Project;
use crate::script::Params;
use crate::world::World;

#[derive(Default)]
pub(super) struct ParamState {
    /// Without their keys.
    pub values: Arc<Params>,
    pub keyed: KeyedParams,
    /// Problems with `--set` arguments.
    pub problems: Vec<Diagnostic>,
    /// The `--set` arguments not yet applied, because the scene has no such parameter or rejects the value.
    pending: Vec<(String, String)>,
    /// Each value set by hand, and the file's value at the time.
    by_hand: HashMap<String, (ParamValue, ParamValue)>,
}

/// The names of the parameters that follow their keys, as they have some and are not set by hand.
#[derive(Clone, Default, PartialEq)]
pub(super) struct KeyedParams(Arc<HashSet<String>>);

impl KeyedParams {
    /// `values`, with these parameters as their keys in `world` have them at a time.
    pub fn at(&self, time: f64, values: &Arc<Params>, world: &World) -> Arc<Params> {
        let mut values = values.clone();
        for (name, value) in world.keyed_params(time).filter(|(name, _)| self.0.contains(*name)) {
            if values.get(name) != Some(&value) {
                Arc::make_mut(&mut values).insert(name.to_owned(), value);
            }
        }
        values
    }
}

impl ParamState {
    pub fn new(assignments: &[(String, String)]) -> Self {
        Self { pending: assignments.to_vec(), ..Self::default() }
    }

    /// `None` returns a parameter to the file's value. `follow` then brings `values` up to date.
    pub fn set(&mut self, project: &Project, name: &str, value: Option<ParamValue>) -> Result<(), Diagnostic> {
        let param = Param::find(&project.stage.plan.file.scene.params, name)?;
        match value {
            Some(value) => {
                param.allows(&value).map(|()| self.by_hand.insert(name.to_owned(), (value, param.value())))?
            }
            None => self.by_hand.remove(name),
        };
        Ok(())
    }

    /// Works out the values for a project. `values` stays the same allocation if none changes.
    pub fn follow(&mut self, project: &Project) {
        let params = &project.stage.plan.file.scene.params;
        self.problems.clear();
        for (name, text) in std::mem::take(&mut self.pending) {
            let value = Param::find(params, &name).and_then(|param| param.parse(&text));
            if let Err(problem) = value.and_then(|value| self.set(project, &name, Some(value))) {
                let message = format!("--set {name}={text}: {}", problem.message);
                self.problems.extend(project.is_loaded.then_some(Diagnostic { message, ..problem }));
                self.pending.push((name, text));
            }
        }
        self.keyed = self.keyed_for(project);
        let values = self.values_for(project);
        if !values.iter().eq(self.values.iter()) {
            self.values = Arc::new(values);
        }
    }

    fn set_by_hand(&self, name: &str, param: &Param) -> Option<&ParamValue> {
        let (value, in_file) = self.by_hand.get(name)?;
        (param.value() == *in_file && param.allows(value).is_ok()).then_some(value)
    }

    pub fn values_for(&self, project: &Project) -> Params {
        let value = |name: &str, param: &Param| self.set_by_hand(name, param).cloned().unwrap_or_else(|| param.value());
        project.stage.plan.file.scene.params.iter().map(|(name, param)| (name.clone(), value(name, param))).collect()
    }

    pub fn keyed_for(&self, project: &Project) -> KeyedParams {
        let params = &project.stage.plan.file.scene.params;
        let names = project.stage.world.keyed_params(0.0).map(|(name, _)| name);
        let names = names.filter(|name| self.set_by_hand(name, &params[*name]).is_none());
        KeyedParams(Arc::new(names.map(str::to_owned).collect()))
    }

    /// Drops each hand-set value whose parameter has since been given a new value in the file. It is kept if the
    /// parameter is only missing or its range has changed, as happens while the author types.
    pub fn forget_overruled(&mut self, project: &Project) {
        let params = &project.stage.plan.file.scene.params;
        self.by_hand.retain(|name, (_, in_file)| params.get(name).is_none_or(|param| param.value() == *in_file));
    }
}
