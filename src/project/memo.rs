//! Things loaded from files, loaded again only when those files change, and kept when that fails.

use std::hash::Hash;
use std::path::PathBuf;

use foldhash::HashMap;

use crate::diagnostic::Diagnostic;
use crate::source::{Fingerprint, Sources};

/// The files that something was made from, as they were then.
#[derive(Clone, Debug, Default)]
pub(super) struct Inputs {
    paths: Vec<PathBuf>,
    fingerprints: Vec<Fingerprint>,
}

impl Inputs {
    pub fn record<T>(sources: &mut Sources, load: impl FnOnce(&mut Sources) -> T) -> (T, Self) {
        let (loaded, paths) = sources.recording(load);
        let fingerprints = paths.iter().map(|path| sources.fingerprint(path)).collect();
        (loaded, Self { paths, fingerprints })
    }

    /// Whether the files are unchanged. If so, they are requested again, to keep them on the watch list.
    pub fn are_current(&self, sources: &mut Sources) -> bool {
        let current = self.paths.iter().map(|path| sources.fingerprint(path)).eq(self.fingerprints.iter().copied());
        if current {
            sources.request(&self.paths);
        }
        current
    }
}

/// The outcome of loading something.
#[derive(Clone, Debug)]
pub(super) struct Loaded<V> {
    /// The value from the last load that worked.
    pub value: Option<V>,
    /// The problems from the latest load, whether or not it worked.
    pub problems: Vec<Diagnostic>,
}

struct Entry<V> {
    loaded: Loaded<V>,
    /// `None` once it must be loaded again whatever its files hold.
    inputs: Option<Inputs>,
    used: bool,
}

pub(super) struct Memo<K, V>(HashMap<K, Entry<V>>);

impl<K, V> Default for Memo<K, V> {
    fn default() -> Self {
        Self(HashMap::default())
    }
}

impl<K: Clone + Eq + Hash, V: Clone> Memo<K, V> {
    pub fn get(
        &mut self,
        sources: &mut Sources,
        key: &K,
        load: impl FnOnce(&mut Sources) -> Result<V, Vec<Diagnostic>>,
    ) -> Loaded<V> {
        let unloaded = || Entry { loaded: Loaded { value: None, problems: Vec::new() }, inputs: None, used: true };
        let entry = self.0.entry(key.clone()).or_insert_with(unloaded);
        entry.used = true;
        if !entry.inputs.as_ref().is_some_and(|inputs| inputs.are_current(sources)) {
            let (result, inputs) = Inputs::record(sources, load);
            entry.inputs = Some(inputs);
            match result {
                Ok(value) => entry.loaded = Loaded { value: Some(value), problems: Vec::new() },
                Err(problems) => entry.loaded.problems = problems,
            }
        }
        entry.loaded.clone()
    }

    pub fn last_good(&self, key: &K) -> Option<V> {
        self.0.get(key)?.loaded.value.clone()
    }

    /// Lets all that it has outlast the next sweep.
    pub fn keep_all(&mut self) {
        self.0.values_mut().for_each(|entry| entry.used = true);
    }

    pub fn expire_all(&mut self) {
        self.0.values_mut().for_each(|entry| entry.inputs = None);
    }

    /// Forgets what has not been asked for since the last sweep.
    pub fn sweep(&mut self) {
        self.0.retain(|_, entry| std::mem::take(&mut entry.used));
    }
}
