//! The overlay and the captions, which lie over the finished picture.
//!
//! They are a small scene of their own, in display values, which the ordinary painter draws in order on a clear layer.
//! That is then mixed with the picture, as a device cannot blend sRGB values in a texture that holds light.

use std::sync::{Arc, LazyLock};

use glam::{Mat4, UVec2, vec2};
use wgpu::{CommandEncoder, TextureFormat, TextureUsages, TextureView};

use super::light::lights::Sun;
use super::passes::schedule::Schedule;
use super::passes::screen::Inputs;
use super::pipeline::bindings::{UniformBuffer, ViewGroup};
use super::pipeline::recipe::{Output, Variant};
use super::region::{Region, corner, extent, size_of_texture};
use super::store::cache::Cache;
use super::store::canvas::Canvas;
use super::store::frame_uniform::{FrameUniform, frame_buffer};
use super::store::resources::Resources;
use super::store::targets::{Attachments, LIGHT_FORMAT, Target};
use super::visibility::culling::level_for;
use super::visibility::inventory::Inventory;
use super::visibility::ordered::{Entry, send};
use super::visibility::painter::{Instances, Kind, Painter};
use super::visibility::viewpoint::{Viewpoint, ViewpointUniform};
use super::{Quality, ViewMode};
use crate::format::{ColorSpace, Material, Settings, Tint};
use crate::geometry::{Bounds, Geometry, Placement};
use crate::shader::{Features as F, Root};
use crate::world::{Batch, Fade, Frame, UNLIT_MATERIAL, Variation, View};

/// The layer's edges lie on a grid of this many pixels, so that a small move seldom needs new textures.
const LAYER_GRID: u32 = 64;
/// Nothing within this distance of the picture's plane is clipped.
const DEPTH_REACH: f32 = 1e6;

pub struct Overlay {
    /// By a geometry's id and the bits of the picture's aspect.
    refitted: Cache<(u64, u32), Option<Arc<Geometry>>>,
    inventory: Inventory,
    instances: Instances,
    /// The frame and the viewpoint.
    uniforms: [UniformBuffer; 2],
    view: ViewGroup,
    /// Holds the picture while the overlay is laid over it.
    under: Option<TextureView>,
}

/// The overlay of one picture or tile, ready to draw.
pub struct Prepared {
    frame: Frame,
    region: Region,
    /// The part of the region that the layer covers.
    covered: Region,
    target: wgpu::Texture,
    under: TextureView,
}

impl Prepared {
    /// The texture to draw the scene into, if the target cannot be copied from afterwards.
    pub fn stand_in(&self) -> Option<TextureView> {
        (!can_be_copied(&self.target)).then(|| self.under.clone())
    }
}

fn can_be_copied(target: &wgpu::Texture) -> bool {
    target.usage().contains(TextureUsages::COPY_SRC)
}

impl Overlay {
    pub fn new(resources: &Resources) -> Self {
        let gpu = &resources.gpu;
        let uniforms = [frame_buffer(gpu), UniformBuffer::new(gpu, "viewpoint", size_of::<ViewpointUniform>())];
        let buffers = uniforms.each_ref().map(|uniform| uniform.buffer().clone());
        let view = ViewGroup::new(gpu, &resources.layouts, buffers, &resources.joints.view);
        let (refitted, inventory, instances, under) = Default::default();
        Self { refitted, inventory, instances, uniforms, view, under }
    }

    /// `None` if nothing of it lies in the region. `format` is that of the finished picture.
    pub fn prepare(
        &mut self,
        resources: &mut Resources,
        (scene, sun): (&Frame, &Sun),
        quality: Quality,
        (target, format): (&wgpu::Texture, TextureFormat),
        region: Region,
    ) -> Option<Prepared> {
        let frame = self.lay_out(scene, region.picture.x as f32 / region.picture.y as f32);
        self.inventory.update(resources, &frame, quality, ViewMode::Shaded);
        let covered = self.covered_part(region)?;
        let covered = if can_be_copied(target) { covered } else { region };

        let camera = Viewpoint::camera(&frame.view, region.picture, Bounds::EMPTY);
        let camera = Viewpoint { near: -DEPTH_REACH, far: DEPTH_REACH, ..camera };
        FrameUniform::new(&frame, &camera, covered, sun, 1.0).send(&resources.gpu, &frame, &mut self.uniforms[0]);
        self.uniforms[1].write(&resources.gpu, bytemuck::bytes_of(&camera.tile(covered).uniform()));
        let mut entries = Vec::new();
        for run in &self.inventory.runs {
            let errors = if run.traits.full_detail { &[0.0] } else { frame.batches[run.batch].geometry.level_errors() };
            entries.extend(run.items.iter().enumerate().map(|(index, item)| {
                let level = level_for(errors, &camera, item, 0.0, run.traits.antialiased);
                let (see_through, mirrored) = (run.is_see_through(index), item.mirrored);
                Entry { run, index, kind: Kind { level, see_through, mirrored, octant: None, culled: None } }
            }));
        }
        send(&mut self.instances, resources, &frame, &entries);

        self.under
            .take_if(|under| (size_of_texture(under.texture()), under.texture().format()) != (region.size, format));
        let create =
            || Target::new("under the overlay", region.size, format).create(&resources.gpu, TextureUsages::COPY_DST);
        let under = self.under.get_or_insert_with(create).clone();
        Some(Prepared { frame, region, covered, target: target.clone(), under })
    }

    /// The scene's overlay as a frame of its own, whose batches are in drawing order.
    fn lay_out(&mut self, scene: &Frame, aspect: f32) -> Frame {
        static SETTINGS: LazyLock<Arc<Settings>> = LazyLock::new(|| {
            Arc::new(Settings {
                color_space: ColorSpace::Display,
                ambient: Some(Tint::amount(1.0)),
                ..Settings::default()
            })
        });
        let (mut matrices, mut variations, mut fades) = (Vec::new(), Vec::new(), Vec::new());
        let mut drawn = Vec::<(Arc<Geometry>, &Arc<Material>)>::new();
        for flat in scene.overlay.iter() {
            let key = (flat.geometry.id, aspect.to_bits());
            let refit = || self.refitted.get_or_make(key, |_| flat.refitted(aspect)).clone();
            for part in flat.parts(aspect, flat.depends_on_picture().then(refit).flatten()) {
                matrices.push([0, 1, 2].map(|row| Mat4::from(part.picture_from_mesh).row(row).to_array()));
                variations.push(Variation { color: Some(part.color), ..Variation::default() });
                fades.push(Fade { opacity: flat.opacity, ..Fade::NONE });
                drawn.push((part.geometry, if part.is_outline { &*UNLIT_MATERIAL } else { &flat.material }));
            }
        }
        self.refitted.drop_idle();
        let mut frame = Frame {
            time: scene.time,
            settings: SETTINGS.clone(),
            view: View::of_overlay(aspect),
            library: scene.library.clone(),
            audio: scene.audio.clone(),
            ..Frame::default()
        };
        frame.matrices.extend(matrices);
        frame.variations.extend(variations);
        frame.fades.extend(fades);
        let mut slots = 0..0;
        for alike in drawn.chunk_by(|one, next| one.0.id == next.0.id && Arc::ptr_eq(one.1, next.1)) {
            slots = slots.end..slots.end + alike.len() as u32;
            let (geometry, material) = (alike[0].0.clone(), alike[0].1.clone());
            frame.batches.push(Batch { geometry, material, slots: slots.clone().collect(), skin: None, mirror: None });
        }
        frame
    }

    /// A part of the region that holds all that is drawn in it.
    fn covered_part(&self, region: Region) -> Option<Region> {
        let mut bounds = Bounds::EMPTY;
        for run in &self.inventory.runs {
            let is_displaced = self.inventory.looks[run.batch].gpu_material.has(F::DISPLACE);
            // Shaders decide how far the others reach.
            if is_displaced || !matches!(run.traits.placement, Placement::Solid | Placement::Caption { .. }) {
                return Some(region);
            }
            bounds = bounds.union(run.bounds);
        }
        let in_grid =
            |x: f32, y: f32| (vec2(x, -y) * region.picture.y as f32 - region.origin.as_vec2()) / LAYER_GRID as f32;
        let (start, end) = (in_grid(bounds.min.x, bounds.max.y) - 0.02, in_grid(bounds.max.x, bounds.min.y) + 0.02);
        let [start, end] =
            [start.floor(), end.ceil()].map(|cell| (cell * LAYER_GRID as f32).as_uvec2().min(region.size));
        start.cmplt(end).all().then(|| Region { origin: region.origin + start, size: end - start, ..region })
    }

    /// Lays the overlay over the picture. `painter` is the scene's.
    pub fn draw(
        &self,
        resources: &mut Resources,
        encoder: &mut CommandEncoder,
        prepared: &Prepared,
        painter: Painter,
        schedule: &Schedule,
    ) {
        let Prepared { frame, region, covered, target, under } = prepared;
        let format = if schedule.format == LIGHT_FORMAT { LIGHT_FORMAT } else { TextureFormat::Rgba8Unorm };
        let (layer, samples) = (Target::new("overlay", covered.size, format), schedule.scene.samples);
        let picture = resources.targets.get(layer);
        let canvas = Canvas::new(&mut resources.targets, Output { samples, ..Output::color(format) }, &picture, None);
        let painter = Painter {
            frame,
            inventory: &self.inventory,
            output: Output { samples, ..Output::color(format) },
            features: F::DISPLAY | F::ORTHOGRAPHIC | F::OVERLAY,
            mode: ViewMode::Shaded,
            view: &self.view,
            ..painter
        };
        let mut pass = canvas.attachments(&canvas.picture, Some(wgpu::Color::TRANSPARENT)).begin(encoder, layer.label);
        painter.paint(resources, &mut pass, &self.instances);
        drop(pass);

        let UVec2 { x, y } = covered.origin - region.origin;
        if can_be_copied(target) {
            let [from, to] = [target, under.texture()].map(|texture| corner(texture, UVec2::new(x, y)));
            encoder.copy_texture_to_texture(from, to, extent(covered.size, 1));
        }
        let finished =
            target.create_view(&wgpu::TextureViewDescriptor { format: Some(schedule.format), ..Default::default() });
        let mut pass = Attachments { clear: None, ..Attachments::color(&finished) }.begin(encoder, "picture");
        pass.set_viewport(x as f32, y as f32, covered.size.x as f32, covered.size.y as f32, 0.0, 1.0);
        pass.set_scissor_rect(x, y, covered.size.x, covered.size.y);
        let variant = Variant::new(Root::Overlay, schedule.space & F::DISPLAY, Output::color(schedule.format));
        resources.cover(
            &mut pass,
            Some(&self.view),
            variant,
            Inputs { glow: Some(&canvas.picture), ..Inputs::of(under) },
        );
    }
}
