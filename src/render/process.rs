//! Settings of the whole process that Mesa's drivers depend on.

/// Stops Mesa's device chooser from complaining on stderr of a missing Wayland session. With no
/// session, it has no screen to choose a device for.
///
/// # Safety
///
/// This may change the environment, so no other thread may be running.
pub unsafe fn quiet_device_chooser() {
    let is_unset = |name| std::env::var_os(name).is_none();
    if cfg!(target_os = "linux") && ["XDG_RUNTIME_DIR", "MESA_VK_DEVICE_SELECT", "DRI_PRIME"].into_iter().all(is_unset)
    {
        // SAFETY: the caller has no other threads.
        unsafe { std::env::set_var("NODEVICE_SELECT", "1") };
    }
}

/// A software driver frees its triangle bins after every frame. By default glibc then hands the pages
/// back, and faulting them in again takes a fifth of the next frame.
pub(super) fn keep_freed_pages() {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    {
        use std::ffi::c_int;
        const M_TRIM_THRESHOLD: c_int = -1;
        const M_MMAP_THRESHOLD: c_int = -3;
        unsafe extern "C" {
            safe fn mallopt(setting: c_int, bytes: c_int) -> c_int;
        }
        mallopt(M_TRIM_THRESHOLD, 64 << 20);
        // Setting one threshold stops glibc from adjusting the other.
        mallopt(M_MMAP_THRESHOLD, 2 << 20);
    }
}
