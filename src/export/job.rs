//! What to draw: which moments, how large, and into what.

use std::ops::Range;
use std::path::PathBuf;

use glam::UVec2;

use super::output::{Codec, Depth, NumberedName, StillFormat};
use super::sheet::Sheet;
use super::video::stored_size;
use crate::diagnostic::Diagnostic;

#[derive(Clone, Debug)]
pub struct Job {
    pub output: PathBuf,
    pub product: Product,
    /// Used where each file holds one picture.
    pub still_format: StillFormat,
    /// The size of one frame.
    pub size: UVec2,
    /// Each frame is drawn this many times as wide and high, and scaled down.
    pub supersampling: u32,
    pub has_alpha: bool,
    pub clock: Clock,
}

#[derive(Clone, Debug)]
pub enum Product {
    /// One picture, at the clock's frame 0. `hurried` compresses it less, to write it sooner.
    Still {
        hurried: bool,
    },
    ContactSheet(Vec<Moment>),
    Film(Film, Range<u32>),
}

#[derive(Clone, Debug)]
pub enum Film {
    Numbered(NumberedName),
    AnimatedPng,
    Gif,
    Video { codec: Codec, lossless: bool },
}

#[derive(Clone, Debug)]
pub struct Moment {
    pub time: f64,
    pub caption: String,
}

#[derive(Clone, Copy, Debug)]
pub struct Clock {
    /// The scene time of frame 0.
    pub start: f64,
    pub frames_per_second: f64,
    /// For motion blur, the share of a frame's time over which its passes are spread.
    pub shutter: Option<f64>,
}

impl Clock {
    pub fn time_of(&self, frame: u32) -> f64 {
        self.start + f64::from(frame) / self.frames_per_second
    }

    /// The frame at the very end is left out, since in a loop it is the first one again.
    pub fn frames_in(&self, seconds: f64) -> u32 {
        ((seconds * self.frames_per_second).round() as u32).max(1)
    }

    /// The moments of a frame's passes after its first. The shutter opens at the frame's time, so that time never runs
    /// backwards or before the start.
    pub(super) fn later_times(self, frame_time: f64, passes: u32) -> impl Iterator<Item = f64> {
        let step = self.shutter.map(|shutter| shutter / self.frames_per_second / f64::from(passes));
        (1..passes).filter_map(move |pass| Some(frame_time + f64::from(pass) * step?))
    }
}

impl Job {
    pub fn frame_count(&self) -> u32 {
        match &self.product {
            Product::Still { .. } => 1,
            Product::ContactSheet(moments) => moments.len() as u32,
            Product::Film(_, frames) => frames.len() as u32,
        }
    }

    /// The scene time of one of the frames to draw, counted from 0.
    pub(super) fn time_of(&self, index: u32) -> f64 {
        match &self.product {
            Product::Still { .. } => self.clock.start,
            Product::ContactSheet(moments) => moments[index as usize].time,
            Product::Film(_, frames) => self.clock.time_of(frames.start + index),
        }
    }

    /// The seconds of the scene's sound that go into the file, if it can hold any.
    pub(super) fn seconds_of_sound(&self) -> Option<Range<f64>> {
        let Product::Film(Film::Video { .. }, frames) = &self.product else { return None };
        Some(self.clock.time_of(frames.start)..self.clock.time_of(frames.end))
    }

    pub(super) fn depth(&self) -> Depth {
        match (&self.product, self.still_format) {
            (Product::Film(Film::Video { codec: Codec::ProRes, .. }, _), _) | (_, StillFormat::Png16) => Depth::Bits16,
            (_, StillFormat::Exr) => Depth::Light,
            _ => Depth::Bits8,
        }
    }

    /// The size of the largest picture that is held in memory.
    pub fn largest_size(&self) -> UVec2 {
        let drawn = self.size * self.supersampling;
        match &self.product {
            Product::ContactSheet(_) => drawn.max(Sheet::new(self.size, self.frame_count()).size()),
            _ => drawn,
        }
    }

    /// Says so if the format cannot hold the size that was asked for.
    pub fn padding_warning(&self) -> Option<Diagnostic> {
        let &Product::Film(Film::Video { codec, lossless }, _) = &self.product else { return None };
        let stored = Some(stored_size(self.size, codec, lossless)).filter(|&stored| stored != self.size)?;
        let warning =
            format!("MP4 has even sizes, so the last row or column is doubled to give {}x{}", stored.x, stored.y);
        Some(Diagnostic::warning(warning).hint(".webm and --lossless keep any size"))
    }

    pub(super) fn files(&self) -> Box<dyn Iterator<Item = PathBuf> + '_> {
        match &self.product {
            Product::Film(Film::Numbered(name), frames) => Box::new(frames.clone().map(|frame| name.path(frame))),
            _ => Box::new(std::iter::once(self.output.clone())),
        }
    }
}
