//! Getting pictures onto the window, and getting over a failed device.

pub mod canvas;
pub mod haste;
pub mod recovery;
pub mod screen;
pub mod screenshot;
mod settling;
pub mod stand_in;
pub mod swapchain;
