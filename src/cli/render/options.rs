//! `render`'s options, and the job that they describe for a scene.

use std::ops::Range;
use std::path::PathBuf;

use clap::{Args, ValueHint, value_parser};
use glam::{UVec2, uvec2};

use crate::cli::args::{self, DEFAULT_SECONDS, QualityArgs, SceneArgs};
use crate::diagnostic::Diagnostic;
use crate::export::{Clock, Codec, Film, Format, Job, MAX_GIF_FRAMES_PER_SECOND, Moment, Product, StillFormat};
use crate::player::SceneInfo;
use crate::render::Quality;

pub const DEFAULT_FRAMES_PER_SECOND: f64 = 30.0;
const DEFAULT_SHEET_PICTURE_SIZE: UVec2 = uvec2(480, 270);
const MAX_FRAMES: u32 = 10_000_000;
const MAX_MOMENTS: usize = 1024;
const ONE_PICTURE: &str = "a contact sheet is one picture, so OUT must be a plain .png or .jpg";

const EXAMPLES: &str = "\
Examples:
  pinwheel render scene.ron -o still.png --time 2.5 --size 3840x2160 --supersample 2
  pinwheel render scene.ron -o loop.gif --duration 3 --size 640x360
  pinwheel render scene.ron -o film.mp4 --fps 60 --motion-blur
  pinwheel render scene.ron -o frames/%04d.png --frames 100..200
  pinwheel render scene.ron -o mix.wav
  pinwheel render scene.ron -o sheet.png --contact-sheet 12";

#[derive(Args, Clone, Debug)]
#[command(after_help = EXAMPLES)]
pub struct RenderArgs {
    #[command(flatten)]
    pub scene: SceneArgs,
    /// The file to write: .png, .jpg, .exr, name-%04d.png, .apng, .gif, .mp4, .webm, .mov (ProRes), or .wav for the sound alone
    #[arg(short, long, value_name = "OUT", value_hint = ValueHint::FilePath)]
    pub output: PathBuf,
    /// The size in pixels [default: 1280x720, or 480x270 for each picture of a contact sheet, in the shape of the scene's `aspect`]
    #[arg(long, value_name = "WxH", value_parser = args::size)]
    size: Option<UVec2>,
    /// The scene time of a still, or of a film's frame 0, in seconds
    #[arg(long, value_name = "T", default_value_t = 0.0, value_parser = args::time, allow_negative_numbers = true)]
    time: f64,
    /// A film's length in seconds; it makes a .png animated [default: the scene's duration, or to the end of its sound and keys, or 5]
    #[arg(long, value_name = "S", value_parser = args::duration, allow_negative_numbers = true)]
    duration: Option<f64>,
    /// Frames a second, such as 60 or 30000/1001
    #[arg(long, value_name = "N", default_value_t = DEFAULT_FRAMES_PER_SECOND, value_parser = args::frame_rate)]
    fps: f64,
    /// Only the frames from A up to, but not including, B
    #[arg(long, value_name = "A..B", value_parser = frame_range, conflicts_with = "contact_sheet")]
    frames: Option<(u32, Option<u32>)>,
    /// Write OUT again after every save
    #[arg(long)]
    pub watch: bool,
    /// Leave the background see-through
    #[arg(long)]
    pub transparent: bool,
    /// Bits to a channel of a PNG: 8 or 16
    #[arg(long, value_name = "N", default_value_t = 8, value_parser = bits)]
    bits: u8,
    /// Draw N times as wide and high and scale down, which smooths textures and shaders too
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = value_parser!(u32).range(1..=8))]
    supersample: u32,
    /// Draw each pass at its own moment, which blurs what moves. N is short for --passes N
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(1..=args::MAX_PASSES))]
    motion_blur: Option<Option<u32>>,
    /// The share of a frame's time that motion blur covers
    #[arg(long, value_name = "SHARE", default_value_t = 0.5, value_parser = share, requires = "motion_blur")]
    shutter: f64,
    /// Several moments in one PNG: how many, a list of times such as 0,1.5,4, or `markers`
    #[arg(long, value_name = "MOMENTS", value_parser = moments)]
    contact_sheet: Option<Moments>,
    /// MP4 or WebM for editing, with every pixel's colour kept; large, and not for browsers. WAV as floats
    #[arg(long)]
    pub lossless: bool,
    #[command(flatten)]
    quality: QualityArgs,
}

#[derive(Clone, Debug)]
enum Moments {
    Evenly(usize),
    At(Vec<f64>),
    Markers,
}

impl RenderArgs {
    pub fn quality(&self) -> Quality {
        let passes = self.quality.passes.or(self.motion_blur.flatten());
        Quality { transparent_background: self.transparent, passes, ..self.quality.into() }
    }

    fn still_format(&self) -> StillFormat {
        match Format::of(&self.output) {
            Ok(Format::Still(format) | Format::Numbered(format, _)) if format != StillFormat::Png => format,
            Ok(Format::Still(_) | Format::Numbered(..)) if self.bits == 16 => StillFormat::Png16,
            _ => StillFormat::Png,
        }
    }

    pub fn is_sound_alone(&self) -> bool {
        Format::of(&self.output) == Ok(Format::Wav)
    }

    /// The kind of film, or `None` for a single picture or a sound. The error names options that do not go together.
    pub fn film(&self) -> Result<Option<Film>, String> {
        let film = match Format::of(&self.output)? {
            Format::Still(_) if self.duration.is_none() || self.contact_sheet.is_some() => None,
            Format::Still(_) if self.still_format() != StillFormat::Png => {
                return Err("this format holds one picture; for a film, use a numbered name such as frame-%04d".into());
            }
            Format::Still(_) | Format::AnimatedPng => Some(Film::AnimatedPng),
            Format::Numbered(_, name) => Some(Film::Numbered(name)),
            Format::Gif => Some(Film::Gif),
            Format::Video(codec) => Some(Film::Video { codec, lossless: self.lossless }),
            Format::Wav if self.watch => return Err("--watch is for pictures and films".into()),
            Format::Wav if self.contact_sheet.is_some() => return Err(ONE_PICTURE.into()),
            // Options for the picture are allowed, so that a film's command needs only another output.
            Format::Wav => return Ok(None),
        };
        let still = self.still_format();
        let conflict = match film {
            _ if self.bits == 16 && still != StillFormat::Png16 => "--bits is for .png and numbered .png files",
            _ if self.transparent && still == StillFormat::Jpeg => "JPEG cannot be see-through; use .png or .exr",
            _ if self.contact_sheet.is_some() && matches!(still, StillFormat::Png16 | StillFormat::Exr) => ONE_PICTURE,
            Some(Film::Video { codec: Codec::ProRes, .. }) if self.lossless => {
                "ProRes cannot be lossless; use numbered .png files with --bits 16, or numbered .exr files"
            }
            None if self.frames.is_some() => "--frames needs a film, or a numbered name such as frame-%04d.png",
            Some(_) if self.contact_sheet.is_some() => ONE_PICTURE,
            Some(Film::Video { codec: Codec::H264, .. }) if self.transparent => {
                "MP4 cannot be see-through; use .webm, .mov, .apng, .gif or numbered .png files"
            }
            Some(Film::Video { .. }) if self.transparent && self.lossless => {
                "a see-through WebM cannot be lossless; use numbered .png files"
            }
            Some(Film::Video { .. }) => return Ok(film),
            _ if self.lossless => "--lossless is for .mp4, .webm and .wav",
            _ => return Ok(film),
        };
        Err(conflict.to_owned())
    }

    /// The job, and warnings of where it differs from what was asked for.
    pub fn job(&self, film: Option<&Film>, scene: &SceneInfo) -> Result<(Job, Vec<Diagnostic>), Diagnostic> {
        let mut warnings = Vec::new();
        let mut clock = self.clock();
        if matches!(film, Some(Film::Gif)) && self.fps > MAX_GIF_FRAMES_PER_SECOND {
            clock.frames_per_second = MAX_GIF_FRAMES_PER_SECOND;
            let warning =
                format!("a GIF plays at most {MAX_GIF_FRAMES_PER_SECOND} frames a second, so that is its rate");
            warnings.push(Diagnostic::warning(warning).hint(".apng, .mp4 and .webm take any rate"));
        }
        if matches!(film, Some(Film::Gif | Film::AnimatedPng)) && !scene.soundtrack.is_empty() {
            let warning = Diagnostic::warning("this kind of file holds no sound, so the scene's is left out");
            warnings.push(warning.hint(".mp4, .webm and .mov carry it, and .wav has it alone"));
        }
        let mut seconds = || self.seconds(scene, clock, &mut warnings);
        let product = match (film, &self.contact_sheet) {
            (Some(film), _) => Product::Film(film.clone(), self.frames(|| clock.frames_in(seconds()))?),
            (None, Some(moments)) => Product::ContactSheet(self.moments(moments, scene, seconds)?),
            (None, None) => Product::Still { hurried: self.watch },
        };
        let usual_size = if self.contact_sheet.is_some() { DEFAULT_SHEET_PICTURE_SIZE } else { args::DEFAULT_SIZE };
        let job = Job {
            output: self.output.clone(),
            product,
            still_format: self.still_format(),
            size: self.size.unwrap_or_else(|| args::default_size(usual_size, scene)),
            supersampling: self.supersample,
            has_alpha: self.transparent,
            clock,
        };
        let largest = job.largest_size();
        args::check_size(largest).map_err(|limit| {
            Diagnostic::error(format!("this needs a picture of {}x{} pixels", largest.x, largest.y)).hint(limit)
        })?;
        warnings.extend(job.padding_warning());
        Ok((job, warnings))
    }

    /// The seconds of the scene that go into a WAV file, and warnings about them.
    pub fn sound_job(&self, scene: &SceneInfo) -> Result<(Range<f64>, Vec<Diagnostic>), Diagnostic> {
        let (clock, mut warnings) = (self.clock(), Vec::new());
        if scene.soundtrack.is_empty() {
            warnings.push(Diagnostic::warning("the scene has no `audio` or `sounds`, so the file is silent"));
        }
        let mut seconds = || self.seconds(scene, clock, &mut warnings);
        let span = match self.frames {
            Some(_) => {
                self.frames(|| clock.frames_in(seconds())).map(|it| clock.time_of(it.start)..clock.time_of(it.end))?
            }
            None => self.time..self.time + seconds(),
        };
        Ok((span, warnings))
    }

    fn clock(&self) -> Clock {
        let shutter = self.motion_blur.map(|_| self.shutter);
        Clock { start: self.time, frames_per_second: self.fps, shutter }
    }

    /// The film's length. With no duration, it has enough whole frames for the scene's `audio` and its keys.
    fn seconds(&self, scene: &SceneInfo, clock: Clock, warnings: &mut Vec<Diagnostic>) -> f64 {
        self.duration.or(scene.duration).unwrap_or_else(|| {
            let sound_end = scene.soundtrack.end().filter(|&end| end > self.time);
            let usual_end = sound_end.unwrap_or(self.time + DEFAULT_SECONDS);
            let (seconds, outcome) = match sound_end {
                _ if let Some(end) = scene.last_key.filter(|&end| end >= usual_end) => {
                    // The last frame is the first that shows that key.
                    let span = (end - self.time).min(args::default_seconds(scene));
                    let frames = (span * clock.frames_per_second - 1e-6).ceil() + 1.0;
                    (frames / clock.frames_per_second, format!("it ends at its last key or subtitle, at {end:.2} s"))
                }
                Some(end) if self.is_sound_alone() && self.frames.is_none() => return end - self.time,
                Some(end) => {
                    let frames = ((end - self.time) * clock.frames_per_second - 1e-6).ceil();
                    (frames / clock.frames_per_second, format!("it ends with its sound, at {end:.2} s"))
                }
                None if self.is_sound_alone() => (DEFAULT_SECONDS, format!("{DEFAULT_SECONDS} seconds are written")),
                None => (DEFAULT_SECONDS, format!("{DEFAULT_SECONDS} seconds are drawn")),
            };
            let warning = Diagnostic::warning(format!("the scene has no `duration`, so {outcome}"));
            warnings.push(warning.hint("give the scene a `duration`, or pass --duration"));
            seconds
        })
    }

    /// A range may run past the scene's own duration, but not past one that the command gives.
    fn frames(&self, frames_in_film: impl FnOnce() -> u32) -> Result<Range<u32>, Diagnostic> {
        let (start, end) = self.frames.unwrap_or((0, None));
        let end = match end {
            Some(end) if self.duration.is_none() => end,
            _ => frames_in_film().min(end.unwrap_or(u32::MAX)),
        };
        if start >= end {
            return Err(Diagnostic::error(format!(
                "--frames starts at {start}, but the film's last frame is {}",
                end - 1
            )));
        }
        if end > MAX_FRAMES {
            return Err(Diagnostic::error(format!("a film can have at most {MAX_FRAMES} frames")));
        }
        Ok(start..end)
    }

    fn moments(
        &self,
        moments: &Moments,
        scene: &SceneInfo,
        seconds: impl FnOnce() -> f64,
    ) -> Result<Vec<Moment>, Diagnostic> {
        let moment =
            |time: f64, name: &str| Moment { time, caption: format!("{} s  {name}", (time * 1e3).round() / 1e3) };
        let moments: Vec<_> = match moments {
            &Moments::Evenly(count) => {
                let step = seconds() / count as f64;
                (0..count).map(|index| moment(self.time + index as f64 * step, "")).collect()
            }
            Moments::At(times) => times.iter().map(|&time| moment(time, "")).collect(),
            Moments::Markers => scene.markers.iter().map(|(name, time)| moment(*time, name)).collect(),
        };
        if moments.is_empty() {
            return Err(Diagnostic::error("the scene has no `markers`").hint("give a count, as in --contact-sheet 12"));
        }
        Ok(moments)
    }
}

fn frame_range(text: &str) -> Result<(u32, Option<u32>), &'static str> {
    const EXPECTED: &str = "expected a range such as 100..200, which ends before frame 200";
    let bound = |text: &str| (!text.is_empty()).then(|| text.parse().map_err(|_| EXPECTED)).transpose();
    let (start, end) = text.split_once("..").ok_or(EXPECTED)?;
    match (bound(start)?.unwrap_or(0), bound(end)?) {
        (start, Some(end)) if start >= end => Err("the range has no frames: it ends before B"),
        range => Ok(range),
    }
}

fn bits(text: &str) -> Result<u8, &'static str> {
    text.parse().ok().filter(|bits| [8, 16].contains(bits)).ok_or("expected 8 or 16")
}

fn share(text: &str) -> Result<f64, &'static str> {
    text.parse().ok().filter(|share| (0.0..=1.0).contains(share)).ok_or("expected a number from 0 to 1")
}

fn moments(text: &str) -> Result<Moments, String> {
    let expected = || format!("expected from 1 to {MAX_MOMENTS} moments: a count, times such as 0,1.5,4, or `markers`");
    let allowed = |count: usize| (1..=MAX_MOMENTS).contains(&count);
    if text == "markers" {
        Ok(Moments::Markers)
    } else if text.contains(',') {
        let times = text.split_terminator(',').map(args::time).collect::<Result<Vec<_>, _>>()?;
        allowed(times.len()).then_some(Moments::At(times)).ok_or_else(expected)
    } else {
        text.parse().ok().filter(|&count| allowed(count)).map(Moments::Evenly).ok_or_else(expected)
    }
}
