//! A surface's state on one device. It redraws the scene only if it has changed, and never shows half a frame.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use web_time::Instant;

use glam::UVec2;

use super::haste::{Fineness, Haste};
use super::settling::Settling;
use super::swapchain::{Stretcher, Swapchain, pixels_of};
use crate::diagnostic::Diagnostic;
use crate::format::ColorSpace;
use crate::render::{
    BufferContents, Failure, Gpu, Overlays, Patience, Progress, Quality, Renderer, Simulation, Stats, Task, Workers,
};
use crate::world::{Frame, View};

/// While pipelines are being built, the newest frame is tried this often. A later save may not need them.
const RETRY_NEWEST: Duration = Duration::from_millis(200);
/// wgpu reports a lost device only when polled, so the device is polled this often until the last frame is done.
const ASK_AFTER_FRAME: Duration = Duration::from_millis(250);
/// How long buffers are advanced between looks at the window's events.
const BUFFER_SLICE: Duration = Duration::from_millis(80);
/// With more seconds of work than this left, the buffers are replaying, and not just a frame behind.
const LONG_REPLAY: f64 = 0.4;

pub type Wake = Arc<dyn Fn() + Send + Sync>;

/// How the user wants pictures drawn.
#[derive(Clone, Copy, Debug)]
pub struct Manner {
    pub vsync: bool,
    pub quality: Quality,
    /// Whether a moving picture may be drawn less finely than that, where frames are slow.
    pub may_hurry: bool,
}

/// Everything that the picture depends on. Equal keys need no redraw.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct PictureKey {
    /// Changes with the frame.
    pub picture: u64,
    pub view: View,
    /// In pixels.
    pub size: UVec2,
    pub overlays: Overlays,
}

pub enum Shown {
    /// The frame was drawn, or else the problems say why not.
    Drawn { stats: Stats, problems: Vec<Diagnostic> },
    /// An earlier picture, or nothing.
    Earlier,
}

pub struct Canvas {
    pub simulation: Simulation,
    /// Whether the newest frame's buffers are still being worked out.
    are_buffers_behind: bool,
    /// How far they have got, from 0 to 1, if that takes long.
    pub buffer_replay: Option<f64>,
    renderer: Renderer,
    /// The last picture, for as long as an interface is drawn with it. Hovering a button then costs only a copy.
    kept: Option<wgpu::Texture>,
    drawn: Option<PictureKey>,
    /// Set if that picture takes several passes.
    settling: Option<Settling>,
    /// Unset if the user has chosen the quality.
    haste: Option<Haste>,
    samples: u32,
    /// How the last picture was drawn, and so which pipelines are built.
    fineness: Fineness,
    stretcher: Option<Stretcher>,
    /// When the wait for the texture of this frame began.
    started: Instant,
    /// When the last frame that `note_finished` has not been told of began, and whether it was a new picture.
    unfinished: Option<(Instant, bool)>,
    /// Whether the clock has stopped, so that a picture settles sooner.
    pub is_paused: bool,
    /// When the newest frame was last found to lack pipelines.
    waiting_since: Option<Instant>,
    /// Set when a pipeline has been built, since a saved shader changes the picture without changing its key.
    has_new_pipeline: Arc<AtomicBool>,
    next_question: Option<Instant>,
    swapchain: Swapchain,
    vsync: bool,
}

impl Canvas {
    pub fn new(
        gpu: Gpu,
        surface: wgpu::Surface<'static>,
        settings: Manner,
        workers: Workers,
        wake: Wake,
    ) -> Result<Self, Diagnostic> {
        let mut renderer = Renderer::new(&gpu, settings.quality);
        let swapchain = Swapchain::new(gpu, surface, settings.vsync)?;
        let has_new_pipeline = Arc::new(AtomicBool::new(false));
        let built = has_new_pipeline.clone();
        renderer.build_with(Arc::new(move |task: Task| {
            let (built, wake) = (built.clone(), wake.clone());
            workers(Box::pin(async move {
                task.await;
                built.store(true, Ordering::Release);
                wake();
            }));
        }));
        let (kept, drawn, waiting_since, next_question, vsync) = (None, None, None, None, settings.vsync);
        Ok(Self {
            simulation: Simulation::new(&swapchain.gpu),
            are_buffers_behind: false,
            buffer_replay: None,
            renderer,
            kept,
            drawn,
            settling: None,
            haste: settings.may_hurry.then(Haste::default),
            samples: settings.quality.samples,
            fineness: Fineness::FULL,
            stretcher: None,
            started: Instant::now(),
            unfinished: None,
            is_paused: false,
            waiting_since,
            has_new_pipeline,
            next_question,
            swapchain,
            vsync,
        })
    }

    pub fn gpu(&self) -> &Gpu {
        &self.swapchain.gpu
    }

    /// The format of what is drawn over the picture.
    pub fn format(&self) -> wgpu::TextureFormat {
        self.swapchain.format()
    }

    /// The cells of the last picture.
    pub fn buffers(&self) -> &BufferContents {
        self.renderer.buffers()
    }

    /// The least time from one frame to the next.
    pub fn frame_interval(&self) -> Duration {
        if self.vsync { self.gpu().tuning.frame_interval } else { Duration::ZERO }
    }

    /// Whether the device or the surface has gone, so that nothing more can be drawn.
    pub fn is_lost(&self) -> bool {
        self.swapchain.is_lost() || self.gpu().is_lost()
    }

    /// Finds out if the last frame has lost the device. Returns when to be called again.
    pub fn ask_after_frame(&mut self, now: Instant) -> Option<Instant> {
        if self.next_question.take_if(|due| *due <= now).is_some() && self.gpu().is_busy() {
            self.next_question = Some(now + ASK_AFTER_FRAME);
        }
        self.next_question
    }

    /// Whether the last picture is not that of `key`.
    pub fn is_behind(&self, key: &PictureKey) -> bool {
        self.drawn.as_ref() != Some(key) || self.has_new_pipeline.load(Ordering::Acquire) || self.is_lost()
    }

    /// When to show the picture again, so that it is drawn in full or takes its next pass. `None` if it needs no more.
    pub fn next_pass_due(&self) -> Option<Instant> {
        self.full_picture_due().or_else(|| self.settling.as_ref()?.due(self.is_paused))
    }

    fn full_picture_due(&self) -> Option<Instant> {
        self.haste.as_ref()?.due()
    }

    /// Whether the newest frame could not be drawn for lack of pipelines, or of its buffers' cells.
    pub fn is_waiting(&self) -> bool {
        self.waiting_since.is_some()
    }

    pub fn is_building(&self) -> bool {
        self.renderer.is_building()
    }

    /// The texture for the next frame of a window of this size, if one can be had now.
    pub fn acquire(&mut self, size: UVec2, space: ColorSpace) -> Result<Option<wgpu::Texture>, Failure> {
        let gpu = self.gpu().clone();
        self.started = Instant::now();
        let size = size.min(UVec2::splat(gpu.device.limits().max_texture_dimension_2d));
        gpu.attempt(|| (size.min_element() > 0 && !self.is_lost()).then(|| self.swapchain.acquire(size, space))?)
    }

    /// Presents the frame at `corner`. While its pipelines are built, `stand_in` takes its place. `finish` is called just
    /// before presenting, and may draw over the picture if it `is_covered`.
    pub fn show(
        &mut self,
        target: &wgpu::Texture,
        corner: UVec2,
        frame: &Frame,
        key: &PictureKey,
        stand_in: impl FnOnce() -> Option<Frame>,
        (is_covered, finish): (bool, impl FnOnce() -> Result<(), Failure>),
    ) -> Result<Shown, Failure> {
        let gpu = self.gpu().clone();
        let size = key.size.min(pixels_of(target));
        let pass_count = self.renderer.pass_count(frame, &key.view, &key.overlays);
        let fineness = self.haste.as_ref().map_or(Fineness::FULL, |haste| haste.fineness(self.started));
        let is_owed = self.full_picture_due().is_some_and(|due| due <= self.started);
        let keep = pass_count > 1
            || fineness.scale < 1.0
            || is_covered
            || size != pixels_of(target)
            || !self.swapchain.can_be_drawn_on();
        self.kept.take_if(|kept| !keep || pixels_of(kept) != size);
        gpu.attempt(|| {
            let mut shown = Shown::Earlier;
            let is_early = self.waiting_since.is_some_and(|since| since.elapsed() < RETRY_NEWEST) && self.is_building();
            if !is_early && (self.kept.is_none() || self.is_behind(key) || is_owed) {
                shown = self.draw_newest(target, frame, key, (keep, fineness))?;
                self.settling = Settling::start(pass_count).filter(|_| !self.is_waiting() && self.kept.is_some());
            } else if self.next_pass_due().is_some_and(|due| due <= self.started) {
                self.draw_next_pass(frame, key)?;
            }
            if self.are_buffers_behind {
                // Any picture will do to show the interface and the replay's progress over.
                let wants_picture = self.kept.is_none() && keep && self.buffer_replay.is_some();
                let earlier = wants_picture.then(|| stand_in().unwrap_or_else(|| frame.clone()));
                earlier
                    .map(|frame| self.draw(target, &frame, key, (keep, self.fineness), Patience::Brief))
                    .transpose()?;
                if self.kept.is_none() {
                    return Ok(shown);
                }
            } else if self.is_waiting() {
                let draw = |frame| self.draw(target, &frame, key, (keep, self.fineness), Patience::None);
                if stand_in().map(draw).transpose()? != Some(true) && self.kept.is_none() {
                    return Ok(shown);
                }
            }
            self.kept
                .iter()
                .for_each(|kept| self.swapchain.copy(kept, target, corner, frame.settings.aspect.is_some()));
            finish()?;
            self.swapchain.present();
            self.next_question = Some(Instant::now() + ASK_AFTER_FRAME);
            let is_new = matches!(shown, Shown::Drawn { .. });
            self.unfinished = (is_new || self.is_waiting()).then_some((self.started, is_new));
            Ok(shown)
        })?
    }

    /// Call it when the last frame that was shown is over, since slow frames make later ones less fine.
    pub fn note_finished(&mut self) {
        match self.haste.as_mut().zip(self.unfinished.take()) {
            Some((haste, (started, true))) => haste.note(started, Instant::now()),
            Some((haste, (started, false))) => haste.note_wait(started, Instant::now()),
            None => {}
        }
    }

    #[cfg(feature = "web")]
    pub fn discard_target(&mut self) {
        self.swapchain.discard();
    }

    /// Has the next frame drawn in full, however soon it comes.
    #[cfg(feature = "web")]
    pub fn end_motion(&mut self) {
        self.haste.iter_mut().for_each(Haste::end_motion);
    }

    fn draw_newest(
        &mut self,
        target: &wgpu::Texture,
        frame: &Frame,
        key: &PictureKey,
        way: (bool, Fineness),
    ) -> Result<Shown, Failure> {
        self.has_new_pipeline.store(false, Ordering::Release);
        let drawn = match self.advance_buffers(frame) {
            Ok(true) => self.draw(target, frame, key, way, Patience::Brief),
            not_ready => not_ready,
        };
        let (is_drawn, refusal) = match drawn {
            // The interface is still shown, to say what is wrong.
            Err(refusal @ Failure::Refused(_)) => (true, Some(refusal.into())),
            drawn => (drawn?, None),
        };
        (self.drawn, self.waiting_since) = (is_drawn.then(|| key.clone()), (!is_drawn).then(Instant::now));
        if !is_drawn {
            return Ok(Shown::Earlier);
        }
        let problems = self.simulation.problems().into_iter().chain(self.renderer.problems()).chain(refusal).collect();
        Ok(Shown::Drawn { stats: self.renderer.stats(), problems })
    }

    /// Says whether the renderer now has the frame's cells.
    fn advance_buffers(&mut self, frame: &Frame) -> Result<bool, Failure> {
        let was_replaying = self.buffer_replay.take().is_some();
        self.are_buffers_behind = false;
        match self.simulation.advance(frame, BUFFER_SLICE)? {
            Progress::Done(contents) => self.renderer.set_buffers(contents),
            Progress::Behind { share, seconds } => {
                self.are_buffers_behind = true;
                self.buffer_replay = (was_replaying || seconds > LONG_REPLAY).then_some(share);
            }
        }
        Ok(!self.are_buffers_behind)
    }

    fn draw_next_pass(&mut self, frame: &Frame, key: &PictureKey) -> Result<(), Failure> {
        let Some((mut settling, kept)) = self.settling.take().zip(self.kept.as_ref()) else { return Ok(()) };
        match self.renderer.refine(frame, &key.view, kept, &key.overlays, settling.next_pass()) {
            // The likeness takes less memory, and is better than no picture.
            Err(Failure::OutOfMemory) => return Ok(()),
            drawn => settling.note(drawn?),
        }
        self.settling = Some(settling);
        Ok(())
    }

    /// Says whether the frame is now on `target`, or with `keep` in `kept`.
    fn draw(
        &mut self,
        target: &wgpu::Texture,
        frame: &Frame,
        key: &PictureKey,
        (keep, fineness): (bool, Fineness),
        patience: Patience,
    ) -> Result<bool, Failure> {
        let format = self.swapchain.format_for(frame.settings.color_space);
        let size = key.size.min(pixels_of(target));
        let suited = self.kept.clone().filter(|kept| kept.format() == format);
        let picture = keep.then(|| suited.unwrap_or_else(|| self.swapchain.texture(size, format)));
        let small = (size.as_vec2() * fineness.scale).round().as_uvec2().max(UVec2::ONE);
        self.stretcher.take_if(|stretcher| !stretcher.suits(small, format));
        let stretcher = (keep && small != size)
            .then(|| &*self.stretcher.get_or_insert_with(|| Stretcher::new(&self.swapchain, small, format)));
        let onto = stretcher.map(|stretcher| &stretcher.small).or(picture.as_ref()).unwrap_or(target);
        self.renderer.set_samples(if fineness.is_antialiased { self.samples } else { 1 });
        let is_drawn = self.renderer.draw(frame, &key.view, onto, &key.overlays, patience)?;
        if is_drawn {
            stretcher
                .zip(picture.as_ref())
                .inspect(|(stretcher, picture)| stretcher.stretch(&self.swapchain.gpu, picture));
            (self.kept, self.fineness) = (picture, fineness);
        }
        Ok(is_drawn)
    }
}
