//! One file's unsaved changes, and how they meet what an editor saves meanwhile.

use std::path::Path;
use std::sync::Arc;

use foldhash::HashSet;

use super::{Conflict, rebase};
use crate::diagnostic::{Diagnostic, SourceText};
use crate::format::syntax::{Tree, meaning};
use crate::format::{Origin, Step, rewrite, scene_mistakes};
use crate::source::{Sources, hash};

/// New RON for a value, or `None` to leave it out.
#[derive(Clone)]
pub struct Change {
    pub steps: Vec<Step>,
    pub ron: Option<String>,
}

struct Pending {
    change: Change,
    /// The editor has given this value another change.
    is_contested: bool,
}

pub struct EditedFile {
    /// What the disk was last seen to hold.
    base: Arc<str>,
    /// `base` with the pending changes.
    text: Arc<str>,
    /// None of these lies inside another.
    pending: Vec<Pending>,
    /// Changes to things that the editor has removed, until the user has been told.
    orphans: Vec<Change>,
    /// The hashes of `base` and of each text made from it: steps lead to the same place in all of them.
    family: HashSet<u64>,
}

pub fn written(text: &Arc<str>, steps: &[Step]) -> Option<String> {
    Tree::shared(text).root.get(text, steps).map(|value| text[value.span.clone()].to_owned())
}

fn mean_the_same(first: &Option<String>, second: &Option<String>) -> bool {
    meaning(first.as_deref().unwrap_or_default()).eq(meaning(second.as_deref().unwrap_or_default()))
}

impl Change {
    fn applied_to(&self, text: &Arc<str>) -> Result<Arc<str>, Diagnostic> {
        match &self.ron {
            Some(ron) => rewrite::set(text, &self.steps, ron),
            None => rewrite::remove(text, &self.steps),
        }
    }

    /// What restores `text` after this change, taking away any structs that it adds.
    fn reversal(&self, text: &Arc<str>) -> Self {
        let tree = Tree::shared(text);
        let (nearest, missing) = tree.root.follow(text, &self.steps);
        let adds_field = !missing.is_empty() && nearest.group().is_some();
        let steps = self.steps[..self.steps.len() - missing.len() + usize::from(adds_field)].to_vec();
        Self { ron: written(text, &steps), steps }
    }
}

impl EditedFile {
    pub fn new(source: &SourceText) -> Self {
        let (base, family) = (source.text.clone(), HashSet::from_iter([hash(&source.text)]));
        Self { text: base.clone(), base, pending: Vec::new(), orphans: Vec::new(), family }
    }

    pub fn text(&self) -> &Arc<str> {
        &self.text
    }

    pub fn is_dirty(&self) -> bool {
        !self.pending.is_empty() || !self.orphans.is_empty()
    }

    pub fn knows(&self, text: &Arc<str>) -> bool {
        self.family.contains(&hash(text))
    }

    /// Where an origin is now. It may come from a frame that was made before the editor's last save.
    pub fn steps_of(&self, origin: &Origin) -> Option<Vec<Step>> {
        if self.knows(&origin.source.text) {
            return Some(origin.steps.clone());
        }
        rebase::follow(&origin.steps, &origin.source.text, &self.text)
    }

    /// Returns the change that takes this one back, if it changed anything.
    pub fn apply(&mut self, change: Change) -> Result<Option<Change>, Diagnostic> {
        let edited = change.applied_to(&self.text)?;
        if edited == self.text {
            return Ok(None);
        }
        let reversal = change.reversal(&self.text);
        self.show(edited);
        let around = self.pending.iter().find(|pending| change.steps.starts_with(&pending.change.steps));
        let (change, is_contested) = match around {
            Some(Pending { change: Change { steps, .. }, is_contested }) => {
                (Change { ron: written(&self.text, steps), steps: steps.clone() }, *is_contested)
            }
            None => (change, false),
        };
        self.pending.retain(|pending| !pending.change.steps.starts_with(&change.steps));
        if change.ron == written(&self.base, &change.steps) {
            self.rebuild();
        } else {
            self.pending.push(Pending { change, is_contested });
        }
        Ok(Some(reversal))
    }

    fn show(&mut self, text: Arc<str>) {
        self.family.insert(hash(&text));
        self.text = text;
    }

    fn rebuild(&mut self) {
        let mut text = self.base.clone();
        self.pending.retain(|Pending { change, .. }| match change.applied_to(&text) {
            Ok(edited) => {
                text = edited;
                true
            }
            Err(_) => {
                self.orphans.push(change.clone());
                false
            }
        });
        self.show(text);
    }

    /// The file's text, if an editor has saved another that changes can be laid over.
    pub fn newer_on_disk(&self, path: &Path) -> Result<Option<Arc<str>>, Vec<Diagnostic>> {
        let saved = Sources::default().text(path)?;
        if saved.text == self.base {
            return Ok(None);
        }
        let mistakes = scene_mistakes(&saved);
        if mistakes.is_empty() { Ok(Some(saved.text)) } else { Err(mistakes) }
    }

    /// Moves a change to its place in `saved`, and says whether it has one.
    pub fn follow_into(&self, saved: &Arc<str>, change: &mut Change) -> bool {
        rebase::follow(&change.steps, &self.base, saved).map(|steps| change.steps = steps).is_some()
    }

    /// Makes `saved` the base of the pending changes.
    pub fn rebase(&mut self, saved: &Arc<str>) {
        for Pending { mut change, is_contested } in std::mem::take(&mut self.pending) {
            let original = written(&self.base, &change.steps);
            if !self.follow_into(saved, &mut change) {
                self.orphans.push(change);
                continue;
            }
            let theirs = written(saved, &change.steps);
            if !mean_the_same(&theirs, &change.ron) {
                self.pending.push(Pending { change, is_contested: is_contested || !mean_the_same(&theirs, &original) });
            }
        }
        self.base = saved.clone();
        self.family = HashSet::from_iter([hash(saved)]);
        self.rebuild();
    }

    pub fn conflicts<'f>(&'f self, path: &'f Path) -> impl Iterator<Item = Conflict> + 'f {
        let contested = self.pending.iter().filter(|pending| pending.is_contested);
        let all = contested.map(|pending| (&pending.change, false)).chain(self.orphans.iter().map(|lost| (lost, true)));
        all.map(|(change, is_gone)| Conflict {
            path: path.to_owned(),
            steps: change.steps.clone(),
            mine: change.ron.clone(),
            theirs: written(&self.base, &change.steps).filter(|_| !is_gone),
            is_gone,
        })
    }

    pub fn resolve(&mut self, conflict: &Conflict, keep_mine: bool) {
        if conflict.is_gone {
            return self.orphans.retain(|orphan| orphan.steps != conflict.steps);
        }
        self.pending.retain_mut(|pending| {
            let is_this = pending.change.steps == conflict.steps;
            pending.is_contested &= !is_this;
            keep_mine || !is_this
        });
        self.rebuild();
    }

    pub fn mark_saved(&mut self) {
        self.base = self.text.clone();
        self.pending.clear();
    }
}
