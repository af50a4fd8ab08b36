//! Loading the files of a scene's `audio` and `sounds`.

use std::path::PathBuf;
use std::sync::Arc;

use super::memo::{Loaded, Memo};
use super::problems::Problems;
use crate::audio::{Analyser, Clip, Sound, Soundtrack};
use crate::diagnostic::Diagnostic;
use crate::format::Origin;
use crate::plan::Plan;
use crate::source::{Sources, resolve};

const MAX_CLIPS: usize = 10_000;

pub(super) type Sounds = Memo<PathBuf, Sound>;

/// `same_scene` is the last load's, if the scene files have not changed since. It is kept if no sound has either.
pub(super) fn load(
    plan: &Plan,
    sounds: &mut Sounds,
    sources: &mut Sources,
    same_scene: Option<&Arc<Analyser>>,
    problems: &mut Problems,
) -> Arc<Analyser> {
    let (scene, list) = (&plan.file.scene, Origin::root(&plan.file.source).join("audio"));
    let mut soundtrack = Soundtrack::default();
    if scene.audio.len() > MAX_CLIPS {
        problems.add_gaps([list.point(Diagnostic::error(format!("a scene can have at most {MAX_CLIPS} clips")))]);
    }
    for (index, written) in scene.audio.iter().enumerate().take(MAX_CLIPS) {
        let origin = list.join(index);
        let sound = load_sound(&written.file, &origin.join("file"), sounds, sources, problems);
        match Clip::new(written, origin, scene, sound) {
            Ok(clip) => soundtrack.clips.extend(clip),
            Err(problem) => problems.add_gaps([problem]),
        }
    }
    problems.add_covered(soundtrack.clips.iter().filter_map(Clip::warning));
    for (name, (written, origin)) in plan.sounds() {
        let sound = load_sound(written, origin, sounds, sources, problems);
        soundtrack.sounds.insert(name.as_str().into(), (sound, origin.clone()));
    }
    let unchanged = same_scene.filter(|earlier| earlier.soundtrack.files().iter().eq(&soundtrack.files()));
    unchanged.cloned().unwrap_or_else(|| Arc::new(Analyser::new(Arc::new(soundtrack))))
}

fn load_sound(
    written: &str,
    origin: &Origin,
    sounds: &mut Sounds,
    sources: &mut Sources,
    problems: &mut Problems,
) -> Option<Sound> {
    if written.is_empty() {
        let problem = Diagnostic::error("this names no sound file").hint("name one, as in `(file: \"voice.wav\")`");
        problems.add_gaps([origin.point(problem)]);
        return None;
    }
    let path = resolve(&*sources.system, &origin.source.path, written);
    let earlier = sounds.last_good(&path);
    let Loaded { value: newest, problems: mut found } =
        sounds.get(sources, &path, |sources| Ok(Sound::load(sources, &path, earlier)?));
    // Damage deep in a file is found after it has loaded.
    let value = newest.as_ref().map(Sound::last_good);
    if value != newest && found.is_empty() {
        found.extend(newest.as_ref().and_then(Sound::damage).cloned());
    }
    problems.take(Loaded { value, problems: found }, Some(origin))
}
