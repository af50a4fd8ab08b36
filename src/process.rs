//! Settings that hold for the whole process. They belong to the binary, so a program that uses the library keeps its own.

use pinwheel::command;

/// # Safety
///
/// This may change the environment, so no other thread may be running.
pub unsafe fn prepare() {
    // Without a desktop session, Mesa's layer for choosing a GPU prints an error that means nothing.
    let is_unset = |name| std::env::var_os(name).is_none();
    if cfg!(target_os = "linux") && ["XDG_RUNTIME_DIR", "MESA_VK_DEVICE_SELECT", "DRI_PRIME"].into_iter().all(is_unset)
    {
        // SAFETY: the caller has no other threads.
        unsafe { std::env::set_var("NODEVICE_SELECT", "1") };
    }
    // Looking for a card with OpenGL makes Mesa warn of every driver that it tries.
    if cfg!(unix) && is_unset("EGL_LOG_LEVEL") {
        // SAFETY: the caller has no other threads.
        unsafe { std::env::set_var("EGL_LOG_LEVEL", "fatal") };
    }
    // Opus's vector instructions round differently from one processor to the next.
    // SAFETY: the caller has no other threads.
    unsafe { std::env::set_var("RUSTY_OPUS_ISA", "scalar") };
    // glibc reserves 64 MiB for each thread's heap, which soon uses up a scheduler's cap on address space.
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    tune_malloc(libc::M_ARENA_MAX, 4);

    let report = std::panic::take_hook();
    std::panic::set_hook(Box::new(move |panic| {
        if !command::is_device_panic() && !command::is_decoder_panic() {
            report(panic);
        }
    }));
    command::when_drawing_in_software(|adapter| {
        command::note(format_args!("rendering in software with {adapter}, which is slower than a graphics card"));
        keep_freed_pages();
    });
}

/// Stands in for the system's maths, whose last digits differ between systems. Rapier's inertia and the sound decoders
/// call it, and a web page has `libm` in its place.
#[cfg(unix)]
mod same_maths {
    macro_rules! from_libm {
        ($($name:ident($($argument:ident),+): $float:ty;)*) => {$(
            // SAFETY: each has the signature and the meaning of the C function of its name.
            #[unsafe(no_mangle)]
            extern "C" fn $name($($argument: $float),+) -> $float {
                libm::$name($($argument),+)
            }
        )*};
    }

    from_libm! {
        sinf(x): f32; cosf(x): f32; acosf(x): f32; atan2f(y, x): f32; expf(x): f32; exp2f(x): f32; powf(x, y): f32;
        sin(x): f64; cos(x): f64; exp(x): f64; exp2(x): f64; pow(x, y): f64;
    }

    // The compiler joins a sine and a cosine of one angle into these.
    #[unsafe(no_mangle)]
    unsafe extern "C" fn sincosf(x: f32, sine: *mut f32, cosine: *mut f32) {
        // SAFETY: C's callers give two places to write to.
        unsafe { (*sine, *cosine) = libm::sincosf(x) };
    }

    #[unsafe(no_mangle)]
    unsafe extern "C" fn sincos(x: f64, sine: *mut f64, cosine: *mut f64) {
        // SAFETY: as above.
        unsafe { (*sine, *cosine) = libm::sincos(x) };
    }
}

/// A software driver frees its triangle bins after every frame. By default glibc then hands the pages
/// back, and faulting them in again takes a fifth of the next frame.
fn keep_freed_pages() {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    {
        tune_malloc(libc::M_TRIM_THRESHOLD, 64 << 20);
        // Setting one threshold stops glibc from adjusting the other.
        tune_malloc(libc::M_MMAP_THRESHOLD, 2 << 20);
    }
}

#[cfg(all(target_os = "linux", target_env = "gnu"))]
fn tune_malloc(setting: libc::c_int, value: libc::c_int) {
    // SAFETY: glibc checks both numbers, and takes its own lock.
    unsafe { libc::mallopt(setting, value) };
}
