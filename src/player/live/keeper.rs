//! The slow part of loading a sound, on a thread of its own: keeping a large file safe from being overwritten, and
//! decoding all of a saved one to see whether the version before it must come back.

use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use foldhash::HashMap;

use crate::audio::{Sound, Soundtrack};

/// Copying more than this would hold up the first picture, so it waits.
const QUICK_BYTES: u64 = 64 << 20;
const WAIT: Duration = Duration::from_millis(700);

pub(super) struct Keeper {
    /// The sounds in use. Work on one stops when its token is dropped.
    tokens: HashMap<Sound, Arc<()>>,
    soundtrack: Arc<Soundtrack>,
    on_damage: Arc<dyn Fn(&Path) + Send + Sync>,
}

impl Keeper {
    pub fn new(on_damage: impl Fn(&Path) + Send + Sync + 'static) -> Self {
        Self { tokens: HashMap::default(), soundtrack: Arc::default(), on_damage: Arc::new(on_damage) }
    }

    pub fn follow(&mut self, soundtrack: &Arc<Soundtrack>) {
        if Arc::ptr_eq(&std::mem::replace(&mut self.soundtrack, soundtrack.clone()), soundtrack) {
            return;
        }
        let files = soundtrack.files();
        self.tokens.retain(|sound, _| files.contains(sound));
        let mut new = Vec::from_iter(files.into_iter().filter(|sound| !self.tokens.contains_key(sound)).cloned());
        if new.is_empty() {
            return;
        }
        new.sort_by_key(Sound::file_bytes);
        let with_token = |sound: Sound| (Arc::downgrade(self.tokens.entry(sound.clone()).or_default()), sound);
        let (new, on_damage) = (Vec::from_iter(new.into_iter().map(with_token)), self.on_damage.clone());
        let work = move || {
            let mut wait = Some(WAIT);
            for (token, sound) in &new {
                wait.take_if(|_| sound.file_bytes() > QUICK_BYTES).into_iter().for_each(std::thread::sleep);
                if token.strong_count() > 0 {
                    sound.keep();
                }
            }
            for (token, sound) in new.iter().filter(|(_, sound)| sound.has_earlier_version()) {
                sound.check(|| token.strong_count() > 0);
                sound.damage().inspect(|_| on_damage(sound.path()));
            }
        };
        // Without the thread the sound still plays.
        std::thread::Builder::new().name("sound files".into()).spawn(work).ok();
    }
}
