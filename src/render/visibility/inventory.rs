//! What a frame holds, measured once for all viewpoints, and again only where it has changed.

use std::ops::Range;
use std::sync::Arc;

use foldhash::HashMap;
use glam::{Vec3, Vec3A, Vec4};
use rayon::prelude::*;

use crate::format::{Alpha, ColorSpace, Material};
use crate::geometry::{Bounds, Geometry, Placement};
use crate::render::store::joints::instance_rows;
use crate::render::store::materials::GpuMaterial;
use crate::render::store::resources::Resources;
use crate::render::{Quality, ViewMode};
use crate::shader::{Features as F, Role};
use crate::world::{Batch, CHUNK, ChunkedVec, Fade, Frame, Matrix, SkinPose, Variation, View, affine};

/// The most instances that are culled, sorted and sent as one.
const RUN_LENGTH: usize = 4096;
/// With fewer instances than this, threads cost more than they save.
const PARALLEL_INSTANCES: usize = 4 * RUN_LENGTH;
/// With fewer instances than this, sorting them by the side that is seen costs more draws than it saves triangles.
const OCTANT_INSTANCES: usize = 128;

/// How one batch is drawn.
pub struct Look {
    pub gpu_material: Arc<GpuMaterial>,
    /// The same for solids that share a material.
    pub material_number: usize,
    pub two_sided: bool,
    pub traits: Traits,
}

/// What culling and sorting need to know of a batch.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Traits {
    pub placement: Placement,
    /// If `None`, each instance's own alpha decides.
    pub see_through: Option<bool>,
    /// Whether it shows what lies behind it by refraction.
    pub glass: bool,
    /// Whether it stays within its geometry's bounds.
    pub bounded: bool,
    pub full_detail: bool,
    pub antialiased: bool,
    /// Whether instances are drawn without the triangles that cannot face the viewer.
    pub by_octant: bool,
    color: Vec4,
    space: ColorSpace,
}

/// One instance.
#[derive(Clone, Copy, Debug)]
pub struct Item {
    pub center: Vec3,
    pub radius: f32,
    /// How much the matrix enlarges the error of a level of detail.
    pub stretch: f32,
    pub mirrored: bool,
}

/// Neighbouring instances of one batch.
pub struct Run {
    pub batch: usize,
    pub traits: Traits,
    /// Unique to this run, and renewed whenever its instances change.
    pub version: u64,
    pub items: Vec<Item>,
    /// A colour for each item, or empty if all use the material's colour.
    pub colors: Vec<Vec4>,
    /// A fade for each item, or empty if none is faded.
    pub fades: Vec<Fade>,
    pub bounds: Bounds,
    geometry: u64,
    list: Arc<[u32]>,
    range: Range<usize>,
    /// The chunks of the frame's columns that hold its slots.
    chunks: Vec<usize>,
}

impl Run {
    pub fn slots(&self) -> &[u32] {
        &self.list[self.range.clone()]
    }

    /// Where it starts among its batch's instances.
    pub fn first(&self) -> usize {
        self.range.start
    }

    #[inline]
    pub fn rows(&self, frame: &Frame, index: usize) -> Matrix {
        instance_rows(frame, &frame.batches[self.batch], self.range.start + index)
    }

    pub fn is_see_through(&self, index: usize) -> bool {
        self.traits.see_through.unwrap_or_else(|| self.color(index).w < 1.0)
    }

    pub fn color(&self, index: usize) -> Vec4 {
        self.colors.get(index).copied().unwrap_or(self.traits.color)
    }

    #[inline]
    pub fn fade(&self, index: usize) -> Fade {
        self.fades.get(index).copied().unwrap_or(Fade::NONE)
    }

    #[inline]
    pub fn is_faded(&self, index: usize) -> bool {
        self.fade(index).opacity < 1.0
    }

    /// What the vertex stage is given of an item's fade.
    pub fn fade_row(&self, index: usize) -> Vec4 {
        Vec4::new(self.fade(index).opacity, self.fade(index).family as f32, 0.0, 0.0)
    }

    fn refade(&mut self, fades: &ChunkedVec<Fade>) {
        let own = || self.slots().iter().map(|&slot| fades.get(slot as usize).copied().unwrap_or(Fade::NONE));
        let is_faded = !fades.is_empty() && own().any(|fade| fade.opacity < 1.0);
        self.fades = if is_faded { own().collect() } else { Vec::new() };
    }

    fn recolor(&mut self, frame: &Frame) {
        let slots = if frame.batches[self.batch].geometry.is_cap { &[] } else { self.slots() };
        let own = || slots.iter().map(|&slot| frame.variations[slot as usize].color);
        let colors = own().map(|color| color.map_or(self.traits.color, |color| color.in_space(self.traits.space)));
        self.colors = if own().any(|color| color.is_some()) { colors.collect() } else { Vec::new() };
    }

    fn measure_skinned(&mut self, frame: &Frame, poses: &[SkinPose]) {
        let poses = &poses[self.range.clone()];
        let item = |(pose, &slot): (&SkinPose, &u32)| Item {
            center: pose.bounds.center(),
            radius: pose.bounds.half_size().length(),
            stretch: 1.0,
            mirrored: affine(&frame.matrices[slot as usize]).matrix3.determinant() < 0.0,
        };
        self.items = poses.iter().zip(self.slots()).map(item).collect();
        let boxes = poses.iter().map(|pose| pose.bounds).filter(|bounds| bounds.center().is_finite());
        self.bounds = boxes.fold(Bounds::EMPTY, Bounds::union);
    }

    fn measure(&mut self, frame: &Frame) {
        if let Some(skin) = &frame.batches[self.batch].skin {
            return self.measure_skinned(frame, &skin.poses);
        }
        let geometry = &frame.batches[self.batch].geometry;
        let (center, half_size) = extent(geometry, self.traits);
        let error_axes = Vec3A::from(geometry.error_axes());
        let (mut min, mut max) = (Vec3A::INFINITY, Vec3A::NEG_INFINITY);
        self.items.clear();
        self.items.extend(self.list[self.range.clone()].iter().map(|&slot| {
            let matrix = affine(&frame.world_from_mesh(slot));
            let (center, reach) = (matrix.transform_point3a(center), matrix.matrix3.abs() * half_size);
            if (center + reach).is_finite() {
                (min, max) = (min.min(center - reach), max.max(center + reach));
            }
            let rows = matrix.matrix3.transpose();
            let lengths_squared = rows.x_axis * rows.x_axis + rows.y_axis * rows.y_axis + rows.z_axis * rows.z_axis;
            // The farthest corner. Unlike a box along the world's axes, this does not change as the node turns.
            let [x, y, z] = [matrix.x_axis * half_size.x, matrix.y_axis * half_size.y, matrix.z_axis * half_size.z];
            let shear = x.dot(y).abs() + y.dot(z).abs() + z.dot(x).abs();
            Item {
                center: center.into(),
                radius: (lengths_squared.dot(half_size * half_size) + 2.0 * shear).sqrt(),
                stretch: (lengths_squared * error_axes).max_element().sqrt(),
                mirrored: matrix.matrix3.determinant() < 0.0,
            }
        }));
        self.bounds = Bounds { min: min.into(), max: max.into() };
    }
}

/// The centre and half size of the box that a mesh stays in.
fn extent(geometry: &Geometry, traits: Traits) -> (Vec3A, Vec3A) {
    let (center, half_size) = (Vec3A::from(geometry.bounds.center()), Vec3A::from(geometry.bounds.half_size()));
    match traits.placement {
        Placement::Label => (Vec3A::ZERO, Vec3A::splat((center.abs() + half_size).length())),
        // A guess at how far `displace` reaches, for the extent of shadows.
        Placement::Solid if !traits.bounded => (center, half_size + half_size.length() / 2.0),
        _ => (center, half_size),
    }
}

#[derive(Default)]
pub struct Inventory {
    /// One for each of the frame's batches.
    pub looks: Vec<Look>,
    pub runs: Vec<Run>,
    /// The bounds of everything except captions.
    pub bounds: Option<Bounds>,
    matrices: ChunkedVec<Matrix>,
    variations: ChunkedVec<Variation>,
    fades: ChunkedVec<Fade>,
    versions: u64,
}

/// A run's list of slots, its start in that, and its geometry.
type RunKey = (*const u32, usize, u64);

/// The runs of the last frame, which are nearly always asked for in the same order.
struct Earlier {
    in_order: std::vec::IntoIter<Run>,
    others: HashMap<RunKey, Run>,
}

impl Earlier {
    fn take(&mut self, wanted: RunKey) -> Option<Run> {
        let key = |run: &Run| (run.list.as_ptr(), run.range.start, run.geometry);
        if self.in_order.as_slice().first().map(key) == Some(wanted) {
            return self.in_order.next();
        }
        self.others.extend(self.in_order.by_ref().map(|run| (key(&run), run)));
        self.others.remove(&wanted)
    }
}

impl Inventory {
    pub fn update(&mut self, resources: &mut Resources, frame: &Frame, quality: Quality, mode: ViewMode) {
        let mut materials = HashMap::default();
        let look = |batch| look(resources, &mut materials, frame, batch, (quality, mode));
        self.looks = frame.batches.iter().map(look).collect();
        let mut earlier = Earlier { in_order: std::mem::take(&mut self.runs).into_iter(), others: HashMap::default() };
        self.runs.reserve(earlier.in_order.len());
        // For each run: whether it has moved, and whether its colours may have changed.
        let mut changes = Vec::new();
        // The views for inspecting show all as opaque.
        let fades = if mode == ViewMode::Shaded { frame.fades.clone() } else { ChunkedVec::default() };
        let earlier_fades = std::mem::replace(&mut self.fades, fades.clone());
        let is_refaded = |chunk: usize| match chunk < fades.chunk_count() {
            true => !fades.is_same_chunk(&earlier_fades, chunk),
            false => chunk < earlier_fades.chunk_count(),
        };
        let joints_moved = resources.joints.send(&resources.gpu, &frame.joints);
        for (index, (batch, look)) in frame.batches.iter().zip(&self.looks).enumerate() {
            let count = if batch.geometry.bounds.is_empty() { 0 } else { batch.slots.len() };
            for start in (0..count).step_by(RUN_LENGTH) {
                let kept = earlier
                    .take((batch.slots.as_ptr(), start, batch.geometry.id))
                    .filter(|run| run.traits == look.traits);
                let mut run = kept.unwrap_or_else(|| new_run(batch, start..count.min(start + RUN_LENGTH), look.traits));
                let varied = run.items.is_empty()
                    || run.chunks.iter().any(|&chunk| is_refaded(chunk))
                    || run.chunks.iter().any(|&chunk| !frame.variations.is_same_chunk(&self.variations, chunk));
                let moved = varied
                    || (joints_moved && batch.skin.is_some())
                    || run.chunks.iter().any(|&chunk| !frame.matrices.is_same_chunk(&self.matrices, chunk));
                if moved {
                    self.versions += 1;
                    run.version = self.versions;
                }
                changes.push((moved, varied));
                self.runs.push(Run { batch: index, ..run });
            }
        }
        let work =
            self.runs.iter().zip(&changes).map(|(run, (moved, _))| if *moved { run.range.len() } else { 0 }).sum();
        for_each_pair(&mut self.runs, &changes, work, |run, &(moved, varied)| {
            if varied {
                run.recolor(frame);
                run.refade(&fades);
            }
            if moved {
                run.measure(frame);
            }
        });
        let in_scene = self.runs.iter().filter(|run| !matches!(run.traits.placement, Placement::Caption { .. }));
        self.bounds = in_scene.map(|run| run.bounds).reduce(Bounds::union);
        (self.matrices, self.variations) = (frame.matrices.clone(), frame.variations.clone());
    }

    /// What an orthographic camera's depths must span. A shader may move points far from where their shape has them.
    pub fn depth_bounds(&self, view: &View) -> Bounds {
        const PICTURES_DEEP: f32 = 50.0;
        let is_free = |look: &Look| {
            matches!(look.traits.placement, Placement::Points { .. }) && look.gpu_material.has(F::DISPLACE)
        };
        let height = view.lens.orthographic.filter(|_| self.looks.iter().any(is_free));
        let (reach, bounds) =
            (height.map_or(0.0, |height| PICTURES_DEEP * height.f32()), self.bounds.unwrap_or(Bounds::EMPTY));
        Bounds { min: bounds.min - reach, max: bounds.max + reach }
    }

    /// The instances that cast shadows, each with its run and its place in it.
    pub fn solids(&self) -> impl Iterator<Item = (&Run, usize, &Item)> {
        let runs = self.runs.iter().filter(|run| run.traits.placement == Placement::Solid);
        let all = runs.flat_map(|run| run.items.iter().enumerate().map(move |(index, item)| (run, index, item)));
        all.filter(|(.., item)| item.center.is_finite() && item.radius.is_normal())
    }
}

/// Calls `work` on each pair of items, in parallel if there are enough instances to be worth it.
pub fn for_each_pair<A: Send, B: Sync>(
    own: &mut [A],
    others: &[B],
    instances: usize,
    work: impl Fn(&mut A, &B) + Sync,
) {
    if instances < PARALLEL_INSTANCES {
        own.iter_mut().zip(others).for_each(|(own, other)| work(own, other));
    } else {
        own.par_iter_mut().zip(others).for_each(|(own, other)| work(own, other));
    }
}

fn new_run(batch: &Batch, range: Range<usize>, traits: Traits) -> Run {
    let mut chunks: Vec<_> = batch.slots[range.clone()].iter().map(|&slot| slot as usize / CHUNK).collect();
    chunks.dedup();
    chunks.shrink_to_fit();
    let (items, colors, list) = (Vec::new(), Vec::new(), batch.slots.clone());
    Run {
        batch: 0,
        traits,
        version: 0,
        items,
        colors,
        fades: Vec::new(),
        bounds: Bounds::EMPTY,
        geometry: batch.geometry.id,
        list,
        range,
        chunks,
    }
}

/// `materials` has those of the solids so far, by address, since many batches may share one that is slow to compare.
fn look(
    resources: &mut Resources,
    materials: &mut HashMap<*const Material, (usize, Arc<GpuMaterial>)>,
    frame: &Frame,
    batch: &Batch,
    (quality, mode): (Quality, ViewMode),
) -> Look {
    let Batch { geometry, material, slots, .. } = batch;
    let (placement, space) = (geometry.placement, frame.settings.color_space);
    let count = materials.len();
    let mut find = || (count, resources.material(frame, material.clone(), Role::Material, placement));
    let (material_number, mut gpu_material) = match placement {
        Placement::Solid => materials.entry(Arc::as_ptr(material)).or_insert_with(find).clone(),
        _ => find(),
    };
    let (solid, displaced) = (placement == Placement::Solid, gpu_material.has(F::DISPLACE));
    let two_sided = !solid || material.two_sided().unwrap_or(!geometry.closed || gpu_material.has_holes());
    let glass = solid && mode == ViewMode::Shaded && gpu_material.has(F::TRANSMISSION) && !gpu_material.has(F::ADD);
    // Measuring a mesh takes time, and only these cases read the result.
    if glass && (two_sided || !matches!(&**material, Material::Pbr(pbr) if pbr.thickness.is_some())) {
        gpu_material = resources.glass_material(frame, material.clone(), geometry.thickness());
    }
    let see_through = match material.alpha() {
        _ if solid && mode != ViewMode::Shaded => Some(false),
        Alpha::Opaque | Alpha::Cutout => Some(false),
        Alpha::Blend | Alpha::Add => Some(true),
        Alpha::Auto if matches!(placement, Placement::Points { style, .. } if style.softness > 0.0) => Some(true),
        Alpha::Auto => (gpu_material.has_alpha || resources.meshes.has_see_through_colors(geometry)).then_some(true),
    };
    let traits = Traits {
        placement,
        see_through,
        glass,
        bounded: (solid || placement == Placement::Label) && !displaced,
        full_detail: quality.full_detail || displaced || mode == ViewMode::Wireframe,
        antialiased: quality.samples > 1,
        by_octant: resources.gpu.tuning.splits_by_octant
            && !two_sided
            && !glass
            && !displaced
            && geometry.closed
            && slots.len() >= OCTANT_INSTANCES,
        color: material.color().in_space(space),
        space,
    };
    Look { gpu_material, material_number, two_sided, traits }
}
