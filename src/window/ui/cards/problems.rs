//! The strip along the bottom: what is wrong until it is fixed, and conflicts with the user's editor.

use egui::text::{LayoutJob, TextFormat};
use egui::{Color32, FontId, Frame, Label, RichText, ScrollArea, Stroke, Ui};

use crate::diagnostic::{Diagnostic, Place};
use crate::edit::{Cause, Conflict, Operation};
use crate::format::Step;
use crate::source::file_name;
use crate::window::input::keys::Action;
use crate::window::session::Session;
use crate::window::ui::theme;

/// The most problems that the strip lists. The terminal shows them all.
const MAX_SHOWN: usize = 20;
/// How many characters of a long line are quoted before the problem, and of it, and after it.
const QUOTED: usize = 48;

#[derive(Default)]
pub struct Problems {
    all: Vec<Diagnostic>,
    /// The place and the quoted line of the first few, which take a search of the text to find.
    located: Vec<(Option<String>, Option<LayoutJob>)>,
}

impl Problems {
    /// Says whether there is anything to show.
    pub fn follow(&mut self, session: &Session) -> bool {
        let problems = session.problems();
        if self.all != problems {
            self.located = problems.iter().take(MAX_SHOWN).map(|problem| (place(problem), quote(problem))).collect();
            self.all = problems;
        }
        !self.all.is_empty() || !session.editing.conflicts().is_empty()
    }

    pub fn frame(&self) -> Frame {
        theme::card().stroke(Stroke::new(1.0, self.all.first().map_or(theme::WARNING, color_of)))
    }

    pub fn show(&self, ui: &mut Ui, session: &mut Session) {
        ScrollArea::vertical().auto_shrink([false, true]).min_scrolled_height(0.0).show(ui, |ui| {
            ui.spacing_mut().interact_size.y = 16.0;
            for conflict in session.editing.conflicts().to_vec() {
                ui.horizontal_wrapped(|ui| conflict_row(ui, session, &conflict));
            }
            for (index, (problem, (place, quote))) in self.all.iter().zip(&self.located).enumerate() {
                if index > 0 {
                    ui.separator();
                }
                ui.horizontal_wrapped(|ui| {
                    ui.colored_label(color_of(problem), if problem.is_error() { "Error" } else { "Warning" });
                    ui.colored_label(Color32::WHITE, &problem.message);
                    let link = place.as_ref().map(|place| ui.link(place).on_hover_text(Action::OpenSource.tooltip()));
                    if link.is_some_and(|link| link.clicked()) {
                        session.open_problem(problem);
                    }
                });
                if let Some(quote) = quote {
                    ui.add(Label::new(quote.clone()).truncate());
                }
                if let Some(hint) = &problem.hint {
                    ui.weak(format!("Hint: {hint}"));
                }
            }
            if self.all.len() > MAX_SHOWN {
                ui.weak(format!("The terminal lists {} more.", self.all.len() - MAX_SHOWN));
            }
        });
    }
}

fn color_of(problem: &Diagnostic) -> Color32 {
    if problem.is_error() { theme::ERROR } else { theme::WARNING }
}

fn place(problem: &Diagnostic) -> Option<String> {
    let (name, (line, column)) = (file_name(problem.file()?), problem.line_and_column());
    Some(match *problem.place {
        Place::Text(..) => format!("{name}:{line}:{column}"),
        Place::File(_, Some(_)) => format!("{name}:{line}"),
        _ => name.into_owned(),
    })
}

/// The problem's line, with the part at fault underlined.
fn quote(problem: &Diagnostic) -> Option<LayoutJob> {
    let Place::Text(source, range) = &*problem.place else { return None };
    let is_in_line = |character: &char| !matches!(character, '\r' | '\n');
    let line_from = |start: usize, end: usize| -> String {
        source.text[start..end].chars().take_while(is_in_line).take(QUOTED).collect()
    };
    let before: Vec<_> = source.text[..range.start].chars().rev().take_while(is_in_line).take(QUOTED).collect();
    let before: String = before.into_iter().rev().skip_while(|character| character.is_whitespace()).collect();
    let fault = line_from(range.start, range.end);
    let after = line_from(range.start + fault.len(), source.text.len());

    let plain = TextFormat::simple(FontId::monospace(12.0), theme::TEXT);
    let marked =
        TextFormat { color: color_of(problem), underline: Stroke::new(1.0, color_of(problem)), ..plain.clone() };
    let mut line = LayoutJob::default();
    line.append(&before, 12.0, plain.clone());
    line.append(if fault.is_empty() { "\u{a0}" } else { &fault }, 0.0, marked);
    line.append(&after, 0.0, plain);
    (!line.text.trim().is_empty()).then_some(line)
}

fn conflict_row(ui: &mut Ui, session: &mut Session, conflict: &Conflict) {
    let spell = |ron: &Option<String>| -> String {
        let ron = ron.as_deref().unwrap_or("left out");
        ron.chars().take(QUOTED).chain(ron.chars().nth(QUOTED).map(|_| '…')).collect()
    };
    let (value, file) = (Step::spell(&conflict.steps), file_name(&conflict.path));
    ui.colored_label(theme::WARNING, "Conflict");
    let (mine, theirs) = (spell(&conflict.mine), spell(&conflict.theirs));
    let drop_it = ("Drop the change".to_owned(), false);
    let deed = match conflict.operation {
        Operation::Set => format!("set it to {mine}"),
        Operation::Insert => format!("add {mine}"),
        Operation::Remove => "delete it".to_owned(),
        Operation::Move => format!("move it to {mine}"),
        Operation::Rename => format!("rename it to {mine}"),
    };
    let choices = match conflict.cause {
        Cause::Changed => {
            ui.label(format!("Your editor changed {value} in {file} too."));
            let mine = if conflict.operation == Operation::Set { mine } else { deed };
            vec![(format!("Keep the panel's: {mine}"), true), (format!("Take the file's: {theirs}"), false)]
        }
        Cause::Unsure => {
            ui.label(format!("Your editor replaced what you had changed in {file}. Is it now {value} ({theirs})?"));
            vec![(format!("Yes, {deed}"), true), drop_it]
        }
        Cause::Taken => {
            ui.label(format!("Your editor used the same name or time in {file} as you did for {value}: {theirs}."));
            vec![(format!("Delete that, and {deed}"), true), drop_it]
        }
        Cause::Gone => {
            ui.label(format!("Your editor removed something from {file} that your change to {value} needs: {deed}."));
            vec![drop_it]
        }
    };
    for (choice, keep_mine) in choices {
        if ui.button(RichText::new(choice)).clicked() {
            session.editing.resolve(conflict, keep_mine);
        }
    }
}
