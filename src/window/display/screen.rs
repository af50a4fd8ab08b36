//! A window, which outlives the devices that draw in it.

use std::cell::LazyCell;
use std::sync::Arc;

use winit::event_loop::OwnedDisplayHandle;
use winit::window::Window;

use super::painter::{Painter, painter};
use crate::diagnostic::Diagnostic;
use crate::render::{Failure, Gpu};
use crate::threads::pipeline_workers;
use crate::viewing::canvas::{Canvas, PictureKey, Shown, Wake};
use crate::window::Settings;
use crate::window::ui::Interface;
use crate::world::Frame;

pub struct Screen {
    /// There is one for as long as there is a canvas.
    painter: Option<Painter>,
    /// `None` after a device failure, until `reopen`.
    pub canvas: Option<Canvas>,
    pub window: Arc<Window>,
    display: OwnedDisplayHandle,
    pub settings: Settings,
    /// Set once a device has run out of memory. Later ones keep no checkpoints of buffers.
    pub is_short_of_memory: bool,
    wake: Wake,
}

impl Screen {
    /// `opened` is used if it can show this window. `wake` is called from other threads when a pipeline has been built.
    pub fn open(
        window: Arc<Window>,
        display: OwnedDisplayHandle,
        opened: Option<Gpu>,
        settings: Settings,
        wake: Wake,
    ) -> Result<Self, Diagnostic> {
        // An OpenGL device cannot be reused, as it must be opened with the display.
        let suited = opened.filter(|gpu| gpu.adapter.get_info().backend != wgpu::Backend::Gl).and_then(|gpu| {
            let surface = gpu.instance.create_surface(window.clone()).ok()?;
            gpu.adapter.is_surface_supported(&surface).then_some((gpu, surface))
        });
        let mut screen =
            Self { painter: None, canvas: None, window, display, settings, is_short_of_memory: false, wake };
        match suited {
            Some((gpu, surface)) => screen.draw_with(gpu, surface)?,
            None => screen.reopen()?,
        }
        Ok(screen)
    }

    pub fn reopen(&mut self) -> Result<(), Diagnostic> {
        let (gpu, surface) = Gpu::for_surface(self.display.clone(), self.window.clone())?;
        self.draw_with(gpu, surface)
    }

    fn draw_with(&mut self, gpu: Gpu, surface: wgpu::Surface<'static>) -> Result<(), Diagnostic> {
        let workers = pipeline_workers();
        let mut canvas = Canvas::new(gpu, surface, self.settings.manner, workers.clone(), self.wake.clone())?;
        self.painter = Some(painter(&canvas, (!self.settings.is_bare).then_some(&workers)));
        if self.is_short_of_memory {
            canvas.simulation.checkpoint_bytes = 0;
        }
        self.canvas = Some(canvas);
        Ok(())
    }

    /// Drops all that is on the device.
    pub fn close(&mut self) {
        (self.painter, self.canvas) = (None, None);
    }

    /// As `Canvas::show`, with the interface over the picture.
    pub fn show(
        &mut self,
        (target, corner): (&wgpu::Texture, glam::UVec2),
        (frame, key): (&Frame, &PictureKey),
        stand_in: impl FnOnce() -> Option<Frame>,
        interface: Option<&mut Interface>,
    ) -> Result<Shown, Failure> {
        let Some((canvas, painter)) = self.canvas.as_mut().zip(self.painter.as_mut()) else {
            return Ok(Shown::Earlier);
        };
        let (gpu, is_covered) = (canvas.gpu().clone(), interface.as_ref().is_some_and(|it| it.shows_anything()));
        let finish = || {
            match interface {
                Some(interface) if is_covered => {
                    LazyCell::force_mut(painter).iter_mut().for_each(|painter| interface.paint(&gpu, painter, target));
                }
                Some(interface) => interface.paint_nothing(),
                None => {}
            }
            // Do not present a frame if any of its drawing has failed.
            gpu.attempt(|| ()).map(|()| self.window.pre_present_notify())
        };
        let shown = canvas.show(target, corner, frame, key, stand_in, (is_covered, finish));
        canvas.note_finished();
        shown
    }
}
