//! Cards that only report: timings, what scripts print, and their variables.

use std::time::{Duration, Instant};

use egui::{Align, Label, Layout, RichText, ScrollArea, TextStyle, Ui};

use crate::source::file_name;
use crate::window::session::Session;
use crate::window::ui::{theme, widgets};

const OUTPUT_LINES: usize = 8;
/// Figures that change more often than this cannot be read.
const READING_TIME: Duration = Duration::from_millis(400);
/// Longer lines are cut before they are laid out.
const MAX_CHARACTERS: usize = 400;

#[derive(Default)]
pub struct Timings {
    rows: Vec<(String, String)>,
    /// When `rows` was worked out, and how many pictures had been drawn by then.
    read: Option<(Instant, u64)>,
}

impl Timings {
    pub fn show(&mut self, ui: &mut Ui, session: &Session) {
        let pictures = session.messages.draw_cost.pictures;
        match self.read {
            Some((_, earlier)) if earlier == pictures => {}
            Some((at, _)) if at.elapsed() < READING_TIME => ui.ctx().request_repaint_after(READING_TIME / 2),
            _ => {
                let rate = self.read.map(|(at, earlier)| (pictures - earlier) as f64 / at.elapsed().as_secs_f64());
                self.rows = rows(session, rate.filter(|_| !session.playback.clock().paused));
                self.read = Some((Instant::now(), pictures));
            }
        }
        widgets::caption(ui, "Timings");
        ui.spacing_mut().item_spacing.y = 0.0;
        for (name, figure) in &self.rows {
            ui.horizontal(|ui| {
                widgets::cell(ui, 124.0, name);
                ui.with_layout(Layout::right_to_left(Align::Center), |ui| ui.monospace(figure));
            });
        }
    }
}

fn rows(session: &Session, pictures_per_second: Option<f64>) -> Vec<(String, String)> {
    let time = |name: &str, time: Duration| (name.to_owned(), format!("{:.2} ms", time.as_secs_f64() * 1e3));
    let count = |name: &str, count: usize| (name.to_owned(), count.to_string());
    let (timings, draw_cost) = (&session.playback.snapshot().timings, &session.messages.draw_cost);
    let rate = pictures_per_second.map_or_else(|| "-".to_owned(), |rate| format!("{rate:.0}"));
    let mut rows = vec![
        ("Frames a second".to_owned(), rate),
        time("Drawing a frame", draw_cost.took),
        time("World matrices", timings.frame),
        time("One tick", timings.tick),
    ];
    rows.extend(timings.scripts.iter().map(|(path, took)| time(&format!("    {}", file_name(path)), *took)));
    rows.extend([
        count("Objects in view", draw_cost.stats.instances),
        count("Triangles", draw_cost.stats.triangles),
        count("Draw calls", draw_cost.stats.draw_calls),
    ]);
    rows
}

fn one_line(text: &str) -> RichText {
    let characters = text.chars().take(MAX_CHARACTERS).map(|character| if character == '\n' { ' ' } else { character });
    RichText::new(characters.collect::<String>()).monospace()
}

pub fn output(ui: &mut Ui, session: &mut Session) {
    ui.horizontal(|ui| {
        widgets::caption(ui, "What scripts print");
        if ui.with_layout(Layout::right_to_left(Align::Center), |ui| ui.small_button("Clear")).inner.clicked() {
            session.messages.prints.clear();
        }
    });
    if session.messages.prints.is_empty() {
        ui.weak("Nothing yet. A script's print(..) shows here and in the terminal.");
        return;
    }
    ui.spacing_mut().item_spacing.y = 0.0;
    let line_height = ui.text_style_height(&TextStyle::Monospace);
    let scroll = ScrollArea::vertical().max_height(line_height * OUTPUT_LINES as f32).auto_shrink([false, true]);
    let scroll = scroll.min_scrolled_height(0.0);
    scroll.stick_to_bottom(true).show_rows(ui, line_height, session.messages.prints.len(), |ui, lines| {
        for line in session.messages.prints.range(lines) {
            ui.add(Label::new(one_line(line)).truncate());
        }
    });
}

pub fn variables(ui: &mut Ui, session: &Session) {
    for (script, variables) in &session.playback.snapshot().variables {
        ui.label(RichText::new(file_name(script)).small().weak());
        for (name, value) in variables {
            widgets::row(ui, name, "", |ui| ui.add(Label::new(one_line(value).color(theme::DRIVEN)).truncate()));
        }
    }
}
