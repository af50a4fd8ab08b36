//! The controls on each side of the ruler: playing, stepping, the clock, the speed and the loop.

use egui::{Align2, Button, FontId, RichText, Sense, Ui, vec2};

use super::columns::{self, Row};
use crate::window::input::actions::SPEEDS;
use crate::window::input::keys::{Action, Element};
use crate::window::session::{Playback, Session};
use crate::window::ui::cards::toolbar::icon_button;
use crate::window::ui::icons::Icon;
use crate::window::ui::theme;

pub const BUTTON: f32 = 24.0;
pub const SPEED_WIDTH: f32 = 46.0;
const DIFFERS: &str = "A change while playing carried the run on, so an export of this moment may differ. \
    Click to work it out again from the start.";

/// Unless `is_full`, there is room only for playing and for opening the tracks.
pub fn show(ui: &mut Ui, session: &mut Session, row: Row, is_full: bool) {
    let mut left = columns::from_left(ui, row.name);
    left.spacing_mut().interact_size.y = BUTTON;
    let buttons = [
        (Icon::Restart, Action::Restart),
        (Icon::StepBack, Action::Step(-1)),
        (if session.playback.clock().paused { Icon::Play } else { Icon::Pause }, Action::PlayOrPause),
        (Icon::StepOn, Action::Step(1)),
    ];
    for (icon, action) in buttons.into_iter().filter(|(_, action)| is_full || *action == Action::PlayOrPause) {
        icon_button(&mut left, session, icon, action, false);
    }
    let mut right = columns::from_right(ui, row.tools);
    right.spacing_mut().interact_size.y = BUTTON;
    let is_open = session.shown.has(Element::Tracks);
    icon_button(&mut right, session, Icon::Tracks, Action::Toggle(Element::Tracks), is_open);
    if is_full {
        clock(&mut left, &mut session.playback);
        icon_button(&mut right, session, Icon::Loop, Action::ToggleLoop, session.playback.clock().loop_range.is_some());
        speed(&mut right, &mut session.playback);
        if session.playback.has_sound() {
            let is_muted = session.playback.is_muted();
            icon_button(
                &mut right,
                session,
                if is_muted { Icon::Muted } else { Icon::Sound },
                Action::ToggleMute,
                is_muted,
            );
        }
    }
}

fn clock(ui: &mut Ui, playback: &mut Playback) {
    let snapshot = playback.snapshot();
    let (rect, response) = ui.allocate_exact_size(vec2(ui.available_width() - 4.0, BUTTON), Sense::CLICK);
    let (text, color) = match playback.replay_progress() {
        Some(progress) => (format!("replay {:.0}%", progress * 100.0), theme::WARNING),
        None if snapshot.may_differ => (format!("≈{:.2} s", playback.shown_time), theme::WARNING),
        None => (format!("{:.2} s", playback.shown_time), theme::TEXT),
    };
    ui.painter().text(rect.right_center(), Align2::RIGHT_CENTER, text, FontId::monospace(12.0), color);
    if snapshot.may_differ && response.on_hover_text(DIFFERS).clicked() {
        playback.seek(playback.clock().time);
    }
}

fn speed(ui: &mut Ui, playback: &mut Playback) {
    let (spell, now) = (|speed: f64| format!("{speed}×"), playback.clock().speed);
    let color = if now == 1.0 { theme::TEXT } else { theme::ACCENT };
    let button = ui.add_sized([SPEED_WIDTH, BUTTON], Button::new(RichText::new(spell(now)).color(color)));
    egui::Popup::menu(&button.on_hover_text("Speed (- and +)")).width(SPEED_WIDTH).show(|ui| {
        let picked =
            SPEEDS.into_iter().rev().filter(|&speed| ui.selectable_label(speed == now, spell(speed)).clicked());
        if let Some(speed) = picked.last() {
            playback.set_speed(Some(speed));
        }
    });
}
