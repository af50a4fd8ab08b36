//! Pictures that stay compressed on the device.

use glam::UVec2;
use wgpu::util::{DeviceExt, TextureDataOrder};
use wgpu::{AstcBlock, AstcChannel, TextureFormat, TextureView};

use crate::asset::{Blocks, Image};
use crate::render::Gpu;
use crate::render::region::extent;

/// In order of preference.
const FORMATS: [(Blocks, TextureFormat); 3] = [
    (Blocks::Astc, TextureFormat::Astc { block: AstcBlock::B4x4, channel: AstcChannel::Unorm }),
    (Blocks::Bc7, TextureFormat::Bc7RgbaUnorm),
    (Blocks::Etc2, TextureFormat::Etc2Rgba8Unorm),
];

/// `None` if the picture or the device does not allow it.
pub fn upload(gpu: &Gpu, image: &Image, decodes_srgb: bool, mipmaps: bool) -> Option<TextureView> {
    let (size, features) = (UVec2::new(image.width, image.height), gpu.device.features());
    let (blocks, format) = FORMATS.into_iter().find(|(_, format)| features.contains(format.required_features()))?;
    if !gpu.tuning.keeps_textures_compressed || size.max_element() > gpu.device.limits().max_texture_dimension_2d {
        return None;
    }
    let levels = image.as_blocks(blocks, mipmaps)?;
    let descriptor = wgpu::TextureDescriptor {
        label: Some("compressed picture"),
        size: extent(size, 1),
        mip_level_count: levels.len() as u32,
        sample_count: 1,
        dimension: wgpu::TextureDimension::D2,
        format: if decodes_srgb { format.add_srgb_suffix() } else { format },
        usage: wgpu::TextureUsages::TEXTURE_BINDING,
        view_formats: &[],
    };
    let order = TextureDataOrder::LayerMajor;
    let texture = gpu.device.create_texture_with_data(&gpu.queue, &descriptor, order, &levels.concat());
    Some(texture.create_view(&Default::default()))
}
