//! Draws a `Frame` with wgpu. Never knows scripts or RON.
//!
//! A picture is a pure function of the frame, its buffers' cells, the view and the size: caches only save time.

mod device;
mod light;
mod offscreen;
mod overlay;
mod passes;
mod picture;
mod pipeline;
mod refining;
mod region;
mod renderer;
mod simulation;
mod store;
mod tiling;
mod visibility;

use std::sync::Arc;

#[cfg(feature = "internals")]
pub use device::adapter::AdapterWish;
pub use device::failure::{Failure, is_device_panic};
pub use device::gpu::{Gpu, when_drawing_in_software};
pub use device::losses::Losses;
pub use device::tuning::Tuning;
#[cfg(feature = "internals")]
pub use light::lights::{MAX_LAMPS, MAX_SHADOW_LAMPS};
pub use offscreen::{Offscreen, PendingPicture};
pub use picture::Picture;
pub use pipeline::builds::{BUILD_STACK_BYTES, Task, Workers};
pub use pipeline::pipelines::Patience;
pub use refining::moments::Moments;
pub use renderer::Renderer;
pub use simulation::{Progress, Simulation};
pub use store::buffers::BufferContents;

/// The structs that have a twin in WGSL, for the test that compares them.
#[cfg(feature = "internals")]
pub mod uniforms {
    pub use super::light::lights::Lamp;
    pub use super::light::mirrors::MirrorUniform;
    pub use super::light::shadows::{Shadow, ShadowsUniform};
    pub use super::store::frame_uniform::FrameUniform;
    pub use super::store::materials::Paint;
    pub use super::visibility::viewpoint::ViewpointUniform;
}

/// How finely frames are drawn.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Quality {
    /// Samples to a pixel. 1 turns antialiasing off; a count that the device lacks becomes the next that it has.
    pub samples: u32,
    /// Whether shapes keep all their segments however small they look.
    pub full_detail: bool,
    /// Whether the background and the sky are left out.
    pub transparent_background: bool,
    /// How many passes are averaged for soft shadows, depth of field and motion blur. `None` suits each scene. A
    /// picture with none of these takes one pass, whatever this says.
    pub passes: Option<u32>,
}

impl Default for Quality {
    fn default() -> Self {
        Self { samples: 4, full_detail: false, transparent_background: false, passes: None }
    }
}

/// Aids for inspecting the scene, which are drawn with it but do not belong to it.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Overlays {
    pub mode: ViewMode,
    /// The slots of the nodes to draw a line around.
    pub outlined: Arc<[u32]>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum ViewMode {
    #[default]
    Shaded,
    Wireframe,
    /// World-space normals as colours.
    Normals,
    /// Texture coordinates as red and green, with a chequer.
    Uvs,
}

/// The work of the last frame, and what the caches hold after it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Serialize)]
pub struct Stats {
    /// In all passes.
    pub draw_calls: usize,
    /// Those in the camera's view.
    pub instances: usize,
    /// Those sent for the camera's view.
    pub triangles: usize,
    /// Instance data that had to be sent again.
    pub uploaded_bytes: usize,
    pub meshes: usize,
    pub textures: usize,
    pub materials: usize,
    pub pipelines: usize,
}
