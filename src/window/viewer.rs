//! A window with a scene in it: where each event goes, and when a frame is due.

use std::time::{Duration, Instant};

use glam::UVec2;
use winit::event::WindowEvent;
use winit::window::Fullscreen;

use super::controls::Controls;
use super::keys::Action;
use super::session::Session;
use super::ui::Interface;
use super::{Screen, screenshot};
use crate::player::Command;

/// The wait before asking again for a frame that could not be had.
const RETRY_FRAME: Duration = Duration::from_millis(16);
/// The least time between two new devices, in case the scene itself is what kills them.
const RETRY_DEVICE: Duration = Duration::from_secs(1);
/// X11 sends no event for minimising, and asking takes a round trip.
const MINIMISED_CHECK: Duration = Duration::from_millis(500);

pub struct Viewer {
    pub session: Session,
    controls: Controls,
    /// Made when it is first needed, so that a bare window pays nothing for it.
    interface: Option<Interface>,
    screen: Screen,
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
    rebuilt_at: Option<Instant>,
}

impl Viewer {
    pub fn new(screen: Screen, session: Session) -> Self {
        let size = screen.window().inner_size();
        Self {
            session,
            controls: Controls::default(),
            interface: None,
            screen,
            size: UVec2::new(size.width, size.height),
            title: String::new(),
            is_fullscreen: false,
            is_hidden: false,
            minimised_checked_at: Instant::now(),
            is_stale: true,
            owes_frame: false,
            earliest_frame: Instant::now(),
            rebuilt_at: None,
        }
    }

    pub fn handle(&mut self, event: &WindowEvent) {
        match event {
            WindowEvent::RedrawRequested => return self.draw(),
            WindowEvent::CloseRequested => self.session.perform(Action::Quit),
            WindowEvent::DroppedFile(path) => self.session.ask_to_open(path),
            WindowEvent::Occluded(is_hidden) => self.is_hidden = *is_hidden,
            WindowEvent::Focused(true) => self.is_hidden = false,
            WindowEvent::Resized(size) => {
                (self.size, self.is_hidden) = (UVec2::new(size.width, size.height), false);
                self.screen.window().request_redraw();
            }
            _ => {}
        }
        // Behind a slow frame, whole drags and words queue up. Each press must meet the interface that the last left.
        let is_press = matches!(event, WindowEvent::MouseInput { .. } | WindowEvent::KeyboardInput { .. });
        if is_press && self.is_stale {
            self.update();
        }
        let window = self.screen.window();
        let pointer = self.session.pointer;
        let is_taken = self.interface.as_mut().is_some_and(|interface| interface.take(window, event, pointer));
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
        let is_behind = self.owes_frame
            || self.screen.is_behind(&self.session.picture_key())
            || self.interface.as_ref().is_some_and(Interface::is_behind);
        let mut next_frame = (is_behind && self.is_in_sight()).then_some(self.earliest_frame);
        if next_frame.take_if(|due| *due <= now).is_some() {
            self.screen.window().request_redraw();
        }
        next_update(self).into_iter().chain(next_frame).min()
    }

    fn is_in_sight(&mut self) -> bool {
        if self.minimised_checked_at.elapsed() > MINIMISED_CHECK {
            self.minimised_checked_at = Instant::now();
            self.is_hidden |= self.screen.window().is_minimized() == Some(true);
        }
        !self.is_hidden && self.size.min_element() > 0
    }

    fn update(&mut self) {
        self.is_stale = false;
        let (session, window) = (&mut self.session, self.screen.window());
        session.size = self.size.max(UVec2::ONE).as_vec2() / window.scale_factor() as f32;
        self.controls.update(session);
        if std::mem::take(&mut session.wants_screenshot) {
            screenshot::take(session, &self.screen, self.size);
        }
        if !session.is_bare {
            self.interface.get_or_insert_with(|| Interface::new(&self.screen)).update(window, session);
        }
        let is_midway = self.controls.is_dragging() || self.interface.as_ref().is_some_and(Interface::is_in_use);
        self.is_stale |= session.settle_edits(is_midway);

        if std::mem::replace(&mut self.is_fullscreen, session.is_fullscreen) != session.is_fullscreen {
            window.set_fullscreen(session.is_fullscreen.then_some(Fullscreen::Borderless(None)));
        }
        let title = session.title();
        if self.title != title {
            window.set_title(&title);
            self.title = title;
        }
        if self.is_stale {
            self.update();
        }
    }

    fn draw(&mut self) {
        if self.screen.is_lost() {
            self.rebuild();
        }
        let Some(target) = self.screen.acquire(self.size) else {
            (self.owes_frame, self.earliest_frame) = (true, Instant::now() + RETRY_FRAME);
            return;
        };
        // That may have waited for the display, and a save may have come meanwhile.
        if self.session.follow_player() || self.is_stale {
            self.update();
        }
        self.session.send(Command::NextFrame);
        let started = Instant::now();
        let is_covered = self.interface.as_ref().is_some_and(Interface::shows_anything);
        let (frame, key) = (&self.session.snapshot.frame, self.session.picture_key());
        let drew_scene = self.screen.draw(&target.texture, frame, &key, is_covered);
        if let Some(interface) = self.interface.as_mut().filter(|_| !self.screen.is_lost()) {
            interface.paint(self.screen.gpu(), &target.texture);
        }
        self.screen.present(target);
        (self.owes_frame, self.earliest_frame) = (self.screen.is_lost(), started + self.screen.frame_interval());
        if drew_scene {
            self.is_stale |= self.session.note_drawn(self.screen.renderer(), started.elapsed());
        }
    }

    fn rebuild(&mut self) {
        if self.rebuilt_at.is_some_and(|at| at.elapsed() < RETRY_DEVICE) {
            return;
        }
        match self.screen.rebuild() {
            // Its textures went with the device.
            Ok(()) => self.interface = None,
            Err(problem) => drop(self.session.set_device_problems(vec![problem])),
        }
        (self.rebuilt_at, self.is_stale) = (Some(Instant::now()), true);
    }
}
