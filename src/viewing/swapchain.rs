//! A surface: keeping it the right size, and getting a picture onto it.

use std::cell::OnceCell;

use glam::UVec2;
use wgpu::util::{TextureBlitter, TextureBlitterBuilder};
use wgpu::{CurrentSurfaceTexture, PresentMode, TextureFormat, TextureUsages};

use crate::diagnostic::Diagnostic;
use crate::format::ColorSpace;
use crate::render::Gpu;

/// Behind the panels and around the picture. It is not black, so that the edges of a black picture show.
const BACKDROP: wgpu::Color = wgpu::Color { r: 15.0 / 255.0, g: 17.0 / 255.0, b: 21.0 / 255.0, a: 1.0 };

pub struct Swapchain {
    /// Kept until it is presented, however many attempts that takes. Vulkan has no way to hand it back.
    acquired: Option<wgpu::SurfaceTexture>,
    surface: wgpu::Surface<'static>,
    pub gpu: Gpu,
    configuration: wgpu::SurfaceConfiguration,
    is_configured: bool,
    is_lost: bool,
    /// Whether it can be viewed as sRGB and copied to, which in OpenGL it cannot.
    is_direct: bool,
    /// What stands in for copying there.
    blitter: OnceCell<TextureBlitter>,
}

/// WebGL cannot copy between sRGB and plain textures. So there the surface takes the picture's format, and its size.
const FOLLOWS_PICTURE: bool = cfg!(target_family = "wasm");

impl Swapchain {
    pub fn new(gpu: Gpu, surface: wgpu::Surface<'static>, vsync: bool) -> Result<Self, Diagnostic> {
        let capabilities = surface.get_capabilities(&gpu.adapter);
        let is_plain = |format: &TextureFormat| matches!(format, TextureFormat::Bgra8Unorm | TextureFormat::Rgba8Unorm);
        let format = capabilities.formats.iter().copied().find(is_plain).ok_or_else(|| {
            Diagnostic::error("this display cannot show 8-bit colour").hint("give it a depth of 24 bits")
        })?;
        let flags = gpu.adapter.get_downlevel_capabilities().flags;
        // wgpu understates what WebGPU allows.
        let is_webgpu = gpu.adapter.get_info().backend == wgpu::Backend::BrowserWebGpu;
        let usages = if is_webgpu { TextureUsages::COPY_DST } else { capabilities.usages };
        let is_direct =
            flags.contains(wgpu::DownlevelFlags::SURFACE_VIEW_FORMATS) && usages.contains(TextureUsages::COPY_DST);
        let configuration = wgpu::SurfaceConfiguration {
            usage: TextureUsages::RENDER_ATTACHMENT | (usages & (TextureUsages::COPY_DST | TextureUsages::COPY_SRC)),
            format,
            color_space: wgpu::SurfaceColorSpace::Auto,
            width: 0,
            height: 0,
            present_mode: if vsync { PresentMode::AutoVsync } else { PresentMode::AutoNoVsync },
            // Each frame in the queue would delay a save or a drag by that much.
            desired_maximum_frame_latency: 1,
            alpha_mode: wgpu::CompositeAlphaMode::Auto,
            view_formats: Vec::from_iter(is_direct.then(|| format.add_srgb_suffix())),
        };
        let blitter = OnceCell::new();
        Ok(Self {
            acquired: None,
            surface,
            gpu,
            configuration,
            is_configured: false,
            is_lost: false,
            is_direct,
            blitter,
        })
    }

    /// Never an sRGB format.
    pub fn format(&self) -> TextureFormat {
        self.configuration.format.remove_srgb_suffix()
    }

    /// The format that a picture is drawn in.
    pub fn format_for(&self, space: ColorSpace) -> TextureFormat {
        match space {
            ColorSpace::Linear => self.format().add_srgb_suffix(),
            ColorSpace::Display => self.format(),
        }
    }

    /// Whether the renderer can draw straight onto it.
    pub fn can_be_drawn_on(&self) -> bool {
        self.is_direct || FOLLOWS_PICTURE
    }

    /// Whether the surface is lost. The device may still work.
    pub fn is_lost(&self) -> bool {
        self.is_lost
    }

    /// The texture to draw the next frame on, unless none can be had now. `size` is not zero.
    pub fn acquire(&mut self, size: UVec2, space: ColorSpace) -> Option<wgpu::Texture> {
        let mut is_resized = size != UVec2::new(self.configuration.width, self.configuration.height);
        let format = self.format_for(space);
        if FOLLOWS_PICTURE && !self.is_direct && self.configuration.format != format {
            (self.configuration.format, is_resized) = (format, true);
            self.blitter.take();
        }
        if is_resized {
            self.let_go(|_, unwanted| drop(unwanted));
        }
        if self.acquired.is_none() {
            // Set first, so that the surface counts as lost if wgpu panics below, as after a failed `configure`.
            self.is_lost = true;
            if is_resized || !self.is_configured {
                (self.configuration.width, self.configuration.height) = size.into();
                self.surface.configure(&self.gpu.device, &self.configuration);
            }
            let acquired = self.surface.get_current_texture();
            self.is_configured =
                !matches!(acquired, CurrentSurfaceTexture::Suboptimal(_) | CurrentSurfaceTexture::Outdated);
            self.is_lost = matches!(acquired, CurrentSurfaceTexture::Lost | CurrentSurfaceTexture::Validation);
            if let CurrentSurfaceTexture::Success(texture) | CurrentSurfaceTexture::Suboptimal(texture) = acquired {
                self.acquired = Some(texture);
            }
        }
        self.acquired.as_ref().map(|acquired| acquired.texture.clone())
    }

    pub fn present(&mut self) {
        self.let_go(wgpu::Queue::present);
    }

    /// Call it after a frame that may not have been presented. A page's texture lasts only until the program returns.
    #[cfg(feature = "web")]
    pub fn discard(&mut self) {
        self.let_go(|_, unwanted| drop(unwanted));
    }

    fn let_go(&mut self, way: impl FnOnce(&wgpu::Queue, wgpu::SurfaceTexture)) {
        let Some(acquired) = self.acquired.take() else { return };
        let texture = acquired.texture.clone();
        way(&self.gpu.queue, acquired);
        // A lost device can neither show nor discard a frame, and a surface panics if it is dropped while one is left.
        if !cfg!(target_family = "wasm") {
            texture.destroy();
        }
    }

    /// A texture that the renderer can draw on, and that `copy` takes.
    pub fn texture(&self, size: UVec2, format: TextureFormat) -> wgpu::Texture {
        let both_views = [format.add_srgb_suffix(), format.remove_srgb_suffix()];
        self.gpu.device.create_texture(&wgpu::TextureDescriptor {
            label: Some("window's picture"),
            size: wgpu::Extent3d { width: size.x, height: size.y, depth_or_array_layers: 1 },
            mip_level_count: 1,
            sample_count: 1,
            dimension: wgpu::TextureDimension::D2,
            format,
            usage: TextureUsages::RENDER_ATTACHMENT
                | TextureUsages::TEXTURE_BINDING
                | TextureUsages::COPY_SRC
                | TextureUsages::COPY_DST,
            view_formats: if self.is_direct { &both_views } else { &[] },
        })
    }

    /// Copies bytes as they are, whether or not `picture` is sRGB, and fills the rest of `target` with the backdrop,
    /// which is black for bars.
    pub fn copy(&self, picture: &wgpu::Texture, target: &wgpu::Texture, corner: UVec2, has_bars: bool) {
        let backdrop = if has_bars { wgpu::Color::BLACK } else { BACKDROP };
        let mut encoder = self.gpu.device.create_command_encoder(&Default::default());
        let blit = |encoder: &mut wgpu::CommandEncoder, source: &wgpu::Texture| {
            let blitter = self.blitter.get_or_init(|| TextureBlitter::new(&self.gpu.device, target.format()));
            let [from, to] = [source, target].map(|texture| texture.create_view(&Default::default()));
            blitter.copy(&self.gpu.device, encoder, &from, &to);
        };
        if FOLLOWS_PICTURE && !self.is_direct {
            blit(&mut encoder, picture);
            self.gpu.queue.submit([encoder.finish()]);
            return;
        }
        let plain = if self.is_direct { target.clone() } else { self.texture(pixels_of(target), self.format()) };
        if picture.size() != target.size() {
            encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
                label: Some("backdrop"),
                color_attachments: &[Some(wgpu::RenderPassColorAttachment {
                    view: &plain.create_view(&Default::default()),
                    depth_slice: None,
                    resolve_target: None,
                    ops: wgpu::Operations { load: wgpu::LoadOp::Clear(backdrop), store: wgpu::StoreOp::Store },
                })],
                ..Default::default()
            });
        }
        // The target is smaller than a window that exceeds the device's limits.
        let UVec2 { x, y } = corner.min(pixels_of(target) - pixels_of(picture));
        let place = wgpu::TexelCopyTextureInfo { origin: wgpu::Origin3d { x, y, z: 0 }, ..plain.as_image_copy() };
        encoder.copy_texture_to_texture(picture.as_image_copy(), place, picture.size());
        if !self.is_direct {
            blit(&mut encoder, &plain);
        }
        self.gpu.queue.submit([encoder.finish()]);
    }
}

/// A small picture, and what enlarges it.
pub struct Stretcher {
    pub small: wgpu::Texture,
    blitter: TextureBlitter,
    format: TextureFormat,
}

impl Stretcher {
    pub fn new(swapchain: &Swapchain, size: UVec2, format: TextureFormat) -> Self {
        // Plain bytes are much quicker to filter in software.
        let viewed = if swapchain.is_direct { swapchain.format() } else { format };
        let blitter = TextureBlitterBuilder::new(&swapchain.gpu.device, viewed).sample_type(wgpu::FilterMode::Linear);
        Self { small: swapchain.texture(size, format), blitter: blitter.build(), format: viewed }
    }

    pub fn suits(&self, size: UVec2, format: TextureFormat) -> bool {
        pixels_of(&self.small) == size && self.small.format() == format
    }

    pub fn stretch(&self, gpu: &Gpu, onto: &wgpu::Texture) {
        let descriptor = wgpu::TextureViewDescriptor { format: Some(self.format), ..Default::default() };
        let [from, to] = [&self.small, onto].map(|texture| texture.create_view(&descriptor));
        let mut encoder = gpu.device.create_command_encoder(&Default::default());
        self.blitter.copy(&gpu.device, &mut encoder, &from, &to);
        gpu.queue.submit([encoder.finish()]);
    }
}

pub fn pixels_of(texture: &wgpu::Texture) -> UVec2 {
    UVec2::new(texture.width(), texture.height())
}

impl Drop for Swapchain {
    fn drop(&mut self) {
        self.let_go(|_, unwanted| drop(unwanted));
    }
}
