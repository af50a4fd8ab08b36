//! What glass lets through of each light that casts shadows, drawn from the same places as its shadow maps.

use std::sync::Arc;

use crate::render::pipeline::recipe::Output;
use crate::render::store::materials::GpuMaterial;
use crate::render::store::resources::Resources;
use crate::render::store::targets::{Attachments, LIGHT_FORMAT, Target, slice};
use crate::render::visibility::culling::{Selection, VisibleSet};
use crate::render::visibility::painter::Painter;
use crate::render::visibility::viewpoint::Viewpoint;
use crate::shader::Features as F;

/// Tints are drawn coarser than shadows, as a texel takes twice the memory, and coarser still if there are many maps.
const MAX_SIDE: u32 = 1024;
const MAX_FINE_MAPS: usize = 8;

#[derive(Default)]
pub struct Tints {
    pub texture: Option<wgpu::TextureView>,
    /// For each map: where it was last drawn from, and what it sees.
    maps: Vec<(Option<Viewpoint>, VisibleSet)>,
    /// The versions of the runs of glass that they show, and their materials.
    drawn: Vec<(u64, Arc<GpuMaterial>)>,
}

impl Tints {
    /// `cascades` take the texture's first layers, and `lamps` its last, backwards. Mirrors glass_shadow.wgsl.
    pub fn draw(
        &mut self,
        resources: &mut Resources,
        encoder: &mut wgpu::CommandEncoder,
        painter: Painter,
        [cascades, lamps]: [Vec<Viewpoint>; 2],
        shadow_side: u32,
    ) {
        let Painter { frame, inventory, .. } = painter;
        let runs = inventory.runs.iter().filter(|run| run.traits.glass);
        let glass = Vec::from_iter(runs.map(|run| (run.version, inventory.looks[run.batch].gpu_material.clone())));
        let count = cascades.len() + lamps.len();
        if glass.is_empty() || count == 0 {
            *self = Self::default();
            return;
        }
        let side = shadow_side.min(if count <= MAX_FINE_MAPS { MAX_SIDE } else { MAX_SIDE / 2 });
        let target = Target { format: LIGHT_FORMAT, ..Target::shadow_maps("tints", side, count as u32) };
        let texture = resources.targets.get(target);
        let is_same = |((version, material), (old_version, old)): (&(u64, Arc<GpuMaterial>), &(u64, Arc<_>))| {
            // What a shader does cannot be foreseen.
            version == old_version && Arc::ptr_eq(material, old) && material.program.is_none()
        };
        let is_kept = self.texture.as_ref() == Some(&texture)
            && self.maps.len() == count
            && glass.len() == self.drawn.len()
            && glass.iter().zip(&self.drawn).all(is_same);
        self.maps.resize_with(count, || (None, VisibleSet::new(resources)));

        let wanted = (0..).zip(cascades).chain((0..target.layers).rev().zip(lamps));
        for ((layer, viewpoint), (earlier, visible)) in wanted.zip(&mut self.maps) {
            if earlier.replace(viewpoint) == Some(viewpoint) && is_kept {
                continue;
            }
            visible.update(resources, frame, inventory, &viewpoint, Selection::Glass);
            let (into, clear) = (slice(&texture, layer, 0), Some(wgpu::Color { a: 0.0, ..wgpu::Color::WHITE }));
            let mut pass = Attachments { clear, ..Attachments::color(&into) }.begin(encoder, "tints");
            let exact_depth = F::EXACT_DEPTH.when(resources.gpu.is_opengl() && !viewpoint.orthographic);
            let features = (painter.features - F::EXACT_DEPTH - F::WRITE_DEPTH) | exact_depth;
            let painter = Painter { view: &visible.group, features, casts_shadows: true, counts: false, ..painter };
            Painter { output: Output::color(LIGHT_FORMAT), ..painter }.paint(resources, &mut pass, &visible.instances);
        }
        (self.texture, self.drawn) = (Some(texture), glass);
    }
}
