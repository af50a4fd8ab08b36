//! What a scene has that the file does not.
//!
//! Fields are found by comparing values, and each writer lists only those that it does hold. So a new field is named
//! here until it is exported.

use indexmap::{IndexMap, IndexSet};
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use crate::diagnostic::Diagnostic;
use crate::format::Settings;

/// The most nodes that are named for one loss.
const MAX_NAMED: usize = 8;

/// Each loss, and the recorded nodes that have it.
#[derive(Default)]
pub(super) struct Losses(IndexMap<String, IndexSet<usize>>);

impl Losses {
    /// `node` is `None` for a loss of the whole scene.
    pub fn note(&mut self, what: &str, node: impl Into<Option<usize>>) {
        let index = self.0.get_index_of(what).unwrap_or_else(|| self.0.insert_full(what.to_owned(), IndexSet::new()).0);
        self.0[index].extend(node.into());
    }

    pub fn note_all(&mut self, losses: &[String], node: usize) {
        losses.iter().for_each(|what| self.note(what, node));
    }

    /// Notes each setting that is not at its default, since glTF leaves all of them to the viewer.
    pub fn note_settings(&mut self, settings: &Settings) {
        // What physics does is baked.
        let Settings { gravity, wind, physics_steps, .. } = *settings;
        let usual = Settings { gravity, wind, physics_steps, ..Settings::default() };
        for name in differing_fields(&json!(settings), &json!(usual)) {
            self.note(&format!("the scene's `{name}`"), None);
        }
    }

    pub fn warning(&self, path_of: impl Fn(usize) -> String) -> Option<Diagnostic> {
        let line = |(what, nodes): (&String, &IndexSet<usize>)| {
            let paths: IndexSet<_> = nodes.iter().take(MAX_NAMED).map(|&node| format!("`{}`", path_of(node))).collect();
            let more = nodes.len().checked_sub(MAX_NAMED).filter(|&more| more > 0);
            let more = more.map(|more| format!(" and {more} more")).unwrap_or_default();
            let colon = if nodes.is_empty() { "" } else { ": " };
            format!("\n- {what}{colon}{}{more}", Vec::from_iter(paths).join(", "))
        };
        let lines: String = self.0.iter().map(line).collect();
        let warning = Diagnostic::warning(format!("glTF cannot hold these, so the file is without them:{lines}"));
        (!self.0.is_empty()).then(|| warning.hint("`pinwheel render` makes a film that shows them all"))
    }
}

/// The name of a value's variant, if it is one, and its fields.
fn variant_and_fields(value: &Value) -> (Option<&String>, &Value) {
    let only = value.as_object().filter(|fields| fields.len() == 1).and_then(|fields| fields.iter().next());
    only.filter(|(name, _)| name.starts_with(char::is_uppercase))
        .map_or((None, value), |(name, fields)| (Some(name), fields))
}

fn differing_fields<'v>(one: &'v Value, other: &'v Value) -> impl Iterator<Item = &'v String> {
    one.as_object().into_iter().flatten().filter(|(name, value)| other[name] != **value).map(|(name, _)| name)
}

/// The losses of a part of a node: each field that is not at its default, and is not among those `held`.
pub(super) fn unheld_fields<T: Serialize + DeserializeOwned>(part: &str, value: &T, held: &[&str]) -> Vec<String> {
    let given = json!(value);
    let (variant, fields) = variant_and_fields(&given);
    let default = json!(serde_json::from_value::<T>(variant.map_or(json!({}), |name| json!({name: {}}))).ok());
    let unheld = differing_fields(fields, variant_and_fields(&default).1).filter(|name| !held.contains(&name.as_str()));
    unheld.map(|name| format!("`{part}.{name}`")).collect()
}

/// The losses of a part of a node that the file has as `written`, while the scene has it as `now`.
pub(super) fn changed_fields(part: &str, written: &impl Serialize, now: &impl Serialize) -> Vec<String> {
    let [written, now] = [json!(written), json!(now)];
    match (variant_and_fields(&written), variant_and_fields(&now)) {
        ((before, written), (after, now)) if before == after && written.is_object() && now.is_object() => {
            differing_fields(written, now).map(|name| format!("changes of `{part}.{name}`")).collect()
        }
        _ => vec![format!("changes of `{part}`")],
    }
}
