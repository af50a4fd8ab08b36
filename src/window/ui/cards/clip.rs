//! The selected clip's fields.

use std::path::Path;

use egui::{Checkbox, Label, RichText, Ui};

use crate::format::{Amount, At, AudioClip, Positive, schema};
use crate::source::file_name;
use crate::window::changes::keyed::KeyState;
use crate::window::changes::keys;
use crate::window::changes::volume::Volume;
use crate::window::session::Session;
use crate::window::timeline::clips::{self, ClipEdit, Clips, Listed};
use crate::window::timeline::commands::Edit;
use crate::window::ui::widgets::{self, Range};
use crate::world::KeyValue;

const AMOUNT: Range = Range { min: Some(0.0), max: None, is_whole: false, speed: Some(0.01) };
const EVERY_DOC: &str = "The seconds after which it starts again. Setting this loops the clip, and sets its `to`.";

pub fn show(ui: &mut Ui, session: &mut Session, index: usize) {
    let Some(listed) = session.clips.list.get(index) else { return };
    let name = RichText::new(file_name(Path::new(&listed.written.file))).heading().color(egui::Color32::WHITE);
    ui.add(Label::new(name).truncate());
    let (old, mut new) = (listed.written.clone(), listed.written.clone());
    ui.push_id(("clip", index), |ui| {
        volume(ui, session, index, &mut new);
        session.clips.list.get(index).into_iter().for_each(|listed| fields(ui, &session.clips, listed, &mut new));
    });
    if new != old {
        session.edit_clips(ClipEdit::Set(index, new));
    }
}

fn doc(field: &str) -> &'static str {
    schema::record("AudioClip").and_then(|clip| clip.field(field)).map_or(EVERY_DOC, |known| &known.doc)
}

fn row<R>(ui: &mut Ui, field: &str, control: impl FnOnce(&mut Ui) -> R) -> R {
    ui.push_id(field, |ui| widgets::row(ui, field, doc(field), control)).inner
}

fn number(ui: &mut Ui, field: &str, value: f64) -> Option<f64> {
    row(ui, field, |ui| widgets::entered_number(ui, widgets::share(ui, 1), value, AMOUNT))
}

fn fields(ui: &mut Ui, all: &Clips, listed: &Listed, new: &mut AudioClip) {
    let old = &listed.written;
    let spell = |at: &At| match at {
        At::Marker(name) => name.clone(),
        At::Seconds(seconds) => seconds.0.to_string(),
    };
    let mut time = |field: &str, at: Option<&At>| {
        let typed = row(ui, field, |ui| widgets::text(ui, &at.map(spell).unwrap_or_default()))?;
        Some((!typed.trim().is_empty()).then(|| all.read_at(&typed)))
    };
    new.at = time("at", Some(&old.at)).map_or(old.at.clone(), Option::unwrap_or_default);
    new.until = time("until", old.until.as_ref()).unwrap_or(old.until.clone());
    if row(ui, "looped", |ui| ui.add(Checkbox::without_text(&mut { old.looped })).changed()) {
        *new = clips::with_loop(listed, !old.looped);
    }
    let length = listed.clip.as_ref().filter(|clip| clip.sound.is_measured()).map(|clip| clip.sound.seconds());
    let to = old.to.map(|to| to.0).or(length).unwrap_or_default();
    if let Some(period) = number(ui, "every", (to - old.from.0).max(0.0)) {
        *new = clips::repeated_every(old, period);
    }
    new.from = number(ui, "from", old.from.0).map_or(new.from, Amount);
    new.to = number(ui, "to", to).map_or(new.to, |to| (to > 0.0).then_some(Positive(to)));
    new.fade_in = number(ui, "fade_in", old.fade_in.0).map_or(new.fade_in, Amount);
    new.fade_out = number(ui, "fade_out", old.fade_out.0).map_or(new.fade_out, Amount);
    if let Some(file) = row(ui, "file", |ui| widgets::text(ui, &old.file)).filter(|file| !file.is_empty()) {
        new.file = file;
    }
}

/// Once the volume has keys, a change to it sets the key at the playhead.
fn volume(ui: &mut Ui, session: &mut Session, index: usize, new: &mut AudioClip) {
    let (snapshot, time) = (session.playback.snapshot(), session.playback.clock().time);
    let Some(volume) = Volume::all(&snapshot.scene).nth(index) else { return };
    let (name, is_keyed) = (volume.name(), volume.written().is_some());
    let track = session.timeline.tracks.iter().find(|track| *track.name == name);
    let under = track.and_then(|track| track.key_under(time));
    let (value, state) = match volume.value_at(time).json.as_f64().filter(|_| is_keyed) {
        Some(value) => (value, if under.is_some() { KeyState::Here } else { KeyState::Keyed }),
        None => (new.volume.0, KeyState::Unkeyed),
    };
    let (changed, is_clicked) = widgets::keyable_row(ui, "volume", doc("volume"), Some(state), |ui| {
        widgets::entered_number(ui, widgets::share(ui, 1), value, AMOUNT)
    });
    match (changed, under) {
        (Some(value), _) if is_keyed => {
            let value = KeyValue { json: value.into(), kind: Volume::kind() };
            if let Err(problem) = keys::set_key(&mut session.editing, snapshot, None, &name, time, &value) {
                session.messages.refuse(&problem);
            }
        }
        (Some(value), _) => new.volume = Amount(value),
        (None, Some(key)) if is_clicked => session.animate(Edit::DeleteKey(name, key)),
        (None, None) if is_clicked => session.key_volume(index),
        (None, _) => {}
    }
}
