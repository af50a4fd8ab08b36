//! What a scene has that glTF cannot hold.

use indexmap::IndexSet;

use crate::diagnostic::Diagnostic;
use crate::format::Settings;

#[derive(Default)]
pub(super) struct Losses(IndexSet<String>);

impl Losses {
    pub fn note(&mut self, what: &str) {
        if !self.0.contains(what) {
            self.0.insert(what.to_owned());
        }
    }

    /// glTF leaves all of these to the viewer.
    pub fn note_settings(&mut self, settings: &Settings) {
        let [given, default] = [settings, &Settings::default()].map(|settings| serde_json::json!(settings));
        for (name, _) in given.as_object().into_iter().flatten().filter(|(name, value)| default[name] != **value) {
            self.note(&format!("the scene's `{name}`"));
        }
    }

    pub fn warning(&self) -> Option<Diagnostic> {
        let lines: String = self.0.iter().map(|what| format!("\n- {what}")).collect();
        let warning = Diagnostic::warning(format!("glTF cannot hold these, so the file is without them:{lines}"));
        (!self.0.is_empty()).then(|| warning.hint("`pinwheel render` makes a film that shows them all"))
    }
}
