//! The scene's `audio` as the edited text has it, and the changes to it.

mod drag;
pub mod files;
mod waveforms;

use std::path::PathBuf;
use std::sync::{Arc, Weak};

use foldhash::HashMap;
use serde_json::Value as Json;

pub use self::drag::{ClipDrag, ClipPart};
use self::waveforms::Waveforms;
use crate::audio::{Clip, Sound};
use crate::diagnostic::Diagnostic;
use crate::format::syntax::quote;
use crate::format::{Amount, At, AudioClip, Origin, Positive, Scene, from_ron};
use crate::player::SceneInfo;
use crate::source::Sources;
use crate::window::changes::editing::Editing;
use crate::window::changes::keys::clean_time;
use crate::window::changes::many::made;
use crate::window::changes::markers;
use crate::window::input::rounding::round_to;

/// One item of `audio`.
pub struct Listed {
    pub written: AudioClip,
    /// `None` if it has a mistake, or until the player has loaded its file.
    pub clip: Option<Clip>,
}

#[derive(Clone, Debug)]
pub enum ClipEdit {
    /// Adds a sound file at a time.
    Add(PathBuf, f64),
    /// Gives a clip these fields. Its keys stay as they are.
    Set(usize, AudioClip),
    /// Adds a copy that starts as the clip ends.
    Duplicate(usize),
    Delete(usize),
}

#[derive(Default)]
pub struct Clips {
    pub list: Vec<Listed>,
    pub selected: Option<usize>,
    pub waveforms: Waveforms,
    /// Only its markers and its duration, which a clip's times depend on.
    times: Scene,
    /// The revision of the edits and the scene that the list was read from.
    read_from: (u64, Weak<SceneInfo>),
}

fn list_origin(editing: &mut Editing, scene: &SceneInfo) -> Origin {
    let origin = Origin::root(&scene.file.source).join("audio");
    editing.follow(&origin).unwrap_or(origin)
}

impl Clips {
    /// Reads the clips again if they may have changed. A change then shows before the player has loaded it.
    pub fn follow(&mut self, editing: &mut Editing, scene: &Arc<SceneInfo>) {
        let now = (editing.edits().revision(), Arc::downgrade(scene));
        let (revision, earlier) = std::mem::replace(&mut self.read_from, now);
        if revision == self.read_from.0 && earlier.ptr_eq(&self.read_from.1) {
            return;
        }
        let origin = Origin::root(&scene.file.source).join("audio");
        let written: Vec<AudioClip> = match editing.edits().overlays().is_empty() {
            true => scene.file.scene.audio.to_vec(),
            false => editing.edits().value(&origin).and_then(|ron| from_ron(&ron).ok()).unwrap_or_default(),
        };
        self.times =
            Scene { markers: markers::read(editing, scene), duration: scene.file.scene.duration, ..Scene::default() };
        let sounds = HashMap::from_iter(scene.soundtrack.clips.iter().map(|clip| (&clip.written.file, &clip.sound)));
        let listed = |(index, written): (usize, AudioClip)| {
            let sound = sounds.get(&written.file).map(|&sound| sound.clone());
            Listed { clip: Clip::new(&written, origin.join(index), &self.times, sound).ok().flatten(), written }
        };
        let list = Vec::from_iter(written.into_iter().enumerate().map(listed));
        // After an undo or an editor's save, the same index may be another clip.
        if list.len() != self.list.len() {
            let old = self.selected.and_then(|index| self.list.get(index));
            self.selected = old.and_then(|old| list.iter().position(|new| new.written == old.written));
        }
        self.list = list;
        self.waveforms.keep_only(&scene.soundtrack);
    }

    pub fn edit(&mut self, editing: &mut Editing, scene: &Arc<SceneInfo>, edit: ClipEdit) -> Result<(), Diagnostic> {
        self.follow(editing, scene);
        let list = list_origin(editing, scene);
        let selected = match edit {
            ClipEdit::Add(path, time) => {
                Sound::load(&mut Sources::default(), &path, None)?;
                let file = quote(&files::as_written(&path, &scene.file.source.path));
                let at = markers::tie(time, &self.times.markers);
                let at = if at == At::default() { String::new() } else { format!(", at: {}", spell_at(&at)) };
                made(editing, |editing| editing.insert(&list, usize::MAX, &format!("(file: {file}{at})")))?;
                Some(self.list.len())
            }
            ClipEdit::Set(index, new) => self.write(editing, &list.join(index), index, &new).map(|()| Some(index))?,
            ClipEdit::Duplicate(index) => {
                editing.try_edit(&list, |edits| edits.duplicate(&list.join(index)))?;
                let clip = self.listed(index)?.clip.as_ref();
                if let Some((clip, end)) = clip.and_then(|clip| Some((clip, clip.end()?))) {
                    let copy = list_origin(editing, scene).join(index + 1);
                    self.write(editing, &copy, index, &following(clip, end))?;
                }
                Some(index + 1)
            }
            ClipEdit::Delete(index) => made(editing, |editing| editing.remove(&list.join(index))).map(|()| None)?,
        };
        self.follow(editing, scene);
        self.selected = selected;
        Ok(())
    }

    fn listed(&self, index: usize) -> Result<&Listed, Diagnostic> {
        self.list.get(index).ok_or_else(|| Diagnostic::error("this clip is no longer in the file"))
    }

    /// Writes the fields in which `new` differs from the clip at `index`, and leaves out those that need no saying.
    fn write(&self, editing: &mut Editing, origin: &Origin, index: usize, new: &AudioClip) -> Result<(), Diagnostic> {
        let old = &self.listed(index)?.written;
        Clip::new(new, origin.clone(), &self.times, None)?;
        let [old, new, usual] =
            [old, new, &AudioClip::default()].map(|it| serde_json::to_value(it).unwrap_or_default());
        for (field, value) in
            new.as_object().into_iter().flatten().filter(|(field, value)| old[field] != **value && *field != "keys")
        {
            editing.set(&origin.join(field.as_str()), if *value == usual[field] { &Json::Null } else { value });
        }
        editing.take_refusal().map_or(Ok(()), Err)
    }

    /// What was typed for a time: seconds, or else a marker's name.
    pub fn read_at(&self, typed: &str) -> At {
        match typed.trim_end_matches(['s', ' ']).replace(',', ".").trim().parse::<f64>() {
            Ok(number) if !self.times.markers.contains_key(typed) && number.is_finite() => seconds(number),
            _ => At::Marker(typed.trim().to_owned()),
        }
    }
}

fn spell_at(at: &At) -> String {
    match at {
        At::Marker(name) => quote(name),
        At::Seconds(seconds) => seconds.0.to_string(),
    }
}

fn seconds(time: f64) -> At {
    At::Seconds(Amount(clean_time(time.max(0.0))))
}

/// A clip that is as long as this one, and starts as it ends.
fn following(clip: &Clip, end: f64) -> AudioClip {
    let has_until = clip.written.until.is_some() || clip.written.looped;
    AudioClip { at: seconds(end), until: has_until.then(|| seconds(2.0 * end - clip.start)), ..clip.written.clone() }
}

/// The same clip, looped so that it starts again every `period` seconds.
pub fn repeated_every(written: &AudioClip, period: f64) -> AudioClip {
    let to = round_to(written.from.0 + period.max(drag::SHORTEST), 1e-9);
    AudioClip { looped: true, to: Some(Positive(to)), ..written.clone() }
}

/// The same clip, looped or not. One that stops looping loses the silence that spaced it out.
pub fn with_loop(listed: &Listed, looped: bool) -> AudioClip {
    let is_spaced = |to: &Positive| listed.clip.as_ref().is_some_and(|clip| to.0 > clip.sound.seconds());
    AudioClip { looped, to: listed.written.to.filter(|to| looped || !is_spaced(to)), ..listed.written.clone() }
}
