//! Connects to the desktop, or says what the machine lacks.

use std::thread::JoinHandle;

use winit::event_loop::EventLoop;

use crate::diagnostic::Diagnostic;
use crate::render::Gpu;

/// Why no window can be opened.
#[derive(Debug)]
pub enum Unavailable {
    /// There is no desktop to show it on, as over SSH or in a container.
    NoDisplay,
    Broken(Diagnostic),
}

/// The connection to the desktop. A process can make one, on its main thread.
pub struct Desktop {
    pub(super) event_loop: EventLoop<()>,
    /// Loading the drivers is the longest part of starting, so it does not wait for the window.
    pub(super) opening_gpu: Option<JoinHandle<Option<Gpu>>>,
}

impl Desktop {
    pub fn connect() -> Result<Self, Unavailable> {
        if cfg!(all(unix, not(target_os = "macos"))) {
            check_libraries()?;
        }
        let opening_gpu = std::thread::Builder::new().name("device".into()).spawn(|| Gpu::headless().ok()).ok();
        Ok(Self { event_loop: EventLoop::new().map_err(|_| Unavailable::NoDisplay)?, opening_gpu })
    }
}

/// What winit loads while running, each with its Debian package.
const WAYLAND_LIBRARIES: &[(&str, &str)] =
    &[("libwayland-client.so.0", "libwayland-client0"), ("libxkbcommon.so.0", "libxkbcommon0")];
const X11_LIBRARIES: &[(&str, &str)] = &[
    ("libX11.so.6", "libx11-6"),
    ("libX11-xcb.so.1", "libx11-xcb1"),
    ("libXcursor.so.1", "libxcursor1"),
    ("libXi.so.6", "libxi6"),
    ("libxkbcommon.so.0", "libxkbcommon0"),
    ("libxkbcommon-x11.so.0", "libxkbcommon-x11-0"),
];

/// winit panics without some of its libraries, and names none of their packages.
fn check_libraries() -> Result<(), Unavailable> {
    let is_set = |variable| std::env::var_os(variable).is_some_and(|value| !value.is_empty());
    let needed = match (is_set("WAYLAND_DISPLAY") || is_set("WAYLAND_SOCKET"), is_set("DISPLAY")) {
        (true, _) => WAYLAND_LIBRARIES,
        (false, true) => X11_LIBRARIES,
        (false, false) => return Err(Unavailable::NoDisplay),
    };
    // SAFETY: winit is about to load these same system libraries. They stay loaded, to spare it the work.
    let loads = |library: &str| unsafe { libloading::Library::new(library) }.map(std::mem::forget).is_ok();
    let (libraries, packages): (Vec<_>, Vec<_>) = needed.iter().copied().filter(|(library, _)| !loads(library)).unzip();
    if libraries.is_empty() {
        return Ok(());
    }
    let problem = Diagnostic::error(format!("a window needs {}, which cannot be loaded", libraries.join(", ")));
    Err(Unavailable::Broken(problem.hint(format!("on Debian or Ubuntu: sudo apt install {}", packages.join(" ")))))
}
