//! The event loop. The scene loads and the device opens on other threads while this one makes the window.

use std::path::PathBuf;
use std::rc::Rc;
use std::sync::Arc;
use std::thread::JoinHandle;

use winit::application::ApplicationHandler;
use winit::event::WindowEvent;
use winit::event_loop::{ActiveEventLoop, ControlFlow, EventLoopProxy};
use winit::window::WindowId;

use super::opening::Opening;
#[cfg(target_os = "macos")]
use super::quit;
use crate::diagnostic::Diagnostic;
use crate::player::{Command, Live, Start};
use crate::render::Gpu;
use crate::speaker;
use crate::window::session::Session;
use crate::window::viewer::Viewer;
use crate::window::{Desktop, News, Screen, Settings};

struct App<'a> {
    settings: Settings,
    scene: PathBuf,
    live: Rc<Live>,
    proxy: EventLoopProxy<()>,
    tell: &'a mut dyn FnMut(News),
    opening_gpu: Option<JoinHandle<Option<Gpu>>>,
    opening: Option<Opening>,
    /// Holds the screen until the scene has loaded and the viewer takes it.
    waiting_screen: Option<Screen>,
    viewer: Option<Viewer>,
    failure: Option<Diagnostic>,
}

impl Desktop {
    /// Plays a scene until its window is closed.
    pub fn play(self, start: Start, settings: Settings, tell: &mut dyn FnMut(News)) -> Result<(), Diagnostic> {
        let (scene, proxy) = (start.scene.clone(), self.event_loop.create_proxy());
        let live = Rc::new(Live::spawn(start, waker(&proxy))?);
        speaker::system_device().into_iter().for_each(|device| live.send(Command::Speaker(device)));
        #[cfg(target_os = "macos")]
        quit::listen(waker(&proxy));
        let mut app = App {
            settings,
            scene,
            live,
            proxy,
            tell,
            opening_gpu: self.opening_gpu,
            opening: None,
            waiting_screen: None,
            viewer: None,
            failure: None,
        };
        self.event_loop
            .run_app(&mut app)
            .map_err(|error| Diagnostic::error(format!("the display has gone: {error}")))?;
        app.failure.map_or(Ok(()), Err)
    }
}

fn waker(proxy: &EventLoopProxy<()>) -> impl Fn() + Send + Sync + 'static {
    let proxy = proxy.clone();
    // It fails only once the window has closed.
    move || proxy.send_event(()).unwrap_or_default()
}

impl App<'_> {
    fn open_screen(&mut self, event_loop: &ActiveEventLoop) -> Result<Screen, Diagnostic> {
        let (window, opening) = Opening::start(event_loop, self.settings.size)?;
        self.opening = Some(opening);
        let gpu = self.opening_gpu.take().and_then(|opening| opening.join().ok()?);
        let wake = Arc::new(waker(&self.proxy));
        Screen::open(Arc::new(window), event_loop.owned_display_handle(), gpu, self.settings, wake)
    }
}

impl ApplicationHandler for App<'_> {
    fn resumed(&mut self, event_loop: &ActiveEventLoop) {
        if self.waiting_screen.is_none() && self.viewer.is_none() {
            match self.open_screen(event_loop) {
                Ok(screen) => self.waiting_screen = Some(screen),
                Err(problem) => {
                    self.failure = Some(problem);
                    event_loop.exit();
                }
            }
        }
    }

    fn window_event(&mut self, event_loop: &ActiveEventLoop, _: WindowId, mut event: WindowEvent) {
        self.opening = self.opening.take().and_then(|opening| opening.follow(&mut event));
        match (&mut self.viewer, event) {
            (_, WindowEvent::Destroyed) | (None, WindowEvent::CloseRequested) => event_loop.exit(),
            (Some(viewer), event) => viewer.handle(&event),
            (None, _) => {}
        }
    }

    fn about_to_wait(&mut self, event_loop: &ActiveEventLoop) {
        if self.waiting_screen.is_some()
            && let Some(snapshot) = self.live.latest()
        {
            let session = Session::new(self.live.clone(), self.scene.clone(), snapshot, &self.settings);
            self.viewer = self.waiting_screen.take().map(|screen| Viewer::new(screen, session));
        }
        let Some(viewer) = &mut self.viewer else { return };
        #[cfg(target_os = "macos")]
        if quit::take_request() {
            viewer.handle(&WindowEvent::CloseRequested);
        }
        event_loop.set_control_flow(viewer.catch_up().map_or(ControlFlow::Wait, ControlFlow::WaitUntil));
        viewer.session.report(self.tell);
        #[cfg(target_os = "macos")]
        quit::refuse_while(viewer.session.editing.has_changes_to_lose());
        if viewer.session.requests.has_quit {
            event_loop.exit();
        }
    }

    /// Drops the surfaces, which must not outlive the display connection.
    fn exiting(&mut self, _: &ActiveEventLoop) {
        (self.waiting_screen, self.viewer) = (None, None);
    }
}
