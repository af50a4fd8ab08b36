//! The passes of one tick, which can be left and taken up again after any band of rows.

use std::collections::VecDeque;
use std::sync::Arc;

use glam::UVec2;

use super::pieces::{Kind, Pieces};
use super::sheets::{Sheets, size_of_sheet};
use super::states::State;
use crate::audio::Analyser;
use crate::format::{Buffer, Material, Shader, Table};
use crate::geometry::Placement;
use crate::render::Failure;
use crate::render::passes::screen::Inputs;
use crate::render::pipeline::bindings::ViewGroup;
use crate::render::pipeline::recipe::{Output, Variant};
use crate::render::store::buffers::{CELL_FORMAT, Sheet};
use crate::render::store::frame_uniform::FrameUniform;
use crate::render::store::resources::Resources;
use crate::render::store::targets::Attachments;
use crate::shader::{Features as F, ProgramKey, Role, Root};
use crate::world::{Frame, TICKS_PER_SECOND, TapeEntry};

/// What ticks are drawn with.
pub struct Tools<'a> {
    pub resources: &'a mut Resources,
    pub pieces: &'a mut Pieces,
    pub sheets: &'a mut Sheets,
    pub audio: Option<&'a Analyser>,
}

/// One run of `start` or `advance` over all of a buffer.
struct Step {
    name: Arc<str>,
    material: Arc<Material>,
    size: UVec2,
    kind: Kind,
    /// `STARTING` or `ADVANCING`.
    part: F,
    /// Its number among the buffer's steps, and how many those are, as buffer.wgsl takes them.
    instance: u32,
}

pub struct Tick {
    /// With the steps so far.
    pub state: State,
    steps: VecDeque<Step>,
    /// What the first of `steps` is being drawn on, and its next row.
    band: Option<(Sheet, u32)>,
    view: Option<ViewGroup>,
}

pub fn program_key(buffer: &Buffer) -> Option<ProgramKey> {
    Some(ProgramKey::new(Role::Buffer, buffer.path.as_ref()?, &buffer.uniforms, &buffer.textures))
}

impl Tick {
    /// Puts in what scripts have written, and lists the steps. `state` comes with the cells of the tick before.
    pub fn new(
        tools: &mut Tools,
        mut state: State,
        entry: &TapeEntry,
        buffers: &Table<Buffer>,
    ) -> Result<Self, Failure> {
        let (mut before, mut steps) = (std::mem::take(&mut state.contents), VecDeque::new());
        for (name, buffer) in buffers.iter().filter(|(name, buffer)| buffer.path.is_some() || buffers.is_read(name)) {
            let (name, size) = (Arc::<str>::from(name.as_str()), buffer.size());
            let kept = before.0.remove(&name).filter(|sheet| size_of_sheet(sheet) == size && buffer.path.is_some());
            let written = entry.written.get(&*name).filter(|cells| kept.is_none() || cells.tick == state.tick);
            let (entry_function, part, count) = match (written, &kept) {
                (Some(_), _) => (F::empty(), F::empty(), 0),
                (None, Some(_)) => (F::ADVANCE, F::ADVANCING, buffer.steps.0),
                (None, None) => (F::START, F::STARTING, 1),
            };
            let sheet = match kept.filter(|_| written.is_none()) {
                Some(sheet) => sheet,
                None => {
                    tools.sheets.filled((&tools.resources.gpu, tools.pieces), &name, size, written.map(Arc::as_ref))?
                }
            };
            state.contents.0.insert(name.clone(), sheet);

            let program = program_key(buffer).and_then(|key| tools.resources.pipelines.program(&key));
            let Some(program) = program.filter(|program| program.features.intersects(entry_function)) else { continue };
            let material = Arc::new(Material::Shader(Shader {
                texture: Some(buffer.texture(&name)),
                path: buffer.path.clone().unwrap_or_default(),
                uniforms: buffer.uniforms.clone(),
                textures: buffer.textures.clone(),
                ..Shader::default()
            }));
            let (kind, all) = ((program.id, part == F::STARTING), buffer.steps.0.max(1) << 10);
            let step = |index| Step {
                name: name.clone(),
                material: material.clone(),
                size,
                kind,
                part,
                instance: all | index,
            };
            steps.extend((0..count).map(step));
        }
        Ok(Self { state, steps, band: None, view: None })
    }

    pub fn is_done(&self) -> bool {
        self.steps.is_empty()
    }

    /// About how long the device will take over the steps of `advance` that are left.
    pub fn seconds(&self, pieces: &Pieces) -> f64 {
        let advancing = self.steps.iter().filter(|step| step.part == F::ADVANCING);
        advancing.map(|step| pieces.seconds_for(step.kind, step.size.element_product())).sum()
    }

    /// Records as many rows of the next step as fit in a piece. `frame` supplies only the files.
    pub fn draw_band(&mut self, tools: &mut Tools, frame: &Frame) -> Result<(), Failure> {
        let (Tools { resources, pieces, sheets, audio }, Some(step)) = (tools, self.steps.front()) else {
            return Ok(());
        };
        let view = self.view.get_or_insert_with(|| {
            let time = self.state.tick as f64 / TICKS_PER_SECOND;
            let uniform = FrameUniform::buffer_of_moment(&resources.gpu, time, audio.map(|it| it.at(time)).as_deref());
            ViewGroup::new(&resources.gpu, &resources.layouts, [uniform.clone(), uniform], &resources.joints.view)
        });
        resources.textures.buffers = self.state.contents.clone();
        let material = resources.material(frame, step.material.clone(), Role::Buffer, Placement::Solid);
        resources.textures.buffers = Default::default();
        let (sheet, top) = self.band.take().unwrap_or_else(|| (sheets.free(&resources.gpu, step.size), 0));
        let rows = (pieces.make_room(step.kind)? / step.size.x).clamp(1, step.size.y - top);

        let mut pass = Attachments { clear: None, ..Attachments::color(&sheet) }.begin(pieces.encoder(), "buffer");
        pass.set_scissor_rect(0, top, step.size.x, rows);
        let variant = Variant { texture_slots: 1, ..Variant::new(Root::Buffer, step.part, Output::color(CELL_FORMAT)) };
        let inputs = Inputs { gpu_material: Some(&material), instance: step.instance, ..Inputs::default() };
        resources.cover(&mut pass, Some(&**view), variant, inputs);
        drop(pass);
        pieces.note(step.kind, rows * step.size.x)?;
        if top + rows < step.size.y {
            self.band = Some((sheet, top + rows));
        } else {
            self.state.contents.0.insert(step.name.clone(), sheet);
            self.steps.pop_front();
        }
        Ok(())
    }
}
