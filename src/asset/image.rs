//! Decoded pictures.

/// A picture, upright, with its top row first.
#[derive(Debug)]
pub struct Image {
    /// A hash of the file's content, for caches.
    pub id: u64,
    pub width: u32,
    pub height: u32,
    pub pixels: Pixels,
    /// Whether any pixel is see-through.
    pub has_alpha: bool,
}

#[derive(Debug)]
pub enum Pixels {
    /// Four bytes to a pixel as the file has them, with straight alpha.
    Rgba8(Vec<u8>),
    /// Four linear floats to a pixel, from an HDR or EXR file.
    Rgba32F(Vec<f32>),
}
