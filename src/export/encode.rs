//! Chooses and prepares the encoder for a job.

use std::path::Path;

use image::DynamicImage;

use super::gif::Gif;
use super::job::{Film, Job, Product};
use super::palette::Palette;
use super::png::PngStyle;
use super::sheet::Sheet;
use super::still::Still;
use super::video::Video;
use crate::atomic::{PendingFile, cannot_write};
use crate::diagnostic::Diagnostic;

pub type Pictures<'a> = Box<dyn Iterator<Item = DynamicImage> + Send + 'a>;

/// Takes the job's frames, and returns the file to commit if they make one file.
pub type Encoder<'a> = Box<dyn FnOnce(Pictures) -> Result<Option<PendingFile>, Diagnostic> + Send + 'a>;

/// Finds out now, before anything is drawn, if the output cannot be written or ffmpeg is missing.
pub fn prepare<'a>(
    job: &'a Job,
    sound: Option<&Path>,
    choose_palette: impl FnOnce() -> Result<Palette, Vec<Diagnostic>>,
) -> Result<Encoder<'a>, Vec<Diagnostic>> {
    let &Job { size, has_alpha, .. } = job;
    let (frame_count, frames_per_second) = (job.frame_count(), job.clock.frames_per_second);
    let png = PngStyle { has_alpha, hurried: matches!(job.product, Product::Still { hurried: true }) };
    let still = Still { format: job.still_format, png };
    let create = || PendingFile::create(&job.output);
    Ok(match &job.product {
        Product::Still { .. } => filling(job, create()?, move |mut pictures, pending| {
            pictures.try_for_each(|picture| still.write(&picture, pending.file()))
        }),
        Product::ContactSheet(moments) => filling(job, create()?, move |pictures, pending| {
            let captions = moments.iter().map(|moment| moment.caption.as_str());
            let sheet = Sheet::new(size, frame_count).compose(pictures.map(DynamicImage::into_rgba8).zip(captions));
            still.write(&sheet.into(), pending.file())
        }),
        Product::Film(Film::Numbered(name), frames) => {
            Box::new(move |pictures| still.save_numbered(pictures, name, frames.start).map(|()| None))
        }
        Product::Film(Film::AnimatedPng, _) => filling(job, create()?, move |pictures, pending| {
            png.write_animation(
                pictures.map(DynamicImage::into_rgba8),
                pending.file(),
                size,
                frame_count,
                frames_per_second,
            )
        }),
        Product::Film(Film::Gif, _) => {
            let pending = create()?;
            let gif = Gif { size, frames_per_second, has_alpha, palette: choose_palette()? };
            filling(job, pending, |pictures, pending| gif.write(pictures.map(DynamicImage::into_rgba8), pending.file()))
        }
        &Product::Film(Film::Video { codec, lossless }, _) => {
            let pending = create()?;
            let video = Video { codec, size, frames_per_second, has_alpha, lossless };
            let ffmpeg = video.start(pending.temporary_path(), sound)?;
            filling(job, pending, move |pictures, _| ffmpeg.encode(pictures, frame_count))
        }
    })
}

fn filling<'a, E: std::fmt::Display>(
    job: &'a Job,
    pending: PendingFile,
    write: impl FnOnce(Pictures, &PendingFile) -> Result<(), E> + Send + 'a,
) -> Encoder<'a> {
    Box::new(move |pictures| {
        write(pictures, &pending).map_err(|error| cannot_write(&job.output, error))?;
        Ok(Some(pending))
    })
}
