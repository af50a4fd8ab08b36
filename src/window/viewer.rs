//! A window with a scene in it: where each event goes, and when a frame is due.

use std::time::{Duration, Instant};

use glam::UVec2;
use winit::event::WindowEvent;
use winit::window::Fullscreen;

use super::Screen;
use super::display::recovery::Recovery;
use super::display::screenshot;
use super::display::stand_in::StandIn;
use super::input::controls::Controls;
use super::input::keys::Action;
use super::session::Session;
use super::ui::Interface;
use crate::player::{Command, Pace};
use crate::render::Failure;
use crate::viewing::canvas::Shown;

/// The wait before asking again for a frame that could not be had.
const RETRY_FRAME: Duration = Duration::from_millis(16);
/// X11 sends no event for minimising, and asking takes a round trip.
const MINIMISED_CHECK: Duration = Duration::from_millis(500);

pub struct Viewer {
    pub session: Session,
    controls: Controls,
    /// Made when it is first needed, so that a bare window pays nothing for it.
    interface: Option<Interface>,
    screen: Screen,
    recovery: Recovery,
    /// The last frame that was drawn, to show while the pipelines of a newer one are built.
    stand_in: Option<StandIn>,
    size: UVec2,
    title: String,
    is_fullscreen: bool,
    /// Whether the window is wholly covered or minimised. It draws nothing then, and so the clock rests.
    is_hidden: bool,
    minimised_checked_at: Instant,
    /// Whether anything has happened since the last `update`.
    is_stale: bool,
    /// Whether the last frame failed, so that another is due whatever has changed.
    owes_frame: bool,
    earliest_frame: Instant,
}

impl Viewer {
    pub fn new(screen: Screen, session: Session) -> Self {
        let size = screen.window.inner_size();
        Self {
            session,
            controls: Controls::default(),
            interface: None,
            screen,
            recovery: Recovery::default(),
            stand_in: None,
            size: UVec2::new(size.width, size.height),
            title: String::new(),
            is_fullscreen: false,
            is_hidden: false,
            minimised_checked_at: Instant::now(),
            is_stale: true,
            owes_frame: false,
            earliest_frame: Instant::now(),
        }
    }

    pub fn handle(&mut self, event: &WindowEvent) {
        match event {
            WindowEvent::RedrawRequested => return self.draw(),
            WindowEvent::CloseRequested => {
                self.session.perform(Action::Quit);
                // A task bar or a dock can close a window that is out of sight, and the question must be seen.
                if !self.session.requests.has_quit {
                    self.screen.window.set_minimized(false);
                    self.screen.window.focus_window();
                }
            }
            WindowEvent::DroppedFile(path) => self.session.ask_to_open(path),
            WindowEvent::Occluded(is_hidden) => self.is_hidden = *is_hidden,
            WindowEvent::Focused(true) => self.is_hidden = false,
            WindowEvent::Resized(size) => {
                (self.size, self.is_hidden) = (UVec2::new(size.width, size.height), false);
                self.screen.window.request_redraw();
            }
            _ => {}
        }
        // With nothing drawn, a click or a drag would change what the user cannot see.
        if self.recovery.has_stopped() && matches!(event, WindowEvent::MouseInput { state, .. } if state.is_pressed()) {
            return;
        }
        // Events queue up behind a slow frame. Update first, so that each press sees the effect of the one before.
        let is_press = matches!(event, WindowEvent::MouseInput { .. } | WindowEvent::KeyboardInput { .. });
        if is_press && self.is_stale {
            self.update();
        }
        let window = &self.screen.window;
        let pointer = self.session.mouse.pointer;
        let interface = self.interface.as_mut().filter(|_| !self.recovery.has_stopped());
        let is_taken = interface.is_some_and(|interface| interface.take(window, event, pointer));
        self.controls.handle(&mut self.session, event, window.scale_factor(), is_taken);
        self.is_stale = true;
        if is_press {
            self.update();
        }
    }

    /// Takes in what has happened, and asks for a frame if one is due. Returns when to be called again.
    pub fn catch_up(&mut self) -> Option<Instant> {
        let now = Instant::now();
        let next_update = |this: &Self| this.interface.as_ref().and_then(Interface::next_update);
        if self.session.follow_player() || self.is_stale || next_update(self).is_some_and(|due| due <= now) {
            self.update();
        }
        if self.screen.canvas.is_none() {
            let next_try = self.recovery.try_to_resume(&mut self.screen, &mut self.session, self.size);
            self.update();
            if self.screen.canvas.is_none() {
                return next_try;
            }
        }
        let canvas = self.screen.canvas.as_mut()?;
        let next_question = canvas.ask_after_frame(now);
        if canvas.is_waiting() && !canvas.is_building() && !self.owes_frame {
            self.earliest_frame = now;
        }
        let is_behind = self.owes_frame
            || canvas.is_behind(&self.session.picture_key())
            || self.interface.as_ref().is_some_and(Interface::is_behind);
        canvas.is_paused = self.session.playback.snapshot().paused;
        let wanted = if is_behind { Some(now) } else { canvas.next_pass_due() };
        // Sound plays on beside a picture that does not change, and so must be told when to rest.
        if self.session.playback.has_sound() {
            let is_in_sight = self.is_in_sight();
            self.session.playback.set_in_sight(is_in_sight);
        }
        let mut next_frame = wanted.filter(|_| self.is_in_sight()).map(|due| due.max(self.earliest_frame));
        if next_frame.take_if(|due| *due <= now).is_some() {
            self.screen.window.request_redraw();
        }
        next_update(self).into_iter().chain(next_frame).chain(next_question).min()
    }

    fn is_in_sight(&mut self) -> bool {
        if self.minimised_checked_at.elapsed() > MINIMISED_CHECK {
            self.minimised_checked_at = Instant::now();
            self.is_hidden |= self.screen.window.is_minimized() == Some(true);
        }
        !self.is_hidden && self.size.min_element() > 0
    }

    fn update(&mut self) {
        self.is_stale = false;
        let (session, window) = (&mut self.session, &self.screen.window);
        let placement = &mut session.view.placement;
        (placement.window, placement.pixels_per_point) = (self.size, window.scale_factor() as f32);
        self.controls.update(session);
        if std::mem::take(&mut session.requests.wants_screenshot) {
            screenshot::take(session, &self.screen, self.size);
        }
        if let Some(canvas) = self.screen.canvas.as_ref().filter(|_| !session.shown.is_bare) {
            self.interface.get_or_insert_with(|| Interface::new(window, canvas.gpu())).update(window, session);
            let (snapshot, pictures) = (session.playback.snapshot(), session.messages.draw_cost.pictures);
            self.is_stale |= session.glimpses.refresh((canvas.gpu(), canvas.buffers()), snapshot, pictures);
        }
        let is_midway = self.controls.is_dragging() || self.interface.as_ref().is_some_and(Interface::is_in_use);
        self.is_stale |= session.settle_edits(is_midway);

        if std::mem::replace(&mut self.is_fullscreen, session.shown.is_fullscreen()) != session.shown.is_fullscreen() {
            window.set_fullscreen(session.shown.is_fullscreen().then_some(Fullscreen::Borderless(None)));
        }
        let title = self.recovery.title(session);
        if self.title != title {
            window.set_title(&title);
            self.title = title;
        }
        if self.is_stale {
            self.update();
        }
    }

    fn draw(&mut self) {
        let failure = self.try_to_draw().err();
        let Some(canvas) = &self.screen.canvas else { return };
        if let Some(refusal @ Failure::Refused(_)) = failure.clone() {
            self.is_stale |= self.session.messages.set_device_problems(vec![refusal.into()]);
        }
        if canvas.is_lost() || failure == Some(Failure::OutOfMemory) {
            // Drop all that uses the lost device, or Direct3D would return that same device again.
            self.screen.close();
            (self.stand_in, self.is_stale) = (None, true);
            self.screen.is_short_of_memory |= failure == Some(Failure::OutOfMemory);
            self.recovery.note(failure, &mut self.session, self.size);
            // Drop the interface while drawing has stopped, or its unseen text fields would go on taking keys.
            self.interface.take_if(|_| self.recovery.has_stopped());
        }
    }

    fn try_to_draw(&mut self) -> Result<(), Failure> {
        let Some(canvas) = &mut self.screen.canvas else { return Ok(()) };
        (self.owes_frame, self.earliest_frame) = (true, Instant::now() + RETRY_FRAME);
        let space = self.session.playback.snapshot().frame.settings.color_space;
        let Some(target) = canvas.acquire(self.size, space)? else { return Ok(()) };
        // The clock starts with the first picture.
        let is_playing = self.stand_in.is_some();
        // `acquire` may have waited for the display, and a save may have come meanwhile.
        if self.session.follow_player() || self.is_stale {
            self.update();
        }
        if is_playing {
            self.session.playback.send(Command::NextFrame);
        }
        let (started, session) = (Instant::now(), &mut self.session);
        let frame = &session.playback.snapshot().frame;
        self.recovery.losses.follow(&frame.library);
        let stand_in = || self.stand_in.as_ref()?.moved_to(session);
        let (key, corner) = (session.picture_key(), session.view.placement.picture().corner);
        let shown = self.screen.show((&target, corner), (frame, &key), stand_in, self.interface.as_mut())?;
        let Some(canvas) = &self.screen.canvas else { return Ok(()) };
        let interval = if canvas.is_waiting() { RETRY_FRAME } else { canvas.frame_interval() };
        (self.owes_frame, self.earliest_frame) = (false, started + interval);
        self.is_stale |= session.playback.follow_buffers(canvas.simulation.tick_cost(), canvas.buffer_replay);
        if let Shown::Drawn { stats, problems } = shown {
            self.is_stale |= session.glimpses.are_wanted;
            if session.playback.has_sound() {
                session.playback.send(Command::Pace(Pace { drawing: started.elapsed(), interval }));
            }
            if !is_playing {
                session.playback.send(Command::NextFrame);
            }
            self.stand_in = Some(StandIn::of(session));
            self.is_stale |= session.messages.note_drawn(stats, problems, started.elapsed());
        }
        Ok(())
    }
}
