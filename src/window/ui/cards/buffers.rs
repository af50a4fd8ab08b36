//! A picture of each buffer, and the numbers of the cell under the pointer.

use std::sync::{Arc, Weak};

use egui::{Color32, ColorImage, Label, Rect, RichText, Sense, TextureHandle, TextureOptions, Ui, pos2, vec2};
use glam::{Vec2, Vec4};

use crate::window::session::{Glimpse, Glimpses};
use crate::window::ui::{theme, widgets};

const HEIGHTS: [f32; 2] = [24.0, 128.0];
const DOC: &str =
    "Red, green and blue are x, y and z, each from its least to its most. Magenta is not a finite number.";

#[derive(Default)]
pub struct Buffers {
    pictures: Vec<(Weak<Glimpse>, TextureHandle)>,
}

impl Buffers {
    pub fn show(&mut self, ui: &mut Ui, glimpses: &mut Glimpses) {
        let earlier = glimpses.pointed.take();
        self.pictures.truncate(glimpses.all.len());
        for (index, glimpse) in glimpses.all.iter().enumerate() {
            match self.pictures.get_mut(index) {
                Some((shown, _)) if shown.as_ptr() == Arc::as_ptr(glimpse) => {}
                Some((shown, texture)) => {
                    texture.set(picture(glimpse), TextureOptions::NEAREST);
                    *shown = Arc::downgrade(glimpse);
                }
                None => {
                    let texture = ui.ctx().load_texture("buffer", picture(glimpse), TextureOptions::NEAREST);
                    self.pictures.push((Arc::downgrade(glimpse), texture));
                }
            }
            let title = format!("{}   {} × {}", glimpse.name, glimpse.size.x, glimpse.size.y);
            ui.add(Label::new(title).truncate()).on_hover_text(DOC);
            let (cells, width) = (glimpse.size.as_vec2(), ui.available_width());
            let height = (width * cells.y / cells.x).clamp(HEIGHTS[0], HEIGHTS[1]);
            let size = vec2((height * cells.x / cells.y).clamp(HEIGHTS[0].min(width), width), height);
            let (rect, response) = ui.allocate_exact_size(size, Sense::hover());
            let whole = Rect::from_min_max(pos2(0.0, 0.0), pos2(1.0, 1.0));
            ui.painter().image(self.pictures[index].1.id(), rect, whole, Color32::WHITE);

            numbers(ui, "least", Some(glimpse.least), theme::FAINT_TEXT);
            numbers(ui, "most", Some(glimpse.most), theme::FAINT_TEXT);
            let Some(share) = response.hover_pos().map(|pointer| (pointer - rect.min) / size) else {
                numbers(ui, "point at one", None, theme::FAINT_TEXT);
                continue;
            };
            let cell = (Vec2::new(share.x, share.y) * cells).as_uvec2().min(glimpse.size - 1);
            glimpses.pointed = Some((glimpse.name.clone(), cell));
            let value = glimpses.value.filter(|_| glimpses.pointed == earlier);
            numbers(ui, &format!("{}, {}", cell.x, cell.y), value, theme::DRIVEN);
        }
    }
}

fn numbers(ui: &mut Ui, name: &str, value: Option<Vec4>, color: Color32) {
    ui.horizontal(|ui| {
        widgets::cell(ui, 70.0, RichText::new(name).small().color(color));
        let width = widgets::share(ui, 4);
        for number in value.iter().flat_map(Vec4::to_array) {
            let is_plain = number == 0.0 || (1e-3..1e6).contains(&number.abs());
            let text = if is_plain { widgets::spell(number.into()) } else { format!("{number:.2e}") };
            widgets::cell(ui, width, RichText::new(text).small().color(color));
        }
    });
}

fn picture(Glimpse { rows, least, most, .. }: &Glimpse) -> ColorImage {
    // A number that is the same everywhere is shown as it is.
    let is_even = most.cmple(*least);
    let (start, span) = (Vec4::select(is_even, Vec4::ZERO, *least), Vec4::select(is_even, Vec4::ONE, *most - *least));
    let color = |cell: &Vec4| {
        let [red, green, blue, _] = ((*cell - start) / span * 255.0).round().to_array().map(|level| level as u8);
        if cell.is_finite() { Color32::from_rgb(red, green, blue) } else { Color32::MAGENTA }
    };
    ColorImage::new([rows[0].len(), rows.len()], rows.iter().flatten().map(color).collect())
}
