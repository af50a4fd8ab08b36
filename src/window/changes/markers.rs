//! Adding, renaming and deleting markers, so that all that names one stays valid.

use super::editing::Editing;
use super::key_list::Markers;
use super::many::{self, made};
use super::mentions::Mentions;
use crate::diagnostic::Diagnostic;
use crate::format::syntax::quote;
use crate::format::{Amount, At, Origin, from_ron};
use crate::player::{SceneInfo, Snapshot};
use crate::source::{self, Sources};

fn table(scene: &SceneInfo) -> Origin {
    Origin::root(&scene.file.source).join("markers")
}

/// The markers as they are now, which the player may not have loaded yet.
pub fn read(editing: &Editing, scene: &SceneInfo) -> Markers {
    // Until something is changed, this spares parsing the file.
    if editing.edits().overlays().is_empty() {
        return scene.file.scene.markers.clone();
    }
    editing.edits().value(&table(scene)).and_then(|ron| from_ron(&ron).ok()).unwrap_or_default()
}

/// How a time is written: as the marker that is there, if one is.
pub fn tie(time: f64, markers: &Markers) -> At {
    let there = markers.iter().find(|(_, seconds)| seconds.0 == time);
    there.map_or(At::Seconds(Amount(time)), |(name, _)| At::Marker(name.clone()))
}

/// Adds a marker with a name like `wanted`, and returns that name.
pub fn add(editing: &mut Editing, scene: &SceneInfo, wanted: &str, time: f64) -> Result<String, Diagnostic> {
    let (markers, stem) = (read(editing, scene), wanted.trim_end_matches(char::is_numeric).trim_end());
    let numbered = (2..).map(|number| format!("{stem} {number}"));
    let name = std::iter::once(wanted.to_owned()).chain(numbered).find(|name| !markers.contains_key(name));
    let name = name.unwrap_or_default();
    set_time(editing, scene, &name, time).map(|()| name)
}

/// The keys that are tied to it must be put in order too.
pub fn set_time(editing: &mut Editing, scene: &SceneInfo, name: &str, time: f64) -> Result<(), Diagnostic> {
    let table = current_table(editing, scene);
    made(editing, |editing| editing.set_ron(&table.join(name), &time.to_string()))
}

pub fn rename(editing: &mut Editing, snapshot: &Snapshot, old: &str, new: &str) -> Result<(), Diagnostic> {
    let scene = &snapshot.scene;
    refuse_if_scripted(snapshot, old)?;
    if new.is_empty() || new.parse::<f64>().is_ok() {
        return Err(Diagnostic::error("a marker needs a name that is not a number"));
    }
    let entry = current_table(editing, scene).join(old);
    made(editing, |editing| editing.rename(&entry, new))?;
    respell(editing, scene, old, &quote(new))
}

/// What was tied to the marker keeps its time, as seconds.
pub fn delete(editing: &mut Editing, snapshot: &Snapshot, name: &str) -> Result<(), Diagnostic> {
    let scene = &snapshot.scene;
    refuse_if_scripted(snapshot, name)?;
    let Some(time) = read(editing, scene).get(name).copied() else { return Ok(()) };
    respell(editing, scene, name, &time.0.to_string())?;
    let entry = current_table(editing, scene).join(name);
    made(editing, |editing| editing.remove(&entry))
}

/// Fails if a script reads the marker by its name, since the window changes no script.
fn refuse_if_scripted(snapshot: &Snapshot, name: &str) -> Result<(), Diagnostic> {
    let reads_it = |code: &str| {
        code.split("markers").skip(1).any(|after| {
            let property = after.strip_prefix('.').and_then(|rest| rest.strip_prefix(name));
            property.is_some_and(|rest| !rest.starts_with(|next: char| next.is_alphanumeric() || next == '_'))
                || after.trim_start_matches(".get").trim_start_matches(['[', '(', ' ']).starts_with(&quote(name))
        })
    };
    let mut scripts = snapshot.files.iter().filter(|path| source::extension(path) == "rhai");
    let reader = scripts.find(|path| Sources::default().text(path).is_ok_and(|script| reads_it(&script.text)));
    reader.map_or(Ok(()), |path| {
        let problem = Diagnostic::error(format!("`{}` reads the marker `{name}`", source::file_name(path)));
        Err(problem.hint("change the script first"))
    })
}

/// The table in the edited text, where a name means the marker that has it now.
fn current_table(editing: &mut Editing, scene: &SceneInfo) -> Origin {
    editing.follow(&table(scene)).unwrap_or_else(|| table(scene))
}

fn respell(editing: &mut Editing, scene: &SceneInfo, name: &str, ron: &str) -> Result<(), Diagnostic> {
    let mentions = Mentions::find(editing, scene);
    let places = mentions.of_marker(name);
    scene.texts.iter().try_for_each(|file| {
        let own = places.iter().filter(|origin| origin.source.path == file.path);
        many::replace(editing, &Vec::from_iter(own.map(|&origin| (origin.clone(), ron.to_owned()))))
    })
}
