//! The passes of a frame, in drawing order.

use wgpu::{CommandEncoder, RenderPass, TextureView};

use super::device::opengl;
use super::light::cascades::Viewer;
use super::light::lighting::{LightMaps, Lighting, Reflection};
use super::light::lights::Lights;
use super::light::mirrors::{self, MirrorState, MirrorView};
use super::light::shadows::{ShadowMaps, Shadows};
use super::light::sky::Backdrop;
use super::passes::effects;
use super::passes::schedule::Schedule;
use super::passes::screen::Inputs;
use super::pipeline::recipe::{Blend, Output, USES_LIGHTING, Variant};
use super::refining::average::Average;
use super::refining::lens::{self, LensBlur};
use super::refining::moments::Moments;
use super::refining::pass::Pass;
use super::region::{Region, size_of_texture};
use super::store::frame_uniform::FrameUniform;
use super::store::half_floats::stored_share;
use super::store::resources::Resources;
use super::store::targets::{Attachments, Canvas, DEPTH_FORMAT, LIGHT_FORMAT, Target, slice};
use super::visibility::culling::{Selection, VisibleSet};
use super::visibility::inventory::Inventory;
use super::visibility::layers::Layers;
use super::visibility::painter::{MirrorLighting, Painter};
use super::visibility::text::Texts;
use super::visibility::viewpoint::Viewpoint;
use super::{Failure, Gpu, Overlays, Patience, Quality, Stats, ViewMode, Workers};
use crate::diagnostic::Diagnostic;
use crate::geometry::Bounds;
use crate::shader::{Features as F, Root};
use crate::world::{Frame, View};

pub struct Renderer {
    texts: Texts,
    inventory: Inventory,
    camera: VisibleSet,
    passes: Passes,
    warning: Option<Diagnostic>,
}

/// How much of a picture's work one drawing does.
#[derive(Clone, Copy)]
pub(super) enum Stage<'a> {
    All,
    /// The scene's light, before bloom and the user's passes. The target has `LIGHT_FORMAT`.
    Light,
    /// Only bloom and the user's passes, applied to this texture of the whole picture's light.
    Effects(&'a TextureView),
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

/// What the passes keep from one frame to the next.
struct Passes {
    resources: Resources,
    quality: Quality,
    shadows: Shadows,
    backdrop: Backdrop,
    lighting: Option<Lighting>,
    layers: Layers,
    outlined: Option<VisibleSet>,
    /// The bloom of the last whole picture, which its tiles share.
    glow: Option<TextureView>,
    average: Average,
    lens_blur: Option<LensBlur>,
    mirrors: Vec<MirrorState>,
}

/// One picture or tile being drawn.
struct DrawContext<'a> {
    schedule: &'a Schedule,
    region: Region,
    stage: Stage<'a>,
    /// The pass whose point of the lens and the lights is used.
    pass: Pass,
    viewer: Viewer,
    visible: &'a VisibleSet,
    painter: Painter<'a>,
    target: TextureView,
    /// The depths of the opaque surfaces and of the outlined ones, where they are needed.
    depth: Option<TextureView>,
    outlined: Option<TextureView>,
    reflections: Vec<Reflection>,
}

impl Renderer {
    pub fn new(gpu: &Gpu, quality: Quality) -> Self {
        gpu.tell_if_software();
        Self::with_resources(Resources::new(gpu), quality)
    }

    fn with_resources(resources: Resources, quality: Quality) -> Self {
        let (shadows, backdrop, lighting, layers, outlined, glow, average, lens_blur, mirrors) = Default::default();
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
                outlined,
                glow,
                average,
                lens_blur,
                mirrors,
            },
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
    pub(super) fn draw_region(
        &mut self,
        moments: &Moments,
        target: &wgpu::Texture,
        overlays: &Overlays,
        region: Region,
        stage: Stage,
    ) -> Result<(), Failure> {
        let (count, gpu) = (moments.pass_count(self.passes.quality, overlays.mode), self.passes.resources.gpu.clone());
        let mut step = |frame: &Frame, refining| {
            let record = |this: &mut Self| this.record(frame, &frame.view, target, overlays, region, (stage, refining));
            self.submit(Patience::Endless, record).map(drop)
        };
        if count == 1 {
            return step(&moments.first, Refining::Off);
        }
        let mut submitted = None;
        for index in (0..count).filter(|_| !matches!(stage, Stage::Effects(_))) {
            step(&moments.of_pass(index), Refining::Add(Pass { index, count }))?;
            // Stay one pass ahead of the device, so that the uploads for all passes are not held at once.
            if let Some(earlier) = submitted.replace(gpu.attempt(|| gpu.queue.submit([]))?) {
                gpu.wait_for(Some(earlier));
            }
        }
        step(&moments.first, Refining::Show(Pass { index: count - 1, count }))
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
        let Self { texts, inventory, camera: visible, passes, .. } = self;
        let arranged = texts.arrange(frame, view, region.picture.x as f32 / region.picture.y as f32, overlays);
        let (frame, overlays) = arranged.as_ref().map_or((frame, overlays), |(frame, overlays)| (frame, overlays));
        let resources = &mut passes.resources;
        resources.begin_frame(&frame.library);
        let smooths_edges = pass.smooths_edges() && passes.quality.samples > 1;
        let quality = Quality { samples: if smooths_edges { 1 } else { passes.quality.samples }, ..passes.quality };
        let schedule =
            Schedule::new(resources, frame, view, quality, overlays.mode, target.format(), averaged.count > 1);
        inventory.update(resources, frame, passes.quality, overlays.mode);
        let mut camera = Viewpoint::camera(view, region.picture, inventory.bounds.unwrap_or(Bounds::EMPTY));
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
        };
        let target =
            target.create_view(&wgpu::TextureViewDescriptor { format: Some(schedule.format), ..Default::default() });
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

impl Passes {
    /// The shadow maps and the sky's cube maps. Later frames rely on these, so they have commands of their own, which
    /// are submitted even if the rest of the frame lacks a pipeline.
    fn draw_maps(
        &mut self,
        shot: &DrawContext,
        lights: &Lights,
        viewer: Viewer,
    ) -> (ShadowMaps, Option<CommandEncoder>) {
        let (resources, Painter { frame, view, .. }) = (&mut self.resources, shot.painter);
        let mut encoder = resources.gpu.device.create_command_encoder(&Default::default());
        let earlier = self.backdrop.environment.as_ref().map(|environment| environment.source);
        let shadows = self.shadows.draw(resources, &mut encoder, shot.painter, lights, viewer, shot.pass);
        self.backdrop.update(resources, &mut encoder, frame, view, lights.sun.towards);
        if resources.pipelines.misses > 0 {
            self.shadows = Shadows::default();
            // These commands are dropped, so forget that the changed sky was drawn into its cube maps.
            if let Some(environment) = self.backdrop.environment.as_mut().filter(|new| Some(new.source) != earlier) {
                environment.source = 0;
            }
            return (shadows, None);
        }
        let has_maps = shadows.features != F::empty() || self.backdrop.environment.is_some();
        (shadows, has_maps.then_some(encoder))
    }

    fn draw_depth(&mut self, encoder: &mut CommandEncoder, shot: &DrawContext) -> Option<TextureView> {
        let target = Target::new("opaque depth", shot.region.size, DEPTH_FORMAT);
        let depth = shot.schedule.reads_depth().then(|| self.resources.targets.get(target))?;
        let mut pass = Attachments::depth(&depth).begin(encoder, target.label);
        shot.painter.depth_only().paint(&mut self.resources, &mut pass, &shot.visible.instances);
        Some(depth)
    }

    fn draw_outlined(
        &mut self,
        encoder: &mut CommandEncoder,
        shot: &DrawContext,
        slots: &[u32],
    ) -> Option<TextureView> {
        self.outlined.take_if(|_| slots.is_empty());
        let target = Target::new("outlined", shot.region.size, DEPTH_FORMAT);
        let depth = (!slots.is_empty()).then(|| self.resources.targets.get(target))?;
        let mut sorted = slots.to_vec();
        sorted.sort_unstable();
        let (visible, painter) = (self.outlined.get_or_insert_with(|| VisibleSet::new(&self.resources)), shot.painter);
        visible.update(
            &mut self.resources,
            painter.frame,
            painter.inventory,
            &shot.viewer.camera.tile(shot.region),
            Selection::Slots(sorted.into()),
        );
        painter.depth_only().paint(
            &mut self.resources,
            &mut Attachments::depth(&depth).begin(encoder, target.label),
            &visible.instances,
        );
        Some(depth)
    }

    /// Draws the textures that lit surfaces sample, and returns the shader features and bind group to use them.
    fn draw_lighting(
        &mut self,
        encoder: &mut CommandEncoder,
        shot: &DrawContext,
        lights: &Lights,
        shadows: &ShadowMaps,
    ) -> (F, Option<(wgpu::BindGroup, Vec<MirrorLighting>)>) {
        let (resources, schedule, Painter { frame, view, .. }) = (&mut self.resources, shot.schedule, shot.painter);
        let environment = self.backdrop.environment.as_ref().filter(|_| frame.settings.sky_gives_light());
        let depth = shot.depth.as_ref().filter(|_| schedule.occlusion);
        let occlusion = depth.map(|depth| effects::occlusion(resources, encoder, view, schedule.space, depth));
        let fog_follows_sky =
            self.backdrop.is_visible && frame.settings.fog.as_ref().is_some_and(|fog| fog.color.is_none());
        let backdrop = fog_follows_sky.then(|| {
            let backdrop = resources.targets.get(Target::new("backdrop", (shot.region.size + 1) / 2, LIGHT_FORMAT));
            let mut pass = Attachments::color(&backdrop).begin(encoder, "backdrop");
            self.backdrop.paint(
                resources,
                &mut pass,
                view,
                schedule.space | F::FOG_BACKDROP,
                Output::color(LIGHT_FORMAT),
            );
            backdrop
        });

        let maps =
            F::ENVIRONMENT.when(environment.is_some()) | F::OCCLUSION.when(occlusion.is_some()) | shadows.features;
        let fog = F::FOG.when(schedule.fog) | F::FOG_BACKDROP.when(fog_follows_sky);
        let features = shot.painter.features | schedule.develop_early | lights.features | maps | fog;
        let group = (features.intersects(USES_LIGHTING) || !shot.reflections.is_empty()).then(|| {
            let maps = LightMaps {
                shadows,
                environment,
                occlusion: occlusion.as_ref(),
                backdrop: backdrop.as_ref(),
                reflections: &shot.reflections,
            };
            let lighting = self.lighting.get_or_insert_with(|| Lighting::new(resources));
            lighting.bind(resources, lights, &shot.viewer.camera, frame.settings.color_space, maps)
        });
        (features, group)
    }

    /// The texture that is to hold the scene's light.
    fn light_target(&mut self, shot: &DrawContext) -> TextureView {
        match shot.schedule.is_direct() || matches!(shot.stage, Stage::Light) {
            true => shot.target.clone(),
            false => self.resources.targets.get(Target::new("light", shot.region.size, LIGHT_FORMAT)),
        }
    }

    /// Gives the texture that holds the scene's light, blurred where it is out of focus.
    fn draw_through_lens(
        &mut self,
        encoder: &mut CommandEncoder,
        shot: &DrawContext,
        lights: &Lights,
        shadows: &ShadowMaps,
    ) -> TextureView {
        let light = self.light_target(shot);
        if !shot.schedule.lens_blur {
            self.lens_blur = None;
            self.draw_light(encoder, shot, lights, shadows, &light);
            return light;
        }
        let sharp = self.resources.targets.get(Target::new("sharp light", shot.region.size, LIGHT_FORMAT));
        self.draw_light(encoder, shot, lights, shadows, &sharp);
        let (resources, tile) = (&mut self.resources, shot.viewer.camera.tile(shot.region));
        let blur = self.lens_blur.get_or_insert_with(|| LensBlur::new(resources));
        blur.draw(resources, encoder, shot.painter, (&tile, shot.pass), &sharp, &light);
        light
    }

    /// Draws all that the shot's camera sees into `light`.
    fn draw_light(
        &mut self,
        encoder: &mut CommandEncoder,
        shot: &DrawContext,
        lights: &Lights,
        shadows: &ShadowMaps,
        light: &TextureView,
    ) {
        self.layers.peel(&mut self.resources, encoder, shot.painter, shot.region.size);
        let (features, groups) = self.draw_lighting(encoder, shot, lights, shadows);
        let (lighting, mirrors) =
            groups.as_ref().map_or((None, &[][..]), |(scene, mirrors)| (Some(scene), &mirrors[..]));
        self.draw_scene(
            encoder,
            shot,
            Painter { features, lighting, mirrors, tints: shadows.tints.as_ref(), ..shot.painter },
            light,
        );
    }

    /// Draws the scene as a plane reflects it, with the shadow maps that the camera uses.
    fn draw_reflection(
        &mut self,
        encoder: &mut CommandEncoder,
        shot: &DrawContext,
        (lights, shadows, schedule): (&Lights, &ShadowMaps, &Schedule),
        (number, mirror): (usize, &MirrorView),
    ) -> Reflection {
        let (Painter { frame, inventory, features, .. }, &MirrorView { camera, region, .. }) = (shot.painter, mirror);
        self.swap_with_mirror(number);
        let resources = &mut self.resources;
        let uniform = FrameUniform::new(frame, &camera, region, &lights.sun, self.backdrop.range.of(frame));
        FrameUniform { mirror_plane: mirror.plane_from_eye(), ..uniform }.send(
            &resources.gpu,
            frame,
            &mut resources.frame,
        );
        let mut visible = self.mirrors[number].visible.take().unwrap_or_else(|| VisibleSet::new(resources));
        visible.update(resources, frame, inventory, &camera.tile(region), Selection::OpaqueAbove(mirror.plane));
        self.layers.update(resources, frame, inventory, &camera);
        let texture = mirror.texture(resources);
        let reflected = DrawContext {
            schedule,
            region,
            viewer: Viewer { camera, ..shot.viewer },
            visible: &visible,
            painter: Painter {
                output: schedule.scene,
                features: features | F::REFLECTED,
                counts: false,
                view: &visible.group,
                reflected_in: Some(mirror.index),
                ..shot.painter
            },
            target: slice(&texture, 0, 0),
            depth: None,
            outlined: None,
            reflections: Vec::new(),
            ..*shot
        };
        // A mirror shows the background and a sky that gives light, even where the camera leaves them out.
        let hidden = (self.quality.transparent_background, self.backdrop.is_visible);
        self.quality.transparent_background = false;
        self.backdrop.is_visible |= self.backdrop.environment.is_some();
        self.draw_light(encoder, &reflected, lights, shadows, &reflected.target);
        (self.quality.transparent_background, self.backdrop.is_visible) = hidden;
        self.swap_with_mirror(number);
        self.mirrors[number].visible = Some(visible);
        self.mirrors[number].finish(&mut self.resources, encoder, mirror, texture)
    }

    fn swap_with_mirror(&mut self, number: usize) {
        let mirror = &mut self.mirrors[number];
        std::mem::swap(&mut self.resources.frame, &mut mirror.frame);
        std::mem::swap(&mut self.layers, &mut mirror.layers);
        std::mem::swap(&mut self.lighting, &mut mirror.lighting);
    }

    fn draw_scene(&mut self, encoder: &mut CommandEncoder, shot: &DrawContext, painter: Painter, light: &TextureView) {
        let (schedule, settings) = (shot.schedule, &painter.frame.settings);
        let share = if schedule.develop_late.is_some() { stored_share(settings) } else { 1.0 };
        let [r, g, b, _] = (settings.background.in_space(settings.color_space) * share).as_dvec4().to_array();
        let is_transparent = self.quality.transparent_background;
        let clear = if is_transparent { wgpu::Color::TRANSPARENT } else { wgpu::Color { r, g, b, a: 1.0 } };
        let (canvas, has_glass) = (self.canvas(schedule.scene, light), self.layers.glass.is_seen());
        let format = schedule.scene.color.unwrap_or(LIGHT_FORMAT);
        let so_far = if has_glass { canvas.readable(&mut self.resources.targets, format) } else { light.clone() };
        let attachments = Attachments { is_continued: has_glass, ..canvas.attachments(&so_far, Some(clear)) };
        let mut pass = attachments.begin(encoder, "picture");
        painter.paint(&mut self.resources, &mut pass, &shot.visible.instances);
        if !is_transparent && (self.backdrop.is_visible || schedule.develop_early != F::empty()) {
            self.backdrop.paint(
                &mut self.resources,
                &mut pass,
                painter.view,
                schedule.space | schedule.develop_early,
                schedule.scene,
            );
        }
        if has_glass {
            self.layers.paint_behind_glass(&mut self.resources, &mut pass, painter);
            drop(pass);
            pass = self.layers.glass.paint(&mut self.resources, encoder, painter, (&canvas, &so_far), shot.region);
        }
        self.layers.paint(&mut self.resources, &mut pass, painter);
        if schedule.is_direct() {
            self.draw_over(&mut pass, shot, schedule.scene);
        }
    }

    /// Bloom, then the user's passes. The last of them draws the finished picture.
    fn draw_effects(&mut self, encoder: &mut CommandEncoder, shot: &DrawContext, mut picture: TextureView) {
        let (schedule, view) = (shot.schedule, shot.painter.view);
        if shot.region.size == shot.region.picture {
            self.glow = schedule.bloom.then(|| effects::glow(&mut self.resources, encoder, view, &picture));
        }
        let develop =
            schedule.develop_late.map(|develop| (Root::Develop, develop | F::BLOOM.when(schedule.bloom), None));
        let keeps_alpha = F::BLEND.when(self.quality.transparent_background);
        let users = schedule.passes.iter().map(|gpu_material| (Root::Pass, keeps_alpha, Some(&**gpu_material)));
        let stages: Vec<_> = develop.into_iter().chain(users).collect();
        for (index, &(root, features, gpu_material)) in stages.iter().enumerate() {
            let is_last = index + 1 == stages.len();
            let (output, next) = if is_last {
                let samples = if self.layers.captions.draws.is_empty() { 1 } else { schedule.scene.samples };
                (Output { samples, ..Output::color(schedule.format) }, shot.target.clone())
            } else {
                let target = Target { number: 1 - index % 2, ..Target::new("light", shot.region.size, LIGHT_FORMAT) };
                (Output::color(LIGHT_FORMAT), self.resources.targets.get(target))
            };
            let canvas = self.canvas(output, &next);
            let mut pass = canvas.attachments(&next, Some(wgpu::Color::TRANSPARENT)).begin(encoder, "picture");
            let inputs =
                Inputs { glow: self.glow.as_ref(), depth: shot.depth.as_ref(), gpu_material, ..Inputs::of(&picture) };
            self.resources.cover(&mut pass, Some(view), Variant::new(root, schedule.space | features, output), inputs);
            if is_last {
                self.draw_over(&mut pass, shot, output);
            }
            picture = next;
        }
    }

    /// What lies over the finished picture.
    fn draw_over(&mut self, pass: &mut RenderPass, shot: &DrawContext, output: Output) {
        if let Some(depth) = &shot.outlined {
            let variant = Variant { blend: Blend::Over, ..Variant::new(Root::Outline, shot.schedule.space, output) };
            self.resources.cover(
                pass,
                Some(shot.painter.view),
                variant,
                Inputs { depth: Some(depth), ..Inputs::default() },
            );
        }
        Painter { output, ..shot.painter }.paint(&mut self.resources, pass, &self.layers.captions);
    }

    /// What `picture` is drawn with.
    fn canvas(&mut self, output: Output, picture: &TextureView) -> Canvas {
        let (size, samples) = (size_of_texture(picture.texture()), output.samples);
        let mut target =
            |label, format| self.resources.targets.get(Target { samples, ..Target::new(label, size, format) });
        let multisampled = output.color.filter(|_| samples > 1).map(|format| target("samples", format));
        let depth = output.has_depth.then(|| target("depth", DEPTH_FORMAT));
        Canvas { picture: picture.clone(), samples: multisampled, depth }
    }
}
