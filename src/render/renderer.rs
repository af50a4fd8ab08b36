//! Records and submits a frame, and holds what outlasts one.

use wgpu::CommandEncoder;

use super::device::opengl;
use super::light::cascades::Viewer;
use super::light::lights::Lights;
use super::light::mirrors::{self, MirrorState};
use super::overlay::Overlay;
use super::passes::order::{DrawContext, Passes, Stage};
use super::passes::schedule::Schedule;
use super::refining::average::Average;
use super::refining::lens;
use super::refining::moments::Moments;
use super::refining::pass::Pass;
use super::region::{Region, size_of_texture};
use super::store::buffers::BufferContents;
use super::store::frame_uniform::FrameUniform;
use super::store::resources::Resources;
use super::store::targets::LIGHT_FORMAT;
use super::visibility::culling::{Selection, VisibleSet};
use super::visibility::inventory::Inventory;
use super::visibility::painter::{Fading, Painter};
use super::visibility::text::Texts;
use super::visibility::viewpoint::Viewpoint;
use super::{Failure, Gpu, Overlays, Patience, Quality, Stats, ViewMode, Workers};
use crate::diagnostic::Diagnostic;
use crate::shader::Features as F;
use crate::world::{Frame, View};

pub struct Renderer {
    texts: Texts,
    inventory: Inventory,
    camera: VisibleSet,
    passes: Passes,
    overlay: Option<Overlay>,
    warning: Option<Diagnostic>,
}

/// What one drawing does for a picture that is refined.
#[derive(Clone, Copy, PartialEq)]
enum Refining {
    Off,
    /// Adds the scene's light to the mean, and leaves the target alone.
    Add(Pass),
    /// Takes the mean of the passes up to this one for the scene's light.
    Show(Pass),
}

impl Renderer {
    pub fn new(gpu: &Gpu, quality: Quality) -> Self {
        gpu.tell_if_software();
        Self::with_resources(Resources::new(gpu), quality)
    }

    fn with_resources(resources: Resources, quality: Quality) -> Self {
        let (shadows, backdrop, lighting, layers, background, outlined, glow, average, lens_blur, mirrors) =
            Default::default();
        Self {
            texts: Texts::default(),
            inventory: Inventory::default(),
            camera: VisibleSet::new(&resources),
            passes: Passes {
                resources,
                quality,
                shadows,
                backdrop,
                lighting,
                layers,
                background,
                outlined,
                glow,
                average,
                lens_blur,
                mirrors,
            },
            overlay: None,
            warning: None,
        }
    }

    /// From now on `workers` build the pipelines, all that a frame lacks at once. Without them, the thread that draws
    /// builds each when it meets it.
    pub fn build_with(&mut self, workers: Workers) {
        if self.passes.resources.gpu.builds_in_parallel() {
            self.passes.resources.pipelines.build_with(workers);
        }
    }

    /// As `Quality::samples`, from the next frame on.
    pub fn set_samples(&mut self, samples: u32) {
        self.passes.quality.samples = samples;
    }

    /// The cells that frames are drawn with from now on, which a `Simulation` gives. A buffer that it lacks reads as zero.
    pub fn set_buffers(&mut self, buffers: BufferContents) {
        self.passes.resources.textures.buffers = buffers;
    }

    pub fn buffers(&self) -> &BufferContents {
        &self.passes.resources.textures.buffers
    }

    /// Submits the frame in one pass, and says whether it did. If pipelines are still being built, `target` is left as it is.
    /// `target` must be an 8-bit colour texture that lists its sRGB and plain view formats.
    pub fn draw(
        &mut self,
        frame: &Frame,
        view: &View,
        target: &wgpu::Texture,
        overlays: &Overlays,
        patience: Patience,
    ) -> Result<bool, Failure> {
        let whole = Region::whole(size_of_texture(target));
        self.submit(patience, |this| this.record(frame, view, target, overlays, whole, (Stage::All, Refining::Off)))
    }

    /// How many passes make the finished picture. If more than one, `draw` gives only a likeness of it.
    pub fn pass_count(&self, frame: &Frame, view: &View, overlays: &Overlays) -> u32 {
        self.passes.quality.still_passes(frame, view, overlays.mode)
    }

    /// Adds pass number `index` to the earlier ones, and says whether it did. If `shows`, their mean replaces `target`.
    /// After the last pass, that is the picture that `Offscreen` gives.
    pub fn refine(
        &mut self,
        frame: &Frame,
        view: &View,
        target: &wgpu::Texture,
        overlays: &Overlays,
        (index, shows): (u32, bool),
    ) -> Result<bool, Failure> {
        let pass = Pass { index, count: self.pass_count(frame, view, overlays) };
        let whole = Region::whole(size_of_texture(target));
        let mut step = |refining| {
            self.submit(Patience::Brief, |this| {
                this.record(frame, view, target, overlays, whole, (Stage::All, refining))
            })
        };
        Ok(step(Refining::Add(pass))? && (!shows || step(Refining::Show(pass))?))
    }

    /// Tiles that are drawn with bloom must follow a drawing of the whole, which may be smaller.
    /// `buffers_of` gives the cells of each moment.
    pub(super) fn draw_region(
        &mut self,
        moments: &Moments,
        mut buffers_of: impl FnMut(&Frame) -> Result<BufferContents, Failure>,
        target: &wgpu::Texture,
        overlays: &Overlays,
        region: Region,
        stage: Stage,
    ) -> Result<(), Failure> {
        let (count, gpu) = (moments.pass_count(self.passes.quality, overlays.mode), self.passes.resources.gpu.clone());
        let first = buffers_of(&moments.first)?;
        let mut step = |frame: &Frame, buffers: Option<BufferContents>, refining| {
            self.set_buffers(buffers.unwrap_or_else(|| first.clone()));
            let record = |this: &mut Self| this.record(frame, &frame.view, target, overlays, region, (stage, refining));
            self.submit(Patience::Endless, record).map(drop)
        };
        if count == 1 {
            return step(&moments.first, None, Refining::Off);
        }
        let mut submitted = None;
        for index in (0..count).filter(|_| !matches!(stage, Stage::Effects(_))) {
            let frame = moments.of_pass(index);
            let later = (frame.time != moments.first.time).then(|| buffers_of(&frame)).transpose()?;
            step(&frame, later, Refining::Add(Pass { index, count }))?;
            // Stay one pass ahead of the device, so that the uploads for all passes are not held at once.
            if let Some(earlier) = submitted.replace(gpu.attempt(|| gpu.queue.submit([]))?) {
                gpu.wait_for(Some(earlier));
            }
        }
        step(&moments.first, None, Refining::Show(Pass { index: count - 1, count }))
    }

    /// Recording a frame is how its pipelines are found. A recording that lacks any is thrown away.
    fn submit(
        &mut self,
        patience: Patience,
        mut record: impl FnMut(&mut Self) -> Vec<CommandEncoder>,
    ) -> Result<bool, Failure> {
        let gpu = self.passes.resources.gpu.clone();
        self.passes.resources.pipelines.patience = patience;
        let drawn = gpu.attempt(|| {
            loop {
                gpu.queue.submit(Vec::from_iter(record(self).into_iter().map(CommandEncoder::finish)));
                let resources = &mut self.passes.resources;
                if resources.pipelines.misses == 0 {
                    resources.end_frame();
                    return true;
                }
                self.passes.background.forget();
                self.passes.mirrors.iter_mut().for_each(|mirror| mirror.background.forget());
                if !resources.pipelines.wait() {
                    return false;
                }
            }
        });
        drawn.inspect_err(|_| self.start_afresh())
    }

    /// Drops everything but the pipelines, since after a failure any texture or buffer may be invalid or unwritten.
    pub(super) fn start_afresh(&mut self) {
        let old = &mut self.passes.resources;
        if !old.gpu.is_lost() {
            let mut fresh = Resources::new(&old.gpu);
            std::mem::swap(&mut fresh.pipelines, &mut old.pipelines);
            fresh.layouts = old.layouts.clone();
            *self = Self::with_resources(fresh, self.passes.quality);
        }
    }

    /// Records the frame, and returns only the encoders for which no pipeline was missing.
    fn record(
        &mut self,
        frame: &Frame,
        view: &View,
        target: &wgpu::Texture,
        overlays: &Overlays,
        region: Region,
        (stage, refining): (Stage, Refining),
    ) -> Vec<CommandEncoder> {
        let (pass, averaged) = match refining {
            Refining::Off => (Pass::ONLY, Pass::ONLY),
            Refining::Add(pass) => (pass, pass),
            Refining::Show(last) => (Pass::ONLY, last),
        };
        let Self { texts, inventory, camera: visible, passes, overlay, .. } = self;
        let with_call_outs = frame.with_call_outs(view, region.picture.x as f32 / region.picture.y as f32);
        let frame = with_call_outs.as_ref().unwrap_or(frame);
        let arranged = texts.arrange(frame, view, overlays);
        let (frame, overlays) = arranged.as_ref().map_or((frame, overlays), |(frame, overlays)| (frame, overlays));
        let resources = &mut passes.resources;
        resources.begin_frame(&frame.library);
        let smooths_edges = pass.smooths_edges() && passes.quality.samples > 1;
        let quality = Quality { samples: if smooths_edges { 1 } else { passes.quality.samples }, ..passes.quality };
        let schedule =
            Schedule::new(resources, frame, view, quality, overlays.mode, target.format(), averaged.count > 1);
        inventory.update(resources, frame, passes.quality, overlays.mode);
        let mut camera = Viewpoint::camera(view, region.picture, inventory.depth_bounds(view));
        let depth =
            if resources.gpu.is_opengl() { opengl::keep_depth_precise(&mut camera, inventory) } else { F::empty() };
        let lights = Lights::new(frame, &camera);
        // Shadow maps are fitted to the camera at rest, so that passes can share them.
        let at_rest = Viewer { camera, focus_distance: view.focus_distance, picture_height: region.picture.y };
        let in_pixel = if smooths_edges { pass.in_pixel() } else { glam::Vec2::ZERO };
        let camera = lens::through_lens(camera, view, schedule.lens_blur, pass, in_pixel);
        let uniform = FrameUniform {
            sharp_distance: view.sharp_distance(),
            lens_blur: lens::blur_scale(&camera, view, pass),
            ..FrameUniform::new(frame, &camera, region, &lights.sun, passes.backdrop.range.of(frame))
        };
        uniform.send(&resources.gpu, frame, &mut resources.frame);
        let longest_side = resources.gpu.device.limits().max_texture_dimension_2d;
        let (mut mirror_views, mirror_warning) = mirrors::views(frame, inventory, &camera, region, longest_side);
        mirror_views.retain(|_| overlays.mode == ViewMode::Shaded);
        visible.update(resources, frame, inventory, &camera.tile(region), Selection::Opaque);
        passes.layers.update(resources, frame, inventory, &camera);

        let painter = Painter {
            frame,
            inventory,
            output: schedule.scene,
            features: schedule.space | depth,
            mode: overlays.mode,
            casts_shadows: false,
            counts: true,
            view: &visible.group,
            lighting: None,
            mirrors: &[],
            reflected_in: None,
            layer: None,
            seen: None,
            tints: None,
            fronts: None,
            fading: Fading::Color,
            behind_fades: None,
        };
        overlay.take_if(|_| frame.overlay.is_empty());
        let has_overlay =
            !frame.overlay.is_empty() && !matches!((stage, refining), (Stage::Light, _) | (_, Refining::Add(_)));
        let prepared = has_overlay.then(|| {
            let overlay = overlay.get_or_insert_with(|| Overlay::new(resources));
            overlay.prepare(resources, (frame, &lights.sun), quality, (target, schedule.format), region)
        });
        let prepared = prepared.flatten();
        let target = prepared.as_ref().and_then(|prepared| prepared.stand_in()).unwrap_or_else(|| {
            target.create_view(&wgpu::TextureViewDescriptor { format: Some(schedule.format), ..Default::default() })
        });
        let viewer = Viewer { camera, ..at_rest };
        let mut shot = DrawContext {
            schedule: &schedule,
            region,
            stage: if matches!(refining, Refining::Add(_)) { Stage::All } else { stage },
            pass,
            viewer,
            visible,
            painter,
            target,
            depth: None,
            outlined: None,
            reflections: Vec::new(),
        };
        let mut encoder = resources.gpu.device.create_command_encoder(&Default::default());
        let (shadows, maps) = passes.draw_maps(&shot, &lights, at_rest);
        shot.depth = passes.draw_depth(&mut encoder, &shot);
        shot.outlined = passes.draw_outlined(&mut encoder, &shot, &overlays.outlined);
        let screen = (&**painter.view, schedule.space);
        let light = match (stage, refining) {
            (Stage::Effects(light), _) => light.clone(),
            (_, Refining::Show(last)) => {
                let light = passes.light_target(&shot);
                passes.average.read(&mut passes.resources, &mut encoder, screen, last, &light);
                light
            }
            _ => {
                passes.mirrors.resize_with(mirror_views.len(), || MirrorState::new(&passes.resources));
                for (number, mirror) in mirror_views.iter().enumerate() {
                    let schedule =
                        Schedule::new(&mut passes.resources, frame, view, quality, overlays.mode, LIGHT_FORMAT, true);
                    let seen = (&lights, &shadows, &schedule);
                    let reflection = passes.draw_reflection(&mut encoder, &shot, seen, (number, mirror));
                    shot.reflections.push(reflection);
                }
                passes.draw_through_lens(&mut encoder, &shot, &lights, &shadows)
            }
        };
        if let Refining::Add(pass) = refining {
            passes.average.add(&mut passes.resources, &mut encoder, screen, &light, pass);
        } else if !matches!(stage, Stage::Light) {
            passes.draw_effects(&mut encoder, &shot, light);
        }
        if let Some((overlay, prepared)) = overlay.as_ref().zip(prepared) {
            overlay.draw(&mut passes.resources, &mut encoder, &prepared, painter, &schedule);
        }
        if refining == Refining::Off {
            passes.average = Average::default();
        }
        self.warning = lights
            .warning
            .or(mirror_warning)
            .or(frame.mirror_warning.clone())
            .or_else(|| camera.rounding_warning(inventory.bounds?));
        maps.into_iter().chain((passes.resources.pipelines.misses == 0).then_some(encoder)).collect()
    }

    /// What was wrong with the last frame.
    pub fn problems(&self) -> Vec<Diagnostic> {
        let mut problems = self.passes.resources.pipelines.problems();
        problems.extend(self.warning.clone());
        problems.extend(self.inventory.looks.iter().find_map(|look| look.gpu_material.warning.clone()));
        problems
    }

    /// Whether the workers have pipelines still to finish.
    pub fn is_building(&self) -> bool {
        self.passes.resources.pipelines.is_building()
    }

    pub fn stats(&self) -> Stats {
        self.passes.resources.stats
    }
}
