//! A window, which outlives the devices that draw in it.

use std::sync::Arc;

use winit::event_loop::OwnedDisplayHandle;
use winit::window::Window;

use super::canvas::{Canvas, Wake};
use crate::diagnostic::Diagnostic;
use crate::render::Gpu;
use crate::window::Settings;

pub struct Screen {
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
        let mut screen = Self { canvas: None, window, display, settings, is_short_of_memory: false, wake };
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
        let mut canvas = Canvas::new(gpu, surface, self.window.clone(), self.settings, self.wake.clone())?;
        if self.is_short_of_memory {
            canvas.simulation.checkpoint_bytes = 0;
        }
        self.canvas = Some(canvas);
        Ok(())
    }
}
