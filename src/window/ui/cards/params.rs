//! A control for each of the scene's parameters.

use egui::{Checkbox, Slider, SliderClamping, Ui};
use serde_json::{Value as Json, json};

use crate::format::{Origin, Param, ParamValue, Real};
use crate::player::SceneInfo;
use crate::window::changes::editing::Editing;
use crate::window::input::rounding::round_to;
use crate::window::session::Session;
use crate::window::ui::widgets::{self, Range};
use crate::window::ui::{picker, theme};

const NUMBER_WIDTH: f32 = 52.0;

pub fn show(ui: &mut Ui, session: &mut Session) {
    let (keyed, mut edits) = (session.keyed(None), Vec::new());
    let (snapshot, editing) = (session.playback.snapshot(), &mut session.editing);
    for (name, param) in snapshot.scene.params.iter() {
        let value = editing.draft_of(name).or(snapshot.params.get(name)).cloned().unwrap_or_else(|| param.value());
        let (path, old) = (["params", name], json!(value));
        let row =
            |ui: &mut Ui| widgets::keyable_row(ui, name, "", Some(keyed.state(&path)), |ui| control(ui, param, value));
        let (changed, is_toggled) = ui.push_id(name, row).inner;
        if is_toggled {
            edits.extend(keyed.toggle(&path, &old));
        }
        match changed.filter(|value| param.allows(value).is_ok()) {
            Some(value) if keyed.touches(&path) => {
                let (keys, is_left) = keyed.change(&path, &old, &json!(value));
                edits.extend(keys);
                if is_left {
                    write_unkeyed(editing, &snapshot.scene, name, &old, value);
                }
            }
            Some(value) => editing.set_param(&snapshot.scene, name, value),
            None => {}
        }
    }
    session.change_keys(edits);
}

/// Writes what has no track of a partly keyed parameter. A value that was set by hand would hide the keyed part.
fn write_unkeyed(editing: &mut Editing, scene: &SceneInfo, name: &str, old: &Json, new: ParamValue) {
    let origin = Origin::root(&scene.file.source).join("params").join(name).join("value");
    match (serde_json::from_value(old.clone()), &new) {
        (Ok(old), ParamValue::Vector(new)) => editing.set_numbers(&origin, glam::DVec3::from_array(old), new.dvec3()),
        _ => editing.set(&origin, &json!(new)),
    }
}

fn control(ui: &mut Ui, param: &Param, value: ParamValue) -> Option<ParamValue> {
    let real = |min: Option<Real>, max: Option<Real>| Range {
        min: min.map(|min| min.0),
        max: max.map(|max| max.0),
        ..Range::default()
    };
    match (param, value) {
        (Param::Number(param), ParamValue::Number(value)) => {
            slider(ui, value, real(param.min, param.max), param.step.map(|step| step.0)).map(ParamValue::Number)
        }
        (Param::Integer(param), ParamValue::Integer(value)) => {
            let [min, max] = [param.min, param.max].map(|limit| limit.map(|limit| limit as f64));
            let changed = slider(ui, value as f64, Range { min, max, is_whole: true, speed: None }, Some(1.0));
            changed.map(|value| ParamValue::Integer(value as i64))
        }
        (Param::Choice(param), ParamValue::Choice(chosen)) => {
            let picked = widgets::menu(ui, &chosen, param.options.iter().map(String::as_str));
            picked.map(|index| ParamValue::Choice(param.options[index].clone()))
        }
        (Param::Vector(param), ParamValue::Vector(mut vector)) => {
            let (axis, number) =
                widgets::numbers(ui, &vector.dvec3().to_array(), real(param.min, param.max), |_| false)?;
            vector.0[axis] = Real(number);
            Some(ParamValue::Vector(vector))
        }
        (_, ParamValue::Toggle(mut is_on)) => {
            ui.add(Checkbox::without_text(&mut is_on)).changed().then_some(ParamValue::Toggle(is_on))
        }
        (_, ParamValue::Color(color)) => picker::color(ui, color).map(ParamValue::Color),
        // The value does not match the parameter's kind, which a save has just changed.
        _ => None,
    }
}

/// With only one end to its range, a number has no slider.
fn slider(ui: &mut Ui, value: f64, range: Range, step: Option<f64>) -> Option<f64> {
    let Some((min, max)) = range.min.zip(range.max).filter(|(min, max)| min < max) else {
        return widgets::number(ui, widgets::share(ui, 1), value, range);
    };
    ui.spacing_mut().slider_width = ui.available_width() - NUMBER_WIDTH - ui.spacing().item_spacing.x;
    let mut slid = value;
    let rail = ui.scope(|ui| {
        theme::style_slider(ui.visuals_mut());
        ui.add(Slider::new(&mut slid, min..=max).show_value(false).clamping(SliderClamping::Edits))
    });
    let slid = step.map_or(slid, |step| round_to(slid, step)).clamp(min, max);
    let typed = widgets::number(ui, NUMBER_WIDTH, value, range);
    typed.or((rail.inner.changed() && slid != value).then_some(slid))
}
