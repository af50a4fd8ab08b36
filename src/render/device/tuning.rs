//! All that is done one way for a graphics card, and another way where the processor draws.

use std::time::Duration;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Tuning {
    /// Whether many instances are sorted by the side that is seen, and drawn without the triangles on the far side.
    /// A card drops those faster than they can be sorted.
    pub splits_by_octant: bool,
    /// Whether the pacer keeps the driver's backlog of triangles short.
    pub paces_triangles: bool,
    /// Whether a sky is copied from an earlier frame while the camera rests, only the part of the picture that has
    /// shapes in it is antialiased, and a pixel's samples are turned into sRGB together. A card does all that quickly.
    pub spares_pixels: bool,
    /// The anisotropic filtering level. It is lower in software, where such samples are many times slower.
    pub anisotropy: u16,
    /// Whether KTX2 pictures stay compressed. Software would decompress them again for each sample.
    pub keeps_textures_compressed: bool,
    /// How long a window waits for new pipelines before it redraws the old picture. In software, that redraw would slow
    /// the builds by competing for cores.
    pub wait_for_pipelines: Duration,
    /// The least time from one frame of a window to the next. A software driver never waits for the display by itself.
    pub frame_interval: Duration,
}

impl Tuning {
    pub const HARDWARE: Self = Self {
        splits_by_octant: false,
        paces_triangles: false,
        spares_pixels: false,
        anisotropy: 16,
        keeps_textures_compressed: true,
        wait_for_pipelines: Duration::from_millis(12),
        frame_interval: Duration::ZERO,
    };

    pub const SOFTWARE: Self = Self {
        splits_by_octant: true,
        paces_triangles: true,
        spares_pixels: true,
        anisotropy: 1,
        keeps_textures_compressed: false,
        wait_for_pipelines: Duration::from_millis(100),
        frame_interval: Duration::from_micros(16_667),
    };

    /// `PINWHEEL_TUNING` overrules the adapter, so that any machine can test both.
    pub(crate) fn of(adapter: &wgpu::AdapterInfo) -> Self {
        match std::env::var("PINWHEEL_TUNING").as_deref() {
            Ok("hardware") => Self::HARDWARE,
            Ok("software") => Self::SOFTWARE,
            _ if super::adapter::is_software(adapter) => Self::SOFTWARE,
            _ => Self::HARDWARE,
        }
    }
}
