//! Exports stills, films, sound, glTF and web pages with no window, from the same frames that the window shows.
//!
//! An output appears under its name only when it is complete.

mod changed_area;
mod develop;
mod encode;
mod gif;
pub mod gltf;
mod job;
mod mix;
mod output;
pub mod page;
mod palette;
mod pipeline;
mod png;
mod sheet;
mod still;
mod video;

pub use gif::MAX_GIF_FRAMES_PER_SECOND;
pub use job::{Clock, Film, Job, Moment, Product};
pub use mix::write_wav;
pub use output::{Codec, Format, StillFormat};
pub use pipeline::{Exporter, Observer};
pub use video::stop_encoders;

fn join<T>(thread: std::thread::ScopedJoinHandle<T>) -> T {
    thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
}
