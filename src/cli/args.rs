//! The arguments that several commands share, and their validation.

use std::path::{Path, PathBuf};

use clap::builder::{PathBufValueParser, TypedValueParser};
use clap::{Args, ValueHint};
use glam::UVec2;

use super::{examples, patterns, terminal};
use crate::diagnostic::Diagnostic;
use crate::player::{Options, Player, SceneInfo};
use crate::render::Quality;
use crate::source::{Sources, extension};

/// The scene file that is opened when a folder is given.
pub const MAIN_SCENE: &str = "scene.ron";

pub const DEFAULT_SIZE: UVec2 = UVec2::new(1280, 720);
/// How many seconds are rendered or exported of a scene that has no `duration`.
pub const DEFAULT_SECONDS: f64 = 5.0;

/// How long a scene with no `duration` is taken to be: long enough to reach its last key.
pub fn default_seconds(scene: &SceneInfo) -> f64 {
    scene.last_key.map_or(DEFAULT_SECONDS, |last| last.clamp(DEFAULT_SECONDS, MAX_SECONDS))
}

pub const MAX_PASSES: i64 = 1024;

const MAX_SIDE_PIXELS: u32 = 32_768;
const MAX_PIXELS: u64 = 1 << 28;
const MAX_SECONDS: f64 = 1e6;
const MAX_FRAMES_PER_SECOND: f64 = 10_000.0;

#[derive(Args, Clone, Debug)]
pub struct SceneArgs {
    /// A scene file, a model file, or a folder with a scene.ron
    #[arg(value_name = "SCENE", value_parser = scene_path(), value_hint = ValueHint::FilePath)]
    pub path: PathBuf,
    #[command(flatten)]
    pub options: SceneOptions,
}

impl SceneArgs {
    pub fn open(&self) -> Player {
        Player::open(Sources::default(), &self.path, &Options::from(&self.options))
    }
}

#[derive(Args, Clone, Debug, Default)]
pub struct SceneOptions {
    /// Set a parameter: yaw=40, specular=false, light_position=8,10,-10, tint=#ff8800
    #[arg(long = "set", value_name = "NAME=VALUE", value_parser = assignment)]
    pub params: Vec<(String, String)>,
    /// Look through this camera node
    #[arg(long, value_name = "NAME")]
    pub camera: Option<String>,
}

impl From<&SceneOptions> for Options {
    fn from(options: &SceneOptions) -> Self {
        Self { params: options.params.clone(), camera: options.camera.clone(), ..Self::default() }
    }
}

#[derive(Args, Clone, Copy, Debug, Default, PartialEq)]
pub struct QualityArgs {
    /// Antialiasing samples for each pixel: 1 (off), 2, 4, 8 or 16 [default: 4, and in a slow window less while it moves]
    #[arg(long, value_name = "N", value_parser = samples)]
    pub samples: Option<u32>,
    /// Draw every shape with all its segments, however small it is on screen
    #[arg(long)]
    pub full_detail: bool,
    /// Passes to average, if there are soft shadows, depth of field or motion blur [default: 64, or 8 for motion alone]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=MAX_PASSES))]
    pub passes: Option<u32>,
}

impl From<QualityArgs> for Quality {
    fn from(QualityArgs { samples, full_detail, passes }: QualityArgs) -> Self {
        let usual = Self::default();
        Self { samples: samples.unwrap_or(usual.samples), full_detail, passes, ..usual }
    }
}

#[derive(Args, Clone, Debug)]
pub struct PlayArgs {
    /// A scene file, a model file, or a folder with a scene.ron [default: the built-in windmill]
    #[arg(value_parser = scene_path(), value_hint = ValueHint::FilePath)]
    pub scene: Option<PathBuf>,
    /// The window's size in pixels, such as 1280x720
    #[arg(long, value_name = "WxH", value_parser = size)]
    pub size: Option<UVec2>,
    /// Start at this scene time, in seconds
    #[arg(long, value_name = "T", default_value_t = 0.0, value_parser = time, allow_negative_numbers = true)]
    pub time: f64,
    /// Start paused
    #[arg(long)]
    pub paused: bool,
    /// Draw as fast as possible, not in step with the display
    #[arg(long)]
    pub no_vsync: bool,
    /// Show nothing but the picture
    #[arg(long)]
    pub no_ui: bool,
    #[command(flatten)]
    pub options: SceneOptions,
    #[command(flatten)]
    pub quality: QualityArgs,
}

impl PlayArgs {
    /// Where the scene's files come from, and its path there.
    pub fn sources_and_scene(&self) -> (Sources, PathBuf) {
        if let Some(scene) = &self.scene {
            return (Sources::default(), scene.clone());
        }
        terminal::note("playing the built-in windmill; for a copy to edit: pinwheel new mill --example windmill");
        examples::open("windmill")
    }
}

pub fn scene_path() -> impl TypedValueParser<Value = PathBuf> {
    PathBufValueParser::new().try_map(|argument| patterns::expand_to_one(&argument).map(scene_at))
}

/// For a command that takes many scenes.
pub fn scene_paths(arguments: &[PathBuf]) -> Result<Vec<PathBuf>, Diagnostic> {
    let paths: Vec<_> = arguments.iter().map(|argument| patterns::expand(argument)).collect::<Result<_, _>>()?;
    Ok(paths.into_iter().flatten().map(scene_at).collect())
}

fn scene_at(path: PathBuf) -> PathBuf {
    if path.is_dir() { scene_in(&path) } else { path }
}

/// The folder's `scene.ron`, or else the only scene in it or in its `scenes`.
fn scene_in(folder: &Path) -> PathBuf {
    let main = folder.join(MAIN_SCENE);
    let entries = [folder, &folder.join("scenes")].map(Path::read_dir).into_iter().flatten().flatten().flatten();
    let mut scenes = entries.map(|entry| entry.path()).filter(|path| extension(path) == "ron");
    match (scenes.next(), scenes.next()) {
        (Some(only), None) if !main.exists() => only,
        _ => main,
    }
}

pub fn size(text: &str) -> Result<UVec2, String> {
    let side = |text: &str| text.trim().parse::<u32>().ok();
    let sides = text.split_once(['x', 'X', '×']).and_then(|(width, height)| side(width).zip(side(height)));
    let size = UVec2::from(sides.ok_or("expected a width and a height in pixels, such as 1280x720")?);
    check_size(size).map(|()| size)
}

/// `usual`, or for a scene with an `aspect` an even size of that shape, whose shorter side is `usual`'s height.
pub fn default_size(usual: UVec2, scene: &SceneInfo) -> UVec2 {
    /// The longer side is at most this many times `usual`'s height.
    const LONGEST: f64 = 4.0;
    let Some(aspect) = scene.file.scene.settings().fixed_aspect() else { return usual };
    let shape = glam::dvec2(aspect, 1.0);
    let size = shape * f64::from(usual.y) / shape.min_element().max(shape.max_element() / LONGEST);
    (size / 2.0).round().as_uvec2().max(UVec2::ONE) * 2
}

pub fn check_size(size: UVec2) -> Result<(), String> {
    if size.min_element() == 0 || size.max_element() > MAX_SIDE_PIXELS {
        return Err(format!("each side must be from 1 to {MAX_SIDE_PIXELS} pixels"));
    }
    if size.as_u64vec2().element_product() > MAX_PIXELS {
        return Err(format!("a picture can have at most {MAX_PIXELS} pixels, which is 16384x16384"));
    }
    Ok(())
}

/// A moment of scene time, in seconds.
pub fn time(text: &str) -> Result<f64, String> {
    let seconds = text.trim().parse().ok().filter(|seconds| (0.0..=MAX_SECONDS).contains(seconds));
    seconds.ok_or_else(|| format!("expected seconds from 0 to {MAX_SECONDS}"))
}

/// A length of scene time, in seconds.
pub fn duration(text: &str) -> Result<f64, String> {
    let seconds = time(text).ok().filter(|&seconds| seconds > 0.0);
    seconds.ok_or_else(|| format!("expected seconds above 0, up to {MAX_SECONDS}"))
}

/// Frames a second, as a number or as a fraction such as `30000/1001`.
pub fn frame_rate(text: &str) -> Result<f64, String> {
    let (frames, seconds) = text.split_once('/').unwrap_or((text, "1"));
    let number = |text: &str| text.trim().parse::<f64>().ok();
    let rate = number(frames).zip(number(seconds)).map(|(frames, seconds)| frames / seconds);
    rate.filter(|rate| (0.01..=MAX_FRAMES_PER_SECOND).contains(rate))
        .ok_or_else(|| format!("expected a rate from 0.01 to {MAX_FRAMES_PER_SECOND}, such as 30 or 30000/1001"))
}

fn samples(text: &str) -> Result<u32, &'static str> {
    text.parse().ok().filter(|samples| [1, 2, 4, 8, 16].contains(samples)).ok_or("expected 1, 2, 4, 8 or 16")
}

fn assignment(text: &str) -> Result<(String, String), &'static str> {
    let parts = text.split_once('=').filter(|(name, _)| !name.trim().is_empty());
    parts.map(|(name, value)| (name.trim().to_owned(), value.to_owned())).ok_or("expected NAME=VALUE, such as yaw=40")
}
