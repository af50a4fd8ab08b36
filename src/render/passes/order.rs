//! The passes of a frame, in drawing order.

use wgpu::{CommandEncoder, RenderPass, TextureView};

use super::background::Background;
use super::effects;
use super::schedule::Schedule;
use super::screen::Inputs;
use crate::render::Quality;
use crate::render::light::cascades::Viewer;
use crate::render::light::lighting::{LightMaps, Lighting, Reflection};
use crate::render::light::lights::Lights;
use crate::render::light::mirrors::{MirrorState, MirrorView};
use crate::render::light::shadows::{ShadowMaps, Shadows};
use crate::render::light::sky::Backdrop;
use crate::render::pipeline::recipe::{Blend, Output, USES_LIGHTING, Variant};
use crate::render::refining::average::Average;
use crate::render::refining::lens::LensBlur;
use crate::render::refining::pass::Pass;
use crate::render::region::Region;
use crate::render::store::canvas::Canvas;
use crate::render::store::frame_uniform::FrameUniform;
use crate::render::store::resources::Resources;
use crate::render::store::targets::{Attachments, DEPTH_FORMAT, LIGHT_FORMAT, Target, slice};
use crate::render::visibility::culling::{Selection, VisibleSet};
use crate::render::visibility::layers::Layers;
use crate::render::visibility::painter::{MirrorLighting, Painter};
use crate::shader::{Features as F, Root};

/// How much of a picture's work one drawing does.
#[derive(Clone, Copy)]
pub enum Stage<'a> {
    All,
    /// The scene's light, before bloom and the user's passes. The target has `LIGHT_FORMAT`.
    Light,
    /// Only bloom and the user's passes, applied to this texture of the whole picture's light.
    Effects(&'a TextureView),
}

/// What the passes keep from one frame to the next.
pub struct Passes {
    pub resources: Resources,
    pub quality: Quality,
    pub shadows: Shadows,
    pub backdrop: Backdrop,
    pub lighting: Option<Lighting>,
    pub layers: Layers,
    pub background: Background,
    pub outlined: Option<VisibleSet>,
    /// The bloom of the last whole picture, which its tiles share.
    pub glow: Option<TextureView>,
    pub average: Average,
    pub lens_blur: Option<LensBlur>,
    pub mirrors: Vec<MirrorState>,
}

/// One picture or tile being drawn.
pub struct DrawContext<'a> {
    pub schedule: &'a Schedule,
    pub region: Region,
    pub stage: Stage<'a>,
    /// The pass whose point of the lens and the lights is used.
    pub pass: Pass,
    pub viewer: Viewer,
    pub visible: &'a VisibleSet,
    pub painter: Painter<'a>,
    pub target: TextureView,
    /// The depths of the opaque surfaces and of the outlined ones, where they are needed.
    pub depth: Option<TextureView>,
    pub outlined: Option<TextureView>,
    pub reflections: Vec<Reflection>,
}

impl Passes {
    /// The shadow maps and the sky's cube maps. Later frames rely on these, so they have commands of their own, which
    /// are submitted even if the rest of the frame lacks a pipeline.
    pub fn draw_maps(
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

    pub fn draw_depth(&mut self, encoder: &mut CommandEncoder, shot: &DrawContext) -> Option<TextureView> {
        let target = Target::new("opaque depth", shot.region.size, DEPTH_FORMAT);
        let depth = shot.schedule.reads_depth().then(|| self.resources.targets.get(target))?;
        let mut pass = Attachments::depth(&depth).begin(encoder, target.label);
        shot.painter.depth_only().paint(&mut self.resources, &mut pass, &shot.visible.instances);
        Some(depth)
    }

    pub fn draw_outlined(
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

    /// Draws the textures that lit surfaces sample, and returns the shader features and bind groups to use them.
    /// With ambient occlusion, faded surfaces have bind groups of their own, which come second.
    fn draw_lighting(
        &mut self,
        encoder: &mut CommandEncoder,
        shot: &DrawContext,
        lights: &Lights,
        shadows: &ShadowMaps,
    ) -> (F, Vec<(wgpu::BindGroup, Vec<MirrorLighting>)>) {
        let (resources, schedule, Painter { frame, view, .. }) = (&mut self.resources, shot.schedule, shot.painter);
        let environment = self.backdrop.environment.as_ref().filter(|_| frame.settings.sky_gives_light());
        let depth = shot.depth.as_ref().filter(|_| schedule.occlusion);
        let fades = self.layers.fades.nearest.as_ref();
        let mut occlusion_of = |whose| {
            depth.map(|depth| effects::occlusion(resources, encoder, view, schedule.space | whose, (depth, fades)))
        };
        let (occlusion, of_fades) = (occlusion_of(F::empty()), fades.and_then(|_| occlusion_of(F::FADE_DEPTH)));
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
        let is_needed = features.intersects(USES_LIGHTING) || !shot.reflections.is_empty();
        let occlusions = [occlusion].into_iter().chain(of_fades.map(Some)).filter(|_| is_needed);
        let groups = occlusions.map(|occlusion| {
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
        (features, groups.collect())
    }

    /// The texture that is to hold the scene's light.
    pub fn light_target(&mut self, shot: &DrawContext) -> TextureView {
        match shot.schedule.is_direct() || matches!(shot.stage, Stage::Light) {
            true => shot.target.clone(),
            false => self.resources.targets.get(Target::new("light", shot.region.size, LIGHT_FORMAT)),
        }
    }

    /// Gives the texture that holds the scene's light, blurred where it is out of focus.
    pub fn draw_through_lens(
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
        let has_occlusion = shot.schedule.occlusion && shot.depth.is_some();
        self.layers.peel(&mut self.resources, encoder, shot.painter, (shot.region.size, has_occlusion));
        let (features, groups) = self.draw_lighting(encoder, shot, lights, shadows);
        let painters = [groups.first(), groups.last()].map(|groups| {
            let (lighting, mirrors) = groups.map_or((None, &[][..]), |(scene, mirrors)| (Some(scene), &mirrors[..]));
            Painter { features, lighting, mirrors, tints: shadows.tints.as_ref(), ..shot.painter }
        });
        self.draw_scene(encoder, shot, painters, light);
    }

    /// Draws the scene as a plane reflects it, with the shadow maps that the camera uses.
    pub fn draw_reflection(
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
        std::mem::swap(&mut self.background, &mut mirror.background);
        std::mem::swap(&mut self.lighting, &mut mirror.lighting);
    }

    /// Bloom, then the user's passes. The last of them draws the finished picture.
    pub fn draw_effects(&mut self, encoder: &mut CommandEncoder, shot: &DrawContext, mut picture: TextureView) {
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
                (Output::color(schedule.format), shot.target.clone())
            } else {
                let target = Target { number: 1 - index % 2, ..Target::new("light", shot.region.size, LIGHT_FORMAT) };
                (Output::color(LIGHT_FORMAT), self.resources.targets.get(target))
            };
            let canvas = Canvas::new(&mut self.resources.targets, output, &next, None);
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

    /// The line around what is selected.
    pub(super) fn draw_over(&mut self, pass: &mut RenderPass, shot: &DrawContext, output: Output) {
        if let Some(depth) = &shot.outlined {
            let variant = Variant { blend: Blend::Over, ..Variant::new(Root::Outline, shot.schedule.space, output) };
            self.resources.cover(
                pass,
                Some(shot.painter.view),
                variant,
                Inputs { depth: Some(depth), ..Inputs::default() },
            );
        }
    }
}
