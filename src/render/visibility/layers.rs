//! See-through surfaces, which are drawn in order.
//!
//! Instances are sorted from back to front by what they are, never by their place in the file. Where
//! that cannot be right for every pixel, the nearest surfaces are also peeled into layers by depth
//! (Everitt, "Interactive Order-Independent Transparency", 2001).

use glam::UVec2;
use wgpu::BindingResource::TextureView as BoundView;

use super::culling::level_for;
use super::fades::Fades;
use super::glass::Glass;
use super::inventory::Inventory;
use super::ordered::{Entry, send};
use super::painter::{Fronts, Instances, Kind, Painter};
use super::viewpoint::Viewpoint;
use crate::geometry::Placement;
use crate::render::store::resources::Resources;
use crate::render::store::targets::{Attachments, DEPTH_FORMAT, Target};
use crate::shader::Features;
use crate::source::hash;
use crate::world::Frame;

/// The most layers that are peeled. Surfaces behind them are drawn in their instances' sorted order.
const MAX_PEELS: usize = 3;
/// With more instances than this, they are assumed to overlap, and pairs are not tested.
const MAX_COMPARED: usize = 512;

#[derive(Default)]
pub struct Layers {
    see_through: Instances,
    pub glass: Glass,
    pub fades: Fades,
    glass_depths: Option<wgpu::TextureView>,
    /// The depths that bound what lies behind glass, if anything see-through may.
    behind_glass: Option<wgpu::BindGroup>,
    peels: usize,
    /// For each layer from the front, the depths that bound it. Empty if sorting is enough.
    bounds: Vec<wgpu::BindGroup>,
}

impl Layers {
    /// Sorts for the whole picture, so that all its tiles agree.
    pub fn update(&mut self, resources: &mut Resources, frame: &Frame, inventory: &Inventory, camera: &Viewpoint) {
        let (mut see_through, mut faded) = (Vec::new(), Vec::new());
        let sees = camera.frustum();
        for run in &inventory.runs {
            if run.traits.glass || run.colors.is_empty() && run.fades.is_empty() && !run.is_see_through(0) {
                continue;
            }
            let batch = &frame.batches[run.batch];
            let errors = if run.traits.full_detail { &[0.0] } else { batch.geometry.level_errors() };
            let look = hash((&batch.material, batch.geometry.triangle_count()));
            for (index, item) in run.items.iter().enumerate() {
                let center = camera.in_view_space(item.center);
                let kind = Kind {
                    level: level_for(errors, camera, item, center.z, run.traits.antialiased),
                    see_through: run.is_see_through(index),
                    mirrored: item.mirrored,
                    octant: None,
                    culled: None,
                };
                if (kind.see_through || run.is_faded(index)) && (!run.traits.bounded || sees(center, item.radius)) {
                    // Sorting by the tangent's length from the eye orders any bounding spheres that do not touch.
                    let distance = if camera.orthographic {
                        center.z
                    } else {
                        center.length_squared() - item.radius * item.radius
                    };
                    match kind.see_through {
                        true => see_through.push((distance, look, Entry { run, index, kind })),
                        false => faded.push((distance, Entry { run, index, kind })),
                    }
                }
            }
        }
        let tie_break = |look: u64, entry: &Entry| (entry.content(frame), look);
        see_through.sort_by(|a, b| b.0.total_cmp(&a.0).then_with(|| tie_break(a.1, &a.2).cmp(&tie_break(b.1, &b.2))));
        let see_through: Vec<_> = see_through.into_iter().map(|(.., entry)| entry).collect();

        self.glass.update(resources, frame, inventory, camera);
        self.fades.update(resources, frame, faded);
        self.peels = peels_needed(frame, inventory, &see_through);
        send(&mut self.see_through, resources, frame, &see_through);
    }

    /// Finds the depth of each layer.
    pub fn peel(
        &mut self,
        resources: &mut Resources,
        encoder: &mut wgpu::CommandEncoder,
        painter: Painter,
        (size, has_occlusion): (UVec2, bool),
    ) {
        self.bounds.clear();
        let has_see_through = !self.see_through.draws.is_empty();
        let is_wanted = has_occlusion || has_see_through || self.glass.is_seen();
        self.fades.find_nearest(resources, encoder, painter, (size, is_wanted));
        let is_needed = self.glass.is_seen() && (has_see_through || !self.glass.fronts.is_empty());
        self.glass_depths =
            is_needed.then(|| self.glass.nearest_depths(resources, encoder, painter, (size, &self.fades.all)));
        self.behind_glass = self.glass_depths.as_ref().filter(|_| has_see_through).map(|depths| {
            let farthest = resources.targets.or_blank(None, wgpu::TextureViewDimension::D2);
            resources.gpu.bind_group(&resources.layouts.layers, [BoundView(depths), BoundView(&farthest)])
        });
        if self.peels == 0 {
            return;
        }
        let (mut nearer, farthest) = (
            resources.textures.white(&resources.gpu),
            resources.targets.or_blank(None, wgpu::TextureViewDimension::D2),
        );
        for number in 0..self.peels {
            let depths = resources.targets.get(Target { number, ..Target::new("layer", size, DEPTH_FORMAT) });
            let [rest, layer] = [&farthest, &depths].map(|farther| {
                resources.gpu.bind_group(&resources.layouts.layers, [BoundView(&nearer), BoundView(farther)])
            });
            let mut pass = Attachments::depth(&depths).begin(encoder, "layer");
            Painter { layer: Some(&rest), ..painter.depth_only() }.paint(resources, &mut pass, &self.see_through);
            self.bounds.push(layer);
            nearer = depths;
        }
        self.bounds
            .push(resources.gpu.bind_group(&resources.layouts.layers, [BoundView(&nearer), BoundView(&farthest)]));
    }

    /// For drawing opaque things without their parts that lie in front of glass.
    pub fn fronts(&self) -> Option<Fronts<'_>> {
        let depths = self.glass_depths.as_ref().filter(|_| !self.glass.fronts.is_empty())?;
        Some(Fronts { batches: &self.glass.fronts, glass: Some(depths) })
    }

    /// The parts that `fronts` left out.
    pub fn paint_before_glass(
        &self,
        resources: &mut Resources,
        pass: &mut wgpu::RenderPass,
        painter: Painter,
        opaque: &Instances,
    ) {
        if let Some(fronts) = self.fronts() {
            Painter { fronts: Some(Fronts { glass: None, ..fronts }), counts: false, ..painter }
                .paint(resources, pass, opaque);
        }
    }

    /// What is seen through faded surfaces, other than glass.
    pub fn paint_behind_fades(&self, resources: &mut Resources, pass: &mut wgpu::RenderPass, painter: Painter) {
        self.fades.behind(painter).iter().for_each(|painter| painter.paint(resources, pass, &self.see_through));
        self.fades.paint_hidden(resources, pass, painter);
    }

    /// The parts of see-through surfaces that glass will show. It then hides them from `paint`, by its depth.
    pub fn paint_behind_glass(&self, resources: &mut Resources, pass: &mut wgpu::RenderPass, painter: Painter) {
        if let Some(layer) = &self.behind_glass {
            let features = painter.features - Features::OCCLUSION;
            Painter { features, layer: Some(layer), counts: false, ..painter }.paint(
                resources,
                pass,
                &self.see_through,
            );
        }
    }

    pub fn paint(&self, resources: &mut Resources, pass: &mut wgpu::RenderPass, painter: Painter) {
        // Ambient occlusion was computed for the opaque surface behind, so it does not apply here.
        let painter = Painter { features: painter.features - Features::OCCLUSION, ..painter };
        for layer in self.bounds.iter().skip(1).rev() {
            Painter { layer: Some(layer), counts: false, ..painter }.paint(resources, pass, &self.see_through);
        }
        Painter { layer: self.bounds.first(), ..painter }.paint(resources, pass, &self.see_through);
    }
}

fn peels_needed(frame: &Frame, inventory: &Inventory, entries: &[Entry]) -> usize {
    // Additive surfaces look the same in any order, so they need no peeling.
    let entries = Vec::from_iter(
        entries.iter().filter(|entry| !inventory.looks[entry.run.batch].gpu_material.has(Features::ADD)),
    );
    // The most surfaces of one instance that a ray can cross out of order.
    let crossings = |entry: &&Entry| {
        let (geometry, traits) = (&frame.batches[entry.run.batch].geometry, entry.run.traits);
        match traits.placement {
            Placement::Label | Placement::Stroke { .. } | Placement::Points { .. } => 1,
            _ if !traits.bounded || frame.batches[entry.run.batch].skin.is_some() => MAX_PEELS + 1,
            _ if geometry.bounds.half_size().min_element() == 0.0 => 1,
            _ if geometry.convex => 1 + usize::from(inventory.looks[entry.run.batch].two_sided),
            _ => MAX_PEELS + 1,
        }
    };
    let touch = |one: &Entry, other: &Entry| {
        let (one, other) = (&one.run.items[one.index], &other.run.items[other.index]);
        one.center.distance(other.center) < one.radius + other.radius
    };
    let are_apart = entries.len() <= MAX_COMPARED
        && entries
            .iter()
            .enumerate()
            .all(|(at, one)| crossings(one) == 1 && !entries[..at].iter().any(|other| touch(one, other)));
    // Lines and points are too thin for their order to show, and peeling them would slow every scene that has trails.
    let are_lines = entries
        .iter()
        .all(|entry| matches!(entry.run.traits.placement, Placement::Stroke { .. } | Placement::Points { .. }));
    if are_apart || are_lines { 0 } else { (entries.iter().map(crossings).sum::<usize>() - 1).min(MAX_PEELS) }
}
