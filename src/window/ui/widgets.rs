//! The pieces that several cards are made of.

use egui::{
    Align, Align2, CollapsingHeader, Color32, ComboBox, DragValue, Label, Layout, Pos2, Response, RichText, Sense,
    Shape, Stroke, TextEdit, Ui, WidgetText, vec2,
};

use super::icons::Icon;
use super::theme::{self, ROW_HEIGHT};
use crate::format::MAX_MAGNITUDE;
use crate::window::changes::keyed::KeyState;
use crate::window::input::rounding::power_of_ten_below;

/// Controls line up at the right of a card, and labels get what is left.
const CONTROL_WIDTH: f32 = 168.0;
const KEY_WIDTH: f32 = 14.0;

pub fn caption(ui: &mut Ui, text: &str) {
    ui.label(caption_text(text));
}

fn caption_text(text: &str) -> RichText {
    RichText::new(text.to_uppercase()).small().extra_letter_spacing(0.8).color(theme::FAINT_TEXT)
}

/// A part of a card that folds away. Says whether it is open.
pub fn section(ui: &mut Ui, title: &str, starts_open: bool, content: impl FnOnce(&mut Ui)) -> bool {
    let icon = |ui: &mut Ui, openness: f32, icon: &Response| {
        let arrow = if openness > 0.5 { Icon::Open } else { Icon::Closed };
        arrow.paint(ui.painter(), icon.rect.center(), theme::FAINT_TEXT);
    };
    let header = CollapsingHeader::new(caption_text(title)).id_salt(title).default_open(starts_open).icon(icon);
    let shown = header.show_unindented(ui, |ui| {
        content(ui);
        ui.add_space(4.0);
    });
    shown.body_returned.is_some()
}

/// Text of a fixed width, cut short if need be.
pub fn cell(ui: &mut Ui, width: f32, text: impl Into<WidgetText>) -> Response {
    let cell = ui.allocate_ui_with_layout(vec2(width, ROW_HEIGHT), Layout::left_to_right(Align::Center), |ui| {
        ui.set_min_width(width);
        ui.add(Label::new(text).truncate())
    });
    cell.inner
}

/// A name, explained by `doc` on hover, beside its control.
pub fn row<R>(ui: &mut Ui, name: impl Into<WidgetText>, doc: &str, control: impl FnOnce(&mut Ui) -> R) -> R {
    keyable_row(ui, name, doc, None, control).0
}

/// As `row`, with a key button before the control if there is a `state`. Also says whether that was clicked.
pub fn keyable_row<R>(
    ui: &mut Ui,
    name: impl Into<WidgetText>,
    doc: &str,
    state: Option<KeyState>,
    control: impl FnOnce(&mut Ui) -> R,
) -> (R, bool) {
    let row = ui.horizontal(|ui| {
        let gap = ui.spacing().item_spacing.x;
        let label = cell(ui, (ui.available_width() - CONTROL_WIDTH - KEY_WIDTH - 2.0 * gap).max(0.0), name);
        if !doc.is_empty() {
            label.on_hover_text(doc.replace('`', ""));
        }
        // The room is taken either way, so that the controls keep their ids when the button comes or goes.
        let sense = if state.is_some() { Sense::CLICK } else { Sense::hover() };
        let (_, button) = ui.allocate_exact_size(vec2(KEY_WIDTH, ROW_HEIGHT), sense);
        let is_clicked = state.is_some_and(|state| key_button(ui, button, state));
        (control(ui), is_clicked)
    });
    row.inner
}

fn key_button(ui: &Ui, button: Response, state: KeyState) -> bool {
    let (fill, edge, doc) = match state {
        KeyState::Unkeyed => (Color32::TRANSPARENT, theme::RAIL, "Animate this: add its first key at the playhead"),
        KeyState::Keyed => (Color32::TRANSPARENT, theme::KEY, "Add a key at the playhead"),
        KeyState::Here => (theme::KEY, theme::KEY, "Remove the key at the playhead"),
    };
    let edge = if button.hovered() { Color32::WHITE } else { edge };
    ui.painter().add(diamond(button.rect.center(), 4.5, fill, Stroke::new(1.4, edge)));
    button.on_hover_text(doc).clicked()
}

pub fn diamond(centre: Pos2, radius: f32, fill: Color32, edge: Stroke) -> Shape {
    let corners = [vec2(0.0, -1.0), vec2(1.0, 0.0), vec2(0.0, 1.0), vec2(-1.0, 0.0)];
    Shape::convex_polygon(corners.map(|corner| centre + corner * radius).into(), fill, edge)
}

/// Explains a field that a prefab's argument gives.
pub fn argument_doc(argument: &str, doc: &str) -> String {
    format!("The prefab's argument \"{argument}\" gives this: change it in `args`. {doc}")
}

/// A remark in small print.
pub fn remark(ui: &mut Ui, text: impl Into<String>) {
    ui.add(Label::new(RichText::new(text).small().color(theme::WARNING)).wrap());
}

/// The width of each of `count` controls that share what is left of a row.
pub fn share(ui: &Ui, count: usize) -> f32 {
    let gap = ui.spacing().item_spacing.x;
    ((ui.available_width() + gap) / count as f32 - gap).floor().max(1.0)
}

/// A number in about five digits. From -10 down, the sign takes the place of one, so that three fit in a row.
pub fn spell(number: f64) -> String {
    let decimals = (4.0 - f64::from(number <= -10.0) - number.abs().log10().floor()).clamp(0.0, 6.0) as usize;
    let rounded: f64 = format!("{number:.decimals$}").parse().unwrap_or(number);
    (rounded + 0.0).to_string()
}

/// What a number field allows.
#[derive(Clone, Copy, Default)]
pub struct Range {
    pub min: Option<f64>,
    pub max: Option<f64>,
    pub is_whole: bool,
    /// What dragging by one point adds. Left out, it follows the range, or else the value.
    pub speed: Option<f64>,
}

/// A number to drag or type. Returns it if it was changed.
pub fn number(ui: &mut Ui, width: f32, value: f64, range: Range) -> Option<f64> {
    number_field(ui, width, value, range, true)
}

/// As `number`, but what is typed counts only once it is entered, for values of which the first digits would be wrong.
pub fn entered_number(ui: &mut Ui, width: f32, value: f64, range: Range) -> Option<f64> {
    number_field(ui, width, value, range, false)
}

fn number_field(ui: &mut Ui, width: f32, value: f64, range: Range, follows_typing: bool) -> Option<f64> {
    let span = range.min.zip(range.max).map(|(min, max)| max - min).filter(|span| (1e-9..=1000.0).contains(span));
    let speed = match (range.speed, span) {
        (Some(speed), _) => speed,
        _ if range.is_whole => 0.2,
        (_, Some(span)) => span / 200.0,
        _ => power_of_ten_below(value.abs().max(1.0)) / 50.0,
    };
    let mut edited = value;
    let field = DragValue::new(&mut edited)
        .speed(speed)
        .range(range.min.unwrap_or(-MAX_MAGNITUDE)..=range.max.unwrap_or(MAX_MAGNITUDE))
        .clamp_existing_to_range(false)
        .update_while_editing(follows_typing)
        .custom_formatter(|number, _| spell(number))
        .custom_parser(|text| text.trim().replace(',', ".").parse().ok().filter(|number: &f64| number.is_finite()))
        .clip_text(true);
    let response = ui.add_sized([width, ROW_HEIGHT], field);
    let edited = if range.is_whole { edited.round() } else { edited };
    // Clicking into a field and out again gives back the digits that it showed, which is no change.
    (response.changed() && edited != value && edited.to_string() != spell(value)).then_some(edited)
}

/// A row's worth of numbers. Returns the index and value of one that was changed.
pub fn numbers(ui: &mut Ui, values: &[f64], range: Range, is_locked: impl Fn(usize) -> bool) -> Option<(usize, f64)> {
    let width = share(ui, values.len());
    let changes = values.iter().enumerate().map(|(index, &value)| {
        Some((index, ui.add_enabled_ui(!is_locked(index), |ui| number(ui, width, value, range)).inner?))
    });
    changes.fold(None, Option::or)
}

/// Numbers that are only to be read, in line with those that can be changed.
pub fn readings(ui: &mut Ui, values: impl ExactSizeIterator<Item = Option<f64>>, color: Color32) {
    let width = share(ui, values.len());
    for value in values {
        let (rect, _) = ui.allocate_exact_size(vec2(width, ROW_HEIGHT), Sense::hover());
        let text = value.map(|value| spell((value * 1e3).round() / 1e3)).unwrap_or_default();
        let font = egui::TextStyle::Body.resolve(ui.style());
        ui.painter_at(rect).text(rect.center(), Align2::CENTER_CENTER, text, font, color);
    }
}

/// A line of text that fills the row. Returns what was typed once the field is left.
pub fn text(ui: &mut Ui, value: &str) -> Option<String> {
    let id = ui.scope_id().with("text");
    let draft = ui.data_mut(|data| data.remove_temp::<(String, String)>(id));
    let was_typing = draft.is_some();
    let (initial, mut typed) = draft.unwrap_or_else(|| (value.to_owned(), value.to_owned()));
    let response = ui.add_sized([share(ui, 1), ROW_HEIGHT], TextEdit::singleline(&mut typed).id(id).hint_text("none"));
    if ui.memory(|memory| memory.has_focus(response.id)) {
        ui.data_mut(|data| data.insert_temp(id, (initial, typed)));
        return None;
    }
    let is_cancelled = ui.input(|input| input.key_pressed(egui::Key::Escape));
    (was_typing && !is_cancelled && typed != initial).then_some(typed)
}

/// Gives the keyboard to the `text` field of this `ui`, with all of its text selected.
pub fn start_typing(ui: &Ui, value: &str) {
    let (id, mut state) = (ui.scope_id().with("text"), egui::text_edit::TextEditState::default());
    let [start, end] = [0, value.chars().count()].map(egui::text::CCursor::new);
    state.cursor.set_char_range(Some(egui::text::CCursorRange::two(start, end)));
    state.store(ui.ctx(), id);
    ui.memory_mut(|memory| memory.request_focus(id));
    ui.ctx().request_repaint();
}

/// A menu that fills the row. Returns the index of an option other than `chosen`, if one was picked.
pub fn menu<'a>(ui: &mut Ui, chosen: &str, options: impl Iterator<Item = &'a str>) -> Option<usize> {
    let menu = ComboBox::from_id_salt("menu").selected_text(chosen).width(share(ui, 1)).height(420.0).truncate();
    let picked = menu.show_ui(ui, |ui| {
        let is_picked = |option: &str| ui.selectable_label(option == chosen, option).clicked() && option != chosen;
        options.map(is_picked).enumerate().filter(|(_, is_picked)| *is_picked).last()
    });
    picked.inner.flatten().map(|(index, _)| index)
}
