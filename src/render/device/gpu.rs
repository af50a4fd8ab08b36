//! Opening a graphics device.

use std::sync::{Arc, Mutex};

use wgpu::{Backends, InstanceDescriptor};

use super::adapter::{AdapterWish, is_software, may_have_card};
use super::failure::Health;
use crate::diagnostic::Diagnostic;
use crate::render::Tuning;

/// Cheap to clone.
#[derive(Clone, Debug)]
pub struct Gpu {
    pub instance: wgpu::Instance,
    pub adapter: wgpu::Adapter,
    pub device: wgpu::Device,
    pub queue: wgpu::Queue,
    pub tuning: Tuning,
    /// Whether it can mix the texels of a texture of 32-bit floats, which some phones cannot.
    pub filters_floats: bool,
    pub(super) health: Arc<Health>,
}

static SOFTWARE_LISTENER: Mutex<Option<fn(&str)>> = Mutex::new(None);

/// `listener` is given the adapter's name, once, when the first renderer that draws in software is made.
pub fn when_drawing_in_software(listener: fn(&str)) {
    *SOFTWARE_LISTENER.lock().unwrap() = Some(listener);
}

impl Gpu {
    pub fn headless() -> Result<Self, Diagnostic> {
        let start = |backends| Some((new_instance(backends, InstanceDescriptor::new_without_display_handle()), ()));
        Self::best(start, |_, ()| true).map(|(gpu, ())| gpu)
    }

    /// A device that can present to `window`, and the window's surface, not yet configured.
    pub fn for_surface(
        display: impl wgpu::wgt::WgpuHasDisplayHandle + Clone,
        window: impl Into<wgpu::SurfaceTarget<'static>> + Clone,
    ) -> Result<(Self, wgpu::Surface<'static>), Diagnostic> {
        let start = |backends| {
            let instance =
                new_instance(backends, InstanceDescriptor::new_with_display_handle(Box::new(display.clone())));
            instance.create_surface(window.clone()).ok().map(|surface| (instance, surface))
        };
        Self::best(start, wgpu::Adapter::is_surface_supported)
    }

    /// The browser's device for one of its two APIs, and a canvas's surface, not yet configured.
    #[cfg(all(feature = "web", target_family = "wasm"))]
    pub async fn for_canvas(
        canvas: web_sys::OffscreenCanvas,
        backends: Backends,
    ) -> Result<(Self, wgpu::Surface<'static>), Diagnostic> {
        let instance = new_instance(backends, InstanceDescriptor::new_without_display_handle());
        let surface = instance.create_surface(wgpu::SurfaceTarget::OffscreenCanvas(canvas));
        let surface = surface.map_err(|error| Diagnostic::error(error.to_string()))?;
        let wish = wgpu::RequestAdapterOptions { compatible_surface: Some(&surface), ..Default::default() };
        let adapter = instance.request_adapter(&wish).await.map_err(|error| Diagnostic::error(error.to_string()))?;
        Ok((Self::open(instance, adapter).await?, surface))
    }

    /// Opens the best adapter that will open. `start` makes an instance, and the surface that its adapters must suit.
    fn best<S>(
        start: impl Fn(Backends) -> Option<(wgpu::Instance, S)>,
        suits: impl Fn(&wgpu::Adapter, &S) -> bool,
    ) -> Result<(Self, S), Diagnostic> {
        let (wish, chosen) = (AdapterWish::from_environment(), Backends::from_env());
        let (mut surfaces, mut untried, mut names, mut refusal) = (Vec::new(), Vec::new(), Vec::new(), None);
        // Starting OpenGL takes time and memory, so it is left alone if a card opens without it.
        for backends in chosen.map_or(vec![Backends::PRIMARY, Backends::GL], |chosen| vec![chosen]) {
            if let Some((instance, surface)) = start(backends) {
                let adapters = pollster::block_on(instance.enumerate_adapters(backends));
                for adapter in adapters.into_iter().filter(|adapter| suits(adapter, &surface)) {
                    let info = adapter.get_info();
                    untried.extend(wish.rank(&info).map(|rank| (rank, adapter, instance.clone(), surfaces.len())));
                    names.push(info.name);
                }
                surfaces.push(surface);
            }
            untried.sort_by(|one, other| one.0.cmp(&other.0));
            let can_do_better = || chosen.is_none() && backends != Backends::GL && may_have_card();
            while untried.first().is_some_and(|(_, next, ..)| !is_software(&next.get_info()) || !can_do_better()) {
                let (_, adapter, instance, surface) = untried.remove(0);
                match pollster::block_on(Self::open(instance, adapter)) {
                    Ok(gpu) => return Ok((gpu, surfaces.swap_remove(surface))),
                    Err(problem) => refusal = refusal.or(Some(problem)),
                }
            }
        }
        Err(refusal.unwrap_or_else(|| match wish.name.filter(|_| !names.is_empty()) {
            Some(name) => Diagnostic::error(format!("no graphics adapter has `{name}` in its name"))
                .hint(format!("unset WGPU_ADAPTER_NAME, or set it to a part of one of: {}", names.join("; "))),
            None => no_driver(),
        }))
    }

    async fn open(instance: wgpu::Instance, adapter: wgpu::Adapter) -> Result<Self, Diagnostic> {
        super::opengl::check_driver(&adapter)?;
        let info = adapter.get_info();
        let tuning = Tuning::of(&info);
        let pacing = if tuning.paces_triangles { super::pacer::FEATURES } else { wgpu::Features::empty() };
        let compression = wgpu::Features::TEXTURE_COMPRESSION_ASTC
            | wgpu::Features::TEXTURE_COMPRESSION_BC
            | wgpu::Features::TEXTURE_COMPRESSION_ETC2;
        let filtering = wgpu::Features::FLOAT32_FILTERABLE;
        let mut limits = adapter.limits();
        if info.backend == wgpu::Backend::Gl {
            // Whatever the driver offers, wgpu has 16 slots there for the textures of all stages together.
            limits.max_sampled_textures_per_shader_stage = limits.max_sampled_textures_per_shader_stage.min(16);
        }
        let descriptor = wgpu::DeviceDescriptor {
            label: Some("pinwheel"),
            required_features: adapter.features()
                & (wgpu::Features::TEXTURE_ADAPTER_SPECIFIC_FORMAT_FEATURES | pacing | compression | filtering),
            required_limits: limits,
            memory_hints: wgpu::MemoryHints::MemoryUsage,
            ..Default::default()
        };
        let (device, queue) = adapter
            .request_device(&descriptor)
            .await
            .map_err(|error| Diagnostic { message: format!("cannot open {}: {error}", info.name), ..no_driver() })?;
        let filters_floats = device.features().contains(filtering);
        Ok(Self { health: Health::of(&device), instance, adapter, device, queue, tuning, filters_floats })
    }

    /// Compares by `health`, since wgpu's own `==` can find devices of different instances equal.
    pub(crate) fn is_same(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.health, &other.health)
    }

    pub(crate) fn tell_if_software(&self) {
        let info = self.adapter.get_info();
        let listener = SOFTWARE_LISTENER.lock().unwrap().take_if(|_| is_software(&info));
        listener.inspect(|listener| listener(&info.name));
    }

    /// Whether other threads can build pipelines while one draws. OpenGL has a single context, and wgpu panics if it
    /// has to wait long for that.
    pub fn builds_in_parallel(&self) -> bool {
        !self.is_opengl()
    }

    /// As the tuning says, where textures can be viewed and copied as that needs.
    pub(crate) fn spares_pixels(&self) -> bool {
        self.tuning.spares_pixels && !self.is_opengl()
    }

    /// Whether submitted work is unfinished. This polls the device, which is also how wgpu notices a loss.
    pub fn is_busy(&self) -> bool {
        let status = self.unless_it_fails(|| self.device.poll(wgpu::PollType::Poll));
        matches!(status, Some(Ok(wgpu::PollStatus::Poll)))
    }

    /// Blocks until everything submitted has been drawn, or the device is lost. A page cannot wait.
    pub fn wait(&self) {
        self.wait_for(None);
    }

    pub(crate) fn wait_for(&self, submission_index: Option<wgpu::SubmissionIndex>) {
        if !self.is_lost() && !cfg!(target_family = "wasm") {
            // It fails only on a timeout or an unknown submission, and there is neither.
            self.unless_it_fails(|| self.device.poll(wgpu::PollType::Wait { submission_index, timeout: None }));
        }
    }
}

fn new_instance(backends: Backends, descriptor: InstanceDescriptor) -> wgpu::Instance {
    wgpu::Instance::new(InstanceDescriptor { backends, flags: wgpu::InstanceFlags::empty().with_env(), ..descriptor })
}

fn no_driver() -> Diagnostic {
    Diagnostic::error("no graphics driver was found").hint(if cfg!(target_os = "linux") {
        "install Mesa's Vulkan drivers, which need no GPU: `sudo apt install mesa-vulkan-drivers` on Debian and Ubuntu"
    } else {
        "install or update the driver of your graphics card"
    })
}
