//! Pictures on the device, with their mipmaps, and the samplers that read them.

use std::borrow::Cow;
use std::sync::{Arc, LazyLock, Weak};

use foldhash::HashMap;
use glam::UVec2;
use wgpu::{AddressMode, FilterMode, MipmapFilterMode, TextureFormat, TextureView};

use super::buffers::BufferContents;
use super::targets::{LIGHT_FORMAT, Target};
use super::{blocks, half_floats};
use crate::asset::{Image, Pixels};
use crate::format::{Color, Filter, Sampling, Wrap};
use crate::render::Gpu;
use crate::shader::Features as F;

/// Stands in for a picture that a material does not have.
static WHITE: LazyLock<Arc<Image>> = LazyLock::new(|| Arc::new(Image::new(0, 1, 1, Pixels::Rgba8(vec![255; 4]))));

/// Stands in for a buffer that has no cells yet.
static ZERO: LazyLock<Arc<Image>> = LazyLock::new(|| Arc::new(Image::new(1, 1, 1, Pixels::Rgba8(vec![0; 4]))));

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
struct TextureKey {
    image: u64,
    decodes_srgb: bool,
    mipmaps: bool,
    is_divided: bool,
    halving: F,
}

/// What is done to a picture so that it filters rightly for its use.
#[derive(Clone, Copy, PartialEq)]
pub enum Preparation {
    Plain,
    /// Colours are multiplied by alpha, so that those of clear texels add nothing. Compressed pictures are left plain.
    Premultiplied,
    /// Light is divided by `range`, and the mipmaps keep its amount and direction.
    Panorama {
        range: f32,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Sampler {
    Picture {
        filter: Filter,
        wrap: [Wrap; 2],
    },
    /// Trilinear, and clamped but for a panorama's seam.
    Screen {
        wraps_around: bool,
    },
    Shadow,
}

impl Sampler {
    pub fn of(sampling: &Sampling) -> Self {
        Self::Picture { filter: sampling.filter, wrap: sampling.wraps() }
    }

    fn descriptor(self, anisotropy: u16) -> wgpu::SamplerDescriptor<'static> {
        let bilinear = wgpu::SamplerDescriptor {
            mag_filter: FilterMode::Linear,
            min_filter: FilterMode::Linear,
            ..Default::default()
        };
        let trilinear = wgpu::SamplerDescriptor { mipmap_filter: MipmapFilterMode::Linear, ..bilinear.clone() };
        match self {
            Self::Shadow => wgpu::SamplerDescriptor { compare: Some(wgpu::CompareFunction::GreaterEqual), ..bilinear },
            Self::Screen { wraps_around: false } => trilinear,
            Self::Screen { .. } => wgpu::SamplerDescriptor { address_mode_u: AddressMode::Repeat, ..trilinear },
            Self::Picture { filter, wrap } => {
                let [address_mode_u, address_mode_v] = wrap.map(|wrap| match wrap {
                    Wrap::Repeat => AddressMode::Repeat,
                    Wrap::Mirror => AddressMode::MirrorRepeat,
                    Wrap::Clamp => AddressMode::ClampToEdge,
                });
                let filtered = match filter {
                    Filter::Smooth => wgpu::SamplerDescriptor { anisotropy_clamp: anisotropy, ..trilinear },
                    Filter::Bilinear => bilinear,
                    Filter::Nearest => wgpu::SamplerDescriptor::default(),
                };
                wgpu::SamplerDescriptor { address_mode_u, address_mode_v, ..filtered }
            }
        }
    }
}

#[derive(Default)]
pub struct Textures {
    /// Each texture is kept for as long as its `Image` is alive.
    views: HashMap<TextureKey, (TextureView, Weak<Image>)>,
    samplers: HashMap<Sampler, wgpu::Sampler>,
    /// New textures, whose mipmaps the owner of this store must draw with these switches.
    pub uploaded: Vec<(TextureView, F)>,
    pub buffers: BufferContents,
}

impl Textures {
    pub fn sampler(&mut self, gpu: &Gpu, sampler: Sampler) -> wgpu::Sampler {
        let create = || gpu.device.create_sampler(&sampler.descriptor(gpu.tuning.anisotropy));
        self.samplers.entry(sampler).or_insert_with(create).clone()
    }

    pub fn white(&mut self, gpu: &Gpu) -> TextureView {
        self.get(gpu, &WHITE, false, false, Preparation::Plain)
    }

    pub fn buffer(&mut self, gpu: &Gpu, name: &str) -> TextureView {
        let view = self.buffers.0.get(name).map(|sheet| TextureView::clone(sheet));
        view.unwrap_or_else(|| self.get(gpu, &ZERO, false, false, Preparation::Plain))
    }

    pub fn get(
        &mut self,
        gpu: &Gpu,
        image: &Arc<Image>,
        decodes_srgb: bool,
        mipmaps: bool,
        preparation: Preparation,
    ) -> TextureView {
        let (range, halving) = match preparation {
            Preparation::Plain => (1.0, F::empty()),
            Preparation::Premultiplied => (1.0, F::PREMULTIPLIED),
            Preparation::Panorama { range } => (range, F::PANORAMA),
        };
        let key = TextureKey { image: image.id, decodes_srgb, mipmaps, is_divided: range != 1.0, halving };
        if let Some((view, owner)) = self.views.get_mut(&key) {
            // The same picture may have been loaded anew.
            *owner = Arc::downgrade(image);
            return view.clone();
        }
        if let Some(view) = blocks::upload(gpu, image, decodes_srgb, mipmaps) {
            self.views.insert(key, (view.clone(), Arc::downgrade(image)));
            return view;
        }
        let multiplied = (preparation == Preparation::Premultiplied).then(|| premultiplied(image, decodes_srgb));
        let max_side = gpu.device.limits().max_texture_dimension_2d;
        let (size, bytes) = texels(multiplied.as_ref().unwrap_or(image), range, max_side);
        let format = match image.pixels {
            Pixels::Rgba32F(_) => LIGHT_FORMAT,
            Pixels::Rgba8(_) if decodes_srgb => TextureFormat::Rgba8UnormSrgb,
            Pixels::Rgba8(_) => TextureFormat::Rgba8Unorm,
        };
        let levels = if mipmaps { size.max_element().ilog2() + 1 } else { 1 };
        let view = Target { levels, ..Target::new("picture", size, format) }.create(gpu, wgpu::TextureUsages::COPY_DST);
        let bytes_per_row = Some((bytes.len() / size.y as usize) as u32);
        let layout = wgpu::TexelCopyBufferLayout { bytes_per_row, ..Default::default() };
        gpu.queue.write_texture(view.texture().as_image_copy(), &bytes, layout, view.texture().size());
        self.uploaded.push((view.clone(), halving));
        self.views.insert(key, (view.clone(), Arc::downgrade(image)));
        view
    }

    pub fn sweep(&mut self) {
        self.views.retain(|_, (_, image)| image.strong_count() > 0);
    }

    pub fn len(&self) -> usize {
        self.views.len()
    }
}

/// With `is_srgb`, it is the light that bytes stand for which is multiplied.
fn premultiplied(image: &Image, is_srgb: bool) -> Image {
    let mut products: [Option<Box<[u8; 256]>>; 256] = [const { None }; 256];
    let product = |level: usize, alpha: u8| {
        let (color, alpha) = (Color([level as f32 / 255.0; 4]), f32::from(alpha) / 255.0);
        let product = if is_srgb { Color::from_linear(color.linear() * alpha).0[0] } else { color.0[0] * alpha };
        (255.0 * product).round() as u8
    };
    let pixels = match &image.pixels {
        Pixels::Rgba8(bytes) => {
            let mut bytes = bytes.clone();
            for [color @ .., alpha] in bytes.as_chunks_mut::<4>().0.iter_mut().filter(|texel| texel[3] < u8::MAX) {
                let table = products[usize::from(*alpha)]
                    .get_or_insert_with(|| Box::new(std::array::from_fn(|level| product(level, *alpha))));
                *color = color.map(|level| table[usize::from(level)]);
            }
            Pixels::Rgba8(bytes)
        }
        Pixels::Rgba32F(floats) => {
            let texel = |&[red, green, blue, alpha]: &[f32; 4]| [red, green, blue, 1.0].map(|it| it * alpha.min(1.0));
            Pixels::Rgba32F(floats.as_chunks().0.iter().flat_map(texel).collect())
        }
    };
    Image::new(image.id, image.width, image.height, pixels)
}

/// A picture as the device takes it, shrunk if it is longer than `max_side`.
fn texels(image: &Image, range: f32, max_side: u32) -> (UVec2, Cow<'_, [u8]>) {
    fn fitted<P: image::Pixel + 'static>(pixels: &[P::Subpixel], from: UVec2, to: UVec2) -> Cow<'_, [P::Subpixel]> {
        match image::ImageBuffer::<P, _>::from_raw(from.x, from.y, pixels).filter(|_| from != to) {
            Some(large) => image::imageops::resize(&large, to.x, to.y, image::imageops::Triangle).into_raw().into(),
            None => pixels.into(),
        }
    }
    let size = UVec2::new(image.width, image.height);
    let fitting = size.min(UVec2::splat(max_side));
    let bytes = match &image.pixels {
        Pixels::Rgba8(bytes) => fitted::<image::Rgba<u8>>(bytes, size, fitting),
        Pixels::Rgba32F(floats) => {
            // Resizing would clamp floats to 1, so texels are picked instead.
            let texels = floats.as_chunks::<4>().0;
            let pick = |at: u32, from: u32, to: u32| at as usize * from as usize / to as usize;
            let row = |y| {
                (0..fitting.x)
                    .map(move |x| texels[pick(y, size.y, fitting.y) * size.x as usize + pick(x, size.x, fitting.x)])
            };
            (0..fitting.y).flat_map(row).flat_map(|color| half_floats::texel(color, range)).collect()
        }
    };
    (fitting, bytes)
}
