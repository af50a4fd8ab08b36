//! The part of a picture that one texture holds.

use glam::UVec2;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Region {
    /// The size of the whole picture.
    pub picture: UVec2,
    /// The top left corner, in the picture's pixels.
    pub origin: UVec2,
    pub size: UVec2,
}

impl Region {
    pub fn whole(picture: UVec2) -> Self {
        Self { picture, origin: UVec2::ZERO, size: picture }
    }

    /// Squares of at most `side` pixels that cover a picture, row by row.
    pub fn tiles(picture: UVec2, side: u32) -> impl Iterator<Item = Self> {
        let starts = move |length| (0..length).step_by(side as usize);
        let origins = starts(picture.y).flat_map(move |y| starts(picture.x).map(move |x| UVec2::new(x, y)));
        origins.map(move |origin| Self { picture, origin, size: (picture - origin).min(UVec2::splat(side)) })
    }

    /// With `margin` more pixels on each side, as far as the picture goes.
    pub fn grown(self, margin: u32) -> Self {
        let origin = self.origin.saturating_sub(UVec2::splat(margin));
        Self { origin, size: (self.origin + self.size + margin).min(self.picture) - origin, ..self }
    }
}

pub fn extent(size: UVec2, layers: u32) -> wgpu::Extent3d {
    wgpu::Extent3d { width: size.x, height: size.y, depth_or_array_layers: layers }
}

pub fn size_of_texture(texture: &wgpu::Texture) -> UVec2 {
    UVec2::new(texture.width(), texture.height())
}

pub fn corner(texture: &wgpu::Texture, at: UVec2) -> wgpu::TexelCopyTextureInfo<'_> {
    wgpu::TexelCopyTextureInfo { origin: wgpu::Origin3d { x: at.x, y: at.y, z: 0 }, ..texture.as_image_copy() }
}
