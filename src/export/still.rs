//! Files of one picture each: PNG, JPEG and EXR, alone or numbered.

use std::error::Error;
use std::fs::File;
use std::io::{BufWriter, Write};
use std::path::Path;
use std::sync::{Mutex, PoisonError};

use exr::prelude::{Encoding, Image, SpecificChannels, Vec2, WritableImage, f16};
use image::codecs::jpeg::JpegEncoder;
use image::{DynamicImage, Rgba32FImage};

use super::output::{NumberedName, StillFormat};
use super::png::PngStyle;
use crate::atomic::{self, cannot_write};
use crate::diagnostic::Diagnostic;

/// More threads would only hold more frames in memory.
const MAX_THREADS: usize = 8;
const JPEG_QUALITY: u8 = 95;

#[derive(Clone, Copy)]
pub struct Still {
    pub format: StillFormat,
    pub png: PngStyle,
}

impl Still {
    /// `picture` has the format's depth.
    pub fn write(self, picture: &DynamicImage, file: &File) -> Result<(), Box<dyn Error>> {
        let mut buffered = BufWriter::new(file);
        match (self.format, picture) {
            (_, DynamicImage::ImageRgba32F(light)) => write_exr(light, self.png.has_alpha, &mut buffered)?,
            (StillFormat::Jpeg, _) => {
                JpegEncoder::new_with_quality(&mut buffered, JPEG_QUALITY).encode_image(picture)?
            }
            _ => self.png.write_still(picture, &mut buffered)?,
        }
        Ok(buffered.flush()?)
    }

    fn save(self, picture: &DynamicImage, path: &Path) -> Result<(), Diagnostic> {
        let pending = atomic::PendingFile::create(path)?;
        self.write(picture, pending.file()).map_err(|error| cannot_write(path, error))?;
        pending.commit()
    }

    /// Compresses several frames at once. Each appears under its name as soon as it is whole.
    pub fn save_numbered(
        self,
        pictures: impl Iterator<Item = DynamicImage> + Send,
        name: &NumberedName,
        first_frame: u32,
    ) -> Result<(), Diagnostic> {
        // The first failure sets the queue to `None`, which stops every thread.
        let queue = Mutex::new(Some((first_frame..).zip(pictures)));
        let lock = || queue.lock().unwrap_or_else(PoisonError::into_inner);
        let work = || {
            std::iter::from_fn(|| lock().as_mut()?.next())
                .try_for_each(|(frame, picture)| self.save(&picture, &name.path(frame)))
                .inspect_err(|_| *lock() = None)
        };
        // Not rayon's threads: these wait for frames, and making a frame needs rayon.
        let threads = std::thread::available_parallelism().map_or(1, usize::from).min(MAX_THREADS);
        std::thread::scope(|scope| {
            let workers: Vec<_> = (0..threads).map(|_| scope.spawn(work)).collect();
            workers.into_iter().try_for_each(super::join)
        })
    }
}

/// Half floats in ZIP scan lines, which every compositor reads, with alpha premultiplied as they expect.
fn write_exr(light: &Rgba32FImage, has_alpha: bool, file: &mut BufWriter<&File>) -> exr::error::UnitResult {
    let (size, encoding) = ((light.width() as usize, light.height() as usize), Encoding::SMALL_LOSSLESS);
    let pixel = |Vec2(x, y): Vec2<usize>| light.get_pixel(x as u32, y as u32).0.map(f16::from_f32);
    if has_alpha {
        let channels = SpecificChannels::rgba(|at: Vec2<usize>| <(_, _, _, _)>::from(pixel(at)));
        Image::from_encoded_channels(size, encoding, channels).write().non_parallel().to_buffered(file)
    } else {
        let channels = SpecificChannels::rgb(|at: Vec2<usize>| {
            let [red, green, blue, _] = pixel(at);
            (red, green, blue)
        });
        Image::from_encoded_channels(size, encoding, channels).write().non_parallel().to_buffered(file)
    }
}
