//! A device cannot be taken from another process, so this test runs itself again to own a window.

use std::process::Command;
use std::sync::Arc;

use glam::UVec2;
use pinwheel::format::{Color, Scene};
use pinwheel::render::Quality;
use pinwheel::window::{PictureKey, Screen, Settings};
use pinwheel::world::Frame;
use winit::application::ApplicationHandler;
use winit::event::WindowEvent;
use winit::event_loop::{ActiveEventLoop, EventLoop};
use winit::platform::x11::EventLoopBuilderExtX11;
use winit::window::{Window, WindowId};

use super::LIME;
use crate::support::Display;

const IS_CHILD: &str = "PINWHEEL_TEST_OWNS_WINDOW";
const SIZE: UVec2 = UVec2::splat(64);

#[test]
fn a_lost_device_is_rebuilt_and_a_window_of_no_size_gets_no_frame() {
    if std::env::var_os(IS_CHILD).is_some() {
        let event_loop = EventLoop::builder().with_x11().with_any_thread(true).build().unwrap();
        return event_loop.run_app(&mut Survivor(None)).unwrap();
    }
    let display = Display::start(SIZE.x, SIZE.y);
    let mut this_test = Command::new(std::env::current_exe().unwrap());
    let _child = display.start_program(this_test.args(["window::lost_device", "--nocapture"]).env(IS_CHILD, "1"));
    display.wait_for_center(LIME);
}

struct Survivor(Option<Screen>);

fn draw(screen: &mut Screen, target: &wgpu::SurfaceTexture, background: u32) {
    let settings = Scene { background: Color::hex(background), ..Scene::default() }.settings();
    let frame = Frame { settings: Arc::new(settings), ..Frame::default() };
    screen.draw(&target.texture, &frame, &PictureKey::default(), true);
}

fn lose_device(screen: &Screen) {
    screen.gpu().device.destroy();
    screen.gpu().wait();
}

impl ApplicationHandler for Survivor {
    fn resumed(&mut self, event_loop: &ActiveEventLoop) {
        let attributes = Window::default_attributes().with_inner_size(winit::dpi::PhysicalSize::new(SIZE.x, SIZE.y));
        let window = Arc::new(event_loop.create_window(attributes).unwrap());
        let settings =
            Settings { size: None, vsync: false, is_bare: true, is_built_in: false, quality: Quality::default() };
        let mut screen =
            Screen::open(window, event_loop.owned_display_handle(), None, settings, Arc::new(|| ())).unwrap();
        assert!(screen.acquire(UVec2::new(64, 0)).is_none() && !screen.is_lost());

        // Once between frames, and once in the middle of one.
        for is_midway in [false, true] {
            let target = screen.acquire(SIZE).unwrap();
            draw(&mut screen, &target, 0xff0000);
            if is_midway {
                lose_device(&screen);
            }
            screen.present(target);
            lose_device(&screen);
            assert!(screen.acquire(SIZE).is_none() && screen.is_lost());
            screen.rebuild().unwrap();
        }
        self.0 = Some(screen);
    }

    fn window_event(&mut self, _: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        if let (Some(screen), WindowEvent::RedrawRequested) = (&mut self.0, event) {
            let target = screen.acquire(SIZE).unwrap();
            draw(screen, &target, 0x00ff00);
            screen.present(target);
        }
    }
}
