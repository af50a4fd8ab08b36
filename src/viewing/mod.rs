//! What a window and a web page share: the clock as the viewer sees it, the view, and getting pictures onto a surface.

pub mod canvas;
pub mod haste;
pub mod orbit;
mod placement;
pub mod playback;
mod settling;
mod swapchain;
pub mod view;
pub mod viewport;
