//! Buffers and the points that they place, held to sums that the tests work out for themselves.

mod cells;
mod exports;
mod points;
mod readers;
mod saves;
mod seeking;
mod writing;

use std::path::{Path, PathBuf};

use glam::{UVec2, Vec4};
use image::RgbaImage;
use pinwheel::internals::player::{Options, Player};
use pinwheel::internals::render::{Gpu, Offscreen};
use pinwheel::internals::source::Sources;

use crate::rendering::{GPU, UNSMOOTHED};

/// Its `x` counts the steps.
const COUNTER: &str = "fn advance(in: Cell) -> vec4f { return in.value + vec4f(1, 0, 0, 0); }";
/// Its `x` adds up the uniform `rate`.
const ADDER: &str = "fn advance(in: Cell) -> vec4f { return in.value + vec4f(material.rate, 0, 0, 0); }";
/// Logistic maps that lean on their neighbours, in which one wrong bit soon changes every number.
const CHAOS: &str = "fn start(in: Cell) -> vec4f { return vec4f(0.1 + 0.7 * in.uv, 0.3, 1); }
    fn advance(in: Cell) -> vec4f {
        let mixed = mix(in.value.xyz, cell_own(in.at + 1).yzx, 0.01);
        return vec4f(material.rate * mixed * (1.0 - mixed), 1);
    }";

/// A player and a simulation on files in memory.
struct Lab {
    player: Player,
    offscreen: Offscreen,
}

impl Lab {
    /// `fields` are those of the scene.
    fn new(fields: &str, files: &[(&str, &str)]) -> Self {
        let mut sources = Sources::default();
        sources.overlay("/lab/scene.ron", format!("Scene({fields})"));
        files.iter().for_each(|(name, text)| sources.overlay(Path::new("/lab").join(name), *text));
        Self::open(sources, Path::new("/lab/scene.ron"))
    }

    fn open(sources: Sources, scene: &Path) -> Self {
        Self { player: Player::open(sources, scene, &Options::default()), offscreen: Offscreen::new(&GPU, UNSMOOTHED) }
    }

    /// One buffer `a`, with the shader `a.wgsl` and these further fields.
    fn of_shader(fields: &str, shader: &str) -> Self {
        Self::new(&format!(r#"buffers: {{"a": (path: "a.wgsl", {fields})}}"#), &[("a.wgsl", shader)])
    }

    fn on(self, gpu: &Gpu) -> Self {
        Self { offscreen: Offscreen::new(gpu, UNSMOOTHED), ..self }
    }

    fn at(&mut self, tick: impl Into<f64>) -> &mut Self {
        self.player.seek(tick.into() / 60.0);
        self
    }

    /// Loads a file's new text. The player's `resume` or `replay` then shows it.
    fn save(&mut self, name: &str, text: &str) -> &mut Player {
        let path = PathBuf::from("/lab").join(name);
        self.player.sources_mut().overlay(&path, text);
        self.player.reload(&[path]);
        &mut self.player
    }

    fn problems(&self) -> String {
        [self.player.problems(), self.offscreen.problems()].concat().iter().map(ToString::to_string).collect()
    }

    #[track_caller]
    fn cells_despite_problems(&mut self, name: &str) -> Vec<Vec4> {
        let rows = self.offscreen.buffer(&self.player.frame(), name);
        rows.unwrap_or_else(|problem| panic!("{problem}{}", self.problems())).concat()
    }

    /// Row by row.
    #[track_caller]
    fn cells(&mut self, name: &str) -> Vec<Vec4> {
        let cells = self.cells_despite_problems(name);
        assert_eq!(self.problems(), "");
        cells
    }

    /// The first number of the first cell of `a`.
    #[track_caller]
    fn first(&mut self) -> f32 {
        self.cells("a")[0].x
    }

    /// At the size for which `FLAT_CAMERA` has 60 pixels to the unit.
    #[track_caller]
    fn picture(&mut self) -> RgbaImage {
        let picture = self.offscreen.picture(&self.player.frame(), UVec2::new(160, 120));
        assert_eq!(self.problems(), "");
        picture.unwrap_or_else(|problem| panic!("{problem}"))
    }

    fn ticks_run(&self) -> u64 {
        self.offscreen.simulation.work_done().0
    }
}

#[track_caller]
fn assert_near(found: f32, expected: f64, tolerance: f64) {
    assert!((f64::from(found) - expected).abs() <= tolerance, "{found}, expected {expected}");
}
