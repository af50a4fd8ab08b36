//! A window with a renderer: it draws the scene only when that would look different, and outlives its device.

use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use glam::UVec2;
use winit::event_loop::OwnedDisplayHandle;
use winit::window::Window;

use super::Settings;
use super::swapchain::Swapchain;
use crate::diagnostic::Diagnostic;
use crate::format::ColorSpace;
use crate::render::{Gpu, Overlays, Renderer};
use crate::world::{Frame, View};

const SOFTWARE_FRAME: Duration = Duration::from_micros(16_667);

/// All that tells one picture in the window from another.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct PictureKey {
    /// Changes with the frame.
    pub picture: u64,
    pub view: View,
    pub overlays: Overlays,
}

pub struct Screen {
    renderer: Renderer,
    /// The last picture, for as long as an interface is drawn over it. Hovering a button then costs only a copy.
    kept: Option<wgpu::Texture>,
    drawn: Option<PictureKey>,
    /// Set when a saved shader has been built, which changes the picture of the same key.
    has_new_shader: Arc<AtomicBool>,
    swapchain: Swapchain,
    window: Arc<Window>,
    display: OwnedDisplayHandle,
    settings: Settings,
    wake: Arc<dyn Fn() + Send + Sync>,
}

impl Screen {
    /// `opened` is used if it can show this window. `wake` is called from another thread when `is_behind` has become true by itself.
    pub fn open(
        window: Arc<Window>,
        display: OwnedDisplayHandle,
        opened: Option<Gpu>,
        settings: Settings,
        wake: Arc<dyn Fn() + Send + Sync>,
    ) -> Result<Self, Diagnostic> {
        // OpenGL must know the display from the start.
        let suited = opened.filter(|gpu| gpu.adapter.get_info().backend != wgpu::Backend::Gl).and_then(|gpu| {
            let surface = gpu.instance.create_surface(window.clone()).ok()?;
            gpu.adapter.is_surface_supported(&surface).then_some((gpu, surface))
        });
        let (gpu, surface) = suited.map_or_else(|| Gpu::for_surface(display.clone(), window.clone()), Ok)?;
        let mut renderer = Renderer::new(&gpu, settings.quality);
        let has_new_shader = Arc::new(AtomicBool::new(false));
        let (built, wake_when_built) = (has_new_shader.clone(), wake.clone());
        renderer.build_in_background(move || {
            built.store(true, Ordering::Release);
            wake_when_built();
        });
        let swapchain = Swapchain::new(gpu, surface, settings.vsync)?;
        Ok(Self { renderer, kept: None, drawn: None, has_new_shader, swapchain, window, display, settings, wake })
    }

    pub fn window(&self) -> &Arc<Window> {
        &self.window
    }

    pub fn gpu(&self) -> &Gpu {
        &self.swapchain.gpu
    }

    pub fn renderer(&self) -> &Renderer {
        &self.renderer
    }

    pub fn settings(&self) -> &Settings {
        &self.settings
    }

    /// The least time from one frame to the next. A software driver never waits for the display by itself.
    pub fn frame_interval(&self) -> Duration {
        if self.settings.vsync && self.gpu().is_software() { SOFTWARE_FRAME } else { Duration::ZERO }
    }

    pub fn format(&self) -> wgpu::TextureFormat {
        self.swapchain.format()
    }

    /// Whether the device or the surface has gone, so that nothing can be drawn before `rebuild`.
    pub fn is_lost(&self) -> bool {
        self.swapchain.is_lost()
    }

    pub fn rebuild(&mut self) -> Result<(), Diagnostic> {
        *self = Self::open(self.window.clone(), self.display.clone(), None, self.settings, self.wake.clone())?;
        Ok(())
    }

    /// Whether the last picture is not that of `key`.
    pub fn is_behind(&self, key: &PictureKey) -> bool {
        self.drawn.as_ref() != Some(key) || self.has_new_shader.load(Ordering::Acquire)
    }

    /// The texture for the next frame of a window of this size, if one can be had now.
    pub fn acquire(&mut self, size: UVec2) -> Option<wgpu::SurfaceTexture> {
        let size = size.min(UVec2::splat(self.gpu().device.limits().max_texture_dimension_2d));
        (size.min_element() > 0 && !self.is_lost()).then(|| self.swapchain.acquire(size))?
    }

    /// Puts the picture on `target`, and says whether the scene had to be drawn for it. `keep` spares that next time.
    pub fn draw(&mut self, target: &wgpu::Texture, frame: &Frame, key: &PictureKey, keep: bool) -> bool {
        let format = match frame.settings.color_space {
            ColorSpace::Linear => self.format().add_srgb_suffix(),
            ColorSpace::Display => self.format(),
        };
        let keep = keep || !self.swapchain.is_direct();
        self.kept.take_if(|kept| !keep || kept.size() != target.size() || kept.format() != format);
        let must_draw = self.kept.is_none() || self.is_behind(key);
        if keep && self.kept.is_none() {
            self.kept = Some(self.swapchain.texture_like(target, format));
        }
        if must_draw {
            self.has_new_shader.store(false, Ordering::Release);
            self.renderer.draw(frame, &key.view, self.kept.as_ref().unwrap_or(target), &key.overlays);
            self.drawn = Some(key.clone());
        }
        if let Some(kept) = &self.kept {
            self.swapchain.copy(kept, target);
        }
        must_draw
    }

    pub fn present(&self, target: wgpu::SurfaceTexture) {
        if self.is_lost() {
            // A lost device can neither show nor discard the frame, and a surface that still holds one panics when
            // it is dropped. wgpu lets go of a frame only while unwinding, which this does without a message.
            return drop(catch_unwind(AssertUnwindSafe(move || {
                let _released = target;
                resume_unwind(Box::new(()))
            })));
        }
        self.window.pre_present_notify();
        self.gpu().queue.present(target);
    }
}
