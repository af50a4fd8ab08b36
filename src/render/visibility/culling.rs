//! The instances that one viewpoint sees, sorted into draws and sent to the device if they changed.

use std::ops::Range;
use std::sync::Arc;

use glam::{Vec3A, Vec4};

use super::inventory::{Inventory, Item, Run, for_each_pair};
use super::painter::{Draw, Instances, Kind};
use super::viewpoint::{Viewpoint, ViewpointUniform};
use crate::geometry::Placement;
use crate::render::pipeline::bindings::{UniformBuffer, ViewGroup};
use crate::render::store::resources::Resources;
use crate::world::{Frame, Matrix, affine};

/// How far a level of detail may stray from full detail, in pixels. More shows on a field of thin rods.
const MAX_ERROR_PIXELS: f32 = 0.11;
/// The limit is tighter with antialiasing, which makes smaller shifts of an edge visible.
const MAX_ANTIALIASED_ERROR_PIXELS: f32 = 0.06;
/// With more batches than this, changes of material cost more than hidden pixels do.
const MANY_BATCHES: usize = 1024;

/// Which instances a viewpoint draws.
#[derive(Clone, Debug, PartialEq)]
pub enum Selection {
    Opaque,
    /// The opaque ones that reach above a plane.
    OpaqueAbove(Vec4),
    /// Every surface, as if none were see-through.
    AllAsOpaque,
    Glass,
    /// The solids other than glass that cast shadows. `floor` is the slot of one to skip, as nothing lies under it.
    Casters {
        floor: Option<u32>,
    },
    /// A sorted list.
    Slots(Arc<[u32]>),
}

impl Selection {
    /// Whether a run's instances are sent with their fades.
    fn has_fades(&self, run: &Run) -> bool {
        !run.fades.is_empty() && matches!(self, Self::Casters { .. } | Self::Glass)
    }

    #[inline]
    fn holds(&self, run: &Run, index: usize, slot: u32) -> bool {
        match self {
            _ if matches!(run.traits.placement, Placement::Caption { .. }) => false,
            Self::AllAsOpaque => true,
            Self::OpaqueAbove(plane) => {
                let Item { center, radius, .. } = run.items[index];
                Self::Opaque.holds(run, index, slot) && (!run.traits.bounded || plane.dot(center.extend(1.0)) > -radius)
            }
            Self::Opaque => !run.is_see_through(index) && !run.traits.glass && !run.is_faded(index),
            Self::Glass => run.traits.glass,
            Self::Casters { floor } => {
                run.traits.placement == Placement::Solid && !run.traits.glass && *floor != Some(slot)
            }
            Self::Slots(slots) => slots.binary_search(&slot).is_ok(),
        }
    }
}

/// The coarsest level of detail that looks the same at a distance.
#[inline]
pub fn level_for(errors: &[f32], viewpoint: &Viewpoint, item: &Item, ahead: f32, antialiased: bool) -> u8 {
    let pixels = if antialiased { MAX_ANTIALIASED_ERROR_PIXELS } else { MAX_ERROR_PIXELS };
    let allowed = pixels * viewpoint.pixel_size_at(ahead - item.radius);
    errors[1..].partition_point(|error| error * item.stretch <= allowed) as u8
}

/// The octant of a mesh's space that the viewer is in.
#[inline]
fn octant(rows: &Matrix, viewpoint: &Viewpoint, mirrored: bool) -> u8 {
    let matrix = affine(rows);
    let (way, [x, y, z]) = (viewpoint.way_from(matrix.translation), [matrix.x_axis, matrix.y_axis, matrix.z_axis]);
    let local = Vec3A::new(y.cross(z).dot(way), z.cross(x).dot(way), x.cross(y).dot(way));
    local.is_negative_bitmask() as u8 ^ if mirrored { 7 } else { 0 }
}

/// What is seen of one run.
#[derive(Default)]
struct VisibleInstances {
    version: u64,
    /// Indices into the run's items, grouped by kind.
    order: Vec<u16>,
    /// Each kind, its length in `order`, and how far ahead its nearest instance ends.
    groups: Vec<(Kind, u32, f32)>,
    /// Its bytes in the buffer, with room to grow.
    place: Range<u64>,
    has_fades: bool,
    is_sent: bool,
}

impl VisibleInstances {
    fn sort(&mut self, frame: &Frame, run: &Run, viewpoint: &Viewpoint, selection: &Selection) {
        let (sees, traits) = (viewpoint.frustum(), run.traits);
        self.has_fades = selection.has_fades(run);
        let errors = if traits.full_detail { &[0.0] } else { frame.batches[run.batch].geometry.level_errors() };
        let antialiased = traits.antialiased && !matches!(selection, Selection::Casters { .. });
        let is_in_view =
            !traits.bounded || sees(viewpoint.in_view_space(run.bounds.center()), run.bounds.half_size().length());
        let items = run.items.iter().zip(run.slots()).enumerate().take_while(|_| is_in_view);
        let seen = items.filter_map(|(index, (item, &slot))| {
            let center = viewpoint.in_view_space(item.center);
            if (traits.bounded && !sees(center, item.radius)) || !selection.holds(run, index, slot) {
                return None;
            }
            let kind = Kind {
                level: level_for(errors, viewpoint, item, center.z, antialiased),
                see_through: run.is_see_through(index) && !matches!(selection, Selection::AllAsOpaque),
                mirrored: item.mirrored,
                octant: traits.by_octant.then(|| octant(&frame.matrices[slot as usize], viewpoint, item.mirrored)),
                culled: None,
            };
            Some((index, kind, center.z + item.radius))
        });
        // A scene may have thousands of meshes that are each drawn once, and these need no new lists.
        if run.items.len() == 1 {
            self.groups.clear();
            self.groups.extend(seen.map(|(_, kind, ahead)| (kind, 1, ahead)));
            self.is_sent &= self.version == run.version && self.order.len() == self.groups.len();
            self.order.clear();
            self.order.resize(self.groups.len(), 0);
            self.version = run.version;
            return;
        }
        let mut groups: Vec<(Kind, Vec<u16>, f32)> = Vec::new();
        for (index, kind, ahead) in seen {
            let found = groups.iter().rposition(|group| group.0 == kind).unwrap_or_else(|| {
                groups.push((kind, Vec::new(), f32::INFINITY));
                groups.len() - 1
            });
            let (_, indices, nearest) = &mut groups[found];
            indices.push(index as u16);
            *nearest = nearest.min(ahead);
        }
        // Repeated copies are laid out in rows, so reversing the list is enough to draw most from front to back.
        let ahead =
            |index: Option<&u16>| index.map(|&index| viewpoint.in_view_space(run.items[usize::from(index)].center).z);
        for (_, indices, _) in &mut groups {
            if ahead(indices.first()) > ahead(indices.last()) {
                indices.reverse();
            }
        }
        let order: Vec<u16> = groups.iter().flat_map(|group| &group.1).copied().collect();
        self.is_sent &= self.version == run.version && self.order == order;
        self.groups = groups.iter().map(|(kind, indices, nearest)| (*kind, indices.len() as u32, *nearest)).collect();
        (self.version, self.order) = (run.version, order);
    }
}

/// A viewpoint with its bind group and its draws.
pub struct VisibleSet {
    pub group: ViewGroup,
    pub instances: Instances,
    uniform: UniformBuffer,
    /// The joint texture that is bound in `group`.
    joints: wgpu::TextureView,
    /// One for each run of the inventory.
    seen: Vec<VisibleInstances>,
    sorted_for: Option<(Viewpoint, Selection)>,
}

impl VisibleSet {
    pub fn new(resources: &Resources) -> Self {
        let uniform = UniformBuffer::new(&resources.gpu, "viewpoint", size_of::<ViewpointUniform>());
        let joints = resources.joints.view.clone();
        let buffers = [&resources.frame, &uniform].map(|uniform| uniform.buffer.clone());
        let group = ViewGroup::new(&resources.gpu, &resources.layouts, buffers, &joints);
        Self { group, instances: Instances::default(), uniform, joints, seen: Vec::new(), sorted_for: None }
    }

    pub fn update(
        &mut self,
        resources: &mut Resources,
        frame: &Frame,
        inventory: &Inventory,
        viewpoint: &Viewpoint,
        selection: Selection,
    ) {
        if self.joints != resources.joints.view {
            *self = Self::new(resources);
        }
        self.uniform.write(&resources.gpu, bytemuck::bytes_of(&viewpoint.uniform()));
        let wanted = (*viewpoint, selection);
        let has_moved = self.sorted_for.as_ref() != Some(&wanted);
        let is_stale = |seen: &VisibleInstances, run: &Run| has_moved || seen.version != run.version;
        self.seen.resize_with(inventory.runs.len(), VisibleInstances::default);
        let work = self
            .seen
            .iter()
            .zip(&inventory.runs)
            .filter(|(seen, run)| is_stale(seen, run))
            .map(|(_, run)| run.items.len())
            .sum();
        for_each_pair(&mut self.seen, &inventory.runs, work, |seen, run| {
            if is_stale(seen, run) {
                seen.sort(frame, run, viewpoint, &wanted.1);
            }
        });
        self.sorted_for = Some(wanted);
        self.send(resources, frame, &inventory.runs);
        self.list_draws(inventory);
    }

    fn send(&mut self, resources: &mut Resources, frame: &Frame, runs: &[Run]) {
        let mut end = 0;
        for (seen, run) in self.seen.iter_mut().zip(runs) {
            // With room to grow, a few more instances coming into view do not shift all later runs.
            let room =
                if seen.order.is_empty() { 0 } else { seen.order.len().next_power_of_two().min(run.items.len()) };
            let extras = usize::from(!run.colors.is_empty()) + usize::from(seen.has_fades);
            let place = end..end + (room * (size_of::<Matrix>() + extras * size_of::<Vec4>())) as u64;
            seen.is_sent &= seen.place == place;
            (end, seen.place) = (place.end, place);
        }
        let is_new = self.instances.reserve(&resources.gpu, end);
        let mut pairs: Vec<_> = self.seen.iter_mut().zip(runs).filter(|(seen, _)| !seen.order.is_empty()).collect();
        pairs.retain(|(seen, _)| is_new || !seen.is_sent);
        let (Some(buffer), mut rows) = (&self.instances.buffer, Vec::<[f32; 4]>::new()) else { return };
        for neighbors in pairs.chunk_by_mut(|(one, _), (next, _)| one.place.end == next.place.start) {
            let (start, end) = (neighbors[0].0.place.start, neighbors[neighbors.len() - 1].0.place.end);
            let size = wgpu::BufferSize::new(end - start);
            let Some(mut staging) = size.and_then(|size| resources.gpu.queue.write_buffer_with(buffer, start, size))
            else {
                continue;
            };
            for (seen, run) in neighbors {
                let indices = || seen.order.iter().map(|&index| usize::from(index));
                rows.clear();
                indices().for_each(|index| rows.extend_from_slice(&run.rows(frame, index)));
                rows.extend(indices().map_while(|index| run.colors.get(index)).map(Vec4::to_array));
                rows.extend(indices().take_while(|_| seen.has_fades).map(|index| run.fade_row(index).to_array()));
                let (at, bytes) = ((seen.place.start - start) as usize, bytemuck::cast_slice(&rows));
                staging.slice(at..at + bytes.len()).copy_from_slice(bytes);
                resources.stats.uploaded_bytes += bytes.len();
                seen.is_sent = true;
            }
        }
    }

    fn list_draws(&mut self, inventory: &Inventory) {
        let (mut draws, mut order) = (Vec::with_capacity(self.seen.len()), Vec::with_capacity(self.seen.len()));
        let are_many = inventory.looks.len() > MANY_BATCHES;
        for (seen, run) in self.seen.iter().zip(&inventory.runs) {
            let (mut first, total) = (0, seen.order.len() as u32);
            for &(kind, count, ahead) in &seen.groups {
                let draw = Draw::new(
                    run.batch,
                    kind,
                    seen.place.start,
                    first..first + count,
                    (!run.colors.is_empty()).then_some(total),
                );
                // The fades follow the matrices and any colours.
                let rows_before = total * (3 + u32::from(!run.colors.is_empty())) + first;
                let fades = seen.place.start + u64::from(rows_before) * size_of::<Vec4>() as u64;
                let draw = draw.with_fades(seen.has_fades.then_some(fades));
                // Sort roughly from front to back, so that hidden pixels are not shaded, but with few pipeline changes.
                let (distance, look) = (ahead.max(0.0).to_bits(), &inventory.looks[run.batch]);
                let (band, material) = if are_many { (0, look.material_number as u32) } else { (distance >> 23, 0) };
                order.push((band, look.gpu_material.features, material, distance, draws.len() as u32));
                draws.push(draw);
                first += count;
            }
        }
        order.sort_unstable();
        self.instances.draws = order.into_iter().map(|(.., index)| draws[index as usize]).collect();
    }
}
