//! The pass that draws what a camera sees: opaque things, the sky, glass, and then see-through things.

use glam::{UVec2, Vec4};
use wgpu::{CommandEncoder, RenderPass, TextureView};

use super::background::{self, SkyStyle};
use super::order::{DrawContext, Passes};
use super::screen::Inputs;
use crate::format::Color;
use crate::render::pipeline::recipe::{Depth, Output, Variant};
use crate::render::store::canvas::{Canvas, copy};
use crate::render::store::half_floats::stored_share;
use crate::render::store::targets::{Attachments, LIGHT_FORMAT, plain};
use crate::render::visibility::painter::Painter;
use crate::shader::{Features as F, Root};

impl Passes {
    /// The second painter has the lighting of faded surfaces.
    pub(super) fn draw_scene(
        &mut self,
        encoder: &mut CommandEncoder,
        shot: &DrawContext,
        [painter, of_fades]: [Painter; 2],
        light: &TextureView,
    ) {
        let (schedule, gpu, size) = (shot.schedule, &self.resources.gpu, shot.region.size);
        let spares_pixels = gpu.spares_pixels() && light.texture().usage().contains(wgpu::TextureUsages::COPY_DST);
        let (camera, is_antialiased) = (shot.viewer.camera.tile(shot.region), schedule.scene.samples > 1);
        let may_inset = spares_pixels && is_antialiased && shot.outlined.is_none();
        let inset = may_inset.then(|| background::inset(painter, &camera, size)).flatten();

        let format = schedule.scene.color.unwrap_or(LIGHT_FORMAT);
        let is_encoded = spares_pixels && is_antialiased && format.is_srgb() && self.layers.fronts().is_none();
        let style =
            SkyStyle { features: schedule.space | schedule.develop_early | F::ENCODED.when(is_encoded), format, size };
        let has_sky =
            !self.quality.transparent_background && (self.backdrop.is_visible || schedule.develop_early != F::empty());
        let sky = (has_sky && spares_pixels)
            .then(|| {
                self.background.sky(&mut self.resources, encoder, (&self.backdrop, painter), style, inset.is_some())
            })
            .flatten();

        let canvas = Canvas::new(&mut self.resources.targets, schedule.scene, light, inset);
        let (clear_light, has_glass) = (self.clear_light(shot), self.layers.glass.is_seen());
        let clear = device_color(clear_light);
        let so_far = if has_glass { canvas.readable(&mut self.resources.targets, format) } else { light.clone() };
        let starts_as_sky = sky.is_some() && !is_antialiased;
        if inset.is_some() || starts_as_sky {
            for picture in [light].into_iter().chain((so_far != *light).then_some(&so_far)) {
                match &sky {
                    Some(sky) => copy(encoder, sky, picture, UVec2::ZERO),
                    None => {
                        drop(Attachments { clear: Some(clear), ..Attachments::color(picture) }.begin(encoder, "clear"))
                    }
                }
            }
        }
        let view = inset.map(|inset| self.background.view_of_inset(&self.resources, &camera, inset));
        let painter = Painter { view: view.as_ref().unwrap_or(painter.view), ..painter };

        let attachments = |clear| Attachments { is_continued: has_glass, ..canvas.attachments(&so_far, clear) };
        let background = (has_sky && !starts_as_sky).then_some((style.features, sky.as_ref()));
        let mut pass;
        if let Some(samples) = canvas.samples.as_ref().filter(|_| is_encoded).map(plain) {
            let clear = Some(device_color(Vec4::from(Color::from_linear(clear_light).0)));
            let first = Attachments { color: Some(&samples), resolve: None, is_continued: true, ..attachments(clear) };
            let output = Output { color: Some(format.remove_srgb_suffix()), ..schedule.scene };
            let painter = Painter { output, features: painter.features | F::ENCODED, ..painter };
            self.draw_opaque(&mut first.begin(encoder, "opaque"), shot, painter, background);
            pass = attachments(None).begin(encoder, "picture");
        } else {
            let first = Attachments { clear: (!starts_as_sky).then_some(clear), ..attachments(Some(clear)) };
            pass = first.begin(encoder, "picture");
            self.draw_opaque(&mut pass, shot, painter, background);
        }
        self.layers.paint_behind_fades(&mut self.resources, &mut pass, painter);
        if let Some(behind) = self.layers.fades.behind(painter).filter(|_| has_glass) {
            drop(pass);
            self.layers.glass.paint_early(&mut self.resources, encoder, behind, (&canvas, &so_far), shot.region);
            pass = Attachments { is_continued: true, ..canvas.attachments(&so_far, None) }.begin(encoder, "fades");
        }
        self.layers.fades.paint_nearest(&mut self.resources, &mut pass, Painter { view: painter.view, ..of_fades });
        if has_glass {
            self.layers.paint_behind_glass(&mut self.resources, &mut pass, painter);
            drop(pass);
            pass = self.layers.glass.paint(&mut self.resources, encoder, painter, (&canvas, &so_far), shot.region);
            self.layers.paint_before_glass(&mut self.resources, &mut pass, painter, &shot.visible.instances);
        }
        self.layers.paint(&mut self.resources, &mut pass, painter);
        if schedule.is_direct() {
            self.draw_over(&mut pass, shot, schedule.scene);
        }
        drop(pass);
        canvas.settle(encoder, light);
    }

    /// `sky` has its switches, and its picture if it has been drawn apart.
    fn draw_opaque(
        &mut self,
        pass: &mut RenderPass,
        shot: &DrawContext,
        painter: Painter,
        sky: Option<(F, Option<&TextureView>)>,
    ) {
        Painter { fronts: self.layers.fronts(), ..painter }.paint(&mut self.resources, pass, &shot.visible.instances);
        match sky {
            Some((features, Some(picture))) => {
                let picture = if features.intersects(F::ENCODED) { plain(picture) } else { picture.clone() };
                let variant = Variant { depth: Depth::Test, ..Variant::new(Root::Behind, F::SHARP, painter.output) };
                self.resources.cover(pass, Some(painter.view), variant, Inputs::of(&picture));
            }
            Some((features, None)) => {
                self.backdrop.paint(&mut self.resources, pass, painter.view, features, painter.output)
            }
            None => {}
        }
    }

    fn clear_light(&self, shot: &DrawContext) -> Vec4 {
        let settings = &shot.painter.frame.settings;
        let share = if shot.schedule.develop_late.is_some() { stored_share(settings) } else { 1.0 };
        let light = (settings.background.in_space(settings.color_space) * share).with_w(1.0);
        if self.quality.transparent_background { Vec4::ZERO } else { light }
    }
}

fn device_color(color: Vec4) -> wgpu::Color {
    let [r, g, b, a] = color.as_dvec4().to_array();
    wgpu::Color { r, g, b, a }
}
