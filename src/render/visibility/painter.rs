//! Turns a list of draws into commands, each with the simplest pipeline that can draw it.

use std::ops::Range;
use std::sync::Arc;

use glam::{UVec2, Vec4};
use wgpu::BindingResource::{Sampler as BoundSampler, TextureView as BoundView};

use super::bound::Bound;
use super::inventory::{Inventory, Look};
use crate::geometry::{Cloud, Placement, SpriteStyle};
use crate::render::pipeline::bindings::ViewGroup;
use crate::render::pipeline::recipe::{
    Blend, Depth, JOINED_STROKE, Output, USES_LIGHTING, USES_SEEN, VERTEX_BUFFERS, Variant, texture_slots,
};
use crate::render::store::meshes::{Primitives, STRIDES};
use crate::render::store::resources::Resources;
use crate::render::store::targets::{LIGHT_FORMAT, Target};
use crate::render::store::textures::Sampler;
use crate::render::{Gpu, ViewMode};
use crate::shader::{Features as F, Root};
use crate::world::{Frame, Matrix};

const MATRIX_BYTES: u64 = size_of::<Matrix>() as u64;
const LIGHTS: F = F::SUN
    .union(F::SUN_SHADOW)
    .union(F::LAMPS)
    .union(F::INVERSE_SQUARE)
    .union(F::GLASS_SHADOWS)
    .union(F::LAMP_SHADOWS)
    .union(F::LAMP_CASCADES)
    .union(F::SEVERAL_CASCADES)
    .union(F::ENVIRONMENT)
    .union(F::SKY_SHADOWS)
    .union(F::OCCLUSION);
/// What a material does with light, as opposed to its colour and alpha.
const SHADING: F = F::PHONG
    .union(F::PBR)
    .union(F::TINTED_HIGHLIGHT)
    .union(F::ALL_MAPS)
    .union(F::LOBES)
    .union(F::KEEPS_GLOSS)
    .union(F::TANGENTS);
/// The vertex buffers besides those of positions, normals, UVs and matrices. Every device allows 8 in all.
const EXTRA_BUFFERS: F =
    F::SECOND_UVS.union(F::VERTEX_COLORS).union(F::TANGENTS).union(F::INSTANCE_COLORS).union(F::FADE).union(F::SKIN);
const MAX_EXTRA_BUFFERS: u32 = 4;

/// What the instances of one draw have in common, beyond their batch.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Kind {
    pub level: u8,
    pub see_through: bool,
    pub mirrored: bool,
    pub octant: Option<u8>,
    /// Set if one side of a two-sided surface is left to another draw.
    pub culled: Option<wgpu::Face>,
}

#[derive(Clone, Copy)]
pub struct Draw {
    batch: usize,
    kind: Kind,
    count: u32,
    /// Byte offsets into the buffer of instances.
    matrices: u64,
    colors: Option<u64>,
    fades: Option<u64>,
}

impl Draw {
    /// A draw of a range of the instances whose matrices begin at byte `start`. If they have colours, those follow
    /// after `colors_after` matrices.
    pub fn new(batch: usize, kind: Kind, start: u64, instances: Range<u32>, colors_after: Option<u32>) -> Self {
        let matrix = |index: u32| start + u64::from(index) * MATRIX_BYTES;
        let colors = colors_after.map(|total| matrix(total) + u64::from(instances.start) * size_of::<Vec4>() as u64);
        Self { batch, kind, count: instances.len() as u32, matrices: matrix(instances.start), colors, fades: None }
    }

    /// The same for instances whose fades begin at this byte, if they have any.
    pub fn with_fades(self, fades: Option<u64>) -> Self {
        Self { fades, ..self }
    }
}

/// Draws in order, and the buffer that holds their instances.
#[derive(Default)]
pub struct Instances {
    pub buffer: Option<wgpu::Buffer>,
    pub draws: Vec<Draw>,
}

impl Instances {
    /// Makes room, and says whether what the buffer held is gone.
    pub fn reserve(&mut self, gpu: &Gpu, bytes: u64) -> bool {
        const SMALL: u64 = 1 << 16;
        let size = self.buffer.as_ref().map_or(0, wgpu::Buffer::size);
        let fits = bytes <= size && size <= SMALL.max(8 * bytes);
        if !fits {
            let roomy = (bytes + bytes / 8).next_multiple_of(256);
            self.buffer = (bytes > 0).then(|| gpu.buffer("instances", wgpu::BufferUsages::VERTEX, roomy));
        }
        !fits
    }
}

/// What the mirrors in one of the frame's planes bind in place of the scene's lighting.
pub struct MirrorLighting {
    pub plane: usize,
    pub features: F,
    pub group: wgpu::BindGroup,
}

/// The batches that may lie in front of glass.
#[derive(Clone, Copy)]
pub struct Fronts<'a> {
    pub batches: &'a [bool],
    /// The depths in front of which they are left out. With none, they are drawn whole, and nothing else is drawn.
    pub glass: Option<&'a wgpu::TextureView>,
}

/// What is drawn of faded surfaces. See `Fades`.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Fading {
    Color,
    /// Their depth alone, in a pass that has colours.
    Depth,
    /// The picture of the nearest.
    Nearest,
}

/// What is the same for all draws of one pass.
#[derive(Clone, Copy)]
pub struct Painter<'a> {
    pub frame: &'a Frame,
    pub inventory: &'a Inventory,
    pub output: Output,
    /// The scene's shader features. Each draw uses only those that affect it.
    pub features: F,
    pub mode: ViewMode,
    /// Whether this pass draws a shadow map, in which the back faces of open surfaces block light too.
    pub casts_shadows: bool,
    /// Whether these draws add to the instance and triangle counts in `Stats`.
    pub counts: bool,
    pub view: &'a ViewGroup,
    pub lighting: Option<&'a wgpu::BindGroup>,
    pub mirrors: &'a [MirrorLighting],
    /// Set if this pass draws the reflection in one of the frame's planes.
    pub reflected_in: Option<usize>,
    /// Set if only one layer of see-through surfaces is drawn.
    pub layer: Option<&'a wgpu::BindGroup>,
    /// The picture of the scene that the surfaces show, such as what lies behind glass.
    pub seen: Option<&'a wgpu::TextureView>,
    /// What glass lets through of each light.
    pub tints: Option<&'a wgpu::TextureView>,
    pub fronts: Option<Fronts<'a>>,
    pub fading: Fading,
    /// The picture of the nearest faded surfaces, if only what lies behind them is drawn.
    pub behind_fades: Option<&'a wgpu::TextureView>,
}

impl Painter<'_> {
    /// The same, drawing depth alone.
    pub fn depth_only(self) -> Self {
        Self { output: Output::DEPTH, lighting: None, counts: false, ..self }
    }

    fn shades(&self) -> bool {
        self.output.color.is_some() && self.fading == Fading::Color
    }

    pub fn paint(&self, resources: &mut Resources, pass: &mut wgpu::RenderPass, instances: &Instances) {
        let Some(buffer) = &instances.buffer else { return };
        let layouts = resources.layouts.clone();
        let layout = if self.behind_fades.is_some() { &layouts.behind_fades } else { &layouts.seen };
        let seen = self.seen.or(self.tints).or(self.behind_fades).map(|_| self.bind_seen(resources, layout, self.seen));
        let before_glass = self.fronts.map(|fronts| self.bind_seen(resources, &layouts.before_glass, fronts.glass));
        let meshes =
            instances.draws.iter().map(|draw| (&self.frame.batches[draw.batch].geometry, draw.kind.level.into()));
        resources.meshes.send_together(&resources.gpu, meshes);
        let has_base_vertex = !resources.gpu.is_opengl();
        let mut bound = Bound::default();
        for draw in &instances.draws {
            let is_front = self.fronts.is_some_and(|fronts| fronts.batches[draw.batch]);
            if !is_front && self.fronts.is_some_and(|fronts| fronts.glass.is_none()) {
                continue;
            }
            let (look, geometry) = (&self.inventory.looks[draw.batch], &self.frame.batches[draw.batch].geometry);
            let level = usize::from(draw.kind.level);
            let hides_nothing = self.output.color.is_none() && draw.kind.see_through && look.gpu_material.has(F::ADD);
            if let Some(cloud) = geometry.cloud.as_ref().filter(|_| !hides_nothing) {
                self.paint_points(resources, pass, (draw, buffer), cloud, seen.as_ref());
                bound = Bound::default();
            }
            let plane = self.frame.batches[draw.batch].mirror;
            if hides_nothing
                || (plane.is_some() && plane == self.reflected_in)
                || (self.reflected_in.is_some() && geometry.call_out.is_some())
                || geometry.mesh(level).indices.is_empty()
            {
                continue;
            }
            let skin = self.frame.batches[draw.batch].skin.as_ref();
            let influences = skin.map(|skin| resources.meshes.influences(&resources.gpu, &skin.bending));
            let mesh = resources.meshes.get(&resources.gpu, geometry, level);
            let (mut variant, uses_program) = self.variant(look, draw, geometry.closed);
            // Without a normal map, it is anisotropy that asks for tangents.
            let wants_smooth =
                variant.features & (F::TANGENTS | F::NORMAL_MAP | F::CLEARCOAT_NORMAL_MAP) == F::TANGENTS;
            let smooth = wants_smooth.then(|| mesh.smooth_tangents(&resources.gpu, geometry.mesh(level))).flatten();
            let added = F::SKIN.when(skin.is_some()) | F::TANGENTS.when(smooth.is_some());
            variant.features = (variant.features - mesh.lacking()) | added;
            for spared in [F::TANGENTS, F::SECOND_UVS] {
                let extra = (variant.features & EXTRA_BUFFERS).bits().count_ones();
                variant.features -= spared.when(extra > MAX_EXTRA_BUFFERS);
            }
            let is_joined = variant.features.contains(JOINED_STROKE);
            let neighbors = is_joined.then(|| mesh.neighbors(&resources.gpu, geometry.mesh(level)));
            let is_lit = look.gpu_material.has(F::PHONG | F::PBR | F::SURFACE) && self.shades();
            let has_room =
                || texture_slots(variant.texture_slots, look.gpu_material.program.as_deref()) < layouts.spare_textures;
            let mirror = self.mirrors.iter().find(|mirror| is_lit && Some(mirror.plane) == plane && has_room());
            variant.features |= mirror.map_or(F::empty(), |mirror| mirror.features);
            variant.features |= F::BEFORE_GLASS.when(is_front);
            let program = look.gpu_material.program.as_ref().filter(|_| uses_program);
            if !bound.set_pipeline(pass, &mut resources.pipelines, variant, program) {
                continue;
            }
            let lighting = mirror
                .map(|mirror| &mirror.group)
                .or(self.lighting)
                .filter(|_| variant.features.intersects(USES_LIGHTING));
            let seen = if is_front { &before_glass } else { &seen };
            let last =
                self.layer.or(seen.as_ref().filter(|_| variant.features.intersects(USES_SEEN | F::BEFORE_GLASS)));
            bound.set_groups(pass, [Some(&**self.view), Some(&look.gpu_material.group), lighting, last]);

            // Buffers that meshes or instances share stay bound, unless one is read beside a buffer that is not shared.
            let counts_from_zero = variant.features.intersects(F::SKIN | F::STROKE | F::CRISP_CUTOUT)
                || smooth.is_some()
                || look.gpu_material.has(F::VERTEX_INDEX);
            let base_vertex = if has_base_vertex && !counts_from_zero { mesh.first_vertex } else { 0 };
            let first_instance =
                if has_base_vertex && draw.colors.or(draw.fades).is_none() { draw.matrices / MATRIX_BYTES } else { 0 };
            let skipped = u64::from(mesh.first_vertex - base_vertex);
            let [others @ .., tangents] = std::array::from_fn::<_, 6, _>(|stream| {
                Some((mesh.streams[stream].as_ref()?, skipped * STRIDES[stream]))
            });
            let streams = others.into_iter().chain([tangents.or(smooth.as_ref().map(|smooth| (smooth, 0)))]);
            let starts = [Some(draw.matrices - first_instance * MATRIX_BYTES), draw.colors, draw.fades];
            let sources = streams.chain(starts.map(|start| Some((buffer, start?))));
            let sources = sources.chain([&influences, &neighbors].map(|buffer| Some((buffer.as_ref()?, 0))));
            let used = sources.zip(&VERTEX_BUFFERS).filter(|(_, (switch, ..))| variant.features.contains(*switch));
            bound.set_vertices(pass, used.filter_map(|(source, _)| source));
            let part = if variant.lines {
                Primitives::Edges
            } else {
                draw.kind.octant.map_or(Primitives::Triangles, Primitives::Facing)
            };
            let (indices, range) = mesh.indices(&resources.gpu, geometry.mesh(level), part);
            if range.is_empty() {
                continue;
            }
            bound.set_indices(pass, indices);
            resources.stats.draw_calls += 1;
            let triangles = draw.count as usize * range.len() / 3;
            if self.counts {
                resources.stats.instances += draw.count as usize;
                resources.stats.triangles += triangles;
            }
            pass.draw_indexed(range, base_vertex as i32, first_instance as u32..first_instance as u32 + draw.count);
            resources.pacer.after_drawing(pass, triangles);
        }
    }

    fn paint_points(
        &self,
        resources: &mut Resources,
        pass: &mut wgpu::RenderPass,
        (draw, instances): (&Draw, &wgpu::Buffer),
        cloud: &Arc<Cloud>,
        seen: Option<&wgpu::BindGroup>,
    ) {
        /// A large cloud is drawn in parts, so that the pacer can act between them.
        const POINTS_PER_DRAW: u32 = 1 << 13;
        let look = &self.inventory.looks[draw.batch];
        let (mut variant, uses_program) = self.variant(look, draw, false);
        let lacking = F::NORMALS | F::TANGENTS | F::SECOND_UVS | F::VERTEX_COLORS | F::REFRACT | F::GLASS_SHADOWS;
        variant.features = (variant.features - lacking) | F::VERTEX_COLORS.when(cloud.has_colors);
        let (texture, count) = resources.meshes.clouds.get(&resources.gpu, cloud);
        let program = look.gpu_material.program.as_ref().filter(|_| uses_program);
        let Some(pipeline) = resources.pipelines.get(variant, program) else { return };
        pass.set_pipeline(pipeline);
        let view = self.view.with_texture(&resources.gpu, &resources.layouts, &texture);
        let lighting = self.lighting.filter(|_| variant.features.intersects(USES_LIGHTING));
        let last = self.layer.or(seen.filter(|_| self.behind_fades.is_some()));
        for (index, group) in (0..).zip([Some(&*view), Some(&look.gpu_material.group), lighting, last]) {
            if group.is_some() {
                pass.set_bind_group(index, group, &[]);
            }
        }
        let colors = draw.colors.filter(|_| variant.features.intersects(F::INSTANCE_COLORS));
        let fades = draw.fades.filter(|_| variant.features.intersects(F::FADE));
        for (slot, start) in (0..).zip([draw.matrices].into_iter().chain(colors).chain(fades)) {
            pass.set_vertex_buffer(slot, instances.slice(start..));
        }
        for first in (0..count).step_by(POINTS_PER_DRAW as usize) {
            let end = count.min(first + POINTS_PER_DRAW);
            pass.draw(3 * first..3 * end, 0..draw.count);
            resources.stats.draw_calls += 1;
            // Mesa keeps up to 64 backlogs, so a cloud's are made short: a point counts for its three vertices.
            resources.pacer.after_drawing(pass, 3 * draw.count as usize * (end - first) as usize);
        }
        if self.counts {
            resources.stats.instances += draw.count as usize;
            resources.stats.triangles += draw.count as usize * count as usize;
        }
    }

    fn is_cut_by_mirror(&self, batch: usize) -> bool {
        let Some(plane) = self.reflected_in.map(|index| self.frame.mirrors[index]) else { return false };
        let runs = &self.inventory.runs[self.inventory.runs.partition_point(|run| run.batch < batch)..];
        runs.iter().take_while(|run| run.batch == batch).any(|run| {
            let reach = plane.truncate().abs().dot(run.bounds.half_size());
            plane.dot(run.bounds.center().extend(1.0)).abs() < 0.999 * reach
        })
    }

    fn bind_seen(
        &self,
        resources: &mut Resources,
        layout: &wgpu::BindGroupLayout,
        picture: Option<&wgpu::TextureView>,
    ) -> wgpu::BindGroup {
        let picture = resources.targets.or_blank(picture, wgpu::TextureViewDimension::D2);
        let no_tints = Target { format: LIGHT_FORMAT, size: UVec2::ONE, ..Target::shadow_maps("blank", 1, 1) };
        let tints = self.behind_fades.or(self.tints).cloned().unwrap_or_else(|| resources.targets.get(no_tints));
        let sampler = resources.textures.sampler(&resources.gpu, Sampler::Screen { wraps_around: false });
        resources.gpu.bind_group(layout, [BoundView(&picture), BoundSampler(&sampler), BoundView(&tints)])
    }

    /// The pipeline variant for a draw, and whether it needs the material's own shader.
    fn variant(&self, look: &Look, draw: &Draw, closed: bool) -> (Variant, bool) {
        let (gpu_material, placement) = (&look.gpu_material, look.traits.placement);
        let is_caption = matches!(placement, Placement::Caption { .. });
        let is_glass = look.traits.glass && self.output.color.is_some();
        let is_tint = is_glass && self.casts_shadows;
        let blends = draw.kind.see_through && (is_glass || !look.traits.glass) || is_caption;
        let exact_depth = (self.features & (F::EXACT_DEPTH | F::WRITE_DEPTH)).when(!is_caption);
        let space = self.features & (F::ORTHOGRAPHIC | F::DISPLAY | F::REFLECTED | F::ENCODED) | exact_depth;
        let mut own = gpu_material.features
            | F::VERTEX_COLORS
            | F::INSTANCE_COLORS.when(draw.colors.is_some())
            | F::BLEND.when(blends);
        let is_lit =
            matches!(placement, Placement::Solid | Placement::Points { style: SpriteStyle { is_lit: true, .. }, .. });
        own = own - F::FLIP_BACK.when(!look.two_sided) - SHADING.when(!is_lit);
        own -= F::KEEPS_GLOSS.when(!blends) | (F::TRANSMISSION | F::DISPERSION).when(!is_glass);
        let lines = self.mode == ViewMode::Wireframe && placement == Placement::Solid && self.output.color.is_some();

        let mut uses_program = true;
        let features = if !self.shades() {
            uses_program = blends || gpu_material.has_holes() || gpu_material.has(F::DISPLACE);
            let shading = SHADING | (F::NORMALS | F::FLIP_BACK).when(gpu_material.program.is_none());
            // Later passes read this depth, and it is not antialiased, so storing it costs nothing in looks.
            (own - shading).when(uses_program)
                | space
                | F::DEPTH_ONLY
                | F::WRITE_DEPTH.when(space.intersects(F::EXACT_DEPTH) && self.output.color.is_none())
        } else {
            let lit = own.intersects(F::PHONG | F::PBR) || gpu_material.has(F::SURFACE);
            match self.mode {
                _ if is_caption => own | space,
                _ if is_tint => own | space | F::TINT | F::FLIP_BACK,
                _ if is_glass => own | (self.features - F::OCCLUSION) | F::REFRACT,
                ViewMode::Normals if placement == Placement::Solid => {
                    (own - SHADING) | space | F::NORMALS | F::SHOW_NORMALS
                }
                ViewMode::Uvs if placement == Placement::Solid => (own - SHADING) | space | F::UVS | F::SHOW_UVS,
                _ => own | (self.features - LIGHTS.when(!lit)),
            }
        };
        // A layer's depths take the place of the tint maps, as a shader may have only 16 textures.
        let features = features - F::GLASS_SHADOWS.when(self.layer.is_some() || self.behind_fades.is_some());
        let is_faded =
            draw.fades.is_some() && (self.output.color.is_some() || self.casts_shadows || self.layer.is_some());
        let features = features
            | F::FADE.when(is_faded)
            | F::FADE_DEPTH.when(self.fading != Fading::Color)
            | F::BEHIND_FADES.when(self.behind_fades.is_some());
        let placing = match placement {
            Placement::Solid => F::empty(),
            Placement::Stroke { marks, .. } => {
                F::STROKE | F::NORMALS | F::UVS | (F::MARKED | F::TANGENTS).when(marks.is_some())
            }
            Placement::Points { style, .. } => {
                F::POINTS | F::SOFT_POINTS.when(style.softness > 0.0) | F::LIT_POINTS.when(style.is_lit)
            }
            Placement::Label => F::LABEL,
            Placement::Caption { .. } => F::CAPTION,
        };
        let depth = match (is_caption, blends && self.output.color.is_some()) {
            (true, _) => Depth::Ignore,
            (_, true) if !is_glass => Depth::Test,
            _ => Depth::Write,
        };
        let blend = match (blends || is_faded) && self.shades() {
            _ if self.fading == Fading::Depth => Blend::Keep,
            _ if is_tint => Blend::Filter,
            true => Blend::Over,
            false => Blend::Replace,
        };
        // Glass tints light as often as it tints the view, but a single sheet does so from either side.
        let is_flat = || self.frame.batches[draw.batch].geometry.bounds.half_size().min_element() == 0.0;
        let culls_back = !look.two_sided && !lines && if is_tint { !is_flat() } else { closed || !self.casts_shadows };
        // A reflection looks into a solid that its plane cuts open, and must not see through it, or ripples would show sky.
        let culls_back = culls_back && (is_glass || blends || !self.is_cut_by_mirror(draw.batch));
        let variant = Variant {
            depth,
            blend,
            texture_slots: texture_slots(
                gpu_material.texture_slots,
                gpu_material.program.as_deref().filter(|_| !uses_program),
            ),
            unfiltered: gpu_material.unfiltered,
            maps: if features.intersects(F::MAPS) { gpu_material.maps } else { Default::default() },
            culled: draw.kind.culled.or(culls_back.then_some(wgpu::Face::Back)),
            mirrored: draw.kind.mirrored != self.reflected_in.is_some(),
            lines,
            ..Variant::new(Root::Mesh, features | placing | F::PEEL.when(self.layer.is_some()), self.output)
        };
        (variant, uses_program)
    }
}
