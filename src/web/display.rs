//! A page's canvas. A page cannot wait for its device, so this keeps count of the frames that the device still has.

use std::collections::VecDeque;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use glam::UVec2;
use wasm_bindgen::prelude::*;
use web_time::Instant;

use super::host::{thrown, wake};
use crate::diagnostic::Diagnostic;
use crate::render::{Failure, Gpu, Quality};
use crate::viewing::canvas::{Canvas, Manner, PictureKey, Shown};
use crate::world::Frame;

/// While frames come back sooner than this, the next is begun before the last has. Slower ones would delay a keystroke.
const QUICK_FRAME: Duration = Duration::from_millis(50);
/// WebGL says that a frame is over only when it is asked.
const ASK_AFTER_FRAME: Duration = Duration::from_millis(1);

#[wasm_bindgen]
pub struct Display {
    pub(super) canvas: Canvas,
    is_webgpu: bool,
    /// Oldest first.
    under_way: VecDeque<Submitted>,
    /// How long the last frame took to come back.
    pub(super) latency: Duration,
    /// The last request of the page that a finished frame has shown. `None` until there is a picture.
    pub(super) shown_request: Option<u32>,
    pub(super) problems: Vec<Diagnostic>,
    /// What the device has objected to since the last save. WebGPU says so only after the frame.
    pub(super) refusal: Option<Diagnostic>,
    is_full: bool,
}

struct Submitted {
    at: Instant,
    is_done: Arc<AtomicBool>,
    /// The request that it shows, unless it is no new picture.
    request: Option<u32>,
}

#[wasm_bindgen]
impl Display {
    /// With no `samples` it takes the usual number, and draws less finely while a slow picture moves.
    pub async fn open(
        canvas: web_sys::OffscreenCanvas,
        is_webgpu: bool,
        samples: Option<u32>,
        passes: Option<u32>,
        full_detail: bool,
    ) -> Result<Self, JsError> {
        let backend = if is_webgpu { wgpu::Backends::BROWSER_WEBGPU } else { wgpu::Backends::GL };
        let (gpu, surface) = Gpu::for_canvas(canvas, backend).await.map_err(thrown)?;
        gpu.when_lost(wake);
        let usual = Quality::default();
        let quality = Quality { samples: samples.unwrap_or(usual.samples), passes, full_detail, ..usual };
        let manner = Manner { vsync: true, quality, may_hurry: samples.is_none() };
        let workers = Arc::new(wasm_bindgen_futures::spawn_local);
        let canvas = Canvas::new(gpu, surface, manner, workers, Arc::new(wake)).map_err(thrown)?;
        let (under_way, latency, shown_request, problems, refusal, is_full) = Default::default();
        Ok(Self { canvas, is_webgpu, under_way, latency, shown_request, problems, refusal, is_full })
    }
}

impl Display {
    pub(super) fn is_lost(&self) -> bool {
        self.canvas.is_lost() || self.is_full
    }

    /// Takes note of the frames that are over, and says when to be called again.
    pub(super) fn collect(&mut self) -> Duration {
        if !self.under_way.is_empty() {
            self.canvas.gpu().is_busy();
        }
        while let Some(frame) = self.under_way.pop_front_if(|frame| frame.is_done.load(Ordering::Acquire)) {
            (self.latency, self.shown_request) = (frame.at.elapsed(), self.shown_request.max(frame.request));
            if self.under_way.is_empty() {
                self.canvas.note_finished();
            }
        }
        self.canvas.gpu().attempt(|| ()).unwrap_or_else(|failure| self.note(failure));
        if self.under_way.is_empty() || self.is_webgpu { Duration::MAX } else { ASK_AFTER_FRAME }
    }

    fn note(&mut self, failure: Failure) {
        match failure {
            Failure::Refused(_) => drop(self.refusal.get_or_insert(failure.into())),
            Failure::OutOfMemory => self.is_full = true,
            Failure::Lost => {}
        }
    }

    /// When it can and should draw again. `None` if that is not for time to tell.
    pub(super) fn frame_due(&self, key: &PictureKey) -> Option<Instant> {
        let room = if self.latency < QUICK_FRAME && !self.canvas.is_waiting() { 2 } else { 1 };
        if self.under_way.len() >= room || self.canvas.is_building() || self.is_lost() {
            return None;
        }
        self.canvas.is_behind(key).then(Instant::now).or_else(|| self.canvas.next_pass_due())
    }

    /// Whether the picture of `key` is on the screen.
    pub(super) fn shows(&self, key: &PictureKey) -> bool {
        self.under_way.is_empty() && !self.canvas.is_behind(key) && !self.canvas.is_building()
    }

    pub(super) fn has_drawn_for(&self, request: u32) -> bool {
        self.under_way.iter().any(|frame| frame.request >= Some(request))
    }

    /// Says whether the frame was drawn. Once it is on the screen, it counts as showing `request`.
    pub(super) fn draw(&mut self, frame: &Frame, key: &PictureKey, request: u32) -> bool {
        self.canvas.note_finished();
        let at = Instant::now();
        let shown = self.canvas.acquire(key.size, frame.settings.color_space).and_then(|target| {
            let Some(target) = target else { return Ok(Shown::Earlier) };
            // WebGPU shows a target whether or not it was drawn on, so the last picture is kept to fill it with.
            self.canvas.show(&target, UVec2::ZERO, frame, key, || None, (self.is_webgpu, || Ok(())))
        });
        self.canvas.discard_target();
        let is_drawn = matches!(shown, Ok(Shown::Drawn { .. }));
        match shown {
            Ok(Shown::Drawn { problems, .. }) => self.problems = problems,
            Ok(Shown::Earlier) => {}
            Err(failure) => self.note(failure),
        }
        let is_done = Arc::<AtomicBool>::default();
        let request = is_drawn.then(|| if self.canvas.is_building() { 0 } else { request });
        self.under_way.push_back(Submitted { at, is_done: is_done.clone(), request });
        let queue = &self.canvas.gpu().queue;
        // This puts the showing of the picture before the fence.
        queue.submit([]);
        queue.on_submitted_work_done(move || {
            is_done.store(true, Ordering::Release);
            wake();
        });
        is_drawn
    }
}
