//! Getting from the cells that are on the device to those of a frame.

use std::sync::Arc;

use web_time::Instant;
use wgpu::BindingResource::TextureView as BoundView;

use super::pieces::{PLAIN, Pieces};
use super::sheets::{Sheets, size_of_sheet};
use super::states::{Checkpoints, State};
use super::tick::{Tick, Tools, program_key};
use crate::audio::Analyser;
use crate::diagnostic::Diagnostic;
use crate::format::{Buffer, Table};
use crate::render::pipeline::recipe::{Output, Variant};
use crate::render::store::buffers::{CELL_FORMAT, Sheet};
use crate::render::store::resources::Resources;
use crate::render::store::targets::Attachments;
use crate::render::{BufferContents, Failure, Gpu};
use crate::shader::{Features as F, Role, Root};
use crate::world::{BufferMoment, Frame, Library, TAPE_BYTES, Tape, TapeEntry};

pub enum Progress {
    Done(BufferContents),
    /// The share of the ticks up to the frame's that have run, and about how long the rest will take.
    Behind {
        share: f64,
        seconds: f64,
    },
}

pub struct Stage {
    /// Its own, since these pipelines are built at once: a tick cannot make do with an older shader.
    resources: Resources,
    pub pieces: Pieces,
    sheets: Sheets,
    /// The `Library::buffer_files` of the last frame.
    files: Option<u64>,
    /// Its own too, so that it does not pull the player's decoder back and forth.
    audio: Option<Analyser>,
    present: Option<State>,
    /// The tick before `present`, while a picture lies between the two.
    previous: Option<State>,
    under_way: Option<Tick>,
    bookmark: Option<State>,
    pub checkpoints: Checkpoints,
    /// What the device cannot do.
    refusals: Vec<Diagnostic>,
    pub tick_cost: f64,
    pub ticks_run: u64,
}

impl Stage {
    pub fn new(gpu: &Gpu) -> Self {
        Self {
            resources: Resources::new(gpu),
            pieces: Pieces::new(gpu),
            sheets: Sheets::default(),
            files: None,
            audio: None,
            present: None,
            previous: None,
            under_way: None,
            bookmark: None,
            checkpoints: Checkpoints::default(),
            refusals: Vec::new(),
            tick_cost: 0.0,
            ticks_run: 0,
        }
    }

    pub fn advance(
        &mut self,
        frame: &Frame,
        moment: &BufferMoment,
        deadline: Option<Instant>,
    ) -> Result<Progress, Failure> {
        self.follow(&frame.library);
        let BufferMoment { tape, tick: first, .. } = moment;
        let buffers = self.buffers_of(tape, tape.at(*first).unwrap_or(tape.first()));
        if let Err(problem) = check_device(&self.resources.gpu, &buffers) {
            (self.files, self.refusals) = (None, vec![problem]);
            return Ok(Progress::Done(BufferContents::default()));
        }
        let blends = moment.fraction > 0.0 && frame.settings.buffers.values().any(|it| it.blend && it.path.is_some());
        let last = first + u64::from(blends);
        self.resources.begin_frame(&frame.library);
        self.choose_start(tape, *first, last);
        let progress = match self.run_to(frame, tape, [*first, last], deadline)? {
            true => Progress::Done(self.contents(frame, moment, &buffers)?),
            false => {
                let reached = self.present.as_ref().map_or(0, |state| state.tick);
                let seconds = (last - reached) as f64 * self.tick_cost;
                Progress::Behind { share: reached as f64 / last.max(1) as f64, seconds }
            }
        };
        self.pieces.finish()?;
        self.end_piece();
        self.sheets.tidy(|name| buffers.get(name).is_some_and(|buffer| buffer.path.is_none()), 2 * buffers.len());
        Ok(progress)
    }

    /// After a save the present cells can be carried on, but no earlier ones can be gone back to.
    fn follow(&mut self, library: &Library) {
        if self.files.replace(library.buffer_files) == Some(library.buffer_files) {
            return;
        }
        self.present.take_if(|state| state.has_other_files);
        (self.previous, self.under_way, self.bookmark, self.refusals) = Default::default();
        self.checkpoints.clear();
        self.pieces.forget_rates();
        let is_heard =
            library.programs.values().any(|program| program.key.role == Role::Buffer && program.reads_audio());
        self.audio = library.audio.as_ref().filter(|_| is_heard).map(|audio| Analyser::new(audio.soundtrack.clone()));
    }

    /// An entry from before a save may name shaders that are gone. Today's buffers stand in for those.
    fn buffers_of(&self, tape: &Tape, entry: &TapeEntry) -> Table<Buffer> {
        let mut own = entry.buffers();
        if Some(entry.files) == self.files {
            return own;
        }
        let mut buffers = tape.last().buffers();
        for (name, buffer) in buffers.iter_mut() {
            if let Some(own) = own.swap_remove(name).filter(|own| program_key(own) == program_key(buffer)) {
                *buffer = own;
            }
        }
        buffers
    }

    /// Makes the present the latest state from which the ticks `first` and `last` can be reached.
    fn choose_start(&mut self, tape: &Tape, first: u64, last: u64) {
        let is_at = |state: &Option<State>, tick| state.as_ref().is_some_and(|it| it.tick == tick && it.is_on(tape));
        if first < last && is_at(&self.previous, first) && is_at(&self.present, last) {
            return;
        }
        let (previous, present) = (self.previous.take(), self.present.take());
        let kept = [self.bookmark.as_ref(), self.checkpoints.latest(tape, first), previous.as_ref(), present.as_ref()];
        let usable = kept.into_iter().flatten().filter(|state| state.tick <= first && state.is_on(tape));
        self.present = usable.max_by_key(|state| state.tick).cloned();
        let next = self.next_tick(tape);
        self.under_way.take_if(|tick| tick.state.tick != next || next > last || !tick.state.is_on(tape));
    }

    fn next_tick(&self, tape: &Tape) -> u64 {
        self.present.as_ref().map_or(tape.first().tick, |state| state.tick + 1)
    }

    /// Says whether it got there before the deadline.
    fn run_to(
        &mut self,
        frame: &Frame,
        tape: &Tape,
        [first, last]: [u64; 2],
        deadline: Option<Instant>,
    ) -> Result<bool, Failure> {
        while self.next_tick(tape) <= last && !self.pieces.must_wait() {
            let timed = self.pieces.timed;
            let mut tick = match self.under_way.take() {
                Some(tick) => tick,
                None => self.begin_tick(tape, first)?,
            };
            tick.draw_band(&mut self.tools(), frame)?;
            if tick.is_done() {
                self.ticks_run += 1;
                self.checkpoints.offer(&tick.state);
                let is_blended = first < last && tick.state.tick == last;
                self.previous = self.present.replace(tick.state).filter(|_| is_blended);
            } else {
                self.under_way = Some(tick);
            }
            if self.pieces.timed > timed {
                self.end_piece();
                if deadline.is_some_and(|deadline| deadline <= Instant::now()) {
                    break;
                }
            }
        }
        Ok(self.next_tick(tape) > last)
    }

    /// A tick with nothing to do stands for all up to the tape's next change, or up to the tick `goal`.
    fn begin_tick(&mut self, tape: &Tape, goal: u64) -> Result<Tick, Failure> {
        let number = self.next_tick(tape);
        let (entry, before) = (tape.at(number).unwrap_or(tape.first()), self.present.as_ref());
        let state = State {
            tick: number,
            digest: entry.digest,
            contents: before.map(|state| state.contents.clone()).unwrap_or_default(),
            has_other_files: Some(entry.files) != self.files,
            lacks_past: before.map_or(tape.has_forgotten(), |state| state.lacks_past),
        };
        let buffers = self.buffers_of(tape, entry);
        let mut tick = Tick::new(&mut self.tools(), state, entry, &buffers)?;
        self.tick_cost = tick.seconds(&self.pieces);
        if tick.is_done() && entry.tick < number {
            tick.state.tick = tape.next_change(number).map_or(goal, |change| goal.min(change - 1)).max(number);
        }
        Ok(tick)
    }

    fn tools(&mut self) -> Tools<'_> {
        let Self { resources, pieces, sheets, audio, .. } = self;
        Tools { resources, pieces, sheets, audio: audio.as_ref() }
    }

    fn end_piece(&mut self) {
        for problem in self.resources.pipelines.problems() {
            self.refusals.extend((!self.refusals.contains(&problem)).then_some(problem));
        }
        self.resources.end_frame();
    }

    /// The cells that a frame shows, once its ticks have run.
    fn contents(
        &mut self,
        frame: &Frame,
        moment: &BufferMoment,
        buffers: &Table<Buffer>,
    ) -> Result<BufferContents, Failure> {
        let cells = |state: Option<&State>| state.map(|state| state.contents.clone()).unwrap_or_default();
        let mut shown = cells(self.previous.as_ref().or(self.present.as_ref()));
        let next = cells(self.previous.as_ref().and(self.present.as_ref()));
        for (name, buffer) in buffers.iter() {
            let is_blended = frame.settings.buffers.get(name).is_some_and(|buffer| buffer.blend);
            let sheet = match shown.0.get(name.as_str()).zip(next.0.get(name.as_str())) {
                _ if buffer.path.is_none() => {
                    let written = moment.written.get(name).map(Arc::as_ref);
                    self.sheets.filled((&self.resources.gpu, &mut self.pieces), name, buffer.size(), written)?
                }
                Some((earlier, later)) if is_blended && size_of_sheet(earlier) == size_of_sheet(later) => {
                    self.blend([earlier, later], moment.fraction)?
                }
                _ => continue,
            };
            shown.0.insert(name.as_str().into(), sheet);
        }
        Ok(shown)
    }

    fn blend(&mut self, ticks: [&Sheet; 2], fraction: f64) -> Result<Sheet, Failure> {
        let (Resources { gpu, layouts, pipelines, .. }, size) = (&mut self.resources, size_of_sheet(ticks[0]));
        let variant = Variant::new(Root::Between, F::empty(), Output::color(CELL_FORMAT));
        let Some(pipeline) = pipelines.get(variant, None) else { return Ok(ticks[0].clone()) };
        let (sheet, share) = (self.sheets.free(gpu, size), (fraction * 65_536.0).round() as u32);
        let mut pass = Attachments::color(&sheet).begin(self.pieces.encoder(), "between ticks");
        pass.set_pipeline(pipeline);
        pass.set_bind_group(1, &gpu.bind_group(&layouts.layers, ticks.map(|sheet| BoundView(sheet))), &[]);
        pass.draw(0..3, share..share + 1);
        drop(pass);
        self.pieces.note(PLAIN, size.element_product()).map(|()| sheet)
    }

    pub fn bookmark_present(&mut self) {
        self.bookmark = self.previous.as_ref().or(self.present.as_ref()).cloned();
    }

    pub fn problems(&self) -> Vec<Diagnostic> {
        let forgotten = self.present.as_ref().filter(|state| state.lacks_past).map(|_| {
            let problem = format!(
                "the buffers cannot be replayed from time 0: only the last {} MiB that scripts gave them is kept",
                TAPE_BYTES >> 20
            );
            Diagnostic::error(problem).hint("play from the start again, and write fewer cells that other buffers read")
        });
        self.refusals.iter().cloned().chain(forgotten).collect()
    }
}

fn check_device(gpu: &Gpu, buffers: &Table<Buffer>) -> Result<(), Diagnostic> {
    let usages = gpu.adapter.get_texture_format_features(CELL_FORMAT).allowed_usages;
    if !usages.contains(wgpu::TextureUsages::RENDER_ATTACHMENT) {
        let problem = Diagnostic::error("this device cannot draw 32-bit floats, so every buffer reads as zero");
        return Err(problem.hint(
            "use a driver with Vulkan; with Mesa's OpenGL, set `MESA_EXTENSION_OVERRIDE=+GL_ARB_color_buffer_float`",
        ));
    }
    let longest = gpu.device.limits().max_texture_dimension_2d;
    buffers.iter().find(|(_, buffer)| buffer.size().max_element() > longest).map_or(Ok(()), |(name, _)| {
        let problem = Diagnostic::error(format!("the buffer `{name}` is too large for this device"));
        Err(problem.hint(format!("it allows {longest} cells along each side")))
    })
}
