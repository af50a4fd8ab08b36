//! `pinwheel bench`: how long a scene's frames take, and where the time goes.

use std::time::{Duration, Instant};

use clap::Args;
use glam::UVec2;
use indexmap::IndexMap;
use serde::Serialize;

use super::args::{QualityArgs, SceneArgs, size, time};
use super::{Outcome, terminal};
use crate::diagnostic::Diagnostic;
use crate::format::{ColorSpace, Settings};
use crate::player::{Options, Player};
use crate::render::{Failure, Gpu, Overlays, Patience, Quality, Renderer, Simulation, Stats};
use crate::script::{Native, Standing};
use crate::source::Sources;
use crate::world::TICKS_PER_SECOND;

/// A slow scene stops early, though not before `LEAST_FRAMES`.
const TIME_ALLOWED: Duration = Duration::from_secs(5);
const LEAST_FRAMES: u32 = 9;
const MOST_FRAMES: u32 = 300;

#[derive(Args)]
pub struct BenchArgs {
    #[command(flatten)]
    scene: SceneArgs,
    /// Time one tick and every world matrix, and draw nothing; needs no GPU
    #[arg(long)]
    update_only: bool,
    /// Run scripts on the evaluator alone, with no native code
    #[arg(long)]
    no_native: bool,
    /// Print the figures as JSON
    #[arg(long)]
    json: bool,
    /// The picture's size in pixels
    #[arg(long, value_name = "WxH", value_parser = size, default_value = "1280x720")]
    size: UVec2,
    /// Start at this scene time, in seconds
    #[arg(long, value_name = "T", default_value_t = 0.0, value_parser = time, allow_negative_numbers = true)]
    time: f64,
    #[command(flatten)]
    quality: QualityArgs,
}

/// Times are medians in milliseconds, with the first third of the frames left out as warm-up.
#[derive(Serialize)]
struct Report {
    /// All the stages together.
    frame_ms: f64,
    /// One tick and every world matrix.
    update_ms: f64,
    /// All but the wait for the device: what limits the frame rate on a fast graphics card.
    cpu_ms: f64,
    /// Loading the files and running up to the first tick, once.
    load_ms: f64,
    stages_ms: IndexMap<&'static str, f64>,
    /// Each script's share of the tick.
    scripts_ms: IndexMap<String, f64>,
    functions: Vec<Standing>,
    frames: usize,
    nodes: usize,
    adapter: Option<String>,
    drawn: Option<Stats>,
}

/// The last two wait for the device.
const STAGES: [&str; 6] = ["tick", "matrices", "batches", "submit", "draw", "buffers"];

struct Sample {
    stages: [Duration; 6],
    scripts: Vec<(String, Duration)>,
}

struct Canvas {
    gpu: Gpu,
    simulation: Simulation,
    renderer: Renderer,
    target: wgpu::Texture,
}

impl Canvas {
    fn new(args: &BenchArgs, settings: &Settings) -> Result<Self, Diagnostic> {
        let (size, color_space) = (settings.picture_within(args.size), settings.color_space);
        let gpu = Gpu::headless()?;
        let largest = gpu.device.limits().max_texture_dimension_2d;
        if args.size.max_element() > largest {
            return Err(Diagnostic::error(format!("this device draws at most {largest} pixels a side at once"))
                .hint("lower --size"));
        }
        // OpenGL can draw on a texture only in the format that it was made with.
        let formats = [wgpu::TextureFormat::Rgba8UnormSrgb, wgpu::TextureFormat::Rgba8Unorm];
        let has_views = gpu.adapter.get_downlevel_capabilities().flags.contains(wgpu::DownlevelFlags::VIEW_FORMATS);
        let target = gpu.device.create_texture(&wgpu::TextureDescriptor {
            label: Some("bench"),
            size: wgpu::Extent3d { width: size.x, height: size.y, depth_or_array_layers: 1 },
            mip_level_count: 1,
            sample_count: 1,
            dimension: wgpu::TextureDimension::D2,
            format: formats[usize::from(color_space == ColorSpace::Display)],
            usage: wgpu::TextureUsages::RENDER_ATTACHMENT
                | wgpu::TextureUsages::COPY_SRC
                | wgpu::TextureUsages::COPY_DST,
            view_formats: if has_views { &formats } else { &[] },
        });
        let quality = Quality::from(args.quality);
        let mut renderer = Renderer::new(&gpu, quality);
        renderer.build_with(crate::threads::pipeline_workers());
        Ok(Self { simulation: Simulation::new(&gpu), gpu, renderer, target })
    }
}

pub fn run(args: BenchArgs) -> Outcome {
    let started = Instant::now();
    let native = if args.no_native { Native::Never } else { Native::WhenHot };
    let mut player =
        Player::open(Sources::default(), &args.scene.path, &Options { native, ..(&args.scene.options).into() });
    let load_time = started.elapsed();
    player.seek(args.time);
    terminal::stop_on_errors(player.problems())?;
    let mut canvas = if args.update_only { None } else { Some(Canvas::new(&args, player.world().settings())?) };

    let started = Instant::now();
    let frames = (1..=MOST_FRAMES).take_while(|&frame| frame <= LEAST_FRAMES || started.elapsed() < TIME_ALLOWED);
    let first_tick = (args.time * TICKS_PER_SECOND).round();
    let times = frames.map(|frame| (first_tick + f64::from(frame)) / TICKS_PER_SECOND);
    // A lost device is not replaced, since timings from before and after the loss could not be compared.
    let samples: Result<Vec<_>, _> = times.map(|time| measure(&mut player, time, canvas.as_mut())).collect();
    let samples = samples.map_err(Diagnostic::from)?;
    let drawing_problems =
        canvas.iter().flat_map(|canvas| [canvas.simulation.problems(), canvas.renderer.problems()].concat());
    terminal::stop_on_errors(
        player.problems().into_iter().chain(drawing_problems).filter(Diagnostic::is_error).collect(),
    )?;

    let report = summarise(&samples[samples.len() / 3..], load_time, &player, canvas.as_ref());
    terminal::print(if args.json {
        serde_json::to_string_pretty(&report).unwrap_or_default()
    } else {
        report.as_table()
    })
}

fn measure(player: &mut Player, time: f64, canvas: Option<&mut Canvas>) -> Result<Sample, Failure> {
    let mut stages = [Duration::ZERO; 6];
    let mut last = Instant::now();
    let mut lap = || std::mem::replace(&mut last, Instant::now()).elapsed();
    player.play_to(time);
    stages[0] = lap();
    player.world().matrices();
    stages[1] = lap();
    if let Some(Canvas { gpu, simulation, renderer, target }) = canvas {
        let frame = player.frame();
        stages[2] = lap();
        renderer.set_buffers(simulation.finish(&frame)?);
        if frame.buffers.is_some() {
            gpu.attempt(|| gpu.wait())?;
            stages[5] = lap();
        }
        renderer.draw(&frame, &frame.view, target, &Overlays::default(), Patience::Endless)?;
        stages[3] = lap();
        gpu.attempt(|| gpu.wait())?;
        stages[4] = lap();
    }
    player.take_prints();
    let scripts = player.script_timings().into_iter().map(|(path, time)| (path.display().to_string(), time));
    Ok(Sample { stages, scripts: scripts.collect() })
}

fn median_ms(times: impl Iterator<Item = Duration>) -> f64 {
    let mut times: Vec<_> = times.collect();
    times.sort();
    times.get(times.len() / 2).map_or(0.0, |time| time.as_nanos() as f64 / 1e6)
}

fn summarise(samples: &[Sample], load_time: Duration, player: &Player, canvas: Option<&Canvas>) -> Report {
    let of_stages = |stages: std::ops::Range<usize>| {
        median_ms(samples.iter().map(|sample| sample.stages[stages.clone()].iter().sum()))
    };
    let mut scripts = IndexMap::<_, Vec<_>>::new();
    for (path, time) in samples.iter().flat_map(|sample| &sample.scripts) {
        scripts.entry(path.clone()).or_default().push(*time);
    }
    let has_buffers = player.world().tape().is_some();
    let measured = &STAGES[..if canvas.is_some() { STAGES.len() - usize::from(!has_buffers) } else { 2 }];
    Report {
        frame_ms: of_stages(0..STAGES.len()),
        update_ms: of_stages(0..2),
        cpu_ms: of_stages(0..STAGES.len() - 2),
        load_ms: median_ms([load_time].into_iter()),
        stages_ms: measured.iter().enumerate().map(|(stage, &name)| (name, of_stages(stage..stage + 1))).collect(),
        scripts_ms: scripts.into_iter().map(|(path, times)| (path, median_ms(times.into_iter()))).collect(),
        functions: player.script_standings(),
        frames: samples.len(),
        nodes: player.world().node_count(),
        adapter: canvas.map(|canvas| canvas.gpu.adapter.get_info().name),
        drawn: canvas.map(|canvas| canvas.renderer.stats()),
    }
}

impl Report {
    fn as_table(&self) -> String {
        let row = |name: &str, ms: f64| format!("{ms:>10.3} ms  {name}");
        let mut lines =
            vec![format!("{} nodes, median of {} frames", self.nodes, self.frames), row("load, once", self.load_ms)];
        lines.extend([row("update: tick and matrices", self.update_ms), row("frame", self.frame_ms)]);
        for (stage, &ms) in &self.stages_ms {
            lines.push(row(&format!("  {stage}"), ms));
            let scripts = self.scripts_ms.iter().filter(|_| *stage == STAGES[0]);
            lines.extend(scripts.map(|(path, &ms)| row(&format!("    {path}"), ms)));
        }
        if let Some((adapter, drawn)) = self.adapter.as_ref().zip(self.drawn) {
            lines.push(format!(
                "{} instances, {} triangles and {} draw calls on {adapter}",
                drawn.instances, drawn.triangles, drawn.draw_calls
            ));
        }
        for Standing { name, place, missed, evaluated_at } in &self.functions {
            lines.push(match missed {
                Some(reason) => format!("{place}: {name} is not native code: {reason}"),
                None if evaluated_at.is_empty() => format!("{place}: {name} is native code"),
                None => {
                    format!("{place}: {name} is native code, and calls the evaluator at {}", by_file(evaluated_at))
                }
            });
        }
        lines.join("\n")
    }
}

/// Lists places without repeating a file's name, as in `a.rhai:3, 5, b.rhai:1`.
fn by_file(places: &[String]) -> String {
    let mut last_file = "";
    let short = places.iter().map(|place| {
        let (file, line) = place.rsplit_once(':').unwrap_or_default();
        if std::mem::replace(&mut last_file, file) == file { line } else { place }
    });
    Vec::from_iter(short).join(", ")
}
