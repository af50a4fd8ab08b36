//! Getting pictures onto the window, and getting over a failed device.

mod painter;
pub mod recovery;
pub mod screen;
pub mod screenshot;
pub mod stand_in;
