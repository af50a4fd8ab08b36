//! Decoding pictures, whose kind is told by their content.

mod crispness;
mod inks;
mod ktx2;
mod mask;
mod other_tiff;
mod profile;

use std::io::Cursor;
use std::path::Path;
use std::sync::{Arc, OnceLock};

use image::metadata::Orientation;
use image::{ColorType, DynamicImage, ImageDecoder, ImageError, ImageFormat, ImageReader, Limits};

use crate::diagnostic::Diagnostic;
use crate::source::{self, Sources};
pub use ktx2::{Blocks, is_ktx2};
use profile::Profile;

/// The most pixels along either side of an image.
pub const MAX_IMAGE_SIDE: u32 = 16_384;
/// The most memory that one decoded image takes.
pub const MAX_IMAGE_BYTES: u64 = 512 << 20;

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
    /// The media type and content of its file, if that is a PNG or JPEG that is stored upright and in sRGB.
    pub web_file: Option<(&'static str, Arc<Vec<u8>>)>,
    /// What is wrong with the file, though it can be shown.
    pub warning: Option<Diagnostic>,
    /// Its file, if that is KTX2.
    ktx2_file: Option<Arc<Vec<u8>>>,
    /// The picture as its file has it, if its colour profile has changed it.
    unconverted: Option<Arc<Image>>,
    has_crisp_alpha: OnceLock<bool>,
}

impl Image {
    pub fn new(id: u64, width: u32, height: u32, pixels: Pixels) -> Self {
        let has_alpha = match &pixels {
            Pixels::Rgba8(channels) => channels.chunks_exact(4).any(|pixel| pixel[3] < u8::MAX),
            Pixels::Rgba32F(channels) => channels.chunks_exact(4).any(|pixel| pixel[3] < 1.0),
        };
        Self {
            id,
            width,
            height,
            pixels,
            has_alpha,
            web_file: None,
            warning: None,
            ktx2_file: None,
            unconverted: None,
            has_crisp_alpha: OnceLock::new(),
        }
    }

    /// Whether its alpha changes mostly in steps, as a fence's does, and not in slow fades.
    pub fn has_crisp_alpha(&self) -> bool {
        let (width, height) = (self.width as usize, self.height as usize);
        let alpha = |x: usize, y: usize| match &self.pixels {
            Pixels::Rgba8(bytes) => f32::from(bytes[4 * (y * width + x) + 3]) / 255.0,
            Pixels::Rgba32F(floats) => floats[4 * (y * width + x) + 3].min(1.0),
        };
        self.has_alpha && *self.has_crisp_alpha.get_or_init(|| crispness::is_crisp(width, height, alpha))
    }

    /// For a map of normals, roughness or the like, whose numbers are not colours and ignore any profile.
    pub fn as_data(self: &Arc<Self>) -> &Arc<Self> {
        self.unconverted.as_ref().unwrap_or(self)
    }
}

#[derive(Debug)]
pub enum Pixels {
    /// Four bytes to a pixel, with straight alpha.
    Rgba8(Vec<u8>),
    /// Four linear floats to a pixel, from a picture of high dynamic range. Each is finite, and 0 or more.
    Rgba32F(Vec<f32>),
}

impl Pixels {
    /// Replaces NaN, infinite and negative values, since one such pixel would spread through every blur.
    fn light(mut channels: Vec<f32>) -> Self {
        let finite = |value: f32| if value == f32::INFINITY { half::f16::MAX.to_f32() } else { value.max(0.0) };
        channels.iter_mut().for_each(|value| *value = finite(*value));
        Self::Rgba32F(channels)
    }
}

/// Reads a PNG, JPEG, WebP, TGA, BMP, TIFF, KTX2, HDR or EXR file.
pub fn load_image(sources: &mut Sources, path: &Path) -> Result<Image, Diagnostic> {
    let bytes = super::read_file(sources, path)?;
    let place = |problem: Diagnostic| problem.in_file(path, None);
    let image = Encoded::open(&bytes).and_then(Encoded::decode_upright).map_err(place)?;
    Ok(Image { warning: image.warning.map(place), ..image })
}

/// An image file whose header has been read and found within the limits.
pub(super) struct Encoded<'a> {
    bytes: &'a Arc<Vec<u8>>,
    /// `None` for KTX2.
    format: Option<ImageFormat>,
    decoder: Box<dyn ImageDecoder + 'a>,
}

impl<'a> Encoded<'a> {
    pub fn open(bytes: &'a Arc<Vec<u8>>) -> Result<Self, Diagnostic> {
        if is_ktx2(bytes) {
            return Self { bytes, format: None, decoder: Box::new(ktx2::Ktx2::open(bytes)?) }.within_limits();
        }
        let told = image::guess_format(bytes).ok().filter(ImageFormat::reading_enabled);
        let format = told.or(is_tga(bytes).then_some(ImageFormat::Tga)).ok_or_else(|| {
            let problem = Diagnostic::error("this is not a PNG, JPEG, WebP, TGA, BMP, TIFF, KTX2, HDR or EXR image");
            problem.hint("save it in one of those formats")
        })?;
        if format == ImageFormat::Jpeg && !is_whole_jpeg(bytes) {
            return Err(damaged());
        }
        let mut limits = Limits::default();
        limits.max_image_width = Some(MAX_IMAGE_SIDE);
        limits.max_image_height = Some(MAX_IMAGE_SIDE);
        limits.max_alloc = Some(MAX_IMAGE_BYTES);
        let mut reader = ImageReader::with_format(Cursor::new(bytes.as_slice()), format);
        reader.limits(limits);
        let decoder: Box<dyn ImageDecoder> = match reader.into_decoder() {
            Ok(decoder) => Box::new(decoder),
            Err(error @ ImageError::Unsupported(_)) if format == ImageFormat::Tiff => {
                Box::new(other_tiff::OtherTiff::open(bytes).ok_or_else(|| describe(error))?)
            }
            Err(error) => return Err(describe(error)),
        };
        Self { bytes, format: Some(format), decoder }.within_limits()
    }

    fn within_limits(self) -> Result<Self, Diagnostic> {
        match self.decoded_bytes() {
            0 => Err(damaged()),
            1..=MAX_IMAGE_BYTES => Ok(self),
            _ => Err(too_large()),
        }
    }

    pub fn decoded_bytes(&self) -> u64 {
        let (width, height) = self.decoder.dimensions();
        let bytes_per_pixel = if is_float(self.decoder.color_type()) { 16 } else { 4 };
        self.decoder.total_bytes().max(u64::from(width) * u64::from(height) * bytes_per_pixel)
    }

    /// Turned as its EXIF data says, as a photo viewer shows it.
    pub fn decode_upright(mut self) -> Result<Image, Diagnostic> {
        let orientation = self.decoder.orientation().unwrap_or(Orientation::NoTransforms);
        self.decode(orientation, true)
    }

    /// Row for row as stored, which is what the UVs of a model file refer to. `earlier` is used if it is the same.
    pub fn decode_as_stored(self, uses_profile: bool, earlier: Option<&Arc<Image>>) -> Result<Arc<Image>, Diagnostic> {
        match earlier.filter(|earlier| earlier.as_data().id == id_of(self.bytes, Orientation::NoTransforms)) {
            Some(earlier) => Ok(earlier.clone()),
            None => self.decode(Orientation::NoTransforms, uses_profile).map(Arc::new),
        }
    }

    fn decode(mut self, orientation: Orientation, uses_profile: bool) -> Result<Image, Diagnostic> {
        let (file, format) = (self.bytes, self.format);
        let profile = match format.filter(|_| uses_profile) {
            Some(format) => Profile::of(file, format, self.decoder.icc_profile().ok().flatten()),
            None => Ok(None),
        };
        let (width, height) = self.decoder.dimensions();
        if profile.iter().flatten().any(Profile::is_hdr) && 16 * u64::from(width) * u64::from(height) > MAX_IMAGE_BYTES
        {
            return Err(too_large());
        }
        let turn = |picture: &mut DynamicImage| picture.apply_orientation(orientation);
        let mut decoded = DynamicImage::from_decoder(self.decoder).map_err(describe)?;
        turn(&mut decoded);
        // In TGA and BMP, the alpha byte is often only padding, left at zero.
        if matches!(format, Some(ImageFormat::Tga | ImageFormat::Bmp))
            && decoded.as_rgba8().is_some_and(|pixels| pixels.pixels().all(|pixel| pixel[3] == 0))
        {
            decoded = decoded.into_rgb8().into();
        }
        let converted = profile.and_then(|profile| profile.map_or(Ok(None), |own| own.convert(&decoded, file, turn)));

        let (id, width, height) = (id_of(file, orientation), decoded.width(), decoded.height());
        let pixels = match is_float(decoded.color()) {
            true => Pixels::light(decoded.into_rgba32f().into_raw()),
            false => Pixels::Rgba8(decoded.into_rgba8().into_raw()),
        };
        let is_web_file = |format: &_| {
            matches!(format, ImageFormat::Png | ImageFormat::Jpeg) && orientation == Orientation::NoTransforms
        };
        let web_file = format.filter(is_web_file).map(|format| (format.to_mime_type(), file.clone()));
        let ktx2_file = format.is_none().then(|| file.clone());
        let stored = Image { web_file, ktx2_file, ..Image::new(id, width, height, pixels) };
        Ok(match converted {
            Ok(None) => stored,
            Ok(Some(pixels)) => Image {
                unconverted: Some(stored.into()),
                ..Image::new(source::hash((id, "sRGB")), width, height, pixels)
            },
            Err(profile::Unusable) => {
                let warning = Diagnostic::warning("this image's colour profile cannot be read, so it is taken as sRGB");
                Image { warning: Some(warning.hint("convert it to sRGB in an image editor")), ..stored }
            }
        })
    }
}

/// TGA has no signature, so this looks for a kind of colour map, a kind of image and a depth that it defines.
fn is_tga(bytes: &[u8]) -> bool {
    matches!(bytes, [_, 0 | 1, 1..=3 | 9..=11, ..]) && matches!(bytes.get(16), Some(8 | 15 | 16 | 24 | 32))
}

fn id_of(file: &[u8], orientation: Orientation) -> u64 {
    source::hash((file, orientation.to_exif()))
}

fn is_float(color: ColorType) -> bool {
    matches!(color, ColorType::Rgb32F | ColorType::Rgba32F)
}

/// Whether a JPEG is complete. The decoder fills a cut-off one with grey, which would flash during a save.
fn is_whole_jpeg(bytes: &[u8]) -> bool {
    const START_OF_SCAN: u8 = 0xda;
    const END_OF_IMAGE: [u8; 2] = [0xff, 0xd9];
    // The segments before the scan are skipped, since they may hold a thumbnail with an end of its own.
    let mut rest = &bytes[2..];
    while let [0xff, marker @ ..=0xfe, high, low, ..] = *rest
        && marker != START_OF_SCAN
    {
        rest = rest.get(2 + usize::from(u16::from_be_bytes([high, low]))..).unwrap_or_default();
    }
    rest.windows(2).rev().any(|pair| pair == END_OF_IMAGE)
}

/// The decoders' own messages can quote the file, so they are not passed on.
fn describe(error: ImageError) -> Diagnostic {
    match error {
        ImageError::Limits(_) => too_large(),
        ImageError::Unsupported(_) => Diagnostic::error("this image uses a feature that cannot be decoded")
            .hint("save it again as an ordinary RGB or RGBA image"),
        _ => damaged(),
    }
}

fn damaged() -> Diagnostic {
    Diagnostic::error("this image is damaged or incomplete").hint("save or copy it again")
}

fn too_large() -> Diagnostic {
    let mebibytes = MAX_IMAGE_BYTES >> 20;
    Diagnostic::error("this image is too large")
        .hint(format!("the limits are {MAX_IMAGE_SIDE} pixels a side and {mebibytes} MiB once decoded"))
}
